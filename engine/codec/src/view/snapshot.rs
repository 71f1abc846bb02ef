//! What a stage hands to its views after a tick. It holds all that serving needs, and nothing of the simulation.

use std::sync::OnceLock;

use bytes::Bytes;
use emberline_proto::{Tick, v1};

use glam::DVec3;

use crate::{Audience, Bounds, Openings, Source};

/// One source after a tick.
#[derive(Debug)]
pub struct Published<'a> {
    /// Its state.
    pub source: &'a Source,
    /// The tick's block, if it changed. Every view's frame shares it by reference count.
    pub block: Option<Bytes>,
    pub(crate) bounds: Option<Bounds>,
    pub(crate) anchor: DVec3,
    keyframe: OnceLock<Box<v1::Keyframe>>,
}

impl<'a> Published<'a> {
    /// `source` has had `block` applied.
    pub fn new(source: &'a Source, block: Option<Bytes>) -> Self {
        Self { source, block, bounds: source.bounds(), anchor: source.pose().anchor(), keyframe: OnceLock::new() }
    }

    /// Built for the first view that needs it, and shared by the rest.
    pub(crate) fn keyframe(&self) -> &v1::Keyframe {
        self.keyframe.get_or_init(|| Box::new(self.source.keyframe_after(self.block.as_ref())))
    }
}

/// A stage after a tick.
#[derive(Debug)]
pub struct Snapshot<'a> {
    /// Which tick.
    pub tick: Tick,
    /// The game's clock, if a game server has given one.
    pub game_time: Option<f64>,
    /// The height of the level ground, if there is one.
    pub ground: Option<f64>,
    /// Where that ground gives way to what lies below it.
    pub openings: Openings,
    /// The light, fog and sky.
    pub environment: v1::Environment,
    /// A view inside one of these gets no weather.
    pub interiors: &'a [Bounds],
    /// The sounds that start in this tick.
    pub cues: &'a [(Audience, v1::Cue)],
    /// In ascending order of id.
    pub sources: Vec<Published<'a>>,
}
