//! The quads that a tick's lines may meet, and the light that gets through them.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use emberline_codec::{CameraAxes, Contour, Look, Moment, Sample, Source};
use emberline_lane::Blend;
use emberline_proto::v1::outline::Kind;
use fearless_simd::{Level, Simd, dispatch};
use glam::{DVec3, Mat3, Vec2, Vec4};

use super::alpha_map::AlphaMaps;
use super::line::Line;
use super::quad::{Quad, QuadStyle, Shape};
use super::sphere_tree::{Segment, Sphere, SphereTree};
use crate::scene::Instances;

/// Sources are grouped by cubes of this side, within which an `f32` holds a tenth of a millimetre.
const REGION_METRES: f64 = 1024.0;

/// Less light than this is none: a picture's bytes could not show it.
const TRANSMITTANCE_MIN: f32 = 1.0 / 512.0;

/// The left, top, width and height of all of a texture.
const WHOLE_TEXTURE: Vec4 = Vec4::new(0.0, 0.0, 1.0, 1.0);

/// A source that views may get.
#[derive(Clone, Copy)]
pub(crate) struct ShownSource<'a> {
    pub(crate) source: &'a Source,
    /// The present, as the source's own state counts it. One that is asleep has fallen behind.
    pub(crate) now: Moment,
}

/// Whether a look's particles are quads that hide what is behind them by their alpha.
fn is_smoke(look: &Look) -> bool {
    let is_quad = look.outline.as_ref().is_none_or(|outline| outline.kind() == Kind::Unspecified);
    let is_particle = look.vertices.is_none() && look.precipitation.is_none() && !look.has_model();
    is_particle && is_quad && Blend::from(look.material().blend()) == Blend::Alpha
}

/// Whether any of some lines may meet smoke of a source, or of a play.
pub(super) fn may_obscure(source: &Source, lines: &[Line]) -> bool {
    let audience = source.header().audience;
    if audience.sky.is_some() || !source.looks().iter().any(|look| is_smoke(look)) {
        return false;
    }
    let Some(bounds) = source.bounds() else { return false };
    lines.iter().any(|line| line.layers >> audience.layer & 1 == 1 && line.comes_near(&bounds))
}

/// The quads of the sources in one cube of the world.
#[derive(Default)]
struct Gathered {
    quads: Vec<Quad>,
    /// The sphere about each quad, however it faces.
    spheres: Vec<Sphere>,
}

struct Region {
    origin: DVec3,
    quads: Vec<Quad>,
    tree: SphereTree,
}

/// The alpha-blended particles of one tick.
pub(super) struct Smoke<'a> {
    styles: Vec<QuadStyle<'a>>,
    regions: Vec<Region>,
}

impl<'a> Smoke<'a> {
    /// Evaluates the particles of some sources of smoke.
    pub(super) fn gather(
        sources: impl Iterator<Item = ShownSource<'a>>,
        alpha_maps: &mut AlphaMaps,
        instances: &Instances,
    ) -> Self {
        let mut styles = Vec::new();
        let mut by_cube = BTreeMap::<[i64; 3], Gathered>::new();
        for ShownSource { source, now } in sources {
            let look = source.look();
            let Some(alpha_map) = alpha_maps.get(look.texture(), instances) else { continue };
            let source_placement = source.placement(now.ticks);
            let cube = (source_placement.anchor / REGION_METRES).round();
            let gathered = by_cube.entry(cube.as_i64vec3().to_array()).or_default();
            let corners = look
                .outline
                .as_ref()
                .map(|outline| std::array::from_fn(|corner| Vec2::from_slice(&outline.lengths[2 * corner..])));

            for (nth, slot) in source.live_slots().enumerate() {
                let placement = source.placement_of(slot, source_placement);
                if nth == 0 || source.has_launches() {
                    let layer = 1 << source.header().audience.layer;
                    styles.push(QuadStyle { look, placement, alpha_map: alpha_map.clone(), layer, corners });
                }
                if let Some((sample, contour)) = source.shown_sample(slot, now, &placement) {
                    let position = (placement.world(sample.position) - cube * REGION_METRES).as_vec3();
                    gathered.add(&styles, Sample { position, ..sample }, contour.as_ref());
                }
            }
        }

        let with_quads = by_cube.into_iter().filter(|(_, gathered)| !gathered.quads.is_empty());
        let regions = with_quads.map(|(cube, Gathered { quads, spheres })| Region {
            origin: DVec3::from(cube.map(|index| index as f64)) * REGION_METRES,
            quads,
            tree: SphereTree::new(&spheres),
        });
        Self { regions: regions.collect(), styles }
    }

    /// Returns the share of light that gets along a line, from 0 to 1.
    pub(super) fn transmittance(&self, line: &Line, simd_level: Level) -> f32 {
        let mut light = 1.0;
        for region in &self.regions {
            light *= dispatch!(simd_level, simd => self.through_region(simd, region, line));
        }
        if light < TRANSMITTANCE_MIN { 0.0 } else { light }
    }

    #[inline(always)]
    fn through_region<S: Simd>(&self, simd: S, region: &Region, line: &Line) -> f32 {
        // A line may start much too far off for an `f32`, so what comes before the region is passed over.
        let Sphere { centre, radius } = region.tree.bounds;
        let from = line.from - region.origin;
        let skipped = ((centre.as_dvec3() - from).dot(line.direction) - REGION_METRES.max(radius.into())).max(0.0);
        if skipped >= line.length {
            return 1.0;
        }
        let segment = Segment {
            start: (from + line.direction * skipped).as_vec3(),
            direction: line.direction.as_vec3(),
            length: (line.length - skipped) as f32,
        };

        let camera = CameraAxes::looking_along(segment.direction);
        let mut light = 1.0;
        region.tree.visit_crossed(
            simd,
            segment,
            #[inline(always)]
            |index| {
                let quad = &region.quads[index];
                let style = &self.styles[quad.style];
                if style.layer & line.layers != 0 {
                    light *= 1.0 - quad.alpha_seen(style, segment.start, &camera, segment.length).unwrap_or(0.0);
                }
                if light < TRANSMITTANCE_MIN { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            },
        );
        light
    }
}

impl Gathered {
    /// Adds the head and the tail of a particle of the last of `styles`. Its position is from the cube's middle.
    #[inline(always)]
    fn add(&mut self, styles: &[QuadStyle<'_>], sample: Sample, contour: Option<&Contour>) {
        let style = styles.len() - 1;
        let QuadStyle { look, corners, .. } = styles[style];
        let Sample { position, color, .. } = sample;
        let mut push = |shape: Shape, cell: Vec4, sphere: Sphere| {
            if color.w > 0.0 && sphere.centre.is_finite() && sphere.radius.is_normal() {
                self.quads.push(Quad { style, position, shape, alpha: color.w, cell });
                self.spheres.push(sphere);
            }
        };

        if look.head.is_some() {
            let basis = contour.map_or_else(|| sample.basis(), |contour| contour.basis(&sample));
            let shades = contour.map_or([1.0; 4], |contour| std::array::from_fn(|corner| contour.shades[corner].w));
            let window = contour.map_or(WHOLE_TEXTURE, |contour| contour.window);
            let sphere = Sphere { centre: position, radius: head_radius(basis, corners) };
            push(Shape::Head { basis, shades }, look.cell_rectangle(window, sample.head_cell), sphere);
        }
        if look.tail.is_some() {
            let half_width = sample.scale.x;
            let radius = sample.tail.length() / 2.0 + half_width * std::f32::consts::SQRT_2;
            let sphere = Sphere { centre: position + sample.tail / 2.0, radius };
            push(
                Shape::Tail { reach: sample.tail, half_width },
                look.cell_rectangle(WHOLE_TEXTURE, sample.tail_cell),
                sphere,
            );
        }
    }
}

/// Returns how far a head's corners are from its particle at most.
#[inline(always)]
fn head_radius(basis: Mat3, corners: Option<[Vec2; 4]>) -> f32 {
    let lengths = Vec2::new(basis.x_axis.length(), basis.y_axis.length());
    match corners {
        // The axes of an outline need not be square to each other.
        Some(corners) => corners.iter().map(|corner| corner.abs().dot(lengths)).fold(0.0, f32::max),
        None => lengths.length(),
    }
}
