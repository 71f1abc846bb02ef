//! The JSON of the types that fields have: numbers, text, lists and geometry.

use std::collections::BTreeMap;

use emberline_proto::v1;
use serde_json::Value;

use super::mistake::Mistake;
#[cfg(test)]
use super::shape::Shape;

/// A type that a key can be bound to.
pub(crate) trait JsonValue {
    /// Overwrites this with what `json` says.
    fn read(&mut self, json: Value) -> Result<(), Mistake>;

    /// This as JSON. A number that is not finite is null.
    fn write(&self) -> Value;

    /// The JSON that this type takes.
    #[cfg(test)]
    fn shape() -> Shape
    where
        Self: Sized;
}

fn read_new<T: JsonValue + Default>(json: Value) -> Result<T, Mistake> {
    let mut value = T::default();
    value.read(json)?;
    Ok(value)
}

/// Reads each item of a list of known length into its own field.
fn read_items(json: Value, fields: &mut [&mut dyn JsonValue]) -> Result<(), Mistake> {
    let length = fields.len();
    let Value::Array(items) = json else {
        return Err(Mistake::wrong_type(&json, &format!("an array of length {length}")));
    };
    if items.len() != length {
        return Err(Mistake::new(format!("invalid length {}, expected an array of length {length}", items.len())));
    }
    for (index, item) in items.into_iter().enumerate() {
        fields[index].read(item).map_err(|mistake| mistake.under_index(index))?;
    }
    Ok(())
}

/// Types that are read and written just as serde has them.
macro_rules! plain_values {
    ($($type:ty: $shape:ident),*) => {$(
        impl JsonValue for $type {
            fn read(&mut self, json: Value) -> Result<(), Mistake> {
                *self = serde_json::from_value(json)?;
                Ok(())
            }

            fn write(&self) -> Value {
                serde_json::json!(self)
            }

            #[cfg(test)]
            fn shape() -> Shape {
                Shape::$shape
            }
        }
    )*};
}

plain_values!(bool: Boolean, i32: Number, u32: Number, u64: Number, f64: Number, String: Text);

/// Messages that are a list of their fields, such as `[x, y, z]`.
macro_rules! list_values {
    ($($message:ident [$($field:ident),*]),*) => {$(
        impl JsonValue for v1::$message {
            fn read(&mut self, json: Value) -> Result<(), Mistake> {
                read_items(json, &mut [$(&mut self.$field),*])
            }

            fn write(&self) -> Value {
                Value::Array(vec![$(self.$field.write()),*])
            }

            #[cfg(test)]
            fn shape() -> Shape {
                Shape::Numbers { name: stringify!($message), fields: vec![$(stringify!($field)),*] }
            }
        }
    )*};
}

list_values!(Position [x, y, z], Vector [x, y, z], Rotation [x, y, z, w]);
list_values!(Color [red, green, blue], Tint [red, green, blue, alpha]);

impl JsonValue for f32 {
    fn read(&mut self, json: Value) -> Result<(), Mistake> {
        *self = serde_json::from_value(json)?;
        Ok(())
    }

    /// Going through text gives the fewest digits that read back the same: 0.1, and not 0.10000000149011612.
    fn write(&self) -> Value {
        self.to_string().parse::<f64>().map_or(Value::Null, Value::from)
    }

    #[cfg(test)]
    fn shape() -> Shape {
        Shape::Number
    }
}

impl<T: JsonValue + Default> JsonValue for Option<T> {
    fn read(&mut self, json: Value) -> Result<(), Mistake> {
        *self = if json.is_null() { None } else { Some(read_new(json)?) };
        Ok(())
    }

    fn write(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::write)
    }

    #[cfg(test)]
    fn shape() -> Shape {
        T::shape().or(Shape::Null)
    }
}

impl<T: JsonValue + Default> JsonValue for Vec<T> {
    fn read(&mut self, json: Value) -> Result<(), Mistake> {
        let Value::Array(items) = json else { return Err(Mistake::wrong_type(&json, "an array")) };
        self.clear();
        for (index, item) in items.into_iter().enumerate() {
            self.push(read_new(item).map_err(|mistake| mistake.under_index(index))?);
        }
        Ok(())
    }

    fn write(&self) -> Value {
        self.iter().map(T::write).collect()
    }

    #[cfg(test)]
    fn shape() -> Shape {
        Shape::List(Box::new(T::shape()))
    }
}

impl<T: JsonValue, const LENGTH: usize> JsonValue for [T; LENGTH] {
    fn read(&mut self, json: Value) -> Result<(), Mistake> {
        read_items(json, &mut self.each_mut().map(|item| item as &mut dyn JsonValue))
    }

    fn write(&self) -> Value {
        self.iter().map(T::write).collect()
    }

    #[cfg(test)]
    fn shape() -> Shape {
        Shape::Tuple(vec![T::shape(); LENGTH])
    }
}

impl<T: JsonValue + Default> JsonValue for BTreeMap<String, T> {
    fn read(&mut self, json: Value) -> Result<(), Mistake> {
        let Value::Object(object) = json else { return Err(Mistake::wrong_type(&json, "an object")) };
        self.clear();
        for (key, item) in object {
            let value = read_new(item).map_err(|mistake| mistake.under_key(&key))?;
            self.insert(key, value);
        }
        Ok(())
    }

    fn write(&self) -> Value {
        let entries = self.iter().map(|(key, value)| (key, value.write()));
        entries.filter(|(_, json)| !json.is_null()).collect()
    }

    #[cfg(test)]
    fn shape() -> Shape {
        Shape::Map(Box::new(T::shape()))
    }
}

/// Two fields that are one list in JSON, such as `"size": [length, width]`.
pub(crate) struct Pair<'message, First, Second>(pub(crate) &'message mut First, pub(crate) &'message mut Second);

impl<First: JsonValue, Second: JsonValue> JsonValue for Pair<'_, First, Second> {
    fn read(&mut self, json: Value) -> Result<(), Mistake> {
        read_items(json, &mut [self.0, self.1])
    }

    fn write(&self) -> Value {
        Value::Array(vec![self.0.write(), self.1.write()])
    }

    #[cfg(test)]
    fn shape() -> Shape {
        Shape::Tuple(vec![First::shape(), Second::shape()])
    }
}
