//! Khronos's sample models, which the repository does not hold.

use std::path::PathBuf;

use emberline_effects::{Effect, Library};
use emberline_proto::v1::{Animate, Model, Socket, Spawn};
use glam::{DVec3, Vec3};

use crate::fixture::{BLACK, PacedViewer, look_at, untimed_budgets};

/// Makes a viewer whose library is the starter's and one sample. Returns it with the sample's URL.
fn viewer_of_sample(file: &str) -> (PacedViewer, String) {
    let folder = PathBuf::from(std::env::var_os("EMBERLINE_GLTF_SAMPLES").expect("EMBERLINE_GLTF_SAMPLES"));
    let sample = Effect::read(&folder.join(file)).unwrap();
    let url = sample.name().to_owned();
    let mut library = Library::starter();
    library.insert(sample);
    (PacedViewer::new(library, untimed_budgets()), url)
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
        let (mut viewer, url) = viewer_of_sample(file);
        let model = viewer.library.model(&url).unwrap().model().unwrap().model.clone();
        viewer.scene.camera = look_at([6.0, 4.0, 10.0], [0.0; 3]);
        // The samples differ greatly in size, so each is scaled to a radius of 6 m.
        viewer.send(Model { scale: Some(6.0 / model.radius() as f32), ..Model::at(1, &url, DVec3::ZERO) });
        viewer.settle();
        let drawn_pixels = viewer.picture().pixels().filter(|pixel| pixel.0[..3] != BLACK).count();
        assert!(drawn_pixels > 300, "{file} is not drawn");

        for clip in &model.clips {
            viewer.send(Animate::new(1, &clip.name));
            let mut pictures = Vec::new();
            for _ in 0..8 {
                viewer.run(11);
                pictures.push(viewer.picture());
            }
            assert!(pictures.iter().any(|picture| *picture != pictures[0]), "{file}: {} moves nothing", clip.name);
        }
        assert_eq!(viewer.take_notices(), []);
    }
}

#[test]
#[ignore = "needs Khronos's glTF sample models in EMBERLINE_GLTF_SAMPLES"]
fn a_torch_stays_in_the_foxs_mouth_as_it_runs() {
    let (mut viewer, url) = viewer_of_sample("Fox/Fox.gltf");
    viewer.send(Model { scale: Some(0.01), ..Model::at(1, &url, DVec3::ZERO) });
    viewer.send(Animate::new(1, "Run"));
    viewer.send(Spawn { attach: Some(Socket::new(1, "b_Head_05")), ..Spawn::new(2, "torch", [0.25, -0.01, 0.0]) });
    viewer.run(30);
    viewer.settle();

    let mut grip_heights = Vec::new();
    for _ in 0..70 {
        viewer.run(1);
        // The daemon poses the torch, whose halo is 0.15 m along its own Y from the grip.
        let halo = viewer.replica.sources().find(|source| source.look().name == "torch/1").unwrap().placement(0.0);
        let grip = halo.anchor - (halo.rotation * Vec3::Y * 0.15).as_dvec3();
        // The viewer poses the fox, so a ray from each side must meet its muzzle close to the grip.
        for side in [DVec3::X, DVec3::NEG_X] {
            let gap = viewer.renderer.pick(grip + side, -side).map(|hit| hit.point.distance(grip));
            assert!(gap.is_some_and(|metres| metres < 0.08), "the drawn muzzle is {gap:?} from {grip}");
        }
        grip_heights.push(grip.y);
    }
    assert!(grip_heights.iter().any(|height| (height - grip_heights[0]).abs() > 0.03), "the head bobs");
}
