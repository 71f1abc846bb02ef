//! Makes the buffers and the batches of a [`DrawList`].

use std::ops::Range;

use emberline_codec::{Replica, Source};
use emberline_lane::{Blend, Draw, Geometry, Lane, Run, TextureSlot};
use emberline_pose::Material;
use emberline_proto::AssetHash;

use super::layout::DetailedVertex;
use super::meshes::{MESH_VERTICES_MAX, Triangles};
use super::program::{Kind, Program};
use super::resources::Resources;
use super::sampler::{Sampler, TextureBinding};
use super::uniforms::{DrawUniforms, FrameUniforms};
use super::{Batch, DrawList, HostView};
use crate::assets::Asset;
use crate::embed::viewing::FrameInputs;
use crate::error::Error;
use crate::notice::{Notice, Notices, Subject};
use crate::scene::particles::MeshParticle;
use crate::scene::sources::model_name;
use crate::scene::viewpoint::{Viewpoint, stage_seconds};
use crate::scene::{Expanded, Expansion, HostAssets, Scene};
use crate::shading::blend::BlendState;
use crate::shading::graph;
use crate::shading::lamp::{self, Lamp};
use crate::shading::schedule::{Turn, distorts, reads_depth, schedule};

/// Keeps a host's resources, and its lists from frame to frame.
#[derive(Debug, Default)]
pub(in crate::embed) struct DrawListBuilder {
    resources: Resources,
    triangles: Triangles,
    /// The frame's draw calls. Each one's elements are indices of the lane's own upload, or copies of a mesh.
    runs: Vec<Run>,
    /// For each run, the index of its first draw in the lane.
    first_draws: Vec<usize>,
    turns: Vec<Turn>,
    lamps: Vec<Lamp>,
    frame_uniforms: Option<FrameUniforms>,
    batches: Vec<Batch>,
    draw_uniforms: Vec<[f32; 4]>,
    textures: Vec<TextureBinding>,
}

/// What the walk of a replica's sources is given.
struct HeldAssets<'a> {
    resources: &'a Resources,
    triangles: &'a mut Triangles,
    notices: &'a mut Notices,
}

impl HostAssets for HeldAssets<'_> {
    fn slot(&self, texture: AssetHash) -> Option<TextureSlot> {
        // Each texture counts as an array of its own, so that only draws of one texture merge.
        self.resources.texture(texture).map(|id| TextureSlot { array: id.0, layer: 0 })
    }

    fn commit_meshes(
        &mut self,
        lane: &mut Lane,
        source: &Source,
        particles: &[MeshParticle],
        view: &Viewpoint,
    ) -> bool {
        if let Some(model) = self.resources.model(source.look().texture())
            && self.triangles.commit_meshes(lane, source, model, particles, view).is_err()
        {
            self.notices.raise(Subject::Asset(model.hash), || Notice::ModelRegistrationFailed {
                entity: source.header().owner,
                url: model_name(source).into(),
                cause: format!("the frame is at its limit of {MESH_VERTICES_MAX} vertices of mesh particles"),
            });
        }
        true
    }
}

impl DrawListBuilder {
    /// Starts a frame with the assets that have come since the last. Returns those that are freed to make room.
    pub(in crate::embed) fn begin_frame(
        &mut self,
        arrived: impl Iterator<Item = (AssetHash, Asset)>,
        in_use: impl Iterator<Item = AssetHash>,
    ) -> Vec<AssetHash> {
        self.resources.begin_frame();
        for (hash, asset) in arrived {
            self.resources.add(hash, asset);
        }
        self.resources.trim_assets(in_use)
    }

    pub(in crate::embed) fn forget_resources(&mut self) {
        self.resources.forget();
    }

    pub(in crate::embed) fn build<'a>(
        &'a mut self,
        expansion: &'a mut Expansion,
        replica: &mut Replica,
        FrameInputs { moment, scene }: &FrameInputs,
        host: &HostView,
        notices: &mut Notices,
    ) -> Result<DrawList<'a>, Error> {
        self.triangles.clear();
        let mut assets = HeldAssets { resources: &self.resources, triangles: &mut self.triangles, notices };
        let frame = expansion.expand_with(replica, *moment, scene, host.aspect, &mut assets)?;

        self.find_runs(&frame, host.merges);
        let loses_distortion = !host.has_color_copy && self.runs.iter().any(distorts);
        if loses_distortion {
            notices.raise(Subject::Distortion, || Notice::DistortionUnavailable);
        }
        schedule(&self.runs, loses_distortion, &mut self.turns);
        self.make_batches(&frame, scene, host);
        self.resources.trim_programs();

        self.lamps.clear();
        self.lamps.extend(frame.lights.iter().map(|light| Lamp::of_effect(light, scene.camera.position)));
        lamp::keep_strongest(&mut self.lamps);
        let uniforms = FrameUniforms::new(scene, host, stage_seconds(replica, *moment), &self.lamps);
        Ok(DrawList {
            changes: &self.resources.changes,
            // The lane's upload begins with the vertices of graphs, which have become detailed ones.
            plain_vertices: &frame.vertices[frame.inputs.len()..],
            detailed_vertices: &self.triangles.vertices,
            indices: &self.triangles.indices,
            batches: &self.batches,
            frame_uniforms: self.frame_uniforms.insert(uniforms).as_vectors(),
            draw_uniforms: &self.draw_uniforms,
            textures: &self.textures,
            lights: frame.lights,
            models: frame.models,
        })
    }

    fn find_runs(&mut self, frame: &Expanded<'_>, merges: bool) {
        self.runs.clear();
        self.first_draws.clear();
        for item in frame.plan.items() {
            let run = item.run(&frame.frame.draws[item.draw]);
            match self.runs.last_mut() {
                Some(last) if merges && last.is_continued_by(&run) => last.elements.end = run.elements.end,
                _ => {
                    self.runs.push(run);
                    self.first_draws.push(item.draw);
                }
            }
        }
    }

    fn make_batches(&mut self, frame: &Expanded<'_>, scene: &Scene, host: &HostView) {
        self.batches.clear();
        self.draw_uniforms.clear();
        self.textures.clear();

        let first_flat_vertex = self.triangles.vertices.len() as u32;
        let forward = scene.camera.forward();
        let with_graphs = frame.vertices.iter().zip(frame.inputs);
        self.triangles
            .vertices
            .extend(with_graphs.map(|(lane, &inputs)| DetailedVertex::flat(lane.vertex, inputs, forward)));

        let mut needs_depth_copy = host.has_depth_copy;
        for index in 0..self.turns.len() {
            let turn = self.turns[index];
            let run = self.runs[turn.run].clone();
            let draw = &frame.frame.draws[self.first_draws[turn.run]];
            let (indices, mesh) = self.add_indices(frame, &run, draw, first_flat_vertex);
            let program = program_of(draw, mesh.is_some());
            let reads_depth = host.has_depth_copy && reads_depth(&run);
            let batch = Batch {
                program: self.resources.use_program(&program),
                layout: program.layout(),
                indices,
                uniforms: self.add_uniforms(DrawUniforms::new(&run, mesh.as_ref(), scene), &program),
                textures: self.add_textures(draw, mesh.as_ref()),
                blend: draw.blend,
                blend_state: BlendState::of(draw.blend),
                depth_test: draw.depth_test,
                depth_write: draw.depth_write,
                slope_bias: draw.raster.slope,
                reads_depth,
                copies_depth: reads_depth && std::mem::take(&mut needs_depth_copy),
                copies_color: turn.copies_color,
                anchor: draw.anchor,
                sort_bias: draw.sort_bias,
            };
            self.batches.push(batch);
        }
    }

    /// Returns a run's range of the frame's indices and, if it is of mesh particles, their material.
    fn add_indices(
        &mut self,
        frame: &Expanded<'_>,
        run: &Run,
        draw: &Draw,
        first_flat_vertex: u32,
    ) -> (Range<u32>, Option<Material>) {
        if let Geometry::Mesh { part, .. } = draw.geometry {
            let mesh = &self.triangles.mesh_draws[part as usize];
            return (mesh.indices.clone(), Some(mesh.material));
        }
        let indices = &mut self.triangles.indices;
        let first = indices.len() as u32;
        let in_lane = frame.indices[run.elements.start as usize..run.elements.end as usize].iter();
        if draw.graph.is_some() {
            indices.extend(in_lane.map(|index| index + first_flat_vertex));
        } else {
            let graph_vertex_count = frame.inputs.len() as u32;
            indices.extend(in_lane.map(|index| index - graph_vertex_count));
        }
        (first..indices.len() as u32, None)
    }

    fn add_uniforms(&mut self, uniforms: DrawUniforms, program: &Program) -> Range<u32> {
        let first = self.draw_uniforms.len();
        self.draw_uniforms.extend(uniforms.to_vectors());
        if let Kind::Graph(graph) = &program.0 {
            self.draw_uniforms.extend(graph::constants(graph));
        }
        self.draw_uniforms.resize(first + program.draw_vectors(), [0.0; 4]);
        first as u32..self.draw_uniforms.len() as u32
    }

    fn add_textures(&mut self, draw: &Draw, mesh: Option<&Material>) -> Range<u32> {
        let first = self.textures.len() as u32;
        // The plan has left out every draw that lacks one of its textures, so each is found.
        let mut bind = |name, sampler| {
            self.textures.extend(self.resources.texture(name).map(|texture| TextureBinding { texture, sampler }));
        };
        match (&draw.graph, mesh) {
            (Some(graph), _) => {
                for texture in graph.textures() {
                    bind(texture.asset.unwrap_or(draw.texture), Sampler::of_graph(texture));
                }
            }
            (None, Some(material)) => bind(draw.texture, Sampler::of_mesh(material)),
            (None, None) => bind(draw.texture, Sampler::of_sprite(draw.repeat || draw.blend == Blend::Distort)),
        }
        first..self.textures.len() as u32
    }
}

fn program_of(draw: &Draw, is_mesh: bool) -> Program {
    Program(match &draw.graph {
        Some(graph) => Kind::Graph(graph.clone()),
        None if is_mesh => Kind::Mesh,
        None if draw.blend == Blend::Distort => Kind::Distortion,
        None => Kind::Sprite,
    })
}
