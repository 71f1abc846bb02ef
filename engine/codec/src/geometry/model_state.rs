//! Converts between the rows of a model's source and what they say: its size, its clip, and the finish of its parts.
//!
//! Times are seconds of the source's age, so a clip that plays or a texture that scrolls costs no bytes.

use std::collections::BTreeMap;

use glam::DVec2;

use super::form::{MODEL_COLUMNS, model_row};
use super::rows::Rows;

/// One row of a model: its kind, and eight values. Those that the kind does not use are 0.
type ModelRow = [i64; MODEL_COLUMNS];

/// The fixed-point value of 1, for each value of a row that is no radius, index or flag.
const FIXED_ONE: f64 = (1 << 20) as f64;

/// An animation clip that is playing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playing {
    /// The index of the clip among the model's.
    pub clip: usize,
    /// The source's age, in seconds, when the clip began.
    pub since: f64,
    /// The clip's own time when it began, in seconds.
    pub from: f64,
    /// The seconds of the clip that play in each second. A negative speed plays backwards.
    pub speed: f64,
    /// Whether the clip repeats. Otherwise it holds at its ends.
    pub looped: bool,
    /// The pose that the clip blends in from, if any.
    pub fading: Option<Fading>,
}

/// A held pose that gives way to a clip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fading {
    /// The index of a clip and the time that it is held at, or `None` for the model at rest.
    pub pose: Option<(usize, f64)>,
    /// The length of the blend, in seconds.
    pub seconds: f64,
}

impl Playing {
    /// The nearest speed that rows can carry. Any other would make the daemon and the viewer drift apart.
    pub fn carried_speed(speed: f64) -> f64 {
        (speed * FIXED_ONE).round() / FIXED_ONE
    }

    /// The clip's time at the source's age `now`, counting on through its loops and past its ends.
    pub fn unwrapped(&self, now: f64) -> f64 {
        self.from + self.speed * (now - self.since).max(0.0)
    }

    /// The clip's time at the source's age `now`, within its `length` in seconds.
    pub fn time(&self, now: f64, length: f64) -> f64 {
        let time = self.unwrapped(now);
        if self.looped && length > 0.0 { time.rem_euclid(length) } else { time.clamp(0.0, length) }
    }

    /// The [`Fading::pose`] and its weight at the source's age `now`, or `None` once it has no weight.
    pub fn faded(&self, now: f64) -> Option<(Option<(usize, f64)>, f64)> {
        let Fading { pose, seconds } = self.fading?;
        let progress = (now - self.since).max(0.0) / seconds;
        let smoothstep = progress * progress * (3.0 - 2.0 * progress);
        (progress < 1.0).then_some((pose, 1.0 - smoothstep))
    }

    /// Whether the pose goes on changing after the source's age `now`, for a clip of `length` seconds.
    pub fn is_moving(&self, now: f64, length: f64) -> bool {
        let time = self.unwrapped(now);
        let is_short_of_end = if self.speed > 0.0 { time < length } else { time > 0.0 };
        let is_advancing = self.speed != 0.0 && length > 0.0 && (self.looped || is_short_of_end);
        self.faded(now).is_some() || is_advancing
    }

    fn to_row(self) -> ModelRow {
        let held_pose = self.fading.and_then(|fading| fading.pose);
        let held_clip = held_pose.map(|(clip, _)| clip);
        let held_time = held_pose.map_or(0.0, |(_, time)| time);
        let fade_seconds = self.fading.map_or(0.0, |fading| fading.seconds);
        [
            model_row::CLIP,
            self.clip as i64,
            to_fixed(self.since),
            to_fixed(self.from),
            to_fixed(self.speed),
            self.looped.into(),
            encode_index(held_clip),
            to_fixed(held_time),
            to_fixed(fade_seconds),
        ]
    }

    /// The inverse of [`Playing::to_row`]. It is `None` if the clip's index is negative.
    fn from_row(row: ModelRow) -> Option<Self> {
        let [_kind, clip, since, from, speed, looped, held_clip, held_time, fade_seconds] = row;
        let held_pose = decode_index(held_clip).map(|clip| (clip, from_fixed(held_time)));
        let fading = (fade_seconds > 0).then_some(Fading { pose: held_pose, seconds: from_fixed(fade_seconds) });
        Some(Self {
            clip: clip.try_into().ok()?,
            since: from_fixed(since),
            from: from_fixed(from),
            speed: from_fixed(speed),
            looped: looped != 0,
            fading,
        })
    }
}

/// The steady movement of a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scroll {
    /// The source's age, in seconds, when the movement began.
    pub since: f64,
    /// What had been added to u and v when the movement began.
    pub offset: DVec2,
    /// What is added to u and v in each second.
    pub velocity: DVec2,
}

impl Scroll {
    /// What is added to u and v at the source's age `now`, wrapped to the range from 0 to 1.
    pub fn at(&self, now: f64) -> DVec2 {
        let elapsed = (now - self.since).max(0.0);
        (self.offset + self.velocity * elapsed).rem_euclid(DVec2::ONE)
    }

    fn to_row(self, node: Option<usize>) -> ModelRow {
        let [offset_u, offset_v] = self.offset.to_array().map(to_fixed);
        let [speed_u, speed_v] = self.velocity.to_array().map(to_fixed);
        [model_row::SCROLL, encode_index(node), to_fixed(self.since), offset_u, offset_v, speed_u, speed_v, 0, 0]
    }

    fn from_row(row: ModelRow) -> Self {
        let [_kind, _node, since, offset_u, offset_v, speed_u, speed_v, ..] = row;
        Self {
            since: from_fixed(since),
            offset: DVec2::new(from_fixed(offset_u), from_fixed(offset_v)),
            velocity: DVec2::new(from_fixed(speed_u), from_fixed(speed_v)),
        }
    }
}

/// The changes that hooks have made to the material of a model, or of one node and those below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finish {
    /// How transparent the part is, from 0 for opaque to 1 for invisible.
    pub transparency: f32,
    /// The part's own light, as a share of its colour.
    pub glow: f32,
    /// Multiplies the light that the part gets or, in the sky, limits it.
    pub diffuse: f32,
    /// Whether the node's own mesh is left undrawn.
    pub replaced: bool,
    /// The movement of the part's texture, which replaces that of any node above it.
    pub scroll: Option<Scroll>,
}

impl Default for Finish {
    fn default() -> Self {
        Self { transparency: 0.0, glow: 0.0, diffuse: 1.0, replaced: false, scroll: None }
    }
}

impl Finish {
    /// The row of the finish, and then that of its scroll if it has one.
    fn to_rows(self, node: Option<usize>) -> impl Iterator<Item = ModelRow> {
        let transparency = to_fixed(self.transparency.into());
        let glow = to_fixed(self.glow.into());
        let diffuse = to_fixed(self.diffuse.into());
        let row = [model_row::FINISH, encode_index(node), transparency, glow, diffuse, self.replaced.into(), 0, 0, 0];
        std::iter::once(row).chain(self.scroll.map(|scroll| scroll.to_row(node)))
    }

    /// Takes all but the scroll from a row.
    fn apply_row(&mut self, row: ModelRow) {
        let [_kind, _node, transparency, glow, diffuse, replaced, ..] = row;
        let share = |value: i64| from_fixed(value).clamp(0.0, 1.0) as f32;
        self.transparency = share(transparency);
        self.glow = share(glow);
        self.diffuse = share(diffuse);
        self.replaced = replaced != 0;
    }
}

/// All the state of a model's source but its pose and its tint.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelState {
    /// The model's own scale, which multiplies the source's.
    pub scale: f64,
    /// The radius of a sphere about the model's origin that contains any pose at that scale.
    pub radius: f64,
    /// Whether the model's lights are off.
    pub dark: bool,
    /// The clip that is playing, or `None` if the model is at rest.
    pub playing: Option<Playing>,
    /// The finish of each node that has one. The key `None` stands for the whole model.
    pub finishes: BTreeMap<Option<usize>, Finish>,
}

impl ModelState {
    /// The metres in one step of the radius, which is the `step` of a model's look.
    pub const STEP: f64 = 1.0 / 1024.0;

    /// The rows that carry this state.
    pub fn rows(&self) -> impl Iterator<Item = [i64; MODEL_COLUMNS]> {
        // The radius is rounded up, so that the sphere still contains the model.
        let radius_steps = (self.radius / Self::STEP).ceil() as i64;
        let size_row = [model_row::SIZE, radius_steps, to_fixed(self.scale), self.dark.into(), 0, 0, 0, 0, 0];
        let clip_row = self.playing.map(Playing::to_row);
        let finish_rows = self.finishes.iter().flat_map(|(&node, finish)| finish.to_rows(node));
        std::iter::once(size_row).chain(clip_row).chain(finish_rows)
    }

    /// The state that the rows of a model's source carry. Its indices may name clips and nodes that the model lacks.
    pub fn of(rows: &Rows) -> Self {
        let mut state = Self::default();
        for row in rows.iter() {
            if let Ok(row) = ModelRow::try_from(row) {
                state.apply_row(row);
            }
        }
        state
    }

    fn apply_row(&mut self, row: ModelRow) {
        match row {
            [model_row::SIZE, radius_steps, scale, dark, ..] => {
                self.radius = radius_steps as f64 * Self::STEP;
                self.scale = from_fixed(scale);
                self.dark = dark != 0;
            }
            [model_row::CLIP, ..] => self.playing = Playing::from_row(row),
            [model_row::FINISH, node, ..] => self.finish_mut(node).apply_row(row),
            [model_row::SCROLL, node, ..] => self.finish_mut(node).scroll = Some(Scroll::from_row(row)),
            // A row of another kind is from a newer daemon.
            _ => {}
        }
    }

    /// The finish of the node that a row names, which starts as the default.
    fn finish_mut(&mut self, encoded_node: i64) -> &mut Finish {
        self.finishes.entry(decode_index(encoded_node)).or_default()
    }
}

fn to_fixed(value: f64) -> i64 {
    (value * FIXED_ONE).round() as i64
}

fn from_fixed(value: i64) -> f64 {
    value as f64 / FIXED_ONE
}

/// An optional index as a row holds it: 0 for none, and otherwise one more than the index.
fn encode_index(index: Option<usize>) -> i64 {
    index.map_or(0, |index| index as i64 + 1)
}

fn decode_index(value: i64) -> Option<usize> {
    usize::try_from(value - 1).ok()
}
