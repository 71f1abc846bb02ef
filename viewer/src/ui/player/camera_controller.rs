//! Moves the camera: it finds the action, follows an owner, or does as the user says.

use emberline_codec::{Moment, Replica};
use emberline_proto::v1::SetView;
use glam::{DVec3, Vec3};

use crate::scene::{Camera, Orbit, Survey};

/// A camera that has found the action goes on adjusting to it for this many looks.
const SEARCH_LOOKS: u32 = 15;
/// The time between two of those looks.
const SEARCH_PERIOD_SECONDS: f64 = 0.2;
/// The fraction of the action that may be left outside the picture on each side.
const SEARCH_STRAYS: f32 = 0.01;
/// A search stays this far from what it has found, which at first may be an effect's one first spark.
const SEARCH_METRES_MIN: f64 = 1.0;
/// Effects grow and move, so the camera stands this many times as far back as would fit them, and a margin more.
const STAND_BACK_FACTOR: f64 = 1.2;
const STAND_BACK_METRES: f64 = 1.0;
/// The camera closes on its aim at this rate: the gap falls by e in each 1/6 s.
const EASE_PER_SECOND: f64 = 6.0;
/// Nearer than this to its aim the camera is there, so that it comes to rest and frames can be held.
const ARRIVED_METRES: f64 = 1e-3;
/// A following camera looks this far above its owner's lowest source, which is at a character's feet.
const FOLLOW_LIFT_METRES: f64 = 1.0;

/// What moves the camera.
#[derive(Clone, Debug)]
pub(crate) enum CameraMode {
    /// A drag rotates the camera about its target.
    Orbit,
    /// A drag rotates the camera about itself.
    Fly,
    /// It is an orbit whose target goes with an owner.
    Follow { owner: u64, presence: Presence },
    /// It looks for something to show.
    Search(Search),
}

/// Whether the owner that the camera follows is in the stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    /// No frame has had it. The camera cuts to it when one does.
    NeverSeen,
    Present,
    /// It has been seen, but the latest frame lacks it.
    Missing,
}

/// The state of a camera that looks for the action.
#[derive(Clone, Debug, Default)]
pub(crate) struct Search {
    survey: Survey,
    /// `None` until a look has found something.
    found: Option<Found>,
}

#[derive(Clone, Copy, Debug)]
struct Found {
    /// The number of looks that have found something.
    looks: u32,
    /// When the last of them was.
    time: f64,
    /// The orbit that just fits all that has been seen.
    fitted: Orbit,
}

impl Search {
    /// Looks at a replica, if that is due.
    fn look(&mut self, now: f64, replica: &Replica, moment: Moment, orbit: Orbit, aspect: f32) {
        if self.found.is_none_or(|found| now - found.time >= SEARCH_PERIOD_SECONDS) {
            let focus = self.survey.look(replica, moment.rate).focus(SEARCH_STRAYS);
            let looks = self.found.map_or(1, |found| found.looks + 1);
            let fitted = focus.map(|focus| orbit.fitted(&focus, aspect));
            let held_back = fitted.map(|fitted| Orbit { distance: fitted.distance.max(SEARCH_METRES_MIN), ..fitted });
            self.found = held_back.map(|fitted| Found { looks, time: now, fitted });
        }
    }
}

/// Moves a camera. Times are seconds on any steady clock.
#[derive(Clone, Debug)]
pub struct CameraController {
    orbit: Orbit,
    mode: CameraMode,
    /// The time that [`Self::aim`] was last given.
    last_aimed: f64,
}

impl CameraController {
    /// Starts at `orbit`, and follows an owner if one is given. With neither, it looks for the action.
    pub fn new(orbit: Option<Orbit>, follow: Option<u64>) -> Self {
        let mode = match follow {
            Some(owner) => CameraMode::Follow { owner, presence: Presence::NeverSeen },
            None if orbit.is_none() => CameraMode::Search(Search::default()),
            None => CameraMode::Orbit,
        };
        Self { orbit: orbit.unwrap_or_default(), mode, last_aimed: 0.0 }
    }

    pub(crate) fn mode(&self) -> &CameraMode {
        &self.mode
    }

    pub(crate) fn find_action(&mut self) {
        self.mode = CameraMode::Search(Search::default());
    }

    /// Eases over to an owner that is in the stage, and stays with it.
    pub(crate) fn follow(&mut self, owner: u64) {
        self.mode = CameraMode::Follow { owner, presence: Presence::Present };
    }

    /// Leaves the camera where it is, for the user to orbit.
    pub(crate) fn stop(&mut self) {
        self.mode = CameraMode::Orbit;
    }

    pub(crate) fn followed_owner(&self) -> Option<u64> {
        match self.mode {
            CameraMode::Follow { owner, .. } => Some(owner),
            _ => None,
        }
    }

    /// The owner that it was told to follow, if it has not yet seen any source of that owner.
    pub fn awaited_owner(&self) -> Option<u64> {
        match self.mode {
            CameraMode::Follow { owner, presence: Presence::NeverSeen } => Some(owner),
            _ => None,
        }
    }

    fn is_flying(&self) -> bool {
        matches!(self.mode, CameraMode::Fly)
    }

    pub(crate) fn toggle_flying(&mut self) {
        self.mode = if self.is_flying() { CameraMode::Orbit } else { CameraMode::Fly };
    }

    /// Any move by the user ends a search.
    fn stop_searching(&mut self) {
        if matches!(self.mode, CameraMode::Search(_)) {
            self.stop();
        }
    }

    /// A move of the target by the user ends following too.
    fn stop_moving_target(&mut self) {
        if matches!(self.mode, CameraMode::Search(_) | CameraMode::Follow { .. }) {
            self.stop();
        }
    }

    /// Rotates by a drag, in heights of the picture.
    pub(crate) fn rotate(&mut self, right: f32, down: f32) {
        self.stop_searching();
        if self.is_flying() {
            self.orbit.look_around(right, down);
        } else {
            self.orbit.rotate(right, down);
        }
    }

    /// Slides by a drag, in heights of the picture.
    pub(crate) fn pan(&mut self, right: f32, down: f32) {
        self.stop_moving_target();
        self.orbit.pan(right, down);
    }

    pub(crate) fn fly(&mut self, direction: Vec3, seconds: f64) {
        self.stop_moving_target();
        self.orbit.fly(direction, seconds);
    }

    /// Zooms by some notches of a wheel. A flying camera stays where it is, and gets faster or slower instead.
    pub(crate) fn zoom(&mut self, notches: f64) {
        self.stop_searching();
        if self.is_flying() {
            // Its speed follows its distance from its target.
            self.orbit.keeping_eye(|orbit| orbit.zoom(-notches));
        } else {
            self.orbit.zoom(notches);
        }
    }

    /// A view's settings with this camera. The daemon culls nothing while the camera is looking for something.
    pub fn view(&self, settings: SetView, aspect: f32) -> SetView {
        match self.mode {
            CameraMode::Search(_) | CameraMode::Follow { presence: Presence::NeverSeen | Presence::Missing, .. } => {
                SetView { everything: true, ..settings }
            }
            _ => self.orbit.view(settings, aspect),
        }
    }

    /// The camera, where it is now.
    pub fn camera(&self) -> Camera {
        self.orbit.camera()
    }

    /// Moves the camera for the picture of a moment.
    pub fn aim(&mut self, now: f64, replica: &Replica, moment: Moment, aspect: f32) {
        // This is the share of the gap that closes now. It is exponential, so the motion is the same at any frame rate.
        let ease = 1.0 - (-EASE_PER_SECOND * (now - self.last_aimed)).exp();
        self.last_aimed = now;
        match &mut self.mode {
            CameraMode::Orbit | CameraMode::Fly => {}
            CameraMode::Follow { owner, presence } => match lowest_anchor(replica, *owner, moment) {
                Some(feet) => {
                    let aim = feet + DVec3::Y * FOLLOW_LIFT_METRES;
                    let cuts = *presence == Presence::NeverSeen || aim.distance(self.orbit.target) < ARRIVED_METRES;
                    self.orbit.target = if cuts { aim } else { self.orbit.target.lerp(aim, ease) };
                    *presence = Presence::Present;
                }
                None if *presence == Presence::Present => *presence = Presence::Missing,
                None => {}
            },
            CameraMode::Search(search) => {
                // The camera cuts to the first thing that it finds.
                let ease = if search.found.is_some() { ease } else { 1.0 };
                search.look(now, replica, moment, self.orbit, aspect);
                let Some(Found { looks, fitted, .. }) = search.found else { return };
                let distance = fitted.distance * STAND_BACK_FACTOR + STAND_BACK_METRES;
                self.orbit.target = self.orbit.target.lerp(fitted.target, ease);
                self.orbit.distance += (distance - self.orbit.distance) * ease;
                if looks > SEARCH_LOOKS {
                    self.stop();
                }
            }
        }
    }
}

/// The anchor of the lowest of an owner's sources, if it has any.
fn lowest_anchor(replica: &Replica, owner: u64, moment: Moment) -> Option<DVec3> {
    let owned = replica.sources().filter(|source| source.header().owner == owner);
    let anchors = owned.map(|source| source.placement(moment.ticks).anchor);
    anchors.min_by(|first, second| first.y.total_cmp(&second.y))
}
