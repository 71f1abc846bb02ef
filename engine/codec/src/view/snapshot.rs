//! What a stage hands to its views after a tick. It holds all that serving needs, and nothing of the simulation.
//!
//! A snapshot lists only the sources that are *awake*. The rest are *asleep*: nothing about them has changed since they
//! were last listed, so they are looked up when a view needs one, and no tick visits them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::OnceLock;

use bytes::Bytes;
use emberline_proto::{Tick, v1};
use glam::DVec3;

use super::openings::Openings;
use crate::math::Bounds;
use crate::source::{Audience, Source, SourceId};

/// All that a cull reads of a source.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// The box around the source, or `None` if it has nothing to draw.
    pub(super) bounds: Option<Bounds>,
    /// The source's anchor in the world, which its range is measured from.
    pub(super) anchor: DVec3,
    pub(super) audience: Audience,
    pub(super) is_weather: bool,
}

impl Summary {
    /// Sums a source up as it is now.
    pub fn of(source: &Source) -> Self {
        Self {
            bounds: source.bounds(),
            anchor: source.pose().anchor(),
            audience: source.header().audience,
            is_weather: source.look().precipitation.is_some(),
        }
    }
}

/// One source that is awake after a tick, with what all views share about it.
#[derive(Debug)]
pub struct SourceSnapshot<'a> {
    /// The source's state after the tick.
    pub source: &'a Source,
    /// The source's block of this tick, if it changed. Every view's frame shares it by reference count.
    pub block: Option<Bytes>,
    pub(super) id: SourceId,
    pub(super) summary: Summary,
    /// The source's keyframe, once a view has needed it.
    keyframe: OnceLock<Box<v1::Keyframe>>,
}

impl<'a> SourceSnapshot<'a> {
    /// Publishes a source to which `block` has been applied.
    pub fn new(source: &'a Source, block: Option<Bytes>) -> Self {
        Self { source, block, id: source.header().id, summary: Summary::of(source), keyframe: OnceLock::new() }
    }

    /// The source's keyframe. It is built for the first view that needs it, and shared by the rest.
    pub(super) fn keyframe(&self) -> &v1::Keyframe {
        self.keyframe.get_or_init(|| Box::new(self.source.shortest_keyframe(self.block.as_ref())))
    }
}

/// The sources of a stage that are asleep. Each was in the snapshot of the tick before it fell asleep.
pub trait SleepingSources: Debug {
    /// The summary of each.
    fn summaries(&self) -> &BTreeMap<SourceId, Summary>;

    /// The sources that were asleep at the tick before, and are now awake or gone.
    fn woken(&self) -> &[SourceId];

    /// A source as it fell asleep, and the stage's tick at which it did.
    fn find(&self, id: SourceId) -> Option<(&Source, Tick)>;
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
    /// The stage's sources that are awake, in ascending order of id.
    pub sources: Vec<SourceSnapshot<'a>>,
    /// The stage's other sources, if it lets any sleep.
    pub asleep: Option<&'a dyn SleepingSources>,
}

impl<'a> Snapshot<'a> {
    /// The index in `sources` of a source that is awake.
    pub(super) fn awake_index(&self, id: SourceId) -> Option<usize> {
        self.sources.binary_search_by_key(&id, |published| published.id).ok()
    }

    /// The sources that are asleep, in ascending order of id.
    pub(super) fn sleepers(&self) -> impl Iterator<Item = (SourceId, &'a Summary)> + use<'a> {
        self.asleep.into_iter().flat_map(|asleep| asleep.summaries()).map(|(&id, summary)| (id, summary))
    }

    pub(super) fn sleeper_count(&self) -> usize {
        self.asleep.map_or(0, |asleep| asleep.summaries().len())
    }

    pub(super) fn sleeper(&self, id: SourceId) -> Option<&'a Summary> {
        self.asleep?.summaries().get(&id)
    }

    pub(super) fn woken(&self) -> &'a [SourceId] {
        self.asleep.map_or(&[], |asleep| asleep.woken())
    }

    /// The number of sources, awake or not.
    pub fn source_count(&self) -> usize {
        self.sources.len() + self.sleeper_count()
    }

    /// A source's state after this tick. One that is asleep is copied, to bring its clock up to date.
    pub fn source(&self, id: SourceId) -> Option<Cow<'a, Source>> {
        if let Some(index) = self.awake_index(id) {
            return Some(Cow::Borrowed(self.sources[index].source));
        }
        let (sleeper, since) = self.asleep?.find(id)?;
        let mut source = sleeper.clone();
        source.skip(self.tick.0 - since.0);
        Some(Cow::Owned(source))
    }

    /// A source's block of this tick, if it has one.
    pub fn block(&self, id: SourceId) -> Option<&Bytes> {
        self.sources[self.awake_index(id)?].block.as_ref()
    }

    /// The state of every source, awake or not, in ascending order of id.
    pub fn all_sources(&self) -> Vec<Cow<'a, Source>> {
        let awake = self.sources.iter().map(|published| Cow::Borrowed(published.source));
        let mut all: Vec<_> = awake.chain(self.sleepers().filter_map(|(id, _)| self.source(id))).collect();
        all.sort_by_key(|source| source.header().id);
        all
    }
}
