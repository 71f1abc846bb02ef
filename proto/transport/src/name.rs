//! The names of stages and senders.

use emberline_proto::limits;

/// The stage of a URL or a link that names none.
pub const DEFAULT_STAGE: &str = "main";

/// Checks the name of a stage or a sender.
pub fn check_name(what: &str, name: &str) -> Result<(), String> {
    if (1..=limits::NAME_BYTES_MAX).contains(&name.len()) && !name.contains(char::is_control) {
        return Ok(());
    }
    Err(format!("the {what}'s name must be 1 to {} bytes, with no control characters", limits::NAME_BYTES_MAX))
}
