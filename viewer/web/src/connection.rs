//! Joins the sessions that `session.js` runs, one after another, to whatever plays their stream.

use emberline_proto::AssetHash;
use emberline_proto::v1::{self, client_message::Kind, goodbye::Reason};
use emberline_transport::Error;
use emberline_viewer::Update;
use emberline_viewer::embed::Follower;

use crate::session::{Event, Session};

/// The name of a JavaScript error after which `reconnect.js` opens no new session.
const FINAL_ERROR_NAME: &str = "FinalError";

/// What plays a stream: the page's player, or the follower of a package.
pub trait Receiver {
    /// Starts afresh, with the daemon's answer to a hello.
    fn connected(&mut self, welcome: &v1::Welcome);
    /// Takes a stream, frame, timeline or asset. No new session would mend an error.
    fn receive(&mut self, update: Update) -> Result<(), emberline_viewer::Error>;
}

impl Receiver for Follower {
    fn connected(&mut self, welcome: &v1::Welcome) {
        Follower::connected(self, welcome);
    }

    fn receive(&mut self, update: Update) -> Result<(), emberline_viewer::Error> {
        Follower::receive(self, update)
    }
}

/// A viewer's end of its sessions with one stage.
///
/// A method that takes a session's bytes fails when the session is over. The error is named `FinalError` if no new
/// session would end otherwise.
#[derive(Debug)]
pub struct Connection {
    stage: String,
    token: String,
    session: Session,
    /// The function that stores a downloaded asset in the cache. It must not call back.
    keep: js_sys::Function,
    /// The bytes of all the assets that have been downloaded, and not found in the cache.
    asset_bytes: u64,
}

impl Connection {
    /// Makes a connection with no session. `keep` is given the hash and the content of each asset that is downloaded.
    pub fn new(stage: &str, token: &str, keep: js_sys::Function) -> Self {
        Self { stage: stage.into(), token: token.into(), session: Session::default(), keep, asset_bytes: 0 }
    }

    /// The bytes of all the assets that have been downloaded, and not found in the cache.
    pub fn asset_bytes(&self) -> u64 {
        self.asset_bytes
    }

    /// Starts a session. Its hello is the first thing that [`Self::take_outgoing`] gives.
    pub fn connect(&mut self) {
        self.session = Session::new(&self.stage, &self.token);
    }

    /// Ends the session.
    pub fn disconnect(&mut self) {
        self.session = Session::default();
    }

    /// Handles the next bytes of the control stream, which is number 0, or of a one-way stream.
    pub fn receive(&mut self, stream: u32, bytes: &[u8], receiver: &mut impl Receiver) -> Result<(), js_sys::Error> {
        let mut events = Vec::new();
        let outcome = self.session.receive(stream, bytes, &mut events);
        // What came before an error is handled before it.
        self.handle_events(events, receiver)?;
        outcome.map_err(session_error)
    }

    /// Handles the end of a one-way stream, which the daemon has either `finished` or reset.
    pub fn end(&mut self, stream: u32, finished: bool, receiver: &mut impl Receiver) -> Result<(), js_sys::Error> {
        let mut events = Vec::new();
        let outcome = self.session.end(stream, finished, &mut events);
        self.handle_events(events, receiver)?;
        outcome.map_err(session_error)
    }

    /// Queues the receiver's messages, and takes the bytes to write to the control stream.
    pub fn take_outgoing(&mut self, messages: Vec<Kind>) -> Vec<u8> {
        for message in messages {
            self.session.send(message);
        }
        self.session.take_outgoing()
    }

    /// Takes the hashes of the assets to look for in the cache.
    pub fn take_lookups(&mut self) -> Vec<js_sys::Uint8Array> {
        self.session.take_lookups().into_iter().map(|hash| hash.to_bytes()[..].into()).collect()
    }

    /// Answers a lookup, with no content if the cache had none.
    pub fn looked_up(
        &mut self,
        hash: &[u8],
        content: Option<&[u8]>,
        receiver: &mut impl Receiver,
    ) -> Result<(), js_sys::Error> {
        let Some(hash) = AssetHash::from_bytes(hash) else { return Ok(()) };
        let event = self.session.looked_up(hash, content);
        self.handle_events(event, receiver)
    }

    fn handle_events(
        &mut self,
        events: impl IntoIterator<Item = Event>,
        receiver: &mut impl Receiver,
    ) -> Result<(), js_sys::Error> {
        for event in events {
            match event {
                Event::Welcome(welcome) => receiver.connected(&welcome),
                Event::Update(update) => receiver.receive(update).map_err(final_error)?,
                Event::Download(hash, content) => self.keep_asset(hash, &content)?,
            }
        }
        Ok(())
    }

    fn keep_asset(&mut self, hash: AssetHash, content: &[u8]) -> Result<(), js_sys::Error> {
        self.asset_bytes += content.len() as u64;
        let hash = js_sys::Uint8Array::from(&hash.to_bytes()[..]);
        self.keep.call2(&wasm_bindgen::JsValue::NULL, &hash, &js_sys::Uint8Array::from(content))?;
        Ok(())
    }
}

/// The JavaScript error for a fault that no new session would mend.
fn final_error(cause: impl std::fmt::Display) -> js_sys::Error {
    let error = js_sys::Error::new(&cause.to_string());
    error.set_name(FINAL_ERROR_NAME);
    error
}

/// The JavaScript error for the end of a session.
fn session_error(cause: Error) -> js_sys::Error {
    // A viewer whose stage has closed waits for the next of that name.
    let is_stage_closed = matches!(cause, Error::Goodbye { reason: Reason::StageClosed, .. });
    if cause.is_transient() || is_stage_closed { js_sys::Error::new(&cause.to_string()) } else { final_error(cause) }
}
