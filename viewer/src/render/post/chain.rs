//! A renderer's list of post passes, with the programs and the textures that it makes for them when they are needed.

use super::post_pass::PostPass;
use super::programs::Programs;
use super::steps::{Steps, has_bloom};
use crate::notice::{Notice, Notices, Subject};
use crate::render::gpu::Gpu;
use crate::render::gpu::compiling::Compiling;
use crate::render::residency::Catalog;

/// A longer chain is cut.
const PASSES_MAX: usize = 16;

#[derive(Debug, Default)]
pub(crate) struct PostChain {
    passes: Vec<PostPass>,
    /// The programs, while they are being compiled in the background.
    compiling: Option<Compiling<Programs>>,
    programs: Option<Programs>,
    /// The render passes and textures for this list, at the size of the latest frame that used it.
    steps: Option<Steps>,
    /// Whether the last frame was not drawn with the list as it is now.
    pub(crate) has_changed: bool,
    /// Whether the latest frame gives light to bloom beside its picture.
    has_glow: bool,
    /// The most that its textures have passed their reservation by.
    peak_excess_bytes: u64,
}

impl PostChain {
    pub(crate) fn is_empty(&self) -> bool {
        self.passes.is_empty()
    }

    pub(crate) fn set_passes(&mut self, mut passes: Vec<PostPass>) {
        passes.truncate(PASSES_MAX);
        // A player sets the list in every frame, and the same list must cost nothing.
        if passes != self.passes {
            self.passes = passes;
            self.steps = None;
            self.has_changed = true;
        }
    }

    /// Lets go of all but the list, as a new device needs. It waits for any compiling to end.
    pub(crate) fn release(&mut self) {
        if let Some(compiling) = self.compiling.take() {
            compiling.finish();
        }
        self.programs = None;
        self.steps = None;
        self.has_changed = true;
    }

    pub(crate) fn is_compiling(&self) -> bool {
        self.compiling.is_some()
    }

    /// Returns whether there are passes and their programs are ready.
    ///
    /// The first call that finds passes starts compiling, and only an unpaced renderer waits for that.
    pub(crate) fn prepare_programs(&mut self, gpu: &Gpu, format: wgpu::TextureFormat, is_paced: bool) -> bool {
        if let Some(compiling) = self.compiling.take_if(|compiling| compiling.is_finished()) {
            self.programs = Some(compiling.finish());
        }
        if self.is_empty() {
            return false;
        }
        if self.programs.is_none() && self.compiling.is_none() {
            if is_paced {
                let gpu = gpu.clone();
                self.compiling = Some(Compiling::start(move || Programs::new(&gpu, format)));
            } else {
                self.programs = Some(Programs::new(gpu, format));
            }
        }
        self.programs.is_some()
    }

    /// Makes its textures at this size, if they are not, and returns the one that the scene is to be drawn into.
    pub(crate) fn prepare_input(
        &mut self,
        gpu: &Gpu,
        size: [u32; 2],
        has_glow: bool,
        catalog: &Catalog,
        notices: &mut Notices,
    ) -> Option<wgpu::TextureView> {
        let programs = self.programs.as_ref()?;
        self.has_glow = has_glow && has_bloom(&self.passes);
        // Once a frame has had a glow its texture stays, so that an effect that comes and goes allocates once.
        let lacks_glow = |steps: &Steps| self.has_glow && steps.glow().is_none();
        if self.steps.as_ref().is_some_and(|steps| steps.size != size || lacks_glow(steps)) {
            // The old textures go first, so that both sets are never charged at once.
            self.steps = None;
        }
        let steps = self.steps.get_or_insert_with(|| {
            Steps::new(gpu, programs, &self.passes, size, self.has_glow, &catalog.memory_account)
        });
        let excess_bytes = steps.bytes_at(size).saturating_sub(steps.bytes_at(catalog.budgets.canvas));
        // Only a new peak is a notice, so a picture that shrinks raises none.
        if excess_bytes > self.peak_excess_bytes {
            self.peak_excess_bytes = excess_bytes;
            notices.raise(Subject::PeakExcess(excess_bytes), || Notice::PostTargetsOverBudget { excess_bytes });
        }
        Some(steps.input().clone())
    }

    /// The texture that graphs are to draw their glow into, if the frame of the latest input has any.
    pub(crate) fn glow(&self) -> Option<&wgpu::TextureView> {
        self.steps.as_ref()?.glow().filter(|_| self.has_glow)
    }

    /// Runs the passes from the input into the frame, or with `is_layer` lays their result over it. Returns how many
    /// render passes that took.
    pub(crate) fn encode(&self, encoder: &mut wgpu::CommandEncoder, frame: &wgpu::TextureView, is_layer: bool) -> u64 {
        let Some(steps) = &self.steps else { return 0 };
        let Some(programs) = &self.programs else { return 0 };
        steps.encode(encoder, programs, frame, is_layer, self.has_glow)
    }
}
