//! Brings an emitter's or a parent's pose into the space of the buffer that a birth goes to.

use emberline_effects::format::Space;
use emberline_proto::Tick;
use glam::{DVec3, Mat3, Vec3};

use super::emitter_transform::EmitterTransform;
use crate::math::Quaternion;
use crate::particles::compile::Node;
use crate::particles::lifecycle::Lifespan;
use crate::particles::row::Attributes;
use crate::particles::spawn::{Launch, Origin};
use crate::particles::update::{Inherited, ParticleTransform};

/// A parent particle, as its children are born from it.
pub(super) struct ParentSample<'a> {
    pub(super) node: &'a Node,
    pub(super) serial: u32,
    /// The ticks since the parent's root ancestor was born.
    pub(super) lineage_ticks: u16,
    pub(super) lifespan: Lifespan,
    /// The parent's row, at the tick's end.
    pub(super) row: &'a [f32],
    /// The subticks from the tick that the row was made in to `now`.
    pub(super) elapsed: f32,
    /// The parent's transform at the tick's end, in its own buffer's space.
    pub(super) now: ParticleTransform<f32>,
    /// The parent's transform at the tick's start, or at its birth if that is later.
    pub(super) before: ParticleTransform<f32>,
    /// The origin of the parent's buffer.
    pub(super) origin: DVec3,
}

/// The root emitter or the parent particle that births come from, and how it moved through the tick.
pub(super) struct BirthSource<'a> {
    /// The source's position in the world, at the tick's end.
    pub(super) position: DVec3,
    /// The source's movement in the world during the last `seconds`.
    pub(super) step: Vec3,
    /// How much of the tick it was alive for.
    pub(super) seconds: f32,
    /// The source's velocity, in the world's axes.
    pub(super) velocity: Vec3,
    /// The colour that births with `inherit_tint` take.
    pub(super) tint: Vec3,
    /// The parent particle; `None` for the root emitter.
    pub(super) parent: Option<&'a ParentSample<'a>>,
}

/// Gives what a birth inherits at any moment of a tick, in the space and units of its buffer.
pub(super) struct Placer<'a> {
    node: &'a Node,
    transform: &'a EmitterTransform,
    birth_source: &'a BirthSource<'a>,
    buffer_origin: DVec3,
    /// The buffer's units in a metre.
    per_metre: f32,
    /// Where the birth source is at the tick's end, in the buffer's space.
    end: Vec3,
    /// How far the birth source has come in the tick, in the buffer's space.
    step: Vec3,
}

impl<'a> Placer<'a> {
    #[inline(always)]
    pub(super) fn new(
        node: &'a Node,
        transform: &'a EmitterTransform,
        birth_source: &'a BirthSource<'a>,
        buffer_origin: DVec3,
        scale: f32,
    ) -> Self {
        let per_metre = 1.0 / scale;
        // In any space but the world's, the emitter is the origin.
        let mut end = Vec3::ZERO;
        let mut step = Vec3::ZERO;
        if let Some(parent) = birth_source.parent.filter(|_| node.is_attached()) {
            end = parent.now.position.into();
        } else if node.space == Space::World {
            end = (birth_source.position - buffer_origin).as_vec3() * per_metre;
            step = birth_source.step * per_metre;
        }
        Self { node, transform, birth_source, buffer_origin, per_metre, end, step }
    }

    /// Returns what is the same for a birth at any moment of the tick.
    #[inline(always)]
    pub(super) fn origin(&self, emitter_tick: Tick) -> Origin {
        let local = |world: Vec3| self.transform.now.to_buffer_axes(self.node.space, world) * self.per_metre;
        let unturned = Quaternion::IDENTITY;
        Origin {
            inherited: Inherited { parent: ParticleTransform::IDENTITY, launch: unturned, reorientation: unturned },
            launch: Launch { rotation: unturned, position: Vec3::ZERO },
            axes: Mat3::IDENTITY,
            velocity: local(self.birth_source.velocity),
            movement: local(self.transform.movement()),
            tint: self.birth_source.tint,
            tick: emitter_tick,
            seconds_ago: 0.0,
        }
    }

    /// Sets the rest of `origin`, for a birth `back` of the way from the tick's end to its start.
    #[inline(always)]
    pub(super) fn place(&self, origin: &mut Origin, back: f32) {
        if self.node.space != Space::Local {
            origin.axes = self.transform.axes(back);
        }
        if self.node.has_axes {
            self.orient(origin, back);
        }
        origin.inherited.parent.position = (self.end - self.step * back).into();
    }

    fn orient(&self, origin: &mut Origin, back: f32) {
        let is_local = self.node.space == Space::Local;
        let bonds = &self.node.modules().inheritance.bonds;
        let parents_launch = self.parents_launch();
        let is_left_behind = self.node.modules().animation.is_some() && !is_local;
        origin.launch = match parents_launch {
            Some(launch) if is_left_behind => launch,
            _ => self.own_launch(back),
        };
        origin.inherited.launch = if is_local { Quaternion::IDENTITY } else { origin.launch.rotation };

        let Some(parent) = self.birth_source.parent else { return };
        origin.inherited.parent = parent.now.back_towards(&parent.before, back, bonds.parent.is_sheared);
        if bonds.reorients {
            // A parent in the world's axes goes back into the emitter's as they were when it was launched.
            let reorientation = parents_launch.map_or(origin.launch.rotation, |launch| launch.rotation.inverse());
            origin.inherited.reorientation = reorientation;
            origin.inherited.parent.reorient(reorientation);
        }
    }

    /// Returns the emitter's pose `back` of the way from the tick's end to its start.
    fn own_launch(&self, back: f32) -> Launch {
        let position = (self.transform.now.position - self.buffer_origin).as_vec3() - self.transform.step() * back;
        let position = if self.node.space == Space::World { position * self.per_metre } else { Vec3::ZERO };
        Launch { rotation: self.transform.rotation(back).into(), position }
    }

    /// Returns the emitter's pose when the parent was born, if the parent has not rotated with the emitter since.
    fn parents_launch(&self) -> Option<Launch> {
        let parent = self.birth_source.parent.filter(|parent| parent.node.space != Space::Local)?;
        let column = parent.node.modules().launch?;
        let mut position = Vec3::from(parent.row.vector(column.plus(4)));
        if self.node.space == Space::World {
            let anchor = self.transform.now.anchor(parent.node.space, parent.origin);
            position += (anchor - self.buffer_origin).as_vec3() * self.per_metre;
        }
        Some(Launch { rotation: parent.row.quaternion(column), position })
    }
}
