//! Other people's models, which the repository does not hold.

use std::fs;
use std::path::{Path, PathBuf};

use emberline_pose::{Model, Pose, pack};
use glam::DAffine3;

use crate::mutation::assert_sound;

/// The number of equal steps in which a clip is looked at.
const CLIP_STEPS: u32 = 50;

/// Every `.gltf` and `.glb` file at or under a path.
fn find_models(root: PathBuf) -> Vec<PathBuf> {
    let mut models = Vec::new();
    let mut pending = vec![root];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "gltf" || extension == "glb") {
            models.push(path);
        }
    }
    models
}

fn load(path: &Path) -> Result<Model, emberline_pose::Error> {
    let read_beside = |file: &str| fs::read(path.with_file_name(file)).map_err(|error| error.to_string());
    let glb = pack(&fs::read(path).unwrap(), read_beside)?;
    Model::from_glb(&glb)
}

/// All that a clip can change about a model.
#[derive(PartialEq)]
struct Appearance {
    transforms: Vec<DAffine3>,
    morph_weights: Vec<f32>,
}

fn appearance_at(model: &Model, clip: usize, step: u32) -> Appearance {
    let seconds = model.clips[clip].seconds * f64::from(step) / f64::from(CLIP_STEPS);
    let mut pose = Pose::default();
    model.pose(Some((clip, seconds)), &mut pose);
    let morph_weights = (0..model.nodes.len()).flat_map(|node| pose.weights(node)).copied().collect();
    Appearance { transforms: pose.world, morph_weights }
}

#[test]
#[ignore = "needs a folder of glTF models in EMBERLINE_GLTF_SAMPLES"]
fn every_sample_loads_and_each_of_its_clips_moves_it() {
    let folder = std::env::var_os("EMBERLINE_GLTF_SAMPLES").expect("EMBERLINE_GLTF_SAMPLES");
    let paths = find_models(folder.into());
    assert!(!paths.is_empty(), "the folder holds no model");

    for path in paths {
        let name = path.display().to_string();
        let model = load(&path).expect(&name);
        println!("{name}: {} clips, bounds {:?}, radius {:.2}", model.clips.len(), model.bounds(), model.radius());

        assert_sound(&model, &name);
        for (index, clip) in model.clips.iter().enumerate() {
            let at_start = appearance_at(&model, index, 0);
            let moves = (1..=CLIP_STEPS).any(|step| appearance_at(&model, index, step) != at_start);
            assert!(moves, "{name}: {} moves nothing", clip.name);
        }
    }
}
