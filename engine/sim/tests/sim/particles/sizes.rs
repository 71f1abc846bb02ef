//! Particles are drawn at the size that their file gives, however large or small.

use emberline_codec::Moment;

use super::*;

/// The distance from the only particle to its furthest point, as a viewer decodes it at a tick.
fn decoded_radius(emitter: &str, tick: usize) -> f32 {
    let mut pair = Pair::playing(&format!("emit.initial = 1\n{emitter}"));
    pair.run(tick + 1);
    let source = pair.sources("animated")[0];
    let (sample, contour) = source.outlined_sample(0, Moment::on_tick(pair.reference.rate())).unwrap();
    contour.map_or(sample.scale.x, |contour| (contour.frame(&sample) * contour.spoke(0.0)[0]).length())
}

#[test]
fn a_size_is_never_cut_to_suit_the_stream() {
    let cases = [
        ("birth = { life = 1, size = 1 }\nanimate = { linger = inf, size = { start = 1, speed = 0.1 } }", 3600, 7.0),
        ("birth = { life = 2, size = 1 }\nanimate.size = { start = 1, end = 900 }", 119, 892.508),
        ("birth = { life = 2, size = 1 }\nanimate.size = 300\ndraw = { head = 'fixed', ring = {} }", 60, 600.0),
        (
            "birth = { life = 2, size = 10 }\nanimate.size = 10\ndraw = { head = 'fixed', ring.outer = { start = 1, end = 10 } }",
            60,
            550.0,
        ),
    ];
    for (emitter, tick, metres) in cases {
        assert_near(decoded_radius(emitter, tick), metres, 0.008);
    }
}

#[test]
fn a_particle_that_is_smaller_than_the_tolerance_keeps_its_size_on_every_tick() {
    let parent =
        "birth = { life = 2, size = 0.002 }\nanimate = { size = [1, 1.01], rotation.z.speed = 3 }\ndraw.head = 'none'";
    let child =
        "[[emitter.child]]\nemit.initial = 1\nbirth = { life = 2, size = 0.002 }\nanimate.position.x.end = 0.01";
    for tick in (0..119).step_by(17) {
        assert_near(decoded_radius(&format!("{parent}\n{child}"), tick), 0.002, 0.0001);
    }
}

#[test]
fn a_size_that_the_stream_cannot_carry_is_refused_by_name() {
    let huge = "emit.initial = 1\nbirth.size = 1\nanimate = { size = [1, 1e6], rotation.x.speed = [0, 1] }\ndraw.head = 'fixed'";
    let refusal = emberline_sim::check(library(huge).get("test").unwrap()).unwrap_err().to_string();
    assert!(refusal.starts_with("emitter 0: its size") && refusal.ends_with("raise `tolerance`"), "{refusal}");
}

#[test]
fn the_scale_along_every_axis_arrives_even_where_it_does_not_shape_the_head() {
    for draw in ["head = 'camera'", "head = 'fixed'", "strip.widths = [1, 1, 1]"] {
        let mut pair = Pair::playing(&format!(
            "emit.initial = 1\nbirth.size = 1\nanimate.scale = {{ x = 2, y = 3, z = 4 }}\ndraw.{draw}"
        ));
        pair.run(1);
        let sample = pair.sources("animated")[0].sample(0, Moment::on_tick(pair.reference.rate())).unwrap();
        assert_close(sample.scale, [2.0, 3.0, 4.0], 1e-5);
    }
}
