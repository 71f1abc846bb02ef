//! The instances that are playing: their poses, what is attached to them, and their scripts.
//!
//! # How it works
//! | module | job |
//! | --- | --- |
//! | `editor` | changes the scene, for events and for scripts alike |
//! | `registry` | holds the instances, links them into chains, and ends them |
//! | `search` | describes an instance to someone who looks for a missing effect |
//! | `sleep` | keeps what is still out of the tick |
//! | `instance` | the state of one instance, with its model and its queue of scripts |
//!
//! An instance may be attached to a part of another, its *owner*. It then takes its pose, its opacity and whether it is
//! hidden from there, so hiding the knight hides the flame too:
//!
//! ```text
//! knight ──"hand"──▶ torch ──"tip"──▶ flame
//! ```
//!
//! The scene knows nothing of how an instance is drawn. The [`SceneEditor`] asks a [`DrawableFactory`] for the
//! drawables of each instance that it admits, and the instance only counts them.

mod editor;
mod instance;
mod registry;
mod search;
mod sleep;

use std::collections::BTreeMap;

use emberline_codec::Audience;
use emberline_proto::{Tick, v1};

pub(crate) use self::editor::{DrawableFactory, SceneEditor, Surroundings, cue_of_file};
pub(crate) use self::instance::{
    AnimatedModel, BatchGeometry, Body, Changes, DENSITY, Footfall, Instance, InstanceIndex, Life, RootMotion,
    SkyFinish, SkyObject, Socket, Target,
};
pub(crate) use self::registry::Instances;
pub use self::search::{FoundInstance, Withheld};
pub(crate) use self::sleep::{Dormitory, SLEEP_TICKS_MIN, Sleep, Sleeper};

/// What events and scripts have set playing.
#[derive(Debug, Default)]
pub(crate) struct Scene {
    pub(crate) instances: Instances,
    /// The sounds of this tick, each with who may hear it.
    pub(crate) cues: Vec<(Audience, v1::Cue)>,
    /// The sounds that events have given for the next tick.
    pub(crate) event_cues: Vec<(Audience, v1::Cue)>,
    /// Whether the scripts of sky objects play.
    pub(crate) plays_sky_scripts: bool,
    /// Numbers instances, emitter instances and other sources, which gives each its place in the drawing order.
    pub(crate) serials: Serials,
    pub(crate) sleep: Sleep,
    /// Who watches, if the stage sleeps out of view.
    watchers: Option<v1::Watchers>,
    /// Whether the watchers have changed since the last tick.
    has_new_watchers: bool,
}

impl Scene {
    /// Returns who watches, if the stage sleeps out of view.
    pub(crate) fn watchers(&self) -> Option<&v1::Watchers> {
        self.watchers.as_ref()
    }

    /// Says who watches. With `None` the stage does not sleep, and everything is in view.
    pub(crate) fn set_watchers(&mut self, watchers: Option<v1::Watchers>) {
        self.watchers = watchers;
        self.has_new_watchers = true;
    }

    /// Starts a tick's sounds with those that events have given.
    pub(crate) fn begin_cues(&mut self) {
        self.cues = std::mem::take(&mut self.event_cues);
    }

    /// Touches each instance whose alarm is due.
    pub(crate) fn ring_alarms(&mut self, tick: Tick) {
        while let Some(index) = self.sleep.take_due_alarm(tick) {
            self.instances.touch(index);
        }
    }

    /// Decides which instances are in view in this tick.
    pub(crate) fn update_in_view(&mut self) {
        if self.watchers.is_none() && !self.has_new_watchers {
            return;
        }
        let indices = if self.has_new_watchers { self.instances.indices().collect() } else { self.instances.touched() };
        for index in indices {
            // Only a change is written, since a write would wake the instance.
            let is_in_view = self.instances[index].is_seen_by(self.watchers.as_ref());
            if is_in_view != self.instances[index].is_in_view {
                self.instances[index].set_in_view(is_in_view);
            }
        }
        self.has_new_watchers = false;
    }
}

/// A source's id is its serial shifted up this far. Emitters use the bits below for their nodes and particle buffers.
pub(crate) const SERIAL_SHIFT: u32 = 24;

/// A source's serial has its layer above this many bits.
const LAYER_SHIFT: u32 = 34;

/// Counters that give out rising numbers, from 0.
#[derive(Debug, Default)]
pub(crate) struct Serials {
    next_instance: u64,
    /// Each layer counts its own sources, or the gaps between ids would tell a view of what it may not see.
    next_source: BTreeMap<u32, u64>,
}

impl Serials {
    pub(crate) fn take_for_instance(&mut self) -> u64 {
        self.next_instance += 1;
        self.next_instance - 1
    }

    /// Takes `count` consecutive serials for emitter instances or other sources of a layer, and returns the first.
    pub(crate) fn take_for_sources(&mut self, layer: u32, count: usize) -> u64 {
        let next = self.next_source.entry(layer).or_default();
        let first = *next;
        *next += count as u64;
        u64::from(layer) << LAYER_SHIFT | first
    }
}
