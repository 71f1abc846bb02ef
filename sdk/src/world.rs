//! Events about the world. Terrains, waters, colliders and interiors share ids, which are apart from instances'.
//! Each replaces the one that had its id. Colours are gamma-encoded, from 0 to 1.

use emberline_proto::v1::{self, collider::Shape};

use crate::Event;
use crate::event::{into_event, position, rotation, vector};

into_event!(Terrain, Water, Collider);

pub(crate) fn color([red, green, blue]: [f32; 3]) -> v1::Color {
    v1::Color { red, green, blue }
}

/// The share of drops and flakes that exist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum WeatherQuality {
    /// All.
    #[default]
    Full,
    /// Two thirds.
    High,
    /// A third.
    Medium,
    /// A tenth.
    Low,
}

/// One directional light and an ambient term.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light(v1::Light);

impl Light {
    /// `direction` points towards the light.
    pub fn new(ambient: [f32; 3], diffuse: [f32; 3], direction: [f32; 3]) -> Self {
        Self(v1::Light {
            ambient: Some(color(ambient)),
            diffuse: Some(color(diffuse)),
            direction: Some(vector(direction)),
        })
    }
}

impl Event {
    /// Sets the stage's wind, in metres a second.
    pub fn wind(velocity: [f32; 3]) -> Self {
        Self(v1::Wind::new(velocity).into())
    }

    /// Sets the height of the stage's endless level ground, or removes it.
    pub fn ground(height: Option<f64>) -> Self {
        Self(v1::Ground::at(height).into())
    }

    /// The same, for ground that takes footprints.
    pub fn soft_ground(height: f64) -> Self {
        Self(v1::Ground { height: Some(height), soft: true }.into())
    }

    /// A sealed box on the world's axes. Weather lands on its top, and a view inside it gets none.
    pub fn interior(id: u64, centre: [f64; 3], size: [f32; 3]) -> Self {
        Self(v1::Interior { id, position: Some(position(centre)), size: Some(vector(size)) }.into())
    }

    /// Removes a terrain, a water, a collider or an interior.
    pub fn remove(id: u64) -> Self {
        Self(v1::Remove { id }.into())
    }

    /// Sets the stage's light, or returns it to that of the time of day.
    pub fn light(light: Option<Light>) -> Self {
        Self(v1::SetLight { light: light.map(|light| light.0) }.into())
    }

    /// Sets linear fog between two depths, in a colour or else the horizon's. An `end` of 0 is clear air.
    pub fn fog(start: f32, end: f32, tint: Option<[f32; 3]>) -> Self {
        Self(v1::Fog { start, end, color: tint.map(color) }.into())
    }

    /// Sets how hard it rains and snows, each from 0 to 1. Nothing falls up to 0.25.
    pub fn weather(rain: f32, snow: f32, quality: WeatherQuality) -> Self {
        let quality = match quality {
            WeatherQuality::Full => v1::weather::Quality::Unspecified,
            WeatherQuality::High => v1::weather::Quality::High,
            WeatherQuality::Medium => v1::weather::Quality::Medium,
            WeatherQuality::Low => v1::weather::Quality::Low,
        };
        Self(v1::Weather { rain, snow, quality: quality.into() }.into())
    }

    /// Sets the time of day, with 0.5 noon, and how long a day takes from now on; 0 stops the clock.
    pub fn time_of_day(fraction: f64, day_seconds: f64) -> Self {
        Self(v1::TimeOfDay { fraction, day_seconds }.into())
    }
}

/// A piece of ground or a roof, of up to 131,072 triangles.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Terrain(v1::Terrain);

impl Terrain {
    /// Triangles, wound either way.
    pub fn mesh(id: u64, vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> Self {
        let mesh = v1::Mesh { positions: vertices.as_flattened().into(), indices: triangles.as_flattened().into() };
        Self(v1::Terrain { id, shape: Some(v1::terrain::Shape::Mesh(mesh)), ..v1::Terrain::default() })
    }

    /// Heights `spacing` apart, row by row. Columns run along +X and rows along +Z.
    pub fn height_map(id: u64, columns: u32, spacing: f32, heights: &[f32]) -> Self {
        let map = v1::HeightMap { columns, spacing, heights: heights.into() };
        Self(v1::Terrain { id, shape: Some(v1::terrain::Shape::HeightMap(map)), ..v1::Terrain::default() })
    }

    /// What its coordinates are relative to.
    pub fn position(self, at: [f64; 3]) -> Self {
        Self(v1::Terrain { position: Some(position(at)), ..self.0 })
    }

    /// One colour, or one for each vertex.
    pub fn colors(self, colors: &[[f32; 3]]) -> Self {
        Self(v1::Terrain { colors: colors.as_flattened().into(), ..self.0 })
    }

    /// It takes footprints.
    pub fn soft(self) -> Self {
        Self(v1::Terrain { soft: true, ..self.0 })
    }

    /// Viewers are not sent it, since the game draws it.
    pub fn hidden(self) -> Self {
        Self(v1::Terrain { hidden: true, ..self.0 })
    }
}

/// A level rectangle of water, wet wherever the ground is lower.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Water(v1::Water);

impl Water {
    /// The middle of its surface, and its size along X and Z.
    pub fn new(id: u64, centre: [f64; 3], [length, width]: [f32; 2]) -> Self {
        Self(v1::Water { id, position: Some(position(centre)), length, width, ..v1::Water::default() })
    }

    /// Its own colour, under the sky's reflection.
    pub fn color(self, tint: [f32; 3]) -> Self {
        Self(v1::Water { color: Some(color(tint)), ..self.0 })
    }

    /// Viewers are not sent it, since the game draws it.
    pub fn hidden(self) -> Self {
        Self(v1::Water { hidden: true, ..self.0 })
    }
}

/// An invisible solid that particles collide with.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Collider(v1::Collider);

impl Collider {
    fn new(id: u64, at: [f64; 3], shape: Shape) -> Self {
        Self(v1::Collider { id, position: Some(position(at)), rotation: None, shape: Some(shape) })
    }

    /// Everything below its own XZ plane.
    pub fn plane(id: u64, point: [f64; 3]) -> Self {
        Self::new(id, point, Shape::Plane(v1::collider::Plane {}))
    }

    /// A ball.
    pub fn sphere(id: u64, centre: [f64; 3], radius: f32) -> Self {
        Self::new(id, centre, Shape::SphereRadius(radius))
    }

    /// A box of this whole size.
    pub fn cuboid(id: u64, centre: [f64; 3], size: [f32; 3]) -> Self {
        Self::new(id, centre, Shape::BoxSize(vector(size)))
    }

    /// A quaternion, as x, y, z and w.
    pub fn rotation(self, quaternion: [f32; 4]) -> Self {
        Self(v1::Collider { rotation: Some(rotation(quaternion)), ..self.0 })
    }
}
