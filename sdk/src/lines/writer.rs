//! Writes events as the lines that stand for them.

use std::collections::HashMap;

use emberline_proto::v1;
use serde_json::Value;

use super::forms::write_keys;

/// New ids count from here: above those that games count up, and exact as floating-point numbers.
const FIRST_NEW_ID: u64 = 1 << 52;
/// Times are written to the microsecond.
const TIME_STEPS_PER_SECOND: f64 = 1e6;

/// Turns the events of any number of senders into the lines of one. For Emberline's own crates.
///
/// Ids belong to a sender, so two senders may use the same one. Every sender but the first therefore gets new ids.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct LineWriter {
    /// The sender whose ids stay as they are.
    first_sender: Option<String>,
    /// The new id for each id of each other sender.
    new_ids: HashMap<SendersId, u64>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct SendersId {
    sender: String,
    id: u64,
}

impl LineWriter {
    /// The line for an event that `sender` sent at this time, if its kind has one.
    pub fn line(&mut self, seconds: f64, sender: &str, event: &v1::Event) -> Option<String> {
        let kind = event.kind.as_ref()?;
        let mut keys = write_keys(kind)?;
        let first_sender = self.first_sender.get_or_insert_with(|| sender.into());
        if first_sender != sender {
            self.renumber(&mut keys, sender);
        }
        let seconds = (seconds * TIME_STEPS_PER_SECOND).round() / TIME_STEPS_PER_SECOND;
        Some(format!(r#"{{"at":{seconds},"{}":{keys}}}"#, kind.name()))
    }

    /// Replaces each of a sender's ids, at any depth. The anonymous id, 0, stays.
    fn renumber(&mut self, json: &mut Value, sender: &str) {
        match json {
            Value::Array(items) => {
                for item in items {
                    self.renumber(item, sender);
                }
            }
            Value::Object(object) => {
                for (key, value) in object {
                    let is_id = key == "id" || key == "owner";
                    match value.as_u64() {
                        Some(id) if is_id && id != 0 => *value = self.new_id(sender, id).into(),
                        _ => self.renumber(value, sender),
                    }
                }
            }
            _ => {}
        }
    }

    fn new_id(&mut self, sender: &str, id: u64) -> u64 {
        let unused_id = FIRST_NEW_ID + self.new_ids.len() as u64;
        *self.new_ids.entry(SendersId { sender: sender.into(), id }).or_insert(unused_id)
    }
}
