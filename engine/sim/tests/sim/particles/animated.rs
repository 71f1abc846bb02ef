//! Animated emitters. Every tick also checks the decoded stream against the reference.

use super::*;

fn single(animate: &str) -> Pair {
    Pair::playing(&format!("emit.initial = 1\nbirth = {{ life = 2, size = 1 }}\n{animate}"))
}

#[test]
fn a_channel_adds_its_speed_acceleration_easing_and_curve() {
    let mut pair = single(
        "[emitter.animate.position]\nx = { start = 1, speed = 2, acceleration = 4 }\ny = { end = 8, ease = [[0, 0], [0.5, 0.25], [1, 1]] }\nz = { curve = [[0, 0], [0.4, 4]], over = 'age', after = 'repeat' }",
    );
    assert_close(pair.after(61)[0].position, [5.0, 2.0, 2.0], 0.04);
    assert_eq!(pair.counts(61).iter().sum::<usize>(), 59);
}

#[test]
fn a_child_takes_its_parents_frame_always_at_birth_or_never() {
    let parent = "draw.head = 'none'\nanimate = { position.x.speed = 2, rotation.z.speed = '90deg', size = 3 }\n[[emitter.child]]\nemit.initial = 1\nbirth.life = 2\nanimate.position.x = 1";
    for (bond, place) in [("always", [2.0, 3.0, 0.0]), ("birth", [3.0, 0.0, 0.0]), ("never", [1.0, 0.0, 0.0])] {
        let mut pair = single(&format!(
            "{parent}\nanimate.inherit = {{ position = '{bond}', rotation = '{bond}', scale = '{bond}' }}"
        ));
        assert_close(pair.after(61)[0].position, place, 0.01);
    }
}

#[test]
fn steps_bear_several_in_a_tick_at_a_shapes_places_in_turn() {
    let mut pair = Pair::playing(
        "emit = { steps.every = 0.001, total = 4 }\nshape.arc = { radius = 2, places = 4, order = 'forward' }\nanimate = {}",
    );
    let particles = pair.after(2);
    assert_eq!(particles.len(), 4);
    assert_close(particles[0].position, [0.0, 2.0, 0.0], 1e-4);
    assert_close(particles[2].position, [0.0, -2.0, 0.0], 1e-4);
}

#[test]
fn a_child_can_end_with_its_parent_and_an_endless_one_ends_at_a_stop() {
    let child = "animate = {}\ndraw.head = 'none'\n[[emitter.child]]\nemit.initial = 1\nbirth.life = 60";
    assert_eq!(
        [true, false].map(|ends| single(&format!("{child}\nanimate.ends_with_parent = {ends}")).after(125).len()),
        [0, 1]
    );
    let mut endless = single("animate.linger = inf");
    assert_eq!(endless.after(300).len(), 1);
    endless.send(emberline_proto::v1::Stop { id: 1 });
    assert_eq!(endless.after(3).len(), 0);
}

#[test]
fn every_outline_and_field_holds_the_error_bound_on_a_moving_turning_instance() {
    let draws = [
        "head = 'fixed', corners = [[-3, 1], [1, 2], [1, -1], [-1, -1]]",
        "head = 'travel'",
        "ring = { outer = { start = 1, end = 9 }, end.speed = 3 }",
        "strip.edges = [-1, 2]",
        "strip.widths = [0, 1, 2]",
        "mesh = 'shard'",
    ];
    let fields =
        ["gravity', vector = [0, -9, 0]", "attractor', steering = 0.1", "vortex'", "turbulence'", "drag'", "swirl'"];
    for ((draw, field), space) in draws.iter().zip(fields).zip(["world", "local", "anchored"].iter().cycle()) {
        let mut pair = Pair::playing(&format!(
            "space = '{space}'\nemit.rate = 40\nshape.sphere.radius = [1, 2]\nbirth = {{ life = [0.5, 1.5], size = 0.5 }}\ndraw = {{ {draw} }}\n[emitter.animate]\nrotation.y.speed = [-9, 9]\nscale.x = {{ start = 0, end = [1, 4], slopes = [3, 0] }}\nfade_out.seconds = 0.3\nfields = [{{ strength = 3, type = '{field} }}]"
        ));
        pair.run(40);
        pair.send(coasting(1, [5.0, 0.0, 1.0]));
        pair.run(80);
        assert!(pair.accuracy.particle_ticks > 2000, "{draw}");
    }
}

#[test]
fn after_a_reload_playing_instances_finish_as_they_were_and_new_ones_are_new() {
    let rising =
        |speed: u32| library(&format!("emit.rate = 60\nshape.cone.angle = 0\nbirth = {{ life = 9, speed = {speed} }}"));
    let mut pair = Pair::new(rising(1), Options::default());
    pair.send(Spawn::new(1, "test", [0.0; 3]));
    pair.run(30);
    [&mut pair.stream.stage, &mut pair.reference].into_iter().for_each(|stage| stage.set_library(rising(5)));
    pair.send(Spawn::new(2, "test", [0.0; 3]));
    let particles = pair.after(30);
    assert_eq!(
        [1.0, 5.0].map(|speed| particles.iter().filter(|particle| particle.velocity.y == speed).count()),
        [60, 30]
    );
}
