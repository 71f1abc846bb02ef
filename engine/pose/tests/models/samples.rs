use std::fs;
use std::path::PathBuf;

use emberline_pose::{Model, Pose, pack};

use crate::mutation::assert_sound;

#[test]
#[ignore = "needs a folder of glTF models in EMBERLINE_GLTF_SAMPLES"]
fn every_sample_loads_and_each_of_its_clips_moves_it() {
    let mut pending = vec![PathBuf::from(std::env::var_os("EMBERLINE_GLTF_SAMPLES").expect("EMBERLINE_GLTF_SAMPLES"))];
    let mut found = 0;
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "gltf" || extension == "glb") {
            let name = path.display().to_string();
            let read = |file: &str| fs::read(path.with_file_name(file)).map_err(|error| error.to_string());
            let model = pack(&fs::read(&path).unwrap(), read).and_then(|glb| Model::from_glb(&glb)).expect(&name);
            println!("{name}: {} clips, bounds {:?}, radius {:.2}", model.clips.len(), model.bounds(), model.radius());
            assert_sound(&model, &name);
            (0..model.clips.len()).for_each(|clip| assert_moves(&model, clip, &name));
            found += 1;
        }
    }
    assert!(found > 0, "the folder holds no model");
}

fn assert_moves(model: &Model, clip: usize, name: &str) {
    let at = |step: u32| {
        let mut pose = Pose::default();
        model.pose(Some((clip, model.clips[clip].seconds * f64::from(step) / 50.0)), &mut pose);
        let weights: Vec<f32> = (0..model.nodes.len()).flat_map(|node| pose.weights(node)).copied().collect();
        (pose.world, weights)
    };
    assert!((1..=50).any(|step| at(step) != at(0)), "{name}: {} moves nothing", model.clips[clip].name);
}
