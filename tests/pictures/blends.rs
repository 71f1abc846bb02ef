use emberline_lane::{Blend, Vertex, ViewId};
use emberline_proto::AssetHash;
use glam::{Vec3, Vec4};

use crate::{Easel, Studio, assert_color, scene_on, wall, white};

const BEHIND: Vec4 = Vec4::new(0.4, 0.6, 0.2, 0.4);
const RED: Vec4 = Vec4::new(1.0, 0.0, 0.0, 1.0);
const GREEN: Vec4 = Vec4::new(0.0, 1.0, 0.0, 1.0);

/// What a fragment of colour `c` and alpha `a` makes of `behind`.
pub fn blended(blend: Blend, c: Vec3, a: f32, behind: Vec4) -> Vec4 {
    let (dst, over) = (behind.truncate(), a + behind.w * (1.0 - a));
    match blend {
        Blend::Add => (dst + c * a).extend(behind.w),
        Blend::Alpha => dst.lerp(c, a).extend(over),
        Blend::AlphaKey if a < 224.0 / 255.0 => behind,
        Blend::Opaque | Blend::AlphaKey => c.extend(1.0),
        Blend::Multiply => (dst * Vec3::ONE.lerp(c, a)).extend(over),
        Blend::Mod2x => (2.0 * c * dst).extend(behind.w),
        Blend::Subtract => (dst * (1.0 - c * a)).extend(behind.w),
        Blend::Minus => (dst - c * a).max(Vec3::ZERO).extend(behind.w),
        Blend::Distort => unreachable!("it is not among `Blend::ALL`"),
    }
}

#[test]
fn each_blend_combines_texel_times_vertex_colour_as_stated() {
    let mut easel = Easel::new();
    let (texture, texel) = (easel.texture([204, 102, 255, 255]), Vec3::new(0.8, 0.4, 1.0));
    for (blend, alpha) in Blend::ALL.into_iter().flat_map(|blend| [(blend, 0.6), (blend, 0.95)]) {
        let color = Vec3::new(1.0, 0.5, 0.75);
        let pixel = easel.paint(&scene_on(BEHIND), |lane| {
            wall(lane.begin("test", ViewId(0), texture).blend(blend), 5.0, color.extend(alpha))
        });
        assert_color(pixel, blended(blend, texel * color, alpha, BEHIND), (blend, alpha));
    }
}

#[test]
fn each_blend_of_an_emitter_does_the_same_on_both_paths() {
    let names = ["add", "alpha", "opaque", "alpha_key", "multiply", "mod2x", "subtract", "minus"];
    for (blend, name) in Blend::ALL.into_iter().zip(names) {
        let emitter =
            format!("emit.burst = 1\nbirth.size = 9\ndraw.blend = '{name}'\ndraw.color = '#cc3399'\ndraw.alpha = 0.9");
        for (picture, _) in Studio::playing(&emitter, [0.0, 0.0, -5.0]).draw(&scene_on(BEHIND), 0.0) {
            let pixel = Vec4::from(picture.get_pixel(9, 9).0.map(f32::from)) / 255.0;
            assert_color(pixel, blended(blend, Vec3::new(0.8, 0.2, 0.6), 0.9, BEHIND), blend);
        }
    }
}

#[test]
fn a_cut_out_keeps_alpha_of_224_and_discards_223() {
    let mut easel = Easel::new();
    for (alpha, expected) in [(224, Vec4::ONE), (223, BEHIND)] {
        let texture = easel.texture([255, 255, 255, alpha]);
        let pixel = easel.paint(&scene_on(BEHIND), |lane| {
            wall(lane.begin("test", ViewId(0), texture).blend(Blend::AlphaKey), 5.0, Vec4::ONE)
        });
        assert_color(pixel, expected, alpha);
    }
}

#[test]
fn only_opaque_blends_write_depth_unless_a_draw_says_otherwise() {
    let mut easel = Easel::new();
    let mut is_hidden = |blend, write: Option<bool>, test: bool, depth: f32| {
        let pixel = easel.paint(&scene_on(BEHIND), |lane| {
            let first = white(lane).blend(blend);
            wall(if let Some(write) = write { first.depth_write(write) } else { first }, 5.0, RED);
            wall(white(lane).depth_test(test).sort_bias(1.0), depth, GREEN);
        });
        pixel != GREEN
    };
    for blend in Blend::ALL {
        assert_eq!(is_hidden(blend, None, true, 9.0), matches!(blend, Blend::Opaque | Blend::AlphaKey), "{blend:?}");
    }
    assert!(is_hidden(Blend::Add, Some(true), true, 9.0) && !is_hidden(Blend::Opaque, Some(false), true, 9.0));
    assert!(!is_hidden(Blend::Opaque, None, false, 9.0), "with the test off");
    assert!(!is_hidden(Blend::Opaque, None, true, 5.0), "at equal depth");
}

#[test]
fn triangles_show_from_both_sides() {
    let mut easel = Easel::new();
    for side in [1.0, -1.0] {
        let pixel = easel.paint(&scene_on(BEHIND), |lane| {
            let mut draw = white(lane);
            let corner = |[x, y]: [f32; 2]| Vertex { position: [x * side, y, -1.0], uv: [0.0; 2], color: RED.into() };
            draw.extend([[-9.0, -2.0], [9.0, -2.0], [0.0, 9.0]].map(corner));
            draw.tris();
        });
        assert_color(pixel, RED, side);
    }
}

#[test]
fn a_draw_waits_for_its_texture_and_earlier_textures_survive_their_arrays_growing() {
    let mut easel = Easel::new();
    let paint = |easel: &mut Easel, red: u8| {
        easel.paint(&scene_on(BEHIND), |lane| {
            wall(lane.begin("test", ViewId(0), AssetHash::of_texture(&[red, 0, 0, 255])), 5.0, Vec4::ONE)
        })
    };
    assert_color(paint(&mut easel, 20), BEHIND, "withheld");
    (1..=9).for_each(|nth| _ = easel.texture([nth * 20, 0, 0, 255]));
    for nth in 1..=9 {
        assert_color(paint(&mut easel, nth * 20), Vec4::new(f32::from(nth) * 20.0 / 255.0, 0.0, 0.0, 1.0), nth);
    }
}
