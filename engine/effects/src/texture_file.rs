//! Finds and checks the PNG files that effects name.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use emberline_proto::limits;
use image::ImageDecoder;
use image::codecs::png::PngDecoder;

use crate::Texture;
use crate::text::read_bounded;

/// Where an effect's textures may be.
pub(crate) struct TextureFolder<'a> {
    /// The library's folder, which no path may leave: whatever it names is served to viewers.
    pub(crate) root: &'a Path,
    /// The effect's folder, from the root.
    pub(crate) within: &'a Path,
}

impl TextureFolder<'_> {
    pub(crate) fn read(&self, name: &str) -> Result<Texture, String> {
        let png = self.find(name).and_then(|path| read_bounded(&path, limits::ASSET_BYTES_MAX)).and_then(check_png);
        png.map(|png| Texture::new(png, [1, 1])).map_err(|cause| format!("texture {name:?}: {cause}"))
    }

    /// Paths written on Windows work: either slash separates, and letter case may differ.
    fn find(&self, name: &str) -> Result<PathBuf, String> {
        let root = Path::new(".").join(self.root).canonicalize().map_err(|error| error.to_string())?;
        let outside =
            || format!("it lies outside the library's folder, {}; name a folder that holds both files", root.display());
        if name.starts_with(['/', '\\']) || name.contains(':') {
            return Err("give its path from the effect's folder".into());
        }
        let mut path = root.join(self.within);
        for part in name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
            path = match part {
                ".." if path == root => return Err(outside()),
                ".." => path.parent().unwrap_or(&root).into(),
                _ => entry_named(&path, part).ok_or("there is no such file")?,
            };
        }
        let path = path.canonicalize().map_err(|error| error.to_string())?;
        if path.starts_with(&root) { Ok(path) } else { Err(outside()) }
    }
}

fn entry_named(folder: &Path, name: &str) -> Option<PathBuf> {
    Some(folder.join(name)).filter(|exact| exact.exists()).or_else(|| {
        let entries = folder.read_dir().ok()?.flatten();
        let alike = entries.filter(|entry| entry.file_name().to_string_lossy().to_lowercase() == name.to_lowercase());
        alike.map(|entry| entry.path()).min()
    })
}

/// Decodes it all, so that the artist hears of a damaged file and not each viewer.
fn check_png(png: Vec<u8>) -> Result<Vec<u8>, String> {
    let unreadable = |error| format!("it is no readable PNG file: {error}");
    let decoder = PngDecoder::new(Cursor::new(&png)).map_err(unreadable)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > limits::TEXTURE_PIXELS_MAX {
        return Err(format!("it is {width} × {height} pixels; the limit is {} a side", limits::TEXTURE_PIXELS_MAX));
    }
    image::DynamicImage::from_decoder(decoder).map_err(unreadable)?;
    Ok(png)
}
