//! A viewer checks each graph for itself, whatever daemon sent it.

use std::sync::Arc;

use emberline_codec::Replica;
use emberline_effects::Library;
use emberline_proto::v1::{Frame, Graph, GraphNode, Spawn};
use emberline_proto::{framing, limits};
use emberline_sim::{Loopback, Options, Sender, Stage};

/// Returns why a viewer refuses the first frame of a shield, once its graphs have been changed.
fn refusal_after(change: fn(&mut Graph)) -> String {
    let mut stream =
        Loopback::new(Stage::new(Arc::new(Library::starter()), Options { variants: 0, ..Options::default() }));
    stream.stage.apply(&Sender::default(), &Spawn::new(1, "shield", [0.0; 3]).into()).unwrap();
    let mut frame: Frame = framing::decode(&mut stream.step().unwrap().into(), usize::MAX).unwrap().unwrap();
    for graph in frame.looks.iter_mut().filter_map(|entry| entry.look.as_mut()?.graph.as_mut()) {
        change(graph);
    }
    Replica::default().apply(frame).unwrap_err().to_string()
}

#[test]
fn a_graph_that_is_cyclic_too_large_or_names_an_unknown_operation_is_refused_by_name() {
    let cyclic = refusal_after(|graph| graph.nodes[0].inputs = vec![0]);
    let large = refusal_after(|graph| graph.nodes.resize(limits::GRAPH_NODES_MAX + 1, GraphNode::default()));
    let unknown = refusal_after(|graph| graph.nodes[0].operation = "spin_forever".into());
    for (refusal, cause) in [(cyclic, "cyclic"), (large, "too large"), (unknown, "unknown operation \"spin_forever\"")]
    {
        assert!(refusal.contains("shield") && refusal.contains(cause), "{refusal}");
    }
}
