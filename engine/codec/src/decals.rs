//! Lays decals on the surfaces that a replica holds.
//!
//! # How it works
//! A decal's source has only a box. What it lies on comes from the rest of the stream: the frame's level ground, and
//! the sources of terrain and of solid models, which are its *receivers*. Water takes no decal, but counts among them
//! because a stage's first level ground gives way to it.
//!
//! ```text
//!       ┌──── box ─────┐
//! ──────┼━━━━━━┓       │      level ground, less its openings
//!       │      ┗━━━━━━━┼───   terrain
//!       └──────────────┘
//! ```
//!
//! Terrain's corners travel exactly, so a decal is in the very planes that the viewer draws.
//!
//! A thin wall has both its faces in the box of a scorch, so only the triangles of solid models that face the decal take
//! it. If none does, the model is a sheet that is seen from behind, and those that face away take it.

use std::collections::HashMap;

use emberline_proto::limits;
use emberline_proto::v1::{keyframe::Space, material::Surface, vertices::Form};
use glam::{DVec2, DVec3, Vec3Swizzles};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use crate::geometry::{Decal, LevelOpenings, Stance, columns, is_floor};
use crate::math::Bounds;
use crate::replica::Replica;
use crate::source::{Source, SourceId};

/// A surface takes a tilted decal, and a solid model takes any, only if the cosine between their normals is at least
/// this. At a shallower angle the texture would be stretched to streaks.
const FACING_MIN: f64 = 0.2;

/// A solid model's floor that is this near to the level ground takes a decal in its place, so that it is not drawn twice.
const FLUSH_METRES: f64 = 0.005;

/// The rectangle about a triangle as seen from above, with the triangle's index in its source.
type Leaf = GeomWithData<Rectangle<[f64; 2]>, usize>;

/// One corner of a triangle of a decal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DecalCorner {
    /// The corner's position in the world.
    pub position: DVec3,
    /// Where the corner is when seen along the box, as the (x, z) that the box's projector takes.
    pub projected: DVec2,
    /// What the decal's fade with height multiplies alpha by.
    pub alpha: f32,
}

/// A decal would have more corners than a source may have rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a decal has more than {} corners", limits::SOURCE_ROWS_MAX)]
pub struct TooManyCorners;

/// What a receiver is a piece of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Terrain,
    Water,
    Solid,
}

/// A source of terrain, of water or of a solid model.
#[derive(Clone, Copy, Debug)]
pub struct Receiver<'a> {
    source: &'a Source,
    bounds: Bounds,
    kind: Kind,
}

impl<'a> Receiver<'a> {
    /// The receiver that a source is. It is `None` for one that is empty, or is of something else.
    pub fn of(source: &'a Source) -> Option<Self> {
        let kind = match (source.look().form()?, source.look().material().surface()) {
            (Form::Unspecified, Surface::Ground) | (Form::HiddenGround, _) => Kind::Terrain,
            (Form::Unspecified, Surface::Water) | (Form::HiddenWater, _) => Kind::Water,
            (Form::Solid, _) => Kind::Solid,
            _ => return None,
        };
        if source.header().space != Space::Unspecified {
            return None;
        }
        Some(Self { source, bounds: source.bounds()?, kind })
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

    fn index_triangles(&self) -> RTree<Leaf> {
        let triangles = (0..).map_while(|index| self.triangle(index)).enumerate();
        let leaves = triangles.map(|(index, corners)| {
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
    /// Collects a replica's level ground and its receivers.
    pub fn of(replica: &'a Replica) -> Self {
        Self { level_height: replica.ground(), sources: replica.sources().filter_map(Receiver::of).collect() }
    }
}

/// Makes the triangles of decals. It indexes each receiver when a decal first comes over it.
#[derive(Debug, Default)]
pub struct DecalClipper {
    /// The map is only looked up, so its order reaches no output.
    indices: HashMap<SourceId, RTree<Leaf>>,
}

impl DecalClipper {
    /// Drops the index of a receiver. This must be called when one changes or leaves.
    pub fn forget(&mut self, receiver: SourceId) {
        self.indices.remove(&receiver);
    }

    /// The surfaces inside the box of a decal of `layer`, as three corners for each triangle.
    pub fn lay(
        &mut self,
        decal: &Decal,
        layer: u32,
        receivers: &Receivers<'_>,
    ) -> Result<Vec<DecalCorner>, TooManyCorners> {
        let bounds = decal.bounds();
        let is_near = |receiver: &&Receiver<'_>| receiver.bounds.touches_from_above(&bounds) && receiver.serves(layer);
        let near: Vec<_> = receivers.sources.iter().filter(is_near).collect();
        let mut corners = Vec::new();

        if let Some(height) = receivers.level_height
            && (bounds.low().y..=bounds.high().y).contains(&height)
            && decal.normal().y >= FACING_MIN
        {
            for piece in self.openings_in(decal, height, &near).remains(bounds) {
                lay_on(&piece, decal, &mut corners)?;
            }
        }

        let mut facing_away = Vec::new();
        let mut has_solid_front = false;
        for receiver in near.iter().filter(|receiver| receiver.kind != Kind::Water && receiver.bounds.touches(&bounds))
        {
            for triangle in self.triangles_near(receiver, bounds) {
                let facing = front_normal(triangle).dot(decal.normal());
                if receiver.kind == Kind::Terrain {
                    let is_tilted = matches!(decal.stance, Stance::Tilted(_));
                    let takes_decal = if is_tilted { facing.abs() >= FACING_MIN } else { is_floor(triangle) };
                    if takes_decal {
                        lay_on(&triangle, decal, &mut corners)?;
                    }
                } else if facing >= FACING_MIN {
                    let count_before = corners.len();
                    lay_on(&triangle, decal, &mut corners)?;
                    has_solid_front |= corners.len() > count_before;
                } else if facing <= -FACING_MIN {
                    facing_away.push(triangle);
                }
            }
        }
        if !has_solid_front {
            for triangle in facing_away {
                lay_on(&triangle, decal, &mut corners)?;
            }
        }
        Ok(corners)
    }

    /// Where level ground at a height gives way to some receivers, over or under a decal.
    fn openings_in(&mut self, decal: &Decal, height: f64, receivers: &[&Receiver<'_>]) -> LevelOpenings {
        let mut openings = LevelOpenings::at_height(height);
        for receiver in receivers.iter().filter(|receiver| receiver.bounds.low().y <= height + FLUSH_METRES) {
            match receiver.kind {
                Kind::Water | Kind::Terrain if !decal.level_ground_gives_way => {}
                Kind::Water => openings.add_water(receiver.bounds),
                Kind::Terrain => {
                    let triangles = self.triangles_near(receiver, decal.bounds());
                    for floor in triangles.into_iter().filter(|&triangle| is_floor(triangle)) {
                        openings.add_terrain(floor);
                    }
                }
                Kind::Solid => {
                    for triangle in self.triangles_near(receiver, decal.bounds()) {
                        if triangle.iter().all(|corner| (corner.y - height).abs() <= FLUSH_METRES) {
                            openings.add_terrain(triangle.map(|corner| corner.with_y(height)));
                        }
                    }
                }
            }
        }
        openings
    }

    /// The triangles of a receiver that may lie over or under a box, in the order of its rows.
    fn triangles_near(&mut self, receiver: &Receiver<'_>, bounds: Bounds) -> Vec<[DVec3; 3]> {
        let index = self.indices.entry(receiver.source.header().id).or_insert_with(|| receiver.index_triangles());
        let [low, high] = [bounds.low(), bounds.high()].map(|corner| [corner.x, corner.z]);
        let leaves = index.locate_in_envelope_intersecting(AABB::from_corners(low, high));
        let mut numbers: Vec<_> = leaves.map(|leaf| leaf.data).collect();
        numbers.sort_unstable();
        numbers.into_iter().filter_map(|number| receiver.triangle(number)).collect()
    }
}

/// The unit normal on the side from which a triangle's corners go anticlockwise. It is zero for one with no area.
fn front_normal([first, second, third]: [DVec3; 3]) -> DVec3 {
    (second - first).cross(third - first).normalize_or_zero()
}

/// Adds the part of a convex polygon that is inside a decal's box.
fn lay_on(polygon: &[DVec3], decal: &Decal, corners: &mut Vec<DecalCorner>) -> Result<(), TooManyCorners> {
    let untilted: Vec<_> = polygon.iter().map(|&corner| decal.untilted(corner)).collect();
    decal.clip_box().clip(&untilted, |corner| {
        corners.push(DecalCorner {
            position: decal.to_world(corner),
            projected: corner.xz(),
            alpha: decal.alpha_at(corner),
        });
    });
    if corners.len() > limits::SOURCE_ROWS_MAX { Err(TooManyCorners) } else { Ok(()) }
}
