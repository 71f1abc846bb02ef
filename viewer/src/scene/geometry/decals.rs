//! Keeps the triangles of each decal from frame to frame.
//!
//! # How it works
//! Before a frame's sources are drawn, each decal's box is placed for the moment. The ground is clipped again only if
//! the box differs from the last frame's, or if a surface over or under it has entered, changed or left. So a
//! still decal is clipped once however it flickers, and a moving one once in each frame.

use std::collections::HashMap;

use emberline_codec::{Bounds, Decal, DecalClipper, DecalCorner, Receiver, Receivers, Replica, Source, SourceId};
use emberline_lane::{Lane, Rule};
use emberline_proto::v1::vertices::Form;
use emberline_proto::{Tick, TickRate};

use super::retained::RetainedVertices;
use crate::scene::viewpoint::Viewpoint;

/// The most corners that all of a view's decals have together, which take 128 MiB.
const CORNERS_MAX: usize = 1 << 22;

/// A decal on the ground.
#[derive(Debug)]
pub(super) struct LaidDecal {
    pub(super) decal: Decal,
    /// The corners of its triangles.
    pub(super) corners: Vec<DecalCorner>,
    /// The tick at which it was found to have too many corners, and so was given none.
    refused_at: Option<Tick>,
    /// Whether the frame in hand lists it.
    is_listed: bool,
}

impl LaidDecal {
    /// Whether its triangles hold for a decal at a tick, after the ground has changed within some boxes.
    fn holds_for(&self, decal: &Decal, changes: &[Bounds], tick: Tick, rate: TickRate) -> bool {
        // Finding that a decal is too large takes long, so it is tried only once a second.
        if let Some(refused_at) = self.refused_at {
            return tick.0.abs_diff(refused_at.0) < rate.per_second().into();
        }
        self.decal == *decal && !changes.iter().any(|change| change.touches_from_above(&decal.bounds()))
    }
}

/// A source of terrain, water or a solid model, as it was when a frame last saw it change.
#[derive(Debug)]
struct KnownReceiver {
    bounds: Bounds,
    /// Whether the frame in hand lists it.
    is_listed: bool,
}

/// The triangles of a view's decals.
#[derive(Debug, Default)]
pub(super) struct Decals {
    laid: HashMap<SourceId, LaidDecal>,
    /// The number of corners in all of those.
    corner_count: usize,
    clipper: DecalClipper,
    receivers: HashMap<SourceId, KnownReceiver>,
    /// The height of the level ground at the last frame.
    level_height: Option<f64>,
    /// The boxes in which the ground has changed since the last frame.
    changes: Vec<Bounds>,
}

impl Decals {
    /// A source's decal at this frame, if it has one.
    pub(super) fn get(&self, id: SourceId) -> Option<&LaidDecal> {
        self.laid.get(&id)
    }

    /// Brings every decal up to date for a frame, and frees the retained vertices that no longer hold.
    pub(super) fn update(
        &mut self,
        lane: &mut Lane,
        replica: &mut Replica,
        view: &Viewpoint,
        retained: &mut RetainedVertices,
    ) {
        self.find_changes(replica, retained);
        let is_level_ground_new = self.level_height != replica.ground();
        self.level_height = replica.ground();

        let tick = replica.tick().unwrap_or_default();
        // Most frames lay nothing, and need no list of receivers.
        let mut receivers = None;
        for source in replica.sources().filter(|source| source.look().form() == Some(Form::Decal)) {
            let id = source.header().id;
            let Some(decal) = source.decal(&view.placement(source)) else { continue };
            if let Some(laid) = self.laid.get_mut(&id)
                && !is_level_ground_new
                && laid.holds_for(&decal, &self.changes, tick, view.moment.rate)
            {
                laid.is_listed = true;
                continue;
            }
            retained.forget(id);
            let has_fitted = self.lay(source, decal, receivers.get_or_insert_with(|| Receivers::of(replica)), tick);
            if !has_fitted {
                lane.violations().record(Rule::VertexLimit, &source.look().name, tick);
            }
        }
        for (_, gone) in self.laid.extract_if(|_, laid| !std::mem::take(&mut laid.is_listed)) {
            self.corner_count -= gone.corners.len();
        }
    }

    /// Fills `changes` with the boxes of the receivers that have entered, changed or left since the last frame.
    fn find_changes(&mut self, replica: &mut Replica, retained: &mut RetainedVertices) {
        self.changes.clear();
        for listed in replica.listed_mut() {
            let Some(bounds) = Receiver::of(listed.source()).map(|receiver| receiver.bounds()) else { continue };
            let id = listed.source().header().id;
            let is_rewritten = listed.take_rewritten();
            let known = self.receivers.insert(id, KnownReceiver { bounds, is_listed: true });
            if is_rewritten || known.is_none() {
                self.changes.push(bounds);
                self.changes.extend(known.map(|known| known.bounds));
                self.clipper.forget(id);
                // The news of a block can be taken only once, and the receiver's own draw needs it too.
                retained.forget(id);
            }
        }
        for (id, gone) in self.receivers.extract_if(|_, known| !std::mem::take(&mut known.is_listed)) {
            self.changes.push(gone.bounds);
            self.clipper.forget(id);
        }
    }

    /// Clips the ground to a source's decal. Returns whether its corners are within the limits.
    fn lay(&mut self, source: &Source, decal: Decal, receivers: &Receivers<'_>, tick: Tick) -> bool {
        let header = source.header();
        if let Some(old) = self.laid.remove(&header.id) {
            self.corner_count -= old.corners.len();
        }
        let clipped = self.clipper.lay(&decal, header.audience.layer, receivers).ok();
        let fitting = clipped.filter(|corners| self.corner_count + corners.len() <= CORNERS_MAX);
        let refused_at = fitting.is_none().then_some(tick);
        let corners = fitting.unwrap_or_default();
        self.corner_count += corners.len();
        self.laid.insert(header.id, LaidDecal { decal, corners, refused_at, is_listed: true });
        refused_at.is_none()
    }
}
