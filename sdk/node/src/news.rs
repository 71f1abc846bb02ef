//! What JavaScript is told, as `lib/native.ts` and `lib/reports.ts` declare it.

use emberline_sdk::{Error, Feedback};
use serde::Serialize;

/// One thing that has happened.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum News {
    Feedback(Feedback),
    Refusal(Refusal),
    Status(Status),
    /// A flush has ended, with a fault if it has failed.
    Flush {
        ticket: u32,
        fault: Option<Fault>,
    },
    /// The connection is closed, and no more news follows.
    Closed {},
}

/// JavaScript's `code` for one of the SDK's errors.
pub(crate) fn code_of(error: &Error) -> &'static str {
    match error {
        Error::Invalid(_) => "INVALID",
        Error::Denied(_) => "DENIED",
        Error::StageClosed(_) => "STAGE_CLOSED",
        Error::QueueFull => "QUEUE_FULL",
        _ => "CONNECTION",
    }
}

#[derive(Serialize)]
pub(crate) struct Fault {
    code: &'static str,
    message: String,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { code: code_of(&error), message: error.to_string() }
    }
}

#[derive(Serialize)]
pub(crate) struct Refusal {
    number: u64,
    reason: String,
    message: String,
}

impl From<emberline_sdk::Refusal> for News {
    fn from(refusal: emberline_sdk::Refusal) -> Self {
        let reason = format!("{:?}", refusal.reason);
        Self::Refusal(Refusal { number: refusal.sequence, reason, message: refusal.message })
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Status {
    connected: bool,
    fault: Option<Fault>,
    queued: usize,
    dropped: u64,
    refused: u64,
    restorations: u64,
    forgotten: u64,
    feedback_lost: u64,
}

impl From<emberline_sdk::Status> for Status {
    fn from(status: emberline_sdk::Status) -> Self {
        Self {
            connected: status.connected,
            fault: status.fault.map(Fault::from),
            queued: status.queued,
            dropped: status.dropped,
            refused: status.refused,
            restorations: status.restorations,
            forgotten: status.forgotten,
            feedback_lost: status.feedback_lost,
        }
    }
}

pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("these types have no map, and so nothing that JSON cannot hold")
}
