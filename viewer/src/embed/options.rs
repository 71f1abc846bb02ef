//! What a host says once, and what it says for each frame.

#[cfg(feature = "quic")]
use emberline_proto::v1;

#[cfg(feature = "quic")]
use crate::net::LinkOptions;
use crate::scene::Camera;

/// What to see of a stage, and how to stay connected.
#[cfg(feature = "quic")]
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The view's layers, range, light and fog. Each frame supplies the camera.
    pub view: v1::SetView,
    /// Whether to reconnect, and where to cache assets on disk.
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
