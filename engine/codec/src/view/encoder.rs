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

use std::collections::HashSet;

use emberline_proto::{Tick, TickRate, limits, v1};

use super::filter::ViewFilter;
use super::openings::Openings;
use super::scheduler::{BandwidthBudget, BandwidthScheduler, Decision, VisibleSource, by_importance};
use super::snapshot::{Snapshot, SourceSnapshot};
use super::spatial_index::SpatialIndex;
use crate::look::LookId;
use crate::source::{CullReason, SourceId};

/// Once a frame holds this many bytes of keyframes, other sources wait for the next, so that joining a huge stage is no
/// single huge message.
const KEYFRAME_BYTES_PER_FRAME: usize = 1 << 20;

/// A viewer's table of looks is emptied once it holds more than this, which leaves half of it for one frame's new
/// looks.
const LOOKS_KEPT_MAX: usize = limits::VIEW_LOOKS_MAX / 2;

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
    /// A list that is kept only for its memory. The next frame builds its list here.
    spare_list: Vec<SourceId>,
    /// The ids of the sources that the viewer holds but that later blocks do not apply to. They leave in the next
    /// frame.
    stale_ids: Vec<u64>,
    /// The looks in the viewer's table.
    sent_looks: HashSet<LookId>,
    /// The latest frame, or `None` before the first.
    last_frame: Option<LastFrame>,
    /// The indices in the latest snapshot of the sources that the filter had to test, in ascending order.
    candidates: Vec<u32>,
    /// The candidates that passed the filter, in the same order.
    visible: Vec<VisibleSource>,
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
            allowance: BandwidthBudget { keyframe_bytes: usize::MAX, block_bytes: None },
            scheduler: BandwidthScheduler::default(),
            listed: Vec::new(),
            spare_list: Vec::new(),
            stale_ids: Vec::new(),
            sent_looks: HashSet::new(),
            last_frame: None,
            candidates: Vec::new(),
            visible: Vec::new(),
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
        self.stale_ids.extend(self.listed.drain(..).map(|id| id.0));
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
        self.candidates.len()
    }

    /// Whether the latest frame shows the source at `source_index` in the snapshot and, if not, why.
    ///
    /// It must be given that frame's snapshot and filter.
    pub fn verdict(&self, snapshot: &Snapshot<'_>, source_index: usize, filter: &ViewFilter) -> Result<(), CullReason> {
        let published = &snapshot.sources[source_index];
        if self.listed.binary_search(&published.id()).is_ok() {
            return if published.bounds.is_some() { Ok(()) } else { Err(CullReason::Empty) };
        }
        match self.visible.binary_search_by_key(&(source_index as u32), |source| source.source_index) {
            Ok(index) if self.visible[index].decision == Decision::Shed => Err(CullReason::Shed),
            Ok(_) => Err(CullReason::Waiting),
            Err(_) => {
                // The cull keeps no reasons, so the filter is asked again.
                let is_listed = false;
                filter.judge(published, is_listed, filter.is_indoors(snapshot.interiors))?;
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
        if self.sent_looks.len() > LOOKS_KEPT_MAX {
            self.sent_looks.clear();
            frame.forget_looks = true;
        }

        self.find_candidates(snapshot, filter, index);
        self.find_visible(snapshot, filter);
        self.shed_to_fit_blocks(snapshot, filter);
        self.defer_to_fit_keyframes(snapshot, filter);
        self.update_list(snapshot, &mut frame);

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

    /// Fills `candidates` with the sources that the filter might pass.
    fn find_candidates(&mut self, snapshot: &Snapshot<'_>, filter: &ViewFilter, index: &SpatialIndex) {
        self.candidates.clear();
        let Some(watcher) = filter.watcher() else { return };
        match filter.frustum() {
            Some(frustum) => {
                index.find_candidates(frustum, watcher.range_scale, &mut self.candidates);
                self.candidates.sort_unstable();
            }
            None => self.candidates.extend(0..snapshot.sources.len() as u32),
        }
    }

    /// Fills `visible` with the candidates that the filter passes.
    fn find_visible(&mut self, snapshot: &Snapshot<'_>, filter: &ViewFilter) {
        self.visible.clear();
        let is_indoors = filter.is_indoors(snapshot.interiors);
        // The list and the candidates are both in order of id, so one pass over the two finds which are listed.
        let mut listed_ids = self.listed.iter().copied().peekable();
        for &source_index in &self.candidates {
            let published = &snapshot.sources[source_index as usize];
            let id = published.id();
            while listed_ids.next_if(|&listed_id| listed_id < id).is_some() {}
            let was_listed = listed_ids.next_if_eq(&id).is_some();
            if filter.judge(published, was_listed, is_indoors).is_ok() {
                self.visible.push(VisibleSource { source_index, was_listed, decision: Decision::Send });
            }
        }
    }

    /// Sheds the visible sources whose blocks the link cannot carry.
    fn shed_to_fit_blocks(&mut self, snapshot: &Snapshot<'_>, filter: &ViewFilter) {
        match self.allowance.block_bytes {
            Some(budget_bytes) => {
                self.shed_count = self.scheduler.schedule(&mut self.visible, snapshot, filter, budget_bytes, self.rate);
            }
            None => {
                // Costs are measured only while there is a limit, so any that are left would go stale.
                self.scheduler = BandwidthScheduler::default();
                self.shed_count = 0;
            }
        }
    }

    /// Holds back the least important of the sources that would enter, once the frame or the list is full.
    fn defer_to_fit_keyframes(&mut self, snapshot: &Snapshot<'_>, filter: &ViewFilter) {
        let mut room_bytes = self.allowance.keyframe_bytes.min(self.keyframe_bytes_max);
        let room_in_list = limits::VIEW_SOURCES_MAX.saturating_sub(self.listed.len());
        let would_enter = |source: &VisibleSource| source.decision == Decision::Send && !source.was_listed;
        let entering = by_importance(&self.visible, snapshot, filter, would_enter);
        for (rank, index) in entering.into_iter().enumerate() {
            let source = &mut self.visible[index];
            // The last keyframe may overrun the room, or one that is larger than all of it could never be sent.
            if room_bytes > 0 && rank < room_in_list {
                let keyframe = source.published(snapshot).keyframe();
                room_bytes = room_bytes.saturating_sub(keyframe.state.len() + keyframe.first_block.len());
            } else {
                source.decision = Decision::Defer;
            }
        }
    }

    /// Makes the list the visible sources that are to be sent, and adds to `frame` what leaves, changes and enters.
    fn update_list(&mut self, snapshot: &Snapshot<'_>, frame: &mut v1::Frame) {
        let mut new_list = std::mem::take(&mut self.spare_list);
        new_list.clear();
        let mut old_ids = self.listed.iter().copied().peekable();
        let mut gap = 0;
        for source in self.visible.iter().filter(|source| source.decision == Decision::Send) {
            let published = source.published(snapshot);
            let id = published.id();
            while let Some(gone) = old_ids.next_if(|&old_id| old_id < id) {
                frame.left.push(gone.0);
            }
            let stays = old_ids.next_if_eq(&id).is_some();
            if stays {
                new_list.push(id);
                if let Some(block) = &published.block {
                    push_block(frame, block, gap, old_ids.len());
                    gap = 0;
                } else {
                    gap += 1;
                }
            } else if self.sent_looks.len() < limits::VIEW_LOOKS_MAX {
                // With a full table of looks the source would wait for the next frame, which empties that table.
                new_list.push(id);
                push_keyframe(frame, published, &mut self.sent_looks);
            }
        }
        frame.left.extend(old_ids.map(|gone| gone.0));
        self.spare_list = std::mem::replace(&mut self.listed, new_list);
    }
}

/// Adds a staying source's block to `frame`. At most `blocks_to_come` more will follow it.
#[inline]
fn push_block(frame: &mut v1::Frame, block: &bytes::Bytes, gap: u32, blocks_to_come: usize) {
    // The first block allocates for all, and a frame with none allocates nothing.
    if frame.blocks.is_empty() {
        frame.blocks = Vec::with_capacity(blocks_to_come + 1);
        frame.block_gaps = Vec::with_capacity(blocks_to_come + 1);
    }
    frame.block_gaps.push(gap);
    frame.blocks.push(block.clone());
}

/// Adds an entering source's keyframe to `frame`, and its look too if that is not among `sent_looks`.
fn push_keyframe(frame: &mut v1::Frame, published: &SourceSnapshot<'_>, sent_looks: &mut HashSet<LookId>) {
    let look = published.source.look();
    let is_new_look = sent_looks.insert(look.id());
    if is_new_look {
        frame.looks.push(v1::LookEntry { id: look.id().0, look: Some(v1::Look::clone(look)) });
    }
    frame.entered.push(published.keyframe().clone());
}
