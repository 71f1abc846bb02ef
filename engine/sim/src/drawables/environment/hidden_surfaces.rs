//! Terrain and water that the game draws itself, and solid models. Viewers get their shape only near decals.
//!
//! # How it works
//! A hidden terrain is cut into small pieces when it arrives, and a hidden water is one piece. A decal claims the
//! ground about its box, and each piece there becomes a source that is never drawn. The source goes some seconds after
//! the last claim on it has ended. Sending all of a level instead would cost megabytes for a few square metres of use.
//!
//! A solid model is cut up in its own space, when a decal first comes near. If it moves, its pieces are sent anew.
//!
//! A piece is sent on the decal's own layer, since its arrival would tell other views where a secret decal is.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use emberline_codec::{Audience, Bounds};
use emberline_proto::v1::{self, vertices::Form};
use glam::DVec3;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};

use super::pieces::{PieceSize, cut_into_pieces};
use crate::drawables::claim::GroundClaim;
use crate::drawables::context::DrawContext;
use crate::drawables::paint::plain_look;
use crate::drawables::retained::{DrawState, KeptRows, RetainedSource};
use crate::input::SenderKey;
use crate::world::{Feature, Scenery, Solid, Terrain, TriangleMesh};

/// The squares are small, so that a decal brings little more than it covers.
const PIECE_SIZE: PieceSize = PieceSize { metres_min: 8.0, per_side_max: 64.0 };
/// A model has many more triangles to the square metre than a terrain.
const SOLID_PIECE_METRES_MIN: f64 = 2.0;

/// The step of a solid model's corners. It is fine enough that a decal's raster bias lifts it clear of the model.
const SOLID_STEP: f64 = 1.0 / (1 << 14) as f64;

/// A piece stays this long with no claim on it, so that ground which is fought over is sent once.
const UNCLAIMED_SECONDS_MAX: u32 = 10;

/// The box about a piece, with the piece's index.
type Leaf = GeomWithData<Rectangle<[f64; 3]>, usize>;

/// Names one source of a hidden feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct SentKey {
    piece: usize,
    layer: u32,
}

/// A piece that is in the stream.
#[derive(Debug)]
struct SentPiece {
    retained: RetainedSource,
    /// The claims on the piece. Those that have ended are cleared out once a second.
    claims: Vec<Weak<GroundClaim>>,
    unclaimed_seconds: u32,
}

impl SentPiece {
    /// Counts a second, and returns whether the piece stays.
    fn outlasts_second(&mut self) -> bool {
        self.claims.retain(|claim| claim.strong_count() > 0);
        self.unclaimed_seconds = if self.claims.is_empty() { self.unclaimed_seconds + 1 } else { 0 };
        self.unclaimed_seconds <= UNCLAIMED_SECONDS_MAX
    }
}

/// A hidden terrain or water, or a solid model.
#[derive(Debug)]
struct HiddenFeature {
    feature: Feature,
    bounds: Bounds,
    /// For a terrain or a model, the points of each piece, three for each triangle.
    pieces: Vec<Vec<usize>>,
    tree: RTree<Leaf>,
    sent: BTreeMap<SentKey, SentPiece>,
}

impl HiddenFeature {
    /// Cuts a feature into pieces; `None` unless it is a hidden terrain or water, or a solid model.
    fn new(feature: &Feature) -> Option<Self> {
        let cut = |mesh: &TriangleMesh, size: PieceSize| {
            let pieces = cut_into_pieces(mesh, size);
            let piece_bounds = pieces.iter().map(|points| bounds_of(mesh, points)).collect();
            (pieces, piece_bounds)
        };
        let (pieces, piece_bounds) = match feature {
            Feature::Terrain(terrain) if terrain.is_hidden => cut(terrain, PIECE_SIZE),
            Feature::Solid(solid) => {
                cut(&solid.mesh, PieceSize { metres_min: SOLID_PIECE_METRES_MIN / solid.placement.scale, ..PIECE_SIZE })
            }
            Feature::Water(water) if water.is_hidden => (Vec::new(), vec![water.bounds]),
            _ => return None,
        };
        let leaves = piece_bounds.iter().zip(0..).map(|(bounds, index)| Leaf::new(bounds.envelope().into(), index));
        let tree = RTree::bulk_load(leaves.collect());
        Some(Self { feature: feature.clone(), bounds: feature.bounds()?, pieces, tree, sent: BTreeMap::new() })
    }

    /// Returns the pieces that decide how a decal within some bounds lies, in ascending order.
    fn pieces_for(&self, bounds: Bounds, scenery: &Scenery) -> Vec<usize> {
        let mut searched = Vec::new();
        match &self.feature {
            Feature::Terrain(_) => searched.push(bounds),
            Feature::Solid(solid) => searched.push(solid.local_bounds(bounds)),
            _ => {}
        }
        // Level ground in the box gives way to whatever is under it, however deep.
        let deepest = self.bounds.low().y;
        if let Some(ground) = scenery.level_ground
            && ground.gives_way
            && !matches!(self.feature, Feature::Solid(_))
            && deepest <= ground.height
            && (bounds.low().y..=bounds.high().y).contains(&ground.height)
        {
            searched.push(Bounds::between(bounds.low().with_y(deepest - 1.0), bounds.high().with_y(ground.height)));
        }
        let leaves = searched.iter().flat_map(|bounds| self.tree.locate_in_envelope_intersecting(bounds.envelope()));
        let mut pieces: Vec<_> = leaves.map(|leaf| leaf.data).collect();
        pieces.sort_unstable();
        pieces.dedup();
        pieces
    }

    /// Has the pieces that a claim needs sent, for as long as it lasts.
    fn send(&mut self, claim: &Arc<GroundClaim>, context: &mut DrawContext<'_>) {
        for piece in self.pieces_for(claim.bounds, &context.world.scenery) {
            let sent = self.sent.entry(SentKey { piece, layer: claim.layer }).or_insert_with(|| {
                let retained = match &self.feature {
                    Feature::Terrain(terrain) => {
                        let corners: Vec<_> = self.pieces[piece].iter().map(|&point| terrain.points[point]).collect();
                        new_source(Form::HiddenGround, &corners, claim.layer, context)
                    }
                    Feature::Solid(solid) => {
                        let points = self.pieces[piece].iter().map(|&point| solid.to_world(solid.mesh.points[point]));
                        new_source(Form::Solid, &points.collect::<Vec<_>>(), claim.layer, context)
                    }
                    _ => new_source(Form::HiddenWater, &[self.bounds.low(), self.bounds.high()], claim.layer, context),
                };
                SentPiece { retained, claims: Vec::new(), unclaimed_seconds: 0 }
            });
            sent.claims.push(Arc::downgrade(claim));
            sent.unclaimed_seconds = 0;
        }
    }

    /// Takes a solid model to where it is now. Returns false if it has gone, or has become another.
    fn follow_solid(&mut self, now: Option<&Solid>) -> bool {
        let (Feature::Solid(known), Some(now)) = (&mut self.feature, now) else { return false };
        if known.placement != now.placement {
            known.placement = now.placement;
            self.bounds = known.bounds();
            self.sent.clear();
        }
        Arc::ptr_eq(&known.mesh, &now.mesh)
    }
}

fn bounds_of(mesh: &TriangleMesh, points: &[usize]) -> Bounds {
    let positions = points.iter().map(|&point| mesh.points[point]);
    Bounds::between(positions.clone().fold(DVec3::MAX, DVec3::min), positions.fold(DVec3::MIN, DVec3::max))
}

/// Makes a source whose rows are some corners, of which there must be one.
fn new_source(form: Form, corners: &[DVec3], layer: u32, context: &mut DrawContext<'_>) -> RetainedSource {
    let family = match form {
        Form::HiddenGround => "hidden-ground",
        Form::Solid => "solid-shape",
        _ => "hidden-water",
    };
    let step = if form == Form::Solid { SOLID_STEP } else { 1.0 / Terrain::STEPS_PER_METRE };
    let look = context.looks.built_in(family, || {
        let vertices = v1::Vertices { form: form.into(), step, ..Default::default() };
        v1::Look { vertices: Some(vertices), ..plain_look(family, "solid", v1::Material::default()) }
    });
    // On a thin link it enters no later than the decals that need it.
    let header = context.new_header(look, corners[0], Audience { layer, priority: i32::MAX, ..Audience::PUBLIC });
    let mut retained = context.new_source(header);
    for corner in corners {
        context.rows.push(corner.to_array());
    }
    retained.commit(context.rows, DrawState::at(corners[0]), KeptRows::None);
    retained
}

/// All of a stage's hidden terrains and waters, and the solid models that decals are near.
#[derive(Debug, Default)]
pub(super) struct HiddenSurfaces {
    features: BTreeMap<SenderKey, HiddenFeature>,
    /// The solid models, by their instances' serials.
    solids: BTreeMap<u64, HiddenFeature>,
}

impl HiddenSurfaces {
    /// Follows the world's changes, ages the sources, and drops those that have long had no claim.
    pub(super) fn tick(&mut self, context: &DrawContext<'_>) {
        if context.world.has_changed {
            self.follow(context.world.features());
            self.solids.retain(|&serial, hidden| hidden.follow_solid(context.world.solid(serial)));
        }
        let ends_second = context.tick.0.is_multiple_of(context.rate.per_second().into());
        if ends_second {
            self.solids.retain(|_, hidden| !hidden.sent.is_empty());
        }
        for hidden in self.features.values_mut().chain(self.solids.values_mut()) {
            hidden.sent.retain(|_, sent| {
                sent.retained.begin_tick();
                !ends_second || sent.outlasts_second()
            });
        }
    }

    fn follow(&mut self, features: &BTreeMap<SenderKey, Feature>) {
        self.features.retain(|key, hidden| features.get(key).is_some_and(|now| hidden.feature.is_same_surface(now)));
        for (key, feature) in features {
            if !self.features.contains_key(key)
                && let Some(hidden) = HiddenFeature::new(feature)
            {
                self.features.insert(key.clone(), hidden);
            }
        }
    }

    /// Takes this tick's claims, and makes a source of each piece that they need and that has none.
    pub(super) fn send_claimed(&mut self, context: &mut DrawContext<'_>) {
        for claim in std::mem::take(&mut context.ground_claims) {
            for hidden in self.features.values_mut().filter(|hidden| hidden.bounds.touches_from_above(&claim.bounds)) {
                hidden.send(&claim, context);
            }
            for solid in context.world.scenery.solids(&claim.bounds) {
                let cut_up = || HiddenFeature::new(&Feature::Solid(solid.clone())).expect("a solid model has bounds");
                self.solids.entry(solid.serial).or_insert_with(cut_up).send(&claim, context);
            }
        }
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = &RetainedSource> {
        self.features
            .values()
            .chain(self.solids.values())
            .flat_map(|hidden| hidden.sent.values())
            .map(|sent| &sent.retained)
    }
}
