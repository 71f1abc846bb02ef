//! The reference engine's particles as they should be drawn.
//!
//! Nothing here reads how a node is encoded, so a number that the encoder loses or cuts short shows as an error.

use emberline_codec::{Contour, SUBTICKS, Sample, SourceId};
use emberline_proto::TickRate;
use glam::{DVec3, EulerRot, Mat3, Vec3, Vec4};

use super::emitter::EmitterInstance;
use super::stepped::LivingParticle;
use crate::particles::appearance::Orientation;
use crate::particles::by_speed::SpeedCurve;
use crate::particles::channel::{Channel, CurveReader, Tint};
use crate::particles::compile::{Node, Tree};
use crate::particles::encode::{CELL_TOLERANCE, Coding, aim, heading, roll};
use crate::particles::lifecycle::Lifespan;
use crate::particles::row::Clocks;
use crate::particles::update::{Detail, ParticleTransform};
use crate::scene::Instance;

/// One particle of the reference, unquantised.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExactParticle {
    /// The source that the encoding engine puts it in.
    pub source: SourceId,
    /// The particle's position in the world.
    pub position: DVec3,
    /// The particle's velocity, in the world's axes.
    pub velocity: Vec3,
    /// The vector from the particle to its tail's end, in the world's axes.
    pub tail: Vec3,
    /// All the particle's channels, with the instance's opacity applied.
    pub sample: Sample,
    /// The cells of the head and of the tail that may show in place of the sample's, since those are about to change or
    /// have only just done so.
    pub neighbouring_cells: Option<[u32; 2]>,
    /// The particle's outline, if its look has one.
    pub contour: Option<Contour>,
    /// How far its decoded position may be from `position` on each axis.
    pub tolerance: f32,
}

/// One particle at one tick, in its buffer's space.
struct ReferenceParticle<'a> {
    node: &'a Node,
    row: &'a [f32],
    transform: ParticleTransform<f32>,
    clocks: Clocks<f32>,
}

impl<'a> ReferenceParticle<'a> {
    fn new(node: &'a Node, row: &'a [f32], lifespan: Lifespan, rate: TickRate) -> Self {
        let transform = node.kernel.evaluate(&mut row.to_vec(), lifespan.elapsed(), Detail::ALL).transform;
        let life = (lifespan.end - node.birth.lives.linger).max(1);
        let clocks = Clocks::new(lifespan.age as f32, life as f32, (rate.per_second() * SUBTICKS) as f32);
        Self { node, row, transform, clocks }
    }

    fn value(&self, channel: &Channel) -> f32 {
        channel.value(self.row, &mut CurveReader::new(&self.clocks))
    }

    /// Returns the product of some channels, and of a curve of its speed.
    fn product(&self, channels: &[Channel], by_speed: Option<&SpeedCurve>) -> f32 {
        let speed_factor = by_speed.map_or(1.0, |curve| curve.value(self.transform.velocity));
        channels.iter().map(|channel| self.value(channel)).product::<f32>() * speed_factor
    }

    /// Returns what multiplies its transform's scale.
    fn size(&self) -> Vec3 {
        let appearance = &self.node.appearance;
        let size = self.product(&appearance.sizes, appearance.by_speed.size.as_ref());
        let per_axis = |factors: &[Channel; 3]| Vec3::from(factors.each_ref().map(|factor| self.value(factor)));
        Vec3::new(size, size * appearance.aspect, size) * per_axis(&appearance.scale) * per_axis(&appearance.mirror)
    }

    fn angles(&self) -> Vec3 {
        let spin = Vec3::from(self.node.appearance.spin.each_ref().map(|angle| self.value(angle)));
        match self.node.appearance.orientation {
            Orientation::Roll => spin + Vec3::Z * roll(&self.transform, self.node.modules().bounds.is_sheared),
            _ => spin,
        }
    }

    /// Returns the axes of an oriented head; `None` for one that takes them from the camera.
    fn axes(&self) -> Option<Mat3> {
        let unsized_axes = match self.node.appearance.orientation {
            Orientation::Billboard | Orientation::Roll => return None,
            Orientation::Own => {
                let Vec3 { x, y, z } = self.angles();
                Mat3::from(self.transform.axes) * Mat3::from_euler(EulerRot::YXZ, y, x, z)
            }
            Orientation::Velocity => {
                let Vec3 { x, y, z } = self.angles();
                let lengths = Mat3::from_diagonal(self.transform.scale.magnitudes().into());
                Mat3::from(aim(&self.transform).axes()) * Mat3::from_euler(EulerRot::YXZ, y, x, z) * lengths
            }
            // It turns about its Y to face the camera, so its other two axes have only lengths.
            Orientation::Travel => {
                let lengths = Mat3::from_diagonal(self.transform.scale.magnitudes().into());
                Mat3::from_cols(Vec3::X, heading(&self.transform).into(), Vec3::Z) * lengths
            }
        };
        Some(unsized_axes * Mat3::from_diagonal(self.size()))
    }

    fn half_extents(&self) -> Vec3 {
        match self.axes() {
            Some(axes) => Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length()),
            None => (Vec3::from(self.transform.scale) * self.size()).abs(),
        }
    }

    /// Returns the cells of the head and of the tail, if the number whose floor is the first were off by `error`.
    fn cells(&self, coding: &Coding, error: f32) -> [u32; 2] {
        let Clocks { age, fraction, after_life } = self.clocks;
        let first_cell = (self.value(&self.node.appearance.cell) + error) as u32;
        coding.look.cells(first_cell, emberline_codec::Clocks { age, fraction, after_life })
    }

    /// Returns [`ExactParticle::neighbouring_cells`].
    fn neighbouring_cells(&self, coding: &Coding) -> Option<[u32; 2]> {
        if self.node.appearance.cell.is_whole() {
            return None;
        }
        let exact = self.cells(coding, 0.0);
        [-CELL_TOLERANCE, CELL_TOLERANCE].map(|error| self.cells(coding, error)).into_iter().find(|&near| near != exact)
    }

    fn sample(&self, coding: &Coding, index: u32) -> Sample {
        let appearance = &self.node.appearance;
        let [head_cell, tail_cell] = self.cells(coding, 0.0);
        let tint = appearance.tint.value(self.row, &mut CurveReader::new(&self.clocks));
        let part = |part: usize| {
            let own = self.product(&appearance.colors[part], appearance.by_speed.colors[part].as_ref());
            self.transform.color[part] * own * tint[part]
        };
        let tail = appearance.tail.as_ref().map(|tail| tail.offset(self.row, self.transform.velocity, &self.clocks));
        Sample {
            index,
            age: self.clocks.age,
            position: self.transform.position.into(),
            tail: tail.map_or(Vec3::ZERO, Vec3::from),
            rotation: self.angles(),
            scale: self.half_extents(),
            color: Vec4::from([0, 1, 2, 3].map(part)).clamp(Vec4::ZERO, Vec4::ONE),
            head_cell,
            tail_cell,
        }
    }

    fn contour(&self) -> Contour {
        let appearance = &self.node.appearance;
        let window = Vec4::from(appearance.window.each_ref().map(|channel| self.value(channel)));
        let shade = |nth: usize| {
            let color = |tint: &Tint| tint.value(self.row, &mut CurveReader::new(&self.clocks)).into();
            appearance.shades.get(nth).map_or(Vec4::ONE, color)
        };
        let ring = appearance.ring.as_ref().map_or([0.0; 7], |ring| ring.each_ref().map(|channel| self.value(channel)));
        Contour::new(self.axes(), window, std::array::from_fn(shade), ring)
    }
}

/// Returns every drawn particle of one of the reference's emitter instances.
pub(super) fn exact_particles(
    tree: &Tree,
    emitter: &EmitterInstance,
    instance: &Instance,
    rate: TickRate,
) -> Vec<ExactParticle> {
    let pose = emitter.transform.now;
    let scale = instance.scale;
    let mut particles = Vec::new();
    for (node, state) in tree.nodes.iter().zip(&emitter.nodes) {
        let Some(coding) = &node.coding else { continue };
        // The encoding engine's stepped rows lack what only drawing reads.
        for buffer in state.buffers.iter().filter(|buffer| buffer.stream.is_none()) {
            for LivingParticle { lifespan, identity, row } in buffer.stepped.iter().flat_map(|stepped| stepped.living())
            {
                let particle = ReferenceParticle::new(node, row, lifespan, rate);
                let mut sample = particle.sample(coding, identity.index);
                sample.scale *= if node.scales_size { scale } else { 1.0 };
                sample.color.w *= instance.effective.opacity;
                particles.push(ExactParticle {
                    source: buffer.id,
                    position: pose.to_world(node.space, buffer.origin, scale, sample.position),
                    velocity: pose.to_world_axes(node.space, Vec3::from(particle.transform.velocity) * scale),
                    tail: pose.to_world_axes(node.space, sample.tail * scale),
                    sample,
                    neighbouring_cells: particle.neighbouring_cells(coding),
                    contour: coding.look.outline.as_ref().map(|_| particle.contour()),
                    tolerance: coding.tolerance,
                });
            }
        }
    }
    particles
}
