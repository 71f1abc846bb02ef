//! A fuzz target for each decoder that the project wrote. Each takes any bytes, and must neither panic nor hang.
//!
//! # How it works
//!
//! A target decodes its input and then uses the result as the product would: an effect is played, a frame is applied
//! and sampled, a model is posed. So it finds what a decoder wrongly accepts, as well as what crashes the decoder.
//!
//! ```text
//! seeds ─▶ target/corpus/TARGET ─libFuzzer mutates─▶ run ─panic or hang─▶ tests/fuzz/found/TARGET
//! ```
//!
//! `scripts/fuzz` runs the fuzzer. The crate's one test runs each target on its seeds, and on all that was ever found.
//! To add a target, write its two functions and list them in [`TARGETS`].

mod asset_files;
mod effect_files;
mod game_files;
#[path = "../../../engine/effects/tests/effects/game_samples.rs"]
mod game_samples;
mod materials;
mod network;
#[path = "../../../engine/effects/tests/effects/samples.rs"]
mod samples;
mod sampling;
mod scratch;

/// The fuzz target of one decoder.
pub struct Target {
    /// The name by which `scripts/fuzz` knows the target.
    pub name: &'static str,
    /// The function that decodes an input and uses the result. It returns whether the input was accepted.
    pub run: fn(&[u8]) -> bool,
    /// The function that makes valid inputs for the fuzzer to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// Every fuzz target.
pub static TARGETS: &[Target] = &[
    Target { name: "frames", run: network::frames, seeds: network::frame_seeds },
    Target { name: "events", run: network::events, seeds: network::event_seeds },
    Target { name: "views", run: network::views, seeds: network::view_seeds },
    Target { name: "graph", run: materials::graph, seeds: materials::graph_seeds },
    Target { name: "formula", run: materials::formula, seeds: materials::formula_seeds },
    Target { name: "json", run: network::json, seeds: network::json_seeds },
    Target { name: "url", run: network::url, seeds: network::url_seeds },
    Target { name: "effect", run: effect_files::toml, seeds: effect_files::toml_seeds },
    Target { name: "efkproj", run: effect_files::efkproj, seeds: effect_files::efkproj_seeds },
    Target { name: "efkefc", run: effect_files::efkefc, seeds: effect_files::efkefc_seeds },
    Target { name: "efkmodel", run: effect_files::efkmodel, seeds: effect_files::efkmodel_seeds },
    Target { name: "efkmat", run: effect_files::efkmat, seeds: effect_files::efkmat_seeds },
    Target { name: "libgdx", run: effect_files::libgdx, seeds: effect_files::libgdx_seeds },
    Target { name: "designer", run: effect_files::designer, seeds: effect_files::designer_seeds },
    Target { name: "prefab", run: game_files::prefab, seeds: game_files::prefab_seeds },
    Target { name: "unity-material", run: game_files::unity_material, seeds: game_files::unity_material_seeds },
    Target { name: "unity-shader", run: game_files::unity_shader, seeds: game_files::unity_shader_seeds },
    Target { name: "unity-mesh", run: game_files::unity_mesh, seeds: game_files::unity_mesh_seeds },
    Target { name: "scene", run: game_files::scene, seeds: game_files::scene_seeds },
    Target { name: "godot-binary", run: game_files::godot_binary, seeds: game_files::godot_binary_seeds },
    Target { name: "photoshop", run: game_files::photoshop, seeds: game_files::photoshop_seeds },
    Target { name: "texture", run: asset_files::texture, seeds: asset_files::texture_seeds },
    Target { name: "text", run: asset_files::text, seeds: asset_files::text_seeds },
    Target { name: "model", run: asset_files::model, seeds: asset_files::model_seeds },
    Target { name: "pack", run: asset_files::pack, seeds: asset_files::pack_seeds },
    Target { name: "recording", run: asset_files::recording, seeds: asset_files::recording_seeds },
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_target_accepts_its_seeds_and_survives_what_was_once_found() {
        for Target { name, run, seeds } in TARGETS {
            let seeds = seeds();
            assert!(!seeds.is_empty(), "{name} has no seed");
            for seed in seeds {
                assert!(run(&seed), "{name} refuses a seed");
            }

            // A target in which nothing was found has no folder.
            let Ok(found) = std::fs::read_dir(format!("{}/found/{name}", env!("CARGO_MANIFEST_DIR"))) else { continue };
            for entry in found {
                let file = entry.unwrap().path();
                println!("{}", file.display());
                run(&std::fs::read(file).unwrap());
            }
        }
    }
}
