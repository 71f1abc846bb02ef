//! A Bevy game with no window. It reads a command from each line of its input, and answers each with a line of its state.

mod cpu_time;
mod scene;

use std::collections::BTreeMap;
use std::path::PathBuf;

use bevy::app::PluginsState;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::renderer::RenderDevice;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use emberline_bevy::prelude::*;
use serde::{Deserialize, Serialize};

use self::scene::{Canvas, Edit};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Command {
    /// Runs frames until one has been saved to this file.
    Picture(PathBuf),
    /// Runs this many frames.
    Frames(u32),
    Edit(Edit),
}

#[derive(Serialize)]
struct State {
    is_ready: bool,
    has_failed: bool,
    trouble: Option<String>,
    /// The name and position of each sound that has come due.
    cues: Vec<(String, [f32; 3])>,
    /// The position of each light that effects give.
    lights: Vec<[f32; 3]>,
    /// The bytes of the GPU's memory that are allocated under each of the plug-in's labels.
    gpu_bytes: BTreeMap<String, u64>,
    /// The CPU time of each of the plug-in's systems so far.
    cpu_seconds: BTreeMap<&'static str, f64>,
}

#[derive(Default, Resource)]
struct Heard(Vec<(String, [f32; 3])>);

fn main() -> Result {
    let mut app = start();
    for line in std::io::stdin().lines() {
        match serde_json::from_str(&line?)? {
            Command::Picture(path) => save_picture(&mut app, path)?,
            Command::Frames(count) => (0..count).try_for_each(|_| update(&mut app))?,
            Command::Edit(edit) => edit.apply(app.world_mut())?,
        }
        println!("{}", serde_json::to_string(&state(app.world_mut()))?);
    }
    Ok(())
}

fn start() -> App {
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        // This is for Bevy's own pipelines, so that no picture lacks a wall.
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .set(LogPlugin { filter: "warn,emberline_bevy=debug".into(), custom_layer: cpu_time::layer, ..default() })
        .disable::<WinitPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, EmberlinePlugin)).init_resource::<Heard>().add_systems(Update, hear);
    while app.plugins_state() == PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();
    app
}

fn hear(mut cues: MessageReader<SoundCue>, mut heard: ResMut<Heard>) {
    heard.0.extend(cues.read().map(|cue| (cue.sound.clone(), cue.position.into())));
}

/// Runs one frame. Bevy asks to exit after any error of the GPU, and that fails the test.
fn update(app: &mut App) -> Result {
    app.update();
    app.should_exit().map_or(Ok(()), |exit| Err(format!("Bevy has stopped: {exit:?}").into()))
}

fn save_picture(app: &mut App, path: PathBuf) -> Result {
    let (sender, pictures) = std::sync::mpsc::channel();
    let canvas = app.world().resource::<Canvas>().0.clone();
    let send = move |captured: On<ScreenshotCaptured>| sender.send(captured.image.clone()).unwrap();
    app.world_mut().spawn(Screenshot::image(canvas)).observe(send);
    loop {
        update(app)?;
        if let Ok(picture) = pictures.try_recv() {
            return Ok(picture.try_into_dynamic()?.to_rgb8().save(path)?);
        }
    }
}

fn state(world: &mut World) -> State {
    let mut lights = world.query_filtered::<&GlobalTransform, (With<EffectLight>, With<PointLight>)>();
    let viewer = world.query::<&EmberlineViewer>().iter(world).next();
    State {
        is_ready: viewer.is_some_and(EmberlineViewer::is_ready),
        has_failed: viewer.is_some_and(EmberlineViewer::has_failed),
        trouble: viewer.and_then(EmberlineViewer::trouble).map(str::to_owned),
        cues: world.resource::<Heard>().0.clone(),
        lights: lights.iter(world).map(|light| light.translation().into()).collect(),
        gpu_bytes: gpu_bytes(world.resource()),
        cpu_seconds: cpu_time::seconds_by_span(),
    }
}

fn gpu_bytes(device: &RenderDevice) -> BTreeMap<String, u64> {
    let mut bytes = BTreeMap::new();
    let allocations =
        device.wgpu_device().generate_allocator_report().into_iter().flat_map(|report| report.allocations);
    for allocation in allocations.filter(|allocation| allocation.name.starts_with("emberline")) {
        *bytes.entry(allocation.name).or_default() += allocation.size;
    }
    bytes
}
