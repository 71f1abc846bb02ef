//! Terrain and water as sources, so that a viewer can draw them and a stream stands alone.
//!
//! Both are plain triangles. In place of texture coordinates, terrain carries the X and Z of its normal, and water its
//! depth.

use std::collections::BTreeMap;

use emberline_codec::{Audience, upward_normal};
use emberline_lane::ladder;
use emberline_proto::v1::{self, material};
use glam::{DVec3, UVec2};

use super::hidden_surfaces::HiddenSurfaces;
use super::pieces::{PieceSize, cut_into_pieces};
use crate::drawables::context::DrawContext;
use crate::drawables::paint::plain_look;
use crate::drawables::retained::{DrawState, KeptRows, RetainedSource};
use crate::input::SenderKey;
use crate::world::{Feature, Terrain, Water};

/// The squares that a terrain is cut into for the cull.
const PIECE_SIZE: PieceSize = PieceSize { metres_min: 32.0, per_side_max: 16.0 };
/// The step of a normal's parts, and of a depth in metres.
const UV_STEP: f32 = 1.0 / 128.0;
/// The corners of the two triangles of a cell of water.
const CELL_CORNERS: [UVec2; 6] = [UVec2::ZERO, UVec2::X, UVec2::ONE, UVec2::ZERO, UVec2::ONE, UVec2::Y];

/// How one kind of surface is drawn.
struct SurfaceStyle {
    family: &'static str,
    surface: material::Surface,
    blend: material::Blend,
    rung: f32,
}

const GROUND: SurfaceStyle = SurfaceStyle {
    family: "ground",
    surface: material::Surface::Ground,
    blend: material::Blend::Opaque,
    rung: ladder::GROUND,
};

const WATER: SurfaceStyle = SurfaceStyle {
    family: "water",
    surface: material::Surface::Water,
    blend: material::Blend::Alpha,
    rung: ladder::WATER_SURFACE,
};

/// A terrain or a water, and the sources that draw it.
#[derive(Debug)]
struct DrawnFeature {
    feature: Feature,
    sources: Vec<RetainedSource>,
}

/// The sources of all the terrains and waters.
#[derive(Debug, Default)]
pub(crate) struct Surfaces {
    drawn: BTreeMap<SenderKey, DrawnFeature>,
    hidden: HiddenSurfaces,
}

impl Surfaces {
    pub(crate) fn tick(&mut self, context: &mut DrawContext<'_>) {
        for retained in self.drawn.values_mut().flat_map(|drawn| &mut drawn.sources) {
            retained.begin_tick();
        }
        self.hidden.tick(context);
        let world = context.world;
        if !world.has_changed {
            return;
        }
        self.drawn.retain(|key, drawn| world.features().get(key).is_some_and(|now| drawn.feature.is_same_surface(now)));
        for (key, feature) in world.features() {
            if let Some(drawn) = self.drawn.get_mut(key) {
                // A water's depths and shore follow the ground under it.
                if let Feature::Water(water) = feature
                    && world.scenery.reshapes_under(water.bounds)
                {
                    draw_water(water, &mut drawn.sources[0], context);
                }
            } else if let Some(sources) = draw_new_feature(feature, context) {
                self.drawn.insert(key.clone(), DrawnFeature { feature: feature.clone(), sources });
            }
        }
    }

    /// Makes sources of the hidden terrain and water that decals have claimed in this tick.
    pub(crate) fn send_claimed(&mut self, context: &mut DrawContext<'_>) {
        self.hidden.send_claimed(context);
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &RetainedSource> {
        self.drawn.values().flat_map(|drawn| &drawn.sources).chain(self.hidden.sources())
    }
}

/// Returns the sources of a feature; `None` if it is not drawn.
fn draw_new_feature(feature: &Feature, context: &mut DrawContext<'_>) -> Option<Vec<RetainedSource>> {
    match feature {
        Feature::Terrain(terrain) if !terrain.is_hidden => Some(draw_terrain(terrain, context)),
        Feature::Water(water) if !water.is_hidden => {
            let mut retained = new_source(&WATER, water.bounds.centre, context);
            draw_water(water, &mut retained, context);
            Some(vec![retained])
        }
        _ => None,
    }
}

fn new_source(style: &SurfaceStyle, origin: DVec3, context: &mut DrawContext<'_>) -> RetainedSource {
    let look = context.looks.built_in(style.family, || {
        let material = v1::Material {
            blend: style.blend.into(),
            sort_bias: style.rung,
            fixed_rung: true,
            surface: style.surface.into(),
            ..Default::default()
        };
        let vertices = v1::Vertices { step: 1.0 / Terrain::STEPS_PER_METRE, uv_step: UV_STEP, ..Default::default() };
        v1::Look { vertices: Some(vertices), ..plain_look(style.family, "solid", material) }
    });
    let header = context.new_header(look, origin, Audience::PUBLIC);
    context.new_source(header)
}

fn draw_terrain(terrain: &Terrain, context: &mut DrawContext<'_>) -> Vec<RetainedSource> {
    let normals = point_normals(terrain);
    let mut sources = Vec::new();
    for points in cut_into_pieces(terrain, PIECE_SIZE) {
        let origin = terrain.points[points[0]];
        let mut retained = new_source(&GROUND, origin, context);
        for point in points {
            let DVec3 { x, y, z } = terrain.points[point];
            let normal = normals[point].normalize_or(DVec3::Y);
            // A terrain has one colour, or one for each point.
            let color = terrain.colors[point % terrain.colors.len()].as_dvec3();
            context.rows.push([x, y, z, normal.x, normal.z, color.x, color.y, color.z, 1.0]);
        }
        retained.commit(context.rows, DrawState::at(origin), KeptRows::None);
        sources.push(retained);
    }
    sources
}

/// Returns, for each point, the sum of its triangles' normals, each weighted by its area.
fn point_normals(terrain: &Terrain) -> Vec<DVec3> {
    let mut normals = vec![DVec3::ZERO; terrain.points.len()];
    for (triangle, index) in terrain.triangles.iter().zip(0..) {
        let normal = upward_normal(terrain.corners(index));
        for &point in triangle {
            normals[point as usize] += normal;
        }
    }
    normals
}

/// Commits a water's wet cells, with the depth at each corner.
fn draw_water(water: &Water, retained: &mut RetainedSource, context: &mut DrawContext<'_>) {
    let scenery = &context.world.scenery;
    let cell_counts = water.cell_counts();
    let corner_counts = cell_counts + 1;
    let depths: Vec<_> = grid(corner_counts).map(|corner| scenery.water_depth(water, water.corner(corner))).collect();
    let depth_at = |corner: UVec2| depths[(corner.y * corner_counts.x + corner.x) as usize];
    let color = water.color.as_dvec3();
    for cell in grid(cell_counts) {
        let corners = CELL_CORNERS.map(|corner| cell + corner);
        let is_wet = corners.iter().any(|&corner| depth_at(corner) > 0.0);
        if !is_wet {
            continue;
        }
        for corner in corners {
            let DVec3 { x, y, z } = water.corner(corner);
            context.rows.push([x, y, z, depth_at(corner), 0.0, color.x, color.y, color.z, 1.0]);
        }
    }
    retained.commit(context.rows, DrawState::at(water.bounds.centre), KeptRows::None);
}

/// Returns each place of a grid, row by row.
fn grid(counts: UVec2) -> impl Iterator<Item = UVec2> {
    (0..counts.y).flat_map(move |row| (0..counts.x).map(move |column| UVec2::new(column, row)))
}
