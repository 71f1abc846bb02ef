//! Converts each kind of node to a formula. A truth is a number, which is 1 or 0.

use std::f64::consts::TAU;

use super::file::Node;
use super::value::Value;
use super::{Conversion, Converted};
use crate::import::builders::rounded;

const ZERO_TWO: &str = "vec(0, 0)";
const ZERO_THREE: &str = "vec(0, 0, 0)";

/// The kinds that read an input of the format as it is, each with that input and its width.
const INPUTS: [(&str, &str, usize); 6] = [
    ("TextureCoordinate", "uv", 2),
    ("VertexColor", "color", 4),
    ("VertexNormalWS", "normal", 3),
    ("VertexTangentWS", "tangent", 3),
    ("IsFrontFace", "front", 1),
    // The instance's scale is not known to a material, and the file's unit is applied to the offset as a whole.
    ("EffectScale", "1", 1),
];

/// The kinds that apply a function to each component of their `Value`.
const FUNCTIONS_OF_ONE: [(&str, &str); 7] = [
    ("Abs", "abs"),
    ("Sine", "sin"),
    ("Ceil", "ceil"),
    ("Floor", "floor"),
    ("Frac", "fract"),
    ("SquareRoot", "sqrt"),
    ("Normalize", "normalize"),
];

const OPERATORS: [(&str, &str); 4] = [("Add", "+"), ("Subtract", "-"), ("Multiply", "*"), ("Divide", "/")];
const FUNCTIONS_OF_TWO: [(&str, &str); 4] = [("Fmod", "mod"), ("Min", "min"), ("Max", "max"), ("DotProduct", "dot")];

fn look_up<'a>(table: &[(&str, &'a str)], kind: &str) -> Option<&'a str> {
    table.iter().find(|(known, _)| *known == kind).map(|&(_, spelling)| spelling)
}

/// Returns one output of a node whose outputs are unrelated inputs of the format, or `None` for any other node.
pub(super) fn of_several_outputs(node: &Node, pin: &str) -> Option<Value> {
    Some(match (node.kind.as_str(), pin) {
        ("ParticleTime", "Seconds") => Value::new("age", 1),
        ("ParticleTime", _) => Value::new("life", 1),
        ("Light", "Direction") => Value::new("to_light", 3),
        ("Light", "Color") => Value::new("diffuse", 3),
        ("Light", _) => Value::new("ambient", 3),
        _ => return None,
    })
}

/// Brings values to one width, but for single numbers, and returns that width.
fn unify<const COUNT: usize>(values: &mut [Value; COUNT]) -> usize {
    let width = values.iter().map(|value| value.width).find(|&width| width > 1).unwrap_or(1);
    for value in values {
        *value = value.to_width_or_number(width);
    }
    width
}

impl Conversion<'_, '_> {
    pub(super) fn operation(&mut self, node: &Node) -> Converted {
        let kind = node.kind.as_str();
        if let Some(&(_, input, width)) = INPUTS.iter().find(|(known, ..)| *known == kind) {
            let is_second_uv = kind == "TextureCoordinate" && node.choice(0) != 0;
            return Ok(Value::new(if is_second_uv { "local_uv" } else { input }, width));
        }
        if let Some(function) = look_up(&FUNCTIONS_OF_ONE, kind) {
            let value = self.input_or_setting(node, "Value", 0, 0.0)?;
            return Ok(Value::new(format!("{function}({value})"), value.width));
        }
        if let Some(sign) = look_up(&OPERATORS, kind) {
            let ([left, right], width) = self.operands(node, ["Value1", "Value2"], [0.0; 2])?;
            return Ok(Value::new(format!("{left} {sign} {right}"), width));
        }
        if let Some(function) = look_up(&FUNCTIONS_OF_TWO, kind) {
            let ([left, right], width) = self.operands(node, ["Value1", "Value2"], [0.0; 2])?;
            return Ok(Value::new(format!("{function}({left}, {right})"), if function == "dot" { 1 } else { width }));
        }
        match kind {
            "Constant1" | "Constant2" | "Constant3" | "Constant4" | "Parameter1" | "Parameter2" | "Parameter3"
            | "Parameter4" => Ok(self.numbers(node)),
            "SampleTexture" => self.sample_texture(node),
            "SampleGradient" => self.sample_gradient(node),
            "Time" => Ok(self.time()),
            "LocalTime" => Ok(self.local_time()),
            "CustomData1" | "CustomData2" => self.custom_data(node),
            "Compare" | "Branch" | "BoolAnd" | "BoolOr" | "BoolNot" => self.logic(node),
            "Panner" | "Rotator" | "PolarCoords" => self.coordinates(node).map(|text| Value::new(text, 2)),
            "WhiteNoise" | "SimpleNoise" | "CellularNoise" => self.noise(node).map(|text| Value::new(text, 1)),
            "WorldPosition" | "CameraPositionWS" | "PixelNormalWS" | "ObjectScale" | "Fresnel" | "DepthFade" => {
                self.geometry(node)
            }
            _ => self.arithmetic(node),
        }
    }

    /// Returns a node's inputs, each of which has a setting in the same place that stands in for it, and their width.
    fn operands<const COUNT: usize>(
        &mut self,
        node: &Node,
        pins: [&str; COUNT],
        defaults: [f64; COUNT],
    ) -> Result<([Value; COUNT], usize), String> {
        let mut values = defaults.map(|default| Value::constant(&[default]));
        for (place, pin) in pins.into_iter().enumerate() {
            values[place] = self.input_or_setting(node, pin, place, defaults[place])?;
        }
        let width = unify(&mut values);
        Ok((values, width))
    }

    /// The same, with each cut to a single number.
    fn single_operands<const COUNT: usize>(
        &mut self,
        node: &Node,
        pins: [&str; COUNT],
        defaults: [f64; COUNT],
    ) -> Result<[Value; COUNT], String> {
        Ok(self.operands(node, pins, defaults)?.0.map(|value| value.to_width(1)))
    }

    fn arithmetic(&mut self, node: &Node) -> Converted {
        Ok(match node.kind.as_str() {
            "OneMinus" => {
                let value = self.input_or_setting(node, "Value", 0, 0.0)?;
                Value::new(format!("1 - {value}"), value.width)
            }
            "Arctangent2" => {
                let ([y, x], width) = self.operands(node, ["Y", "X"], [0.0; 2])?;
                Value::new(format!("atan2({y}, {x})"), width)
            }
            "Step" => {
                let [edge, value] = self.single_operands(node, ["Edge", "Value"], [0.5, 0.0])?;
                Value::new(format!("step({edge}, {value})"), 1)
            }
            "SmoothStep" => {
                let [start, end, value] = self.single_operands(node, ["Edge1", "Edge2", "Value"], [0.4, 0.6, 0.0])?;
                Value::new(format!("smoothstep({start}, {end}, {value})"), 1)
            }
            "LinearInterpolate" => {
                let ([start, end, share], width) =
                    self.operands(node, ["Value1", "Value2", "Alpha"], [0.0, 1.0, 0.5])?;
                Value::new(format!("mix({start}, {end}, {share})"), width)
            }
            "Power" => {
                let base = self.input(node, "Base")?.unwrap_or(Value::constant(&[0.0]));
                let exponent = self.input_or_setting(node, "Exp", 0, 2.0)?.to_width(1);
                Value::new(format!("pow({base}, {exponent})"), base.width)
            }
            "Clamp" => {
                let value = self.input(node, "Input")?.unwrap_or(Value::constant(&[0.0]));
                let mut values =
                    [value, self.input_or_setting(node, "Min", 0, 0.0)?, self.input_or_setting(node, "Max", 1, 1.0)?];
                let width = unify(&mut values);
                let [value, least, most] = values;
                Value::new(format!("clamp({value}, {least}, {most})"), width)
            }
            "CrossProduct" => {
                let left = self.input_or(node, "Value1", ZERO_THREE, 3)?;
                Value::new(format!("cross({left}, {})", self.input_or(node, "Value2", ZERO_THREE, 3)?), 3)
            }
            "ComponentMask" => self.input_or(node, "Value", "vec(0, 0, 0, 0)", 4)?.pick(&node.mask()),
            "AppendVector" => {
                let first = self.input_or_setting(node, "Value1", 0, 0.0)?;
                let second = self.input_or_setting(node, "Value2", 1, 0.0)?;
                match second.width.min(4 - first.width) {
                    0 => first,
                    room => Value::new(format!("vec({first}, {})", second.to_width(room)), first.width + room),
                }
            }
            "RgbToHsv" => Value::new(format!("to_hsv({})", self.input_or(node, "RGB", ZERO_THREE, 3)?), 3),
            "HsvToRgb" => Value::new(format!("to_rgb({})", self.input_or(node, "HSV", ZERO_THREE, 3)?), 3),
            unknown => return Err(format!("the graph names the unknown operation {unknown:?}")),
        })
    }

    fn logic(&mut self, node: &Node) -> Converted {
        let mut truth = |pin| self.input_or(node, pin, "0", 1);
        let formula = match node.kind.as_str() {
            "BoolAnd" => format!("min({}, {})", truth("V1")?, truth("V2")?),
            "BoolOr" => format!("max({}, {})", truth("V1")?, truth("V2")?),
            "BoolNot" => format!("1 - {}", truth("V")?),
            "Branch" => {
                let condition = truth("Condition")?;
                let ([if_true, if_false], width) = self.operands(node, ["True", "False"], [0.0; 2])?;
                return Ok(Value::new(format!("mix({if_false}, {if_true}, {condition})"), width));
            }
            _ => {
                let [left, right] = self.single_operands(node, ["A", "B"], [0.0; 2])?;
                let at_least = format!("step({right}, {left})");
                let at_most = format!("step({left}, {right})");
                // The conditions are <, ≤, >, ≥, = and ≠.
                match node.choice(2) {
                    0 => format!("1 - {at_least}"),
                    1 => at_most,
                    2 => format!("1 - {at_most}"),
                    3 => at_least,
                    4 => format!("{at_least} * {at_most}"),
                    _ => format!("1 - {at_least} * {at_most}"),
                }
            }
        };
        Ok(Value::new(formula, 1))
    }

    /// Returns what feeds an input of two numbers, or else the setting at a place.
    fn pair(&mut self, node: &Node, pin: &str, place: usize, default: f64) -> Converted {
        let setting = Value::constant(&[0, 1].map(|component| node.number(place, component).unwrap_or(default)));
        self.input_or(node, pin, &setting.text, 2)
    }

    fn coordinates(&mut self, node: &Node) -> Result<String, String> {
        let turn = rounded(TAU);
        Ok(match node.kind.as_str() {
            "Panner" => {
                let uv = self.input_or(node, "UV", if node.choice(1) == 0 { "uv" } else { "local_uv" }, 2)?;
                let clock = self.time().text;
                format!("{uv} + {} * {}", self.pair(node, "Speed", 0, 0.0)?, self.input_or(node, "Time", &clock, 1)?)
            }
            "Rotator" => {
                let centre = self.input_or(node, "RotationCenter", "vec(0.5, 0.5)", 2)?;
                let arm = format!("({} - {centre})", self.input_or(node, "UV", "uv", 2)?);
                let angle = format!("{} * {turn}", self.input_or(node, "RotationAngle", "0", 1)?);
                format!("{centre} + {arm} * cos({angle}) + {arm}.yx * vec(-1, 1) * sin({angle})")
            }
            _ => {
                let arm = self.draft.define("from_middle", "uv * 2 - 1".into());
                let polar = format!("vec(fract(atan2({arm}.y, {arm}.x) / {turn}), length({arm}))");
                let placed = format!(
                    "({polar} * {} + {})",
                    self.pair(node, "Tile", 0, 1.0)?,
                    self.pair(node, "Offset", 1, 0.0)?
                );
                match self.input_or_setting(node, "PitchV", 2, 1.0)?.to_width(1) {
                    // A power would turn a negative offset into 0.
                    pitch if pitch.text == "1" => placed,
                    pitch => format!("vec({placed}.x, pow({placed}.y, {pitch}))"),
                }
            }
        })
    }

    fn noise(&mut self, node: &Node) -> Result<String, String> {
        let uv = self.input_or(node, "UV", ZERO_TWO, 2)?;
        let scaled = format!("{uv} * {}", self.input_or(node, "Scale", "1", 1)?);
        Ok(match node.kind.as_str() {
            "WhiteNoise" => format!("hash({uv})"),
            "CellularNoise" => format!("cells({scaled})"),
            _ => format!("noise({scaled}) / 8 + noise({scaled} / 2) / 4 + noise({scaled} / 4) / 2"),
        })
    }

    fn geometry(&mut self, node: &Node) -> Converted {
        let metres = rounded(self.project.length.factor);
        let in_units = |input: &str| if metres == 1.0 { input.into() } else { format!("{input} / {metres}") };
        Ok(match node.kind.as_str() {
            "WorldPosition" => Value::new(in_units("position"), 3),
            "CameraPositionWS" => Value::new(in_units("eye"), 3),
            "PixelNormalWS" => Value::new(&self.pixel_normal, 3),
            "ObjectScale" => Value::new(if self.is_on_model { in_units("scale") } else { "scale".into() }, 3),
            "DepthFade" => {
                let [distance] = self.single_operands(node, ["FadeDistance"], [0.0])?;
                Value::new(format!("saturate({} / max({distance}, 0.000001))", in_units("(depth_behind - depth)")), 1)
            }
            _ => {
                let [exponent, least] = self.single_operands(node, ["Exponent", "BaseReflectFraction"], [5.0, 0.04])?;
                Value::new(format!("mix({least}, 1, pow(1 - abs(dot(to_eye, {})), {exponent}))", self.pixel_normal), 1)
            }
        })
    }
}
