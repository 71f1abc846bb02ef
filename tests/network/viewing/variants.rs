//! Variants over a real connection: the disk cache, preloading, and a host's own plays.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use emberline_daemon::{Config, Daemon};
use emberline_effects::{Effect, Library};
use emberline_sdk::{Client, Preload, Spawn};
use emberline_viewer::embed::{DVec3, LocalPlay, Options, Shot, Vertices};
use emberline_viewer::{DiskCache, LinkOptions};

use super::spectator::{ORBIT, Spectator, settings};
use crate::fixture::bad_link::BadLink;
use crate::fixture::recordings::files_in;
use crate::fixture::{connect_game, first_stage_status, wait_until};

/// Seven particles that stay for two seconds.
const FLASH: &str = "version = 1
[[emitter]]
emit.burst = 7
birth = { life = 2, speed = 0.1 }
draw.texture = 'solid'";
const FLASH_VERTICES: usize = 7 * 4;

async fn start_daemon() -> (Daemon, Client) {
    let mut library = Library::default();
    library.insert(Effect::from_toml("flash", FLASH).unwrap());
    let daemon = Daemon::start(Config { variants: 1, ..Config::new(Arc::new(library)) }).unwrap();
    let game = connect_game(&daemon.url()).await;
    (daemon, game)
}

/// Has a new viewer watch one flash from its start to its end, and returns the bytes of variants that it downloaded.
async fn visit(daemon: &Daemon, game: &Client, cache_folder: &Path) -> u64 {
    let cache = Arc::new(DiskCache::new(cache_folder.into(), 1 << 20));
    let options = LinkOptions::default().cache(Some(cache));
    let mut spectator = Spectator::connect_with(&daemon.url(), settings(), options).await;
    spectator.until("the stream", |spectator| spectator.summary().frames > 0).await;
    // A slow machine may draw no picture while one flash lasts.
    while spectator.summary().particles == 0 {
        game.send(Spawn::new("flash").id(1).position([0.0, 1.0, 0.0])).unwrap();
        game.flush().await.unwrap();
        let has_ended = || first_stage_status(daemon).simulation.instances == 0;
        spectator.until("the flash", |spectator| spectator.summary().particles == 7 || has_ended()).await;
    }
    spectator.until("its end", |spectator| spectator.summary().particles == 0).await;
    spectator.step();
    let variant_bytes = spectator.summary().variant_bytes;
    spectator.link.close().await;
    variant_bytes
}

#[tokio::test(flavor = "multi_thread")]
async fn a_second_visit_downloads_no_variant_unless_its_file_is_damaged_or_the_daemon_is_another() {
    let (daemon, game) = start_daemon().await;
    let folder = tempfile::tempdir().unwrap();
    let first_bytes = visit(&daemon, &game, folder.path()).await;
    assert!(first_bytes > 0);
    assert_eq!(visit(&daemon, &game, folder.path()).await, 0);

    let is_variant = |path: &&PathBuf| path.extension().unwrap() == "emberline-variant";
    std::fs::write(files_in(folder.path()).iter().find(is_variant).unwrap(), b"torn").unwrap();
    assert_eq!(visit(&daemon, &game, folder.path()).await, first_bytes);

    let (other_daemon, other_game) = start_daemon().await;
    assert_eq!(visit(&other_daemon, &other_game, folder.path()).await, first_bytes);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_hosts_flash_shows_in_the_frame_of_the_call_and_the_spawn_of_its_key_adds_no_second() {
    const KEY: u64 = 9;
    let (daemon, game) = start_daemon().await;
    game.send(Preload::new(["flash"])).unwrap();
    let url = BadLink { delay: Duration::from_millis(200), ..BadLink::PERFECT }.proxy_to(&daemon.url()).await;
    let mut host = Vertices::connect(&url.to_string(), Options::default()).unwrap();
    let shot = Shot { camera: ORBIT.camera(), game_time: None };
    let vertex_count = |host: &mut Vertices| host.expand(shot, 1.0).unwrap().vertices.len();

    // The texture comes before anything has been cast.
    wait_until("the texture", async || vertex_count(&mut host) == 0 && !host.take_assets().is_empty()).await;
    let play = LocalPlay::new("flash", KEY, DVec3::Y);
    wait_until("the variant", async || vertex_count(&mut host) == 0 && host.play(play).is_ok()).await;
    assert_eq!(vertex_count(&mut host), FLASH_VERTICES);

    game.send(Spawn::new("flash").position([0.0, 1.0, 0.0]).key(KEY)).unwrap();
    game.flush().await.unwrap();
    wait_until("the spawn's end", async || {
        assert!(vertex_count(&mut host) <= FLASH_VERTICES);
        first_stage_status(&daemon).simulation.instances == 0
    })
    .await;
    assert_eq!(vertex_count(&mut host), 0);

    game.send(Spawn::new("flash").position([0.0, 1.0, 0.0]).key(KEY + 1)).unwrap();
    wait_until("another's flash", async || vertex_count(&mut host) == FLASH_VERTICES).await;
}
