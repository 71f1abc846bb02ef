//! The kinds of `MinMaxCurve` and `MinMaxGradient`, seen in sizes and colours.

use super::prefab::{System, assert_color, between, color, gradient_keys, import_with, line_keys, play, width};
use crate::harness::{assert_fills, assert_near};

const RED: [f64; 4] = [1.0, 0.0, 0.0, 1.0];
const CLEAR_BLUE: [f64; 4] = [0.0, 0.0, 1.0, 0.0];

fn growing_by(keys: &str) -> System {
    System::new().module("Size", &format!("curve: {{minMaxState: 1, scalar: 2, maxCurve: {{m_Curve: [{keys}]}}}}"))
}

#[test]
fn keys_with_level_tangents_ease_as_a_hermite_cubic() {
    // A quarter of the way, 3t² − 2t³ is 0.15625, and the multiplier is 2.
    let system = growing_by("{time: 0, value: 0, outSlope: 0}, {time: 1, value: 1, inSlope: 0}");
    assert_near(width(&system.particle_at(0.5)), 0.3125, 0.02);
}

#[test]
fn a_weighted_key_pulls_the_curve_along_its_tangent() {
    // The Bézier's times are 0, 1, 1, 1 and its values 0, 0, 1, 1. At its middle they are 0.875 and 0.5.
    let first = "{time: 0, value: 0, outSlope: 0, weightedMode: 2, outWeight: 1}";
    let last = "{time: 1, value: 1, inSlope: 0, weightedMode: 1, inWeight: 0}";
    assert_near(width(&growing_by(&format!("{first}, {last}")).particle_at(1.75)), 1.0, 0.05);
}

#[test]
fn an_infinite_tangent_holds_its_value_until_the_next_key() {
    let system = growing_by("{time: 0, value: 0.25, outSlope: Infinity}, {time: 0.5, value: 1, inSlope: Infinity}");
    assert_near(width(&system.particle_at(0.95)), 0.5, 0.001);
    assert_near(width(&system.particle_at(1.05)), 2.0, 0.001);
}

#[test]
fn past_its_last_key_a_curve_goes_back_and_forth_loops_or_holds() {
    // The keys rise from 0 to 1 over half the life. At 0.625 of the life that is a quarter past their end.
    let keys = "[{time: 0, value: 0, outSlope: 2}, {time: 0.5, value: 1, inSlope: 2}]";
    for (wrap, size) in [(0, 0.75), (1, 0.25), (2, 1.0)] {
        let curve =
            format!("curve: {{minMaxState: 1, scalar: 1, maxCurve: {{m_Curve: {keys}, m_PostInfinity: {wrap}}}}}");
        assert_near(width(&System::new().module("Size", &curve).particle_at(1.25)), size, 0.02);
    }
}

#[test]
fn two_constants_give_each_particle_a_value_between_them() {
    let system = System::new().burst(200).module("Initial", &format!("startSize: {}", between(3.0, 1.0)));
    assert_fills(system.particles_at(0.1).iter().map(width), 1.0, 3.0);
}

#[test]
fn two_constants_of_an_early_file_are_shares_of_the_multiplier() {
    let [least, most] = [0.25, 1.0].map(|share| format!("{{m_Curve: [{{time: 0, value: {share}}}]}}"));
    let size = format!("startSize: {{scalar: 2, maxCurve: {most}, minCurve: {least}, minMaxState: 3}}");
    assert_fills(System::new().burst(200).module("Initial", &size).particles_at(0.1).iter().map(width), 0.5, 2.0);
}

#[test]
fn a_particle_keeps_its_place_between_two_curves_on_both_axes() {
    // At half the life, the curves from 0 to 1 and from 0 to 3 are 0.5 and 1.5.
    let curves =
        format!("{{minMaxState: 2, scalar: 1, minCurve: {}, maxCurve: {}}}", line_keys(0.0, 1.0), line_keys(0.0, 3.0));
    let particles = System::new().burst(100).module("Size", &format!("curve: {curves}")).particles_at(1.0);
    let least = particles.iter().map(width).fold(f32::MAX, f32::min);
    let most = particles.iter().map(width).fold(0.0, f32::max);
    assert_near(least, 0.5, 0.07);
    assert_near(most, 1.5, 0.07);
    assert!(particles.iter().all(|particle| particle.sample.scale.x == particle.sample.scale.y));
}

fn colored_over_life(mode: u32, from: [f64; 4], to: [f64; 4]) -> System {
    System::new()
        .module("Color", &format!("gradient: {{minMaxState: 1, maxGradient: {}}}", gradient_keys(from, to, mode)))
}

#[test]
fn a_gradient_blends_holds_or_blends_perceptually_by_its_mode() {
    assert_color(&colored_over_life(0, RED, CLEAR_BLUE).particle_at(0.5), [0.75, 0.0, 0.25, 0.75]);
    // A fixed gradient gives the first key whose time is past the one that is asked for.
    assert_color(&colored_over_life(1, RED, CLEAR_BLUE).particle_at(0.5), [0.0, 0.0, 1.0, 0.0]);
    // Half of Oklab's lightness is an eighth of the light, which sRGB encodes as 0.389.
    assert_color(&colored_over_life(2, [0.0, 0.0, 0.0, 1.0], [1.0; 4]).particle_at(1.0), [0.389, 0.389, 0.389, 1.0]);
}

#[test]
fn two_colours_a_random_colour_and_two_gradients_all_mix_with_one_share() {
    let [reds, blues] = [RED, CLEAR_BLUE].map(|end| gradient_keys(end, end, 0));
    let two_colors = format!("{{minMaxState: 2, minColor: {}, maxColor: {}}}", color(RED), color(CLEAR_BLUE));
    let random_color = format!("{{minMaxState: 4, maxGradient: {}}}", gradient_keys(RED, CLEAR_BLUE, 0));
    let two_gradients = format!("{{minMaxState: 3, minGradient: {reds}, maxGradient: {blues}}}");
    let cases = [
        ("Initial", "startColor", two_colors),
        ("Initial", "startColor", random_color),
        ("Color", "gradient", two_gradients),
    ];
    for (module, key, value) in cases {
        let particles = System::new().burst(200).module(module, &format!("{key}: {value}")).particles_at(0.1);
        assert_fills(particles.iter().map(|particle| particle.sample.color.x), 0.0, 1.0);
        for particle in &particles {
            let red = particle.sample.color.x;
            assert_color(particle, [red, 0.0, 1.0 - red, red]);
        }
    }
}

#[test]
fn a_colour_of_an_early_file_is_four_bytes_with_red_the_lowest() {
    let system = System::new().module("Initial", &format!("startColor: {{maxColor: {{rgba: {}}}}}", 0x80_00_40_ff_u32));
    assert_color(&system.particle_at(0.1), [1.0, 0.25, 0.0, 0.5]);
}

#[test]
fn a_linear_project_takes_colours_as_light_unless_the_renderer_applies_its_colour_space() {
    let grey = System::new().module("Initial", &format!("startColor: {{maxColor: {}}}", color([0.5; 4])));
    // Half of the light is 0.735 in sRGB. Alpha is never converted.
    for (applies, shown) in [(1, 0.5), (0, 0.735)] {
        let system = grey.clone().renderer(&format!("m_ApplyActiveColorSpace: {applies}"));
        let mut pair = play(import_with(&[system], "", "m_ActiveColorSpace: 1"));
        assert_color(&pair.particles_after(1)[0], [shown, shown, shown, 0.5]);
    }
}
