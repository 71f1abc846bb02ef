//! Godot's materials and textures.

use std::io::Cursor;

use emberline_effects::format::{Blend, Draw, EffectFile};
use image::{ImageFormat, Rgba, RgbaImage};

use crate::godot_project::{GodotProject, scene};

/// What a scene's one node imports as.
struct Drawn {
    draw: Draw,
    /// Half the quad's width, in metres.
    size: f32,
    /// The texels of the texture, unless it is a built-in one.
    texels: Option<RgbaImage>,
    notes: String,
}

fn png(width: u32, height: u32, texel_at: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    RgbaImage::from_fn(width, height, |x, y| Rgba(texel_at(x, y))).write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

/// A project whose `sheet.png` is 40 × 20 pixels, with each texel's X as its red and its Y as its green.
fn project() -> GodotProject {
    GodotProject::new().with("sheet.png", png(40, 20, |x, y| [x as u8, y as u8, 0, 255]))
}

fn drawn(project: GodotProject, sections: &str) -> Drawn {
    let files = r#"[ext_resource type="Texture2D" path="res://sheet.png" id="sheet"]
[ext_resource type="Shader" path="res://fx.gdshader" id="shader"]"#;
    let imported = project.with("x.tscn", scene(&format!("{files}\n{sections}"))).import("x.tscn");
    let emitter = toml::from_str::<EffectFile>(&imported.toml).unwrap().emitters.remove(0);
    let texels = imported.files.get(&emitter.draw.texture).map(|file| image::load_from_memory(file).unwrap().into());
    Drawn { size: emitter.birth.size.range.high, draw: emitter.draw, texels, notes: imported.notes.join("\n") }
}

/// Imports a 2D node whose texture is the resource with the id 1.
fn with_texture(project: GodotProject, resources: &str) -> Drawn {
    drawn(project, &format!("{resources}\n[node name=\"A\" type=\"CPUParticles2D\"]\ntexture = SubResource(\"1\")"))
}

/// Imports a 3D node that draws a quad with a material of this class.
fn on_quad(project: GodotProject, class: &str, properties: &str) -> Drawn {
    let sections = format!(
        r#"[sub_resource type="{class}" id="1"]
{properties}
[sub_resource type="QuadMesh" id="2"]
material = SubResource("1")
[node name="A" type="CPUParticles3D"]
mesh = SubResource("2")
scale_amount_min = 4.0
scale_amount_max = 4.0"#
    );
    drawn(project, &sections)
}

fn standard(properties: &str) -> Drawn {
    on_quad(project(), "StandardMaterial3D", properties)
}

#[test]
fn a_standard_material_is_opaque_and_lit_until_it_says_otherwise() {
    let plain = standard("").draw;
    assert_eq!((plain.blend, plain.unlit), (Blend::Opaque, false));
    assert!(standard("shading_mode = 0").draw.unlit);
    for (mode, blend) in [(0, Blend::Alpha), (1, Blend::Add), (2, Blend::Minus), (3, Blend::Multiply)] {
        assert_eq!(standard(&format!("transparency = 1\nblend_mode = {mode}")).draw.blend, blend);
    }
    let cut_out = standard("transparency = 2\nalpha_scissor_threshold = 0.25").draw;
    assert_eq!((cut_out.blend, cut_out.material.keep.as_deref()), (Blend::Opaque, Some("base.a - 0.25")));
}

#[test]
fn a_billboard_drops_the_particles_scale_unless_it_keeps_it() {
    // The default quad is a metre wide, and the particle's scale is 4.
    assert_eq!(standard("").size, 2.0);
    assert_eq!(standard("billboard_mode = 3").size, 0.5);
    assert_eq!(standard("billboard_mode = 3\nbillboard_keep_scale = true").size, 2.0);
}

#[test]
fn only_a_particle_billboard_has_frames() {
    let frames = "particles_anim_h_frames = 4\nparticles_anim_v_frames = 2";
    assert_eq!(standard(&format!("billboard_mode = 3\n{frames}")).draw.grid, Some([4, 2]));
    assert_eq!(standard(&format!("billboard_mode = 1\n{frames}")).draw.grid, None);
}

#[test]
fn emission_adds_linear_light_but_not_to_an_unshaded_material() {
    let emission = "emission_enabled = true\nemission = Color(1, 0.5, 0, 1)\nemission_energy_multiplier = 2.0";
    let material = standard(emission).draw.material;
    // In linear light 0.5 is ((0.5 + 0.055) / 1.055)^2.4 = 0.21404.
    assert!(material.color.unwrap().contains("+ vec(2, 0.42808"));
    assert!(material.glows);
    assert!(standard(&format!("{emission}\nshading_mode = 0")).draw.material.is_plain());
}

#[test]
fn proximity_fade_is_softness_and_turns_alpha_on() {
    let draw = standard("proximity_fade_enabled = true\nproximity_fade_distance = 0.4").draw;
    assert_eq!((draw.soft, draw.blend), (0.4, Blend::Alpha));
}

#[test]
fn a_lighting_feature_is_noted_only_where_it_would_show() {
    let rim = "rim_enabled = true\nrim_tint = 0.7\ngrow_amount = 2.0\nwobble = 1";
    let notes = standard(rim).notes;
    assert!(notes.contains("rim light is left out") && notes.contains("mesh/material/wobble"), "{notes}");
    assert!(!notes.contains("rim_tint") && !notes.contains("grow"), "{notes}");
    assert!(!standard(&format!("{rim}\nshading_mode = 0")).notes.contains("rim"));
}

#[test]
fn a_2d_particle_is_as_large_as_one_frame_of_its_texture() {
    let sections = r#"[sub_resource type="CanvasItemMaterial" id="1"]
blend_mode = 1
particles_animation = true
particles_anim_h_frames = 4
[node name="A" type="CPUParticles2D"]
material = SubResource("1")
texture = ExtResource("sheet")"#;
    let Drawn { draw, size, .. } = drawn(project(), sections);
    // A frame is 10 × 20 pixels, and a pixel is a centimetre.
    assert_eq!((size, draw.aspect, draw.grid, draw.blend), (0.05, 2.0, Some([4, 1]), Blend::Add));
}

#[test]
fn an_atlas_texture_is_its_region() {
    let atlas =
        "[sub_resource type=\"AtlasTexture\" id=\"1\"]\natlas = ExtResource(\"sheet\")\nregion = Rect2(8, 4, 6, 2)";
    let Drawn { size, texels, .. } = with_texture(project(), atlas);
    let texels = texels.unwrap();
    assert_eq!((size, texels.dimensions(), texels[(0, 0)].0), (0.03, (6, 2), [8, 4, 0, 255]));
}

#[test]
fn a_radial_gradient_is_painted_from_its_centre_to_its_last_texel() {
    let resources = r#"[sub_resource type="Gradient" id="2"]
[sub_resource type="GradientTexture2D" id="1"]
gradient = SubResource("2")
width = 11
height = 11
fill = 1
fill_from = Vector2(0.5, 0.5)
fill_to = Vector2(1, 0.5)"#;
    let texels = with_texture(project(), resources).texels.unwrap();
    // The default gradient goes from black to white. Texel 7 is at 0.7, which is 0.4 of the way out.
    assert_eq!([(5, 5), (7, 5), (5, 3), (10, 5), (0, 0)].map(|place| texels[place][0]), [0, 102, 102, 255, 255]);
}

#[test]
fn an_image_within_a_scene_is_read() {
    let resources = r#"[sub_resource type="Image" id="2"]
data = { "data": PackedByteArray(10, 20, 30, 40), "format": "LumAlpha8", "height": 1, "mipmaps": false, "width": 2 }
[sub_resource type="ImageTexture" id="1"]
image = SubResource("2")"#;
    assert_eq!(with_texture(project(), resources).texels.unwrap().into_raw(), [10, 10, 10, 20, 30, 30, 30, 40]);
}

#[test]
fn a_texture_that_names_the_editors_cache_is_found_at_its_source() {
    let cached = "res://.godot/imported/sheet.png-0123456789abcdef0123456789abcdef";
    let project = project().with("sheet.png.import", format!("[remap]\nuid=\"uid://a\"\npath=\"{cached}.ctex\"\n"));
    let resource = format!("[sub_resource type=\"CompressedTexture2D\" id=\"1\"]\nload_path = \"{cached}.s3tc.ctex\"");
    assert_eq!(with_texture(project, &resource).texels.unwrap().dimensions(), (40, 20));
}

const SHADER_PARAMETERS: &str = r#"shader = ExtResource("shader")
shader_parameter/noise = ExtResource("missing")
shader_parameter/main_texture = ExtResource("sheet")"#;

#[test]
fn a_shaders_mask_on_black_becomes_alpha() {
    let mask = png(4, 4, |x, y| if (x, y) == (1, 1) { [100, 50, 0, 255] } else { [0, 0, 0, 255] });
    let Drawn { draw, texels, notes, .. } =
        on_quad(project().with("sheet.png", mask), "ShaderMaterial", SHADER_PARAMETERS);
    let texels = texels.unwrap();
    assert_eq!((draw.blend, texels[(0, 0)][3], texels[(1, 1)].0), (Blend::Alpha, 0, [255, 127, 0, 100]));
    assert!(notes.contains("its shader \"fx.gdshader\" cannot be read"), "{notes}");
}

#[test]
fn a_shaders_quad_is_never_a_box() {
    let white = project().with("sheet.png", png(8, 8, |_, _| [255; 4]));
    let texels = on_quad(white, "ShaderMaterial", SHADER_PARAMETERS).texels.unwrap();
    assert!(texels[(0, 0)][3] == 0 && texels[(4, 4)][3] > 240);
    assert_eq!(on_quad(project(), "ShaderMaterial", "").draw.texture, "glow");
}

#[test]
fn a_shaders_render_mode_counts_but_not_its_comments() {
    let read = |code: &str| on_quad(project().with("fx.gdshader", code), "ShaderMaterial", SHADER_PARAMETERS).draw;
    let glowing = read("shader_type spatial;\nrender_mode unshaded, blend_add;");
    assert_eq!((glowing.blend, glowing.unlit), (Blend::Add, true));
    let plain = read("shader_type spatial; // blend_add\n/* unshaded */ float half = 1.0 / 2.0;");
    assert_eq!((plain.blend, plain.unlit), (Blend::Alpha, false));
}
