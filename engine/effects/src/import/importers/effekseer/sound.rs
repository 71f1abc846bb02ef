//! A node's sound, as cues that a script plays at the times of its births.

use super::schedule::Schedule;
use super::values::{FRAMES_A_SECOND, range};
use crate::format::{Entry, Sound};
use crate::import::builders::{SECONDS_MAX, midpoint, rounded};
use crate::import::context::ImportContext;
use crate::import::syntax::Element;

/// The type of a node that has no sound.
const SILENT: i32 = 0;

/// The most cues of one effect, which is within the limit of a script's hooks.
const CUES_MAX: usize = 128;
/// The most cues of one node, so that one which never ends leaves room for the others.
const NODE_CUES_MAX: u32 = 16;

/// Adds the cues of a node's `SoundValues`.
pub(super) fn add_cues(group: &Element, schedule: Schedule, context: &mut ImportContext<'_>) {
    group.mark_all_read();
    let values = group.get("Sound");
    let name = values.get("Wave").text.replace('\\', "/");
    if group.choice("Type", SILENT) == SILENT || name.is_empty() {
        return;
    }
    if name.len() > emberline_proto::limits::NAME_BYTES_MAX {
        return context.notes.add("a sound whose path is too long is left out");
    }
    let mean = |key: &str, default: f64| midpoint(range(values.get(key), default));
    context.notes.add_if(mean("Pitch", 0.0) != 0.0 || mean("Pan", 0.0) != 0.0, "a sound's pitch and pan are left out");

    let room = (CUES_MAX - context.sounds.len()) as u32;
    let count = schedule.count.min(NODE_CUES_MAX).min(room);
    context.notes.add_if(
        !schedule.is_exact || count < schedule.count,
        "a sound plays for only the first births, at their mean times",
    );
    let name = context.files.sound_at(&name).unwrap_or(name);
    let sound = Sound { name, volume: rounded(mean("Volume", 1.0).clamp(0.0, 1.0)), ..Sound::default() };
    let first_seconds = schedule.first_seconds + mean("Delay", 0.0).max(0.0) / FRAMES_A_SECOND;
    for birth in 0..count {
        let at = (first_seconds + f64::from(birth) * schedule.gap_seconds).min(SECONDS_MAX);
        context.sounds.push(Entry { at: rounded(at).into(), sound: Some(sound.clone()), ..Entry::default() });
    }
}
