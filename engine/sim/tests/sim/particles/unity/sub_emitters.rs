//! The modules that hang something on each particle: sub-emitters and trails.

use emberline_effects::Effect;
use emberline_effects::format::Strip;

use super::motion::falling;
use super::prefab::{System, assert_color, color, constant, gradient, import, line, play, ticks, width};
use crate::harness::{assert_close, assert_near, soft_ground};

/// Imports a parent that is not drawn, with the second system as its sub-emitter.
fn family(parent: System, entry: &str, child: System) -> Effect {
    let module = format!("subEmitters: [{{emitter: {{fileID: 23}}, {entry}}}]");
    import(&[parent.module("Sub", &module).renderer("m_RenderMode: 5"), child])
}

#[test]
fn a_birth_sub_emitter_emits_along_its_parents_way() {
    let mut pair = play(family(System::new().speed(2.0), "type: 0", System::new().rate(&constant(10.0))));
    let particles = pair.particles_after(ticks(1.05));
    assert_near(particles.len() as f64, 10.0, 1.0);
    // The parent goes 0.2 between two births.
    assert_close(particles[5].position - particles[4].position, [0.0, 0.0, -0.2], 0.01);
}

#[test]
fn a_death_sub_emitter_bursts_where_its_parent_ends_in_every_version() {
    let parent = System::new().speed(2.0);
    let early = parent.clone().module("Sub", "subEmitterDeath: {fileID: 23}").renderer("m_Enabled: 0");
    for effect in [family(parent, "type: 2", System::new().burst(5)), import(&[early, System::new().burst(5)])] {
        let mut pair = play(effect);
        assert_eq!(pair.particles_after(ticks(1.9)).len(), 0);
        let particles = pair.particles_after(ticks(0.2));
        assert_eq!(particles.len(), 5);
        assert_close(particles[0].position, [0.0, 0.0, -4.0], 0.05);
    }
}

#[test]
fn a_collision_sub_emitter_bursts_at_a_hit_that_ends_its_parent() {
    let parent = falling(&format!("m_EnergyLossOnCollision: {}", constant(1.0)));
    let mut pair = play(family(parent, "type: 1", System::new().burst(3)));
    pair.send(soft_ground());
    let particles = pair.particles_after(30);
    assert_eq!(particles.len(), 3);
    assert_near(particles[0].position.y, 0.0, 0.07);
}

#[test]
fn a_sub_emitter_runs_with_its_probability_and_inherits_colour_and_size() {
    let start = format!("startSize: {}; startColor: {{maxColor: {}}}", constant(3.0), color([1.0, 0.5, 0.0, 1.0]));
    let parent = System::new().burst(200).module("Initial", &start);
    let particles =
        play(family(parent, "type: 0, properties: 3, emitProbability: 0.25", System::new())).particles_after(3);
    assert_near(particles.len() as f64, 50.0, 20.0);
    assert_color(&particles[0], [1.0, 0.5, 0.0, 1.0]);
    assert_near(width(&particles[0]), 3.0, 0.001);
}

#[test]
fn a_sub_emitter_inherits_the_look_that_its_parent_has_at_that_moment() {
    let parent = System::new()
        .module("Size", &format!("curve: {}", line(0.0, 4.0)))
        .module("Color", &format!("gradient: {}", gradient([1.0; 4], [0.0; 4])))
        .module("Rotation", &format!("curve: {}", constant(1.0)))
        .module("Sub", "subEmitters: [{emitter: {fileID: 23}, type: 0, properties: 7}]");
    let child = System::new().module("Emission", &format!("m_Bursts: [{{time: 0.5, countCurve: {}}}]", constant(1.0)));
    let child = child.module("Initial", &format!("startSize: {}", constant(3.0)));
    let particles = play(import(&[parent, child])).particles_after(60);
    // A quarter of the way through its life the parent is 1 wide, has faded by a quarter, and has turned by 0.5.
    let youngest = particles.iter().min_by(|left, right| left.sample.age.total_cmp(&right.sample.age)).unwrap();
    assert_near(width(youngest), 3.0, 0.12);
    assert_color(youngest, [0.75; 4]);
    assert_close(youngest.sample.basis().x_axis.normalize(), [0.878, -0.479, 0.0], 0.02);
}

#[test]
fn a_sub_emitter_of_itself_or_of_a_script_is_left_out_with_a_note() {
    let own = System::new().module("Sub", "subEmitters: [{emitter: {fileID: 13}, type: 2}]");
    assert!(own.notes().contains("a sub-emitter of itself"));
    let manual = family(System::new(), "type: 4", System::new());
    assert!(manual.notes().join("\n").contains("waits for a trigger or a script"));
}

#[test]
fn a_trail_lasts_its_share_of_the_lifetime_and_narrows_and_fades_along_its_length() {
    let module = format!(
        "lifetime: {}; widthOverTrail: {}; colorOverTrail: {}",
        constant(0.25),
        line(0.5, 0.0),
        gradient([1.0; 4], [1.0, 1.0, 1.0, 0.0])
    );
    let start = format!("startSize: {}; startColor: {{maxColor: {}}}", constant(2.0), color([0.0, 1.0, 0.0, 1.0]));
    let system =
        System::new().speed(2.0).module("Initial", &start).module("Trail", &module).renderer("m_RenderMode: 5");
    let mut pair = system.play();
    let points = pair.particles_after(60);
    // A quarter of 2 s at a speed of 2 is a trail of 1, behind a particle that has come 2.
    let [oldest, .., newest] = &points[..] else { panic!("a trail has two points") };
    assert_near(oldest.position.z, -1.0, 0.07);
    assert_near(newest.position.z, -2.0, 0.07);
    assert_near(width(newest), 1.0, 0.05);
    assert_near(width(oldest), 0.0, 0.05);
    assert_color(newest, [0.0, 1.0, 0.0, 1.0]);
    assert_near(oldest.sample.color.w, 0.0, 0.05);
    // It dies with its particle.
    assert_eq!(pair.particles_after(63).len(), 0);
}

#[test]
fn a_ribbon_joins_the_systems_own_particles() {
    let system = System::new().rate(&constant(10.0)).speed(1.0).renderer("m_RenderMode: 5");
    let effect = import(&[system.module("Trail", &format!("mode: 1; widthOverTrail: {}", constant(0.2)))]);
    assert_eq!(effect.file().emitters[0].draw.strip, Some(Strip::Widths([1.0; 3])));
    let points = play(effect).particles_after(ticks(1.05));
    assert_near(points.len() as f64, 10.0, 1.0);
    assert_near(width(&points[0]), 0.2, 0.001);
}
