//! Packing, loading and posing, on small glTF files that the tests write.

mod file;
mod loading;
mod mutation;
mod packing;
mod posing;
mod refusals;
mod samples;
