//! A stage's effects as triangles, for a host that has both a renderer and a connection of its own.

use std::sync::Arc;

use emberline_codec::{LocalPlay, LocalPlayError, Replica, Variant};
use emberline_proto::v1::{self, client_message};
use emberline_proto::{AssetHash, limits};
use glam::{DQuat, DVec3, Quat};

use super::draw_list::{DrawList, DrawListBuilder, HostView};
use super::fetches::Fetches;
use super::hearing::Hearing;
use super::options::Shot;
use super::viewing::{FrameInputs, Viewing};
use crate::assets::{Asset, report_missing};
use crate::error::Error;
use crate::net::Update;
use crate::notice::{Notice, Notices, Subject};
use crate::playback::AssetAnswer;
use crate::scene::sources::model_name;
use crate::scene::{Expanded, Expansion};
use crate::sound::SoundCommand;

/// Preloaded assets are fetched this many at a time, so that one which a source needs never waits behind more.
const PRELOADS_AT_ONCE: usize = 4;

/// Follows a stage, and makes triangles of it for each of a host's frames. It has no socket, thread or GPU: updates go
/// in, and messages come out. [`Vertices`](super::Vertices) is this with a connection.
///
/// A host makes all its frames with [`Self::draw_list`], or all with [`Self::expand`] and [`Self::take_assets`].
#[derive(Debug)]
pub struct Follower {
    pub(super) viewing: Viewing,
    expansion: Expansion,
    builder: DrawListBuilder,
    fetches: Fetches,
    hearing: Hearing,
    notices: Notices,
    /// The answers to requests for assets that have not yet been taken.
    arrived: Vec<(AssetHash, Result<Asset, String>)>,
    /// Whether the stream had begun by the last frame, and all the assets that it needed had been answered.
    has_all_answers: bool,
}

/// The connection's side.
impl Follower {
    /// Makes a follower with no connection yet. `view` has the layers, range, light and fog; each frame has the camera.
    pub fn new(view: v1::SetView) -> Self {
        Self {
            viewing: Viewing::new(view),
            expansion: Expansion::default(),
            builder: DrawListBuilder::default(),
            fetches: Fetches::default(),
            hearing: Hearing::default(),
            notices: Notices::default(),
            arrived: Vec::new(),
            has_all_answers: false,
        }
    }

    /// Says that a connection has been welcomed. The view and unanswered requests are sent afresh.
    pub fn connected(&mut self, welcome: &v1::Welcome) {
        self.viewing.subscription.connected(welcome);
        self.fetches.forget_failures();
        self.hearing.forget_failures();
    }

    /// Takes something that has arrived. Updates of a view's replaced stream must be left out.
    pub fn receive(&mut self, update: Update) -> Result<(), Error> {
        let answer = self.viewing.subscription.receive(update)?;
        if let Some(AssetAnswer { hash, asset }) = answer.and_then(|answer| self.hearing.claim(answer)) {
            self.fetches.note_answer(hash, asset.is_ok());
            self.arrived.push((hash, asset));
        }
        Ok(())
    }

    /// Says that there is no connection, and why. Frames go on showing the last moment.
    pub fn disconnected(&mut self, cause: &str) {
        self.viewing.subscription.disconnected(cause);
    }

    /// The messages that the daemon has yet to be sent, in order. Each frame may add some.
    pub fn take_messages(&mut self) -> Vec<client_message::Kind> {
        self.viewing.take_messages()
    }

    /// Takes a variant that a cache had. To save its download, this must come before the next messages are taken.
    pub fn add_cached_variant(&mut self, variant: Variant) {
        self.viewing.subscription.add_cached_variant(variant);
    }

    /// The whole variants that have been downloaded since the last call, for a cache.
    pub fn take_new_variants(&mut self) -> Vec<Arc<Variant>> {
        self.viewing.subscription.take_new_variants()
    }
}

/// Frames.
impl Follower {
    /// One frame that is ready to draw, with the textures and the shaders that it needs.
    pub fn draw_list(&mut self, shot: Shot, host: &HostView) -> Result<DrawList<'_>, Error> {
        let inputs = self.advance(shot, host.aspect)?;
        self.draw_list_of(&inputs, host)
    }

    /// One frame for a host's own shaders, in a picture that is `aspect` times as wide as it is high. Leave out any draw
    /// whose texture has not come.
    pub fn expand(&mut self, shot: Shot, aspect: f32) -> Result<Expanded<'_>, Error> {
        let inputs = self.advance(shot, aspect)?;
        self.expansion_of(&inputs, aspect)
    }

    /// Does all of a frame that makes messages, so that they can be sent before the host borrows the frame.
    pub(super) fn advance(&mut self, shot: Shot, aspect: f32) -> Result<FrameInputs, Error> {
        // The report is of the frame before, for the same reason.
        self.viewing.report(self.expansion.counters(), |replica| v1::Report {
            violations: self.expansion.take_violations(),
            notices: self.notices.latest().to_vec(),
            ..report_missing(replica, |hash| self.fetches.has_arrived(hash))
        });
        let inputs = self.viewing.advance(shot, aspect)?;
        self.request_assets();
        self.hearing.advance(&mut self.viewing.subscription, &shot.camera);

        let replica = self.viewing.subscription.replica();
        self.notices.raise_variant_faults(replica);
        self.has_all_answers =
            replica.tick().is_some() && assets_in_use(replica).all(|hash| self.fetches.has_answer(hash));
        Ok(inputs)
    }

    pub(super) fn expansion_of(&mut self, inputs: &FrameInputs, aspect: f32) -> Result<Expanded<'_>, Error> {
        self.expansion.expand(self.viewing.subscription.replica(), inputs.moment, &inputs.scene, aspect)
    }

    pub(super) fn draw_list_of(&mut self, inputs: &FrameInputs, host: &HostView) -> Result<DrawList<'_>, Error> {
        let replica = self.viewing.subscription.replica();
        let usable = self.arrived.drain(..).filter_map(|(hash, asset)| {
            let asset = asset.inspect_err(|cause| raise_unusable(&mut self.notices, replica, hash, cause));
            Some((hash, asset.ok()?))
        });
        for freed in self.builder.begin_frame(usable, assets_in_use(replica).chain(replica.preloaded_assets())) {
            self.fetches.forget(freed);
        }
        self.builder.build(&mut self.expansion, replica, inputs, host, &mut self.notices)
    }

    /// Asks for the assets that the view uses and that the host has not been given, and then for preloaded ones.
    fn request_assets(&mut self) {
        let subscription = &mut self.viewing.subscription;
        // Answers that have not been taken count as unanswered, so that they cannot pile up.
        let room = subscription.request_room().saturating_sub(self.arrived.len());
        let replica = &*subscription.replica();
        let in_use = || assets_in_use(replica);
        let mut wanted = self.fetches.take_requests(in_use, room);
        if wanted.is_empty() && room == limits::ASSET_REQUESTS_MAX {
            wanted = self.fetches.take_requests(|| in_use().chain(replica.preloaded_assets()), PRELOADS_AT_ONCE);
        }
        subscription.request(wanted);
    }

    /// The textures and models that have come since the last call, or why each is unusable. Each comes once, though one that
    /// failed is tried again on each new connection. No more are fetched while many wait to be taken.
    pub fn take_assets(&mut self) -> Vec<(AssetHash, Result<Asset, String>)> {
        std::mem::take(&mut self.arrived)
    }

    /// Says that the host has let one of [`Self::take_assets`] go, so that it comes again when it is next needed.
    pub fn forget_asset(&mut self, hash: AssetHash) {
        self.fetches.forget(hash);
    }

    /// Says that the host has lost all its textures and programs, as with its graphics context. They come again.
    pub fn forget_resources(&mut self) {
        self.builder.forget_resources();
        self.fetches = Fetches::default();
        self.has_all_answers = false;
    }

    /// Whether the last frame was whole: the stream has begun, and all that it needs has been handed over or refused.
    pub fn is_ready(&self) -> bool {
        self.has_all_answers && self.arrived.is_empty()
    }
}

/// The game's side.
impl Follower {
    /// Replaces the view's layers, range, light and fog. Its number stays as it was.
    pub fn set_view(&mut self, view: v1::SetView) {
        self.viewing.view = v1::SetView { view: self.viewing.view.view, ..view };
    }

    /// Puts all that follows a hosted owner at the host's own position and rotation for it; `None` goes back to the stream's.
    pub fn set_owner_pose(&mut self, owner: u64, pose: Option<(DVec3, Quat)>) {
        self.expansion.set_owner_pose(owner, pose);
    }

    /// Plays a preloaded effect from the next frame on, without waiting for the daemon.
    ///
    /// If the game server then spawns the effect with the same key, the two are one play here. After an error that spawn
    /// shows as any other does, so a host may ignore it.
    pub fn play(&mut self, play: LocalPlay<'_>) -> Result<(), LocalPlayError> {
        self.viewing.subscription.replica().play_locally(&play)
    }

    /// Moves what [`Self::play`] has started with a key. Returns false if there is none, or the pose is out of range.
    pub fn move_play(&mut self, key: u64, position: DVec3, rotation: DQuat) -> bool {
        self.viewing.subscription.replica().move_local_play(key, position, rotation)
    }

    /// The degradations that have first occurred since the last call.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.notices.take()
    }

    /// Why nothing new is showing, for people; `None` while all is well.
    pub fn trouble(&self) -> Option<&str> {
        self.viewing.subscription.trouble()
    }

    /// The sounds that came due in the last frame.
    pub fn sounds(&self) -> &[v1::Cue] {
        &self.hearing.cues
    }

    /// Says whether the host calls [`Self::take_sound_commands`] after each frame. Until then no sound is fetched.
    pub fn set_has_speakers(&mut self, has_speakers: bool) {
        self.hearing.set_has_speakers(has_speakers);
    }

    /// The files of sounds, and when and how loudly to play each, in order.
    pub fn take_sound_commands(&mut self) -> Vec<SoundCommand> {
        self.hearing.take_commands()
    }
}

/// The textures and models that a replica's sources are drawn with. They may repeat.
fn assets_in_use(replica: &Replica) -> impl Iterator<Item = AssetHash> {
    let looks = replica.sources().map(|source| source.look());
    looks.filter(|look| !look.is_data_only()).flat_map(|look| look.textures())
}

/// Raises the notice that what uses an asset is not drawn.
fn raise_unusable(notices: &mut Notices, replica: &Replica, hash: AssetHash, cause: &str) {
    notices.raise(Subject::Asset(hash), || {
        let cause = cause.into();
        match replica.sources().find(|source| source.look().textures().any(|used| used == hash)) {
            Some(source) if source.look().has_model() && source.look().texture() == hash => {
                Notice::ModelLoadFailed { url: model_name(source).into(), cause }
            }
            user => {
                let first_owner = user.map_or(0, |source| source.header().owner);
                Notice::AssetUnusable { asset: hash.to_string(), cause, first_owner }
            }
        }
    });
}
