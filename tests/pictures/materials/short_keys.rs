//! Each short key does what the manual says.

use emberline_viewer::PostPass;

use super::{BLACK, BLUE, GREEN, MIDDLE, RED, WHITE, assert_pixels, assert_quarters, square, square_after_a_second};
use crate::fixture::{CAMERA, color_at};

const CELLS: &str = "draw.texture = 'cells.png'";

#[test]
fn a_dissolve_eats_first_where_its_texture_is_darkest_and_colours_its_edge() {
    let dissolve = |amount: f32| {
        square(&format!(
            "{CELLS}
            draw.material.color = 'vec(base.rgb * 0.5, base.a)'
            draw.material.dissolve = {{ texture = 'cells.png', shuffle = false, amount = {amount}, edge_color = '#ff0', edge_width = 0.5 }}"
        ))
    };
    let [red, green, blue, grey] = [RED, GREEN, BLUE, WHITE].map(|color| color.map(|channel| channel * 0.5));
    assert_quarters(&mut dissolve(0.0), [red, green, blue, grey]);
    // The green and the blue quarter have no red.
    assert_quarters(&mut dissolve(0.5), [red, BLACK, BLACK, grey]);
    let edge = [0.5, 0.5, 0.0];
    assert_quarters(&mut dissolve(0.985), [edge, BLACK, BLACK, edge]);
    assert_quarters(&mut dissolve(1.0), [BLACK; 4]);
}

#[test]
fn the_default_dissolve_eats_at_a_steady_rate_over_the_life() {
    let mut stage = square("draw.material.dissolve = {}");
    for share_left in [0.75, 0.5, 0.25] {
        stage.run(30);
        for picture in stage.pictures(CAMERA) {
            let light: f32 = picture.pixels().map(|pixel| f32::from(pixel[0]) / 255.0).sum();
            assert!((light / 1600.0 - share_left).abs() < 0.08, "{light} of 1600 pixels is not {share_left}");
        }
    }
}

#[test]
fn a_ramp_gives_each_brightness_a_colour() {
    let mut stage = square(&format!("{CELLS}\ndraw.material.ramp.colors = ['#00f', '#f00']"));
    assert_quarters(&mut stage, [0.299, 0.587, 0.114, 1.0].map(|luma| [luma, 0.0, 1.0 - luma]));
}

#[test]
fn a_texture_scrolls_left_and_up_with_the_particles_age() {
    let mut stage = square_after_a_second(&format!("{CELLS}\ndraw.material.scroll = [0.5, 0]"));
    assert_quarters(&mut stage, [GREEN, RED, WHITE, BLUE]);
}

#[test]
fn a_layer_scrolls_by_itself_and_combines_by_its_blend() {
    let yellow = [1.0, 1.0, 0.0];
    // The layer has moved up by half: blue and white lie over red and green, and red and green over blue and white.
    let cases = [
        ("multiply", [BLACK, GREEN, BLACK, GREEN]),
        ("add", [[1.0, 0.0, 1.0], WHITE, [1.0, 0.0, 1.0], WHITE]),
        ("alpha", [BLUE, WHITE, RED, GREEN]),
        ("mask", [BLACK, GREEN, BLUE, BLACK]),
    ];
    for (blend, colors) in cases {
        let layer = format!("draw.material.layer = {{ texture = 'cells.png', scroll = [0, 0.5], blend = '{blend}' }}");
        assert_quarters(&mut square_after_a_second(&format!("{CELLS}\n{layer}")), colors);
    }
    let tiled = format!("{CELLS}\ndraw.material.layer = {{ texture = 'cells.png', tiles = [2, 2], blend = 'add' }}");
    assert_pixels(&mut square(&tiled), &[([35, 35], RED), ([45, 35], yellow)]);
}

#[test]
fn a_warp_shifts_where_the_texture_is_read() {
    // White shifts by the whole strength, to the right and down.
    let warp = "draw.material.warp = { texture = 'solid', strength = 0.5 }\ndraw.material.sampler.wrap = 'repeat'";
    assert_quarters(&mut square(&format!("{CELLS}\n{warp}")), [WHITE, BLUE, GREEN, RED]);
}

#[test]
fn each_cell_of_a_flipbook_can_fade_into_the_next() {
    let flipbook = format!("{CELLS}\ndraw.grid = [2, 2]\ndraw.flipbook = [{{ cells = [0, 1] }}]");
    for (blends, color) in [(false, RED), (true, [0.5, 0.5, 0.0])] {
        let mut stage = square(&format!("{flipbook}\ndraw.material.blend_cells = {blends}"));
        stage.run(30);
        assert_pixels(&mut stage, &[(MIDDLE, color)]);
    }
}

#[test]
fn a_sampler_sets_the_wrap_and_the_filter() {
    let shifted = |wrap: &str| {
        square_after_a_second(&format!("{CELLS}\ndraw.material = {{ scroll = [1, 0], sampler.wrap = '{wrap}' }}"))
    };
    assert_quarters(&mut shifted("repeat"), [RED, GREEN, BLUE, WHITE]);
    assert_quarters(&mut shifted("clamp"), [GREEN, GREEN, WHITE, WHITE]);
    assert_quarters(&mut shifted("mirror"), [GREEN, RED, WHITE, BLUE]);

    // This reads a quarter of the way from the last red texel to the first green one.
    let between = |filter: &str| {
        let material = format!("{{ sampler.filter = '{filter}', color = 'sample(own, vec(31.75 / 64, 0.25))' }}");
        square(&format!("{CELLS}\ndraw.material = {material}"))
    };
    assert_pixels(&mut between("linear"), &[(MIDDLE, [0.75, 0.25, 0.0])]);
    assert_pixels(&mut between("nearest"), &[(MIDDLE, RED)]);
}

#[test]
fn emissive_strength_multiplies_the_colour_and_only_what_passes_white_adds_to_bloom() {
    let emitting = |strength: f32| square(&format!("draw.color = '#f40'\ndraw.material.emissive = {strength}"));
    assert_pixels(&mut emitting(2.0), &[(MIDDLE, [1.0, 2.0 * 68.0 / 255.0, 0.0])]);

    let faint = "draw.blend = 'add'\ndraw.color = '#f40'\ndraw.alpha = 0.25\ndraw.material.emissive = 4";
    assert_pixels(&mut square(faint), &[(MIDDLE, [1.0, 68.0 / 255.0, 0.0])]);

    let halos = |strength: f32| {
        let mut stage = emitting(strength);
        let bloom = vec![PostPass::Bloom { intensity: 0.3, radius: 1.0 }];
        stage.paths.gpu.renderer.set_chain(bloom.clone());
        stage.paths.lane.renderer.set_chain(bloom);
        stage.pictures(CAMERA).map(|picture| color_at(&picture, 75, 50).x)
    };
    // Red is full in both squares, so the difference comes from what the picture could not hold.
    for (plain, strong) in halos(1.0).into_iter().zip(halos(4.0)) {
        assert!(strong > 1.5 * plain, "{strong} is too near {plain}");
    }
}

#[test]
fn a_rim_shows_where_a_mesh_turns_away_from_the_camera() {
    let mut stage = square(
        "draw.mesh = 'sphere'\ndraw.color = '#000'\ndraw.material.rim = { color = '#f00', power = 1, alpha = [1, 1] }",
    );
    // The ball's radius is its size over √3. A ray that passes its centre at `miss` meets it at an angle whose sine is
    // `miss` over that.
    let radius = 2.0 / 3.0_f32.sqrt();
    for picture in stage.pictures(CAMERA) {
        for column in [50, 55, 59] {
            let slope = ((column as f32 - 49.5).hypot(0.5)) / 50.0;
            let miss = 5.0 * slope.atan().sin();
            let rim = 1.0 - (miss / radius).asin().cos();
            let red = color_at(&picture, column, 50).x;
            assert!((red - rim).abs() < 0.02, "{red} is not {rim} in column {column}");
        }
    }
}

#[test]
fn a_depth_offset_brings_a_square_through_a_wall_at_the_same_size() {
    let before_wall = |offset: f32| {
        square(&format!(
            "draw.material.depth_offset = {offset}
            [[emitter]]
            position = [0, 0, 1]
            emit.initial = 1
            birth = {{ life = 2, size = 4 }}
            draw = {{ texture = 'solid', blend = 'opaque', unlit = true, color = '#f00', sort_bias = -9 }}"
        ))
    };
    assert_pixels(&mut before_wall(0.5), &[(MIDDLE, RED)]);
    assert_pixels(&mut before_wall(2.0), &[(MIDDLE, WHITE), ([68, 50], WHITE), ([71, 50], RED)]);
}
