//! The Shape module.

use glam::{DVec3, Vec3Swizzles};

use super::prefab::{CUBE, System, UPWARDS, constant, import_with, play};
use crate::harness::{assert_close, assert_fills, assert_near};

/// A birthplace and a direction, in Unity's own axes.
struct Birth {
    place: DVec3,
    direction: DVec3,
}

fn births_of(system: System) -> Vec<Birth> {
    let mirror = DVec3::new(1.0, 1.0, -1.0);
    let particles = system.speed(1.0).play().particles_after(1);
    let births = particles.iter().map(|particle| {
        let velocity = particle.velocity.as_dvec3();
        // The burst came one tick ago.
        Birth { place: (particle.position - velocity / 60.0) * mirror, direction: velocity * mirror }
    });
    births.collect()
}

fn births(shape: &str) -> Vec<Birth> {
    births_of(System::new().burst(400).module("Shape", shape))
}

#[test]
fn a_sphere_fills_its_thickness_evenly_and_sends_particles_outwards() {
    let shell = births("type: 0; radius: {value: 2}; radiusThickness: 0.5");
    assert_fills(shell.iter().map(|birth| birth.place.length()), 1.0, 2.0);
    for birth in &shell {
        assert_close(birth.direction, birth.place.normalize(), 0.001);
    }
    // An eighth of a ball's volume is within half its radius.
    let ball = births("type: 0; radius: {value: 2}");
    assert_near(ball.iter().filter(|birth| birth.place.length() < 1.0).count() as f64, 50.0, 20.0);
}

#[test]
fn a_hemisphere_bulges_forwards_and_an_early_shell_has_no_thickness() {
    let dome = births("type: 3; radius: 2");
    assert_fills(dome.iter().map(|birth| birth.place.z), 0.0, 2.0);
    assert_fills(dome.iter().map(|birth| birth.place.length()), 2.0, 2.0);
}

#[test]
fn a_cones_rim_sends_particles_out_at_its_angle_and_its_volume_reaches_its_length() {
    // sin 30° of each direction is outwards, and cos 30° forwards.
    for birth in births("type: 4; radius: {value: 2}; radiusThickness: 0; angle: 30") {
        assert_close(birth.direction, (birth.place.xy() / 4.0).extend(0.866), 0.002);
    }
    assert_fills(
        births("type: 8; radius: {value: 1}; angle: 0; length: 3").iter().map(|birth| birth.place.z),
        0.0,
        3.0,
    );
}

#[test]
fn a_circles_arc_runs_from_x_towards_y() {
    let quarter = births("type: 10; radius: {value: 1}; radiusThickness: 0; arc: {value: 90}");
    assert_fills(quarter.iter().map(|birth| birth.place.y.atan2(birth.place.x).to_degrees()), 0.0, 90.0);
    assert_fills(quarter.iter().map(|birth| birth.place.z), 0.0, 0.0);
}

#[test]
fn a_burst_spread_shares_a_circle_out_evenly() {
    let shape = "type: 10; radius: {value: 1}; radiusThickness: 0; arc: {value: 360, mode: 3}";
    let four = births_of(System::new().burst(4).module("Shape", shape));
    for (birth, expected) in four.iter().zip([DVec3::X, DVec3::Y, DVec3::NEG_X, DVec3::NEG_Y]) {
        assert_close(birth.place, expected, 0.001);
    }
}

#[test]
fn a_box_has_its_scale_as_its_size_and_sends_particles_forwards() {
    for size in ["m_Scale: {x: 2, y: 4, z: 6}", "boxX: 2; boxY: 4; boxZ: 6"] {
        let filled = births(&format!("type: 5; {size}"));
        for (axis, half) in [1.0, 2.0, 3.0].into_iter().enumerate() {
            assert_fills(filled.iter().map(|birth| birth.place[axis]), -half, half);
        }
        assert_close(filled[0].direction, DVec3::Z, 0.001);
    }
}

#[test]
fn a_shell_keeps_to_a_boxs_faces_and_its_edges_to_two_at_once() {
    for (kind, faces_least) in [(15, 1), (16, 2)] {
        for birth in births(&format!("type: {kind}; m_Scale: {{x: 2, y: 4, z: 6}}")) {
            let shares = (birth.place / DVec3::new(1.0, 2.0, 3.0)).abs().to_array();
            assert!(shares.iter().filter(|&&share| share > 0.999).count() >= faces_least, "{}", birth.place);
        }
    }
}

#[test]
fn a_rectangle_a_donut_and_an_edge_lie_across_the_forward_axis() {
    let rectangle = births("type: 18; m_Scale: {x: 2, y: 4, z: 6}");
    assert_fills(rectangle.iter().map(|birth| birth.place.y), -2.0, 2.0);
    assert_fills(rectangle.iter().map(|birth| birth.place.z), 0.0, 0.0);

    let donut = births("type: 17; radius: {value: 2}; donutRadius: 0.5; radiusThickness: 0");
    assert_fills(donut.iter().map(|birth| (birth.place.xy().length() - 2.0).hypot(birth.place.z)), 0.5, 0.5);

    let edge = births("type: 12; radius: {value: 2}");
    assert_fills(edge.iter().map(|birth| birth.place.x), -2.0, 2.0);
    assert_close(edge[0].direction, DVec3::Y, 0.001);
}

#[test]
fn a_mesh_emits_from_its_triangles_along_their_normals() {
    for birth in births(&format!("type: 6; placementMode: 2; m_Mesh: {CUBE}; m_MeshNormalOffset: 0.25")) {
        assert_near(birth.place.dot(birth.direction), 0.75, 0.001);
    }
}

#[test]
fn a_mesh_renderer_emits_from_where_it_draws_its_mesh() {
    let cube = format!(
        "--- !u!1 &91\nGameObject:\n  m_Name: Cube\n\
         --- !u!4 &92\nTransform:\n  m_GameObject: {{fileID: 91}}\n  m_Father: {{fileID: 12}}\n  \
         m_LocalPosition: {{x: 0, y: 0, z: 5}}\n  m_LocalScale: {{x: 2, y: 2, z: 2}}\n\
         --- !u!33 &93\nMeshFilter:\n  m_GameObject: {{fileID: 91}}\n  m_Mesh: {CUBE}\n\
         --- !u!23 &94\nMeshRenderer:\n  m_GameObject: {{fileID: 91}}\n"
    );
    let system = System::new().burst(100).module("Shape", "type: 13; placementMode: 0; m_MeshRenderer: {fileID: 94}");
    let corners = play(import_with(&[system], &cube, "")).particles_after(1);
    assert_fills(corners.iter().map(|particle| particle.position.z), -6.0, -4.0);
}

#[test]
fn a_looping_arc_goes_round_at_its_speed() {
    let shape = format!(
        "type: 10; radius: {{value: 1}}; radiusThickness: 0; arc: {{value: 360, mode: 1, speed: {}}}",
        constant(0.5)
    );
    // Half a turn a second is a quarter turn after half a second.
    let newest = System::new().rate(&constant(120.0)).module("Shape", &shape).particles_at(0.5).pop().unwrap();
    assert_close(newest.position, DVec3::Y, 0.06);
}

#[test]
fn a_shape_is_scaled_then_turned_and_moved_within_its_system() {
    // A yaw of 90° takes +Z to +X. The system's own turn then takes +Z to +Y, and +Y to −Z.
    let shape = "type: 5; m_Scale: {x: 0, y: 0, z: 2}; m_Rotation: {x: 0, y: 90, z: 0}; m_Position: {x: 0, y: 1, z: 3}";
    let line =
        births_of(System::new().burst(200).module("Shape", shape).transform(&format!("m_LocalRotation: {UPWARDS}")));
    assert_fills(line.iter().map(|birth| birth.place.x), -1.0, 1.0);
    assert_close(line[0].place.with_x(0.0), [0.0, 3.0, -1.0], 0.001);
    assert_close(line[0].direction, DVec3::X, 0.001);
}

#[test]
fn a_mirrored_system_mirrors_its_turned_shape() {
    let shape = "type: 4; angle: 0; radius: {value: 0}; m_Rotation: {x: 0, y: 30, z: 0}";
    let ray = births_of(System::new().module("Shape", shape).transform("m_LocalScale: {x: -1, y: 1, z: 1}"));
    assert_close(ray[0].direction, [-0.5, 0.0, 0.866], 0.001);
}

#[test]
fn directions_can_be_made_spherical_or_random() {
    for birth in births("type: 5; sphericalDirectionAmount: 1") {
        assert_close(birth.direction, birth.place.normalize(), 0.002);
    }
    assert_fills(births("type: 5; randomDirectionAmount: 1").iter().map(|birth| birth.direction.z), -1.0, 1.0);
}
