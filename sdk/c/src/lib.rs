//! The SDK's C interface. `include/emberline.h` is generated from this file.
//!
//! No struct that C allocates ever changes, so that a program keeps working with a later shared library.
#![expect(unsafe_code, reason = "it exports symbols, and reads C's strings")]

mod boundary;

use std::collections::VecDeque;
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use emberline_sdk::{Error, Event, EventLine, Handle, Move, Options, Refusal, Spawn};

pub use self::boundary::{EmberlineResult, EmberlineText};
use self::boundary::{code_of, given, guarded, last_error, lend_refusal};

/// A game server's connection to one stage.
pub struct EmberlineClient {
    handle: Handle,
    refusals: Mutex<VecDeque<Refusal>>,
}

/// Where an instance is.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct EmberlinePose {
    /// In the world or, for an attached instance, on its owner.
    pub position: [f64; 3],
    /// A quaternion, as x, y, z and w. All zeros leaves the rotation as it is.
    pub rotation: [f32; 4],
    /// It keeps this until it is next moved.
    pub velocity: [f32; 3],
}

/// A new instance. Zero is each field's default.
#[repr(C)]
pub struct EmberlineSpawn {
    /// A name in the daemon's library.
    pub effect: EmberlineText,
    /// Names it for later events, and has it restored after a restart; 0 is anonymous.
    pub id: u64,
    /// Where it starts.
    pub pose: EmberlinePose,
    /// From 1/64 to 64; 0 for 1.
    pub scale: f32,
    /// From 1 to 63; 0 for its owner's, or 0.
    pub layer: u32,
    /// The lowest is shed first; 0 for its owner's, or 0.
    pub priority: i32,
    /// The id of an instance that it follows; 0 for none.
    pub owner: u64,
    /// That owner's part; null for its root.
    pub part: EmberlineText,
}

/// An event that the daemon refused.
#[repr(C)]
pub struct EmberlineRefusal {
    /// The number that the event's call gave; 0 for one that restored the client's state.
    pub number: u64,
    /// A value of `Refusal.Reason` in the protocol.
    pub reason: i32,
    /// For people. It lasts until this thread takes another refusal.
    pub message: *const c_char,
}

/// How a client is doing. Counts are since it started.
#[repr(C)]
pub struct EmberlineStatus {
    /// Whether it has a connection now.
    pub connected: bool,
    /// Why it has none, once an attempt has failed.
    pub fault: EmberlineResult,
    /// Events that wait to be acknowledged.
    pub queued: u64,
    /// Events that will never show.
    pub dropped: u64,
    /// Events that the daemon refused.
    pub refused: u64,
    /// Times that it has sent its state again.
    pub restorations: u64,
    /// Events that it had no room to remember, and will not restore.
    pub forgotten: u64,
}

fn send(
    client: Option<&EmberlineClient>,
    number: Option<&mut MaybeUninit<u64>>,
    event: impl FnOnce() -> Result<Event, Error>,
) -> EmberlineResult {
    guarded(|| {
        let sent = given("client", client)?.handle.send(event()?)?;
        number.map(|number| number.write(sent));
        Ok(())
    })
}

/// Says why this thread's last failed call failed. It lasts until another fails.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_last_error() -> *const c_char {
    last_error()
}

/// Makes a client, which connects and reconnects in the background. Instance ids belong to `name`. Its instances stop once it
/// has been gone for `linger_seconds`, or with 0 never.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_start(
    url: EmberlineText,
    name: EmberlineText,
    linger_seconds: u32,
    client: Option<&mut MaybeUninit<*mut EmberlineClient>>,
) -> EmberlineResult {
    guarded(|| {
        let (client, named) =
            (given("client", client)?.write(std::ptr::null_mut()), Options::named(name.read("name")?));
        let options =
            if linger_seconds == 0 { named } else { named.linger(Duration::from_secs(linger_seconds.into())) };
        *client = Box::into_raw(Box::new(EmberlineClient {
            handle: Handle::start(url.read("url")?, options)?,
            refusals: Mutex::default(),
        }));
        Ok(())
    })
}

/// Closes and frees a client, which may be null. It first waits up to 2 s for its events to be acknowledged. No other thread may still be using it.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_close(client: Option<Box<EmberlineClient>>) {
    guarded(|| {
        drop(client);
        Ok(())
    });
}

/// Starts an instance. As in each call that sends, `number` gets the event's number unless it is null.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_spawn(
    client: Option<&EmberlineClient>,
    spawn: Option<&EmberlineSpawn>,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || {
        let &EmberlineSpawn { effect, id, pose, scale, layer, priority, owner, part } = given("spawn", spawn)?;
        let mut spawn = Spawn::new(effect.read("effect")?).id(id).position(pose.position).velocity(pose.velocity);
        spawn = if pose.rotation == [0.0; 4] { spawn } else { spawn.rotation(pose.rotation) };
        spawn = if scale == 0.0 { spawn } else { spawn.scale(scale) };
        spawn = if layer == 0 { spawn } else { spawn.layer(layer) };
        spawn = if priority == 0 { spawn } else { spawn.priority(priority) };
        Ok(if owner == 0 { spawn } else { spawn.attach(owner, if part.0.is_null() { "" } else { part.read("part")? }) }
            .into())
    })
}

/// Moves an instance. A teleport leaves no trail.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_move(
    client: Option<&EmberlineClient>,
    id: u64,
    pose: Option<&EmberlinePose>,
    teleport: bool,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || {
        let pose = given("pose", pose)?;
        let moved = Move::new(id).position(pose.position).velocity(pose.velocity);
        let moved = if pose.rotation == [0.0; 4] { moved } else { moved.rotation(pose.rotation) };
        Ok(if teleport { moved.teleport() } else { moved }.into())
    })
}

/// Changes a parameter of a playing instance.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_set_parameter(
    client: Option<&EmberlineClient>,
    id: u64,
    name: EmberlineText,
    value: f32,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::set_parameter(id, name.read("name")?, value)))
}

/// Ends an instance's births. Its particles finish.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_stop(
    client: Option<&EmberlineClient>,
    id: u64,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::stop(id)))
}

/// Removes an instance and its particles at once.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_kill(
    client: Option<&EmberlineClient>,
    id: u64,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::kill(id)))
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
    guarded(|| given("client", client)?.handle.set_game_time(seconds))
}

/// Gives the token for later connections.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_set_token(client: Option<&EmberlineClient>, token: EmberlineText) -> EmberlineResult {
    guarded(|| {
        given("client", client).and_then(|client| token.read("token").map(|token| client.handle.set_token(token)))
    })
}

/// Waits until the daemon has acknowledged every event sent so far.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_flush(client: Option<&EmberlineClient>, timeout_milliseconds: u32) -> EmberlineResult {
    guarded(|| given("client", client)?.handle.flush(Duration::from_millis(timeout_milliseconds.into())))
}

/// Takes the oldest refusal. Returns false if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_next_refusal(
    client: Option<&EmberlineClient>,
    refusal: Option<&mut MaybeUninit<EmberlineRefusal>>,
) -> bool {
    let mut is_taken = false;
    guarded(|| {
        let (client, refusal) = (given("client", client)?, given("refusal", refusal)?);
        let mut held = client.refusals.lock().unwrap_or_else(PoisonError::into_inner);
        if held.is_empty() {
            *held = client.handle.take_refusals().into();
        }
        let lent = |next: Refusal| EmberlineRefusal {
            number: next.sequence,
            reason: next.code(),
            message: lend_refusal(&next.message),
        };
        is_taken = held.pop_front().map(|next| refusal.write(lent(next))).is_some();
        Ok(())
    });
    is_taken
}

/// Says how a client is doing.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_status(
    client: Option<&EmberlineClient>,
    status: Option<&mut MaybeUninit<EmberlineStatus>>,
) -> EmberlineResult {
    guarded(|| {
        let emberline_sdk::Status { connected, fault, queued, dropped, refused, restorations, forgotten, .. } =
            given("client", client)?.handle.status();
        let fault = fault.as_ref().map_or(EmberlineResult::Ok, code_of);
        given("status", status)?.write(EmberlineStatus {
            connected,
            fault,
            queued: queued as u64,
            dropped,
            refused,
            restorations,
            forgotten,
        });
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_header_is_this_files() {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
        let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
        let header =
            cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs")).generate().unwrap();
        assert!(
            !header.write_to_file(folder.join("include/emberline.h")),
            "the header was out of date, and has been written again"
        );
    }
}
