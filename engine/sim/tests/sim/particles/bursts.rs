//! Timed bursts, births by the metre, and the gradients and curves that births draw from.

use emberline_proto::v1::Move;
use glam::DVec3;

use crate::harness::{Pair, assert_close, assert_fills, assert_near, set_parameter};

/// Returns the frame, from 0, and the number of births of each tick that has any. No particle may die meanwhile.
fn births_by_frame(emit: &str, ticks: usize) -> Vec<(usize, usize)> {
    let mut births = Vec::new();
    let mut before = 0;
    for (frame, count) in Pair::playing(&format!("{emit}\nbirth.life = 99")).counts_over(ticks).into_iter().enumerate()
    {
        if count > before {
            births.push((frame, count - before));
        }
        before = count;
    }
    births
}

#[test]
fn a_burst_comes_at_its_time_after_the_delay_once_for_each_cycle() {
    let emit =
        "emit = { delay = 0.1, bursts = [{ count = 2 }, { time = 0.25, count = 5, cycles = 3, interval = 0.1 }] }";
    // Frame `n` starts at n/60 s, and the bursts are at 0.1 s, and then at 0.35, 0.45 and 0.55 s.
    assert_eq!(births_by_frame(emit, 60), [(6, 2), (21, 5), (27, 5), (33, 5)]);
}

#[test]
fn a_period_starts_the_cycles_again_and_leaves_out_those_past_its_end() {
    let emit = "emit.bursts = [{ time = 0.1, count = 3, cycles = 0, interval = 0.2, period = 0.5 }]";
    // The third cycle would be at 0.5 s, which is where the next period starts.
    assert_eq!(births_by_frame(emit, 70), [(6, 3), (18, 3), (36, 3), (48, 3), (66, 3)]);
}

#[test]
fn a_duration_cuts_bursts_short_and_an_emitter_ends_after_its_last() {
    let emit = "emit = { duration = 0.5, bursts = [{ cycles = 0, interval = 0.25 }] }";
    assert_eq!(births_by_frame(emit, 60), [(0, 1), (15, 1)]);

    let mut pair = Pair::playing("emit.bursts = [{ time = 0.5, count = 4 }]\nbirth.life = 0.1");
    assert_eq!(pair.particles_after(31).len(), 4);
    pair.run(9);
    assert_eq!(pair.counters().instances, 0);
}

#[test]
fn cycles_that_share_a_tick_all_come() {
    // A hundred cycles a second are at 0 and 0.01 s in the first tick, 0.02 and 0.03 s in the next, and then 0.04 s.
    let emit = "emit.bursts = [{ count = 2, cycles = 5, interval = 0.01 }]";
    assert_eq!(births_by_frame(emit, 9), [(0, 4), (1, 4), (2, 2)]);
}

#[test]
fn a_spread_burst_gives_each_birth_its_own_moment() {
    let mut pair =
        Pair::playing("emit.bursts = [{ count = 40, over = 0.4 }]\nbirth = { life = 9, velocity = [1, 0, 0] }");
    let particles = pair.particles_after(60);
    assert_eq!(particles.len(), 40);
    for (particle, nth) in particles.iter().zip(0..) {
        assert_near(particle.position.x, 1.0 - f64::from(nth) * 0.01, 1e-5);
    }
}

#[test]
fn jitter_keeps_each_birth_within_its_share_of_its_own_gap() {
    let burst = "emit.bursts = [{ count = 200, over = 4, jitter = 0.5 }]";
    let particles =
        Pair::playing(&format!("{burst}\nbirth = {{ life = 9, velocity = [1, 0, 0] }}")).particles_after(240);
    assert_eq!(particles.len(), 200);
    // The gap is 0.02 s.
    let gaps_late =
        particles.iter().zip(0..).map(|(particle, nth)| (4.0 - particle.position.x) / 0.02 - f64::from(nth));
    assert_fills(gaps_late, 0.0, 0.5);
}

#[test]
fn the_count_and_the_chance_are_drawn_each_time() {
    let births =
        births_by_frame("emit.bursts = [{ count = [2, 5], cycles = 200, interval = 0.02, chance = 0.5 }]", 245);
    // A hundred are expected, with a standard deviation of 7.
    assert!((75..=125).contains(&births.len()), "{}", births.len());
    assert_fills(births.iter().map(|&(_, count)| count as f64), 2.0, 4.0);
}

#[test]
fn a_burst_keeps_its_moment_among_the_births_of_a_rate_and_density_scales_it() {
    let emit = "emit = { rate = 60, bursts = [{ time = 0.005, count = 6 }] }";
    let mut pair = Pair::playing(&format!("{emit}\nbirth.velocity = [1, 0, 0]"));
    let particles = pair.particles_after(1);
    assert_eq!(particles.len(), 7);
    assert_near(particles[0].position.x, 0.0, 1e-6);
    assert_near(particles[6].position.x, 1.0 / 60.0 - 0.005, 1e-6);

    let mut pair = Pair::playing(emit);
    pair.send(set_parameter("density", 2.0));
    assert_eq!(pair.counts_over(1), [14]);
}

#[test]
fn a_childs_bursts_go_by_its_parents_age() {
    let mut pair = Pair::playing(
        "emit.bursts = [{ time = 0.1 }]
        birth = { life = 0.45, velocity = [10, 0, 0] }
        draw.head = 'none'
        [[emitter.child]]
        emit.bursts = [{ time = 0.11, period = 0.2 }]",
    );
    // The parent dies before its third burst, at 0.51 s. Its age is kept to a sixteenth of a tick, or 1 cm of its way.
    let places: Vec<_> = pair.particles_after(50).iter().map(|particle| particle.position.x).collect();
    assert_eq!(places.len(), 2);
    assert_near(places[0], 1.1, 0.011);
    assert_near(places[1], 3.1, 0.011);
}

#[test]
fn births_by_the_metre_lie_evenly_along_the_way_and_stop_at_rest() {
    let mut pair = Pair::playing("emit.per_metre = 4\nbirth.life = 9");
    assert_eq!(pair.counts_over(2), [0, 0]);
    for x in [0.9, 1.0, 2.6] {
        pair.send(Move { id: 1, position: Some(DVec3::new(x, 0.0, 0.0).into()), ..Move::default() });
        pair.run(1);
    }
    let particles = pair.particles_after(9);
    assert_eq!(particles.len(), 10);
    for (particle, nth) in particles.iter().zip(1..) {
        assert_close(particle.position, [f64::from(nth) / 4.0, 0.0, 0.0], 1e-4);
    }
}

#[test]
fn an_animated_birth_has_its_own_moment_only_with_mid_tick() {
    let emitter = "emit.rate = 240\nanimate = { position.x.speed = 60, velocity.y = 60 }";
    // The four births are 3/4, 1/2, 1/4 and 0 ticks old, and go 1 m in a tick on both axes.
    let particles = Pair::playing(&format!("{emitter}\nbirth.mid_tick = true")).particles_after(1);
    for (particle, metres) in particles.iter().zip([0.75, 0.5, 0.25, 0.0]) {
        assert_close(particle.position, [metres, metres, 0.0], 0.07);
    }
    assert_eq!(particles.len(), 4);
    assert!(Pair::playing(emitter).particles_after(1).iter().all(|particle| particle.position == DVec3::ZERO));
}

#[test]
fn a_gradient_gives_a_colour_and_an_alpha_from_one_random_place() {
    let gradient = "birth.gradient = { color = ['#f00', '#00f'], alpha = [0.2, 1] }";
    let particles = Pair::playing(&format!("emit.burst = 500\n{gradient}")).particles_after(1);
    assert_fills(particles.iter().map(|particle| particle.sample.color[2]), 0.0, 1.0);
    for color in particles.iter().map(|particle| particle.sample.color) {
        assert_near(color[0] + color[2], 1.0, 1e-5);
        assert_near(color[3], 0.2 + 0.8 * f64::from(color[2]), 1e-5);
    }
}

#[test]
fn a_gradient_may_go_by_the_emitters_time_and_blend_with_another() {
    let gradient =
        "birth.gradient = { at.over_time = [0, 1], color = ['#000', '#f00'], other_color = ['#000', '#0f0'] }";
    let particles =
        Pair::playing(&format!("emit.bursts = [{{ time = 0.49, count = 500 }}]\n{gradient}")).particles_after(30);
    // Values are read at the tick's end, which is at 0.5 s.
    assert_fills(particles.iter().map(|particle| particle.sample.color[1]), 0.0, 0.5);
    for color in particles.iter().map(|particle| particle.sample.color) {
        assert_near(color[0] + color[1], 0.5, 1e-5);
    }
}

#[test]
fn a_value_with_two_curves_lies_anywhere_between_them() {
    let speed = "birth.speed = { value = 2, over_time = [0, 2], other_over_time = [4, 2] }";
    let particles =
        Pair::playing(&format!("emit.bursts = [{{ time = 0.49, count = 500 }}]\n{speed}")).particles_after(30);
    // At 0.5 s the curves are 1 and 3.
    assert_fills(particles.iter().map(|particle| particle.velocity.length()), 2.0, 6.0);
}
