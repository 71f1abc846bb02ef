//! The producer for texts, whose glyphs face the camera.

use emberline_codec::{GlyphQuad, Source, TextMotion};
use emberline_images::GlyphPage;
use emberline_lane::{Lane, Vertex};
use emberline_proto::limits;
use glam::{Vec2, Vec3, Vec4};

use super::geometry::Aging;
use super::viewpoint::Viewpoint;

/// One of the two times that a text's glyphs are drawn.
struct Coat {
    /// The alpha of the distance field at which it ends.
    edge: f32,
    color: Vec4,
}

/// Commits a text's outline and then its letters, so that no outline covers the letter beside it. Each takes a draw for
/// each page.
pub(super) fn commit(lane: &mut Lane, source: &Source, view: &Viewpoint) -> Option<()> {
    let look = source.look();
    let lettering = look.lettering.as_ref()?;
    let format = look.vertices?;
    let rows = source.rows()?;
    let aging = Aging::of(source, view)?;
    let placement = view.placement(source);

    let seconds = aging.age.seconds;
    let velocity = (TextMotion::of(rows)?.velocity.as_dvec3() * format.step).as_vec3();
    let position = placement.world((velocity + Vec3::Y * format.rise * seconds) * seconds);
    let from_eye = (position - view.camera.position).as_vec3();
    let step_metres = (format.step * aging.size) as f32 * placement.scale;
    let vertices_of = |glyph: GlyphQuad, color: Vec4| {
        let [top_left, bottom_right] = glyph.corners.map(|corner| corner.as_vec2() * step_metres);
        let [first_uv, last_uv] = glyph.texels.map(|texel| texel.as_vec2() / GlyphPage::SIDE_TEXELS as f32);
        [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|along| {
            let corner = top_left + (bottom_right - top_left) * along;
            Vertex {
                position: (from_eye + view.axes.right * corner.x + view.axes.up * corner.y).into(),
                uv: (first_uv + (last_uv - first_uv) * along).into(),
                color: color.into(),
            }
        })
    };

    let outline_color = Vec3::from(lettering.outline_color.unwrap_or_default()).extend(aging.color.w);
    let outline = lettering.outline_edge.map(|edge| Coat { edge, color: outline_color });
    for Coat { edge, color } in outline.into_iter().chain([Coat { edge: lettering.edge, color: aging.color }]) {
        for (page, number) in look.textures().zip(0..) {
            let mut draw = view.begin_draw(lane, source, page, position).field_edge(edge);
            for glyph in GlyphQuad::all_of(rows).take(limits::TEXT_GLYPHS_MAX).filter(|glyph| glyph.page == number) {
                draw.push(&vertices_of(glyph, color));
            }
            draw.quads();
        }
    }
    Some(())
}
