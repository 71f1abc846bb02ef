//! A stage's effects as triangles, for a host with a renderer of its own.

use emberline_codec::{LocalPlay, LocalPlayError};
use emberline_proto::{AssetHash, v1};
use glam::{DQuat, DVec3, Quat};

use super::connection::Connection;
use super::draw_list::{DrawList, HostView};
use super::follower::Follower;
use super::options::{Options, Shot};
use super::viewing::FrameInputs;
use crate::assets::Asset;
use crate::error::Error;
use crate::net::LinkEvent;
use crate::notice::Notice;
use crate::scene::Expanded;
use crate::sound::SoundCommand;

/// Makes vertices and draws of a stage for each of a host's frames. It is a [`Follower`] with a connection, and touches no
/// GPU. The [module's page](super) has an example.
///
/// A host makes all its frames with [`Self::draw_list`], or all with [`Self::expand`] and [`Self::take_assets`].
#[derive(Debug)]
pub struct Vertices {
    connection: Connection,
    follower: Follower,
}

impl Vertices {
    /// Starts to follow the stage at `url`.
    pub fn connect(url: &str, options: Options) -> Result<Self, Error> {
        Ok(Self { connection: Connection::start(url, options.link)?, follower: Follower::new(options.view) })
    }

    /// Says goodbye, and waits until the connection's threads have ended. Dropping does the same, but does not wait.
    pub fn close(self) {
        self.connection.close();
    }

    /// One frame that is ready to draw, with the textures and the shaders that it needs.
    pub fn draw_list(&mut self, shot: Shot, host: &HostView) -> Result<DrawList<'_>, Error> {
        let inputs = self.advance(shot, host.aspect)?;
        self.follower.draw_list_of(&inputs, host)
    }

    /// One frame for a host's own shaders, in a picture that is `aspect` times as wide as it is high. Leave out any draw
    /// whose texture has not come.
    pub fn expand(&mut self, shot: Shot, aspect: f32) -> Result<Expanded<'_>, Error> {
        let inputs = self.advance(shot, aspect)?;
        self.follower.expansion_of(&inputs, aspect)
    }

    /// Takes what has arrived, moves time on, and sends the camera and any requests.
    fn advance(&mut self, shot: Shot, aspect: f32) -> Result<FrameInputs, Error> {
        while let Some(event) = self.connection.poll()? {
            match event {
                LinkEvent::Connected(welcome) => self.follower.connected(&welcome),
                LinkEvent::Update(update) => self.follower.receive(update)?,
                LinkEvent::Disconnected(cause) => self.follower.disconnected(&cause),
            }
        }
        let inputs = self.follower.advance(shot, aspect)?;
        self.connection.send(&mut self.follower.viewing);
        Ok(inputs)
    }

    /// Why nothing new is showing, for people; `None` while all is well.
    pub fn trouble(&self) -> Option<&str> {
        self.connection.trouble(&self.follower.viewing)
    }

    /// Whether the last frame was whole: the stream has begun, and all that it needs has been handed over or refused.
    pub fn is_ready(&self) -> bool {
        self.follower.is_ready()
    }

    /// The textures and models that have come since the last call, or why each is unusable. Each comes once, though one that
    /// failed is tried again on each new connection. No more are fetched while many wait to be taken.
    pub fn take_assets(&mut self) -> Vec<(AssetHash, Result<Asset, String>)> {
        self.follower.take_assets()
    }

    /// Says that the host has let one of [`Self::take_assets`] go, so that it comes again when it is next needed.
    pub fn forget_asset(&mut self, hash: AssetHash) {
        self.follower.forget_asset(hash);
    }

    /// Says that the host has lost all its textures and programs, as with its graphics context. They come again.
    pub fn forget_resources(&mut self) {
        self.follower.forget_resources();
    }

    /// Replaces the view's layers, range, light and fog. Its number stays as it was.
    pub fn set_view(&mut self, view: v1::SetView) {
        self.follower.set_view(view);
    }

    /// Puts all that follows a hosted owner at the host's own position and rotation for it; `None` goes back to the stream's.
    pub fn set_owner_pose(&mut self, owner: u64, pose: Option<(DVec3, Quat)>) {
        self.follower.set_owner_pose(owner, pose);
    }

    /// Plays a preloaded effect from the next frame on, without waiting for the daemon.
    ///
    /// If the game server then spawns the effect with the same key, the two are one play here. After an error that spawn
    /// shows as any other does, so a host may ignore it.
    pub fn play(&mut self, play: LocalPlay<'_>) -> Result<(), LocalPlayError> {
        self.follower.play(play)
    }

    /// Moves what [`Self::play`] has started with a key. Returns false if there is none, or the pose is out of range.
    pub fn move_play(&mut self, key: u64, position: DVec3, rotation: DQuat) -> bool {
        self.follower.move_play(key, position, rotation)
    }

    /// The degradations that have first occurred since the last call.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.follower.take_notices()
    }

    /// The sounds that came due in the last frame.
    pub fn sounds(&self) -> &[v1::Cue] {
        self.follower.sounds()
    }

    /// Says whether the host calls [`Self::take_sound_commands`] after each frame. Until then no sound is fetched.
    pub fn set_has_speakers(&mut self, has_speakers: bool) {
        self.follower.set_has_speakers(has_speakers);
    }

    /// The files of sounds, and when and how loudly to play each, in order.
    pub fn take_sound_commands(&mut self) -> Vec<SoundCommand> {
        self.follower.take_sound_commands()
    }
}
