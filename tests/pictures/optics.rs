//! What reads the picture behind it: soft particles and distortion.

use emberline_lane::{Blend, Optics};

use super::*;

#[test]
fn a_soft_draw_fades_over_its_distance_in_front_of_what_wrote_depth() {
    for (depth, soft_metres, expected) in
        [(4.5, 2.0, 0.25), (4.0, 2.0, 0.5), (2.0, 2.0, 1.0), (4.5, 0.0, 1.0), (6.0, 2.0, 0.0)]
    {
        let pixel = Easel::new().paint(&scene_on(Vec4::W), |lane| {
            wall(white(lane).blend(Blend::Opaque).depth_write(true).sort_bias(-100.0), 5.0, Vec4::W);
            wall(white(lane).optics(Optics { soft_metres, ..Optics::default() }), depth, Vec4::ONE);
        });
        assert_color(pixel, Vec4::splat(expected).with_w(1.0), (depth, soft_metres));
    }
}

/// The first white column, when the right half of the picture is white at `depth` and haze is at 2 m.
fn edge(texel: [u8; 4], depth: f32) -> usize {
    let mut easel = Easel { offscreen: Offscreen::new(&GPU, [100, 100]).unwrap(), ..Easel::new() };
    let haze = easel.texture(texel);
    easel.paint(&scene_on(Vec4::W), |lane| {
        let mut half = white(lane).blend(Blend::Opaque).depth_write(true).sort_bias(-100.0);
        let corner =
            |[x, y]: [f32; 2]| Vertex { position: [x * depth, y * depth, -depth], uv: [0.5; 2], color: [1.0; 4] };
        half.extend([[0.0, 2.0], [2.0, 2.0], [2.0, -2.0], [0.0, -2.0]].map(corner));
        half.quads();
        let optics = Optics { distortion_metres: 0.4, ..Optics::default() };
        wall(lane.begin("haze", ViewId(0), haze).blend(Blend::Distort).optics(optics), 2.0, Vec4::ONE);
    });
    let picture = easel.offscreen.read().unwrap();
    (0..100).position(|x| picture[(x, 50)][0] > 127).unwrap()
}

#[test]
fn distortion_shifts_what_is_behind_it_by_its_texels_and_leaves_what_is_in_front() {
    // 0.4 m at a depth of 2 m is ten pixels.
    assert_eq!([255, 128, 0].map(|red| edge([red, 128, 0, 255], 5.0)), [40, 50, 60]);
    assert_eq!([edge([255, 128, 0, 0], 5.0), edge([255, 128, 0, 255], 1.0)], [50; 2]);
}
