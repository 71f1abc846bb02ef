//! What every family needs to know of the camera, and the draw record that a source gives.

use std::collections::HashMap;

use emberline_codec::{Moment, Placement, Replica, SUBTICKS, Source};
use emberline_lane::{Blend, DrawBuilder, Fog, Lane, Lighting, Optics, Order, RasterBias, Stratum, ViewId, ladder};
use emberline_proto::v1::{keyframe::Space, material, sky_object::Flag, vertices::Form};
use glam::{DAffine3, DVec3, Quat, Vec3, Vec3Swizzles, Vec4};

use crate::{Camera, Scene};

/// By owner, the position and rotation that a host puts in place of the stream's.
pub(crate) type Overrides = HashMap<u64, (DVec3, Quat)>;

/// A pose that is not finite counts as none.
pub(crate) fn set_override(overrides: &mut Overrides, owner: u64, pose: Option<(DVec3, Quat)>) {
    match pose.filter(|(position, rotation)| position.is_finite() && rotation.length().is_normal()) {
        Some(pose) => overrides.insert(owner, pose),
        None => overrides.remove(&owner),
    };
}

/// Takes what rides on an owner from the stream's pose to the host's.
#[derive(Clone, Copy, Debug)]
struct Carry {
    from: DVec3,
    to: DVec3,
    turn: Quat,
}

/// By the id of each rider.
fn carries(replica: &Replica, moment: Moment, overrides: &Overrides) -> HashMap<u64, Carry> {
    let carriers = replica
        .sources()
        .take_while(|_| !overrides.is_empty())
        .filter(|source| source.look().form() == Some(Form::Carrier));
    let mut overridden: Vec<_> =
        carriers.filter_map(|source| Some((source, source.rows()?, overrides.get(&source.header().owner)?))).collect();
    // A rider on a mount is among the mount's riders, and its own pose wins.
    overridden.sort_by_key(|(_, rows, _)| std::cmp::Reverse(rows.len()));
    let riders = overridden.into_iter().flat_map(|(source, rows, &(to, rotation))| {
        let streamed = source.placement(moment.ticks);
        let carry = Carry { from: streamed.anchor, to, turn: (rotation * streamed.rotation.inverse()).normalize() };
        rows.iter().map(move |row| ((row[0] as u64) << 32 | u64::from(row[1] as u32), carry))
    });
    riders.collect()
}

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
#[derive(Clone, Debug)]
pub(crate) struct Viewpoint {
    pub(crate) camera: Camera,
    pub(crate) aspect: f32,
    pub(crate) velocity: Vec3,
    pub(crate) axes: Axes,
    pub(crate) moment: Moment,
    /// The eye is under a water's surface.
    submerged: bool,
    carries: HashMap<u64, Carry>,
}

impl Viewpoint {
    pub(crate) fn new(replica: &Replica, moment: Moment, scene: &Scene, aspect: f32, overrides: &Overrides) -> Self {
        let (camera, eye) = (scene.camera, scene.camera.position);
        let waters = replica.sources().filter(|source| source.look().material().surface() == material::Surface::Water);
        let mut surfaces = waters.filter_map(Source::bounds);
        let submerged = surfaces
            .any(|water| eye.y < water.centre.y && (eye - water.centre).xz().abs().cmple(water.half_size.xz()).all());
        let (axes, carries) = (Axes::of(camera.rotation), carries(replica, moment, overrides));
        Self { camera, aspect, velocity: scene.camera_velocity, axes, moment, submerged, carries }
    }

    /// What has been left in the world stays there: only what follows its owner is carried.
    fn carry(&self, source: &Source) -> Option<&Carry> {
        let lasts = || source.rows().is_some_and(|rows| rows.uniforms()[1].life().is_none());
        let follows = || {
            source.header().space != Space::Unspecified || (source.look().form() == Some(Form::Projected) && lasts())
        };
        self.carries.get(&source.header().owner).filter(|_| follows())
    }

    /// Whether a source is drawn elsewhere than the stream has it.
    pub(crate) fn displaces(&self, source: &Source) -> bool {
        source.header().audience.sky.is_some() || self.carry(source).is_some()
    }

    /// A source's transform at the moment: about the eye in the sky, and with its owner where a host has moved that.
    pub(crate) fn placement(&self, source: &Source) -> Placement {
        let mut placement = source.placement(self.moment.ticks);
        let shift = match self.carry(source) {
            _ if source.header().audience.sky.is_some() => self.camera.position,
            None => return placement,
            Some(&Carry { from, to, turn }) => {
                placement.rotation = turn * placement.rotation;
                placement.axes =
                    if source.header().space == Space::Local { placement.rotation } else { placement.axes };
                to + turn.as_dquat() * (placement.anchor - from) - placement.anchor
            }
        };
        Placement { anchor: placement.anchor + shift, base: placement.base + shift, ..placement }
    }

    /// From a model's own space to the world, given the scale of its rows.
    pub(crate) fn model_transform(&self, source: &Source, scale: f64) -> DAffine3 {
        let Placement { base, axes, scale: own, .. } = self.placement(source);
        DAffine3::from_scale_rotation_translation(
            DVec3::splat(scale * f64::from(own)),
            axes.as_dquat().normalize(),
            base,
        )
    }

    /// How far the moment is from the source's tick towards the one before.
    pub(crate) fn back(&self) -> f64 {
        (-self.moment.ticks).clamp(0.0, 1.0).into()
    }

    /// The tint of a source of rows, between the tick before and its own.
    pub(crate) fn tint(&self, source: &Source) -> Vec4 {
        let tints = source.rows().map_or([Vec4::ONE; 2], |rows| rows.uniforms().map(|uniforms| uniforms.tint()));
        tints[1] + (tints[0] - tints[1]) * self.back() as f32
    }

    pub(crate) fn seconds(&self, subticks: f64) -> f64 {
        subticks / f64::from(SUBTICKS * self.moment.rate.per_second())
    }

    /// The age of a source of rows.
    pub(crate) fn age_seconds(&self, source: &Source) -> f64 {
        self.seconds(source.age_subticks(self.moment.ticks))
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
        let (audience, sky) = (&source.header().audience, source.header().audience.sky.is_some());
        let (rung, stratum) = match () {
            _ if blend == Blend::Distort => (ladder::DISTORTION, Stratum::Scene),
            _ if audience.has(Flag::Foreground) => (ladder::GLARE, Stratum::Scene),
            _ if sky => (ladder::SKY_FIRST.midpoint(ladder::SKY_LAST), Stratum::Sky),
            _ => (if beyond_water { ladder::FAR_SIDE_OF_WATER } else { 0.0 }, Stratum::Scene),
        };
        let draw = lane
            .begin(&look.name, ViewId::default(), texture)
            .blend(blend)
            .depth_test(sky || material.depth_test.unwrap_or(true))
            .depth_write(!sky && material.depth_write.unwrap_or(blend.writes_depth()))
            .optics(Optics { soft_metres: material.soft, distortion_metres: material.distortion, stratum })
            .order(Order::Birth)
            .fog(if stratum == Stratum::Sky { Fog::Off } else { Fog::of_material(material) })
            .lighting(Lighting::of_emitter(blend, material.unlit))
            .anchor(anchor)
            .sort_bias(material.sort_bias + f32::from(standing.rung) + rung)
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
