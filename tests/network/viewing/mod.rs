//! Tests of a whole viewer on a real connection, drawing off screen.

mod assets;
mod embedding;
mod holding;
mod input;
mod operating;
mod recovery;
mod spectator;
mod stage;
mod variants;
