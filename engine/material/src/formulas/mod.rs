//! Builds a graph's message from formulas, which is how effect files write materials.
//!
//! # How it works
//! ```text
//! sum      product, then any number of + or − and a product
//! product  signed, then any number of * or / and a signed
//! signed   − signed; or an atom, then any number of swizzles such as .rgb or .yx
//! atom     1.5   #ff8800   name   function(sum, …)   sample(texture, sum)   (sum)
//! ```
//!
//! There is no tree in between: each piece becomes a node as it is read. A name is built when a formula first uses it, so
//! the nodes come out in order, and one that nothing uses is left out. Equal nodes are made once.

mod scanner;

use std::collections::BTreeMap;

use emberline_proto::{limits, v1};

use self::scanner::Scanner;
use crate::error::GraphError;
use crate::graph::require_at_most;
use crate::input::Input;
use crate::operation::{Function, Operation};

/// The most brackets, signs and names that may lie within each other, which bounds the stack.
const DEPTH_MAX: usize = 200;

/// What is wrong with a formula.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct FormulaError {
    /// The name whose formula is at fault, or `None` for the formula that was given to [`Builder::add`].
    pub definition: Option<String>,
    /// What is wrong with it, for people.
    pub cause: String,
}

impl From<String> for FormulaError {
    fn from(cause: String) -> Self {
        Self { definition: None, cause }
    }
}

impl From<GraphError> for FormulaError {
    fn from(error: GraphError) -> Self {
        error.to_string().into()
    }
}

/// What a piece of a formula gives. Numbers become a node only when an operation takes them, so `vec(1, 2)` is one node.
#[derive(Clone, Debug)]
enum Value {
    Numbers(Vec<f32>),
    Node(u32),
}

type Parsed = Result<Value, FormulaError>;

/// Turns formulas into the nodes of one graph.
#[derive(Debug)]
pub struct Builder<'a> {
    /// The formula of each name.
    definitions: &'a BTreeMap<String, String>,
    /// The names of the textures that formulas may sample.
    texture_names: Vec<&'a str>,
    /// The names of those that they have sampled, in the order of their indices.
    sampled: Vec<&'a str>,
    nodes: Vec<v1::GraphNode>,
    /// The width of each of `nodes`.
    widths: Vec<usize>,
    /// The value of each name that has been built.
    built: BTreeMap<&'a str, Value>,
    /// The names that are being built, the outermost first.
    building: Vec<&'a str>,
    depth: usize,
}

impl<'a> Builder<'a> {
    /// Starts a graph whose formulas may use these names, and sample these textures.
    pub fn new(definitions: &'a BTreeMap<String, String>, texture_names: Vec<&'a str>) -> Self {
        Self {
            definitions,
            texture_names,
            sampled: Vec::new(),
            nodes: Vec::new(),
            widths: Vec::new(),
            built: BTreeMap::new(),
            building: Vec::new(),
            depth: 0,
        }
    }

    /// Adds a formula's nodes, and returns the index of its result.
    pub fn add(&mut self, formula: &str) -> Result<u32, FormulaError> {
        let value = self.whole_formula(formula)?;
        self.node_of(value)
    }

    /// Returns the nodes, and the names of the textures that their indices stand for.
    pub fn finish(self) -> (Vec<v1::GraphNode>, Vec<&'a str>) {
        (self.nodes, self.sampled)
    }

    fn whole_formula(&mut self, formula: &str) -> Parsed {
        let mut scanner = Scanner::new(formula);
        let value = self.sum(&mut scanner)?;
        scanner.expect_end()?;
        Ok(value)
    }

    fn sum(&mut self, scanner: &mut Scanner<'_>) -> Parsed {
        self.chain(scanner, [('+', Function::Add), ('-', Function::Subtract)], Self::product)
    }

    fn product(&mut self, scanner: &mut Scanner<'_>) -> Parsed {
        self.chain(scanner, [('*', Function::Multiply), ('/', Function::Divide)], Self::signed)
    }

    /// Reads operands with any of `operators` between them, which apply from the left.
    fn chain(
        &mut self,
        scanner: &mut Scanner<'_>,
        operators: [(char, Function); 2],
        operand: fn(&mut Self, &mut Scanner<'_>) -> Parsed,
    ) -> Parsed {
        let mut left = operand(self, scanner)?;
        while let Some((_, function)) = operators.into_iter().find(|&(sign, _)| scanner.take(sign)) {
            let right = operand(self, scanner)?;
            left = self.apply(Operation::Function(function), vec![left, right])?;
        }
        Ok(left)
    }

    fn signed(&mut self, scanner: &mut Scanner<'_>) -> Parsed {
        // Every way of nesting passes through here.
        if self.depth == DEPTH_MAX {
            return Err(format!("the graph is too large: its formulas are nested past the limit of {DEPTH_MAX}").into());
        }
        self.depth += 1;
        let value = if scanner.take('-') { self.negated(scanner) } else { self.swizzled(scanner) };
        self.depth -= 1;
        value
    }

    fn negated(&mut self, scanner: &mut Scanner<'_>) -> Parsed {
        match self.signed(scanner)? {
            Value::Numbers(numbers) => Ok(Value::Numbers(numbers.iter().map(|number| -number).collect())),
            node => self.apply(Operation::Function(Function::Multiply), vec![node, Value::Numbers(vec![-1.0])]),
        }
    }

    fn swizzled(&mut self, scanner: &mut Scanner<'_>) -> Parsed {
        let mut value = self.atom(scanner)?;
        while scanner.take('.') {
            value = self.apply(Operation::Swizzle(scanner.components()?), vec![value])?;
        }
        Ok(value)
    }

    fn atom(&mut self, scanner: &mut Scanner<'_>) -> Parsed {
        if scanner.take('(') {
            let value = self.sum(scanner)?;
            scanner.expect(')')?;
            return Ok(value);
        }
        if let Some(numbers) = scanner.numbers()? {
            return Ok(Value::Numbers(numbers));
        }
        let name = scanner.name()?;
        if !scanner.take('(') {
            return self.named(name);
        }

        let operation = if name == "sample" {
            let texture = self.texture_index(scanner.name()?)?;
            scanner.expect(',')?;
            Operation::Sample(texture)
        } else {
            Operation::Function(Function::named(name).ok_or_else(|| GraphError::UnknownOperation(name.into()))?)
        };
        let mut arguments = vec![self.sum(scanner)?];
        while scanner.take(',') {
            arguments.push(self.sum(scanner)?);
        }
        scanner.expect(')')?;
        self.apply(operation, arguments)
    }

    fn texture_index(&mut self, name: &str) -> Result<usize, String> {
        if let Some(index) = self.sampled.iter().position(|&sampled| sampled == name) {
            return Ok(index);
        }
        let Some(&known) = self.texture_names.iter().find(|&&known| known == name) else {
            return Err(format!("the material has no texture {name:?}; it has {}", self.texture_names.join(", ")));
        };
        self.sampled.push(known);
        Ok(self.sampled.len() - 1)
    }

    /// Returns the value of an input, or of a definition, which is built on its first use.
    fn named(&mut self, name: &str) -> Parsed {
        if let Some(input) = Input::named(name) {
            return self.apply(Operation::Input(input), Vec::new());
        }
        if let Some(value) = self.built.get(name) {
            return Ok(value.clone());
        }
        let Some((name, formula)) = self.definitions.get_key_value(name) else {
            return Err(format!("{name:?} is neither an input nor one of the material's nodes").into());
        };
        if let Some(first) = self.building.iter().position(|building| building == name) {
            return Err(format!("the graph is cyclic: {} needs {name}", self.building[first..].join(" needs ")).into());
        }

        self.building.push(name);
        let value = self.whole_formula(formula);
        self.building.pop();
        // The innermost name is the one whose text holds the fault.
        let value =
            value.map_err(|error| FormulaError { definition: error.definition.or(Some(name.clone())), ..error })?;
        self.built.insert(name, value.clone());
        Ok(value)
    }

    fn apply(&mut self, operation: Operation, arguments: Vec<Value>) -> Parsed {
        if operation == Operation::Function(Function::Vec)
            && let Some(numbers) = joined_numbers(&arguments)
        {
            operation.width(&[numbers.len()], 0)?;
            return Ok(Value::Numbers(numbers));
        }
        let inputs = arguments.into_iter().map(|argument| self.node_of(argument)).collect::<Result<_, _>>()?;
        self.push(&operation, inputs).map(Value::Node)
    }

    fn node_of(&mut self, value: Value) -> Result<u32, FormulaError> {
        match value {
            Value::Numbers(numbers) => self.push(&Operation::Constant(numbers), Vec::new()),
            Value::Node(index) => Ok(index),
        }
    }

    /// Returns the index of a node, which is added unless an equal one is there.
    fn push(&mut self, operation: &Operation, inputs: Vec<u32>) -> Result<u32, FormulaError> {
        let input_widths: Vec<_> = inputs.iter().map(|&input| self.widths[input as usize]).collect();
        let width = operation.width(&input_widths, self.sampled.len())?;
        let node = operation.to_message(inputs);
        if let Some(index) = self.nodes.iter().position(|known| *known == node) {
            return Ok(index as u32);
        }
        require_at_most(self.nodes.len() + 1, limits::GRAPH_NODES_MAX, "nodes or more")?;
        self.nodes.push(node);
        self.widths.push(width);
        Ok(self.nodes.len() as u32 - 1)
    }
}

/// All the numbers of some values, unless one of them is a node.
fn joined_numbers(values: &[Value]) -> Option<Vec<f32>> {
    let mut joined = Vec::new();
    for value in values {
        let Value::Numbers(numbers) = value else { return None };
        joined.extend(numbers);
    }
    Some(joined)
}
