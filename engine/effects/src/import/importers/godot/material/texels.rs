//! A texture that has been decoded or painted, and can still be changed.

use glam::{DVec2, UVec2};
use image::{Rgba, RgbaImage};

use crate::import::context::ImportContext;
use crate::import::gathered_files::Picture;
use crate::import::texture::brightness;

/// A texel at a texture's edge shows as part of a box if it is both brighter and more opaque than this, of 255.
const FAINT_MAX: u8 = 24;
/// A texel is grey if its channels are within this of each other, of 255.
const GREY_SPREAD_MAX: u8 = 12;

/// The texels of a texture resource.
pub(super) struct Texels {
    /// This starts the name of the gathered file.
    pub(super) name: String,
    pub(super) image: RgbaImage,
    /// The size in pixels that Godot gives the texture, which may have more or fewer than the image.
    pub(super) size: DVec2,
}

impl Texels {
    pub(super) fn gather(&self, context: &mut ImportContext<'_>) -> Result<Picture, String> {
        Ok(Picture { size: self.size.into(), ..context.files.add_texels(&self.name, &self.image)? })
    }

    pub(super) fn is_grey(&self) -> bool {
        self.image.pixels().all(|&Rgba([red, green, blue, alpha])| {
            alpha <= FAINT_MAX || red.max(green).max(blue) - red.min(green).min(blue) <= GREY_SPREAD_MAX
        })
    }

    pub(super) fn is_opaque(&self) -> bool {
        self.image.pixels().all(|texel| texel[3] >= u8::MAX - FAINT_MAX)
    }

    /// Returns whether most of the texture's edge shows, so that a quad would look like a box.
    pub(super) fn fills_its_edge(&self) -> bool {
        let (width, height) = self.image.dimensions();
        let is_on_edge = |x, y| x == 0 || y == 0 || x + 1 == width || y + 1 == height;
        let edge = self.image.enumerate_pixels().filter(|&(x, y, _)| is_on_edge(x, y));
        let votes: i64 =
            edge.map(|(_, _, texel)| if texel[3].min(brightness(texel)) > FAINT_MAX { 1 } else { -1 }).sum();
        votes > 0
    }

    /// Fades each cell of a grid to nothing towards a circle that touches its sides.
    pub(super) fn fade_to_discs(&mut self, grid: [u32; 2]) {
        let cell_size = UVec2::from(self.image.dimensions()).as_dvec2() / UVec2::from(grid).as_dvec2();
        for (x, y, texel) in self.image.enumerate_pixels_mut() {
            let in_cell = ((UVec2::new(x, y).as_dvec2() + 0.5) / cell_size).fract();
            let share = (1.0 - (in_cell * 2.0 - 1.0).length_squared()).max(0.0);
            texel[3] = (f64::from(texel[3]) * share) as u8;
        }
    }
}
