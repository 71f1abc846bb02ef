//! Nodes that emit from another's particles, by `emit_subparticle` in Godot's shader.

use emberline_proto::v1::Ground;
use emberline_sim::ExactParticle;

use super::{Scene, WEIGHTLESS, gpu_3d};
use crate::harness::{Pair, assert_close, assert_near};

/// The parent is one particle that lives for half a second.
const PARENT: &str = r#"amount = 1; lifetime = 0.5; one_shot = true; sub_emitter = NodePath("../Sparks")"#;
/// The sub-emitter's particles are a tenth as large. Its shape and its place must make no difference.
const SPARK_PROCESS: &str = r#"[sub_resource type="ParticleProcessMaterial" id="sparks"]
    gravity = Vector3(0, 0, 0); emission_shape = 2; scale_max = 0.1"#;
const SPARKS: &str = r#"[node name="Sparks" type="GPUParticles3D" parent="."]
    amount = 5; transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 9, 9, 9)
    process_material = SubResource("sparks"); draw_pass_1 = SubResource("quad")"#;

/// Plays a parent that goes down at 4 m/s, with these further properties.
fn playing(process: &str) -> Pair {
    let process =
        format!("{WEIGHTLESS}; direction = Vector3(0, -1, 0); spread = 0.0; initial_velocity_min = 4.0; {process}");
    Scene { resources: SPARK_PROCESS, nodes: SPARKS, ..gpu_3d(PARENT, &process) }.playing()
}

fn sparks_after(pair: &mut Pair, ticks: usize) -> Vec<ExactParticle> {
    pair.particles_after(ticks).into_iter().filter(|particle| particle.sample.scale.x < 0.1).collect()
}

#[test]
fn a_sub_emitter_never_emits_by_itself() {
    assert_eq!(sparks_after(&mut playing(""), 40).len(), 0);
}

#[test]
fn a_constant_sub_emitter_emits_after_each_whole_period() {
    // At 5 Hz the parent emits at 0.2 s and at 0.4 s.
    let sparks = sparks_after(&mut playing("sub_emitter_mode = 1; sub_emitter_frequency = 5.0"), 40);
    assert_eq!(sparks.len(), 2);
    assert_close(sparks[0].position, [0.0, -0.8, 0.0], 0.07);
    assert_close(sparks[1].position, [0.0, -1.6, 0.0], 0.07);
}

#[test]
fn a_sub_emitter_bursts_at_the_end_or_at_the_start_up_to_its_own_amount() {
    let mut at_end = playing("sub_emitter_mode = 2; sub_emitter_amount_at_end = 3");
    assert_eq!(sparks_after(&mut at_end, 25).len(), 0);
    let sparks = sparks_after(&mut at_end, 15);
    assert_eq!(sparks.len(), 3);
    assert_close(sparks[0].position, [0.0, -2.0, 0.0], 0.07);
    assert_eq!(sparks_after(&mut playing("sub_emitter_mode = 4; sub_emitter_amount_at_start = 30"), 2).len(), 5);
}

#[test]
fn a_sub_emitter_bursts_where_its_parent_collides() {
    for mode in [1, 2] {
        let mut pair =
            playing(&format!("collision_mode = {mode}; sub_emitter_mode = 3; sub_emitter_amount_at_collision = 2"));
        pair.send(Ground { height: Some(-1.0), soft: false });
        let sparks = sparks_after(&mut pair, 25);
        assert_eq!(sparks.len(), 2, "{mode}");
        assert_near(sparks[0].position.y, -1.0, 0.07);
    }
}

#[test]
fn keeping_the_velocity_passes_the_parents_on() {
    let sparks = sparks_after(&mut playing("sub_emitter_mode = 1; sub_emitter_keep_velocity = true"), 20);
    assert_close(sparks[0].velocity, [0.0, -4.0, 0.0], 0.01);
}

#[test]
fn a_chain_of_sub_emitters_that_comes_round_again_is_cut_with_a_note() {
    let link = |name: &str, next: &str| {
        format!(
            r#"[node name="{name}" type="GPUParticles3D" parent="."]; sub_emitter = NodePath("../{next}")
            process_material = SubResource("process"); draw_pass_1 = SubResource("quad");"#
        )
    };
    let nodes = link("Sparks", "Embers") + &link("Embers", "Sparks");
    assert!(Scene { nodes: &nodes, ..gpu_3d(PARENT, "sub_emitter_mode = 2") }.has_note("leads back to it"));
}
