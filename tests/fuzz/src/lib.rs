//! A fuzz target for each decoder that the project wrote. Each takes any bytes, and must neither panic nor hang.
//!
//! An input that once did is kept in `tests/fuzz/found/TARGET`, and the tests run it.

mod files;
#[path = "../../../engine/effects/tests/effects/samples.rs"]
mod samples;
mod wire;

/// One decoder.
pub struct Target {
    /// For `scripts/fuzz`.
    pub name: &'static str,
    /// Decodes an input, and uses the result. Returns whether it was accepted.
    pub run: fn(&[u8]) -> bool,
    /// Sound inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// All of them.
pub static TARGETS: &[Target] = &[
    Target { name: "frames", run: wire::frames, seeds: wire::frame_seeds },
    Target { name: "events", run: wire::events, seeds: wire::event_seeds },
    Target { name: "views", run: wire::views, seeds: wire::view_seeds },
    Target { name: "json", run: wire::json, seeds: || wire::lines().map(Into::into).collect() },
    Target {
        name: "url",
        run: wire::url,
        seeds: || vec![format!("emberline://[::1]:47/a%20b?cert={}&token=t", "0f".repeat(32)).into()],
    },
    Target { name: "effect", run: files::effect, seeds: files::effect_seeds },
    Target {
        name: "efkproj",
        run: |input| files::foreign("x.efkproj", input),
        seeds: || vec![samples::effekseer().into()],
    },
    Target { name: "efkefc", run: files::efkefc, seeds: || vec![samples::edit_tree(&samples::effekseer())] },
    Target { name: "efkmodel", run: files::efkmodel, seeds: || vec![samples::efkmodel()] },
    Target { name: "libgdx", run: |input| files::foreign("x.p", input), seeds: || vec![samples::libgdx().into()] },
    Target {
        name: "designer",
        run: |input| files::foreign("x.plist", input) | files::foreign("x.pex", input),
        seeds: || {
            vec![
                samples::plist("gravityx=1 radialAcceleration=2").into(),
                samples::pex("emitterType=1 maxRadius=9").into(),
            ]
        },
    },
    Target { name: "texture", run: |input| emberline_images::decode(input, 256).is_ok(), seeds: files::texture_seeds },
    Target {
        name: "model",
        run: files::model,
        seeds: || {
            emberline_starter_models::NAMES.iter().filter_map(|name| emberline_starter_models::glb(name)).collect()
        },
    },
    Target {
        name: "pack",
        run: files::pack,
        seeds: || vec![include_bytes!("../../../engine/effects/tests/format-1.emberpack").into()],
    },
    Target {
        name: "recording",
        run: files::recording,
        seeds: || vec![include_bytes!("../../../engine/recording/tests/kept/version-1.mcap").into()],
    },
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_target_accepts_its_seeds_and_survives_what_was_once_found() {
        for Target { name, run, seeds } in TARGETS {
            assert!(!seeds().is_empty() && seeds().iter().all(|seed| run(seed)), "{name} refuses a seed");
            let found = std::fs::read_dir(format!("{}/found/{name}", env!("CARGO_MANIFEST_DIR")));
            for file in found.into_iter().flatten().map(|entry| entry.unwrap().path()) {
                println!("{}", file.display());
                run(&std::fs::read(file).unwrap());
            }
        }
    }
}
