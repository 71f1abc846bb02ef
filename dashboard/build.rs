//! Embeds the browser viewer that `scripts/build-web` left in `viewer/web/dist`, if it has been run.

use std::path::PathBuf;
use std::{env, fs, io};

const VIEWER_FOLDER: &str = "../viewer/web/dist";

fn main() -> io::Result<()> {
    // A tracked file keeps the folder there: cargo would run this at every build if it watched a missing one.
    println!("cargo::rerun-if-changed={VIEWER_FOLDER}");
    let folder = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(VIEWER_FOLDER);
    let mut rows = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let path = entry?.path();
        if let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".gz")) {
            rows.push(format!("BundledFile {{ name: {name:?}, gzip: include_bytes!({path:?}) }},"));
        }
    }
    rows.sort();
    let list = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("bundle.rs");
    fs::write(list, format!("&[{}]", rows.concat()))
}
