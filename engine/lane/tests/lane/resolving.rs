//! Deciding a draw's blend, fog and lighting from its material.

use emberline_lane::{Atmosphere, Blend, Fog, Light, Lighting, MaterialBlend, MaterialMode, SceneFog};
use emberline_proto::v1::{Material, material};
use glam::Vec3;

#[test]
fn a_material_resolves_to_its_blend_and_the_additive_flag_always_wins() {
    let plain = |mode| MaterialBlend { mode, additive: false, ground_decal: false };
    let cases = [
        (plain(MaterialMode::Opaque), Blend::Opaque),
        (plain(MaterialMode::Blended), Blend::Alpha),
        (plain(MaterialMode::Modulate), Blend::Multiply),
        (plain(MaterialMode::DoubleModulate), Blend::Mod2x),
        (plain(MaterialMode::Subtractive), Blend::Subtract),
        (plain(MaterialMode::AlphaTested), Blend::AlphaKey),
        (MaterialBlend { ground_decal: true, ..plain(MaterialMode::AlphaTested) }, Blend::Alpha),
    ];
    for (material, expected) in cases {
        assert_eq!(Blend::from(material), expected);
        assert_eq!(Blend::from(MaterialBlend { additive: true, ..material }), Blend::Add);
    }
}

/// Checks what an emitter with the blend `sent` resolves to, and that turning its fog or its light off overrides that.
#[track_caller]
fn assert_emitter_resolves(sent: material::Blend, blend: Blend, fog: Fog, lighting: Lighting) {
    assert_eq!(Blend::from(sent), blend);

    let material = Material { blend: sent.into(), ..Material::default() };
    assert_eq!(Fog::of_material(&material), fog);
    assert_eq!(Fog::of_material(&Material { fog: material::Fog::Off.into(), ..material }), Fog::Off);

    assert_eq!(Lighting::of_emitter(blend, false), lighting);
    assert_eq!(Lighting::of_emitter(blend, true), Lighting::None);
}

#[test]
fn an_emitter_resolves_to_its_namesake_blend_with_that_blends_fog_and_lighting() {
    assert_emitter_resolves(material::Blend::Add, Blend::Add, Fog::Black, Lighting::Scene);
    assert_emitter_resolves(material::Blend::Alpha, Blend::Alpha, Fog::Scene, Lighting::Scene);
    assert_emitter_resolves(material::Blend::Opaque, Blend::Opaque, Fog::Scene, Lighting::Scene);
    assert_emitter_resolves(material::Blend::AlphaKey, Blend::AlphaKey, Fog::Scene, Lighting::Scene);
    assert_emitter_resolves(material::Blend::Multiply, Blend::Multiply, Fog::White, Lighting::None);
    assert_emitter_resolves(material::Blend::Mod2x, Blend::Mod2x, Fog::Grey, Lighting::None);
    assert_emitter_resolves(material::Blend::Subtract, Blend::Subtract, Fog::Black, Lighting::Scene);
    assert_emitter_resolves(material::Blend::Minus, Blend::Minus, Fog::Black, Lighting::Scene);
}

#[test]
fn an_explicit_fog_policy_is_honoured_and_an_unknown_one_means_scene() {
    // By its blend alone, this material's fog would be black.
    let additive_with = |fog| Material { blend: material::Blend::Add.into(), fog, ..Material::default() };
    assert_eq!(Fog::of_material(&additive_with(material::Fog::Rain.into())), Fog::Rain);
    let unknown_policy = 99;
    assert_eq!(Fog::of_material(&additive_with(unknown_policy)), Fog::Scene);
}

#[test]
fn only_rain_fog_is_active_in_clear_air() {
    let is_active = Fog::ALL.map(|fog| fog.row(&Atmosphere::default(), 0.0).is_some());
    assert_eq!(is_active, [false, false, false, false, false, true]);
}

#[test]
fn scene_fog_ends_no_later_than_the_far_limit() {
    let fog = SceneFog { color: Vec3::X, start: 10.0, end: 100.0 };
    let atmosphere = Atmosphere { fog: Some(fog), ..Atmosphere::default() };
    let fog_end = |far_limit| Fog::Black.row(&atmosphere, far_limit).unwrap().end;
    // A far limit of 0 is no limit.
    assert_eq!(fog_end(0.0), 100.0);
    assert_eq!(fog_end(60.0), 60.0);
    assert_eq!(fog_end(500.0), 100.0);
}

#[test]
fn light_from_below_adds_nothing_and_the_sum_saturates() {
    let from_below = Light { ambient: Vec3::splat(0.25), diffuse: Vec3::new(0.5, 1.0, 4.0), to_light: Vec3::NEG_Y };
    assert_eq!(from_below.factor(), Vec3::splat(0.25));
    // At 30° above the horizon, half of the diffuse light counts.
    let from_low_sun = Light { to_light: Vec3::new(0.866, 0.5, 0.0), ..from_below };
    assert_eq!(from_low_sun.factor(), Vec3::new(0.5, 0.75, 1.0));
}
