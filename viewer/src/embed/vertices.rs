//! A stage's effects as triangles, for a host with a renderer of its own.

use emberline_codec::{LocalPlay, LocalPlayError};
use emberline_proto::{AssetHash, limits, v1};
use glam::{DQuat, DVec3, Quat};

use super::fetches::Fetches;
use super::options::{Options, Shot};
use super::stage_client::{AssetEvent, FrameInputs, StageClient};
use crate::assets::{Asset, report_missing};
use crate::error::Error;
use crate::notice::{Notice, Notices};
use crate::playback::AssetAnswer;
use crate::scene::{Expanded, Expansion};

/// Preloaded assets are fetched this many at a time, so that one which a source needs never waits behind more.
const PRELOADS_AT_ONCE: usize = 4;

/// Makes vertices and draws of a stage for each of a host's frames. It touches no GPU. The [module's page](super) has an
/// example.
#[derive(Debug)]
pub struct Vertices {
    client: StageClient,
    expansion: Expansion,
    fetches: Fetches,
    notices: Notices,
    /// The answers to requests for assets that the host has not yet taken.
    arrived: Vec<(AssetHash, Result<Asset, String>)>,
    /// The sounds that came due in the last frame.
    sounds: Vec<v1::Cue>,
}

impl Vertices {
    /// Starts to follow the stage at `url`.
    pub fn connect(url: &str, options: Options) -> Result<Self, Error> {
        Ok(Self {
            client: StageClient::connect(url, options)?,
            expansion: Expansion::default(),
            fetches: Fetches::default(),
            notices: Notices::default(),
            arrived: Vec::new(),
            sounds: Vec::new(),
        })
    }

    /// One frame, for a picture that is `aspect` times as wide as it is high. Leave out any draw whose texture has not come.
    pub fn expand(&mut self, shot: Shot, aspect: f32) -> Result<Expanded<'_>, Error> {
        // The report is of the frame before, since the new one stays borrowed by the host.
        self.client.report(self.expansion.counters(), |replica| v1::Report {
            violations: self.expansion.take_violations(),
            notices: self.notices.latest().to_vec(),
            ..report_missing(replica, |hash| self.fetches.has_arrived(hash))
        });
        let FrameInputs { moment, scene } = self.client.advance(shot, aspect, |event| match event {
            AssetEvent::Connected => self.fetches.forget_failures(),
            AssetEvent::Answered(AssetAnswer { hash, asset }) => {
                self.fetches.note_answer(hash, asset.is_ok());
                self.arrived.push((hash, asset));
            }
        })?;
        self.request_assets();

        let replica = self.client.subscription.replica();
        self.sounds = replica.take_cues().collect();
        self.notices.raise_variant_faults(replica);
        self.expansion.expand(replica, moment, &scene, aspect)
    }

    /// Asks for the assets that the view uses and that the host has not been given, and then for preloaded ones.
    fn request_assets(&mut self) {
        let subscription = &mut self.client.subscription;
        // Answers that the host has not taken count as unanswered, so that they cannot pile up.
        let room = subscription.request_room().saturating_sub(self.arrived.len());
        let replica = subscription.replica();
        let in_use = || replica.sources().flat_map(|source| source.look().textures());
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

    /// Says that the host has let an asset go, so that it comes again when it is next needed.
    pub fn forget_asset(&mut self, hash: AssetHash) {
        self.fetches.forget(hash);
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
        self.client.subscription.replica().play_locally(&play)
    }

    /// Moves what [`Self::play`] has started with a key. Returns false if there is none, or the pose is out of range.
    pub fn move_play(&mut self, key: u64, position: DVec3, rotation: DQuat) -> bool {
        self.client.subscription.replica().move_local_play(key, position, rotation)
    }

    /// The degradations that have first occurred since the last call.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.notices.take()
    }

    /// Why nothing new is showing, for people; `None` while all is well.
    pub fn trouble(&self) -> Option<&str> {
        self.client.trouble()
    }

    /// The sounds that came due in the last frame.
    pub fn sounds(&self) -> &[v1::Cue] {
        &self.sounds
    }
}
