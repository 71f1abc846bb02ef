//! What a person watches a stage with. Each module uses only those after it.
//!
//! | module | job |
//! | --- | --- |
//! | `native` | the window and the headless front end, which do the input and output |
//! | `console` | keys, the pointer, and what the overlays say; the window and the browser share it |
//! | `overlay` | paints panels of text and the timeline, and lays them over the picture |
//! | `player` | joins a subscription, a camera and a renderer |

mod console;
#[cfg(feature = "native")]
mod native;
mod overlay;
mod player;

pub use self::console::{Console, Input};
#[cfg(feature = "native")]
pub use self::native::{Display, run_headless};
pub use self::overlay::write_caption;
pub use self::player::{CameraController, Pick, Player, Settings, Summary};
