//! What an engine says once, and what it says of a pose or a play.

use std::sync::Arc;

use emberline_viewer::DiskCache;
use emberline_viewer::embed::{DQuat, DVec3, LocalPlay, Options, Quat, Vec4, v1};

use crate::arguments::{EmberlineViewerText, require};
use crate::result::Failure;

/// The size that a disk cache is kept within, which is the native viewer's default.
const CACHE_BYTES_MAX: u64 = 512 << 20;

/// What a viewer sees of a stage, and what it keeps.
#[repr(C)]
pub struct EmberlineViewerOptions {
    /// A bit for each layer that the viewer sees beside layer 0.
    pub layers: u64,
    /// What multiplies each effect's range; 0 stands for 1.
    pub range_scale: f32,
    /// Whether frames have the files of sounds, and commands to play them.
    pub has_speakers: bool,
    /// A folder that keeps up to 512 MiB of textures, models and variants between runs, or null for none.
    pub cache_folder: EmberlineViewerText,
}

impl EmberlineViewerOptions {
    pub(crate) fn to_options(&self) -> Result<Options, Failure> {
        let folder = self.cache_folder.read_optional("cache_folder")?;
        let mut options = Options::default();
        options.view = view_settings(self.layers, self.range_scale)?;
        options.link.cache = folder.map(|folder| Arc::new(DiskCache::new(folder.into(), CACHE_BYTES_MAX)));
        Ok(options)
    }
}

pub(crate) fn view_settings(layers: u64, range_scale: f32) -> Result<v1::SetView, Failure> {
    require(range_scale.is_finite() && range_scale >= 0.0, "range_scale must be finite, and not negative")?;
    Ok(v1::SetView { layers, range_scale, ..v1::SetView::default() })
}

/// Where something is in the world.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct EmberlineViewerPose {
    /// The position.
    pub position: [f64; 3],
    /// The rotation, as a quaternion's x, y, z and w. All zeros is no rotation.
    pub rotation: [f32; 4],
}

impl EmberlineViewerPose {
    pub(crate) fn read(&self) -> Result<(DVec3, Quat), Failure> {
        let position = DVec3::from(self.position);
        let rotation = Vec4::from(self.rotation);
        require(position.is_finite() && rotation.is_finite(), "a position and a rotation must be finite")?;
        Ok((position, Quat::from_vec4(rotation.normalize_or(Vec4::W))))
    }

    pub(crate) fn read_precisely(&self) -> Result<(DVec3, DQuat), Failure> {
        let (position, rotation) = self.read()?;
        Ok((position, rotation.as_dquat()))
    }
}

/// A play that the engine starts by itself.
#[repr(C)]
pub struct EmberlineViewerPlay {
    /// The name of an effect that the game server has preloaded.
    pub effect: EmberlineViewerText,
    /// The key that the game server will repeat in its spawn. It must not be 0, nor that of any other recent spawn.
    pub key: u64,
    /// Where the effect plays.
    pub pose: EmberlineViewerPose,
    /// A scale that the effect was preloaded at; 0 stands for 1.
    pub scale: f32,
    /// The tint and the opacity that the game server will give its spawn; all zeros stands for white.
    pub tint: [f32; 4],
}

impl EmberlineViewerPlay {
    pub(crate) fn read(&self) -> Result<LocalPlay<'_>, Failure> {
        let (position, rotation) = self.pose.read_precisely()?;
        let mut play = LocalPlay { rotation, ..LocalPlay::new(self.effect.read("effect")?, self.key, position) };
        if self.scale != 0.0 {
            play.scale = self.scale;
        }
        if self.tint != [0.0; 4] {
            play.tint = self.tint.into();
        }
        Ok(play)
    }
}
