//! Which key does what, and the help that says so.

use glam::Vec3;

use crate::playback::Control;

/// How far the left and right arrows skip.
const SKIP_SECONDS: f64 = 5.0;

/// A key that flies the camera while it is held.
pub(super) struct FlyingKey {
    /// The key's place on the keyboard, so that these keys stay together in any layout.
    pub(super) code: &'static str,
    pub(super) direction: Vec3,
}

pub(super) const FLYING_KEYS: [FlyingKey; 6] = [
    FlyingKey { code: "KeyW", direction: Vec3::NEG_Z },
    FlyingKey { code: "KeyS", direction: Vec3::Z },
    FlyingKey { code: "KeyA", direction: Vec3::NEG_X },
    FlyingKey { code: "KeyD", direction: Vec3::X },
    FlyingKey { code: "KeyQ", direction: Vec3::NEG_Y },
    FlyingKey { code: "KeyE", direction: Vec3::Y },
];

/// One line of the help.
pub(super) struct HelpLine {
    pub(super) keys: &'static str,
    pub(super) action: &'static str,
}

pub(super) const HELP: [HelpLine; 16] = [
    HelpLine { keys: "drag", action: "turn; with the other button, pan" },
    HelpLine { keys: "wheel", action: "zoom; when flying, set the speed" },
    HelpLine { keys: "W A S D Q E", action: "move" },
    HelpLine { keys: "click", action: "pick" },
    HelpLine { keys: "C", action: "orbit or fly" },
    HelpLine { keys: "T  N", action: "follow the picked owner, or the next" },
    HelpLine { keys: "F", action: "find the action" },
    HelpLine { keys: "I", action: "statistics" },
    HelpLine { keys: "B", action: "bloom and exposure on or off" },
    HelpLine { keys: "M", action: "sound on or off" },
    HelpLine { keys: "1 2 3 4", action: "probes: flat, no depth, census, trace" },
    HelpLine { keys: "space , .", action: "pause, step back, step on" },
    HelpLine { keys: "← → ↑ ↓", action: "skip 5 s, change speed" },
    HelpLine { keys: "[ ] Home End", action: "markers, start, end or present" },
    HelpLine { keys: "L", action: "loop" },
    HelpLine { keys: "H  ?", action: "hide overlays, this help" },
];

/// What a key asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Command {
    Playback(Control),
    FindAction,
    ToggleFlying,
    FollowNext,
    FollowPicked,
    ToggleOverlays,
    ToggleHelp,
    ToggleChain,
    ToggleMute,
    ToggleStatistics,
    ToggleProbe(Probe),
    /// Puts the help away or, if that is not showing, the pick.
    Dismiss,
}

/// The probes that have a key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Probe {
    Flat,
    NoDepth,
    Census,
    Trace,
}

impl Command {
    /// The command of a key, which is named as the DOM's `KeyboardEvent.key`.
    pub(super) fn of(key: &str) -> Option<Self> {
        Some(match key {
            " " => Self::Playback(Control::TogglePause),
            "ArrowLeft" => Self::Playback(Control::Skip(-SKIP_SECONDS)),
            "ArrowRight" => Self::Playback(Control::Skip(SKIP_SECONDS)),
            "ArrowUp" => Self::Playback(Control::Faster),
            "ArrowDown" => Self::Playback(Control::Slower),
            "Home" => Self::Playback(Control::Scrub(0.0)),
            "End" => Self::Playback(Control::End),
            "," => Self::Playback(Control::Step(-1)),
            "." => Self::Playback(Control::Step(1)),
            "[" => Self::Playback(Control::PreviousMarker),
            "]" => Self::Playback(Control::NextMarker),
            "l" | "L" => Self::Playback(Control::ToggleLoop),
            "f" | "F" => Self::FindAction,
            "c" | "C" => Self::ToggleFlying,
            "n" | "N" => Self::FollowNext,
            "t" | "T" => Self::FollowPicked,
            "h" | "H" => Self::ToggleOverlays,
            "?" | "F1" => Self::ToggleHelp,
            "b" | "B" => Self::ToggleChain,
            "m" | "M" => Self::ToggleMute,
            "i" | "I" => Self::ToggleStatistics,
            "1" => Self::ToggleProbe(Probe::Flat),
            "2" => Self::ToggleProbe(Probe::NoDepth),
            "3" => Self::ToggleProbe(Probe::Census),
            "4" => Self::ToggleProbe(Probe::Trace),
            "Escape" => Self::Dismiss,
            _ => return None,
        })
    }
}
