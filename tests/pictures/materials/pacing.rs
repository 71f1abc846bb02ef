//! A real-time viewer goes on drawing while a new material is compiled.

use crate::fixture::{BLACK, BLUE, GREEN, LibraryFolder, PacedViewer, RED};

fn square_of(color_formula: &str) -> String {
    format!("[[emitter]]\nemit.burst = 1\nbirth = {{ life = 60, size = 1 }}\ndraw.material.color = '{color_formula}'")
}

#[test]
fn no_frame_waits_for_a_new_material_and_one_that_differs_only_in_its_numbers_needs_no_wait_at_all() {
    let folder = LibraryFolder::new()
        .with_square("red", [4, 4], RED)
        .with_effect("green", &square_of("vec(0, 1, 0, 1) * step(-1, life)"))
        .with_effect("blue", &square_of("vec(0, 0, 1, 1) * step(-2, life)"));
    let mut viewer = PacedViewer::of(&folder);
    viewer.spawn(1, "red", -4.0);
    viewer.settle();

    viewer.spawn(2, "green", 0.0);
    viewer.run_and_supply();
    assert_eq!(viewer.color(0.0, 0.0), BLACK);
    while !viewer.renderer.is_ready() {
        assert_eq!(viewer.work().pipelines_built, 0);
        assert_eq!(viewer.color(-4.0, 0.0), RED, "the rest of the scene goes on");
        viewer.run_and_supply();
    }
    assert_eq!(viewer.work().pipelines_built, 0);
    assert_eq!(viewer.color(0.0, 0.0), GREEN);

    viewer.spawn(3, "blue", 4.0);
    viewer.run(1);
    assert_eq!(viewer.work().pipelines_built, 0);
    assert_eq!(viewer.color(4.0, 0.0), BLUE);
}
