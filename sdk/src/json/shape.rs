//! What JSON a value takes, from which the Node package's types are generated.

/// The JSON that one type of field takes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    Boolean,
    Number,
    Text,
    Null,
    /// One of these words.
    Word(Vec<String>),
    /// A list of any length.
    List(Box<Shape>),
    /// A list that has exactly these items.
    Tuple(Vec<Shape>),
    /// An object whose keys are names of the game's own.
    Map(Box<Shape>),
    /// Either of two shapes.
    Either(Box<Shape>, Box<Shape>),
    /// A message that is a list of these numbers, such as a position.
    Numbers {
        name: &'static str,
        fields: Vec<&'static str>,
    },
    /// A message that is an object.
    Object {
        name: &'static str,
        keys: Vec<KeyShape>,
    },
}

/// One key of a message's object.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct KeyShape {
    pub(crate) name: &'static str,
    pub(crate) is_required: bool,
    pub(crate) shape: Shape,
}

impl Shape {
    pub(crate) fn or(self, other: Self) -> Self {
        Self::Either(Box::new(self), Box::new(other))
    }

    /// This shape without the null of an `Option`.
    pub(super) fn without_null(self) -> Self {
        match self {
            Self::Either(shape, other) if *other == Self::Null => *shape,
            shape => shape,
        }
    }
}
