//! Events that steer the stage itself: its rules, its recording and its end.

use emberline_proto::v1;

use super::event::Event;
use crate::json::{Keys, json_forms};

impl Event {
    /// Has emitters that are in no view's range and layers freeze or, if they are finite, only keep time.
    pub fn sleep_out_of_view(sleep: bool) -> Self {
        Self(v1::Rules { sleep_out_of_view: Some(sleep), ..v1::Rules::default() }.into())
    }

    /// Lets the scripts of sky objects play. They are off at first.
    pub fn sky_scripts(on: bool) -> Self {
        Self(v1::Rules { sky_scripts: Some(on), ..v1::Rules::default() }.into())
    }

    /// Names this moment in the stage's recording, with 1 to 128 bytes of any text.
    pub fn marker(label: &str) -> Self {
        Self(v1::Marker { label: label.into() }.into())
    }

    /// Starts or stops recording the stage. It is refused if the daemon has no folder for recordings.
    pub fn record(on: bool) -> Self {
        Self(v1::Record { on }.into())
    }

    /// Stops every instance and sightline of this sender's name and, with `features`, removes its terrains, waters,
    /// colliders, interiors and preloads.
    pub fn clear(features: bool) -> Self {
        Self(v1::Clear { features }.into())
    }

    /// Closes the stage and tells its viewers.
    pub fn close_stage() -> Self {
        Self(v1::CloseStage {}.into())
    }
}

json_forms! {
    Rules { optional: sleep_out_of_view, sky_scripts; }
    Marker { required: label; }
    Clear { defaulted: features; }
    CloseStage {}
    // Written out, it would steer the recorder of whoever plays the lines.
    Record { required: on; custom: never_written; }
    // Only the daemon makes these two, so no line holds them.
    Watchers { custom: never_written; }
    Budget { custom: never_written; }
}

fn never_written<Message>(_message: &mut Message, keys: &mut Keys) {
    keys.write_nothing();
}
