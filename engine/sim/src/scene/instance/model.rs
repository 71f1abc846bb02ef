//! An instance's model: its clip, its pose, and what hooks have done to it. Times are the stage's seconds.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use emberline_codec::{Fading, Finish, ModelState, Playing, Scroll};
use emberline_effects::format::Animate;
use emberline_effects::{Effect, ModelFile};
use emberline_pose::Pose;
use glam::DVec2;

use super::ramp::Ramp;
use crate::checks::Frame;

/// What hooks have done to one node, or to the whole.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Finishing {
    pub(crate) transparency: Ramp,
    pub(crate) glow: Ramp,
    pub(crate) diffuse: Ramp,
    pub(crate) replaced: bool,
    scroll: Option<Scroll>,
}

impl Default for Finishing {
    fn default() -> Self {
        let [transparency, glow, diffuse] = [0.0, 0.0, 1.0].map(Ramp::constant);
        Self { transparency, glow, diffuse, replaced: false, scroll: None }
    }
}

impl Finishing {
    /// The texture goes on from where it is.
    pub(crate) fn set_scroll(&mut self, velocity: DVec2, now: f64) {
        let offset = self.scroll.map_or(DVec2::ZERO, |scroll| scroll.at(now));
        self.scroll = Some(Scroll { since: now, offset, velocity: velocity.map(Playing::carried_speed) });
    }
}

#[derive(Debug)]
pub(crate) struct Figure {
    /// The effect that names the model.
    pub(crate) home: Arc<Effect>,
    pub(crate) file: ModelFile,
    scale: f64,
    pub(crate) growth: Ramp,
    pub(crate) dark: bool,
    /// It is not drawn, though what is on it is.
    pub(crate) veiled: bool,
    playing: Option<Playing>,
    /// The clip's unwrapped time at the last tick, unless it has only just begun.
    reached: Option<f64>,
    finishes: BTreeMap<Option<usize>, Finishing>,
    now: f64,
    /// Worked out only in a tick in which something asks for a part.
    pose: OnceLock<Pose>,
    /// Rises whenever its rows may differ.
    pub(crate) revision: u64,
    ramping: bool,
}

/// The stretch of a clip that one tick has played.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Passage {
    pub(crate) clip: usize,
    /// Unwrapped times.
    from: f64,
    to: f64,
    pub(crate) forward: bool,
    /// The clip has only just begun, so `from` itself is passed too.
    opening: bool,
    /// The clip's length, if it loops.
    period: Option<f64>,
}

impl Passage {
    /// How far into the passage each crossing of a time of the clip is, in order.
    pub(crate) fn crossings(self, time: f64) -> impl Iterator<Item = f64> {
        // Tick lengths do not add up exactly to the times of frames.
        const SLACK: f64 = 1e-6;
        let sign = if self.forward { 1.0 } else { -1.0 };
        let ahead = (time - self.from) * sign;
        let reach = (self.to - self.from) * sign + SLACK;
        let least = if self.opening { -SLACK } else { SLACK };
        let first = self.period.map_or(ahead, |period| (ahead - least).rem_euclid(period) + least);
        std::iter::successors(Some(first), move |before| Some(before + self.period?))
            .take_while(move |&crossing| crossing >= least && crossing < reach)
    }
}

impl Figure {
    /// `None` if the effect has no model.
    pub(crate) fn new(home: &Arc<Effect>, scale: f64, now: f64) -> Option<Self> {
        let file = home.model()?.clone();
        let definition = home.file().model.as_ref()?;
        let mut figure = Self {
            home: home.clone(),
            file,
            scale: scale * f64::from(definition.scale),
            growth: Ramp::constant(1.0),
            dark: false,
            veiled: false,
            playing: None,
            reached: None,
            finishes: BTreeMap::new(),
            now,
            pose: OnceLock::new(),
            revision: 0,
            ramping: false,
        };
        if let Some(clip) = definition.clip.clone() {
            figure.animate(&Animate { clip, ..Animate::default() }, now).ok()?;
        }
        Some(figure)
    }

    pub(crate) fn scale(&self) -> f64 {
        self.scale * f64::from(self.growth.at(self.now))
    }

    fn length(&self, playing: &Playing) -> f64 {
        self.file.model.clips[playing.clip].seconds
    }

    fn clip_time(&self, now: f64) -> Option<(usize, f64)> {
        self.playing.map(|playing| (playing.clip, playing.time(now, self.length(&playing))))
    }

    /// The error says which clip is missing.
    pub(crate) fn animate(&mut self, animate: &Animate, now: f64) -> Result<(), String> {
        let clip = (!animate.clip.is_empty()).then(|| self.file.clip(&animate.clip)).transpose()?;
        let fading = (animate.fade > 0.0).then(|| Fading { pose: self.clip_time(now), seconds: animate.fade.into() });
        self.playing = clip.map(|clip| {
            let length = self.file.model.clips[clip].seconds;
            let speed = Playing::carried_speed(animate.speed.into());
            let from = animate.from.map_or(if speed < 0.0 { length } else { 0.0 }, |from| length.min(from.into()));
            Playing { clip, since: now, from, speed, looped: !animate.once, fading }
        });
        self.reached = None;
        self.pose = OnceLock::new();
        self.revision += 1;
        Ok(())
    }

    /// For a hook to change.
    pub(crate) fn finishing(&mut self, node: Option<usize>) -> &mut Finishing {
        self.revision += 1;
        self.finishes.entry(node).or_default()
    }

    fn has_ramps(&self) -> bool {
        let ramps = self.finishes.values().flat_map(|part| [&part.transparency, &part.glow, &part.diffuse]);
        ramps.chain([&self.growth]).any(|ramp| !ramp.is_over(self.now))
    }

    /// Whether later ticks will change it.
    pub(crate) fn is_moving(&self) -> bool {
        let playing = |playing: Playing| self.reached.is_none() || playing.is_moving(self.now, self.length(&playing));
        self.playing.is_some_and(playing) || self.has_ramps()
    }

    /// Moves to a tick's time, which may be the time that it has already.
    pub(crate) fn keep_time(&mut self, now: f64) {
        let was_ramping = self.ramping || self.has_ramps();
        if std::mem::replace(&mut self.now, now) != now && self.playing.is_some() {
            self.pose = OnceLock::new();
        }
        self.ramping = self.has_ramps();
        self.revision += u64::from(was_ramping);
    }

    /// What its clip has played since the last call.
    pub(crate) fn take_passage(&mut self) -> Option<Passage> {
        let playing = self.playing?;
        let length = self.length(&playing);
        let period = Some(length).filter(|&length| playing.looped && length > 0.0);
        let to = if period.is_some() { playing.unwrapped(self.now) } else { playing.time(self.now, length) };
        let from = self.reached.replace(to);
        let clip = playing.clip;
        let forward = playing.speed >= 0.0;
        Some(Passage { clip, from: from.unwrap_or(playing.from), to, forward, opening: from.is_none(), period })
    }

    fn pose(&self) -> &Pose {
        self.pose.get_or_init(|| {
            let (earlier, weight) = self.playing.and_then(|playing| playing.faded(self.now)).unwrap_or_default();
            let mut pose = Pose::default();
            self.file.model.blend(self.clip_time(self.now), earlier, weight, &mut pose);
            pose
        })
    }

    /// A node's frame within the instance's own.
    pub(crate) fn frame(&self, name: &str) -> Option<Frame> {
        let (position, rotation) = self.pose().frame(self.file.node(name)?);
        Some((position * self.scale(), rotation))
    }

    /// How large a node's own units are.
    pub(crate) fn node_scale(&self, node: usize) -> f64 {
        self.pose().world[node].matrix3.x_axis.length() * self.scale()
    }

    /// Its rows' content, for a source that began at `born`.
    pub(crate) fn state(&self, born: f64) -> ModelState {
        let finish = |(&node, part): (&Option<usize>, &Finishing)| {
            let [transparency, glow, diffuse] =
                [part.transparency, part.glow, part.diffuse].map(|ramp| ramp.at(self.now));
            let scroll = part.scroll.map(|scroll| Scroll { since: scroll.since - born, ..scroll });
            (node, Finish { transparency, glow, diffuse, replaced: part.replaced, scroll })
        };
        ModelState {
            scale: self.scale(),
            radius: self.scale() * self.file.model.radius(),
            dark: self.dark,
            playing: self.playing.map(|playing| Playing { since: playing.since - born, ..playing }),
            finishes: self.finishes.iter().map(finish).collect(),
        }
    }
}
