//! Models in the viewer: placements of them, and particles that are copies of one. Nothing here touches a GPU.
//!
//! # How it works
//! A placement belongs to one source with one look, and takes its model from the catalog in the first frame that has
//! both; so a load that finishes for a placement that has left attaches to nothing. Once the model is on the GPU, the
//! placement registers rows in the scene [`Table`], which it rewrites only when it moves. Each frame lists its
//! [`Parts`] afresh, and commits them to the lane as draws like any other.

mod entity;
mod particles;
pub(crate) mod parts;
pub(crate) mod table;

use std::collections::BTreeMap;
use std::ops::Range;

use emberline_codec::{Listed, LookId, ModelState, Source, SourceId};
use emberline_lane::{Blend, Fog, Lane};
use glam::{DVec3, Vec3};

use self::entity::{Entity, Registration};
use self::particles::ParticlePart;
use self::parts::{Copy, IN_SKY, Parts, UNLIT, blend_of};
use self::table::Table;
use crate::notice::{Notice, Notices, Subject};
use crate::residency::{Allowance, Catalog, url_of};
use crate::viewpoint::Viewpoint;

/// The nearest lights are the ones that shine. The shader has the same.
pub(crate) const LAMPS_MAX: usize = 8;

/// One of a model's lights.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lamp {
    pub(crate) from_eye: Vec3,
    pub(crate) range: f32,
    /// Linear, times its intensity.
    pub(crate) color: Vec3,
}

/// Where a ray meets a model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelHit {
    /// The game's id for the placement.
    pub owner: u64,
    /// The model's name.
    pub url: String,
    /// The node's.
    pub node: String,
    /// In the world.
    pub point: DVec3,
}

/// A model's source, whether or not its model has come.
#[derive(Debug)]
struct Placement {
    owner: u64,
    url: String,
    state: ModelState,
    entity: Option<Entity>,
    /// This frame has visited it.
    listed: bool,
    /// It shows in the scene, and not in the sky.
    solid: bool,
}

/// What a frame lends to its models.
pub(crate) struct Loading<'a> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) allowance: &'a mut Allowance,
    pub(crate) notices: &'a mut Notices,
}

impl Loading<'_> {
    fn refuse(&mut self, source: &Source, cause: impl FnOnce() -> String) {
        let (id, entity) = (source.header().id.0, source.header().owner);
        self.notices.raise(Subject::Source(id), || Notice::ModelRegistrationFailed {
            entity,
            url: url_of(source).into(),
            cause: cause(),
        });
    }
}

#[derive(Debug, Default)]
pub(crate) struct Models {
    placements: BTreeMap<(SourceId, LookId), Placement>,
    /// The rows of this frame's particles.
    passing: Vec<Range<u32>>,
    /// Those of the source in hand, kept for their memory.
    particle_parts: Vec<ParticlePart>,
    pub(crate) table: Table,
    pub(crate) parts: Parts,
    pub(crate) lamps: Vec<Lamp>,
    /// A clip or a scroll changes this frame's picture as time passes.
    pub(crate) moving: bool,
    /// Some placement waits for its turn to register.
    pub(crate) waiting: bool,
}

impl Models {
    pub(crate) fn begin(&mut self) {
        self.parts.clear();
        self.lamps.clear();
        // In reverse, so that the next frame's particles get the same rows.
        self.passing.drain(..).rev().for_each(|rows| self.table.free(rows));
        (self.moving, self.waiting, self.table.written) = (false, false, 0);
    }

    /// Places and commits a model's source.
    pub(crate) fn commit(&mut self, lane: &mut Lane, listed: &mut Listed, view: &Viewpoint, loading: &mut Loading<'_>) {
        let (rewritten, source) = (listed.take_rewritten(), listed.source());
        let Some(rows) = source.rows().filter(|rows| !rows.is_empty()) else { return };
        let Placement { owner, state, entity, listed, solid, .. } =
            self.placements.entry((source.header().id, source.look().id())).or_insert_with(|| Placement {
                owner: 0,
                url: url_of(source).into(),
                state: ModelState::of(rows),
                entity: None,
                listed: false,
                solid: false,
            });
        (*owner, *listed, *solid) = (source.header().owner, true, false);
        if rewritten {
            *state = ModelState::of(rows);
        }
        let Some((shape, resident)) = loading.catalog.shape(source.look().texture()) else { return };
        let (entity, seconds) = (entity.get_or_insert_with(|| Entity::new(shape.clone())), view.age_seconds(source));
        let placement = view.model_transform(source, state.scale);
        self.moving |= entity.update(state, seconds, placement);
        if resident && matches!(entity.registration, Registration::Pending) {
            let work = loading.allowance.work.entity_operations;
            if loading.allowance.allows(work, 1, |pace| pace.entity_operations) {
                loading.allowance.work.entity_operations += 1;
                entity
                    .register(&mut self.table, loading.catalog)
                    .unwrap_or_else(|cause| loading.refuse(source, || cause));
            } else {
                self.waiting = true;
            }
        }
        let (Some(first), opacity) = (entity.write(&mut self.table), view.tint(source).w) else { return };
        let in_sky = source.header().audience.sky.is_some();
        *solid = opacity > 0.0 && !in_sky;
        for (drawable, row) in shape.drawables.iter().zip(first..) {
            let finish = entity.finish(state, drawable.node);
            let opacity = opacity * (1.0 - finish.transparency);
            self.moving |= finish.scroll.is_some_and(|scroll| scroll.velocity != glam::DVec2::ZERO);
            for piece in drawable.pieces.clone().filter(|_| opacity > 0.0 && !finish.replaced) {
                let (material, part) = (
                    &shape.part(piece).material,
                    self.parts.number(shape, piece, entity.pose().weights(drawable.node)),
                );
                let (mut copy, blend) = (Copy::of(material, row), blend_of(material));
                (copy.opacity, copy.glow, copy.diffuse) = (opacity, finish.glow, finish.diffuse);
                copy.scroll = finish.scroll.map_or_else(Default::default, |scroll| scroll.at(seconds).as_vec2());
                copy.flags |= if in_sky { IN_SKY } else { 0 } | if blend == Blend::Multiply { UNLIT } else { 0 };
                if blend == Blend::Opaque && opacity == 1.0 && !in_sky {
                    self.parts.add_opaque(part, copy);
                    continue;
                }
                // A fading solid still hides its own far side.
                let (solid, blend) = if blend == Blend::Opaque { (!in_sky, Blend::Alpha) } else { (false, blend) };
                let draw =
                    view.begin_draw(lane, source, shape.pieces[piece].texture, placement.translation).blend(blend);
                draw.depth_write(solid)
                    .fog(if in_sky { Fog::Off } else { Fog::of_blend(blend) })
                    .mesh(part, self.parts.add([copy]));
            }
        }
        let lights = shape.model.nodes.iter().zip(&entity.pose().world).filter(|_| *solid && !state.dark);
        self.lamps.extend(lights.filter_map(|(node, world)| {
            let from_eye = (placement.transform_point3(world.translation) - view.camera.position).as_vec3();
            node.light.as_ref().map(|light| Lamp {
                from_eye,
                range: light.range.unwrap_or(f32::MAX),
                color: light.color * opacity,
            })
        }));
    }

    /// Ends a replica's commits: draws the opaque parts, and drops the placements that have left. Returns the rows written.
    pub(crate) fn end(&mut self, lane: &mut Lane, eye: DVec3) -> u64 {
        self.parts.commit_opaque(lane, eye);
        self.lamps.sort_by(|a, b| a.from_eye.length_squared().total_cmp(&b.from_eye.length_squared()));
        self.lamps.truncate(LAMPS_MAX);
        for (_, placement) in self.placements.extract_if(.., |_, placement| !std::mem::take(&mut placement.listed)) {
            placement.entity.into_iter().for_each(|mut entity| entity.unregister(&mut self.table));
        }
        self.table.written
    }

    /// Has every placement register again, with a table of its own, as a new device needs.
    pub(crate) fn restart(&mut self) {
        self.begin();
        let entities = self.placements.values_mut().filter_map(|placement| placement.entity.as_mut());
        entities.for_each(|entity| entity.unregister(&mut self.table));
        self.table = Table::default();
    }

    fn solid(&self) -> impl Iterator<Item = (&Placement, &Entity)> {
        let solid = self.placements.values().filter(|placement| placement.solid);
        solid.filter_map(|placement| Some((placement, placement.entity.as_ref()?)))
    }

    pub(crate) fn bounds(&self, owner: u64) -> Option<[DVec3; 2]> {
        let boxes =
            self.solid().filter(|(placement, _)| placement.owner == owner).filter_map(|(_, entity)| entity.placed?.1);
        boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    pub(crate) fn pick(&self, origin: DVec3, direction: DVec3) -> Option<ModelHit> {
        let hits =
            self.solid().filter_map(|(placement, entity)| Some((placement, entity, entity.pick(origin, direction)?)));
        let (Placement { owner, url, .. }, entity, (node, along)) = hits.min_by(|a, b| a.2.1.total_cmp(&b.2.1))?;
        let node = entity.shape.model.nodes[node].name.clone();
        Some(ModelHit { owner: *owner, url: url.clone(), node, point: origin + direction * along })
    }
}
