//! Joins a subscription, a camera and a renderer. It does no input or output: a front end gives it what arrives, sends
//! what it has to say, and gives it somewhere to draw.

mod camera_controller;
mod settings;
mod summary;

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use emberline_codec::Moment;
use emberline_lane::Rule;
use emberline_proto::v1::{self, LaneCounters, client_message::Kind};
use emberline_proto::{Tick, TickRate};
use glam::Vec3;
use web_time::Instant;

pub use self::camera_controller::CameraController;
pub(crate) use self::camera_controller::Mode;
pub use self::settings::Settings;
pub use self::summary::Summary;
use crate::picking::Ray;
use crate::subscription::Subscription;
use crate::{Budgets, Camera, Error, Gpu, Motion, Pick, Probes, Renderer, Scene, Target, Update};

const REPORT_PERIOD: Duration = Duration::from_millis(250);
/// How long a console shows a notice.
const NOTICE_TIME: Duration = Duration::from_secs(8);
/// How long past its end a run waits for assets, so that its last picture is whole.
const ASSET_GRACE: Duration = Duration::from_secs(5);

/// All that a picture depends on, outside the renderer. While it stays the same, the picture is held.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Shot {
    size: [u32; 2],
    camera: Camera,
    camera_velocity: Vec3,
    probes: Probes,
    changes: u64,
    /// `None` while nothing in the scene moves.
    time: Option<(Option<Tick>, f32)>,
}

/// Plays one view, over any number of connections and graphics devices.
#[derive(Debug)]
pub struct Player {
    pub(crate) subscription: Subscription,
    pub(crate) rig: CameraController,
    pub(crate) settings: Settings,
    /// The user has turned the chain off.
    pub(crate) raw: bool,
    pub(crate) gpu: Gpu,
    pub(crate) format: wgpu::TextureFormat,
    renderer: Renderer,
    motion: Motion,
    moment: Moment,
    camera_velocity: Vec3,
    /// The picture that stands.
    drawn: Option<Shot>,
    /// When the first picture was drawn, since compiling its shaders can outlast a short run; until then, when it was made.
    started: Instant,
    /// When the last report was taken; `None` if one is due.
    reported: Option<Instant>,
    /// Tripwires that have been logged.
    logged: HashSet<Rule>,
    latest_notice: Option<(String, Instant)>,
    pub(crate) counters: LaneCounters,
    summary: Summary,
}

fn aspect_of([width, height]: [u32; 2]) -> f32 {
    width.max(1) as f32 / height.max(1) as f32
}

impl Player {
    /// A player that draws into targets of `format`, which must not be an sRGB one. It waits for [`Self::connected`].
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, settings: Settings) -> Self {
        tracing::info!("drawing with {}", gpu.name());
        let (rig, now) = (CameraController::new(settings.orbit, settings.follow), Instant::now());
        Self {
            subscription: Subscription::new(rig.view(settings.view, aspect_of(settings.size)), settings.cue),
            rig,
            raw: false,
            gpu: gpu.clone(),
            format,
            renderer: Renderer::paced(gpu, format, settings.path, Budgets::default()),
            settings,
            motion: Motion::default(),
            moment: Moment::on_tick(TickRate::default()),
            camera_velocity: Vec3::ZERO,
            drawn: None,
            started: now,
            reported: Some(now),
            logged: HashSet::new(),
            latest_notice: None,
            counters: LaneCounters::default(),
            summary: Summary::default(),
        }
    }

    /// Says that a connection has been welcomed. The view, the playhead and unanswered requests are sent afresh.
    pub fn connected(&mut self, welcome: &v1::Welcome) {
        self.subscription.connected(welcome);
        self.renderer.forget_requests();
    }

    /// Why nothing new is showing, for people: no connection, no stage yet, or a silent daemon. `None` while all is well.
    pub fn trouble(&self) -> Option<&str> {
        self.subscription.trouble()
    }

    pub(crate) fn recent_notice(&self) -> Option<&str> {
        self.latest_notice.as_ref().filter(|(_, at)| at.elapsed() < NOTICE_TIME).map(|(text, _)| &**text)
    }

    /// Says that there is no connection. The last picture stays, and a console shows `cause` over it.
    pub fn disconnected(&mut self, cause: &str) {
        self.subscription.disconnected(cause);
    }

    /// Takes something that has arrived. Updates of a view's replaced stream must be left out.
    pub fn receive(&mut self, update: Update) -> Result<(), Error> {
        if let Some((hash, asset)) = self.subscription.receive(update)? {
            self.renderer.supply(hash, asset);
        }
        Ok(())
    }

    /// All that must go to the daemon now, in order. There is nothing while it is not connected.
    pub fn take_messages(&mut self) -> Vec<Kind> {
        let mut messages = self.subscription.take_messages();
        if self.subscription.is_connected() && self.reported.is_none_or(|at| at.elapsed() >= REPORT_PERIOD) {
            self.reported = Some(Instant::now());
            let violations = self.renderer.lane().violations().take();
            for violation in violations.iter().filter(|violation| self.logged.insert(violation.rule)) {
                tracing::warn!("{violation}, and its draw was dropped");
            }
            let violations = violations.into_iter().map(Into::into).collect();
            let camera = self.camera();
            let drawn = self.renderer.report(self.subscription.replica(), &camera);
            messages.push(self.subscription.report(self.counters, violations, drawn));
        }
        messages
    }

    /// Goes on with another device, as after a loss. The scene, the camera and the clock stay as they are.
    pub fn restart(&mut self, gpu: &Gpu, format: wgpu::TextureFormat) {
        tracing::info!("drawing with {}", gpu.name());
        self.renderer.restart(gpu, format);
        (self.gpu, self.format, self.drawn) = (gpu.clone(), format, None);
        self.summary.restarts += 1;
    }

    pub(crate) fn restarts(&self) -> u64 {
        self.summary.restarts
    }

    /// Whether the moment that was asked for has come, and every asset that it needs is resident or has been refused.
    pub fn is_ready(&self) -> bool {
        let Subscription { playback, controls, .. } = &self.subscription;
        playback.tick().is_some() && !controls.is_seeking() && self.has_assets()
    }

    fn has_assets(&self) -> bool {
        self.drawn.is_some_and(|drawn| drawn.changes == self.subscription.playback.changes())
            && self.renderer.is_ready()
    }

    /// Whether the time is up, a recording that nobody can control has come to rest, or the user has asked to stop.
    pub fn is_done(&self) -> bool {
        let Subscription { controls, interactive, .. } = &self.subscription;
        let whole = self.has_assets() && !controls.is_seeking();
        let grace = if whole { Duration::ZERO } else { ASSET_GRACE };
        let overdue = self.settings.duration.is_some_and(|duration| self.started.elapsed() >= duration + grace);
        let played_out = whole && !interactive && controls.is_at_rest();
        overdue || played_out || self.settings.stop.load(Relaxed)
    }

    /// Moves time on, for a picture of this width and height. Returns false if the last one drawn still stands.
    pub fn update(&mut self, size: [u32; 2]) -> Result<bool, Error> {
        let (now, aspect) = (Instant::now(), aspect_of(size));
        let seconds = self.subscription.seconds(now);
        self.moment = self.subscription.advance(now)?;
        self.rig.aim(seconds, self.subscription.replica(), self.moment, aspect);
        self.subscription.set_view(self.rig.view(self.settings.view, aspect));
        self.camera_velocity = self.motion.follow(seconds, self.camera().position);
        self.renderer.set_chain(if self.raw { Vec::new() } else { self.settings.chain.clone() });
        let changed = Some(self.shot(size)) != self.drawn || self.renderer.wants_frame();
        self.summary.frames_held += u64::from(!changed);
        Ok(changed)
    }

    fn shot(&mut self, size: [u32; 2]) -> Shot {
        let (camera, playback) = (self.camera(), &mut self.subscription.playback);
        let moves = playback.is_lively() || self.renderer.moves_with_time();
        Shot {
            size,
            camera,
            camera_velocity: self.camera_velocity,
            probes: self.settings.probes,
            changes: playback.changes(),
            time: moves.then_some((playback.replica().tick(), self.moment.ticks)),
        }
    }

    fn request_assets(&mut self) {
        let wanted = self.renderer.take_requests(self.subscription.request_room());
        wanted.into_iter().for_each(|hash| self.subscription.request(hash));
    }

    /// Says that the last picture has been lost, so that the next update asks for another.
    pub fn end_hold(&mut self) {
        self.drawn = None;
    }

    /// The camera, as the last update left it.
    pub fn camera(&self) -> Camera {
        self.rig.camera()
    }

    /// Draws the moment of the last update.
    pub fn draw(&mut self, target: Target<'_>) -> Result<(), Error> {
        let (camera, replica) = (self.camera(), self.subscription.replica());
        let scene = Scene { camera_velocity: self.camera_velocity, ..Scene::of(replica, camera) };
        self.renderer.set_probes(self.settings.probes);
        self.counters = self.renderer.draw_replica(replica, self.moment, target, &scene)?;
        if self.summary.frames_drawn == 0 {
            self.started = Instant::now();
        }
        self.summary.tally(replica);
        self.request_assets();
        for notice in self.renderer.take_notices() {
            self.latest_notice = Some((notice.to_string(), Instant::now()));
            self.summary.note(notice);
        }
        self.drawn = Some(self.shot([target.color.texture().width(), target.color.texture().height()]));
        Ok(())
    }

    /// What shows at a pixel of the last picture. A box says little of what is in it, so one is hit only if nothing else is.
    pub fn pick(&mut self, at: [f32; 2]) -> Option<Pick> {
        let (shot, replica) = (self.drawn?, self.subscription.replica());
        let ray = Ray::through(&shot.camera, at, shot.size);
        let model = self.renderer.pick(ray.origin, ray.direction).map(|hit| Pick {
            name: format!("{}/{}", hit.url, hit.node),
            family: "model".into(),
            owner: hit.owner,
            position: hit.point,
            distance: hit.point.distance(ray.origin),
        });
        let hits = ray.pick_particle(replica, self.moment).into_iter().chain(model);
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance)).or_else(|| ray.pick_geometry(replica))
    }

    /// The run so far.
    pub fn summary(&mut self) -> Summary {
        let LaneCounters { particles, draws_recorded: draws, draw_calls, .. } = self.counters;
        self.renderer.set_probes(self.settings.probes);
        let (traffic, camera, replica) = (self.subscription.traffic, self.camera(), self.subscription.replica());
        Summary {
            frames: traffic.frames,
            bytes: traffic.bytes,
            resyncs: traffic.resyncs,
            reconnects: traffic.connections.saturating_sub(1),
            tick: replica.tick().unwrap_or_default().0,
            particles,
            draws,
            draw_calls,
            tripwires: self.renderer.lane().violations().total(),
            // Only a strict lane can fail to give its frame.
            findings: self.renderer.findings(replica, &camera).unwrap_or_default(),
            ..self.summary.clone()
        }
    }

    /// Sums the run up, logs what it never got to do, and has a last report go with the next messages.
    pub fn finish(&mut self) -> Summary {
        self.reported = None;
        if self.subscription.traffic.streams == 0 {
            tracing::warn!("the stage never opened: no game server named it");
        } else if self.subscription.controls.cue().start.is_some() {
            tracing::warn!("the stage could not be rewound: it is not being recorded");
        } else if let Some(owner) = self.rig.awaited_owner() {
            tracing::warn!("owner {owner} was never in the stage, so the camera did not follow it");
        }
        self.summary()
    }
}
