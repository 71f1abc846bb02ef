use emberline_lane::{Atmosphere, Blend, Fog, Light, Lighting, SceneFog};
use emberline_viewer::{Camera, Scene};
use glam::{Vec3, Vec4};

use crate::blends::blended;
use crate::{CAMERA, Easel, Studio, assert_color, scene_on, wall, white};

const BEHIND: Vec4 = Vec4::new(0.4, 0.6, 0.2, 1.0);
const COLOR: Vec3 = Vec3::new(0.9, 0.3, 0.6);
const GREY: Vec3 = Vec3::splat(128.0 / 255.0);
const FOG: SceneFog = SceneFog { color: Vec3::new(0.2, 0.2, 1.0), start: 10.0, end: 50.0 };
const LIGHT: Light =
    Light { ambient: Vec3::new(0.1, 0.2, 0.9), diffuse: Vec3::splat(0.5), to_light: Vec3::new(0.8, 0.6, 0.0) };
/// Ambient plus 0.6 of diffuse, saturated.
const LIT: Vec3 = Vec3::new(0.4, 0.5, 1.0);

fn foggy() -> Scene {
    Scene { atmosphere: Atmosphere { light: LIGHT, fog: Some(FOG) }, ..scene_on(BEHIND) }
}

#[test]
fn each_policy_mixes_its_colour_in_by_planar_depth_and_leaves_alpha_alone() {
    let mut easel = Easel::new();
    let colors = [
        (Fog::Off, COLOR),
        (Fog::Scene, FOG.color),
        (Fog::Black, Vec3::ZERO),
        (Fog::White, Vec3::ONE),
        (Fog::Grey, GREY),
    ];
    for (fog, color) in colors {
        for (depth, clarity) in [(5.0, 1.0), (20.0, 0.75), (45.0, 0.125), (80.0, 0.0)] {
            let pixel = easel.paint(&foggy(), |lane| wall(white(lane).fog(fog), depth, COLOR.extend(0.8)));
            assert_color(pixel, blended(Blend::Alpha, color.lerp(COLOR, clarity), 0.8, BEHIND), (fog, depth));
        }
        let in_clear_air = easel.paint(&scene_on(BEHIND), |lane| wall(white(lane).fog(fog), 80.0, COLOR.extend(1.0)));
        assert_color(in_clear_air, COLOR.extend(1.0), fog);
    }
}

#[test]
fn rain_fog_has_its_own_range_with_or_without_scene_fog() {
    let mut easel = Easel::new();
    for scene in [foggy(), scene_on(BEHIND)] {
        for (depth, clarity) in [(64.0, 1.0), (66.294, 0.5), (68.6, 0.0)] {
            let pixel = easel.paint(&scene, |lane| wall(white(lane).fog(Fog::Rain), depth, COLOR.extend(1.0)));
            assert_color(pixel, GREY.lerp(COLOR, clarity).extend(1.0), depth);
        }
    }
}

#[test]
fn distance_fades_each_emitters_blend_to_no_effect_on_both_paths() {
    for (blend, expected) in ["add", "subtract", "minus", "multiply", "mod2x"]
        .map(|blend| (blend, BEHIND))
        .into_iter()
        .chain([("alpha", FOG.color.extend(1.0))])
    {
        let emitter = format!("emit.burst = 1\nbirth.size = 99\ndraw.blend = '{blend}'\ndraw.color = '#e64d99'");
        for (picture, _) in Studio::playing(&emitter, [0.0, 0.0, -60.0]).draw(&foggy(), 0.0) {
            assert_color(Vec4::from(picture.get_pixel(9, 9).0.map(f32::from)) / 255.0, expected, blend);
        }
    }
}

#[test]
fn the_far_limit_discards_and_brings_the_fogs_end_in() {
    let (mut easel, scene) = (Easel::new(), Scene { camera: Camera { far: 30.0, ..CAMERA }, ..foggy() });
    let mut at = |depth, fog| easel.paint(&scene, |lane| wall(white(lane).fog(fog), depth, COLOR.extend(1.0)));
    assert_color(at(20.0, Fog::Scene), FOG.color.lerp(COLOR, 0.5).extend(1.0), "halfway");
    assert_color(at(29.9, Fog::Off), COLOR.extend(1.0), "within");
    assert_color(at(30.1, Fog::Off), BEHIND, "beyond");
}

#[test]
fn only_scene_lighting_applies_the_light_and_fog_comes_after_it() {
    let mut easel = Easel::new();
    for (lighting, factor) in [(Lighting::None, Vec3::ONE), (Lighting::Committed, Vec3::ONE), (Lighting::Scene, LIT)] {
        let pixel =
            easel.paint(&foggy(), |lane| wall(white(lane).lighting(lighting).fog(Fog::Scene), 30.0, COLOR.extend(1.0)));
        assert_color(pixel, FOG.color.lerp(COLOR * factor, 0.5).extend(1.0), lighting);
    }
}

#[test]
fn a_light_override_replaces_light_and_fog_for_its_draw_alone() {
    let own = Atmosphere { light: Light { ambient: Vec3::X * 0.25, ..Light::default() }, fog: None };
    let pixel = Easel::new().paint(&foggy(), |lane| {
        wall(white(lane).lighting(Lighting::Scene).fog(Fog::Black), 30.0, Vec4::ONE);
        wall(
            white(lane).lighting(Lighting::Scene).fog(Fog::Black).blend(Blend::Add).light_override(own),
            30.0,
            Vec4::ONE,
        );
    });
    assert_color(pixel, (LIT * 0.5 + Vec3::X * 0.25).extend(1.0), "both");
}
