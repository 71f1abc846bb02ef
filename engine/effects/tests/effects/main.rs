//! Effect files as artists write, save and mistype them.

mod errors;
mod files;
mod schema;
