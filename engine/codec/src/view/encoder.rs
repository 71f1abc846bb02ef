//! Makes one view's frames.
//!
//! # How it works
//! The encoder remembers the view's *list*: the sources that its viewer holds. Each tick it finds the candidates in the
//! spatial index, tests them against the view's filter, and lets the scheduler shed what the link cannot carry. The
//! frame is the difference between the old list and the new one.
//!
//! ```text
//! the old list     3     5     8     9    12
//! the new list           5     8     9    12    14
//! has a block            yes               yes
//!
//! the frame        left: 3      block gaps: 0, 2      entered: the keyframe of 14
//! ```
//!
//! A block does not name its source. Its *gap* is the number of staying sources that were passed over since the
//! previous block: none before 5, and two before 12. The blocks themselves were encoded once for all views.

use std::borrow::Cow;

use emberline_proto::{Tick, TickRate, limits, v1};

use super::candidate::{Decision, VisibleSource, by_importance};
use super::cull::{Cull, count_below};
use super::filter::ViewFilter;
use super::look_sender::LookSender;
use super::openings::Openings;
use super::scheduler::{BandwidthBudget, BandwidthScheduler};
use super::snapshot::{Snapshot, Summary};
use super::spatial_index::SpatialIndex;
use super::variant_sender::{HeldVariants, VariantSender};
use crate::source::{CullReason, Source, SourceId};

/// Once a frame holds this many bytes of keyframes, other sources wait for the next, so that joining a huge stage is no
/// single huge message.
const KEYFRAME_BYTES_PER_FRAME: usize = 1 << 20;

/// What the stream's latest frame left the viewer with.
#[derive(Clone, Copy, Debug)]
struct LastFrame {
    /// The frame's tick.
    tick: Tick,
    /// The height of the level ground.
    ground: Option<f64>,
    /// The openings in that ground.
    openings: Openings,
    /// The light, fog and sky, with the view's overrides.
    environment: v1::Environment,
    /// Whether the frame changed nothing.
    was_heartbeat: bool,
}

/// The daemon's record of what one view's stream has said. A new stream takes a new encoder.
#[derive(Debug)]
pub struct ViewEncoder {
    /// The stage's tick rate.
    rate: TickRate,
    /// The most bytes of keyframes in one frame, whatever the link has room for.
    keyframe_bytes_max: usize,
    /// Whether a tick at which nothing changes gets a frame too.
    sends_every_tick: bool,
    /// What the view's link has room for.
    allowance: BandwidthBudget,
    /// Chooses the sources whose blocks fit the allowance.
    scheduler: BandwidthScheduler,
    /// The sources that the viewer holds, in order of id.
    listed: Vec<SourceId>,
    /// The ids of the sources that the viewer holds but that later blocks do not apply to. They leave in the next
    /// frame.
    stale_ids: Vec<u64>,
    looks: LookSender,
    variants: VariantSender,
    /// The latest frame, or `None` before the first.
    last_frame: Option<LastFrame>,
    cull: Cull,
    /// The bytes of state and pages that the sources which entered in the latest frame took.
    entering_bytes: usize,
    /// The number of visible sources that the latest frame shed.
    shed_count: usize,
}

impl ViewEncoder {
    /// An encoder for a live view, whose list is empty.
    pub fn new(rate: TickRate) -> Self {
        Self {
            rate,
            keyframe_bytes_max: KEYFRAME_BYTES_PER_FRAME,
            sends_every_tick: false,
            allowance: BandwidthBudget::UNLIMITED,
            scheduler: BandwidthScheduler::default(),
            listed: Vec::new(),
            stale_ids: Vec::new(),
            looks: LookSender::default(),
            variants: VariantSender::default(),
            last_frame: None,
            cull: Cull::default(),
            entering_bytes: 0,
            shed_count: 0,
        }
    }

    /// An encoder for a recording or a replay. It gives every tick a frame, with up to `keyframe_bytes_max` of
    /// keyframes.
    pub fn for_recording(rate: TickRate, keyframe_bytes_max: usize) -> Self {
        Self { keyframe_bytes_max, sends_every_tick: true, ..Self::new(rate) }
    }

    /// Says that the next snapshot does not follow from the last, so that every listed source leaves and enters afresh.
    pub fn relist(&mut self) {
        for id in self.listed.drain(..) {
            self.stale_ids.push(id.0);
            self.variants.remove(id);
        }
        self.cull.invalidate();
    }

    /// Has the encoder send no variant that its viewer says that it holds.
    pub fn trust(&mut self, held: HeldVariants) {
        self.variants.held = held;
    }

    /// Says what the view's link has room for, from the next frame on.
    pub fn allow(&mut self, allowance: BandwidthBudget) {
        self.allowance = allowance;
    }

    /// The tick of the latest frame, or `None` before the first.
    pub fn tick(&self) -> Option<Tick> {
        self.last_frame.map(|last| last.tick)
    }

    /// The number of visible sources that the latest frame left out because their blocks did not fit the allowance.
    pub fn shed(&self) -> usize {
        self.shed_count
    }

    /// The number of sources in the view's list.
    pub fn listed(&self) -> usize {
        self.listed.len()
    }

    /// The number of sources that the latest cull had to test.
    pub fn examined(&self) -> usize {
        self.cull.examined()
    }

    /// The bytes of state and of pages that the sources which entered in the latest frame took.
    pub fn entering_bytes(&self) -> usize {
        self.entering_bytes
    }

    /// Whether the latest frame shows a source and, if not, why. It must be given that frame's snapshot and filter.
    pub fn verdict(&self, snapshot: &Snapshot<'_>, id: SourceId, filter: &ViewFilter) -> Result<(), CullReason> {
        let summary = Summary::of(&*snapshot.source(id).ok_or(CullReason::Empty)?);
        if self.listed.binary_search(&id).is_ok() {
            return if summary.bounds.is_some() { Ok(()) } else { Err(CullReason::Empty) };
        }
        let visible = &self.cull.visible;
        match visible.binary_search_by_key(&id, |source| source.id) {
            Ok(index) if visible[index].decision == Decision::Shed => Err(CullReason::Shed),
            Ok(_) => Err(CullReason::Waiting),
            Err(_) => {
                // The cull keeps no reasons, so the filter is asked again.
                let is_listed = false;
                filter.judge(&summary, is_listed, filter.is_indoors(snapshot.interiors))?;
                Err(CullReason::Waiting)
            }
        }
    }

    /// The view's frame of a tick. It must be given every tick, in order.
    ///
    /// When nothing changes it makes a heartbeat, and then returns `None` for up to a second.
    /// If the filter has a frustum, `index` must be up to date with the snapshot.
    pub fn frame(&mut self, snapshot: &Snapshot<'_>, filter: &ViewFilter, index: &SpatialIndex) -> Option<v1::Frame> {
        let mut frame = v1::Frame { left: std::mem::take(&mut self.stale_ids), ..v1::Frame::default() };
        let environment = filter.environment(&snapshot.environment);
        self.write_surroundings(snapshot, environment, &mut frame);
        for (audience, cue) in snapshot.cues {
            if filter.hears(audience, cue) {
                frame.cues.push(cue.clone());
            }
        }
        self.looks.begin_frame(&mut frame);
        self.variants.begin_frame(&mut frame);

        self.cull.run(snapshot, filter, index, &self.listed, self.allowance.block_bytes.is_some());
        self.shed_to_fit_blocks(snapshot);
        self.remove_leaving(&mut frame);
        self.add_blocks(snapshot, &mut frame);
        self.add_entering(snapshot, &mut frame);
        // A listed play with nothing to draw is as urgent as a source that enters, so it does not wait for an idle link.
        let room_bytes = self.keyframe_room_bytes().saturating_sub(self.entering_bytes);
        self.entering_bytes += self.variants.supply_starved(room_bytes, &mut self.looks, &mut frame);
        self.variants.supply_preloads(self.allowance.spare_bytes, &mut self.looks, &mut frame);

        // The tick and the game's clock are not filled in yet, so a frame that changes nothing is still the default.
        let is_heartbeat = frame == v1::Frame::default();
        if is_heartbeat && !self.needs_heartbeat(snapshot.tick) {
            return None;
        }
        self.last_frame = Some(LastFrame {
            tick: snapshot.tick,
            ground: snapshot.ground,
            openings: snapshot.openings,
            environment,
            was_heartbeat: is_heartbeat,
        });
        Some(v1::Frame { tick: snapshot.tick.0, game_time: snapshot.game_time, ..frame })
    }

    /// Adds the ground and the environment to `frame`, each if it differs from what the viewer has.
    fn write_surroundings(&self, snapshot: &Snapshot<'_>, environment: v1::Environment, frame: &mut v1::Frame) {
        if self.last_frame.is_none_or(|last| last.ground != snapshot.ground || last.openings != snapshot.openings) {
            frame.ground = Some(v1::Ground::at(snapshot.ground));
            frame.openings = snapshot.openings.to_messages();
        }
        if self.last_frame.is_none_or(|last| last.environment != environment) {
            frame.environment = Some(environment);
        }
    }

    /// Whether a `tick` at which nothing changes gets a frame. The first such tick does, and then one each second.
    fn needs_heartbeat(&self, tick: Tick) -> bool {
        let ticks_per_second = u64::from(self.rate.per_second());
        let is_recent_heartbeat = |last: LastFrame| last.was_heartbeat && tick.0 - last.tick.0 < ticks_per_second;
        self.sends_every_tick || !self.last_frame.is_some_and(is_recent_heartbeat)
    }

    /// Sheds the visible sources whose blocks the link cannot carry, or whose pages the viewer's table cannot.
    fn shed_to_fit_blocks(&mut self, snapshot: &Snapshot<'_>) {
        let visible = &mut self.cull.visible;
        match self.allowance.block_bytes {
            Some(budget_bytes) => self.scheduler.schedule(visible, snapshot, &self.variants, budget_bytes, self.rate),
            // Costs are measured only while there is a limit, so any that are left would go stale.
            None => self.scheduler = BandwidthScheduler::default(),
        }
        self.shed_count = 0;
        for source in visible {
            if source.awake(snapshot).is_some_and(|published| !self.variants.has_room_for(published.source)) {
                source.decision = Decision::Shed;
            }
            self.shed_count += usize::from(source.decision == Decision::Shed);
        }
    }

    /// Takes what is culled or shed off the list.
    fn remove_leaving(&mut self, frame: &mut v1::Frame) {
        let Cull { visible, leaving, .. } = &mut self.cull;
        let shed = visible.iter().filter(|source| source.was_listed && source.decision == Decision::Shed);
        leaving.extend(shed.map(|source| source.id));
        if leaving.is_empty() {
            return;
        }
        leaving.sort_unstable();
        for &id in &*leaving {
            frame.left.push(id.0);
            self.variants.remove(id);
        }
        // What has long been asleep has the lowest ids, and is not passed over again.
        let mut later = self.listed.split_off(count_below(&self.listed, leaving[0]));
        later.retain(|id| leaving.binary_search(id).is_err());
        self.listed.append(&mut later);
    }

    /// Adds the block of each source that stays and has one, and the pages that plays have come to.
    fn add_blocks(&mut self, snapshot: &Snapshot<'_>, frame: &mut v1::Frame) {
        let visible = &self.cull.visible;
        let mut unpassed = &self.listed[..];
        for source in visible.iter().filter(|source| source.was_listed && source.decision == Decision::Send) {
            let Some(published) = source.awake(snapshot) else { continue };
            self.variants.supply(published.source, &mut self.looks, frame);
            let Some(block) = &published.block else { continue };

            // The first block allocates for all, and a frame with none allocates nothing.
            if frame.blocks.is_empty() {
                frame.blocks.reserve_exact(visible.len());
                frame.block_gaps.reserve_exact(visible.len());
            }
            let gap = count_below(unpassed, source.id);
            unpassed = &unpassed[gap + 1..];
            frame.block_gaps.push(gap as u32);
            frame.blocks.push(block.clone());
        }
    }

    /// The bytes of keyframes, and of the pages that they need, that one frame may hold.
    fn keyframe_room_bytes(&self) -> usize {
        self.allowance.keyframe_bytes.min(self.keyframe_bytes_max)
    }

    /// Adds the keyframes of the sources that enter, the most important first, until the frame or the list is full.
    fn add_entering(&mut self, snapshot: &Snapshot<'_>, frame: &mut v1::Frame) {
        let room_bytes = self.keyframe_room_bytes();
        let room_in_list = limits::VIEW_SOURCES_MAX.saturating_sub(self.listed.len());
        self.entering_bytes = 0;

        let would_enter = |source: &VisibleSource| source.decision == Decision::Send && !source.was_listed;
        for index in by_importance(&self.cull.visible, would_enter) {
            // The last keyframe may overrun the room, or one that is larger than all of it could never be sent.
            let has_room = self.entering_bytes < room_bytes && frame.entered.len() < room_in_list;
            if !(has_room && self.enter(self.cull.visible[index], snapshot, frame)) {
                self.cull.visible[index].decision = Decision::Defer;
            }
        }

        frame.entered.sort_unstable_by_key(|keyframe| keyframe.id);
        if let Some(first) = frame.entered.first() {
            let unmoved_count = count_below(&self.listed, SourceId(first.id));
            self.listed.extend(frame.entered.iter().map(|keyframe| SourceId(keyframe.id)));
            self.listed[unmoved_count..].sort();
        }
    }

    /// Adds a source's keyframe to `frame`, with its look or its pages. Returns false if it has to wait for room.
    fn enter(&mut self, visible: VisibleSource, snapshot: &Snapshot<'_>, frame: &mut v1::Frame) -> bool {
        let published = visible.awake(snapshot);
        let awake = published.map(|published| Cow::Borrowed(published.source));
        let Some(source) = awake.or_else(|| snapshot.source(visible.id)) else { return false };
        let is_ready = match source.play() {
            Some(_) => self.variants.has_room_for(&source) && self.catch_up(&source, frame),
            None => self.looks.send(source.looks(), frame),
        };
        if !is_ready {
            return false;
        }

        let keyframe = published.map_or_else(|| source.keyframe(), |published| published.keyframe().clone());
        self.entering_bytes += keyframe.state.len() + keyframe.first_block.len();
        frame.entered.push(keyframe);
        self.variants.add(&source);
        true
    }

    /// Sends as many of the pages that a play has passed as there is room for. Returns whether that was all of them.
    ///
    /// Sent at once, a long lap would block a thin link for seconds, and its view would then shed everything.
    fn catch_up(&mut self, play: &Source, frame: &mut v1::Frame) -> bool {
        let room_bytes = self.keyframe_room_bytes().saturating_sub(self.entering_bytes);
        self.entering_bytes += self.variants.send_ahead(play, room_bytes, &mut self.looks, frame);
        self.variants.missing_bytes(play) == 0
    }
}
