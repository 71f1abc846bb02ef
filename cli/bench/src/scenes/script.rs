//! A library with the events of each tick, and how those are applied to a stage.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use emberline_effects::Library;
use emberline_proto::TickRate;
use emberline_proto::v1::{Event, Weather, refusal};
use emberline_sim::{Options, Sender, Stage};

use super::{Scene, generated};
use crate::error::Error;

/// One event of a match.
pub struct TimedEvent {
    /// When the event happens, on any clock that all of the match's events share.
    pub time: Duration,
    /// The event itself.
    pub event: Event,
}

/// The effects that a benchmark plays, and the events of each tick.
#[derive(Clone)]
pub struct Script {
    pub(crate) scene: Scene,
    /// The number of tiles, which is 1 for a scene that is not tiled.
    pub(crate) scale: u32,
    pub(crate) library: Arc<Library>,
    /// The number of variants that spawns take in turn. It is 0 unless it is asked for, so that a cache flatters nothing.
    pub(crate) variants: u32,
    /// A match's events, by the tick that they are applied after. The other scenes compute theirs.
    match_events: BTreeMap<u64, Vec<Event>>,
}

impl Scene {
    /// The scene's script, tiled `scale` times if it is `plaza` or `gusty`. The others have one size.
    pub fn script(self, scale: u32) -> Result<Script, Error> {
        let scale = match self {
            Self::Plaza | Self::Gusty => scale,
            Self::Swarm | Self::Demo | Self::Rain => 1,
            Self::Match => return Err("a match needs a file of events".into()),
        };
        Ok(Script {
            scene: self,
            scale,
            library: Arc::new(generated::library()?),
            variants: 0,
            match_events: BTreeMap::new(),
        })
    }
}

impl Script {
    /// A match of timed events. Its clock starts at the first of them, so that a late start is no part of the warm-up.
    pub fn of_match(library: Library, events: Vec<TimedEvent>) -> Result<Self, Error> {
        let start = events.iter().map(|event| event.time).min().ok_or("the match has no events")?;
        let mut match_events = BTreeMap::<u64, Vec<Event>>::new();
        for TimedEvent { time, event } in events {
            let seconds = (time - start).as_secs_f64();
            let tick = (seconds / TickRate::default().tick_seconds()).round() as u64;
            match_events.entry(tick).or_default().push(event);
        }
        Ok(Self { scene: Scene::Match, scale: 1, library: Arc::new(library), variants: 0, match_events })
    }

    /// Has spawns take this many variants of each effect in turn.
    #[must_use]
    pub fn with_variants(self, variants: u32) -> Self {
        Self { variants, ..self }
    }

    /// A stage with no budget in bytes, since shedding would make a scene look cheaper than it is.
    pub(crate) fn stage(&self, options: Options) -> Stage {
        Stage::new(self.library.clone(), Options { bytes_max: usize::MAX, variants: self.variants, ..options })
    }

    /// The events that are applied after `tick`.
    pub(crate) fn events(&self, tick: u64) -> Vec<Event> {
        let is_start = tick == 0;
        match self.scene {
            Scene::Plaza if is_start => generated::spawn_tiles("plaza", self.scale),
            Scene::Gusty if is_start => generated::spawn_tiles("gusty", self.scale),
            Scene::Swarm if is_start => generated::spawn_swarm(),
            Scene::Rain if is_start => vec![Weather { rain: 1.0, ..Weather::default() }.into()],
            Scene::Plaza | Scene::Swarm | Scene::Rain => Vec::new(),
            Scene::Gusty => generated::gusts(tick, self.scale),
            Scene::Demo => emberline_demo::events(tick),
            Scene::Match => self.match_events.get(&tick).cloned().unwrap_or_default(),
        }
    }

    /// Applies the events of the stage's next tick.
    pub(crate) fn apply_next_events(&self, stage: &mut Stage) -> Result<(), Error> {
        self.apply(&self.events(stage.tick().0), stage)
    }

    /// Applies some events. It fails at a refusal, since the results would then be those of another scene.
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
}
