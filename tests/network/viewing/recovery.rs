//! A lost connection, and a lost device.

use std::net::Ipv4Addr;

use emberline_sdk::Event;
use emberline_viewer::run_headless;

use super::*;

#[tokio::test(flavor = "multi_thread")]
async fn a_viewer_says_that_it_is_reconnecting_shows_the_restarted_daemons_stage_and_ends_when_that_closes() {
    let folder = tempfile::tempdir().unwrap();
    let config = |color| Config { state_dir: Some(folder.path().into()), ..Config::new(library(folder.path(), color)) };
    let (first, client) = stage_with("lamp", config(RED)).await;
    let (url, mut spectator) = (first.url(), Spectator::new(&first.url()).await);
    spectator.sees(RED).await;
    assert_eq!(spectator.console.player().trouble(), None);
    client.close().await;
    let is_reconnecting = |spectator: &mut Spectator| {
        spectator.console.player().trouble().is_some_and(|text| text.contains("reconnecting"))
    };
    tokio::join!(first.stop(), spectator.until("the loss to show", is_reconnecting));

    let listen = (Ipv4Addr::LOCALHOST, url.port).into();
    let second = eventually("the port", async || Daemon::start(Config { listen, ..config(GREEN) }).ok()).await;
    let client = game(&second.url()).await;
    client.send(Spawn::new("lamp").id(1)).unwrap();
    spectator.sees(GREEN).await;
    assert_eq!((spectator.summary().reconnects, spectator.summary().resyncs), (1, 0));
    assert_eq!(spectator.console.player().trouble(), None);

    client.send(Event::close_stage()).unwrap();
    spectator.until("the end", |spectator| spectator.link.has_ended()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_daemon_that_comes_back_with_another_certificate_is_an_error() {
    let (first, client) = stage_with("lamp", Config::new(red_library())).await;
    let (url, mut link) = (first.url(), Link::connect(&first.url(), LinkOptions::default()).await.unwrap());
    client.close().await;
    first.stop().await;
    let config = || Config { listen: (Ipv4Addr::LOCALHOST, url.port).into(), ..Config::new(Arc::default()) };
    let _second = eventually("the port", async || Daemon::start(config()).ok()).await;
    let error = eventually("the refusal", async || link.poll().err()).await;
    assert!(matches!(error, emberline_transport::Error::Certificate(_)) && link.has_ended(), "{error}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_console_that_restarts_on_another_device_draws_the_same_scene_and_overlays() {
    let (daemon, _client) = stage_with("lamp", Config::new(red_library())).await;
    let (mut spectator, doomed) = (Spectator::new(&daemon.url()).await, Gpu::headless().unwrap());
    spectator.press("h");
    for gpu in [&doomed, &*GPU] {
        spectator.console.player_mut().restart(gpu, Offscreen::FORMAT);
        spectator.screen = Offscreen::new(gpu, SIZE).unwrap();
        spectator.sees(RED).await;
        doomed.device().destroy();
        assert!(doomed.is_lost() && !GPU.is_lost());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_headless_run_whose_device_is_destroyed_goes_on_with_another() {
    let (daemon, _client) = stage_with("lamp", Config::new(red_library())).await;
    let (gpu, settings) = (Gpu::headless().unwrap(), settings());
    let (device, stop) = (gpu.device().clone(), settings.stop.clone());
    let mut link = Link::connect(&daemon.url(), LinkOptions::default()).await.unwrap();
    let run = tokio::task::spawn_blocking(move || run_headless(&gpu, &mut link, settings));
    let draws = async || daemon.monitor().status().stages[0].lane.draw_calls;
    eventually("a picture", async || (draws().await == 1).then_some(())).await;
    device.destroy();
    _client.send(Spawn::new("mark").id(2)).unwrap();
    eventually("a picture of both", async || (draws().await == 2).then_some(())).await;
    stop.store(true, std::sync::atomic::Ordering::Relaxed);
    let (summary, picture) = run.await.unwrap().unwrap();
    assert_eq!((summary.restarts, &picture.get_pixel(48, 48).0[..3]), (1, &RED[..]));
}
