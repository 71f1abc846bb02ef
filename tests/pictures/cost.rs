//! What a picture of particles costs in draw calls and uploads.

use emberline_effects::Library;
use emberline_proto::v1::Spawn;
use glam::Vec4;

use crate::fixture::{AHEAD, CAMERA, Drawn, SimulatedStage, assert_color, color_at, on_black};

#[test]
fn fifty_adjacent_sources_that_share_a_pipeline_draw_in_one_call_with_one_write_of_each_buffer() {
    let copies: Vec<_> = (0..25).map(|index| [f64::from(index) * 0.1, 0.0, f64::from(index) * -0.2]).collect();
    let emitter = format!("copies = {copies:?}\nemit.rate = 60\nbirth.speed = 1");
    // The second emitter has another texture of the same array, and its copies lie between the first's.
    let emitters = format!(
        "{emitter}
        [[emitter]]
        position = [0, 0, -0.1]
        draw.texture = 'dot'
        {emitter}"
    );
    let mut stage = SimulatedStage::playing(&emitters, AHEAD);

    for _ in 0..5 {
        stage.run(3);
        let drawn = stage.draw(&on_black(CAMERA), 0.0);

        for counters in [drawn.gpu.counters, drawn.lane.counters] {
            assert_eq!(counters.draws_recorded, 50);
            assert_eq!(counters.draws_merged, 49);
            assert_eq!(counters.draw_calls, 1);
        }
        // The GPU path has one storage buffer. The lane path has one for vertices, and one for indices.
        assert_eq!(drawn.gpu.counters.uploads, 1);
        assert_eq!(drawn.lane.counters.uploads, 2);
    }
}

#[test]
fn additive_and_alpha_sources_that_alternate_in_depth_share_one_call_and_keep_their_blends() {
    let sheet = |z: i32, draw: &str| {
        format!("position = [0, 0, {z}]\nemit.burst = 1\nbirth.size = 9\ndraw.alpha = 0.5\n{draw}")
    };
    let glow = "draw.blend = 'add'\ndraw.color = '#ff0000'";
    let smoke = "draw.blend = 'alpha'\ndraw.color = '#0000ff'";
    let sheets = [sheet(-2, glow), sheet(-1, smoke), sheet(0, glow)];
    let mut stage = SimulatedStage::playing(&sheets.join("\n[[emitter]]\ndraw.texture = 'solid'\n"), AHEAD);

    let drawn = stage.draw(&on_black(CAMERA), 0.0);

    // The far glow adds 0.5 of red. The smoke halves that and gives 0.5 of blue, and the near glow adds 0.5 of red.
    let expected = Vec4::new(0.75, 0.0, 0.5, 1.0);
    for Drawn { picture, counters } in [drawn.gpu, drawn.lane] {
        assert_eq!(counters.draws_recorded, 3);
        assert_eq!(counters.draw_calls, 1);
        assert_color(color_at(&picture, 9, 9), expected, "a glow behind smoke behind a glow");
    }
}

#[test]
fn the_gpu_path_uploads_nothing_for_particles_at_rest() {
    let spinning = "emit.burst = 500\nshape.sphere.radius = 2\nbirth = { life = 99, spin = 3 }";
    let mut stage = SimulatedStage::playing(spinning, AHEAD);
    let first = stage.draw(&on_black(CAMERA), 0.0).gpu;
    assert_eq!(first.counters.uploads, 1);

    stage.run(100);
    let later = stage.draw(&on_black(CAMERA), 0.0).gpu;

    assert_eq!(later.counters.uploads, 0);
    assert_eq!(later.counters.upload_bytes, 0);
    assert_eq!(later.counters.particles, 500);
    assert!(later.picture != first.picture, "they go on spinning");
}

#[test]
fn on_plaza_the_gpu_path_uploads_at_most_a_twentieth_of_the_lane_paths_bytes() {
    let mut stage = SimulatedStage::new(Library::starter(), [16, 16]);
    stage.send(Spawn::new(1, "plaza", [0.0, 0.0, -30.0]));
    stage.run(180);
    // The first picture uploads everything, and is not counted.
    stage.draw(&on_black(CAMERA), 0.0);

    let mut gpu_bytes = 0;
    let mut lane_bytes = 0;
    for _ in 0..30 {
        stage.run(1);
        let drawn = stage.draw(&on_black(CAMERA), 0.0);
        gpu_bytes += drawn.gpu.counters.upload_bytes;
        lane_bytes += drawn.lane.counters.upload_bytes;
    }

    assert!(gpu_bytes > 0);
    assert!(20 * gpu_bytes <= lane_bytes, "{gpu_bytes} against {lane_bytes}");
}

#[test]
fn a_view_large_enough_to_be_decoded_on_several_threads_draws_the_same_on_both_paths() {
    // 40 copies, with 12,000 particles a second that each live 0.2 s, hold 96,000.
    let copies: Vec<_> = (0..40).map(|index| [f64::from(index) * 0.1 - 2.0, 0.0, 0.0]).collect();
    let emitter = format!(
        "copies = {copies:?}
        emit = {{ rate = 12000, max_live = 9999 }}
        birth = {{ life = 0.2, speed = 9, size = 0.003 }}"
    );
    let mut stage = SimulatedStage::playing(&emitter, AHEAD);

    for ticks in [15, 3] {
        stage.run(ticks);
        let drawn = stage.draw(&on_black(CAMERA), 0.0);

        assert!(drawn.gpu.counters.particles > 90_000);
        assert!(drawn.gpu.picture.pixels().any(|pixel| pixel[0] > 0));
        assert!(drawn.fraction_differing() < 0.01);
    }
}
