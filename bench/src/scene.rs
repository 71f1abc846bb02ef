//! What the benchmarks play.

use std::str::FromStr;
use std::sync::Arc;

use emberline_effects::format::{Collision, Emitter};
use emberline_effects::{Effect, Library};
use emberline_proto::v1::{Collider, Event, Move, Spawn, Weather, Wind, collider};
use emberline_sim::{Options, Sender, Stage};
use glam::{DVec3, Vec3};

use crate::Error;

/// Measuring starts after 3 s at 60 ticks a second.
pub(crate) const WARM_UP_TICKS: u64 = 180;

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

/// A scene at a scale.
#[derive(Clone)]
pub(crate) struct Script {
    scene: Scene,
    pub(crate) scale: u32,
    pub(crate) library: Arc<Library>,
}

impl Scene {
    /// Whether a scale tiles it. The others have one size.
    pub(crate) fn is_tiled(self) -> bool {
        matches!(self, Self::Plaza | Self::Gusty)
    }

    pub(crate) fn script(self, scale: u32) -> Result<Script, Error> {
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
        Ok(Script { scene: self, scale: if self.is_tiled() { scale } else { 1 }, library: Arc::new(library) })
    }
}

impl Script {
    pub(crate) fn stage(&self, options: Options) -> Stage {
        Stage::new(self.library.clone(), options)
    }

    /// Applies the events of the stage's next tick.
    pub(crate) fn play(&self, stage: &mut Stage) -> Result<(), Error> {
        let sender = Sender::default();
        Ok(self.events(stage.tick().0).iter().try_for_each(|event| stage.apply(&sender, event))?)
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
            (Scene::Rain, 0) => vec![Weather { rain: 1.0, ..Weather::default() }.into()],
            _ => Vec::new(),
        }
    }
}
