//! The post chain, and its refusal on a limited back end.

use emberline_lane::Blend;
use emberline_proto::v1::{Event, Model, Owner, Spawn};
use emberline_viewer::{Category, Lacks, Notice, Offscreen, Path, PostPass, Probes, Renderer, Usage};
use glam::{DVec3, Vec4};
use image::RgbaImage;
use serde_json::json;

use crate::fixture::{
    CAMERA, GPU, LaneCanvas, LibraryFolder, PacedViewer, assert_color, begin_white, commit_quad, commit_wall, in_view,
    on_black, scene_on, untimed_budgets,
};
use crate::gltf::File;

/// The usual background here, which is level 153 of 255.
const GREY: Vec4 = Vec4::new(0.6, 0.6, 0.6, 1.0);
/// A back end whose chain cannot hold the background, so that blends that filter it turn the chain off.
const LIMITED: Lacks = Lacks { background: true, half_floats: false };
const BRIGHTER: PostPass = PostPass::ToneMap { exposure: 2.0 };

/// Decodes an sRGB level to linear light, by the standard's formula.
fn linear(level: u8) -> f64 {
    let encoded = f64::from(level) / 255.0;
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

fn canvas_with_chain(size: [u32; 2], chain: &[PostPass]) -> LaneCanvas {
    let mut canvas = LaneCanvas::with_size(size);
    canvas.renderer.set_chain(chain.into());
    canvas
}

/// Draws a white square, an eighth of the picture's height across, in the middle of a dim picture.
fn paint_spotlight(mut canvas: LaneCanvas) -> RgbaImage {
    let corners = [[-0.125, 0.125], [0.125, 0.125], [0.125, -0.125], [-0.125, -0.125]];
    let dim = Vec4::new(0.1, 0.1, 0.1, 1.0);
    canvas.paint(&scene_on(dim), |lane| commit_quad(begin_white(lane), corners, 8.0, Vec4::ONE));
    canvas.picture()
}

/// Draws a half-grey wall with a blend over [`GREY`], and returns a pixel.
fn paint_veil(canvas: &mut LaneCanvas, blend: Blend) -> Vec4 {
    let half_grey = Vec4::new(0.5, 0.5, 0.5, 1.0);
    canvas.paint(&scene_on(GREY), |lane| commit_wall(begin_white(lane).blend(blend), 2.0, half_grey))
}

/// Whether the last picture went through the chain.
fn ran_chain(canvas: &LaneCanvas) -> bool {
    canvas.renderer.work().post_processed
}

fn target_usage(canvas: &LaneCanvas) -> Usage {
    canvas.renderer.memory_account().usage(Category::Targets)
}

#[test]
fn bloom_leaves_a_uniform_image_unchanged_at_any_size() {
    for size in [[8, 8], [3, 5], [333, 187]] {
        let mut canvas = canvas_with_chain(size, &[PostPass::Bloom { intensity: 1.0, radius: 2.0 }]);
        for color in [[0, 0, 0, 255], [3, 128, 201, 255], [255; 4]] {
            canvas.paint_empty(&scene_on(Vec4::from(color.map(f32::from)) / 255.0));

            assert!(ran_chain(&canvas));
            assert!(canvas.picture().pixels().all(|pixel| pixel.0 == color), "{size:?} {color:?}");
        }
    }
}

#[test]
fn bloom_spreads_light_with_no_threshold_and_conserves_the_total_within_one_percent() {
    let total_light = |picture: &RgbaImage| picture.pixels().map(|pixel| linear(pixel[0])).sum::<f64>();
    let cases = [
        ([512, 512], PostPass::BLOOM),
        ([640, 360], PostPass::BLOOM),
        ([512, 512], PostPass::Bloom { intensity: 0.5, radius: 1.0 }),
    ];
    for (size, bloom) in cases {
        let plain = paint_spotlight(canvas_with_chain(size, &[]));
        let bloomed = paint_spotlight(canvas_with_chain(size, &[bloom]));

        let ratio = total_light(&bloomed) / total_light(&plain);
        assert!((ratio - 1.0).abs() < 0.01, "{size:?} {bloom:?}: {ratio}");
        // This pixel is four to the right of the square's edge.
        let [width, height] = size;
        let beside = (width / 2 + height / 16 + 4, height / 2);
        assert_eq!(plain[beside][0], plain[(0, 0)][0]);
        assert!(bloomed[beside][0] > plain[beside][0] + 8);
    }
}

#[test]
fn passes_run_in_order_on_linear_light_and_the_list_survives_a_restart() {
    let mut canvas = canvas_with_chain([8, 8], &[PostPass::ToneMap { exposure: 0.25 }]);
    let dimmed = canvas.paint_empty(&scene_on(GREY));
    let share_of_light = linear((dimmed.x * 255.0).round() as u8) / linear(153);
    assert!((share_of_light - 0.25).abs() < 0.01, "{dimmed}");

    canvas.renderer.restart(&GPU, Offscreen::FORMAT);
    assert!(canvas.renderer.wants_frame());
    assert_eq!(canvas.paint_empty(&scene_on(GREY)), dimmed);

    let mut corner_after = |chain: [PostPass; 2]| {
        canvas.renderer.set_chain(chain.into());
        assert!(canvas.renderer.wants_frame());
        canvas.paint_empty(&scene_on(GREY));
        canvas.picture()[(0, 0)][0]
    };
    // A high exposure makes up for a vignette before it, but not for one after it.
    let vignette = PostPass::Vignette { strength: 0.9 };
    let overexposure = PostPass::ToneMap { exposure: 16.0 };
    let vignette_first = corner_after([vignette, overexposure]);
    let vignette_last = corner_after([overexposure, vignette]);
    assert!(vignette_first > vignette_last + 20, "{vignette_first} {vignette_last}");
}

#[test]
fn an_additive_stack_saturates_alike_with_and_without_a_chain() {
    let paint_stack = |chain: &[PostPass]| {
        canvas_with_chain([8, 8], chain).paint(&on_black(CAMERA), |lane| {
            for _ in 0..4 {
                commit_wall(begin_white(lane).blend(Blend::Add), 3.0, Vec4::new(0.6, 0.2, 0.04, 1.0));
            }
            commit_wall(begin_white(lane), 2.0, Vec4::new(0.0, 0.0, 0.0, 0.5));
        })
    };

    let plain = paint_stack(&[]);
    let chained = paint_stack(&[PostPass::Bloom { intensity: 0.0, radius: 1.0 }]);

    // The four walls add up to (2.4, 0.8, 0.16), which is clamped and then halved.
    assert_color(plain, Vec4::new(0.5, 0.4, 0.08, 1.0), "clamped before it is covered");
    assert_eq!(plain, chained);
}

#[test]
fn an_empty_chain_has_no_pass_or_target_and_a_long_one_has_two_of_half_floats() {
    let mut canvas = canvas_with_chain([64, 64], &[BRIGHTER; 5]);
    assert_eq!(target_usage(&canvas), Usage::default(), "nothing is allocated before a pass draws");

    // The scene's target has 4 bytes a pixel, and each of the two of half floats has 8.
    paint_veil(&mut canvas, Blend::Alpha);
    assert_eq!(target_usage(&canvas).bytes, 64 * 64 * (4 + 2 * 8));

    canvas.renderer.set_chain(Vec::new());
    paint_veil(&mut canvas, Blend::Alpha);
    assert_eq!(target_usage(&canvas), Usage::default());
    assert_eq!(canvas.renderer.work().passes, 1);
}

#[test]
fn frames_are_whole_without_the_chain_while_it_compiles_without_half_floats_and_under_a_probe() {
    let unprocessed = [100; 3];
    let mut viewer = PacedViewer::of(&LibraryFolder::new().with_square("grey", [4, 4], unprocessed));
    viewer.spawn(1, "grey", 0.0);
    viewer.settle();

    viewer.renderer.set_chain(vec![BRIGHTER]);
    viewer.draw();
    assert_eq!(viewer.color(0.0, 0.0), unprocessed);
    assert!(!viewer.work().post_processed);
    assert!(viewer.renderer.wants_frame(), "such a frame is never held");
    viewer.settle();
    assert!(viewer.color(0.0, 0.0)[0] > 120);

    viewer.renderer.set_probes(Probes { no_depth: true, ..Probes::default() });
    viewer.settle();
    assert_eq!(viewer.color(0.0, 0.0), unprocessed);

    // Two pictures give one notice.
    viewer.renderer.set_probes(Probes::default());
    viewer.renderer.pretend(Lacks { half_floats: true, background: false });
    viewer.run(1);
    viewer.run(1);
    assert_eq!(viewer.color(0.0, 0.0), unprocessed);
    assert_eq!(viewer.take_notices(), [Notice::PostUnavailable]);
}

#[test]
fn only_the_four_filtering_blends_are_refused_and_only_on_a_limited_back_end() {
    for blend in Blend::ALL {
        let without_chain = paint_veil(&mut LaneCanvas::new(), blend);
        let mut canvas = canvas_with_chain([8, 8], &[BRIGHTER]);
        paint_veil(&mut canvas, blend);
        assert!(ran_chain(&canvas), "{blend:?}");
        assert_eq!(canvas.renderer.take_notices(), []);

        canvas.renderer.pretend(LIMITED);
        let pixel = paint_veil(&mut canvas, blend);

        let notices = canvas.renderer.take_notices();
        if matches!(blend, Blend::Multiply | Blend::Subtract | Blend::Minus | Blend::Mod2x) {
            assert!(!ran_chain(&canvas), "{blend:?}");
            assert_eq!(pixel, without_chain, "{blend:?}");
            assert_eq!(notices, [Notice::EffectsRefusedBlending { blend }]);
        } else {
            assert!(ran_chain(&canvas), "{blend:?}");
            assert_eq!(notices, []);
        }
    }
}

/// The things that, all together, make the renderer refuse its chain.
#[derive(Clone, Copy, Debug)]
struct Conditions {
    has_pass: bool,
    is_limited: bool,
    /// The blend of the one wall in the picture, if there is one.
    wall: Option<Blend>,
}

impl Conditions {
    fn paint(self, canvas: &mut LaneCanvas) -> Vec4 {
        canvas.renderer.set_chain(if self.has_pass { vec![BRIGHTER] } else { Vec::new() });
        canvas.renderer.pretend(Lacks { background: self.is_limited, half_floats: false });
        match self.wall {
            Some(blend) => paint_veil(canvas, blend),
            None => canvas.paint_empty(&scene_on(GREY)),
        }
    }
}

#[test]
fn all_four_orders_give_one_notice_and_a_whole_frame() {
    let refused = Conditions { has_pass: true, is_limited: true, wall: Some(Blend::Multiply) };
    // Each start lacks one condition, which is then the last to arrive.
    let starts = [
        Conditions { has_pass: false, ..refused },
        Conditions { wall: None, ..refused },
        Conditions { wall: Some(Blend::Alpha), ..refused },
        Conditions { is_limited: false, ..refused },
    ];
    for start in starts {
        let mut canvas = LaneCanvas::new();
        start.paint(&mut canvas);
        assert_eq!(canvas.renderer.take_notices(), [], "{start:?}");

        for expected_notices in [&["effects-refused-blending"][..], &[], &[]] {
            // This is 0.6 times 0.5, with no pass after it.
            assert_color(refused.paint(&mut canvas), Vec4::new(0.3, 0.3, 0.3, 1.0), start);
            let notices = canvas.renderer.take_notices();
            assert_eq!(Vec::from_iter(notices.iter().map(Notice::name)), expected_notices, "{start:?}");
        }
    }
}

#[test]
fn the_chain_returns_with_the_first_frame_that_allows_it_and_allocates_nothing() {
    let mut canvas = canvas_with_chain([8, 8], &[PostPass::BLOOM]);
    canvas.renderer.pretend(LIMITED);
    paint_veil(&mut canvas, Blend::Add);
    assert!(ran_chain(&canvas));
    let usage = target_usage(&canvas);

    paint_veil(&mut canvas, Blend::Minus);
    assert!(!ran_chain(&canvas));
    assert_eq!(target_usage(&canvas), usage);

    paint_veil(&mut canvas, Blend::Add);
    assert!(ran_chain(&canvas));
    assert_eq!(target_usage(&canvas), usage);
}

#[test]
fn glass_counts_wherever_the_camera_looks_but_not_while_it_is_hidden_or_unplaced_and_the_scene_is_walked_once() {
    let mut glass = File::triangle();
    glass.json["materials"] = json!([{ "extensions": { "KHR_materials_transmission": { "transmissionFactor": 1 } } }]);
    glass.primitive()["material"] = json!(0);
    let folder = LibraryFolder::new().with_file("glass.glb", glass.glb()).with_square("grey", [4, 4], [100; 3]);
    let mut viewer = PacedViewer::of(&folder);
    viewer.renderer.pretend(LIMITED);
    viewer.renderer.set_chain(vec![PostPass::BLOOM]);

    // An owner with no position has no place, and a model gives it none.
    viewer.send(Owner { id: 1, ..Owner::default() });
    let behind_the_camera = Owner::at(1, DVec3::Z * 10.0);
    let steps: [(Event, bool); 5] = [
        (Spawn::new(2, "grey", in_view(0.0, 0.0)).into(), true),
        (Model { id: 1, url: "glass.glb".into(), ..Model::default() }.into(), true),
        (behind_the_camera.clone().into(), false),
        (Owner { hidden: Some(true), ..behind_the_camera.clone() }.into(), true),
        (Owner { hidden: Some(false), ..behind_the_camera }.into(), false),
    ];
    for (event, runs_chain) in steps {
        viewer.send(event.clone());
        viewer.settle();
        assert_eq!(viewer.work().post_processed, runs_chain, "{event:?}");
    }

    // The two sources are visited once each, with a chain as without one.
    assert_eq!(viewer.work().visits, 2);
    viewer.renderer.set_chain(Vec::new());
    viewer.draw();
    assert_eq!(viewer.work().visits, 2);
}

#[test]
fn a_picture_past_the_declared_canvas_is_drawn_whole_with_a_notice_for_each_new_peak() {
    // One pass needs the scene's target of 4 bytes a pixel, and one of half floats.
    const BYTES_PER_PIXEL: u64 = 4 + 8;
    let mut budgets = untimed_budgets();
    budgets.canvas = [10, 10];
    let mut renderer = Renderer::paced(&GPU, Offscreen::FORMAT, Path::Lane, budgets);
    renderer.set_chain(vec![BRIGHTER]);
    let mut canvas = LaneCanvas { renderer, ..LaneCanvas::new() };

    // Each ten columns past the tenth are 100 pixels, or 1,200 bytes.
    let over_by = |excess_bytes| vec![Notice::PostTargetsOverBudget { excess_bytes }];
    let steps = [(10, vec![]), (20, over_by(1200)), (15, vec![]), (20, vec![]), (30, over_by(2400))];
    for (width, expected_notices) in steps {
        canvas.offscreen = Offscreen::new(&GPU, [width, 10]).unwrap();
        // Until the pass has compiled, the picture stays at 0.6.
        while canvas.paint_empty(&scene_on(GREY)).x < 0.65 {}

        assert_eq!(target_usage(&canvas).bytes, u64::from(width) * 10 * BYTES_PER_PIXEL);
        assert_eq!(canvas.renderer.take_notices(), expected_notices, "at a width of {width}");
    }
}
