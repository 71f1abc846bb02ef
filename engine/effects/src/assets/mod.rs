//! The textures, models and sounds that effects name: where their files may be, and whether they are usable.

mod folder;
mod model;
mod sound;
mod texture;

pub(crate) use self::folder::AssetFolder;
pub use self::model::ModelFile;
pub(crate) use self::model::is_model;
pub use self::sound::{SoundFile, is_sound};
pub use self::texture::Texture;
