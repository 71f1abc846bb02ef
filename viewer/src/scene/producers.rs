//! The one walk of a replica's sources that fills a frame's lane. It touches no GPU.

use emberline_codec::{Listed, Replica, Source};
use emberline_lane::Lane;
use emberline_proto::AssetHash;
use emberline_proto::v1::{material::Surface, vertices::Form};

use crate::geometry::Geometry;
use crate::particles::{self, Expander, KeptQuads, MeshParticle, Seen};
use crate::viewpoint::Viewpoint;
use crate::weather::Weather;

/// Whoever holds textures and models, and may hold particles.
pub(crate) trait Keeper {
    /// Takes on the expansion of a source's quads. With `None` they are written to the lane.
    fn keep_quads(&mut self, source: &Source, seen: &Seen) -> Option<KeptQuads>;

    /// Takes on a source of mesh particles, and commits it. With `false` they are placed on the CPU.
    fn keep_meshes(&mut self, lane: &mut Lane, source: &Source, seen: &Seen, view: &Viewpoint) -> bool;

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
            let look = listed.source().look();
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
                    walked.particles += listed.source().live() as u64;
                    self.commit_particles(lane, listed.source(), view, keeper);
                }
                _ => {}
            }
        }
        self.geometry.retention.sweep();
        walked.particles += self.weather.commit(lane, replica, view);
        walked
    }

    fn commit_particles(&mut self, lane: &mut Lane, source: &Source, view: &Viewpoint, keeper: &mut impl Keeper) {
        if source.live() == 0 {
            return;
        }
        let seen = Seen::new(source, view);
        if !source.look().has_model() {
            let kept = keeper.keep_quads(source, &seen);
            particles::commit(lane, source, &seen, kept, &mut self.expander, view);
        } else if !keeper.keep_meshes(lane, source, &seen, view) {
            keeper.mesh_particles(lane, source, self.expander.meshes(source, &seen, view), view);
        }
    }
}
