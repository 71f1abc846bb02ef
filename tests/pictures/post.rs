//! The post chain, and its refusal on a limited back end.

use emberline_lane::Blend;
use emberline_proto::v1::{Model, Owner};
use emberline_viewer::{Category, Lacks, Notice, PostPass, Probes, Usage};
use serde_json::json;

use super::gltf::File;
use super::loading::*;
use super::*;

const GREY: Vec4 = Vec4::new(0.6, 0.6, 0.6, 1.0);
const LIMITED: Lacks = Lacks { background: true, half_floats: false };
const BRIGHTER: PostPass = PostPass::ToneMap { exposure: 2.0 };

fn linear(byte: u8) -> f64 {
    let value = f64::from(byte) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

impl Easel {
    fn sized(size: [u32; 2], chain: &[PostPass]) -> Self {
        let mut easel = Self { offscreen: Offscreen::new(&GPU, size).unwrap(), ..Self::new() };
        easel.renderer.set_chain(chain.into());
        easel
    }

    /// A bright square, an eighth of the picture's width across, in the middle of a dim one.
    fn spotlight(&mut self) -> RgbaImage {
        self.paint(&scene_on(Vec4::new(0.1, 0.1, 0.1, 1.0)), |lane| {
            let corner = |[x, y]: [f32; 2]| Vertex { position: [x, y, -8.0], uv: [0.5; 2], color: [1.0; 4] };
            let mut draw = white(lane);
            draw.extend([[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(corner));
            draw.quads();
        });
        self.offscreen.read().unwrap()
    }

    /// Half-grey over grey. Returns the pixel, and whether the chain ran.
    fn veil(&mut self, blend: Blend) -> (Vec4, bool) {
        let pixel =
            self.paint(&scene_on(GREY), |lane| wall(white(lane).blend(blend), 2.0, Vec4::new(0.5, 0.5, 0.5, 1.0)));
        (pixel, self.renderer.work().post_processed)
    }

    fn targets(&self) -> Usage {
        self.renderer.memory_account().usage(Category::Targets)
    }
}

#[test]
fn bloom_leaves_a_uniform_image_unchanged_at_any_size() {
    for size in [[8, 8], [3, 5], [333, 187]] {
        let mut easel = Easel::sized(size, &[PostPass::Bloom { intensity: 1.0, radius: 2.0 }]);
        for color in [[0, 0, 0, 255], [3, 128, 201, 255], [255; 4]] {
            easel.paint(&scene_on(Vec4::from(color.map(f32::from)) / 255.0), |_| {});
            assert!(easel.renderer.work().post_processed);
            assert!(easel.offscreen.read().unwrap().pixels().all(|pixel| pixel.0 == color), "{size:?} {color:?}");
        }
    }
}

#[test]
fn bloom_spreads_light_with_no_threshold_and_conserves_the_total_within_one_percent() {
    let total = |picture: &RgbaImage| picture.pixels().map(|pixel| linear(pixel[0])).sum::<f64>();
    for (size, pass) in [
        ([512, 512], PostPass::BLOOM),
        ([640, 360], PostPass::BLOOM),
        ([512, 512], PostPass::Bloom { intensity: 0.5, radius: 1.0 }),
    ] {
        let [plain, bloomed] = [&[][..], &[pass]].map(|chain| Easel::sized(size, chain).spotlight());
        let ratio = total(&bloomed) / total(&plain);
        assert!((ratio - 1.0).abs() < 0.01, "{size:?} {pass:?}: {ratio}");
        let beside = (size[0] / 2 + size[1] / 16 + 4, size[1] / 2);
        assert!(plain[beside][0] == plain[(0, 0)][0] && bloomed[beside][0] > plain[beside][0] + 8);
    }
}

#[test]
fn passes_run_in_order_on_linear_light_and_the_list_survives_a_restart() {
    let (dim, vignette) = (PostPass::ToneMap { exposure: 0.25 }, PostPass::Vignette { strength: 0.9 });
    let mut easel = Easel::sized([8, 8], &[dim]);
    let quartered = easel.paint(&scene_on(GREY), |_| {});
    assert!((linear((quartered.x * 255.0).round() as u8) / linear(153) - 0.25).abs() < 0.01, "{quartered}");
    easel.renderer.restart(&GPU, Offscreen::FORMAT);
    assert!(easel.renderer.wants_frame());
    assert_eq!(easel.paint(&scene_on(GREY), |_| {}), quartered);
    let [first, last] =
        [[vignette, PostPass::ToneMap { exposure: 16.0 }], [PostPass::ToneMap { exposure: 16.0 }, vignette]].map(
            |chain| {
                easel.renderer.set_chain(chain.into());
                assert!(easel.renderer.wants_frame());
                easel.paint(&scene_on(GREY), |_| {});
                easel.offscreen.read().unwrap()[(0, 0)][0]
            },
        );
    assert!(first > last + 20, "{first} {last}");
}

#[test]
fn an_additive_stack_saturates_alike_with_and_without_a_chain() {
    let [plain, chained] = [&[][..], &[PostPass::Bloom { intensity: 0.0, radius: 1.0 }]].map(|chain| {
        Easel::sized([8, 8], chain).paint(&scene_on(Vec4::W), |lane| {
            (0..4).for_each(|_| wall(white(lane).blend(Blend::Add), 3.0, Vec4::new(0.6, 0.2, 0.04, 1.0)));
            wall(white(lane), 2.0, Vec4::new(0.0, 0.0, 0.0, 0.5));
        })
    });
    assert_color(plain, Vec4::new(0.5, 0.4, 0.08, 1.0), "clamped before it is covered");
    assert_eq!(plain, chained);
}

#[test]
fn an_empty_chain_has_no_pass_or_target_and_a_long_one_has_two_of_half_floats() {
    let mut easel = Easel::sized([64, 64], &[BRIGHTER; 5]);
    assert_eq!(easel.targets(), Usage::default(), "nothing is allocated before a pass draws");
    easel.veil(Blend::Alpha);
    assert_eq!(easel.targets().bytes, 64 * 64 * (4 + 2 * 8));
    easel.renderer.set_chain(Vec::new());
    easel.veil(Blend::Alpha);
    assert_eq!((easel.targets(), easel.renderer.work().passes), (Usage::default(), 1));
}

#[test]
fn frames_are_whole_without_the_chain_while_it_compiles_without_half_floats_and_under_a_probe() {
    let mut loader = Loader::of(&Shelf::new().square("grey", [4, 4], [100; 3]));
    loader.spawn(1, "grey", 0.0).settle();
    loader.renderer.set_chain(vec![BRIGHTER]);
    assert_eq!((loader.run(0).color(0.0, 0.0), loader.renderer.work().post_processed), ([100; 3], false));
    assert!(loader.renderer.wants_frame(), "such a frame is never held");
    loader.settle();
    assert!(loader.color(0.0, 0.0)[0] > 120);
    loader.renderer.set_probes(Probes { no_depth: true, ..Probes::default() });
    loader.settle();
    assert_eq!(loader.color(0.0, 0.0), [100; 3]);
    loader.renderer.set_probes(Probes::default());
    loader.renderer.pretend(Lacks { half_floats: true, background: false });
    assert_eq!((loader.run(1).run(1).color(0.0, 0.0), loader.notices()), ([100; 3], vec![Notice::PostUnavailable]));
}

#[test]
fn only_the_four_filtering_blends_are_refused_and_only_on_a_limited_back_end() {
    for blend in Blend::ALL {
        let (mut easel, plain) = (Easel::sized([8, 8], &[BRIGHTER]), Easel::new().veil(blend).0);
        assert!(easel.veil(blend).1 && easel.renderer.take_notices().is_empty());
        easel.renderer.pretend(LIMITED);
        let filters = matches!(blend, Blend::Multiply | Blend::Subtract | Blend::Minus | Blend::Mod2x);
        let (pixel, chained) = easel.veil(blend);
        assert!(chained != filters && (chained || pixel == plain), "{blend:?}");
        assert_eq!(
            easel.renderer.take_notices(),
            Vec::from_iter(filters.then_some(Notice::EffectsRefusedBlending { blend }))
        );
    }
}

#[test]
fn all_four_orders_give_one_notice_and_a_whole_frame() {
    // For each frame: whether there is a pass, whether the back end is limited, and the surface's blend.
    let last = (true, true, Some(Blend::Multiply));
    let firsts = [
        (false, true, Some(Blend::Multiply)),
        (true, true, None),
        (true, true, Some(Blend::Alpha)),
        (true, false, Some(Blend::Multiply)),
    ];
    for first in firsts {
        let (mut easel, mut notices) = (Easel::new(), Vec::new());
        for (nth, (pass, limited, blend)) in [first, last, last, last].into_iter().enumerate() {
            easel.renderer.set_chain(Vec::from_iter(pass.then_some(BRIGHTER)));
            easel.renderer.pretend(Lacks { background: limited, half_floats: false });
            let pixel = blend.map_or(Vec4::ZERO, |blend| easel.veil(blend).0);
            match nth {
                0 if blend.is_none() => _ = easel.paint(&scene_on(GREY), |_| {}),
                0 => {}
                _ => assert_color(pixel, Vec4::new(0.3, 0.3, 0.3, 1.0), first),
            }
            notices.push(easel.renderer.take_notices().iter().map(Notice::name).collect::<String>());
        }
        assert_eq!(notices, ["", "effects-refused-blending", "", ""], "{first:?}");
    }
}

#[test]
fn the_chain_returns_with_the_first_frame_that_allows_it_and_allocates_nothing() {
    let mut easel = Easel::sized([8, 8], &[PostPass::BLOOM]);
    easel.renderer.pretend(LIMITED);
    let frames = [Blend::Add, Blend::Minus, Blend::Add].map(|blend| (easel.veil(blend).1, easel.targets()));
    assert_eq!(frames, [true, false, true].map(|chained| (chained, frames[0].1)));
}

#[test]
fn glass_counts_wherever_the_camera_looks_but_not_while_it_is_hidden_or_unplaced_and_the_scene_is_walked_once() {
    let mut glass = File::triangle();
    glass.json["materials"] = json!([{ "extensions": { "KHR_materials_transmission": { "transmissionFactor": 1 } } }]);
    glass.primitive()["material"] = json!(0);
    let mut loader = Loader::of(&Shelf::new().file("glass.glb", glass.glb()).square("grey", [4, 4], [100; 3]));
    loader.renderer.pretend(LIMITED);
    loader.renderer.set_chain(vec![PostPass::BLOOM]);
    let behind = Owner::at(1, DVec3::Z * 10.0);
    let steps: [(Event, bool); 5] = [
        (Spawn::new(2, "grey", spot(0.0, 0.0)).into(), true),
        (Model { id: 1, url: "glass.glb".into(), ..Model::default() }.into(), true),
        (behind.clone().into(), false),
        (Owner { hidden: Some(true), ..behind.clone() }.into(), true),
        (Owner { hidden: Some(false), ..behind }.into(), false),
    ];
    for (event, chained) in steps {
        loader.send(event.clone()).settle();
        assert_eq!(loader.renderer.work().post_processed, chained, "{event:?}");
    }
    let visits = loader.renderer.work().visits;
    loader.renderer.set_chain(Vec::new());
    assert_eq!((visits, loader.run(0).renderer.work().visits), (2, 2));
}

#[test]
fn a_picture_past_the_declared_canvas_is_drawn_whole_with_a_notice_for_each_new_peak() {
    let mut renderer =
        Renderer::paced(&GPU, Offscreen::FORMAT, Path::Lane, budgets(|budgets| budgets.canvas = [10, 10]));
    renderer.set_chain(vec![BRIGHTER]);
    let mut easel = Easel { renderer, ..Easel::new() };
    let notices = [10, 20, 15, 20, 30].map(|side| {
        easel.offscreen = Offscreen::new(&GPU, [side, 10]).unwrap();
        while easel.paint(&scene_on(GREY), |_| {}).x < 0.65 {}
        assert_eq!(easel.targets().bytes, u64::from(side) * 10 * 12);
        easel.renderer.take_notices()
    });
    let over = |excess_bytes| vec![Notice::PostTargetsOverBudget { excess_bytes }];
    assert_eq!(notices, [vec![], over(1200), vec![], vec![], over(2400)]);
}
