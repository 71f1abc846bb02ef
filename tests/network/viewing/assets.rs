//! The disk cache, and textures that change.

use emberline_viewer::DiskCache;

use super::*;
use crate::Watcher;

#[tokio::test(flavor = "multi_thread")]
async fn a_second_visit_downloads_nothing_and_a_damaged_file_is_fetched_again() {
    let (library, folder) = (red_library(), tempfile::tempdir().unwrap());
    let png_bytes = library.get("lamp").unwrap().textures().next().unwrap().file.len() as u64;
    let (daemon, _client) = stage_with("lamp", Config::new(library)).await;
    let visit = async || {
        let cache = Some(Arc::new(DiskCache::new(folder.path().join("assets"), 1 << 20)));
        let mut spectator =
            Spectator::with(&daemon.url(), settings(), LinkOptions::default().reconnect(false).cache(cache)).await;
        spectator.sees(RED).await;
        spectator.link.asset_bytes()
    };
    assert_eq!([visit().await, visit().await], [png_bytes, 0]);
    std::fs::write(&crate::replay::files(&folder.path().join("assets"))[0], b"torn").unwrap();
    assert_eq!([visit().await, visit().await], [png_bytes, 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn when_a_texture_changes_every_viewer_gets_the_new_one_and_the_old_is_still_served() {
    let (red, folder) = (red_library(), tempfile::tempdir().unwrap());
    let old = red.get("lamp").unwrap().textures().next().unwrap().hash;
    let (daemon, client) = stage_with("lamp", Config::new(red)).await;
    client.send(Spawn::new("mark").id(2)).unwrap();
    let mut spectators = [Spectator::new(&daemon.url()).await, Spectator::new(&daemon.url()).await];
    for spectator in &mut spectators {
        spectator.sees(RED).await;
    }
    daemon.set_library(library(folder.path(), GREEN));
    for spectator in &mut spectators {
        spectator.sees(GREEN).await;
    }

    let mut late = Watcher::new(&daemon.url(), None).await;
    assert!(late.remote.request(old));
    late.until("a frame and the texture", |late| late.replica.tick().is_some() && late.textures == [(old, true)]).await;
    assert_eq!(late.owners(), [1, 2]);
    assert!(late.replica.sources().all(|source| source.look().texture() != old));
    client.send(emberline_sdk::Event::kill(1)).unwrap();
    client.send(emberline_sdk::Event::kill(2)).unwrap();
    eventually("both to end", async || (daemon.monitor().status().stages[0].instances == 0).then_some(())).await;
}
