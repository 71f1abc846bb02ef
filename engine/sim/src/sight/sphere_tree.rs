//! Finds which of many spheres a line passes through.
//!
//! # How it works
//! The tree is made anew in each tick, so it must be cheap to make. The spheres are sorted along a Morton curve, which
//! keeps neighbours together, and each run of sixteen gets a sphere about it. Those are grouped in turn, until one node
//! is left. A node's sixteen spheres are tested at once, as a vector:
//!
//! ```text
//! level 2    1 node       ┌────────────┴────────────┐
//! level 1    3 nodes    ┌─┴─┐        ┌─┴─┐        ┌─┴─┐
//! level 0   40 nodes    the 640 spheres themselves, sixteen to a node
//! ```
//!
//! An R-tree, as the world has, takes longer to build than a thousand lines take to answer.

use std::ops::ControlFlow;

use fearless_simd::{f32x16, prelude::*};
use glam::{UVec3, Vec3};

/// The spheres in a node.
pub(super) const WIDTH: usize = 16;

/// The bits of each axis in a sphere's place along the curve.
const MORTON_BITS: u32 = 10;

#[derive(Clone, Copy, Debug)]
pub(super) struct Sphere {
    pub(super) centre: Vec3,
    pub(super) radius: f32,
}

impl Sphere {
    /// Whether it has a place and a radius that a tree can use.
    #[inline(always)]
    pub(super) fn has_size(&self) -> bool {
        self.centre.is_finite() && self.radius.is_normal()
    }

    /// Returns a sphere about some others, of which there must be one.
    pub(super) fn about(spheres: &[Self]) -> Self {
        let low = spheres.iter().map(|sphere| sphere.centre - sphere.radius).fold(Vec3::MAX, Vec3::min);
        let high = spheres.iter().map(|sphere| sphere.centre + sphere.radius).fold(Vec3::MIN, Vec3::max);
        let centre = low.midpoint(high);
        let radius = spheres.iter().map(|sphere| sphere.centre.distance(centre) + sphere.radius).fold(0.0, f32::max);
        Self { centre, radius }
    }
}

/// A part of a line, in the tree's own space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub(super) start: Vec3,
    /// The unit vector along it.
    pub(super) direction: Vec3,
    pub(super) length: f32,
}

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Node {
    /// The x, the y and the z of each centre.
    centres: [[f32; WIDTH]; 3],
    /// It is negative where the node has no sphere.
    squared_radii: [f32; WIDTH],
}

impl Node {
    fn of(spheres: &[Sphere]) -> Self {
        let mut node = Self { centres: [[0.0; WIDTH]; 3], squared_radii: [-1.0; WIDTH] };
        for (index, sphere) in spheres.iter().enumerate() {
            for axis in 0..3 {
                node.centres[axis][index] = sphere.centre[axis];
            }
            node.squared_radii[index] = sphere.radius * sphere.radius;
        }
        node
    }

    /// Returns a bit for each sphere that a segment passes through.
    #[inline(always)]
    fn crossed_by<S: Simd>(&self, simd: S, Segment { start, direction, length }: Segment) -> u64 {
        let x = f32x16::load_array_ref(simd, &self.centres[0]) - start.x;
        let y = f32x16::load_array_ref(simd, &self.centres[1]) - start.y;
        let z = f32x16::load_array_ref(simd, &self.centres[2]) - start.z;
        let along = (x * direction.x + y * direction.y + z * direction.z).max(0.0).min(length);
        let across_x = x - along * direction.x;
        let across_y = y - along * direction.y;
        let across_z = z - along * direction.z;
        let squared_distances = across_x * across_x + across_y * across_y + across_z * across_z;
        squared_distances.simd_le(f32x16::load_array_ref(simd, &self.squared_radii)).to_bitmask()
    }
}

#[derive(Debug)]
pub(super) struct SphereTree {
    /// The nodes of each level, from the spheres themselves up to the one root.
    levels: Vec<Vec<Node>>,
    /// The index that each sphere of level 0 had among those given.
    indices: Vec<u32>,
    /// The sphere about all.
    pub(super) bounds: Sphere,
}

impl SphereTree {
    /// The most levels, which hold more spheres than a `u32` counts.
    const LEVELS_MAX: usize = 9;

    /// Makes the tree of some spheres, unless there are none.
    pub(super) fn new(given: &[Sphere]) -> Option<Self> {
        let indices = morton_order(given);
        let mut spheres: Vec<_> = indices.iter().map(|&index| given[index as usize]).collect();
        let mut levels = Vec::new();
        while levels.is_empty() || spheres.len() > 1 {
            levels.push(spheres.chunks(WIDTH).map(Node::of).collect());
            spheres = spheres.chunks(WIDTH).map(Sphere::about).collect();
        }
        Some(Self { levels, indices, bounds: *spheres.first()? })
    }

    /// Calls `visit` with the index of each sphere that a segment passes through, in a fixed order, until it breaks.
    #[inline(always)]
    pub(super) fn visit_crossed<S: Simd>(
        &self,
        simd: S,
        segment: Segment,
        mut visit: impl FnMut(usize) -> ControlFlow<()>,
    ) {
        // For each level, the node in hand and those of its spheres that are yet to be entered.
        let mut nodes = [0; Self::LEVELS_MAX];
        let mut waiting = [0; Self::LEVELS_MAX];
        let root_level = self.levels.len() - 1;
        let mut level = root_level;
        waiting[level] = self.levels[level][0].crossed_by(simd, segment);

        while level <= root_level {
            if waiting[level] == 0 {
                level += 1;
                continue;
            }
            let child = nodes[level] * WIDTH + waiting[level].trailing_zeros() as usize;
            waiting[level] &= waiting[level] - 1;
            if level > 0 {
                level -= 1;
                nodes[level] = child;
                waiting[level] = self.levels[level][child].crossed_by(simd, segment);
            } else if visit(self.indices[child] as usize).is_break() {
                return;
            }
        }
    }
}

/// Returns the indices of some spheres in the order of a Morton curve through the cube about their centres.
pub(super) fn morton_order(spheres: &[Sphere]) -> Vec<u32> {
    let low = spheres.iter().map(|sphere| sphere.centre).fold(Vec3::MAX, Vec3::min);
    let high = spheres.iter().map(|sphere| sphere.centre).fold(Vec3::MIN, Vec3::max);
    let cells_per_metre = ((1 << MORTON_BITS) - 1) as f32 / (high - low).max_element().max(1.0);
    let key = |(sphere, index): (&Sphere, u32)| {
        let UVec3 { x, y, z } = ((sphere.centre - low) * cells_per_metre).as_uvec3().map(spread_bits);
        u64::from(x << 2 | y << 1 | z) << u32::BITS | u64::from(index)
    };
    let mut keys: Vec<_> = spheres.iter().zip(0..).map(key).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| key as u32).collect()
}

/// Puts two zeros after each of ten bits.
fn spread_bits(bits: u32) -> u32 {
    let bits = (bits | bits << 16) & 0x0300_00ff;
    let bits = (bits | bits << 8) & 0x0300_f00f;
    let bits = (bits | bits << 4) & 0x030c_30c3;
    (bits | bits << 2) & 0x0924_9249
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;
    use crate::math::Random;

    #[test]
    fn a_segment_finds_just_the_spheres_that_it_passes_through() {
        let mut random = Random::new(7);
        let mut point = || Vec3::new(random.unit(), random.unit(), random.unit()) * 20.0;
        for count in [1, 16, 17, 5000] {
            let spheres: Vec<_> = (0..count).map(|_| Sphere { centre: point(), radius: 0.8 }).collect();
            let segment = Segment { start: spheres[0].centre.with_x(5.0), direction: Vec3::X, length: 10.0 };
            let nearest = |sphere: &Sphere| segment.start.with_x(sphere.centre.x.clamp(5.0, 15.0));
            let expected: Vec<_> =
                (0..count).filter(|&index| spheres[index].centre.distance(nearest(&spheres[index])) <= 0.8).collect();

            let tree = SphereTree::new(&spheres).unwrap();
            let mut found = Vec::new();
            let visit = |index| {
                found.push(index);
                ControlFlow::Continue(())
            };
            dispatch!(Level::new(), simd => tree.visit_crossed(simd, segment, visit));

            found.sort_unstable();
            assert_eq!(found, expected);
            assert!(count < 5000 || found.len() > 5);
        }
    }
}
