//! The renderer's modes and alignments, its pivot, flips and sorting.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use emberline_codec::CameraAxes;
use emberline_effects::format::{Draw, Facing, Order};
use glam::{Mat3, Vec3};

use super::prefab::{CUBE, System, UPWARDS, constant, import, width};
use crate::harness::{assert_close, assert_near};

/// Returns a particle's half-axes in the world, as a camera that looks along −Z draws it.
fn drawn_axes(system: &System) -> Mat3 {
    let mut pair = system.play();
    let particle = pair.particles_after(6).remove(0);
    let own = particle.contour.map_or(particle.sample.basis(), |contour| contour.basis(&particle.sample));
    let source = pair.first_source();
    CameraAxes::looking_along(Vec3::NEG_Z).head_axes(source.look(), &source.placement(0.0), own)
}

fn draw_of(system: System) -> Draw {
    import(&[system]).file().emitters[0].draw.clone()
}

fn upwards() -> System {
    System::new().transform(&format!("m_LocalRotation: {UPWARDS}"))
}

#[test]
fn a_billboard_faces_the_view_the_worlds_axes_its_systems_or_its_velocity() {
    // Unity sees a billboard along its forward axis, so its top is at −Z, the effect's +Z, once that points up.
    for (alignment, top) in [(0, Vec3::Y), (1, Vec3::Y), (2, Vec3::Z), (3, Vec3::Y), (4, Vec3::Z)] {
        let axes = drawn_axes(&upwards().speed(1.0).renderer(&format!("m_RenderAlignment: {alignment}")));
        assert_close(axes.x_axis, Vec3::X / 2.0, 0.01);
        assert_close(axes.y_axis, top / 2.0, 0.01);
    }
    assert_eq!(draw_of(upwards().renderer("m_RenderAlignment: 1")).head, Facing::Fixed);
}

#[test]
fn a_horizontal_billboard_lies_level_and_a_vertical_one_stands_however_the_system_is_turned() {
    let half = FRAC_1_SQRT_2 / 2.0;
    let level = drawn_axes(&upwards().renderer("m_RenderMode: 2"));
    assert_close(level.x_axis, [half, 0.0, 0.0], 0.01);
    assert_close(level.y_axis, [0.0, 0.0, -half], 0.01);
    assert_close(drawn_axes(&upwards().renderer("m_RenderMode: 3")).y_axis, [0.0, half, 0.0], 0.01);
    assert_eq!(draw_of(upwards().renderer("m_RenderMode: 3")).head, Facing::Upright);
}

#[test]
fn a_stretched_billboard_is_as_long_as_its_size_and_its_speed_give() {
    // 3 × a size of 1, and 0.5 × a speed of 4.
    let particle =
        upwards().speed(4.0).renderer("m_RenderMode: 1; m_LengthScale: 3; m_VelocityScale: 0.5").particle_at(0.5);
    assert_close(particle.tail, [0.0, -5.0, 0.0], 0.01);
    assert_near(width(&particle), 1.0, 0.001);
}

#[test]
fn a_mesh_has_its_own_size_times_the_particles_and_turns_as_a_transform_does() {
    let start = format!("startSize: {}; rotation3D: 1; startRotationY: {}", constant(2.0), constant(FRAC_PI_2));
    let system = System::new()
        .module("Initial", &start)
        .renderer(&format!("m_RenderMode: 4; m_RenderAlignment: 1; m_Mesh: {CUBE}"));
    // The corners of a cube of 2 are √3 from its centre. A yaw of 90° takes +X to Unity's −Z.
    assert_close(drawn_axes(&system).x_axis, [0.0, 0.0, 3_f64.sqrt()], 0.01);
}

#[test]
fn a_pivot_moves_a_quad_by_shares_of_its_size() {
    // Half a size up puts the quad's bottom edge at the particle.
    let corners = draw_of(System::new().renderer("m_Pivot: {x: 0, y: 0.5, z: 0}")).corners;
    assert_eq!(corners, Some([[-1.0, 2.0], [1.0, 2.0], [1.0, 0.0], [-1.0, 0.0]]));
}

#[test]
fn a_flip_mirrors_its_share_of_the_particles() {
    let particles = System::new().burst(200).renderer("m_Flip: {x: 0.25, y: 1, z: 0}").particles_at(0.1);
    let axes: Vec<_> = particles.iter().map(|particle| particle.sample.basis()).collect();
    assert_near(axes.iter().filter(|axes| axes.x_axis.x < 0.0).count() as f64, 50.0, 20.0);
    assert!(axes.iter().all(|axes| axes.y_axis.y < -0.49));
}

#[test]
fn a_negative_scale_or_size_mirrors_every_particle() {
    let system = System::new().module("Initial", &format!("size3D: 1; startSizeY: {}", constant(-2.0)));
    let axes = drawn_axes(&system.transform("m_LocalScale: {x: -1, y: 1, z: 1}"));
    assert_close(axes.x_axis, [-0.5, 0.0, 0.0], 0.01);
    assert_close(axes.y_axis, [0.0, -1.0, 0.0], 0.01);
}

#[test]
fn a_layer_outweighs_an_order_and_that_a_fudge_of_which_the_lower_is_in_front() {
    let systems =
        ["m_SortingFudge: 5", "m_SortingFudge: -5", "m_SortingOrder: 900; m_SortingFudge: 5", "m_SortingLayer: 1"];
    let effect = import(&systems.map(|pairs| System::new().renderer(pairs)));
    assert!(effect.file().emitters.is_sorted_by(|behind, before| behind.draw.sort_bias < before.draw.sort_bias));
    assert_eq!(draw_of(System::new().renderer("m_SortMode: 2")).order, Some(Order::NewestFirst));
}

#[test]
fn a_small_max_particle_size_limits_the_size_as_from_ten_metres() {
    // At 60° the screen is 11.5 m high there, and the limit is a hundredth of it.
    let system = System::new().renderer("m_MaxParticleSize: 0.01");
    assert_near(width(&system.particle_at(0.1)), 0.115, 0.001);
    assert!(system.notes().contains("Max Particle Size limits the size"));
}
