use std::f32::consts::FRAC_PI_2;

use emberline_proto::v1::{
    Attach, Detach, Ground, Kill, Move, Owner, Part, Socket, Spawn, Stop, Water, refusal::Reason,
};
use glam::{DVec3, Quat, Vec3};

use crate::{Pair, assert_close};

/// One particle that stays 1 m along its emitter's +X.
const DOT: &str =
    "[[emitter]]\nspace = 'local'\nemit.burst = 1\nbirth.life = 99\nshape.circle = { radius = 1, places = 1 }";
const FLAME: &str = "[[emitter]]\nemit.rate = 60\nbirth.life = 0.5";

/// An anonymous effect on an owner's part.
pub fn on(owner: u64, part: &str, effect: &str) -> Spawn {
    Spawn { attach: Some(Socket::new(owner, part)), ..Spawn::new(0, effect, DVec3::ZERO) }
}

fn attach(id: u64, owner: u64) -> Attach {
    Attach { id, to: Some(Socket::new(owner, "")), position: Some(Vec3::X.into()), rotation: None }
}

fn stage() -> Pair {
    let (torch, trail) = (format!("orphaned = 'free'\n{FLAME}"), "[[emitter]]\nemit.spacing = 1\nbirth.life = 99");
    let mut pair =
        Pair::with(&[("dot", DOT), ("flame", FLAME), ("torch", &torch), ("trail", trail), ("ribbon", "[[ribbon]]")]);
    pair.send(Owner::at(1, DVec3::ZERO));
    pair
}

fn quarter_turn() -> Option<emberline_proto::v1::Rotation> {
    Some(Quat::from_rotation_y(FRAC_PI_2).into())
}

#[test]
fn an_emitter_sits_at_its_offset_in_its_parts_frame_and_a_still_owner_costs_nothing() {
    let mut pair = stage();
    let hand =
        |position: Vec3| vec![Part { name: "Hand".into(), position: Some(position.into()), rotation: quarter_turn() }];
    pair.send(Owner {
        parts: hand(Vec3::X * 2.0),
        rotation: quarter_turn(),
        scale: Some(3.0),
        ..Owner::at(2, DVec3::Y * 10.0)
    });
    pair.send(Spawn { position: Some((DVec3::X * 4.0).into()), ..on(2, "hand", "dot") });
    assert_close(pair.after(2)[0].position, [-15.0, 10.0, -6.0], 1e-3);
    assert_eq!((pair.run(30), pair.sources("particles")[0].header().owner), (0, 2));
    pair.send(Owner { id: 2, parts: hand(Vec3::Y), ..Owner::default() });
    assert_close(pair.after(1)[0].position, [-15.0, 13.0, 0.0], 1e-3);
    let refused = pair.try_send(on(2, "hnad", "dot")).unwrap_err();
    assert!(refused.reason == Reason::UnknownPart && refused.message.contains("\"hand\""), "{refused}");
}

#[test]
fn a_pose_composes_through_a_chain_of_up_to_64_links_and_a_cycle_is_refused_by_name() {
    let mut pair = stage();
    for id in 2..=64 {
        pair.send(Owner { id, ..Owner::default() });
        pair.send(attach(id, id - 1));
    }
    pair.send(on(64, "", "dot"));
    pair.send(Owner::at(99, DVec3::ZERO));
    for (event, reason) in [
        (attach(1, 40), Reason::AttachmentCycle),
        (attach(7, 7), Reason::AttachmentCycle),
        (attach(1, 99), Reason::Limit),
    ] {
        assert_eq!(pair.try_send(event).unwrap_err().reason, reason);
    }
    assert_close(pair.after(1)[0].position, [64.0, 0.0, 0.0], 1e-3);
    pair.send(Move { rotation: quarter_turn(), ..Move::to(1, DVec3::Y) });
    assert_close(pair.after(1)[0].position, [0.0, 1.0, -64.0], 1e-3);
}

#[test]
fn detaching_or_losing_its_owner_leaves_an_owner_without_a_place_until_it_is_moved() {
    for parting in [emberline_proto::v1::Event::from(Detach { id: 2 }), Kill { id: 1 }.into()] {
        let mut pair = stage();
        pair.send(Owner { id: 2, ..Owner::default() });
        pair.send(on(2, "", "flame"));
        assert!(pair.after(3).is_empty());
        pair.send(attach(2, 1));
        assert_eq!(pair.after(3).len(), 3);
        pair.send(parting);
        assert!(pair.after(40).is_empty());
        pair.send(Move::to(2, DVec3::Z * 9.0));
        assert_close(pair.after(1)[0].position, [0.0, 0.0, 9.0], 1e-3);
    }
}

#[test]
fn a_hidden_owners_emitters_neither_draw_nor_emit_and_resume_with_no_burst_and_no_births_for_the_way() {
    let mut pair = stage();
    ["flame", "trail", "ribbon"].into_iter().for_each(|effect| pair.send(on(1, "", effect)));
    pair.run(10);
    pair.send(Owner { hidden: Some(true), ..Owner::at(1, DVec3::X * 30.0) });
    pair.run(100);
    assert_eq!((pair.stream.replica().sources().count(), pair.reference.counters().births), (0, 10));
    pair.send(Owner { hidden: Some(false), ..Owner::at(1, DVec3::X * 60.0) });
    let places: Vec<_> = pair.after(2).iter().map(|particle| particle.position.x).collect();
    assert!(places == [60.0; 2] && pair.rows::<7>("ribbon").iter().all(|row| row[0] == 60.0), "{places:?}");
}

#[test]
fn an_effect_that_loses_its_owner_drains_where_it_was_or_is_freed() {
    let mut pair = stage();
    pair.send(Move::to(1, DVec3::X * 5.0));
    ["flame", "torch", "dot"].into_iter().for_each(|effect| pair.send(on(1, "", effect)));
    pair.run(40);
    pair.send(Kill { id: 1 });
    assert_eq!((pair.after(1).len(), pair.alive()), (29 + 1, "flame dot".into()));
    assert_close(pair.after(30)[0].position, [6.0, 0.0, 0.0], 1e-3);
    assert_eq!(pair.reference.counters().instances, 1);
}

#[test]
fn stopping_an_owner_stops_its_effects_and_it_takes_no_new_ones() {
    let mut pair = stage();
    pair.send(on(1, "", "flame"));
    pair.run(40);
    pair.send(Stop { id: 1 });
    assert_eq!(pair.try_send(on(1, "", "flame")).unwrap_err().reason, Reason::UnknownId);
    assert_eq!(pair.after(10).len(), 20);
    pair.run(21);
    assert_eq!(pair.reference.counters().instances, 0);
}

#[test]
fn effects_take_the_rung_of_their_owners_reach() {
    let mut pair = stage();
    ["dot", "ribbon"].into_iter().for_each(|effect| pair.send(on(1, "", effect)));
    for (reach, rung) in [(-5.0, 1), (0.9, 1), (1.0, 2), (7.5, 8), (500.0, 32)] {
        pair.send(Owner { id: 1, reach: Some(reach), ..Owner::default() });
        pair.run(1);
        assert_eq!(
            pair.stream.replica().sources().map(|source| source.pose().standing().rung).collect::<Vec<_>>(),
            [rung; 2]
        );
    }
}

#[test]
fn all_of_an_owners_effects_are_under_water_once_its_bounding_sphere_is() {
    let mut pair = stage();
    pair.send(Ground::at(None));
    pair.send(Water { id: 1, position: None, length: 10.0, width: 10.0, ..Water::default() });
    // Its centre is 2 m up, and its radius 3 m.
    pair.send(Owner {
        id: 1,
        low: Some(Vec3::new(-1.0, 0.0, -2.0).into()),
        high: Some(Vec3::new(1.0, 4.0, 2.0).into()),
        ..Owner::default()
    });
    [-9.0, 9.0]
        .into_iter()
        .for_each(|y| pair.send(Spawn { position: Some((DVec3::Y * y).into()), ..on(1, "", "dot") }));
    for (place, submerged) in [([0.0, -5.0, 0.0], false), ([0.0, -5.01, 0.0], true), ([6.0, -9.0, 0.0], false)] {
        pair.send(Move::to(1, place));
        pair.run(1);
        assert_eq!(
            pair.sources("particles").iter().map(|source| source.pose().standing().submerged).collect::<Vec<_>>(),
            [submerged; 2]
        );
    }
}
