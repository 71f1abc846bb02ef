//! The smoke of one layer in one cube of the world, sorted into trees.

use std::ops::ControlFlow;

use emberline_codec::{CameraAxes, Contour, Sample};
use fearless_simd::Simd;
use glam::{Affine2, DVec3, Mat2, Mat3, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::billboards::{Billboard, BillboardBlock};
use super::line::Line;
use super::quad::{Quad, QuadStyle, Shape};
use super::sphere_tree::{Segment, Sphere, SphereTree, WIDTH, morton_order};
use crate::math::sin_cos;

/// Sources are grouped by cubes of this side, within which an `f32` holds a tenth of a millimetre.
pub(super) const REGION_METRES: f64 = 1024.0;

/// Less light than this is none, so that a line need not be followed through all of a thick cloud.
pub(super) const TRANSMITTANCE_MIN: f32 = 0.01;

/// The left, top, width and height of all of a texture.
const WHOLE_TEXTURE: Vec4 = Vec4::new(0.0, 0.0, 1.0, 1.0);

/// A region's quads as they come, each list with the sphere about each of its quads, however that faces.
#[derive(Default)]
pub(super) struct Gathered {
    /// The billboards of the source in hand.
    billboards: Vec<Billboard>,
    billboard_spheres: Vec<Sphere>,
    /// Those of the sources before it, with the index of a style that has each block's texture.
    blocks: Vec<BillboardBlock>,
    block_styles: Vec<usize>,
    block_spheres: Vec<Sphere>,
    quads: Vec<Quad>,
    quad_spheres: Vec<Sphere>,
}

impl Gathered {
    /// Adds the head and the tail of a particle of the last of `styles`. `position` is from the region's origin.
    #[inline(always)]
    pub(super) fn add(&mut self, styles: &[QuadStyle<'_>], position: Vec3, sample: &Sample, contour: Option<&Contour>) {
        let style = styles.len() - 1;
        let QuadStyle { look, corners, to_cell, .. } = styles[style];
        let alpha = sample.color.w;
        if alpha <= 0.0 {
            return;
        }

        if look.head.is_some() {
            let basis = contour.and_then(|contour| contour.axes).unwrap_or_else(|| rough_basis(sample));
            let shades = contour.map_or([1.0; 4], |contour| std::array::from_fn(|corner| contour.shades[corner].w));
            let window = contour.map_or(WHOLE_TEXTURE, |contour| contour.window);
            let cell = look.cell_rectangle(window, sample.head_cell);
            let sphere = Sphere { centre: position, radius: head_radius(basis, corners) };

            let is_plain = contour.is_none() || (shades == [shades[0]; 4] && is_within_texture(cell));
            match to_cell.filter(|_| is_plain) {
                Some(to_cell) => {
                    let to_cell = to_cell * Affine2::from_mat2(inverse_in_picture(basis));
                    self.add_billboard(Billboard { to_cell, alpha: alpha * shades[0], cell }, sphere);
                }
                None => {
                    self.add_quad(Quad { style, position, shape: Shape::Head { basis, shades }, alpha, cell }, sphere)
                }
            }
        }
        if look.tail.is_some() {
            let half_width = sample.scale.x;
            let radius = sample.tail.length() / 2.0 + half_width * std::f32::consts::SQRT_2;
            let sphere = Sphere { centre: position + sample.tail / 2.0, radius };
            let shape = Shape::Tail { reach: sample.tail, half_width };
            let cell = look.cell_rectangle(WHOLE_TEXTURE, sample.tail_cell);
            self.add_quad(Quad { style, position, shape, alpha, cell }, sphere);
        }
    }

    #[inline(always)]
    fn add_billboard(&mut self, billboard: Billboard, sphere: Sphere) {
        if sphere.has_size() {
            self.billboards.push(billboard);
            self.billboard_spheres.push(sphere);
        }
    }

    fn add_quad(&mut self, quad: Quad, sphere: Sphere) {
        if sphere.has_size() {
            self.quads.push(quad);
            self.quad_spheres.push(sphere);
        }
    }

    /// Puts the billboards that have been added since the last call into blocks of neighbours. They all have a style's
    /// texture.
    pub(super) fn end_source(&mut self, style: usize) {
        let mut spheres = Vec::with_capacity(WIDTH);
        for neighbours in morton_order(&self.billboard_spheres).chunks(WIDTH) {
            spheres.clear();
            spheres.extend(neighbours.iter().map(|&index| self.billboard_spheres[index as usize]));
            let billboards = neighbours.iter().map(|&index| &self.billboards[index as usize]);
            self.blocks.push(BillboardBlock::of(billboards.zip(&spheres)));
            self.block_styles.push(style);
            self.block_spheres.push(Sphere::about(&spheres));
        }
        self.billboards.clear();
        self.billboard_spheres.clear();
    }

    /// Returns `None` if it has no quad.
    pub(super) fn into_region(self, origin: DVec3, layer: u32) -> Option<Region> {
        let block_tree = SphereTree::new(&self.block_spheres);
        let quad_tree = SphereTree::new(&self.quad_spheres);
        let roots: Vec<_> = block_tree.iter().chain(&quad_tree).map(|tree| tree.bounds).collect();
        let bounds = (!roots.is_empty()).then(|| Sphere::about(&roots))?;
        Some(Region {
            origin,
            layer,
            bounds,
            blocks: self.blocks,
            block_styles: self.block_styles,
            block_tree,
            quads: self.quads,
            quad_tree,
        })
    }
}

/// Returns a head's own axes, with a cheaper sine for one that only rolls.
#[inline(always)]
fn rough_basis(sample: &Sample) -> Mat3 {
    let Sample { rotation, scale, .. } = *sample;
    if rotation.x != 0.0 || rotation.y != 0.0 {
        return sample.basis();
    }
    let (sin, cos) = sin_cos(rotation.z);
    Mat3::from_cols(Vec3::new(cos, sin, 0.0) * scale.x, Vec3::new(-sin, cos, 0.0) * scale.y, Vec3::Z * scale.z)
}

/// Returns how far a head's corners are from its particle at most.
#[inline(always)]
fn head_radius(basis: Mat3, corners: Option<[Vec2; 4]>) -> f32 {
    let Some(corners) = corners else {
        return (basis.x_axis.length_squared() + basis.y_axis.length_squared()).sqrt();
    };
    // The axes of an outline need not be square to each other.
    let lengths = Vec2::new(basis.x_axis.length(), basis.y_axis.length());
    corners.iter().map(|corner| corner.abs().dot(lengths)).fold(0.0, f32::max)
}

/// Returns what takes a point of the picture to a head's own axes. For one seen edge on it is not finite, and no line
/// meets it.
#[inline(always)]
fn inverse_in_picture(Mat3 { x_axis, y_axis, .. }: Mat3) -> Mat2 {
    let determinant = x_axis.x * y_axis.y - x_axis.y * y_axis.x;
    Mat2::from_cols_array(&[y_axis.y, -x_axis.y, -y_axis.x, x_axis.x]) * determinant.recip()
}

fn is_within_texture(cell: Vec4) -> bool {
    let [first, last] = [cell.xy(), cell.xy() + cell.zw()];
    first.min(last).min_element() >= 0.0 && first.max(last).max_element() <= 1.0
}

pub(super) struct Region {
    origin: DVec3,
    pub(super) layer: u32,
    bounds: Sphere,
    blocks: Vec<BillboardBlock>,
    block_styles: Vec<usize>,
    block_tree: Option<SphereTree>,
    /// The quads that are no billboards.
    quads: Vec<Quad>,
    quad_tree: Option<SphereTree>,
}

impl Region {
    /// Returns the share of a line's light that gets through. It stops counting once next to none is left.
    #[inline(always)]
    pub(super) fn transmittance<S: Simd>(&self, simd: S, line: &Line, styles: &[QuadStyle<'_>]) -> f32 {
        let Some(segment) = self.segment_of(line) else { return 1.0 };
        let camera = CameraAxes::looking_along(segment.direction);
        let mut light = 1.0;
        let mut dim = |transmittance: f32| {
            light *= transmittance;
            if light < TRANSMITTANCE_MIN { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };

        if let Some(tree) = &self.block_tree {
            tree.visit_crossed(
                simd,
                segment,
                #[inline(always)]
                |index| {
                    let alpha_map = &styles[self.block_styles[index]].alpha_map;
                    dim(self.blocks[index].transmittance(simd, segment, &camera, alpha_map))
                },
            );
        }
        if let Some(tree) = &self.quad_tree {
            tree.visit_crossed(
                simd,
                segment,
                #[inline(always)]
                |index| {
                    let quad = &self.quads[index];
                    dim(1.0
                        - quad.alpha_seen(&styles[quad.style], segment.start, &camera, segment.length).unwrap_or(0.0))
                },
            );
        }
        light
    }

    /// A line may start much too far off for an `f32`, so what comes before the region is passed over.
    #[inline(always)]
    fn segment_of(&self, line: &Line) -> Option<Segment> {
        let Sphere { centre, radius } = self.bounds;
        let from = line.from - self.origin;
        let skipped = ((centre.as_dvec3() - from).dot(line.direction) - REGION_METRES.max(radius.into())).max(0.0);
        (skipped < line.length).then(|| Segment {
            start: (from + line.direction * skipped).as_vec3(),
            direction: line.direction.as_vec3(),
            length: (line.length - skipped) as f32,
        })
    }
}
