//! What an attached instance takes from its owner, and what becomes of it without one.

use std::f32::consts::FRAC_PI_2;

use emberline_proto::v1::{
    Attach, Detach, Event, Ground, Kill, Move, Owner, Part, Socket, Spawn, Stop, Water, refusal::Reason,
};
use glam::{DVec3, Vec3};

use crate::harness::{Pair, assert_close, assert_refusal, attached, rotation_about_y};

/// One particle that stays 1 m along its emitter's +X.
const DOT: &str = "[[emitter]]
    space = 'local'
    emit.burst = 1
    birth.life = 99
    shape.circle = { radius = 1, places = 1 }";
const FLAME: &str = "[[emitter]]\nemit.rate = 60\nbirth.life = 0.5";
const TRAIL: &str = "[[emitter]]\nemit.spacing = 1\nbirth.life = 99";

/// Attaches an instance 1 m along an owner's +X.
fn attach(id: u64, owner: u64) -> Attach {
    Attach { id, to: Some(Socket::new(owner, "")), position: Some(Vec3::X.into()), rotation: None }
}

/// Makes a stage with a bare owner 1 at the origin. A `torch` is a flame that is freed when it is orphaned.
fn stage_with_owner() -> Pair {
    let torch = format!("orphaned = 'free'\n{FLAME}");
    let effects = [("dot", DOT), ("flame", FLAME), ("torch", &torch), ("trail", TRAIL), ("ribbon", "[[ribbon]]")];
    let mut pair = Pair::with_effects(&effects);
    pair.send(Owner::at(1, DVec3::ZERO));
    pair
}

#[test]
fn an_emitter_sits_at_its_offset_in_its_parts_space_and_a_still_owner_costs_nothing() {
    let mut pair = stage_with_owner();
    let quarter_turn = rotation_about_y(FRAC_PI_2);
    let hand_at =
        |position: Vec3| Part { name: "Hand".into(), position: Some(position.into()), rotation: quarter_turn };
    pair.send(Owner {
        parts: vec![hand_at(Vec3::X * 2.0)],
        rotation: quarter_turn,
        scale: Some(3.0),
        ..Owner::at(2, DVec3::Y * 10.0)
    });
    pair.send(Spawn { position: Some((DVec3::X * 4.0).into()), ..attached(2, "hand", "dot") });
    assert_close(pair.particles_after(2)[0].position, [-15.0, 10.0, -6.0], 1e-3);
    assert_eq!(pair.run(30), 0);
    assert_eq!(pair.sources("particles")[0].header().owner, 2);

    pair.send(Owner { id: 2, parts: vec![hand_at(Vec3::Y)], ..Owner::default() });
    assert_close(pair.particles_after(1)[0].position, [-15.0, 13.0, 0.0], 1e-3);

    assert_refusal(&pair.refusal_of(attached(2, "hnad", "dot")), Reason::UnknownPart, "\"hand\"");
}

#[test]
fn a_pose_composes_through_a_chain_of_up_to_64_links_and_a_cycle_is_refused_by_name() {
    let mut pair = stage_with_owner();
    for id in 2..=64 {
        pair.send(Owner { id, ..Owner::default() });
        pair.send(attach(id, id - 1));
    }
    pair.send(attached(64, "", "dot"));
    pair.send(Owner::at(99, DVec3::ZERO));
    assert_eq!(pair.refusal_of(attach(1, 40)).reason, Reason::AttachmentCycle);
    assert_eq!(pair.refusal_of(attach(7, 7)).reason, Reason::AttachmentCycle);
    assert_eq!(pair.refusal_of(attach(1, 99)).reason, Reason::Limit);

    assert_close(pair.particles_after(1)[0].position, [64.0, 0.0, 0.0], 1e-3);
    pair.send(Move { rotation: rotation_about_y(FRAC_PI_2), ..Move::to(1, DVec3::Y) });
    assert_close(pair.particles_after(1)[0].position, [0.0, 1.0, -64.0], 1e-3);
}

#[test]
fn detaching_or_losing_its_owner_leaves_an_owner_without_a_place_until_it_is_moved() {
    for parting in [Event::from(Detach { id: 2 }), Kill { id: 1 }.into()] {
        let mut pair = stage_with_owner();
        pair.send(Owner { id: 2, ..Owner::default() });
        pair.send(attached(2, "", "flame"));
        assert!(pair.particles_after(3).is_empty());

        pair.send(attach(2, 1));
        assert_eq!(pair.particles_after(3).len(), 3);

        pair.send(parting);
        assert!(pair.particles_after(40).is_empty());

        pair.send(Move::to(2, DVec3::Z * 9.0));
        assert_close(pair.particles_after(1)[0].position, [0.0, 0.0, 9.0], 1e-3);
    }
}

#[test]
fn a_hidden_owners_emitters_neither_draw_nor_emit_and_resume_with_no_burst_and_no_births_for_the_way() {
    let mut pair = stage_with_owner();
    for effect in ["flame", "trail", "ribbon"] {
        pair.send(attached(1, "", effect));
    }
    pair.run(10);
    pair.send(Owner { hidden: Some(true), ..Owner::at(1, DVec3::X * 30.0) });
    pair.run(100);
    assert_eq!(pair.replica().sources().count(), 0);
    assert_eq!(pair.counters().births, 10);

    pair.send(Owner { hidden: Some(false), ..Owner::at(1, DVec3::X * 60.0) });
    let places: Vec<_> = pair.particles_after(2).iter().map(|particle| particle.position.x).collect();
    assert_eq!(places, [60.0; 2]);
    assert!(pair.rows::<7>("ribbon").iter().all(|&[x, ..]| x == 60.0));
}

#[test]
fn an_effect_that_loses_its_owner_drains_where_it_was_or_is_freed() {
    let mut pair = stage_with_owner();
    pair.send(Move::to(1, DVec3::X * 5.0));
    for effect in ["flame", "torch", "dot"] {
        pair.send(attached(1, "", effect));
    }
    pair.run(40);
    pair.send(Kill { id: 1 });
    assert_eq!(pair.particles_after(1).len(), 29 + 1);
    assert_eq!(pair.live_effects(), "flame dot");
    assert_close(pair.particles_after(30)[0].position, [6.0, 0.0, 0.0], 1e-3);
    assert_eq!(pair.counters().instances, 1);
}

#[test]
fn stopping_an_owner_stops_its_effects_and_it_takes_no_new_ones() {
    let mut pair = stage_with_owner();
    pair.send(attached(1, "", "flame"));
    pair.run(40);
    pair.send(Stop { id: 1 });
    assert_eq!(pair.refusal_of(attached(1, "", "flame")).reason, Reason::UnknownId);
    assert_eq!(pair.particles_after(10).len(), 20);
    pair.run(21);
    assert_eq!(pair.counters().instances, 0);
}

#[test]
fn effects_take_the_rung_of_their_owners_reach() {
    let mut pair = stage_with_owner();
    pair.send(attached(1, "", "dot"));
    pair.send(attached(1, "", "ribbon"));
    for (reach, rung) in [(-5.0, 1), (0.9, 1), (1.0, 2), (7.5, 8), (500.0, 32)] {
        pair.send(Owner { id: 1, reach: Some(reach), ..Owner::default() });
        pair.run(1);
        let rungs: Vec<_> = pair.replica().sources().map(|source| source.pose().standing().rung).collect();
        assert_eq!(rungs, [rung; 2]);
    }
}

#[test]
fn all_of_an_owners_effects_are_under_water_once_its_bounding_sphere_is() {
    let mut pair = stage_with_owner();
    pair.send(Ground::at(None));
    pair.send(Water { id: 1, position: None, length: 10.0, width: 10.0, ..Water::default() });
    // The owner's centre is 2 m up, and its radius is 3 m.
    let low = Some(Vec3::new(-1.0, 0.0, -2.0).into());
    let high = Some(Vec3::new(1.0, 4.0, 2.0).into());
    pair.send(Owner { id: 1, low, high, ..Owner::default() });
    for height in [-9.0, 9.0] {
        pair.send(Spawn { position: Some((DVec3::Y * height).into()), ..attached(1, "", "dot") });
    }

    for (place, is_submerged) in [([0.0, -5.0, 0.0], false), ([0.0, -5.01, 0.0], true), ([6.0, -9.0, 0.0], false)] {
        pair.send(Move::to(1, place));
        pair.run(1);
        let sources = pair.sources("particles");
        let are_submerged: Vec<_> = sources.iter().map(|source| source.pose().standing().submerged).collect();
        assert_eq!(are_submerged, [is_submerged; 2]);
    }
}
