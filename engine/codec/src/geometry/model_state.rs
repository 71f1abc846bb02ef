//! What the rows of a model's source say: its size, its clip, and the finish of its parts.
//!
//! Times are seconds of the source's age, so a clip that plays or a texture that scrolls costs no bytes.

use std::collections::BTreeMap;

use glam::DVec2;

use crate::Rows;

/// Steps in 1, of each value that is no index or flag.
const ONE: f64 = (1 << 20) as f64;

/// The first value of each kind of row. A row of another kind is from a newer daemon, and is passed over.
pub(crate) const SIZE: i64 = 0;
const CLIP: i64 = 1;
const FINISH: i64 = 2;
const SCROLL: i64 = 3;

/// A clip that is playing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playing {
    /// Its place among the model's.
    pub clip: usize,
    /// When it began.
    pub since: f64,
    /// The clip's own time then.
    pub from: f64,
    /// Negative plays backwards.
    pub speed: f64,
    /// Otherwise it holds at its ends.
    pub looped: bool,
    /// The pose that it blends in from.
    pub fading: Option<Fading>,
}

/// A held pose that gives way to a clip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fading {
    /// A clip and its time; `None` for the model at rest.
    pub pose: Option<(usize, f64)>,
    /// How long that takes.
    pub seconds: f64,
}

impl Playing {
    /// The nearest speed that rows can carry. Any other would have the two ends drift apart.
    pub fn carried_speed(speed: f64) -> f64 {
        (speed * ONE).round() / ONE
    }

    /// The clip's time at `now`, counting on through its loops and past its ends.
    pub fn unwrapped(&self, now: f64) -> f64 {
        self.from + self.speed * (now - self.since).max(0.0)
    }

    /// The time at `now` of a clip that is `length` seconds long.
    pub fn time(&self, now: f64, length: f64) -> f64 {
        let time = self.unwrapped(now);
        if self.looped && length > 0.0 { time.rem_euclid(length) } else { time.clamp(0.0, length) }
    }

    /// The earlier pose and its weight at `now`, while it has any.
    pub fn faded(&self, now: f64) -> Option<(Option<(usize, f64)>, f64)> {
        let Fading { pose, seconds } = self.fading?;
        let along = (now - self.since).max(0.0) / seconds;
        (along < 1.0).then_some((pose, 1.0 - along * along * (3.0 - 2.0 * along)))
    }

    /// Whether the pose goes on changing after `now`.
    pub fn is_moving(&self, now: f64, length: f64) -> bool {
        let time = self.unwrapped(now);
        let short_of_end = if self.speed > 0.0 { time < length } else { time > 0.0 };
        self.faded(now).is_some() || (self.speed != 0.0 && length > 0.0 && (self.looped || short_of_end))
    }
}

/// A texture's steady movement.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scroll {
    /// When it began.
    pub since: f64,
    /// What it had added to u and v by then.
    pub offset: DVec2,
    /// For each second.
    pub velocity: DVec2,
}

impl Scroll {
    /// What it adds to u and v at `now`, from 0 to 1.
    pub fn at(&self, now: f64) -> DVec2 {
        (self.offset + self.velocity * (now - self.since).max(0.0)).rem_euclid(DVec2::ONE)
    }
}

/// What hooks have done to a model, or to one node and those below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finish {
    /// 1 is invisible.
    pub transparency: f32,
    /// Light of its own, as a share of its colour.
    pub glow: f32,
    /// Multiplies the light that it gets or, in the sky, limits it.
    pub diffuse: f32,
    /// The node's own mesh is not drawn.
    pub replaced: bool,
    /// In place of any above it.
    pub scroll: Option<Scroll>,
}

impl Default for Finish {
    fn default() -> Self {
        Self { transparency: 0.0, glow: 0.0, diffuse: 1.0, replaced: false, scroll: None }
    }
}

/// All of a model's source but its pose and tint.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelState {
    /// Multiplies the source's scale.
    pub scale: f64,
    /// Of a sphere about its origin that holds any pose at that scale.
    pub radius: f64,
    /// Its lights are off.
    pub dark: bool,
    /// `None` at rest.
    pub playing: Option<Playing>,
    /// By node; `None` is the whole model.
    pub finishes: BTreeMap<Option<usize>, Finish>,
}

fn fixed(value: impl Into<f64>) -> i64 {
    (value.into() * ONE).round() as i64
}

fn index(at: Option<usize>) -> i64 {
    at.map_or(0, |at| at as i64 + 1)
}

impl ModelState {
    /// Metres in one step of the radius: the `step` of a model's look.
    pub const STEP: f64 = 1.0 / 1024.0;

    /// Its rows.
    pub fn rows(&self) -> impl Iterator<Item = [i64; 9]> {
        let size = [SIZE, (self.radius / Self::STEP).ceil() as i64, fixed(self.scale), self.dark.into(), 0, 0, 0, 0, 0];
        let clip = self.playing.map(|Playing { clip, since, from, speed, looped, fading }| {
            let Fading { pose, seconds } = fading.unwrap_or(Fading { pose: None, seconds: 0.0 });
            let (before, time) = (index(pose.map(|pose| pose.0)), fixed(pose.map_or(0.0, |pose| pose.1)));
            [CLIP, clip as i64, fixed(since), fixed(from), fixed(speed), looped.into(), before, time, fixed(seconds)]
        });
        let finishes = self.finishes.iter().flat_map(|(&node, finish)| {
            let [transparency, glow, diffuse] = [finish.transparency, finish.glow, finish.diffuse].map(fixed);
            let scroll = finish.scroll.map(|Scroll { since, offset, velocity }| {
                let [since, u, v, du, dv] = [since, offset.x, offset.y, velocity.x, velocity.y].map(fixed);
                [SCROLL, index(node), since, u, v, du, dv, 0, 0]
            });
            [[FINISH, index(node), transparency, glow, diffuse, finish.replaced.into(), 0, 0, 0]]
                .into_iter()
                .chain(scroll)
        });
        [size].into_iter().chain(clip).chain(finishes)
    }

    /// Reads the rows of a model's source. Its indices may name clips and nodes that the model lacks.
    pub fn of(rows: &Rows) -> Self {
        let mut state = Self::default();
        for row in rows.iter().filter(|row| row.len() == 9) {
            let (real, index) = (|at: usize| row[at] as f64 / ONE, |at: usize| usize::try_from(row[at] - 1).ok());
            let unit = |at: usize| real(at).clamp(0.0, 1.0) as f32;
            match row[0] {
                SIZE => (state.radius, state.scale, state.dark) = (row[1] as f64 * Self::STEP, real(2), row[3] != 0),
                CLIP => {
                    let fading = (row[8] > 0).then(|| Fading { pose: index(6).zip(Some(real(7))), seconds: real(8) });
                    let (since, from, speed, looped) = (real(2), real(3), real(4), row[5] != 0);
                    state.playing =
                        row[1].try_into().ok().map(|clip| Playing { clip, since, from, speed, looped, fading });
                }
                FINISH => {
                    let finish = state.finishes.entry(index(1)).or_default();
                    (finish.transparency, finish.glow, finish.diffuse) = (unit(2), unit(3), unit(4));
                    finish.replaced = row[5] != 0;
                }
                SCROLL => {
                    let [offset, velocity] = [3, 5].map(|at| DVec2::new(real(at), real(at + 1)));
                    state.finishes.entry(index(1)).or_default().scroll =
                        Some(Scroll { since: real(2), offset, velocity });
                }
                _ => {}
            }
        }
        state
    }
}
