//! Who walks where, and what they cast at each other.

use std::f64::consts::TAU;

use emberline_proto::v1::{
    Aim, Animate, Event, Marker, Model, Move, Owner, Part, Play, Socket, Spawn, Stop, Target, Trigger,
};
use glam::{DVec2, DVec3, Quat, Vec3};

use crate::banner::banner;
use crate::land::ground;
use crate::{UPDATES_PER_SECOND, seconds};

/// Moves go out once in this many updates, with a velocity to bridge the gap.
const MOVE_PERIOD: u64 = 3;
/// The fight repeats after this many updates.
const ROUND: u64 = 4 * UPDATES_PER_SECOND;
const RED: Vec3 = Vec3::new(0.85, 0.2, 0.16);
const BLUE: Vec3 = Vec3::new(0.2, 0.42, 0.95);

/// A mage's robe, and the middle, half-size and seconds of the loop that it walks. Its id is its place here, plus 1.
const MAGES: [(Vec3, [f64; 2], [f64; 2], f64); 6] = [
    (RED, [-2.6, 4.2], [1.3, 1.1], 7.0),
    (RED, [-4.6, 0.2], [1.5, 1.2], -9.0),
    (RED, [-4.0, -4.5], [1.8, 1.3], 10.0),
    (BLUE, [2.9, 4.6], [1.4, 1.2], -8.0),
    (BLUE, [7.0, -2.0], [2.4, 1.7], 9.0),
    (BLUE, [0.4, 0.6], [1.1, 1.4], 7.5),
];
const CASTER: u64 = 4;
const WADER: u64 = 5;
const DUELLIST: u64 = 6;
const BANNERS: [(u64, Vec3, [f64; 2]); 2] = [(11, RED, [-6.0, -7.5]), (12, BLUE, [5.9, 6.4])];
const FIREBALL: u64 = 20;
const BLADE: u64 = 21;
/// Where fireballs land, in turn, and the updates of a round that they fly between.
const TARGETS: [[f64; 2]; 3] = [[0.5, -12.0], [1.5, -7.5], [-1.5, -14.0]];
const FLIGHT: [u64; 2] = [160, 238];

/// The updates of a round at which the caster stops to cast, and for how many it stands.
const CASTS: [u64; 2] = [12, 132];
const CAST_UPDATES: u64 = 60;

/// How far the caster is into each of this round's casts, from 0 to 1.
fn casting(time: f64) -> [f64; 2] {
    CASTS.map(|start| ((time % seconds(ROUND) - seconds(start)) / seconds(CAST_UPDATES)).clamp(0.0, 1.0))
}

/// The point of a mage's loop after it has walked for so long.
fn on_loop(id: u64, walked: f64) -> DVec3 {
    let (_, middle, half_size, period) = MAGES[id as usize - 1];
    let at = DVec2::from(middle) + DVec2::from(half_size) * DVec2::from_angle(walked * TAU / period + id as f64 * 2.0);
    ground(at.x, at.y)
}

fn walked(id: u64, time: f64) -> f64 {
    let casts = (time / seconds(ROUND)).floor() * CASTS.len() as f64 + casting(time).iter().sum::<f64>();
    if id == CASTER { time - casts * seconds(CAST_UPDATES) } else { time }
}

fn place(id: u64, time: f64) -> DVec3 {
    on_loop(id, walked(id, time))
}

/// A mage faces where it is going, but the caster turns to its foes as it casts.
fn stride(id: u64, update: u64) -> Move {
    let (time, facing) = (seconds(update), |way: DVec3| Quat::from_rotation_y(way.x.atan2(way.z) as f32));
    let ahead = facing(on_loop(id, walked(id, time) + 0.1) - place(id, time));
    let turned: f64 = casting(time).iter().map(|along| (4.0 * along.min(1.0 - along)).min(1.0)).sum();
    let rotation =
        ahead.slerp(facing(place(1, time) - place(id, time)), if id == CASTER { turned as f32 } else { 0.0 });
    Move { rotation: Some(rotation.into()), ..follow(id, update, |time| place(id, time)) }
}

/// The clip is made for 1 m/s.
fn walk(id: u64) -> Event {
    let (.., [half_width, half_depth], period) = MAGES[id as usize - 1];
    let speed = Some((TAU * half_width.midpoint(half_depth) / period.abs()) as f32);
    Animate { speed, from: Some(id as f32 * 0.13), fade: 0.15, ..Animate::new(id, "walk") }.into()
}

/// A move along a path of seconds, with the velocity that reaches the next one's place.
fn follow(id: u64, update: u64, path: impl Fn(f64) -> DVec3) -> Move {
    let [here, next] = [update, update + MOVE_PERIOD].map(|update| path(seconds(update)));
    let velocity = ((next - here) / seconds(MOVE_PERIOD)).as_vec3();
    let facing = Quat::from_rotation_y((-velocity.x).atan2(-velocity.z));
    Move { rotation: Some(facing.into()), velocity: Some(velocity.into()), ..Move::to(id, here) }
}

fn attached(id: u64, effect: &str, owner: u64, part: &str) -> Event {
    Spawn { attach: Some(Socket::new(owner, part)), ..Spawn::new(id, effect, DVec3::ZERO) }.into()
}

fn play(id: u64, script: &str) -> Event {
    Play { id, script: script.into() }.into()
}

fn muster(events: &mut Vec<Event>) {
    for (id, (robe, ..)) in (1..).zip(MAGES) {
        let model = Model::at(id, if robe == RED { "mage-red" } else { "mage-blue" }, place(id, 0.0));
        events.extend([Spawn::new(id, "mage", place(id, 0.0)).into(), model.into(), walk(id)]);
    }
    let targets = (1..=3).map(|id| Target::on(id, "chest")).collect();
    let important = Owner { id: CASTER, important: Some(true), ..Owner::default() };
    events.extend([important.into(), Aim { id: CASTER, targets }.into(), attached(0, "marker", CASTER, "")]);
    events.extend([play(2, "light_torch"), play(WADER, "light_torch")]);
}

/// The duellist whirls a blade of light, in every update, so that its arc is smooth.
fn whirl(update: u64, events: &mut Vec<Event>) {
    let (beat, turn) = (update % (ROUND / 2), seconds(update) as f32 * 13.0);
    if (25..=85).contains(&beat) {
        let rotation = Quat::from_rotation_y(turn) * Quat::from_rotation_z(1.3 + 0.4 * (0.31 * turn).sin());
        let hilt = Part { name: "hilt".into(), position: Some(Vec3::Y.into()), rotation: Some(rotation.into()) };
        events.push(Owner { id: DUELLIST, parts: vec![hilt], ..Owner::default() }.into());
    }
    match beat {
        25 => events.push(attached(BLADE, "slash", DUELLIST, "hilt")),
        70 => events.push(Trigger { id: 2, kind: "hit".into(), intensity: 0.3 }.into()),
        85 => events.push(Stop { id: BLADE }.into()),
        _ => {}
    }
}

fn throw_fireball(update: u64, events: &mut Vec<Event>) {
    let (beat, [thrown, landed]) = (update % ROUND, FLIGHT.map(|beat| seconds(update - update % ROUND + beat)));
    let [x, z] = TARGETS[(update / ROUND) as usize % TARGETS.len()];
    let (from, to) = (place(1, thrown) + DVec3::Y * 1.7, ground(x, z));
    let arc = |time: f64| {
        let along = (time - thrown) / (landed - thrown);
        from.lerp(to, along) + DVec3::new(7.0, 11.0, 0.0) * along * (1.0 - along)
    };
    if beat == FLIGHT[0] {
        events.push(Spawn::new(FIREBALL, "fireball", from).into());
    }
    if (FLIGHT[0]..FLIGHT[1]).contains(&beat) && beat.is_multiple_of(MOVE_PERIOD) {
        events.push(follow(FIREBALL, update, arc).into());
    }
    if beat == FLIGHT[1] {
        events.extend([
            Move::to(FIREBALL, to).into(),
            Stop { id: FIREBALL }.into(),
            Spawn::new(0, "explosion", to).into(),
            Marker { label: "fireball lands".into() }.into(),
        ]);
    }
}

pub(crate) fn events(update: u64, events: &mut Vec<Event>) {
    if update == 0 {
        muster(events);
    }
    if update.is_multiple_of(MOVE_PERIOD) {
        events.extend((1..=MAGES.len() as u64).map(|id| stride(id, update).into()));
        let time = (seconds(update) % 3600.0) as f32;
        events.extend(BANNERS.map(|(id, cloth, [x, z])| banner(id, ground(x, z), cloth, time + id as f32).into()));
    }
    whirl(update, events);
    throw_fireball(update, events);
    match (update % ROUND, update / ROUND % 2) {
        (0, _) => events.push(play(WADER, "heal")),
        (beat, _) if CASTS.contains(&beat) => {
            events.push(Animate { once: true, fade: 0.15, ..Animate::new(CASTER, "cast") }.into());
        }
        (beat, _) if CASTS.contains(&beat.wrapping_sub(CAST_UPDATES)) => events.push(walk(CASTER)),
        (beat @ (45 | 51 | 57 | 165 | 171 | 177), _) => {
            events.push(Trigger { id: (beat % 120 - 39) / 6, kind: "hit".into(), intensity: 1.0 }.into());
        }
        (80, 0) => events.extend([
            Spawn::new(0, "thunderstrike", ground(-1.5, -3.5)).into(),
            Marker { label: "thunderstrike".into() }.into(),
        ]),
        (80, _) => events.push(play(1, "heal")),
        _ => {}
    }
}
