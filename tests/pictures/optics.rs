//! Draws that read the picture behind them: soft particles and distortion.

use emberline_lane::{Blend, DrawBuilder, Lane, Optics};
use glam::Vec4;

use crate::fixture::{
    CAMERA, LaneCanvas, OPAQUE_BLACK, assert_color, begin_draw, begin_white, commit_quad, commit_wall, on_black,
};

/// Begins an opaque draw that writes depth, and is sorted before all others.
fn begin_solid(lane: &mut Lane) -> DrawBuilder<'_> {
    begin_white(lane).blend(Blend::Opaque).depth_write(true).sort_bias(-100.0)
}

#[test]
fn a_soft_draw_fades_over_its_distance_in_front_of_what_wrote_depth() {
    // A black wall is at 5 m. A soft white one keeps (5 − depth) / soft_metres of its alpha, from 0 to 1.
    let cases = [(4.5, 2.0, 0.25), (4.0, 2.0, 0.5), (2.0, 2.0, 1.0), (4.5, 0.0, 1.0), (6.0, 2.0, 0.0)];
    for (depth, soft_metres, brightness) in cases {
        let pixel = LaneCanvas::new().paint(&on_black(CAMERA), |lane| {
            commit_wall(begin_solid(lane), 5.0, OPAQUE_BLACK);
            let soft = begin_white(lane).optics(Optics { soft_metres, ..Optics::default() });
            commit_wall(soft, depth, Vec4::ONE);
        });
        assert_color(pixel, Vec4::splat(brightness).with_w(1.0), (depth, soft_metres));
    }
}

/// Draws the right half of 100 columns white at a depth, and haze of one texel at 2 m. Returns the first white column.
fn white_edge_behind_haze(haze_texel: [u8; 4], white_depth: f32) -> u32 {
    let mut canvas = LaneCanvas::with_size([100, 100]);
    let haze_texture = canvas.add_texture(haze_texel);
    canvas.paint(&on_black(CAMERA), |lane| {
        let right_half = [[0.0, 2.0], [2.0, 2.0], [2.0, -2.0], [0.0, -2.0]];
        commit_quad(begin_solid(lane), right_half, white_depth, Vec4::ONE);
        let optics = Optics { distortion_metres: 0.4, ..Optics::default() };
        commit_wall(begin_draw(lane, haze_texture).blend(Blend::Distort).optics(optics), 2.0, Vec4::ONE);
    });
    let picture = canvas.picture();
    (0..100).find(|&column| picture[(column, 50)][0] > 127).unwrap()
}

#[test]
fn distortion_shifts_what_is_behind_it_by_its_texels_and_leaves_what_is_in_front() {
    // Red gives the shift along X, with 128 for none. The whole shift, 0.4 m at a depth of 2 m, is ten pixels.
    assert_eq!(white_edge_behind_haze([255, 128, 0, 255], 5.0), 40);
    assert_eq!(white_edge_behind_haze([128, 128, 0, 255], 5.0), 50);
    assert_eq!(white_edge_behind_haze([0, 128, 0, 255], 5.0), 60);

    assert_eq!(white_edge_behind_haze([255, 128, 0, 0], 5.0), 50, "transparent haze");
    assert_eq!(white_edge_behind_haze([255, 128, 0, 255], 1.0), 50, "an edge in front of the haze");
}
