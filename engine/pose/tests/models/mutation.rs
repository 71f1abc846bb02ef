//! Files that are damaged at random, from fixed seeds.

use emberline_pose::{Model, Pose, pack};
use glam::{DAffine3, DVec3};
use serde_json::{Value, json};

use crate::file::File;

/// A linear congruential generator, with the constants of Knuth's MMIX.
struct Random(u64);

impl Random {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        // The low bits of such a generator repeat soon.
        (self.0 >> 33) as usize % count
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }
}

/// A value that is likely to be wrong, or nearly right, wherever it is put.
fn awkward_value(random: &mut Random) -> Value {
    let small_indices = [json!(0), json!(1), json!(2), json!(3), json!(9), json!(-1)];
    let component_types = [json!(5120), json!(5125)];
    let large_numbers = [json!(70_000), json!(u32::MAX), json!(u64::MAX), json!(1e38), json!(1e300)];
    let others = [json!(""), json!("MAT3"), json!("STEP"), json!([]), json!({})];
    let values = [&small_indices[..], &component_types, &large_numbers, &others].concat();
    values[random.below(values.len())].clone()
}

/// Replaces or removes one value, at any depth.
fn mutate_json(value: &mut Value, random: &mut Random) {
    let goes_deeper = !random.one_in(12);
    match value {
        Value::Array(list) if goes_deeper && !list.is_empty() => {
            let index = random.below(list.len());
            mutate_json(&mut list[index], random);
        }
        Value::Object(map) if goes_deeper && !map.is_empty() => {
            let key = map.keys().nth(random.below(map.len())).unwrap().clone();
            if random.one_in(12) {
                map.remove(&key);
            } else {
                mutate_json(&mut map[&key], random);
            }
        }
        _ => *value = awkward_value(random),
    }
}

/// A GLB with some damage: three changed bytes for a third of the seeds, and one or two changed values for the others.
fn damaged_glb(mut file: File, seed: u64) -> Vec<u8> {
    let mut random = Random(seed);
    let json_mutations = seed % 3;
    for _ in 0..json_mutations {
        mutate_json(&mut file.json, &mut random);
    }
    let mut glb = file.glb();
    if json_mutations == 0 {
        for _ in 0..3 {
            let in_header = random.below(20);
            let in_binary_data = glb.len() - 1 - random.below(file.bin.len());
            let anywhere = random.below(glb.len());
            let offset = [in_header, in_binary_data, anywhere][seed as usize / 3 % 3];
            glb[offset] = random.below(256) as u8;
        }
    }
    glb
}

/// Checks what a renderer and a simulation rely on in any model that loads.
pub fn assert_sound(model: &Model, what: &str) {
    for part in model.meshes.iter().flat_map(|mesh| &mesh.parts) {
        assert!(part.indices.iter().all(|&index| (index as usize) < part.vertices.len()), "{what}");
        assert!(part.material.image.is_none_or(|image| image < model.images.len()), "{what}");
    }
    let mut pose = Pose::default();
    // The last index is of no clip, and so gives the rest pose.
    for clip in 0..=model.clips.len() {
        model.pose(Some((clip, 0.4)), &mut pose);
        for node in 0..model.nodes.len() {
            let (position, rotation) = pose.node_transform(node);
            assert!(position.is_finite(), "{what}");
            assert!(rotation.is_normalized(), "{what}");
        }
        assert_eq!(pose.bounds(model, DAffine3::IDENTITY).is_some(), !model.meshes.is_empty(), "{what}");
        if let Some((_, distance)) = pose.pick(model, DVec3::new(0.2, 0.2, 0.0), DVec3::Z) {
            assert!(distance <= model.radius(), "{what}");
        }
    }
}

/// Loads a GLB both as it is and after packing, and checks whatever loads. Returns whether it loaded as it is.
fn load_and_check(glb: &[u8]) -> bool {
    let repacked = pack(glb, |_| Err("absent".into())).and_then(|packed| Model::from_glb(&packed));
    let direct = Model::from_glb(glb);
    for model in [&direct, &repacked].into_iter().flatten() {
        assert_sound(model, "unsound");
    }
    direct.is_ok()
}

#[test]
fn a_damaged_file_is_refused_or_gives_a_sound_model() {
    const SEEDS: u64 = 4000;
    let intact = File::skinned()
        .morphing()
        .textured()
        .clip(1, "rotation", "LINEAR", &[0.0, 1.0], &[0., 0., 0., 1., 0., 0.6, 0., 0.8])
        .clip(0, "weights", "CUBICSPLINE", &[0.0, 1.0], &[0., 0., 1., 1., 1., 0.]);

    let mut loaded = 0;
    for seed in 0..SEEDS {
        let glb = damaged_glb(intact.clone(), seed);
        // A panic is caught only to add its seed.
        let has_loaded = std::panic::catch_unwind(|| load_and_check(&glb)).unwrap_or_else(|_| panic!("seed {seed}"));
        loaded += u64::from(has_loaded);
    }

    assert!((SEEDS / 10..SEEDS * 9 / 10).contains(&loaded), "{loaded} loaded, so one outcome is barely tested");
}
