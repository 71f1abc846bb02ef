//! The stage's highest surfaces around the eye.

use emberline_codec::{HEIGHTS_SIDE, NO_HEIGHT, Replica};
use emberline_proto::v1::vertices::Form;
use glam::{DVec3, IVec2, Vec2, Vec3, Vec3Swizzles};

const SIDE: i32 = HEIGHTS_SIDE as i32;
/// Squares along each side of the table, whose middle holds the eye.
const SQUARES: i32 = 7;

/// Heights and places are from the eye.
pub(super) struct Surfaces<'a> {
    /// Each square's cells, and their step.
    squares: [Option<(&'a [i64], f64)>; (SQUARES * SQUARES) as usize],
    /// The eye's place in the table.
    eye: Vec2,
    eye_height: f64,
    ground: f32,
    /// The ground gives way to a mapped surface that is lower.
    ground_gives_way: bool,
}

impl<'a> Surfaces<'a> {
    pub(super) fn around(replica: &'a Replica, eye: DVec3) -> Self {
        let corner = ((eye.xz() / f64::from(SIDE)).floor() - f64::from(SQUARES / 2)) * f64::from(SIDE);
        let mut squares = [None; _];
        for source in replica.sources() {
            let heights = source.look().vertices.filter(|vertices| vertices.form() == Form::Heights).zip(source.rows());
            let square = ((source.header().origin.xz() - corner) / f64::from(SIDE)).round().as_ivec2();
            if let Some(((vertices, rows), place)) = heights.zip(place_of(square, SQUARES)) {
                squares[place] = Some((rows.values(), vertices.step));
            }
        }
        let ground = replica.ground().map_or(f32::MIN, |height| (height - eye.y) as f32);
        let ground_gives_way = !replica.openings().as_slice().is_empty();
        Self { squares, eye: (eye.xz() - corner).as_vec2(), eye_height: eye.y, ground, ground_gives_way }
    }

    /// The highest surface over or under a point; with none, lower than anything.
    fn height(&self, point: Vec3) -> f32 {
        let cell = (self.eye + point.xz()).as_ivec2();
        let mapped = place_of(cell / SIDE, SQUARES).and_then(|place| {
            let (cells, step) = self.squares[place]?;
            let height = *cells.get(place_of(cell % SIDE, SIDE)?)?;
            (height != NO_HEIGHT).then_some((height as f64 * step - self.eye_height) as f32)
        });
        match mapped {
            Some(height) if self.ground_gives_way => height,
            Some(height) => height.max(self.ground),
            None => self.ground,
        }
    }

    /// How long ago a drop met a surface, if it is under one now. Infinite if it came in from the side.
    pub(super) fn since_landing(&self, position: Vec3, velocity: Vec3) -> Option<f32> {
        let since = |surface: f32| (surface - position.y) / -velocity.y.min(-0.01);
        let first = Some(since(self.height(position))).filter(|&seconds| seconds > 0.0)?;
        // It was over another cell then, so look again there, and trust only an answer that holds where it points.
        let surface = self.height(position - velocity * first);
        let holds = since(surface) > 0.0 && self.height(position - velocity * since(surface)) == surface;
        Some(if holds { since(surface) } else { f32::INFINITY })
    }
}

fn place_of(cell: IVec2, side: i32) -> Option<usize> {
    (cell.min_element() >= 0 && cell.max_element() < side).then(|| (cell.y * side + cell.x) as usize)
}
