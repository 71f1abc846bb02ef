//! The one walk of a replica's sources that fills a frame's lane. It touches no GPU.

use emberline_codec::{Listed, Replica, Source};
use emberline_lane::Lane;
use emberline_proto::AssetHash;
use emberline_proto::v1::{material::Surface, vertices::Form};

use crate::geometry::Geometry;
use crate::particles::{self, Expander, MeshParticle, Seen};
use crate::viewpoint::Viewpoint;
use crate::weather::Weather;

/// Whoever holds textures and models, and may hold particles.
pub(crate) trait Keeper {
    /// Returns the handle of a source's quads. With `None` they are written to the lane.
    fn keep_particles(&mut self, source: &Source, seen: &Seen) -> Option<u32>;

    /// A resident texture's layer. Only geometry that has one is retained.
    fn layer(&self, texture: AssetHash) -> Option<u32>;

    fn model(&mut self, lane: &mut Lane, listed: &mut Listed, view: &Viewpoint);

    /// They come in drawing order.
    fn mesh_particles(&mut self, lane: &mut Lane, source: &Source, particles: &[MeshParticle], view: &Viewpoint);
}

/// What a walk met.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Walked {
    pub(crate) sources: u64,
    pub(crate) particles: u64,
    /// Water moves though its source does not change.
    pub(crate) water: bool,
}

#[derive(Debug)]
pub(crate) struct Producers {
    pub(crate) expander: Expander,
    pub(crate) geometry: Geometry,
    weather: Weather,
}

impl Producers {
    pub(crate) fn new(geometry: Geometry) -> Self {
        Self { expander: Expander::default(), geometry, weather: Weather::default() }
    }

    /// Without `scenery`, terrain and water are left out.
    pub(crate) fn commit(
        &mut self,
        lane: &mut Lane,
        replica: &mut Replica,
        view: &Viewpoint,
        scenery: bool,
        keeper: &mut impl Keeper,
    ) -> Walked {
        let mut walked = Walked::default();
        for listed in replica.listed_mut() {
            let (look, live) = (listed.source().look(), listed.source().live() as u64);
            let surface = look.material().surface();
            walked.sources += 1;
            match look.form() {
                Some(Form::Model) => keeper.model(lane, listed, view),
                Some(_) if scenery || surface == Surface::Unspecified => {
                    let layer = keeper.layer(look.texture());
                    walked.water |= surface == Surface::Water;
                    self.geometry.commit(lane, listed, layer, view);
                }
                None if look.precipitation.is_none() => {
                    let (seen, meshes) = (Seen::new(listed.source(), view), look.has_model());
                    let handle = if meshes || look.outline.is_some() {
                        None
                    } else {
                        keeper.keep_particles(listed.source(), &seen)
                    };
                    walked.particles += live;
                    match listed.source() {
                        _ if live == 0 => {}
                        source if meshes => {
                            keeper.mesh_particles(lane, source, self.expander.meshes(source, &seen, view), view)
                        }
                        source => particles::commit(lane, source, &seen, handle, &mut self.expander, view),
                    }
                }
                _ => {}
            }
        }
        self.geometry.retention.sweep();
        walked.particles += self.weather.commit(lane, replica, view);
        walked
    }
}
