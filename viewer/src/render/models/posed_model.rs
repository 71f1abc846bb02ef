//! One placement's model: its pose, its bounds, and its rows of the scene table.

use std::ops::Range;
use std::sync::Arc;

use emberline_codec::{Finish, ModelState};
use emberline_pose::Pose;
use glam::{DAffine3, DVec3};

use super::scene_table::{self, ModelRows, Row, SceneTable};
use crate::assets::shared_model::SharedModel;
use crate::render::residency::{Catalog, Category, Charge};

/// All that a pose depends on. While this stays the same, the model is not posed again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct ClipTimes {
    /// The index of the clip that plays and its time, or `None` for the rest pose.
    playing: Option<(usize, f64)>,
    /// The same of the pose that it fades from.
    earlier: Option<(usize, f64)>,
    /// The weight of the earlier pose, from 0 to 1.
    earlier_weight: f64,
}

/// The pose of one placement of an animated model.
#[derive(Debug)]
struct OwnPose {
    pose: Pose,
    times: ClipTimes,
}

#[derive(Clone, Copy, Debug)]
struct Location {
    /// The transform from the model's own space to the world.
    transform: DAffine3,
    /// The least and greatest corners of the posed model in the world.
    bounds: Option<[DVec3; 2]>,
}

/// Whether a placement has rows in the scene table.
#[derive(Debug, Default)]
enum Registration {
    #[default]
    Pending,
    Done {
        /// A row for each drawable node, and then one for each joint.
        rows: Range<u32>,
        /// The charge of its joints, if it has any.
        _charge: Option<Charge>,
    },
    Failed,
}

/// Where a ray meets a model.
#[derive(Clone, Copy, Debug)]
pub(super) struct NodeHit {
    /// The index of the node that was hit.
    pub(super) node: usize,
    /// How far along the ray the hit is, in lengths of its direction.
    pub(super) along: f64,
}

#[derive(Debug)]
pub(super) struct PosedModel {
    pub(super) model: Arc<SharedModel>,
    /// `None` if the model has no clips, so that all its placements share the rest pose.
    own_pose: Option<OwnPose>,
    /// `None` until it has been placed.
    location: Option<Location>,
    /// Whether its clip will go on moving it.
    pub(super) is_playing: bool,
    registration: Registration,
    /// Whether its rows are behind its pose or its location.
    are_rows_stale: bool,
}

impl PosedModel {
    pub(super) fn new(model: Arc<SharedModel>) -> Self {
        let at_rest = || OwnPose { pose: model.rest_pose.clone(), times: ClipTimes::default() };
        let own_pose = model.gltf.is_animated().then(at_rest);
        Self {
            model,
            own_pose,
            location: None,
            is_playing: false,
            registration: Registration::Pending,
            are_rows_stale: true,
        }
    }

    pub(super) fn pose(&self) -> &Pose {
        self.own_pose.as_ref().map_or(&self.model.rest_pose, |own| &own.pose)
    }

    pub(super) fn transform(&self) -> Option<DAffine3> {
        Some(self.location?.transform)
    }

    pub(super) fn bounds(&self) -> Option<[DVec3; 2]> {
        self.location?.bounds
    }

    /// Poses and places it at an age of its source.
    pub(super) fn update(&mut self, state: &ModelState, age_seconds: f64, transform: DAffine3) {
        let model = &self.model.gltf;
        let mut times = ClipTimes::default();
        self.is_playing = false;
        if let Some(playing) = state.playing
            && let Some(clip) = model.clips.get(playing.clip)
        {
            times.playing = Some((playing.clip, playing.time(age_seconds, clip.seconds)));
            if let Some((earlier, weight)) = playing.faded(age_seconds) {
                times.earlier = earlier;
                times.earlier_weight = weight;
            }
            self.is_playing = playing.is_moving(age_seconds, clip.seconds);
        }

        let mut has_changed = self.transform() != Some(transform);
        if let Some(own) = &mut self.own_pose
            && own.times != times
        {
            model.blend(times.playing, times.earlier, times.earlier_weight, &mut own.pose);
            own.times = times;
            has_changed = true;
        }
        // A model that stands still costs no bounds and no rows.
        if has_changed {
            self.location = Some(Location { transform, bounds: self.pose().bounds(model, transform) });
            self.are_rows_stale = true;
        }
    }

    /// Whether it waits to be registered.
    pub(super) fn is_pending(&self) -> bool {
        matches!(self.registration, Registration::Pending)
    }

    /// Takes its rows of the table. After a failure it holds nothing, and is not tried again.
    pub(super) fn register(&mut self, table: &mut SceneTable, catalog: &Catalog) -> Result<(), String> {
        // Each early return below leaves it so.
        self.registration = Registration::Failed;
        let joint_count = u64::from(self.model.joint_count);
        let joint_bytes = joint_count * size_of::<Row>() as u64;
        let bytes_max = catalog.budgets.animations.bytes;
        if joint_bytes > 0 && catalog.memory_account.usage(Category::Animations).bytes + joint_bytes > bytes_max {
            return Err(format!("its joints do not fit in the limit of {bytes_max} bytes of animations"));
        }
        let row_count = self.model.drawables.len() as u64 + joint_count;
        let rows = table.allocate(row_count).ok_or_else(scene_table::full_message)?;
        let charge = (joint_bytes > 0).then(|| catalog.memory_account.charge(Category::Animations, joint_bytes));
        self.registration = Registration::Done { rows, _charge: charge };
        self.are_rows_stale = true;
        Ok(())
    }

    /// Gives its rows back, and has it wait to be registered again.
    pub(super) fn unregister(&mut self, table: &mut SceneTable) {
        if let Registration::Done { rows, .. } = std::mem::take(&mut self.registration) {
            table.free(rows);
        }
    }

    /// Brings its rows up to date, and returns the first. `None` while it has none.
    pub(super) fn write_rows(&mut self, table: &mut SceneTable) -> Option<u32> {
        let Registration::Done { rows, .. } = &self.registration else { return None };
        let transform = self.transform()?;
        let rows = ModelRows { first_node: rows.start, first_joint: rows.start + self.model.drawables.len() as u32 };
        if std::mem::take(&mut self.are_rows_stale) {
            table.write_nodes(&self.model, self.pose(), transform, rows);
            table.write_joints(&self.model, self.pose(), rows.first_joint);
        }
        Some(rows.first_node)
    }

    /// A node's finish, combined with those of the nodes above it and of the whole model.
    pub(super) fn finish(&self, state: &ModelState, node: usize) -> Finish {
        if state.finishes.is_empty() {
            return Finish::default();
        }
        // Replacing a node's mesh leaves those of its children.
        let replaced = state.finishes.get(&Some(node)).is_some_and(|own| own.replaced);
        let mut combined = Finish { replaced, ..Finish::default() };
        let up_to_root = std::iter::successors(Some(node), |&node| self.model.gltf.nodes[node].parent);
        // The key `None` stands for the whole model.
        for key in up_to_root.map(Some).chain([None]) {
            let Some(above) = state.finishes.get(&key) else { continue };
            combined.transparency = 1.0 - (1.0 - combined.transparency) * (1.0 - above.transparency);
            combined.glow = combined.glow.max(above.glow);
            combined.diffuse *= above.diffuse;
            combined.scroll = combined.scroll.or(above.scroll);
        }
        combined
    }

    /// The node that a ray meets first.
    pub(super) fn pick(&self, origin: DVec3, direction: DVec3) -> Option<NodeHit> {
        let Location { transform, bounds } = self.location?;
        // Testing the box first spares the triangles of nearly every model.
        let [low, high] = bounds?;
        let to_low = (low - origin) / direction;
        let to_high = (high - origin) / direction;
        let enters = to_low.min(to_high).max_element().max(0.0);
        let leaves = to_low.max(to_high).min_element();
        if enters > leaves {
            return None;
        }
        let to_model = transform.matrix3.inverse();
        let local_origin = to_model * (origin - transform.translation);
        let (node, along) = self.pose().pick(&self.model.gltf, local_origin, to_model * direction)?;
        Some(NodeHit { node, along })
    }
}
