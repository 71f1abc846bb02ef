//! Who walks where, and what they cast at each other.

use std::f64::consts::TAU;

use emberline_proto::v1::{Aim, Event, Marker, Move, Owner, Part, Play, Socket, Spawn, Stop, Target, Trigger};
use glam::{DVec2, DVec3, Quat, Vec3};

use crate::land::ground;
use crate::{UPDATES_PER_SECOND, figures, seconds};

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

fn place(id: u64, seconds: f64) -> DVec3 {
    let (_, middle, half_size, period) = MAGES[id as usize - 1];
    let at = DVec2::from(middle) + DVec2::from(half_size) * DVec2::from_angle(seconds * TAU / period + id as f64 * 2.0);
    ground(at.x, at.y)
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
        events.extend([Spawn::new(id, "combatant", place(id, 0.0)).into(), figures::mage(id, robe).into()]);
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
        events.extend((1..=MAGES.len() as u64).map(|id| follow(id, update, |time| place(id, time)).into()));
        let time = (seconds(update) % 3600.0) as f32;
        events.extend(
            BANNERS.map(|(id, cloth, [x, z])| figures::banner(id, ground(x, z), cloth, time + id as f32).into()),
        );
    }
    whirl(update, events);
    throw_fireball(update, events);
    match (update % ROUND, update / ROUND % 2) {
        (0, _) => events.push(play(WADER, "heal")),
        (42 | 162, _) => events.push(play(CASTER, "cast")),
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
