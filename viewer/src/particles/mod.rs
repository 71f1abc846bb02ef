//! The particle family in the viewer: one draw for each source, by either path.

mod arena;
mod compute;
mod expand;
mod words;

use emberline_codec::{Moment, Placement, Replica, Source};
use emberline_lane::{Blend, DrawBuilder, Fog, Lane, Lighting, Order, ViewId};
use emberline_proto::v1::material;
use glam::{Quat, Vec3};

use self::compute::Compute;
pub(crate) use self::compute::QUAD_BYTES;
use self::expand::Expander;
use crate::render::buffer::Meter;
use crate::{Camera, Gpu};

/// Thinning starts at this distance, and leaves a quarter from 1.75 times as far.
const THIN_METRES: f32 = 45.72;

/// One source as one camera sees it at one moment: what both paths start from.
#[derive(Clone, Copy, Debug)]
struct Seen {
    placement: Placement,
    /// The placement's base with the camera's position subtracted in `f64`, so that it is steady however far out both are.
    base: Vec3,
    /// The fraction of its particles that thinning keeps.
    kept: f32,
    order: Order,
}

impl Seen {
    fn new(source: &Source, moment: Moment, camera: &Camera) -> Self {
        let (placement, material) = (source.placement(moment.ticks), source.look().material());
        let distance = placement.anchor.distance(camera.position) as f32;
        Self {
            placement,
            base: (placement.base - camera.position).as_vec3(),
            kept: if source.look().thin { (2.0 - distance / THIN_METRES).clamp(0.25, 1.0) } else { 1.0 },
            order: match material.order() {
                material::Order::Unspecified => Order::of_blend(material.blend().into()),
                material::Order::Depth => Order::Depth,
                material::Order::OldestFirst => Order::Birth,
                material::Order::NewestFirst => Order::ReverseBirth,
            },
        }
    }
}

/// The camera's axes, and the right of a quad that stays upright.
#[derive(Clone, Copy, Debug, Default)]
struct Axes {
    right: Vec3,
    up: Vec3,
    forward: Vec3,
    level_right: Vec3,
}

impl Axes {
    fn of(rotation: Quat) -> Self {
        let right = rotation * Vec3::X;
        Self {
            right,
            up: rotation * Vec3::Y,
            forward: rotation * Vec3::NEG_Z,
            level_right: right.with_y(0.0).normalize_or(Vec3::X),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Particles {
    expander: Expander,
    /// `None` on the lane path.
    compute: Option<Compute>,
    committed: u64,
}

impl Particles {
    pub(crate) fn new(gpu: &Gpu, on_gpu: bool) -> Self {
        Self { expander: Expander::default(), compute: on_gpu.then(|| Compute::new(gpu)), committed: 0 }
    }

    pub(crate) fn begin(&mut self) {
        self.committed = 0;
    }

    /// The particles of this frame's sources.
    pub(crate) fn committed(&self) -> u64 {
        self.committed
    }

    pub(crate) fn commit(&mut self, lane: &mut Lane, replica: &mut Replica, moment: Moment, camera: &Camera) {
        let axes = Axes::of(camera.rotation);
        if let Some(compute) = &mut self.compute {
            compute.begin(replica, moment, &axes);
        }
        for listed in replica.listed_mut() {
            let seen = Seen::new(listed.source(), moment, camera);
            // A source that the GPU's buffer has no room for takes the lane path.
            let handle = self.compute.as_mut().and_then(|compute| compute.update(listed, &seen));
            let source = listed.source();
            if source.live() == 0 {
                continue;
            }
            self.committed += source.live() as u64;
            let mut draw = begin_draw(lane, source, &seen);
            match handle {
                Some(handle) => draw.expanded(handle, (source.live() * source.look().quads_per_particle()) as u32),
                None => {
                    self.expander.expand(source, &seen, moment, &axes, &mut draw);
                    draw.quads();
                }
            }
        }
    }

    /// Has the GPU make the quads of `draws`: each one's handle and texture layer, in drawing order. Returns how many.
    pub(crate) fn expand(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        draws: impl Iterator<Item = (u32, u32)>,
        meter: &mut Meter,
    ) -> u32 {
        self.compute.as_mut().map_or(0, |compute| compute.run(gpu, encoder, draws, meter))
    }

    pub(crate) fn quads(&self) -> Option<&wgpu::Buffer> {
        self.compute.as_ref().map(Compute::quads)
    }
}

fn begin_draw<'a>(lane: &'a mut Lane, source: &Source, seen: &Seen) -> DrawBuilder<'a> {
    let (look, owner) = (source.look(), source.header().owner);
    let material = look.material();
    let blend = Blend::from(material.blend());
    let draw = lane
        .begin(&look.name, ViewId::default(), look.texture())
        .blend(blend)
        .depth_test(material.depth_test.unwrap_or(true))
        .depth_write(material.depth_write.unwrap_or(blend.writes_depth()))
        // Both paths order the particles themselves, since heads must precede tails.
        .order(Order::Birth)
        .fog(Fog::of_material(material))
        .lighting(Lighting::of_emitter(blend, material.unlit))
        .anchor(seen.placement.anchor)
        .sort_bias(material.sort_bias)
        .camera_relative();
    if owner == 0 { draw } else { draw.owner(owner) }
}
