//! Materials on each kind of drawable, and what imported strips and meshes need.

use emberline_effects::Library;
use emberline_proto::v1::{Move, Spawn};
use glam::DVec3;
use image::{Rgba, RgbaImage};

use super::{BLACK, BLUE, GREEN, MIDDLE, RED, WHITE, assert_pixels, square};
use crate::fixture::{AHEAD, CAMERA, LibraryFolder, SimulatedStage, is_lit, look_at, on_black, png_file};
use crate::samples_of_imports::{efkmodel_of_frames, efkproj, node, xml};

/// A material that no plain draw of a white texture could show: red on the texture's left, and green on its right.
const HALVES: &str = "draw.material.color = 'vec(step(local_uv.x, 0.5), step(0.5, local_uv.x), 0, 1)'";

fn count(picture: &RgbaImage, [red, green, blue]: [u8; 3]) -> usize {
    picture.pixels().filter(|pixel| pixel.0[..3] == [red, green, blue]).count()
}

#[test]
fn one_material_works_on_quads_tails_rings_strips_meshes_ribbons_beams_and_decals() {
    let emitter = "[[emitter]]\nemit.rate = 10\nbirth = { life = 2, size = 0.4, velocity = [0, 2, 0] }";
    let drawables = [
        emitter.to_owned(),
        format!("{emitter}\ndraw.head = 'none'\ndraw.tail.time = 0.2"),
        format!("{emitter}\ndraw.head = 'fixed'\ndraw.ring = {{}}"),
        format!("{emitter}\ndraw.head = 'fixed'\ndraw.strip.edges = [-2, 2]"),
        format!("{emitter}\ndraw.mesh = 'sphere'\nshape.line.length = 3"),
        "[[ribbon]]\nlife = 0.6\nabove = 1".into(),
        "[[beam]]\ntargets = [[3, 2, 0]]\npersistent = true\nperiod = 0\nface_camera = true".into(),
        "[[decal]]\nradius = 2".into(),
    ];
    for drawable in drawables {
        let mut stage = SimulatedStage::with_effect(&format!("{drawable}\ndraw.blend = 'alpha'\n{HALVES}"), [160, 160]);
        stage.send(Spawn::new(1, "test", [-2.0, 0.0, 0.0]));
        for tick in 0..40 {
            stage.send(Move::to(1, DVec3::new(f64::from(tick) / 20.0 - 2.0, 0.0, 0.0)));
            stage.run(1);
        }
        let drawn = stage.draw(&on_black(look_at([0.0, 3.0, 5.0], [0.0, 0.5, 0.0])), 0.0);
        drawn.assert_agree(&drawable);
        for picture in drawn.pictures() {
            assert!(count(&picture, [255, 0, 0]) > 20, "{drawable} has no red");
            assert!(count(&picture, [0, 255, 0]) > 20, "{drawable} has no green");
        }
    }
}

#[test]
fn both_paths_agree_on_the_starter_effects_that_have_materials() {
    for effect in ["frost-nova", "inferno", "ray", "shield"] {
        let mut stage = SimulatedStage::new(Library::starter(), [240, 160]);
        stage.send(Spawn::new(1, effect, [0.0, 0.3, 0.0]));
        for ticks in [20, 100] {
            stage.run(ticks);
            stage.draw(&on_black(look_at([2.0, 3.0, 7.0], [1.0, 1.0, 0.0])), 0.5).assert_agree(effect);
        }
    }
}

#[test]
fn plain_materials_still_merge_on_either_side_of_a_graph() {
    let emitter = |lines: &str| format!("[[emitter]]\nemit.initial = 1\nbirth.life = 2\ndraw.blend = 'add'\n{lines}\n");
    let calls = |emitters: &[&str]| {
        let mut stage =
            SimulatedStage::with_effect(&emitters.iter().map(|lines| emitter(lines)).collect::<String>(), [8, 8]);
        stage.send(Spawn::new(1, "test", AHEAD));
        stage.run(1);
        let drawn = stage.draw(&on_black(CAMERA), 0.0);
        [drawn.gpu.counters.draw_calls, drawn.lane.counters.draw_calls]
    };
    let [star, glow] = ["draw.texture = 'star'", "draw.texture = 'glow'\ndraw.material = {}"];
    assert_eq!(calls(&[star, glow, star]), [1, 1]);
    assert_eq!(calls(&[star, glow, HALVES, star, glow]), [3, 3]);
}

/// Plays a strip 1 m wide through three still particles, with some more lines.
fn strip_through_three(lines: &str) -> SimulatedStage {
    let mut stage = SimulatedStage::playing(
        &format!(
            "emit = {{ steps.every = 0.5, total = 3 }}
            birth = {{ life = 9, size = 0.5 }}
            animate.position.y = {{ start = -2, speed = 4 }}
            draw.head = 'fixed'
            draw.unlit = true
            draw.strip.edges = [-1, 1]
            {lines}"
        ),
        AHEAD,
    );
    // The particles are then at heights of 2, 0 and −2 m.
    stage.run(60);
    stage
}

#[test]
fn a_strip_shows_its_texture_once_or_once_between_each_two_particles() {
    let rows = [35, 45, 55, 65];
    for (is_tiled, colors) in [(false, [RED, RED, BLUE, BLUE]), (true, [RED, BLUE, RED, BLUE])] {
        let mut stage = strip_through_three(&format!("draw.texture = 'cells.png'\ndraw.strip_tiled = {is_tiled}"));
        let expected: Vec<_> = rows.into_iter().map(|row| [47, row]).zip(colors).collect();
        assert_pixels(&mut stage, &expected);
    }
}

#[test]
fn a_strip_of_several_pieces_bulges_into_a_curve_through_its_particles() {
    // The middle particle is 4 m to the right. Half-way to it, a straight strip is at 2 m and a curve is further out.
    let bend = "animate.position.x = { curve = [[0, 0], [0.5, 4], [1, 0]], over = 'age' }";
    for (pieces, beyond_straight) in [(1, BLACK), (8, WHITE)] {
        let mut stage = strip_through_three(&format!("{bend}\ndraw.strip_pieces = {pieces}"));
        assert_pixels(&mut stage, &[([88, 49], WHITE), ([84, 44], beyond_straight)]);
    }
}

#[test]
fn a_texture_with_the_mark_of_plain_mipmaps_darkens_as_it_shrinks() {
    // Half the texels are opaque white, and half are clear black.
    let checks = RgbaImage::from_fn(256, 256, |x, y| Rgba([if (x + y) % 2 == 0 { 255 } else { 0 }; 4]));
    let file = png_file(&checks);
    for (file, level) in [(emberline_images::with_plain_mipmaps(&file), 0.25), (file, 0.5)] {
        let emitter = "[[emitter]]\nemit.initial = 1\nbirth.size = 2\ndraw = { texture = 'checks.png', unlit = true }";
        let folder = LibraryFolder::new().with_file("checks.png", file).with_effect("test", emitter);
        assert_pixels(&mut playing(&folder), &[(MIDDLE, [level; 3])]);
    }
}

/// A stage on which a folder's effect `test` has played for a tick.
fn playing(folder: &LibraryFolder) -> SimulatedStage {
    let mut stage = SimulatedStage::new(folder.load(), [100, 100]);
    stage.send(Spawn::new(1, "test", AHEAD));
    stage.run(1);
    stage
}

#[test]
fn an_imported_model_of_several_frames_shows_one_in_each_tick() {
    let model = "DrawingValues/Type=5 DrawingValues/Model/Model=m.efkmodel DrawingValues/Model/Culling=2";
    let folder = LibraryFolder::new()
        .with_file("m.efkmodel", efkmodel_of_frames(&[1.0, 4.0]))
        .with_file("test.efkproj", efkproj(&[node(model, &[])]));
    let mut stage = playing(&folder);
    for far_corner in [BLACK, WHITE, BLACK] {
        assert_pixels(&mut stage, &[([52, 47], WHITE), ([75, 45], far_corner)]);
        stage.run(1);
    }
}

#[test]
fn an_imported_procedural_mesh_has_its_own_shape_and_colours() {
    let colors: String = ["UpperLeft", "UpperCenter", "UpperRight", "MiddleLeft", "MiddleCenter", "MiddleRight"]
        .iter()
        .chain(&["LowerLeft", "LowerCenter", "LowerRight"])
        .map(|place| format!(" Model/VertexColor/Color{place}/R=0 Model/VertexColor/Color{place}/B=0"))
        .collect();
    let cylinder = "Model/Shape/PrimitiveType=2 Model/Shape/Radius=1 Model/Shape/Radius2=1 Model/Shape/Depth=3";
    let models = format!(
        "<ProceduralModel><ProceduralModels>{}</ProceduralModels></ProceduralModel><Root>",
        xml(&format!("{cylinder}{colors}"))
    );
    let user = node(
        "DrawingValues/Type=5 DrawingValues/Model/ModelReference=1 DrawingValues/Model/Reference=0 DrawingValues/Model/Culling=2",
        &[],
    );
    let folder = LibraryFolder::new().with_file("test.efkproj", efkproj(&[user]).replace("<Root>", &models));
    assert_pixels(&mut playing(&folder), &[([50, 25], GREEN), ([57, 45], GREEN), ([63, 45], BLACK), ([50, 55], BLACK)]);
}

#[test]
fn a_graph_that_divides_by_zero_spoils_no_pixel_but_its_own() {
    let mut stage = square("draw.material = { color = 'vec(uv / (life * 0), 0 / (life * 0), 1)', glows = true }");
    for renderer in [&mut stage.paths.gpu.renderer, &mut stage.paths.lane.renderer] {
        renderer.set_chain(vec![emberline_viewer::PostPass::Bloom { intensity: 0.05, radius: 1.0 }]);
    }
    for picture in stage.pictures(CAMERA) {
        assert!(picture.get_pixel(1, 1)[2] < 64, "{:?}", picture.get_pixel(1, 1));
        assert!(is_lit(picture.get_pixel(50, 50)));
    }
}
