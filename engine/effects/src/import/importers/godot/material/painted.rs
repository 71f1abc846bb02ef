//! Paints the textures that Godot makes from gradients, curves and noise, or keeps within a scene.

use glam::{DVec2, DVec4, IVec2, UVec2};
use image::{Rgba, RgbaImage};

use super::texels::Texels;
use crate::import::importers::godot::curve::Curve;
use crate::import::importers::godot::gradient::Gradient;
use crate::import::importers::godot::variant::Variants;
use crate::import::syntax::Element;

/// Godot's own limit on a side of these textures.
const SIDE_PIXELS_MAX: i32 = 16384;
/// The most texels that are painted along a side. These textures are smooth, so more would not show.
const PAINTED_SIDE_MAX: u32 = 256;

// The values of `fill`, other than linear.
const RADIAL: i32 = 1;
const SQUARE: i32 = 2;
const CONIC: i32 = 3;

// The values of `repeat`, other than none.
const REPEAT: i32 = 1;
const MIRROR: i32 = 2;

/// Godot's noise has 5 octaves by default. The finer ones would not show in so few texels.
const NOISE_OCTAVES: u32 = 3;
/// The most cells along a side of the noise's coarsest octave.
const NOISE_CELLS_MAX: f64 = 64.0;

pub(super) fn gradient_1d(texture: &Element) -> Texels {
    let gradient = Gradient::read(texture.get("gradient"));
    paint("gradient", UVec2::new(side(texture, "width", 256), 1), |place| gradient.sample(place.x))
}

pub(super) fn gradient_2d(texture: &Element) -> Texels {
    let gradient = Gradient::read(texture.get("gradient"));
    let from = texture.vector2("fill_from", DVec2::ZERO);
    let span = texture.vector2("fill_to", DVec2::X) - from;
    let fill = texture.choice("fill", 0);
    let repeat = texture.choice("repeat", 0);
    paint("gradient", UVec2::new(side(texture, "width", 64), side(texture, "height", 64)), |place| {
        let away = place - from;
        let offset = match fill {
            _ if span.length_squared() == 0.0 => 0.0,
            RADIAL => away.length() / span.length(),
            SQUARE => away.abs().max_element() / span.abs().max_element(),
            CONIC => (libm::atan2(span.perp_dot(away), span.dot(away)) / std::f64::consts::TAU).rem_euclid(1.0),
            _ => away.dot(span) / span.length_squared(),
        };
        gradient.sample(match repeat {
            REPEAT => offset.rem_euclid(1.0),
            MIRROR => 1.0 - (offset.rem_euclid(2.0) - 1.0).abs(),
            _ => offset.clamp(0.0, 1.0),
        })
    })
}

pub(super) fn curve(texture: &Element) -> Texels {
    let curve = Curve::read(texture.get("curve"));
    paint("curve", UVec2::new(side(texture, "width", 256), 1), |place| DVec4::splat(curve.sample(place.x)).with_w(1.0))
}

/// Paints a noise with the frequency and the colours of a `NoiseTexture2D`, though not its pattern.
pub(super) fn noise(texture: &Element) -> Texels {
    let size = UVec2::new(side(texture, "width", 512), side(texture, "height", 512));
    let frequency = texture.number("noise/frequency", 0.01).abs();
    let cells = (size.as_dvec2() * frequency).round().clamp(DVec2::ONE, DVec2::splat(NOISE_CELLS_MAX));
    let is_inverted = texture.flag("invert", false);
    // Without a ramp this is Godot's default gradient, from black to white.
    let ramp = Gradient::read(texture.get("color_ramp"));
    paint("noise", size, |place| {
        // The octaves weigh a half, a quarter and so on, about mid-grey.
        let octave = |octave: u32| {
            let repeats = f64::from(1 << octave);
            (smooth_noise(place, cells * repeats) - 0.5) / repeats
        };
        let value = (0.5 + (0..NOISE_OCTAVES).map(octave).sum::<f64>()).clamp(0.0, 1.0);
        ramp.sample(if is_inverted { 1.0 - value } else { value })
    })
}

/// Returns a number from 0 to 1 that goes smoothly between random ones at the corners of cells, without a seam.
fn smooth_noise(place: DVec2, cells: DVec2) -> f64 {
    let in_cells = place * cells;
    let at_corner = |step: IVec2| {
        let corner = (in_cells.floor().as_ivec2() + step) % cells.as_ivec2();
        let seed = crc32fast::hash(&[corner.x.to_le_bytes(), corner.y.to_le_bytes()].concat());
        // A checksum is linear in its bits, which would show as stripes, and a product is not.
        f64::from(seed.wrapping_mul(seed | 1)) / f64::from(u32::MAX)
    };
    let share = in_cells.fract();
    let eased = share * share * (3.0 - 2.0 * share);
    let along_row = |row| at_corner(IVec2::new(0, row)) * (1.0 - eased.x) + at_corner(IVec2::new(1, row)) * eased.x;
    along_row(0) * (1.0 - eased.y) + along_row(1) * eased.y
}

/// Reads the `data` of an `Image` that is saved in a scene. Any mipmaps follow the texels that are read.
pub(super) fn embedded(data: &Element) -> Result<Texels, String> {
    let size = UVec2::new(side(data, "width", 1), side(data, "height", 1));
    let texel_bytes = match data.get("format").text.as_str() {
        "Lum8" => 1,
        "LumAlpha8" => 2,
        "RGB8" => 3,
        "RGBA8" => 4,
        format => return Err(format!("the format {format:.40} cannot be read")),
    };
    let bytes = data.bytes("data");
    let texels =
        bytes.chunks_exact(texel_bytes).take(size.x as usize * size.y as usize).flat_map(|texel| match *texel {
            [grey, alpha] => [grey, grey, grey, alpha],
            [red, green, blue] => [red, green, blue, u8::MAX],
            [red, green, blue, alpha] => [red, green, blue, alpha],
            _ => [texel[0], texel[0], texel[0], u8::MAX],
        });
    let image = RgbaImage::from_raw(size.x, size.y, texels.collect()).ok_or("its texels are cut short")?;
    Ok(Texels { name: "image".into(), image, size: size.as_dvec2() })
}

fn side(texture: &Element, key: &str, default: i32) -> u32 {
    texture.choice(key, default).clamp(1, SIDE_PIXELS_MAX) as u32
}

/// Paints a texture by a function of the place, which is 0 at the first texel of a side and 1 at the last.
fn paint(name: &str, size: UVec2, color_at: impl Fn(DVec2) -> DVec4) -> Texels {
    let painted = size.min(UVec2::splat(PAINTED_SIDE_MAX));
    let last = (painted - 1).max(UVec2::ONE).as_dvec2();
    let image = RgbaImage::from_fn(painted.x, painted.y, |x, y| {
        let color = color_at(UVec2::new(x, y).as_dvec2() / last);
        Rgba(color.to_array().map(|share| (share * 255.0).round() as u8))
    });
    Texels { name: name.into(), image, size: size.as_dvec2() }
}
