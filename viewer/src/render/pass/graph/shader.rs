//! Writes a checked graph as WGSL. Nothing of the text comes from the wire: only names that this build knows, and indices.

use std::fmt::Write;

use emberline_material::{Function, Graph, Node, Operation};

const COMPONENTS: [char; 4] = ['x', 'y', 'z', 'w'];

/// Where a function runs. A vertex has no neighbours to choose a mipmap by.
#[derive(Clone, Copy)]
enum Stage {
    Vertex,
    Fragment,
}

/// Returns the two functions that `graph.wgsl` calls.
pub(crate) fn graph_functions(graph: &Graph) -> String {
    let offset = graph.offset().map_or("vec3f(0.0)".into(), value_name);
    let keep = graph.keep().map_or("1.0".into(), value_name);
    let color = value_name(graph.color());
    let vertex_body = statements(graph, graph.offset(), Stage::Vertex);
    let fragment_body = statements(graph, graph.keep().into_iter().chain([graph.color()]), Stage::Fragment);
    format!(
        "fn graph_offset(point: Point) -> vec3f {{\n{vertex_body}return {offset};\n}}\n\
         fn graph_pixel(point: Point) -> Pixel {{\n{fragment_body}return Pixel({color}, {keep});\n}}\n"
    )
}

fn value_name(index: usize) -> String {
    format!("value{index}")
}

fn type_name(width: usize) -> &'static str {
    ["f32", "vec2f", "vec3f", "vec4f"][width - 1]
}

/// Returns a statement for each node that some outputs need.
fn statements(graph: &Graph, outputs: impl IntoIterator<Item = usize>, stage: Stage) -> String {
    let mut text = String::new();
    for (index, _) in graph.needed_for(outputs) {
        writeln!(text, "let {} = {};", value_name(index), expression(graph.nodes(), index, stage))
            .expect("a string takes any text");
    }
    text
}

fn expression(nodes: &[Node], index: usize, stage: Stage) -> String {
    let node = &nodes[index];
    let first_input = || value_name(node.inputs[0]);
    match &node.operation {
        Operation::Constant(_) => {
            // The uniform buffer holds the constants in the order of their nodes.
            let slot =
                nodes[..index].iter().filter(|earlier| matches!(earlier.operation, Operation::Constant(_))).count();
            format!("numbers.constants[{slot}].{}", String::from_iter(&COMPONENTS[..node.width]))
        }
        // A single number has no components to name.
        Operation::Swizzle(_) if nodes[node.inputs[0]].width == 1 => {
            format!("{}({})", type_name(node.width), first_input())
        }
        Operation::Swizzle(components) => {
            format!(
                "{}.{}",
                first_input(),
                String::from_iter(components.iter().map(|&component| COMPONENTS[component]))
            )
        }
        Operation::Sample(texture) => {
            let arguments = format!("texture{texture}, sampler{texture}, {}, layer_of({texture}u)", first_input());
            match stage {
                Stage::Vertex => format!("textureSampleLevel({arguments}, 0.0)"),
                Stage::Fragment => format!("textureSample({arguments})"),
            }
        }
        Operation::Input(input) => format!("point.{}", input.name()),
        Operation::Function(Function::Ramp) => ramp(node),
        Operation::Function(function) => call(*function, node, nodes),
    }
}

/// Mixes each key's value into what the keys before it give.
fn ramp(node: &Node) -> String {
    let at = value_name(node.inputs[0]);
    let (keys, _) = node.inputs[1..].as_chunks::<2>();
    let value_of = |[_, value]: [usize; 2]| format!("{}({})", type_name(node.width), value_name(value));
    // A sum, unlike calls within calls, is not bounded by the depth that a shader compiler allows.
    let mut sum = value_of(keys[0]);
    for &[before, key] in keys.array_windows() {
        let share = format!("ramp_share({}, {}, {at})", value_name(before[0]), value_name(key[0]));
        sum += &format!(" + ({} - {}) * {share}", value_of(key), value_of(before));
    }
    sum
}

fn call(function: Function, node: &Node, nodes: &[Node]) -> String {
    let width = node.inputs.iter().map(|&input| nodes[input].width).max().unwrap_or(1);
    let spread = |text: &str| format!("{}({text})", type_name(width));
    let argument =
        |&input: &usize| if function.spreads_numbers() { spread(&value_name(input)) } else { value_name(input) };
    let arguments: Vec<_> = node.inputs.iter().map(argument).collect();
    let zero = spread("0.0");
    let list = arguments.join(", ");

    // WGSL leaves some results undefined, and GPUs then differ. Those are spelt out.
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
        (Function::Vec, _) => format!("{}({list})", type_name(node.width)),
        (Function::Behind, _) => format!("graph_behind(point, {list})"),
        (Function::Hash | Function::Noise | Function::Cells | Function::ToHsv | Function::ToRgb, _) => {
            format!("graph_{}({list})", function.name())
        }
        // The rest have the names of WGSL's own functions.
        _ => format!("{}({list})", function.name()),
    }
}
