//! A contact sheet: one captioned picture of each effect in a folder.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use emberline_effects::Library;
use image::{RgbaImage, imageops};

use super::still::{Shot, ShotFlags, StillCamera};
use crate::effects::{LibraryLoader, SoloEffectFlags};
use crate::viewing::flags::PictureFlags;

/// A sheet of this many pixels takes a gigabyte while it is made. At the default size that is over 3,000 effects.
const SHEET_PIXELS_MAX: u64 = 250_000_000;
/// The black line between two tiles.
const GAP_PIXELS: u32 = 2;
/// A sheet is about this many times as wide as it is high.
const SHEET_ASPECT: f64 = 1.6;

/// Where the tiles of a sheet are.
struct Grid {
    columns: u32,
    rows: u32,
    /// The width and height of a tile with its gap.
    pitch: [u32; 2],
}

impl Grid {
    fn new(tile_count: usize, [tile_width, tile_height]: [u32; 2]) -> Self {
        let tile_count = tile_count as u32;
        let columns_per_row = SHEET_ASPECT * f64::from(tile_height) / f64::from(tile_width);
        let columns = ((f64::from(tile_count) * columns_per_row).sqrt().ceil() as u32).min(tile_count);
        Self { columns, rows: tile_count.div_ceil(columns), pitch: [tile_width + GAP_PIXELS, tile_height + GAP_PIXELS] }
    }

    fn blank_sheet(&self) -> Result<RgbaImage> {
        let length = |tiles: u32, pitch: u32| u64::from(tiles) * u64::from(pitch) - u64::from(GAP_PIXELS);
        let width = length(self.columns, self.pitch[0]);
        let height = length(self.rows, self.pitch[1]);
        ensure!(
            width * height <= SHEET_PIXELS_MAX,
            "a sheet of {width}x{height} passes the limit of {SHEET_PIXELS_MAX} pixels; give a smaller --tile"
        );
        Ok(RgbaImage::new(width as u32, height as u32))
    }

    fn paste(&self, sheet: &mut RgbaImage, index: u32, tile: &RgbaImage) {
        let left = index % self.columns * self.pitch[0];
        let top = index / self.columns * self.pitch[1];
        imageops::replace(sheet, tile, left.into(), top.into());
    }
}

/// The effects of a folder, and their places on its sheet.
pub(super) struct Sheet {
    pub(super) library: Arc<Library>,
    /// The names of the folder's effects, in order.
    names: Vec<String>,
    /// The folder's files that cannot be used. Their tiles come last, and say so.
    refused_files: Vec<String>,
    tile_size: [u32; 2],
}

impl Sheet {
    pub(super) fn of(folder: &Path, loader: &LibraryLoader, tile_size: [u32; 2]) -> Result<Self> {
        let mut names: Vec<String> = loader.loose_effects().map(|effect| effect.name().into()).collect();
        names.sort_unstable();
        let within_folder = |file: &Path| file.strip_prefix(folder).unwrap_or(file).display().to_string();
        let refused_files: Vec<String> = loader.left_out().iter().map(|fault| within_folder(&fault.file)).collect();
        ensure!(!names.is_empty(), "{} holds no effect that can be used", folder.display());
        Ok(Self { library: Arc::new(loader.library()), names, refused_files, tile_size })
    }

    pub(super) fn draw(
        &self,
        effects: &SoloEffectFlags,
        shots: &ShotFlags,
        pictures: &PictureFlags,
    ) -> Result<RgbaImage> {
        let grid = Grid::new(self.names.len() + self.refused_files.len(), self.tile_size);
        let mut sheet = grid.blank_sheet()?;
        let mut camera = StillCamera::new(pictures, self.tile_size)?;
        let effect_tiles = self.names.iter().map(|name| {
            let solo = effects.ready_to_play(name, self.library.clone());
            match Shot::plan(&solo, shots, self.tile_size).and_then(|shot| camera.take(&solo, &shot)) {
                Ok(still) => captioned(still.picture, name),
                Err(error) => {
                    tracing::warn!("{name:?} cannot be shown: {error:#}");
                    self.refused_tile(name)
                }
            }
        });
        let refused_tiles = self.refused_files.iter().map(|file| self.refused_tile(file));
        for (index, tile) in (0..).zip(effect_tiles.chain(refused_tiles)) {
            grid.paste(&mut sheet, index, &tile);
        }
        Ok(sheet)
    }

    fn refused_tile(&self, name: &str) -> RgbaImage {
        let [width, height] = self.tile_size;
        captioned(RgbaImage::new(width, height), &format!("cannot be used: {name}"))
    }
}

fn captioned(mut tile: RgbaImage, text: &str) -> RgbaImage {
    emberline_viewer::write_caption(&mut tile, text);
    tile
}
