//! An instance's model: its clip, its pose, and what hooks have done to it. Times are the stage's seconds.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use emberline_codec::{Fading, Finish, ModelState, Playing, Scroll};
use emberline_effects::format::Animate;
use emberline_effects::{Effect, ModelFile};
use emberline_pose::Pose;
use glam::DVec2;

use super::clip_span::ClipSpan;
use super::ramp::Ramp;
use crate::math::RigidTransform;

/// What hooks have done to the surface of one node, or of the whole model.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AnimatedFinish {
    pub(crate) transparency: Ramp,
    pub(crate) glow: Ramp,
    pub(crate) diffuse: Ramp,
    /// Whether another model is drawn in place of the node's mesh.
    pub(crate) is_replaced: bool,
    scroll: Option<Scroll>,
}

impl Default for AnimatedFinish {
    fn default() -> Self {
        Self {
            transparency: Ramp::constant(0.0),
            glow: Ramp::constant(0.0),
            diffuse: Ramp::constant(1.0),
            is_replaced: false,
            scroll: None,
        }
    }
}

impl AnimatedFinish {
    /// Scrolls the texture at a new velocity, from wherever it has got to.
    pub(crate) fn set_scroll(&mut self, velocity: DVec2, now: f64) {
        let offset = self.scroll.map_or(DVec2::ZERO, |scroll| scroll.at(now));
        self.scroll = Some(Scroll { since: now, offset, velocity: velocity.map(Playing::carried_speed) });
    }

    fn is_ramping(&self, now: f64) -> bool {
        [&self.transparency, &self.glow, &self.diffuse].iter().any(|ramp| !ramp.is_over(now))
    }

    /// Returns the finish as the stream carries it, with times counted from `source_start`.
    fn sample(&self, now: f64, source_start: f64) -> Finish {
        Finish {
            transparency: self.transparency.value_at(now),
            glow: self.glow.value_at(now),
            diffuse: self.diffuse.value_at(now),
            replaced: self.is_replaced,
            scroll: self.scroll.map(|scroll| Scroll { since: scroll.since - source_start, ..scroll }),
        }
    }
}

/// The lasting finish that a `sky_object` event gives its whole model.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SkyFinish {
    pub(crate) transparency: f32,
    pub(crate) glow: f32,
    pub(crate) max_brightness: f32,
    /// The texture's velocity, in textures a second.
    pub(crate) scroll: DVec2,
}

/// One instance's model, as clips and hooks have left it.
#[derive(Debug)]
pub(crate) struct AnimatedModel {
    /// The effect that names the model, which need not be the instance's own.
    pub(crate) effect: Arc<Effect>,
    pub(crate) file: ModelFile,
    /// The scale that the effect and the event gave the model.
    base_scale: f64,
    /// The factor that hooks have put on that scale.
    pub(crate) growth: Ramp,
    /// Whether a hook has switched the model's lights off.
    pub(crate) is_dark: bool,
    /// Whether the model itself is not drawn, though what is attached to it is.
    pub(crate) is_invisible: bool,
    playing: Option<Playing>,
    /// The clip's unwrapped time at the last tick, unless it has only just begun.
    reached_time: Option<f64>,
    /// The finish of each node that hooks have touched, and under `None` of the whole model.
    finishes: BTreeMap<Option<usize>, AnimatedFinish>,
    /// The time that the model has been brought to.
    now: f64,
    /// The pose at that time. It is worked out only in a tick in which something asks for a part.
    pose: OnceLock<Pose>,
    /// A number that rises whenever the model's rows may differ.
    pub(crate) revision: u64,
    /// Whether a ramp was under way when the time was last set.
    was_ramping: bool,
}

impl AnimatedModel {
    /// Makes the model that an effect names, playing the effect's clip. Returns `None` if it names none.
    pub(crate) fn new(effect: &Arc<Effect>, scale: f64, now: f64) -> Option<Self> {
        let file = effect.model()?.clone();
        let definition = effect.file().model.as_ref()?;
        let mut model = Self {
            effect: effect.clone(),
            file,
            base_scale: scale * f64::from(definition.scale),
            growth: Ramp::constant(1.0),
            is_dark: false,
            is_invisible: false,
            playing: None,
            reached_time: None,
            finishes: BTreeMap::new(),
            now,
            pose: OnceLock::new(),
            revision: 0,
            was_ramping: false,
        };
        if let Some(clip) = definition.clip.clone() {
            model.play_clip(&Animate { clip, ..Animate::default() }, now).ok()?;
        }
        Some(model)
    }

    /// Starts a clip, or with an empty name returns to the pose at rest. The error says which clip is missing.
    pub(crate) fn play_clip(&mut self, animate: &Animate, now: f64) -> Result<(), String> {
        self.playing = if animate.clip.is_empty() { None } else { Some(self.playback_of(animate, now)?) };
        self.reached_time = None;
        self.pose = OnceLock::new();
        self.revision += 1;
        Ok(())
    }

    fn playback_of(&self, animate: &Animate, now: f64) -> Result<Playing, String> {
        let clip = self.file.clip(&animate.clip)?;
        let length = self.clip_seconds(clip);
        // The speed is rounded as the stream carries it, so that viewers reach the same pose.
        let speed = Playing::carried_speed(animate.speed.into());
        let from = match animate.from {
            Some(from) => length.min(from.into()),
            None if speed < 0.0 => length,
            None => 0.0,
        };
        let fading = (animate.fade > 0.0).then(|| Fading { pose: self.clip_time(now), seconds: animate.fade.into() });
        Ok(Playing { clip, since: now, from, speed, looped: !animate.once, fading })
    }

    pub(crate) fn clip_seconds(&self, clip: usize) -> f64 {
        self.file.model.clips[clip].seconds
    }

    /// Returns the clip that is playing, and the time within it.
    fn clip_time(&self, now: f64) -> Option<(usize, f64)> {
        let playing = self.playing?;
        Some((playing.clip, playing.time(now, self.clip_seconds(playing.clip))))
    }

    /// Returns the finish of a node, or with `None` of the whole model, for a hook to change.
    pub(crate) fn finish_mut(&mut self, node: Option<usize>) -> &mut AnimatedFinish {
        self.revision += 1;
        self.finishes.entry(node).or_default()
    }

    pub(crate) fn set_sky_finish(&mut self, finish: SkyFinish, now: f64) {
        let whole = self.finish_mut(None);
        whole.transparency = Ramp::constant(finish.transparency);
        whole.glow = Ramp::constant(finish.glow);
        whole.diffuse = Ramp::constant(finish.max_brightness);
        if finish.scroll != DVec2::ZERO {
            whole.set_scroll(finish.scroll, now);
        }
    }

    fn is_ramping(&self) -> bool {
        self.finishes.values().any(|finish| finish.is_ramping(self.now)) || !self.growth.is_over(self.now)
    }

    /// Whether later ticks will change the model.
    pub(crate) fn is_moving(&self) -> bool {
        let is_clip_moving = self.playing.is_some_and(|playing| {
            self.reached_time.is_none() || playing.is_moving(self.now, self.clip_seconds(playing.clip))
        });
        is_clip_moving || self.is_ramping()
    }

    /// Brings the model to a tick's time, which may be the time that it has already.
    pub(crate) fn advance_to(&mut self, now: f64) {
        // Viewers play clips themselves, but each step of a ramp has to be sent, its last included.
        if self.was_ramping || self.is_ramping() {
            self.revision += 1;
        }
        if self.now != now && self.playing.is_some() {
            self.pose = OnceLock::new();
        }
        self.now = now;
        self.was_ramping = self.is_ramping();
    }

    /// Returns the stretch of its clip that the model has played since the last call.
    pub(crate) fn take_clip_span(&mut self) -> Option<ClipSpan> {
        let playing = self.playing?;
        let length = self.clip_seconds(playing.clip);
        let loops = playing.looped && length > 0.0;
        let to = if loops { playing.unwrapped(self.now) } else { playing.time(self.now, length) };
        let previous_time = self.reached_time.replace(to);
        Some(ClipSpan {
            clip: playing.clip,
            from: previous_time.unwrap_or(playing.from),
            to,
            is_forward: playing.speed >= 0.0,
            includes_start: previous_time.is_none(),
            period: loops.then_some(length),
        })
    }

    /// Returns how large the model's own units are in the instance's.
    pub(crate) fn scale(&self) -> f64 {
        self.base_scale * f64::from(self.growth.value_at(self.now))
    }

    fn pose(&self) -> &Pose {
        self.pose.get_or_init(|| {
            let fade = self.playing.and_then(|playing| playing.faded(self.now));
            let (earlier_clip_time, weight) = fade.unwrap_or_default();
            let mut pose = Pose::default();
            self.file.model.blend(self.clip_time(self.now), earlier_clip_time, weight, &mut pose);
            pose
        })
    }

    /// Returns where a node is within the instance's own space.
    pub(crate) fn node_transform(&self, name: &str) -> Option<RigidTransform> {
        let (position, rotation) = self.pose().node_transform(self.file.node(name)?);
        Some(RigidTransform { position: position * self.scale(), rotation })
    }

    /// Returns how large a node's own units are in the instance's.
    pub(crate) fn node_scale(&self, node: usize) -> f64 {
        self.pose().world[node].matrix3.x_axis.length() * self.scale()
    }

    /// Returns what the model's rows hold, for a source that began at `source_start`.
    pub(crate) fn state(&self, source_start: f64) -> ModelState {
        let finishes = self.finishes.iter().map(|(&node, finish)| (node, finish.sample(self.now, source_start)));
        ModelState {
            scale: self.scale(),
            radius: self.scale() * self.file.model.radius(),
            dark: self.is_dark,
            playing: self.playing.map(|playing| Playing { since: playing.since - source_start, ..playing }),
            finishes: finishes.collect(),
        }
    }
}
