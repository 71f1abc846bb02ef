//! The client, and the calls that are not about one kind of event.

use std::collections::VecDeque;
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use emberline_sdk::{Error, Event, EventLine, Feedback, Handle, Options, Refusal};

use crate::arguments::{EmberlineText, non_null};
use crate::feedback::EmberlineFeedback;
use crate::result::{EmberlineResult, guarded, last_error};
use crate::structs::{EmberlineRefusal, EmberlineStatus};

/// A game server's connection to one stage.
pub struct EmberlineClient {
    handle: Handle,
    /// The refusals that were taken from the handle all at once, for C to take one by one.
    refusals: Mutex<VecDeque<Refusal>>,
    /// The feedback that has been taken from the handle, and not yet by C.
    feedback: Mutex<VecDeque<Feedback>>,
}

/// Gives C the oldest item of one of a client's lists, which `refill` fills again once it is empty. Returns whether there
/// was one.
fn take_next<Item, Lent>(
    client: Option<&EmberlineClient>,
    out: Option<&mut MaybeUninit<Lent>>,
    list_of: fn(&EmberlineClient) -> &Mutex<VecDeque<Item>>,
    refill: fn(&Handle) -> Vec<Item>,
    lend: fn(&Item) -> Lent,
) -> bool {
    let mut is_taken = false;
    guarded(|| {
        let client = non_null("client", client)?;
        let out = non_null("the struct to fill", out)?;
        let mut list = list_of(client).lock().unwrap_or_else(PoisonError::into_inner);
        if list.is_empty() {
            *list = refill(&client.handle).into();
        }
        if let Some(next) = list.pop_front() {
            out.write(lend(&next));
            is_taken = true;
        }
        Ok(())
    });
    is_taken
}

/// The body of each function that sends: it makes the event, queues it, and gives its number if C asks for that.
pub(crate) fn send(
    client: Option<&EmberlineClient>,
    number: Option<&mut MaybeUninit<u64>>,
    make_event: impl FnOnce() -> Result<Event, Error>,
) -> EmberlineResult {
    guarded(|| {
        let client = non_null("client", client)?;
        let event_number = client.handle.send(make_event()?)?;
        if let Some(number) = number {
            number.write(event_number);
        }
        Ok(())
    })
}

/// Says why this thread's last failed call failed. The text lasts until another call fails.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_last_error() -> *const c_char {
    last_error()
}

/// Makes a client, which connects and reconnects in the background. Instance ids belong to `name`. The client's
/// instances stop once it has been gone for `linger_seconds`, or with 0 never.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_start(
    url: EmberlineText,
    name: EmberlineText,
    linger_seconds: u32,
    client: Option<&mut MaybeUninit<*mut EmberlineClient>>,
) -> EmberlineResult {
    guarded(|| {
        // A call that fails leaves null, which is safe to close.
        let client = non_null("client", client)?.write(std::ptr::null_mut());
        let mut options = Options::named(name.read("name")?);
        if linger_seconds != 0 {
            options = options.linger(Duration::from_secs(linger_seconds.into()));
        }
        let handle = Handle::start(url.read("url")?, options)?;
        *client =
            Box::into_raw(Box::new(EmberlineClient { handle, refusals: Mutex::default(), feedback: Mutex::default() }));
        Ok(())
    })
}

/// Closes and frees a client, which may be null. It first waits up to 2 s for the client's events to be acknowledged.
/// No other thread may still be using the client.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_close(client: Option<Box<EmberlineClient>>) {
    guarded(|| {
        drop(client);
        Ok(())
    });
}

/// Sends an event of any kind, written as a line for `emberline send` with no "at".
#[unsafe(no_mangle)]
pub extern "C" fn emberline_send_json(
    client: Option<&EmberlineClient>,
    json: EmberlineText,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || EventLine::parse_now(json.read("json")?))
}

/// Says what the game's clock reads now. Frames carry it on to viewers.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_set_game_time(client: Option<&EmberlineClient>, seconds: f64) -> EmberlineResult {
    guarded(|| non_null("client", client)?.handle.set_game_time(seconds))
}

/// Gives the token for later connections.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_set_token(client: Option<&EmberlineClient>, token: EmberlineText) -> EmberlineResult {
    guarded(|| {
        let client = non_null("client", client)?;
        client.handle.set_token(token.read("token")?);
        Ok(())
    })
}

/// Waits until the daemon has acknowledged every event sent so far.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_flush(client: Option<&EmberlineClient>, timeout_milliseconds: u32) -> EmberlineResult {
    let timeout = Duration::from_millis(timeout_milliseconds.into());
    guarded(|| non_null("client", client)?.handle.flush(timeout))
}

/// Takes the oldest refusal. Returns false if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_next_refusal(
    client: Option<&EmberlineClient>,
    refusal: Option<&mut MaybeUninit<EmberlineRefusal>>,
) -> bool {
    take_next(client, refusal, |client| &client.refusals, Handle::take_refusals, EmberlineRefusal::lend)
}

/// Takes the oldest item of feedback, without waiting. Returns false if there is none. The latest 65,536 are kept.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_next_feedback(
    client: Option<&EmberlineClient>,
    feedback: Option<&mut MaybeUninit<EmberlineFeedback>>,
) -> bool {
    take_next(client, feedback, |client| &client.feedback, Handle::take_feedback, EmberlineFeedback::lend)
}

/// Returns how many items of feedback never came, or were left untaken for too long. It is 0 for a null client.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_feedback_lost(client: Option<&EmberlineClient>) -> u64 {
    client.map_or(0, |client| client.handle.status().feedback_lost)
}

/// Says how a client is doing.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_status(
    client: Option<&EmberlineClient>,
    status: Option<&mut MaybeUninit<EmberlineStatus>>,
) -> EmberlineResult {
    guarded(|| {
        let client = non_null("client", client)?;
        let status = non_null("status", status)?;
        status.write(client.handle.status().into());
        Ok(())
    })
}
