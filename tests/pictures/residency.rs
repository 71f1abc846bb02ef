//! What a viewer keeps, when it lets go, and how much it loads for one picture.

use emberline_proto::AssetHash;
use emberline_proto::limits::{ASSET_BYTES_MAX, TEXTURE_PIXELS_MAX};
use emberline_viewer::{Asset, Budgets, Category, Notice, Offscreen, Path, PostPass, Renderer, Usage};
use image::RgbaImage;
use serde_json::json;

use crate::fixture::{BLACK, BLUE, GPU, GREEN, LibraryFolder, PacedViewer, RED, WHITE, png_file, untimed_budgets};
use crate::gltf::File;

/// A ceiling that nothing fits under. A zero would take the default.
const TINY: Usage = Usage { bytes: 1, entries: 1 };

/// The size of a texture that goes into an array, because it is square.
const ARRAY_TEXTURE: [u32; 2] = [4, 4];
/// The size of a texture that stays on its own.
const SINGLE_TEXTURE: [u32; 2] = [4, 2];

/// The effects `red`, `green` and `blue`, each with its own texture of a size.
fn squares(texture_size: [u32; 2]) -> LibraryFolder {
    LibraryFolder::new().with_square("red", texture_size, RED).with_square("green", texture_size, GREEN).with_square(
        "blue",
        texture_size,
        BLUE,
    )
}

/// Budgets under which a texture is evicted as soon as nothing owns it.
fn budgets_that_keep_nothing() -> Budgets {
    let mut budgets = untimed_budgets();
    budgets.decoded_textures = TINY;
    budgets.single_textures = TINY;
    budgets.unowned_array_bytes = 1;
    budgets
}

/// A copy of a model whose bytes differ from those of each other variant.
fn variant_of(mut model: File, variant: usize) -> Vec<u8> {
    model.json["asset"]["generator"] = variant.to_string().into();
    model.json["nodes"][0]["scale"] = json!([1.0 + variant as f64 / 1000.0, 1, 1]);
    model.glb()
}

#[test]
fn the_least_recently_used_unowned_texture_goes_first() {
    let mut budgets = untimed_budgets();
    budgets.decoded_textures = TINY;
    budgets.single_textures.entries = 2;
    let mut viewer = PacedViewer::new(squares(SINGLE_TEXTURE).load(), budgets);

    // Blue evicts green, since red was used after it.
    let steps = [("red", 1), ("green", 1), ("red", 0), ("blue", 1), ("red", 0), ("green", 1)];
    for (step, (effect, expected_requests)) in steps.into_iter().enumerate() {
        viewer.spawn(1, effect, 0.0);
        assert_eq!(viewer.settle(), expected_requests, "step {step}");
        viewer.kill(1);
        viewer.settle();
    }

    assert_eq!(viewer.usage(Category::SingleTextures).entries, 2);
    assert_eq!(viewer.usage(Category::DecodedTextures).entries, 0);
}

#[test]
fn the_memory_account_charges_a_texture_once_decoded_and_once_on_the_gpu_and_keeps_no_file() {
    let mut viewer = PacedViewer::of(&squares([64, 32]));

    viewer.spawn(1, "red", 0.0);
    viewer.settle();

    // A texel is 4 bytes, and mipmaps add a third.
    let expected_bytes = 64 * 32 * 4 * 4 / 3;
    let decoded_bytes = viewer.usage(Category::DecodedTextures).bytes;
    let gpu_bytes = viewer.usage(Category::SingleTextures).bytes;
    assert!(decoded_bytes.abs_diff(expected_bytes) < 8, "{decoded_bytes}");
    assert!(gpu_bytes.abs_diff(expected_bytes) < 8, "{gpu_bytes}");
    assert_eq!(viewer.usage(Category::Staging).bytes, 0);
    let sorting_bytes = viewer.usage(Category::Sorting).bytes;
    assert_eq!(viewer.renderer.memory_account().total_bytes(), decoded_bytes + gpu_bytes + sorting_bytes);
}

#[test]
fn an_unusable_texture_is_reported_once_with_its_first_owner_and_not_asked_for_again_until_it_is_supplied() {
    let mut viewer = PacedViewer::of(&squares(ARRAY_TEXTURE));
    viewer.spawn(7, "red", 0.0);
    let hash = viewer.run_and_take_request();
    viewer.renderer.supply(hash, Err("it is missing".into()));

    // Neither a second owner asks again, nor one that comes after all have left.
    viewer.spawn(8, "red", 4.0);
    assert_eq!(viewer.settle(), 0);
    assert_eq!(viewer.color(0.0, 0.0), BLACK);
    viewer.kill(7);
    viewer.kill(8);
    assert_eq!(viewer.settle(), 0);
    viewer.spawn(9, "red", 0.0);
    assert_eq!(viewer.settle(), 0);
    let notice = Notice::AssetUnusable { asset: hash.to_string(), cause: "it is missing".into(), first_owner: 7 };
    assert_eq!(viewer.take_notices(), [notice]);

    viewer.supply(hash);
    viewer.settle();
    assert_eq!(viewer.color(0.0, 0.0), RED);
}

#[test]
fn a_corrupt_oversized_or_wrongly_hashed_asset_gets_one_notice_and_the_rest_draws() {
    let folder = squares(ARRAY_TEXTURE);
    let too_wide = png_file(&RgbaImage::new(TEXTURE_PIXELS_MAX + 1, 1));
    let decode = |file: &[u8]| Asset::decode(AssetHash::of(file), file);
    let bad_answers = [
        (decode(&too_wide[..20]), "unusable"),
        (decode(b"glTF and then nonsense"), ""),
        (decode(&too_wide), "limit"),
        (decode(&vec![0; ASSET_BYTES_MAX + 1]), "the limit is"),
        (Asset::decode(AssetHash::of(b"other"), &too_wide), "does not have its hash"),
        (decode(&File::arm().glb()), "it is a model"),
    ];

    for (answer, cause) in bad_answers {
        let mut viewer = PacedViewer::of(&folder);
        viewer.spawn(1, "red", 0.0);
        let hash = viewer.run_and_take_request();

        viewer.renderer.supply(hash, answer);
        viewer.spawn(2, "green", 4.0);
        viewer.spawn(3, "red", -4.0);
        viewer.settle();

        assert_eq!(viewer.color(0.0, 0.0), BLACK);
        assert_eq!(viewer.color(4.0, 0.0), GREEN);
        viewer.run(5);
        let notices = viewer.take_notices();
        assert_eq!(notices.len(), 1, "{cause}: {notices:?}");
        assert!(notices[0].to_string().contains(cause), "{cause}: {notices:?}");
    }
}

#[test]
fn each_owner_has_its_own_lease_and_pressure_never_takes_what_is_owned() {
    let mut viewer = PacedViewer::new(squares(ARRAY_TEXTURE).load(), budgets_that_keep_nothing());
    viewer.spawn(1, "red", 0.0);
    viewer.spawn(2, "red", 4.0);
    viewer.spawn(3, "green", -4.0);
    viewer.settle();

    viewer.kill(1);
    assert_eq!(viewer.settle(), 0);
    assert_eq!(viewer.color(4.0, 0.0), RED);
    assert_eq!(viewer.color(-4.0, 0.0), GREEN);

    // Blue takes the layer that red had, and red must not find it there.
    viewer.kill(2);
    viewer.settle();
    viewer.spawn(4, "blue", 4.0);
    viewer.settle();
    for (x, expected) in [(0.0, BLACK), (4.0, BLUE)] {
        viewer.spawn(0, "red", 0.0);
        viewer.run(1);
        assert_eq!(viewer.color(x, 0.0), expected);
    }
    assert_eq!(viewer.settle(), 1);
    assert_eq!(viewer.color(0.0, 0.0), RED);
}

#[test]
fn a_successor_takes_its_lease_before_the_last_owner_lets_go() {
    let mut viewer = PacedViewer::new(squares(ARRAY_TEXTURE).load(), budgets_that_keep_nothing());
    viewer.spawn(1, "red", 0.0);
    viewer.settle();

    for id in 1..5 {
        viewer.kill(id);
        viewer.spawn(id + 1, "red", 0.0);

        assert_eq!(viewer.run_and_take_requests(), []);
        assert_eq!(viewer.color(0.0, 0.0), RED);
        assert_eq!(viewer.work().upload_bytes, 0);
    }
}

#[test]
fn what_arrives_after_its_owner_left_is_uploaded_only_for_a_new_one_and_only_once() {
    let mut viewer = PacedViewer::of(&squares(SINGLE_TEXTURE));
    viewer.spawn(1, "red", 0.0);
    let hash = viewer.run_and_take_request();
    viewer.kill(1);
    viewer.run(1);

    viewer.supply(hash);
    viewer.settle();
    assert_eq!(viewer.usage(Category::DecodedTextures).entries, 1);
    assert_eq!(viewer.usage(Category::SingleTextures).entries, 0);

    viewer.spawn(2, "red", 0.0);
    viewer.spawn(3, "red", 4.0);
    assert_eq!(viewer.settle(), 0);
    assert_eq!(viewer.color(4.0, 0.0), RED);
    assert_eq!(viewer.usage(Category::SingleTextures).entries, 1);
}

#[test]
fn an_upload_that_ends_after_its_owner_left_can_be_evicted() {
    // The texture is about 11 KB, so its upload takes several pictures.
    let mut budgets = budgets_that_keep_nothing();
    budgets.pace.upload_bytes = 4096;
    let mut viewer = PacedViewer::new(squares([64, 32]).load(), budgets);
    viewer.spawn(1, "red", 0.0);
    let hash = viewer.run_and_take_request();
    viewer.supply(hash);
    viewer.run(1);
    assert_eq!(viewer.usage(Category::Staging).entries, 1);

    viewer.kill(1);
    viewer.run(1);

    assert!(viewer.work().upload_bytes <= 1024, "three quarters are kept for what is needed");
    viewer.settle();
    assert_eq!(viewer.usage(Category::SingleTextures), Usage::default());
}

#[test]
fn no_frame_waits_for_a_pipeline_or_passes_its_share_of_a_texture_which_shows_only_when_it_is_whole() {
    const UPLOAD_BYTES_MAX: u64 = 100_000;
    // No pipeline for this material is built beforehand.
    let unusual_red = "[[emitter]]
        emit.burst = 1
        birth = { life = 60, size = 1 }
        draw = { texture = 'red.png', blend = 'alpha_key', depth_test = false, unlit = true }";
    let mut budgets = untimed_budgets();
    budgets.pace.upload_bytes = UPLOAD_BYTES_MAX;
    let mut viewer = PacedViewer::new(squares([512, 256]).with_effect("red", unusual_red).load(), budgets);
    viewer.spawn(1, "red", 0.0);
    let hash = viewer.run_and_take_request();
    viewer.supply(hash);

    let mut uploaded_bytes = 0;
    while !viewer.renderer.is_ready() {
        assert_eq!(viewer.color(0.0, 0.0), BLACK);
        viewer.draw();
        let work = viewer.work();
        assert_eq!(work.pipelines_built, 0);
        assert!(work.upload_bytes <= UPLOAD_BYTES_MAX, "{}", work.upload_bytes);
        uploaded_bytes += work.upload_bytes;
    }
    assert_eq!(viewer.color(0.0, 0.0), RED);
    assert_eq!(uploaded_bytes, viewer.usage(Category::DecodedTextures).bytes, "nothing goes twice");

    viewer.renderer = Renderer::new(&GPU, Offscreen::FORMAT, Path::Lane);
    viewer.renderer.load_assets(&viewer.replica, |hash| viewer.library.asset(hash)).unwrap();
    viewer.draw();
    assert_eq!(viewer.work().pipelines_built, 1, "only a renderer that is not paced waits");
}

#[test]
fn loads_and_placements_past_a_frames_share_resume_in_the_next() {
    let mut budgets = untimed_budgets();
    budgets.pace.loads = 2;
    budgets.pace.entity_operations = 3;
    let mut viewer = PacedViewer::new(squares(ARRAY_TEXTURE).with_file("arm.glb", File::arm().glb()).load(), budgets);
    for id in 1..=7 {
        viewer.place(id, "arm.glb", 0.0);
    }
    for effect in ["red", "green", "blue"] {
        viewer.spawn(0, effect, 0.0);
    }
    viewer.run_and_supply();

    let mut loads = Vec::new();
    let mut placements = Vec::new();
    for _ in 0..6 {
        viewer.draw();
        loads.push(viewer.work().loads);
        placements.push(viewer.work().entity_operations);
    }

    // There are four assets to load, and seven arms to place.
    loads.retain(|&count| count > 0);
    placements.retain(|&count| count > 0);
    assert_eq!(loads, [2, 2]);
    assert_eq!(placements, [3, 3, 1]);
}

#[test]
fn what_is_evicted_stays_charged_until_a_later_frame_retires_it() {
    let mut viewer = PacedViewer::new(squares(SINGLE_TEXTURE).load(), budgets_that_keep_nothing());
    viewer.spawn(1, "red", 0.0);
    viewer.settle();

    viewer.kill(1);
    viewer.run(1);
    assert_eq!(viewer.usage(Category::SingleTextures).entries, 1);
    assert_eq!(viewer.work().retirements, 0);

    viewer.run(1);
    assert_eq!(viewer.usage(Category::SingleTextures).entries, 0);
    assert_eq!(viewer.work().retirements, 1);
}

#[test]
fn models_share_buffers_whose_ranges_are_reused_so_churn_levels_off() {
    const MODELS: usize = 40;
    const MODELS_TO_LEVEL_OFF: usize = 8;
    let mut folder = LibraryFolder::new();
    for variant in 0..MODELS {
        folder = folder.with_file(&format!("{variant}.glb"), variant_of(File::arm(), variant));
    }
    let mut budgets = untimed_budgets();
    budgets.gpu_meshes.entries = 2;
    let mut viewer = PacedViewer::new(folder.load(), budgets);

    let mut mesh_usage = Vec::new();
    let mut texture_usage = Vec::new();
    for variant in 0..MODELS {
        viewer.place(1, &format!("{variant}.glb"), 0.0);
        viewer.settle();
        assert_eq!(viewer.color(0.3, 0.3), WHITE);
        mesh_usage.push(viewer.usage(Category::GpuMeshes));
        texture_usage.push(viewer.usage(Category::TextureArrays));
    }

    assert_eq!(mesh_usage[0].entries, 1);
    for usage in [mesh_usage, texture_usage] {
        let level = &usage[MODELS_TO_LEVEL_OFF..];
        assert!(level.iter().all(|later| *later == level[0]), "{usage:?}");
    }
}

/// Budgets that a few small textures and models overrun in every category.
fn cramped_budgets() -> Budgets {
    let two_small_entries = Usage { bytes: 2000, entries: 2 };
    let mut budgets = untimed_budgets();
    budgets.cpu_meshes = two_small_entries;
    budgets.staging = two_small_entries;
    budgets.decoded_textures = two_small_entries;
    budgets.single_textures = two_small_entries;
    budgets.animations = two_small_entries;
    budgets.gpu_meshes.entries = 1;
    budgets.array_bytes = 2000;
    budgets.unowned_array_bytes = 400;
    budgets.sorting_bytes = 60_000;
    budgets.canvas = [8, 8];
    budgets.pace.upload_bytes = 4096;
    budgets
}

/// Raises each category's peak to its present bytes.
fn note_peaks(viewer: &PacedViewer, peak_bytes: &mut [u64]) {
    for (peak, &category) in peak_bytes.iter_mut().zip(Category::ALL) {
        *peak = viewer.usage(category).bytes.max(*peak);
    }
}

#[test]
fn after_a_run_past_every_ceiling_teardown_leaves_each_category_at_zero() {
    const VARIANTS: u8 = 6;
    const ROUNDS: u8 = 3 * VARIANTS;
    let soft_smoke = "[[emitter]]\nemit.burst = 50\nbirth.life = 60\ndraw.soft = 1";
    let mut folder = LibraryFolder::new().with_effect("smoke", soft_smoke);
    for variant in 0..VARIANTS {
        folder = folder
            .with_square(&format!("single{variant}"), [8, 4], [variant; 3])
            .with_square(&format!("layer{variant}"), [8, 8], [variant; 3])
            .with_file(&format!("{variant}.glb"), variant_of(File::lifting(), variant.into()));
    }
    let mut viewer = PacedViewer::new(folder.load(), cramped_budgets());
    viewer.renderer = Renderer::paced(&GPU, Offscreen::FORMAT, Path::Lane, cramped_budgets());
    viewer.renderer.set_chain(vec![PostPass::BLOOM]);

    let mut peak_bytes = [0; Category::ALL.len()];
    for round in 0..ROUNDS {
        let variant = round % VARIANTS;
        let first_id = 10 * u64::from(round) + 1;
        viewer.spawn(first_id, &format!("single{variant}"), 0.0);
        viewer.spawn(first_id + 1, &format!("layer{variant}"), 0.0);
        viewer.place(first_id + 2, &format!("{variant}.glb"), 0.0);
        viewer.spawn(0, "smoke", 0.0);
        viewer.run_and_supply();
        note_peaks(&viewer, &mut peak_bytes);
        // The last round is left in the middle of its loads, and the last variant's instances are left playing.
        if round != ROUNDS - 1 {
            viewer.settle();
            note_peaks(&viewer, &mut peak_bytes);
        }
        if variant != VARIANTS - 1 {
            for id in first_id..first_id + 3 {
                viewer.kill(id);
            }
        }
    }
    assert!(!peak_bytes.contains(&0), "{peak_bytes:?}");
    viewer.spawn(0, "single0", 0.0);
    viewer.run_and_supply();
    assert!(viewer.renderer.wants_frame(), "an arrival is still waiting");

    viewer.renderer.shut_down().unwrap();

    for &category in Category::ALL {
        assert_eq!(viewer.usage(category), Usage::default(), "{category:?}");
    }
}
