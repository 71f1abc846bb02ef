//! The ground, water, colliders and sky.

mod features;
mod level_ground;
mod walls;
