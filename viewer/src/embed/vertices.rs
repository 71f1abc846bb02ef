//! A stage's effects as triangles, for a host with a renderer of its own.

use std::collections::HashSet;

use emberline_proto::AssetHash;
use glam::{DVec3, Quat};

use super::follower::{Follower, News};
use super::{Options, Shot};
use crate::{Asset, Error, Expanded, Expansion};

/// Past this many, the assets that the view no longer uses are forgotten.
const KNOWN_MAX: usize = 1 << 14;

/// Turns a stage into vertices and draws for each of a host's frames. It touches no GPU.
#[derive(Debug)]
pub struct Vertices {
    follower: Follower,
    expansion: Expansion,
    /// What has been asked for, whether or not it has come.
    known: HashSet<AssetHash>,
    arrived: Vec<(AssetHash, Result<Asset, String>)>,
    sounds: Vec<emberline_proto::v1::Cue>,
}

impl Vertices {
    /// Starts to follow the stage at `url`.
    pub fn connect(url: &str, options: Options) -> Result<Self, Error> {
        let (expansion, known, arrived, sounds) = Default::default();
        Ok(Self { follower: Follower::connect(url, options)?, expansion, known, arrived, sounds })
    }

    /// One frame, for a picture that is `aspect` times as wide as it is high. Leave out any draw whose texture has not come.
    pub fn expand(&mut self, shot: Shot, aspect: f32) -> Result<Expanded<'_>, Error> {
        let Self { follower, expansion, known, arrived, sounds } = self;
        let (moment, scene) = follower.advance(shot, aspect, |news| {
            if let News::Asset(answer) = news {
                arrived.push(answer);
            }
        })?;
        let subscription = &mut follower.subscription;
        let (room, replica) = (subscription.request_room().saturating_sub(arrived.len()), subscription.replica());
        let used = || replica.sources().flat_map(|source| source.look().textures());
        if known.len() > KNOWN_MAX {
            *known = used().filter(|hash| known.contains(hash)).collect();
        }
        let wanted: Vec<_> = used().filter(|&hash| known.insert(hash)).take(room).collect();
        *sounds = replica.take_cues().collect();
        wanted.into_iter().for_each(|hash| subscription.request(hash));
        expansion.expand(subscription.replica(), moment, &scene, aspect)
    }

    /// The textures and models that have come since the last call, or why each is unusable. Each comes once, and no more are
    /// fetched while many wait to be taken.
    pub fn take_assets(&mut self) -> Vec<(AssetHash, Result<Asset, String>)> {
        std::mem::take(&mut self.arrived)
    }

    /// Says that the host has let an asset go, so that it comes again when it is next needed.
    pub fn forget_asset(&mut self, hash: AssetHash) {
        self.known.remove(&hash);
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
    pub fn sounds(&self) -> &[emberline_proto::v1::Cue] {
        &self.sounds
    }
}
