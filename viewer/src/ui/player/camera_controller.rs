//! Moves the camera: it finds the action, follows an owner, or does as the user says.

use emberline_codec::{Moment, Replica};
use emberline_proto::v1::SetView;
use glam::{DVec3, Vec3};

use crate::{Camera, Orbit, Survey};

/// A camera that seeks the action follows it for this many looks, this far apart, after first finding it.
const SEEK_LOOKS: u32 = 15;
const SEEK_PERIOD_SECONDS: f64 = 0.2;
/// The camera closes on its aim at this rate: the gap falls by e in each 1/6 s.
const EASE_PER_SECOND: f64 = 6.0;
/// Nearer than this it is there, so that it comes to rest and frames can be held.
const ARRIVED_METRES: f64 = 1e-3;
/// A following camera looks this far above its owner's lowest source, which is at a character's feet.
const FOLLOW_LIFT_METRES: f64 = 1.0;

#[derive(Clone, Debug)]
pub(crate) enum Mode {
    /// A drag turns the camera about its target.
    Orbit,
    /// A drag turns it about itself.
    Fly,
    /// An orbit whose target goes with an owner.
    Follow {
        owner: u64,
        /// Whether the latest frame had it. `None` until one has, and the camera then cuts to it.
        found: Option<bool>,
    },
    /// Looking for something to show.
    Seek {
        survey: Survey,
        /// The looks that have found something, when the last was, and where it would have the camera.
        found: Option<(u32, f64, Orbit)>,
    },
}

/// Moves a camera. Times are seconds on any steady clock.
#[derive(Clone, Debug)]
pub struct CameraController {
    pub(crate) orbit: Orbit,
    pub(crate) mode: Mode,
    aimed: f64,
}

impl CameraController {
    /// Starts at `orbit`, and follows an owner if one is given. With neither, it looks for the action.
    pub fn new(orbit: Option<Orbit>, follow: Option<u64>) -> Self {
        let mut rig = Self { orbit: orbit.unwrap_or_default(), mode: Mode::Orbit, aimed: 0.0 };
        match follow {
            Some(owner) => rig.mode = Mode::Follow { owner, found: None },
            None if orbit.is_none() => rig.seek(),
            None => {}
        }
        rig
    }

    pub(crate) fn seek(&mut self) {
        self.mode = Mode::Seek { survey: Survey::default(), found: None };
    }

    pub(crate) fn follow(&mut self, owner: u64) {
        self.mode = Mode::Follow { owner, found: Some(true) };
    }

    pub(crate) fn followed(&self) -> Option<u64> {
        if let Mode::Follow { owner, .. } = self.mode { Some(owner) } else { None }
    }

    pub(crate) fn toggle_flying(&mut self) {
        self.mode = if matches!(self.mode, Mode::Fly) { Mode::Orbit } else { Mode::Fly };
    }

    /// The orbit, for the user to move. That ends any seeking, and following too if it `moves_target`.
    fn steer(&mut self, moves_target: bool) -> &mut Orbit {
        if matches!(self.mode, Mode::Seek { .. }) || (moves_target && self.followed().is_some()) {
            self.mode = Mode::Orbit;
        }
        &mut self.orbit
    }

    /// Turns by a drag, in heights of the picture.
    pub(crate) fn turn(&mut self, right: f32, down: f32) {
        match self.mode {
            Mode::Fly => self.orbit.look(right, down),
            _ => self.steer(false).turn(right, down),
        }
    }

    pub(crate) fn pan(&mut self, right: f32, down: f32) {
        self.steer(true).pan(right, down);
    }

    pub(crate) fn fly(&mut self, direction: Vec3, seconds: f64) {
        self.steer(true).fly(direction, seconds);
    }

    /// A flying camera stays where it is, and gets slower or faster.
    pub(crate) fn zoom(&mut self, notches: f64) {
        match self.mode {
            Mode::Fly => self.orbit.about_eye(|orbit| orbit.zoom(-notches)),
            _ => self.steer(false).zoom(notches),
        }
    }

    /// A view's settings with this camera. The daemon culls nothing while it is looking for something.
    pub fn view(&self, settings: SetView, aspect: f32) -> SetView {
        match self.mode {
            Mode::Seek { .. } | Mode::Follow { found: None | Some(false), .. } => {
                SetView { everything: true, ..settings }
            }
            _ => self.orbit.view(settings, aspect),
        }
    }

    /// Where the camera is now.
    pub fn camera(&self) -> Camera {
        self.orbit.camera()
    }

    /// The owner that it was told to follow, if it has not yet seen any source of that owner.
    pub fn awaited_owner(&self) -> Option<u64> {
        match self.mode {
            Mode::Follow { owner, found: None } => Some(owner),
            _ => None,
        }
    }

    /// Moves the camera for the picture of a moment.
    pub fn aim(&mut self, now: f64, replica: &Replica, moment: Moment, aspect: f32) {
        let ease = 1.0 - (-EASE_PER_SECOND * (now - std::mem::replace(&mut self.aimed, now))).exp();
        match &mut self.mode {
            Mode::Orbit | Mode::Fly => {}
            Mode::Follow { owner, found } => {
                let owned = replica.sources().filter(|source| source.header().owner == *owner);
                let source =
                    owned.map(|source| source.placement(moment.ticks).anchor).min_by(|a, b| a.y.total_cmp(&b.y));
                if let Some(lowest) = source {
                    let aim = lowest + DVec3::Y * FOLLOW_LIFT_METRES;
                    let cut = found.is_none() || aim.distance(self.orbit.target) < ARRIVED_METRES;
                    self.orbit.target = if cut { aim } else { self.orbit.target.lerp(aim, ease) };
                }
                *found = (found.is_some() || source.is_some()).then_some(source.is_some());
            }
            Mode::Seek { survey, found } => {
                let ease = if found.is_some() { ease } else { 1.0 };
                if found.is_none_or(|(_, last, _)| now - last >= SEEK_PERIOD_SECONDS) {
                    let focus = survey.look(replica, moment.rate).focus(0.01);
                    let looks = found.map_or(1, |(looks, ..)| looks + 1);
                    *found = focus.map(|focus| (looks, now, self.orbit.fitted(&focus, aspect)));
                }
                let Some((looks, _, fitted)) = *found else { return };
                self.orbit.target = self.orbit.target.lerp(fitted.target, ease);
                // It stands back a little, since effects grow and move.
                self.orbit.distance += (fitted.distance * 1.2 + 1.0 - self.orbit.distance) * ease;
                if looks > SEEK_LOOKS {
                    self.mode = Mode::Orbit;
                }
            }
        }
    }
}
