//! The groups of flags that the commands that draw take.

mod camera;
mod connection;
mod orbit;
mod picture;
mod playback;
mod post;
mod run;

pub use self::camera::CameraFlags;
pub use self::connection::ConnectionFlags;
pub use self::orbit::OrbitFlags;
pub use self::picture::{PictureFlags, aspect_of, parse_size};
pub use self::playback::{PlaybackFlags, parse_speed};
pub use self::post::PostFlags;
pub use self::run::RunFlags;
