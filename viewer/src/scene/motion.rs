//! Measures a camera's velocity, which rain leans into.

use std::collections::VecDeque;

use glam::{DVec3, Vec3};

/// The time that the velocity is averaged over.
const WINDOW_SECONDS: f64 = 0.15;

/// Where the camera was at some time.
#[derive(Clone, Copy, Debug)]
struct Waypoint {
    time: f64,
    position: DVec3,
}

/// A camera's velocity, averaged over its last 0.15 s.
#[derive(Clone, Debug, Default)]
pub struct Motion {
    /// The camera's recent positions, oldest first.
    waypoints: VecDeque<Waypoint>,
}

impl Motion {
    /// Takes the camera's position at a time, in seconds on any steady clock. Returns its velocity in metres a second.
    pub fn follow(&mut self, now: f64, position: DVec3) -> Vec3 {
        self.waypoints.push_back(Waypoint { time: now, position });
        // One waypoint from before the window stays, so that all of the window is covered.
        while self.waypoints.get(1).is_some_and(|second| second.time <= now - WINDOW_SECONDS) {
            self.waypoints.pop_front();
        }
        let oldest = self.waypoints[0];
        // Until the window has filled, the camera counts as having stood still before.
        let seconds = (now - oldest.time).max(WINDOW_SECONDS);
        ((position - oldest.position) / seconds).as_vec3()
    }
}
