//! The [`Renderer`], which takes a frame through all the other modules. Its methods are in four files:
//!
//! | file | methods that |
//! | --- | --- |
//! | this one | make it, set it up, and ask about its last frame |
//! | `drawing` | begin, fill and draw a frame |
//! | `loading` | give it assets, and let them go |
//! | `reporting` | say what the probes find, and what the dashboard is told |

mod backend;
mod drawing;
mod loading;
mod reporting;
mod resources;

use emberline_lane::{Lane, Plan};
use glam::{DVec3, Quat};

use self::resources::DeviceResources;
pub use self::resources::Path;
use super::gpu::Gpu;
use super::models::{ModelHit, Models};
use super::post::{PostChain, PostPass};
use super::probes::Probes;
use super::residency::{Budgets, Catalog, Charge, Work, WorkMeter};
use crate::notice::{Notice, Notices};
use crate::scene::owner_poses::OwnerPoses;
use crate::scene::producers::WalkSummary;

/// What a test may pretend that a back end lacks.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Lacks {
    /// Whether the post chain's input cannot hold the background.
    pub background: bool,
    /// Whether the device cannot draw into half floats.
    pub half_floats: bool,
}

/// Draws frames: [`begin`](Self::begin), then any producers, then [`draw`](Self::draw).
#[derive(Debug)]
pub struct Renderer {
    resources: DeviceResources,
    /// The path that was asked for, which a new device is asked for too.
    path: Path,
    lane: Lane,
    /// The order of the latest frame's draws, and the runs that they merged into.
    plan: Plan,
    catalog: Catalog,
    models: Models,
    chain: PostChain,
    notices: Notices,
    owner_poses: OwnerPoses,
    probes: Probes,
    lacks: Lacks,
    /// Whether no frame may wait for loading or compiling.
    is_paced: bool,
    /// Whether a frame has been whole since the view last had no sources. Until then, loading gets more time.
    has_been_whole: bool,
    /// The work of the latest frame.
    meter: WorkMeter,
    /// What the latest frame's sources were.
    walk: WalkSummary,
    /// The stage's clock in the latest frame, in seconds.
    seconds: f64,
    /// The charge of the lists that sorting keeps from frame to frame.
    sorting_charge: Option<Charge>,
}

impl Renderer {
    /// A renderer for targets of `format`, whose frames wait for whatever uploads and pipelines they need.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, path: Path) -> Self {
        Self { is_paced: false, ..Self::paced(gpu, format, path, Budgets::default()) }
    }

    /// A renderer for real time. It spreads loading over frames and compiles in the background, and meanwhile leaves out
    /// what is not ready.
    pub fn paced(gpu: &Gpu, format: wgpu::TextureFormat, path: Path, budgets: Budgets) -> Self {
        let mut catalog = Catalog::new(budgets);
        let resources = DeviceResources::new(gpu, format, path, &mut catalog);
        Self {
            lane: resources.new_lane(),
            resources,
            path,
            plan: Plan::mixing(),
            catalog,
            models: Models::default(),
            chain: PostChain::default(),
            notices: Notices::default(),
            owner_poses: OwnerPoses::default(),
            probes: Probes::default(),
            lacks: Lacks::default(),
            is_paced: true,
            has_been_whole: false,
            meter: WorkMeter::default(),
            walk: WalkSummary::default(),
            seconds: 0.0,
            sorting_charge: None,
        }
    }

    /// Goes on with another device or format. The chain stays, and decoded assets are uploaded again without a request.
    pub fn restart(&mut self, gpu: &Gpu, format: wgpu::TextureFormat) {
        self.chain.release();
        self.models.restart();
        self.resources = DeviceResources::new(gpu, format, self.path, &mut self.catalog);
        // A lane's size depends on its device, but its count of violations is the whole run's.
        let mut old_lane = std::mem::replace(&mut self.lane, self.resources.new_lane());
        std::mem::swap(self.lane.violations(), old_lane.violations());
        self.plan = Plan::mixing();
        self.has_been_whole = false;
    }

    /// Has later frames drawn as if the back end lacked something.
    #[doc(hidden)]
    pub fn pretend(&mut self, lacks: Lacks) {
        self.lacks = lacks;
        self.chain.has_changed = true;
    }

    /// Replaces the post chain, of up to 16 passes. An empty one costs nothing.
    pub fn set_chain(&mut self, passes: Vec<PostPass>) {
        self.chain.set_passes(passes);
    }

    /// Puts a position and rotation in place of a hosted owner's, for all that follows it; `None` leaves the stream's.
    pub fn set_owner_pose(&mut self, owner: u64, pose: Option<(DVec3, Quat)>) {
        self.owner_poses.set(owner, pose);
    }

    /// Switches probes on and off.
    pub fn set_probes(&mut self, probes: Probes) {
        self.probes = probes;
    }

    /// The lane, for producers to write to, and for its violations.
    pub fn lane(&mut self) -> &mut Lane {
        &mut self.lane
    }

    /// The degradations that have first occurred since the last call.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.notices.take()
    }

    /// The work that the last frame did.
    pub fn work(&self) -> Work {
        self.meter.work
    }

    pub(crate) fn is_compiling(&self) -> bool {
        self.chain.is_compiling() || self.resources.pass.pipelines.is_compiling()
    }

    /// Whether the next frame may differ from the last though the scene does not: the chain has changed, or something is
    /// still loading or compiling.
    pub fn wants_frame(&self) -> bool {
        let is_loading = self.models.has_waiting || self.resources.store.is_busy(&self.catalog);
        self.chain.has_changed || self.is_compiling() || is_loading
    }

    /// Whether the last frame had water, a clip, a scrolling texture or a graph that reads a clock, which move though their sources do not change.
    pub fn moves_with_time(&self) -> bool {
        self.walk.moves_with_time || self.models.is_animated
    }

    /// The least and greatest corners of an owner's model in the last frame. `None` if it has none that is drawn.
    pub fn model_bounds(&self, owner: u64) -> Option<[DVec3; 2]> {
        self.models.bounds(owner)
    }

    /// The nearest model that a ray meets, as it was posed in the last frame.
    pub fn pick(&self, origin: DVec3, direction: DVec3) -> Option<ModelHit> {
        self.models.pick(origin, direction)
    }
}
