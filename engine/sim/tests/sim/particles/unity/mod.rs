//! The modules of Unity's particle systems, imported and played.
//!
//! Unity cannot run here, so each test works out its numbers from what Unity's manual says a setting does. Unity's +Z
//! is −Z in the effect.

mod appearance;
mod curves;
mod emission;
mod main_module;
mod motion;
mod prefab;
mod renderer;
mod shapes;
mod sub_emitters;
