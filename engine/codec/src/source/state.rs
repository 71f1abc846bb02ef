//! The coder state of one drawable.

use std::sync::Arc;

use emberline_proto::Tick;
use emberline_proto::v1::keyframe::Space;
use glam::{DVec3, Quat, Vec3};
use prefetch_index::prefetch_index;

use crate::attribute_model::AttributeModel;
use crate::formula::Ranges;
use crate::groups::Groups;
use crate::look::StripKey;
use crate::slots::Slots;
use crate::track_model::Tracks;
use crate::{Audience, Bounds, Group, Interval, Look, Particle, Placement, Pose, Rows, Segment, quantity};

/// The longest span that a block can state.
pub const HORIZON_MAX: u32 = 62;

/// Bounds grow with each new segment, and are measured afresh this often so that they shrink too.
const BOUNDS_PERIOD_TICKS: u64 = 256;

/// Bounds reach no further than this from what a source's positions are relative to.
const EXTENT_MAX: f32 = 1e12;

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
    pub(crate) tracks: Tracks,
    /// A slot's attributes are those of fixed width, then the predicted ones, and last its group's number, if any.
    pub(crate) slots: Slots,
    pub(crate) predicted: AttributeModel,
    pub(crate) groups: Option<Box<Groups>>,
    /// Only for retained geometry, which has no tracks or slots.
    pub(crate) rows: Option<Box<Rows>>,
    /// It began in this tick, so its block alone makes its state.
    pub(crate) is_new: bool,
}

/// Takes a particle with these attributes out of its group.
#[inline(always)]
fn leave_group(groups: &mut Option<Box<Groups>>, attributes: &[u32]) {
    if let (Some(groups), Some(&number)) = (groups, attributes.last()) {
        groups.leave(number);
    }
}

impl Source {
    /// An empty source as it is after `tick`.
    pub fn new(header: Header, tick: Tick) -> Self {
        let look = &header.look;
        let tracks = look.track_steps.len();
        Self {
            tick,
            pose: Pose::default(),
            pose_before: Pose::default(),
            horizon: HORIZON_MAX,
            next_index: 0,
            tracks: Tracks::new(tracks),
            slots: Slots::new(tracks, look.attribute_count() + usize::from(look.groups.is_some())),
            predicted: AttributeModel::new(look.predicted_steps.len()),
            groups: look.groups.as_ref().map(|_| Box::new(Groups::new(look))),
            rows: look.vertices.map(|vertices| Box::new(Rows::new(vertices.form(), tick))),
            is_new: true,
            header,
        }
    }

    /// Starts the next tick: frees the particles whose life is over, and appends to `due`, in ascending order, the
    /// slots whose segments have run out. If there are any, or [`Source::due_groups`], the tick must have a block.
    #[inline(always)]
    pub fn advance(&mut self, due: &mut Vec<u32>) {
        self.tick = self.tick.next();
        self.pose_before = self.pose;
        self.is_new = false;
        if let Some(rows) = &mut self.rows {
            return rows.advance();
        }
        let live_before = self.slots.live();
        self.slots.wake(self.tick.0 as u32, due, |attributes| leave_group(&mut self.groups, attributes));
        // Sources take turns, so that no tick measures them all.
        let turn = self.header.id.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56;
        let has_emptied = live_before > 0 && self.slots.live() == 0;
        if has_emptied || self.tick.0 % BOUNDS_PERIOD_TICKS == turn {
            self.measure();
        }
    }

    /// Passes over `ticks` that had no block. Returns false if some segments needed renewing in them.
    pub(crate) fn skip(&mut self, ticks: u64) -> bool {
        let leave = |attributes: &[u32]| leave_group(&mut self.groups, attributes);
        let is_covered = self.slots.skip(self.tick.0 as u32, ticks, leave);
        self.tick = Tick(self.tick.0 + ticks);
        is_covered && self.due_groups().next().is_none()
    }

    /// In ascending order, the groups whose segments have run out and have not been renewed yet.
    #[inline]
    pub fn due_groups(&self) -> impl Iterator<Item = u32> + '_ {
        self.groups.iter().flat_map(|groups| groups.due(self.tick.0 as u32))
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
        self.slots.prefetch_pages();
        self.tracks.prefetch();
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
        let slots = &self.slots;
        let fixed = self.header.look.attributes.len();
        if self.tracks.len() > 0 {
            self.tracks.measure(slots.live_slots().map(|slot| slots.segments(slot)));
        }
        if !self.predicted.is_empty() {
            self.predicted.measure(slots.live_slots().map(|slot| &slots.attributes(slot)[fixed..]));
        }
        if let Some(groups) = &mut self.groups {
            groups.measure();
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
        self.pose_before != self.pose || self.rows().is_some_and(|rows| rows.dials_before != rows.uniforms)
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
        let look = self.look();
        let number = self.slots.attributes(slot)[attribute];
        match look.attributes.get(attribute) {
            Some(coding) => coding.min + coding.step * number as f32,
            None => look.predicted_steps[attribute - look.attributes.len()] * number as i32 as f32,
        }
    }

    /// The number of a live slot's group, if the look has groups.
    #[inline]
    pub fn group_of(&self, slot: usize) -> Option<u32> {
        self.groups.as_ref().and(self.slots.attributes(slot).last().copied())
    }

    /// Whether a group of this number has members.
    #[inline]
    pub fn has_group(&self, number: u32) -> bool {
        self.groups.as_ref().is_some_and(|groups| groups.is_live(number))
    }

    /// One past the highest number of a group that has members.
    pub fn group_extent(&self) -> usize {
        self.groups.as_ref().map_or(0, |groups| groups.extent())
    }

    /// The tracks of a group that has members.
    #[inline]
    pub fn group(&self, number: u32) -> Group<'_> {
        self.groups.as_ref().map_or(Group { segment_start: 0, span: 0, segments: &[] }, |groups| groups.get(number))
    }

    /// For a look of strips, a number that is equal among the live slots that one strip joins. It is below 2²⁴.
    #[inline]
    pub fn strip_of(&self, slot: usize) -> u32 {
        match self.look().strip_key {
            StripKey::Group => self.group_of(slot).unwrap_or(0),
            StripKey::Attribute(attribute) => self.slots.attributes(slot).get(attribute).copied().unwrap_or(0),
        }
    }

    /// The transform `ticks` after the source's tick. From −1 to 0 it moves from the previous pose; later it holds.
    pub fn placement(&self, ticks: f32) -> Placement {
        let header = &self.header;
        let mut anchor = self.pose.anchor();
        let mut rotation = self.pose.rotation();
        let mut opacity = self.pose.opacity();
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
        let ranges =
            Ranges { look, attribute: |attribute| self.attribute_range(attribute), track: |at| self.track_range(at) };
        let quantities: [Interval; quantity::TAIL.end] = look.quantities(&ranges);
        let reached =
            |axis: usize| quantities[quantity::POSITION][axis] + quantities[quantity::TAIL][axis].union(Interval::ZERO);
        let reached = [0, 1, 2].map(reached);
        // A hostile look can overflow, and the spatial index takes only finite boxes.
        let finite = |corner: [f32; 3]| Vec3::from(corner).max(Vec3::splat(-EXTENT_MAX)).min(Vec3::splat(EXTENT_MAX));
        let low = finite(reached.map(|axis| axis.low));
        let high = finite(reached.map(|axis| axis.high));
        let placement = self.placement(0.0);
        let half = (high - low) / 2.0;
        let turned: Vec3 = Vec3::AXES.iter().map(|&axis| placement.offset(axis * half).abs()).sum();
        let half_size = (turned + look.radius * self.header.size_scale).as_dvec3();
        Some(Bounds { centre: placement.world(low + half), half_size })
    }

    fn attribute_range(&self, attribute: usize) -> Interval {
        let look = self.look();
        match look.attributes.get(attribute) {
            Some(coding) => [coding.min, coding.min + coding.step * ((1_u32 << coding.bits) - 1) as f32].into(),
            None => {
                let predicted = attribute - look.attributes.len();
                self.predicted.extent(predicted) * Interval::exactly(look.predicted_steps[predicted])
            }
        }
    }

    fn track_range(&self, track: usize) -> Interval {
        let look = self.look();
        match (track.checked_sub(self.tracks.len()), &self.groups) {
            (Some(shared), Some(groups)) => {
                groups.tracks.extent(shared) * Interval::exactly(look.group_track_steps()[shared])
            }
            _ => self.tracks.extent(track) * Interval::exactly(look.track_steps[track]),
        }
    }

    /// The memory that it owns beyond its own size.
    pub fn heap_bytes(&self) -> usize {
        let models = self.tracks.heap_bytes() + self.predicted.heap_bytes();
        let groups = self.groups.as_ref().map_or(0, |groups| groups.heap_bytes());
        self.slots.heap_bytes() + models + groups + self.rows().map_or(0, Rows::heap_bytes)
    }
}
