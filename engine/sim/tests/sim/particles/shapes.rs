//! Where particles are born, and how they leave.

use std::f64::consts::{FRAC_PI_2, PI};

use emberline_proto::v1::Spawn;
use emberline_sim::ExactParticle;
use glam::{DVec3, Quat, Vec3};

use crate::{Pair, assert_fills, assert_near};

/// A thousand particles at their birth, with a speed of 1 unless `lines` gives another.
fn born(lines: &str) -> Vec<ExactParticle> {
    let speed = if lines.contains("birth.speed =") { "" } else { "birth.speed = 1" };
    Pair::playing(&format!("emit.burst = 1000\n{speed}\n{lines}")).after(1)
}

fn heading(vector: Vec3) -> f32 {
    (-vector.z).atan2(vector.x)
}

#[test]
fn a_plane_fills_its_rectangle_and_tilts_within_its_ranges() {
    let born = born("shape.plane = { length = 4, width = 2, v_range = 0.5, h_range = 0.25 }");
    assert_fills(born.iter().map(|p| p.position.x), -2.0, 2.0);
    assert_fills(born.iter().map(|p| p.position.y), 0.0, 0.0);
    assert_fills(born.iter().map(|p| p.position.z), -1.0, 1.0);
    assert_fills(
        born.iter().map(|p| (p.velocity.x.signum() * p.velocity.with_y(0.0).length()).atan2(p.velocity.y)),
        -0.5,
        0.5,
    );
    assert_fills(born.iter().map(|p| heading(p.velocity * p.velocity.x.signum())), -0.25, 0.25);
}

#[test]
fn a_sphere_sends_particles_along_its_normal_even_at_radius_zero() {
    let shell = born("shape.sphere = { radius = [1, 3], v_range = 0.5, h_range = 1 }");
    assert_fills(shell.iter().map(|p| p.position.length()), 1.0, 3.0);
    assert_fills(shell.iter().map(|p| p.velocity.y.asin()), -0.5, 0.5);
    assert_fills(shell.iter().map(|p| heading(p.velocity)), -1.0, 1.0);
    assert!(shell.iter().all(|p| p.position.normalize().as_vec3().distance(p.velocity) < 1e-3));
    assert_fills(born("shape.sphere.radius = 0").iter().map(|p| p.velocity.length()), 1.0, 1.0);
    assert!(born("shape.sphere = { radius = 1, up = true }").iter().all(|p| p.velocity == Vec3::Y));
}

#[test]
fn a_spline_bears_along_its_path_and_turns_up_about_its_tangent() {
    let arch = born("shape.spline = { points = [[0, 0, 0], [1, 3, 0], [2, 3, 0], [3, 0, 0]], along = [0.25, 1] }");
    assert_fills(arch.iter().map(|p| p.position.x), 0.75, 3.0);
    for particle in &arch {
        let t = particle.position.x / 3.0;
        assert_near(particle.position.y, 9.0 * t * (1.0 - t), 1e-4);
        assert_eq!(particle.velocity, Vec3::ZERO);
    }
    let rail =
        born("shape.spline = { points = [[0, 0, 0], [1, 0, 0], [2, 0, 0], [3, 0, 0]], v_range = 1, scatter = 0.5 }");
    assert_fills(rail.iter().map(|p| p.velocity.z.atan2(p.velocity.y)), -1.0, 1.0);
    assert_fills(rail.iter().map(|p| p.position.with_x(0.0).dot(p.velocity.as_dvec3())), 0.0, 0.5);
}

#[test]
fn a_point_and_a_cone_send_particles_evenly_through_their_solid_angle() {
    for (shape, lowest) in [("shape = 'point'", -1.0), ("shape.cone.angle = '60deg'", 0.5)] {
        let born = born(shape);
        assert_fills(born.iter().map(|p| p.velocity.y), lowest, 1.0);
        assert_fills(born.iter().map(|p| heading(p.velocity)), -PI, PI);
        assert_near(
            born.iter().map(|p| p.velocity.y).sum::<f32>() / 1000.0,
            (lowest + 1.0) / 2.0,
            (1.0 - lowest) * 0.03,
        );
    }
}

#[test]
fn a_circle_takes_its_places_in_turn() {
    let born = born("shape.circle = { radius = 2, places = 4, direction = 'around' }");
    for (particle, quarter) in born.iter().zip(0..8) {
        let turn = Quat::from_rotation_y(quarter as f32 * FRAC_PI_2 as f32);
        assert!(
            particle.position.as_vec3().distance(turn * Vec3::X * 2.0) < 1e-3
                && particle.velocity.distance(turn * Vec3::NEG_Z) < 1e-3
        );
    }
}

#[test]
fn a_line_and_a_box_are_filled() {
    assert_fills(born("shape.line.length = 6").iter().map(|p| p.position.x), -3.0, 3.0);
    let born = born("shape.box.size = [2, 4, 6]");
    (0..3).for_each(|axis| assert_fills(born.iter().map(|p| p.position[axis]), -1.0 - axis as f64, 1.0 + axis as f64));
}

#[test]
fn speed_varies_by_its_fraction_and_a_pivot_redirects_it() {
    let born = born("shape.line.length = 6\nbirth.speed = 4\nbirth.speed_variation = 0.25\nbirth.pivot = -2");
    assert_fills(born.iter().map(|p| p.velocity.length()), 3.0, 5.0);
    assert!(
        born.iter().all(|p| p.velocity.normalize().distance((p.position.as_vec3() + Vec3::Y * 2.0).normalize()) < 1e-4)
    );
}

#[test]
fn the_instances_pose_and_scale_apply_after_the_emitters() {
    let spawn = Spawn {
        rotation: Some(Quat::from_rotation_y(FRAC_PI_2 as f32).into()),
        scale: Some(2.0),
        ..Spawn::new(1, "test", [10.0, 0.0, 0.0])
    };
    let emitter = "position = [1, 0, 0]\ncopies = [[0, 0, 0], [0, 1, 0]]\nrotation = [0, 0, '-90deg']\nemit.burst = 1\nbirth.velocity = [0, 3, 0]";
    let born = Pair::spawning(emitter, spawn).after(1);
    assert!(
        born[0].position.distance(DVec3::new(10.0, 0.0, -2.0)) < 1e-4
            && born[1].position.distance(DVec3::new(10.0, 2.0, -2.0)) < 1e-4
    );
    assert!(born[0].velocity.distance(Vec3::new(0.0, 0.0, -6.0)) < 1e-3 && born[0].source != born[1].source);
}

#[test]
fn ground_snap_puts_a_birth_one_size_above_ground_that_is_near_enough() {
    for (height, expected) in [(18.0, 0.25), (18.5, 18.5), (-1.0, -1.0)] {
        let mut pair = Pair::spawning(
            "emit.burst = 1\nbirth = { size = 0.25, ground_snap = true }",
            Spawn::new(1, "test", [0.0, height, 0.0]),
        );
        assert_near(pair.after(1)[0].position.y, expected, 1e-5);
    }
}
