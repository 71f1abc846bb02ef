//! Nothing shows a view where an owner is, unless that view may see the owner.

use emberline_proto::v1::{Attach, Owner, Socket, Spawn, Target};

use crate::harness::Pair;

const AURA: &str = "[[emitter]]\nemit.rate = 60";
const BEAM: &str = "[[beam]]\npersistent = true";

/// Makes a stage whose owner 1 is in a layer.
fn stage_with_owner(layer: u32) -> Pair {
    let mut pair = Pair::with_effects(&[("aura", AURA), ("beam", BEAM)]);
    pair.send(Owner { layer: Some(layer), ..Owner::at(1, [5.0, 0.0, 0.0]) });
    pair
}

/// Spawns an effect as instance 2, in a layer.
fn spawn_in(layer: u32, effect: &str) -> Spawn {
    Spawn { layer: Some(layer), ..Spawn::new(2, effect, [0.0; 3]) }
}

#[test]
fn an_instance_attaches_only_to_an_owner_that_all_its_views_see() {
    for (owner_layer, layer, is_allowed) in [(5, 0, false), (5, 3, false), (5, 5, true), (0, 3, true)] {
        let socket = Some(Socket::new(1, ""));
        let mut pair = stage_with_owner(owner_layer);
        let spawned = pair.try_send(Spawn { attach: socket.clone(), ..spawn_in(layer, "aura") });
        assert_eq!(spawned.is_ok(), is_allowed, "{layer} on {owner_layer}: {spawned:?}");

        pair.send(spawn_in(layer, "aura"));
        let attached = pair.try_send(Attach { id: 2, to: socket, ..Attach::default() });
        assert_eq!(attached.is_ok(), is_allowed, "{layer} on {owner_layer}: {attached:?}");
    }
}

#[test]
fn a_beam_does_not_reach_an_owner_in_another_layer() {
    for (owner_layer, is_drawn) in [(0, true), (5, false)] {
        let mut pair = stage_with_owner(owner_layer);
        let target = Target { socket: Some(Socket::new(1, "")), position: None };
        pair.send(Spawn { targets: vec![target], ..spawn_in(0, "beam") });
        pair.run(2);
        assert_eq!(!pair.sources("beam").is_empty(), is_drawn);
        let is_reported = pair.take_notices() == ["target-in-other-layer beam"];
        assert_eq!(is_reported, !is_drawn);
    }
}
