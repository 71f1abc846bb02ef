use emberline_lane::*;
use emberline_proto::v1::{Material, material};
use glam::Vec3;

#[test]
fn a_material_resolves_to_its_blend_and_the_additive_flag_always_wins() {
    let table = [
        (MaterialMode::Opaque, false, Blend::Opaque),
        (MaterialMode::Blended, false, Blend::Alpha),
        (MaterialMode::Modulate, false, Blend::Multiply),
        (MaterialMode::DoubleModulate, false, Blend::Mod2x),
        (MaterialMode::Subtractive, false, Blend::Subtract),
        (MaterialMode::AlphaTested, false, Blend::AlphaKey),
        (MaterialMode::AlphaTested, true, Blend::Alpha),
    ];
    for (mode, ground_decal, blend) in table {
        assert_eq!(Blend::from(MaterialBlend { mode, additive: false, ground_decal }), blend);
        assert_eq!(Blend::from(MaterialBlend { mode, additive: true, ground_decal }), Blend::Add);
    }
}

#[test]
fn an_emitter_resolves_to_its_namesake_blend_with_that_blends_fog_and_lighting() {
    let table = [
        (material::Blend::Add, Blend::Add, Fog::Black, Lighting::Scene),
        (material::Blend::Alpha, Blend::Alpha, Fog::Scene, Lighting::Scene),
        (material::Blend::Opaque, Blend::Opaque, Fog::Scene, Lighting::Scene),
        (material::Blend::AlphaKey, Blend::AlphaKey, Fog::Scene, Lighting::Scene),
        (material::Blend::Multiply, Blend::Multiply, Fog::White, Lighting::None),
        (material::Blend::Mod2x, Blend::Mod2x, Fog::Grey, Lighting::None),
        (material::Blend::Subtract, Blend::Subtract, Fog::Black, Lighting::Scene),
        (material::Blend::Minus, Blend::Minus, Fog::Black, Lighting::Scene),
    ];
    for (sent, blend, fog, lighting) in table {
        let material = Material { blend: sent.into(), ..Material::default() };
        assert_eq!(Blend::from(sent), blend);
        assert_eq!(Fog::of_material(&material), fog);
        assert_eq!(Fog::of_material(&Material { fog: material::Fog::Off.into(), ..material }), Fog::Off);
        assert_eq!(Lighting::of_emitter(blend, false), lighting);
        assert_eq!(Lighting::of_emitter(blend, true), Lighting::None);
    }
}

#[test]
fn an_explicit_fog_policy_is_honoured_and_an_unknown_one_means_scene() {
    let with = |fog| Fog::of_material(&Material { blend: material::Blend::Add.into(), fog, ..Material::default() });
    assert_eq!(with(material::Fog::Rain.into()), Fog::Rain);
    assert_eq!(with(99), Fog::Scene);
}

#[test]
fn only_rain_fog_is_active_in_clear_air() {
    let active = Fog::ALL.map(|fog| fog.row(&Atmosphere::default(), 0.0).is_some());
    assert_eq!(active, [false, false, false, false, false, true]);
}

#[test]
fn scene_fog_ends_no_later_than_the_far_limit() {
    let fog = SceneFog { color: Vec3::X, start: 10.0, end: 100.0 };
    let atmosphere = Atmosphere { fog: Some(fog), ..Atmosphere::default() };
    assert_eq!([0.0, 60.0, 500.0].map(|far| Fog::Black.row(&atmosphere, far).unwrap().end), [100.0, 60.0, 100.0]);
}

#[test]
fn light_from_below_adds_nothing_and_the_sum_saturates() {
    let light = Light { ambient: Vec3::splat(0.25), diffuse: Vec3::new(0.5, 1.0, 4.0), to_light: Vec3::NEG_Y };
    assert_eq!(light.factor(), Vec3::splat(0.25));
    assert_eq!(Light { to_light: Vec3::new(0.866, 0.5, 0.0), ..light }.factor(), Vec3::new(0.5, 0.75, 1.0));
}
