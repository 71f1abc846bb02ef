//! Saves pictures as PNG files.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use image::{DynamicImage, ImageFormat, ImageReader, RgbaImage};

use crate::files;

/// Reads the path of `--screenshot`. It is checked before the run, so that a long one does not end by losing its picture.
pub(super) fn parse_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    if path.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("png")) {
        return Err("a screenshot is a .png file");
    }
    if files::named_folder(&path).is_some_and(|folder| !folder.is_dir()) {
        return Err("its folder does not exist");
    }
    // A name with no extension may be that of anything, such as a libGDX effect.
    if files::holds_data(&path) && format_of_content(&path) != Some(ImageFormat::Png) {
        return Err("it exists and is no PNG file; give another name");
    }
    Ok(path)
}

/// The image format that a file's first bytes show, whatever its name.
fn format_of_content(path: &Path) -> Option<ImageFormat> {
    let file = BufReader::new(File::open(path).ok()?);
    ImageReader::new(file).with_guessed_format().ok()?.format()
}

/// Writes a picture without its alpha channel.
pub fn write_png(picture: RgbaImage, path: &Path) -> Result<()> {
    let opaque = DynamicImage::from(picture).into_rgb8();
    opaque.save_with_format(path, ImageFormat::Png).with_context(|| format!("cannot save {}", path.display()))
}

/// Writes a screenshot, and says where it is.
pub fn save(picture: RgbaImage, path: &Path) -> Result<()> {
    write_png(picture, path)?;
    eprintln!("saved a screenshot to {}", std::path::absolute(path)?.display());
    Ok(())
}
