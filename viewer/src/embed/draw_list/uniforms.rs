//! The numbers that a host's shaders read. All are floats, so that a host can pass them on as arrays of `vec4`.

use bytemuck::{Pod, Zeroable};
use emberline_lane::Run;
use emberline_pose::{ImageUse, Material};
use emberline_proto::limits::GRAPH_CONSTANTS_MAX;
use glam::{Mat4, Vec2, Vec3, Vec4};

use super::{HostView, Output};
use crate::scene::{Camera, HostDepth, Scene};
use crate::shading::blend::FragmentOutput;
use crate::shading::graph;
use crate::shading::lamp::{LAMPS_MAX, Lamp, LampUniforms, lamp_uniforms};
use crate::shading::mesh_surface::MeshSurface;
use crate::shading::row::{Row, depth_factor};

/// The number of `vec4`s that are the same for all of a frame.
pub const FRAME_VECTORS: usize = size_of::<FrameUniforms>() / size_of::<Vec4>();
/// The most `vec4`s that one batch has.
pub const DRAW_VECTORS_MAX: usize = FIRST_CONSTANT + GRAPH_CONSTANTS_MAX;
/// A graph's constants follow so many `vec4`s.
pub(super) const FIRST_CONSTANT: usize = size_of::<DrawUniforms>() / size_of::<Vec4>();

// `shader/bindings.glsl` counts on these sizes.
const _: () = assert!(FRAME_VECTORS == 12 + 2 * LAMPS_MAX && FIRST_CONSTANT == 9);

/// The sky is this far inside the far plane, in the depth's own units: a few steps of a buffer of 24 bits.
const SKY_INSET: f32 = 4.0 * f32::EPSILON;
/// The same where depth is reversed, and so is far finer there.
const REVERSED_SKY_INSET: f32 = 1e-12;

/// What is the same for all of a frame. A flag is 1 or 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct FrameUniforms {
    view_projection: Mat4,
    right: Vec3,
    /// The least depth that a point is projected from.
    near: f32,
    up: Vec3,
    /// The stage's clock, as a graph reads it.
    time: f32,
    forward: Vec3,
    lamp_count: f32,
    /// The camera's position in the world.
    eye: Vec3,
    /// Whether the target holds linear light.
    is_linear: f32,
    to_light: Vec3,
    /// Whether there is a copy of the depth.
    has_depth: f32,
    ambient: Vec3,
    /// The depth that what is in the sky is drawn at.
    sky_depth: f32,
    diffuse: Vec3,
    /// The host's depth where it drew nothing.
    cleared_depth: f32,
    /// The host's depth `d` is at a distance of `1 / (x + y * d)`.
    depth_to_nearness: Vec2,
    /// Whether the target holds light that passes white.
    is_hdr: f32,
    padding: f32,
    lamps: [LampUniforms; LAMPS_MAX],
}

impl FrameUniforms {
    /// `seconds` is the stage's clock.
    pub(super) fn new(scene: &Scene, host: &HostView, seconds: f64, lamps: &[Lamp]) -> Self {
        let camera = &scene.camera;
        let light = scene.atmosphere.light;
        let uniforms = Self {
            right: camera.rotation * Vec3::X,
            near: Camera::NEAR_METRES,
            up: camera.rotation * Vec3::Y,
            time: graph::time_input(seconds),
            forward: camera.forward(),
            lamp_count: lamps.len() as f32,
            eye: camera.position.as_vec3(),
            to_light: light.to_light,
            ambient: light.ambient,
            diffuse: light.diffuse,
            lamps: lamp_uniforms(lamps),
            ..Self::zeroed()
        };
        uniforms.for_host(host)
    }

    pub(super) fn as_vectors(&self) -> &[[f32; 4]; FRAME_VECTORS] {
        bytemuck::cast_slice(bytemuck::bytes_of(self)).try_into().expect("the length is that of the struct")
    }

    /// The same frame with a host's projection and target.
    fn for_host(self, host: &HostView) -> Self {
        let HostDepth { near, far, reversed } = host.depth;
        let [at_zero, at_one] = if reversed { [far, near] } else { [near, far] }.map(f32::recip);
        Self {
            view_projection: host.view_projection,
            is_linear: matches!(host.output, Output::Linear | Output::Hdr).into(),
            is_hdr: matches!(host.output, Output::Hdr | Output::GammaHdr).into(),
            has_depth: host.has_depth_copy.into(),
            sky_depth: if reversed { REVERSED_SKY_INSET } else { 1.0 - SKY_INSET },
            cleared_depth: if reversed { 0.0 } else { 1.0 },
            depth_to_nearness: Vec2::new(at_zero, at_one - at_zero),
            ..self
        }
    }
}

impl HostView {
    /// Overwrites the projection, the depth and the output in a frame's uniforms, for a host that learns its target only
    /// as it draws. The projection may then move the eye, as a mirror's does.
    pub fn write(&self, frame_uniforms: &mut [[f32; 4]; FRAME_VECTORS]) {
        let uniforms: FrameUniforms = bytemuck::pod_read_unaligned(bytemuck::cast_slice(frame_uniforms));
        *frame_uniforms = *uniforms.for_host(self).as_vectors();
    }
}

/// What is the same for all of a batch, but for its graph's constants. A flag is 1 or 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct DrawUniforms {
    row: Row,
    /// Whether the blend wants colour times alpha.
    premultiplies: f32,
    /// The alpha that is written is `alpha * alpha_gain + alpha_bias`, so a blend can have a fixed one.
    alpha_gain: f32,
    alpha_bias: f32,
    /// A fragment with less alpha than this is discarded.
    alpha_cutoff: f32,
    /// The factor by which a fragment counts as nearer.
    depth_factor: f32,
    /// How the blend filters its background, or 0 if it does not.
    filtering: f32,
    /// Whether the light by which a graph passes white is added, in a target that holds it.
    glows: f32,
    /// Whether the triangles have no normals of their own. All the rest is of a mesh's material.
    is_flat: f32,
    is_unlit: f32,
    is_double_sided: f32,
    /// Whether the texture multiplies the colour.
    texture_colors: f32,
    /// Whether the texture multiplies the light that the surface gives off.
    texture_glows: f32,
    emissive: Vec3,
    /// This is [`MeshSurface::cutoff`].
    mesh_cutoff: f32,
}

impl DrawUniforms {
    /// `mesh` is the material of a run of mesh particles.
    pub(super) fn new(run: &Run, mesh: Option<&Material>, scene: &Scene) -> Self {
        let blend = run.pipeline.blend;
        let fragment = FragmentOutput::of(blend);
        let has_glow = run.graph.is_some_and(|graph| graph.glows) && !blend.filters_background();
        let material = mesh.copied().unwrap_or(Material { double_sided: true, ..Material::default() });
        let surface = MeshSurface::of(&material);
        Self {
            row: Row::of(run, scene),
            premultiplies: fragment.is_premultiplied.into(),
            alpha_gain: fragment.fixed_alpha.is_none().into(),
            alpha_bias: fragment.fixed_alpha.unwrap_or(0.0),
            alpha_cutoff: fragment.alpha_cutoff,
            depth_factor: depth_factor(run.pipeline.raster),
            filtering: fragment.filtering,
            glows: has_glow.into(),
            is_flat: mesh.is_none().into(),
            is_unlit: material.unlit.into(),
            is_double_sided: material.double_sided.into(),
            texture_colors: (material.image_use != ImageUse::Emissive).into(),
            texture_glows: (material.image_use != ImageUse::Color).into(),
            emissive: surface.emissive,
            mesh_cutoff: surface.cutoff,
        }
    }

    pub(super) fn to_vectors(self) -> [[f32; 4]; FIRST_CONSTANT] {
        bytemuck::cast(self)
    }
}
