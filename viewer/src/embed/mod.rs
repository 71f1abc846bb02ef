//! Effects inside a game. [`Effects`] draws them into the game's own wgpu frame; [`Vertices`] gives them to a game with
//! another renderer as triangles, and needs only the feature `quic`.
//!
//! Both connect by themselves, on a thread of their own, and again whenever the connection is lost. No call waits for the
//! network. The examples `wgpu-host` and `own-renderer` show one each.

#[cfg(feature = "gpu")]
mod effects;
mod fetches;
mod follower;
mod vertices;

pub use emberline_lane::{Blend, Draw, UploadVertex};
pub use emberline_proto::AssetHash;
pub use glam::{DVec3, Quat};

#[cfg(feature = "gpu")]
pub use self::effects::Effects;
pub use self::vertices::Vertices;
use crate::{Camera, LinkOptions};

/// What to see of a stage, and how to stay connected.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The layers, range, light and fog. Each frame supplies the camera.
    pub view: emberline_proto::v1::SetView,
    /// Reconnecting, and the disk cache.
    pub link: LinkOptions,
}

/// What one of the host's frames shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    /// The host's camera.
    pub camera: Camera,
    /// The moment to draw, on the clock that the game server sends with its events. It may be up to 256 frames behind the
    /// stream and 3 ticks ahead, and does not go back. With `None`, or a game server that sends no clock, it is the latest
    /// moment that plays smoothly.
    pub game_time: Option<f64>,
}
