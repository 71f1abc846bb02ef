//! Joins a connection, a jitter buffer and a renderer. The front ends give it a target and a loop.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use emberline_lane::Rule;
use emberline_proto::v1::{LaneCounters, SetView, goodbye::Reason};
use emberline_proto::{AssetHash, TickRate, limits};

use crate::{
    Cue, Deck, Error, Findings, Gpu, Motion, Orbit, Path, Playback, Probes, Remote, Renderer, Scene, Survey, Target,
    Update,
};

/// A live stage's timeline is asked for this often, while anything needs it.
const TIMELINE_PERIOD: Duration = Duration::from_millis(250);
const REPORT_PERIOD: Duration = Duration::from_millis(250);
/// A camera that seeks the action follows it for this many looks, this far apart, after first finding it.
const SEEK_LOOKS: u32 = 15;
const SEEK_PERIOD: Duration = Duration::from_millis(200);

/// Families that a run tells apart. A game names its own.
const FAMILIES_MAX: usize = 256;
/// How long past its end a run waits for textures, so that its last picture is whole.
const TEXTURE_GRACE: Duration = Duration::from_secs(5);

/// How to view.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Where particles become quads.
    pub path: Path,
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// Where the camera starts; with `None` it seeks the action.
    pub orbit: Option<Orbit>,
    /// The view's layers, range and overrides. The player supplies its camera.
    pub view: SetView,
    /// Which probes are on.
    pub probes: Probes,
    /// Where and how a recording, or a stage's past, begins to play.
    pub cue: Cue,
    /// How long to run; with `None`, until the stage, the recording or the user ends it.
    pub duration: Option<Duration>,
    /// Set it to end the run.
    pub stop: Arc<AtomicBool>,
}

impl Settings {
    /// The view from an orbit; with none, of everything.
    pub fn view_from(&self, orbit: Option<Orbit>, aspect: f32) -> SetView {
        orbit.map_or(SetView { everything: true, ..self.view }, |orbit| orbit.view(self.view, aspect))
    }
}

/// What a run did. Particles, draws and calls are the last drawn frame's.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Summary {
    /// Received.
    pub frames: u64,
    /// Their size on the wire.
    pub bytes: u64,
    /// Streams that the daemon restarted.
    pub resyncs: u64,
    /// In the view's sources.
    pub particles: u64,
    /// Recorded in the lane.
    pub draws: u64,
    /// Submitted.
    pub draw_calls: u64,
    /// Draws that a tripwire dropped.
    pub tripwires: u64,
    /// The stage's, in the last picture.
    pub tick: u64,
    /// Pictures drawn.
    pub frames_drawn: u64,
    /// Sounds that the view was told of.
    pub cues: u64,
    /// By family, the most sources that were live at once in a drawn frame.
    pub families: BTreeMap<String, u64>,
    /// What the probes found in the last frame.
    #[serde(flatten)]
    pub findings: Findings,
}

/// A camera that is looking for something to show. The daemon culls nothing meanwhile.
#[derive(Clone, Debug, Default)]
struct Seeking {
    survey: Survey,
    /// The looks that have found something, when the last was, and where it would have the camera.
    found: Option<(u32, Instant, Orbit)>,
}

/// Plays one view.
#[derive(Debug)]
pub struct Player<'a> {
    remote: &'a mut Remote,
    playback: Playback,
    pub(crate) deck: Deck,
    /// A user can work the deck, so the run goes on while it is at rest.
    pub(crate) interactive: bool,
    timeline_asked: Option<Instant>,
    renderer: Renderer,
    orbit: Orbit,
    motion: Motion,
    seeking: Option<Seeking>,
    settings: &'a Settings,
    started: Instant,
    drawn: Instant,
    reported: Instant,
    /// Textures that were asked for, and those of them not yet answered.
    requested: HashSet<AssetHash>,
    awaited: HashSet<AssetHash>,
    /// Tripwires that have been logged.
    logged: HashSet<Rule>,
    /// The seek that the latest stream answered.
    stream: Option<u32>,
    counters: LaneCounters,
    summary: Summary,
    /// The daemon has said goodbye.
    ended: bool,
}

impl<'a> Player<'a> {
    /// A player that draws into targets of `format`.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, remote: &'a mut Remote, settings: &'a Settings) -> Self {
        tracing::info!("drawing with {}", gpu.name());
        let (mut renderer, now) = (Renderer::new(gpu, format, settings.path), Instant::now());
        renderer.set_probes(settings.probes);
        Self {
            deck: Deck::new(remote.rate(), remote.recording().cloned(), settings.cue),
            interactive: false,
            timeline_asked: None,
            remote,
            playback: Playback::default(),
            renderer,
            orbit: settings.orbit.unwrap_or_default(),
            motion: Motion::default(),
            seeking: settings.orbit.is_none().then(Seeking::default),
            settings,
            started: now,
            drawn: now,
            reported: now,
            requested: HashSet::new(),
            awaited: HashSet::new(),
            logged: HashSet::new(),
            stream: None,
            counters: LaneCounters::default(),
            summary: Summary::default(),
            ended: false,
        }
    }

    /// The camera, for the user to move. That ends any seeking.
    pub(crate) fn steer(&mut self) -> &mut Orbit {
        self.seeking = None;
        &mut self.orbit
    }

    /// Has the camera find the action again.
    pub(crate) fn seek(&mut self) {
        self.seeking = Some(Seeking::default());
    }

    /// Whether the time is up, the stage has ended, or the user has asked to stop.
    pub fn is_done(&self) -> bool {
        let whole = self.awaited.is_empty() && !self.deck.is_seeking();
        let grace = if whole { Duration::ZERO } else { TEXTURE_GRACE };
        let overdue = self.settings.duration.is_some_and(|duration| self.started.elapsed() >= duration + grace);
        let played_out = whole && !self.interactive && self.deck.is_at_rest();
        overdue || played_out || self.ended || self.settings.stop.load(Relaxed)
    }

    /// Takes what has arrived, and draws the present moment.
    pub fn draw(&mut self, target: Target<'_>) -> Result<(), Error> {
        self.receive()?;
        let now = Instant::now();
        let moment = self.deck.advance((now - self.started).as_secs_f64(), &mut self.playback)?;
        self.request_textures();
        self.aim(now, moment.rate, target.aspect());
        let (camera, replica) = (self.orbit.camera(), self.playback.replica());
        if self.remote.set_view(self.settings.view_from(self.seeking.is_none().then_some(self.orbit), target.aspect()))
        {
            self.deck.note_new_view();
        }
        let camera_velocity = self.motion.follow((now - self.started).as_secs_f64(), camera.position);
        self.counters = self.renderer.draw_replica(
            replica,
            moment,
            target,
            &Scene { camera_velocity, ..Scene::of(replica, camera) },
        )?;
        self.tell_time(now);
        self.tally();
        self.summary.frames_drawn += 1;
        self.drawn = now;
        if now - self.reported >= REPORT_PERIOD {
            self.report();
        }
        Ok(())
    }

    fn tell_time(&mut self, now: Instant) {
        let (playhead, timeline) = (self.deck.playhead(), self.deck.timeline());
        if playhead.seek > 0 {
            self.remote.set_playhead(playhead);
        }
        let needed = timeline.live && (self.interactive || !playhead.live || self.deck.cue().start.is_some());
        if needed && self.timeline_asked.is_none_or(|asked| now - asked >= TIMELINE_PERIOD) {
            self.remote.request_timeline(timeline.markers.last().map_or(0, |marker| marker.tick));
            self.timeline_asked = Some(now);
        }
    }

    fn tally(&mut self) {
        let replica = self.playback.replica();
        for cue in replica.take_cues() {
            tracing::debug!(sound = ?cue.sound, owner = cue.owner, "a cue");
            self.summary.cues += 1;
        }
        let mut live = BTreeMap::<&str, u64>::new();
        for source in replica.sources().filter(|source| !crate::probes::is_empty(source)) {
            *live.entry(&source.look().family).or_default() += 1;
        }
        let families = &mut self.summary.families;
        for (family, count) in live {
            if families.get(family).map_or(families.len() < FAMILIES_MAX, |&most| most < count) {
                families.insert(family.into(), count);
            }
        }
    }

    /// Takes what has arrived without drawing, as a hidden window must.
    pub(crate) fn receive(&mut self) -> Result<(), Error> {
        loop {
            match self.remote.poll() {
                Ok(Some(update)) => self.take(update)?,
                Ok(None) => return Ok(()),
                Err(
                    goodbye @ emberline_transport::Error::Goodbye {
                        reason: Reason::StageClosed | Reason::ShuttingDown,
                        ..
                    },
                ) => {
                    tracing::info!("{goodbye}");
                    self.ended = true;
                }
                Err(error) => return Err(error.into()),
            }
        }
    }

    fn take(&mut self, update: Update) -> Result<(), Error> {
        match update {
            Update::Stream { rate, seek, .. } => {
                self.summary.resyncs += u64::from(self.stream.replace(seek) == Some(seek));
                if self.deck.begin_stream(seek) {
                    self.playback.restart(rate);
                }
            }
            Update::Timeline(timeline) => self.deck.set_timeline(timeline),
            Update::Frame { .. } if !self.deck.is_streaming() => {}
            Update::Frame { frame, bytes, arrived, .. } => {
                self.summary.frames += 1;
                self.summary.bytes += bytes;
                let early = self.started.saturating_duration_since(arrived).as_secs_f64();
                self.playback.push(*frame, arrived.saturating_duration_since(self.started).as_secs_f64() - early)?;
            }
            Update::Texture(hash, picture) if self.awaited.remove(&hash) => {
                if let Err(error) = picture.and_then(|picture| self.renderer.add_texture(hash, &picture)) {
                    tracing::warn!(texture = %hash, "{error}; what uses it is not drawn");
                }
            }
            Update::Texture(..) => {}
        }
        Ok(())
    }

    fn request_textures(&mut self) {
        for hash in self.playback.replica().sources().flat_map(|source| source.look().textures()) {
            if self.awaited.len() < limits::ASSET_REQUESTS_MAX
                && !self.requested.contains(&hash)
                && self.remote.request(hash)
            {
                self.requested.insert(hash);
                self.awaited.insert(hash);
            }
        }
    }

    fn aim(&mut self, now: Instant, rate: TickRate, aspect: f32) {
        let Some(Seeking { survey, found }) = &mut self.seeking else { return };
        let ease = if found.is_some() { 1.0 - (-6.0 * (now - self.drawn).as_secs_f64()).exp() } else { 1.0 };
        if found.is_none_or(|(_, last, _)| now - last >= SEEK_PERIOD) {
            let fitted =
                survey.look(self.playback.replica(), rate).focus(0.01).map(|focus| self.orbit.fitted(&focus, aspect));
            *found = fitted.map(|orbit| (found.map_or(1, |(looks, ..)| looks + 1), now, orbit));
        }
        let Some((looks, _, fitted)) = *found else { return };
        self.orbit.target = self.orbit.target.lerp(fitted.target, ease);
        // It stands back a little, since effects grow and move.
        self.orbit.distance += (fitted.distance * 1.2 + 1.0 - self.orbit.distance) * ease;
        if looks > SEEK_LOOKS {
            self.seeking = None;
        }
    }

    fn report(&mut self) {
        self.reported = Instant::now();
        self.remote.report(self.settings.view.view, self.counters, || {
            let violations = self.renderer.lane().violations().take();
            for violation in violations.iter().filter(|violation| self.logged.insert(violation.rule)) {
                tracing::warn!("{violation}, and its draw was dropped");
            }
            violations.into_iter().map(Into::into).collect()
        });
    }

    /// Sends a last report, and sums the run up.
    pub fn finish(mut self) -> Summary {
        self.report();
        let LaneCounters { particles, draws_recorded: draws, draw_calls, .. } = self.counters;
        let (tick, tripwires) =
            (self.playback.replica().tick().unwrap_or_default().0, self.renderer.lane().violations().total());
        if self.stream.is_none() {
            tracing::warn!("the stage never opened: no game server named it");
        } else if self.deck.cue().start.is_some() {
            tracing::warn!("the stage could not be rewound: it is not being recorded");
        }
        // Only a strict lane can fail to give its frame.
        let findings = self.renderer.findings(self.playback.replica(), &self.orbit.camera()).unwrap_or_default();
        Summary { tick, particles, draws, draw_calls, tripwires, findings, ..self.summary }
    }
}
