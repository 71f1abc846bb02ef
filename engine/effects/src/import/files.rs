//! Gathers the textures and models of an import.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::path::Path;

use emberline_proto::limits;
use image::{ImageFormat, RgbaImage};

use super::{INFLATED_BYTES_MAX, Work};
use crate::asset_folder::AssetFolder;

/// All that one import may gather.
const GATHERED_BYTES_MAX: usize = 256 << 20;

/// A texture that an emitter can name.
#[derive(Clone, Debug)]
pub(super) struct Picture {
    pub(super) name: String,
    pub(super) size: [f64; 2],
    pub(super) is_opaque: bool,
}

impl Picture {
    /// A built-in texture.
    pub(super) fn stand_in(name: &str) -> Self {
        Self { name: name.into(), size: [128.0; 2], is_opaque: name == "solid" }
    }
}

pub(super) struct Files<'a> {
    pub(super) folder: AssetFolder<'a>,
    gathered: BTreeMap<String, Vec<u8>>,
    /// By the path that the original gives.
    pictures: BTreeMap<String, Result<Picture, String>>,
}

pub(super) fn png_of(texels: &RgbaImage) -> Result<Vec<u8>, String> {
    let mut png = Cursor::new(Vec::new());
    texels.write_to(&mut png, ImageFormat::Png).map(|()| png.into_inner()).map_err(|error| error.to_string())
}

/// All that a decompressor gives, within the limit.
pub(super) fn inflate(reader: impl Read) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    match reader.take(INFLATED_BYTES_MAX as u64 + 1).read_to_end(&mut bytes) {
        Ok(length) if length > INFLATED_BYTES_MAX => {
            Err(format!("its compressed data swells past the limit of {INFLATED_BYTES_MAX} bytes"))
        }
        Ok(_) => Ok(bytes),
        Err(error) => Err(format!("its compressed data is damaged or cut short: {error}")),
    }
}

impl<'a> Files<'a> {
    pub(super) fn new(folder: AssetFolder<'a>) -> Self {
        Self { folder, gathered: BTreeMap::new(), pictures: BTreeMap::new() }
    }

    pub(super) fn into_gathered(self) -> BTreeMap<String, Vec<u8>> {
        self.gathered
    }

    pub(super) fn content(&self, name: &str) -> Option<&[u8]> {
        self.gathered.get(name).map(Vec::as_slice)
    }

    /// Returns its path, which has the stem of `original` and the start of its content's hash.
    pub(super) fn keep(&mut self, original: &str, extension: &str, content: Vec<u8>) -> Result<String, String> {
        if self.gathered.values().map(Vec::len).sum::<usize>() + content.len() > GATHERED_BYTES_MAX {
            return Err(format!("the effect's files pass the limit of {GATHERED_BYTES_MAX} bytes"));
        }
        let stem = Path::new(original.rsplit(['/', '\\']).next().unwrap_or_default())
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let stem: String =
            stem.to_lowercase().chars().take(40).map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
        let name = format!("assets/{stem}-{}.{extension}", &blake3::hash(&content).to_hex()[..12]);
        self.gathered.insert(name.clone(), content);
        Ok(name)
    }

    /// A file that viewers read is kept as it is. TIFF and TGA become PNG.
    pub(super) fn keep_picture(&mut self, original: &str, file: Vec<u8>) -> Result<Picture, String> {
        let foreign = match &file[..] {
            [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => Some(ImageFormat::Tiff),
            _ => original.to_lowercase().ends_with(".tga").then_some(ImageFormat::Tga),
        };
        let side = limits::TEXTURE_PIXELS_MAX;
        let texels = foreign
            .map_or_else(
                || emberline_images::decode(&file, side),
                |format| emberline_images::plain(&file, format, side),
            )?
            .texels;
        let file = if foreign.is_some() { png_of(&texels)? } else { file };
        let extension = [(0xff, "jpg"), (b'D', "dds"), (0xab, "ktx2")]
            .into_iter()
            .find(|(first, _)| file[0] == *first)
            .map_or("png", |(_, extension)| extension);
        let (size, is_opaque) =
            ([texels.width(), texels.height()].map(f64::from), texels.pixels().all(|texel| texel[3] == 255));
        Ok(Picture { name: self.keep(original, extension, file)?, size, is_opaque })
    }

    /// A path that leads nowhere may be from the artist's own machine, with the file now beside the effect.
    pub(super) fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        let beside = || self.folder.read(path.rsplit(['/', '\\']).next().unwrap_or(path));
        self.folder.read(path).or_else(|cause| beside().map_err(|_| cause)).map(|(_, file)| file)
    }
}

impl Work<'_> {
    /// A texture that cannot be used is noted, and a soft glow stands in.
    pub(super) fn picture(&mut self, path: &str) -> Picture {
        if !self.files.pictures.contains_key(path) {
            let picture = self.files.read(path).and_then(|file| self.files.keep_picture(path, file));
            self.files.pictures.insert(path.into(), picture);
        }
        self.files.pictures[path].clone().unwrap_or_else(|cause| {
            self.note(format!("texture {path:?} is replaced by a glow: {cause}"));
            Picture::stand_in("glow")
        })
    }
}
