//! Where a source is: its quantised pose, and the transform that this gives at one moment.

use glam::{DQuat, DVec3, Quat, Vec3};

use super::palette::Palette;
use crate::bits::{BitReader, BitWriter};
use crate::error::{DecodeError, require};

/// The steps in one metre of an anchor. Every anchor is on this one grid, whatever its source's origin and tolerance,
/// so that the sources of one emitter tie exactly in the sort and never change places.
const ANCHOR_STEPS_PER_METRE: f64 = (1 << 15) as f64;
/// The greatest magnitude of a component of an anchor or a rotation. It is far enough for any anchor within the world,
/// and near enough that the difference of two fits a wide number.
pub(super) const COMPONENT_MAX: i64 = 1 << 53;
/// The steps in a quaternion's component of 1.
const ROTATION_ONE: f64 = (1 << 24) as f64;
/// The bits of an opacity.
const OPACITY_BITS: u32 = 10;
/// The steps in an opacity of 1.
const OPACITY_ONE: u32 = (1 << OPACITY_BITS) - 1;
/// The bits of [`SortOffset::rung`].
const RUNG_BITS: u32 = 6;

/// No rung is this high. In a rung's place it says that a palette follows, and then the rung itself.
const PALETTE_FOLLOWS: u64 = (1 << RUNG_BITS) - 1;

/// Whether a rotation is about +Y alone, but for rounding. It then leaves the direction of gravity as it is.
pub fn is_upright(rotation: DQuat) -> bool {
    /// Such a tilt moves a particle that has fallen 100 m by a fifth of a millimetre.
    const TILT_MAX: f64 = 1e-6;
    rotation.x.abs().max(rotation.z.abs()) <= TILT_MAX
}

/// What a source's owner adds to its place in the drawing order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SortOffset {
    /// The number, below 63, that is added to the source's sort bias.
    pub rung: u8,
    /// Whether the source's owner is under water.
    pub submerged: bool,
}

/// A source's anchor, rotation, opacity, standing and palette, as integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pose {
    /// The position in the world, in steps of [`ANCHOR_STEPS_PER_METRE`].
    pub(super) anchor: [i64; 3],
    /// A quaternion's x, y, z and w, over [`ROTATION_ONE`].
    pub(super) rotation: [i64; 4],
    /// The opacity, over [`OPACITY_ONE`].
    opacity: u32,
    /// What the owner adds to the source's place in the drawing order.
    standing: SortOffset,
    /// The instance's tint and colour parameters.
    palette: Palette,
}

impl Default for Pose {
    /// The neutral pose: at the world's origin, not rotated, and opaque.
    fn default() -> Self {
        Self {
            anchor: [0; 3],
            rotation: [0, 0, 0, ROTATION_ONE as i64],
            opacity: OPACITY_ONE,
            standing: SortOffset::default(),
            palette: Palette::default(),
        }
    }
}

impl Pose {
    /// The nearest pose that a block can carry.
    pub fn new(anchor: DVec3, rotation: DQuat, opacity: f32, standing: SortOffset) -> Self {
        let anchor_steps = (anchor * ANCHOR_STEPS_PER_METRE).to_array();
        Self {
            anchor: anchor_steps.map(|steps| (steps.round() as i64).clamp(-COMPONENT_MAX, COMPONENT_MAX)),
            rotation: rotation.to_array().map(|component| (component * ROTATION_ONE).round() as i64),
            opacity: (opacity.clamp(0.0, 1.0) * OPACITY_ONE as f32).round() as u32,
            standing,
            palette: Palette::default(),
        }
    }

    /// The same pose with a palette.
    #[must_use]
    pub fn with_palette(self, palette: Palette) -> Self {
        Self { palette, ..self }
    }

    /// The instance's tint and colour parameters.
    pub(crate) fn palette(&self) -> Palette {
        self.palette
    }

    /// What the source's owner adds to its place in the drawing order.
    pub fn standing(&self) -> SortOffset {
        self.standing
    }

    /// The source's position in the world, in metres.
    pub fn anchor(&self) -> DVec3 {
        DVec3::from(self.anchor.map(|steps| steps as f64)) / ANCHOR_STEPS_PER_METRE
    }

    /// The source's rotation, as a unit quaternion.
    pub(crate) fn rotation(&self) -> DQuat {
        DQuat::from_array(self.rotation.map(|steps| steps as f64)).normalize()
    }

    /// The source's opacity, from 0 to 1.
    pub(crate) fn opacity(&self) -> f32 {
        self.opacity as f32 / OPACITY_ONE as f32
    }

    /// Writes the parts that differ from `base`, each behind a flag.
    pub(super) fn write(&self, base: &Self, bits: &mut BitWriter) {
        write_vector(&self.anchor, &base.anchor, bits);
        write_vector(&self.rotation, &base.rotation, bits);
        self.write_rest(base, bits);
    }

    /// Whether the anchor and the rotation are those of `other`.
    pub(crate) fn is_placed_as(&self, other: &Self) -> bool {
        self.anchor == other.anchor && self.rotation == other.rotation
    }

    /// Writes the opacity, the standing and the palette, if any differs from that of `base`.
    pub(super) fn write_rest(&self, base: &Self, bits: &mut BitWriter) {
        let palette_differs = self.palette != base.palette;
        let rest_differs = palette_differs || self.opacity != base.opacity || self.standing != base.standing;
        bits.put_flag(rest_differs);
        if rest_differs {
            bits.put(self.opacity.into(), OPACITY_BITS);
            if palette_differs {
                bits.put(PALETTE_FOLLOWS, RUNG_BITS);
                self.palette.write(bits);
            }
            bits.put(self.standing.rung.into(), RUNG_BITS);
            bits.put_flag(self.standing.submerged);
        }
    }

    /// Reads what [`Pose::write`] wrote against the same `base`.
    pub(super) fn read(base: &Self, bits: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let mut pose = *base;
        read_vector(&mut pose.anchor, bits)?;
        read_vector(&mut pose.rotation, bits)?;
        pose.read_rest(bits)
    }

    /// Completes a pose whose anchor and rotation have been read, with what [`Pose::write_rest`] wrote.
    pub(super) fn read_rest(self, bits: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let mut pose = self;
        let rest_differs = bits.get_flag()?;
        if rest_differs {
            pose.opacity = bits.get_u32(OPACITY_BITS)?;
            if bits.take_if(PALETTE_FOLLOWS, RUNG_BITS) {
                pose.palette = Palette::read(bits)?;
            }
            pose.standing.rung = bits.get(RUNG_BITS)? as u8;
            require(u64::from(pose.standing.rung) != PALETTE_FOLLOWS, "a rung out of range")?;
            pose.standing.submerged = bits.get_flag()?;
        }
        // Normalising it would give NaN.
        require(pose.rotation != [0; 4], "a rotation of zero")?;
        Ok(pose)
    }
}

/// Writes whether `vector` differs from `base` and, if so, the difference of each component.
pub(super) fn write_vector(vector: &[i64], base: &[i64], bits: &mut BitWriter) {
    let differs = vector != base;
    bits.put_flag(differs);
    if differs {
        for (component, base_component) in vector.iter().zip(base) {
            bits.put_wide(component - base_component);
        }
    }
}

/// Adds to `vector` the differences that [`write_vector`] wrote.
fn read_vector(vector: &mut [i64], bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
    let differs = bits.get_flag()?;
    if differs { read_differences(vector, bits) } else { Ok(()) }
}

/// Adds a wide number to each component of `vector`.
pub(super) fn read_differences(vector: &mut [i64], bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
    for component in vector {
        *component += bits.get_wide()?;
        require(component.abs() <= COMPONENT_MAX, "a pose out of range")?;
    }
    Ok(())
}

/// A source's transform at one moment. A particle is at `base + axes · (scale · position)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The point in the world that the source sorts by, which is where its emitter is.
    pub anchor: DVec3,
    /// The emitter's rotation, which quads that lie in its plane follow.
    pub rotation: Quat,
    /// The factor that multiplies alpha.
    pub opacity: f32,
    /// The point in the world that positions are relative to.
    pub base: DVec3,
    /// The rotation that applies to positions and tails.
    pub axes: Quat,
    /// The factor that multiplies positions and tails.
    pub scale: f32,
}

impl Placement {
    /// Takes a tail, or a position's offset from `base`, from the source's space to the world's axes.
    #[inline]
    pub fn offset(&self, local: Vec3) -> Vec3 {
        self.axes * (local * self.scale)
    }

    /// Takes a position from the source's space to the world.
    #[inline]
    pub fn world(&self, local: Vec3) -> DVec3 {
        self.base + self.offset(local).as_dvec3()
    }
}
