//! Terrain and water as sources, so that a viewer can draw them and a stream stands alone.

use std::collections::BTreeMap;
use std::sync::Arc;

use emberline_codec::Audience;
use emberline_lane::ladder;
use emberline_proto::limits;
use emberline_proto::v1::{self, material};
use glam::{DVec3, UVec2, Vec3Swizzles};

use super::{DrawContext, Keep, Retained, Stance, plain_look};
use crate::world::upward;
use crate::world::{Feature, FeatureKey, Terrain, Water};

/// A terrain is cut into squares of at least this side, and at most sixteen along it, for the cull.
const PIECE_METRES_MIN: f64 = 32.0;

#[derive(Debug, Default)]
pub(crate) struct Surfaces(BTreeMap<FeatureKey, (Feature, Vec<Retained>)>);

fn is_same(a: &Feature, b: &Feature) -> bool {
    match (a, b) {
        (Feature::Terrain(a), Feature::Terrain(b)) => Arc::ptr_eq(a, b),
        (Feature::Water(a), Feature::Water(b)) => Arc::ptr_eq(a, b),
        _ => false,
    }
}

impl Surfaces {
    pub(crate) fn tick(&mut self, context: &mut DrawContext<'_>) {
        self.0.values_mut().flat_map(|(_, drawings)| drawings).for_each(Retained::begin_tick);
        let world = context.world;
        if !world.changed {
            return;
        }
        self.0.retain(|key, (drawn, _)| world.features().get(key).is_some_and(|feature| is_same(drawn, feature)));
        for (key, feature) in world.features() {
            let drawings = match (feature, self.0.get_mut(key)) {
                (Feature::Water(water), Some((_, drawings))) if world.scenery.reshapes_under(water.bounds) => {
                    drawings.iter_mut().for_each(|drawing| draw_water(water, drawing, context));
                    continue;
                }
                (Feature::Terrain(terrain), None) if !terrain.hidden => draw_terrain(terrain, context),
                (Feature::Water(water), None) if !water.hidden => {
                    let mut drawing = begin("water", material::Surface::Water, water.bounds.centre, context);
                    draw_water(water, &mut drawing, context);
                    vec![drawing]
                }
                _ => continue,
            };
            self.0.insert(key.clone(), (feature.clone(), drawings));
        }
    }

    pub(crate) fn drawings(&self) -> impl Iterator<Item = &Retained> {
        self.0.values().flat_map(|(_, drawings)| drawings)
    }
}

fn begin(family: &str, surface: material::Surface, origin: DVec3, context: &mut DrawContext<'_>) -> Retained {
    let (blend, sort_bias) = match surface {
        material::Surface::Water => (material::Blend::Alpha, ladder::WATER_SURFACE),
        _ => (material::Blend::Opaque, ladder::GROUND),
    };
    let material = v1::Material {
        blend: blend.into(),
        sort_bias,
        fixed_rung: true,
        surface: surface.into(),
        ..Default::default()
    };
    let vertices = v1::Vertices { step: 1.0 / Terrain::STEPS_PER_METRE, uv_step: 1.0 / 128.0, ..Default::default() };
    let look = context.look(family, || v1::Look { vertices: Some(vertices), ..plain_look(family, "solid", material) });
    context.begin_source(look, origin, Audience::PUBLIC, None)
}

fn draw_terrain(terrain: &Terrain, context: &mut DrawContext<'_>) -> Vec<Retained> {
    let side = PIECE_METRES_MIN.max(terrain.bounds.half_size.xz().max_element() / 8.0);
    let (mut normals, mut pieces) = (vec![DVec3::ZERO; terrain.points.len()], BTreeMap::<_, Vec<_>>::new());
    for (triangle, at) in terrain.triangles.iter().zip(0..) {
        let corners = terrain.corners(at);
        triangle.iter().for_each(|&index| normals[index as usize] += upward(corners));
        let middle = corners.iter().sum::<DVec3>() / 3.0 - terrain.bounds.low();
        pieces
            .entry((middle.xz() / side).as_uvec2().to_array())
            .or_default()
            .extend(triangle.map(|index| index as usize));
    }
    let lists = pieces.values().flat_map(|indices| indices.chunks(limits::SOURCE_ROWS_MAX / 3 * 3));
    let draw = |indices: &[usize]| {
        let origin = terrain.points[indices[0]];
        let mut drawing = begin("ground", material::Surface::Ground, origin, context);
        for &index in indices {
            let (DVec3 { x, y, z }, normal) = (terrain.points[index], normals[index].normalize_or(DVec3::Y));
            let color = terrain.colors[index % terrain.colors.len()].as_dvec3();
            context.canvas.push([x, y, z, normal.x, normal.z, color.x, color.y, color.z, 1.0]);
        }
        drawing.commit(context.canvas, Stance::at(origin), Keep::Nothing);
        drawing
    };
    lists.map(draw).collect()
}

/// Its wet cells, with the depth at each corner.
fn draw_water(water: &Water, drawing: &mut Retained, context: &mut DrawContext<'_>) {
    let cells = water.cells();
    let color = water.color.as_dvec3();
    let grid = |size: UVec2| (0..size.y).flat_map(move |row| (0..size.x).map(move |column| UVec2::new(column, row)));
    let depths: Vec<_> =
        grid(cells + 1).map(|corner| water.depth(&context.world.scenery, water.corner(corner))).collect();
    for cell in grid(cells) {
        let corners =
            [UVec2::ZERO, UVec2::X, UVec2::ONE, UVec2::ZERO, UVec2::ONE, UVec2::Y].map(|corner| cell + corner);
        let corners =
            corners.map(|corner| (water.corner(corner), depths[(corner.y * (cells.x + 1) + corner.x) as usize]));
        if corners.iter().any(|&(_, depth)| depth > 0.0) {
            for (DVec3 { x, y, z }, depth) in corners {
                context.canvas.push([x, y, z, depth, 0.0, color.x, color.y, color.z, 1.0]);
            }
        }
    }
    drawing.commit(context.canvas, Stance::at(water.bounds.centre), Keep::Nothing);
}
