//! Makes one view's frames: a cull, the changes to its list, and the blocks of what stays.

use std::collections::HashSet;

use emberline_proto::{Tick, TickRate, limits, v1};

use crate::ration::{Ration, Wanted, ranked};
use crate::{Allowance, LookId, Published, Snapshot, SourceId, SpatialIndex, Unseen, ViewFilter};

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
    /// Those that the sight admits, likewise.
    wanted: Vec<Wanted>,
    allowance: Allowance,
    ration: Ration,
    shed: usize,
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
    openings: crate::Openings,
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
            wanted: Vec::new(),
            allowance: Allowance { keyframe_bytes: usize::MAX, block_bytes: None },
            ration: Ration::default(),
            shed: 0,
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

    /// Says what its link has room for, from the next frame on.
    pub fn allow(&mut self, allowance: Allowance) {
        self.allowance = allowance;
    }

    /// How many sources in sight the latest frame left out for its allowance of blocks.
    pub fn shed(&self) -> usize {
        self.shed
    }

    /// How many sources the view's list holds.
    pub fn listed(&self) -> usize {
        self.listed.len()
    }

    /// How many sources the latest cull had to look at.
    pub fn examined(&self) -> usize {
        self.candidates.len()
    }

    /// What the latest frame decided for the source at `place`. It must be given that frame's snapshot and sight.
    pub fn verdict(&self, snapshot: &Snapshot<'_>, place: usize, view_filter: &ViewFilter) -> Result<(), Unseen> {
        let published = &snapshot.sources[place];
        if self.listed.binary_search(&published.source.header().id).is_ok() {
            return published.bounds.map(drop).ok_or(Unseen::Empty);
        }
        match self.wanted.binary_search_by_key(&(place as u32), |wanted| wanted.place) {
            Ok(at) if self.wanted[at].is_shed => Err(Unseen::Shed),
            Ok(_) => Err(Unseen::Waiting),
            Err(_) => {
                view_filter.judge(published, false, view_filter.is_inside(snapshot.interiors)).and(Err(Unseen::Waiting))
            }
        }
    }

    /// The view's frame of a tick. It must be given every tick, in order.
    ///
    /// When nothing changes it makes a heartbeat, and then `None` for up to a second.
    /// For a sight with a frustum, `index` must be up to date with the snapshot.
    pub fn frame(
        &mut self,
        snapshot: &Snapshot<'_>,
        view_filter: &ViewFilter,
        index: &SpatialIndex,
    ) -> Option<v1::Frame> {
        let mut frame = v1::Frame { left: std::mem::take(&mut self.lost), ..v1::Frame::default() };
        if self.sent.is_none_or(|sent| sent.ground != snapshot.ground || sent.openings != snapshot.openings) {
            frame.ground = Some(v1::Ground::at(snapshot.ground));
            frame.openings = snapshot.openings.to_messages();
        }
        let environment = view_filter.environment(&snapshot.environment);
        frame.environment = self.sent.is_none_or(|sent| sent.environment != environment).then_some(environment);
        frame.cues.extend(
            snapshot.cues.iter().filter(|(audience, cue)| view_filter.hears(audience, cue)).map(|(_, cue)| cue.clone()),
        );
        if self.looks.len() > limits::VIEW_LOOKS_MAX / 2 {
            self.looks.clear();
            frame.forget_looks = true;
        }
        self.find_candidates(snapshot, view_filter, index);
        let mut wanted = std::mem::take(&mut self.wanted);
        self.find_wanted(snapshot, view_filter, &mut wanted);
        self.choose(snapshot, view_filter, &mut wanted);
        self.update_list(snapshot, &wanted, &mut frame);
        self.wanted = wanted;

        let heartbeat = frame == v1::Frame::default();
        let period = u64::from(self.rate.per_second());
        if heartbeat
            && !self.every_tick
            && self.sent.is_some_and(|sent| sent.heartbeat && snapshot.tick.0 - sent.tick.0 < period)
        {
            return None;
        }
        self.sent = Some(Sent {
            tick: snapshot.tick,
            ground: snapshot.ground,
            openings: snapshot.openings,
            environment,
            heartbeat,
        });
        Some(v1::Frame { tick: snapshot.tick.0, game_time: snapshot.game_time, ..frame })
    }

    fn find_candidates(&mut self, snapshot: &Snapshot<'_>, view_filter: &ViewFilter, index: &SpatialIndex) {
        self.candidates.clear();
        match (view_filter.watcher(), view_filter.frustum()) {
            (None, _) => {}
            (Some(_), None) => self.candidates.extend(0..snapshot.sources.len() as u32),
            (Some(watcher), Some(frustum)) => {
                index.candidates(frustum, watcher.range_scale, &mut self.candidates);
                self.candidates.sort_unstable();
            }
        }
    }

    /// Walks the list and the candidates together; both are in order of id.
    fn find_wanted(&self, snapshot: &Snapshot<'_>, view_filter: &ViewFilter, wanted: &mut Vec<Wanted>) {
        let (mut listed, sheltered) =
            (self.listed.iter().copied().peekable(), view_filter.is_inside(snapshot.interiors));
        wanted.clear();
        for &place in &self.candidates {
            let published = &snapshot.sources[place as usize];
            let id = published.source.header().id;
            while listed.next_if(|&listed| listed < id).is_some() {}
            let was_listed = listed.next_if_eq(&id).is_some();
            if view_filter.judge(published, was_listed, sheltered).is_ok() {
                wanted.push(Wanted { place, was_listed, is_chosen: true, is_shed: false });
            }
        }
    }

    /// Sheds what the link cannot carry, and holds back the least important of those that would enter.
    fn choose(&mut self, snapshot: &Snapshot<'_>, view_filter: &ViewFilter, wanted: &mut [Wanted]) {
        match self.allowance.block_bytes {
            Some(allowed) => self.shed = self.ration.shed(wanted, snapshot, view_filter, allowed, self.rate),
            None => (self.shed, self.ration) = Default::default(),
        }
        let mut room = self.allowance.keyframe_bytes.min(self.keyframe_bytes_max);
        let places = limits::VIEW_SOURCES_MAX.saturating_sub(self.listed.len());
        for (nth, at) in ranked(wanted, snapshot, view_filter, |wanted| wanted.is_chosen && !wanted.was_listed)
            .into_iter()
            .enumerate()
        {
            wanted[at].is_chosen = room > 0 && nth < places;
            if wanted[at].is_chosen {
                let keyframe = snapshot.sources[wanted[at].place as usize].keyframe();
                room = room.saturating_sub(keyframe.state.len() + keyframe.first_block.len());
            }
        }
    }

    fn update_list(&mut self, snapshot: &Snapshot<'_>, wanted: &[Wanted], frame: &mut v1::Frame) {
        let old_list = std::mem::replace(&mut self.listed, std::mem::take(&mut self.next_listed));
        self.listed.clear();
        let (mut old, mut gap) = (old_list.iter().copied().peekable(), 0);
        for published in
            wanted.iter().filter(|wanted| wanted.is_chosen).map(|wanted| &snapshot.sources[wanted.place as usize])
        {
            let id = published.source.header().id;
            frame.left.extend(std::iter::from_fn(|| old.next_if(|&old| old < id)).map(|gone| gone.0));
            if old.next_if_eq(&id).is_some() {
                self.listed.push(id);
                gap += 1;
                if let Some(block) = &published.block {
                    if frame.blocks.is_empty() {
                        (frame.blocks, frame.block_gaps) =
                            (Vec::with_capacity(old.len() + 1), Vec::with_capacity(old.len() + 1));
                    }
                    frame.block_gaps.push(std::mem::take(&mut gap) - 1);
                    frame.blocks.push(block.clone());
                }
            } else if self.looks.len() < limits::VIEW_LOOKS_MAX {
                self.enter(published, frame);
            }
        }
        frame.left.extend(old.map(|gone| gone.0));
        self.next_listed = old_list;
    }

    fn enter(&mut self, published: &Published<'_>, frame: &mut v1::Frame) {
        let look = published.source.look();
        if self.looks.insert(look.id()) {
            frame.looks.push(v1::LookEntry { id: look.id().0, look: Some(v1::Look::clone(look)) });
        }
        self.listed.push(published.source.header().id);
        frame.entered.push(published.keyframe().clone());
    }
}
