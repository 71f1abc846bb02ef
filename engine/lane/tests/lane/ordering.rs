use emberline_lane::*;
use glam::{DVec3, Vec3};

use crate::{begin, commit_quad, quad_at, texture};

const EYE: Eye = Eye { view: ViewId(0), position: DVec3::ZERO, forward: Vec3::NEG_Z };

/// Textures 0 and 1 share an array, 2 has its own, and no other is resident.
fn planned(lane: &mut Lane, eye: &Eye) -> (Plan, Upload) {
    let slots = [(0, 0), (0, 1), (1, 0)].map(|(array, layer)| TextureSlot { array, layer });
    let (mut plan, mut upload) = (Plan::default(), Upload::default());
    let frame = lane.take().unwrap();
    plan.sort(frame.draws, eye, |hash| (0..3).position(|number| texture(number) == hash).map(|at| slots[at]));
    plan.merge(frame.draws);
    upload.build(frame, &plan, eye);
    (plan, upload)
}

fn order(plan: &Plan) -> Vec<usize> {
    plan.items().iter().map(|item| item.draw).collect()
}

fn at_depth(depth: f64) -> DVec3 {
    DVec3::NEG_Z * depth
}

#[test]
fn far_draws_go_first_and_a_positive_bias_draws_later() {
    let mut lane = Lane::default().strict();
    for (depth, bias, blend) in
        [(5.0, 0.0, Blend::Opaque), (20.0, 18.0, Blend::Alpha), (9.0, 0.0, Blend::Add), (3.0, 0.0, Blend::AlphaKey)]
    {
        commit_quad(begin(&mut lane).anchor(at_depth(depth)).sort_bias(bias).blend(blend));
    }
    let (plan, _) = planned(&mut lane, &EYE);
    assert_eq!(order(&plan), [2, 0, 3, 1]);
    assert_eq!(plan.items().iter().map(|item| item.key).collect::<Vec<_>>(), [-9.0, -5.0, -3.0, -2.0]);
}

#[test]
fn two_clouds_at_the_same_depth_keep_their_order_as_the_eye_moves() {
    let forward = Vec3::new(0.0, -0.6, -0.8);
    for step in 0..1000 {
        let eye = Eye { position: DVec3::new(0.37, 0.11, 0.23) * f64::from(step), forward, ..EYE };
        let mut lane = Lane::default().strict();
        commit_quad(begin(&mut lane).anchor(DVec3::new(-3.3, 1.0, -7.7)));
        commit_quad(begin(&mut lane).anchor(DVec3::new(4.1, 1.0, -7.7)));
        assert_eq!(order(&planned(&mut lane, &eye).0), [0, 1]);
    }
}

#[test]
fn view_depth_cannot_reorder_the_bands_of_the_ladder() {
    use ladder::*;
    let mut lane = Lane::default().strict();
    for (rung, bias) in [SKY_LAST, FAR_SIDE_OF_WATER, FOAM, GROUND_EFFECTS, GLARE, LABELS].into_iter().enumerate() {
        commit_quad(begin(&mut lane).sort_bias(bias).anchor(at_depth(3000.0 * (rung % 2) as f64)));
    }
    assert_eq!(order(&planned(&mut lane, &EYE).0), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn a_draw_appears_only_in_its_own_view() {
    let mut lane = Lane::default().strict();
    commit_quad(lane.begin("other", ViewId(1), texture(0)));
    commit_quad(begin(&mut lane));
    assert_eq!(order(&planned(&mut lane, &EYE).0), [1]);
    assert_eq!(order(&planned(&mut lane, &Eye { view: ViewId(1), ..EYE }).0), [0]);
}

#[test]
fn indices_are_written_in_sorted_order() {
    let mut lane = Lane::default().strict();
    commit_quad(begin(&mut lane).anchor(at_depth(1.0)));
    let mut far = begin(&mut lane).anchor(at_depth(2.0));
    far.push(&quad_at([7.0; 3])[..3]);
    far.tris();
    let (plan, upload) = planned(&mut lane, &EYE);
    assert_eq!(upload.indices(), [0, 1, 2, 3, 4, 5, 3, 5, 6]);
    assert_eq!(upload.vertices()[0].vertex.position, [7.0; 3]);
    assert_eq!(plan.runs().iter().map(|run| (run.elements.start, run.elements.end)).collect::<Vec<_>>(), [(0, 9)]);
}

#[test]
fn particles_go_far_to_near_stably_or_by_birth_or_its_reverse() {
    for (order, expected) in
        [(Order::Depth, [1, 3, 2, 0]), (Order::Birth, [0, 1, 2, 3]), (Order::ReverseBirth, [3, 2, 1, 0])]
    {
        let mut lane = Lane::default().strict();
        let mut draw = begin(&mut lane).order(order);
        draw.extend([-1.0, -9.0, -4.0, -9.0].into_iter().flat_map(|z| quad_at([0.0, 0.0, z])));
        draw.quads();
        let quads: Vec<_> = planned(&mut lane, &EYE).1.indices().iter().step_by(6).map(|index| index / 4).collect();
        assert_eq!(quads, expected);
    }
}

#[test]
fn alternating_textures_of_one_array_cost_one_call_and_carry_their_layers() {
    let mut lane = Lane::default().strict();
    (0..50).for_each(|number| commit_quad(lane.begin("test", ViewId(0), texture(number % 2))));
    let (plan, upload) = planned(&mut lane, &EYE);
    assert_eq!(plan.runs().len(), 1);
    assert!(upload.vertices().iter().enumerate().all(|(at, vertex)| vertex.layer as usize == at / 4 % 2));
}

#[test]
fn anything_between_two_neighbours_ends_the_run() {
    type Commit = fn(&mut Lane);
    let between: [(Commit, usize); 9] = [
        (|lane| commit_quad(begin(lane).blend(Blend::Add)), 3),
        (|lane| commit_quad(begin(lane).depth_test(false)), 3),
        (|lane| commit_quad(begin(lane).depth_write(true)), 3),
        (|lane| commit_quad(begin(lane).lighting(Lighting::Scene)), 3),
        (|lane| commit_quad(begin(lane).fog(Fog::Scene)), 3),
        (|lane| commit_quad(begin(lane).light_override(Atmosphere::default())), 3),
        (|lane| commit_quad(lane.begin("test", ViewId(0), texture(2))), 3),
        (|lane| begin(lane).expanded(0, 1), 3),
        (|lane| commit_quad(begin(lane).lighting(Lighting::Committed).owner(4)), 1),
    ];
    for (commit, calls) in between {
        let mut lane = Lane::default().strict();
        commit_quad(begin(&mut lane));
        commit(&mut lane);
        commit_quad(begin(&mut lane));
        assert_eq!(planned(&mut lane, &EYE).0.runs().len(), calls);
    }
}

#[test]
fn copies_that_the_gpu_places_are_numbered_apart_from_others_and_merge_by_part() {
    let mut lane = Lane::default().strict();
    begin(&mut lane).mesh(0, 0..7);
    begin(&mut lane).expanded_mesh(0, 0, 3);
    begin(&mut lane).expanded_mesh(0, 1, 2);
    begin(&mut lane).expanded_mesh(1, 2, 4);
    let (plan, _) = planned(&mut lane, &EYE);
    let elements: Vec<_> = plan.runs().iter().map(|run| run.elements.clone()).collect();
    assert_eq!(elements, [0..7, 0..5, 5..9]);
}

#[test]
fn the_upload_has_the_camera_subtracted_unless_the_draw_did_so_itself() {
    let mut lane = Lane::default().strict();
    commit_quad(begin(&mut lane));
    commit_quad(begin(&mut lane).camera_relative());
    let (_, upload) = planned(&mut lane, &Eye { position: DVec3::new(8000.0, 2.0, 3.0), ..EYE });
    assert_eq!([0, 4].map(|at| upload.vertices()[at].vertex.position), [[-8000.0, -2.0, -3.0], [0.0; 3]]);
    assert_eq!(lane.take().unwrap().vertices[0].position, [0.0; 3]);
}

#[test]
fn a_draw_is_withheld_until_its_texture_is_resident() {
    let mut lane = Lane::default().strict();
    commit_quad(lane.begin("test", ViewId(0), texture(9)));
    commit_quad(begin(&mut lane));
    let (plan, _) = planned(&mut lane, &EYE);
    assert_eq!((order(&plan), plan.withheld()), (vec![1], 1));
}

#[test]
fn an_item_whose_record_is_missing_is_skipped_and_the_rest_is_drawn() {
    let mut lane = Lane::default().strict();
    (1..=3).for_each(|depth| commit_quad(begin(&mut lane).anchor(at_depth(depth.into()))));
    let (mut plan, _) = planned(&mut lane, &EYE);
    plan.merge(&lane.take().unwrap().draws[..2]);
    assert_eq!((order(&plan), plan.skipped(), plan.runs()[0].elements.clone()), (vec![1, 0], 1, 0..12));
}
