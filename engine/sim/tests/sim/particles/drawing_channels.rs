//! The channels of `draw`, the curves that multiply a channel, and the heads and tails that lie along a velocity.

use std::collections::BTreeSet;

use emberline_sim::ExactParticle;
use glam::{Mat3, Vec3};

use crate::harness::{Pair, assert_close, assert_fills, assert_near};

/// Returns a burst of particles half a second after their birth. They live for 1 s, unless `lines` says otherwise.
fn at_half_a_second(count: u32, lines: &str) -> Vec<ExactParticle> {
    Pair::playing(&format!("emit.burst = {count}\n{lines}")).particles_after(31)
}

fn axes_of(particle: &ExactParticle) -> Mat3 {
    particle.contour.unwrap().axes.unwrap()
}

#[test]
fn a_curve_multiplies_a_random_start_on_its_own_axis() {
    let particles = at_half_a_second(200, "birth.size = 0.5\ndraw.scale.y = { start = [1, 3], times = [0, 4] }");
    assert_fills(particles.iter().map(|particle| particle.sample.scale.y), 0.5 * 2.0, 0.5 * 3.0 * 2.0);
    assert_fills(particles.iter().map(|particle| particle.sample.scale.x), 0.5, 0.5);
}

#[test]
fn a_particle_keeps_its_share_of_the_way_between_two_curves() {
    let mut pair = Pair::playing("emit.burst = 200\nbirth.size = 1\ndraw.scale.x.times = { low = 1, high = [2, 0] }");
    let born = pair.particles_after(1);
    assert_fills(born.iter().map(|particle| particle.sample.scale.x), 1.0, 2.0);
    // At three quarters of the life the high curve is at 0.5, below the low one.
    for (before, now) in born.iter().zip(pair.particles_after(45)) {
        let share = f64::from(before.sample.scale.x) - 1.0;
        assert_near(now.sample.scale.x, 1.0 - 0.5 * share, 1e-5);
    }
}

#[test]
fn a_random_start_and_a_random_curve_are_drawn_apart() {
    let lines = "birth.size = 1\ndraw.scale.x = { start = [-1, 1], times = { low = [0, 0], high = [0, 4] } }";
    let particles = at_half_a_second(1000, &format!("{lines}\ndraw.head = 'fixed'"));
    // The product of two even draws, from −1 to 1 and from 0 to 2, is 1/2 from 0 on average.
    let widths: Vec<_> = particles.iter().map(|particle| axes_of(particle).x_axis.x).collect();
    assert_near(widths.iter().map(|width| width.abs()).sum::<f32>() / 1000.0, 0.5, 0.05);
    assert_near(widths.iter().sum::<f32>() / 1000.0, 0.0, 0.07);
}

#[test]
fn the_channels_of_a_group_lie_equally_far_between_two_gradients() {
    let particles = at_half_a_second(
        200,
        "draw.alpha = 0.5
        draw.tint.red = { times = { low = [1, 0], high = 1 }, group = 1 }
        draw.tint.alpha = { times = { low = 1, high = 0 }, group = 1 }",
    );
    assert_fills(particles.iter().map(|particle| particle.sample.color.x), 0.5, 1.0);
    for particle in particles {
        let share = f64::from(particle.sample.color.x) * 2.0 - 1.0;
        assert_near(particle.sample.color.w, 0.5 * (1.0 - share), 1e-5);
    }
}

#[test]
fn a_speed_with_a_curve_gains_the_area_under_it() {
    // The rate rises from 0 to 8 over 2 s, so it is 4·t, and has added 2·t² to the two starts.
    let lines = "birth = { life = 2, angle = 1 }\ndraw.rotation.z = { start = 2, speed = 8, speed_times = [0, 1] }";
    assert_near(at_half_a_second(1, lines)[0].sample.rotation.z, 1.0 + 2.0 + 0.5, 1e-4);
}

#[test]
fn a_speed_is_in_seconds_however_long_the_life() {
    let lines = "birth.life = [1, 4]\ndraw.rotation.x.speed_times = { low = 2, high = 6 }";
    assert_fills(at_half_a_second(200, lines).iter().map(|particle| particle.sample.rotation.x), 1.0, 3.0);
}

#[test]
fn a_flip_mirrors_a_head_by_its_chance_whether_it_faces_the_camera_or_not() {
    for head in ["camera", "fixed"] {
        let lines = format!("emit.burst = 800\nbirth.size = 1\ndraw = {{ head = '{head}', flip = [0.25, 1, 0] }}");
        let mut mirrored_count = 0_u32;
        for particle in Pair::playing(&lines).particles_after(1) {
            let axes = particle.contour.map_or(particle.sample.basis(), |contour| contour.basis(&particle.sample));
            assert_near(axes.y_axis.y, -1.0, 1e-5);
            assert_near(axes.x_axis.x.abs(), 1.0, 1e-5);
            mirrored_count += u32::from(axes.x_axis.x < 0.0);
        }
        // That is three standard deviations.
        assert_near(mirrored_count, 200.0, 37.0);
    }
}

#[test]
fn a_tails_length_is_in_half_heights_and_adds_to_what_speed_gives() {
    let tail_of = |tail: &str| {
        let lines = format!("birth.velocity = [3, 4, 0]\ndraw = {{ size = [0, 4], scale.y = 3, tail = {tail} }}");
        at_half_a_second(1, &lines)[0].tail.as_dvec3()
    };
    // The half-height is 0.1 × 2 × 3, so the tail is 5 × 0.6 + 0.4 × 5 m long.
    assert_close(tail_of("{ time = 0.4, length = 5 }"), [-3.0, -4.0, 0.0], 1e-4);
    assert_close(tail_of("{ time = -0.4, length = -5 }"), [3.0, 4.0, 0.0], 1e-4);
}

#[test]
fn a_head_along_its_velocity_stays_in_its_plane() {
    for velocity in [Vec3::new(3.0, 4.0, 0.0), Vec3::new(-4.0, -3.0, 0.0), Vec3::new(0.0, -5.0, 0.0)] {
        let lines = format!("birth = {{ size = 1, velocity = {velocity} }}\ndraw.head = 'velocity'");
        let axes = axes_of(&at_half_a_second(1, &lines)[0]);
        assert_close(axes.y_axis.as_dvec3(), (velocity / 5.0).as_dvec3(), 1e-5);
        assert_close(axes.z_axis.as_dvec3(), [0.0, 0.0, 1.0], 1e-5);
    }
}

#[test]
fn a_rotation_applies_within_a_head_that_lies_along_its_velocity() {
    // A quarter turn back about X puts the mesh's Z where its Y was.
    let lines = "birth = { size = 1, velocity = [2, 0, 0] }
        draw = { mesh = 'shard', head = 'velocity', rotation.x = '-90deg' }";
    assert_close(axes_of(&at_half_a_second(1, lines)[0]).z_axis.as_dvec3(), [1.0, 0.0, 0.0], 1e-5);
}

#[test]
fn a_mesh_that_faces_the_view_has_the_cameras_axes() {
    let mut pair = Pair::playing("emit.burst = 1\ndraw = { mesh = 'shard', head = 'view' }");
    pair.run(1);
    // A viewer draws a mesh as a billboard if it has an outline that is not oriented.
    assert!(pair.first_source().look().outline.as_ref().is_some_and(|outline| !outline.oriented));
}

#[test]
fn a_curve_of_speed_may_have_many_keys() {
    let lines = "birth.velocity = [5, 0, 0]\ndraw.by_speed = { speeds = [2, 6], size = [1, 9, 3], alpha = [1, 1, 0] }";
    // The speed is three quarters of the way.
    let sample = at_half_a_second(1, lines)[0].sample;
    assert_near(sample.scale.x, 0.1 * 6.0, 1e-5);
    assert_near(sample.color.w, 0.5, 1e-5);
}

#[test]
fn frames_show_the_floor_of_their_channel_and_hold_or_repeat_past_the_grid() {
    for (end, after, cell) in [(11, "hold", 6), (20, "hold", 7), (20, "repeat", 3)] {
        let lines =
            format!("birth.cell = 1\ndraw = {{ grid = [4, 2], frames = {{ cell.end = {end}, after = '{after}' }} }}");
        assert_eq!(at_half_a_second(1, &lines)[0].sample.head_cell, cell, "{lines}");
    }
}

#[test]
fn a_random_row_is_played_from_its_own_start() {
    let particles = at_half_a_second(60, "draw = { grid = [4, 3], frames = { cell.end = 4, random_row = true } }");
    let cells: BTreeSet<_> = particles.iter().map(|particle| particle.sample.head_cell).collect();
    assert_eq!(cells, BTreeSet::from([2, 6, 10]));
}
