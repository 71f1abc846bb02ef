//! The numbers of one Particle Designer emitter, and where the two engines read them differently.

use crate::import::builders::SECONDS_MAX;
use crate::import::syntax::Element;

/// Both engines are taken to run at 60 frames a second.
pub(super) const FRAME_SECONDS: f64 = 1.0 / 60.0;

/// The keys that only an editor uses. A game places the emitter itself.
const EDITOR_KEYS: &[&str] =
    &["sourcePositionx", "sourcePositiony", "configName", "absolutePosition", "blendAdditive", "yCoordFlipped"];
/// The keys that only gravity mode uses.
const GRAVITY_KEYS: &[&str] = &[
    "speed",
    "speedVariance",
    "gravityx",
    "gravityy",
    "radialAcceleration",
    "radialAccelVariance",
    "tangentialAcceleration",
    "tangentialAccelVariance",
];
/// The keys that only radial mode uses.
const RADIAL_KEYS: &[&str] =
    &["maxRadius", "maxRadiusVariance", "minRadius", "minRadiusVariance", "rotatePerSecond", "rotatePerSecondVariance"];

/// The engine that a file was saved for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum GameEngine {
    Cocos,
    Starling,
}

/// The keys of one emitter, under Cocos's names.
pub(super) struct Settings {
    pub(super) keys: Element,
    pub(super) engine: GameEngine,
}

impl Settings {
    /// Returns a key's number. One that is missing is 0.
    pub(super) fn number(&self, key: &str) -> f64 {
        self.keys.number(key, 0.0)
    }

    /// Returns the range of a key whose variance is under `variance_key`.
    pub(super) fn varied_by(&self, key: &str, variance_key: &str) -> [f64; 2] {
        let mean = self.number(key);
        let variance = self.number(variance_key).abs();
        [mean - variance, mean + variance]
    }

    /// Returns the range of a key whose variance has the usual name.
    pub(super) fn varied(&self, key: &str) -> [f64; 2] {
        self.varied_by(key, &format!("{key}Variance"))
    }

    /// Returns whether particles circle the emitter, instead of flying from it.
    pub(super) fn is_radial(&self) -> bool {
        self.number("emitterType") != 0.0
    }

    /// Returns whether the engine ignores a key too. An editor saves the keys of both modes, whichever is chosen.
    pub(super) fn is_inert(&self, key: &str) -> bool {
        let other_mode_keys = if self.is_radial() { GRAVITY_KEYS } else { RADIAL_KEYS };
        other_mode_keys.iter().chain(EDITOR_KEYS).any(|inert| inert.eq_ignore_ascii_case(key))
    }

    /// Returns −1 for Starling, whose Y points down so that its angles go the other way round, and 1 for Cocos.
    pub(super) fn y_sign(&self) -> f64 {
        if self.engine == GameEngine::Starling { -1.0 } else { 1.0 }
    }

    /// Returns −1 if Cocos's flip is on, which mirrors an orbit in Y and reverses all other motion, and otherwise 1.
    pub(super) fn flip_sign(&self) -> f64 {
        if self.engine == GameEngine::Cocos && self.number("yCoordFlipped") == -1.0 { -1.0 } else { 1.0 }
    }

    /// Returns the seconds that the emitter emits for, or `None` if it never stops.
    ///
    /// Both engines emit for a whole frame before they look at the time, so a burst of 0.01 s emits for a sixtieth.
    /// Cocos stops once its duration is past, and Starling once it is reached.
    pub(super) fn emitting_seconds(&self) -> Option<f64> {
        let duration = self.number("duration");
        if duration < 0.0 {
            return None;
        }
        // A binary list has durations of 32 bits, which miss a whole number of frames by less than a thousandth.
        let frames = (duration / FRAME_SECONDS * 1000.0).round() / 1000.0;
        let whole_frames = match self.engine {
            GameEngine::Cocos => frames.floor() + 1.0,
            GameEngine::Starling => frames.ceil(),
        };
        Some((whole_frames * FRAME_SECONDS).min(SECONDS_MAX))
    }
}
