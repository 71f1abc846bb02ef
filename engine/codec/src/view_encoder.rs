//! Makes one view's frames: a cull, the changes to its list, and the blocks of what stays.

use std::collections::HashSet;

use emberline_proto::{Tick, TickRate, limits, v1};

use crate::{LookId, Published, Sight, Snapshot, SourceId, SpatialIndex};

/// Once a frame holds this much of keyframes, other sources wait for the next, so that joining a huge stage is no
/// single huge message.
const KEYFRAME_BYTES_PER_FRAME: usize = 1 << 20;

/// The daemon's record of what one view's stream has said. A new stream takes a new encoder.
#[derive(Debug)]
pub struct ViewEncoder {
    rate: TickRate,
    listed: Vec<SourceId>,
    /// The list under construction, kept for its memory.
    next_listed: Vec<SourceId>,
    /// Places in the snapshot that the cull is to look at, likewise.
    candidates: Vec<u32>,
    looks: HashSet<LookId>,
    sent: Option<Sent>,
    congested: bool,
    keyframe_bytes_max: usize,
    every_tick: bool,
    /// Listed sources whose state the stream has lost track of.
    lost: Vec<u64>,
}

/// The latest frame.
#[derive(Clone, Copy, Debug)]
struct Sent {
    tick: Tick,
    ground: Option<f64>,
    environment: v1::Environment,
    heartbeat: bool,
}

impl ViewEncoder {
    /// An encoder for an empty list.
    pub fn new(rate: TickRate) -> Self {
        let (listed, next_listed, candidates, looks) = Default::default();
        let keyframe_bytes_max = KEYFRAME_BYTES_PER_FRAME;
        Self {
            rate,
            listed,
            next_listed,
            candidates,
            looks,
            sent: None,
            congested: false,
            keyframe_bytes_max,
            every_tick: false,
            lost: Vec::new(),
        }
    }

    /// One for a recording or a replay. It gives every tick a frame, with up to `keyframe_bytes_max` of keyframes.
    pub fn whole(rate: TickRate, keyframe_bytes_max: usize) -> Self {
        Self { keyframe_bytes_max, every_tick: true, ..Self::new(rate) }
    }

    /// Says that the next snapshot does not follow from the last: every listed source leaves, and enters afresh.
    pub fn relist(&mut self) {
        self.lost.extend(self.listed.drain(..).map(|id| id.0));
    }

    /// The tick of its latest frame.
    pub fn tick(&self) -> Option<Tick> {
        self.sent.map(|sent| sent.tick)
    }

    /// While a view's link is congested no source enters its list, so that joining cannot overrun the link by itself.
    pub fn set_congested(&mut self, congested: bool) {
        self.congested = congested;
    }

    /// How many sources the view's list holds.
    pub fn listed(&self) -> usize {
        self.listed.len()
    }

    /// How many sources the latest cull had to look at.
    pub fn examined(&self) -> usize {
        self.candidates.len()
    }

    /// The view's frame of a tick. It must be given every tick, in order.
    ///
    /// When nothing changes it makes a heartbeat, and then `None` for up to a second.
    /// For a sight with a frustum, `index` must be up to date with the snapshot.
    pub fn frame(&mut self, snapshot: &Snapshot<'_>, sight: &Sight, index: &SpatialIndex) -> Option<v1::Frame> {
        let mut frame = v1::Frame { left: std::mem::take(&mut self.lost), ..v1::Frame::default() };
        if self.sent.is_none_or(|sent| sent.ground != snapshot.ground) {
            frame.ground = Some(v1::Ground::at(snapshot.ground));
        }
        let environment = sight.environment(&snapshot.environment);
        frame.environment = self.sent.is_none_or(|sent| sent.environment != environment).then_some(environment);
        frame.cues.extend(
            snapshot.cues.iter().filter(|(audience, cue)| sight.hears(audience, cue)).map(|(_, cue)| cue.clone()),
        );
        if self.looks.len() > limits::VIEW_LOOKS_MAX / 2 {
            self.looks.clear();
            frame.forget_looks = true;
        }
        self.find_candidates(snapshot, sight, index);
        self.update_list(snapshot, sight, &mut frame);

        let heartbeat = frame == v1::Frame::default();
        let period = u64::from(self.rate.per_second());
        if heartbeat
            && !self.every_tick
            && self.sent.is_some_and(|sent| sent.heartbeat && snapshot.tick.0 - sent.tick.0 < period)
        {
            return None;
        }
        self.sent = Some(Sent { tick: snapshot.tick, ground: snapshot.ground, environment, heartbeat });
        Some(v1::Frame { tick: snapshot.tick.0, game_time: snapshot.game_time, ..frame })
    }

    fn find_candidates(&mut self, snapshot: &Snapshot<'_>, sight: &Sight, index: &SpatialIndex) {
        self.candidates.clear();
        match (sight.watcher(), sight.frustum()) {
            (None, _) => {}
            (Some(_), None) => self.candidates.extend(0..snapshot.sources.len() as u32),
            (Some(watcher), Some(frustum)) => {
                index.candidates(frustum, watcher.range_scale, &mut self.candidates);
                self.candidates.sort_unstable();
            }
        }
    }

    /// Walks the old list and the candidates together; both are in order of id.
    fn update_list(&mut self, snapshot: &Snapshot<'_>, sight: &Sight, frame: &mut v1::Frame) {
        let (candidates, sheltered) = (std::mem::take(&mut self.candidates), sight.is_inside(snapshot.interiors));
        let old_list = std::mem::replace(&mut self.listed, std::mem::take(&mut self.next_listed));
        self.listed.clear();
        let mut old = old_list.iter().copied().peekable();
        let (mut gap, mut keyframe_bytes) = (0, 0);
        for published in candidates.iter().map(|&place| &snapshot.sources[place as usize]) {
            let id = published.source.header().id;
            frame.left.extend(std::iter::from_fn(|| old.next_if(|&old| old < id)).map(|gone| gone.0));
            let listed = old.next_if_eq(&id).is_some();
            let wanted =
                sight.admits(published, listed) && !(sheltered && published.source.look().precipitation.is_some());
            match (listed, wanted) {
                (true, true) => {
                    self.listed.push(id);
                    gap += 1;
                    if let Some(block) = &published.block {
                        frame.block_gaps.push(std::mem::take(&mut gap) - 1);
                        frame.blocks.push(block.clone());
                    }
                }
                (true, false) => frame.left.push(id.0),
                (false, true) if keyframe_bytes < self.keyframe_bytes_max && self.has_room(old.len()) => {
                    keyframe_bytes += self.enter(published, frame);
                }
                (false, _) => {}
            }
        }
        frame.left.extend(old.map(|gone| gone.0));
        (self.next_listed, self.candidates) = (old_list, candidates);
    }

    fn has_room(&self, still_to_visit: usize) -> bool {
        !self.congested
            && self.listed.len() + still_to_visit < limits::VIEW_SOURCES_MAX
            && self.looks.len() < limits::VIEW_LOOKS_MAX
    }

    /// Returns the size of the keyframe's state.
    fn enter(&mut self, published: &Published<'_>, frame: &mut v1::Frame) -> usize {
        let look = published.source.look();
        if self.looks.insert(look.id()) {
            frame.looks.push(v1::LookEntry { id: look.id().0, look: Some(v1::Look::clone(look)) });
        }
        self.listed.push(published.source.header().id);
        frame.entered.push(published.keyframe().clone());
        published.keyframe().state.len()
    }
}
