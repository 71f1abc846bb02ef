//! What the benchmarks play.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use emberline_effects::format::{Collision, Emitter};
use emberline_effects::{Effect, Library};
use emberline_proto::TickRate;
use emberline_proto::v1::{Collider, Event, Move, Spawn, Weather, Wind, collider, refusal};
use emberline_sim::{Options, Sender, Stage};
use glam::{DVec3, Vec3};

use crate::Error;

/// Measuring starts after 3 s at 60 ticks a second.
pub(crate) const WARM_UP_TICKS: u64 = 180;

/// Why a match that is over too soon has no figures.
pub(crate) const NO_PARTICLES: &str =
    "nothing plays where the benchmark measures: a match needs particles from 3 s to 13 s after its first event";

/// The ground that one `plaza` takes.
const TILE: DVec3 = DVec3::new(20.0, 0.0, 10.0);
const SWARM_SIDE: u32 = 100;
const _: () = assert!(emberline_demo::UPDATES_PER_SECOND == 60, "the demo has one update for each tick");

/// What a benchmark plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scene {
    /// Fifty fountains in five motions, tiled.
    Plaza,
    /// The worst case for looking ahead: `plaza` with the wind, a collider and every emitter changing on every tick.
    Gusty,
    /// 10,000 emitters of 20 particles.
    Swarm,
    /// The demo's game.
    Demo,
    /// The heaviest rain, on level ground.
    Rain,
    /// A file of events, played with the effects that it names.
    Match,
}

impl FromStr for Scene {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.to_lowercase().as_str() {
            "plaza" => Ok(Self::Plaza),
            "gusty" => Ok(Self::Gusty),
            "swarm" => Ok(Self::Swarm),
            "demo" => Ok(Self::Demo),
            "rain" => Ok(Self::Rain),
            _ => Err("the scenes are plaza, gusty, swarm, demo and rain"),
        }
    }
}

/// The effects that a benchmark plays, and the events of each tick.
#[derive(Clone)]
pub struct Script {
    pub(crate) scene: Scene,
    pub(crate) scale: u32,
    pub(crate) library: Arc<Library>,
    /// A match's events, by the tick that they are applied after. The other scenes compute theirs.
    match_events: BTreeMap<u64, Vec<Event>>,
}

impl Scene {
    /// Whether a scale tiles it. The others have one size.
    fn is_tiled(self) -> bool {
        matches!(self, Self::Plaza | Self::Gusty)
    }

    /// The scene, tiled `scale` times if it is one that tiles.
    pub fn script(self, scale: u32) -> Result<Script, Error> {
        if self == Self::Match {
            return Err("a match needs a file of events".into());
        }
        let mut library = Library::starter();
        let plaza = library.get("plaza").ok_or("the starter library has no plaza")?.file().clone();

        let mut gusty = plaza.clone();
        for Emitter { motion, .. } in &mut gusty.emitters {
            (motion.wind, motion.collision) = (0.5, Some(Collision::default()));
        }
        library.insert(Effect::from_definition("gusty", gusty)?);

        for (number, emitter) in plaza.emitters.iter().enumerate() {
            let mut small = Emitter { position: [0.0, 1.0, 0.0], copies: Vec::new(), ..emitter.clone() };
            small.emit.rate = 10.0.into();
            let file = emberline_effects::format::EffectFile { emitters: vec![small], ..plaza.clone() };
            library.insert(Effect::from_definition(&format!("swarm-{number}"), file)?);
        }
        let scale = if self.is_tiled() { scale } else { 1 };
        Ok(Script { scene: self, scale, library: Arc::new(library), match_events: BTreeMap::new() })
    }
}

impl Script {
    /// A match of timed events. Its clock starts at the first of them, so that a late start is no part of the warm-up.
    pub fn of_match(library: Library, events: Vec<(Duration, Event)>) -> Result<Self, Error> {
        let start = events.iter().map(|(at, _)| *at).min().ok_or("the match has no events")?;
        let mut match_events = BTreeMap::<u64, Vec<Event>>::new();
        for (at, event) in events {
            let tick = ((at - start).as_secs_f64() / TickRate::default().tick_seconds()).round() as u64;
            match_events.entry(tick).or_default().push(event);
        }
        Ok(Self { scene: Scene::Match, scale: 1, library: Arc::new(library), match_events })
    }

    /// A stage with no budget in bytes, since shedding would make a scene look cheaper than it is.
    pub(crate) fn stage(&self, options: Options) -> Stage {
        Stage::new(self.library.clone(), Options { bytes_max: usize::MAX, ..options })
    }

    /// Applies the events of the stage's next tick.
    pub(crate) fn play(&self, stage: &mut Stage) -> Result<(), Error> {
        self.apply(&self.events(stage.tick().0), stage)
    }

    /// Fails at a refusal, since the figures would then be those of another scene.
    pub(crate) fn apply(&self, events: &[Event], stage: &mut Stage) -> Result<(), Error> {
        let sender = Sender::default();
        for event in events {
            match stage.apply(&sender, event) {
                Ok(()) => {}
                // A game may move or stop what has just run out, and when that is depends on the seed.
                Err(refused) if self.scene == Scene::Match && refused.reason == refusal::Reason::UnknownId => {}
                Err(refused) => {
                    let seconds = stage.tick().0 as f64 * stage.rate().tick_seconds();
                    return Err(format!("an event {seconds:.2} s after the first is refused: {refused}").into());
                }
            }
        }
        Ok(())
    }

    /// Tiles are twice as wide as deep, so there are about twice as many rows as columns.
    fn tile(&self, number: u32) -> DVec3 {
        let columns = (f64::from(self.scale) / 2.0).sqrt().round().max(1.0) as u32;
        DVec3::new((number % columns).into(), 0.0, (number / columns).into()) * TILE
    }

    pub(crate) fn events(&self, tick: u64) -> Vec<Event> {
        let tiles = (0..self.scale).map(|number| (u64::from(number) + 1, self.tile(number)));
        match (self.scene, tick) {
            (Scene::Plaza, 0) => tiles.map(|(id, at)| Spawn::new(id, "plaza", at).into()).collect(),
            (Scene::Gusty, 0) => tiles.map(|(id, at)| Spawn::new(id, "gusty", at).into()).collect(),
            (Scene::Gusty, _) => {
                let (sin, cos) = (tick as f64 / 20.0).sin_cos();
                let wind = Wind::new(Vec3::new(cos as f32, 0.0, (tick as f32 / 7.0).sin()) * 4.0);
                let moves = tiles.map(|(id, at)| Move::to(id, at + DVec3::new(cos - 1.0, 0.0, sin) * 0.5).into());
                // A plane reaches every source, however many tiles there are.
                let (position, shape) =
                    (Some((DVec3::Y * 0.1 * (1.0 + sin)).into()), Some(collider::Shape::Plane(collider::Plane {})));
                moves.chain([wind.into(), Collider { id: 1, position, rotation: None, shape }.into()]).collect()
            }
            (Scene::Swarm, 0) => {
                let at =
                    |number: u32| DVec3::new((number % SWARM_SIDE).into(), 0.0, (number / SWARM_SIDE).into()) * 2.0;
                let spawn = |number| Spawn::new(0, &format!("swarm-{}", number % 10), at(number)).into();
                (0..SWARM_SIDE * SWARM_SIDE).map(spawn).collect()
            }
            (Scene::Demo, _) => emberline_demo::events(tick),
            (Scene::Match, _) => self.match_events.get(&tick).cloned().unwrap_or_default(),
            (Scene::Rain, 0) => vec![Weather { rain: 1.0, ..Weather::default() }.into()],
            _ => Vec::new(),
        }
    }
}
