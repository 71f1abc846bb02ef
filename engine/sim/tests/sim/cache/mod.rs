//! The sim cache: a play is as good as a simulation, costs next to nothing, and tells a view of nothing else.

mod accuracy;
mod births;
mod faults;
mod fixture;
mod local_plays;
mod loops;
mod properties;
mod sending;
