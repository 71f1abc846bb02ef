//! Rows that are the spines of ribbons and beams.

use emberline_codec::Source;
use emberline_proto::v1::Vertices;
use glam::{DVec3, Vec2, Vec4};

use super::{Corner, aged, steps};
use crate::viewpoint::Viewpoint;

/// A shorter vector across a beam is left at its length, so that an upright hop collapses instead of flailing.
const ACROSS_MIN: f64 = 0.00091;

/// One line across a strip.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    middle: DVec3,
    /// From there to the end where `v` is least.
    reach: DVec3,
    u: f32,
    /// How far `v` is from a half at either end.
    half_v: f32,
    color: Vec4,
}

fn join(edges: &[Edge], corners: &mut Vec<Corner>) {
    let corner = |edge: &Edge, side: f32| Corner {
        position: edge.middle + edge.reach * f64::from(side),
        uv: Vec2::new(edge.u, 0.5 - side * edge.half_v),
        color: edge.color,
    };
    for [a, b] in edges.array_windows() {
        corners.extend([corner(a, 1.0), corner(b, 1.0), corner(b, -1.0), corner(a, -1.0)]);
    }
}

/// From the head to ever older edges.
pub(super) fn ribbon(
    source: &Source,
    vertices: &Vertices,
    view: &Viewpoint,
    edges: &mut Vec<Edge>,
    corners: &mut Vec<Corner>,
) {
    let Some((rows, life)) = source.rows().and_then(|rows| Some((rows, rows.uniforms()[1].life()?))) else { return };
    let base = view.placement(source).base;
    let (header, now, tint) = (source.header(), source.age_subticks(view.moment.ticks), view.tint(source));
    let edge = |[middle, reach]: [DVec3; 2], age: f64| {
        let ((color, size), seconds) = (source.look().over_life((age / life) as f32), view.seconds(age));
        let rise = DVec3::Y * f64::from(vertices.rise * header.size_scale) * seconds * seconds;
        let (middle, reach) = (base + middle * vertices.step + rise, reach * vertices.step * f64::from(size));
        Edge { middle, reach, u: (age / life) as f32, half_v: 0.5, color: color * tint }
    };
    edges.clear();
    let mut unborn: Option<([DVec3; 2], f64)> = None;
    for (line, age) in rows.iter().rev().map(|row| ([steps(row), steps(&row[3..])], now - row[6] as f64)) {
        if age < 0.0 {
            unborn = Some((line, age));
        } else if age < life {
            // Between ticks, the head is on its way to the next edge.
            if let Some((next, next_age)) = unborn.take().filter(|_| age > 0.0) {
                edges.push(edge([0, 1].map(|at| line[at].lerp(next[at], age / (age - next_age))), 0.0));
            }
            edges.push(edge(line, age));
        }
    }
    if vertices.face_camera {
        let mut across = DVec3::ZERO;
        for at in 0..edges.len() {
            let along = edges[at.saturating_sub(1)].middle - edges[(at + 1).min(edges.len() - 1)].middle;
            across = along.cross(edges[at].middle - view.camera.position).normalize_or(across);
            edges[at].reach = across * edges[at].reach.length();
        }
    }
    join(edges, corners);
}

pub(super) fn beam(
    source: &Source,
    vertices: &Vertices,
    view: &Viewpoint,
    edges: &mut Vec<Edge>,
    corners: &mut Vec<Corner>,
) {
    let Some((rows, (color, size, age))) = source.rows().zip(aged(source, view)) else { return };
    let base = view.placement(source).base;
    let (header, period) = (source.header(), f64::from(vertices.scroll_period));
    let (half_width, scroll) = (
        f64::from(vertices.half_width * header.size_scale) * size,
        if period == 0.0 { 0.0 } else { age % period.abs() / period },
    );
    let mut points = rows.iter().zip(rows.values_before().chunks_exact(4)).peekable();
    while let Some(first) = points.next() {
        edges.clear();
        let strand = std::iter::once(first).chain(std::iter::from_fn(|| points.next_if(|(row, _)| row[3] == 0)));
        edges.extend(strand.map(|(row, before)| {
            // A point has a past only while the strands start where they did.
            let middle = steps(row).lerp(steps(if before[3] == row[3] { before } else { row }), view.back());
            Edge { middle: base + middle * vertices.step, reach: DVec3::ZERO, u: 0.0, half_v: 0.0, color }
        }));
        let pieces = edges.len() - 1;
        for at in 0..=pieces {
            edges[at].u = (at as f64 / pieces.max(1) as f64 - scroll) as f32;
            if at > 0 && at < pieces {
                let up = if vertices.face_camera {
                    (view.camera.position - edges[at].middle).normalize_or_zero()
                } else {
                    DVec3::Y
                };
                let across = [at - 1, at].map(|from| up.cross(edges[from + 1].middle - edges[from].middle));
                let [before, after] =
                    across.map(|across| if across.length() < ACROSS_MIN { across } else { across.normalize() });
                (edges[at].reach, edges[at].half_v) = (before.midpoint(after) * half_width, 0.5);
            }
        }
        join(edges, corners);
    }
}
