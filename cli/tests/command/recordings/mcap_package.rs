//! Recordings are plain MCAP: Python's `mcap` package reads them, and Emberline reads what that writes.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};

use super::fixture::{KEPT_RECORDING, info, recorded_match, run_tool};
use crate::harness::Folder;

/// Runs one of the scripts in `cli/tests` on a recording.
fn run_python(script: &str, recording: &Path) -> Output {
    let crate_folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut python = Command::new(crate_folder.join("../target/python/bin/python"));
    python.arg(crate_folder.join("tests").join(script)).arg(recording);
    python.output().expect("`scripts/setup --tests` installs the mcap package")
}

#[test]
fn the_mcap_package_decodes_a_recording_from_its_own_schemas() {
    let folder = recorded_match("INT");
    let output = run_python("read_with_mcap.py", &folder.join("a.mcap"));
    let found: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert_eq!(found["labels"], json!(["Goal", "<b>boss\u{1b} dies"]));
    assert_eq!(found["effects"], json!(["spray"]));
    assert_eq!(found["stage"], "main");
    assert_eq!(found["assets"], json!(["image/png"]));
    // The spray plays from a variant, so its one move is the only block outside the pages.
    assert_eq!(found["blocks"], 1);
    assert!(found["pages"].as_u64() > Some(8), "{found}");
    assert!(found["topics"]["/keyframes"].as_u64() > Some(0), "{found}");
}

#[test]
fn a_recording_that_the_mcap_package_has_rewritten_opens_whole_in_every_layout() {
    let folder = Folder::empty();
    std::fs::copy(KEPT_RECORDING, folder.join("a.mcap")).unwrap();
    let output = run_python("rewrite_with_mcap.py", &folder.join("a.mcap"));
    assert!(output.status.success(), "{output:?}");

    let info_without_size = |file: &str| {
        let mut summary = info(&folder, file);
        summary["bytes"] = Value::Null;
        summary
    };
    for file in ["zstd.mcap", "lz4.mcap", "plain.mcap", "unchunked.mcap"] {
        assert_eq!(info_without_size(file), info_without_size("a.mcap"), "{file}");
        assert_eq!(run_tool(&folder, &format!("verify {file} --json")).json()["ticks"], 182, "{file}");
    }
}
