//! Generates the message types, without needing `protoc`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=emberline");
    let files = ["geometry", "event", "look", "frame", "session"].map(|name| format!("emberline/v1/{name}.proto"));
    prost_build::Config::new().bytes(["."]).compile_fds(protox::compile(files, ["."])?)?;
    Ok(())
}
