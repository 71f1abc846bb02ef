//! The render world's half: it takes each viewer's frame, and draws it among the camera's transparent meshes.

mod buffers;
mod calls;
mod conversion;
mod layer;
mod pass;
mod pipelines;
mod textures;

use bevy::core_pipeline::core_3d::{Transparent3d, main_transparent_pass_3d};
use bevy::core_pipeline::oit::resolve::node::oit_resolve;
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::prelude::*;
use bevy::render::render_phase::{DrawFunctions, SortedRenderPhase};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::sync_component::{SyncComponent, SyncComponentPlugin};
use bevy::render::sync_world::RenderEntity;
use bevy::render::{MainWorld, Render, RenderApp, RenderStartup, RenderSystems};
use emberline_viewer::embed::Change;

use self::buffers::Buffers;
use self::calls::{Call, PlaceOfCall};
use self::conversion::Conversions;
use self::layer::Layer;
use self::pipelines::Pipelines;
use self::textures::Textures;
use crate::frame::Frame;
use crate::viewer::EmberlineViewer;

pub(crate) struct EffectsRenderPlugin;

impl Plugin for EffectsRenderPlugin {
    fn build(&self, app: &mut App) {
        let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
        let prepare = (
            (upload_frames, layer::allow_depth_copies).in_set(RenderSystems::PrepareViews),
            calls::queue_calls.in_set(RenderSystems::Queue),
            layer::prepare_layers.in_set(RenderSystems::PrepareBindGroups),
        );
        let passes = (
            pass::take_phase.before(main_transparent_pass_3d),
            (pass::draw_phase, pass::return_phase).chain().after(main_transparent_pass_3d).before(oit_resolve),
        );
        render_app
            .add_systems(RenderStartup, drop_gpu_viewers)
            .add_systems(ExtractSchedule, extract_frames)
            .add_systems(Render, prepare)
            .add_systems(Core3d, passes.in_set(Core3dSystems::MainPass));
        app.add_plugins(SyncComponentPlugin::<EmberlineViewer>::default());
    }

    fn finish(&self, app: &mut App) {
        let Some(render_app) = app.get_sub_app(RenderApp) else { return };
        render_app.world().resource::<DrawFunctions<Transparent3d>>().write().add(PlaceOfCall);
    }
}

/// All that one viewer holds on the GPU. It is a component of its camera in the render world.
#[derive(Component)]
pub struct GpuViewer {
    frame: Frame,
    textures: Textures,
    pipelines: Pipelines,
    buffers: Buffers,
    /// The frame's draws whose pipelines are ready, in drawing order.
    calls: Vec<Call>,
    /// `None` in a frame that has nothing to draw.
    layer: Option<Layer>,
    /// `None` until something is first drawn.
    conversions: Option<Conversions>,
    /// The camera's transparent phase, while it is being drawn here.
    phase: Option<SortedRenderPhase<Transparent3d>>,
}

impl SyncComponent for EmberlineViewer {
    type Target = GpuViewer;
}

impl GpuViewer {
    fn new(device: &RenderDevice, frame: Frame) -> Self {
        Self {
            frame,
            textures: default(),
            pipelines: default(),
            buffers: Buffers::new(device),
            calls: Vec::new(),
            layer: None,
            conversions: None,
            phase: None,
        }
    }
}

/// Bevy starts its renderer again after it has lost a device, and nothing of the old one may be used then.
fn drop_gpu_viewers(mut commands: Commands, viewers: Query<Entity, With<GpuViewer>>) {
    for camera in &viewers {
        commands.entity(camera).remove::<GpuViewer>();
    }
}

/// Swaps each viewer's new frame for the one that has been drawn, which copies nothing.
fn extract_frames(
    mut commands: Commands,
    mut main_world: ResMut<MainWorld>,
    mut gpu_viewers: Query<&mut GpuViewer>,
    device: Res<RenderDevice>,
) {
    let _span = debug_span!("extract_frames").entered();
    for (camera, mut viewer) in main_world.query::<(RenderEntity, &mut EmberlineViewer)>().iter_mut(&mut main_world) {
        if viewer.is_new {
            viewer.is_new = false;
            commands.entity(camera).insert(GpuViewer::new(&device, std::mem::take(&mut viewer.frame)));
        } else if let Ok(mut gpu_viewer) = gpu_viewers.get_mut(camera) {
            viewer.is_drawn = gpu_viewer.frame.is_whole && gpu_viewer.calls.len() == gpu_viewer.frame.batches.len();
            std::mem::swap(&mut gpu_viewer.frame, &mut viewer.frame);
        } else {
            viewer.start_over();
        }
    }
}

/// Makes and drops textures and programs as each frame says, and writes its buffers.
fn upload_frames(mut viewers: Query<&mut GpuViewer>, device: Res<RenderDevice>, queue: Res<RenderQueue>) {
    let _span = debug_span!("upload_frames").entered();
    for viewer in &mut viewers {
        let GpuViewer { frame, textures, pipelines, buffers, calls, layer, .. } = viewer.into_inner();
        calls.clear();
        *layer = None;
        for change in frame.changes.drain(..) {
            match change {
                Change::AddTexture(id, picture) => textures.add(&device, &queue, id, &picture),
                Change::RemoveTexture(id) => textures.remove(id),
                Change::AddProgram(id, program) => pipelines.add_program(id, program),
                Change::RemoveProgram(id) => pipelines.remove_program(id),
            }
        }
        if !frame.batches.is_empty() {
            buffers.write(&device, &queue, frame);
        }
    }
}
