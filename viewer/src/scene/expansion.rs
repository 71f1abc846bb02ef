//! A frame as vertices and draws, for a host with a renderer of its own. It touches no GPU.

use std::ops::Range;

use emberline_codec::{Listed, ModelState, Moment, Replica, Source};
use emberline_lane::{Atmosphere, Draw, Lane, LaneFrame, Plan, TextureSlot, Upload, UploadVertex};
use emberline_proto::{AssetHash, v1};
use glam::{Affine3A, DAffine3, DVec3, Quat, Vec4};

use crate::geometry::{Geometry, Retention};
use crate::particles::{KeptQuads, MeshParticle, Seen};
use crate::producers::{Keeper, Producers};
use crate::viewpoint::{Overrides, Viewpoint};
use crate::{Error, Scene};

/// A model for the host to draw: an instance's, or one particle.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedModel {
    /// Its binary glTF file.
    pub asset: AssetHash,
    /// The game's id for what it belongs to.
    pub owner: u64,
    /// From its own space to the world's axes about the camera. A particle's is of the model at a radius of 1.
    pub transform: Affine3A,
    /// Gamma-encoded, with its opacity.
    pub color: Vec4,
    /// Its clip and finishes, and the time to evaluate them at; `None` for a particle.
    pub state: Option<(ModelState, f64)>,
}

impl Keeper for Vec<PlacedModel> {
    fn keep_quads(&mut self, _: &Source, _: &Seen) -> Option<KeptQuads> {
        None
    }

    fn keep_meshes(&mut self, _: &mut Lane, _: &Source, _: &Seen, _: &Viewpoint) -> bool {
        false
    }

    fn layer(&self, _: AssetHash) -> Option<u32> {
        None
    }

    fn model(&mut self, _: &mut Lane, listed: &mut Listed, view: &Viewpoint) {
        let source = listed.source();
        self.extend(source.rows().map(ModelState::of).map(|state| {
            let placed = placed(source, view.model_transform(source, state.scale), view.tint(source), view);
            PlacedModel { state: Some((state, view.age_seconds(source))), ..placed }
        }));
    }

    fn mesh_particles(&mut self, _: &mut Lane, source: &Source, particles: &[MeshParticle], view: &Viewpoint) {
        self.extend(particles.iter().map(|particle| placed(source, particle.transform, particle.color, view)));
    }
}

fn placed(source: &Source, world: DAffine3, color: Vec4, view: &Viewpoint) -> PlacedModel {
    let transform =
        Affine3A::from_mat3_translation(world.matrix3.as_mat3(), (world.translation - view.camera.position).as_vec3());
    PlacedModel { asset: source.look().texture(), owner: source.header().owner, transform, color, state: None }
}

/// Turns replicas into vertices and draws. It keeps its buffers from frame to frame.
#[derive(Debug)]
pub struct Expansion {
    lane: Lane,
    producers: Producers,
    overrides: Overrides,
    plan: Plan,
    upload: Upload,
    models: Vec<PlacedModel>,
    counters: v1::LaneCounters,
}

/// One frame. Terrain and water are left out, since a host has its own.
#[derive(Clone, Copy, Debug)]
pub struct Expanded<'a> {
    /// In the world's axes, about the camera.
    pub vertices: &'a [UploadVertex],
    /// Of triangles, which are not back-face culled.
    pub indices: &'a [u32],
    /// In no order.
    pub models: &'a [PlacedModel],
    /// The light and fog of draws that do not override them.
    pub atmosphere: Atmosphere,
    frame: LaneFrame<'a>,
    plan: &'a Plan,
}

impl<'a> Expanded<'a> {
    /// Each draw's state and indices, in drawing order.
    pub fn draws(&self) -> impl Iterator<Item = (&'a Draw, Range<u32>)> {
        let (frame, items, end) = (self.frame, self.plan.items(), self.indices.len() as u32);
        let ends = items.iter().skip(1).map(|next| next.first_element).chain([end]);
        items.iter().zip(ends).map(move |(item, end)| (&frame.draws[item.draw], item.first_element..end))
    }
}

impl Default for Expansion {
    fn default() -> Self {
        let (lane, overrides, plan, upload, models, counters) = Default::default();
        Self {
            lane,
            producers: Producers::new(Geometry::new(Retention::new(0), false)),
            overrides,
            plan,
            upload,
            models,
            counters,
        }
    }
}

impl Expansion {
    /// Puts a position and rotation in place of a hosted owner's, for all that follows it; `None` leaves the stream's.
    pub fn set_owner_pose(&mut self, owner: u64, pose: Option<(DVec3, Quat)>) {
        crate::viewpoint::set_override(&mut self.overrides, owner, pose);
    }

    /// Of the last frame. Merging and uploading are the host's, so they count as nothing.
    #[cfg(feature = "quic")]
    pub(crate) fn counters(&self) -> v1::LaneCounters {
        self.counters
    }

    #[cfg(feature = "quic")]
    pub(crate) fn take_violations(&mut self) -> Vec<v1::Violation> {
        self.lane.violations().take().into_iter().map(Into::into).collect()
    }

    /// Expands and sorts a replica's sources for a camera whose picture is `aspect` times as wide as it is high.
    pub fn expand(
        &mut self,
        replica: &mut Replica,
        moment: Moment,
        scene: &Scene,
        aspect: f32,
    ) -> Result<Expanded<'_>, Error> {
        self.lane.clear(replica.tick().unwrap_or_default());
        self.models.clear();
        let (view, eye) = (Viewpoint::new(replica, moment, scene, aspect, &self.overrides), scene.camera.eye());
        let walked = self.producers.commit(&mut self.lane, replica, &view, false, &mut self.models);
        let frame = self.lane.take()?;
        self.plan.sort(frame.draws, &eye, |_| Some(TextureSlot::default()));
        self.plan.merge(frame.draws);
        self.upload.build(frame, &self.plan, &eye);
        let (vertices, indices) = (self.upload.vertices(), self.upload.indices());
        self.counters = v1::LaneCounters {
            vertices: vertices.len() as u64,
            draws_recorded: frame.draws.len() as u64,
            draw_calls: self.plan.items().len() as u64,
            particles: walked.particles,
            ..v1::LaneCounters::default()
        };
        Ok(Expanded { vertices, indices, models: &self.models, atmosphere: scene.atmosphere, frame, plan: &self.plan })
    }
}
