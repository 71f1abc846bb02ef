//! A host with a renderer of its own.

use emberline_viewer::embed::{Options, Shot, Vertices};

use super::*;

#[tokio::test(flavor = "multi_thread")]
async fn a_host_gets_a_texture_again_when_it_has_let_it_go_and_the_daemon_hears_of_its_draws() {
    let (daemon, _client) = stage_with("lamp", Config::new(red_library())).await;
    let mut host = Vertices::connect(&daemon.url().to_string(), Options::default()).unwrap();
    let shot = Shot { camera: ORBIT.camera(), game_time: None };
    for _ in 0..2 {
        let (hash, asset) = eventually("the texture", async || {
            host.expand(shot, 1.0).unwrap();
            host.take_assets().pop()
        })
        .await;
        assert_eq!(asset.unwrap().images().next().unwrap().get_pixel(0, 0).0[..3], RED);
        eventually("a draw with it, and its report", async || {
            let textures: Vec<_> = host.expand(shot, 1.0).unwrap().draws().map(|(draw, _)| draw.texture).collect();
            (textures == [hash] && daemon.monitor().status().stages[0].lane.draw_calls == 1).then_some(())
        })
        .await;
        assert!(host.take_assets().is_empty());
        host.forget_asset(hash);
    }
}
