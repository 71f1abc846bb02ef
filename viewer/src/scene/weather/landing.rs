//! The stage's highest surfaces around the eye, which rain and snow land on.
//!
//! The daemon sends them as sources of heights, each a *square* of 32 by 32 cells of 1 m. The squares near the eye are
//! put in a table, so that a drop finds its cell without a search.

use emberline_codec::{HEIGHTS_SIDE, NO_HEIGHT, Replica};
use emberline_proto::v1::vertices::Form;
use glam::{DVec3, IVec2, Vec2, Vec3, Vec3Swizzles};

/// The cells, and so the metres, along each side of a square.
const SQUARE_SIDE: i32 = HEIGHTS_SIDE as i32;
/// The squares along each side of the table, whose middle one holds the eye.
const TABLE_SIDE: i32 = 7;
/// A drop counts as falling at least this many metres a second, so that nothing is divided by zero.
const FALL_SPEED_MIN: f32 = 0.01;

#[derive(Clone, Copy)]
struct Square<'a> {
    /// The height of each cell in steps, row by row.
    heights: &'a [i64],
    step_metres: f64,
}

/// The surfaces around one eye. The heights and positions that it takes and gives are from that eye.
pub(super) struct Surfaces<'a> {
    table: [Option<Square<'a>>; (TABLE_SIDE * TABLE_SIDE) as usize],
    /// The eye's x and z from the table's least corner.
    eye_in_table: Vec2,
    /// The eye's height in the world.
    eye_height: f64,
    /// The height of the level ground; with none, lower than anything.
    ground: f32,
    /// Whether the level ground gives way to a mapped surface that is lower.
    ground_gives_way: bool,
}

impl<'a> Surfaces<'a> {
    pub(super) fn around(replica: &'a Replica, eye: DVec3) -> Self {
        let side = f64::from(SQUARE_SIDE);
        let table_corner = ((eye.xz() / side).floor() - f64::from(TABLE_SIDE / 2)) * side;
        let mut table = [None; _];
        for source in replica.sources() {
            let square = ((source.header().origin.xz() - table_corner) / side).round().as_ivec2();
            if let Some(format) = source.look().vertices
                && format.form() == Form::Heights
                && let Some(rows) = source.rows()
                && let Some(index) = grid_index(square, TABLE_SIDE)
            {
                table[index] = Some(Square { heights: rows.values(), step_metres: format.step });
            }
        }
        Self {
            table,
            eye_in_table: (eye.xz() - table_corner).as_vec2(),
            eye_height: eye.y,
            ground: replica.ground().map_or(f32::MIN, |height| (height - eye.y) as f32),
            ground_gives_way: !replica.openings().as_slice().is_empty(),
        }
    }

    /// The highest surface over or under a point; with none, lower than anything.
    fn height(&self, point: Vec3) -> f32 {
        match self.mapped_height(point) {
            Some(height) if self.ground_gives_way => height,
            Some(height) => height.max(self.ground),
            None => self.ground,
        }
    }

    /// The height that the daemon has sent for a point's cell, if it has sent one.
    fn mapped_height(&self, point: Vec3) -> Option<f32> {
        let cell = (self.eye_in_table + point.xz()).as_ivec2();
        let square = self.table[grid_index(cell / SQUARE_SIDE, TABLE_SIDE)?]?;
        let steps = *square.heights.get(grid_index(cell % SQUARE_SIDE, SQUARE_SIDE)?)?;
        (steps != NO_HEIGHT).then_some((steps as f64 * square.step_metres - self.eye_height) as f32)
    }

    /// How long ago a drop met a surface, if it is under one now. That is infinite if it came in from the side.
    pub(super) fn since_landing(&self, position: Vec3, velocity: Vec3) -> Option<f32> {
        let fall_speed = -velocity.y.min(-FALL_SPEED_MIN);
        let seconds_below = |surface: f32| (surface - position.y) / fall_speed;
        let first_guess = seconds_below(self.height(position));
        let has_landed = first_guess > 0.0;
        if !has_landed {
            return None;
        }
        // It was over another cell then, so look again there, and trust only an answer that holds where it points.
        let surface = self.height(position - velocity * first_guess);
        let seconds = seconds_below(surface);
        let is_consistent = seconds > 0.0 && self.height(position - velocity * seconds) == surface;
        Some(if is_consistent { seconds } else { f32::INFINITY })
    }
}

/// The index of a cell in a square grid that is stored row by row, or `None` outside it.
fn grid_index(cell: IVec2, side: i32) -> Option<usize> {
    (cell.min_element() >= 0 && cell.max_element() < side).then(|| (cell.y * side + cell.x) as usize)
}
