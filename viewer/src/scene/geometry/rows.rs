//! What all forms of rows share: how a row's position is read, how a source ages, and the corners that they become.

use emberline_codec::Source;
use emberline_lane::Vertex;
use glam::{DVec3, Vec2, Vec3, Vec4};

use crate::scene::viewpoint::Viewpoint;

/// A vertex that is still in the world's coordinates.
#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    pub(super) position: DVec3,
    pub(super) uv: Vec2,
    pub(super) color: Vec4,
    pub(super) age: Age,
}

/// How old a corner is, which a graph may read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Age {
    pub(crate) seconds: f32,
    /// The fraction of its life that has passed, which is 0 for one that lasts.
    pub(crate) life: f32,
}

impl Corner {
    /// The corner as the lane's vertex, given its position from the eye or within its cell.
    pub(super) fn vertex_at(&self, position: Vec3) -> Vertex {
        Vertex { position: position.into(), uv: self.uv.into(), color: self.color.into() }
    }
}

/// The vector in the first three of some values, in the look's steps.
pub(super) fn vector_in_steps(values: &[i64]) -> DVec3 {
    DVec3::new(values[0] as f64, values[1] as f64, values[2] as f64)
}

/// How a source that ages as a whole appears at one moment.
pub(crate) struct Aging {
    /// The look's colour at this fraction of the life, times the source's tint.
    pub(crate) color: Vec4,
    /// The look's scale at this fraction of the life.
    pub(crate) size: f64,
    pub(crate) age_seconds: f64,
    pub(crate) age: Age,
}

impl Aging {
    /// `None` once the source's life is over. One without a life stays as it is at its birth.
    pub(crate) fn of(source: &Source, view: &Viewpoint) -> Option<Self> {
        let age = source.age_subticks(view.moment.ticks);
        let [_, uniforms] = source.rows()?.uniforms();
        let life_fraction = uniforms.life().map_or(0.0, |life| age / life);
        let (color, size) = source.look().over_life(life_fraction as f32);
        (life_fraction < 1.0).then(|| Self {
            color: color * view.tint(source),
            size: size.into(),
            age_seconds: view.seconds(age),
            age: Age { seconds: view.seconds(age) as f32, life: life_fraction as f32 },
        })
    }
}
