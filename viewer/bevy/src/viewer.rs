//! A camera's connection to a stage, and the system that asks it for each frame.

use bevy::camera::{CameraMainTextureUsages, CompositingSpace, Hdr};
use bevy::ecs::query::QueryData;
use bevy::platform::cell::SyncCell;
use bevy::prelude::*;
use bevy::render::render_resource::TextureUsages;
use emberline_viewer::embed::{self, HostView, Options, Output, Shot, Vertices, v1};
use emberline_viewer::{Error, HostDepth};

use crate::frame::Frame;
use crate::pose::pose_of;

/// As many lights as the native viewer shades with.
const DEFAULT_LIGHTS_MAX: usize = 32;

/// Shows a stage's effects through the perspective 3D camera that has this component.
///
/// It connects, and reconnects, on a thread of its own. Removing it, or despawning the camera, closes the connection
/// and frees its textures, buffers, pipelines and lights.
#[derive(Component)]
#[require(Camera3d)]
pub struct EmberlineViewer {
    /// The moment to draw, on the clock that the game server sends with its events. With `None`, the default, it is the
    /// latest moment that plays smoothly.
    pub game_time: Option<f64>,
    /// The most [`EffectLight`](crate::EffectLight)s that it spawns. It is 32 by default.
    pub lights_max: usize,
    stage: SyncCell<Vertices>,
    trouble: Option<String>,
    /// Whether the render world drew all of the last frame that it had, and that frame lacked nothing.
    pub(crate) is_drawn: bool,
    /// Whether an error has stopped it for good.
    has_failed: bool,
    /// Whether the render world has been given nothing of this connection yet.
    pub(crate) is_new: bool,
    pub(crate) frame: Frame,
    pub(crate) lights: Vec<embed::PointLight>,
    pub(crate) cues: Vec<v1::Cue>,
}

impl EmberlineViewer {
    /// Starts to follow the stage at `url`, and returns at once. It fails if the address is malformed.
    pub fn connect(url: &str) -> Result<Self, Error> {
        Self::connect_with(url, Options::default())
    }

    /// Does as [`Self::connect`] does, with the view's layers, range, light and fog, or a cache on disk.
    pub fn connect_with(url: &str, options: Options) -> Result<Self, Error> {
        Ok(Self {
            game_time: None,
            lights_max: DEFAULT_LIGHTS_MAX,
            stage: SyncCell::new(Vertices::connect(url, options)?),
            trouble: None,
            is_drawn: false,
            has_failed: false,
            is_new: true,
            frame: Frame::default(),
            lights: Vec::new(),
            cues: Vec::new(),
        })
    }

    /// Why nothing new is showing, for people; `None` while all is well.
    pub fn trouble(&self) -> Option<&str> {
        self.trouble.as_deref()
    }

    /// Whether all that is in view is being drawn: the stage and its textures have come, and its pipelines are compiled.
    pub fn is_ready(&self) -> bool {
        self.is_drawn
    }

    /// Whether an error that reconnecting cannot mend, such as a refused token, has stopped it. [`Self::trouble`] has
    /// the cause. Insert a new viewer to try again.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    pub(crate) fn stage(&mut self) -> &mut Vertices {
        self.stage.get()
    }

    /// Has every texture and program come again, for a render world that has lost them.
    pub(crate) fn start_over(&mut self) {
        self.stage().forget_resources();
        self.frame = Frame::default();
        self.is_new = true;
    }

    /// Makes one frame's draws, lights and cues.
    fn advance(&mut self, camera: emberline_viewer::Camera, view: &HostView) -> Result<(), Error> {
        let stage = self.stage.get();
        let list = stage.draw_list(Shot { camera, game_time: self.game_time }, view)?;
        self.frame.fill(&list, &camera);
        self.lights.extend_from_slice(list.lights);
        self.cues.extend_from_slice(stage.sounds());
        self.frame.is_whole = stage.is_ready();
        for notice in stage.take_notices() {
            warn!("{notice}");
        }
        let trouble = stage.trouble().map(str::to_owned);
        self.set_trouble(trouble);
        Ok(())
    }

    fn set_trouble(&mut self, trouble: Option<String>) {
        if trouble != self.trouble
            && let Some(trouble) = &trouble
        {
            info!("{trouble}");
        }
        self.trouble = trouble;
    }
}

/// What decides how a camera's effects are drawn.
#[derive(QueryData)]
pub(crate) struct HostCamera {
    camera: &'static Camera,
    projection: &'static Projection,
    transform: &'static GlobalTransform,
    color_usages: &'static CameraMainTextureUsages,
    compositing_space: Option<&'static CompositingSpace>,
    is_hdr: Has<Hdr>,
}

impl HostCameraItem<'_, '_> {
    /// The camera as the viewer takes it, or why effects cannot be drawn through it.
    fn describe(&self) -> Result<(emberline_viewer::Camera, HostView), &'static str> {
        let Projection::Perspective(perspective) = self.projection else {
            return Err("effects need a camera with Projection::Perspective");
        };
        if self.compositing_space.is_some_and(|&space| space != CompositingSpace::Linear) {
            return Err("effects need a camera with no CompositingSpace, or CompositingSpace::Linear");
        }
        if !self.color_usages.0.contains(TextureUsages::COPY_SRC) {
            return Err("effects need a camera whose CameraMainTextureUsages has COPY_SRC, as it does by default");
        }
        let (position, rotation) = pose_of(self.transform);
        let camera = emberline_viewer::Camera { position, rotation, fov_y: perspective.fov, far: perspective.far };
        let projection = embed::Mat4::from_cols_array(&self.camera.clip_from_view().to_cols_array());
        let view = HostView {
            aspect: perspective.aspect_ratio,
            view_projection: projection * embed::Mat4::from_quat(rotation.inverse()),
            // Bevy's projection has no far plane. Its `far` only culls.
            depth: HostDepth { near: perspective.near, far: f32::INFINITY, reversed: true },
            output: if self.is_hdr { Output::GammaHdr } else { Output::Gamma },
            has_depth_copy: true,
            has_color_copy: true,
            // One of the game's meshes may lie between any two draws.
            merges: false,
        };
        Ok((camera, view))
    }
}

/// Makes each viewer's frame. A camera that is not active has one too, so that its connection keeps up.
pub(crate) fn advance_viewers(mut viewers: Query<(&mut EmberlineViewer, HostCamera)>) {
    let _span = debug_span!("advance_viewers").entered();
    for (mut viewer, host) in &mut viewers {
        viewer.frame.clear_draws();
        viewer.lights.clear();
        // Until its target has a size, a camera has no projection either.
        if viewer.has_failed || host.camera.physical_viewport_size().is_none() {
            continue;
        }
        match host.describe() {
            Ok((camera, view)) => {
                if let Err(error) = viewer.advance(camera, &view) {
                    error!("effects have stopped: {error}");
                    viewer.trouble = Some(error.to_string());
                    viewer.has_failed = true;
                }
            }
            Err(cause) => viewer.set_trouble(Some(cause.to_owned())),
        }
    }
}
