//! Every shape of particle on both paths, alone and with each thing that it combines with.

use std::ops::Range;

use emberline_codec::quantity::{
    BASIS, CELL, COLOR, INNER_TURN, OUTER_TURN, POSITION, RING, ROTATION, SCALE, SHADES, TAIL, WINDOW,
};
use emberline_proto::AssetHash;
use emberline_proto::v1::material::{Blend, Order};
use emberline_proto::v1::{self, Beyond, Look, Term, curve::Clock, head::Facing, key::Ease, outline::Kind};
use emberline_viewer::agreement::{self, fraction_differing};
use emberline_viewer::{Probes, Scene};
use glam::{DQuat, DVec3, Vec4};
use image::RgbaImage;

use crate::gltf::File;
use crate::scripted::{BIRTH_INDEX, DRAWS, Emitter, PHASE, Script, bare_look};
use crate::{looking, scene_on};

/// A plain quad, and each kind of outline.
const SHAPES: [Option<Kind>; 5] =
    [None, Some(Kind::Unspecified), Some(Kind::Ring), Some(Kind::Ribbon), Some(Kind::Track)];

fn constant(weight: f32) -> Term {
    Term { weight: Some(weight), ..Term::default() }
}

fn attribute(weight: f32, attribute: u32) -> Term {
    Term { attribute: Some(attribute), ..constant(weight) }
}

fn track(weight: f32, track: u32) -> Term {
    Term { track: Some(track), ..constant(weight) }
}

/// Adds a curve to a look, and returns a term of it.
fn curve(look: &mut Look, weight: f32, curve: v1::Curve) -> Term {
    look.curves.push(curve);
    Term { curve: Some(look.curves.len() as u32 - 1), ..constant(weight) }
}

fn multiply(look: &mut Look, quantities: impl IntoIterator<Item = usize>, terms: &[Term]) {
    let quantities = quantities.into_iter().map(|quantity| quantity as u32).collect();
    look.formulas.push(v1::Formula { quantities, terms: terms.into(), clamped: false });
}

/// Multiplies each quantity by a number from `low` to `high` that differs from particle to particle.
fn scatter(look: &mut Look, quantities: Range<usize>, low: f32, high: f32) {
    for quantity in quantities {
        let draw = DRAWS[(quantity + quantity / 4) % DRAWS.len()];
        multiply(look, [quantity], &[constant(low), attribute(high - low, draw)]);
    }
}

fn outline(kind: Kind) -> v1::Outline {
    let lengths = match kind {
        Kind::Unspecified => vec![-1.0, 1.3, 0.7, 1.0, 1.2, -0.8, -0.9, -1.0],
        Kind::Ring => vec![0.7, 1.5],
        Kind::Ribbon => vec![-0.5, 0.8],
        Kind::Track => vec![0.2, 0.9, 0.4],
    };
    v1::Outline { kind: kind.into(), lengths, segments: 11, ..Default::default() }
}

/// Translucent particles that wander on three tracks, each with its own size, turn, colour and shades.
fn cloud(shape: Option<Kind>) -> Look {
    let mut look = Look { outline: shape.map(outline), track_steps: vec![0.025; 3], ..bare_look() };
    for (quantity, own) in POSITION.zip(0..) {
        multiply(&mut look, [quantity], &[track(1.0, own)]);
    }
    scatter(&mut look, ROTATION.end - 1..ROTATION.end, -9.0, 9.0);
    scatter(&mut look, SCALE, 0.3, 0.6);
    scatter(&mut look, COLOR, 0.5, 1.1);
    scatter(&mut look, SHADES, 0.4, 1.1);
    scatter(&mut look, WINDOW, 0.2, 0.5);
    let ring = [(1.0, 1.5), (-0.3, 0.3), (0.2, 0.6), (0.0, 0.5), (0.2, 0.8), (-1.0, 1.0), (3.0, 7.0)];
    for (quantity, (low, high)) in RING.zip(ring) {
        scatter(&mut look, quantity..quantity + 1, low, high);
    }
    look
}

/// Gives a look's outline axes of its own: sheared, turned three times, and for some particles mirrored.
fn orient(look: &mut Look) {
    if let Some(outline) = &mut look.outline {
        outline.oriented = true;
    }
    for (quantity, nth) in BASIS.zip(0..) {
        let (low, high) = if nth % 4 == 0 { (0.8, 1.3) } else { (-0.3, 0.3) };
        scatter(look, quantity..quantity + 1, low, high);
    }
    scatter(look, OUTER_TURN, -1.0, 2.0);
    scatter(look, INNER_TURN, -2.0, 1.0);
    tumble(look);
    scatter(look, SCALE.start..SCALE.start + 1, -1.5, 1.5);
}

fn tumble(look: &mut Look) {
    let spin = curve(look, 5.0, v1::Curve { clock: Clock::Age.into(), ..Default::default() });
    multiply(look, [ROTATION.start], &[spin, attribute(6.0, DRAWS[0])]);
    multiply(look, [ROTATION.start + 1], &[Term { attribute: Some(DRAWS[1]), ..spin }]);
}

fn flipbook(until: f32, [first, last]: [u32; 2], repeat: f32) -> v1::FlipbookSegment {
    v1::FlipbookSegment { until, first, last, repeat }
}

fn add_tail(look: &mut Look) {
    look.tail = Some(v1::Tail { flipbook: vec![flipbook(1.0, [3, 1], 0.0)] });
    look.columns = 2;
    look.rows = 2;
    scatter(look, TAIL, -1.0, 1.0);
}

fn add_twinkle(look: &mut Look) {
    look.twinkle = Some(v1::Twinkle { speed: 13.0, min: 0.5, max: 1.6, show_fraction: 0.7, phase: PHASE });
}

fn add_flipbook(look: &mut Look) {
    look.head.get_or_insert_default().flipbook = vec![flipbook(0.43, [3, 0], 0.0), flipbook(1.0, [0, 2], 2.3)];
    look.columns = 2;
    look.rows = 2;
    scatter(look, CELL..CELL + 1, 0.1, 3.7);
}

/// Each group has two tracks, which move its particles along X and stretch them.
fn add_groups(look: &mut Look) {
    look.groups = Some(v1::Groups { track_steps: vec![0.01, 0.004] });
    let first = look.track_steps.len() as u32;
    let along_x = look.formulas.iter_mut().find(|formula| formula.quantities == [POSITION.start as u32]);
    along_x.unwrap().terms.push(track(1.0, first));
    multiply(look, SCALE, &[constant(1.0), track(1.0, first + 1)]);
}

fn material(look: &mut Look) -> &mut v1::Material {
    look.material.get_or_insert_default()
}

/// A look of copies of a model, which the script is given.
fn of_model(script: &mut Script, file: &File, mut look: Look) -> Look {
    let glb = file.glb();
    material(&mut look).texture = AssetHash::of(&glb).to_bytes().to_vec().into();
    look.head.get_or_insert_default().facing = Facing::Mesh.into();
    multiply(&mut look, SCALE, &[constant(5.0)]);
    script.files.push(glb);
    look
}

fn oblique_scene() -> Scene {
    Scene { camera: looking([2.0, 2.5, 1.0], [0.0, 0.0, -5.0]), ..scene_on(Vec4::W) }
}

fn is_lit(pixel: &image::Rgba<u8>) -> bool {
    pixel.0[..3].iter().any(|&level| level > 4 * agreement::LEVELS)
}

/// Both paths must show something, and the same: while the source grows, and once slots and groups are being reused.
#[track_caller]
fn assert_paths_agree(script: &mut Script, emitter: Emitter, what: impl std::fmt::Debug) {
    script.play([emitter]);
    for (ticks, moment) in [(14, -0.6), (3, 0.3), (60, -0.2), (5, 2.4)] {
        let [(gpu, _), (lane, _)] = script.run(ticks).draw(&oblique_scene(), moment);
        let lit = gpu.pixels().filter(|pixel| is_lit(pixel)).count();
        let differing = fraction_differing(&gpu, &lane);
        assert!(
            lit > 300 && differing <= agreement::FRACTION_MAX,
            "{what:?} at {moment}: {differing} of the pixels differ, and {lit} show"
        );
    }
}

/// The paths must agree on every shape, after `change`.
#[track_caller]
fn assert_paths_agree_on_each_shape(script: &mut Script, what: impl std::fmt::Debug, change: impl Fn(&mut Look)) {
    for shape in SHAPES {
        let mut look = cloud(shape);
        change(&mut look);
        assert_paths_agree(script, Emitter::stream(look), (shape, &what));
    }
}

#[test]
fn the_paths_agree_on_each_shape_in_each_facing() {
    let mut script = Script::new(200);
    for facing in [Facing::Unspecified, Facing::Plane, Facing::Upright] {
        assert_paths_agree_on_each_shape(&mut script, facing, |look| {
            look.head.get_or_insert_default().set_facing(facing)
        });
    }
    assert_paths_agree_on_each_shape(&mut script, "oriented", orient);
    assert_paths_agree_on_each_shape(&mut script, "turned to the eye", |look| {
        orient(look);
        if let Some(outline) = &mut look.outline {
            outline.turns_to_eye = true;
        }
    });
}

#[test]
fn the_paths_agree_on_each_shape_with_a_tail_twinkle_tumble_flipbook_or_groups_and_with_them_all() {
    type Change = fn(&mut Look);
    let changes: [(&str, Change); 5] = [
        ("tail", add_tail),
        ("twinkle", add_twinkle),
        ("tumble", tumble),
        ("flipbook", add_flipbook),
        ("groups", add_groups),
    ];
    let mut script = Script::new(200);
    for (name, change) in changes {
        assert_paths_agree_on_each_shape(&mut script, name, change);
    }
    assert_paths_agree_on_each_shape(&mut script, "all", |look| {
        orient(look);
        for (_, change) in changes {
            change(look);
        }
    });
}

#[test]
fn the_paths_agree_on_each_shape_in_each_order_across_several_tiles() {
    let mut script = Script::new(200);
    for order in [Order::Depth, Order::OldestFirst, Order::NewestFirst] {
        for shape in SHAPES {
            let mut look = cloud(shape);
            add_groups(&mut look);
            multiply(&mut look, SCALE, &[constant(0.3)]);
            material(&mut look).set_order(order);
            assert_paths_agree(&mut script, Emitter { births_per_tick: 15, ..Emitter::stream(look) }, (shape, order));
        }
    }
}

#[test]
fn the_paths_agree_on_every_kind_of_curve_and_run_of_cells_in_a_look_without_tracks() {
    let mut script = Script::new(200);
    for beyond in [Beyond::Unspecified, Beyond::Repeat, Beyond::Reverse] {
        let cell_run = Some(v1::CellRun { seconds: 0.07, after: beyond.into() });
        let mut look = Look { linger: 200, columns: 2, rows: 2, cell_run, ..bare_look() };
        let keyed = |clock: Clock, times: &[f32], values: &[f32]| v1::Curve {
            clock: clock.into(),
            times: times.into(),
            values: values.into(),
            before: beyond.into(),
            after: beyond.into(),
            ..Default::default()
        };
        let eases = [Ease::In, Ease::Out, Ease::InOut, Ease::Unspecified, Ease::In].map(i32::from).into();
        let eased =
            v1::Curve { eases, ..keyed(Clock::Age, &[0.11, 0.19, 0.27, 0.33, 0.41], &[0.0, 1.0, -1.0, 0.5, -0.4]) };
        let sloped = v1::Curve { slopes: vec![3.0, -1.0], ..keyed(Clock::Unspecified, &[], &[-1.0, 1.0, 0.2]) };
        let falling = v1::Curve { clock: Clock::Age.into(), squared: true, ..Default::default() };
        let x = [curve(&mut look, 1.0, eased), attribute(2.0, DRAWS[0]), constant(-1.0)];
        let y = [curve(&mut look, 1.5, sloped), curve(&mut look, -2.0, falling)];
        let fade = [curve(&mut look, 1.5, keyed(Clock::AfterLife, &[-0.21, 0.13], &[1.0, 0.1]))];
        multiply(&mut look, [POSITION.start], &x);
        multiply(&mut look, [POSITION.start + 1], &y);
        multiply(&mut look, [POSITION.start + 2], &[attribute(-0.02, BIRTH_INDEX)]);
        // A quantity that is named twice is multiplied twice, and an unoriented scale loses its sign.
        multiply(&mut look, [SCALE.start, SCALE.start + 1, SCALE.start], &[constant(-0.4), attribute(-0.3, DRAWS[1])]);
        multiply(&mut look, [CELL], &[attribute(2.9, DRAWS[2])]);
        multiply(&mut look, [COLOR.end - 1], &[constant(0.5), constant(0.2)]);
        multiply(&mut look, [COLOR.end - 1], &fade);
        look.formulas.last_mut().unwrap().clamped = true;
        assert_paths_agree(&mut script, Emitter::stream(look), beyond);
    }
}

#[test]
fn the_paths_agree_on_mesh_particles_of_several_parts_with_joints_and_with_outlines() {
    let mut script = Script::new(200);
    let mut skinned = File::skinned();
    skinned.json["materials"] = serde_json::json!([{ "doubleSided": true }]);
    skinned.primitive()["material"] = 0.into();
    for (name, file) in [("two parts", File::arm()), ("skinned", skinned), ("one-sided", File::triangle())] {
        for blend in [Blend::Alpha, Blend::Opaque] {
            let mut tumbling = cloud(None);
            tumble(&mut tumbling);
            add_twinkle(&mut tumbling);
            let mut oriented = cloud(Some(Kind::Unspecified));
            orient(&mut oriented);
            add_groups(&mut oriented);
            let billboard = cloud(Some(Kind::Unspecified));
            for (axes, mut look) in [("tumbling", tumbling), ("oriented", oriented), ("billboard", billboard)] {
                material(&mut look).set_blend(blend);
                material(&mut look).unlit = false;
                let look = of_model(&mut script, &file, look);
                assert_paths_agree(&mut script, Emitter::stream(look), (name, blend, axes));
            }
        }
    }
}

/// The left, top, right and bottom of what shows. `None` if nothing does.
fn lit_box(picture: &RgbaImage) -> Option<[u32; 4]> {
    let pixels = picture.enumerate_pixels().filter(|(.., pixel)| is_lit(pixel)).map(|(x, y, _)| [x, y, x + 1, y + 1]);
    pixels.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
}

#[test]
fn an_outline_takes_its_facing_its_twinkle_and_the_size_scale_and_its_tail_follows_it() {
    // From 1 m left of the particle to 2 m right of it, and 1 m up and down. At depth 5, a metre is ten pixels.
    let lengths = vec![-1.0, 1.0, 2.0, 1.0, 2.0, -1.0, -1.0, -1.0];
    let oblong = |oriented, x_scale| {
        let outline = v1::Outline { lengths: lengths.clone(), oriented, ..Default::default() };
        let mut look = Look { outline: Some(outline), ..bare_look() };
        multiply(&mut look, [SCALE.start], &[constant(x_scale)]);
        look
    };
    let in_plane =
        Look { head: Some(v1::Head { facing: Facing::Plane.into(), flipbook: vec![] }), ..oblong(false, 1.0) };
    let tipped_up = DQuat::from_rotation_x(90_f64.to_radians());
    let doubling = v1::Twinkle { speed: 0.0, min: 2.0, max: 2.001, show_fraction: 1.0, phase: PHASE };
    let mut tailed = Look { tail: Some(v1::Tail::default()), ..oblong(true, 0.5) };
    multiply(&mut tailed, [TAIL.start + 1], &[constant(3.0)]);
    let cases = [
        ("unoriented scale has no sign", Emitter::single(oblong(false, -1.0)), Some([40, 40, 70, 60])),
        ("oriented scale has", Emitter::single(oblong(true, -1.0)), Some([30, 40, 60, 60])),
        (
            "size scale",
            Emitter { scale: 9.0, size_scale: 2.0, ..Emitter::single(oblong(true, 1.0)) },
            Some([30, 30, 90, 70]),
        ),
        ("plane, edge on", Emitter::single(in_plane.clone()), None),
        ("plane, tipped up", Emitter { rotation: tipped_up, ..Emitter::single(in_plane) }, Some([40, 40, 70, 60])),
        ("twinkle", Emitter::single(Look { twinkle: Some(doubling), ..oblong(true, 1.0) }), Some([30, 30, 90, 70])),
        ("tail", Emitter::single(tailed), Some([45, 20, 60, 60])),
    ];
    let mut script = Script::new(100);
    for (name, emitter, expected) in cases {
        for (picture, _) in script.play([emitter]).run(1).draw(&scene_on(Vec4::W), 0.0) {
            assert_eq!(lit_box(&picture), expected, "{name}");
        }
    }
}

#[test]
fn on_the_gpu_path_no_shape_goes_through_the_lane_and_all_but_meshes_merge_into_one_call() {
    let mut script = Script::new(200);
    let mut looks = Vec::from(SHAPES.map(cloud));
    looks.push(of_model(&mut script, &File::triangle(), cloud(None)));
    // The meshes are furthest, so they part no neighbours.
    let position = |nth: u8| DVec3::new(0.0, 0.0, -5.0 - f64::from(nth) * 0.2);
    let emitters =
        looks.into_iter().zip(0..).map(|(look, nth)| Emitter { position: position(nth), ..Emitter::stream(look) });
    for (renderer, _) in &mut script.play(emitters).run(20).paths {
        renderer.set_probes(Probes { depth_dump: true, ..Probes::default() });
    }
    let scene = oblique_scene();
    let [(gpu, cost), (lane, _)] = script.draw(&scene, -0.5);
    assert!(fraction_differing(&gpu, &lane) <= agreement::FRACTION_MAX);
    assert_eq!((cost.draws_recorded, cost.draw_calls, cost.uploads), (6, 2, 1));

    let [on_gpu, on_lane] = script.paths.each_mut().map(|(renderer, replica)| {
        let lane_draws = renderer.findings(replica, &scene.camera).unwrap().depth_dump.unwrap().len();
        (lane_draws, renderer.work().rows_written)
    });
    assert_eq!([on_gpu, on_lane], [(0, 0), (5, 20)]);

    let [(later, cost), _] = script.draw(&scene, 0.5);
    assert!(later != gpu && cost.upload_bytes == 0, "between blocks they move, and nothing is uploaded");
}
