//! A lost connection, and a lost device.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use emberline_daemon::{Config, Daemon};
use emberline_sdk::{Event, Spawn};
use emberline_transport::Error;
use emberline_viewer::{Gpu, Link, LinkOptions, Offscreen, run_headless};

use super::spectator::{GPU, SIZE, Spectator, settings};
use super::stage::{GREEN, RED, painted_library, start_playing, start_red_lamp};
use crate::fixture::{connect_game, eventually, first_stage_status, wait_until};

#[tokio::test(flavor = "multi_thread")]
async fn a_viewer_says_that_it_is_reconnecting_shows_the_restarted_daemons_stage_and_ends_when_that_closes() {
    // The two daemons share a state folder, and so a certificate. Their lamps differ in colour.
    let folder = tempfile::tempdir().unwrap();
    let config_with =
        |color| Config { state_dir: Some(folder.path().into()), ..Config::new(painted_library(folder.path(), color)) };
    let (first_daemon, client) = start_playing("lamp", config_with(RED)).await;
    let url = first_daemon.url();
    let mut spectator = Spectator::connect(&url).await;
    spectator.until_middle_is(RED).await;
    assert_eq!(spectator.console.player().trouble(), None);

    client.close().await;
    let is_reconnecting = |spectator: &mut Spectator| {
        spectator.console.player().trouble().is_some_and(|text| text.contains("reconnecting"))
    };
    tokio::join!(first_daemon.stop(), spectator.until("the loss to show", is_reconnecting));

    let listen = (Ipv4Addr::LOCALHOST, url.port).into();
    let second_daemon =
        eventually("the port", async || Daemon::start(Config { listen, ..config_with(GREEN) }).ok()).await;
    let client = connect_game(&second_daemon.url()).await;
    client.send(Spawn::new("lamp").id(1)).unwrap();
    spectator.until_middle_is(GREEN).await;
    assert_eq!(spectator.summary().reconnects, 1);
    assert_eq!(spectator.summary().resyncs, 0);
    assert_eq!(spectator.console.player().trouble(), None);

    client.send(Event::close_stage()).unwrap();
    spectator.until("the end", |spectator| spectator.link.has_ended()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_daemon_that_comes_back_with_another_certificate_is_an_error() {
    let (first_daemon, client) = start_red_lamp().await;
    let url = first_daemon.url();
    let mut link = Link::connect(&url, LinkOptions::default()).await.unwrap();
    client.close().await;
    first_daemon.stop().await;

    // With no state folder, a daemon makes a new certificate.
    let same_port = Config { listen: (Ipv4Addr::LOCALHOST, url.port).into(), ..Config::new(Arc::default()) };
    let _second_daemon = eventually("the port", async || Daemon::start(same_port.clone()).ok()).await;

    let error = eventually("the refusal", async || link.poll().err()).await;
    assert!(matches!(error, Error::Certificate(_)), "{error}");
    assert!(link.has_ended(), "{error}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_console_that_restarts_on_another_device_draws_the_same_scene_and_overlays() {
    let (daemon, _client) = start_red_lamp().await;
    let mut spectator = Spectator::connect(&daemon.url()).await;
    let doomed = Gpu::headless().unwrap();
    spectator.toggle_overlays();

    // The second round starts from a console whose device has been destroyed.
    for gpu in [&doomed, &*GPU] {
        spectator.console.player_mut().restart(gpu, Offscreen::FORMAT);
        spectator.screen = Offscreen::new(gpu, SIZE).unwrap();
        spectator.until_middle_is(RED).await;

        doomed.device().destroy();
        assert!(doomed.is_lost());
        assert!(!GPU.is_lost());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_headless_run_whose_device_is_destroyed_goes_on_with_another() {
    let (daemon, client) = start_red_lamp().await;
    let gpu = Gpu::headless().unwrap();
    let device = gpu.device().clone();
    let settings = settings();
    let stop = settings.stop.clone();
    let mut link = Link::connect(&daemon.url(), LinkOptions::default()).await.unwrap();
    let run = tokio::task::spawn_blocking(move || run_headless(&gpu, &mut link, settings));
    let reported_draw_calls = || first_stage_status(&daemon).lane.draw_calls;
    wait_until("a picture", async || reported_draw_calls() == 1).await;

    device.destroy();
    client.send(Spawn::new("mark").id(2)).unwrap();

    wait_until("a picture of both", async || reported_draw_calls() == 2).await;
    stop.store(true, Ordering::Relaxed);
    let (summary, picture) = run.await.unwrap().unwrap();
    assert_eq!(summary.restarts, 1);
    assert_eq!(picture.get_pixel(SIZE[0] / 2, SIZE[1] / 2).0[..3], RED);
}
