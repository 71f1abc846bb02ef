//! Particles are drawn at the size that their file gives, however large or small.

use emberline_codec::Moment;

use crate::harness::{Pair, assert_close, assert_near, emitter_library};

/// Returns the distance from the only drawn particle to its furthest point, as a viewer decodes it at an age in ticks.
fn decoded_radius(emitter: &str, age_ticks: usize) -> f32 {
    let mut pair = Pair::playing(&format!("emit.initial = 1\n{emitter}"));
    pair.run(age_ticks + 1);
    let source = pair.sources("animated")[0];
    let (sample, contour) = source.outlined_sample(0, Moment::on_tick(pair.reference.rate())).unwrap();
    match contour {
        Some(ring) => (ring.basis(&sample) * ring.spoke(0.0)[0]).length(),
        None => sample.scale.x,
    }
}

#[test]
fn a_size_is_never_cut_to_suit_the_stream() {
    let endless = "birth = { life = 1, size = 1 }\nanimate = { linger = inf, size = { start = 1, speed = 0.1 } }";
    assert_near(decoded_radius(endless, 3600), 7.0, 0.008);

    let growing = "birth = { life = 2, size = 1 }\nanimate.size = { start = 1, end = 900 }";
    assert_near(decoded_radius(growing, 119), 892.508, 0.008);

    let ring = "birth = { life = 2, size = 1 }\nanimate.size = 300\ndraw = { head = 'fixed', ring = {} }";
    assert_near(decoded_radius(ring, 60), 600.0, 0.008);

    let growing_ring = "birth = { life = 2, size = 10 }
        animate.size = 10
        draw = { head = 'fixed', ring.outer = { start = 1, end = 10 } }";
    assert_near(decoded_radius(growing_ring, 60), 550.0, 0.008);
}

#[test]
fn a_particle_that_is_smaller_than_the_tolerance_keeps_its_size_on_every_tick() {
    let emitter = "birth = { life = 2, size = 0.002 }
        animate = { size = [1, 1.01], rotation.z.speed = 3 }
        draw.head = 'none'
        [[emitter.child]]
        emit.initial = 1
        birth = { life = 2, size = 0.002 }
        animate.position.x.end = 0.01";
    for age_ticks in (0..119).step_by(17) {
        assert_near(decoded_radius(emitter, age_ticks), 0.002, 0.0001);
    }
}

#[test]
fn a_size_that_the_stream_cannot_carry_is_refused_by_name() {
    let library = emitter_library(
        "emit.initial = 1
        birth.size = 1
        animate = { size = [1, 1e6], rotation.x.speed = [0, 1] }
        draw.head = 'fixed'",
    );
    let refusal = emberline_sim::check(library.get("test").unwrap()).unwrap_err().to_string();
    assert!(refusal.starts_with("emitter 0: its size"), "{refusal}");
    assert!(refusal.ends_with("raise `tolerance`"), "{refusal}");
}

#[test]
fn the_scale_along_every_axis_arrives_even_where_it_does_not_shape_the_head() {
    for draw in ["head = 'camera'", "head = 'fixed'", "strip.widths = [1, 1, 1]"] {
        let emitter =
            format!("emit.initial = 1\nbirth.size = 1\nanimate.scale = {{ x = 2, y = 3, z = 4 }}\ndraw.{draw}");
        let mut pair = Pair::playing(&emitter);
        pair.run(1);
        let sample = pair.sources("animated")[0].sample(0, Moment::on_tick(pair.reference.rate())).unwrap();
        assert_close(sample.scale, [2.0, 3.0, 4.0], 1e-5);
    }
}
