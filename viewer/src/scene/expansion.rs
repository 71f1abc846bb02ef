//! A frame as vertices and draws, for a host with a renderer of its own.

use std::ops::Range;
use std::sync::Arc;

use emberline_codec::{Listed, ModelState, Moment, PointLight, Replica, Source};
use emberline_lane::{Atmosphere, Draw, GraphInputs, Lane, LaneFrame, Plan, TextureSlot, Upload, UploadVertex};
use emberline_material::Graph;
use emberline_proto::{AssetHash, v1};
use glam::{Affine3A, DAffine3, DVec3, Quat, Vec3, Vec4};

use super::description::Scene;
use super::geometry::{GeometryProducer, RetainedVertices};
use super::owner_poses::OwnerPoses;
use super::particles::{MeshParticle, SourceView};
use super::producers::{Backend, GpuQuads, Producers};
use super::viewpoint::Viewpoint;
use crate::error::Error;

/// A model for the host to draw: an instance's, or one particle.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedModel {
    /// The hash of the model's binary glTF file.
    pub asset: AssetHash,
    /// The game's id for what the model belongs to.
    pub owner: u64,
    /// The transform from the model's own space to the world's axes about the camera. A particle's is of the model at
    /// a radius of 1.
    pub transform: Affine3A,
    /// The gamma-encoded colour that multiplies the model's, with its opacity.
    pub color: Vec4,
    /// What recolours the model once it is lit, as [`Draw::tint`] does.
    pub tint: Vec3,
    /// The model's clip and finishes, and the time in seconds to evaluate them at; `None` for a particle.
    pub state: Option<(ModelState, f64)>,
    /// For a particle whose material is a graph, that graph and what it reads. A host may draw the model's own material instead.
    pub graph: Option<(Arc<Graph>, GraphInputs)>,
    /// For a particle that shows one of its model's meshes at a time, the number of those that it has shown before.
    /// It shows that of the nodes with meshes which this counts to, starting again after the last.
    pub mesh_frame: Option<usize>,
}

impl PlacedModel {
    fn new(source: &Source, to_world: DAffine3, color: Vec4, view: &Viewpoint) -> Self {
        let from_eye = (to_world.translation - view.camera.position).as_vec3();
        let transform = Affine3A::from_mat3_translation(to_world.matrix3.as_mat3(), from_eye);
        Self {
            asset: source.look().texture(),
            owner: source.header().owner,
            transform,
            color,
            tint: source.instance_tint(),
            state: None,
            graph: None,
            mesh_frame: None,
        }
    }
}

/// What is known of the assets that a host has.
pub(crate) trait HostAssets {
    /// Where a texture is. A draw is left out of the frame if it has one that is nowhere.
    fn slot(&self, texture: AssetHash) -> Option<TextureSlot>;

    /// Takes on a source's mesh particles, and commits them. With `false` they are listed as models.
    fn commit_meshes(&mut self, lane: &mut Lane, source: &Source, particles: &[MeshParticle], view: &Viewpoint)
    -> bool;
}

/// The assets of a host that keeps them by itself.
struct UnknownAssets;

impl HostAssets for UnknownAssets {
    fn slot(&self, _: AssetHash) -> Option<TextureSlot> {
        // Only the host knows which textures it has, so every draw is planned as if its own were there.
        Some(TextureSlot::default())
    }

    fn commit_meshes(&mut self, _: &mut Lane, _: &Source, _: &[MeshParticle], _: &Viewpoint) -> bool {
        false
    }
}

/// The back end for a host's own renderer. It lists the models, and leaves all else to the lane.
struct HostBackend<'a, A> {
    models: &'a mut Vec<PlacedModel>,
    assets: &'a mut A,
}

impl<A: HostAssets> Backend for HostBackend<'_, A> {
    fn draws_scenery(&self) -> bool {
        false
    }

    fn texture_layer(&self, _: AssetHash) -> Option<u32> {
        None
    }

    fn expand_quads_on_gpu(&mut self, _: &Source, _: &SourceView) -> Option<GpuQuads> {
        None
    }

    fn commit_meshes_on_gpu(&mut self, _: &mut Lane, _: &Source, _: &SourceView, _: &Viewpoint) -> bool {
        false
    }

    fn commit_mesh_particles(
        &mut self,
        lane: &mut Lane,
        source: &Source,
        particles: &[MeshParticle],
        view: &Viewpoint,
    ) {
        if self.assets.commit_meshes(lane, source, particles, view) {
            return;
        }
        let place = |particle: &MeshParticle| PlacedModel {
            graph: source.look().graph().cloned().zip(particle.inputs),
            mesh_frame: source.look().mesh_frame(particle.age),
            ..PlacedModel::new(source, particle.transform, particle.color, view)
        };
        self.models.extend(particles.iter().map(place));
    }

    fn commit_model(&mut self, _: &mut Lane, listed: &mut Listed, view: &Viewpoint) {
        let source = listed.source();
        let Some(rows) = source.rows() else { return };
        let state = ModelState::of(rows);
        let mut model = PlacedModel::new(source, view.model_transform(source, state.scale), view.tint(source), view);
        model.state = Some((state, view.age_seconds(source)));
        self.models.push(model);
    }
}

/// One frame. Terrain and water are left out, since a host has its own.
#[derive(Clone, Copy, Debug)]
pub struct Expanded<'a> {
    /// The vertices of all the draws, in the world's axes about the camera.
    pub vertices: &'a [UploadVertex],
    /// What a draw's graph reads of each of its vertices, by the same index. The draws that have graphs come first in
    /// `vertices`, so this list is shorter.
    pub inputs: &'a [GraphInputs],
    /// The indices of all the draws' triangles, which are not back-face culled.
    pub indices: &'a [u32],
    /// The models and mesh particles, in no order.
    pub models: &'a [PlacedModel],
    /// The lights of effects, in no order.
    pub lights: &'a [PointLight],
    /// The light and fog of draws that do not override them.
    pub atmosphere: Atmosphere,
    pub(crate) frame: LaneFrame<'a>,
    pub(crate) plan: &'a Plan,
}

impl<'a> Expanded<'a> {
    /// Each draw's state and its range of the indices, in drawing order.
    pub fn draws(&self) -> impl Iterator<Item = (&'a Draw, Range<u32>)> {
        let frame = self.frame;
        let items = self.plan.items();
        // A draw's indices end where the next one's start.
        let ends = items.iter().skip(1).map(|next| next.first_element).chain([self.indices.len() as u32]);
        items.iter().zip(ends).map(move |(item, end)| (&frame.draws[item.draw], item.first_element..end))
    }
}

/// Makes vertices and draws of replicas. It keeps its buffers from frame to frame.
#[derive(Debug)]
pub struct Expansion {
    lane: Lane,
    producers: Producers,
    owner_poses: OwnerPoses,
    plan: Plan,
    upload: Upload,
    models: Vec<PlacedModel>,
    /// The last frame's counters.
    counters: v1::LaneCounters,
}

impl Default for Expansion {
    fn default() -> Self {
        Self {
            lane: Lane::default(),
            producers: Producers::new(GeometryProducer::new(RetainedVertices::new(0), false)),
            owner_poses: OwnerPoses::default(),
            plan: Plan::default(),
            upload: Upload::default(),
            models: Vec::new(),
            counters: v1::LaneCounters::default(),
        }
    }
}

impl Expansion {
    /// Puts a position and rotation in place of a hosted owner's, for all that follows it; `None` leaves the stream's.
    pub fn set_owner_pose(&mut self, owner: u64, pose: Option<(DVec3, Quat)>) {
        self.owner_poses.set(owner, pose);
    }

    /// The last frame's counters. Merging and uploading are the host's, so they count as nothing.
    pub(crate) fn counters(&self) -> v1::LaneCounters {
        self.counters
    }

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
        self.expand_with(replica, moment, scene, aspect, &mut UnknownAssets)
    }

    /// Expands as [`Self::expand`] does, for a host whose assets are known.
    pub(crate) fn expand_with(
        &mut self,
        replica: &mut Replica,
        moment: Moment,
        scene: &Scene,
        aspect: f32,
        assets: &mut impl HostAssets,
    ) -> Result<Expanded<'_>, Error> {
        self.lane.clear(replica.tick().unwrap_or_default());
        self.models.clear();
        replica.play_to(moment.ticks);
        let view = Viewpoint::new(replica, moment, scene, aspect, &self.owner_poses);
        let mut backend = HostBackend { models: &mut self.models, assets };
        let walk = self.producers.commit(&mut self.lane, replica, &view, &mut backend);

        let frame = self.lane.take()?;
        let eye = scene.camera.eye();
        self.plan.sort(frame.draws, &eye, |texture| assets.slot(texture));
        self.plan.merge(frame.draws);
        self.upload.build(frame, &self.plan, &eye);

        self.counters = v1::LaneCounters {
            vertices: self.upload.vertices().len() as u64,
            draws_recorded: frame.draws.len() as u64,
            draw_calls: self.plan.items().len() as u64,
            particles: walk.particles,
            ..v1::LaneCounters::default()
        };
        Ok(Expanded {
            vertices: self.upload.vertices(),
            inputs: self.upload.inputs(),
            indices: self.upload.indices(),
            models: &self.models,
            lights: &self.producers.lights,
            atmosphere: scene.atmosphere,
            frame,
            plan: &self.plan,
        })
    }
}
