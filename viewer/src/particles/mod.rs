//! The particle family in the viewer: one draw for each source, by either path.

mod arena;
mod compute;
mod expand;
mod words;

use emberline_codec::{Listed, Moment, Placement, Replica, Source};
use emberline_lane::{Lane, Order};
use glam::Vec3;

use self::compute::Compute;
pub(crate) use self::compute::QUAD_BYTES;
use self::expand::Expander;
use crate::render::buffer::Meter;
use crate::viewpoint::{Axes, Viewpoint, order_of};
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
        let placement = source.placement(moment.ticks);
        let distance = placement.anchor.distance(camera.position) as f32;
        Self {
            placement,
            base: (placement.base - camera.position).as_vec3(),
            kept: if source.look().thin { (2.0 - distance / THIN_METRES).clamp(0.25, 1.0) } else { 1.0 },
            order: order_of(source),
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

    /// Comes before the commits of a replica's sources.
    pub(crate) fn follow(&mut self, replica: &mut Replica, view: &Viewpoint) {
        if let Some(compute) = &mut self.compute {
            compute.begin(replica, view.moment, &view.axes);
        }
    }

    pub(crate) fn commit(&mut self, lane: &mut Lane, listed: &mut Listed, view: &Viewpoint) {
        let seen = Seen::new(listed.source(), view.moment, &view.camera);
        // A source that the GPU's buffer has no room for takes the lane path.
        let handle = self.compute.as_mut().and_then(|compute| compute.update(listed, &seen));
        let source = listed.source();
        if source.live() == 0 {
            return;
        }
        self.committed += source.live() as u64;
        // Both paths order the particles themselves, since heads must precede tails.
        let mut draw = view.begin_draw(lane, source, source.look().texture(), seen.placement.anchor);
        match handle {
            Some(handle) => draw.expanded(handle, (source.live() * source.look().quads_per_particle()) as u32),
            None => {
                self.expander.expand(source, &seen, view.moment, &view.axes, &mut draw);
                draw.quads();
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
