//! Textures: those that are built in, and the files that effects name.

use std::sync::OnceLock;

use bytes::Bytes;
use emberline_proto::{AssetHash, limits};
use emberline_starter_textures::STARTER_TEXTURES;
use image::{RgbaImage, imageops};

use super::folder::AssetFolder;
use crate::text::suggestion;

/// Each of [`STARTER_TEXTURES`], once it has been painted.
static PAINTED: [OnceLock<Texture>; STARTER_TEXTURES.len()] = [const { OnceLock::new() }; STARTER_TEXTURES.len()];

/// A texture's file, as viewers fetch it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    /// The hash that names the texture on the wire.
    pub hash: AssetHash,
    /// The bytes of the texture's file.
    pub file: Bytes,
    /// The texture's columns and rows of cells, unless an emitter says otherwise.
    pub grid: [u32; 2],
}

impl Texture {
    /// The grid of a texture that is not divided into cells.
    pub(crate) const ONE_CELL: [u32; 2] = [1, 1];

    /// Wraps a file without checking it.
    pub(crate) fn new(file: impl Into<Bytes>, grid: [u32; 2]) -> Self {
        let file = file.into();
        Self { hash: AssetHash::of_texture(&file), file, grid }
    }

    /// Decodes the texture, and stretches it to a square of so many texels a side.
    pub fn resized(&self, side: u32) -> Result<RgbaImage, String> {
        let texels = emberline_images::decode(&self.file, limits::TEXTURE_PIXELS_MAX)?.texels;
        Ok(imageops::resize(&texels, side, side, imageops::FilterType::Triangle))
    }

    /// Reads and checks a texture file.
    pub(crate) fn read(folder: &AssetFolder<'_>, name: &str) -> Result<Self, String> {
        let with_name = |cause: String| format!("texture {name:?}: {cause}");
        let file = folder.read(name).map_err(with_name)?;
        // All of it is decoded, so that the artist hears of a damaged file, and not each viewer.
        emberline_images::decode(&file, limits::TEXTURE_PIXELS_MAX).map_err(with_name)?;
        Ok(Self::new(file, Self::ONE_CELL))
    }

    /// Returns a built-in texture, which is painted on its first use.
    pub(crate) fn built_in(name: &str) -> Result<Self, String> {
        let Some(index) = STARTER_TEXTURES.iter().position(|texture| texture.name.eq_ignore_ascii_case(name)) else {
            let hint = suggestion(name, STARTER_TEXTURES.iter().map(|texture| texture.name));
            return Err(format!("unknown texture {name:?} (a file's name ends in .png); {hint}"));
        };
        Ok(paint_once(index).clone())
    }

    /// Paints every built-in texture now, side by side, so that no tick has to.
    pub(crate) fn paint_all_built_in() {
        std::thread::scope(|scope| {
            for (index, painted) in PAINTED.iter().enumerate() {
                if painted.get().is_none() {
                    scope.spawn(move || paint_once(index));
                }
            }
        });
    }

    /// Returns the file of a built-in texture. Nobody can know the hash of one that has not been painted.
    pub(crate) fn built_in_file(hash: AssetHash) -> Option<&'static Bytes> {
        let mut painted = PAINTED.iter().filter_map(OnceLock::get);
        painted.find(|texture| texture.hash == hash).map(|texture| &texture.file)
    }
}

fn paint_once(index: usize) -> &'static Texture {
    let starter = &STARTER_TEXTURES[index];
    PAINTED[index].get_or_init(|| Texture::new(starter.to_png(), [starter.cells_per_side; 2]))
}
