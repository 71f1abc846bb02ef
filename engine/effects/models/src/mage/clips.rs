//! The mage's clips. Each is a function of its phase, from 0 to 1, sampled into keys.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};

use super::rig::{CHEST, FREE_ARM, GEM, GRIP, HAT_TIP, HEAD, HIPS, JOINTS, LEGS, STAFF_ARM};
use crate::figure::Clip;
use crate::noise::ease;

const SPANS: u8 = 24;

pub(super) fn all() -> Vec<Clip> {
    let clip = |name, seconds, stance: fn(f64) -> Stance| {
        // The last key is the first again, so that a loop has no seam.
        let keys = (0..=SPANS).map(|key| stance(f64::from(key % SPANS) / f64::from(SPANS)).0).collect();
        Clip { name, seconds, keys }
    };
    vec![clip("idle", 3.0, idle), clip("walk", 1.0, walk), clip("cast", 1.0, cast)]
}

/// Each joint's shift from rest, and its rotation.
struct Stance(Vec<(DVec3, DQuat)>);

impl Stance {
    fn rest() -> Self {
        Self(vec![(DVec3::ZERO, DQuat::IDENTITY); JOINTS.len()])
    }

    fn shift(&mut self, joint: u8, metres: [f64; 3]) {
        self.0[usize::from(joint)].0 = metres.into();
    }

    fn turn(&mut self, joint: u8, degrees: [f64; 3]) {
        self.0[usize::from(joint)].1 = rotation(degrees);
    }

    /// Turns a joint in the figure's space, whatever its ancestors do. They must be turned first.
    fn aim(&mut self, joint: u8, degrees: [f64; 3]) {
        let parent = |&joint: &u8| JOINTS[usize::from(joint)].parent;
        let ancestors = std::iter::successors(parent(&joint), parent);
        let carried = ancestors.fold(DQuat::IDENTITY, |below, joint| self.0[usize::from(joint)].1 * below);
        self.0[usize::from(joint)].1 = carried.conjugate() * rotation(degrees);
    }
}

/// About X, Y and Z. A positive X tips what is above the joint forwards, and swings what hangs from it back.
fn rotation(degrees: [f64; 3]) -> DQuat {
    let about = |axis: DVec3, degrees: f64| {
        let (sin, cos) = libm::sincos(degrees * PI / 360.0);
        DQuat::from_vec4((axis * sin).extend(cos))
    };
    about(DVec3::Y, degrees[1]) * about(DVec3::X, degrees[0]) * about(DVec3::Z, degrees[2])
}

fn wave(cycles: f64) -> f64 {
    libm::sin(TAU * cycles)
}

fn idle(phase: f64) -> Stance {
    let (breath, sway) = (wave(phase), wave(phase + 0.25) - 1.0);
    let mut stance = Stance::rest();
    stance.shift(HIPS, [0.006 * sway, 0.004 * breath, 0.0]);
    stance.shift(CHEST, [0.0, 0.008 * breath, 0.0]);
    stance.turn(CHEST, [-1.5 * breath, 0.0, 0.6 * sway]);
    stance.turn(HEAD, [1.5 * sway, 7.0 * breath, 0.0]);
    stance.turn(HAT_TIP, [4.0 * sway, 0.0, 5.0 * breath]);
    stance.turn(FREE_ARM[0], [2.0 * sway, 0.0, 2.5 * breath]);
    stance.turn(FREE_ARM[1], [3.0 * sway, 0.0, 0.0]);
    stance.aim(GRIP, [0.0; 3]);
    stance
}

fn walk(phase: f64) -> Stance {
    // A foot goes this far ahead and behind: 0.5 m in half a second.
    const REACH_METRES: f64 = 0.25;
    // 1 when the left foot is ahead.
    let stride = wave(phase + 0.25);
    let mut stance = Stance::rest();
    for ([leg, foot], phase) in LEGS.into_iter().zip([phase, (phase + 0.5) % 1.0]) {
        if phase < 0.5 {
            stance.shift(leg, [0.0, 0.0, REACH_METRES * (1.0 - 4.0 * phase)]);
        } else {
            let swing = 2.0 * phase - 1.0;
            stance.shift(leg, [0.0, 0.1 * wave(swing / 2.0), REACH_METRES * (2.0 * ease(0.0, 1.0, swing) - 1.0)]);
            stance.turn(foot, [22.0 * wave(swing) * wave(swing / 2.0), 0.0, 0.0]);
        }
    }
    stance.shift(HIPS, [0.018 * wave(phase), -0.018 - 0.018 * wave(2.0 * phase + 0.25), 0.0]);
    stance.turn(HIPS, [2.0, -6.0 * stride, 0.0]);
    stance.turn(CHEST, [3.0, 11.0 * stride, 1.5 * wave(phase)]);
    stance.aim(HEAD, [1.0, 0.0, 0.0]);
    stance.turn(HAT_TIP, [9.0 * wave(2.0 * phase), 0.0, 6.0 * stride]);
    stance.turn(FREE_ARM[0], [26.0 * stride, 0.0, 5.0]);
    stance.turn(FREE_ARM[1], [12.0 * stride - 12.0, 0.0, 0.0]);
    stance.turn(STAFF_ARM[0], [-8.0 - 10.0 * stride, 0.0, 0.0]);
    stance.turn(STAFF_ARM[1], [-8.0, 0.0, 0.0]);
    stance.aim(GRIP, [5.0 - 6.0 * stride, 0.0, 0.0]);
    stance
}

fn cast(phase: f64) -> Stance {
    let drawn = ease(0.0, 0.3, phase) - ease(0.33, 0.5, phase);
    let thrust = ease(0.33, 0.5, phase) - ease(0.56, 1.0, phase);
    let mix = |back: [f64; 3], out: [f64; 3]| (DVec3::from(back) * drawn + DVec3::from(out) * thrust).to_array();
    let step = 0.24 * (thrust * (1.0 - thrust));
    let mut stance = Stance::rest();
    stance.shift(LEGS[1][0], [0.0, step, 0.28 * thrust]);
    stance.shift(HIPS, mix([0.0, 0.0, -0.04], [0.0, -0.05, 0.12]));
    stance.turn(HIPS, mix([-3.0, -8.0, 0.0], [6.0, 12.0, 0.0]));
    stance.turn(CHEST, mix([-6.0, -18.0, 0.0], [7.0, 20.0, 0.0]));
    stance.aim(HEAD, mix([-5.0, -6.0, 0.0], [3.0, 5.0, 0.0]));
    stance.turn(HAT_TIP, mix([10.0, 0.0, 0.0], [-18.0, 0.0, 0.0]));
    stance.turn(FREE_ARM[0], mix([-50.0, 15.0, 0.0], [25.0, 0.0, 28.0]));
    stance.turn(FREE_ARM[1], mix([-30.0, 0.0, 0.0], [-25.0, 0.0, 0.0]));
    stance.turn(STAFF_ARM[0], mix([-25.0, -10.0, -22.0], [-72.0, -22.0, 0.0]));
    stance.turn(STAFF_ARM[1], mix([-28.0, 0.0, 0.0], [55.0, 0.0, 0.0]));
    stance.aim(GRIP, mix([-18.0, 0.0, 3.0], [52.0, 10.0, 0.0]));
    // The gem's frame stays level, so that a spell leaves it along +Z. The gem itself is bound to the grip.
    stance.aim(GEM, [0.0; 3]);
    stance
}
