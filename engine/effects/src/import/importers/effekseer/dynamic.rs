//! Dynamic parameters: equations that work a node's values out from four inputs, which a game sets.
//!
//! # How it works
//! Before a project is converted, each value that names an equation gets what that gives for the inputs that the file was
//! saved with. So the effect looks as it does in the editor. A value that then rises in a straight line with one input is
//! also marked, and its channel follows the parameter of that input:
//!
//! ```text
//! @O.x = @P.x + @1 * 2, with @P.x = 5 and @1 = 3        x = { start = 11, driven = { value = 2, parameter = "input1", plus = -6 } }
//! ```

use std::collections::BTreeMap;

use emberline_material::Builder;

use crate::format::{Parameter, Range, Scalar, Value};
use crate::import::builders::{Unit, bounded, rounded};
use crate::import::context::ImportContext;
use crate::import::syntax::Element;

const INPUT_COUNT: usize = 4;
const COMPONENTS: [&str; 4] = ["X", "Y", "Z", "W"];

/// An input's parameter may be set this far to either side of its saved value. A wider range would cost bits.
const INPUT_REACH: f64 = 10.0;

/// The most values that are worked out in one project, and the longest equation, which together bound the time taken.
const USES_MAX: usize = 4096;
const CODE_BYTES_MAX: usize = 2048;

/// The name of the mark that a value gets if an input drives it.
const MARK: &str = "DynamicParameter";

/// Each key that names an equation, and the ends of a random value that it works out.
const EQUATION_KEYS: [(&str, Option<&str>); 3] =
    [("DynamicEquation", None), ("DynamicEquationMin", Some("Min")), ("DynamicEquationMax", Some("Max"))];

/// The values that a project's inputs were saved with.
#[derive(Clone, Copy)]
pub(super) struct Inputs([f64; INPUT_COUNT]);

impl Inputs {
    pub(super) fn read(tree: &Element) -> Self {
        let inputs = &tree.get("Dynamic/Inputs").children;
        Self(std::array::from_fn(|index| {
            inputs.get(index).map_or(0.0, |input| bounded(input.number("Input", 0.0)).into())
        }))
    }

    /// Declares the parameter of an input, and returns its name.
    pub(super) fn declare(self, index: usize, context: &mut ImportContext<'_>) -> String {
        let name = parameter_name(index);
        let [min, default, max] = [-INPUT_REACH, 0.0, INPUT_REACH].map(|change| rounded(self.0[index] + change));
        context.parameters.insert(name.clone(), Parameter { default, min, max });
        name
    }

    fn changed(mut self, index: usize, change: f64) -> Self {
        self.0[index] += change;
        self
    }
}

fn parameter_name(index: usize) -> String {
    format!("input{}", index + 1)
}

/// Returns what an input adds to a value as it leaves its saved value, if the value has the mark of one.
pub(super) fn driven<T: Scalar>(value: &Element, unit: Unit<T>) -> Option<Value<T>> {
    let mark = value.get(MARK);
    let gain = unit.convert(mark.get("Gain").own_number()?);
    Some(Value {
        parameter: Some(parameter_name(mark.choice("Input", 0).clamp(0, 3) as usize)),
        plus: -gain.into() * mark.number("Saved", 0.0) as f32,
        ..Range::fixed(gain).into()
    })
}

/// Works out every value of a project that names an equation.
pub(super) fn apply_equations(tree: &mut Element, context: &mut ImportContext<'_>) {
    let code_of = |equation: &Element| equation.get("Code").text.clone();
    let equations: Vec<_> = tree.get("Dynamic/Equations").children.iter().map(code_of).collect();
    let mut solver = Solver { equations, inputs: Inputs::read(tree), uses_left: USES_MAX, context };
    for child in tree.children.iter_mut().filter(|child| child.name == "Root") {
        solver.visit(child);
    }
}

struct Solver<'a, 'files> {
    equations: Vec<String>,
    inputs: Inputs,
    uses_left: usize,
    context: &'a mut ImportContext<'files>,
}

impl Solver<'_, '_> {
    fn visit(&mut self, element: &mut Element) {
        for child in &mut element.children {
            self.visit(child);
        }
        for (key, end) in EQUATION_KEYS {
            let Some(index) = element.get(key).own_number().filter(|&index| index >= 0.0) else { continue };
            if let Err(cause) = self.solve(element, index as usize, end) {
                self.context.notes.add(format!("a dynamic parameter of {} is left out: {cause}", element.name));
            }
        }
    }

    /// Replaces a value's numbers, or those at one of its ends, by what an equation gives.
    fn solve(&mut self, value: &mut Element, equation: usize, end: Option<&str>) -> Result<(), String> {
        self.uses_left = self.uses_left.checked_sub(1).ok_or(format!("the limit is {USES_MAX} of them"))?;
        let code = self.equations.get(equation).ok_or("the project lacks its equation")?.clone();
        if code.len() > CODE_BYTES_MAX {
            return Err(format!("its equation is over {CODE_BYTES_MAX} bytes"));
        }
        let is_vector = is_vector(value);
        let path = |component: usize| match (is_vector, end) {
            (true, Some(end)) => format!("{}/{end}", COMPONENTS[component]),
            (true, None) => COMPONENTS[component].into(),
            (false, end) => end.unwrap_or("Value").into(),
        };
        let default = if value.name == "Scale" { 1.0 } else { 0.0 };
        let originals = [0, 1, 2, 3].map(|component| value.number(&path(component), default));

        for component in 0..if is_vector { 3 } else { 1 } {
            if assignments(&code).all(|assignment| assignment.component != component) {
                continue;
            }
            let at = |inputs: Inputs| run(&code, inputs, originals).map(|outputs| outputs[component]);
            let saved = at(self.inputs)?;
            value.set(&path(component), saved);
            match straight_line(&at, self.inputs)? {
                Line::Flat => {}
                // The two ends of a random value would each need a line of their own.
                Line::Along { input, gain } if is_vector && end.is_none() => {
                    self.inputs.declare(input, self.context);
                    for (key, number) in [("Input", input as f64), ("Gain", gain), ("Saved", self.inputs.0[input])] {
                        value.set(&format!("{}/{MARK}/{key}", path(component)), number);
                    }
                }
                _ => self.context.notes.add(format!("a dynamic parameter of {} keeps its saved value", value.name)),
            }
        }
        Ok(())
    }
}

/// A file leaves out the components that are at their defaults, so only a value's name may show that it is a vector.
fn is_vector(value: &Element) -> bool {
    let has_components = value.children.iter().any(|child| COMPONENTS.contains(&child.name.as_str()));
    let has_own_number = value.children.iter().any(|child| ["Value", "Min", "Max"].contains(&child.name.as_str()));
    let is_named_as_one =
        ["Location", "Rotation", "Scale", "Velocity", "Acceleration", "Start", "End"].contains(&value.name.as_str());
    has_components || (is_named_as_one && !has_own_number)
}

/// One line of an equation, such as `@O.y = @1 * 2`.
struct Assignment<'a> {
    component: usize,
    formula: &'a str,
}

fn assignments(code: &str) -> impl Iterator<Item = Assignment<'_>> {
    code.lines().filter_map(|line| {
        let (target, formula) = line.split_once('=')?;
        let name = target.trim().strip_prefix("@O.")?;
        let component = COMPONENTS.iter().position(|known| known.eq_ignore_ascii_case(name))?;
        Some(Assignment { component, formula })
    })
}

/// Works out an equation's lines in order. A line can read what those before it have set, which starts at 0.
fn run(code: &str, Inputs(inputs): Inputs, originals: [f64; 4]) -> Result<[f64; 4], String> {
    let mut outputs = [0.0; 4];
    for Assignment { component, formula } in assignments(code) {
        let mut text = formula.to_owned();
        for (index, name) in COMPONENTS.into_iter().enumerate() {
            text = text.replace(&format!("@O.{}", name.to_lowercase()), &format!("({})", outputs[index]));
            text = text.replace(&format!("@P.{}", name.to_lowercase()), &format!("({})", originals[index]));
            text = text.replace(&format!("@{}", index + 1), &format!("({})", inputs[index]));
        }
        outputs[component] = evaluate(&text)?;
    }
    Ok(outputs)
}

/// How a value depends on the inputs.
enum Line {
    Flat,
    Along { input: usize, gain: f64 },
    Other,
}

fn straight_line(at: &impl Fn(Inputs) -> Result<f64, String>, inputs: Inputs) -> Result<Line, String> {
    let saved = at(inputs)?;
    let mut line = Line::Flat;
    for input in 0..INPUT_COUNT {
        let gain = at(inputs.changed(input, 1.0))? - saved;
        for change in [-INPUT_REACH, INPUT_REACH] {
            if (at(inputs.changed(input, change))? - saved - gain * change).abs() > 1e-3 * (1.0 + gain.abs()) {
                return Ok(Line::Other);
            }
        }
        if gain != 0.0 {
            line = if matches!(line, Line::Flat) { Line::Along { input, gain } } else { return Ok(Line::Other) };
        }
    }
    Ok(line)
}

/// Works a formula out. Effekseer's arithmetic is a part of what a material's formulas have, so their parser reads it.
fn evaluate(formula: &str) -> Result<f64, String> {
    let no_names = BTreeMap::new();
    let mut builder = Builder::new(&no_names, Vec::new());
    let result = builder.add(formula).map_err(|error| error.cause)?;

    let mut values: Vec<f64> = Vec::new();
    for node in builder.finish().0 {
        let operands: Vec<_> = node.inputs.iter().map(|&input| values[input as usize]).collect();
        values.push(match (node.operation.as_str(), &operands[..]) {
            ("constant", []) => node.values[0].into(),
            ("add", [left, right]) => left + right,
            ("subtract", [left, right]) => left - right,
            ("multiply", [left, right]) => left * right,
            ("divide", [left, right]) => left / right,
            ("sin", &[angle]) => libm::sin(angle),
            ("cos", &[angle]) => libm::cos(angle),
            ("step", [edge, value]) => f64::from(u8::from(value >= edge)),
            (other, _) => return Err(format!("it uses {other}")),
        });
    }
    Some(values[result as usize]).filter(|value| value.is_finite()).ok_or_else(|| "it gives no number".into())
}
