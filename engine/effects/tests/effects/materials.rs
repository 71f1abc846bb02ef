//! Materials in effect files, and those that come from Effekseer.

use emberline_effects::Effect;
use emberline_effects::format::{Channel, Filter};

use crate::sample_folder::SampleFolder;
use crate::samples::{efkmat, efkproj, node, tinting_graph, write};

#[test]
fn a_wrong_material_is_refused_by_name_and_line() {
    let too_long = format!("color = 'base{}'", (0..600).map(|_| " * life").collect::<String>());
    let cases = [
        ("color = 'a'\nnodes.a = 'b * 2'\nnodes.b = 'a'", ":7: ", "cyclic"),
        ("color = 'frobnicate(base)'", ":5: ", "unknown operation \"frobnicate\""),
        (&too_long, ":5: ", "too large"),
        ("color = 'uv'", ":5: ", "four numbers"),
        ("color = 'vec(behind(vec(0, 0, 0)), 1)'", ":", "distort"),
        ("dissolve.texture = 'cloud'", ":5: ", "did you mean \"clouds\""),
        ("dissolve.amout = 1", ":5: ", "did you mean \"amount\""),
        ("data = [1, 2, 3, 4, 5, 6, 7, 8, 9]", ":5: ", "8"),
    ];
    for (lines, place, cause) in cases {
        let text = format!("version = 1\n[[emitter]]\nemit.rate = 1\n[emitter.draw.material]\n{lines}");
        let error = Effect::from_toml("fire", &text).unwrap_err().to_string();
        assert!(error.starts_with(&format!("fire.toml{place}")) && error.contains(cause), "{lines:.60}: {error}");
    }
}

/// A project of one sprite whose material is `m.efkmat`, with some more leaves.
fn project_with_graph(leaves: &str) -> String {
    let material = "RendererCommonValues/Material=128 RendererCommonValues/MaterialFile/Path=m.efkmat";
    efkproj(&[node(&format!("{material} {leaves}"), &[])])
}

#[test]
fn an_effekseer_graph_becomes_formulas_that_read_its_nodes_custom_data() {
    let folder = SampleFolder::new();
    write(folder.path(), "m.efkmat", tinting_graph());
    let project = project_with_graph(
        "RendererCommonValues/CustomData1/CustomData=40 RendererCommonValues/CustomData1/Fixed4/Y=0.5",
    );
    assert_eq!(folder.notes("x.efkproj", &project), [""; 0]);

    let material = folder.emitter("x.efkproj", &project).draw.material;
    assert_eq!(material.color.unwrap(), "vec(multiply_2, 1)");
    assert_eq!(material.nodes["multiply_2"], "constant3_1 * customdata1_3");
    assert_eq!(material.nodes["constant3_1"], "vec(1, 0.5, 0.25)");
    // A number that is the same for every particle is a constant, and costs no bits.
    assert_eq!(material.nodes["custom1_1"], "0.5");
    assert!(material.data.is_empty());
}

#[test]
fn an_effekseer_graph_that_cannot_be_used_is_noted_by_name_and_the_rest_plays() {
    let feeding_output = |kind: &str, links: &[(u32, &str, u32)]| {
        efkmat(&[("Output", "[{\"Value\": 1}]"), (kind, "[]")], &[&[(0, "Emissive", 1)], links].concat())
    };
    let cases = [
        (feeding_output("Add", &[(1, "Value1", 1)]), "cyclic"),
        (feeding_output("Teleport", &[]), "Teleport"),
        (b"EFKM".to_vec(), "is drawn as a plain texture"),
    ];
    for (file, cause) in cases {
        let folder = SampleFolder::new();
        write(folder.path(), "m.efkmat", file);
        let notes = folder.notes("x.efkproj", project_with_graph(""));
        assert!(notes.len() == 1 && notes[0].contains("m.efkmat") && notes[0].contains(cause), "{notes:?}");
    }
}

#[test]
fn effekseers_filter_is_kept_and_a_node_that_needs_nothing_more_stays_plain() {
    let material_of = |leaves: &str| {
        let sprite = node(&format!("RendererCommonValues/ColorTexture=spark.png {leaves}"), &[]);
        SampleFolder::new().emitter("x.efkproj", efkproj(&[sprite])).draw.material
    };
    assert!(material_of("").is_plain());
    assert_eq!(material_of("RendererCommonValues/Filter=0").sampler.filter, Filter::Nearest);
}

#[test]
fn a_graphs_clock_starts_with_the_effect_if_its_node_has_one_particle() {
    let color_of = |clock: &str, births: &str| {
        let folder = SampleFolder::new();
        write(
            folder.path(),
            "m.efkmat",
            efkmat(&[("Output", "[{\"Value\": 1}]"), (clock, "[]")], &[(0, "Opacity", 1)]),
        );
        folder.import("x.efkproj", project_with_graph(births)).unwrap()
    };
    let late_one = "CommonValues/GenerationTimeOffset/Min=30 CommonValues/GenerationTimeOffset/Max=30";
    let several = "CommonValues/MaxGeneration/Value=2";
    for clock in ["Time", "LocalTime"] {
        let imported = color_of(clock, late_one);
        assert!(imported.toml.contains("age + 0.5") && imported.notes.is_empty(), "{}", imported.toml);
    }
    assert!(color_of("Time", several).toml.contains(", time)"));
    assert!(color_of("LocalTime", several).notes[0].starts_with("a material's local time starts again"));
}

#[test]
fn a_uv_is_in_the_pixels_of_the_texture_that_its_node_names_or_else_in_128() {
    for (target, width) in [(1, 8.0), (0, 0.5)] {
        let renderer = format!("ColorTexture=spark.png UV=1 UVFixed/Size/X=64 UVTextureReferenceTarget={target}");
        let leaves: Vec<_> = renderer.split(' ').map(|leaf| format!("RendererCommonValues/{leaf}")).collect();
        let emitter = SampleFolder::new().emitter("x.efkproj", efkproj(&[node(&leaves.join(" "), &[])]));
        assert_eq!(emitter.animate.unwrap().window.width.0.start.unwrap().ends(), [width; 2]);
    }
}

#[test]
fn a_colour_that_effekseer_works_out_is_half_a_level_lower_and_a_fixed_one_is_not() {
    let easing = "DrawingValues/ColorAll/Easing";
    let leaves = format!("DrawingValues/ColorAll/Type=2 {easing}/Start/A/Min=51 {easing}/Start/A/Max=51");
    let color = SampleFolder::new().emitter("x.efkproj", efkproj(&[node(&leaves, &[])])).animate.unwrap().color;
    let levels = [color.alpha.0.start, color.alpha.0.end].map(|range| (range.unwrap().ends()[0] * 2550.0).round());
    assert_eq!(levels, [505.0, 2545.0]);
    assert_eq!(color.red, Channel::default());
}
