//! What a user does, in the terms of the DOM, which both a window and a browser can give.

/// Something that the user did. Places and distances are in the picture's pixels, from its top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input<'a> {
    /// A key went down, repeated, or came up.
    Key {
        /// What the key means, as the DOM's `KeyboardEvent.key`: `"f"`, `" "`, `"ArrowLeft"`.
        key: &'a str,
        /// Where the key is, as the DOM's `KeyboardEvent.code`: `"KeyW"`.
        code: &'a str,
        /// Whether the key went down or repeated. It is false when the key comes up.
        down: bool,
    },
    /// A button or a finger went down.
    Press {
        /// The pixel that the pointer was at.
        at: [f32; 2],
        /// Whether it was the primary button, which rotates the camera and picks. Any other pans.
        primary: bool,
    },
    /// The button or the finger came up.
    Release,
    /// The pointer moved.
    Move {
        /// The pixel that the pointer moved to.
        at: [f32; 2],
    },
    /// A wheel moved by this many notches. A positive number zooms in.
    Zoom(f32),
    /// Two fingers moved together.
    Pan {
        /// How far the fingers moved to the right, and down.
        by: [f32; 2],
    },
    /// The focus went elsewhere, so no key or button is held any more.
    Blur,
}
