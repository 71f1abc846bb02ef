//! Writing draws that keep to the lane's protocol.

use emberline_lane::{Blend, Fog, Geometry, Lane, Lighting, Optics, Order, RasterBias, Topology, ViewId};
use emberline_proto::Tick;
use emberline_proto::v1::material::Surface;
use glam::DVec3;

use crate::fixtures::{begin, commit_quad, quad_at, texture};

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

    assert_eq!(draw.view, ViewId(0));
    assert_eq!(draw.texture, texture(0));
    assert_eq!(draw.geometry, Geometry::Vertices { topology: Topology::Quads, range: 0..4 });

    assert_eq!(draw.blend, Blend::Alpha);
    assert!(draw.depth_test);
    assert!(!draw.depth_write);
    assert_eq!(draw.order, Order::Depth);
    assert_eq!(draw.fog, Fog::Off);
    assert_eq!(draw.lighting, Lighting::None);
    assert_eq!(draw.anchor, DVec3::ZERO);
    assert_eq!(draw.sort_bias, 0.0);
    assert_eq!(draw.raster, RasterBias { constant: 0, slope: 0.0 });
    assert_eq!(draw.optics, Optics::default());
    assert!(!draw.repeat);
    assert_eq!(draw.surface, Surface::default());
    assert!(!draw.camera_relative);
    assert_eq!(draw.owner, None);
    assert_eq!(draw.light_override, None);
}

#[test]
fn depth_writing_and_order_follow_the_blend_unless_overridden() {
    let mut lane = Lane::default().strict();
    for blend in Blend::ALL {
        commit_quad(begin(&mut lane).blend(blend));
    }
    // The blend is set last, and must not undo the two overrides.
    commit_quad(begin(&mut lane).depth_write(false).order(Order::ReverseBirth).blend(Blend::Opaque));
    let draws = lane.take().unwrap().draws;

    for draw in &draws[..Blend::ALL.len()] {
        assert_eq!(draw.depth_write, [Blend::Opaque, Blend::AlphaKey].contains(&draw.blend));
        assert_eq!(draw.order, if draw.blend == Blend::Alpha { Order::Depth } else { Order::Birth });
    }
    let overridden = &draws[Blend::ALL.len()];
    assert!(!overridden.depth_write);
    assert_eq!(overridden.order, Order::ReverseBirth);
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
    let expected_quads = [0.0, 1.0, 2.0, 3.0].map(|coordinate| quad_at([coordinate; 3]));
    assert_eq!(frame.vertices, expected_quads.concat());
    assert_eq!(frame.draws[1].geometry, Geometry::Vertices { topology: Topology::Tris, range: 4..16 });
}

#[test]
fn a_clear_empties_the_stream_and_keeps_its_memory() {
    let mut lane = Lane::default().strict();
    commit_quad(begin(&mut lane));
    let first_address = lane.take().unwrap().vertices.as_ptr();
    lane.clear(Tick(1));
    commit_quad(begin(&mut lane));

    let frame = lane.take().unwrap();
    assert_eq!(frame.vertices.len(), 4);
    assert_eq!(frame.draws.len(), 1);
    assert_eq!(frame.vertices.as_ptr(), first_address);
}
