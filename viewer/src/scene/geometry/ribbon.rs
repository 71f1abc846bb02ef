//! Rows that are the edges of a ribbon: the trail of a blade, say, each part of which ages from when it was left.

use emberline_codec::Source;
use emberline_proto::v1::Vertices;
use glam::DVec3;

use super::rows::{Age, Corner, vector_in_steps};
use super::strip::{self, Edge};
use crate::scene::viewpoint::Viewpoint;

// These columns follow x, y and z, as `Vertices.Form` in `look.proto` lists them.
const REACH_COLUMN: usize = 3;
const BIRTH_COLUMN: usize = 6;

/// One row of a ribbon. Its lengths are in the look's steps.
#[derive(Clone, Copy)]
struct RibbonRow {
    middle: DVec3,
    /// The vector from its middle to its top.
    reach: DVec3,
    /// Its age in subticks, which is negative if the moment is before its birth.
    age: f64,
}

impl RibbonRow {
    fn read(row: &[i64], source_age: f64) -> Self {
        Self {
            middle: vector_in_steps(row),
            reach: vector_in_steps(&row[REACH_COLUMN..]),
            age: source_age - row[BIRTH_COLUMN] as f64,
        }
    }

    /// The row of age zero between this one and one that is not yet born.
    fn head_towards(self, unborn: Self) -> Self {
        let share = self.age / (self.age - unborn.age);
        Self { middle: self.middle.lerp(unborn.middle, share), reach: self.reach.lerp(unborn.reach, share), age: 0.0 }
    }
}

/// Adds a ribbon's quads, from its head to ever older edges. `edges` is only lent for its memory.
pub(super) fn build(
    source: &Source,
    format: &Vertices,
    view: &Viewpoint,
    edges: &mut Vec<Edge>,
    corners: &mut Vec<Corner>,
) {
    let Some(rows) = source.rows() else { return };
    let [_, uniforms] = rows.uniforms();
    let Some(life) = uniforms.life() else { return };
    let base = view.placement(source).base;
    let tint = view.tint(source);
    let rise_at_one_second = DVec3::Y * f64::from(format.rise * source.header().size_scale);
    let edge_of = |row: RibbonRow| {
        let life_fraction = (row.age / life) as f32;
        let (color, size) = source.look().over_life(life_fraction);
        let seconds = view.seconds(row.age);
        Edge {
            middle: base + row.middle * format.step + rise_at_one_second * seconds * seconds,
            reach: row.reach * format.step * f64::from(size),
            u: life_fraction,
            half_v: 0.5,
            color: color * tint,
            age: Age { seconds: seconds as f32, life: life_fraction },
        }
    };

    edges.clear();
    let source_age = source.age_subticks(view.moment.ticks);
    let mut next_unborn = None;
    // The rows are stored oldest first.
    for row in rows.iter().rev() {
        let row = RibbonRow::read(row, source_age);
        if row.age < 0.0 {
            next_unborn = Some(row);
        } else if row.age < life {
            // Between ticks, the head is on its way to the next edge.
            if let Some(unborn) = next_unborn.take()
                && row.age > 0.0
            {
                edges.push(edge_of(row.head_towards(unborn)));
            }
            edges.push(edge_of(row));
        }
    }
    if format.face_camera {
        face_eye(edges, view.camera.position);
    }
    strip::join(edges, corners);
}

/// Keeps each edge's length, and lays it across both the ribbon and the direction that it is seen in.
fn face_eye(edges: &mut [Edge], eye: DVec3) {
    let mut across = DVec3::ZERO;
    for index in 0..edges.len() {
        let newer = edges[index.saturating_sub(1)].middle;
        let older = edges[(index + 1).min(edges.len() - 1)].middle;
        let edge = &mut edges[index];
        // Where the ribbon points at the eye, an edge keeps the direction of the one before.
        across = (newer - older).cross(edge.middle - eye).normalize_or(across);
        edge.reach = across * edge.reach.length();
    }
}
