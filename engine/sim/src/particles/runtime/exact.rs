//! The reference engine's particles as they should be drawn.
//!
//! Nothing here reads how a node is encoded, so a number that the encoder loses or cuts short shows as an error.

use emberline_codec::{Contour, SUBTICKS, Sample, SourceId};
use emberline_proto::TickRate;
use glam::{DVec3, EulerRot, Mat3, Vec3, Vec4};

use super::appearance::Orientation;
use super::channel::{Channel, CurveReader, Tint};
use super::compile::{Node, Tree};
use super::curve::Clocks;
use super::emitter::EmitterInstance;
use super::encode::{Coding, by_speed, heading, roll};
use super::lifecycle::Lifespan;
use super::update::{Detail, Frame};
use crate::scene::Instance;

/// One particle of the reference, unquantised.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExactParticle {
    /// The source that the encoding engine puts it in.
    pub source: SourceId,
    /// In the world.
    pub position: DVec3,
    /// In the world's axes.
    pub velocity: Vec3,
    /// In the world's axes.
    pub tail: Vec3,
    /// All its channels, with the instance's opacity applied.
    pub sample: Sample,
    /// Its outline, if its look has one.
    pub contour: Option<Contour>,
    /// How far its decoded position may be from `position` on each axis.
    pub tolerance: f32,
}

/// One particle at one tick, in its pool's space.
struct Subject<'a> {
    node: &'a Node,
    row: &'a [f32],
    frame: Frame<f32>,
    clocks: Clocks<f32>,
}

impl<'a> Subject<'a> {
    fn new(node: &'a Node, row: &'a [f32], lifespan: Lifespan, rate: TickRate) -> Self {
        let frame = node.kernel.evaluate(&mut row.to_vec(), lifespan.elapsed(), Detail::ALL).frame;
        let life = (lifespan.end - node.birth.lives.linger).max(1);
        let clocks = Clocks::new(lifespan.age as f32, life as f32, (rate.per_second() * SUBTICKS) as f32);
        Self { node, row, frame, clocks }
    }

    fn value(&self, channel: &Channel) -> f32 {
        channel.value(self.row, &mut CurveReader::new(&self.clocks))
    }

    /// The product of some channels, and of what speed gives between two values.
    fn product(&self, channels: &[Channel], with_speed: Option<[f32; 2]>) -> f32 {
        let speeds = self.node.appearance.by_speed.map(|by_speed| by_speed.speeds);
        let of_speed =
            speeds.zip(with_speed).map_or(1.0, |(speeds, values)| by_speed(self.frame.velocity, speeds, values));
        channels.iter().map(|channel| self.value(channel)).product::<f32>() * of_speed
    }

    /// What multiplies its frame's scale.
    fn size(&self) -> Vec3 {
        let appearance = &self.node.appearance;
        let size = self.product(&appearance.sizes, appearance.by_speed.and_then(|by_speed| by_speed.size));
        Vec3::new(size, size * appearance.aspect, size)
    }

    fn angles(&self) -> Vec3 {
        let spin = Vec3::from(self.node.appearance.spin.each_ref().map(|angle| self.value(angle)));
        match self.node.appearance.orientation {
            Orientation::Roll => spin + Vec3::Z * roll(&self.frame, self.node.level().bounds.is_sheared),
            _ => spin,
        }
    }

    /// Of an oriented head.
    fn axes(&self) -> Option<Mat3> {
        let unsized_axes = match self.node.appearance.orientation {
            Orientation::Billboard | Orientation::Roll => return None,
            Orientation::Own => {
                let Vec3 { x, y, z } = self.angles();
                Mat3::from(self.frame.axes) * Mat3::from_euler(EulerRot::YXZ, y, x, z)
            }
            // It turns about its Y to face the camera, so its other two axes have only lengths.
            Orientation::Travel => {
                let lengths = Mat3::from_diagonal(self.frame.scale.magnitudes().into());
                Mat3::from_cols(Vec3::X, heading(&self.frame).into(), Vec3::Z) * lengths
            }
        };
        Some(unsized_axes * Mat3::from_diagonal(self.size()))
    }

    fn half_extents(&self) -> Vec3 {
        match self.axes() {
            Some(axes) => Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length()),
            None => (Vec3::from(self.frame.scale) * self.size()).abs(),
        }
    }

    fn sample(&self, coding: &Coding, index: u32) -> Sample {
        let appearance = &self.node.appearance;
        let Clocks { age, fraction, after_life } = self.clocks;
        let first_cell = self.value(&appearance.cell) as u32;
        let [head_cell, tail_cell] =
            coding.look.cells(first_cell, emberline_codec::Clocks { age, fraction, after_life });
        let part = |part: usize| {
            self.frame.color[part] * self.product(&appearance.colors[part], appearance.color_by_speed(part))
        };
        Sample {
            index,
            age,
            position: self.frame.position.into(),
            tail: appearance.tail.map_or(Vec3::ZERO, |tail| tail.offset(self.frame.velocity, age).into()),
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

/// Every drawn particle of one of the reference's emitter instances.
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
        for pool in state.pools.iter().filter(|pool| pool.stream.is_none()) {
            for (lifespan, identity, row) in pool.stepped.iter().flat_map(|stepped| stepped.living()) {
                let subject = Subject::new(node, row, lifespan, rate);
                let mut sample = subject.sample(coding, identity.index);
                sample.scale *= if node.scales_size { scale } else { 1.0 };
                sample.color.w *= instance.shown.opacity;
                particles.push(ExactParticle {
                    source: pool.id,
                    position: pose.to_world(node.space, pool.origin, scale, sample.position),
                    velocity: pose.turn(node.space, Vec3::from(subject.frame.velocity) * scale),
                    tail: pose.turn(node.space, sample.tail * scale),
                    sample,
                    contour: coding.look.outline.as_ref().map(|_| subject.contour()),
                    tolerance: coding.tolerance,
                });
            }
        }
    }
    particles
}
