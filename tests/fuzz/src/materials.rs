//! The targets for materials: the graph that a viewer is sent, and the formulas that a file has.

use std::collections::BTreeMap;

use emberline_material::{Builder, Graph};
use emberline_proto::v1;
use prost::Message;

const FORMULAS: [&str; 3] = [
    "sample(own, uv + noise(local_uv * 4 + age) * 0.1) * color",
    "vec(ramp(life, 0, #f80, 0.5, twice.rgb, 1, 0), smoothstep(0, 1, -dot(normal, to_eye)))",
    "vec(behind(cross(tangent, normal) / 8).bgr, mod(data1.x, 1e3))",
];

/// Decodes a graph's message and checks it. What passes must be fit to make a shader of.
pub(crate) fn graph(input: &[u8]) -> bool {
    let Ok(message) = v1::Graph::decode(input) else { return false };
    let Ok(graph) = Graph::new(&message) else { return false };
    let outputs = [Some(graph.color()), graph.keep(), graph.offset()];
    for (index, node) in graph.needed_for(outputs.into_iter().flatten()) {
        assert!((1..=4).contains(&node.width));
        assert!(node.inputs.iter().all(|&input| input < index));
    }
    true
}

pub(crate) fn graph_seeds() -> Vec<Vec<u8>> {
    FORMULAS.iter().filter_map(|formula| message_of(formula)).map(|message| message.encode_to_vec()).collect()
}

/// Builds the graph whose colour is a formula, and checks that.
pub(crate) fn formula(input: &[u8]) -> bool {
    let message = str::from_utf8(input).ok().and_then(message_of);
    message.is_some_and(|message| graph(&message.encode_to_vec()))
}

pub(crate) fn formula_seeds() -> Vec<Vec<u8>> {
    FORMULAS.map(Vec::from).into()
}

fn message_of(formula: &str) -> Option<v1::Graph> {
    let definitions = BTreeMap::from([("twice".into(), "color * 2".into()), ("itself".into(), formula.into())]);
    let mut builder = Builder::new(&definitions, vec!["own"]);
    let color = builder.add(formula).ok()?;
    let (nodes, sampled) = builder.finish();
    Some(v1::Graph { nodes, color, textures: vec![v1::GraphTexture::default(); sampled.len()], ..v1::Graph::default() })
}
