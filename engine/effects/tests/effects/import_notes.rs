//! What an import says of the things that it could not carry over.

use emberline_effects::Imported;

use crate::sample_folder::SampleFolder;
use crate::samples::{efkproj, libgdx, node, pex, plist};

#[test]
fn each_loss_is_named_once_with_its_nodes_and_the_rest_is_kept() {
    let lossy_node = |name: &str| {
        node(&format!("Name={name} GpuParticles/Enabled=True RendererCommonValues/ColorTexture=gone.png"), &[])
    };
    let project = efkproj(&[lossy_node("Bang"), lossy_node("Echo")]);
    let Imported { notes, toml, .. } = SampleFolder::new().import("x.efkproj", project).unwrap();

    let nodes = "(0 \"Bang\", 1 \"Echo\")";
    let of_feature = format!("GPU particles are left out {nodes}");
    let of_texture = format!("texture \"gone.png\" is replaced by a glow: there is no such file {nodes}");
    assert_eq!(notes, [of_feature, of_texture]);
    assert_eq!(toml.matches("[[emitter]]").count(), 2);
}

#[test]
fn each_key_that_is_unknown_or_unreadable_is_named() {
    let with_child = |leaves: &str| efkproj(&[node("", &[node(leaves, &[])])]);
    let cases = [
        ("x.efkproj", with_child("Name=A Wobble/Amount=3"), "\"Wobble/Amount\" is ignored (0/0 \"A\")"),
        ("x.efkproj", with_child("LocationValues/Fixed/Location/W=1"), "LocationValues/Fixed/Location/W"),
        ("x.efkproj", with_child("CommonValues/Life/Max=long"), "CommonValues/Life/Max"),
        ("x.efkproj", with_child("").replace("<Root>", "<Tempo>2</Tempo><Root>"), "\"Tempo\" is ignored"),
        ("x.p", libgdx().replace("additive: true", "additive: yes"), "Options/additive"),
        ("x.p", libgdx().replace("- Tint -", "- Drag -\nlowMin: 1.0\n- Tint -"), "Drag/lowMin"),
        ("x.plist", plist("emissionRate=5"), "emissionRate"),
        ("x.plist", plist("gravityx=down"), "gravityx"),
        ("x.pex", pex("drag=1"), "drag"),
    ];
    let folder = SampleFolder::new();
    for (name, text, key) in cases {
        let notes = folder.notes(name, text);
        assert_eq!(notes.len(), 1, "{key}: {notes:?}");
        assert!(notes[0].contains(key), "{key}: {notes:?}");
    }
    let junk: String = (0..5000).map(|index| format!("junk{index}=1 ")).collect();
    assert_eq!(folder.notes("x.plist", plist(&junk))[200], "there are more losses than these 200");
}

#[test]
fn keys_that_do_nothing_in_their_own_tool_get_no_note() {
    let unchosen = "LocationValues/PVA/Velocity/X/Max=1 CommonValues/Life/Center=9 SoundValues/Sound/Wave=a.wav
        DrawingValues/Ring/VertexCount=3 DrawingValues/Sprite/Color_Fixed_LL/R=0
        LocationAbsValues/LocalForceField1/Power=2";
    let cases = [
        ("x.efkproj", efkproj(&[node(unchosen, &[])]).replace("<Root>", "<EndFrame>60</EndFrame><Root>")),
        ("x.p", libgdx().replace("active: false", "active: false\nlowMin: 5.0")),
        ("x.plist", plist("maxRadius=5 sourcePositionx=160")),
        ("x.pex", pex("emitterType=1")),
    ];
    for (name, text) in cases {
        assert_eq!(SampleFolder::new().notes(name, text), [""; 0], "{name}");
    }
}

#[test]
fn a_2d_effect_in_world_units_gets_a_note_and_pixel_art_does_not() {
    let folder = SampleFolder::new();
    let is_noted =
        |name: &str, text: String| folder.notes(name, text).iter().any(|note| note.contains("--pixels-per-metre 1"));
    let keys = |size: &str, speed: u32| format!("startParticleSize={size} finishParticleSize={size} speed={speed}");
    assert!(is_noted("x.p", libgdx().replace(": 50.0", ": 0.5")));
    assert!(is_noted("x.plist", plist(&keys("2", 5))));
    assert!(is_noted("x.pex", pex(&keys("0.3", 200))));
    assert!(!is_noted("x.plist", plist(&keys("2", 60))));
}
