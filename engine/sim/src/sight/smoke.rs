//! The quads that a tick's lines may meet, and the light that gets through them.

use std::collections::BTreeMap;

use emberline_codec::{Look, Moment, Source};
use emberline_lane::Blend;
use emberline_proto::v1::outline::Kind;
use fearless_simd::{Level, dispatch};
use glam::I64Vec3;

use super::alpha_map::AlphaMaps;
use super::line::Line;
use super::quad::QuadStyle;
use super::region::{Gathered, REGION_METRES, Region, TRANSMITTANCE_MIN};
use crate::scene::Instances;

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
    lines.iter().any(|line| line.looks_through(audience.layer) && line.comes_near(&bounds))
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
        let mut by_place = BTreeMap::<([i64; 3], u32), Gathered>::new();
        for ShownSource { source, now } in sources {
            let look = source.look();
            let Some(alpha_map) = alpha_maps.get(look.texture(), instances) else { continue };
            let source_placement = source.placement(now.ticks);
            let cube = (source_placement.anchor / REGION_METRES).round();
            let origin = cube * REGION_METRES;
            let gathered = by_place.entry((cube.as_i64vec3().to_array(), source.header().audience.layer)).or_default();

            styles.push(QuadStyle::new(look, source_placement, alpha_map.clone()));
            source.visit_shown(
                now,
                source_placement,
                #[inline(always)]
                |placement, sample, contour| {
                    if source.has_launches() {
                        styles.push(QuadStyle::new(look, *placement, alpha_map.clone()));
                    }
                    let position = (placement.world(sample.position) - origin).as_vec3();
                    gathered.add(&styles, position, sample, contour);
                },
            );
            gathered.end_source(styles.len() - 1);
        }

        let region_of = |((cube, layer), gathered): (([i64; 3], u32), Gathered)| {
            gathered.into_region(I64Vec3::from(cube).as_dvec3() * REGION_METRES, layer)
        };
        Self { regions: by_place.into_iter().filter_map(region_of).collect(), styles }
    }

    /// Returns the share of light that gets along a line, from 0 to 1.
    pub(super) fn transmittance(&self, line: &Line, simd_level: Level) -> f32 {
        let mut light = 1.0;
        for region in self.regions.iter().filter(|region| line.looks_through(region.layer)) {
            light *= dispatch!(simd_level, simd => region.transmittance(simd, line, &self.styles));
        }
        if light < TRANSMITTANCE_MIN { 0.0 } else { light }
    }
}
