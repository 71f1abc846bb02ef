//! Draws an SVG file at its own size, as Godot does when it imports one.

use image::{Rgba, RgbaImage};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{ImageHrefResolver, Options, Resolvers, Tree};

/// The deepest that elements may nest, since a drawing is walked by recursion.
const DEPTH_MAX: u32 = 64;

/// Returns the texels of a drawing of at most `side_max` pixels a side. Its text and embedded images are left out.
pub(super) fn draw(file: &[u8], side_max: u32) -> Result<RgbaImage, String> {
    // By default a drawing may name any file on this machine, and what it shows is served to viewers.
    let no_images =
        ImageHrefResolver { resolve_data: Box::new(|_, _, _, _| None), resolve_string: Box::new(|_, _, _| None) };
    let resolvers = Resolvers { image_href: no_images };
    let options = Options { max_depth: DEPTH_MAX, ..Options::default() };
    let drawing =
        Tree::from_data(file, &options, &resolvers).map_err(|error| format!("it is no readable SVG file: {error}"))?;

    let (width, height) = drawing.size().to_int_size().dimensions();
    if width.max(height) > side_max {
        return Err(format!("it is {width} × {height} pixels; the limit is {side_max} a side"));
    }
    let mut pixmap = Pixmap::new(width, height).ok_or("it has no size")?;
    resvg::render(&drawing, Transform::identity(), &mut pixmap.as_mut());

    let mut texels = RgbaImage::new(width, height);
    for (texel, premultiplied) in texels.pixels_mut().zip(pixmap.pixels()) {
        let color = premultiplied.demultiply();
        *texel = Rgba([color.red(), color.green(), color.blue(), color.alpha()]);
    }
    Ok(texels)
}
