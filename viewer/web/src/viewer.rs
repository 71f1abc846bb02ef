//! What the page's scripts call.

use emberline_proto::AssetHash;
use emberline_proto::v1::goodbye::Reason;
use emberline_transport::Error;
use emberline_viewer::{Console, Input, Player, Summary};
use wasm_bindgen::prelude::*;

use crate::screen::Screen;
use crate::{Backend, Event, Options, Session};

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
    // It fails only if there is a logger already.
    let _ = console_log::init_with_level(log::Level::Info);
}

/// The options in a page's link.
#[wasm_bindgen]
pub struct Link(Options);

#[wasm_bindgen]
impl Link {
    /// Reads `location.search`.
    #[wasm_bindgen(constructor)]
    pub fn new(query: &str) -> Result<Link, JsError> {
        Options::parse(query).map(Self).map_err(|fault| JsError::new(&fault))
    }

    /// A stage's name, or a recording's.
    #[wasm_bindgen(getter)]
    pub fn stage(&self) -> String {
        self.0.stage.clone()
    }

    /// Those to try, in order.
    #[wasm_bindgen(getter, unchecked_return_type = "Backend[]")]
    pub fn backends(&self) -> Vec<Backend> {
        self.0.backends.clone()
    }
}

/// One view of one stage, over any number of sessions and screens.
///
/// A method that takes a session's bytes throws when the session is over. The error is named `FinalError` if no new
/// session would end otherwise.
#[wasm_bindgen]
pub struct Viewer {
    options: Options,
    console: Console,
    screen: Screen,
    session: Session,
    keep: js_sys::Function,
    asset_bytes: u64,
}

fn thrown(error: impl std::fmt::Display, is_final: bool) -> js_sys::Error {
    let thrown = js_sys::Error::new(&error.to_string());
    if is_final {
        thrown.set_name("FinalError");
    }
    thrown
}

#[wasm_bindgen]
impl Viewer {
    /// `keep` is given each asset that is downloaded, and must not call back.
    #[wasm_bindgen(constructor)]
    pub fn new(
        link: &Link,
        screen: Screen,
        #[wasm_bindgen(unchecked_param_type = "(hash: Uint8Array, content: Uint8Array<ArrayBuffer>) => void")]
        keep: js_sys::Function,
    ) -> Viewer {
        let console = Console::new(Player::new(&screen.gpu, screen.format(), link.0.settings.clone()));
        Self { options: link.0.clone(), console, screen, session: Session::default(), keep, asset_bytes: 0 }
    }

    /// Goes on with another screen, as after a loss.
    pub fn restart(&mut self, screen: Screen) {
        self.console.player_mut().restart(&screen.gpu, screen.format());
        self.screen = screen;
    }

    /// Whether the screen must be replaced. It does not know of a lost WebGL2 context.
    #[wasm_bindgen(getter, js_name = isLost)]
    pub fn is_lost(&self) -> bool {
        self.screen.is_lost()
    }

    /// Moves time on, and draws a picture of this size with `scale` pixels to a point.
    pub fn frame(&mut self, width: u32, height: u32, scale: f32) -> Result<(), JsError> {
        Ok(self.screen.show(&mut self.console, [width, height], scale)?)
    }

    /// Starts a session, whose hello is the first to be taken.
    pub fn connect(&mut self) {
        self.session = Session::new(&self.options.stage, &self.options.token);
    }

    /// Ends the session. `cause` shows over the last picture.
    pub fn disconnect(&mut self, cause: &str) {
        self.session = Session::default();
        self.console.player_mut().disconnected(cause);
    }

    /// Takes the next bytes of the control stream, which is number 0, or of a one-way stream.
    pub fn receive(&mut self, stream: u32, bytes: &[u8]) -> Result<(), js_sys::Error> {
        self.read(|session, events| session.receive(stream, bytes, events))
    }

    /// Says that a one-way stream has ended: `finished` by the daemon, or else reset.
    pub fn end(&mut self, stream: u32, finished: bool) -> Result<(), js_sys::Error> {
        self.read(|session, events| session.end(stream, finished, events))
    }

    /// The bytes to write to the control stream. While they are not taken, only the latest camera waits.
    #[wasm_bindgen(js_name = takeOutgoing)]
    pub fn take_outgoing(&mut self) -> Vec<u8> {
        self.console.player_mut().take_messages().into_iter().for_each(|message| self.session.send(message));
        self.session.take_outgoing()
    }

    /// The hashes of the assets to look for in the cache.
    #[wasm_bindgen(js_name = takeLookups)]
    pub fn take_lookups(&mut self) -> Vec<js_sys::Uint8Array> {
        self.session.take_lookups().into_iter().map(|hash| hash.to_bytes()[..].into()).collect()
    }

    /// Answers a lookup, with no content if the cache had none.
    #[wasm_bindgen(js_name = lookedUp)]
    pub fn looked_up(&mut self, hash: &[u8], content: Option<Vec<u8>>) -> Result<(), js_sys::Error> {
        self.read(|session, events| {
            events.extend(AssetHash::from_bytes(hash).and_then(|hash| session.looked_up(hash, content.as_deref())));
            Ok(())
        })
    }

    /// Why nothing new is showing, for people.
    #[wasm_bindgen(getter)]
    pub fn trouble(&self) -> Option<String> {
        self.console.player().trouble().map(Into::into)
    }

    /// Whether the moment that was asked for has come, with its assets.
    #[wasm_bindgen(getter, js_name = isReady)]
    pub fn is_ready(&self) -> bool {
        self.console.player().is_ready()
    }

    /// What `emberline view --json` prints.
    pub fn summary(&mut self) -> Result<String, JsError> {
        Ok(serde_json::to_string(&Summary { asset_bytes: self.asset_bytes, ..self.console.player_mut().summary() })?)
    }

    /// Returns false for a key that means nothing here.
    pub fn key(&mut self, key: &str, code: &str, down: bool) -> bool {
        self.console.input(Input::Key { key, code, down })
    }

    /// A button or a finger went down, at a pixel of the picture.
    pub fn press(&mut self, x: f32, y: f32, primary: bool) {
        self.console.input(Input::Press { at: [x, y], primary });
    }

    /// It moved.
    #[wasm_bindgen(js_name = moveTo)]
    pub fn move_to(&mut self, x: f32, y: f32) {
        self.console.input(Input::Move { at: [x, y] });
    }

    /// It came up.
    pub fn release(&mut self) {
        self.console.input(Input::Release);
    }

    /// Notches of a wheel; positive is nearer.
    pub fn zoom(&mut self, notches: f32) {
        self.console.input(Input::Zoom(notches));
    }

    /// Two fingers moved together, by so many pixels.
    pub fn pan(&mut self, right: f32, down: f32) {
        self.console.input(Input::Pan { by: [right, down] });
    }

    /// No key or button is held any more.
    pub fn blur(&mut self) {
        self.console.input(Input::Blur);
    }
}

impl Viewer {
    /// Acts on all that `reading` comes to, and then on its error.
    fn read(
        &mut self,
        reading: impl FnOnce(&mut Session, &mut Vec<Event>) -> Result<(), Error>,
    ) -> Result<(), js_sys::Error> {
        let mut events = Vec::new();
        let outcome = reading(&mut self.session, &mut events);
        for event in events {
            match event {
                Event::Welcome(welcome) => self.console.player_mut().connected(&welcome),
                Event::Update(update) => {
                    self.console.player_mut().receive(update).map_err(|error| thrown(error, true))?
                }
                Event::Download(hash, content) => {
                    self.asset_bytes += content.len() as u64;
                    let [hash, content] = [hash.to_bytes(), content].map(|bytes| js_sys::Uint8Array::from(&bytes[..]));
                    self.keep.call2(&JsValue::NULL, &hash, &content)?;
                }
            }
        }
        // A page whose stage has closed waits for the next of that name.
        let is_final =
            |error: &Error| !error.is_passing() && !matches!(error, Error::Goodbye { reason: Reason::StageClosed, .. });
        outcome.map_err(|error| thrown(&error, is_final(&error)))
    }
}
