//! What every family needs to know of the camera, and the draw record that a source gives.

use emberline_codec::{Moment, Replica, Source};
use emberline_lane::{Blend, DrawBuilder, Fog, Lane, Lighting, Order, RasterBias, ViewId, ladder};
use emberline_proto::v1::material;
use glam::{DVec3, Quat, Vec3, Vec3Swizzles};

use crate::{Camera, Scene};

/// The camera's axes, and the right of a quad that stays upright.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Axes {
    pub(crate) right: Vec3,
    pub(crate) up: Vec3,
    pub(crate) forward: Vec3,
    pub(crate) level_right: Vec3,
}

impl Axes {
    fn of(rotation: Quat) -> Self {
        let right = rotation * Vec3::X;
        Self {
            right,
            up: rotation * Vec3::Y,
            forward: rotation * Vec3::NEG_Z,
            level_right: right.with_y(0.0).normalize_or(Vec3::X),
        }
    }
}

/// One camera at one moment of a replica.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Viewpoint {
    pub(crate) camera: Camera,
    pub(crate) aspect: f32,
    pub(crate) velocity: Vec3,
    pub(crate) axes: Axes,
    pub(crate) moment: Moment,
    /// The eye is under a water's surface.
    submerged: bool,
}

impl Viewpoint {
    pub(crate) fn new(replica: &Replica, moment: Moment, scene: &Scene, aspect: f32) -> Self {
        let (camera, eye) = (scene.camera, scene.camera.position);
        let waters = replica.sources().filter(|source| source.look().material().surface() == material::Surface::Water);
        let mut surfaces = waters.filter_map(Source::bounds);
        let submerged = surfaces
            .any(|water| eye.y < water.centre.y && (eye - water.centre).xz().abs().cmple(water.half_size.xz()).all());
        Self { camera, aspect, velocity: scene.camera_velocity, axes: Axes::of(camera.rotation), moment, submerged }
    }

    /// Opens a source's draw of one of its textures. Its vertices are to be camera-relative, and in their own order.
    pub(crate) fn begin_draw<'a>(
        &self,
        lane: &'a mut Lane,
        source: &Source,
        texture: emberline_proto::AssetHash,
        anchor: DVec3,
    ) -> DrawBuilder<'a> {
        let (look, owner, standing) = (source.look(), source.header().owner, source.pose().standing());
        let material = look.material();
        let blend = Blend::from(material.blend());
        let beyond_water = !material.fixed_rung && standing.submerged != self.submerged;
        let draw = lane
            .begin(&look.name, ViewId::default(), texture)
            .blend(blend)
            .depth_test(material.depth_test.unwrap_or(true))
            .depth_write(material.depth_write.unwrap_or(blend.writes_depth()))
            .order(Order::Birth)
            .fog(Fog::of_material(material))
            .lighting(Lighting::of_emitter(blend, material.unlit))
            .anchor(anchor)
            .sort_bias(
                material.sort_bias
                    + f32::from(standing.rung)
                    + if beyond_water { ladder::FAR_SIDE_OF_WATER } else { 0.0 },
            )
            .raster_bias(RasterBias { constant: material.raster_constant, slope: material.raster_slope })
            .repeat(material.repeat)
            .camera_relative();
        if owner == 0 { draw } else { draw.owner(owner) }
    }
}

/// The order that a source asks its primitives to be drawn in.
pub(crate) fn order_of(source: &Source) -> Order {
    let material = source.look().material();
    match material.order() {
        material::Order::Unspecified => Order::of_blend(material.blend().into()),
        material::Order::Depth => Order::Depth,
        material::Order::OldestFirst => Order::Birth,
        material::Order::NewestFirst => Order::ReverseBirth,
    }
}
