//! The keys of the events about terrain and colliders.

use emberline_proto::v1::{self, collider, terrain};
use serde::Deserialize;

use crate::event::{position, rotation, vector};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Terrain {
    id: u64,
    position: Option<[f64; 3]>,
    heights: Option<Vec<Vec<f32>>>,
    spacing: Option<f32>,
    vertices: Option<Vec<[f32; 3]>>,
    triangles: Option<Vec<[u32; 3]>>,
    #[serde(default)]
    colors: Vec<[f32; 3]>,
    #[serde(default)]
    soft: bool,
    #[serde(default)]
    hidden: bool,
}

impl Terrain {
    pub(super) fn message(self) -> Result<v1::Terrain, String> {
        let shape = match (self.heights, self.spacing, self.vertices, self.triangles) {
            (Some(rows), spacing, None, None) => {
                let columns = rows.first().map_or(0, Vec::len);
                if let Some(row) = rows.iter().position(|row| row.len() != columns) {
                    return Err(format!("row {row} of heights has {}, and row 0 has {columns}", rows[row].len()));
                }
                terrain::Shape::HeightMap(v1::HeightMap {
                    columns: columns as u32,
                    spacing: spacing.unwrap_or(1.0),
                    heights: rows.concat(),
                })
            }
            (None, None, Some(vertices), Some(triangles)) => terrain::Shape::Mesh(v1::Mesh {
                positions: vertices.into_flattened(),
                indices: triangles.into_flattened(),
            }),
            _ => return Err("a terrain needs either heights, with their spacing, or vertices and triangles".into()),
        };
        let Self { id, soft, hidden, .. } = self;
        Ok(v1::Terrain {
            id,
            position: self.position.map(position),
            shape: Some(shape),
            colors: self.colors.into_flattened(),
            soft,
            hidden,
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Collider {
    id: u64,
    position: Option<[f64; 3]>,
    rotation: Option<[f32; 4]>,
    #[serde(default)]
    plane: bool,
    sphere: Option<f32>,
    #[serde(rename = "box")]
    size: Option<[f32; 3]>,
}

impl Collider {
    pub(super) fn message(self) -> Result<v1::Collider, String> {
        let shape = match (self.plane, self.sphere, self.size) {
            (true, None, None) => collider::Shape::Plane(collider::Plane {}),
            (false, Some(radius), None) => collider::Shape::SphereRadius(radius),
            (false, None, Some(size)) => collider::Shape::BoxSize(vector(size)),
            _ => {
                return Err("a collider needs one of \"plane\": true, \"sphere\": RADIUS and \"box\": [X, Y, Z]".into());
            }
        };
        Ok(v1::Collider {
            id: self.id,
            position: self.position.map(position),
            rotation: self.rotation.map(rotation),
            shape: Some(shape),
        })
    }
}
