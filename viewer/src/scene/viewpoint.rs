//! What every producer needs to know of the camera and the moment, and the draw record that a source gives.

use std::collections::HashMap;

use emberline_codec::{CameraAxes, Moment, Placement, Replica, SUBTICKS, Source};
use emberline_lane::{Blend, DrawBuilder, Fog, Lane, Lighting, Optics, Order, RasterBias, Stratum, ViewId, ladder};
use emberline_proto::AssetHash;
use emberline_proto::v1::{keyframe::Space, material, sky_object::Flag, vertices::Form};
use glam::{DAffine3, DVec3, Vec3, Vec3Swizzles, Vec4};

use super::camera::Camera;
use super::description::Scene;
use super::owner_poses::{Carry, OwnerPoses};
use super::sources::{has_finite_life, is_in_sky};

/// One camera at one moment of a replica.
#[derive(Clone, Debug)]
pub(crate) struct Viewpoint {
    pub(crate) camera: Camera,
    /// The picture's width over its height.
    pub(crate) aspect: f32,
    /// The camera's smoothed velocity, in metres a second.
    pub(crate) velocity: Vec3,
    pub(crate) axes: CameraAxes,
    pub(crate) moment: Moment,
    /// Whether the eye is under a water's surface.
    is_submerged: bool,
    /// How the host has moved each owner that it has moved, by the owner's id.
    carries: HashMap<u64, Carry>,
}

/// Where a draw goes among all of a frame's.
struct SortClass {
    /// What it adds to its sort key, from the lane's ladder.
    rung: f32,
    stratum: Stratum,
}

impl Viewpoint {
    pub(crate) fn new(replica: &Replica, moment: Moment, scene: &Scene, aspect: f32, poses: &OwnerPoses) -> Self {
        let camera = scene.camera;
        Self {
            camera,
            aspect,
            velocity: scene.camera_velocity,
            axes: CameraAxes::of_rotation(camera.rotation),
            moment,
            is_submerged: is_under_water(replica, camera.position),
            carries: poses.carries(replica, moment),
        }
    }

    /// How the host has moved a source. What has been left in the world stays there.
    fn carry(&self, source: &Source) -> Option<&Carry> {
        self.carries.get(&source.header().owner).filter(|_| follows_owner(source))
    }

    /// Whether a source is drawn elsewhere than the stream has it.
    pub(super) fn displaces(&self, source: &Source) -> bool {
        is_in_sky(source) || self.carry(source).is_some()
    }

    /// A source's transform at the moment: about the eye in the sky, and with its owner where a host has moved that.
    pub(crate) fn placement(&self, source: &Source) -> Placement {
        let mut placement = source.placement(self.moment.ticks);
        let shift = if is_in_sky(source) {
            self.camera.position
        } else if let Some(carry) = self.carry(source) {
            placement.rotation = carry.rotation * placement.rotation;
            // Only in local space do the particles' positions rotate with their emitter.
            if source.header().space == Space::Local {
                placement.axes = placement.rotation;
            }
            carry.apply(placement.anchor) - placement.anchor
        } else {
            return placement;
        };
        placement.anchor += shift;
        placement.base += shift;
        placement
    }

    /// The transform from a model's own space to the world, given the scale that its rows say.
    pub(crate) fn model_transform(&self, source: &Source, row_scale: f64) -> DAffine3 {
        let placement = self.placement(source);
        let scale = DVec3::splat(row_scale * f64::from(placement.scale));
        DAffine3::from_scale_rotation_translation(scale, placement.axes.as_dquat().normalize(), placement.base)
    }

    /// How far the moment is from the replica's tick towards the one before, from 0 to 1.
    pub(super) fn previous_tick_weight(&self) -> f64 {
        (-self.moment.ticks).clamp(0.0, 1.0).into()
    }

    /// The tint of a source of rows, between the tick before and its own.
    pub(crate) fn tint(&self, source: &Source) -> Vec4 {
        source.tint(self.moment)
    }

    /// The seconds that some subticks take.
    pub(super) fn seconds(&self, subticks: f64) -> f64 {
        subticks / f64::from(SUBTICKS * self.moment.rate.per_second())
    }

    /// The age of a source of rows.
    pub(crate) fn age_seconds(&self, source: &Source) -> f64 {
        source.age_seconds(self.moment)
    }

    /// Opens a source's draw of one of its textures. Its vertices are to be camera-relative, and in their own order.
    pub(crate) fn begin_draw<'a>(
        &self,
        lane: &'a mut Lane,
        source: &Source,
        texture: AssetHash,
        anchor: DVec3,
    ) -> DrawBuilder<'a> {
        let look = source.look();
        let material = look.material();
        let blend = Blend::from(material.blend());
        let in_sky = is_in_sky(source);
        let SortClass { rung, stratum } = self.sort_class(source, blend);
        let draw = lane
            .begin(&look.name, ViewId::default(), texture)
            .graph(look.graph().cloned())
            .blend(blend)
            .depth_test(in_sky || material.depth_test.unwrap_or(true))
            .depth_write(!in_sky && material.depth_write.unwrap_or(blend.writes_depth()))
            .optics(Optics {
                soft_metres: material.soft,
                distortion_metres: material.distortion,
                field_edge: 0.0,
                stratum,
            })
            .order(Order::Birth)
            .fog(if stratum == Stratum::Sky { Fog::Off } else { Fog::of_material(material) })
            .lighting(Lighting::of_emitter(blend, material.unlit))
            .tint(source.instance_tint())
            .anchor(anchor)
            .sort_bias(material.sort_bias + f32::from(source.pose().standing().rung) + rung)
            .raster_bias(RasterBias { constant: material.raster_constant, slope: material.raster_slope })
            .repeat(material.repeat)
            .camera_relative();
        // An owner of 0 means that there is none.
        match source.header().owner {
            0 => draw,
            owner => draw.owner(owner),
        }
    }

    fn sort_class(&self, source: &Source, blend: Blend) -> SortClass {
        let in_scene = |rung| SortClass { rung, stratum: Stratum::Scene };
        // Distortion bends a copy of what was drawn before it, so by default it has a late rung of its own.
        if blend == Blend::Distort && !source.look().material().distorts_in_order {
            return in_scene(ladder::DISTORTION);
        }
        if source.header().audience.has(Flag::Foreground) {
            return in_scene(ladder::GLARE);
        }
        if is_in_sky(source) {
            return SortClass { rung: ladder::SKY_FIRST.midpoint(ladder::SKY_LAST), stratum: Stratum::Sky };
        }
        // What is seen through a water's surface must be drawn before the water, which then tints it.
        let is_beyond_water = source.pose().standing().submerged != self.is_submerged;
        if is_beyond_water && !source.look().material().fixed_rung {
            return in_scene(ladder::FAR_SIDE_OF_WATER);
        }
        in_scene(0.0)
    }
}

/// The stage's clock at a moment of a replica.
pub(crate) fn stage_seconds(replica: &Replica, moment: Moment) -> f64 {
    let ticks = replica.tick().unwrap_or_default().0 as f64 + f64::from(moment.ticks);
    ticks * moment.rate.tick_seconds()
}

/// The order that a source asks its primitives to be drawn in.
pub(super) fn order_of(source: &Source) -> Order {
    let material = source.look().material();
    match material.order() {
        material::Order::Unspecified => Order::of_blend(material.blend().into()),
        material::Order::Depth => Order::Depth,
        material::Order::OldestFirst => Order::Birth,
        material::Order::NewestFirst => Order::ReverseBirth,
    }
}

/// Whether a source goes wherever its owner does: it is not in world space, or is a released recording's lasting decal.
fn follows_owner(source: &Source) -> bool {
    if source.header().space != Space::Unspecified {
        return true;
    }
    source.look().form() == Some(Form::Projected) && source.rows().is_some() && !has_finite_life(source)
}

fn is_under_water(replica: &Replica, eye: DVec3) -> bool {
    let waters = replica.sources().filter(|source| source.look().material().surface() == material::Surface::Water);
    waters.filter_map(Source::bounds).any(|water| {
        let offset = (eye - water.centre).xz().abs();
        eye.y < water.centre.y && offset.cmple(water.half_size.xz()).all()
    })
}
