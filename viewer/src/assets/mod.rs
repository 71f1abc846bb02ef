//! Textures and models: checked against their hashes and decoded, away from the thread that draws.
//!
//! Nothing here touches a GPU. Which assets stay in memory, and how they are uploaded, is up to `render::residency`.

mod asset;
mod mipmaps;
mod missing;
mod picture;
pub(crate) mod shared_model;

pub use self::asset::Asset;
pub(crate) use self::missing::report_missing;
pub use self::picture::Picture;
