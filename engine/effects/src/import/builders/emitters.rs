//! Names and numbers an imported emitter after its original.

use crate::format::Emitter;

/// The longest name that an imported emitter gets.
const NAME_CHARACTERS_MAX: usize = 60;

/// Returns an emitter's name, short and on one line.
pub(crate) fn emitter_name(original: &str) -> String {
    let kept = original.chars().take(NAME_CHARACTERS_MAX);
    kept.map(|character| if character.is_control() { ' ' } else { character }).collect()
}

/// Adds an emitter to its siblings. If earlier ones were left out, a `number` keeps its index path that of its
/// original.
pub(crate) fn push_numbered(siblings: &mut Vec<Emitter>, mut emitter: Emitter, original_index: usize) {
    if original_index != siblings.len() {
        emitter.number = Some(original_index as u32);
    }
    siblings.push(emitter);
}
