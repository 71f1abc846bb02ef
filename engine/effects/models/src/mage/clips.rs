//! The mage's clips. Each is a function of its phase, from 0 to 1, that is sampled into keys.

use std::f64::consts::TAU;

use glam::DVec3;

use super::pose::Pose;
use super::skeleton::{CHEST, FREE_ARM, GEM, GRIP, HAT_TIP, HEAD, HIPS, LEFT_LEG, Leg, RIGHT_LEG, STAFF_ARM};
use crate::model::Clip;
use crate::noise::smoothstep;

/// The number of spans between the keys of a clip.
const SPANS: u8 = 24;
/// The rotation of a joint that keeps the model's own axes.
const UPRIGHT: [f64; 3] = [0.0; 3];

pub(super) fn clips() -> Vec<Clip> {
    vec![sample("idle", 3.0, idle), sample("walk", 1.0, walk), sample("cast", 1.0, cast)]
}

fn sample(name: &'static str, seconds: f64, pose_at: fn(f64) -> Pose) -> Clip {
    // The last key is the first again, so that a loop has no seam.
    let phases = (0..=SPANS).map(|key| f64::from(key % SPANS) / f64::from(SPANS));
    Clip { name, seconds, keys: phases.map(|phase| pose_at(phase).joints).collect() }
}

/// Returns the sine of so many whole cycles.
fn sine(cycles: f64) -> f64 {
    libm::sin(TAU * cycles)
}

/// Returns the cosine of so many whole cycles.
fn cosine(cycles: f64) -> f64 {
    sine(cycles + 0.25)
}

fn idle(phase: f64) -> Pose {
    // Both are 0 at the start, so the clip begins at rest.
    let breath = sine(phase);
    let sway = cosine(phase) - 1.0;
    let mut pose = Pose::rest();
    pose.shift(HIPS, [0.006 * sway, 0.004 * breath, 0.0]);
    pose.shift(CHEST, [0.0, 0.008 * breath, 0.0]);
    pose.rotate(CHEST, [-1.5 * breath, 0.0, 0.6 * sway]);
    pose.rotate(HEAD, [1.5 * sway, 7.0 * breath, 0.0]);
    pose.rotate(HAT_TIP, [4.0 * sway, 0.0, 5.0 * breath]);
    pose.rotate(FREE_ARM.shoulder, [2.0 * sway, 0.0, 2.5 * breath]);
    pose.rotate(FREE_ARM.elbow, [3.0 * sway, 0.0, 0.0]);
    pose.aim(GRIP, UPRIGHT);
    pose
}

fn walk(phase: f64) -> Pose {
    /// The hips sway this far to each side, and dip twice this far at each step.
    const BOB_METRES: f64 = 0.018;

    let mut pose = Pose::rest();
    step(&mut pose, &LEFT_LEG, phase);
    step(&mut pose, &RIGHT_LEG, (phase + 0.5) % 1.0);

    // This is 1 when the left foot is ahead, and −1 when the right is.
    let stride = cosine(phase);
    pose.shift(HIPS, [BOB_METRES * sine(phase), -BOB_METRES - BOB_METRES * cosine(2.0 * phase), 0.0]);
    pose.rotate(HIPS, [2.0, -6.0 * stride, 0.0]);
    pose.rotate(CHEST, [3.0, 11.0 * stride, 1.5 * sine(phase)]);
    pose.aim(HEAD, [1.0, 0.0, 0.0]);
    pose.rotate(HAT_TIP, [9.0 * sine(2.0 * phase), 0.0, 6.0 * stride]);
    pose.rotate(FREE_ARM.shoulder, [26.0 * stride, 0.0, 5.0]);
    pose.rotate(FREE_ARM.elbow, [12.0 * stride - 12.0, 0.0, 0.0]);
    pose.rotate(STAFF_ARM.shoulder, [-8.0 - 10.0 * stride, 0.0, 0.0]);
    pose.rotate(STAFF_ARM.elbow, [-8.0, 0.0, 0.0]);
    pose.aim(GRIP, [5.0 - 6.0 * stride, 0.0, 0.0]);
    pose
}

/// Poses one leg of a walk. It is planted for the first half of its phase, and swings forwards in the second.
fn step(pose: &mut Pose, leg: &Leg, phase: f64) {
    /// A foot goes this far ahead and behind: 0.5 m in half a second, which suits a walk of 1 m/s.
    const REACH_METRES: f64 = 0.25;
    const LIFT_METRES: f64 = 0.1;
    const ROCK_DEGREES: f64 = 22.0;

    if phase < 0.5 {
        pose.shift(leg.slide, [0.0, 0.0, REACH_METRES * (1.0 - 4.0 * phase)]);
    } else {
        let swing = 2.0 * phase - 1.0;
        let lift = sine(swing / 2.0);
        pose.shift(leg.slide, [0.0, LIFT_METRES * lift, REACH_METRES * (2.0 * smoothstep(0.0, 1.0, swing) - 1.0)]);
        pose.rotate(leg.foot, [ROCK_DEGREES * sine(swing) * lift, 0.0, 0.0]);
    }
}

fn cast(phase: f64) -> Pose {
    // These are the phases at which each movement starts and ends.
    const DRAWN_BACK: f64 = 0.3;
    const THRUST_START: f64 = 0.33;
    const THRUST_END: f64 = 0.5;
    const RECOVERY_START: f64 = 0.56;
    /// The right foot steps this far forwards.
    const LUNGE_METRES: f64 = 0.28;

    // The clip blends from rest to a pose that is drawn back, then to one that is thrust out, and then to rest again.
    let thrusting = smoothstep(THRUST_START, THRUST_END, phase);
    let drawn_weight = smoothstep(0.0, DRAWN_BACK, phase) - thrusting;
    let thrust_weight = thrusting - smoothstep(RECOVERY_START, 1.0, phase);
    let blend = |drawn: [f64; 3], thrust: [f64; 3]| {
        (DVec3::from(drawn) * drawn_weight + DVec3::from(thrust) * thrust_weight).to_array()
    };

    let mut pose = Pose::rest();
    let foot_lift = 0.24 * (thrust_weight * (1.0 - thrust_weight));
    pose.shift(RIGHT_LEG.slide, [0.0, foot_lift, LUNGE_METRES * thrust_weight]);
    pose.shift(HIPS, blend([0.0, 0.0, -0.04], [0.0, -0.05, 0.12]));
    pose.rotate(HIPS, blend([-3.0, -8.0, 0.0], [6.0, 12.0, 0.0]));
    pose.rotate(CHEST, blend([-6.0, -18.0, 0.0], [7.0, 20.0, 0.0]));
    pose.aim(HEAD, blend([-5.0, -6.0, 0.0], [3.0, 5.0, 0.0]));
    pose.rotate(HAT_TIP, blend([10.0, 0.0, 0.0], [-18.0, 0.0, 0.0]));
    pose.rotate(FREE_ARM.shoulder, blend([-50.0, 15.0, 0.0], [25.0, 0.0, 28.0]));
    pose.rotate(FREE_ARM.elbow, blend([-30.0, 0.0, 0.0], [-25.0, 0.0, 0.0]));
    pose.rotate(STAFF_ARM.shoulder, blend([-25.0, -10.0, -22.0], [-72.0, -22.0, 0.0]));
    pose.rotate(STAFF_ARM.elbow, blend([-28.0, 0.0, 0.0], [55.0, 0.0, 0.0]));
    pose.aim(GRIP, blend([-18.0, 0.0, 3.0], [52.0, 10.0, 0.0]));
    // The gem's joint stays level, so that a spell leaves it along +Z. The gem itself is bound to the grip.
    pose.aim(GEM, UPRIGHT);
    pose
}
