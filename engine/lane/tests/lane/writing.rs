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
    let [draw] = lane.take().unwrap().draws else { panic!("there is not one draw") };
    assert_eq!((draw.view, draw.texture, draw.owner), (ViewId(0), texture(0), None));
    assert_eq!(draw.geometry, Geometry::Vertices { topology: Topology::Quads, range: 0..4 });
    assert_eq!((draw.blend, draw.depth_test, draw.depth_write, draw.order), (Blend::Alpha, true, false, Order::Depth));
    assert_eq!((draw.fog, draw.lighting, draw.light_override), (Fog::Off, Lighting::None, None));
    assert_eq!((draw.anchor, draw.sort_bias, draw.raster), (DVec3::ZERO, 0.0, RasterBias { constant: 0, slope: 0.0 }));
    assert_eq!((draw.optics, draw.surface), Default::default());
    assert!(!draw.repeat && !draw.camera_relative);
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
