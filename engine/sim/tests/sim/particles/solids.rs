//! The shapes that births fill evenly, their sweeps, and the keys that move and aim births.

use std::f64::consts::{FRAC_PI_2, PI};

use emberline_sim::ExactParticle;
use glam::{DVec3, Vec3, Vec3Swizzles};

use crate::harness::{Pair, assert_close, assert_fills, assert_near};

/// Returns a thousand births, each with a speed of 1.
fn births_of(lines: &str) -> Vec<ExactParticle> {
    Pair::playing(&format!("emit.burst = 1000\nbirth.speed = 1\n{lines}")).particles_after(1)
}

/// Asserts that a share of the births pass a test. The slack is over three standard deviations of a thousand.
#[track_caller]
fn assert_share(births: &[ExactParticle], expected: f64, test: impl Fn(DVec3) -> bool) {
    let passed = births.iter().filter(|birth| test(birth.position)).count();
    assert_near(passed as f64 / births.len() as f64, expected, 0.05);
}

/// Returns a point's angle from +X, anticlockwise from above.
fn heading(position: DVec3) -> f64 {
    (-position.z).atan2(position.x)
}

#[test]
fn a_ball_is_filled_evenly_by_volume_unless_it_is_crowded() {
    let even = births_of("shape.ball.radius = 2");
    // Half the radius holds an eighth of the volume, and a cap of half the radius has a quarter of a sphere's area.
    assert_share(&even, 0.125, |position| position.length() < 1.0);
    assert_share(&even, 0.25, |position| position.normalize().y > 0.5);
    assert!(even.iter().all(|birth| birth.position.normalize().as_vec3().distance(birth.velocity) < 1e-3));
    assert_share(&births_of("shape.ball = { radius = 2, crowded = true }"), 0.5, |position| position.length() < 1.0);
}

#[test]
fn a_ball_keeps_to_its_thickness_its_half_and_its_arc() {
    let births = births_of("shape.ball = { radius = 2, thickness = 0.25, half = true, arc = '90deg' }");
    assert_fills(births.iter().map(|birth| birth.position.length()), 1.5, 2.0);
    assert_fills(births.iter().map(|birth| birth.velocity.y), 0.0, 1.0);
    assert_fills(births.iter().map(|birth| heading(birth.position)), 0.0, FRAC_PI_2);
}

#[test]
fn a_cylinder_is_filled_evenly_by_area_and_narrows_by_its_taper() {
    let tube = births_of("shape.cylinder = { radius = 2, thickness = 0.5, height = 4 }");
    assert_fills(tube.iter().map(|birth| birth.position.xz().length()), 1.0, 2.0);
    assert_fills(tube.iter().map(|birth| birth.position.y), -2.0, 2.0);
    // (1.5² − 1²) / (2² − 1²)
    assert_share(&tube, 1.25 / 3.0, |position| position.xz().length() < 1.5);

    let cone = births_of("shape.cylinder = { thickness = 0, height = 2, taper = 1 }");
    for birth in &cone {
        assert_near(birth.position.xz().length(), (1.0 - birth.position.y) / 2.0, 1e-3);
    }
    // The upper half of a cone has a quarter of its surface.
    assert_share(&cone, 0.25, |position| position.y > 0.0);
}

#[test]
fn a_funnel_leans_each_direction_by_its_distance_from_the_axis() {
    for birth in births_of("shape.funnel = { radius = 2, angle = '45deg' }") {
        let expected = (birth.position / 2.0 + DVec3::Y).normalize();
        assert_close(birth.velocity, expected, 1e-3);
    }
    let filled = births_of("shape.funnel = { radius = 0, thickness = 0, angle = '60deg', length = 4 }");
    assert_fills(filled.iter().map(|birth| birth.position.y), 0.0, 2.0);

    let strayed = births_of("shape.funnel = { thickness = 0, angle = '45deg', stray = 1 }");
    assert!(strayed.iter().all(|birth| birth.velocity.y > 0.707));
    let inward = strayed.iter().filter(|birth| birth.position.as_vec3().dot(birth.velocity) < 0.0).count();
    assert!((450..550).contains(&inward), "{inward}");
}

#[test]
fn a_torus_sends_births_away_from_the_middle_of_its_tube() {
    for birth in births_of("shape.torus = { radius = 3, tube = 0.5, thickness = 0 }") {
        let middle = birth.position.with_y(0.0).normalize() * 3.0;
        assert_close(birth.position - middle, birth.velocity * 0.5, 1e-3);
    }
}

#[test]
fn a_shell_has_births_on_one_side_of_its_box_and_its_edges_on_two() {
    let sides_touched = |position: DVec3| position.abs().cmpeq(DVec3::new(1.0, 2.0, 3.0)).bitmask().count_ones();
    let faces = births_of("shape.shell.size = [2, 4, 6]");
    assert!(faces.iter().all(|birth| sides_touched(birth.position) == 1));
    assert_share(&faces, 1.0 / 6.0, |position| position.x == 1.0);
    let edges = births_of("shape.shell = { size = [2, 4, 6], edges = true }");
    assert!(edges.iter().all(|birth| sides_touched(birth.position) == 2));

    let thick = births_of("shape.shell = { size = [2, 2, 2], thickness = [0.5, 0.5, 0.5] }");
    assert!(thick.iter().all(|birth| birth.position.abs().max_element() >= 0.5));
    assert!(thick.iter().any(|birth| birth.position.abs().max_element() < 0.6));
}

#[test]
fn each_of_some_points_has_its_own_direction() {
    let births =
        births_of("shape.points = { positions = [[1, 0, 0], [0, 0, 5]], directions = [[0, -2, 0], [1, 0, 0]] }");
    assert_share(&births, 0.5, |position| position == DVec3::X);
    for birth in births {
        assert_eq!(birth.velocity, if birth.position == DVec3::X { Vec3::NEG_Y } else { Vec3::X });
    }
}

/// Returns the corners of each triangle of the built-in model `shard`, whose triangles share no vertices.
fn triangles_of_shard() -> Vec<[DVec3; 3]> {
    let births = births_of("shape.surface = { mesh = 'shard', pick = 'vertices', order = 'forward' }");
    let corners: Vec<_> = births.iter().map(|birth| birth.position).collect();
    // Births start again after the last vertex.
    let count =
        (1..).find(|&count| corners[count..].iter().zip(&corners).all(|(later, first)| later == first)).unwrap();
    corners[..count].as_chunks().0.to_vec()
}

#[test]
fn a_models_triangles_get_births_by_their_area_or_along_their_edges() {
    let triangles = triangles_of_shard();
    let normal = |&[first, second, third]: &[DVec3; 3]| (second - first).cross(third - first);
    let whole_area: f64 = triangles.iter().map(|triangle| normal(triangle).length()).sum();
    let births = births_of("shape.surface = { mesh = 'shard', pick = 'area' }");
    for triangle in &triangles {
        let is_in_plane = |position: DVec3| (position - triangle[0]).dot(normal(triangle).normalize()).abs() < 1e-5;
        assert_share(&births, normal(triangle).length() / whole_area, is_in_plane);
    }

    let edges = triangles.iter().flat_map(|&[first, second, third]| [[first, second], [second, third], [third, first]]);
    for birth in births_of("shape.surface = { mesh = 'shard', pick = 'edges' }") {
        let detour =
            |[from, to]: [DVec3; 2]| from.distance(birth.position) + birth.position.distance(to) - from.distance(to);
        assert!(edges.clone().any(|edge| detour(edge) < 1e-6), "{}", birth.position);
    }
}

/// Returns where along X the births of an emitter on a line from −1 to 1 m are after a second.
fn places_on_line(emit: &str, sweep: &str) -> Vec<f64> {
    let emitter = format!("{emit}\nbirth.life = 9\nshape.line = {{ length = 2, sweep = {sweep} }}");
    Pair::playing(&emitter).particles_after(60).iter().map(|particle| particle.position.x).collect()
}

#[track_caller]
fn assert_all_near(actual: &[f64], expected: &[f64]) {
    assert_eq!(actual.len(), expected.len(), "{actual:?}");
    for (&actual, &expected) in actual.iter().zip(expected) {
        assert_near(actual, expected, 1e-3);
    }
}

#[test]
fn a_sweep_loops_or_goes_back_and_forth_with_the_emitters_time() {
    // The births are an eighth of a second apart, which is a quarter of the way.
    let emit = "emit.bursts = [{ count = 8, over = 1 }]";
    let looped = places_on_line(emit, "{ mode = 'loop', speed = 2 }");
    assert_all_near(&looped, &[-1.0, -0.5, 0.0, 0.5, -1.0, -0.5, 0.0, 0.5]);
    let returned = places_on_line(emit, "{ mode = 'ping_pong', speed = 2 }");
    assert_all_near(&returned, &[-1.0, -0.5, 0.0, 0.5, 1.0, 0.5, 0.0, -0.5]);
    let stepped = places_on_line(emit, "{ mode = 'loop', step = 0.5 }");
    assert_all_near(&stepped, &[-1.0, -1.0, -1.0, -1.0, 0.0, 0.0, 0.0, 0.0]);
}

#[test]
fn a_burst_sweep_takes_both_ends_of_a_line_and_one_end_of_a_circle() {
    assert_all_near(&places_on_line("emit.burst = 3", "{ mode = 'burst' }"), &[-1.0, 0.0, 1.0]);
    let ring = "emit.bursts = [{ count = 3 }]\nshape.cylinder.sweep.mode = 'burst'";
    let headings: Vec<_> = Pair::playing(ring).particles_after(1).iter().map(|birth| heading(birth.position)).collect();
    assert_all_near(&headings, &[0.0, 2.0 * PI / 3.0, -2.0 * PI / 3.0]);
}

#[test]
fn a_shape_is_scaled_then_rotated_then_moved_and_its_directions_keep_their_length() {
    let births = births_of(
        "shape.points = { positions = [[1, 1, 0]], directions = [[1, 1, 0]] }
        shape_transform = { scale = [3, 4, 1], rotation = [0, 0, '90deg'], position = [0, 0, 2] }",
    );
    assert_close(births[0].position, [-4.0, 3.0, 2.0], 1e-3);
    assert_close(births[0].velocity, [-0.8, 0.6, 0.0], 1e-3);

    let flattened = births_of("shape.box.size = [1, 1, 1]\nshape_transform.scale = [1, 0, 1]");
    assert!(flattened.iter().all(|birth| birth.position.y == 0.0 && birth.velocity == Vec3::Y));
    let jittered = births_of("animate = {}\nshape_transform = { jitter = 2, position = [5, 0, 0] }");
    assert_fills(jittered.iter().map(|birth| birth.position.distance(DVec3::X * 5.0)), 0.0, 2.0);
}

#[test]
fn a_direction_goes_a_share_of_the_way_to_a_random_one_or_to_the_outward_one() {
    // A third of the way leaves (2·Y + R) / 3, which leans by 30° at most.
    let randomized = births_of("shape.box.size = [1, 1, 1]\nbirth.randomize = 0.33333");
    assert_near(randomized.iter().map(|birth| birth.velocity.y).fold(1.0, f32::min), (PI / 6.0).cos(), 1e-3);
    let spherized = births_of("shape.points.positions = [[3, 0, 0]]\nbirth.spherize = 0.5");
    assert_close(spherized[0].velocity, DVec3::new(1.0, 1.0, 0.0).normalize(), 1e-5);
}

#[test]
fn an_aim_swings_about_its_axis_whatever_the_shape() {
    let fan = births_of(
        "shape.ball = {}
        shape_transform.rotation = [1, 2, 3]
        birth.aim = { towards = [2, 0, 0], axis = [0, 0, 1], spread = [0.5, 0] }",
    );
    assert_fills(fan.iter().map(|birth| birth.velocity.y.atan2(birth.velocity.x)), -0.5, 0.5);
    assert_fills(fan.iter().map(|birth| birth.velocity.z), 0.0, 0.0);

    // A tilt of 60° gives (√cos 60°, sin 60°) before it is normalised, so Y reaches √0.6.
    let tilted = births_of("birth.aim = { towards = [0, 0, 1], spread = [0, '60deg'] }");
    assert_fills(tilted.iter().map(|birth| birth.velocity.y), -(0.6_f64.sqrt()), 0.6_f64.sqrt());
}

#[test]
fn a_relative_aim_turns_with_the_shapes_direction() {
    let births = births_of(
        "shape.points = { positions = [[0, 0, 0]], directions = [[1, 0, 0]] }
        birth.aim = { towards = [3, 0, 4], relative = true }",
    );
    // The aim's Z is +X, and its X is +Z × +X, which is +Y.
    assert_close(births[0].velocity, [0.8, 0.6, 0.0], 1e-3);
}
