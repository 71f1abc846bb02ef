//! Checks an emitter's `shape`.

use super::ranges::{ANGLE, HALF_ANGLE, LARGE, LENGTH, LIST_MAX, SIGNED, UNIT};
use super::table::{Checked, Table};
use crate::format::{Angle, Ball, Cylinder, Funnel, Shape, Shell, Sweep, Torus};

/// A cubic Bézier piece adds two handles and an end to its path.
const POINTS_PER_PIECE: usize = 3;

pub(super) fn check_shape(table: &Table<'_>, shape: &Shape) -> Checked {
    match shape {
        // A surface's model is checked when it is found.
        Shape::Point | Shape::Surface { .. } => Ok(()),
        Shape::Cone { angle, radius } => {
            table.number("cone.angle", angle.0, HALF_ANGLE)?;
            table.number("cone.radius", *radius, LENGTH)
        }
        Shape::Circle { radius, .. } => table.ranges("circle.radius", [*radius], LENGTH),
        Shape::Line { length, sweep } => {
            table.number("line.length", *length, LENGTH)?;
            check_sweep(&table.enter("line"), *sweep)
        }
        Shape::Box { size } => table.numbers("box.size", *size, LENGTH),
        Shape::Plane { length, width, v_range, h_range } => {
            table.numbers("plane", [*length, *width], LENGTH)?;
            table.numbers("plane", [v_range.0, h_range.0], ANGLE)
        }
        Shape::Sphere { radius, v_range, h_range, .. } => {
            table.ranges("sphere.radius", [*radius], LENGTH)?;
            table.numbers("sphere", [v_range.0, h_range.0], ANGLE)
        }
        Shape::Scatter(ranges) => table.ranges("scatter", *ranges, LARGE),
        Shape::Spoke { radius, pitch, heading } => {
            table.ranges("spoke", [*radius], LARGE)?;
            table.ranges("spoke", [*pitch, *heading], LARGE)
        }
        Shape::Arc { radius, start, end, noise, .. } => {
            table.ranges("arc", [*radius], LARGE)?;
            table.ranges("arc", [*start, *end, *noise], LARGE)
        }
        Shape::Segment { start, end, noise, .. } => {
            table.ranges("segment", *start, LARGE)?;
            table.ranges("segment", *end, LARGE)?;
            table.ranges("segment", [*noise], LARGE)
        }
        Shape::Ellipse { size, edge } => {
            table.numbers("ellipse.size", *size, LENGTH)?;
            table.ranges("ellipse.edge", *edge, ANGLE)
        }
        Shape::Spline { points, along, scatter, v_range } => {
            check_spline_points(table, points)?;
            table.ranges("spline.along", [*along], UNIT)?;
            table.number("spline.scatter", *scatter, LENGTH)?;
            table.number("spline.v_range", v_range.0, ANGLE)
        }
        &Shape::Ball(Ball { radius, thickness, arc, sweep, .. }) => {
            check_round(&table.enter("ball"), radius, thickness, arc, sweep)
        }
        &Shape::Cylinder(Cylinder { radius, thickness, height, taper, arc, sweep }) => {
            table.number("cylinder.height", height, LENGTH)?;
            table.number("cylinder.taper", taper, UNIT)?;
            check_round(&table.enter("cylinder"), radius, thickness, arc, sweep)
        }
        &Shape::Funnel(Funnel { radius, thickness, angle, length, stray, arc, sweep }) => {
            table.number("funnel.angle", angle.0, HALF_ANGLE)?;
            table.number("funnel.length", length, LENGTH)?;
            table.number("funnel.stray", stray, UNIT)?;
            check_round(&table.enter("funnel"), radius, thickness, arc, sweep)
        }
        &Shape::Torus(Torus { radius, tube, thickness, arc, sweep }) => {
            table.number("torus.tube", tube, LENGTH)?;
            check_round(&table.enter("torus"), radius, thickness, arc, sweep)
        }
        &Shape::Shell(Shell { size, thickness, .. }) => {
            table.numbers("shell.size", size, LENGTH)?;
            table.numbers("shell.thickness", thickness, UNIT)
        }
        Shape::Points { positions, directions } => check_points(&table.enter("points"), positions, directions),
    }
}

/// Checks the keys that all the round solids have.
fn check_round(table: &Table<'_>, radius: f32, thickness: f32, arc: Angle, sweep: Sweep) -> Checked {
    table.number("radius", radius, LENGTH)?;
    table.number("thickness", thickness, UNIT)?;
    table.number("arc", arc.0, ANGLE)?;
    check_sweep(table, sweep)
}

fn check_sweep(table: &Table<'_>, sweep: Sweep) -> Checked {
    table.number("sweep.speed", sweep.speed, SIGNED)?;
    table.number("sweep.step", sweep.step, UNIT)
}

fn check_points(table: &Table<'_>, positions: &[[f32; 3]], directions: &[[f32; 3]]) -> Checked {
    table.require("positions", !positions.is_empty(), "needs a point")?;
    table.count("positions", positions.len(), Shape::POINTS_MAX)?;
    table.numbers("positions", positions.iter().flatten().copied(), SIGNED)?;
    let has_one_each = directions.is_empty() || directions.len() == positions.len();
    table.require("directions", has_one_each, "needs one entry for each of the positions")?;
    table.numbers("directions", directions.iter().flatten().copied(), SIGNED)
}

fn check_spline_points(table: &Table<'_>, points: &[[f32; 3]]) -> Checked {
    table.count("spline.points", points.len(), LIST_MAX)?;
    let has_whole_pieces = points.len() > POINTS_PER_PIECE && points.len() % POINTS_PER_PIECE == 1;
    table.require("spline.points", has_whole_pieces, "needs a start, then three points for each piece")?;
    table.numbers("spline.points", points.iter().flatten().copied(), SIGNED)
}
