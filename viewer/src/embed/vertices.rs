//! A stage's effects as triangles, for a host with a renderer of its own.

use emberline_proto::{AssetHash, v1};
use glam::{DVec3, Quat};

use super::fetches::Fetches;
use super::follower::{Follower, News};
use super::{Options, Shot};
use crate::subscription::report_missing;
use crate::{Asset, Error, Expanded, Expansion};

/// Turns a stage into vertices and draws for each of a host's frames. It touches no GPU.
#[derive(Debug)]
pub struct Vertices {
    follower: Follower,
    expansion: Expansion,
    fetches: Fetches,
    arrived: Vec<(AssetHash, Result<Asset, String>)>,
    sounds: Vec<v1::Cue>,
}

impl Vertices {
    /// Starts to follow the stage at `url`.
    pub fn connect(url: &str, options: Options) -> Result<Self, Error> {
        let (expansion, fetches, arrived, sounds) = Default::default();
        Ok(Self { follower: Follower::connect(url, options)?, expansion, fetches, arrived, sounds })
    }

    /// One frame, for a picture that is `aspect` times as wide as it is high. Leave out any draw whose texture has not come.
    pub fn expand(&mut self, shot: Shot, aspect: f32) -> Result<Expanded<'_>, Error> {
        let Self { follower, expansion, fetches, arrived, sounds } = self;
        // This is of the frame before, which the host has finished with.
        follower.report(expansion.counters(), |replica| v1::Report {
            violations: expansion.take_violations(),
            ..report_missing(replica, |hash| fetches.has_come(hash))
        });
        let (moment, scene) = follower.advance(shot, aspect, |news| match news {
            News::Connected => fetches.forget_failures(),
            News::Asset((hash, asset)) => {
                fetches.answered(hash, asset.is_ok());
                arrived.push((hash, asset));
            }
        })?;
        let subscription = &mut follower.subscription;
        let (room, replica) = (subscription.request_room().saturating_sub(arrived.len()), subscription.replica());
        let wanted = fetches.ask(|| replica.sources().flat_map(|source| source.look().textures()), room);
        *sounds = replica.take_cues().collect();
        wanted.into_iter().for_each(|hash| subscription.request(hash));
        expansion.expand(subscription.replica(), moment, &scene, aspect)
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

    /// Why nothing new is showing, for people; `None` while all is well.
    pub fn trouble(&self) -> Option<&str> {
        self.follower.trouble()
    }

    /// The sounds that came due in the last frame.
    pub fn sounds(&self) -> &[v1::Cue] {
        &self.sounds
    }
}
