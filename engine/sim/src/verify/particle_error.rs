//! Compares one decoded particle with the reference engine's.

use emberline_codec::{Contour, Moment, Sample, Source};
use emberline_proto::v1::{Outline, keyframe::Space};
use emberline_proto::{TickRate, limits};
use glam::{EulerRot, Mat3, Quat, Vec3, Vec4};

use crate::particles::ExactParticle;

/// A texture window may be off by one texel of the largest texture, and by 2% more for rounding.
const WINDOW_ERROR_MAX: f32 = 1.02 / limits::TEXTURE_PIXELS_MAX as f32;

/// How far one decoded particle is from the exact one.
#[derive(Clone, Copy, Debug)]
pub(super) struct ParticleError {
    /// The error of its position on the worst of the world's axes.
    pub(super) position_metres: f64,
    /// How far the errors of its scale, orientation and tail move its worst corner.
    pub(super) corner_metres: f32,
    /// The error of its worst colour channel, from 0 to 1.
    pub(super) color: f32,
}

/// The errors of a particle's head alone.
struct HeadError {
    corner_metres: f32,
    color: f32,
}

/// A particle whose head is more than a plain quad.
struct OutlinedHead<'a> {
    sample: &'a Sample,
    contour: &'a Contour,
    /// What takes its axes to those that it is compared in.
    rotation: Quat,
}

/// Measures the particle in a slot. The `Err` describes a difference that no tolerance allows.
pub(super) fn particle_error(
    source: &Source,
    slot: usize,
    exact: &ExactParticle,
    rate: TickRate,
) -> Result<ParticleError, &'static str> {
    let (mut sample, contour) = source.outlined_sample(slot, Moment::on_tick(rate)).ok_or("is listed past its life")?;
    let decoded_cells = shown_cells(source, [sample.head_cell, sample.tail_cell]);
    let exact_cells = [exact.sample.head_cell, exact.sample.tail_cell];
    let mut allowed_cells = std::iter::once(exact_cells).chain(exact.neighbouring_cells);
    if !allowed_cells.any(|cells| shown_cells(source, cells) == decoded_cells) {
        return Err("shows another texture cell");
    }
    let placement = source.placement_of(slot, source.placement(0.0));
    sample.color.w *= placement.opacity;
    let position_error = (placement.world(sample.position) - exact.position).abs();
    if !position_error.is_finite() {
        return Err("is not finite");
    }

    let head = match (&source.look().outline, &contour, &exact.contour) {
        (Some(outline), Some(contour), Some(exact_contour)) => {
            if !is_same_window(contour.window, exact_contour.window) {
                return Err("shows another part of its texture");
            }
            // A play rotates its particles as they are drawn, where a simulation has done so already.
            let is_rotated = source.look().is_oriented() && source.header().space != Space::Local;
            let rotation = if is_rotated { placement.axes } else { Quat::IDENTITY };
            let decoded_head = OutlinedHead { sample: &sample, contour, rotation };
            let exact_head = OutlinedHead { sample: &exact.sample, contour: exact_contour, rotation: Quat::IDENTITY };
            outline_error(outline, source.header().size_scale, &decoded_head, &exact_head)
        }
        _ => quad_error(&sample, &exact.sample),
    };
    let mut corner_metres = head.corner_metres;
    if source.look().tail.is_some() {
        let end_error = (placement.offset(sample.tail) - exact.tail).abs().max_element();
        let width_error = (sample.scale.x - exact.sample.scale.x).abs();
        corner_metres = corner_metres.max(end_error + width_error);
    }
    if !(corner_metres + head.color).is_finite() {
        return Err("is not finite");
    }
    Ok(ParticleError { position_metres: position_error.max_element(), corner_metres, color: head.color })
}

/// Returns the cells of the head and of the tail, wrapped round the texture's grid.
fn shown_cells(source: &Source, cells: [u32; 2]) -> [u32; 2] {
    let cell_count: u32 = source.look().grid().iter().product();
    cells.map(|cell| cell % cell_count)
}

fn is_same_window(decoded: Vec4, exact: Vec4) -> bool {
    let error = decoded - exact;
    // A window that repeats may be whole textures along, but its size must agree.
    let whole_textures = error.round() * Vec4::new(1.0, 1.0, 0.0, 0.0);
    (error - whole_textures).abs().max_element() <= WINDOW_ERROR_MAX
}

fn quad_error(decoded: &Sample, exact: &Sample) -> HeadError {
    // The two left corners mirror the two right ones.
    let corner_error = |side: f32| right_corner(decoded, side).distance(right_corner(exact, side));
    HeadError {
        corner_metres: corner_error(1.0).max(corner_error(-1.0)),
        color: (decoded.color - exact.color).abs().max_element(),
    }
}

/// Returns a quad's top right corner for a `side` of 1, and its bottom right for −1.
fn right_corner(sample: &Sample, side: f32) -> Vec3 {
    let angles = sample.rotation;
    let rotation = Quat::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z);
    rotation * Vec3::new(sample.scale.x, sample.scale.y * side, 0.0)
}

fn outline_error(outline: &Outline, source_scale: f32, decoded: &OutlinedHead, exact: &OutlinedHead) -> HeadError {
    let mut error = HeadError { corner_metres: 0.0, color: 0.0 };
    for (point, exact_point) in decoded.extremes(outline, source_scale).zip(exact.extremes(outline, source_scale)) {
        error.corner_metres = error.corner_metres.max(point.distance(exact_point));
    }
    for (shade, exact_shade) in decoded.contour.shades.into_iter().zip(exact.contour.shades) {
        let difference = shade * decoded.sample.color - exact_shade * exact.sample.color;
        error.color = error.color.max(difference.abs().max_element());
    }
    error
}

impl OutlinedHead<'_> {
    /// Returns the outermost points of the outline, in metres from the particle.
    fn extremes(&self, outline: &Outline, source_scale: f32) -> impl Iterator<Item = Vec3> {
        // A sample's scale includes the source's, but a contour's own axes do not.
        let scale = if self.contour.axes.is_some() { source_scale } else { 1.0 };
        let mut basis = Mat3::from_quat(self.rotation) * self.contour.basis(self.sample) * scale;
        if outline.turns_to_eye {
            // The camera decides where X and Z point, so only their lengths count.
            basis.x_axis = Vec3::X * basis.x_axis.length();
            basis.z_axis = Vec3::Z * basis.z_axis.length();
        }
        self.contour.extremes(outline).into_iter().map(move |point| basis * point)
    }
}
