//! What the viewer makes of a tile of weather.

use std::collections::HashSet;

use emberline_lane::probe::DumpedVertex;
use emberline_proto::v1::{Ground, Weather};
use emberline_viewer::{Camera, Motion, Scene};
use glam::{DVec3, Vec3, Vec4};

use crate::{CAMERA, Studio, scene_on, terrain_of};

fn falling(rain: f32, snow: f32, ground: Option<f64>) -> Studio {
    let mut studio = Studio::with("[owner]", [8, 8]);
    studio.send(Ground::at(ground));
    studio.send(Weather { rain, snow, ..Weather::default() });
    studio.run(if snow > 0.0 { 700 } else { 160 });
    studio
}

fn from(eye: DVec3) -> Scene {
    Scene { camera: Camera { position: eye, ..CAMERA }, ..scene_on(Vec4::W) }
}

/// The middle of each triangle's base, half that base, and the way to its apex.
fn triangles(vertices: &[DumpedVertex]) -> Vec<[DVec3; 3]> {
    let corners =
        vertices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|vertex| DVec3::from(vertex.position)));
    corners
        .map(|[left, right, apex]| [left.midpoint(right), (right - left) / 2.0, apex - left.midpoint(right)])
        .collect()
}

fn drops(studio: &mut Studio, eye: DVec3) -> Vec<DVec3> {
    triangles(&studio.dump(&from(eye), 0.0)[0].vertices).iter().map(|[base, ..]| *base).collect()
}

#[test]
fn rain_fills_the_square_around_any_camera_at_the_stated_density_and_stays_put_in_the_world() {
    let mut studio = falling(1.0, 0.0, None);
    for eye in [DVec3::ZERO, DVec3::new(90_000.0, 4000.0, -5.0)] {
        let [here, there] = [eye, eye + DVec3::new(3.0, 1.0, 2.0)].map(|eye| drops(&mut studio, eye));
        assert!(here.iter().all(|drop| (*drop - eye).abs().cmple(DVec3::new(59.44, 34.3, 59.44)).all()));
        let in_box = |drops: &[DVec3]| {
            drops
                .iter()
                .copied()
                .filter(|drop| (*drop - eye - DVec3::NEG_Z * 38.0).abs().max_element() < 16.0)
                .collect::<Vec<_>>()
        };
        // Births a second and square metre, over the mean speed of the fall.
        let expected = 17_500.0 / (2.0 * 59.436_f64).powi(2) / 30.18 * 32.0_f64.powi(3);
        assert!((in_box(&here).len() as f64 / expected - 1.0).abs() < 0.1, "{} for {expected}", in_box(&here).len());
        assert!(in_box(&here).iter().take(200).all(|drop| there.iter().any(|other| other.distance(*drop) < 0.002)));
    }
}

#[test]
fn no_shift_by_whole_tiles_lays_the_rain_on_itself() {
    let mut studio = falling(1.0, 0.0, None);
    let tile = f64::from(studio.stream.replica().sources().next().unwrap().look().precipitation.as_ref().unwrap().tile);
    let (drops, cell) = (drops(&mut studio, DVec3::ZERO), |drop: DVec3| (drop.with_y(0.0) * 100.0).round().as_ivec3());
    let taken: HashSet<_> = drops.iter().copied().map(cell).collect();
    for shift in [DVec3::X, DVec3::Z, DVec3::X + DVec3::Z] {
        assert!(drops.iter().filter(|&&drop| taken.contains(&cell(drop + shift * tile))).count() < drops.len() / 100);
    }
}

#[test]
fn a_streak_faces_the_camera_points_back_along_its_fall_and_leans_into_the_cameras_travel() {
    let mut studio = falling(1.0, 0.0, None);
    let still = triangles(&studio.dump(&from(DVec3::ZERO), 0.0)[0].vertices);
    for [base, half, apex] in &still {
        assert!(
            (half.length() - 0.0457).abs() < 1e-4
                && half.dot(base.normalize()).abs() < 1e-4
                && (apex.length() - 1.829).abs() < 1e-4
        );
        assert!(apex.normalize().angle_between(DVec3::new(0.0, 30.2, -8.7)) < 0.12, "{apex}");
    }
    for (speed, degrees) in [(13.716, 22.5), (90.0, 45.0)] {
        let scene = Scene { camera_velocity: Vec3::new(0.0, 7.0, -speed), ..from(DVec3::ZERO) };
        let ([.., leaning], [.., upright]) = (triangles(&studio.dump(&scene, 0.0)[0].vertices)[0], still[0]);
        assert!(leaning.abs_diff_eq(upright.rotate_x(-f64::to_radians(degrees)), 1e-3), "{leaning} from {upright}");
    }
    let mut motion = Motion::default();
    let speeds: Vec<_> = (0..=60)
        .map(|tick| motion.follow(f64::from(tick) / 100.0, DVec3::X * f64::from(tick.max(30) - 30) / 10.0).x)
        .collect();
    assert!(speeds[30] == 0.0 && (speeds[36] - 4.0).abs() < 0.3 && (speeds[60] - 10.0).abs() < 1e-3, "{speeds:?}");
}

#[test]
fn drops_end_at_the_highest_surface_and_leave_a_patter_for_a_quarter_of_a_second() {
    let mut studio = falling(1.0, 0.0, Some(-3.0));
    let roof = DVec3::new(0.0, 5.0, -30.0);
    studio.send(terrain_of(roof, |_, _| 0.0));
    studio.run(2);
    let draws = studio.dump(&from(DVec3::ZERO), 0.0);
    let surface = |at: DVec3| if (at - roof).with_y(0.0).abs().max_element() < 16.0 { 5.0 } else { -3.0 };
    assert!(triangles(&draws[0].vertices).iter().all(|[drop, ..]| drop.y >= surface(*drop) - 0.01));
    let patters = triangles(&draws[1].vertices);
    for [base, half, apex] in &patters {
        assert!(
            (base.y - surface(*base)).abs() < 0.01
                && half.abs_diff_eq(DVec3::X * 0.0762, 1e-4)
                && apex.abs_diff_eq(DVec3::Y * 0.1524, 1e-4)
        );
    }
    // Births a second and square metre, times the roof's area and a mark's life, less those that were born under it.
    let (on_roof, expected) = (
        patters.iter().filter(|[base, ..]| base.y > 0.0).count() as f64,
        17_500.0 / (2.0 * 59.436_f64).powi(2) * 1024.0 * 0.25,
    );
    assert!((0.7..1.1).contains(&(on_roof / expected)) && patters.len() <= 6144, "{on_roof} for {expected}");
    let cells: HashSet<_> =
        draws[1].vertices.iter().step_by(3).map(|corner| corner.uv.map(|x| (x * 4.0) as u8)).collect();
    assert_eq!(cells.len(), 16);
}

#[test]
fn a_flake_keeps_its_share_of_the_picture_fades_in_and_melts_where_it_lands() {
    for eye in [DVec3::ZERO, DVec3::X * 15_600.0] {
        let vertices = falling(0.0, 1.0, Some(-2.0)).dump(&from(eye), 0.0).remove(0).vertices;
        let (mut landed, mut fading) = (Vec::new(), 0);
        for quad in vertices.as_chunks::<4>().0 {
            let [left, right, far] = [0, 1, 2].map(|corner| DVec3::from(quad[corner].position) - eye);
            let centre = left.midpoint(far);
            let half = (14.0 * (1.0 - centre.length() / 45.72).max(0.0)).max(1.0) * -centre.z / 800.0;
            assert!((left.distance(right) / 2.0 - half).abs() < 1e-5 && centre.y > -2.001, "{quad:?}");
            landed.extend((centre.y < -1.9999).then_some(quad[0].color[3]));
            fading += usize::from(quad[0].color[3] < 1.0);
        }
        let mean = landed.iter().sum::<f32>() / landed.len() as f32;
        assert!(landed.len() > 200 && (0.38..0.55).contains(&mean), "{} at {mean}", landed.len());
        // A second at each end of a life of ten.
        assert!((0.17..0.28).contains(&(fading as f64 * 4.0 / vertices.len() as f64)));
    }
}
