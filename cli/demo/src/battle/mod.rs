//! The fight: who walks where, and what they cast at each other.

mod banners;
mod blade;
mod fireball;
mod mages;
mod movement;
mod round;

use emberline_proto::v1::{Aim, Animate, Event, Marker, Model, Owner, Play, Preload, Socket, Spawn, Target, Trigger};
use glam::DVec3;

use self::mages::{CASTER, FIREBALL_THROWER, MAGES, TORCH_CARRIER, WADER};
use self::movement::MOVE_PERIOD_UPDATES;
use self::round::{CAST_STARTS, CAST_UPDATES, ROUND_UPDATES};
use crate::landscape::ground;

/// The effects that the fight casts again and again, which a game names as its level loads. A preload is made for calm
/// air, so those that the wind blows are left to their first casts.
const SPELLS: [&str; 4] = ["shock", "healing", "chain-lightning", "thunderstrike"];
/// The caster's targets, which are the red mages, and how many updates into a cast each is hit.
const HITS: [Hit; 3] = [Hit { target: 1, delay: 33 }, Hit { target: 2, delay: 39 }, Hit { target: 3, delay: 45 }];
/// The update of a round at which lightning strikes or, in every other round, a red mage heals.
const STRIKE_OR_HEAL: u64 = 80;

/// One of the hits that each cast makes.
struct Hit {
    /// The id of the mage that is hit.
    target: u64,
    /// The number of updates from the start of the cast.
    delay: u64,
}

/// Adds the fight's events of one update.
pub(crate) fn add_events(update: u64, events: &mut Vec<Event>) {
    if update == 0 {
        events.push(Preload { effects: SPELLS.map(String::from).into(), ..Preload::default() }.into());
        spawn_mages(events);
    }
    if update.is_multiple_of(MOVE_PERIOD_UPDATES) {
        events.extend(MAGES.iter().map(|mage| mage.move_at(update).into()));
        banners::add_events(update, events);
    }
    blade::add_events(update, events);
    fireball::add_events(update, events);
    add_casts(update, events);
    add_other_spells(update, events);
}

fn spawn_mages(events: &mut Vec<Event>) {
    for mage in &MAGES {
        let position = mage.position(0.0);
        events.push(Spawn::new(mage.id, "mage", position).into());
        events.push(Model::at(mage.id, mage.model, position).into());
        events.push(mage.walk_animation().into());
    }

    let targets = HITS.iter().map(|hit| Target::on(hit.target, "chest")).collect();
    let marker = Spawn { attach: Some(Socket::new(CASTER.id, "")), ..Spawn::new(0, "marker", DVec3::ZERO) };
    events.push(Owner { id: CASTER.id, important: Some(true), ..Owner::default() }.into());
    events.push(Aim { id: CASTER.id, targets }.into());
    events.push(marker.into());

    events.push(play(TORCH_CARRIER.id, "light_torch"));
}

/// The caster stops to cast, hits each of its targets, and walks on.
fn add_casts(update: u64, events: &mut Vec<Event>) {
    let in_round = update % ROUND_UPDATES;
    for start in CAST_STARTS {
        if in_round == start {
            events.push(Animate { once: true, fade: mages::FADE_SECONDS, ..Animate::new(CASTER.id, "cast") }.into());
        }
        if let Some(hit) = HITS.iter().find(|hit| in_round == start + hit.delay) {
            events.push(Trigger { id: hit.target, kind: "hit".into(), intensity: 1.0 }.into());
        }
        if in_round == start + CAST_UPDATES {
            events.push(CASTER.walk_animation().into());
        }
    }
}

fn add_other_spells(update: u64, events: &mut Vec<Event>) {
    let is_even_round = (update / ROUND_UPDATES).is_multiple_of(2);
    match update % ROUND_UPDATES {
        0 => events.push(play(WADER.id, "heal")),
        STRIKE_OR_HEAL if is_even_round => {
            events.push(Spawn::new(0, "thunderstrike", ground(-1.5, -3.5)).into());
            events.push(Marker { label: "thunderstrike".into() }.into());
        }
        STRIKE_OR_HEAL => events.push(play(FIREBALL_THROWER.id, "heal")),
        _ => {}
    }
}

fn play(id: u64, script: &str) -> Event {
    Play { id, script: script.into() }.into()
}
