//! Events about the world's features: terrains, waters, colliders and interiors.
//!
//! Features share one set of ids, which is apart from that of instances. Each replaces the one that had its id.

use emberline_proto::v1::{self, collider, terrain};

use super::event::{Event, into_event};
use super::geometry::{to_color, to_position, to_rotation, to_vector};
use crate::json::{Keys, json_forms};

into_event!(Terrain, Water, Collider);

/// The metres between a height map's points, for a line that does not say.
const DEFAULT_SPACING: f32 = 1.0;

impl Event {
    /// Adds a sealed box on the world's axes. Weather lands on its top, and a view inside it gets none.
    pub fn interior(id: u64, centre: [f64; 3], size: [f32; 3]) -> Self {
        Self(v1::Interior { id, position: Some(to_position(centre)), size: Some(to_vector(size)) }.into())
    }

    /// Removes a terrain, a water, a collider or an interior.
    pub fn remove(id: u64) -> Self {
        Self(v1::Remove { id }.into())
    }
}

/// An event that adds a piece of ground or a roof, of up to 131,072 triangles.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Terrain(v1::Terrain);

impl Terrain {
    fn new(id: u64, shape: terrain::Shape) -> Self {
        Self(v1::Terrain { id, shape: Some(shape), ..v1::Terrain::default() })
    }

    /// A terrain of triangles, which are indices into `vertices` and may be wound either way.
    pub fn mesh(id: u64, vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> Self {
        let mesh = v1::Mesh { positions: vertices.as_flattened().into(), indices: triangles.as_flattened().into() };
        Self::new(id, terrain::Shape::Mesh(mesh))
    }

    /// A terrain of heights `spacing` apart, row by row. Columns run along +X and rows along +Z.
    pub fn height_map(id: u64, columns: u32, spacing: f32, heights: &[f32]) -> Self {
        let height_map = v1::HeightMap { columns, spacing, heights: heights.into() };
        Self::new(id, terrain::Shape::HeightMap(height_map))
    }

    /// Sets the point that the terrain's coordinates are relative to.
    pub fn position(self, position: [f64; 3]) -> Self {
        Self(v1::Terrain { position: Some(to_position(position)), ..self.0 })
    }

    /// Sets one colour for all, or one for each vertex. Colours are gamma-encoded, from 0 to 1.
    pub fn colors(self, colors: &[[f32; 3]]) -> Self {
        Self(v1::Terrain { colors: colors.as_flattened().into(), ..self.0 })
    }

    /// Has the terrain take footprints.
    pub fn soft(self) -> Self {
        Self(v1::Terrain { soft: true, ..self.0 })
    }

    /// Keeps the terrain from being sent to viewers, for a game that draws it itself.
    pub fn hidden(self) -> Self {
        Self(v1::Terrain { hidden: true, ..self.0 })
    }
}

/// An event that adds a level rectangle of water, which is wet wherever the ground is lower.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Water(v1::Water);

impl Water {
    /// Water whose surface has this middle, and this size along X and Z.
    pub fn new(id: u64, centre: [f64; 3], [length, width]: [f32; 2]) -> Self {
        Self(v1::Water { id, position: Some(to_position(centre)), length, width, ..v1::Water::default() })
    }

    /// Sets the water's own colour, under the sky's reflection. It is gamma-encoded, from 0 to 1.
    pub fn color(self, color: [f32; 3]) -> Self {
        Self(v1::Water { color: Some(to_color(color)), ..self.0 })
    }

    /// Keeps the water from being sent to viewers, for a game that draws it itself.
    pub fn hidden(self) -> Self {
        Self(v1::Water { hidden: true, ..self.0 })
    }
}

/// An event that adds an invisible solid, which particles collide with.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Collider(v1::Collider);

impl Collider {
    fn new(id: u64, position: [f64; 3], shape: collider::Shape) -> Self {
        Self(v1::Collider { id, position: Some(to_position(position)), rotation: None, shape: Some(shape) })
    }

    /// A solid that is everything below its own XZ plane, which passes through `point`.
    pub fn plane(id: u64, point: [f64; 3]) -> Self {
        Self::new(id, point, collider::Shape::Plane(collider::Plane {}))
    }

    /// A solid ball.
    pub fn sphere(id: u64, centre: [f64; 3], radius: f32) -> Self {
        Self::new(id, centre, collider::Shape::SphereRadius(radius))
    }

    /// A solid box of this whole size.
    pub fn cuboid(id: u64, centre: [f64; 3], size: [f32; 3]) -> Self {
        Self::new(id, centre, collider::Shape::BoxSize(to_vector(size)))
    }

    /// Sets the solid's rotation, as a quaternion's x, y, z and w.
    pub fn rotation(self, quaternion: [f32; 4]) -> Self {
        Self(v1::Collider { rotation: Some(to_rotation(quaternion)), ..self.0 })
    }
}

json_forms! {
    #[list_length_min = 6]
    Terrain { required: id; optional: position; custom: bind_terrain_shape, bind_colors; optional: soft, hidden; }
    Water {
        required: id;
        required_some: position;
        required: size = [length, width];
        optional: color;
        optional_or_null: hidden;
    }
    #[list_length_min = 6]
    Collider { required: id; optional: position, rotation; custom: bind_collider_shape; }
    Interior { required: id; required_some: position, size; }
    Remove { required: id; }
}

/// Which keys a line has says whether its terrain is a height map or a mesh.
fn bind_terrain_shape(terrain: &mut v1::Terrain, keys: &mut Keys) {
    let mut rows: Option<Vec<Vec<f32>>> = None;
    let mut spacing = None;
    let mut vertices = None;
    let mut triangles = None;
    match &terrain.shape {
        Some(terrain::Shape::HeightMap(height_map)) => {
            let columns = height_map.columns.max(1) as usize;
            rows = Some(height_map.heights.chunks(columns).map(Vec::from).collect());
            spacing = Some(height_map.spacing);
        }
        Some(terrain::Shape::Mesh(mesh)) => {
            vertices = Some(mesh.positions.as_chunks::<3>().0.to_vec());
            triangles = Some(mesh.indices.as_chunks::<3>().0.to_vec());
        }
        None => {}
    }

    keys.optional("heights", &mut rows);
    keys.optional("spacing", &mut spacing);
    keys.optional("vertices", &mut vertices);
    keys.optional("triangles", &mut triangles);

    match (rows, vertices, triangles) {
        (Some(rows), None, None) => match height_map_of(&rows, spacing.unwrap_or(DEFAULT_SPACING)) {
            Ok(height_map) => terrain.shape = Some(terrain::Shape::HeightMap(height_map)),
            Err(cause) => keys.refuse(cause),
        },
        (None, Some(vertices), Some(triangles)) if spacing.is_none() => {
            let mesh = v1::Mesh { positions: vertices.into_flattened(), indices: triangles.into_flattened() };
            terrain.shape = Some(terrain::Shape::Mesh(mesh));
        }
        _ => keys.refuse("a terrain needs either heights, with their spacing, or vertices and triangles"),
    }
}

fn height_map_of(rows: &[Vec<f32>], spacing: f32) -> Result<v1::HeightMap, String> {
    let columns = rows.first().map_or(0, Vec::len);
    if let Some(index) = rows.iter().position(|row| row.len() != columns) {
        return Err(format!("row {index} of heights has {}, and row 0 has {columns}", rows[index].len()));
    }
    Ok(v1::HeightMap { columns: columns as u32, spacing, heights: rows.concat() })
}

fn bind_colors(terrain: &mut v1::Terrain, keys: &mut Keys) {
    keys.rows::<3>("colors", &mut terrain.colors);
}

/// Each shape has a key of its own, and a line gives exactly one of them.
fn bind_collider_shape(collider: &mut v1::Collider, keys: &mut Keys) {
    let mut is_plane = false;
    let mut radius = None;
    let mut size = None;
    match collider.shape {
        Some(collider::Shape::Plane(_)) | None => is_plane = true,
        Some(collider::Shape::SphereRadius(sphere_radius)) => radius = Some(sphere_radius),
        Some(collider::Shape::BoxSize(box_size)) => size = Some(box_size),
    }

    keys.optional("plane", &mut is_plane);
    keys.optional("sphere", &mut radius);
    keys.optional("box", &mut size);

    match (is_plane, radius, size) {
        (true, None, None) => collider.shape = Some(collider::Shape::Plane(collider::Plane {})),
        (false, Some(radius), None) => collider.shape = Some(collider::Shape::SphereRadius(radius)),
        (false, None, Some(size)) => collider.shape = Some(collider::Shape::BoxSize(size)),
        _ => keys.refuse(r#"a collider needs one of "plane": true, "sphere": RADIUS and "box": [X, Y, Z]"#),
    }
}
