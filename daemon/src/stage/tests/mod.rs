//! Stages in virtual time, with no socket.

mod fixtures;
mod overload;
mod simulation;
mod ticking;
