//! Sorting draws, merging them into runs, and building the upload.

use emberline_lane::{Atmosphere, Blend, Eye, Fog, Lane, Lighting, Order, Plan, TextureSlot, Upload, ViewId, ladder};
use emberline_proto::AssetHash;
use glam::{DVec3, Vec3};

use crate::fixtures::{begin, commit_quad, quad_at, texture};

/// A camera at the origin, which looks along −Z.
const EYE: Eye = Eye { view: ViewId(0), position: DVec3::ZERO, forward: Vec3::NEG_Z };

/// Textures 0 and 1 share an array, 2 has its own, and no other is resident.
fn find_texture(hash: AssetHash) -> Option<TextureSlot> {
    let slots =
        [TextureSlot { array: 0, layer: 0 }, TextureSlot { array: 0, layer: 1 }, TextureSlot { array: 1, layer: 0 }];
    let index = (0..3).position(|number| texture(number) == hash)?;
    Some(slots[index])
}

/// Takes the lane's frame, and sorts and merges it.
fn plan_of(lane: &mut Lane, eye: &Eye) -> Plan {
    let frame = lane.take().unwrap();
    let mut plan = Plan::default();
    plan.sort(frame.draws, eye, find_texture);
    plan.merge(frame.draws);
    plan
}

/// Takes the lane's frame, plans it, and builds its upload.
fn upload_of(lane: &mut Lane, eye: &Eye) -> Upload {
    let plan = plan_of(lane, eye);
    let mut upload = Upload::default();
    upload.build(lane.take().unwrap(), &plan, eye);
    upload
}

/// The index of each draw, in drawing order.
fn drawing_order(plan: &Plan) -> Vec<usize> {
    plan.items().iter().map(|item| item.draw).collect()
}

/// The point that is `depth` metres ahead of [`EYE`].
fn at_depth(depth: f64) -> DVec3 {
    DVec3::NEG_Z * depth
}

#[test]
fn far_draws_go_first_and_a_positive_bias_draws_later() {
    let mut lane = Lane::default().strict();
    commit_quad(begin(&mut lane).anchor(at_depth(5.0)).blend(Blend::Opaque));
    commit_quad(begin(&mut lane).anchor(at_depth(20.0)).blend(Blend::Alpha).sort_bias(18.0));
    commit_quad(begin(&mut lane).anchor(at_depth(9.0)).blend(Blend::Add));
    commit_quad(begin(&mut lane).anchor(at_depth(3.0)).blend(Blend::AlphaKey));

    let plan = plan_of(&mut lane, &EYE);
    assert_eq!(drawing_order(&plan), [2, 0, 3, 1]);
    let keys: Vec<_> = plan.items().iter().map(|item| item.key).collect();
    assert_eq!(keys, [-9.0, -5.0, -3.0, -2.0]);
}

#[test]
fn two_clouds_at_the_same_depth_keep_their_order_as_the_eye_moves() {
    // The clouds differ only in x, which this direction has none of.
    let forward = Vec3::new(0.0, -0.6, -0.8);
    for step in 0..1000 {
        let eye = Eye { position: DVec3::new(0.37, 0.11, 0.23) * f64::from(step), forward, ..EYE };
        let mut lane = Lane::default().strict();
        commit_quad(begin(&mut lane).anchor(DVec3::new(-3.3, 1.0, -7.7)));
        commit_quad(begin(&mut lane).anchor(DVec3::new(4.1, 1.0, -7.7)));
        assert_eq!(drawing_order(&plan_of(&mut lane, &eye)), [0, 1]);
    }
}

#[test]
fn view_depth_cannot_reorder_the_bands_of_the_ladder() {
    use ladder::{FAR_SIDE_OF_WATER, FOAM, GLARE, GROUND_EFFECTS, LABELS, SKY_LAST};
    let mut lane = Lane::default().strict();
    for (index, bias) in [SKY_LAST, FAR_SIDE_OF_WATER, FOAM, GROUND_EFFECTS, GLARE, LABELS].into_iter().enumerate() {
        // By depth alone, every second draw would go before the one that it follows.
        let depth = 3000.0 * (index % 2) as f64;
        commit_quad(begin(&mut lane).sort_bias(bias).anchor(at_depth(depth)));
    }
    assert_eq!(drawing_order(&plan_of(&mut lane, &EYE)), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn a_draw_appears_only_in_its_own_view() {
    let mut lane = Lane::default().strict();
    commit_quad(lane.begin("other", ViewId(1), texture(0)));
    commit_quad(begin(&mut lane));

    let other_eye = Eye { view: ViewId(1), ..EYE };
    assert_eq!(drawing_order(&plan_of(&mut lane, &EYE)), [1]);
    assert_eq!(drawing_order(&plan_of(&mut lane, &other_eye)), [0]);
}

#[test]
fn indices_are_written_in_sorted_order() {
    let mut lane = Lane::default().strict();
    commit_quad(begin(&mut lane).anchor(at_depth(1.0)));
    let mut far_triangle = begin(&mut lane).anchor(at_depth(2.0));
    far_triangle.push(&quad_at([7.0; 3])[..3]);
    far_triangle.tris();

    let upload = upload_of(&mut lane, &EYE);
    assert_eq!(upload.indices(), [0, 1, 2, 3, 4, 5, 3, 5, 6]);
    assert_eq!(upload.vertices()[0].vertex.position, [7.0; 3]);
    let plan = plan_of(&mut lane, &EYE);
    assert_eq!(plan.runs().len(), 1);
    assert_eq!(plan.runs()[0].elements, 0..9);
}

#[test]
fn particles_go_far_to_near_stably_or_by_birth_or_its_reverse() {
    let drawn_quads = |order: Order| {
        let mut lane = Lane::default().strict();
        let mut draw = begin(&mut lane).order(order);
        draw.extend([-1.0, -9.0, -4.0, -9.0].into_iter().flat_map(|z| quad_at([0.0, 0.0, z])));
        draw.quads();
        // A quad has six indices and four vertices.
        let upload = upload_of(&mut lane, &EYE);
        upload.indices().iter().step_by(6).map(|first_vertex| first_vertex / 4).collect::<Vec<_>>()
    };
    assert_eq!(drawn_quads(Order::Depth), [1, 3, 2, 0]);
    assert_eq!(drawn_quads(Order::Birth), [0, 1, 2, 3]);
    assert_eq!(drawn_quads(Order::ReverseBirth), [3, 2, 1, 0]);
}

#[test]
fn alternating_textures_of_one_array_cost_one_call_and_carry_their_layers() {
    let mut lane = Lane::default().strict();
    for number in 0..50 {
        commit_quad(lane.begin("test", ViewId(0), texture(number % 2)));
    }
    assert_eq!(plan_of(&mut lane, &EYE).runs().len(), 1);
    for (index, vertex) in upload_of(&mut lane, &EYE).vertices().iter().enumerate() {
        let quad = index / 4;
        assert_eq!(vertex.layer as usize, quad % 2);
    }
}

#[test]
fn anything_between_two_neighbours_ends_the_run() {
    let calls_with = |commit_between: fn(&mut Lane)| {
        let mut lane = Lane::default().strict();
        commit_quad(begin(&mut lane));
        commit_between(&mut lane);
        commit_quad(begin(&mut lane));
        plan_of(&mut lane, &EYE).runs().len()
    };
    assert_eq!(calls_with(|lane| commit_quad(begin(lane).blend(Blend::Add))), 3);
    assert_eq!(calls_with(|lane| commit_quad(begin(lane).depth_test(false))), 3);
    assert_eq!(calls_with(|lane| commit_quad(begin(lane).depth_write(true))), 3);
    assert_eq!(calls_with(|lane| commit_quad(begin(lane).lighting(Lighting::Scene))), 3);
    assert_eq!(calls_with(|lane| commit_quad(begin(lane).fog(Fog::Scene))), 3);
    assert_eq!(calls_with(|lane| commit_quad(begin(lane).light_override(Atmosphere::default()))), 3);
    assert_eq!(calls_with(|lane| commit_quad(lane.begin("test", ViewId(0), texture(2)))), 3);
    assert_eq!(calls_with(|lane| begin(lane).expanded(0, 1)), 3);
    // Neither committed lighting nor an owner changes the state of a call.
    assert_eq!(calls_with(|lane| commit_quad(begin(lane).lighting(Lighting::Committed).owner(4))), 1);
}

#[test]
fn copies_that_the_gpu_places_are_numbered_apart_from_others_and_merge_by_part() {
    let mut lane = Lane::default().strict();
    begin(&mut lane).mesh(0, 0..7);
    begin(&mut lane).expanded_mesh(0, 0, 3);
    begin(&mut lane).expanded_mesh(0, 1, 2);
    begin(&mut lane).expanded_mesh(1, 2, 4);

    let plan = plan_of(&mut lane, &EYE);
    let elements: Vec<_> = plan.runs().iter().map(|run| run.elements.clone()).collect();
    assert_eq!(elements, [0..7, 0..5, 5..9]);
}

#[test]
fn the_upload_has_the_camera_subtracted_unless_the_draw_did_so_itself() {
    let mut lane = Lane::default().strict();
    commit_quad(begin(&mut lane));
    commit_quad(begin(&mut lane).camera_relative());

    let upload = upload_of(&mut lane, &Eye { position: DVec3::new(8000.0, 2.0, 3.0), ..EYE });
    assert_eq!(upload.vertices()[0].vertex.position, [-8000.0, -2.0, -3.0]);
    assert_eq!(upload.vertices()[4].vertex.position, [0.0; 3]);
    // The lane's own copy stays in the world.
    assert_eq!(lane.take().unwrap().vertices[0].position, [0.0; 3]);
}

#[test]
fn a_draw_is_withheld_until_its_texture_is_resident() {
    let mut lane = Lane::default().strict();
    commit_quad(lane.begin("test", ViewId(0), texture(9)));
    commit_quad(begin(&mut lane));

    let plan = plan_of(&mut lane, &EYE);
    assert_eq!(drawing_order(&plan), [1]);
    assert_eq!(plan.withheld(), 1);
}

#[test]
fn an_item_whose_record_is_missing_is_skipped_and_the_rest_is_drawn() {
    let mut lane = Lane::default().strict();
    for depth in [1.0, 2.0, 3.0] {
        commit_quad(begin(&mut lane).anchor(at_depth(depth)));
    }
    let mut plan = plan_of(&mut lane, &EYE);
    let all_but_last = &lane.take().unwrap().draws[..2];
    plan.merge(all_but_last);

    assert_eq!(drawing_order(&plan), [1, 0]);
    assert_eq!(plan.skipped(), 1);
    assert_eq!(plan.runs()[0].elements, 0..12);
}
