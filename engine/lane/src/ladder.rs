//! The sort bias and the raster bias of each kind of draw.
//!
//! # How it works
//! Draws go in ascending order of `sort bias − depth`. Each kind's sort bias is a *rung*, and most rungs are so far
//! apart that depth cannot reorder two kinds. A shadow 3 m away has the key −12,503, and smoke 2,000 m away has −2,000,
//! so the shadow is still drawn first. Within one kind, depth decides.
//!
//! Rungs that lie close together on purpose form a *band*. The order of the rungs, and the gaps between the bands, are
//! checked when the crate is built.

use crate::draw::RasterBias;

/// The sort bias of the ground, which is opaque and so goes first.
pub const GROUND: f32 = -1_100_000.0;
/// The sort bias of the opaque parts of models.
pub const MODELS: f32 = -1_050_000.0;
/// The sort bias of the furthest layer of the sky.
pub const SKY_FIRST: f32 = -1_000_000.0;
/// The sort bias of the nearest layer of the sky.
pub const SKY_LAST: f32 = -60_000.0;
/// What is added to the sort bias of an effect on the other side of a water surface from the eye, so that water tints
/// it.
pub const FAR_SIDE_OF_WATER: f32 = -40_000.0;
/// The sort bias of the water surface.
pub const WATER_SURFACE: f32 = -20_000.0;
/// The sort bias of foam, which goes directly after its water.
pub const FOAM: f32 = -19_999.0;
/// The sort bias of footprints. Like every decal they lie on a surface, so they draw before all that floats: smoke
/// hides what is under a player.
pub const FOOTPRINTS: f32 = -16_000.0;
/// The sort bias of blob shadows.
pub const BLOB_SHADOWS: f32 = -12_500.0;
/// The sort bias of rings and ground effects.
pub const GROUND_EFFECTS: f32 = -9_000.0;
/// The sort bias of beams, rain and snow. Emitters and ribbons add their owner's rung to it.
pub const WORLD: f32 = 0.0;
/// The highest rung that an owner adds.
pub const OWNER_RUNG_MAX: f32 = 32.0;
/// The sort bias of glare, and of sky objects in the foreground.
pub const GLARE: f32 = 20_000.0;
/// The sort bias of labels, which are not draws of the lane.
pub const LABELS: f32 = 40_000.0;
/// The sort bias of distortion, which bends all else and so goes last.
pub const DISTORTION: f32 = 100_000.0;

/// The raster bias of foam.
pub const FOAM_RASTER: RasterBias = RasterBias { constant: 8_192, slope: 4.0 };
/// The raster bias of footprints and blob shadows.
pub const SHADOW_RASTER: RasterBias = RasterBias { constant: 32_768, slope: 0.0 };
/// The raster bias of rings and ground effects.
pub const GROUND_EFFECT_RASTER: RasterBias = RasterBias { constant: 8_192, slope: 0.0 };

/// The rung that puts effects after an owner whose transparent parts lie up to `reach` metres from its origin.
pub fn owner_rung(reach: f32) -> u8 {
    let next_whole_metre = reach.max(0.0).floor() + 1.0;
    next_whole_metre.min(OWNER_RUNG_MAX) as u8
}

/// Whether an owner counts as under water. Any part of its bounding sphere above the surface keeps it above, so its
/// effects do not blink at the waterline.
pub fn is_submerged(centre_height: f64, bounding_radius: f64, surface_height: Option<f64>) -> bool {
    surface_height.is_some_and(|surface| centre_height - surface < -bounding_radius)
}

/// Bands stay further apart than this, so that view depths of up to 3,000 m cannot reorder them.
const BAND_GAP: f32 = 3_000.0;

/// Every rung in drawing order, band by band.
const BANDS: &[&[f32]] = &[
    &[GROUND],
    &[MODELS],
    &[SKY_FIRST, SKY_LAST],
    &[FAR_SIDE_OF_WATER + FOOTPRINTS],
    &[FAR_SIDE_OF_WATER + BLOB_SHADOWS],
    &[FAR_SIDE_OF_WATER + GROUND_EFFECTS],
    &[FAR_SIDE_OF_WATER, FAR_SIDE_OF_WATER + OWNER_RUNG_MAX],
    &[WATER_SURFACE, FOAM],
    &[FOOTPRINTS],
    &[BLOB_SHADOWS],
    &[GROUND_EFFECTS],
    &[WORLD, WORLD + OWNER_RUNG_MAX],
    &[GLARE],
    &[LABELS],
    &[DISTORTION],
];

// This runs at compile time, where there are no `for` loops.
const _: () = {
    let mut previous_rung = f32::NEG_INFINITY;
    let mut band_index = 0;
    while band_index < BANDS.len() {
        let band = BANDS[band_index];
        assert!(band[0] - previous_rung > BAND_GAP, "two bands of the ladder are too close");
        let mut rung_index = 0;
        while rung_index < band.len() {
            assert!(band[rung_index] > previous_rung, "the ladder is out of order");
            previous_rung = band[rung_index];
            rung_index += 1;
        }
        band_index += 1;
    }
};
