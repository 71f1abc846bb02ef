//! Writes a checked graph as WGSL or GLSL. Nothing of the text comes from the wire: only names that this build knows,
//! and indices.

use std::fmt::Write;

use emberline_material::{Function, Graph, Node, Operation};

const COMPONENTS: [char; 4] = ['x', 'y', 'z', 'w'];

/// A graph's clock starts again after this long, which keeps it exact to a quarter of a millisecond.
const GRAPH_PERIOD_SECONDS: f64 = 3600.0;

/// The language of a shader, and how it binds a graph's constants and textures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// The renderer's WGSL, whose textures are layers of arrays.
    RendererWgsl,
    /// WGSL for a host, whose textures are plain ones.
    HostWgsl,
    /// GLSL for a host, which is both `300 es` and `330 core`.
    HostGlsl,
}

/// Where a function runs. A vertex has no neighbours to choose a mipmap by.
#[derive(Clone, Copy)]
enum Stage {
    Vertex,
    Fragment,
}

impl Dialect {
    fn type_name(self, width: usize) -> &'static str {
        match self {
            Self::RendererWgsl | Self::HostWgsl => ["f32", "vec2f", "vec3f", "vec4f"][width - 1],
            Self::HostGlsl => ["float", "vec2", "vec3", "vec4"][width - 1],
        }
    }

    /// The head of a function that takes a `Point`.
    fn signature(self, name: &str, result: &str) -> String {
        match self {
            Self::RendererWgsl | Self::HostWgsl => format!("fn {name}(point: Point) -> {result}"),
            Self::HostGlsl => format!("{result} {name}(Point point)"),
        }
    }

    /// The word that begins the declaration of a value.
    fn declarator(self, width: usize) -> &'static str {
        if self == Self::HostGlsl { self.type_name(width) } else { "let" }
    }

    fn constant(self, slot: usize) -> String {
        match self {
            Self::RendererWgsl => format!("numbers.constants[{slot}]"),
            Self::HostWgsl => format!("shading.constants[{slot}]"),
            Self::HostGlsl => format!("emberline_draw[FIRST_CONSTANT + {slot}]"),
        }
    }

    fn sample(self, texture: usize, uv: &str, stage: Stage) -> String {
        let arguments = match self {
            Self::RendererWgsl => format!("texture{texture}, sampler{texture}, {uv}, layer_of({texture}u)"),
            Self::HostWgsl => format!("texture{texture}, sampler{texture}, {uv}"),
            Self::HostGlsl => format!("emberline_texture{texture}, {uv}"),
        };
        match (self, stage) {
            (Self::HostGlsl, Stage::Vertex) => format!("textureLod({arguments}, 0.0)"),
            (Self::HostGlsl, Stage::Fragment) => format!("texture({arguments})"),
            (_, Stage::Vertex) => format!("textureSampleLevel({arguments}, 0.0)"),
            (_, Stage::Fragment) => format!("textureSample({arguments})"),
        }
    }
}

/// Returns `graph_offset`, which says how far a vertex moves.
pub(crate) fn offset_function(graph: &Graph, dialect: Dialect) -> String {
    let vector = dialect.type_name(3);
    let signature = dialect.signature("graph_offset", vector);
    let body = statements(graph, graph.offset(), Stage::Vertex, dialect);
    let offset = graph.offset().map_or(format!("{vector}(0.0)"), value_name);
    format!("{signature} {{\n{body}return {offset};\n}}\n")
}

/// Returns `graph_pixel`, which gives a pixel's colour and whether it is kept.
pub(crate) fn pixel_function(graph: &Graph, dialect: Dialect) -> String {
    let signature = dialect.signature("graph_pixel", "Pixel");
    let body = statements(graph, graph.keep().into_iter().chain([graph.color()]), Stage::Fragment, dialect);
    let color = value_name(graph.color());
    let keep = graph.keep().map_or("1.0".into(), value_name);
    format!("{signature} {{\n{body}return Pixel({color}, {keep});\n}}\n")
}

/// A graph's constants, in the order of the slots that its functions read.
pub(crate) fn constants(graph: &Graph) -> impl Iterator<Item = [f32; 4]> {
    graph.nodes().iter().filter_map(|node| {
        let Operation::Constant(values) = &node.operation else { return None };
        Some(std::array::from_fn(|component| values.get(component).copied().unwrap_or(0.0)))
    })
}

/// What a graph reads as `time`, when the stage's clock shows so many seconds.
pub(crate) fn time_input(seconds: f64) -> f32 {
    seconds.rem_euclid(GRAPH_PERIOD_SECONDS) as f32
}

fn value_name(index: usize) -> String {
    format!("value{index}")
}

/// Returns a statement for each node that some outputs need.
fn statements(graph: &Graph, outputs: impl IntoIterator<Item = usize>, stage: Stage, dialect: Dialect) -> String {
    let mut text = String::new();
    for (index, node) in graph.needed_for(outputs) {
        let value = expression(graph.nodes(), index, stage, dialect);
        writeln!(text, "{} {} = {value};", dialect.declarator(node.width), value_name(index))
            .expect("a string takes any text");
    }
    text
}

fn expression(nodes: &[Node], index: usize, stage: Stage, dialect: Dialect) -> String {
    let node = &nodes[index];
    let first_input = || value_name(node.inputs[0]);
    match &node.operation {
        Operation::Constant(_) => {
            // The uniform buffer holds the constants in the order of their nodes.
            let slot =
                nodes[..index].iter().filter(|earlier| matches!(earlier.operation, Operation::Constant(_))).count();
            format!("{}.{}", dialect.constant(slot), String::from_iter(&COMPONENTS[..node.width]))
        }
        // A single number has no components to name.
        Operation::Swizzle(_) if nodes[node.inputs[0]].width == 1 => {
            format!("{}({})", dialect.type_name(node.width), first_input())
        }
        Operation::Swizzle(components) => {
            format!(
                "{}.{}",
                first_input(),
                String::from_iter(components.iter().map(|&component| COMPONENTS[component]))
            )
        }
        Operation::Sample(texture) => dialect.sample(*texture, &first_input(), stage),
        Operation::Input(input) => format!("point.{}", input.name()),
        Operation::Function(Function::Ramp) => ramp(node, dialect),
        Operation::Function(function) => call(*function, node, nodes, dialect),
    }
}

/// Mixes each key's value into what the keys before it give.
fn ramp(node: &Node, dialect: Dialect) -> String {
    let at = value_name(node.inputs[0]);
    let (keys, _) = node.inputs[1..].as_chunks::<2>();
    let value_of = |[_, value]: [usize; 2]| format!("{}({})", dialect.type_name(node.width), value_name(value));
    // A sum, unlike calls within calls, is not bounded by the depth that a shader compiler allows.
    let mut sum = value_of(keys[0]);
    for &[before, key] in keys.array_windows() {
        let share = format!("ramp_share({}, {}, {at})", value_name(before[0]), value_name(key[0]));
        sum += &format!(" + ({} - {}) * {share}", value_of(key), value_of(before));
    }
    sum
}

fn call(function: Function, node: &Node, nodes: &[Node], dialect: Dialect) -> String {
    let width = node.inputs.iter().map(|&input| nodes[input].width).max().unwrap_or(1);
    let spread = |text: &str| format!("{}({text})", dialect.type_name(width));
    let argument =
        |&input: &usize| if function.spreads_numbers() { spread(&value_name(input)) } else { value_name(input) };
    let arguments: Vec<_> = node.inputs.iter().map(argument).collect();
    let zero = spread("0.0");
    let list = arguments.join(", ");

    // Both languages leave some results undefined, and GPUs then differ. Those are spelt out.
    match (function, &arguments[..]) {
        (Function::Add, [a, b]) => format!("{a} + {b}"),
        (Function::Subtract, [a, b]) => format!("{a} - {b}"),
        (Function::Multiply, [a, b]) => format!("{a} * {b}"),
        (Function::Divide, [a, b]) => format!("{a} / {b}"),
        (Function::Dot, [a, b]) if width == 1 => format!("{a} * {b}"),
        (Function::Mod, [a, b]) => format!("{a} - {b} * floor({a} / {b})"),
        (Function::Pow, [a, b]) => format!("pow(max({a}, {}), {b})", spread("TINY")),
        (Function::Sqrt, [a]) => format!("sqrt(max({a}, {zero}))"),
        (Function::Clamp, [a, b, c]) => format!("min(max({a}, {b}), {c})"),
        (Function::Normalize, [a]) => format!("{a} / max(length({a}), TINY)"),
        (Function::Smoothstep, [a, b, c]) => {
            format!("smoothstep({zero}, {}, ({c} - {a}) / ({b} - {a} + TINY))", spread("1.0"))
        }
        (Function::Vec, _) => format!("{}({list})", dialect.type_name(node.width)),
        (Function::Behind, _) => format!("graph_behind(point, {list})"),
        (Function::Hash | Function::Noise | Function::Cells | Function::ToHsv | Function::ToRgb, _) => {
            format!("graph_{}({list})", function.name())
        }
        (Function::Atan2, _) if dialect == Dialect::HostGlsl => format!("atan({list})"),
        // The rest have the names of the languages' own functions.
        _ => format!("{}({list})", function.name()),
    }
}
