//! Makes a texture's mipmap levels, in such a way that clear texels do not darken the edge of a sprite.

use image::{Rgba, RgbaImage};

/// The index of alpha among a texel's channels.
const ALPHA: usize = 3;

/// How much each texel's colour counts in the smaller levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Weighting {
    /// It counts as much as the texel is opaque.
    ByAlpha,
    /// All count alike, as in most other engines. A file asks for this if its effect was tuned in one of those.
    Plain,
}

impl Weighting {
    pub(super) fn of_file(file: &[u8]) -> Self {
        if emberline_images::has_plain_mipmaps(file) { Self::Plain } else { Self::ByAlpha }
    }
}

/// Every level of an image, from the whole one down to one texel.
pub(super) fn levels_of(image: RgbaImage, weighting: Weighting) -> Vec<RgbaImage> {
    let levels = std::iter::successors(Some(image), |level| halve(level, weighting));
    match weighting {
        Weighting::ByAlpha => levels.map(bleed_into_clear_texels).collect(),
        Weighting::Plain => levels.collect(),
    }
}

/// Gives each clear texel beside a visible one that one's colour.
///
/// Paint programs save clear texels as black, which filtering would otherwise mix into a dark outline.
fn bleed_into_clear_texels(mut image: RgbaImage) -> RgbaImage {
    let (width, height) = image.dimensions();
    for y in 0..height {
        for x in 0..width {
            // The texel stays clear, so it never counts as the visible neighbour of a later one.
            if image.get_pixel(x, y)[ALPHA] == 0
                && let Some([red, green, blue, 1..=255]) = most_opaque_around(&image, x, y)
            {
                image.put_pixel(x, y, Rgba([red, green, blue, 0]));
            }
        }
    }
    image
}

/// The most opaque texel of the three by three around this one.
fn most_opaque_around(image: &RgbaImage, x: u32, y: u32) -> Option<[u8; 4]> {
    let around = |middle: u32, side: u32| middle.saturating_sub(1)..(middle + 2).min(side);
    let texels = around(y, image.height())
        .flat_map(|row| around(x, image.width()).map(move |column| image.get_pixel(column, row).0));
    texels.max_by_key(|texel| texel[ALPHA])
}

/// The next smaller level, or `None` for an image of one texel.
pub(super) fn halve(image: &RgbaImage, weighting: Weighting) -> Option<RgbaImage> {
    let (width, height) = image.dimensions();
    if width <= 1 && height <= 1 {
        return None;
    }
    Some(RgbaImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| mean_of_four(image, x, y, weighting)))
}

/// One texel of the next smaller level.
///
/// Weighting by alpha keeps the colour of clear texels from bleeding into a distant sprite's edge.
fn mean_of_four(image: &RgbaImage, x: u32, y: u32, weighting: Weighting) -> Rgba<u8> {
    let mut color_sums = [0; 3];
    let mut weight_sum = 0;
    let mut alpha_sum = 0;
    for [right, down] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
        // A side that is down to one texel has no second one, so that counts twice.
        let column = (2 * x + right).min(image.width() - 1);
        let row = (2 * y + down).min(image.height() - 1);
        let texel = image.get_pixel(column, row).0.map(u32::from);
        // The 1 keeps four clear texels from having no weight at all.
        let weight = if weighting == Weighting::ByAlpha { texel[ALPHA] + 1 } else { 1 };
        for (sum, channel) in color_sums.iter_mut().zip(texel) {
            *sum += channel * weight;
        }
        weight_sum += weight;
        alpha_sum += texel[ALPHA];
    }
    let [red, green, blue] = color_sums.map(|sum| rounded_mean(sum, weight_sum));
    Rgba([red, green, blue, rounded_mean(alpha_sum, 4)])
}

fn rounded_mean(sum: u32, count: u32) -> u8 {
    ((sum + count / 2) / count) as u8
}
