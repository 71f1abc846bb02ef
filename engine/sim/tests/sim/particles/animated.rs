//! Emitters that have an `animate` table.

use emberline_proto::v1::Stop;
use emberline_sim::Options;

use crate::harness::{Pair, assert_close, coasting, emitter_library, spawn};

/// Plays one particle of size 1 that lives for two seconds, with some more lines.
fn single(lines: &str) -> Pair {
    Pair::playing(&format!("emit.initial = 1\nbirth = {{ life = 2, size = 1 }}\n{lines}"))
}

#[test]
fn a_channel_adds_its_speed_acceleration_easing_and_curve() {
    let mut pair = single(
        "[emitter.animate.position]
        x = { start = 1, speed = 2, acceleration = 4 }
        y = { end = 8, ease = [[0, 0], [0.5, 0.25], [1, 1]] }
        z = { curve = [[0, 0], [0.4, 4]], over = 'age', after = 'repeat' }",
    );
    assert_close(pair.particles_after(61)[0].position, [5.0, 2.0, 2.0], 0.04);
    assert_eq!(pair.counts_over(61).iter().sum::<usize>(), 59);
}

#[test]
fn a_child_takes_its_parents_transform_always_at_birth_or_never() {
    let parent_and_child = "draw.head = 'none'
        animate = { position.x.speed = 2, rotation.z.speed = '90deg', size = 3 }
        [[emitter.child]]
        emit.initial = 1
        birth.life = 2
        animate.position.x = 1";
    for (bond, place) in [("always", [2.0, 3.0, 0.0]), ("birth", [3.0, 0.0, 0.0]), ("never", [1.0, 0.0, 0.0])] {
        let inherit = format!("animate.inherit = {{ position = '{bond}', rotation = '{bond}', scale = '{bond}' }}");
        let mut pair = single(&format!("{parent_and_child}\n{inherit}"));
        assert_close(pair.particles_after(61)[0].position, place, 0.01);
    }
}

#[test]
fn steps_spawn_several_in_a_tick_at_a_shapes_places_in_order() {
    let mut pair = Pair::playing(
        "emit = { steps.every = 0.001, total = 4 }
        shape.arc = { radius = 2, places = 4, order = 'forward' }
        animate = {}",
    );
    let particles = pair.particles_after(2);
    assert_eq!(particles.len(), 4);
    assert_close(particles[0].position, [0.0, 2.0, 0.0], 1e-4);
    assert_close(particles[2].position, [0.0, -2.0, 0.0], 1e-4);
}

#[test]
fn a_child_can_end_with_its_parent_and_an_endless_one_ends_at_a_stop() {
    let parent_and_child = "animate = {}\ndraw.head = 'none'\n[[emitter.child]]\nemit.initial = 1\nbirth.life = 60";
    for (ends_with_parent, survivors) in [(true, 0), (false, 1)] {
        let mut pair = single(&format!("{parent_and_child}\nanimate.ends_with_parent = {ends_with_parent}"));
        assert_eq!(pair.particles_after(125).len(), survivors);
    }

    let mut endless = single("animate.linger = inf");
    assert_eq!(endless.particles_after(300).len(), 1);
    endless.send(Stop { id: 1 });
    assert_eq!(endless.particles_after(3).len(), 0);
}

#[test]
fn every_outline_and_field_holds_the_error_bound_on_a_moving_turning_instance() {
    let free_quad = "head = 'fixed', corners = [[-3, 1], [1, 2], [1, -1], [-1, -1]]";
    for (space, draw, field) in [
        ("world", free_quad, "type = 'gravity', vector = [0, -9, 0]"),
        ("local", "head = 'travel'", "type = 'attractor', steering = 0.1"),
        ("anchored", "ring = { outer = { start = 1, end = 9 }, end.speed = 3 }", "type = 'vortex'"),
        ("world", "strip.edges = [-1, 2]", "type = 'turbulence'"),
        ("local", "strip.widths = [0, 1, 2]", "type = 'drag'"),
        ("anchored", "mesh = 'shard'", "type = 'swirl'"),
    ] {
        let mut pair = Pair::playing(&format!(
            "space = '{space}'
            emit.rate = 40
            shape.sphere.radius = [1, 2]
            birth = {{ life = [0.5, 1.5], size = 0.5 }}
            draw = {{ {draw} }}
            [emitter.animate]
            rotation.y.speed = [-9, 9]
            scale.x = {{ start = 0, end = [1, 4], slopes = [3, 0] }}
            fade_out.seconds = 0.3
            fields = [{{ strength = 3, {field} }}]"
        ));
        pair.run(40);
        pair.send(coasting(1, [5.0, 0.0, 1.0]));
        pair.run(80);
        assert!(pair.accuracy.particle_ticks > 2000, "{draw}");
    }
}

#[test]
fn after_a_reload_playing_instances_finish_as_they_were_and_new_ones_are_new() {
    let rising_at = |speed: u32| {
        emitter_library(&format!("emit.rate = 60\nshape.cone.angle = 0\nbirth = {{ life = 9, speed = {speed} }}"))
    };
    let mut pair = Pair::new(rising_at(1), Options::default());
    pair.send(spawn(1));
    pair.run(30);
    pair.stream.stage.set_library(rising_at(5));
    pair.reference.set_library(rising_at(5));
    pair.send(spawn(2));

    let particles = pair.particles_after(30);
    let count_at = |speed: f32| particles.iter().filter(|particle| particle.velocity.y == speed).count();
    assert_eq!(count_at(1.0), 60);
    assert_eq!(count_at(5.0), 30);
}
