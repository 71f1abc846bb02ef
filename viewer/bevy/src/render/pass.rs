//! Draws a camera's transparent phase: its meshes as Bevy would, and each stretch of effects between them in the layer.
//!
//! # How it works
//! Bevy has sorted the effects' draws among its own meshes, but its pass draws a whole phase into one target. So a phase
//! that has effects is taken away while that pass runs, and is drawn here in parts:
//!
//! ```text
//! items      water   smoke  fire  sparks   glass  glass   mist
//! target     Bevy's  └─── the layer ───┘   └─ Bevy's ─┘   the layer
//! ```

use std::ops::Range;

use bevy::camera::{MainPassResolutionOverride, Viewport};
use bevy::core_pipeline::core_3d::Transparent3d;
use bevy::core_pipeline::oit::OrderIndependentTransparencySettings;
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_phase::{DrawFunctions, SortedRenderPhase, TrackedRenderPass, ViewSortedRenderPhases};
use bevy::render::render_resource::*;
use bevy::render::renderer::{CurrentView, RenderContext, ViewQuery};
use bevy::render::view::{ExtractedView, ViewDepthTexture, ViewTarget};

use super::GpuViewer;
use super::calls::{Call, PlaceOfCall};
use super::conversion::{Conversion, Conversions};
use super::layer::Layer;

/// Each stretch costs three passes over the picture. Past this many, the furthest are drawn as one, over their meshes.
const STRETCHES_MAX: usize = 16;

/// The end of some effects that have no mesh between them.
#[derive(Clone, Copy)]
struct Stretch {
    /// The number of the phase's items up to there.
    items_end: usize,
    /// The number of the viewer's calls up to there.
    calls_end: usize,
}

/// Order-independent transparency sorts nothing, so such a camera's phase is left to Bevy.
pub(super) fn take_phase(
    view: Res<CurrentView>,
    mut viewers: Query<(&mut GpuViewer, &ExtractedView), Without<OrderIndependentTransparencySettings>>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>,
) {
    if let Ok((mut viewer, view)) = viewers.get_mut(view.0)
        && viewer.layer.is_some()
    {
        viewer.phase = phases.remove(&view.retained_view_entity);
    }
}

/// Bevy keeps a phase's meshes from frame to frame, so it must have the phase back.
pub(super) fn return_phase(
    view: Res<CurrentView>,
    mut viewers: Query<(&mut GpuViewer, &ExtractedView)>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>,
) {
    if let Ok((mut viewer, view)) = viewers.get_mut(view.0)
        && let Some(phase) = viewer.phase.take()
    {
        phases.insert(view.retained_view_entity, phase);
    }
}

pub(super) fn draw_phase(
    world: &World,
    view: ViewQuery<(
        &GpuViewer,
        &ExtractedCamera,
        &ViewTarget,
        &ViewDepthTexture,
        Option<&MainPassResolutionOverride>,
    )>,
    mut context: RenderContext,
) {
    let _span = debug_span!("draw_phase").entered();
    let entity = view.entity();
    let (viewer, camera, target, depth, resolution) = view.into_inner();
    let (Some(layer), Some(conversions)) = (&viewer.layer, &viewer.conversions) else { return };
    let viewport = Viewport::from_viewport_and_override(camera.viewport.as_ref(), resolution);
    let painter = Painter { viewer, layer, conversions, target, depth, viewport };
    let Some(phase) = &viewer.phase else { return painter.draw_effects(&mut context, &viewer.calls) };

    let mut drawn = Stretch { items_end: 0, calls_end: 0 };
    for stretch in stretches(world, phase) {
        let items = drawn.items_end..stretch.items_end;
        let calls = &viewer.calls[drawn.calls_end..stretch.calls_end];
        if items.len() > calls.len() {
            painter.draw_meshes(&mut context, world, entity, phase, items);
        }
        painter.draw_effects(&mut context, calls);
        drawn = stretch;
    }
    if drawn.items_end < phase.items.len() {
        painter.draw_meshes(&mut context, world, entity, phase, drawn.items_end..phase.items.len());
    }
}

/// The stretches of effects in a sorted phase, the furthest first.
fn stretches(world: &World, phase: &SortedRenderPhase<Transparent3d>) -> Vec<Stretch> {
    let place_of_call = world.resource::<DrawFunctions<Transparent3d>>().read().id::<PlaceOfCall>();
    let places = phase.items.values().enumerate().filter(|(_, item)| item.draw_function == place_of_call);
    let mut stretches = Vec::<Stretch>::new();
    for (call, (item, _)) in places.enumerate() {
        // A call that directly follows a stretch lengthens it.
        stretches.pop_if(|last| last.items_end == item);
        stretches.push(Stretch { items_end: item + 1, calls_end: call + 1 });
    }
    stretches.drain(..stretches.len().saturating_sub(STRETCHES_MAX));
    stretches
}

/// All that the passes of one camera's frame share.
struct Painter<'a> {
    viewer: &'a GpuViewer,
    layer: &'a Layer,
    conversions: &'a Conversions,
    target: &'a ViewTarget,
    depth: &'a ViewDepthTexture,
    viewport: Option<Viewport>,
}

impl Painter<'_> {
    fn draw_meshes(
        &self,
        context: &mut RenderContext,
        world: &World,
        view: Entity,
        phase: &SortedRenderPhase<Transparent3d>,
        items: Range<usize>,
    ) {
        let mut pass = self.begin(context, "emberline_meshes", self.target.get_color_attachment(), Some(self.depth));
        if let Err(error) = phase.render_range(&mut pass, world, view, items) {
            error!("cannot draw the transparent phase: {error}");
        }
    }

    fn draw_effects(&self, context: &mut RenderContext, calls: &[Call]) {
        let Layer { before, encoding_group, decoding_group, .. } = self.layer;
        // With MSAA, the main texture is the one that each pass resolves into.
        copy(context, self.target.main_texture(), &before.texture);
        self.convert(context, &self.conversions.encoding, encoding_group, self.canvas());

        // A pass cannot read what it draws into, so a new one begins wherever a copy is due.
        let first_to_read_depth = calls.iter().position(|call| call.reads_depth);
        let first_to_read_color = calls.iter().position(|call| call.reads_color);
        let copies_depth = |index| Some(index) == first_to_read_depth;
        let copies_color = |index: usize| Some(index) == first_to_read_color || calls[index].copies_color;
        let mut start = 0;
        while start < calls.len() {
            if copies_depth(start) {
                copy(context, &self.depth.texture, &self.layer.depth_copy.texture);
            }
            if copies_color(start) {
                self.copy_canvas(context);
            }
            let next_copy = (start + 1..calls.len()).find(|&index| copies_depth(index) || copies_color(index));
            let end = next_copy.unwrap_or(calls.len());
            let mut pass = self.begin(context, "emberline_effects", self.canvas(), Some(self.depth));
            for call in &calls[start..end] {
                self.viewer.draw(call, self.layer, &mut pass);
            }
            start = end;
        }
        self.convert(context, &self.conversions.decoding, decoding_group, self.target.get_color_attachment());
    }

    fn convert(
        &self,
        context: &mut RenderContext,
        conversion: &Conversion,
        group: &BindGroup,
        color: RenderPassColorAttachment<'_>,
    ) {
        let mut pass = self.begin(context, "emberline_conversion", color, None);
        pass.set_render_pipeline(&conversion.pipeline);
        pass.set_bind_group(0, group, &[]);
        pass.draw(0..3, 0..1);
    }

    fn copy_canvas(&self, context: &mut RenderContext) {
        let Layer { canvas, color_copy, .. } = self.layer;
        if canvas.texture.sample_count() == 1 {
            return copy(context, &canvas.texture, &color_copy.texture);
        }
        // Samples are resolved by the end of a pass, even of an empty one.
        let resolving = RenderPassColorAttachment { resolve_target: Some(&color_copy.default_view), ..self.canvas() };
        self.begin(context, "emberline_resolve", resolving, None);
    }

    fn canvas(&self) -> RenderPassColorAttachment<'_> {
        let ops = Operations { load: LoadOp::Load, store: StoreOp::Store };
        RenderPassColorAttachment {
            view: &self.layer.canvas.default_view,
            depth_slice: None,
            resolve_target: None,
            ops,
        }
    }

    fn begin<'p>(
        &self,
        context: &'p mut RenderContext,
        label: &str,
        color: RenderPassColorAttachment<'_>,
        depth: Option<&ViewDepthTexture>,
    ) -> TrackedRenderPass<'p> {
        let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
            label: Some(label),
            color_attachments: &[Some(color)],
            depth_stencil_attachment: depth.map(|depth| depth.get_attachment(StoreOp::Store)),
            ..default()
        });
        if let Some(viewport) = &self.viewport {
            pass.set_camera_viewport(viewport);
        }
        pass
    }
}

fn copy(context: &mut RenderContext, from: &Texture, to: &Texture) {
    context.command_encoder().copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), to.size());
}
