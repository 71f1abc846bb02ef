//! Lays decals on the ground that a replica holds.
//!
//! # How it works
//! A decal's source has only a box. What it lies on comes from the rest of the stream: the frame's level ground, and
//! the sources of terrain, which are its *receivers*. Water takes no decal, but counts among them because a stage's
//! first level ground gives way to it.
//!
//! ```text
//!       ┌──── box ─────┐
//! ──────┼━━━━━━┓       │      level ground, less its openings
//!       │      ┗━━━━━━━┼───   terrain
//!       └──────────────┘
//! ```
//!
//! Terrain's corners travel exactly, so a decal is in the very planes that the viewer draws.

use std::collections::HashMap;

use emberline_proto::limits;
use emberline_proto::v1::{keyframe::Space, material::Surface, vertices::Form};
use glam::DVec3;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use crate::geometry::{Decal, LevelOpenings, columns, is_floor};
use crate::math::Bounds;
use crate::replica::Replica;
use crate::source::{Source, SourceId};

/// The rectangle about a triangle as seen from above, with the triangle's index in its source.
type Leaf = GeomWithData<Rectangle<[f64; 2]>, usize>;

/// One corner of a triangle of a decal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DecalCorner {
    /// The corner's position in the world.
    pub position: DVec3,
    /// What the decal's fade with height multiplies alpha by.
    pub alpha: f32,
}

/// A decal would have more corners than a source may have rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a decal has more than {} corners", limits::SOURCE_ROWS_MAX)]
pub struct TooManyCorners;

/// A source of terrain or water.
#[derive(Clone, Copy, Debug)]
pub struct Receiver<'a> {
    source: &'a Source,
    bounds: Bounds,
    is_water: bool,
}

impl<'a> Receiver<'a> {
    /// The receiver that a source is. It is `None` for one that is empty, or is neither terrain nor water.
    pub fn of(source: &'a Source) -> Option<Self> {
        let is_water = match (source.look().form()?, source.look().material().surface()) {
            (Form::Unspecified, Surface::Ground) | (Form::HiddenGround, _) => false,
            (Form::Unspecified, Surface::Water) | (Form::HiddenWater, _) => true,
            _ => return None,
        };
        if source.header().space != Space::Unspecified {
            return None;
        }
        Some(Self { source, bounds: source.bounds()?, is_water })
    }

    /// The box about the receiver.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Whether it counts for the decals of a layer. What is hidden is sent once for each layer that needs it.
    fn serves(&self, layer: u32) -> bool {
        !self.source.look().is_data_only() || self.source.header().audience.layer == layer
    }

    /// The corners of the triangle with an index, if there is one.
    fn triangle(&self, index: usize) -> Option<[DVec3; 3]> {
        let header = self.source.header();
        let vertices = header.look.vertices?;
        let width = columns(vertices.form());
        let values = self.source.rows()?.values().get(3 * index * width..3 * (index + 1) * width)?;
        let step_metres = vertices.step * f64::from(header.scale);
        Some(std::array::from_fn(|corner| {
            let row = &values[corner * width..];
            header.origin + DVec3::new(row[0] as f64, row[1] as f64, row[2] as f64) * step_metres
        }))
    }

    /// Indexes the triangles that are no walls.
    fn index_floors(&self) -> RTree<Leaf> {
        let triangles = (0..).map_while(|index| self.triangle(index)).enumerate();
        let leaves = triangles.filter(|&(_, corners)| is_floor(corners)).map(|(index, corners)| {
            let outline = AABB::from_points(&corners.map(|corner| [corner.x, corner.z]));
            Leaf::new(outline.into(), index)
        });
        RTree::bulk_load(leaves.collect())
    }
}

/// All that a replica's decals can lie on.
#[derive(Debug)]
pub struct Receivers<'a> {
    /// The height of the level ground, if there is one.
    level_height: Option<f64>,
    sources: Vec<Receiver<'a>>,
}

impl<'a> Receivers<'a> {
    /// Collects a replica's level ground, terrain and water.
    pub fn of(replica: &'a Replica) -> Self {
        Self { level_height: replica.ground(), sources: replica.sources().filter_map(Receiver::of).collect() }
    }
}

/// Makes the triangles of decals. It indexes each source of terrain when a decal first comes over it.
#[derive(Debug, Default)]
pub struct DecalClipper {
    /// The map is only looked up, so its order reaches no output.
    floors: HashMap<SourceId, RTree<Leaf>>,
}

impl DecalClipper {
    /// Drops the index of a receiver. This must be called when one changes or leaves.
    pub fn forget(&mut self, receiver: SourceId) {
        self.floors.remove(&receiver);
    }

    /// The ground inside the box of a decal of `layer`, as three corners for each triangle.
    pub fn lay(
        &mut self,
        decal: &Decal,
        layer: u32,
        receivers: &Receivers<'_>,
    ) -> Result<Vec<DecalCorner>, TooManyCorners> {
        let clip_box = decal.clip_box();
        let bounds = clip_box.bounds();
        let mut corners = Vec::new();
        let mut lay_on = |polygon: &[DVec3]| {
            clip_box.clip(polygon, |position| corners.push(DecalCorner { position, alpha: decal.alpha_at(position) }));
            if corners.len() > limits::SOURCE_ROWS_MAX { Err(TooManyCorners) } else { Ok(()) }
        };

        let is_near = |receiver: &&Receiver<'_>| receiver.bounds.touches_from_above(&bounds) && receiver.serves(layer);
        let near: Vec<_> = receivers.sources.iter().filter(is_near).collect();
        if let Some(height) = receivers.level_height
            && (bounds.low().y..=bounds.high().y).contains(&height)
        {
            let openers = if decal.level_ground_gives_way { &near[..] } else { &[] };
            for piece in self.openings_in(bounds, height, openers).remains(bounds) {
                lay_on(&piece)?;
            }
        }
        for terrain in near.iter().filter(|receiver| !receiver.is_water && receiver.bounds.touches(&bounds)) {
            for triangle in self.floors_near(terrain, bounds) {
                lay_on(&triangle)?;
            }
        }
        Ok(corners)
    }

    /// Where level ground at a height gives way to some receivers, over or under a box.
    fn openings_in(&mut self, bounds: Bounds, height: f64, receivers: &[&Receiver<'_>]) -> LevelOpenings {
        let mut openings = LevelOpenings::at_height(height);
        for receiver in receivers {
            if receiver.is_water {
                openings.add_water(receiver.bounds);
            } else if receiver.bounds.low().y <= height {
                for triangle in self.floors_near(receiver, bounds) {
                    openings.add_terrain(triangle);
                }
            }
        }
        openings
    }

    /// The triangles of a terrain that may lie over or under a box, in the order of its rows.
    fn floors_near(&mut self, terrain: &Receiver<'_>, bounds: Bounds) -> Vec<[DVec3; 3]> {
        let floors = self.floors.entry(terrain.source.header().id).or_insert_with(|| terrain.index_floors());
        let [low, high] = [bounds.low(), bounds.high()].map(|corner| [corner.x, corner.z]);
        let leaves = floors.locate_in_envelope_intersecting(AABB::from_corners(low, high));
        let mut indices: Vec<_> = leaves.map(|leaf| leaf.data).collect();
        indices.sort_unstable();
        indices.into_iter().filter_map(|index| terrain.triangle(index)).collect()
    }
}
