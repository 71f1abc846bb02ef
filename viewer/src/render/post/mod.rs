//! The post chain: an ordered list of passes over the finished scene.
//!
//! # How it works
//! The scene is drawn into a target of the frame's own format, so it blends and saturates as it would without a chain.
//! One step decodes that into half floats; each pass then reads one of two such targets and writes the other, and the
//! last writes the frame, encoding as it goes.

mod steps;

use self::steps::{Programs, Steps};
use crate::Gpu;
use crate::notice::{Notice, Notices, Subject};
use crate::render::compiling::Compiling;
use crate::residency::Catalog;

/// A longer chain is cut.
const PASSES_MAX: usize = 16;

/// One pass of the post chain. Each reads linear light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PostPass {
    /// Spreads a share of all light, with no threshold, so the total stays the same.
    Bloom {
        /// The share, from 0 to 1.
        intensity: f32,
        /// The spacing of its filter, from 0 to 8 texels.
        radius: f32,
    },
    /// Darkens the corners.
    Vignette {
        /// From 0 to 1, which makes them black.
        strength: f32,
    },
    /// Multiplies light, and rolls highlights off so that nothing new clips. It belongs last.
    ToneMap {
        /// From 1/64 to 64; 1 changes nothing.
        exposure: f32,
    },
}

impl PostPass {
    /// Bloom with its usual settings.
    pub const BLOOM: Self = Self::Bloom { intensity: Self::BLOOM_INTENSITY, radius: 1.0 };
    /// The usual share of light that bloom spreads.
    pub const BLOOM_INTENSITY: f32 = 0.08;

    /// Bloom of this intensity and then this exposure, without whichever would change nothing.
    pub fn chain(intensity: f32, exposure: f32) -> Vec<Self> {
        let bloom = (intensity > 0.0).then_some(Self::Bloom { intensity, radius: 1.0 });
        bloom.into_iter().chain((exposure != 1.0).then_some(Self::ToneMap { exposure })).collect()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Chain {
    passes: Vec<PostPass>,
    compiling: Option<Compiling<Programs>>,
    programs: Option<Programs>,
    steps: Option<Steps>,
    /// The last frame was not drawn with the list as it is now.
    pub(crate) changed: bool,
    /// The most that its targets have passed their reservation by.
    peak_excess: u64,
}

/// Whether a device can draw into, blend and filter the chain's targets.
pub(crate) fn has_half_floats(gpu: &Gpu) -> bool {
    use wgpu::TextureFormatFeatureFlags as Flags;
    let features = gpu.adapter.get_texture_format_features(steps::FORMAT);
    features.allowed_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
        && features.flags.contains(Flags::FILTERABLE | Flags::BLENDABLE)
}

impl Chain {
    pub(crate) fn passes(&self) -> &[PostPass] {
        &self.passes
    }

    pub(crate) fn set(&mut self, mut passes: Vec<PostPass>) {
        passes.truncate(PASSES_MAX);
        if passes != self.passes {
            (self.passes, self.steps, self.changed) = (passes, None, true);
        }
    }

    /// Lets go of all but the list, as a new device needs.
    pub(crate) fn release(&mut self) {
        drop(self.compiling.take().map(Compiling::finish));
        (self.programs, self.steps, self.changed) = (None, None, true);
    }

    pub(crate) fn is_compiling(&self) -> bool {
        self.compiling.is_some()
    }

    /// Whether there are passes and their programs are ready. The first call starts compiling them, and only an unpaced
    /// renderer waits for that.
    pub(crate) fn is_ready(&mut self, gpu: &Gpu, format: wgpu::TextureFormat, paced: bool) -> bool {
        if let Some(compiling) = self.compiling.take_if(|compiling| compiling.is_finished()) {
            self.programs = Some(compiling.finish());
        }
        if !self.passes.is_empty() && self.programs.is_none() && self.compiling.is_none() {
            let gpu = gpu.clone();
            match paced {
                true => self.compiling = Some(Compiling::start(move || Programs::new(&gpu, format))),
                false => self.programs = Some(Programs::new(&gpu, format)),
            }
        }
        !self.passes.is_empty() && self.programs.is_some()
    }

    /// Makes its targets at this size, if they are not, and returns the one that the scene is to be drawn into.
    pub(crate) fn bind(
        &mut self,
        gpu: &Gpu,
        size: [u32; 2],
        catalog: &Catalog,
        notices: &mut Notices,
    ) -> Option<wgpu::TextureView> {
        let programs = self.programs.as_ref()?;
        self.steps.take_if(|steps| steps.size != size);
        let steps =
            self.steps.get_or_insert_with(|| Steps::new(gpu, programs, &self.passes, size, &catalog.memory_account));
        let excess_bytes = steps.bytes_at(size).saturating_sub(steps.bytes_at(catalog.budgets.canvas));
        if excess_bytes > self.peak_excess {
            self.peak_excess = excess_bytes;
            notices.raise(Subject::Peak(excess_bytes), || Notice::PostTargetsOverBudget { excess_bytes });
        }
        Some(steps.scene().clone())
    }

    /// Runs the passes of a bound chain into the frame, or with `over` lays their result over it. Returns how many render
    /// passes that took.
    pub(crate) fn run(&self, encoder: &mut wgpu::CommandEncoder, frame: &wgpu::TextureView, over: bool) -> u64 {
        self.steps
            .as_ref()
            .zip(self.programs.as_ref())
            .map_or(0, |(steps, programs)| steps.run(encoder, programs, frame, over))
    }
}
