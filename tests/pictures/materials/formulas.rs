//! What a formula's functions and inputs give.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_PI_4;

use emberline_viewer::material::{Builder, Function, Input};

use super::{BLACK, BLUE, MIDDLE, RED, Rgb, WHITE, assert_pixels, square, square_after_a_second};
use crate::fixture::{CAMERA, SimulatedStage, on_black};

/// A square whose colour is a formula of three numbers, half-way through its life.
fn showing(formula: &str) -> SimulatedStage {
    square_after_a_second(&format!(
        "draw.color = '#369'
        draw.material.data = [0.1, 0.2, {{ start = 0, end = 1 }}, 0, 0.5, 0.6, 0.7]
        draw.material.color = 'vec({formula}, 1)'"
    ))
}

/// A use of a function, and what that gives. Only the distort blend has `behind`, which a test of its own shows.
fn example_of(function: Function) -> Option<(&'static str, Rgb)> {
    let example = match function {
        Function::Add => ("vec(0.1, 0.2, 0.3) + life", [0.6, 0.7, 0.8]),
        Function::Subtract => ("1 - vec(0.1, 0.2, life)", [0.9, 0.8, 0.5]),
        Function::Multiply => ("vec(1, 0.5, 0) * life", [0.5, 0.25, 0.0]),
        Function::Divide => ("life / vec(1, 2, 4)", [0.5, 0.25, 0.125]),
        Function::Mod => ("mod(vec(1.25, -0.25, life), 1)", [0.25, 0.75, 0.5]),
        Function::Min => ("min(vec(0.2, 0.6, 1), life)", [0.2, 0.5, 0.5]),
        Function::Max => ("max(vec(0.2, 0.6, 1), life)", [0.5, 0.6, 1.0]),
        Function::Pow => ("pow(vec(life, -1, 0.1), 2)", [0.25, 0.0, 0.01]),
        Function::Atan2 => ("atan2(vec(life, 0, 1), life * vec(1, 1, 1000))", [FRAC_PI_4, 0.0, 0.0]),
        Function::Step => ("step(vec(0.4, 0.6, 0), life)", [1.0, 0.0, 1.0]),
        Function::Smoothstep => ("smoothstep(vec(0, 0, 1), vec(1, 2, 2), life)", [0.5, 0.15625, 0.0]),
        Function::Clamp => ("clamp(vec(0, life, 1), 0.2, 0.8)", [0.2, 0.5, 0.8]),
        Function::Mix => ("mix(#f00, #00f, life / 2)", [0.75, 0.0, 0.25]),
        Function::Saturate => ("saturate(vec(-1, life, 2)) / 2 + 0.25", [0.25, 0.5, 0.75]),
        Function::Abs => ("abs(vec(-life, 0.25, 0))", [0.5, 0.25, 0.0]),
        Function::Floor => ("floor(vec(life, 1.5, -0.5)) / 2 + 0.5", [0.5, 1.0, 0.0]),
        Function::Ceil => ("ceil(vec(life, 1.5, -0.5)) / 2", [0.5, 1.0, 0.0]),
        Function::Fract => ("fract(vec(life, 1.25, -0.25))", [0.5, 0.25, 0.75]),
        Function::Sqrt => ("sqrt(vec(life / 2, -1, 1))", [0.5, 0.0, 1.0]),
        Function::Sin => ("sin(vec(life, 0, 1))", [0.4794, 0.0, 0.8415]),
        Function::Cos => ("cos(vec(life, 0, 1))", [0.8776, 1.0, 0.5403]),
        Function::Normalize => ("normalize(vec(3, 0, 8 * life))", [0.6, 0.0, 0.8]),
        Function::Length => ("length(vec(0.3, 0.8 * life)), 0, 0", [0.5, 0.0, 0.0]),
        Function::Dot => ("dot(vec(life, 1), vec(0.4, 0.1)), 0, 0", [0.3, 0.0, 0.0]),
        Function::Cross => ("cross(vec(life, 0, 0), vec(0, 1, 0))", [0.0, 0.0, 0.5]),
        Function::Vec => ("vec(vec(life, 1).yx, 0)", [1.0, 0.5, 0.0]),
        Function::Ramp => ("ramp(life, 0, #f00, 0.25, #0f0, 0.75, #00f)", [0.0, 0.5, 0.5]),
        Function::Hash => ("step(1, hash(uv)), step(0, hash(uv)), 0", [0.0, 1.0, 0.0]),
        Function::Noise => ("step(1, noise(uv)), step(0.0001, noise(uv)), 0", [0.0, 1.0, 0.0]),
        Function::Cells => ("step(1.5, cells(uv)), step(0.0001, cells(uv)), 0", [0.0, 1.0, 0.0]),
        Function::ToHsv => ("to_hsv(vec(0, life, life))", [0.5, 1.0, 0.5]),
        Function::ToRgb => ("to_rgb(vec(life, 0.5, 1))", [0.5, 1.0, 1.0]),
        Function::Behind => return None,
    };
    Some(example)
}

#[test]
fn every_function_gives_what_its_definition_says() {
    for (formula, color) in Function::ALL.iter().copied().filter_map(example_of) {
        println!("{formula}");
        assert_pixels(&mut showing(formula), &[(MIDDLE, color)]);
    }
}

/// Every use of a function on one to three values of any widths that a graph may have, as a formula of one number.
fn every_allowed_use() -> Vec<String> {
    const VALUES: [&str; 4] = ["life", "uv", "to_eye", "color"];
    let mut operand_lists: Vec<Vec<&str>> = Vec::new();
    for first in VALUES {
        operand_lists.push(vec![first]);
        for second in VALUES {
            operand_lists.push(vec![first, second]);
            operand_lists.extend(VALUES.map(|third| vec![first, second, third]));
        }
    }
    let uses = Function::ALL.iter().filter(|&&function| function != Function::Behind).flat_map(|function| {
        operand_lists.iter().map(|operands| format!("length({}({}))", function.name(), operands.join(", ")))
    });
    uses.filter(|formula| Builder::new(&BTreeMap::new(), Vec::new()).add(formula).is_ok()).collect()
}

#[test]
fn whatever_widths_a_graph_may_have_make_a_valid_shader_for_pixels_and_for_vertices() {
    let uses = every_allowed_use();
    assert!(uses.len() > 200);
    for some_uses in uses.chunks(120) {
        // Some sums are no number, so they go into a channel that is not looked at.
        let mut stage = square(&format!(
            "draw.material.nodes.sum = '{}'
            draw.material.color = 'vec(sum, 1, 0, 1)'
            draw.material.offset = 'vec(0, 0, step(sum, -1))'",
            some_uses.join(" + ")
        ));
        for picture in stage.pictures(CAMERA) {
            assert_eq!(picture.get_pixel(50, 50)[1], 255);
        }
    }
}

/// A formula that shows an input, and what that gives in the square's middle. The pixel's centre is 5 cm from there.
fn reading_of(input: Input) -> (&'static str, Rgb) {
    match input {
        Input::Uv => ("uv, 0", [0.5125, 0.5125, 0.0]),
        Input::LocalUv => ("local_uv, 0", [0.5125, 0.5125, 0.0]),
        Input::NextUv => ("next_uv, 0", [0.5125, 0.5125, 0.0]),
        Input::CellBlend => ("cell_blend, 1, 0", [0.0, 1.0, 0.0]),
        Input::Color => ("color.rgb", [0.2, 0.4, 0.6]),
        Input::Age => ("age / 4, 0, 0", [0.25, 0.0, 0.0]),
        Input::Life => ("life, 0, 0", [0.5, 0.0, 0.0]),
        Input::Random => ("step(1, random), step(0, random), 0", [0.0, 1.0, 0.0]),
        Input::Data1 => ("data1.xyz", [0.1, 0.2, 0.5]),
        Input::Data2 => ("data2.xyz", [0.5, 0.6, 0.7]),
        Input::Time => ("time / 2, 0, 0", [61.0 / 120.0, 0.0, 0.0]),
        Input::Position => ("position * vec(10, -10, -0.1)", [0.5; 3]),
        Input::Scale => ("scale / 2", [0.5; 3]),
        Input::Normal => ("normal", BLUE),
        Input::Tangent => ("tangent", RED),
        Input::Bitangent => ("bitangent", [0.0, 1.0, 0.0]),
        Input::Front => ("abs(front * 2 - 1), 0, 0", RED),
        Input::Eye => ("eye + 0.5", [0.5; 3]),
        Input::ToEye => ("to_eye + 0.1", [0.09, 0.11, 1.0]),
        Input::EyeRight => ("eye_right", RED),
        Input::EyeUp => ("eye_up", [0.0, 1.0, 0.0]),
        Input::EyeForward => ("-eye_forward", BLUE),
        Input::Depth => ("depth / 10, 0, 0", [0.5, 0.0, 0.0]),
        Input::DepthBehind => ("step(1000, depth_behind), 0, 0", RED),
        Input::Light => ("light", WHITE),
        Input::Ambient => ("ambient", on_black(CAMERA).atmosphere.light.ambient.into()),
        Input::Diffuse => ("diffuse", on_black(CAMERA).atmosphere.light.diffuse.into()),
        Input::ToLight => ("to_light", on_black(CAMERA).atmosphere.light.to_light.into()),
    }
}

#[test]
fn every_input_gives_what_its_definition_says() {
    for &input in Input::ALL {
        let (formula, color) = reading_of(input);
        println!("{formula}");
        assert_pixels(&mut showing(formula), &[(MIDDLE, color)]);
    }
}

#[test]
fn keep_leaves_pixels_out_and_offset_moves_vertices() {
    let mut stage = square("draw.blend = 'opaque'\ndraw.material = { keep = 'uv.x - 0.5', offset = 'vec(0, 1, 0)' }");
    assert_pixels(&mut stage, &[([40, 40], BLACK), ([60, 22], WHITE), ([60, 58], WHITE), ([60, 62], BLACK)]);
}

#[test]
fn distortion_in_order_bends_what_was_drawn_before_it_and_not_what_comes_after() {
    // A red square is drawn first. The distorting one shows what is 3 m to its right, and then a small blue one is drawn.
    let scene = |is_in_order: bool| {
        square(&format!(
            "position = [3, 0, 0]
            draw.color = '#f00'
            draw.sort_bias = -9
            [[emitter]]
            emit.initial = 1
            birth = {{ life = 2, size = 1 }}
            draw = {{ blend = 'distort', distort_in_order = {is_in_order}, material.color = 'vec(behind(vec(3, 0, 0)), 1)' }}
            [[emitter]]
            emit.initial = 1
            birth = {{ life = 2, size = 0.3 }}
            draw = {{ texture = 'solid', unlit = true, color = '#00f', sort_bias = 9 }}"
        ))
    };
    assert_pixels(&mut scene(true), &[([44, 50], RED), (MIDDLE, BLUE)]);
    assert_pixels(&mut scene(false), &[([44, 50], RED), (MIDDLE, RED)]);
}

#[test]
fn a_crowd_of_distortions_shares_one_copy_of_the_picture() {
    let passes_with = |stretch_count: usize| {
        let haze_and_smoke = |index: usize| {
            let emitter = format!("[[emitter]]\nemit.initial = 1\ndraw.sort_bias = {index}");
            format!("{emitter}\ndraw.blend = 'distort'\ndraw.distort_in_order = true\n{emitter}\n")
        };
        let mut stage = square(&(1..=stretch_count).map(haze_and_smoke).collect::<String>());
        stage.pictures(CAMERA);
        [stage.paths.gpu.renderer.work().passes, stage.paths.lane.renderer.work().passes]
    };
    // A copy is one pass, and the drawing then goes on in another.
    assert_eq!(passes_with(4), passes_with(1).map(|passes| passes + 2 * 3));
    assert_eq!(passes_with(9), passes_with(1));
}
