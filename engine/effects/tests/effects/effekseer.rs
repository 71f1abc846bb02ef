//! What is particular to Effekseer's files.

use crate::imports::Folder;
use crate::samples::*;

fn project(version: &str, leaves: &str) -> String {
    efkproj(&[node(leaves, &[node("", &[])])]).replace("1.70e", version)
}

#[test]
fn version_1_80_keeps_its_timing_and_removal_rules() {
    let old = "CommonValues/MaxGeneration/Value=5 CommonValues/GenerationTime/Min=6 CommonValues/GenerationTime/Max=12
        CommonValues/GenerationTimeOffset/Max=30 CommonValues/RemoveWhenLifeIsExtinct=False
        CommonValues/RemoveWhenParentIsRemoved=True CommonValues/RemoveWhenAllChildrenAreRemoved=True";
    let new = old.replace("/GenerationTime", "/Generation/GenerationTime").replace("/RemoveWhen", "/Removal/When");
    let folder = Folder::new();
    let file = folder.file("x.efkproj", project("1.80.2", &new));
    assert_eq!(file, folder.file("x.efkproj", project("1.70e", old)));

    let steps = file.emitters[0].emit.steps.unwrap();
    assert_eq!([steps.every.ends(), steps.first.ends()], [[0.1, 0.2], [0.0, 0.5]]);
    let animate = file.emitters[0].animate.as_ref().unwrap();
    assert!(animate.ends_with_parent && animate.ends_with_children && animate.linger.is_infinite());
}

#[test]
fn the_triggers_and_collision_of_1_80_and_any_newer_version_are_noted() {
    let cases = [
        ("1.80.5", "CommonValues/Generation/Timing=1", "triggers are left out"),
        ("1.80.5", "CommonValues/Removal/TriggerToRemove=1", "triggers are left out"),
        ("1.80.5", "CollisionsValues/IsGroundCollisionEnabled=True", "collision is left out"),
        ("1.90α1", "", "it is from Effekseer 1.90, and is read as 1.80"),
    ];
    for (version, leaves, note) in cases {
        let notes = Folder::new().import("x.efkproj", project(version, leaves)).unwrap().notes;
        assert!(notes.len() == 1 && notes[0].starts_with(note), "{leaves}: {notes:?}");
    }
}
