//! The lane path: particles to quads on the CPU. `expand.wgsl` does the same on the GPU, function for function.

use emberline_codec::{Moment, Sample, Source};
use emberline_lane::{DrawBuilder, Order, Vertex};
use emberline_proto::v1::{Outline, Twinkle, head::Facing, outline::Kind};
use glam::{DAffine3, EulerRot, Quat, Vec2, Vec3, Vec4};

use super::outlines::{self, Outlined};
use super::{Axes, Seen};
use crate::viewpoint::Viewpoint;

/// Particles are ordered by depth in steps this many to a metre, and within a step by birth, so that near ties are steady.
const DEPTH_STEPS_PER_METRE: f32 = 256.0;
/// A tail whose squared length across the line of sight is less than this has no direction, and becomes a billboard.
const TAIL_SQUARED_MIN: f32 = 0.000644;

/// A particle that shows.
#[derive(Clone, Copy, Debug)]
struct Shown {
    /// Relative to the camera.
    centre: Vec3,
    sample: Sample,
    slot: u32,
}

impl Shown {
    fn outlined(&self, source: &Source, seen: &Seen, moment: Moment, axes: &Axes) -> Option<Outlined> {
        Some(Outlined::new(
            source.look(),
            self.centre,
            &self.sample,
            source.contour(self.slot as usize, moment)?,
            seen,
            axes,
        ))
    }
}

/// A particle that is a copy of a model.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MeshParticle {
    /// Into the world, of the model at a radius of 1.
    pub(crate) transform: DAffine3,
    pub(crate) color: Vec4,
    /// Added to its texture coordinates.
    pub(crate) scroll: Vec2,
}

/// A parallelogram: its centre, and half its sides towards the texture's right and top.
type Quad = [Vec3; 3];

/// Keeps its lists from source to source.
#[derive(Debug, Default)]
pub(crate) struct Expander {
    shown: Vec<Shown>,
    /// Each one's sort key and place in `shown`.
    order: Vec<(u64, u32)>,
    meshes: Vec<MeshParticle>,
    strip: Vec<Outlined>,
}

impl Expander {
    pub(crate) fn scratch_bytes(&self) -> usize {
        self.shown.capacity() * size_of::<Shown>()
            + self.order.capacity() * size_of::<(u64, u32)>()
            + self.meshes.capacity() * size_of::<MeshParticle>()
            + self.strip.capacity() * size_of::<Outlined>()
    }

    fn sort(&mut self, source: &Source, seen: &Seen, moment: Moment, axes: &Axes) {
        self.shown.clear();
        self.shown.extend(source.live_slots().filter_map(|slot| show(source, slot, seen, moment)));
        self.order.clear();
        self.order
            .extend(self.shown.iter().map(|shown| sort_key(shown, source.next_index(), seen.order, axes)).zip(0..));
        self.order.sort_unstable_by_key(|(key, _)| *key);
    }

    /// In drawing order.
    pub(crate) fn meshes(&mut self, source: &Source, seen: &Seen, view: &Viewpoint) -> &[MeshParticle] {
        self.sort(source, seen, view.moment, &view.axes);
        self.meshes.clear();
        self.meshes.extend(self.order.iter().map(|&(_, at)| {
            let shown @ Shown { centre, sample: Sample { rotation: angles, scale, color, .. }, .. } =
                self.shown[at as usize];
            let outlined = shown.outlined(source, seen, view.moment, &view.axes);
            let turned = || {
                let rotation = seen.placement.rotation * Quat::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z);
                glam::Mat3::from_quat(rotation.normalize()) * glam::Mat3::from_diagonal(scale)
            };
            let (matrix3, translation) =
                (outlined.map_or_else(turned, |own| own.frame).as_dmat3(), view.camera.position + centre.as_dvec3());
            let scroll = outlined.map_or(Vec2::ZERO, |own| Vec2::new(own.cell.x, own.cell.y));
            MeshParticle { transform: DAffine3 { matrix3, translation }, color, scroll }
        }));
        &self.meshes
    }

    fn expand_outlines(
        &mut self,
        outline: &Outline,
        (source, seen): (&Source, &Seen),
        moment: Moment,
        axes: &Axes,
        draw: &mut DrawBuilder<'_>,
    ) {
        let shown = &self.shown;
        let outlined = |&(_, at): &(u64, u32)| shown[at as usize].outlined(source, seen, moment, axes);
        match outline.kind() {
            Kind::Unspecified => self.order.iter().filter_map(outlined).for_each(|head| head.quad(outline, draw)),
            Kind::Ring => self.order.iter().filter_map(outlined).for_each(|head| head.ring(outline, draw)),
            Kind::Ribbon | Kind::Track => {
                for (key, at) in &mut self.order {
                    let Shown { slot, sample, .. } = shown[*at as usize];
                    let strip = source.attribute(slot as usize, outline.strip as usize) as u64;
                    *key = strip << 32 | u64::from(sample.index.wrapping_sub(source.next_index()));
                }
                self.order.sort_unstable();
                for joined in self.order.chunk_by(|a, b| a.0 >> 32 == b.0 >> 32) {
                    self.strip.clear();
                    self.strip.extend(joined.iter().filter_map(outlined));
                    outlines::strip(outline, &self.strip, axes, draw);
                }
            }
        }
    }

    pub(super) fn expand(
        &mut self,
        source: &Source,
        seen: &Seen,
        moment: Moment,
        axes: &Axes,
        draw: &mut DrawBuilder<'_>,
    ) {
        self.sort(source, seen, moment, axes);

        if let Some(outline) = &source.look().outline {
            return self.expand_outlines(outline, (source, seen), moment, axes, draw);
        }
        let (look, ordered) = (source.look(), self.order.iter().map(|&(_, at)| &self.shown[at as usize]));
        if let Some(facing) = look.head.as_ref().map(|head| head.facing()) {
            let basis = match facing {
                Facing::Unspecified => [axes.right, axes.up],
                Facing::Plane | Facing::Mesh => [Vec3::X, Vec3::NEG_Z].map(|axis| seen.placement.rotation * axis),
                Facing::Upright => [axes.level_right, Vec3::Y],
            };
            ordered
                .clone()
                .for_each(|shown| draw.push(&corners(head(shown, basis), shown.sample.head_cell, look.grid(), shown)));
        }
        if look.tail.is_some() {
            ordered.for_each(|shown| {
                draw.push(&corners(tail(shown, seen, axes), shown.sample.tail_cell, look.grid(), shown))
            });
        }
    }
}

fn show(source: &Source, slot: usize, seen: &Seen, moment: Moment) -> Option<Shown> {
    if thinning_rank(source.particle(slot).index) >= seen.kept {
        return None;
    }
    let mut sample = source.sample(slot, moment)?;
    if let Some(twinkle) = &source.look().twinkle {
        sample.scale *= twinkle_scale(twinkle, sample.age, source.attribute(slot, twinkle.phase as usize) as u32)?;
    }
    sample.color.w *= seen.placement.opacity;
    Some(Shown { centre: seen.base + seen.placement.offset(sample.position), sample, slot: slot as u32 })
}

/// From 0 to 1, by golden-ratio steps: any fraction of them is spread evenly, and a smaller one is part of a larger.
fn thinning_rank(index: u32) -> f32 {
    (index.wrapping_mul(0x9e37_79b9) >> 8) as f32 / (1 << 24) as f32
}

/// `None` while it is hidden. The table is a fixed shuffle of 128 evenly spaced numbers.
fn twinkle_scale(twinkle: &Twinkle, age: f32, phase: u32) -> Option<f32> {
    let entry = ((twinkle.speed * age).clamp(0.0, 255.0) as u32).wrapping_add(phase) % 128;
    let n = (((entry * (22 * entry + 53) + 17) % 128) as f32 + 0.5) / 128.0;
    let scale = if twinkle.min == twinkle.max { 1.0 } else { twinkle.min + (twinkle.max - twinkle.min) * n };
    (n <= twinkle.show_fraction).then_some(scale)
}

fn sort_key(shown: &Shown, next_index: u32, order: Order, axes: &Axes) -> u64 {
    let oldest_first = shown.sample.index.wrapping_sub(next_index);
    match order {
        Order::Birth => oldest_first.into(),
        Order::ReverseBirth => (!oldest_first).into(),
        Order::Depth => {
            let steps = (shown.centre.dot(axes.forward) * DEPTH_STEPS_PER_METRE).floor().clamp(-1e9, 1e9) as i32;
            u64::from(((1 << 30) - steps) as u32) << 32 | u64::from(oldest_first)
        }
    }
}

fn head(Shown { centre, sample, .. }: &Shown, [right, up]: [Vec3; 2]) -> Quad {
    let (sin, cos) = sample.rotation.z.sin_cos();
    let (mut x, mut y) = (right, up);
    if sample.rotation.x != 0.0 || sample.rotation.y != 0.0 {
        let ((sin_x, cos_x), (sin_y, cos_y)) = (sample.rotation.x.sin_cos(), sample.rotation.y.sin_cos());
        let normal = right.cross(up);
        (x, y) = (right * cos_y - normal * sin_y, up * cos_x + (normal * cos_y + right * sin_y) * sin_x);
    }
    [*centre, (x * cos + y * sin) * sample.scale.x, (y * cos - x * sin) * sample.scale.y]
}

fn tail(Shown { centre, sample, .. }: &Shown, seen: &Seen, axes: &Axes) -> Quad {
    let reach = seen.placement.offset(sample.tail);
    let across = reach.cross(centre.normalize_or(axes.forward));
    if across.length_squared() < TAIL_SQUARED_MIN {
        return [*centre, axes.right * sample.scale.x, axes.up * sample.scale.x];
    }
    [centre + reach / 2.0, reach / 2.0, across.normalize() * sample.scale.x]
}

/// In perimeter order, from the cell's top left.
fn corners([centre, right, up]: Quad, cell: u32, [columns, rows]: [u32; 2], shown: &Shown) -> [Vertex; 4] {
    let (grid, first) =
        (Vec2::new(columns as f32, rows as f32), Vec2::new((cell % columns) as f32, (cell / columns % rows) as f32));
    [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|along| Vertex {
        position: (centre + right * (2.0 * along.x - 1.0) + up * (1.0 - 2.0 * along.y)).into(),
        uv: ((first + along) / grid).into(),
        color: shown.sample.color.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_twinkle_table_is_uniform_and_stops_after_255_changes() {
        let twinkle = Twinkle { speed: 10.0, min: 0.0, max: 128.0, show_fraction: 1.0, phase: 0 };
        let mut table: Vec<_> = (0..128).map(|phase| twinkle_scale(&twinkle, 0.0, phase).unwrap() as u32).collect();
        assert_eq!(twinkle_scale(&twinkle, 0.35, 126), twinkle_scale(&twinkle, 0.0, 1));
        assert_eq!(twinkle_scale(&twinkle, 900.0, 0), twinkle_scale(&twinkle, 0.0, 127));
        table.sort_unstable();
        assert!(table.into_iter().eq(0..128));
    }

    #[test]
    fn a_twinkle_hides_all_but_its_show_fraction_and_equal_sizes_do_not_scale() {
        let twinkle = Twinkle { speed: 0.0, min: 3.0, max: 3.0, show_fraction: 0.25, phase: 0 };
        assert_eq!((0..128).filter_map(|phase| twinkle_scale(&twinkle, 0.0, phase)).collect::<Vec<_>>(), [1.0; 32]);
    }
}
