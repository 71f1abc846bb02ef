//! What is particular to Effekseer's files.

use emberline_effects::pack::{BakeOptions, Pack, bake};
use emberline_effects::{Units, import};
use emberline_pose::Model;

use crate::sample_folder::SampleFolder;
use crate::samples::{efkproj, node, write, xml};

/// Returns a project of this version, whose root has these leaves and one child.
fn project(version: &str, leaves: &str) -> String {
    efkproj(&[node(leaves, &[node("", &[])])]).replace("1.70e", version)
}

#[test]
fn version_1_80_keeps_its_timing_and_removal_rules() {
    let old = "CommonValues/MaxGeneration/Value=5 CommonValues/GenerationTime/Min=6 CommonValues/GenerationTime/Max=12
        CommonValues/GenerationTimeOffset/Max=30 CommonValues/RemoveWhenLifeIsExtinct=False
        CommonValues/RemoveWhenParentIsRemoved=True CommonValues/RemoveWhenAllChildrenAreRemoved=True";
    let new = old.replace("/GenerationTime", "/Generation/GenerationTime").replace("/RemoveWhen", "/Removal/When");
    let folder = SampleFolder::new();
    let file = folder.definition("x.efkproj", project("1.80.2", &new));
    assert_eq!(file, folder.definition("x.efkproj", project("1.70e", old)));

    let steps = file.emitters[0].emit.steps.unwrap();
    assert_eq!(steps.every.ends(), [0.1, 0.2]);
    assert_eq!(steps.first.ends(), [0.0, 0.5]);
    let animation = file.emitters[0].animate.as_ref().unwrap();
    assert!(animation.ends_with_parent);
    assert!(animation.ends_with_children);
    assert!(animation.linger.is_infinite());
}

#[test]
fn each_feature_that_is_left_out_is_noted_and_so_is_a_newer_version() {
    let strip = "DrawingValues/Type=3 DrawingValues/TextureUVType";
    let collision = "CollisionsValues/IsGroundCollisionEnabled=True CollisionsValues";
    let sound = "SoundValues/Type=1 SoundValues/Sound/Wave=a.wav SoundValues/Sound";
    let softness = "AdvancedRendererCommonValuesValues/SoftParticleParams";
    let cases = [
        ("CommonValues/LodParameter/MatchingLODs=1".to_owned(), "levels of detail are left out"),
        ("GpuParticles/Enabled=True".into(), "GPU particles are left out"),
        ("LocationValues/Type=4".into(), "the NURBS path is left out"),
        ("CommonValues/LocationEffectType=4".into(), "steering towards the parent is left out"),
        ("CommonValues/Removal/TriggerToRemove=1".into(), "a trigger does not remove particles"),
        ("DepthValues/SuppressionOfScalingByDepth=0.5".into(), "scaling by depth is left out"),
        (format!("{softness}/Enabled=True {softness}/DistanceNear=1"), "the fade near the camera is left out"),
        (format!("{collision}/Height=1"), "particles meet the stage's ground"),
        (format!("{collision}/LifetimeReductionPerCollision/Max=9"), "a collision does not shorten the life"),
        (format!("{sound}/Pitch/Max=1"), "a sound's pitch and pan are left out"),
        (format!("{strip}/Type=2"), "the strip's texture is tiled by its particles"),
        (format!("{strip}/Type=1 DrawingValues/TextureUVType/TileEdgeHead=1"), "the strip's whole texture is tiled"),
    ];
    for (leaves, note) in cases {
        let notes = SampleFolder::new().notes("x.efkproj", project("1.80.5", &leaves));
        assert!(notes.len() == 1 && notes[0].starts_with(note), "{leaves}: {notes:?}");
    }
    let notes = SampleFolder::new().notes("x.efkproj", project("1.90α1", ""));
    assert!(notes[0].starts_with("it is from Effekseer 1.90, and is read as 1.80"), "{notes:?}");
}

#[test]
fn a_procedural_surface_has_the_divisions_that_its_file_asks_for() {
    let divisions = "ProceduralModel/ProceduralModels/Model/Mesh/Divisions";
    let models = xml(&format!("{divisions}/X=3 {divisions}/Y=4"));
    let drawing = "DrawingValues/Type=5 DrawingValues/Model/ModelReference=1 DrawingValues/Model/Reference=0";
    let project = efkproj(&[node(drawing, &[])]).replace("</EffekseerProject>", &(models + "</EffekseerProject>"));

    let imported = SampleFolder::new().import("x.efkproj", project).unwrap();
    let model = Model::from_glb(imported.files.values().next().unwrap()).unwrap();
    assert_eq!(model.meshes[0].parts[0].vertices.len(), 3 * 4);
}

/// Returns a project of 64 roots with 63 children each.
fn project_of_4096_nodes() -> String {
    let curve = |axis: &str| {
        let keys = format!("LocationValues/LocationFCurve/FCurve/Keys/{axis}");
        format!("{keys}/Key0/Frame=0 {keys}/Key1/Frame=100 {keys}/Key1/Value=3")
    };
    let leaves = format!("Name=spark GpuParticles/Enabled=True LocationValues/Type=3 {} {}", curve("X"), curve("Y"));
    // The editor indents its files, and a node of public ones takes 3.7 kB on average.
    let child = node(&leaves, &[]) + &" ".repeat(4096);
    let root = node("", &vec![child; 63]);
    efkproj(&vec![root; 64])
}

#[test]
fn an_effekseer_file_of_4096_nodes_imports_and_plays_from_its_toml_and_from_a_pack() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    write(folder.path(), "fx/large.efkproj", project_of_4096_nodes());

    let imported = import(&path("fx/large.efkproj"), &path("fx"), Units::default()).unwrap();
    assert!(imported.toml.len() > 1 << 20);
    assert!(imported.notes[0].ends_with("and 4020 more)"), "{:?}", imported.notes);

    write(folder.path(), "toml/large.toml", imported.toml);
    bake(&path("toml"), &path("pack"), BakeOptions::default()).unwrap();
    let effect = Pack::open(&path("pack")).unwrap().effect("large").unwrap().unwrap();
    let emitter_count: usize = effect.file().emitters.iter().map(|root| 1 + root.children.len()).sum();
    assert_eq!(emitter_count, 4096);
}
