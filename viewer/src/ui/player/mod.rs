//! Joins a subscription, a camera and a renderer.
//!
//! # How it works
//! A [`Player`] does no input or output. For each picture, a front end:
//!
//! 1. gives it what has arrived, with [`Player::connected`], [`Player::receive`] and [`Player::disconnected`];
//! 2. calls [`Player::update`], which moves time and the camera on;
//! 3. sends what [`Player::take_messages`] returns;
//! 4. calls [`Player::draw`], unless the update said that the last picture still stands.

mod camera_controller;
mod hearing;
#[cfg(feature = "quic")]
mod linking;
mod picking;
mod settings;
mod summary;

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use emberline_codec::{Moment, Variant};
use emberline_lane::Rule;
use emberline_proto::v1::{self, LaneCounters, client_message::Kind};
use emberline_proto::{Tick, TickRate};
use glam::Vec3;
use web_time::Instant;

pub use self::camera_controller::CameraController;
pub(super) use self::camera_controller::{CameraMode, Presence};
pub use self::picking::Pick;
use self::picking::Ray;
pub use self::settings::Settings;
pub use self::summary::Summary;
use crate::error::Error;
use crate::net::Update;
use crate::playback::{REPORT_PERIOD, Subscription};
use crate::render::{Budgets, Gpu, Probes, Renderer, Target};
use crate::scene::{Camera, Motion, Scene};
use crate::sound::Soundscape;

/// How long a console shows a notice.
const NOTICE_TIME: Duration = Duration::from_secs(8);
/// How long past its end a run waits for its first frame and its assets, so that its last picture is whole.
const ASSET_GRACE: Duration = Duration::from_secs(5);
/// One update uses at most this much of that grace. A longer gap is a slow device's doing, and not the daemon's.
const GRACE_STEP_MAX: Duration = Duration::from_millis(100);

/// All that a picture depends on, outside the renderer. While it stays the same, the picture is held.
#[derive(Clone, Copy, Debug, PartialEq)]
struct PictureInputs {
    size: [u32; 2],
    camera: Camera,
    camera_velocity: Vec3,
    probes: Probes,
    /// The playback's count of the frames that changed the replica.
    change_count: u64,
    /// `None` while nothing in the scene moves.
    time: Option<StreamTime>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct StreamTime {
    tick: Option<Tick>,
    /// The ticks from there to the moment.
    offset_ticks: f32,
}

#[derive(Debug)]
struct TimedNotice {
    text: String,
    raised: Instant,
}

/// Plays one view, over any number of connections and graphics devices.
#[derive(Debug)]
pub struct Player {
    pub(super) subscription: Subscription,
    pub(super) camera_controller: CameraController,
    pub(super) settings: Settings,
    /// Whether the user has switched the post chain off.
    pub(super) is_chain_off: bool,
    pub(super) gpu: Gpu,
    /// The format of the colour targets that it draws into.
    pub(super) format: wgpu::TextureFormat,
    renderer: Renderer,
    /// The sounds, if anything plays them.
    soundscape: Option<Soundscape>,
    motion: Motion,
    /// The moment of the last update.
    moment: Moment,
    camera_velocity: Vec3,
    /// What the picture that stands was drawn from.
    drawn: Option<PictureInputs>,
    /// When the run's time began. It begins again with the first picture, whose shaders can outlast a short run.
    started: Instant,
    last_update: Instant,
    /// How long the run has waited past its end for the daemon.
    grace_used: Duration,
    /// The tick of the last still, whole picture that was logged.
    resting_tick: Option<Tick>,
    /// When the last report was taken, or `None` if one is due at once.
    last_report: Option<Instant>,
    /// The tripwires that have been logged, each of which is logged only once.
    logged_rules: HashSet<Rule>,
    latest_notice: Option<TimedNotice>,
    /// The lane's counters for the last picture.
    pub(super) counters: LaneCounters,
    /// The counts that the player keeps itself. [`Self::summary`] adds the rest.
    summary: Summary,
}

impl Player {
    /// A player that draws into targets of `format`, which must not be an sRGB one. It waits for [`Self::connected`].
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, settings: Settings) -> Self {
        tracing::info!("drawing with {}", gpu.name());
        let camera_controller = CameraController::new(settings.orbit, settings.follow);
        let view = camera_controller.view(settings.view, aspect_of(settings.size));
        let now = Instant::now();
        Self {
            subscription: Subscription::new(view, settings.playback),
            camera_controller,
            is_chain_off: false,
            gpu: gpu.clone(),
            format,
            renderer: Renderer::paced(gpu, format, settings.path, Budgets::default()),
            settings,
            soundscape: None,
            motion: Motion::default(),
            moment: Moment::on_tick(TickRate::default()),
            camera_velocity: Vec3::ZERO,
            drawn: None,
            started: now,
            last_update: now,
            grace_used: Duration::ZERO,
            resting_tick: None,
            last_report: Some(now),
            logged_rules: HashSet::new(),
            latest_notice: None,
            counters: LaneCounters::default(),
            summary: Summary::default(),
        }
    }

    /// Says that a connection has been welcomed. The view, the playhead and unanswered requests are sent afresh.
    pub fn connected(&mut self, welcome: &v1::Welcome) {
        self.subscription.connected(welcome);
        self.renderer.forget_requests();
        if let Some(soundscape) = &mut self.soundscape {
            soundscape.forget_failures();
        }
    }

    /// Says that there is no connection. The last picture stays, and a console shows `cause` over it.
    pub fn disconnected(&mut self, cause: &str) {
        self.subscription.disconnected(cause);
    }

    /// Takes something that has arrived. Updates of a view's replaced stream must be left out.
    pub fn receive(&mut self, update: Update) -> Result<(), Error> {
        let Some(answer) = self.subscription.receive(update)? else { return Ok(()) };
        match self.soundscape.as_mut().filter(|soundscape| soundscape.awaits(answer.hash)) {
            Some(soundscape) => {
                let asset =
                    answer.asset.inspect_err(|cause| tracing::warn!("the sound {} is silent: {cause}", answer.hash));
                soundscape.supply(answer.hash, asset.ok().and_then(|asset| asset.sound));
            }
            None => self.renderer.supply(answer.hash, answer.asset),
        }
        Ok(())
    }

    /// Takes a variant that a cache had of this daemon, which then does not send it.
    pub fn add_cached_variant(&mut self, variant: Variant) {
        self.subscription.add_cached_variant(variant);
    }

    /// The whole variants that have been downloaded since the last call, for a cache to keep.
    pub fn take_new_variants(&mut self) -> Vec<Arc<Variant>> {
        self.subscription.take_new_variants()
    }

    /// All that must go to the daemon now, in order. There is nothing while it is not connected.
    pub fn take_messages(&mut self) -> Vec<Kind> {
        let mut messages = self.subscription.take_messages();
        let is_report_due = self.last_report.is_none_or(|last| last.elapsed() >= REPORT_PERIOD);
        if is_report_due && self.subscription.is_connected() {
            self.last_report = Some(Instant::now());
            messages.push(self.take_report());
        }
        messages
    }

    /// A report of the last picture, with the violations since the last report.
    fn take_report(&mut self) -> Kind {
        let violations = self.renderer.lane().violations().take();
        for violation in &violations {
            if self.logged_rules.insert(violation.rule) {
                tracing::warn!("{violation}, and its draw was dropped");
            }
        }
        let camera = self.camera();
        let mut report = self.renderer.report(self.subscription.replica(), &camera);
        report.violations = violations.into_iter().map(Into::into).collect();
        self.subscription.complete_report(self.counters, report)
    }

    /// Why nothing new is showing, for people: no connection, no stage yet, or a silent daemon. `None` while all is well.
    pub fn trouble(&self) -> Option<&str> {
        self.subscription.trouble()
    }

    /// The text of the latest notice, while it is still to be shown.
    pub(super) fn recent_notice(&self) -> Option<&str> {
        let notice = self.latest_notice.as_ref()?;
        (notice.raised.elapsed() < NOTICE_TIME).then_some(notice.text.as_str())
    }

    /// Goes on with another device, as after a loss. The scene, the camera and the clock stay as they are.
    pub fn restart(&mut self, gpu: &Gpu, format: wgpu::TextureFormat) {
        tracing::info!("drawing with {}", gpu.name());
        self.renderer.restart(gpu, format);
        self.gpu = gpu.clone();
        self.format = format;
        self.drawn = None;
        self.summary.restarts += 1;
    }

    pub(super) fn restart_count(&self) -> u64 {
        self.summary.restarts
    }

    /// Whether the moment that was asked for has come, and every asset that it needs is resident or has been refused.
    pub fn is_ready(&self) -> bool {
        self.subscription.playback.tick().is_some() && self.is_picture_whole()
    }

    /// Whether no seek is under way, and the last picture showed the latest changes with all their assets.
    fn is_picture_whole(&self) -> bool {
        let change_count = self.subscription.playback.change_count();
        let is_up_to_date = self.drawn.is_some_and(|drawn| drawn.change_count == change_count);
        is_up_to_date && self.renderer.is_ready() && !self.subscription.controls.is_seeking()
    }

    /// Whether the time is up, a recording that nobody can control has come to rest, or the user has asked to stop.
    pub fn is_done(&self) -> bool {
        let is_whole = self.is_ready();
        let is_time_up = self.is_past_its_end() && (is_whole || self.grace_used >= ASSET_GRACE);
        // A user may yet rewind a recording that has come to rest, so that ends only a run without one.
        let has_played_out = is_whole && !self.subscription.is_interactive && self.subscription.controls.is_at_rest();
        is_time_up || has_played_out || self.settings.stop.load(Relaxed)
    }

    fn is_past_its_end(&self) -> bool {
        self.settings.duration.is_some_and(|duration| self.started.elapsed() >= duration)
    }

    /// Compiling always ends, however slow the machine is, so only waiting for the daemon uses up the grace.
    fn use_grace(&mut self, now: Instant) {
        let step = now - std::mem::replace(&mut self.last_update, now);
        if self.is_past_its_end() && !self.renderer.is_compiling() {
            self.grace_used += step.min(GRACE_STEP_MAX);
        }
    }

    /// Logs where a seek or a step has arrived, so that a script which works the controls can wait for it.
    fn log_rest(&mut self) {
        let is_resting = self.subscription.controls.options().paused && self.is_ready();
        let tick = self.subscription.replica().tick().filter(|_| is_resting);
        if let Some(tick) = tick
            && self.resting_tick != Some(tick)
        {
            tracing::debug!("the picture rests at tick {tick}.");
        }
        self.resting_tick = tick;
    }

    /// Moves time on, for a picture of this width and height. Returns false if the last one drawn still stands.
    pub fn update(&mut self, size: [u32; 2]) -> Result<bool, Error> {
        let now = Instant::now();
        let seconds = self.subscription.seconds(now);
        let aspect = aspect_of(size);
        let gap = now - self.last_update;
        self.use_grace(now);
        self.log_rest();
        self.moment = self.subscription.advance(now)?;
        self.camera_controller.aim(seconds, self.subscription.replica(), self.moment, aspect);
        self.subscription.set_view(self.camera_controller.view(self.settings.view, aspect));
        self.camera_velocity = self.motion.follow(seconds, self.camera().position);
        self.hear(seconds, gap);
        self.renderer.set_chain(if self.is_chain_off { Vec::new() } else { self.settings.chain.clone() });

        let has_changed = Some(self.picture_inputs(size)) != self.drawn || self.renderer.wants_frame();
        if !has_changed {
            self.summary.frames_held += 1;
        }
        Ok(has_changed)
    }

    fn picture_inputs(&mut self, size: [u32; 2]) -> PictureInputs {
        // Leaving time out of a still scene's inputs is what lets its picture be held.
        let is_animated = self.subscription.playback.is_animated() || self.renderer.moves_with_time();
        let time = StreamTime { tick: self.subscription.replica().tick(), offset_ticks: self.moment.ticks };
        PictureInputs {
            size,
            camera: self.camera(),
            camera_velocity: self.camera_velocity,
            probes: self.settings.probes,
            change_count: self.subscription.playback.change_count(),
            time: is_animated.then_some(time),
        }
    }

    /// Says that the last picture has been lost, so that the next update asks for another.
    pub fn end_hold(&mut self) {
        self.drawn = None;
    }

    /// The camera, as the last update left it.
    pub fn camera(&self) -> Camera {
        self.camera_controller.camera()
    }

    /// Draws the moment of the last update.
    pub fn draw(&mut self, target: Target<'_>) -> Result<(), Error> {
        let camera = self.camera();
        let replica = self.subscription.replica();
        let scene = Scene { camera_velocity: self.camera_velocity, ..Scene::of(replica, camera) };
        let scene = scene.against(self.settings.background);
        self.renderer.set_probes(self.settings.probes);
        self.counters = self.renderer.draw_replica(replica, self.moment, target, &scene)?;
        if self.summary.frames_drawn == 0 {
            self.started = Instant::now();
            self.grace_used = Duration::ZERO;
        }
        self.summary.count_picture(replica);

        // Only drawing tells the renderer which assets the view needs.
        let wanted_assets = self.renderer.take_requests(self.subscription.request_room());
        self.subscription.request(wanted_assets);
        for notice in self.renderer.take_notices() {
            self.latest_notice = Some(TimedNotice { text: notice.to_string(), raised: Instant::now() });
            self.summary.add_notice(notice);
        }
        self.drawn = Some(self.picture_inputs(target.size()));
        Ok(())
    }

    /// What shows at a pixel of the last picture. A box says little of what is in it, so one is hit only if nothing else is.
    pub fn pick(&mut self, pixel: [f32; 2]) -> Option<Pick> {
        let drawn = self.drawn?;
        let replica = self.subscription.replica();
        let ray = Ray::through(&drawn.camera, pixel, drawn.size);
        let particle = ray.pick_particle(replica, self.moment);
        let model = self.renderer.pick(ray.origin, ray.direction).map(|hit| ray.pick_of_model(hit));
        let picks = [particle, model].into_iter().flatten();
        picks.min_by(|first, second| first.distance.total_cmp(&second.distance)).or_else(|| ray.pick_geometry(replica))
    }

    /// A summary of the run so far.
    pub fn summary(&mut self) -> Summary {
        self.renderer.set_probes(self.settings.probes);
        let traffic = self.subscription.traffic;
        let camera = self.camera();
        let replica = self.subscription.replica();
        Summary {
            frames: traffic.frames,
            bytes: traffic.bytes,
            variant_bytes: traffic.variant_bytes,
            resyncs: traffic.resyncs,
            reconnects: traffic.connections.saturating_sub(1),
            tick: replica.tick().unwrap_or_default().0,
            particles: self.counters.particles,
            draws: self.counters.draws_recorded,
            draw_calls: self.counters.draw_calls,
            tripwires: self.renderer.lane().violations().total(),
            // Only a strict lane can fail to give its frame.
            findings: self.renderer.findings(replica, &camera).unwrap_or_default(),
            ..self.summary.clone()
        }
    }

    /// Sums the run up, logs what it never got to do, and has a last report go with the next messages.
    pub fn finish(&mut self) -> Summary {
        self.last_report = None;
        if self.subscription.traffic.streams == 0 {
            tracing::warn!("the stage never opened: no game server named it");
        } else if self.subscription.controls.options().start.is_some() {
            tracing::warn!("the stage could not be rewound: it is not being recorded");
        } else if let Some(owner) = self.camera_controller.awaited_owner() {
            tracing::warn!("owner {owner} was never in the stage, so the camera did not follow it");
        }
        self.summary()
    }
}

fn aspect_of([width, height]: [u32; 2]) -> f32 {
    width.max(1) as f32 / height.max(1) as f32
}
