//! The coder state of one drawable.

use std::sync::Arc;

use emberline_proto::Tick;
use emberline_proto::v1::keyframe::Space;
use glam::{DVec3, Quat, Vec3};
use prefetch_index::prefetch_index;

use crate::slots::Slots;
use crate::track_model::TrackModel;
use crate::{Audience, Bounds, Look, Particle, Placement, Pose, Rows, Segment};

/// The longest span that a block can state.
pub const HORIZON_MAX: u32 = 62;

/// Bounds grow with each new segment, and are measured afresh this often so that they shrink too.
const BOUNDS_PERIOD_TICKS: u64 = 256;

/// Names a source within a stage's epoch. Draws at equal depth go in order of id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId(pub u64);

/// What never changes about a source.
#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    /// Its name.
    pub id: SourceId,
    /// How its particles are coded and drawn.
    pub look: Arc<Look>,
    /// The fixed point that it is quantised about.
    pub origin: DVec3,
    /// What its positions are relative to.
    pub space: Space,
    /// Multiplies positions and tails.
    pub scale: f32,
    /// Multiplies half-extents.
    pub size_scale: f32,
    /// The game's id for its instance; 0 for none.
    pub owner: u64,
    /// Which views may get it.
    pub audience: Audience,
}

/// The lowest and highest of one track over all live segments, or more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    low: i32,
    high: i32,
}

impl Extent {
    const EMPTY: Self = Self { low: i32::MAX, high: i32::MIN };

    #[inline(always)]
    pub(crate) fn include(&mut self, segment: &Segment) {
        let (low, high) = segment.range();
        (self.low, self.high) = (self.low.min(low), self.high.max(high));
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Track {
    pub(crate) model: TrackModel,
    pub(crate) extent: Extent,
}

/// One drawable, as both the encoder and every decoder hold it after a tick.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) header: Header,
    pub(crate) tick: Tick,
    pub(crate) pose: Pose,
    /// The pose at the tick before; the same as `pose` after a teleport.
    pub(crate) pose_before: Pose,
    /// The span of a segment that states none.
    pub(crate) horizon: u32,
    pub(crate) next_index: u32,
    pub(crate) tracks: Box<[Track]>,
    pub(crate) slots: Slots,
    /// Only for retained geometry, which has no tracks or slots.
    pub(crate) rows: Option<Box<Rows>>,
}

impl Source {
    /// An empty source as it is after `tick`.
    pub fn new(header: Header, tick: Tick) -> Self {
        let tracks = header.look.track_steps.len();
        Self {
            tick,
            pose: Pose::default(),
            pose_before: Pose::default(),
            horizon: HORIZON_MAX,
            next_index: 0,
            tracks: vec![Track { model: TrackModel::default(), extent: Extent::EMPTY }; tracks].into(),
            slots: Slots::new(tracks, header.look.attributes.len()),
            rows: header.look.vertices.map(|vertices| Box::new(Rows::new(vertices.form(), tick))),
            header,
        }
    }

    /// Starts the next tick: frees the particles whose life is over, and appends to `due`, in ascending order, the
    /// slots whose segments have run out. If there are any, the tick must have a block.
    #[inline(always)]
    pub fn advance(&mut self, due: &mut Vec<u32>) {
        self.tick = self.tick.next();
        self.pose_before = self.pose;
        if let Some(rows) = &mut self.rows {
            return rows.advance();
        }
        self.slots.wake(self.tick.0 as u32, due);
        // Sources take turns, so that no tick measures them all.
        let turn = self.header.id.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56;
        if self.slots.live() == 0 || self.tick.0 % BOUNDS_PERIOD_TICKS == turn {
            self.measure();
        }
    }

    /// Starts loading the memory that the next [`Source::advance`] will need, and calls `also` with each such slot.
    /// A tick touches a few scattered slots of each source, so without this it mostly waits for memory.
    #[inline(always)]
    pub fn prefetch(&self, also: impl FnMut(usize)) {
        self.slots.prefetch(self.tick.next().0 as u32, also);
    }

    /// Starts loading what every tick reads, and [`Source::prefetch`] first of all.
    #[inline(always)]
    pub fn prefetch_tables(&self) {
        self.slots.prefetch_groups();
        (0..=self.tracks.len()).for_each(|track| prefetch_index(&self.tracks, track));
        prefetch_index(std::slice::from_ref(&self.header.origin), 0);
        prefetch_index(std::slice::from_ref(&self.pose), 0);
        prefetch_index(std::slice::from_ref(&self.pose_before), 0);
    }

    /// Ends a live slot's segments at the previous tick, which makes it due. The block must list it as cut.
    pub fn cut(&mut self, slot: usize) {
        let Particle { segment_start, span, .. } = self.slots.particles[slot];
        let kept = (self.tick.0 as u32).wrapping_sub(1).wrapping_sub(segment_start);
        for segment in self.slots.segments_mut(slot) {
            *segment = segment.cut(kept, span);
        }
        self.slots.set_span(slot, segment_start, kept);
    }

    pub(crate) fn measure(&mut self) {
        self.tracks.iter_mut().for_each(|track| track.extent = Extent::EMPTY);
        for slot in self.slots.live_slots() {
            self.tracks.iter_mut().zip(self.slots.segments(slot)).for_each(|(track, s)| track.extent.include(s));
        }
    }

    /// What never changes about it.
    #[inline]
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// How its particles are coded and drawn.
    #[inline]
    pub fn look(&self) -> &Look {
        &self.header.look
    }

    /// The tick that the state is of.
    #[inline]
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The pose of the latest block that had one.
    #[inline]
    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    /// Whether its pose, or what applies to all its rows, changed in this tick.
    pub fn is_moving(&self) -> bool {
        self.pose_before != self.pose || self.rows().is_some_and(|rows| rows.dials_before != rows.dials)
    }

    /// The span of a segment that states none.
    #[inline]
    pub fn horizon(&self) -> u32 {
        self.horizon
    }

    /// The index that the next birth gets. Subtracting it, with wrapping, orders live particles oldest first.
    pub fn next_index(&self) -> u32 {
        self.next_index
    }

    /// How many particles are alive.
    #[inline]
    pub fn live(&self) -> usize {
        self.slots.live()
    }

    /// The slots of live particles, in ascending order.
    pub fn live_slots(&self) -> impl Iterator<Item = usize> + '_ {
        self.slots.live_slots()
    }

    /// Whether a slot holds a live particle.
    pub fn is_live(&self, slot: usize) -> bool {
        self.slots.is_live(slot)
    }

    /// One past the highest live slot.
    pub fn slot_extent(&self) -> usize {
        self.slots.extent()
    }

    /// The slots that have memory.
    #[inline]
    pub fn slot_capacity(&self) -> usize {
        self.slots.particles.len()
    }

    /// A live slot's particle.
    #[inline(always)]
    pub fn particle(&self, slot: usize) -> &Particle {
        &self.slots.particles[slot]
    }

    /// A live slot's segment of each track.
    #[inline(always)]
    pub fn segments(&self, slot: usize) -> &[Segment] {
        self.slots.segments(slot)
    }

    /// The value of one of a live slot's attributes.
    #[inline]
    pub fn attribute(&self, slot: usize, attribute: usize) -> f32 {
        let coding = &self.look().attributes[attribute];
        coding.min + coding.step * self.slots.attributes(slot)[attribute] as f32
    }

    /// The transform `ticks` after the source's tick. From −1 to 0 it moves from the previous pose; later it holds.
    pub fn placement(&self, ticks: f32) -> Placement {
        let header = &self.header;
        let (mut anchor, mut rotation, mut opacity) = (self.pose.anchor(), self.pose.rotation(), self.pose.opacity());
        if ticks < 0.0 && self.pose_before != self.pose {
            let back = (-ticks).min(1.0);
            anchor += (self.pose_before.anchor() - anchor) * f64::from(back);
            rotation = rotation.lerp(self.pose_before.rotation(), back.into());
            opacity += (self.pose_before.opacity() - opacity) * back;
        }
        let rotation = rotation.as_quat();
        let (base, axes) = match header.space {
            Space::Unspecified => (header.origin, Quat::IDENTITY),
            Space::Anchored => (anchor, Quat::IDENTITY),
            Space::Local => (anchor, rotation),
        };
        Placement { anchor, rotation, opacity, base, axes, scale: header.scale }
    }

    /// A box that holds every row, or every corner of every live particle to the end of its segments; `None` if there
    /// are none.
    pub fn bounds(&self) -> Option<Bounds> {
        if let Some(rows) = &self.rows {
            return self.row_bounds(rows);
        }
        if self.live() == 0 {
            return None;
        }
        let look = self.look();
        let corner = |first: usize, pick: fn(&Extent) -> i32| {
            Vec3::from(std::array::from_fn(|axis| {
                pick(&self.tracks[first + axis].extent) as f32 * look.track_steps[first + axis]
            }))
        };
        let (mut low, mut high) = (corner(0, |extent| extent.low), corner(0, |extent| extent.high));
        if look.tail.is_some() {
            low += corner(3, |extent| extent.low).min(Vec3::ZERO);
            high += corner(3, |extent| extent.high).max(Vec3::ZERO);
        }
        let placement = self.placement(0.0);
        let half = (high - low) / 2.0;
        let turned: Vec3 = Vec3::AXES.iter().map(|&axis| placement.offset(axis * half).abs()).sum();
        let half_size = (turned + look.radius * self.header.size_scale).as_dvec3();
        Some(Bounds { centre: placement.world(low + half), half_size })
    }

    /// The memory that it owns beyond its own size.
    pub fn heap_bytes(&self) -> usize {
        self.slots.heap_bytes() + size_of_val(&*self.tracks) + self.rows().map_or(0, Rows::heap_bytes)
    }
}
