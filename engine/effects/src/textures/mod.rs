//! The built-in textures, each painted by a function of position.
//!
//! They use `libm` and plain arithmetic only, so their hashes are the same on every machine.

mod fire;
mod light;
mod marks;
mod matter;
mod noise;
mod strips;
mod weather;

use std::sync::OnceLock;

use bytes::Bytes;
use emberline_proto::AssetHash;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

use crate::{Texture, suggestion};

/// A point of one cell. `x` runs right and `y` up, from −1 to 1.
#[derive(Clone, Copy)]
struct Texel {
    x: f32,
    y: f32,
    cell: u32,
}

impl Texel {
    fn radius(self) -> f32 {
        (self.x * self.x + self.y * self.y).sqrt()
    }
}

/// Gamma-encoded red, green and blue, and alpha.
type Paint = fn(Texel) -> [f32; 4];

/// Name, cells along each side, and painter.
const BUILT_IN: [(&str, u32, Paint); 25] = [
    ("bolt", 1, strips::bolt),
    ("trail", 1, strips::trail),
    ("footprint", 1, marks::footprint),
    ("marker", 1, marks::marker),
    ("ripple", 1, marks::ripple),
    ("scorch", 1, marks::scorch),
    ("shadow", 1, marks::shadow),
    ("wake", 1, marks::wake),
    ("flake", 1, weather::flake),
    ("patter", 4, weather::patter),
    ("rain", 1, weather::rain),
    ("coal", 2, matter::coal),
    ("dot", 1, light::dot),
    ("fireball", 4, fire::fireball),
    ("flame", 4, fire::flame),
    ("glow", 1, light::glow),
    ("haze", 1, fire::haze),
    ("ring", 1, light::ring),
    ("rock", 2, matter::rock),
    ("runes", 1, light::runes),
    ("smoke", 2, matter::smoke),
    ("solid", 1, |_| [1.0; 4]),
    ("star", 1, light::star),
    ("streak", 1, light::streak),
    ("swirl", 1, light::swirl),
];

/// All are one size, so that a viewer keeps them in one array and their draws merge.
const SIDE_PIXELS: u32 = 512;

static PAINTED: [OnceLock<Texture>; BUILT_IN.len()] = [const { OnceLock::new() }; BUILT_IN.len()];

/// Paints every texture now, side by side, so that no tick has to.
pub(crate) fn paint_all() {
    std::thread::scope(|scope| {
        for ((name, ..), _) in BUILT_IN.iter().zip(&PAINTED).filter(|(_, texture)| texture.get().is_none()) {
            scope.spawn(|| built_in(name));
        }
    });
}

/// The file of a built-in texture. Nobody can know the hash of one that has not been painted.
pub(crate) fn painted(hash: AssetHash) -> Option<&'static Bytes> {
    PAINTED.iter().filter_map(OnceLock::get).find(|texture| texture.hash == hash).map(|texture| &texture.file)
}

/// Paints a texture on its first use.
pub(crate) fn built_in(name: &str) -> Result<Texture, String> {
    let Some(index) = BUILT_IN.iter().position(|(known, ..)| known.eq_ignore_ascii_case(name)) else {
        let hint = suggestion(name, BUILT_IN.iter().map(|(known, ..)| *known));
        return Err(format!("unknown texture {name:?} (a file's name ends in .png); {hint}"));
    };
    let (_, cells, paint) = BUILT_IN[index];
    Ok(PAINTED[index].get_or_init(|| Texture::new(render(cells, paint), [cells; 2])).clone())
}

fn render(cells: u32, paint: Paint) -> Vec<u8> {
    let side = SIDE_PIXELS / cells;
    let coordinate = |pixel: u32| ((pixel % side) as f32 + 0.5) / side as f32 * 2.0 - 1.0;
    let image = image::RgbaImage::from_fn(SIDE_PIXELS, SIDE_PIXELS, |column, row| {
        let texel = Texel { x: coordinate(column), y: -coordinate(row), cell: row / side * cells + column / side };
        image::Rgba(paint(texel).map(|channel| (saturate(channel) * 255.0 + 0.5) as u8))
    });
    let mut png = Vec::new();
    PngEncoder::new_with_quality(&mut png, CompressionType::Level(2), FilterType::Paeth)
        .write_image(&image, SIDE_PIXELS, SIDE_PIXELS, ExtendedColorType::Rgba8)
        .expect("encoding a whole image into memory cannot fail");
    png
}

fn saturate(x: f32) -> f32 {
    x.clamp(0.0, 1.0)
}

fn mix(a: f32, b: f32, t: f32) -> f32 {
    a + (b - a) * t
}

/// Eases from 0 at `from` to 1 at `to`, which may be the lower.
fn smooth(from: f32, to: f32, x: f32) -> f32 {
    let t = saturate((x - from) / (to - from));
    t * t * (3.0 - 2.0 * t)
}

/// 1 at zero, and about a third at `width`.
fn bell(x: f32, width: f32) -> f32 {
    libm::expf(-(x * x) / (width * width))
}

fn white(alpha: f32) -> [f32; 4] {
    [1.0, 1.0, 1.0, alpha]
}
