//! The sources that belong to the world and to no instance.

mod heights;
mod hidden_surfaces;
mod pieces;
mod surfaces;
mod weather;

pub(super) use self::heights::HeightMap;
pub(super) use self::surfaces::Surfaces;
pub(super) use self::weather::Weather;
