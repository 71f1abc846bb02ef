//! What a node of a graph can do, and how many numbers that gives.

use emberline_proto::limits;
use emberline_proto::v1::GraphNode;

use crate::error::GraphError;
use crate::input::Input;

/// The most numbers in one value.
pub(crate) const WIDTH_MAX: usize = 4;

/// An unknown name is cut to this length in its error.
const NAME_CHARACTERS_MAX: usize = 40;

const TWO_NUMBERS: &str = "one value of two numbers";
const THREE_NUMBERS: &str = "one value of three numbers";

/// What a function takes, and what it gives.
#[derive(Clone, Copy)]
enum Signature {
    /// It takes this many values, and works on each component. They have one width, though any may be a single number.
    Each(usize),
    /// It takes its values as `Each` does, and gives one number.
    Reduce(usize),
    /// It takes values of exactly these widths, and gives the next. The text says so for people.
    Fixed(&'static [usize], usize, &'static str),
    /// It takes any values of up to four numbers in all.
    Join,
    /// It takes a number, and then a number and a value for each key.
    Ramp,
}

/// Declares each function with its name and its signature, so that the three cannot fall out of step.
macro_rules! functions {
    ($($(#[$description:meta])* $function:ident = $name:literal, $signature:expr;)*) => {
        /// A function of other nodes, which the descriptions call `a`, `b` and `c`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Function {
            $($(#[$description])* $function,)*
        }

        impl Function {
            /// Every function.
            pub const ALL: &[Self] = &[$(Self::$function),*];

            /// The name that formulas and messages give it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$function => $name,)*
                }
            }

            fn signature(self) -> Signature {
                use Signature::*;
                match self {
                    $(Self::$function => $signature,)*
                }
            }
        }
    };
}

functions! {
    /// `a + b`
    Add = "add", Each(2);
    /// `a − b`
    Subtract = "subtract", Each(2);
    /// `a × b`
    Multiply = "multiply", Each(2);
    /// `a ÷ b`
    Divide = "divide", Each(2);
    /// The remainder of `a ÷ b`, with the sign of `b`.
    Mod = "mod", Each(2);
    /// The lesser of two.
    Min = "min", Each(2);
    /// The greater of two.
    Max = "max", Each(2);
    /// `a` to the power `b`. A negative `a` counts as 0.
    Pow = "pow", Each(2);
    /// The angle of the point `(b, a)`.
    Atan2 = "atan2", Each(2);
    /// 1 where `b` is at least `a`, and otherwise 0.
    Step = "step", Each(2);
    /// A smooth step from 0 to 1, as `c` goes from `a` to `b`.
    Smoothstep = "smoothstep", Each(3);
    /// `a`, kept within `b` to `c`.
    Clamp = "clamp", Each(3);
    /// The value that is `c` of the way from `a` to `b`.
    Mix = "mix", Each(3);
    /// `a`, kept within 0 to 1.
    Saturate = "saturate", Each(1);
    /// `a` without its sign.
    Abs = "abs", Each(1);
    /// `a`, rounded down.
    Floor = "floor", Each(1);
    /// `a`, rounded up.
    Ceil = "ceil", Each(1);
    /// `a − floor(a)`
    Fract = "fract", Each(1);
    /// The square root. A negative `a` counts as 0.
    Sqrt = "sqrt", Each(1);
    /// The sine of radians.
    Sin = "sin", Each(1);
    /// The cosine of radians.
    Cos = "cos", Each(1);
    /// A vector of length 1 along `a`.
    Normalize = "normalize", Each(1);
    /// The length of a vector.
    Length = "length", Reduce(1);
    /// The dot product.
    Dot = "dot", Reduce(2);
    /// The cross product.
    Cross = "cross", Fixed(&[3, 3], 3, "two values of three numbers");
    /// The numbers of all its inputs, in order.
    Vec = "vec", Join;
    /// The value at `a` of the straight lines through keys, each of which is a place and then a value.
    Ramp = "ramp", Ramp;
    /// A number from 0 to 1 that is unrelated to those of nearby points.
    Hash = "hash", Fixed(&[2], 1, TWO_NUMBERS);
    /// Smooth noise from 0 to 1, with a random value at each whole point.
    Noise = "noise", Fixed(&[2], 1, TWO_NUMBERS);
    /// The distance to the nearest of some scattered points, one in each unit square.
    Cells = "cells", Fixed(&[2], 1, TWO_NUMBERS);
    /// The hue, saturation and value of a colour.
    ToHsv = "to_hsv", Fixed(&[3], 3, THREE_NUMBERS);
    /// The colour of a hue, saturation and value.
    ToRgb = "to_rgb", Fixed(&[3], 3, THREE_NUMBERS);
    /// The colour that was drawn behind the point, once that is moved by `a` metres. Only the distort blend has it.
    Behind = "behind", Fixed(&[3], 3, THREE_NUMBERS);
}

impl Function {
    /// Finds a function by its name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|function| function.name() == name)
    }

    /// Whether an input of a single number stands for that number in every component.
    pub fn spreads_numbers(self) -> bool {
        matches!(self.signature(), Signature::Each(_) | Signature::Reduce(_))
    }

    /// How many numbers it gives for inputs of these widths, or else what it takes.
    fn width(self, inputs: &[usize]) -> Result<usize, &'static str> {
        let common = |count: usize| {
            let expected = ["one value", "two values of one width", "three values of one width"][count - 1];
            common_width(inputs.iter().copied()).filter(|_| inputs.len() == count).ok_or(expected)
        };
        match self.signature() {
            Signature::Each(count) => common(count),
            Signature::Reduce(count) => common(count).map(|_| 1),
            Signature::Fixed(widths, width, expected) => (inputs == widths).then_some(width).ok_or(expected),
            Signature::Join => {
                let width = inputs.iter().sum();
                (1..=WIDTH_MAX).contains(&width).then_some(width).ok_or("one to four numbers in all")
            }
            Signature::Ramp => {
                ramp_width(inputs).ok_or("a number, and then a place and a value for each of 1 to 64 keys")
            }
        }
    }
}

/// The one width of some values, any of which may be a single number instead.
fn common_width(mut widths: impl Iterator<Item = usize> + Clone) -> Option<usize> {
    let widest = widths.clone().max()?;
    widths.all(|width| width == 1 || width == widest).then_some(widest)
}

fn ramp_width(inputs: &[usize]) -> Option<usize> {
    let [1, keys @ ..] = inputs else { return None };
    let (keys, []) = keys.as_chunks::<2>() else { return None };
    let has_places = keys.iter().all(|&[place, _]| place == 1);
    let width = common_width(keys.iter().map(|&[_, value]| value))?;
    (has_places && keys.len() <= limits::GRAPH_RAMP_KEYS_MAX).then_some(width)
}

/// What one node does.
#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    /// It gives these numbers.
    Constant(Vec<f32>),
    /// It gives these components of its input, each from 0 to 3.
    Swizzle(Vec<usize>),
    /// It gives the colour and alpha of the graph's texture with this index, at the coordinates that it takes.
    Sample(usize),
    /// It reads something of the point that is being drawn.
    Input(Input),
    /// It computes something of its inputs.
    Function(Function),
}

impl Operation {
    /// Reads the operation of a node's message, without checking what it is given.
    pub(crate) fn of_message(node: &GraphNode) -> Result<Self, GraphError> {
        let picks = || node.picks.iter().map(|&pick| pick as usize);
        let name = node.operation.as_str();
        let operation = match name {
            "constant" => Some(Self::Constant(node.values.clone())),
            "swizzle" => Some(Self::Swizzle(picks().collect())),
            "sample" => Some(Self::Sample(picks().next().unwrap_or(usize::MAX))),
            _ => Input::named(name).map(Self::Input).or(Function::named(name).map(Self::Function)),
        };
        operation.ok_or_else(|| GraphError::UnknownOperation(name.chars().take(NAME_CHARACTERS_MAX).collect()))
    }

    /// The message of a node that does this to some earlier ones.
    pub(crate) fn to_message(&self, inputs: Vec<u32>) -> GraphNode {
        let mut node = GraphNode { operation: self.name().into(), inputs, ..GraphNode::default() };
        match self {
            Self::Constant(values) => node.values.clone_from(values),
            Self::Swizzle(components) => node.picks = components.iter().map(|&component| component as u32).collect(),
            Self::Sample(texture) => node.picks = vec![*texture as u32],
            Self::Input(_) | Self::Function(_) => {}
        }
        node
    }

    /// The name that messages give it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Constant(_) => "constant",
            Self::Swizzle(_) => "swizzle",
            Self::Sample(_) => "sample",
            Self::Input(input) => input.name(),
            Self::Function(function) => function.name(),
        }
    }

    /// How many numbers it gives for inputs of these widths, in a graph of so many textures.
    pub(crate) fn width(&self, inputs: &[usize], texture_count: usize) -> Result<usize, GraphError> {
        let is_width = |count: usize| (1..=WIDTH_MAX).contains(&count);
        let width = match self {
            Self::Constant(values) => {
                let is_sound =
                    inputs.is_empty() && is_width(values.len()) && values.iter().all(|value| value.is_finite());
                is_sound.then_some(values.len()).ok_or("one to four finite numbers")
            }
            Self::Swizzle(components) => {
                let has_them = matches!(*inputs, [width] if components.iter().all(|&component| component < width));
                (has_them && is_width(components.len()))
                    .then_some(components.len())
                    .ok_or("components that its value has")
            }
            Self::Sample(texture) => (*texture < texture_count && inputs == [2])
                .then_some(4)
                .ok_or("a texture, and one value of two numbers"),
            Self::Input(input) => inputs.is_empty().then_some(input.width()).ok_or("nothing"),
            Self::Function(function) => function.width(inputs),
        };
        width.map_err(|expected| GraphError::BadInputs { operation: self.name(), expected })
    }

    /// Whether it costs as much as many other nodes.
    pub(crate) fn is_costly(&self) -> bool {
        use Function::{Behind, Cells, Noise, Ramp};
        matches!(self, Self::Sample(_) | Self::Function(Noise | Cells | Behind | Ramp))
    }

    /// Whether only a pixel can do it, and a vertex cannot.
    pub(crate) fn is_per_pixel(&self) -> bool {
        match self {
            Self::Input(input) => input.is_per_pixel(),
            _ => *self == Self::Function(Function::Behind),
        }
    }
}
