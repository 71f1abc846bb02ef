//! Models in the renderer: placements of them, and particles that are copies of one. Nothing here touches a GPU.
//!
//! # How it works
//! A placement belongs to one source with one look, and takes its model from the catalog in the first frame that has
//! both; so a load that finishes for a placement that has left attaches to nothing. Once the model is on the GPU, the
//! placement registers rows in the [`scene_table`], which it rewrites only when it moves. Each frame lists its
//! [`parts`] afresh, and commits them to the lane as draws like any other.
//!
//! ```text
//! placement ─▶ posed model ─▶ scene table: a row for each node and joint ─┐
//!                   └───────▶ parts: geometry, and an instance of it ─────┴─▶ mesh.wgsl
//! ```

mod entity;
pub(super) mod instance;
mod loading;
mod particles;
pub(super) mod parts;
mod posed_model;
pub(super) mod scene_table;

use std::collections::BTreeMap;

use emberline_codec::{Listed, ModelState, Source};
use emberline_lane::Lane;
use glam::DVec3;

use self::entity::ModelEntity;
pub use self::entity::ModelHit;
pub(super) use self::loading::Loading;
use self::particles::{MeshParticles, ParticlePart};
use self::parts::Parts;
use self::scene_table::SceneTable;
use super::residency::SourceKey;
use crate::scene::particles::MeshParticle;
use crate::scene::viewpoint::Viewpoint;
use crate::shading::lamp::{self, Lamp};

/// All the models of one view.
#[derive(Debug, Default)]
pub(super) struct Models {
    placements: BTreeMap<SourceKey, ModelEntity>,
    particles: MeshParticles,
    pub(super) table: SceneTable,
    pub(super) parts: Parts,
    /// The lights of this frame's models. After [`Self::end_frame`] they are only the nearest.
    pub(super) lamps: Vec<Lamp>,
    /// Whether a clip or a scroll changes this frame's picture as time passes.
    pub(super) is_animated: bool,
    /// Whether some placement could not register in this frame, for lack of time.
    pub(super) has_waiting: bool,
}

impl Models {
    pub(super) fn begin_frame(&mut self) {
        self.parts.clear();
        self.lamps.clear();
        self.particles.free_rows(&mut self.table);
        self.is_animated = false;
        self.has_waiting = false;
        self.table.rows_written = 0;
    }

    /// Places and commits a model's source.
    pub(super) fn commit(&mut self, lane: &mut Lane, listed: &mut Listed, view: &Viewpoint, loading: &mut Loading<'_>) {
        let is_rewritten = listed.take_rewritten();
        let source = listed.source();
        let Some(rows) = source.rows().filter(|rows| !rows.is_empty()) else { return };
        let read_state = || ModelState::of(rows);
        let placement =
            self.placements.entry(SourceKey::of(source)).or_insert_with(|| ModelEntity::new(source, read_state()));
        placement.visit(source, is_rewritten.then(read_state));

        let hash = source.look().texture();
        let Some(model) = loading.catalog.model(hash) else { return };
        // It is posed as soon as it is decoded, but takes rows only when it can be drawn.
        let transform = view.model_transform(source, placement.scale());
        let posed = placement.pose(model, view.age_seconds(source), transform);
        self.is_animated |= posed.is_playing;
        if posed.is_pending() && loading.catalog.is_resident(hash) {
            if loading.meter.allows_registration() {
                loading.meter.work.entity_operations += 1;
                if let Err(cause) = posed.register(&mut self.table, loading.catalog) {
                    loading.refuse(source, || cause);
                }
            } else {
                self.has_waiting = true;
            }
        }
        let Some(first_row) = posed.write_rows(&mut self.table) else { return };
        self.is_animated |= placement.commit_parts(lane, source, view, first_row, &mut self.parts);
        placement.add_lamps(view.camera.position, view.tint(source).w, &mut self.lamps);
    }

    /// The lane path: commits a source's mesh particles, which are in drawing order.
    pub(super) fn commit_particles(
        &mut self,
        lane: &mut Lane,
        source: &Source,
        particles: &[MeshParticle],
        view: &Viewpoint,
        loading: &mut Loading<'_>,
    ) {
        let Some(model) = loading.resident_model(source) else { return };
        match self.particles.write_rows(model, particles, &mut self.table) {
            Some(first_node) => particles::commit(lane, source, view, model, particles, first_node, &mut self.parts),
            None => loading.refuse(source, scene_table::full_message),
        }
    }

    /// The GPU path: the parts that each of a source's particles is made of. There are none until its model is resident.
    pub(super) fn particle_parts(&mut self, source: &Source, loading: &mut Loading<'_>) -> &[ParticlePart] {
        let Some(model) = loading.resident_model(source) else { return &[] };
        let parts = self.particles.list_parts(source, model, &mut self.table, &mut self.parts);
        if parts.is_none() {
            loading.refuse(source, scene_table::full_message);
        }
        parts.unwrap_or_default()
    }

    /// Ends a replica's commits: draws the opaque parts, and drops the placements that have left.
    pub(super) fn end_frame(&mut self, lane: &mut Lane, eye: DVec3) {
        self.parts.commit_opaque(lane, eye);
        lamp::keep_strongest(&mut self.lamps);
        self.placements.retain(|_, placement| {
            let stays = placement.take_visited();
            if !stays {
                placement.unregister(&mut self.table);
            }
            stays
        });
    }

    /// Has every placement register again, with a new table, as a new device needs.
    pub(super) fn restart(&mut self) {
        self.begin_frame();
        for placement in self.placements.values_mut() {
            placement.unregister(&mut self.table);
        }
        self.table = SceneTable::default();
    }

    /// The least and greatest corners of all that an owner's models cover in the scene.
    pub(super) fn bounds(&self, owner: u64) -> Option<[DVec3; 2]> {
        let owned = self.placements.values().filter(|placement| placement.owner == owner);
        let boxes = owned.filter_map(ModelEntity::bounds);
        boxes.reduce(|[low, high], [other_low, other_high]| [low.min(other_low), high.max(other_high)])
    }

    /// The nearest model that a ray meets.
    pub(super) fn pick(&self, origin: DVec3, direction: DVec3) -> Option<ModelHit> {
        let hits =
            self.placements.values().filter_map(|placement| Some((placement, placement.pick(origin, direction)?)));
        let (placement, hit) = hits.min_by(|(_, first), (_, second)| first.along.total_cmp(&second.along))?;
        placement.describe_hit(hit.node, origin + direction * hit.along)
    }
}
