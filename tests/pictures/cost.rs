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
fn additive_and_alpha_sources_that_alternate_in_depth_share_one_call_and_keep_their_blends() {
    let sheet = |z, draw| format!("position = [0, 0, {z}]\nemit.burst = 1\nbirth.size = 9\ndraw.alpha = 0.5\n{draw}");
    let (glow, smoke) = (
        "draw.blend = 'add'\ndraw.color = '#ff0000'",
        "draw.texture = 'solid'\ndraw.blend = 'alpha'\ndraw.color = '#0000ff'",
    );
    let sheets = [sheet(-2, glow), sheet(-1, smoke), sheet(0, &format!("draw.texture = 'solid'\n{glow}"))];
    for (picture, cost) in
        Studio::playing(&sheets.join("\n[[emitter]]\n"), [0.0, 0.0, -5.0]).draw(&scene_on(Vec4::W), 0.0)
    {
        assert_eq!((cost.draws_recorded, cost.draw_calls), (3, 1));
        let pixel = Vec4::from(picture.get_pixel(9, 9).0.map(f32::from)) / 255.0;
        crate::assert_color(pixel, Vec4::new(0.75, 0.0, 0.5, 1.0), "a glow behind smoke behind a glow");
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

#[test]
fn a_view_large_enough_to_be_decoded_on_several_threads_draws_the_same_on_both_paths() {
    let copies: Vec<_> = (0..40).map(|nth| [f64::from(nth) * 0.1 - 2.0, 0.0, 0.0]).collect();
    let births = "emit = { rate = 12000, max_live = 9999 }\nbirth = { life = 0.2, speed = 9, size = 0.003 }";
    let mut studio = Studio::playing(&format!("copies = {copies:?}\n{births}"), [0.0, 0.0, -5.0]);
    for ticks in [15, 3] {
        studio.run(ticks);
        let [(gpu, cost), (lane, _)] = studio.draw(&scene_on(Vec4::W), 0.0);
        assert!(cost.particles > 90_000 && gpu.pixels().any(|pixel| pixel[0] > 0));
        assert!(emberline_viewer::agreement::fraction_differing(&gpu, &lane) < 0.01);
    }
}
