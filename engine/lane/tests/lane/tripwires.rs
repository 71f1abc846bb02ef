//! Each way of breaking the lane's protocol, and the record that it leaves.

use emberline_lane::{DrawBuilder, Lane, Rule, Vertex, ViewId, Violation};
use emberline_proto::{Tick, limits};
use glam::DVec3;

use crate::fixtures::{begin, commit_quad, quad_at, texture};

/// The limit of the lanes that [`assert_dropped`] makes: four quads.
const VERTICES_MAX: usize = 16;

fn begin_faulty(lane: &mut Lane) -> DrawBuilder<'_> {
    lane.begin("faulty", ViewId(0), texture(0))
}

/// Checks that `fault`, between two good draws, trips `rule` once and leaves no trace in the frame. In a strict lane it
/// must also be the error of the take.
#[track_caller]
fn assert_dropped(rule: Rule, fault: impl Fn(&mut Lane)) {
    let tick = Tick(7);
    let expected = Violation { rule, producer: "faulty".into(), tick, count: 1 };

    let mut lane = Lane::new(VERTICES_MAX);
    lane.clear(tick);
    commit_quad(begin(&mut lane));
    fault(&mut lane);
    commit_quad(begin(&mut lane));
    let frame = lane.take().unwrap();
    assert_eq!(frame.draws.len(), 2);
    assert_eq!(frame.vertices.len(), 8);
    assert_eq!(lane.violations().take(), std::slice::from_ref(&expected));

    let mut strict_lane = Lane::new(VERTICES_MAX).strict();
    strict_lane.clear(tick);
    fault(&mut strict_lane);
    assert_eq!(strict_lane.take().unwrap_err(), expected);
}

#[test]
fn a_range_that_is_not_whole_primitives_is_dropped() {
    assert_dropped(Rule::PartialPrimitive, |lane| {
        let mut draw = begin_faulty(lane);
        draw.in_place(3);
        draw.quads();
    });
    assert_dropped(Rule::PartialPrimitive, |lane| {
        let mut draw = begin_faulty(lane);
        draw.in_place(4);
        draw.tris();
    });
}

#[test]
fn a_begin_with_no_commit_is_dropped() {
    assert_dropped(Rule::BeginWithoutCommit, |lane| begin_faulty(lane).push(&quad_at([0.0; 3])));
}

#[test]
fn a_non_finite_vertex_or_anchor_is_dropped() {
    // Each of the nine numbers of a quad's last vertex is spoilt, one at a time.
    for index in 0..9 {
        let bad_number = if index % 2 == 0 { f32::NAN } else { f32::INFINITY };
        assert_dropped(Rule::NonFiniteVertex, |lane| {
            let mut draw = begin_faulty(lane);
            let last_vertex: &mut [f32; 9] = bytemuck::cast_mut(&mut draw.in_place(4)[3]);
            last_vertex[index] = bad_number;
            draw.quads();
        });
    }
    assert_dropped(Rule::NonFiniteAnchor, |lane| commit_quad(begin_faulty(lane).anchor(DVec3::NAN)));
    assert_dropped(Rule::NonFiniteAnchor, |lane| commit_quad(begin_faulty(lane).sort_bias(f32::INFINITY)));
}

#[test]
fn a_draw_past_the_vertex_limit_is_dropped_without_taking_its_memory() {
    assert_dropped(Rule::VertexLimit, |lane| {
        let mut draw = begin_faulty(lane);
        draw.extend(std::iter::repeat(Vertex::default()));
        draw.quads();
    });
    assert_dropped(Rule::VertexLimit, |lane| {
        let mut draw = begin_faulty(lane);
        assert!(draw.in_place(usize::MAX).is_empty());
        draw.quads();
    });
    // Five quads count as 20 vertices, though none is in the lane.
    assert_dropped(Rule::VertexLimit, |lane| begin_faulty(lane).expanded(0, 5));
}

#[test]
fn a_commit_that_the_clear_would_swallow_is_a_violation() {
    let mut lane = Lane::default();
    commit_quad(begin_faulty(&mut lane));
    lane.clear(Tick(3));
    let expected = Violation { rule: Rule::CommitBeforeClear, producer: "faulty".into(), tick: Tick(3), count: 1 };
    assert_eq!(lane.violations().take(), [expected]);
}

#[test]
fn the_order_check_re_arms_after_each_frame_is_taken() {
    let mut lane = Lane::default();
    for tick in 1..=3 {
        lane.clear(Tick(tick));
        commit_quad(begin(&mut lane));
        assert_eq!(lane.take().unwrap().draws.len(), 1);
        commit_quad(begin_faulty(&mut lane));
    }
    let expected = Violation { rule: Rule::CommitAfterTake, producer: "faulty".into(), tick: Tick(3), count: 3 };
    assert_eq!(lane.violations().take(), [expected]);
}

#[test]
fn violations_of_countless_producers_are_all_counted_in_bounded_rows() {
    let mut lane = Lane::default();
    for producer in 0..1000 {
        commit_quad(lane.begin(&producer.to_string(), ViewId(0), texture(0)).anchor(DVec3::NAN));
    }
    let rows = lane.violations().take();
    assert!(rows.len() <= limits::REPORT_VIOLATIONS_MAX);
    let counted: u64 = rows.iter().map(|row| row.count).sum();
    assert_eq!(counted, 1000);
    assert_eq!(lane.violations().total(), 1000);
}
