//! Each probe shows where a missing effect was lost.

use emberline_proto::v1::{Ground, SetParameter, Spawn};
use emberline_viewer::{Findings, Offscreen, Path, Probes, Renderer};
use glam::DVec3;

use crate::fixture::{AHEAD, CAMERA, GPU, SimulatedStage, terrain_of};

const GREEN_SQUARE: &str = "[[emitter]]
    emit.burst = 1
    birth = { life = 9, size = 1 }
    draw = { texture = 'solid', unlit = true, color = '#0f0' }";

const BLACK: [u8; 4] = [0, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
/// The colour in which the probe `flat` draws everything.
const MAGENTA: [u8; 4] = [255, 0, 255, 255];

/// A stage with a green square at each position, as instances 1, 2 and so on.
fn green_squares(positions: &[[f64; 3]]) -> SimulatedStage {
    let mut stage = SimulatedStage::with_effect(GREEN_SQUARE, [9, 9]);
    for (id, &position) in (1..).zip(positions) {
        stage.send(Spawn::new(id, "test", position));
    }
    stage.run(1);
    stage
}

fn make_transparent(stage: &mut SimulatedStage, id: u64) {
    stage.send(SetParameter { id, name: "opacity".into(), value: 0.0, color: None });
    stage.run(1);
}

/// Draws with some probes, and returns each path's middle pixel.
fn draw_probed(stage: &mut SimulatedStage, probes: Probes) -> [[u8; 4]; 2] {
    stage.paths.set_probes(probes);
    stage.pictures(CAMERA).map(|picture| picture.get_pixel(4, 4).0)
}

#[test]
fn flat_shows_what_is_transparent_and_no_depth_what_is_behind_the_ground() {
    let mut transparent = green_squares(&[AHEAD]);
    make_transparent(&mut transparent, 1);
    assert_eq!(draw_probed(&mut transparent, Probes::default()), [BLACK; 2]);
    assert_eq!(transparent.paths.gpu.findings(&CAMERA), Findings::default());
    assert_eq!(transparent.paths.lane.findings(&CAMERA), Findings::default());
    assert_eq!(draw_probed(&mut transparent, Probes { flat: true, ..Probes::default() }), [MAGENTA; 2]);

    // The ground rises at 45°, and crosses the line of sight 3 m ahead.
    let mut buried = green_squares(&[AHEAD]);
    buried.send(Ground::at(None));
    buried.send(terrain_of(DVec3::NEG_Z * 3.0, |_, z| -z));
    buried.run(1);
    assert!(!draw_probed(&mut buried, Probes::default()).contains(&GREEN));
    assert_eq!(draw_probed(&mut buried, Probes { no_depth: true, ..Probes::default() }), [GREEN; 2]);
}

#[test]
fn the_trace_lists_each_item_in_order_and_the_dump_its_vertices_in_the_world() {
    let far_position = [3.0, 0.0, -9.0];
    let mut stage = green_squares(&[AHEAD, far_position]);

    draw_probed(&mut stage, Probes { trace: true, depth_dump: true, ..Probes::default() });
    let findings = stage.paths.lane.findings(&CAMERA);

    let trace = findings.trace.unwrap();
    assert_eq!(trace.recorded, 2);
    assert_eq!(trace.merged, 1);
    assert_eq!(trace.submitted, 1);
    // The far square comes first. A key is 1 less the depth here, and a quad has six indices.
    let expected = [(2, far_position, 1.0 - 9.0, [0, 6]), (1, AHEAD, 1.0 - 5.0, [6, 12])];
    assert_eq!(trace.items.len(), expected.len());
    for (item, (owner, anchor, key, indices)) in trace.items.iter().zip(expected) {
        assert_eq!(&*item.producer, "test/0");
        assert_eq!(item.owner, Some(owner));
        assert_eq!(item.anchor, anchor);
        assert_eq!(item.key, key);
        assert_eq!(item.indices, indices);
    }

    let dump = findings.depth_dump.unwrap();
    let far_top_left = &dump[0].vertices[0];
    assert_eq!(far_top_left.position, [2.0, 1.0, -9.0]);
    assert_eq!(far_top_left.depth, 9.0);
}

#[test]
fn the_census_counts_each_family_and_says_why_a_source_is_hidden() {
    let behind_the_camera = [0.0, 0.0, 5.0];
    let mut stage = green_squares(&[AHEAD, behind_the_camera, [0.0, 0.0, -7.0]]);
    make_transparent(&mut stage, 3);
    let probes = Probes { census: true, ..Probes::default() };

    draw_probed(&mut stage, probes);
    let census = stage.paths.gpu.findings(&CAMERA).census.unwrap();
    assert_eq!(census["particles"].live, 3);
    assert_eq!(census["particles"].drawn, 1);
    assert_eq!(census["particles"].hidden, [("behind-camera", 1), ("transparent", 1)].into());

    // A renderer that has loaded nothing gives that as the reason for all three.
    let mut unloaded = Renderer::new(&GPU, Offscreen::FORMAT, Path::default());
    unloaded.set_probes(probes);
    let census = unloaded.findings(&stage.paths.gpu.replica, &CAMERA).unwrap().census.unwrap();
    assert_eq!(census["particles"].hidden, [("texture-missing", 3)].into());
}
