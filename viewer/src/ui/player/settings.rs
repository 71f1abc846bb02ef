//! The settings that a player starts with.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use emberline_proto::v1::SetView;

use crate::playback::PlaybackOptions;
use crate::render::{Path, PostPass, Probes};
use crate::scene::Orbit;

/// How a player views a stage.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Where particles become quads.
    pub path: Path,
    /// The picture's width and height in pixels, at the start.
    pub size: [u32; 2],
    /// Where the camera starts. With `None` it looks for the action.
    pub orbit: Option<Orbit>,
    /// The owner that the camera starts by following.
    pub follow: Option<u64>,
    /// The view's layers, range and overrides. The player supplies its camera.
    pub view: SetView,
    /// A gamma-encoded colour to show in place of the sky and the level ground.
    pub background: Option<[f32; 3]>,
    /// The passes over the finished scene.
    pub chain: Vec<PostPass>,
    /// Which probes are on.
    pub probes: Probes,
    /// Whether sound is off.
    pub is_muted: bool,
    /// Where and how a recording, or a stage's past, begins to play.
    pub playback: PlaybackOptions,
    /// How long to run. With `None` the run goes on until the stage, the recording or the user ends it.
    pub duration: Option<Duration>,
    /// A flag that ends the run when it is set.
    pub stop: Arc<AtomicBool>,
    /// A console shows this text as a warning, while there is any. Another thread may change it.
    pub warning: Arc<Mutex<String>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            path: Path::default(),
            size: [1280, 720],
            orbit: None,
            follow: None,
            view: SetView::default(),
            background: None,
            chain: Vec::new(),
            probes: Probes::default(),
            is_muted: false,
            playback: PlaybackOptions::default(),
            duration: None,
            stop: Arc::default(),
            warning: Arc::default(),
        }
    }
}
