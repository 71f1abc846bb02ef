//! Makes a draw call of each batch, and gives it a place among the camera's transparent meshes.

use std::ops::Range;

use bevy::core_pipeline::core_3d::{Transparent3d, TransparentSortingInfo3d};
use bevy::ecs::entity::{EntityGeneration, EntityIndex};
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_phase::{
    Draw, DrawError, DrawFunctions, PhaseItemExtraIndex, TrackedRenderPass, ViewSortedRenderPhases,
};
use bevy::render::render_resource::{BindGroup, CachedRenderPipelineId, IndexFormat, RenderPipeline};
use bevy::render::renderer::RenderDevice;
use bevy::render::sync_world::MainEntity;
use bevy::render::view::ExtractedView;
use emberline_viewer::embed::{Blend, Layout};

use super::GpuViewer;
use super::layer::{self, Layer, Target};

/// One batch, ready to draw.
pub(super) struct Call {
    pipeline: RenderPipeline,
    textures: BindGroup,
    layout: Layout,
    indices: Range<u32>,
    uniforms_offset: u32,
    sort_key: f32,
    /// Whether it reads the depth of what is behind it.
    pub(super) reads_depth: bool,
    /// Whether it is heat haze, which reads the colour of what is behind it.
    pub(super) reads_color: bool,
    /// Whether it wants a fresh copy of that colour.
    pub(super) copies_color: bool,
}

impl GpuViewer {
    /// Lists the frame's batches that can be drawn.
    fn make_calls(&mut self, device: &RenderDevice, target: Target) {
        for (index, batch) in self.frame.batches.iter().enumerate() {
            let bindings = &self.frame.textures[batch.textures.start as usize..batch.textures.end as usize];
            let layouts = || {
                let textures = self.textures.layout(device, bindings.len()).clone();
                [layer::layout(device, target), self.buffers.draw_layout.clone(), textures]
            };
            let Some(pipeline) = self.pipelines.get(device, batch, target, layouts) else { continue };
            let Some(textures) = self.textures.group(device, bindings) else { continue };
            self.calls.push(Call {
                pipeline,
                textures,
                layout: batch.layout,
                indices: batch.indices.clone(),
                uniforms_offset: self.buffers.draw_offsets[index],
                sort_key: self.frame.sort_keys[index],
                reads_depth: batch.reads_depth,
                reads_color: batch.blend == Blend::Distort,
                copies_color: batch.copies_color,
            });
        }
    }

    pub(super) fn draw<'w>(&'w self, call: &'w Call, layer: &'w Layer, pass: &mut TrackedRenderPass<'w>) {
        pass.set_render_pipeline(&call.pipeline);
        pass.set_bind_group(0, &layer.effects_group, &[]);
        pass.set_bind_group(1, &self.buffers.draw_group, &[call.uniforms_offset]);
        pass.set_bind_group(2, &call.textures, &[]);
        pass.set_vertex_buffer(0, self.buffers.vertices(call.layout).slice(..));
        pass.set_index_buffer(self.buffers.indices().slice(..), IndexFormat::Uint32);
        pass.draw_indexed(call.indices.clone(), 0, 0..1);
    }
}

/// Adds an item to each camera's transparent phase for each of its calls.
pub(super) fn queue_calls(
    mut viewers: Query<(Entity, &mut GpuViewer, &ExtractedView, &ExtractedCamera, &Msaa)>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>,
    draw_functions: Res<DrawFunctions<Transparent3d>>,
    device: Res<RenderDevice>,
) {
    let _span = debug_span!("queue_calls").entered();
    let draw_function = draw_functions.read().id::<PlaceOfCall>();
    for (entity, mut viewer, view, camera, msaa) in &mut viewers {
        let Some(phase) = phases.get_mut(&view.retained_view_entity) else { continue };
        viewer.make_calls(&device, Target::of(view, camera, *msaa));

        // Bevy sorts by a centre's distance plus a bias. The eye's distance is 0, which leaves the call's own key.
        let eye = view.world_from_view.translation();
        for (index, call) in viewer.calls.iter().enumerate() {
            phase.add_transient(Transparent3d {
                sorting_info: TransparentSortingInfo3d::Sorted { mesh_center: eye, depth_bias: call.sort_key },
                distance: call.sort_key,
                // Only a draw function reads this, and `PlaceOfCall` draws nothing.
                pipeline: CachedRenderPipelineId::INVALID,
                entity: (entity, name_of_call(index)),
                draw_function,
                batch_range: 0..1,
                extra_index: PhaseItemExtraIndex::None,
                indexed: true,
            });
        }
    }
}

/// A phase holds one item for each entity, so each call needs a name that no mesh has. This is an entity with the call's
/// index, in the last of the 2³² generations.
fn name_of_call(index: usize) -> MainEntity {
    let index = EntityIndex::from_raw_u32(index as u32).expect("a frame has far fewer than 2³² draws");
    Entity::from_index_and_generation(index, EntityGeneration::from_bits(u32::MAX)).into()
}

/// The draw function of the items that [`queue_calls`] adds. They only mark where the calls go, since `pass` draws those.
pub(super) struct PlaceOfCall;

impl Draw<Transparent3d> for PlaceOfCall {
    fn draw<'w>(
        &mut self,
        _: &'w World,
        _: &mut TrackedRenderPass<'w>,
        _: Entity,
        _: &Transparent3d,
    ) -> Result<(), DrawError> {
        Ok(())
    }
}
