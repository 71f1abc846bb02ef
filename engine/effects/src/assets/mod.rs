//! The textures and models that effects name: where their files may be, and whether they are sound.

mod folder;
mod model;
mod texture;

pub(crate) use self::folder::AssetFolder;
pub use self::model::ModelFile;
pub(crate) use self::model::is_model;
pub use self::texture::Texture;
