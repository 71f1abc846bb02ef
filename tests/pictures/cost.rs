use emberline_effects::Library;
use emberline_proto::v1::Spawn;
use glam::Vec4;

use crate::{Studio, scene_on};

#[test]
fn fifty_adjacent_sources_that_share_a_pipeline_draw_in_one_call_with_one_write_of_each_buffer() {
    let copies: Vec<_> = (0..25).map(|nth| [f64::from(nth) * 0.1, 0.0, f64::from(nth) * -0.2]).collect();
    let emitter = format!("copies = {copies:?}\nemit.rate = 60\nbirth.speed = 1");
    // The second emitter has another texture of the same array, and its copies lie between the first's.
    let mut studio = Studio::playing(
        &format!("{emitter}\n[[emitter]]\nposition = [0, 0, -0.1]\ndraw.texture = 'dot'\n{emitter}"),
        [0.0, 0.0, -5.0],
    );
    for _ in 0..5 {
        studio.run(3);
        let [gpu, lane] = studio
            .draw(&scene_on(Vec4::W), 0.0)
            .map(|(_, cost)| (cost.draws_recorded, cost.draws_merged, cost.draw_calls, cost.uploads));
        assert_eq!((gpu, lane), ((50, 49, 1, 1), (50, 49, 1, 2)));
    }
}

#[test]
fn the_gpu_path_uploads_nothing_for_particles_at_rest() {
    let mut studio =
        Studio::playing("emit.burst = 500\nshape.sphere.radius = 2\nbirth = { life = 99, spin = 3 }", [0.0, 0.0, -5.0]);
    let [(first, cost), _] = studio.draw(&scene_on(Vec4::W), 0.0);
    assert_eq!(cost.uploads, 1);
    studio.run(100);
    let [(later, cost), _] = studio.draw(&scene_on(Vec4::W), 0.0);
    assert_eq!((cost.uploads, cost.upload_bytes, cost.particles), (0, 0, 500));
    assert!(later != first, "they go on spinning");
}

#[test]
fn on_plaza_the_gpu_path_uploads_at_most_a_twentieth_of_the_lane_paths_bytes() {
    let mut studio = Studio::new(Library::starter(), [16, 16]);
    studio.send(Spawn::new(1, "plaza", [0.0, 0.0, -30.0]));
    studio.run(180);
    studio.draw(&scene_on(Vec4::W), 0.0);
    let (mut gpu, mut lane) = (0, 0);
    for _ in 0..30 {
        studio.run(1);
        let [(_, on_gpu), (_, on_lane)] = studio.draw(&scene_on(Vec4::W), 0.0);
        (gpu, lane) = (gpu + on_gpu.upload_bytes, lane + on_lane.upload_bytes);
    }
    assert!(gpu > 0 && 20 * gpu <= lane, "{gpu} against {lane}");
}
