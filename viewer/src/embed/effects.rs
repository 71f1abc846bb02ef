//! A stage's effects, drawn into a host's wgpu frame.

use emberline_codec::{LocalPlay, LocalPlayError, PointLight};
use emberline_proto::v1;
use glam::{DQuat, DVec3, Quat};

use super::connection::Connection;
use super::options::{Options, Shot};
use super::viewing::{FrameInputs, Viewing};
use crate::error::Error;
use crate::net::LinkEvent;
use crate::notice::Notice;
use crate::render::{Budgets, Gpu, Path, PostPass, Renderer, Target};
use crate::scene::{Backdrop, HostDepth};

/// Draws a stage into a host's frames, on the host's device. The [module's page](super) has an example.
#[derive(Debug)]
pub struct Effects {
    connection: Connection,
    viewing: Viewing,
    renderer: Renderer,
    /// The sounds that came due in the last frame.
    sounds: Vec<v1::Cue>,
}

impl Effects {
    /// Starts to follow the stage at `url`, for colour targets of `format`. [`Gpu::adopt`] wraps the host's device.
    pub fn connect(url: &str, options: Options, gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Self, Error> {
        Self::with_budgets(url, options, gpu, format, Budgets::default())
    }

    /// Connects as [`Self::connect`] does, with other ceilings on memory and on the loading that a frame may do.
    pub fn with_budgets(
        url: &str,
        options: Options,
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        budgets: Budgets,
    ) -> Result<Self, Error> {
        let connection = Connection::start(url, options.link)?;
        Ok(Self {
            connection,
            viewing: Viewing::new(options.view),
            renderer: Renderer::paced(gpu, format, Path::Gpu, budgets),
            sounds: Vec::new(),
        })
    }

    /// Draws over what the target holds, and submits that to the queue: so submit the host's own scene first. The depth
    /// view needs the usage `TEXTURE_BINDING` and one sample. It is only read.
    pub fn draw(&mut self, target: Target<'_>, depth: HostDepth, shot: Shot) -> Result<(), Error> {
        self.receive()?;
        let FrameInputs { moment, mut scene } = self.viewing.advance(shot, target.aspect())?;
        scene.backdrop = Backdrop::Host(depth);

        let subscription = &mut self.viewing.subscription;
        let counters = self.renderer.draw_replica(subscription.replica(), moment, target, &scene)?;
        self.sounds = subscription.replica().take_cues().collect();
        let wanted_assets = self.renderer.take_requests(subscription.request_room());
        subscription.request(wanted_assets);

        self.viewing.report(counters, |replica| v1::Report {
            violations: self.renderer.lane().violations().take().into_iter().map(Into::into).collect(),
            ..self.renderer.report(replica, &scene.camera)
        });
        self.connection.send(&mut self.viewing);
        Ok(())
    }

    /// Takes all that has happened on the link.
    fn receive(&mut self) -> Result<(), Error> {
        let subscription = &mut self.viewing.subscription;
        while let Some(event) = self.connection.poll()? {
            match event {
                LinkEvent::Connected(welcome) => {
                    subscription.connected(&welcome);
                    self.renderer.forget_requests();
                }
                LinkEvent::Update(update) => {
                    if let Some(answer) = subscription.receive(update)? {
                        self.renderer.supply(answer.hash, answer.asset);
                    }
                }
                LinkEvent::Disconnected(cause) => subscription.disconnected(&cause),
            }
        }
        Ok(())
    }

    /// Draws all that follows a hosted owner at the host's own position and rotation for it; `None` goes back to the stream's.
    pub fn set_owner_pose(&mut self, owner: u64, pose: Option<(DVec3, Quat)>) {
        self.renderer.set_owner_pose(owner, pose);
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

    /// Post-processes the effects, and not the host's scene. There are no passes at first.
    pub fn set_chain(&mut self, passes: Vec<PostPass>) {
        self.renderer.set_chain(passes);
    }

    /// Goes on with another device or format.
    pub fn restart(&mut self, gpu: &Gpu, format: wgpu::TextureFormat) {
        self.renderer.restart(gpu, format);
    }

    /// Whether the last frame was whole: the stream has begun, and all that it needs has loaded or been refused.
    pub fn is_ready(&self) -> bool {
        self.viewing.subscription.playback.tick().is_some() && self.renderer.is_ready()
    }

    /// Why nothing new is showing, for people; `None` while all is well.
    pub fn trouble(&self) -> Option<&str> {
        self.connection.trouble(&self.viewing)
    }

    /// The lights of the last frame's effects, in no order, for the host to light its own scene with.
    pub fn lights(&self) -> &[PointLight] {
        self.renderer.lights()
    }

    /// The sounds that came due in the last frame.
    pub fn sounds(&self) -> &[v1::Cue] {
        &self.sounds
    }

    /// The degradations that have first occurred since the last call.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.renderer.take_notices()
    }
}
