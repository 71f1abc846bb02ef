//! The kinds of thing that a node can draw.

use crate::import::syntax::Element;

// The values of `DrawingValues/Type`. Any other is drawn as a sprite.
pub(super) const NOT_DRAWN: i32 = 0;
pub(super) const SPRITE: i32 = 2;
pub(super) const RIBBON: i32 = 3;
pub(super) const RING: i32 = 4;
pub(super) const MODEL: i32 = 5;
pub(super) const TRACK: i32 = 6;

/// What one node draws.
pub(super) struct DrawingKind<'a> {
    /// One of this module's constants.
    pub(super) kind: i32,
    /// The group of the keys that only this kind has.
    pub(super) values: &'a Element,
}

impl<'a> DrawingKind<'a> {
    pub(super) fn read(node: &'a Element) -> Self {
        let group = node.get("DrawingValues");
        let kind = group.choice("Type", SPRITE);
        let values = match kind {
            RIBBON => group.get("Ribbon").or(group.get("Stripe")),
            RING => group.get("Ring"),
            MODEL => group.get("Model"),
            TRACK => group.get("Track"),
            _ => group.get("Sprite"),
        };
        Self { kind, values }
    }
}
