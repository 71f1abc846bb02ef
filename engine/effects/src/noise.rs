//! Swirling fields of gradient noise, for turbulence and for the meshes of imports.
//!
//! # How it works
//! Perlin's noise gives each whole point one of twelve gradients, picked by a shuffled table, and blends their slopes between
//! the points. Three such noises make a vector at each place. The tables are shuffled as Effekseer shuffles its own, so an
//! imported effect swirls where its artist saw it swirl. Only exact operations are used, so every processor agrees.

use glam::Vec3;

/// The most layers of noise in one field.
pub const OCTAVES_MAX: u32 = 10;

/// The points along each side of a lattice.
const LATTICE_SIDE: usize = 8;

/// A sequence of random numbers: the linear congruence of the C standard's example, cut to 15 bits as Effekseer cuts it.
pub(crate) struct Congruence(pub(crate) u32);

impl Congruence {
    /// Returns the next number, from 0 to 1.
    pub(crate) fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(1_103_515_245).wrapping_add(12_345) & 0x7fff_ffff;
        (self.0 % 0x7fff) as f32 / 0x7ffe as f32
    }
}

/// The value of a noise at one place, and how fast it changes along each axis.
#[derive(Clone, Copy, Default)]
struct Slope {
    value: f32,
    gradient: Vec3,
}

#[derive(Debug)]
struct GradientNoise {
    shuffled: [u8; 256],
}

impl GradientNoise {
    fn new(seed: u32) -> Self {
        let mut random = Congruence(seed);
        let mut shuffled = std::array::from_fn(|index| index as u8);
        for index in 0..shuffled.len() {
            shuffled.swap(index, (random.unit() * 255.0) as usize);
        }
        Self { shuffled }
    }

    /// The gradient at a whole point: one of the twelve directions to the edges of a cube, four of which come twice.
    fn gradient_at(&self, point: [u8; 3]) -> Vec3 {
        let hash =
            point.into_iter().fold(0, |hash: u8, coordinate| self.shuffled[usize::from(hash.wrapping_add(coordinate))])
                & 15;
        let first = if hash < 8 { Vec3::X } else { Vec3::Y };
        let second = match hash {
            0..4 => Vec3::Y,
            12 | 14 => Vec3::X,
            _ => Vec3::Z,
        };
        let sign = |bit: u8| if hash & bit == 0 { 1.0 } else { -1.0 };
        first * sign(1) + second * sign(2)
    }

    fn at(&self, position: Vec3) -> Slope {
        let cell = position.floor();
        let within = position - cell;
        // The weight is 6t⁵ − 15t⁴ + 10t³, whose slope is 30t²(t − 1)².
        let weight = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
        let weight_slope = within * within * (within - 1.0) * (within - 1.0) * 30.0;

        let mut sum = Slope::default();
        for corner_index in 0..8_u8 {
            let steps = [0, 1, 2].map(|axis| corner_index >> axis & 1);
            let corner = Vec3::from(steps.map(f32::from));
            let gradient = self.gradient_at([0, 1, 2].map(|axis| (cell[axis] as i32 as u8).wrapping_add(steps[axis])));
            let value = gradient.dot(within - corner);
            // On each axis, the far corner has the weight and the near one has the rest.
            let side = corner * 2.0 - 1.0;
            let Vec3 { x, y, z } = (1.0 - corner) + side * weight;
            sum.value += value * (x * y * z);
            sum.gradient += gradient * (x * y * z) + side * weight_slope * Vec3::new(y * z, x * z, x * y) * value;
        }
        sum
    }

    /// Adds layers, each of half the size and half the strength of the last.
    fn layered(&self, position: Vec3, octaves: u32) -> Slope {
        let mut sum = Slope::default();
        for octave in 0..octaves {
            let frequency = (1 << octave) as f32;
            let layer = self.at(position * frequency);
            sum.value += layer.value / frequency;
            sum.gradient += layer.gradient;
        }
        sum
    }
}

/// Three noises, one for each axis.
fn three_noises(seed: u32) -> [GradientNoise; 3] {
    [1, seed % 1949 + 5, seed % 3541 + 10].map(|factor| GradientNoise::new(seed.wrapping_mul(factor)))
}

/// A field that neither gathers nor thins out what it carries. Its swirls are about 1 across.
#[derive(Debug)]
pub struct CurlField {
    noises: [GradientNoise; 3],
    octaves: u32,
}

impl CurlField {
    /// Makes the field of a seed, with 1 to [`OCTAVES_MAX`] layers.
    pub fn new(seed: u32, octaves: u32) -> Self {
        Self { noises: three_noises(seed), octaves }
    }

    /// The field's vector at a place.
    pub fn at(&self, position: Vec3) -> Vec3 {
        let [of_x, of_y, of_z] = self.noises.each_ref().map(|noise| noise.layered(position, self.octaves).gradient);
        Vec3::new(of_z.y - of_y.z, of_x.z - of_z.x, of_y.x - of_x.y) * 0.5
    }
}

/// A field that blends the vectors at the points of a lattice, and repeats after 1.
#[derive(Debug)]
pub struct LatticeField {
    /// The vector at each point, with X changing fastest.
    vectors: Vec<Vec3>,
}

impl LatticeField {
    /// Makes the field of a seed, with 1 to [`OCTAVES_MAX`] layers.
    pub fn new(seed: u32, octaves: u32) -> Self {
        Self::shaped(seed, octaves, |vector| vector)
    }

    /// Makes the same field with every vector half a unit long.
    pub fn even(seed: u32, octaves: u32) -> Self {
        Self::shaped(seed, octaves, |vector| vector.normalize_or(Vec3::Z) * 0.5)
    }

    fn shaped(seed: u32, octaves: u32, shape: impl Fn(Vec3) -> Vec3) -> Self {
        let noises = three_noises(seed);
        let mut random = Congruence(0);
        let vector_at = |index: usize| {
            let point =
                [1, LATTICE_SIDE, LATTICE_SIDE * LATTICE_SIDE].map(|stride| (index / stride % LATTICE_SIDE) as f32);
            let position = Vec3::from(point) / LATTICE_SIDE as f32;
            let vector = Vec3::from(noises.each_ref().map(|noise| noise.layered(position, octaves).value));
            // Gradient noise is 0 at every whole point, so those get a random direction.
            let has_direction = vector.length() >= 1e-5;
            let vector = if has_direction { vector } else { Vec3::from([(); 3].map(|()| random.unit() * 2.0 - 1.0)) };
            cut_to_bytes(shape(vector))
        };
        Self { vectors: (0..LATTICE_SIDE.pow(3)).map(vector_at).collect() }
    }

    /// The field's vector at a place.
    pub fn at(&self, position: Vec3) -> Vec3 {
        let in_points = position * LATTICE_SIDE as f32;
        let cell = in_points.floor();
        let within = in_points - cell;
        let mut sum = Vec3::ZERO;
        for corner_index in 0..8_usize {
            let mut index = 0;
            let mut weight = 1.0;
            for axis in (0..3).rev() {
                let step = corner_index >> axis & 1;
                index = index * LATTICE_SIDE + (cell[axis] as i32 as usize).wrapping_add(step) % LATTICE_SIDE;
                weight *= if step == 1 { within[axis] } else { 1.0 - within[axis] };
            }
            sum += self.vectors[index] * weight;
        }
        sum
    }
}

/// Rounds down to the 256 levels from −1 to 1 that Effekseer stores. Over a particle's life that bias adds up to a drift.
fn cut_to_bytes(vector: Vec3) -> Vec3 {
    let levels = ((vector + 1.0) * 0.5 * 255.0).floor().clamp(Vec3::ZERO, Vec3::splat(255.0));
    levels * (2.0 / 255.0) - 1.0
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: f32 = 1e-2;

    fn places() -> impl Iterator<Item = Vec3> {
        (0..50).map(|index| Vec3::new(0.37, -0.21, 0.13) * index as f32 + 0.1)
    }

    /// How fast `function` changes along an axis, by its values on either side.
    fn difference(function: impl Fn(Vec3) -> f32, place: Vec3, axis: usize) -> f32 {
        let step = Vec3::AXES[axis] * STEP;
        (function(place + step) - function(place - step)) / (2.0 * STEP)
    }

    #[test]
    fn a_noises_gradient_is_the_slope_of_its_values() {
        let noise = GradientNoise::new(7);
        for place in places() {
            let measured = [0, 1, 2].map(|axis| difference(|place| noise.layered(place, 2).value, place, axis));
            assert!(noise.layered(place, 2).gradient.abs_diff_eq(measured.into(), 0.02), "at {place}");
        }
    }

    #[test]
    fn a_curl_field_moves_things_and_never_gathers_them() {
        let field = CurlField::new(3, 1);
        for place in places() {
            let divergence: f32 = (0..3).map(|axis| difference(|place| field.at(place)[axis], place, axis)).sum();
            assert!(divergence.abs() < 0.05, "{divergence} at {place}");
        }
        assert!(places().any(|place| field.at(place).length() > 0.5));
    }

    #[test]
    fn an_even_lattice_field_is_as_strong_at_each_point_and_repeats() {
        let field = LatticeField::even(3, 1);
        assert!((field.at(Vec3::new(0.25, 0.5, -0.125)).length() - 0.5).abs() < 0.015);
        for place in places() {
            assert!(field.at(place).abs_diff_eq(field.at(place + Vec3::new(1.0, -2.0, 3.0)), 1e-3));
        }
    }
}
