//! The disk cache, and textures that change.

use std::path::Path;
use std::sync::Arc;

use emberline_daemon::Config;
use emberline_sdk::{Event, Spawn};
use emberline_transport::Url;
use emberline_viewer::{DiskCache, LinkOptions};

use super::spectator::{Spectator, settings};
use super::stage::{GREEN, RED, painted_library, red_library, start_playing};
use crate::fixture::recordings::files_in;
use crate::fixture::{Watcher, first_stage_status, wait_until};

/// Runs a new viewer until it shows the red lamp, and returns how many bytes of assets it downloaded.
async fn bytes_downloaded_by_a_visit(url: &Url, cache_folder: &Path) -> u64 {
    let cache = Arc::new(DiskCache::new(cache_folder.to_path_buf(), 1 << 20));
    let options = LinkOptions::default().reconnect(false).cache(Some(cache));
    let mut spectator = Spectator::connect_with(url, settings(), options).await;
    spectator.until_middle_is(RED).await;
    spectator.link.asset_bytes()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_second_visit_downloads_nothing_and_a_damaged_file_is_fetched_again() {
    let library = red_library();
    let png_bytes = library.get("lamp").unwrap().textures().next().unwrap().file.len() as u64;
    let (daemon, _client) = start_playing("lamp", Config::new(library)).await;
    let url = daemon.url();
    let folder = tempfile::tempdir().unwrap();
    let cache_folder = folder.path().join("assets");

    assert_eq!(bytes_downloaded_by_a_visit(&url, &cache_folder).await, png_bytes);
    assert_eq!(bytes_downloaded_by_a_visit(&url, &cache_folder).await, 0);

    std::fs::write(&files_in(&cache_folder)[0], b"torn").unwrap();
    assert_eq!(bytes_downloaded_by_a_visit(&url, &cache_folder).await, png_bytes);
    assert_eq!(bytes_downloaded_by_a_visit(&url, &cache_folder).await, 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn when_a_texture_changes_every_viewer_gets_the_new_one_and_the_old_is_still_served() {
    let library = red_library();
    let old_texture = library.get("lamp").unwrap().textures().next().unwrap().hash;
    let (daemon, client) = start_playing("lamp", Config::new(library)).await;
    client.send(Spawn::new("mark").id(2)).unwrap();
    let mut spectators = [Spectator::connect(&daemon.url()).await, Spectator::connect(&daemon.url()).await];
    for spectator in &mut spectators {
        spectator.until_middle_is(RED).await;
    }

    let folder = tempfile::tempdir().unwrap();
    daemon.set_library(painted_library(folder.path(), GREEN));

    for spectator in &mut spectators {
        spectator.until_middle_is(GREEN).await;
    }
    let mut late = Watcher::connect(&daemon.url()).await;
    assert!(late.remote.request(old_texture));
    let has_both = |late: &Watcher| late.replica.tick().is_some() && late.textures == [(old_texture, true)];
    late.until("a frame and the texture", has_both).await;
    assert_eq!(late.owners(), [1, 2]);
    assert!(late.replica.sources().all(|source| source.look().texture() != old_texture));

    // The instances have kept their ids through the change.
    client.send(Event::kill(1)).unwrap();
    client.send(Event::kill(2)).unwrap();
    wait_until("both to end", async || first_stage_status(&daemon).simulation.instances == 0).await;
}
