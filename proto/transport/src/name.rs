//! The names of stages and senders.

use emberline_proto::limits::NAME_BYTES_MAX;

/// The stage of a URL or a link that names none.
pub const DEFAULT_STAGE: &str = "main";

/// Checks the name of a stage or a sender. `what` says which of the two it is, for the error's message.
pub fn check_name(what: &str, name: &str) -> Result<(), String> {
    let has_usable_length = (1..=NAME_BYTES_MAX).contains(&name.len());
    if has_usable_length && !name.contains(char::is_control) {
        return Ok(());
    }
    Err(format!("the {what}'s name must be 1 to {NAME_BYTES_MAX} bytes, with no control characters"))
}
