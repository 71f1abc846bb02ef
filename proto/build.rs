//! Generates the message types, without needing `protoc`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=emberline");
    let files = ["geometry", "look", "world", "owner", "model", "event", "frame", "timeline", "session", "recording"]
        .map(|name| format!("emberline/v1/{name}.proto"));
    // The large and rare kinds are boxed, so that a queue of moves stays small.
    let mut config = prost_build::Config::new();
    for kind in ["owner", "batch", "terrain", "sky_object"] {
        config.boxed(format!(".emberline.v1.Event.kind.{kind}"));
    }
    config
        .bytes(["."])
        .compile_fds(protox::compile(files.iter().map(String::as_str).chain(["emberline/v1/relay.proto"]), ["."])?)?;
    // Without comments, for recordings to embed.
    let descriptors =
        protox::Compiler::new(["."])?.include_imports(true).open_files(&files)?.encode_file_descriptor_set();
    std::fs::write(std::path::Path::new(&std::env::var("OUT_DIR")?).join("descriptors.bin"), descriptors)?;
    Ok(())
}
