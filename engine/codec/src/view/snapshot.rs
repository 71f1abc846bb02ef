//! What a stage hands to its views after a tick. It holds all that serving needs, and nothing of the simulation.

use std::sync::OnceLock;

use bytes::Bytes;
use emberline_proto::{Tick, v1};
use glam::DVec3;

use super::openings::Openings;
use crate::math::Bounds;
use crate::source::{Audience, Source, SourceId};

/// One source after a tick, with what all views share about it.
#[derive(Debug)]
pub struct SourceSnapshot<'a> {
    /// The source's state after the tick.
    pub source: &'a Source,
    /// The source's block of this tick, if it changed. Every view's frame shares it by reference count.
    pub block: Option<Bytes>,
    /// The box around the source, or `None` if it has nothing to draw.
    pub(super) bounds: Option<Bounds>,
    /// The source's anchor in the world, which its range is measured from.
    pub(super) anchor: DVec3,
    /// The source's keyframe, once a view has needed it.
    keyframe: OnceLock<Box<v1::Keyframe>>,
}

impl<'a> SourceSnapshot<'a> {
    /// Publishes a source to which `block` has been applied.
    pub fn new(source: &'a Source, block: Option<Bytes>) -> Self {
        Self { source, block, bounds: source.bounds(), anchor: source.pose().anchor(), keyframe: OnceLock::new() }
    }

    /// The source's id.
    #[inline]
    pub(super) fn id(&self) -> SourceId {
        self.source.header().id
    }

    /// Which views may get the source.
    #[inline]
    pub(super) fn audience(&self) -> &Audience {
        &self.source.header().audience
    }

    /// The source's keyframe. It is built for the first view that needs it, and shared by the rest.
    pub(super) fn keyframe(&self) -> &v1::Keyframe {
        self.keyframe.get_or_init(|| Box::new(self.source.shortest_keyframe(self.block.as_ref())))
    }
}

/// A stage after a tick.
#[derive(Debug)]
pub struct Snapshot<'a> {
    /// The tick that this is the stage after.
    pub tick: Tick,
    /// The game's clock in seconds, if a game server has given one.
    pub game_time: Option<f64>,
    /// The height of the level ground, if there is one.
    pub ground: Option<f64>,
    /// Where the level ground gives way to what lies below it.
    pub openings: Openings,
    /// The stage's light, fog and sky.
    pub environment: v1::Environment,
    /// The boxes in which a view gets no weather.
    pub interiors: &'a [Bounds],
    /// The sounds that start in this tick, each with the views that may hear it.
    pub cues: &'a [(Audience, v1::Cue)],
    /// The stage's sources, in ascending order of id.
    pub sources: Vec<SourceSnapshot<'a>>,
}
