//! Fog and light, and the order in which they apply.
//!
//! A fragment's clarity is the share of its own colour that fog leaves: 1 at the fog's start, and 0 at its end.

use emberline_lane::{Atmosphere, Blend, Fog, Light, Lighting, SceneFog};
use emberline_viewer::{Camera, Scene};
use glam::{Vec3, Vec4};

use crate::fixture::{
    CAMERA, LaneCanvas, SimulatedStage, assert_color, begin_white, blended, color_at, commit_wall, scene_on,
};

const BEHIND: Vec4 = Vec4::new(0.4, 0.6, 0.2, 1.0);
const WALL_COLOR: Vec3 = Vec3::new(0.9, 0.3, 0.6);
const GREY: Vec3 = Vec3::splat(128.0 / 255.0);
const FOG: SceneFog = SceneFog { color: Vec3::new(0.2, 0.2, 1.0), start: 10.0, end: 50.0 };
/// The depth that is halfway through [`FOG`].
const HALF_FOGGED_DEPTH: f32 = 30.0;
const LIGHT: Light =
    Light { ambient: Vec3::new(0.1, 0.2, 0.9), diffuse: Vec3::splat(0.5), to_light: Vec3::new(0.8, 0.6, 0.0) };
/// What [`LIGHT`] multiplies a colour by: its ambient plus 0.6 of its diffuse, saturated.
const LIGHT_FACTOR: Vec3 = Vec3::new(0.4, 0.5, 1.0);

fn foggy_scene() -> Scene {
    Scene { atmosphere: Atmosphere { light: LIGHT, fog: Some(FOG) }, ..scene_on(BEHIND) }
}

/// The pixel of an opaque wall of [`WALL_COLOR`] with a fog policy.
fn paint_wall(canvas: &mut LaneCanvas, scene: &Scene, policy: Fog, depth: f32) -> Vec4 {
    canvas.paint(scene, |lane| commit_wall(begin_white(lane).fog(policy), depth, WALL_COLOR.extend(1.0)))
}

#[test]
fn each_policy_mixes_its_colour_in_by_planar_depth_and_leaves_alpha_alone() {
    let mut canvas = LaneCanvas::new();
    let policies = [
        (Fog::Off, WALL_COLOR),
        (Fog::Scene, FOG.color),
        (Fog::Black, Vec3::ZERO),
        (Fog::White, Vec3::ONE),
        (Fog::Grey, GREY),
    ];
    let alpha = 0.8;

    for (policy, fog_color) in policies {
        // Clarity is (50 − depth) / (50 − 10), clamped.
        for (depth, clarity) in [(5.0, 1.0), (20.0, 0.75), (45.0, 0.125), (80.0, 0.0)] {
            let pixel = canvas.paint(&foggy_scene(), |lane| {
                commit_wall(begin_white(lane).fog(policy), depth, WALL_COLOR.extend(alpha));
            });
            let fogged = fog_color.lerp(WALL_COLOR, clarity);
            assert_color(pixel, blended(Blend::Alpha, fogged, alpha, BEHIND), (policy, depth));
        }
        let in_clear_air = paint_wall(&mut canvas, &scene_on(BEHIND), policy, 80.0);
        assert_color(in_clear_air, WALL_COLOR.extend(1.0), policy);
    }
}

#[test]
fn rain_fog_has_its_own_range_with_or_without_scene_fog() {
    let mut canvas = LaneCanvas::new();
    for scene in [foggy_scene(), scene_on(BEHIND)] {
        // These depths are the start, the middle and the end of rain's range.
        for (depth, clarity) in [(64.0, 1.0), (66.294, 0.5), (68.6, 0.0)] {
            let pixel = paint_wall(&mut canvas, &scene, Fog::Rain, depth);
            assert_color(pixel, GREY.lerp(WALL_COLOR, clarity).extend(1.0), depth);
        }
    }
}

#[test]
fn distance_fades_each_emitters_blend_to_no_effect_on_both_paths() {
    // An alpha blend covers what is behind it, and so takes the fog's colour.
    let cases = [
        ("add", BEHIND),
        ("subtract", BEHIND),
        ("minus", BEHIND),
        ("multiply", BEHIND),
        ("mod2x", BEHIND),
        ("alpha", FOG.color.extend(1.0)),
    ];
    let beyond_the_fog = [0.0, 0.0, -60.0];
    for (blend, expected) in cases {
        let emitter = format!("emit.burst = 1\nbirth.size = 99\ndraw.blend = '{blend}'\ndraw.color = '#e64d99'");
        let mut stage = SimulatedStage::playing(&emitter, beyond_the_fog);
        for picture in stage.draw(&foggy_scene(), 0.0).pictures() {
            assert_color(color_at(&picture, 9, 9), expected, blend);
        }
    }
}

#[test]
fn the_far_limit_discards_and_brings_the_fogs_end_in() {
    let canvas = &mut LaneCanvas::new();
    let scene = Scene { camera: Camera { far: 30.0, ..CAMERA }, ..foggy_scene() };

    // The fog now runs from 10 m to 30 m.
    let half_fogged = FOG.color.lerp(WALL_COLOR, 0.5).extend(1.0);
    assert_color(paint_wall(canvas, &scene, Fog::Scene, 20.0), half_fogged, "halfway");
    assert_color(paint_wall(canvas, &scene, Fog::Off, 29.9), WALL_COLOR.extend(1.0), "within");
    assert_color(paint_wall(canvas, &scene, Fog::Off, 30.1), BEHIND, "beyond");
}

#[test]
fn only_scene_lighting_applies_the_light_and_fog_comes_after_it() {
    let mut canvas = LaneCanvas::new();
    let cases = [(Lighting::None, Vec3::ONE), (Lighting::Committed, Vec3::ONE), (Lighting::Scene, LIGHT_FACTOR)];
    for (lighting, factor) in cases {
        let pixel = canvas.paint(&foggy_scene(), |lane| {
            let draw = begin_white(lane).lighting(lighting).fog(Fog::Scene);
            commit_wall(draw, HALF_FOGGED_DEPTH, WALL_COLOR.extend(1.0));
        });
        assert_color(pixel, FOG.color.lerp(WALL_COLOR * factor, 0.5).extend(1.0), lighting);
    }
}

#[test]
fn a_light_override_replaces_light_and_fog_for_its_draw_alone() {
    let dim_red = Vec3::X * 0.25;
    let own_atmosphere = Atmosphere { light: Light { ambient: dim_red, ..Light::default() }, fog: None };

    let pixel = LaneCanvas::new().paint(&foggy_scene(), |lane| {
        let plain = begin_white(lane).lighting(Lighting::Scene).fog(Fog::Black);
        commit_wall(plain, HALF_FOGGED_DEPTH, Vec4::ONE);
        let added = begin_white(lane).lighting(Lighting::Scene).fog(Fog::Black).blend(Blend::Add);
        commit_wall(added.light_override(own_atmosphere), HALF_FOGGED_DEPTH, Vec4::ONE);
    });

    // The first wall has the scene's light and half of its fog. The second adds its own light, with no fog.
    assert_color(pixel, (LIGHT_FACTOR * 0.5 + dim_red).extend(1.0), "both");
}
