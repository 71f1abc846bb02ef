//! The sort bias and raster bias of each kind of draw. The table's order is checked when the crate is built.

use crate::RasterBias;

/// The ground, which is opaque and so goes first.
pub const GROUND: f32 = -1_100_000.0;

/// The opaque parts of models.
pub const MODELS: f32 = -1_050_000.0;
/// The furthest layer of the sky.
pub const SKY_FIRST: f32 = -1_000_000.0;
/// The nearest layer of the sky.
pub const SKY_LAST: f32 = -60_000.0;
/// Effects on the other side of a water surface from the eye, before their owner's rung.
pub const FAR_SIDE_OF_WATER: f32 = -40_000.0;
/// The water surface.
pub const WATER_SURFACE: f32 = -20_000.0;
/// Foam, directly after its water.
pub const FOAM: f32 = -19_999.0;
/// Footprints. Like every decal they lie on a surface, so they draw before all that floats: smoke hides what is under a
/// player.
pub const FOOTPRINTS: f32 = -16_000.0;
/// Blob shadows.
pub const BLOB_SHADOWS: f32 = -12_500.0;
/// Rings and ground effects.
pub const GROUND_EFFECTS: f32 = -9_000.0;
/// Beams, rain and snow; emitters and ribbons, before their owner's rung.
pub const WORLD: f32 = 0.0;
/// The highest rung that an owner adds.
pub const OWNER_RUNG_MAX: f32 = 32.0;
/// Glare, and sky objects in the foreground.
pub const GLARE: f32 = 20_000.0;
/// Labels, which are no lane draws.
pub const LABELS: f32 = 40_000.0;
/// Distortion, which bends all else.
pub const DISTORTION: f32 = 100_000.0;

/// The raster bias of foam.
pub const FOAM_RASTER: RasterBias = RasterBias { constant: 8_192, slope: 4.0 };
/// The raster bias of footprints and blob shadows.
pub const SHADOW_RASTER: RasterBias = RasterBias { constant: 32_768, slope: 0.0 };
/// The raster bias of rings and ground effects.
pub const GROUND_EFFECT_RASTER: RasterBias = RasterBias { constant: 8_192, slope: 0.0 };

/// The rung that puts effects after an owner whose transparent parts lie up to `reach` from its origin.
pub fn owner_rung(reach: f32) -> u8 {
    (reach.max(0.0).floor() + 1.0).min(OWNER_RUNG_MAX) as u8
}

/// Whether an owner counts as under water. Any part of its bounding sphere above the surface keeps it above, so its
/// effects do not blink at the waterline.
pub fn is_submerged(centre_height: f64, bounding_radius: f64, surface_height: Option<f64>) -> bool {
    surface_height.is_some_and(|surface| centre_height - surface < -bounding_radius)
}

/// Bands stay further apart than this, so that view depths up to 3,000 cannot reorder them.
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

const _: () = {
    let mut below = f32::NEG_INFINITY;
    let mut band = 0;
    while band < BANDS.len() {
        assert!(BANDS[band][0] - below > BAND_GAP, "two bands of the ladder are too close");
        let mut rung = 0;
        while rung < BANDS[band].len() {
            assert!(BANDS[band][rung] > below, "the ladder is out of order");
            below = BANDS[band][rung];
            rung += 1;
        }
        band += 1;
    }
};
