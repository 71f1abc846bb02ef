//! The state of one drawable, and the methods that read it.

use emberline_proto::Tick;

use super::header::Header;
use super::play::Play;
use super::played::{Launch, Played};
use super::pose::Pose;
use super::pose_step::PoseStep;
use crate::bits::{BitReader, BitWriter};
use crate::error::DecodeError;
use crate::geometry::Rows;
use crate::look::{Look, StripKey};
use crate::tracks::{AttributeModel, Group, Groups, HORIZON_MAX, Particle, Segment, Slots, Tracks};

/// One drawable, as both the encoder and every decoder hold it after a tick.
#[derive(Clone, Debug)]
pub struct Source {
    /// What never changes about the source.
    pub(super) header: Header,
    /// The tick that this is the state after.
    pub(super) tick: Tick,
    /// The pose at this tick.
    pub(super) pose: Pose,
    /// The pose at the tick before. After a teleport it equals `pose`.
    pub(super) pose_before: Pose,
    /// The latest change of the pose, which predicts the next.
    pub(super) pose_step: PoseStep,
    /// The usual span of new segments, in ticks, which costs only one bit to state.
    pub(super) horizon: u32,
    /// The index that the next birth gets.
    pub(super) next_index: u32,
    /// The predictors of the particles' own tracks.
    pub(super) tracks: Tracks,
    /// The particles. Each one's attributes are those of fixed width, then the predicted ones, and last the number of
    /// its group if the look has groups.
    pub(super) slots: Slots,
    /// The predictors of the particles' predicted attributes.
    pub(super) attribute_model: AttributeModel,
    /// The groups of particles, if the look has groups.
    pub(super) groups: Option<Box<Groups>>,
    /// The rows, if this is a source of retained geometry. It then has no tracks and no particles.
    pub(super) rows: Option<Box<Rows>>,
    /// The play, if the source is one. It then has no particles of its own, and stands for its variant's sources.
    pub(super) play: Option<Box<Play>>,
    /// How the source differs from its variant's, if a viewer has made it of a play.
    pub(super) played: Option<Box<Played>>,
    /// Whether the source began in this tick, so that its block alone makes its state.
    pub(super) is_new: bool,
}

impl Source {
    /// An empty source, as it is after `tick`.
    pub fn new(header: Header, tick: Tick) -> Self {
        let look = &header.look;
        let track_count = look.track_steps.len();
        let predicted_count = look.predicted_steps.len();
        let has_groups = look.groups.is_some();
        Self {
            tick,
            pose: Pose::default(),
            pose_before: Pose::default(),
            pose_step: PoseStep::default(),
            horizon: HORIZON_MAX,
            next_index: 0,
            tracks: Tracks::new(track_count),
            slots: Slots::new(track_count, look.attribute_count() + usize::from(has_groups)),
            attribute_model: AttributeModel::new(predicted_count),
            groups: has_groups.then(|| Box::new(Groups::new(look.group_track_steps().len(), predicted_count))),
            rows: look.form().map(|form| Box::new(Rows::new(form, tick))),
            play: None,
            played: None,
            is_new: true,
            header,
        }
    }

    /// What never changes about the source.
    #[inline]
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// How the source's particles or rows are coded and drawn.
    #[inline]
    pub fn look(&self) -> &Look {
        &self.header.look
    }

    /// The tick that this is the state after.
    #[inline]
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The low 32 bits of the tick, which is how particles and groups keep time.
    #[inline(always)]
    pub(super) fn wrapped_tick(&self) -> u32 {
        self.tick.0 as u32
    }

    /// Whether the source began in this tick.
    pub(crate) fn is_new(&self) -> bool {
        self.is_new
    }

    /// The pose of the latest block that had one.
    #[inline]
    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    /// Sets this tick's pose. With `teleport`, a viewer draws no movement towards it.
    pub(super) fn set_pose(&mut self, pose: Pose, teleport: bool) {
        if let Some(play) = &mut self.play
            && !pose.is_placed_as(&self.pose)
        {
            play.note_move(self.tick, self.pose, teleport);
        }
        self.pose = pose;
        if teleport {
            self.pose_before = pose;
        }
    }

    /// Writes this tick's pose, and sets it.
    pub(super) fn write_pose(&mut self, pose: Pose, teleport: bool, bits: &mut BitWriter) {
        self.pose_step.write(&pose, &self.pose, teleport, bits);
        self.set_pose(pose, teleport);
    }

    /// Reads what [`Source::write_pose`] wrote, and sets it. Returns whether it is a jump.
    pub(super) fn read_pose(&mut self, bits: &mut BitReader<'_>) -> Result<bool, DecodeError> {
        let (pose, teleport) = self.pose_step.read(&self.pose, bits)?;
        self.set_pose(pose, teleport);
        Ok(teleport)
    }

    /// The poses at the tick before and at this one.
    pub(crate) fn poses(&self) -> [Pose; 2] {
        [self.pose_before, self.pose]
    }

    /// Sets the poses at the tick before and at this one, for a source whose blocks carry none.
    pub(crate) fn set_poses(&mut self, [before, now]: [Pose; 2]) {
        self.pose_before = before;
        self.pose = now;
    }

    /// The play that the source is, if it is one.
    #[inline]
    pub fn play(&self) -> Option<&Play> {
        self.play.as_deref()
    }

    pub(crate) fn play_mut(&mut self) -> Option<&mut Play> {
        self.play.as_deref_mut()
    }

    /// The looks that drawing the source needs: its own, or those of a play's variant.
    pub fn looks(&self) -> &[std::sync::Arc<Look>] {
        match self.play() {
            Some(play) => play.variant().map_or(&[], |variant| variant.looks()),
            None => std::slice::from_ref(&self.header.look),
        }
    }

    /// The source's name for people: its look's or, for a play, that of its variant's first look.
    pub fn name(&self) -> &str {
        self.looks().first().map_or("", |look| &look.name)
    }

    /// An empty source that a viewer plays from a variant, as it is after the variant's own `tick`.
    pub(crate) fn new_played(header: Header, played: Played, tick: Tick) -> Self {
        Self { played: Some(Box::new(played)), ..Self::new(header, tick) }
    }

    /// Whether a viewer has made the source of a play.
    pub fn is_played(&self) -> bool {
        self.played.is_some()
    }

    pub(crate) fn played(&self) -> Option<&Played> {
        self.played.as_deref()
    }

    pub(crate) fn played_mut(&mut self) -> Option<&mut Played> {
        self.played.as_deref_mut()
    }

    /// Counts the particles of a played source that are hidden, once blocks have changed them.
    pub(crate) fn count_hidden(&mut self) {
        if let Some(played) = &mut self.played {
            played.count_hidden(self.slots.live_slots());
        }
    }

    /// Whether a slot's particle was born outside its play's gate. Blocks go on renewing it, but it counts as not alive.
    #[inline]
    fn is_hidden(&self, slot: usize) -> bool {
        self.played().is_some_and(|played| played.is_hidden(slot))
    }

    /// Whether the particles have launches of their own, since they were left behind by a play that moves.
    #[inline]
    pub fn has_launches(&self) -> bool {
        self.played().is_some_and(Played::has_launches)
    }

    /// A live slot's launch, if the source [has launches](Source::has_launches).
    #[inline]
    pub fn launch(&self, slot: usize) -> Option<Launch> {
        self.played()?.launch(slot)
    }

    /// Whether the source's pose, or its uniforms, changed in this tick.
    pub fn is_moving(&self) -> bool {
        self.pose_before != self.pose || self.rows().is_some_and(Rows::have_uniforms_changed)
    }

    /// The source's retained geometry, or `None` for a source of particles.
    #[inline]
    pub fn rows(&self) -> Option<&Rows> {
        self.rows.as_deref()
    }

    /// The usual span of new segments, in ticks, which costs only one bit to state.
    #[inline]
    pub fn horizon(&self) -> u32 {
        self.horizon
    }

    /// Whether the particles have tracks of their own. Without any they state no span, and are never due.
    #[inline(always)]
    pub(super) fn has_tracks(&self) -> bool {
        !self.tracks.is_empty()
    }

    /// The index that the next birth gets. Subtracting it, with wrapping, orders live particles oldest first.
    pub fn next_index(&self) -> u32 {
        self.next_index
    }

    /// The number of particles that are alive.
    #[inline]
    pub fn live(&self) -> usize {
        self.slots.live_count() - self.played().map_or(0, |played| played.hidden_count)
    }

    /// The slots of live particles, in ascending order.
    pub fn live_slots(&self) -> impl Iterator<Item = usize> + '_ {
        self.slots.live_slots().filter(|&slot| !self.is_hidden(slot))
    }

    /// Whether a slot holds a live particle.
    pub fn is_live(&self, slot: usize) -> bool {
        self.slots.is_live(slot) && !self.is_hidden(slot)
    }

    /// One past the highest live slot, or 0 if there is none.
    pub fn slot_extent(&self) -> usize {
        self.slots.extent()
    }

    /// The timing of a live slot's particle.
    #[inline(always)]
    pub fn particle(&self, slot: usize) -> &Particle {
        self.slots.particle(slot)
    }

    /// A live slot's current segment of each track.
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
            // The predicted attributes follow those of fixed width, and are signed.
            None => look.predicted_steps[attribute - look.attributes.len()] * number as i32 as f32,
        }
    }

    /// The number of a live slot's group, if the look has groups.
    #[inline]
    pub fn group_of(&self, slot: usize) -> Option<u32> {
        let last_attribute = self.slots.attributes(slot).last().copied();
        if self.groups.is_some() { last_attribute } else { None }
    }

    /// Whether the group of this number has members.
    #[inline]
    pub fn has_group(&self, number: u32) -> bool {
        self.groups.as_ref().is_some_and(|groups| groups.is_live(number))
    }

    /// One past the highest number of a group that has members, or 0 if there is none.
    pub fn group_extent(&self) -> usize {
        self.groups.as_ref().map_or(0, |groups| groups.extent())
    }

    /// The tracks of a group that has members. In a source without groups there are none.
    #[inline]
    pub fn group(&self, number: u32) -> Group<'_> {
        match &self.groups {
            Some(groups) => groups.get(number),
            None => Group { segment_start: 0, span: 0, segments: &[] },
        }
    }

    /// For a look of strips, a number below 2²⁴ that is equal among the live slots that one strip joins.
    #[inline]
    pub fn strip_of(&self, slot: usize) -> u32 {
        match self.look().strip_key {
            StripKey::Group => self.group_of(slot).unwrap_or(0),
            StripKey::Attribute(attribute) => self.slots.attributes(slot).get(attribute).copied().unwrap_or(0),
        }
    }

    /// The bytes of memory that the source owns beyond its own size.
    pub fn heap_bytes(&self) -> usize {
        let predictor_bytes = self.tracks.heap_bytes() + self.attribute_model.heap_bytes();
        let group_bytes = self.groups.as_ref().map_or(0, |groups| groups.heap_bytes());
        let row_bytes = self.rows().map_or(0, Rows::heap_bytes);
        let play_bytes = self.play().map_or(0, Play::heap_bytes) + self.played().map_or(0, Played::heap_bytes);
        self.slots.heap_bytes() + predictor_bytes + group_bytes + row_bytes + play_bytes
    }
}
