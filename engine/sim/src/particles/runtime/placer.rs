//! Brings an emitter's or a parent's pose into the space of the pool that a birth goes to.

use emberline_effects::format::Space;
use emberline_proto::Tick;
use glam::{DVec3, Mat3, Vec3};

use super::buffer::Attributes;
use super::compile::Node;
use super::spawn::{Launch, Origin};
use super::transform::EmitterTransform;
use super::update::{Frame, Heritage};
use crate::math::Quaternion;

/// A parent particle, as its children are born from it.
pub(super) struct Lineage<'a> {
    pub(super) node: &'a Node,
    pub(super) serial: u32,
    /// Its row, and the subticks from when that was made to its frame.
    pub(super) row: &'a [f32],
    pub(super) elapsed: f32,
    /// In its own pool's space, at the tick's end and at the tick's or its life's start.
    pub(super) now: Frame<f32>,
    pub(super) before: Frame<f32>,
    /// Of its pool.
    pub(super) origin: DVec3,
}

/// What emits, and how it moved through the tick.
pub(super) struct Carrier<'a> {
    /// In the world, at the tick's end.
    pub(super) position: DVec3,
    /// Its movement in the world during the last `seconds`.
    pub(super) step: Vec3,
    pub(super) seconds: f32,
    /// In the world.
    pub(super) velocity: Vec3,
    pub(super) tint: Vec3,
    /// `None` for the root emitter.
    pub(super) lineage: Option<&'a Lineage<'a>>,
}

/// Gives what a birth inherits at any moment of a tick, in the space and units of its pool.
pub(super) struct Placer<'a> {
    node: &'a Node,
    transform: &'a EmitterTransform,
    carrier: &'a Carrier<'a>,
    pool_origin: DVec3,
    per_metre: f32,
    /// Where the carrier is at the tick's end, and how far it has come.
    end: Vec3,
    step: Vec3,
}

impl<'a> Placer<'a> {
    #[inline(always)]
    pub(super) fn new(
        node: &'a Node,
        transform: &'a EmitterTransform,
        carrier: &'a Carrier<'a>,
        pool_origin: DVec3,
        scale: f32,
    ) -> Self {
        let per_metre = 1.0 / scale;
        let (end, step) = match carrier.lineage {
            Some(lineage) if node.is_attached() => (lineage.now.position.into(), Vec3::ZERO),
            _ if node.space == Space::World => {
                ((carrier.position - pool_origin).as_vec3() * per_metre, carrier.step * per_metre)
            }
            // In any other space the emitter is the origin.
            _ => (Vec3::ZERO, Vec3::ZERO),
        };
        Self { node, transform, carrier, pool_origin, per_metre, end, step }
    }

    /// What is the same at every moment.
    #[inline(always)]
    pub(super) fn origin(&self, tick: Tick) -> Origin {
        let local = |world: Vec3| self.transform.now.turn_back(self.node.space, world) * self.per_metre;
        let unturned = Quaternion::IDENTITY;
        Origin {
            heritage: Heritage { parent: Frame::IDENTITY, launch: unturned, reorientation: unturned },
            launch: Launch { rotation: unturned, position: Vec3::ZERO },
            axes: Mat3::IDENTITY,
            velocity: local(self.carrier.velocity),
            movement: local(self.transform.movement()),
            tint: self.carrier.tint,
            tick,
            seconds_ago: 0.0,
        }
    }

    /// Sets the rest, for a birth `back` of the way from the tick's end to its start.
    #[inline(always)]
    pub(super) fn place(&self, origin: &mut Origin, back: f32) {
        if self.node.space != Space::Local {
            origin.axes = self.transform.axes(back);
        }
        if self.node.has_axes {
            self.orient(origin, back);
        }
        origin.heritage.parent.position = (self.end - self.step * back).into();
    }

    fn orient(&self, origin: &mut Origin, back: f32) {
        let is_local = self.node.space == Space::Local;
        let bonds = &self.node.level().inheritance.bonds;
        let parents_launch = self.parents_launch();
        let is_left_behind = self.node.level().animation.is_some() && !is_local;
        origin.launch = parents_launch.filter(|_| is_left_behind).unwrap_or_else(|| self.own_launch(back));
        origin.heritage.launch = if is_local { Quaternion::IDENTITY } else { origin.launch.rotation };

        let Some(lineage) = self.carrier.lineage else { return };
        origin.heritage.parent = lineage.now.back_towards(&lineage.before, back, bonds.parent.is_sheared);
        if bonds.reorients {
            // A parent in the world's axes goes back into the emitter's as they were when it was launched.
            let reorientation = parents_launch.map_or(origin.launch.rotation, |launch| launch.rotation.inverse());
            origin.heritage.reorientation = reorientation;
            origin.heritage.parent.reorient(reorientation);
        }
    }

    /// The emitter's pose at that moment.
    fn own_launch(&self, back: f32) -> Launch {
        let position = (self.transform.now.position - self.pool_origin).as_vec3() - self.transform.step() * back;
        let position = if self.node.space == Space::World { position * self.per_metre } else { Vec3::ZERO };
        Launch { rotation: self.transform.rotation(back).into(), position }
    }

    /// The emitter's pose when the parent was born, if the parent has not turned with the emitter since.
    fn parents_launch(&self) -> Option<Launch> {
        let lineage = self.carrier.lineage.filter(|lineage| lineage.node.space != Space::Local)?;
        let column = lineage.node.level().launch?;
        let mut position = Vec3::from(lineage.row.vector(column.plus(4)));
        if self.node.space == Space::World {
            let anchor = self.transform.now.anchor(lineage.node.space, lineage.origin);
            position += (anchor - self.pool_origin).as_vec3() * self.per_metre;
        }
        Some(Launch { rotation: lineage.row.quaternion(column), position })
    }
}
