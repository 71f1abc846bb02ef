//! Gathers the textures and models of an import.

use std::collections::BTreeMap;
use std::path::Path;

use image::RgbaImage;

use super::mesh::{Geometry, MeshMaterial, to_glb};
use super::syntax::FILE_BYTES_MAX;
use super::texture::{self, encode_png, texture_extension};
use crate::assets::{AssetFolder, ModelFile, is_sound};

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
    /// The original's width and height, in pixels.
    pub(super) size: [f64; 2],
}

impl Picture {
    /// Returns a built-in texture, to stand in for one that is missing.
    pub(super) fn built_in(name: &str) -> Self {
        Self { name: name.into(), size: [BUILT_IN_SIDE_PIXELS; 2] }
    }
}

/// A model that an emitter can name.
#[derive(Clone, Debug)]
pub(super) struct GatheredMesh {
    /// The name for an emitter's `draw.mesh`.
    pub(super) name: String,
    /// The radius that a particle's size stands for, in the units of the mesh.
    pub(super) radius: f64,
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
        let read = |path| self.folder.read_up_to(path, FILE_BYTES_MAX).map(|found| found.content);
        // A path that leads nowhere may be from the artist's own machine, with the file now beside the effect.
        read(path).or_else(|cause| read(file_name_of(path)).map_err(|_| cause))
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

    /// Reads the texels of a texture that the original names, at their full size, without gathering it.
    pub(super) fn texels_at(&self, path: &str) -> Result<RgbaImage, String> {
        Ok(texture::decode(path, &self.read_original(path)?)?.texels)
    }

    /// Gathers a texture. A file that viewers can read is kept as it is, and any other becomes PNG.
    pub(super) fn add_picture(&mut self, original_path: &str, file: Vec<u8>) -> Result<Picture, String> {
        let decoded = texture::decode(original_path, &file)?;
        if decoded.is_ready_for_viewers {
            self.add_texture_file(original_path, file, &decoded.texels)
        } else {
            self.add_texels(original_path, &decoded.texels)
        }
    }

    /// Gathers texels as a PNG file, shrunk if they are more than viewers take.
    pub(super) fn add_texels(&mut self, original_path: &str, texels: &RgbaImage) -> Result<Picture, String> {
        let file = encode_png(&texture::shrunk_to_limit(texels))?;
        self.add_texture_file(original_path, file, texels)
    }

    fn add_texture_file(
        &mut self,
        original_path: &str,
        mut file: Vec<u8>,
        texels: &RgbaImage,
    ) -> Result<Picture, String> {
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

    /// Gathers a mesh as a glTF file, which holds its texture too.
    pub(super) fn add_mesh(
        &mut self,
        original_path: &str,
        geometry: Geometry,
        material: MeshMaterial<'_>,
    ) -> Result<GatheredMesh, String> {
        self.add_mesh_frames(original_path, vec![geometry], material)
    }

    /// Gathers the frames of an animated mesh as one glTF file.
    pub(super) fn add_mesh_frames(
        &mut self,
        original_path: &str,
        mut frames: Vec<Geometry>,
        material: MeshMaterial<'_>,
    ) -> Result<GatheredMesh, String> {
        for frame in &mut frames {
            frame.orient_triangles(material.culling);
        }
        // A built-in texture has no gathered file, and leaves the model plain.
        let texture = material.texture.and_then(|name| self.content(name));
        let image = texture.map(texture::as_png_or_jpeg).transpose()?;
        let glb = to_glb(&frames, material.culling, image)?;
        let radius = ModelFile::from_glb(glb.clone())?.model.radius();
        Ok(GatheredMesh { name: self.add(original_path, "glb", glb)?, radius })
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
