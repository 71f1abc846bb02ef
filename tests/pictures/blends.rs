//! Each blend's formula, the depth that it writes, and the texture that it waits for.

use emberline_lane::{Blend, Vertex};
use emberline_proto::AssetHash;
use glam::{Vec3, Vec4};

use crate::fixture::{
    AHEAD, LaneCanvas, SimulatedStage, assert_color, begin_draw, begin_white, blended, color_at, commit_wall, scene_on,
};

/// The background. It is translucent, so that a blend's effect on alpha shows too.
const BEHIND: Vec4 = Vec4::new(0.4, 0.6, 0.2, 0.4);
const RED: Vec4 = Vec4::new(1.0, 0.0, 0.0, 1.0);
const GREEN: Vec4 = Vec4::new(0.0, 1.0, 0.0, 1.0);

#[test]
fn each_blend_combines_texel_times_vertex_colour_as_stated() {
    let mut canvas = LaneCanvas::new();
    let texture = canvas.add_texture([204, 102, 255, 255]);
    let texel = Vec3::new(0.8, 0.4, 1.0);
    let vertex_color = Vec3::new(1.0, 0.5, 0.75);

    for blend in Blend::ALL {
        // One alpha is below a cut-out's threshold, and one above it.
        for alpha in [0.6, 0.95] {
            let pixel = canvas.paint(&scene_on(BEHIND), |lane| {
                commit_wall(begin_draw(lane, texture).blend(blend), 5.0, vertex_color.extend(alpha));
            });
            assert_color(pixel, blended(blend, texel * vertex_color, alpha, BEHIND), (blend, alpha));
        }
    }
}

#[test]
fn a_blend_that_scales_its_background_looks_the_same_on_a_target_of_linear_light() {
    // The sRGB curve is not quite a power, so a factor cannot be carried over exactly.
    const DIFFERENCE_MAX: f32 = 10.0 / 255.0;
    let mut canvas = LaneCanvas::with_format([8, 8], wgpu::TextureFormat::Rgba8UnormSrgb);
    let scene = scene_on(BEHIND.with_w(1.0));
    let behind = canvas.paint_empty(&scene);
    // A half is neutral to `Mod2x`.
    let color = Vec3::new(0.5, 0.6, 0.3);

    for blend in [Blend::Multiply, Blend::Mod2x, Blend::Subtract] {
        let pixel = canvas.paint(&scene, |lane| {
            commit_wall(begin_white(lane).blend(blend), 5.0, color.extend(0.6));
        });
        let expected = blended(blend, color, 0.6, behind);
        assert!(pixel.abs_diff_eq(expected, DIFFERENCE_MAX), "{blend:?}: {pixel}, and not {expected}");
    }
}

#[test]
fn each_blend_of_an_emitter_does_the_same_on_both_paths() {
    let names = ["add", "alpha", "opaque", "alpha_key", "multiply", "mod2x", "subtract", "minus"];
    for (blend, name) in Blend::ALL.into_iter().zip(names) {
        let emitter = format!(
            "emit.burst = 1
            birth.size = 9
            draw.blend = '{name}'
            draw.color = '#cc3399'
            draw.alpha = 0.9"
        );
        let mut stage = SimulatedStage::playing(&emitter, AHEAD);

        // The colour #cc3399 is (0.8, 0.2, 0.6).
        let expected = blended(blend, Vec3::new(0.8, 0.2, 0.6), 0.9, BEHIND);
        for picture in stage.draw(&scene_on(BEHIND), 0.0).pictures() {
            assert_color(color_at(&picture, 9, 9), expected, blend);
        }
    }
}

#[test]
fn a_cut_out_keeps_alpha_of_224_and_discards_223() {
    let mut canvas = LaneCanvas::new();
    for (alpha, expected) in [(224, Vec4::ONE), (223, BEHIND)] {
        let texture = canvas.add_texture([255, 255, 255, alpha]);
        let pixel = canvas.paint(&scene_on(BEHIND), |lane| {
            commit_wall(begin_draw(lane, texture).blend(Blend::AlphaKey), 5.0, Vec4::ONE);
        });
        assert_color(pixel, expected, alpha);
    }
}

/// A red wall at a depth of 5 m, and a green one that is drawn after it.
#[derive(Clone, Copy)]
struct TwoWalls {
    red_blend: Blend,
    /// Whether the red wall writes depth, or `None` to leave that to its blend.
    red_writes_depth: Option<bool>,
    green_tests_depth: bool,
    green_depth: f32,
}

impl TwoWalls {
    /// The green wall is behind the red one, and tests depth.
    fn with_red(red_blend: Blend) -> Self {
        Self { red_blend, red_writes_depth: None, green_tests_depth: true, green_depth: 9.0 }
    }

    fn hides_green(self, canvas: &mut LaneCanvas) -> bool {
        let pixel = canvas.paint(&scene_on(BEHIND), |lane| {
            let mut red = begin_white(lane).blend(self.red_blend);
            if let Some(writes) = self.red_writes_depth {
                red = red.depth_write(writes);
            }
            commit_wall(red, 5.0, RED);
            // The bias sorts it last, whatever its depth.
            let green = begin_white(lane).depth_test(self.green_tests_depth).sort_bias(1.0);
            commit_wall(green, self.green_depth, GREEN);
        });
        pixel != GREEN
    }
}

#[test]
fn only_opaque_blends_write_depth_unless_a_draw_says_otherwise() {
    let canvas = &mut LaneCanvas::new();
    for blend in Blend::ALL {
        let is_opaque = matches!(blend, Blend::Opaque | Blend::AlphaKey);
        assert_eq!(TwoWalls::with_red(blend).hides_green(canvas), is_opaque, "{blend:?}");
    }

    let additive = TwoWalls::with_red(Blend::Add);
    let opaque = TwoWalls::with_red(Blend::Opaque);
    assert!(TwoWalls { red_writes_depth: Some(true), ..additive }.hides_green(canvas));
    assert!(!TwoWalls { red_writes_depth: Some(false), ..opaque }.hides_green(canvas));
    assert!(!TwoWalls { green_tests_depth: false, ..opaque }.hides_green(canvas), "with the test off");
    assert!(!TwoWalls { green_depth: 5.0, ..opaque }.hides_green(canvas), "at equal depth");
}

#[test]
fn triangles_show_from_both_sides() {
    let mut canvas = LaneCanvas::new();
    // Mirroring a triangle reverses its winding.
    for mirror in [1.0, -1.0] {
        let corner = |[x, y]: [f32; 2]| Vertex { position: [x * mirror, y, -1.0], uv: [0.0; 2], color: RED.into() };
        let pixel = canvas.paint(&scene_on(BEHIND), |lane| {
            let mut draw = begin_white(lane);
            draw.extend([[-9.0, -2.0], [9.0, -2.0], [0.0, 9.0]].map(corner));
            draw.tris();
        });
        assert_color(pixel, RED, mirror);
    }
}

#[test]
fn a_draw_waits_for_its_texture_and_earlier_textures_survive_their_arrays_growing() {
    let mut canvas = LaneCanvas::new();
    let paint_with_texture = |canvas: &mut LaneCanvas, red: u8| {
        let texture = AssetHash::of_texture(&[red, 0, 0, 255]);
        canvas.paint(&scene_on(BEHIND), |lane| commit_wall(begin_draw(lane, texture), 5.0, Vec4::ONE))
    };
    assert_color(paint_with_texture(&mut canvas, 20), BEHIND, "withheld");

    let reds = [20, 40, 60, 80, 100, 120, 140, 160, 180];
    for red in reds {
        canvas.add_texture([red, 0, 0, 255]);
    }

    for red in reds {
        let expected = Vec4::new(f32::from(red) / 255.0, 0.0, 0.0, 1.0);
        assert_color(paint_with_texture(&mut canvas, red), expected, red);
    }
}
