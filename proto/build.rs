//! Generates the message types from the `.proto` files, without needing `protoc`.

use std::error::Error;
use std::path::PathBuf;

/// The files whose definitions a recording embeds, so that other tools can read its messages.
const EMBEDDED_FILES: [&str; 13] = [
    "geometry",
    "graph",
    "look",
    "variant",
    "world",
    "owner",
    "model",
    "feedback",
    "event",
    "frame",
    "timeline",
    "session",
    "recording",
];

/// The file of the messages that pass only between daemons.
const RELAY_FILE: &str = "relay";

/// The large and rare kinds of event. They are boxed, so that a queue of moves stays small.
const BOXED_EVENT_KINDS: [&str; 6] = ["owner", "batch", "terrain", "sky_object", "sight", "sightline"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=emberline");
    generate_types()?;
    write_descriptors()
}

fn path_of(file: &str) -> String {
    format!("emberline/v1/{file}.proto")
}

fn generate_types() -> Result<(), Box<dyn Error>> {
    let files = EMBEDDED_FILES.into_iter().chain([RELAY_FILE]);
    let descriptors = protox::compile(files.map(path_of), ["."])?;

    let mut config = prost_build::Config::new();
    // Every `bytes` field becomes a `Bytes`, so that a block is shared by reference count and never copied.
    config.bytes(["."]);
    for kind in BOXED_EVENT_KINDS {
        config.boxed(format!(".emberline.v1.Event.kind.{kind}"));
    }
    config.compile_fds(descriptors)?;
    Ok(())
}

/// Writes the definitions that recordings embed. They hold no comments, so editing a comment changes no recording.
fn write_descriptors() -> Result<(), Box<dyn Error>> {
    let mut compiler = protox::Compiler::new(["."])?;
    compiler.include_imports(true);
    compiler.open_files(EMBEDDED_FILES.map(path_of))?;

    let out_dir = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(out_dir.join("descriptors.bin"), compiler.encode_file_descriptor_set())?;
    Ok(())
}
