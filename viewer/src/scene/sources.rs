//! Questions about a source that the producers, the survey, picking and the probes all ask.

use emberline_codec::Source;
use emberline_proto::v1::material::Surface;

/// Whether a source is placed about the eye, as the sun and the stars are.
pub(crate) fn is_in_sky(source: &Source) -> bool {
    source.header().audience.sky.is_some()
}

/// Whether a source has a place of its own in the world. Weather and the sky go wherever the eye does.
pub(crate) fn has_place_in_world(source: &Source) -> bool {
    source.look().precipitation.is_none() && !is_in_sky(source)
}

/// Whether a source is terrain or water.
pub(crate) fn is_scenery(source: &Source) -> bool {
    source.look().material().surface() != Surface::Unspecified
}

/// Whether a source only informs the viewer and is never drawn: heights, an owner's riders, or hidden ground.
pub(crate) fn is_data_only(source: &Source) -> bool {
    source.look().is_data_only()
}

/// Whether a source has neither particles nor rows.
pub(crate) fn is_empty(source: &Source) -> bool {
    source.live() == 0 && source.rows().is_none_or(|rows| rows.is_empty())
}

/// Whether a source of rows ages as a whole, and ends, as a footprint does.
pub(crate) fn has_finite_life(source: &Source) -> bool {
    source.rows().is_some_and(|rows| {
        let [_, uniforms] = rows.uniforms();
        uniforms.life().is_some()
    })
}

/// The name that a model has in the daemon's library or, for particles, their emitter's.
pub(crate) fn model_name(source: &Source) -> &str {
    let name = &source.look().name;
    name.strip_suffix("/model").unwrap_or(name)
}
