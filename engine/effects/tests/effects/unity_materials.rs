//! Unity's materials, shaders and textures. The expected values follow from the source of Unity's built-in shaders.

use std::io::Cursor;

use emberline_effects::Imported;
use emberline_effects::format::{Blend, Color, Curve, Draw, EffectFile, Filter, Wrap};
use image::{Rgba, RgbaImage};

use crate::unity_project::{FILE_START, UnityProject, object, one_system};

const MATERIAL: &str = "11111111111111111111111111111111";
const TEXTURE: &str = "22222222222222222222222222222222";
const SHADER: &str = "33333333333333333333333333333333";
const BUILT_IN: &str = "0000000000000000f000000000000000";
const URP_PARTICLES_UNLIT: &str = "{fileID: 4800000, guid: 0406db5a14f94604a8c57ccfbc9f3b46}";

const EMITTING: &str = "serializedVersion: 8\nEmissionModule: {enabled: 1, rateOverTime: {scalar: 10}}";
const ORANGE: [u8; 4] = [100, 50, 0, 255];
const BLACK: [u8; 4] = [0, 0, 0, 255];

/// A project with one system, whose material and texture a test sets.
struct Sample(UnityProject);

/// What a sample imports as.
struct Look {
    draw: Draw,
    imported: Imported,
}

impl Sample {
    /// Starts with a texture that is orange in the middle of a clear border.
    fn new() -> Self {
        let sample = Self(UnityProject::new());
        sample.texture(&framed(ORANGE, [0; 4]), "");
        sample
    }

    /// `settings` are keys of the texture's importer, in YAML's flow style.
    fn texture(&self, texels: &RgbaImage, settings: &str) -> &Self {
        let mut file = Cursor::new(Vec::new());
        texels.write_to(&mut file, image::ImageFormat::Png).unwrap();
        self.0.write("Assets/Spark.png", file.into_inner());
        self.0.write("Assets/Spark.png.meta", format!("guid: {TEXTURE}\nTextureImporter: {{{settings}}}\n"));
        self
    }

    fn setting(&self, file: &str, keys: &str) -> &Self {
        self.0.write(&format!("ProjectSettings/{file}.asset"), format!("{FILE_START}{}", object(129, file, 1, keys)));
        self
    }

    fn look_of_system(&self, system_keys: &str, material: &str) -> Look {
        self.0.write("Assets/Main.prefab", one_system(system_keys, &format!("m_Materials:\n- {material}")));
        let imported = self.0.import("Assets/Main.prefab").unwrap();
        Look { draw: toml::from_str::<EffectFile>(&imported.toml).unwrap().emitters.remove(0).draw, imported }
    }

    fn look_of_keys(&self, material_keys: &str) -> Look {
        let file = format!("{FILE_START}{}", object(21, "Material", 2_100_000, material_keys));
        self.0.asset("Assets/Spark.mat", MATERIAL, file);
        self.look_of_system(EMITTING, &format!("{{fileID: 2100000, guid: {MATERIAL}}}"))
    }

    /// `floats` and `colors` are the items of lists in YAML's flow style.
    fn look(&self, shader: &str, keywords: &str, floats: &str, colors: &str) -> Look {
        let slot = format!("{{m_Texture: {{fileID: 2800000, guid: {TEXTURE}}}}}");
        self.look_of_keys(&format!(
            "m_Name: Spark\nm_Shader: {shader}\nm_ShaderKeywords: {keywords}\nm_SavedProperties:\n  \
             m_TexEnvs: [_BaseMap: {slot}, _MainTex: {slot}]\n  m_Floats: [{floats}]\n  m_Colors: [{colors}]"
        ))
    }

    fn look_with_shader(&self, file_name: &str, source: &str, floats: &str, colors: &str) -> Look {
        self.0.asset(&format!("Assets/{file_name}"), SHADER, source);
        self.look(&custom(), "", floats, colors)
    }
}

impl Look {
    fn texels(&self) -> RgbaImage {
        image::load_from_memory(&self.imported.files[&self.draw.texture]).unwrap().to_rgba8()
    }

    fn node(&self, name: &str) -> &str {
        &self.draw.material.nodes[name]
    }

    fn has_note(&self, words: &str) -> bool {
        self.imported.notes.iter().any(|note| note.contains(words))
    }
}

/// Returns 3 by 3 texels, with one colour in the middle and another around it.
fn framed(middle: [u8; 4], border: [u8; 4]) -> RgbaImage {
    RgbaImage::from_fn(3, 3, |x, y| Rgba(if (x, y) == (1, 1) { middle } else { border }))
}

fn built_in(id: u32) -> String {
    format!("{{fileID: {id}, guid: {BUILT_IN}}}")
}

fn custom() -> String {
    format!("{{fileID: 4800000, guid: {SHADER}}}")
}

#[test]
fn each_built_in_shader_has_its_blend_and_its_lighting() {
    let cases = [
        (200, Blend::Add, true),
        (202, Blend::Add, true),
        (203, Blend::Alpha, true),
        (205, Blend::Multiply, true),
        (206, Blend::Mod2x, true),
        (207, Blend::Alpha, true),
        (208, Blend::Alpha, false),
        (10720, Blend::Add, true),
        (10723, Blend::Multiply, true),
        (10753, Blend::Alpha, true),
        (10101, Blend::Alpha, true),
        (30, Blend::Alpha, false),
    ];
    for (id, blend, unlit) in cases {
        let look = Sample::new().look(&built_in(id), "", "", "");
        assert_eq!((look.draw.blend, look.draw.unlit), (blend, unlit), "shader {id}");
        assert_eq!(look.texels(), framed(ORANGE, [0; 4]));
        assert_eq!(look.imported.notes, [""; 0]);
    }
}

#[test]
fn a_legacy_tint_is_doubled_and_needs_a_formula_only_past_white() {
    // 2 × (0.5, 0.1, 0, 0.25) is (1, 0.2, 0, 0.5).
    let within = Sample::new().look(&built_in(200), "", "", "_TintColor: {r: 0.5, g: 0.1, b: 0, a: 0.25}").draw;
    assert_eq!(within.color, Curve::constant(Color([1.0, 0.2, 0.0])));
    assert_eq!(within.alpha, Curve::constant(0.5));
    assert!(within.material.is_plain());

    let past = Sample::new().look(&built_in(200), "", "", "_TintColor: {r: 1, g: 0.5, b: 0.5, a: 1}");
    assert_eq!(past.node("texel"), "sample(own, uv) * vec(2, 1, 1, 2)");
    assert!(!past.draw.material.glows);
}

#[test]
fn in_a_linear_project_the_doubling_is_of_light() {
    // 0.5 × 2^(1 / 2.2) is 0.685, or 175 of 255. Alpha is not encoded, so 2 × 0.5 is still 1.
    let draw = Sample::new().setting("ProjectSettings", "m_ActiveColorSpace: 1").look(&built_in(203), "", "", "").draw;
    assert_eq!(draw.color, Curve::constant(Color([175.0 / 255.0; 3])));
    assert_eq!(draw.alpha, Curve::constant(1.0));
}

#[test]
fn a_legacy_shader_is_soft_only_if_the_quality_level_says_so() {
    let soft_at_level = |level: u32| {
        let keys = format!("m_CurrentQuality: {level}\nm_QualitySettings: [softParticles: 0, softParticles: 1]");
        Sample::new().setting("QualitySettings", &keys).look(&built_in(203), "", "_InvFade: 2", "").draw.soft
    };
    // The shader's fade is `_InvFade` times the distance, so it is complete at 1/2 m.
    assert_eq!([0, 1].map(soft_at_level), [0.0, 0.5]);
}

#[test]
fn a_standard_shaders_blend_follows_its_factors() {
    let cases = [
        ("_SrcBlend: 1, _DstBlend: 0", Blend::Opaque),
        ("_SrcBlend: 5, _DstBlend: 10", Blend::Alpha),
        ("_SrcBlend: 5, _DstBlend: 1", Blend::Add),
        ("_SrcBlend: 5, _DstBlend: 1, _BlendOp: 2", Blend::Minus),
        ("_SrcBlend: 2, _DstBlend: 10", Blend::Multiply),
    ];
    for shader in [built_in(211), URP_PARTICLES_UNLIT.into()] {
        for (floats, blend) in cases {
            let look = Sample::new().look(&shader, "", floats, "");
            assert_eq!(look.draw.blend, blend, "{floats}");
            assert_eq!(look.has_note("whole rectangles"), blend == Blend::Opaque);
        }
    }
}

#[test]
fn a_standard_shaders_options_follow_its_keywords() {
    let floats = "_SrcBlend: 5, _DstBlend: 10, _SoftParticlesEnabled: 1, _SoftParticlesFarFadeDistance: 0.25";
    let emission = "_EmissionColor: {r: 2, g: 1, b: 0, a: 1}";
    let without = Sample::new().look(&built_in(211), "", floats, emission).draw;
    assert!(without.material.is_plain());
    assert_eq!(without.soft, 0.25);

    let with = Sample::new().look(&built_in(211), "_EMISSION", floats, emission);
    assert_eq!(with.node("shaded"), "texel.rgb * color.rgb * light + vec(2, 1, 0)");
    assert!(with.draw.material.glows);

    let cutout = Sample::new().look(&built_in(211), "_ALPHATEST_ON", "_Cutoff: 0.25", "").draw;
    assert_eq!((cutout.blend, cutout.material.keep.as_deref()), (Blend::Opaque, Some("opacity - 0.2499")));

    for (keyword, mode, formula) in [
        ("_COLORADDSUBDIFF_ON", 1, "texel.rgb + color.rgb"),
        ("_COLORADDSUBDIFF_ON", 2, "texel.rgb - color.rgb"),
        ("_COLORADDSUBDIFF_ON", 5, "abs("),
        ("_COLOROVERLAY_ON", 3, "2 * texel.rgb * color.rgb"),
        ("_COLORCOLOR_ON", 4, "to_hsv"),
    ] {
        let look = Sample::new().look(&built_in(211), keyword, &format!("_ColorMode: {mode}"), "");
        assert!(look.node("shaded").contains(formula), "mode {mode}");
    }
}

#[test]
fn an_additive_material_of_hdrp_adds_its_own_colour() {
    let shader = "{fileID: 4800000, guid: c4edd00ff2db5b24391a4fcb1762e459}";
    let look =
        Sample::new().look(shader, "", "_SurfaceType: 1, _BlendMode: 1", "_UnlitColor: {r: 1, g: 0, b: 0, a: 1}");
    assert_eq!(look.draw.blend, Blend::Add);
    assert_eq!(look.node("texel"), "sample(own, uv) * vec(1, 0, 0, 1)");
    assert_eq!(look.node("shaded"), "texel.rgb * light");
}

#[test]
fn tiling_counts_from_the_bottom_in_a_material_of_unity_5() {
    // Unity 5 repeats the key `data` in place of a list. The picture's top, V = 1, is read at 1 × 0.5 + 0.125 from the
    // bottom, which is 0.375 from the top.
    let look = Sample::new().look_of_keys(&format!(
        "m_Shader: {}\nm_SavedProperties:\n  m_TexEnvs:\n    \
         data: {{first: {{name: _BumpMap}}, second: {{m_Texture: {{fileID: 0}}}}}}\n    \
         data: {{first: {{name: _MainTex}}, second: {{m_Texture: {{fileID: 2800000, guid: {TEXTURE}}},\n      \
         m_Scale: {{x: 2, y: 0.5}}, m_Offset: {{x: 0.25, y: 0.125}}}}}}",
        built_in(203)
    ));
    assert_eq!(look.node("texel"), "sample(own, uv * vec(2, 0.5) + vec(0.25, 0.375))");
    assert_eq!(look.draw.material.sampler.wrap, Some(Wrap::Repeat));
}

#[test]
fn a_material_variant_takes_what_it_does_not_set_from_its_parent() {
    let sample = Sample::new();
    let parent = format!("m_Shader: {}\nm_SavedProperties: {{m_Floats: [_SrcBlend: 5, _DstBlend: 10]}}", built_in(211));
    sample.0.asset("Assets/Parent.mat", SHADER, format!("{FILE_START}{}", object(21, "Material", 2_100_000, &parent)));
    let variant = |parent: &str| {
        sample.look_of_keys(&format!(
            "m_Parent: {{fileID: 2100000, guid: {parent}}}\nm_SavedProperties: {{m_Floats: [_DstBlend: 1]}}"
        ))
    };
    assert_eq!(variant(SHADER).draw.blend, Blend::Add);
    assert!(variant(MATERIAL).has_note("parents form a cycle"));
}

#[test]
fn a_textures_settings_give_its_alpha_and_its_filter() {
    let look_with =
        |settings| Sample::new().texture(&framed(ORANGE, [0; 4]), settings).look(&built_in(203), "", "", "");
    // The mean of 100, 50 and 0 is 50.
    assert_eq!(look_with("alphaUsage: 2").texels(), framed([100, 50, 0, 50], [0; 4]));
    assert_eq!(look_with("grayScaleToAlpha: 1").texels(), framed([100, 50, 0, 50], [0; 4]));
    assert_eq!(look_with("alphaUsage: 0").texels(), framed(ORANGE, BLACK));
    assert_eq!(look_with("textureSettings: {filterMode: 0}").draw.material.sampler.filter, Filter::Nearest);
}

#[test]
fn the_default_materials_are_a_soft_white_dot_with_no_note() {
    let of_urp = "{fileID: 2100000, guid: e823cd5b5d27c0f4b8256e7c12ee3e6d}".to_owned();
    for material in [built_in(10301), built_in(10308), of_urp] {
        let look = Sample::new().look_of_system(EMITTING, &material);
        let texels = look.texels();
        assert!(texels[(32, 32)].0.iter().all(|&level| level > 240));
        assert_eq!(texels[(0, 32)].0, [255, 255, 255, 0]);
        assert!(look.draw.material.is_plain() && look.imported.notes.is_empty());
    }
}

#[test]
fn a_missing_material_or_texture_becomes_a_dot_with_a_note_that_names_it() {
    let sample = Sample::new();
    let look = sample.look_of_system(EMITTING, &format!("{{fileID: 2100000, guid: {SHADER}}}"));
    assert!(look.has_note(&format!("no .meta file in the project has the GUID {SHADER}")));
    assert_eq!(look.texels()[(0, 0)][3], 0);

    let sample = Sample::new();
    sample.0.write("Assets/Spark.png", "damaged");
    let look = sample.look(&built_in(200), "", "", "");
    assert!(look.has_note("Assets/Spark.png"));
    assert_eq!((look.draw.blend, look.texels()[(0, 0)][3]), (Blend::Add, 0));
}

#[test]
fn a_custom_shader_takes_its_blend_from_its_source_and_not_from_stale_factors() {
    let stale = "_SrcBlend: 1, _DstBlend: 0, _From: 2, _To: 0";
    for (states, blend) in [
        ("// Blend DstColor Zero\nBlend SrcAlpha One", Blend::Add),
        ("Blend One OneMinusSrcAlpha", Blend::Alpha),
        ("Blend [_From] [_To]", Blend::Multiply),
        ("BlendOp RevSub Blend One One", Blend::Minus),
    ] {
        let source = format!("Shader \"X\" {{ Properties {{ _MainTex (\"Blend it in\", 2D) }}\n{states}\nPass {{}} }}");
        let look = Sample::new().look_with_shader("X.shader", &source, stale, "");
        assert_eq!(look.draw.blend, blend, "{states}");
        assert!(look.has_note("has the custom shader Assets/X.shader"));
    }
}

#[test]
fn a_custom_shader_takes_only_a_tint_that_it_declares() {
    let colors = "_TintColor: {r: 0, g: 1, b: 0, a: 1}, _Color: {r: 1, g: 0, b: 0, a: 1}";
    let look = Sample::new().look_with_shader("X.shader", "_MainTex _Color Blend One One", "", colors);
    assert_eq!(look.draw.color, Curve::constant(Color([1.0, 0.0, 0.0])));
}

#[test]
fn a_shader_graph_takes_its_blend_from_its_settings_in_either_layout() {
    let newer = r#"{"m_SurfaceType": 1, "m_AlphaMode": 2} {"m_Type": "UnityEditor.ShaderGraph.VertexColorNode"}"#;
    let older = r#"{"JSONnodeData": "{\n \"m_SurfaceType\": 1,\n \"m_AlphaMode\": 3}"}"#;
    assert_eq!(Sample::new().look_with_shader("X.shadergraph", newer, "", "").draw.blend, Blend::Add);
    assert_eq!(Sample::new().look_with_shader("X.shadergraph", older, "", "").draw.blend, Blend::Multiply);
}

#[test]
fn a_custom_shader_never_draws_a_box() {
    let opaque = "_SrcBlend: 1, _DstBlend: 0";
    // Over black, (255, 127, 0) at an alpha of 100 looks like (100, 50, 0).
    let on_black = Sample::new().texture(&framed(ORANGE, BLACK), "").look(&custom(), "", opaque, "");
    assert_eq!(on_black.draw.blend, Blend::Alpha);
    assert_eq!(on_black.texels(), framed([255, 127, 0, 100], [255, 255, 255, 0]));

    let filled = Sample::new().texture(&framed(BLACK, ORANGE), "").look(&custom(), "", opaque, "");
    assert!(filled.node("opacity").contains("length(local_uv - 0.5)"));

    let untextured = Sample::new().look_of_keys(&format!("m_Shader: {}", custom()));
    assert_eq!(untextured.texels()[(0, 0)][3], 0);
}

#[test]
fn sprites_become_cells_in_the_modules_order() {
    // The texture's top row is orange, and Unity counts rows from the bottom.
    let texels = RgbaImage::from_fn(1, 2, |_, y| Rgba([ORANGE, BLACK][y as usize]));
    let sprite = |id: u32, y: u32| format!("{{internalID: {id}, rect: {{x: 0, y: {y}, width: 1, height: 1}}}}");
    let sample = Sample::new();
    sample.texture(&texels, &format!("spriteMode: 2, spriteSheet: {{sprites: [{}, {}]}}", sprite(7, 0), sprite(8, 1)));
    let sprites = [8, 7].map(|id| format!("sprite: {{fileID: {id}, guid: {TEXTURE}}}")).join(", ");
    let keys = format!("{EMITTING}\nUVModule: {{enabled: 1, mode: 1, sprites: [{sprites}]}}");
    let look = sample.look_of_system(&keys, &built_in(10308));
    assert_eq!(look.draw.grid, Some([2, 1]));
    assert_eq!(look.texels().into_raw(), [ORANGE, BLACK].concat());
}

#[test]
fn a_dot_that_stands_in_for_a_sheet_is_not_cut_into_cells() {
    let keys = format!("{EMITTING}\nUVModule: {{enabled: 1, tilesX: 4, tilesY: 4}}");
    assert_eq!(Sample::new().look_of_system(&keys, &built_in(10308)).draw.grid, Some([4, 4]));
    assert_eq!(Sample::new().look_of_system(&keys, &format!("{{fileID: 2100000, guid: {SHADER}}}")).draw.grid, None);
}

#[test]
fn a_trails_texture_turns_together_with_its_tiling() {
    let sample = Sample::new();
    sample.texture(&RgbaImage::from_fn(2, 1, |x, _| Rgba([ORANGE, BLACK][x as usize])), "");
    let slot = format!("m_Texture: {{fileID: 2800000, guid: {TEXTURE}}}, m_Scale: {{x: 3, y: 1}}");
    sample.look_of_keys(&format!(
        "m_Shader: {}\nm_SavedProperties: {{m_TexEnvs: [_MainTex: {{{slot}}}]}}",
        built_in(203)
    ));
    let materials = format!("m_Materials: [{{fileID: 0}}, {{fileID: 2100000, guid: {MATERIAL}}}]");
    sample.0.write("Assets/Main.prefab", one_system(&format!("{EMITTING}\nTrailModule: {{enabled: 1}}"), &materials));
    let imported = sample.0.import("Assets/Main.prefab").unwrap();
    let trail = toml::from_str::<EffectFile>(&imported.toml).unwrap().emitters.remove(0).children.remove(0);
    let look = Look { draw: trail.draw, imported };

    // The texture's left goes to the bottom, where it still starts: v = 1 is read at 1 × 3 − 2, the bottom again.
    assert_eq!(look.texels().into_raw(), [BLACK, ORANGE].concat());
    assert_eq!(look.node("texel"), "sample(own, uv * vec(1, 3) + vec(0, -2))");
}

#[test]
fn an_hdr_colour_in_linear_light_is_encoded_together_with_its_alpha_and_limited() {
    let look_of = |red: f64| {
        let color = format!("_BaseColor: {{r: {red}, g: 0, b: 0, a: 1}}");
        Sample::new().look(URP_PARTICLES_UNLIT, "", "_SrcBlend: 5, _DstBlend: 1", &color)
    };
    // 3^2.2 is 11.211578, and 1 / 2.2 is 0.4545455.
    let within = look_of(11.211578);
    assert_eq!(within.node("texel"), "sample(own, uv) * vec(3, 0, 0, 1)");
    assert_eq!(within.draw.material.color.unwrap(), "vec(shaded * pow(opacity, 0.4545455), 1)");

    let past = look_of(700.0);
    assert_eq!(past.node("texel"), "sample(own, uv) * vec(4, 0, 0, 1)");
    assert!(past.has_note("dimmed to 4 times white"));
}
