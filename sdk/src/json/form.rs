//! A message's JSON form, and the [`Keys`] that run it in either direction.

use serde_json::{Map, Value};

use super::mistake::{Mistake, list_of_names};
#[cfg(test)]
use super::shape::{KeyShape, Shape};
use super::value::JsonValue;

/// A message that is an object in JSON. A `json_forms!` table implements this.
pub(crate) trait JsonForm: Clone + Default {
    /// If this is set, a list of at least this many values, in the order of their keys, may stand for the object.
    const LIST_LENGTH_MIN: Option<usize> = None;

    /// Binds each key to its field. Reading starts from a message with every field at its default.
    fn bind(&mut self, keys: &mut Keys);

    /// Fills a default message from its object.
    fn read_object(&mut self, json: Value) -> Result<(), Mistake> {
        let mut keys = match (json, Self::LIST_LENGTH_MIN) {
            (Value::Object(object), _) => Keys { object, is_reading: true, ..Keys::default() },
            (Value::Array(values), Some(length_min)) => Keys::reading_list(values, length_min, &names_of(self))?,
            (other, _) => return Err(Mistake::wrong_type(&other, "an object")),
        };
        self.bind(&mut keys);
        keys.finish_reading()
    }

    /// The message's object, or `None` if its form says that it is not to be written.
    fn write_object(&self) -> Option<Value> {
        let mut keys = Keys::default();
        self.clone().bind(&mut keys);
        (!keys.is_unwritten).then_some(Value::Object(keys.object))
    }
}

/// A message with a form can be the value of another's key.
impl<Message: JsonForm> JsonValue for Message {
    fn read(&mut self, json: Value) -> Result<(), Mistake> {
        self.read_object(json)
    }

    fn write(&self) -> Value {
        self.write_object().unwrap_or(Value::Null)
    }

    #[cfg(test)]
    fn shape() -> Shape {
        let mut keys = Keys::default();
        Self::default().bind(&mut keys);
        let name = std::any::type_name::<Self>().rsplit("::").next().unwrap();
        let named_shape = |name| keys.shapes.iter().find(|key| key.name == name).unwrap().clone();
        Shape::Object { name, keys: keys.names.iter().copied().map(named_shape).collect() }
    }
}

/// The names of a form's keys, in order.
fn names_of(message: &impl JsonForm) -> Vec<&'static str> {
    let mut keys = Keys::default();
    message.clone().bind(&mut keys);
    keys.names
}

/// The keys of one object, as it is read or written.
///
/// A mistake does not stop the form, so that the form needs no error handling, and every key's name gets known.
#[derive(Default)]
pub(crate) struct Keys {
    is_reading: bool,
    /// When reading, the keys that no binding has taken yet. When writing, the keys that have been bound.
    object: Map<String, Value>,
    /// The names of the keys that have been bound.
    names: Vec<&'static str>,
    first_mistake: Option<Mistake>,
    is_unwritten: bool,
    /// What each binding takes. One binding may call another, so the first shape of a name is the one that counts.
    #[cfg(test)]
    shapes: Vec<KeyShape>,
}

impl Keys {
    fn reading_list(values: Vec<Value>, length_min: usize, names: &[&str]) -> Result<Self, Mistake> {
        if !(length_min..=names.len()).contains(&values.len()) {
            return Err(Mistake::new(format!("invalid length {}, expected an object with keys", values.len())));
        }
        let object = names.iter().map(|name| name.to_string()).zip(values).collect();
        Ok(Self { object, is_reading: true, ..Self::default() })
    }

    fn finish_reading(self) -> Result<(), Mistake> {
        // An unknown key comes first, since a misspelt one is also the cause of a missing one.
        if let Some(unknown) = self.object.keys().next() {
            let cause = format!("unknown key `{unknown}`, {}", list_of_names(&self.names));
            return Err(Mistake::new(cause).under_key(unknown));
        }
        self.first_mistake.map_or(Ok(()), Err)
    }

    /// Binds a key that every line must give.
    pub(crate) fn required<T: JsonValue>(&mut self, name: &'static str, field: &mut T) {
        #[cfg(test)]
        self.shapes.push(KeyShape { name, is_required: true, shape: T::shape() });
        if self.is_reading && !self.object.contains_key(name) {
            self.refuse(format!("missing key `{name}`"));
        }
        self.bind_key(name, field);
    }

    /// Binds a key that a line may leave out, but that is always written.
    pub(crate) fn defaulted<T: JsonValue>(&mut self, name: &'static str, field: &mut T) {
        #[cfg(test)]
        self.note_optional(name, T::shape());
        self.bind_key(name, field);
        // A number that is not finite is written as null, which the reader may refuse. It accepts the key's absence.
        self.remove_if_null(name);
    }

    #[cfg(test)]
    fn note_optional(&mut self, name: &'static str, shape: Shape) {
        self.shapes.push(KeyShape { name, is_required: false, shape: shape.without_null() });
    }

    fn remove_if_null(&mut self, name: &str) {
        if self.object.get(name).is_some_and(Value::is_null) {
            self.object.remove(name);
        }
    }

    /// Writes a field as the key of this name, or reads it from that key if the line has it.
    fn bind_key(&mut self, name: &'static str, field: &mut impl JsonValue) {
        self.names.push(name);
        if self.is_writing() {
            self.object.insert(name.into(), field.write());
        } else if let Some(json) = self.object.remove(name)
            && let Err(mistake) = field.read(json)
        {
            self.first_mistake.get_or_insert(mistake.under_key(name));
        }
    }

    /// Binds a key that is left out, in both directions, when its field is zero, false, empty or `None`.
    pub(crate) fn optional<T: JsonValue + Default + PartialEq>(&mut self, name: &'static str, field: &mut T) {
        #[cfg(test)]
        self.note_optional(name, T::shape());
        let is_present = if self.is_reading { self.object.contains_key(name) } else { *field != T::default() };
        if is_present {
            self.defaulted(name, field);
        } else {
            self.names.push(name);
            *field = T::default();
        }
    }

    /// Binds a required key to a field that is an `Option` only because it is a message, such as a position.
    pub(crate) fn required_some<T: JsonValue + Default>(&mut self, name: &'static str, field: &mut Option<T>) {
        self.required(name, field.get_or_insert_default());
    }

    /// Binds a key as [`Self::defaulted`] does, and lets null stand for leaving it out.
    pub(crate) fn defaulted_or_null(&mut self, name: &'static str, field: &mut impl JsonValue) {
        self.remove_if_null(name);
        self.defaulted(name, field);
    }

    /// Binds a key as [`Self::optional`] does, and lets null stand for leaving it out.
    pub(crate) fn optional_or_null(&mut self, name: &'static str, field: &mut bool) {
        self.remove_if_null(name);
        self.optional(name, field);
    }

    /// Binds a defaulted key, such as `"uvs": [[0, 0], [1, 0]]`, to a flat list that holds its rows one after another.
    pub(crate) fn rows<const WIDTH: usize>(&mut self, name: &'static str, field: &mut Vec<f32>)
    where
        [f32; WIDTH]: Default,
    {
        let mut rows = field.as_chunks::<WIDTH>().0.to_vec();
        self.defaulted(name, &mut rows);
        *field = rows.into_flattened();
    }

    /// Binds a key to one of the protocol's enums, whose values are words in any letter case. `name_of` is the enum's
    /// `as_str_name`, and a line that lacks the key gets the value `absent`.
    pub(crate) fn choice<E>(&mut self, name: &'static str, field: &mut i32, name_of: fn(&E) -> &'static str, absent: E)
    where
        E: TryFrom<i32> + Into<i32>,
    {
        // The values count up from 0, so a word's index is its value.
        let values = (0..).map_while(|number| E::try_from(number).ok());
        let words: Vec<String> = values.map(|value| word_of(name_of(&value))).collect();
        #[cfg(test)]
        self.note_optional(name, Shape::Word(words.clone()));

        let mut word = words.get(*field as usize).or(words.first()).cloned();
        self.optional(name, &mut word);
        let Some(word) = word else {
            *field = absent.into();
            return;
        };
        match words.iter().position(|known| known.eq_ignore_ascii_case(&word)) {
            Some(index) => *field = index as i32,
            None => self.refuse(format!("unknown {name} {word:?}; write one of {}", words.join(", "))),
        }
    }

    /// Refuses the line that is being read. This has no effect on writing.
    pub(crate) fn refuse(&mut self, cause: impl Into<String>) {
        self.first_mistake.get_or_insert(Mistake::new(cause));
    }

    /// Has the message that is being written get no line. This has no effect on reading.
    pub(crate) fn write_nothing(&mut self) {
        self.is_unwritten = true;
    }

    /// Whether an object is being read that has none of these keys. They then count as known.
    pub(crate) fn lacks_all(&mut self, names: &[&'static str]) -> bool {
        let lacks_all = self.is_reading && !names.iter().any(|&name| self.object.contains_key(name));
        if lacks_all {
            self.names.extend(names);
        }
        lacks_all
    }

    /// Whether the form is being run to write its message, and not to read it.
    pub(crate) fn is_writing(&self) -> bool {
        !self.is_reading
    }
}

/// The word for one of the protocol's enum values: `BLEND_ALPHA_KEY` is `alpha_key`, and `BLEND_UNSPECIFIED` `default`.
fn word_of(name: &str) -> String {
    let without_prefix = name.split_once('_').map_or(name, |(_, rest)| rest);
    without_prefix.to_lowercase().replace("unspecified", "default")
}
