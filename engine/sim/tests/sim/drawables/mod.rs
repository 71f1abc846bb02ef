//! The rules of each family other than particles.

mod batches;
mod beams;
mod decals;
mod foam;
mod footprints;
mod hidden_ground;
mod ribbons;
mod tints;
mod weather;
