use emberline_lane::*;
use emberline_proto::Tick;
use glam::DVec3;

use crate::{begin, commit_quad, quad_at, texture};

#[test]
fn an_empty_commit_adds_no_draw() {
    let mut lane = Lane::default().strict();
    begin(&mut lane).quads();
    begin(&mut lane).tris();
    begin(&mut lane).expanded(0, 0);
    assert!(lane.take().unwrap().draws.is_empty());
}

#[test]
fn a_builder_supplies_the_defaults() {
    let mut lane = Lane::default().strict();
    commit_quad(begin(&mut lane));
    let expected = Draw {
        optics: Default::default(),
        view: ViewId(0),
        texture: texture(0),
        geometry: Geometry::Vertices { topology: Topology::Quads, range: 0..4 },
        blend: Blend::Alpha,
        depth_test: true,
        depth_write: false,
        order: Order::Depth,
        fog: Fog::Off,
        lighting: Lighting::None,
        anchor: DVec3::ZERO,
        sort_bias: 0.0,
        raster: RasterBias { constant: 0, slope: 0.0 },
        repeat: false,
        surface: Default::default(),
        camera_relative: false,
        owner: None,
        light_override: None,
    };
    assert_eq!(lane.take().unwrap().draws, [expected]);
}

#[test]
fn depth_writing_and_order_follow_the_blend_unless_overridden() {
    let mut lane = Lane::default().strict();
    Blend::ALL.into_iter().for_each(|blend| commit_quad(begin(&mut lane).blend(blend)));
    commit_quad(begin(&mut lane).depth_write(false).order(Order::ReverseBirth).blend(Blend::Opaque));
    let draws = lane.take().unwrap().draws;
    for draw in &draws[..8] {
        assert_eq!(draw.depth_write, [Blend::Opaque, Blend::AlphaKey].contains(&draw.blend));
        assert_eq!(draw.order, if draw.blend == Blend::Alpha { Order::Depth } else { Order::Birth });
    }
    assert_eq!((draws[8].depth_write, draws[8].order), (false, Order::ReverseBirth));
}

#[test]
fn vertices_come_from_a_slice_an_iterator_or_in_place() {
    let mut lane = Lane::default().strict();
    commit_quad(begin(&mut lane));
    let mut draw = begin(&mut lane);
    draw.push(&quad_at([1.0; 3]));
    draw.extend(quad_at([2.0; 3]));
    draw.in_place(4).copy_from_slice(&quad_at([3.0; 3]));
    draw.tris();
    let frame = lane.take().unwrap();
    assert_eq!(frame.vertices, [0.0, 1.0, 2.0, 3.0].map(|x| quad_at([x; 3])).concat());
    assert_eq!(frame.draws[1].geometry, Geometry::Vertices { topology: Topology::Tris, range: 4..16 });
}

#[test]
fn a_clear_empties_the_stream_and_keeps_its_memory() {
    let mut lane = Lane::default().strict();
    commit_quad(begin(&mut lane));
    let first = lane.take().unwrap().vertices.as_ptr();
    lane.clear(Tick(1));
    commit_quad(begin(&mut lane));
    let frame = lane.take().unwrap();
    assert_eq!((frame.vertices.len(), frame.draws.len(), frame.vertices.as_ptr()), (4, 1, first));
}
