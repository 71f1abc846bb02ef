//! What a user does, in the terms of the DOM, and which key does what.

use glam::Vec3;

use crate::Control;

/// Something that the user did. Places and distances are in the picture's pixels, from its top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input<'a> {
    /// A key went down, repeated, or came up.
    Key {
        /// What it means, as the DOM's `KeyboardEvent.key`: `"f"`, `" "`, `"ArrowLeft"`.
        key: &'a str,
        /// Where it is, as the DOM's `KeyboardEvent.code`: `"KeyW"`.
        code: &'a str,
        /// False when it comes up.
        down: bool,
    },
    /// A button or a finger went down.
    Press {
        /// Where.
        at: [f32; 2],
        /// The primary button turns the camera and picks. Any other pans.
        primary: bool,
    },
    /// It came up.
    Release,
    /// The pointer moved.
    Move {
        /// Where to.
        at: [f32; 2],
    },
    /// Notches of a wheel; positive is nearer.
    Zoom(f32),
    /// Two fingers moved together.
    Pan {
        /// How far right and down.
        by: [f32; 2],
    },
    /// The focus went elsewhere, so no key or button is held any more.
    Blur,
}

/// By their place on the keyboard, with the way that each flies.
pub(super) const FLYING_KEYS: [(&str, Vec3); 6] = [
    ("KeyW", Vec3::NEG_Z),
    ("KeyS", Vec3::Z),
    ("KeyA", Vec3::NEG_X),
    ("KeyD", Vec3::X),
    ("KeyQ", Vec3::NEG_Y),
    ("KeyE", Vec3::Y),
];

/// What a key asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Command {
    PlaybackControls(Control),
    FindAction,
    ToggleFlying,
    NextOwner,
    ToggleOverlays,
    FollowPicked,
    ToggleHelp,
    ToggleChain,
    ToggleStatistics,
    Toggle(Probe),
    /// Puts the help or the pick away.
    Dismiss,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Probe {
    Flat,
    NoDepth,
    Census,
    Trace,
}

/// What the help shows.
pub(super) const HELP: [(&str, &str); 15] = [
    ("drag", "turn; with the other button, pan"),
    ("wheel", "zoom; when flying, set the speed"),
    ("W A S D Q E", "move"),
    ("click", "pick"),
    ("C", "orbit or fly"),
    ("T  N", "follow the picked owner, or the next"),
    ("F", "find the action"),
    ("I", "statistics"),
    ("B", "bloom and exposure on or off"),
    ("1 2 3 4", "probes: flat, no depth, census, trace"),
    ("space , .", "pause, step back, step on"),
    ("← → ↑ ↓", "skip 5 s, change speed"),
    ("[ ] Home End", "markers, start, end or present"),
    ("L", "loop"),
    ("H  ?", "hide overlays, this help"),
];

impl Command {
    pub(super) fn of(key: &str) -> Option<Self> {
        Some(match key {
            " " => Self::PlaybackControls(Control::TogglePause),
            "ArrowLeft" => Self::PlaybackControls(Control::Skip(-5.0)),
            "ArrowRight" => Self::PlaybackControls(Control::Skip(5.0)),
            "ArrowUp" => Self::PlaybackControls(Control::Faster),
            "ArrowDown" => Self::PlaybackControls(Control::Slower),
            "Home" => Self::PlaybackControls(Control::Scrub(0.0)),
            "End" => Self::PlaybackControls(Control::End),
            "," => Self::PlaybackControls(Control::Step(-1)),
            "." => Self::PlaybackControls(Control::Step(1)),
            "[" => Self::PlaybackControls(Control::PreviousMarker),
            "]" => Self::PlaybackControls(Control::NextMarker),
            "l" | "L" => Self::PlaybackControls(Control::ToggleLoop),
            "f" | "F" => Self::FindAction,
            "c" | "C" => Self::ToggleFlying,
            "n" | "N" => Self::NextOwner,
            "h" | "H" => Self::ToggleOverlays,
            "t" | "T" => Self::FollowPicked,
            "?" | "F1" => Self::ToggleHelp,
            "b" | "B" => Self::ToggleChain,
            "i" | "I" => Self::ToggleStatistics,
            "1" => Self::Toggle(Probe::Flat),
            "2" => Self::Toggle(Probe::NoDepth),
            "3" => Self::Toggle(Probe::Census),
            "4" => Self::Toggle(Probe::Trace),
            "Escape" => Self::Dismiss,
            _ => return None,
        })
    }
}
