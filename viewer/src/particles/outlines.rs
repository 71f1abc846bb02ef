//! Heads that are more than a plain quad: free corners, rings and strips. Both paths expand them on the CPU.

use emberline_codec::{Contour, Look, Sample};
use emberline_lane::{DrawBuilder, Vertex};
use emberline_proto::v1::Outline;
use emberline_proto::v1::outline::Kind;
use glam::{Mat3, Vec2, Vec3, Vec4};

use super::{Axes, Seen};

/// One particle, in the world's axes about the camera.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outlined {
    pub(super) centre: Vec3,
    pub(super) frame: Mat3,
    color: Vec4,
    /// The left, top, width and height of its cell.
    pub(super) cell: Vec4,
    contour: Contour,
}

impl Outlined {
    pub(super) fn new(look: &Look, centre: Vec3, sample: &Sample, contour: Contour, seen: &Seen, eye: &Axes) -> Self {
        let frame = match contour.axes {
            None => Mat3::from_cols(eye.right, eye.up, -eye.forward) * contour.frame(sample),
            Some(axes) => Mat3::from_quat(seen.placement.axes) * axes * seen.placement.scale,
        };
        let frame = if look.outline.as_ref().is_some_and(|outline| outline.turns_to_eye) {
            let right = frame.y_axis.cross(-eye.forward).normalize_or(eye.right);
            Mat3::from_cols(
                right * frame.x_axis.length(),
                frame.y_axis,
                right.cross(frame.y_axis).normalize_or_zero() * frame.z_axis.length(),
            )
        } else {
            frame
        };
        let ([columns, rows], Contour { window, .. }, cell) = (look.grid(), contour, sample.head_cell);
        let size = Vec2::new(window.z / columns as f32, window.w / rows as f32);
        let corner =
            Vec2::new(window.x, window.y) + size * Vec2::new((cell % columns) as f32, (cell / columns % rows) as f32);
        Self { centre, frame, color: sample.color, cell: Vec4::new(corner.x, corner.y, size.x, size.y), contour }
    }

    fn vertex(&self, offset: Vec3, [u, v]: [f32; 2], shade: Vec4) -> Vertex {
        let uv = [self.cell.x + self.cell.z * u, self.cell.y + self.cell.w * v];
        Vertex { position: (self.centre + offset).into(), uv, color: (self.color * shade).into() }
    }

    pub(super) fn quad(&self, outline: &Outline, draw: &mut DrawBuilder<'_>) {
        let corners = outline.lengths.as_chunks::<2>().0.iter().zip([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]);
        let vertex =
            |((&[x, y], uv), shade): ((&[f32; 2], _), _)| self.vertex(self.frame * Vec3::new(x, y, 0.0), uv, shade);
        draw.extend(corners.zip(self.contour.shades).map(vertex));
    }

    pub(super) fn ring(&self, outline: &Outline, draw: &mut DrawBuilder<'_>) {
        let sweep = (self.contour.arc[1] - self.contour.arc[0]).abs();
        let spokes = (0..=outline.segments).map(|nth| {
            let along = nth as f32 / outline.segments as f32;
            let ramp = |share: f32, fade: f32| if fade > 0.0 { (share * sweep / fade).min(1.0) } else { 1.0 };
            let fade = Vec4::ONE.with_w(ramp(along, outline.lengths[0]) * ramp(1.0 - along, outline.lengths[1]));
            let points = self.contour.spoke(along);
            [0, 1, 2].map(|circle| {
                self.vertex(
                    self.frame * points[circle],
                    [along, circle as f32 / 2.0],
                    self.contour.shades[circle] * fade,
                )
            })
        });
        join(spokes, draw);
    }
}

/// Fills the space between each row of vertices and the next with quads.
fn join<const WIDE: usize>(rows: impl Iterator<Item = [Vertex; WIDE]>, draw: &mut DrawBuilder<'_>) {
    rows.reduce(|before, row| {
        (1..WIDE).for_each(|at| draw.push(&[before[at - 1], before[at], row[at], row[at - 1]]));
        row
    });
}

/// One strip, oldest first. All of it shows the texture window of its oldest particle.
pub(super) fn strip(outline: &Outline, points: &[Outlined], eye: &Axes, draw: &mut DrawBuilder<'_>) {
    let ([oldest, _, ..], lengths) = (points, &outline.lengths) else { return };
    let last = points.len() - 1;
    let along = points
        .iter()
        .enumerate()
        .map(|(nth, point)| (nth, nth as f32 / last as f32, Outlined { cell: oldest.cell, ..*point }));
    if outline.kind() == Kind::Ribbon {
        let edge = |(_, v, point): (_, f32, Outlined)| {
            [0, 1].map(|side| {
                point.vertex(point.frame.x_axis * lengths[side], [side as f32, v], point.contour.shades[side])
            })
        };
        return join(along.map(edge), draw);
    }
    let rows = along.map(|(nth, v, point)| {
        let way = |from: usize, to: usize| (points[to].centre - points[from].centre).normalize_or_zero();
        let ahead = way(nth.saturating_sub(1), nth) + way(nth, (nth + 1).min(last));
        let (inward, end) = (1.0 - (2.0 * v - 1.0).abs(), lengths[if v < 0.5 { 0 } else { 2 }]);
        let half_width = (end + (lengths[1] - end) * inward) * point.frame.x_axis.length();
        let across = ahead.cross(-eye.forward).normalize_or_zero() * half_width;
        let shade = |side: usize| point.contour.shades[side].lerp(point.contour.shades[3 + side], inward);
        [0, 1, 2].map(|side| point.vertex(across * (side as f32 - 1.0), [side as f32 / 2.0, v], shade(side)))
    });
    join(rows, draw);
}
