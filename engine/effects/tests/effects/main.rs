//! Effect files as artists write, save and mistype them.

mod designer;
mod effekseer;
mod errors;
mod files;
mod imports;
mod models;
mod packs;
mod samples;
mod schema;
mod writing;
