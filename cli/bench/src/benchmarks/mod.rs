//! One module for each benchmark.

pub mod crowd;
pub mod dashboard;
pub mod fanout;
#[cfg(feature = "render")]
pub mod inputs;
pub mod pack;
pub mod record;
#[cfg(feature = "render")]
pub mod render;
pub mod scaling;
pub mod scan;
pub mod sdk;
pub mod sight;
pub mod sim;
pub mod wire;
