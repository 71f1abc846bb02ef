//! The `terrain` event, which gives a mesh or a map of heights.

use std::sync::Arc;

use emberline_proto::v1::{self, refusal::Reason, terrain::Shape};
use glam::Vec3;

use super::features::{add_feature, check_color_channels, checked_size};
use crate::input::{Checked, Sender, checks, refuse};
use crate::stage::Stage;
use crate::world::{Feature, Terrain};

/// The most triangles in one terrain, which a single tick must index and encode.
const TRIANGLES_MAX: usize = 1 << 17;
/// The colour of a terrain that gives none.
const EARTH_COLOR: Vec3 = Vec3::new(0.27, 0.29, 0.2);

/// Triangles about a terrain's own origin. Every index names a point.
struct Mesh {
    points: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

pub(super) fn add(stage: &mut Stage, sender: &Sender, event: &v1::Terrain) -> Checked {
    let origin = checks::position_or_origin(event.position)?;
    let mesh = match &event.shape {
        Some(Shape::Mesh(given)) => checked_mesh(given)?,
        Some(Shape::HeightMap(given)) => mesh_of_height_map(given)?,
        None => return refuse(Reason::InvalidValue, "a terrain needs a mesh or a height map".into()),
    };
    let mut points = Vec::with_capacity(mesh.points.len());
    for point in mesh.points {
        points.push(origin + checks::offset("a vertex at", Some(point.into()))?.as_dvec3());
    }
    let colors = checked_colors(&event.colors, points.len())?;

    let mut terrain = Terrain::new(points, mesh.triangles, colors);
    terrain.is_soft = event.soft;
    terrain.is_hidden = event.hidden;
    add_feature(stage, sender, event.id, Feature::Terrain(Arc::new(terrain)))
}

fn checked_mesh(v1::Mesh { positions, indices }: &v1::Mesh) -> Checked<Mesh> {
    let (points, spare_numbers) = positions.as_chunks::<3>();
    let message = format_args!("{} numbers of positions are not whole points", positions.len());
    checks::require(spare_numbers.is_empty(), message)?;

    let (triangles, spare_indices) = indices.as_chunks::<3>();
    let message = format_args!("{} indices are not one or more whole triangles", indices.len());
    checks::require(spare_indices.is_empty() && !triangles.is_empty(), message)?;
    check_triangle_count(triangles.len())?;

    let highest = indices.iter().max().map_or(0, |&index| index as usize);
    let message = format_args!("index {highest} names no vertex; there are {}, from 0", points.len());
    checks::require(highest < points.len(), message)?;
    Ok(Mesh { points: points.iter().copied().map(Vec3::from).collect(), triangles: triangles.to_vec() })
}

/// Makes two triangles of each cell of a grid whose rows run along X.
fn mesh_of_height_map(map: &v1::HeightMap) -> Checked<Mesh> {
    let columns = map.columns;
    let count = map.heights.len() as u32;
    let is_grid = columns >= 2 && count.is_multiple_of(columns) && count / columns >= 2;
    let message = format_args!("{count} heights in rows of {columns} are not two or more whole rows of two or more");
    checks::require(is_grid, message)?;
    let rows = count / columns;
    check_triangle_count(2 * (columns as usize - 1) * (rows as usize - 1))?;
    checked_size("spacing", map.spacing)?;

    let mut mesh = Mesh { points: Vec::new(), triangles: Vec::new() };
    for row in 0..rows {
        for column in 0..columns {
            let here = row * columns + column;
            let height = map.heights[here as usize];
            mesh.points.push(Vec3::new(column as f32 * map.spacing, height, row as f32 * map.spacing));
            if row + 1 < rows && column + 1 < columns {
                let in_next_row = here + columns;
                mesh.triangles.push([here, in_next_row, here + 1]);
                mesh.triangles.push([here + 1, in_next_row, in_next_row + 1]);
            }
        }
    }
    Ok(mesh)
}

fn check_triangle_count(count: usize) -> Checked {
    checks::at_most(count, TRIANGLES_MAX, "triangles in one terrain")
}

/// Returns one colour for the whole terrain, or one for each point.
fn checked_colors(channels: &[f32], point_count: usize) -> Checked<Vec<Vec3>> {
    if channels.is_empty() {
        return Ok(vec![EARTH_COLOR]);
    }
    let fits = channels.len() == 3 || channels.len() == 3 * point_count;
    checks::require(fits, format_args!("{} numbers of colors do not fit {point_count} vertices", channels.len()))?;
    check_color_channels(channels)?;
    let (colors, _) = channels.as_chunks::<3>();
    Ok(colors.iter().copied().map(Vec3::from_array).collect())
}
