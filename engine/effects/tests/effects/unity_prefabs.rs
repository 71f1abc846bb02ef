//! Unity's prefabs: their text, their hierarchy, and the prefabs within them.

use emberline_effects::format::{EffectFile, Emitter};

use crate::unity_project::{FILE_START, UnityProject, object, one_system};

const INNER: &str = "11111111111111111111111111111111";
const OUTER: &str = "22222222222222222222222222222222";

/// A system of 10 particles a second, with one burst of 5 at 1 s.
const EMITTING: &str = "\
serializedVersion: 8
lengthInSec: 5
EmissionModule:
  enabled: 1
  serializedVersion: 4
  rateOverTime: {minMaxState: 0, scalar: 10}
  m_BurstCount: 1
  m_Bursts:
  - time: 1
    countCurve: {minMaxState: 0, scalar: 5}
    cycleCount: 1";

/// Returns a game object whose id is `id`, and its transform, whose id is the next.
fn game_object(id: i64, name: &str, parent: i64, transform_keys: &str) -> String {
    let keys = format!("m_GameObject: {{fileID: {id}}}\nm_Father: {{fileID: {parent}}}\n{transform_keys}");
    object(1, "GameObject", id, &format!("m_Name: {name}\nm_IsActive: 1")) + &object(4, "Transform", id + 1, &keys)
}

/// Returns a system and its renderer on a game object. Their ids are 2 and 3 above `id`.
fn system_on(game_object: i64, id: i64, keys: &str) -> String {
    let owner = format!("m_GameObject: {{fileID: {game_object}}}\n");
    let renderer = format!("{owner}m_Materials:\n- {{fileID: 10308, guid: 0000000000000000f000000000000000}}");
    object(198, "ParticleSystem", id + 2, &(owner + keys)) + &object(199, "ParticleSystemRenderer", id + 3, &renderer)
}

fn system(id: i64, name: &str, parent: i64, transform_keys: &str) -> String {
    game_object(id, name, parent, transform_keys) + &system_on(id, id, EMITTING)
}

/// Returns an instance of a prefab. `changes` are the further keys of its `m_Modification`.
fn instance(id: i64, guid: &str, parent: i64, changes: &str) -> String {
    let changes: String = changes.lines().map(|line| format!("  {line}\n")).collect();
    let source = format!("m_SourcePrefab: {{fileID: 100100000, guid: {guid}, type: 3}}");
    let keys = format!("m_Modification:\n  m_TransformParent: {{fileID: {parent}}}\n{changes}{source}");
    object(1001, "PrefabInstance", id, &keys)
}

/// Returns `m_Modifications` from targets, paths and values. A value in braces is a reference.
fn overrides(entries: &[(i64, &str, &str)]) -> String {
    let entry = |&(target, path, value): &(i64, &str, &str)| {
        let (value, reference) = if value.starts_with('{') { ("", value) } else { (value, "{fileID: 0}") };
        let target = format!("{{fileID: {target}, guid: {INNER},\n    type: 3}}");
        format!("- target: {target}\n  propertyPath: {path}\n  value: {value}\n  objectReference: {reference}\n")
    };
    format!("m_Modifications:\n{}", entries.iter().map(entry).collect::<String>())
}

fn stripped(class_id: u32, class: &str, id: i64, instance: i64, original: i64) -> String {
    let keys = format!(
        "m_CorrespondingSourceObject: {{fileID: {original}, guid: {INNER}}}\nm_PrefabInstance: {{fileID: {instance}}}"
    );
    object(class_id, class, id, &keys).replacen('\n', " stripped\n", 1)
}

/// Returns a project whose inner prefab has the system "Fire" (ids 10 to 13), and "Smoke" (20 to 23) 1 m above it.
fn project() -> UnityProject {
    let project = UnityProject::new();
    let objects = system(10, "Fire", 0, "") + &system(20, "Smoke", 11, "m_LocalPosition: {x: 0, y: 1, z: 0}");
    project.asset("Assets/Inner.prefab", INNER, format!("{FILE_START}{objects}"));
    project
}

fn import(project: &UnityProject, objects: &str) -> Result<(Vec<Emitter>, Vec<String>), String> {
    project.write("Assets/Main.prefab", format!("{FILE_START}{objects}"));
    let imported = project.import("Assets/Main.prefab").map_err(|error| error.to_string())?;
    Ok((toml::from_str::<EffectFile>(&imported.toml).unwrap().emitters, imported.notes))
}

fn emitters(objects: &str) -> Vec<Emitter> {
    import(&project(), objects).unwrap().0
}

fn names(emitters: &[Emitter]) -> Vec<&str> {
    emitters.iter().map(|emitter| emitter.name.as_str()).collect()
}

#[test]
fn a_file_that_is_no_text_prefab_is_named_for_what_it_is() {
    let prefab = one_system(EMITTING, "");
    let cases: [(&[u8], &str); 6] = [
        (b"\0\0\x01\x2c\0\0\x10\0\0\0\0\x11", "Force Text"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "git lfs pull"),
        (b"%YAML 1.1\n<<<<<<< HEAD\n", "line 2 starts a merge conflict"),
        (b"hello", "no objects"),
        (b"%YAML 1.1\n--- !u!198 3\n", "header at line 2"),
        (&prefab.as_bytes()[..prefab.find("scalar: 10").unwrap()], "no valid YAML near line"),
    ];
    for (file, expected) in cases {
        let project = UnityProject::new();
        project.write("Assets/Bad.prefab", file);
        let message = project.import("Assets/Bad.prefab").unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    let project = UnityProject::new();
    let prefab = one_system(EMITTING, "");
    project.write("Assets/Plain.prefab", &prefab);
    project.write("Assets/Windows.prefab", format!("\u{feff}{}", prefab.replace('\n', "\r\n")));
    assert_eq!(project.import("Assets/Windows.prefab").unwrap(), project.import("Assets/Plain.prefab").unwrap());
}

#[test]
fn text_that_only_unity_takes_for_yaml_is_read() {
    let script = object(114, "MonoBehaviour", 50, "data: [unclosed");
    let quoted = instance(64, INNER, 0, &overrides(&[(10, "m_Name", "'Blaze@'")])).replace('@', "\n\n");
    assert_eq!(names(&emitters(&(script + &quoted))), ["Blaze", "Smoke"]);
}

#[test]
fn a_prefab_of_unity_2017_describes_itself_and_nests_nothing() {
    let keys = "m_ParentPrefab: {fileID: 0}\nm_RootGameObject: {fileID: 10}\nm_IsPrefabParent: 1";
    let objects = object(1001, "Prefab", 100_100_000, keys) + &system(10, "Old", 0, "");
    let (emitters, notes) = import(&project(), &objects).unwrap();
    assert_eq!(names(&emitters), ["Old"]);
    assert_eq!(notes, [""; 0]);
}

#[test]
fn a_system_is_placed_by_the_rotation_and_scale_of_the_root_but_not_its_position() {
    // A quarter turn about Unity's Y takes +X to −Z, so (1, 2, 0) × 2 goes to (0, 4, −2). Emberline negates Z.
    let root = "m_LocalPosition: {x: 9, y: 9, z: 9}\nm_LocalScale: {x: 2, y: 2, z: 2}\n\
                m_LocalRotation: {x: 0, y: 0.70710678, z: 0, w: 0.70710678}";
    let objects = game_object(10, "Root", 0, root) + &system(20, "Child", 11, "m_LocalPosition: {x: 1, y: 2, z: 0}");
    assert_eq!(emitters(&objects)[0].position, [0.0, 4.0, 2.0]);
}

#[test]
fn systems_come_in_the_order_of_the_hierarchy() {
    let root = game_object(10, "Root", 0, "m_Children:\n- {fileID: 31}\n- {fileID: 21}");
    let objects = root + &system(20, "Last", 11, "") + &system(30, "First", 11, "") + &system(40, "Within", 31, "");
    assert_eq!(names(&emitters(&objects)), ["First", "Within", "Last"]);
}

#[test]
fn an_inactive_object_hides_all_below_it_unless_nothing_else_would_play() {
    let inactive = |objects: String| objects.replace("m_IsActive: 1", "m_IsActive: 0");
    let hidden = inactive(game_object(20, "Group", 11, "")) + &system(30, "Hidden", 21, "");
    assert_eq!(names(&emitters(&(inactive(system(10, "Root", 0, "")) + &hidden))), ["Root"]);

    let (emitters, notes) = import(&project(), &(game_object(10, "Root", 0, "") + &hidden)).unwrap();
    assert_eq!(names(&emitters), ["Hidden"]);
    assert!(notes[0].contains("every Particle System is inactive"), "{notes:?}");
}

#[test]
fn each_instance_has_its_own_overrides() {
    let changes = overrides(&[(11, "m_LocalPosition.x", "3"), (22, "EmissionModule.rateOverTime.scalar", "7")]);
    let objects = game_object(1, "Root", 0, "") + &instance(64, INNER, 2, &changes) + &instance(128, INNER, 2, "");
    let emitters = emitters(&objects);
    let positions: Vec<_> = emitters.iter().map(|emitter| emitter.position).collect();
    assert_eq!(positions, [[3.0, 0.0, 0.0], [3.0, 1.0, 0.0], [0.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    assert_eq!(emitters[1].emit.rate, 7.0.into());
    assert_eq!(emitters[3].emit.rate, 10.0.into());
}

#[test]
fn a_longer_list_repeats_its_last_item_and_an_item_past_the_end_is_ignored() {
    let changes = overrides(&[
        (12, "EmissionModule.m_Bursts.Array.data[1].time", "2"),
        (12, "EmissionModule.m_Bursts.Array.data[5].time", "3"),
        (12, "EmissionModule.m_Bursts.Array.size", "2"),
        (12, "EmissionModule.m_BurstCount", "2"),
    ]);
    let bursts = emitters(&instance(64, INNER, 0, &changes)).remove(0).emit.bursts;
    let found: Vec<_> = bursts.into_iter().map(|burst| (burst.time, burst.count)).collect();
    assert_eq!(found, [(1.0, 5.0.into()), (2.0, 5.0.into())]);
}

#[test]
fn a_variant_of_a_variant_names_an_object_by_the_xor_of_the_ids() {
    let project = project();
    let first = instance(6, INNER, 0, &overrides(&[(10, "m_Name", "Blue"), (20, "m_Name", "Grey")]));
    project.asset("Assets/Variant.prefab", OUTER, format!("{FILE_START}{first}"));
    // 20 XOR 6 is 0b10100 XOR 0b00110, which is 18.
    let (emitters, _) = import(&project, &instance(64, OUTER, 0, &overrides(&[(18, "m_Name", "Black")]))).unwrap();
    assert_eq!(names(&emitters), ["Blue", "Black"]);
}

#[test]
fn an_override_can_name_a_system_of_the_outer_prefab_as_a_sub_emitter() {
    let changes = overrides(&[
        (12, "SubModule.enabled", "1"),
        (12, "SubModule.subEmitters.Array.size", "1"),
        (12, "SubModule.subEmitters.Array.data[0].emitter", "{fileID: 502}"),
    ]);
    let emitters = emitters(&(instance(64, INNER, 501, &changes) + &system(500, "Sparks", 0, "")));
    assert_eq!(names(&emitters), ["Fire", "Smoke"]);
    assert_eq!(names(&emitters[0].children), ["Sparks"]);
}

#[test]
fn a_sub_emitter_within_a_nested_prefab_is_that_instances_copy() {
    let project = project();
    let keys = format!("{EMITTING}\nSubModule:\n  enabled: 1\n  subEmitters:\n  - emitter: {{fileID: 22}}");
    let objects = game_object(10, "Rocket", 0, "") + &system_on(10, 10, &keys) + &system(20, "Trail", 11, "");
    project.asset("Assets/Rocket.prefab", OUTER, format!("{FILE_START}{objects}"));
    let (emitters, _) = import(&project, &instance(64, OUTER, 0, "")).unwrap();
    assert_eq!(names(&emitters), ["Rocket"]);
    assert_eq!(names(&emitters[0].children), ["Trail"]);
}

#[test]
fn a_removed_component_goes_alone_and_a_removed_object_takes_its_children() {
    let removing = |key: &str, id: i64| instance(64, INNER, 2, &format!("{key}:\n- {{fileID: {id}, guid: {INNER}}}"));
    let root = system(1, "Root", 0, "");
    assert_eq!(names(&emitters(&(root.clone() + &removing("m_RemovedComponents", 12)))), ["Root", "Smoke"]);
    assert_eq!(names(&emitters(&(root + &removing("m_RemovedGameObjects", 10)))), ["Root"]);
}

#[test]
fn added_objects_and_components_attach_to_stripped_objects_whatever_their_ids() {
    let objects = [
        instance(64, INNER, 0, &format!("m_RemovedComponents:\n- {{fileID: 22, guid: {INNER}}}")),
        stripped(1, "GameObject", 700, 64, 20),
        stripped(4, "Transform", 701, 64, 21),
        system_on(700, 800, &EMITTING.replace("scalar: 10", "scalar: 3")),
        system(900, "Added", 701, "m_LocalPosition: {x: 0, y: 1, z: 0}"),
    ];
    let emitters = emitters(&objects.concat());
    assert_eq!(names(&emitters), ["Fire", "Smoke", "Added"]);
    assert_eq!(emitters[1].emit.rate, 3.0.into());
    assert_eq!(emitters[2].position, [0.0, 2.0, 0.0]);
}

#[test]
fn a_system_on_a_model_keeps_the_models_own_place_with_a_note() {
    let project = project();
    project.asset("Assets/Torch.fbx", OUTER, "");
    let objects = [
        game_object(1, "Root", 0, ""),
        instance(64, OUTER, 2, &overrides(&[(400_000, "m_LocalPosition.y", "2")])),
        stripped(4, "Transform", 700, 64, 400_000),
        system(10, "Flame", 700, "m_LocalPosition: {x: 0, y: 1, z: 0}"),
    ];
    let (emitters, notes) = import(&project, &objects.concat()).unwrap();
    assert_eq!(emitters[0].position, [0.0, 3.0, 0.0]);
    assert!(notes[0].contains("part of a model"), "{notes:?}");
}

#[test]
fn a_missing_nested_prefab_is_a_note_or_an_error_if_nothing_else_plays() {
    let expected = format!("no .meta file in the project has the GUID {OUTER}");
    let (_, notes) = import(&project(), &(system(1, "Root", 0, "") + &instance(64, OUTER, 2, ""))).unwrap();
    assert!(notes[0].contains(&expected), "{notes:?}");
    assert!(import(&project(), &instance(64, OUTER, 0, "")).unwrap_err().contains(&expected));
}

#[test]
fn a_cycle_of_prefabs_is_an_error_that_names_them() {
    let project = UnityProject::new();
    project.asset("Assets/A.prefab", INNER, format!("{FILE_START}{}", instance(64, OUTER, 0, "")));
    project.asset("Assets/B.prefab", OUTER, format!("{FILE_START}{}", instance(64, INNER, 0, "")));
    let message = project.import("Assets/A.prefab").unwrap_err().to_string();
    assert!(message.contains("cycle: Assets/A.prefab holds Assets/B.prefab holds Assets/A.prefab"), "{message}");
}

#[test]
fn a_cycle_of_transforms_is_an_error() {
    let objects = system(10, "Hen", 21, "") + &system(20, "Egg", 11, "");
    assert!(import(&project(), &objects).unwrap_err().contains("transforms form a cycle"));
}

#[test]
fn prefabs_that_multiply_are_stopped_at_a_limit() {
    // Twelve levels that each double a name of 100 kB would be 400 MB.
    let project = UnityProject::new();
    let guid = |level: u32| format!("{:032x}", 0xa00 + level);
    project.asset("Assets/0.prefab", &guid(0), format!("{FILE_START}{}", system(10, &"x".repeat(100_000), 0, "")));
    for level in 1..=12 {
        let pair = [1 << (2 * level + 8), 1 << (2 * level + 9)].map(|id| instance(id, &guid(level - 1), 0, ""));
        project.asset(&format!("Assets/{level}.prefab"), &guid(level), format!("{FILE_START}{}", pair.concat()));
    }
    let message = project.import("Assets/12.prefab").unwrap_err().to_string();
    assert!(message.contains("with its nested prefabs") && message.contains("limit"), "{message}");

    let huge_list = overrides(&[(12, "EmissionModule.m_Bursts.Array.size", "2000000000")]);
    assert!(import(&self::project(), &instance(64, INNER, 0, &huge_list)).unwrap_err().contains("limit is 4096"));
}

#[test]
fn a_component_that_is_left_out_is_noted_unless_it_is_switched_off() {
    let line = object(120, "LineRenderer", 50, "m_GameObject: {fileID: 10}\nm_Enabled: 1");
    let trail = object(96, "TrailRenderer", 51, "m_GameObject: {fileID: 10}\nm_Enabled: 0");
    let (_, notes) = import(&project(), &(system(10, "Root", 0, "") + &line + &trail)).unwrap();
    assert_eq!(notes, ["the prefab's Line Renderers are left out"]);
}

#[test]
fn a_renderer_that_is_off_or_a_scale_of_zero_waits_for_a_script_if_no_system_shows() {
    let unrendered = |objects: String| objects.replace("m_Materials:", "m_Enabled: 0\n  m_Materials:");
    let root = game_object(10, "Root", 0, "m_LocalScale: {x: 0, y: 0, z: 0}");
    let child = unrendered(system(20, "Child", 11, "m_LocalPosition: {x: 0, y: 2, z: 0}"));
    let (shown, notes) = import(&project(), &(root + &child)).unwrap();
    assert_eq!((names(&shown), shown[0].position), (vec!["Child"], [0.0, 2.0, 0.0]));
    assert!(notes[0].contains("Renderer module is off") && notes[1].contains("scale of 0"), "{notes:?}");

    assert_eq!(names(&emitters(&(system(10, "Root", 0, "") + &child))), ["Root"]);
}
