//! A host with a renderer of its own.

use emberline_viewer::embed::{Options, Shot, Vertices};

use super::spectator::ORBIT;
use super::stage::{RED, start_red_lamp};
use crate::fixture::{eventually, first_stage_status, wait_until};

#[tokio::test(flavor = "multi_thread")]
async fn a_host_gets_a_texture_again_when_it_has_let_it_go_and_the_daemon_hears_of_its_draws() {
    let (daemon, _client) = start_red_lamp().await;
    let mut host = Vertices::connect(&daemon.url().to_string(), Options::default()).unwrap();
    let shot = Shot { camera: ORBIT.camera(), game_time: None };
    let aspect = 1.0;

    // The second round follows the first one's `forget_asset`.
    for _ in 0..2 {
        let (hash, asset) = eventually("the texture", async || {
            host.expand(shot, aspect).unwrap();
            host.take_assets().pop()
        })
        .await;
        assert_eq!(asset.unwrap().images().next().unwrap().get_pixel(0, 0).0[..3], RED);

        wait_until("a draw with it, and its report", async || {
            let expanded = host.expand(shot, aspect).unwrap();
            let textures: Vec<_> = expanded.draws().map(|(draw, _)| draw.texture).collect();
            textures == [hash] && first_stage_status(&daemon).lane.draw_calls == 1
        })
        .await;
        assert!(host.take_assets().is_empty());

        host.forget_asset(hash);
    }
}
