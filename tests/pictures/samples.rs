//! Khronos's sample models, which the repository does not hold.

use std::path::PathBuf;

use emberline_proto::v1::{Animate, Model, Socket};

use super::loading::*;
use super::*;

fn loader(file: &str) -> (Loader, String) {
    let folder = PathBuf::from(std::env::var_os("EMBERLINE_GLTF_SAMPLES").expect("EMBERLINE_GLTF_SAMPLES"));
    let (effect, mut library) = (Effect::read(&folder.join(file)).unwrap(), Library::starter());
    let url = effect.name().to_owned();
    library.insert(effect);
    (Loader::new(library, budgets(|_| {})), url)
}

#[test]
#[ignore = "needs Khronos's glTF sample models in EMBERLINE_GLTF_SAMPLES"]
fn each_sample_draws_and_each_of_its_clips_changes_the_picture() {
    let files = [
        "Box/Box.gltf",
        "Box/Box.glb",
        "Fox/Fox.gltf",
        "AnimatedMorphCube/AnimatedMorphCube.gltf",
        "InterpolationTest/InterpolationTest.gltf",
    ];
    for file in files {
        let (mut loader, url) = loader(file);
        let model = loader.library.model(&url).unwrap().model().unwrap().model.clone();
        loader.scene.camera = looking([6.0, 4.0, 10.0], [0.0; 3]);
        loader.send(Model { scale: Some(6.0 / model.radius() as f32), ..Model::at(1, &url, DVec3::ZERO) }).settle();
        let rest = loader.offscreen.read().unwrap();
        assert!(rest.pixels().filter(|pixel| pixel.0[..3] != BLACK).count() > 300, "{file} is not drawn");
        for clip in &model.clips {
            loader.send(Animate::new(1, &clip.name));
            let pictures: Vec<_> = (0..8).map(|_| loader.run(11).offscreen.read().unwrap()).collect();
            assert!(pictures.iter().any(|picture| *picture != pictures[0]), "{file}: {} moves nothing", clip.name);
        }
        assert_eq!(loader.notices(), []);
    }
}

#[test]
#[ignore = "needs Khronos's glTF sample models in EMBERLINE_GLTF_SAMPLES"]
fn a_torch_stays_in_the_foxs_mouth_as_it_runs() {
    let (mut loader, url) = loader("Fox/Fox.gltf");
    let torch = Spawn { attach: Some(Socket::new(1, "b_Head_05")), ..Spawn::new(2, "torch", [0.25, -0.01, 0.0]) };
    loader
        .send(Model { scale: Some(0.01), ..Model::at(1, &url, DVec3::ZERO) })
        .send(Animate::new(1, "Run"))
        .send(torch);
    loader.run(30).settle();
    let mut heights = Vec::new();
    for _ in 0..70 {
        let halo =
            loader.run(1).replica.sources().find(|source| source.look().name == "torch/1").unwrap().placement(0.0);
        // The halo is 0.15 m along the torch's own Y.
        let grip = halo.anchor - (halo.rotation * glam::Vec3::Y * 0.15).as_dvec3();
        let sides = [DVec3::X, DVec3::NEG_X]
            .map(|side| loader.renderer.pick(grip + side, -side).map(|hit| hit.point.distance(grip)));
        assert!(
            sides.iter().all(|gap| gap.is_some_and(|metres| metres < 0.08)),
            "the drawn muzzle is {sides:?} from {grip}"
        );
        heights.push(grip.y);
    }
    assert!(heights.iter().any(|height| (height - heights[0]).abs() > 0.03), "the head bobs");
}
