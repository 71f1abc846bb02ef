//! One draw of one source in one frame, as the shaders read it.

use bytemuck::{Pod, Zeroable};
use emberline_codec::Source;
use glam::Vec3;

use super::arena::SourceAllocation;
use super::counts::{Counts, Shape};
use crate::scene::particles::SourceView;

/// The shaders have the same.
const NONE: u32 = u32::MAX;

/// `Job` in `shader/bindings.wgsl` has the same fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Job {
    /// The point that positions are relative to, from the eye.
    base: Vec3,
    /// What multiplies positions and tails.
    scale: f32,
    /// The quaternion that rotates positions, tails and oriented heads.
    axes: [f32; 4],
    /// The emitter's rotation, which planes and meshes follow.
    rotation: [f32; 4],
    opacity: f32,
    /// What multiplies half-extents.
    size_scale: f32,
    /// The fraction of its particles that thinning keeps.
    kept_fraction: f32,
    /// Its texture's layer, with the lane's bits above that.
    pub(super) layer: u32,
    /// The word of the arena at which its particles start.
    particles: u32,
    /// The word of the arena at which its groups start.
    groups: u32,
    /// The word of the arena at which its look starts.
    look: u32,
    /// One more than its highest live slot.
    slots: u32,
    /// The number of its live particles.
    live: u32,
    /// The index that the source's next birth gets.
    next_index: u32,
    /// The number of its `ParticleOrder`.
    order: u32,
    /// The number of its [`Shape`].
    pub(super) shape: u32,
    /// For meshes, its index among the frame's parts of models.
    pub(super) part: u32,
    /// What takes the frame's tick to its source's own. A source that is played from a variant has the variant's.
    tick_offset: u32,
    /// How many ticks its source's state is ahead of the replica's.
    lead_ticks: f32,
    /// The word of the arena at which its launches start, or `NONE`.
    launches: u32,
    /// 1 if its particles and groups are histories, as `strand_words.rs` writes them.
    is_shared: u32,
    /// What the jobs before it have taken, which is where its own share starts.
    pub(super) first: Counts,
}

const _: () = assert!(size_of::<Job>() == 144);

impl Job {
    /// A job whose layer and shares wait until the frame's draws have been sorted.
    pub(super) fn new(
        source: &Source,
        source_view: &SourceView,
        allocation: &SourceAllocation,
        frame_tick: u32,
    ) -> Self {
        let placement = &source_view.placement;
        Self {
            base: source_view.base_from_eye,
            scale: placement.scale,
            axes: placement.axes.to_array(),
            rotation: placement.rotation.to_array(),
            opacity: placement.opacity,
            size_scale: source.header().size_scale,
            kept_fraction: source_view.kept_fraction,
            layer: 0,
            particles: allocation.particles,
            groups: allocation.groups,
            look: allocation.look,
            slots: source.slot_extent() as u32,
            live: source.live() as u32,
            next_index: source.next_index(),
            order: source_view.order as u32,
            shape: Shape::of(source) as u32,
            part: 0,
            tick_offset: (source.tick().0 as u32).wrapping_sub(frame_tick),
            lead_ticks: source.lead_ticks(),
            launches: allocation.launches().unwrap_or(NONE),
            is_shared: allocation.is_shared.into(),
            first: Counts::default(),
        }
    }
}
