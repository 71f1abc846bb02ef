//! One placement of a model: its pose, its bounds, and its rows of the scene table.

use std::ops::Range;
use std::sync::Arc;

use emberline_codec::{Finish, ModelState};
use emberline_pose::Pose;
use glam::{DAffine3, DVec3};

use super::table::{ROWS_MAX, Row, Table};
use crate::asset::{Drawable, Shape};
use crate::residency::{Catalog, Category, Charge};

/// A clip and its time; an earlier one; and the weight of that.
type Instant = (Option<(usize, f64)>, Option<(usize, f64)>, f64);

#[derive(Debug, Default)]
pub(super) enum Registration {
    #[default]
    Pending,
    /// Its rows, and for an animated model the charge of its joints.
    Done(Range<u32>, #[expect(dead_code, reason = "it is held to be dropped")] Option<Charge>),
    Failed,
}

#[derive(Debug)]
pub(super) struct Entity {
    pub(super) shape: Arc<Shape>,
    /// Only an animated model's placement has one of its own.
    posed: Option<(Pose, Instant)>,
    /// Its transform and the bounds that follow; `None` until it has been placed.
    pub(super) placed: Option<(DAffine3, Option<[DVec3; 2]>)>,
    pub(super) registration: Registration,
    /// Its rows are behind its pose or its place.
    stale: bool,
}

/// Writes a row for each drawable node from `first` on, whose joints start at the row `joints`.
pub(super) fn write_nodes(
    table: &mut Table,
    shape: &Shape,
    pose: &Pose,
    placement: DAffine3,
    [first, joints]: [u32; 2],
) {
    for (&Drawable { node, joints: own, .. }, row) in shape.drawables.iter().zip(first..) {
        // Joints place a skinned mesh, and its own node does not.
        let world = if own.is_some() { placement } else { placement * pose.world[node] };
        table.write_node(row, world, own.map(|own| joints + own));
    }
}

pub(super) fn write_joints(table: &mut Table, shape: &Shape, pose: &Pose, first: u32) {
    let joints = (0..shape.model.skins.len()).flat_map(|skin| pose.joints(&shape.model, skin));
    joints.zip(first..).for_each(|(joint, row)| table.write_joint(row, joint));
}

pub(super) fn full_table() -> String {
    format!("the scene is at its limit of {ROWS_MAX} nodes and joints")
}

impl Entity {
    pub(super) fn new(shape: Arc<Shape>) -> Self {
        let posed = shape.model.is_animated().then(|| (shape.rest.clone(), Instant::default()));
        Self { shape, posed, placed: None, registration: Registration::Pending, stale: true }
    }

    pub(super) fn pose(&self) -> &Pose {
        self.posed.as_ref().map_or(&self.shape.rest, |(pose, _)| pose)
    }

    /// Poses and places it at `seconds` of its source's age. Returns whether its clip will go on moving it.
    pub(super) fn update(&mut self, state: &ModelState, seconds: f64, placement: DAffine3) -> bool {
        let model = &self.shape.model;
        let playing = state.playing.and_then(|playing| Some((playing, model.clips.get(playing.clip)?.seconds)));
        let (earlier, weight) = playing.and_then(|(playing, _)| playing.faded(seconds)).unwrap_or_default();
        let now = (playing.map(|(playing, length)| (playing.clip, playing.time(seconds, length))), earlier, weight);
        let mut changed = self.placed.is_none_or(|(before, _)| before != placement);
        if let Some((pose, at)) = self.posed.as_mut().filter(|(_, at)| *at != now) {
            model.blend(now.0, earlier, weight, pose);
            (*at, changed) = (now, true);
        }
        if changed {
            (self.placed, self.stale) = (Some((placement, self.pose().bounds(model, placement))), true);
        }
        playing.is_some_and(|(playing, length)| playing.is_moving(seconds, length))
    }

    /// Takes its rows. A failure holds nothing.
    pub(super) fn register(&mut self, table: &mut Table, catalog: &Catalog) -> Result<(), String> {
        self.registration = Registration::Failed;
        let (bytes, ceiling) =
            (u64::from(self.shape.joints) * size_of::<Row>() as u64, catalog.budgets.animations.bytes);
        if bytes > 0 && catalog.memory_account.usage(Category::Animations).bytes + bytes > ceiling {
            return Err(format!("its joints do not fit in the limit of {ceiling} bytes of animations"));
        }
        let rows =
            table.allocate(self.shape.drawables.len() as u64 + u64::from(self.shape.joints)).ok_or_else(full_table)?;
        let charge = (bytes > 0).then(|| catalog.memory_account.charge(Category::Animations, bytes));
        (self.registration, self.stale) = (Registration::Done(rows, charge), true);
        Ok(())
    }

    /// Returns its rows, and has it wait to be registered again.
    pub(super) fn unregister(&mut self, table: &mut Table) {
        if let Registration::Done(rows, _) = std::mem::take(&mut self.registration) {
            table.free(rows);
        }
    }

    /// Brings its rows up to date, and returns the first. `None` while it has none.
    pub(super) fn write(&mut self, table: &mut Table) -> Option<u32> {
        let (Registration::Done(rows, _), Some((placement, _))) = (&self.registration, self.placed) else {
            return None;
        };
        let (first, joints) = (rows.start, rows.start + self.shape.drawables.len() as u32);
        if std::mem::take(&mut self.stale) {
            write_nodes(table, &self.shape, self.pose(), placement, [first, joints]);
            write_joints(table, &self.shape, self.pose(), joints);
        }
        Some(first)
    }

    /// A node's finish, with those of the nodes above it and of the whole.
    pub(super) fn finish(&self, state: &ModelState, node: usize) -> Finish {
        if state.finishes.is_empty() {
            return Finish::default();
        }
        let chain =
            std::iter::successors(Some(node), |&node| self.shape.model.nodes[node].parent).map(Some).chain([None]);
        let replaced = state.finishes.get(&Some(node)).is_some_and(|own| own.replaced);
        chain.filter_map(|node| state.finishes.get(&node)).fold(
            Finish { replaced, ..Finish::default() },
            |below, above| Finish {
                transparency: 1.0 - (1.0 - below.transparency) * (1.0 - above.transparency),
                glow: below.glow.max(above.glow),
                diffuse: below.diffuse * above.diffuse,
                scroll: below.scroll.or(above.scroll),
                replaced,
            },
        )
    }

    /// The node that a ray meets first, and how many times its direction away.
    pub(super) fn pick(&self, origin: DVec3, direction: DVec3) -> Option<(usize, f64)> {
        let (placement, Some([low, high])) = self.placed? else { return None };
        let (to_low, to_high) = ((low - origin) / direction, (high - origin) / direction);
        if to_low.min(to_high).max_element().max(0.0) > to_low.max(to_high).min_element() {
            return None;
        }
        let inverse = placement.matrix3.inverse();
        self.pose().pick(&self.shape.model, inverse * (origin - placement.translation), inverse * direction)
    }
}
