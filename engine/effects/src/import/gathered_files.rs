//! Gathers the textures and models of an import.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use emberline_proto::limits;
use image::{ImageFormat, RgbaImage};

use crate::assets::{AssetFolder, is_sound};

/// The most that one import may gather.
const GATHERED_BYTES_MAX: usize = 256 << 20;
/// A gathered file's name keeps this many characters of its original's stem.
const STEM_CHARACTERS_MAX: usize = 40;
/// A gathered file's name ends with this many hexadecimal digits of its content's hash.
const HASH_DIGITS: usize = 12;
/// The size in pixels that a built-in texture is taken to have, where an effect counts in its texture's pixels.
const BUILT_IN_SIDE_PIXELS: f64 = 128.0;

/// A texture that an emitter can name.
#[derive(Clone, Debug)]
pub(super) struct Picture {
    /// The name for an emitter's `draw.texture`.
    pub(super) name: String,
    /// The texture's width and height, in pixels.
    pub(super) size: [f64; 2],
}

impl Picture {
    /// Returns a built-in texture, to stand in for one that is missing.
    pub(super) fn built_in(name: &str) -> Self {
        Self { name: name.into(), size: [BUILT_IN_SIDE_PIXELS; 2] }
    }
}

/// The files that a converted effect names.
pub(super) struct GatheredFiles<'a> {
    /// The folder that the original's files are read from.
    folder: AssetFolder<'a>,
    /// The content of each gathered file, by the name that the converted effect gives it.
    contents: BTreeMap<String, Vec<u8>>,
    /// What came of each texture path that the original gives, so that each is decoded once.
    pictures: BTreeMap<String, Result<Picture, String>>,
    /// Whether textures are marked to be drawn small as the original's own renderer draws them.
    pub(super) wants_plain_mipmaps: bool,
}

impl<'a> GatheredFiles<'a> {
    pub(super) fn new(folder: AssetFolder<'a>) -> Self {
        Self { folder, contents: BTreeMap::new(), pictures: BTreeMap::new(), wants_plain_mipmaps: false }
    }

    pub(super) fn into_contents(self) -> BTreeMap<String, Vec<u8>> {
        self.contents
    }

    /// Returns the content of a file that has been gathered.
    pub(super) fn content(&self, name: &str) -> Option<&[u8]> {
        self.contents.get(name).map(Vec::as_slice)
    }

    /// Reads a file that the original names, without gathering it.
    pub(super) fn read_original(&self, path: &str) -> Result<Vec<u8>, String> {
        // A path that leads nowhere may be from the artist's own machine, with the file now beside the effect.
        self.folder.read(path).or_else(|cause| self.folder.read(file_name_of(path)).map_err(|_| cause))
    }

    /// Gathers a file. Returns its name, such as `assets/spark-1f2e3d4c5b6a.png`.
    pub(super) fn add(&mut self, original_path: &str, extension: &str, content: Vec<u8>) -> Result<String, String> {
        let gathered_bytes: usize = self.contents.values().map(Vec::len).sum();
        if gathered_bytes + content.len() > GATHERED_BYTES_MAX {
            return Err(format!("the effect's files pass the limit of {GATHERED_BYTES_MAX} bytes"));
        }
        // With the hash in the name, imports can share one folder of assets.
        let hash = blake3::hash(&content).to_hex();
        let name = format!("assets/{}-{}.{extension}", safe_stem(original_path), &hash[..HASH_DIGITS]);
        self.contents.insert(name.clone(), content);
        Ok(name)
    }

    /// Gathers a sound's file, and returns its new name. Without one, a cue keeps its path, which a game may know.
    pub(super) fn sound_at(&mut self, path: &str) -> Option<String> {
        let (_, extension) = path.rsplit_once('.').filter(|_| is_sound(path))?;
        self.add(path, &extension.to_lowercase(), self.read_original(path).ok()?).ok()
    }

    /// Reads and gathers the texture that the original names.
    pub(super) fn picture_at(&mut self, path: &str) -> Result<Picture, String> {
        if let Some(known) = self.pictures.get(path) {
            return known.clone();
        }
        let picture = self.read_original(path).and_then(|file| self.add_picture(path, file));
        self.pictures.insert(path.into(), picture.clone());
        picture
    }

    /// Gathers a texture. A file that viewers can read is kept as it is, and TIFF and TGA become PNG.
    pub(super) fn add_picture(&mut self, original_path: &str, mut file: Vec<u8>) -> Result<Picture, String> {
        let texels = match format_to_convert(original_path, &file) {
            Some(format) => {
                let texels = emberline_images::plain(&file, format, limits::TEXTURE_PIXELS_MAX)?.texels;
                file = encode_png(&texels)?;
                texels
            }
            None => emberline_images::decode(&file, limits::TEXTURE_PIXELS_MAX)?.texels,
        };
        // Only alpha makes the two ways of making mipmaps differ.
        let is_opaque = texels.pixels().all(|texel| texel[3] == u8::MAX);
        if self.wants_plain_mipmaps && !is_opaque && texture_extension(&file) == "png" {
            file = emberline_images::with_plain_mipmaps(&file);
        }
        Ok(Picture {
            name: self.add(original_path, texture_extension(&file), file)?,
            size: [texels.width(), texels.height()].map(f64::from),
        })
    }
}

/// Returns the last part of a path from any system.
fn file_name_of(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Returns a path's stem in a form that any file system takes: short, in lower case, and without punctuation.
fn safe_stem(path: &str) -> String {
    let stem = Path::new(file_name_of(path)).file_stem().unwrap_or_default();
    let lowered = stem.to_string_lossy().to_lowercase();
    let kept = lowered.chars().take(STEM_CHARACTERS_MAX);
    kept.map(|character| if character.is_alphanumeric() { character } else { '_' }).collect()
}

/// Returns the format of a texture that viewers cannot read.
fn format_to_convert(path: &str, file: &[u8]) -> Option<ImageFormat> {
    // A TIFF file starts with its byte order, and then the number 42. A TGA file has no mark at its start.
    if file.starts_with(b"II\x2a\0") || file.starts_with(b"MM\0\x2a") {
        Some(ImageFormat::Tiff)
    } else if path.to_lowercase().ends_with(".tga") {
        Some(ImageFormat::Tga)
    } else {
        None
    }
}

/// Returns the extension of a texture that has been decoded. The four formats that viewers read differ in their first
/// byte.
pub(super) fn texture_extension(file: &[u8]) -> &'static str {
    match file[0] {
        0xff => "jpg",
        b'D' => "dds",
        0xab => "ktx2",
        _ => "png",
    }
}

pub(super) fn encode_png(texels: &RgbaImage) -> Result<Vec<u8>, String> {
    let mut png = Cursor::new(Vec::new());
    texels.write_to(&mut png, ImageFormat::Png).map_err(|error| error.to_string())?;
    Ok(png.into_inner())
}
