//! Events that are far larger than a packet.

use emberline_sdk::{Error, RefusalReason, Terrain};

use crate::{Watcher, daemon, game};

/// A bumpy square of `side` by `side` vertices, with no two alike.
fn level(side: u32) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let vertices =
        (0..side * side).map(|at| [(at % side) as f32, (at * 7919 % 1024) as f32 / 1024.0, (at / side) as f32]);
    let cells = (0..side * (side - 1)).filter(|at| at % side != side - 1);
    (vertices.collect(), cells.flat_map(|at| [[at, at + side, at + 1], [at + 1, at + side, at + side + 1]]).collect())
}

#[tokio::test]
async fn a_levels_ground_mesh_arrives_whole_or_is_refused_with_the_limit_named() {
    let daemon = daemon();
    let (client, mut watcher) = (game(&daemon.url()).await, Watcher::new(&daemon.url(), None).await);
    let (vertices, triangles) = level(257);
    client.send(Terrain::mesh(1, &vertices, &triangles).colors(&vec![[0.5; 3]; vertices.len()])).unwrap();
    assert_eq!(client.flush().await.unwrap(), []);
    let rows =
        |watcher: &Watcher| watcher.replica.sources().filter_map(|source| Some(source.rows()?.len())).sum::<usize>();
    watcher.until("the whole ground", |watcher| rows(watcher) == 3 * triangles.len()).await;
    for source in watcher.replica.sources() {
        for row in source.rows().unwrap().iter() {
            let [x, y, z] = [0, 1, 2].map(|axis| (source.header().origin[axis] + row[axis] as f64 / 1024.0) as f32);
            assert_eq!(vertices[(z * 257.0 + x) as usize], [x, y, z]);
        }
    }

    let (vertices, triangles) = level(258);
    client.send(Terrain::mesh(2, &vertices, &triangles)).unwrap();
    let refusal = client.flush().await.unwrap().remove(0);
    assert!(refusal.reason == RefusalReason::Limit && refusal.message.contains("131072"), "{refusal}");
    let (vertices, triangles) = level(400);
    assert!(
        matches!(client.send(Terrain::mesh(2, &vertices, &triangles)), Err(Error::Invalid(cause)) if cause.contains("limit is 3145728"))
    );
}
