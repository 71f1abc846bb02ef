//! Events that are far larger than a packet.

use emberline_sdk::{Error, RefusalReason, Terrain};

use crate::fixture::{Watcher, connect_game, start_daemon};

/// Terrain's rows count in steps of 1/1024 m, so heights that are multiples of it arrive exactly.
const STEPS_PER_METRE: u32 = 1024;

/// A bumpy square of ground with vertices 1 m apart, listed along X and then along Z.
struct GroundMesh {
    vertices: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
}

impl GroundMesh {
    fn new(vertices_per_side: u32) -> Self {
        let mut vertices = Vec::new();
        let mut triangles = Vec::new();
        for z in 0..vertices_per_side {
            for x in 0..vertices_per_side {
                let index = z * vertices_per_side + x;
                // A large prime gives neighbours unlike heights.
                let height = (index * 7919 % STEPS_PER_METRE) as f32 / STEPS_PER_METRE as f32;
                vertices.push([x as f32, height, z as f32]);
                if x + 1 < vertices_per_side && z + 1 < vertices_per_side {
                    let next_row = index + vertices_per_side;
                    triangles.push([index, next_row, index + 1]);
                    triangles.push([index + 1, next_row, next_row + 1]);
                }
            }
        }
        Self { vertices, triangles }
    }

    fn event(&self, id: u64) -> Terrain {
        Terrain::mesh(id, &self.vertices, &self.triangles)
    }
}

fn rows_in_view(watcher: &Watcher) -> usize {
    watcher.replica.sources().filter_map(|source| source.rows()).map(|rows| rows.len()).sum()
}

#[tokio::test]
async fn a_levels_ground_mesh_arrives_whole_or_is_refused_with_the_limit_named() {
    let daemon = start_daemon();
    let client = connect_game(&daemon.url()).await;
    let mut watcher = Watcher::connect(&daemon.url()).await;

    // 256 by 256 cells are 131,072 triangles, which is just the limit.
    let largest = GroundMesh::new(257);
    let colors = vec![[0.5; 3]; largest.vertices.len()];
    client.send(largest.event(1).colors(&colors)).unwrap();
    assert_eq!(client.flush().await.unwrap(), []);
    watcher.until("the whole ground", |watcher| rows_in_view(watcher) == 3 * largest.triangles.len()).await;
    for source in watcher.replica.sources() {
        let origin = source.header().origin;
        for row in source.rows().unwrap().iter() {
            let [x, y, z] = [0, 1, 2].map(|axis| (origin[axis] + row[axis] as f64 / f64::from(STEPS_PER_METRE)) as f32);
            assert_eq!(largest.vertices[(z * 257.0 + x) as usize], [x, y, z]);
        }
    }

    // The daemon refuses a mesh with too many triangles.
    client.send(GroundMesh::new(258).event(2)).unwrap();
    let refusal = client.flush().await.unwrap().remove(0);
    assert_eq!(refusal.reason, RefusalReason::Limit, "{refusal}");
    assert!(refusal.message.contains("131072"), "{refusal}");

    // The SDK does not even send an event of over 3 MiB.
    let result = client.send(GroundMesh::new(400).event(2));
    assert!(matches!(result, Err(Error::Invalid(cause)) if cause.contains("limit is 3145728")));
}
