use emberline_pose::{Model, Pose, pack};
use glam::{DAffine3, DVec3};
use serde_json::{Value, json};

use crate::file::File;

struct Random(u64);

impl Random {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }
}

/// Replaces or removes one value, at any depth.
fn mutate(value: &mut Value, random: &mut Random) {
    let deeper = random.below(12) > 0;
    match value {
        Value::Array(list) if deeper && !list.is_empty() => {
            let index = random.below(list.len());
            mutate(&mut list[index], random);
        }
        Value::Object(map) if deeper && !map.is_empty() => {
            let key = map.keys().nth(random.below(map.len())).unwrap().clone();
            if random.below(12) == 0 { drop(map.remove(&key)) } else { mutate(&mut map[&key], random) }
        }
        _ => {
            let odd = json!([
                0,
                1,
                2,
                3,
                9,
                -1,
                5120,
                5125,
                70_000,
                u32::MAX,
                u64::MAX,
                1e38,
                1e300,
                "",
                "MAT3",
                "STEP",
                [],
                {}
            ]);
            *value = odd[random.below(odd.as_array().unwrap().len())].clone();
        }
    }
}

/// Checks what a renderer and a simulation rely on.
pub fn assert_sound(model: &Model, what: &str) {
    for part in model.meshes.iter().flat_map(|mesh| &mesh.parts) {
        assert!(part.indices.iter().all(|&index| (index as usize) < part.vertices.len()), "{what}");
        assert!(part.material.image.is_none_or(|image| image < model.images.len()), "{what}");
    }
    let mut pose = Pose::default();
    for clip in 0..=model.clips.len() {
        model.pose(Some((clip, 0.4)), &mut pose);
        let frames = (0..model.nodes.len()).map(|node| pose.frame(node));
        assert!(
            frames.into_iter().all(|(position, rotation)| position.is_finite() && rotation.is_normalized()),
            "{what}"
        );
        assert_eq!(pose.bounds(model, DAffine3::IDENTITY).is_some(), !model.meshes.is_empty(), "{what}");
        if let Some((_, distance)) = pose.pick(model, DVec3::new(0.2, 0.2, 0.0), DVec3::Z) {
            assert!(distance <= model.radius(), "{what}");
        }
    }
}

#[test]
fn a_damaged_file_is_refused_or_gives_a_sound_model() {
    const SEEDS: u64 = 4000;
    let whole = (File::skinned().morphing().textured())
        .clip(1, "rotation", "LINEAR", &[0.0, 1.0], &[0., 0., 0., 1., 0., 0.6, 0., 0.8])
        .clip(0, "weights", "CUBICSPLINE", &[0.0, 1.0], &[0., 0., 1., 1., 1., 0.]);
    let mut loaded = 0;
    for seed in 0..SEEDS {
        let (mut file, mut random) = (whole.clone(), Random(seed));
        (0..seed % 3).for_each(|_| mutate(&mut file.json, &mut random));
        let mut glb = file.glb();
        for _ in 0..if seed % 3 == 0 { 3 } else { 0 } {
            // The header, the binary data, or anywhere.
            let places = [random.below(20), glb.len() - 1 - random.below(file.bin.len()), random.below(glb.len())];
            glb[places[seed as usize / 3 % 3]] = random.below(256) as u8;
        }
        let load = || {
            let repacked = pack(&glb, |_| Err("absent".into())).and_then(|glb| Model::from_glb(&glb));
            let models = [Model::from_glb(&glb), repacked];
            models.iter().flatten().for_each(|model| assert_sound(model, "unsound"));
            models[0].is_ok()
        };
        loaded += u64::from(std::panic::catch_unwind(load).unwrap_or_else(|_| panic!("seed {seed}")));
    }
    assert!((SEEDS / 10..SEEDS * 9 / 10).contains(&loaded), "{loaded} loaded, so one outcome is barely tested");
}
