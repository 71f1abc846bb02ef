//! Effect files as artists write, save and mistype them.

mod art_files;
mod damaged_imports;
mod designer;
mod effekseer;
mod errors;
mod files;
mod game_samples;
mod godot_materials;
mod godot_meshes;
mod godot_project;
mod godot_scenes;
mod identity;
mod import_notes;
mod imports;
mod listing;
mod materials;
mod models;
mod packs;
mod projects;
mod sample_folder;
mod samples;
mod schema;
mod writing;
