//! What `js/effects.js` and the page's `session.js` call.

use emberline_proto::v1;
use emberline_transport::check_name;
use emberline_viewer::embed::{Follower, LocalPlay, Shot};
use emberline_web::{Connection, Speakers};
use glam::{DQuat, DVec3, Quat, Vec4};
use wasm_bindgen::prelude::*;

use crate::scene::{Draws, Lights, Resources};
use crate::view::Eye;

#[wasm_bindgen]
extern "C" {
    /// What a frame has to tell the game.
    #[wasm_bindgen(typescript_type = "import('./js/news.js').News")]
    pub type News;

    #[wasm_bindgen(method, js_name = addCue)]
    fn add_cue(this: &News, sound: &str, position: &[f64], levels: &[f32], owner: u64);
    #[wasm_bindgen(method, js_name = addNotice)]
    fn add_notice(this: &News, name: &str, message: &str);
}

/// One view of one stage, over any number of sessions.
///
/// `session.js` calls the methods from `connect` to `lookedUp`, which are those of [`Connection`].
#[wasm_bindgen]
pub struct Viewer {
    follower: Follower,
    connection: Connection,
    resources: Resources,
    draws: Draws,
    lights: Lights,
}

#[wasm_bindgen]
impl Viewer {
    /// Makes a viewer with no session. `keep` is given each asset that is downloaded, and must not call back.
    #[wasm_bindgen(constructor)]
    pub fn new(
        stage: &str,
        token: &str,
        #[wasm_bindgen(unchecked_param_type = "(hash: Uint8Array, content: Uint8Array<ArrayBuffer>) => void")]
        keep: js_sys::Function,
        resources: Resources,
        draws: Draws,
        lights: Lights,
    ) -> Result<Viewer, JsError> {
        check_name("stage", stage).map_err(|fault| JsError::new(&fault))?;
        draws.describe_layouts();
        let follower = Follower::new(v1::SetView::default());
        Ok(Self { follower, connection: Connection::new(stage, token, keep), resources, draws, lights })
    }

    /// Sees the layers that have a bit in a mask, beside layer 0.
    #[wasm_bindgen(js_name = setLayers)]
    pub fn set_layers(&mut self, layers: u64) {
        self.follower.set_view(v1::SetView { layers, ..Default::default() });
    }

    /// Moves time on, and replaces the scene's meshes and lights. With no copy of the target, heat haze is left out.
    pub fn frame(&mut self, eye: Eye, game_time: Option<f64>, has_color_copy: bool) -> Result<(), JsError> {
        let shot = Shot { camera: eye.camera, game_time };
        let list = self.follower.draw_list(shot, &eye.host_view(has_color_copy))?;
        for change in list.changes {
            self.resources.apply(change);
        }
        self.draws.show(&list, &eye.camera);
        self.lights.show(list.lights, &eye.camera);
        Ok(())
    }

    /// Gives `news` the last frame's cues, and the notices that have not yet been given.
    #[wasm_bindgen(js_name = takeNews)]
    pub fn take_news(&mut self, news: &News) {
        for cue in self.follower.sounds() {
            let position = cue.position.map_or(DVec3::ZERO, Into::into);
            let levels = [cue.volume, cue.priority, cue.range, cue.seconds];
            news.add_cue(&cue.sound, &position.to_array(), &levels, cue.owner);
        }
        for notice in self.follower.take_notices() {
            news.add_notice(notice.name(), &notice.to_string());
        }
    }

    /// Has `speakers` carry out what the last frame asked of them. No sound is fetched while they cannot play.
    #[wasm_bindgen(js_name = playSounds)]
    pub fn play_sounds(&mut self, speakers: &Speakers) {
        for command in self.follower.take_sound_commands() {
            speakers.run(command);
        }
        self.follower.set_has_speakers(speakers.can_play());
    }

    /// Puts all that follows a hosted owner at a position and a quaternion.
    #[wasm_bindgen(js_name = setOwnerPose)]
    pub fn set_owner_pose(
        &mut self,
        owner: u64,
        #[wasm_bindgen(unchecked_param_type = "number[]")] position: &[f64],
        #[wasm_bindgen(unchecked_param_type = "number[]")] rotation: &[f32],
    ) {
        self.follower.set_owner_pose(owner, Some((DVec3::from_slice(position), Quat::from_slice(rotation))));
    }

    /// Lets an owner go back to the stream's pose.
    #[wasm_bindgen(js_name = clearOwnerPose)]
    pub fn clear_owner_pose(&mut self, owner: u64) {
        self.follower.set_owner_pose(owner, None);
    }

    /// Plays a preloaded effect from the next frame on. Returns why it did not start, if it did not.
    pub fn play(
        &mut self,
        effect: &str,
        key: u64,
        #[wasm_bindgen(unchecked_param_type = "number[]")] position: &[f64],
        #[wasm_bindgen(unchecked_param_type = "number[]")] rotation: &[f64],
        scale: f32,
        #[wasm_bindgen(unchecked_param_type = "number[]")] tint: &[f32],
    ) -> Option<String> {
        let play = LocalPlay {
            rotation: DQuat::from_slice(rotation),
            scale,
            tint: Vec4::from_slice(tint),
            ..LocalPlay::new(effect, key, DVec3::from_slice(position))
        };
        self.follower.play(play).err().map(|cause| cause.to_string())
    }

    /// Moves a local play. Returns false if there is none, or the pose is out of range.
    #[wasm_bindgen(js_name = movePlay)]
    pub fn move_play(
        &mut self,
        key: u64,
        #[wasm_bindgen(unchecked_param_type = "number[]")] position: &[f64],
        #[wasm_bindgen(unchecked_param_type = "number[]")] rotation: &[f64],
    ) -> bool {
        self.follower.move_play(key, DVec3::from_slice(position), DQuat::from_slice(rotation))
    }

    /// The reason why nothing new is showing, in words for people, if there is one.
    #[wasm_bindgen(getter)]
    pub fn trouble(&self) -> Option<String> {
        self.follower.trouble().map(Into::into)
    }

    /// Whether the stream has come, with its assets.
    #[wasm_bindgen(getter, js_name = isReady)]
    pub fn is_ready(&self) -> bool {
        self.follower.is_ready()
    }

    /// Starts a session.
    pub fn connect(&mut self) {
        self.connection.connect();
    }

    /// Ends the session, and makes `cause` the trouble.
    pub fn disconnect(&mut self, cause: &str) {
        self.connection.disconnect();
        self.follower.disconnected(cause);
    }

    /// Handles a stream's next bytes.
    pub fn receive(&mut self, stream: u32, bytes: &[u8]) -> Result<(), js_sys::Error> {
        self.connection.receive(stream, bytes, &mut self.follower)
    }

    /// Handles the end of a one-way stream.
    pub fn end(&mut self, stream: u32, finished: bool) -> Result<(), js_sys::Error> {
        self.connection.end(stream, finished, &mut self.follower)
    }

    /// Takes the bytes to write to the control stream.
    #[wasm_bindgen(js_name = takeOutgoing)]
    pub fn take_outgoing(&mut self) -> Vec<u8> {
        // Variants are kept only in memory, since one site's cache would have to keep those of many daemons apart.
        self.follower.take_new_variants();
        self.connection.take_outgoing(self.follower.take_messages())
    }

    /// Takes the hashes of the assets to look for in the cache.
    #[wasm_bindgen(js_name = takeLookups)]
    pub fn take_lookups(&mut self) -> Vec<js_sys::Uint8Array> {
        self.connection.take_lookups()
    }

    /// Answers a lookup, with no content if the cache had none.
    #[wasm_bindgen(js_name = lookedUp)]
    pub fn looked_up(&mut self, hash: &[u8], content: Option<Vec<u8>>) -> Result<(), js_sys::Error> {
        self.connection.looked_up(hash, content.as_deref(), &mut self.follower)
    }
}
