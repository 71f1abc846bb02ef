//! What the tests drive a stage with, and read its results by.

mod assertions;
mod events;
mod libraries;
mod pair;
mod projected;
mod view;

pub use self::assertions::{assert_close, assert_fills, assert_near, assert_refusal};
pub use self::events::{attached, coasting, rotation_about_y, set_parameter, soft_ground, spawn, terrain_of, yawed};
pub use self::libraries::{emitter_library, library_of};
pub use self::pair::{Pair, apply_all, apply_or_panic};
pub use self::projected::{DrawOrder, area, laid_rows, uv};
pub use self::view::{View, camera_or_everything};

/// The length of a tick at the default rate.
pub const TICK_SECONDS: f64 = 1.0 / 60.0;
