//! What formulas become, and which graphs are refused.

use std::collections::BTreeMap;

use emberline_material::{Builder, FormulaError, Function, Graph, GraphError, Input};
use emberline_proto::{limits, v1};

/// Builds the graph whose colour is a formula, with some named formulas and the texture `own`.
fn build(color: &str, named: &[(&str, &str)]) -> Result<v1::Graph, FormulaError> {
    let definitions: BTreeMap<_, _> = named.iter().map(|&(name, formula)| (name.into(), formula.into())).collect();
    let mut builder = Builder::new(&definitions, vec!["own"]);
    let color = builder.add(color)?;
    let (nodes, sampled) = builder.finish();
    Ok(v1::Graph { nodes, color, textures: vec![v1::GraphTexture::default(); sampled.len()], ..v1::Graph::default() })
}

fn operations(color: &str) -> Vec<String> {
    build(color, &[]).unwrap().nodes.into_iter().map(|node| node.operation).collect()
}

fn node(operation: &str, inputs: &[u32]) -> v1::GraphNode {
    v1::GraphNode { operation: operation.into(), inputs: inputs.into(), ..v1::GraphNode::default() }
}

fn refusal_of(nodes: Vec<v1::GraphNode>) -> String {
    Graph::new(&v1::Graph { nodes, ..v1::Graph::default() }).unwrap_err().to_string()
}

#[test]
fn products_bind_before_sums_and_equal_nodes_are_made_once() {
    assert_eq!(operations("color + color * life"), ["color", "life", "multiply", "add"]);
    assert_eq!(operations("(color + life) * (color + life)"), ["color", "life", "add", "multiply"]);
    assert_eq!(operations("vec(#f80, 1)"), ["constant"]);
}

#[test]
fn a_mistake_in_a_formula_is_named_with_the_definition_that_has_it() {
    let named = [("first", "second * 2"), ("second", "first + 1"), ("typo", "smothstep(0, 1, life)")];
    let cases = [
        ("first", Some("second"), "cyclic"),
        ("typo", Some("typo"), "unknown operation \"smothstep\""),
        ("uv + color", None, "add takes two values of one width"),
        ("uv.z", None, "components that its value has"),
        ("sample(other, uv)", None, "other"),
        ("(color", None, ")"),
    ];
    for (formula, definition, cause) in cases {
        let error = build(formula, &named).unwrap_err();
        assert_eq!(error.definition.as_deref(), definition, "{formula}: {error}");
        assert!(error.cause.contains(cause), "{formula}: {error}");
    }
}

#[test]
fn a_formula_of_any_depth_or_length_is_refused_and_does_not_overflow_the_stack() {
    for formula in ["(".repeat(100_000), "-".repeat(100_000), "life + ".repeat(100_000) + "1"] {
        let error = build(&formula, &[]).unwrap_err();
        assert!(error.cause.contains("too large"), "{error}");
    }
}

#[test]
fn a_message_that_is_cyclic_too_large_or_names_an_unknown_operation_is_refused_by_name() {
    assert!(refusal_of(vec![node("abs", &[1]), node("abs", &[0])]).starts_with("the graph is cyclic"));
    assert!(refusal_of(vec![node("abs", &[0])]).starts_with("the graph is cyclic"));
    assert_eq!(refusal_of(vec![node("loop", &[])]), "the graph names the unknown operation \"loop\"");

    let too_many = vec![node("color", &[]); limits::GRAPH_NODES_MAX + 1];
    assert_eq!(refusal_of(too_many), "the graph is too large: it has 513 nodes, and the limit is 512");
    let too_costly = [vec![node("uv", &[])], vec![node("noise", &[0]); limits::GRAPH_SAMPLES_MAX + 1]].concat();
    assert!(refusal_of(too_costly).contains("33 reads of textures, ramps and noise"));
}

#[test]
fn an_output_must_have_its_width_and_an_offset_may_not_need_a_pixel() {
    assert_eq!(refusal_of(vec![node("uv", &[])]), "the graph's color must be four numbers");
    let nodes = vec![node("color", &[]), node("tangent", &[])];
    let message = v1::Graph { nodes, offset: Some(1), ..v1::Graph::default() };
    assert_eq!(Graph::new(&message), Err(GraphError::PerPixelInOffset("tangent")));
}

#[test]
fn graphs_that_differ_only_in_their_numbers_have_one_shape() {
    let [twice, thrice, other] =
        ["color * 2", "color * 3", "color + 2"].map(|formula| Graph::new(&build(formula, &[]).unwrap()).unwrap());
    assert_eq!(twice.shape(), thrice.shape());
    assert_ne!(twice.id(), thrice.id());
    assert_ne!(twice.shape(), other.shape());
}

#[test]
fn the_manual_names_every_input_and_function() {
    let manual = include_str!("../../../docs/materials.md");
    for input in Input::ALL {
        assert!(manual.contains(&format!("`{}`", input.name())), "{}", input.name());
    }
    for function in Function::ALL {
        assert!(manual.contains(&format!("`{}(", function.name())), "{}", function.name());
    }
}
