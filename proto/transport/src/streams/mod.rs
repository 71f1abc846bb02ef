//! Turns the bytes of a daemon's streams into what they bring a viewer. Native and browser viewers share this.

mod arrival;
mod decoder;
mod generations;

pub use arrival::Arrival;
pub use decoder::StreamDecoder;
pub use generations::{Generations, ViewStreamId};
