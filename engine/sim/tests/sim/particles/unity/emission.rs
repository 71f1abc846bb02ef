//! The Emission module, and systems that wait for a script.

use super::prefab::{System, constant, import, line};
use crate::harness::{assert_near, coasting};

fn count_at(system: &System, seconds: f64) -> f64 {
    system.particles_at(seconds).len() as f64
}

#[test]
fn a_rate_runs_for_the_duration_and_again_if_it_loops() {
    let system = System::new().rate(&constant(20.0)).set("lengthInSec: 1");
    assert_near(count_at(&system, 1.5), 20.0, 1.0);
    assert_near(count_at(&system.set("looping: 1"), 1.5), 30.0, 1.0);
}

#[test]
fn a_rate_curve_bears_the_area_under_it() {
    // A triangle of 1 s by 40 a second.
    assert_near(count_at(&System::new().rate(&line(0.0, 40.0)).set("lengthInSec: 1"), 1.5), 20.0, 1.0);
}

#[test]
fn a_burst_comes_for_its_cycles_in_each_loop() {
    let burst = format!("m_Bursts: [{{time: 0.2, countCurve: {}, cycleCount: 3, repeatInterval: 0.2}}]", constant(4.0));
    let counts = System::new().module("Emission", &burst).set("looping: 1; lengthInSec: 1").play().counts_over(80);
    // The bursts are at 0.2, 0.4 and 0.6 s, and the next loop's first at 1.2 s.
    assert_eq!([6, 18, 30, 42, 66, 78].map(|tick| counts[tick]), [0, 4, 8, 12, 12, 16]);
}

#[test]
fn the_bursts_and_the_rate_of_early_versions_are_read() {
    let early = System::new().set("serializedVersion: 4").without("EmissionModule/m_Bursts");
    let numbered = "m_BurstCount: 2; cnt0: 3; cntmax0: 3; time0: 0; cnt1: 5; time1: 0.5; cnt2: 30; time2: 0";
    assert_near(count_at(&early.clone().module("Emission", numbered), 1.0), 8.0, 0.0);
    assert_near(count_at(&early.module("Emission", &format!("m_Type: 0; rate: {}", constant(10.0))), 1.0), 10.0, 1.0);

    let listed = System::new().module("Emission", "m_Bursts: [{time: 0, minCount: 6, maxCount: 6, cycleCount: 1}]");
    assert_near(count_at(&listed, 0.1), 6.0, 0.0);
}

#[test]
fn a_rate_over_distance_bears_so_many_for_each_unit_moved() {
    let system = System::new().burst(0).module("Emission", &format!("rateOverDistance: {}", constant(5.0)));
    assert!(system.notes().contains("nothing shows until the effect moves"));
    let mut pair = system.play();
    pair.send(coasting(1, [4.0, 0.0, 0.0]));
    assert_near(pair.particles_after(60).len() as f64, 20.0, 1.0);
}

#[test]
fn a_system_that_does_not_play_on_awake_plays_when_spawned() {
    let system = System::new().set("playOnAwake: 0");
    assert_near(count_at(&system, 0.1), 1.0, 0.0);
    assert_eq!(system.notes(), "");
}

#[test]
fn a_system_that_only_a_script_feeds_is_given_particles_with_a_note() {
    let silent = System::new().burst(0);
    assert_near(count_at(&silent, 0.1), 30.0, 0.0);
    assert!(silent.notes().contains("given one burst of 30"));
    assert_near(count_at(&silent.set("looping: 1"), 1.0), 10.0, 1.0);

    let switched_off = System::new().burst(4).module("Emission", "enabled: 0");
    assert_near(count_at(&switched_off, 0.1), 4.0, 0.0);
    assert!(switched_off.notes().contains("plays as if it were on"));
}

#[test]
fn a_silent_parent_of_systems_that_emit_stays_silent() {
    let effect = import(&[System::new().burst(0), System::new()]);
    assert_eq!(effect.file().emitters.len(), 1);
    assert_eq!(effect.notes(), ["it emits nothing unless a script makes it, so it is left out (0 \"System\")"]);
}
