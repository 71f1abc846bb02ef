//! Sends one view the looks that it needs, each once.

use std::collections::HashSet;
use std::sync::Arc;

use emberline_proto::{limits, v1};

use crate::look::{Look, LookId};

/// A viewer's table of looks is emptied once it holds more than this, which leaves half of it for one frame's new looks.
const LOOKS_KEPT_MAX: usize = limits::VIEW_LOOKS_MAX / 2;

/// The daemon's copy of a viewer's table of looks.
#[derive(Debug, Default)]
pub(super) struct LookSender {
    sent: HashSet<LookId>,
}

impl LookSender {
    /// Starts a frame, which empties a table that is half full.
    pub(super) fn begin_frame(&mut self, frame: &mut v1::Frame) {
        if self.sent.len() > LOOKS_KEPT_MAX {
            self.sent.clear();
            frame.forget_looks = true;
        }
    }

    /// Adds to `frame` those of `looks` that the viewer lacks. Returns false if they must wait for the next frame.
    pub(super) fn send(&mut self, looks: &[Arc<Look>], frame: &mut v1::Frame) -> bool {
        if self.sent.len() + looks.len() > limits::VIEW_LOOKS_MAX {
            return false;
        }
        for look in looks {
            let is_new = self.sent.insert(look.id());
            if is_new {
                frame.looks.push(v1::LookEntry { id: look.id().0, look: Some(v1::Look::clone(look)) });
            }
        }
        true
    }
}
