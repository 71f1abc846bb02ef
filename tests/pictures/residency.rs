//! What a viewer keeps, when it lets go, and how much it loads in a frame.

use emberline_viewer::{Asset, Budgets, Category, Notice, PostPass, Usage};

use super::gltf::File;
use super::loading::*;
use super::*;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
/// A ceiling that nothing fits under. A zero would take the default.
const TINY: Usage = Usage { bytes: 1, entries: 1 };

/// `red`, `green` and `blue`. A texture that is not square is in no array.
fn squares(size: [u32; 2]) -> Shelf {
    Shelf::new().square("red", size, RED).square("green", size, GREEN).square("blue", size, BLUE)
}

fn keeping_nothing(budgets: &mut Budgets) {
    (budgets.decoded_textures, budgets.single_textures, budgets.unowned_array_bytes) = (TINY, TINY, 1);
}

/// An arm whose bytes differ from those of every other number.
fn arm(nth: usize, mut file: File) -> Vec<u8> {
    file.json["asset"]["generator"] = nth.to_string().into();
    file.json["nodes"][0]["scale"] = serde_json::json!([1.0 + nth as f64 / 1000.0, 1, 1]);
    file.glb()
}

#[test]
fn the_least_recently_used_unowned_texture_goes_first() {
    let room = |budgets: &mut Budgets| (budgets.decoded_textures, budgets.single_textures.entries) = (TINY, 2);
    let mut loader = Loader::new(squares([4, 2]).library(), budgets(room));
    let asked = ["red", "green", "red", "blue", "red", "green"].map(|name| {
        let asked = loader.spawn(1, name, 0.0).settle();
        loader.kill(1).settle();
        asked
    });
    assert_eq!(asked, [1, 1, 0, 1, 0, 1]);
    assert_eq!(
        (loader.usage(Category::SingleTextures).entries, loader.usage(Category::DecodedTextures).entries),
        (2, 0)
    );
}

#[test]
fn the_ledger_charges_a_texture_once_decoded_and_once_on_the_gpu_and_keeps_no_file() {
    let mut loader = Loader::of(&squares([64, 32]));
    loader.spawn(1, "red", 0.0).settle();
    let [decoded, resident, staged] =
        [Category::DecodedTextures, Category::SingleTextures, Category::Staging].map(|kind| loader.usage(kind).bytes);
    let with_mipmaps = 64 * 32 * 4 * 4 / 3;
    assert!(
        decoded.abs_diff(with_mipmaps) < 8 && resident.abs_diff(with_mipmaps) < 8 && staged == 0,
        "{decoded} {resident} {staged}"
    );
    assert_eq!(
        loader.renderer.memory_account().total_bytes(),
        decoded + resident + loader.usage(Category::Sorting).bytes
    );
}

#[test]
fn an_unusable_texture_is_reported_once_with_its_first_owner_and_not_asked_for_again_until_it_is_supplied() {
    let mut loader = Loader::of(&squares([4, 4]));
    let [hash] = loader.spawn(7, "red", 0.0).run(1).requests()[..] else { panic!() };
    loader.renderer.supply(hash, Err("it is missing".into()));
    assert_eq!((loader.spawn(8, "red", 4.0).settle(), loader.color(0.0, 0.0)), (0, BLACK));
    assert_eq!(loader.kill(7).kill(8).settle() + loader.spawn(9, "red", 0.0).settle(), 0);
    assert_eq!(
        loader.notices(),
        [Notice::AssetUnusable { asset: hash.to_string(), cause: "it is missing".into(), first_owner: 7 }]
    );
    loader.supply(hash);
    loader.settle();
    assert_eq!(loader.color(0.0, 0.0), RED);
}

#[test]
fn a_corrupt_oversized_or_wrongly_hashed_asset_gets_one_notice_and_the_rest_draws() {
    let (shelf, mut huge) = (squares([4, 4]), std::io::Cursor::new(Vec::new()));
    RgbaImage::new(emberline_proto::limits::TEXTURE_PIXELS_MAX + 1, 1)
        .write_to(&mut huge, image::ImageFormat::Png)
        .unwrap();
    let own = |content: &[u8]| Asset::decode(AssetHash::of(content), content);
    let faults = [
        (own(&huge.get_ref()[..20]), "unusable"),
        (own(b"glTF and then nonsense"), ""),
        (own(huge.get_ref()), "limit"),
        (own(&vec![0; emberline_proto::limits::ASSET_BYTES_MAX + 1]), "the limit is"),
        (Asset::decode(AssetHash::of(b"other"), huge.get_ref()), "does not have its hash"),
        (own(&File::arm().glb()), "it is a model"),
    ];
    for (answer, cause) in faults {
        let mut loader = Loader::of(&shelf);
        let [hash] = loader.spawn(1, "red", 0.0).run(1).requests()[..] else { panic!() };
        loader.renderer.supply(hash, answer);
        loader.spawn(2, "green", 4.0).spawn(3, "red", -4.0).settle();
        assert_eq!([0.0, 4.0].map(|x| loader.color(x, 0.0)), [BLACK, GREEN]);
        let notices = loader.run(5).notices();
        assert!(matches!(&notices[..], [notice] if notice.to_string().contains(cause)), "{cause}: {notices:?}");
    }
}

#[test]
fn each_owner_has_its_own_lease_and_pressure_never_takes_what_is_owned() {
    let mut loader = Loader::new(squares([4, 4]).library(), budgets(keeping_nothing));
    loader.spawn(1, "red", 0.0).spawn(2, "red", 4.0).spawn(3, "green", -4.0).settle();
    assert_eq!((loader.kill(1).settle(), loader.color(4.0, 0.0), loader.color(-4.0, 0.0)), (0, RED, GREEN));
    loader.kill(2).settle();
    // Blue takes the layer that red had, and red must not find it there.
    loader.spawn(4, "blue", 4.0).settle();
    assert_eq!([0.0, 4.0].map(|x| loader.spawn(0, "red", 0.0).run(1).color(x, 0.0)), [BLACK, BLUE]);
    assert_eq!((loader.settle(), loader.color(0.0, 0.0)), (1, RED));
}

#[test]
fn a_successor_takes_its_lease_before_the_last_owner_lets_go() {
    let mut loader = Loader::new(squares([4, 4]).library(), budgets(keeping_nothing));
    loader.spawn(1, "red", 0.0).settle();
    for id in 1..5 {
        loader.kill(id).spawn(id + 1, "red", 0.0).run(1);
        assert_eq!((loader.color(0.0, 0.0), loader.renderer.work().upload_bytes, loader.requests()), (RED, 0, vec![]));
    }
}

#[test]
fn what_arrives_after_its_owner_left_is_uploaded_only_for_a_new_one_and_only_once() {
    let mut loader = Loader::of(&squares([4, 2]));
    let [hash] = loader.spawn(1, "red", 0.0).run(1).requests()[..] else { panic!() };
    loader.kill(1).run(1).supply(hash);
    loader.settle();
    assert_eq!([Category::DecodedTextures, Category::SingleTextures].map(|kind| loader.usage(kind).entries), [1, 0]);
    assert_eq!((loader.spawn(2, "red", 0.0).spawn(3, "red", 4.0).settle(), loader.color(4.0, 0.0)), (0, RED));
    assert_eq!(loader.usage(Category::SingleTextures).entries, 1);
}

#[test]
fn an_upload_that_ends_after_its_owner_left_can_be_evicted() {
    let slow = |budgets: &mut Budgets| {
        keeping_nothing(budgets);
        budgets.pace.upload_bytes = 4096;
    };
    let mut loader = Loader::new(squares([64, 32]).library(), budgets(slow));
    let [hash] = loader.spawn(1, "red", 0.0).run(1).requests()[..] else { panic!() };
    loader.supply(hash);
    assert_eq!(loader.run(1).usage(Category::Staging).entries, 1);
    assert!(loader.kill(1).run(1).renderer.work().upload_bytes <= 1024, "three quarters are kept for what is needed");
    loader.settle();
    assert_eq!(loader.usage(Category::SingleTextures), Usage::default());
}

#[test]
fn no_frame_waits_for_a_pipeline_or_passes_its_share_of_a_texture_which_shows_only_when_it_is_whole() {
    // No pipeline for this is built beforehand.
    let draw = "draw = { texture = 'red.png', blend = 'alpha_key', depth_test = false, unlit = true }";
    let shelf = squares([512, 256])
        .effect("red", &format!("[[emitter]]\nemit.burst = 1\nbirth = {{ life = 60, size = 1 }}\n{draw}"));
    let mut loader = Loader::new(shelf.library(), budgets(|budgets| budgets.pace.upload_bytes = 100_000));
    let [hash] = loader.spawn(1, "red", 0.0).run(1).requests()[..] else { panic!() };
    loader.supply(hash);
    let mut uploads = Vec::new();
    while !loader.renderer.is_ready() {
        assert_eq!(loader.color(0.0, 0.0), BLACK);
        let work = loader.run(0).renderer.work();
        assert_eq!(work.pipelines_built, 0);
        uploads.extend(Some(work.upload_bytes).filter(|&bytes| bytes > 0));
    }
    assert_eq!(loader.color(0.0, 0.0), RED);
    assert!(uploads.iter().all(|&bytes| bytes <= 100_000), "{uploads:?}");
    assert_eq!(uploads.iter().sum::<u64>(), loader.usage(Category::DecodedTextures).bytes, "nothing goes twice");

    loader.renderer = Renderer::new(&GPU, Offscreen::FORMAT, Path::Lane);
    loader.renderer.load_assets(&loader.replica, |hash| loader.library.asset(hash)).unwrap();
    assert_eq!(loader.run(0).renderer.work().pipelines_built, 1, "only a renderer that is not paced waits");
}

#[test]
fn loads_and_placements_past_a_frames_share_resume_in_the_next() {
    let few = |budgets: &mut Budgets| (budgets.pace.loads, budgets.pace.entity_operations) = (2, 3);
    let mut loader = Loader::new(squares([4, 4]).file("arm.glb", File::arm().glb()).library(), budgets(few));
    (1..=7).for_each(|id| _ = loader.place(id, "arm.glb", 0.0));
    ["red", "green", "blue"].into_iter().for_each(|name| _ = loader.spawn(0, name, 0.0));
    loader.run(1).requests().into_iter().for_each(|hash| loader.supply(hash));
    let work: Vec<_> = (0..6).map(|_| loader.run(0).renderer.work()).collect();
    let counts =
        |of: fn(&emberline_viewer::Work) -> u64| work.iter().map(of).filter(|&count| count > 0).collect::<Vec<_>>();
    assert_eq!((counts(|work| work.loads), counts(|work| work.entity_operations)), (vec![2, 2], vec![3, 3, 1]));
}

#[test]
fn what_is_evicted_stays_charged_until_a_later_frame_retires_it() {
    let mut loader = Loader::new(squares([4, 2]).library(), budgets(keeping_nothing));
    loader.spawn(1, "red", 0.0).settle();
    loader.kill(1).run(1);
    assert_eq!((loader.usage(Category::SingleTextures).entries, loader.renderer.work().retirements), (1, 0));
    loader.run(1);
    assert_eq!((loader.usage(Category::SingleTextures).entries, loader.renderer.work().retirements), (0, 1));
}

#[test]
fn models_share_buffers_whose_ranges_are_reused_so_churn_levels_off() {
    let shelf = (0..40).fold(Shelf::new(), |shelf, nth| shelf.file(&format!("{nth}.glb"), arm(nth, File::arm())));
    let mut loader = Loader::new(shelf.library(), budgets(|budgets| budgets.gpu_meshes.entries = 2));
    let used: Vec<_> = (0..40)
        .map(|nth| {
            loader.place(1, &format!("{nth}.glb"), 0.0).settle();
            assert_eq!(loader.color(0.3, 0.3), WHITE);
            (loader.usage(Category::GpuMeshes), loader.usage(Category::TextureArrays))
        })
        .collect();
    assert!(used[0].0.entries == 1 && used[8..].iter().all(|usage| *usage == used[8]), "{used:?}");
}

#[test]
fn after_a_run_past_every_ceiling_teardown_leaves_each_category_at_zero() {
    let mut shelf = Shelf::new().effect("smoke", "[[emitter]]\nemit.burst = 50\nbirth.life = 60\ndraw.soft = 1");
    for nth in 0..6 {
        shelf =
            shelf.square(&format!("single{nth}"), [8, 4], [nth; 3]).square(&format!("layer{nth}"), [8, 8], [nth; 3]);
        shelf = shelf.file(&format!("{nth}.glb"), arm(nth.into(), File::lifting()));
    }
    let cramped = budgets(|budgets| {
        let two = Usage { bytes: 2000, entries: 2 };
        (budgets.cpu_meshes, budgets.staging, budgets.decoded_textures, budgets.single_textures, budgets.animations) =
            (two, two, two, two, two);
        (budgets.gpu_meshes.entries, budgets.array_bytes, budgets.unowned_array_bytes) = (1, 2000, 400);
        (budgets.sorting_bytes, budgets.canvas, budgets.pace.upload_bytes) = (60_000, [8, 8], 4096);
    });
    let mut loader = Loader::new(shelf.library(), cramped);
    loader.renderer = Renderer::paced(&GPU, Offscreen::FORMAT, Path::Lane, cramped);
    loader.renderer.set_chain(vec![PostPass::BLOOM]);
    let mut peaks = [0; Category::ALL.len()];
    for round in 0..18 {
        let (id, nth) = (10 * round + 1, round % 6);
        loader.spawn(id, &format!("single{nth}"), 0.0).spawn(id + 1, &format!("layer{nth}"), 0.0).place(
            id + 2,
            &format!("{nth}.glb"),
            0.0,
        );
        loader.spawn(0, "smoke", 0.0).run(1).requests().into_iter().for_each(|hash| loader.supply(hash));
        for settled in [false, true] {
            std::iter::zip(&mut peaks, Category::ALL)
                .for_each(|(peak, &kind)| *peak = loader.usage(kind).bytes.max(*peak));
            if !settled && round < 17 {
                loader.settle();
            }
        }
        (id..id + 3).filter(|_| round % 6 != 5).for_each(|id| _ = loader.kill(id));
    }
    assert!(!peaks.contains(&0), "{peaks:?}");
    loader.spawn(0, "single0", 0.0).run(1).requests().into_iter().for_each(|hash| loader.supply(hash));
    assert!(loader.renderer.wants_frame(), "an arrival is still waiting");
    loader.renderer.shut_down().unwrap();
    assert_eq!(
        Category::ALL.iter().map(|&kind| loader.usage(kind)).collect::<Vec<_>>(),
        [Usage::default(); Category::ALL.len()]
    );
}
