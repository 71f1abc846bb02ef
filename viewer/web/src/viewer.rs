//! What the page's scripts call.

use emberline_proto::v1;
use emberline_viewer::{Console, Error, Input, Player, Summary, Update, Variant};
use wasm_bindgen::prelude::*;

use crate::connection::{Connection, Receiver};
use crate::options::{Backend, Options};
use crate::screen::Screen;
use crate::speakers::Speakers;

/// The options in a page's link.
#[wasm_bindgen]
pub struct Link {
    options: Options,
}

#[wasm_bindgen]
impl Link {
    /// Reads a query such as `location.search`, and throws if an option is wrong.
    #[wasm_bindgen(constructor)]
    pub fn new(query: &str) -> Result<Link, JsError> {
        let options = Options::parse(query).map_err(|fault| JsError::new(&fault))?;
        Ok(Self { options })
    }

    /// The name of the stage or the recording to view.
    #[wasm_bindgen(getter)]
    pub fn stage(&self) -> String {
        self.options.stage.clone()
    }

    /// The token, or an empty string for none.
    #[wasm_bindgen(getter)]
    pub fn token(&self) -> String {
        self.options.token.clone()
    }

    /// The only transport to try, if the link forces one.
    #[wasm_bindgen(getter, unchecked_return_type = "'quic' | 'websocket' | undefined")]
    pub fn transport(&self) -> Option<String> {
        self.options.transport.map(Into::into)
    }

    /// The graphics interfaces to try, in order.
    #[wasm_bindgen(getter, unchecked_return_type = "Backend[]")]
    pub fn backends(&self) -> Vec<Backend> {
        self.options.backends.clone()
    }
}

/// One view of one stage, over any number of sessions and screens.
///
/// `session.js` calls the methods from `connect` to `lookedUp`, which are those of [`Connection`].
#[wasm_bindgen]
pub struct Viewer {
    console: Console,
    screen: Screen,
    connection: Connection,
}

#[wasm_bindgen]
impl Viewer {
    /// Makes a viewer with no session. `keep` is given each asset that is downloaded, and must not call back.
    #[wasm_bindgen(constructor)]
    pub fn new(
        link: &Link,
        screen: Screen,
        #[wasm_bindgen(unchecked_param_type = "(hash: Uint8Array, content: Uint8Array<ArrayBuffer>) => void")]
        keep: js_sys::Function,
    ) -> Viewer {
        let options = &link.options;
        let console = Console::new(Player::new(&screen.gpu, screen.format(), options.settings.clone()));
        Self { console, screen, connection: Connection::new(&options.stage, &options.token, keep) }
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
        self.screen.show(&mut self.console, [width, height], scale)?;
        Ok(())
    }

    /// Has `speakers` carry out what the last frame asked of them. No sound is fetched while they cannot play.
    #[wasm_bindgen(js_name = playSounds)]
    pub fn play_sounds(&mut self, speakers: &Speakers) {
        let player = self.console.player_mut();
        for command in player.take_sound_commands() {
            speakers.run(command);
        }
        player.set_has_speakers(speakers.can_play());
    }

    /// Starts a session. Its hello is the first thing that `takeOutgoing` gives.
    pub fn connect(&mut self) {
        self.connection.connect();
    }

    /// Ends the session, and shows `cause` over the last picture.
    pub fn disconnect(&mut self, cause: &str) {
        self.connection.disconnect();
        self.console.player_mut().disconnected(cause);
    }

    /// Handles the next bytes of the control stream, which is number 0, or of a one-way stream.
    pub fn receive(&mut self, stream: u32, bytes: &[u8]) -> Result<(), js_sys::Error> {
        self.connection.receive(stream, bytes, self.console.player_mut())
    }

    /// Handles the end of a one-way stream, which the daemon has either `finished` or reset.
    pub fn end(&mut self, stream: u32, finished: bool) -> Result<(), js_sys::Error> {
        self.connection.end(stream, finished, self.console.player_mut())
    }

    /// Takes the bytes to write to the control stream. While they are not taken, only the latest camera waits.
    #[wasm_bindgen(js_name = takeOutgoing)]
    pub fn take_outgoing(&mut self) -> Vec<u8> {
        self.connection.take_outgoing(self.console.player_mut().take_messages())
    }

    /// Takes the hashes of the assets to look for in the cache.
    #[wasm_bindgen(js_name = takeLookups)]
    pub fn take_lookups(&mut self) -> Vec<js_sys::Uint8Array> {
        self.connection.take_lookups()
    }

    /// Answers a lookup, with no content if the cache had none.
    #[wasm_bindgen(js_name = lookedUp)]
    pub fn looked_up(&mut self, hash: &[u8], content: Option<Vec<u8>>) -> Result<(), js_sys::Error> {
        self.connection.looked_up(hash, content.as_deref(), self.console.player_mut())
    }

    /// Takes the file of a variant that the cache had, and returns false if it is damaged.
    #[wasm_bindgen(js_name = addCachedVariant)]
    pub fn add_cached_variant(&mut self, file: &[u8]) -> bool {
        let Ok(variant) = Variant::from_file(file) else { return false };
        self.console.player_mut().add_cached_variant(variant);
        true
    }

    /// Takes the files of the variants that have been downloaded since the last call. Each begins with its checksum.
    #[wasm_bindgen(js_name = takeNewVariants, unchecked_return_type = "Uint8Array<ArrayBuffer>[]")]
    pub fn take_new_variants(&mut self) -> Vec<js_sys::Uint8Array> {
        self.console.player_mut().take_new_variants().iter().map(|variant| variant.to_file()[..].into()).collect()
    }

    /// The reason why nothing new is showing, in words for people, if there is one.
    #[wasm_bindgen(getter)]
    pub fn trouble(&self) -> Option<String> {
        self.console.player().trouble().map(Into::into)
    }

    /// Whether the moment that was asked for has come, with its assets.
    #[wasm_bindgen(getter, js_name = isReady)]
    pub fn is_ready(&self) -> bool {
        self.console.player().is_ready()
    }

    /// The viewer's counters, as the JSON that `emberline view --json` prints.
    pub fn summary(&mut self) -> Result<String, JsError> {
        let summary = Summary { asset_bytes: self.connection.asset_bytes(), ..self.console.player_mut().summary() };
        Ok(serde_json::to_string(&summary)?)
    }

    /// Handles a key that went down or came up. Returns false for a key that means nothing here.
    pub fn key(&mut self, key: &str, code: &str, down: bool) -> bool {
        self.console.input(Input::Key { key, code, down })
    }

    /// Handles a button or a finger that went down at a pixel of the picture.
    pub fn press(&mut self, x: f32, y: f32, primary: bool) {
        self.console.input(Input::Press { at: [x, y], primary });
    }

    /// Handles a move of the pointer that is down, to a pixel of the picture.
    #[wasm_bindgen(js_name = moveTo)]
    pub fn move_to(&mut self, x: f32, y: f32) {
        self.console.input(Input::Move { at: [x, y] });
    }

    /// Handles the release of the button or finger that was down.
    pub fn release(&mut self) {
        self.console.input(Input::Release);
    }

    /// Zooms by some notches of a wheel. A positive number moves the camera nearer.
    pub fn zoom(&mut self, notches: f32) {
        self.console.input(Input::Zoom(notches));
    }

    /// Handles two fingers that moved together by so many pixels.
    pub fn pan(&mut self, right: f32, down: f32) {
        self.console.input(Input::Pan { by: [right, down] });
    }

    /// Lets go of every key and button, as when the page loses the focus.
    pub fn blur(&mut self) {
        self.console.input(Input::Blur);
    }
}

impl Receiver for Player {
    fn connected(&mut self, welcome: &v1::Welcome) {
        Player::connected(self, welcome);
    }

    fn receive(&mut self, update: Update) -> Result<(), Error> {
        Player::receive(self, update)
    }
}
