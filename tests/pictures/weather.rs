//! What the viewer makes of a tile of weather.

use std::collections::HashSet;

use emberline_lane::probe::{DumpedDraw, DumpedVertex};
use emberline_proto::v1::{Ground, Weather};
use emberline_viewer::{Camera, Motion, Scene};
use glam::{DVec3, Vec3};

use crate::fixture::{CAMERA, SimulatedStage, on_black, terrain_of};

/// Half the side of the square about the camera in which rain falls, in metres.
const RAIN_HALF_SIDE: f64 = 59.436;
/// The number of drops that start in each second and square metre of full rain: 17,500 a second in that square.
const DROPS_PER_SECOND_AND_SQUARE_METRE: f64 = 17_500.0 / (4.0 * RAIN_HALF_SIDE * RAIN_HALF_SIDE);
/// The mean speed at which drops fall, in metres a second.
const MEAN_FALL_SPEED: f64 = 30.18;

/// A stage on which weather has run for long enough to fill the air.
fn stage_with_weather(weather: Weather, ground_height: Option<f64>, ticks: usize) -> SimulatedStage {
    let mut stage = SimulatedStage::with_effect("[owner]", [8, 8]);
    stage.send(Ground::at(ground_height));
    stage.send(weather);
    stage.run(ticks);
    stage
}

fn full_rain(ground_height: Option<f64>) -> SimulatedStage {
    stage_with_weather(Weather { rain: 1.0, ..Weather::default() }, ground_height, 160)
}

fn full_snow(ground_height: Option<f64>) -> SimulatedStage {
    stage_with_weather(Weather { snow: 1.0, ..Weather::default() }, ground_height, 700)
}

fn scene_from(eye: DVec3) -> Scene {
    on_black(Camera { position: eye, ..CAMERA })
}

/// The triangle of a raindrop's streak, or of its patter on the ground.
#[derive(Clone, Copy)]
struct Triangle {
    /// The middle of the base, which is where the drop is.
    position: DVec3,
    /// The vector from the middle of the base to its right end.
    half_base: DVec3,
    /// The vector from the middle of the base to the apex.
    to_apex: DVec3,
}

impl Triangle {
    fn new(corners: &[DumpedVertex; 3]) -> Self {
        let [left, right, apex] = corners.map(|corner| DVec3::from(corner.position));
        let position = left.midpoint(right);
        Self { position, half_base: (right - left) / 2.0, to_apex: apex - position }
    }
}

fn triangles(draw: &DumpedDraw) -> Vec<Triangle> {
    let (triples, _) = draw.vertices.as_chunks::<3>();
    triples.iter().map(Triangle::new).collect()
}

/// The streaks of the falling drops, which are the first draw.
fn streaks(stage: &mut SimulatedStage, scene: &Scene) -> Vec<Triangle> {
    triangles(&stage.dump_vertices(scene, 0.0)[0])
}

fn drop_positions(stage: &mut SimulatedStage, eye: DVec3) -> Vec<DVec3> {
    streaks(stage, &scene_from(eye)).iter().map(|streak| streak.position).collect()
}

#[test]
fn rain_fills_the_square_around_any_camera_at_the_stated_density_and_stays_put_in_the_world() {
    let mut stage = full_rain(None);
    for eye in [DVec3::ZERO, DVec3::new(90_000.0, 4000.0, -5.0)] {
        let drops = drop_positions(&mut stage, eye);
        let drops_from_nearby = drop_positions(&mut stage, eye + DVec3::new(3.0, 1.0, 2.0));

        let reach = DVec3::new(59.44, 34.3, 59.44);
        assert!(drops.iter().all(|drop| (*drop - eye).abs().cmple(reach).all()));

        // The drops are counted in a cube of 32 m that is wholly in view.
        let cube_centre = eye + DVec3::NEG_Z * 38.0;
        let in_cube: Vec<_> = drops.iter().filter(|drop| (**drop - cube_centre).abs().max_element() < 16.0).collect();
        let expected = DROPS_PER_SECOND_AND_SQUARE_METRE / MEAN_FALL_SPEED * 32.0_f64.powi(3);
        assert!((in_cube.len() as f64 / expected - 1.0).abs() < 0.1, "{} for {expected}", in_cube.len());

        for &drop in in_cube.into_iter().take(200) {
            assert!(drops_from_nearby.iter().any(|other| other.distance(drop) < 0.002), "{drop} moved with the eye");
        }
    }
}

#[test]
fn no_shift_by_whole_tiles_lays_the_rain_on_itself() {
    let mut stage = full_rain(None);
    let rain = stage.replica().sources().next().unwrap();
    let tile_metres = f64::from(rain.look().precipitation.as_ref().unwrap().tile);
    let drops = drop_positions(&mut stage, DVec3::ZERO);
    // Two drops coincide if, seen from above, they are in the same square centimetre.
    let cell_of = |drop: DVec3| (drop.with_y(0.0) * 100.0).round().as_ivec3();
    let occupied: HashSet<_> = drops.iter().copied().map(cell_of).collect();

    for direction in [DVec3::X, DVec3::Z, DVec3::X + DVec3::Z] {
        let shift = direction * tile_metres;
        let coinciding = drops.iter().filter(|&&drop| occupied.contains(&cell_of(drop + shift))).count();
        assert!(coinciding < drops.len() / 100);
    }
}

#[test]
fn a_streak_faces_the_camera_points_back_along_its_fall_and_leans_into_the_cameras_travel() {
    let mut stage = full_rain(None);

    // A streak is 9.14 cm wide and 1.829 m long.
    let still = streaks(&mut stage, &scene_from(DVec3::ZERO));
    let against_the_fall = DVec3::new(0.0, 30.2, -8.7);
    for Triangle { position, half_base, to_apex } in &still {
        assert!((half_base.length() - 0.0457).abs() < 1e-4);
        assert!(half_base.dot(position.normalize()).abs() < 1e-4, "its base is not across the line of sight");
        assert!((to_apex.length() - 1.829).abs() < 1e-4);
        assert!(to_apex.normalize().angle_between(against_the_fall) < 0.12, "{to_apex}");
    }

    // The lean grows with the camera's level speed, up to 45°. Its climb counts for nothing.
    let upright = still[0].to_apex;
    for (speed, lean_degrees) in [(13.716, 22.5), (90.0, 45.0)] {
        let scene = Scene { camera_velocity: Vec3::new(0.0, 7.0, -speed), ..scene_from(DVec3::ZERO) };
        let leaning = streaks(&mut stage, &scene)[0].to_apex;
        let expected = upright.rotate_x(-f64::to_radians(lean_degrees));
        assert!(leaning.abs_diff_eq(expected, 1e-3), "{leaning} from {upright}");
    }

    // The camera's speed is smoothed. This one stands for 0.3 s, and then goes at 10 m/s.
    let mut motion = Motion::default();
    let mut speeds = Vec::new();
    for hundredths in 0..=60 {
        let position = DVec3::X * f64::from(hundredths.max(30) - 30) / 10.0;
        speeds.push(motion.follow(f64::from(hundredths) / 100.0, position).x);
    }
    assert_eq!(speeds[30], 0.0, "{speeds:?}");
    assert!((speeds[36] - 4.0).abs() < 0.3, "{speeds:?}");
    assert!((speeds[60] - 10.0).abs() < 1e-3, "{speeds:?}");
}

#[test]
fn drops_end_at_the_highest_surface_and_leave_a_patter_for_a_quarter_of_a_second() {
    let ground_height = -3.0;
    let roof_centre = DVec3::new(0.0, 5.0, -30.0);
    let surface_height = |point: DVec3| {
        let is_under_roof = (point - roof_centre).with_y(0.0).abs().max_element() < 16.0;
        if is_under_roof { roof_centre.y } else { ground_height }
    };
    let mut stage = full_rain(Some(ground_height));
    stage.send(terrain_of(roof_centre, |_, _| 0.0));
    stage.run(2);

    let draws = stage.dump_vertices(&scene_from(DVec3::ZERO), 0.0);

    for streak in triangles(&draws[0]) {
        assert!(streak.position.y >= surface_height(streak.position) - 0.01);
    }
    // A patter stands on the surface, and is 15.24 cm wide and high.
    let patters = triangles(&draws[1]);
    for patter in &patters {
        assert!((patter.position.y - surface_height(patter.position)).abs() < 0.01);
        assert!(patter.half_base.abs_diff_eq(DVec3::X * 0.0762, 1e-4));
        assert!(patter.to_apex.abs_diff_eq(DVec3::Y * 0.1524, 1e-4));
    }
    assert!(patters.len() <= 6144);

    // The roof has 1,024 m², and a patter lasts 0.25 s. Some drops start under the roof, so there are a few less.
    let on_roof = patters.iter().filter(|patter| patter.position.y > 0.0).count() as f64;
    let expected = DROPS_PER_SECOND_AND_SQUARE_METRE * 1024.0 * 0.25;
    assert!((0.7..1.1).contains(&(on_roof / expected)), "{on_roof} for {expected}");

    // The patters show every cell of a texture of four by four.
    let first_corners = draws[1].vertices.iter().step_by(3);
    let cells: HashSet<_> = first_corners.map(|corner| corner.uv.map(|along| (along * 4.0) as u8)).collect();
    assert_eq!(cells.len(), 16);
}

#[test]
fn a_flake_keeps_its_share_of_the_picture_fades_in_and_melts_where_it_lands() {
    for eye in [DVec3::ZERO, DVec3::X * 15_600.0] {
        let draws = full_snow(Some(-2.0)).dump_vertices(&scene_from(eye), 0.0);
        let (flakes, _) = draws[0].vertices.as_chunks::<4>();

        let mut landed_alphas = Vec::new();
        let mut fading_flakes = 0;
        for flake in flakes {
            let [left, right, opposite] = [0, 1, 2].map(|corner| DVec3::from(flake[corner].position) - eye);
            let centre = left.midpoint(opposite);
            // A flake spans 14 of 800 parts of the picture at the eye. That falls to 1 part towards 45.72 m.
            let parts = (14.0 * (1.0 - centre.length() / 45.72).max(0.0)).max(1.0);
            let expected_half_width = parts * -centre.z / 800.0;
            assert!((left.distance(right) / 2.0 - expected_half_width).abs() < 1e-5, "{flake:?}");
            assert!(centre.y > -2.001, "{flake:?}");

            let alpha = flake[0].color[3];
            if centre.y < -1.9999 {
                landed_alphas.push(alpha);
            }
            if alpha < 1.0 {
                fading_flakes += 1;
            }
        }

        // Flakes on the ground are at every stage of melting, so their mean alpha is near a half.
        let mean_alpha = landed_alphas.iter().sum::<f32>() / landed_alphas.len() as f32;
        assert!(landed_alphas.len() > 200, "{}", landed_alphas.len());
        assert!((0.38..0.55).contains(&mean_alpha), "{mean_alpha}");
        // A flake fades for a second at each end of a life of ten.
        assert!((0.17..0.28).contains(&(f64::from(fading_flakes) / flakes.len() as f64)));
    }
}
