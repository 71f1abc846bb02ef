//! The questions of one tick and the lines that stand, and what is said of each.

use std::collections::BTreeMap;

use emberline_codec::{Moment, PlayDecoder};
use emberline_proto::Tick;
use emberline_proto::v1::{self, feedback::Kind};
use fearless_simd::Level;
use glam::DVec3;
use rayon::prelude::*;

use super::alpha_map::AlphaMaps;
use super::line::Line;
use super::smoke::{ShownSource, Smoke, may_obscure};
use crate::feedback::Feedback;
use crate::input::{Checked, Options, Sender, SenderKey, checks};
use crate::scene::{Instances, Target};

/// The most questions in one tick, and the most standing lines in a stage.
const LINES_MAX: usize = 16_384;

/// This many lines are worth waking a thread for.
const LINES_PER_TASK: usize = 256;

/// Decoded plays are kept for this long after the last question, so that a game which asks now and then goes on with them.
const KEPT_SECONDS: u64 = 10;

/// The two ends of a line, and what it looks through.
#[derive(Debug)]
pub(crate) struct Ends {
    pub(crate) from: Target,
    pub(crate) to: Target,
    /// A bit for each layer whose particles count.
    pub(crate) layers: u64,
}

impl Ends {
    /// Returns where the ends are now, unless one is on an owner that has no place.
    pub(crate) fn positions(&self, sender: &Sender, instances: &Instances) -> Option<[DVec3; 2]> {
        Some([instances.locate(sender, &self.from)?, instances.locate(sender, &self.to)?])
    }
}

/// A question that the next tick answers.
#[derive(Debug)]
pub(crate) struct Question {
    pub(crate) sender: Sender,
    pub(crate) ends: Ends,
    /// Where the ends were when it was asked, in case an owner is gone by the end of the tick.
    pub(crate) asked_at: [DVec3; 2],
    /// The answer, but for its transmittance.
    pub(crate) answer: v1::SightAnswer,
}

/// A line that is looked along in every tick.
#[derive(Debug)]
pub(crate) struct Sightline {
    pub(crate) ends: Ends,
    /// A clear line is blocked below this transmittance.
    pub(crate) blocked_below: f32,
    /// A blocked line is clear again from this one. The gap keeps the edge of a cloud from making it flutter.
    pub(crate) clear_from: f32,
    /// What its sender was last told; `None` before the first time.
    pub(crate) is_blocked: Option<bool>,
}

impl Sightline {
    /// Takes a tick's transmittance. Returns whether the line is blocked, if that is news.
    fn update(&mut self, transmittance: f32) -> Option<bool> {
        let threshold = if self.is_blocked == Some(true) { self.clear_from } else { self.blocked_below };
        let is_blocked = transmittance < threshold;
        (self.is_blocked.replace(is_blocked) != Some(is_blocked)).then_some(is_blocked)
    }
}

/// All that a stage keeps in order to answer sight.
#[derive(Debug, Default)]
pub(crate) struct Sight {
    questions: Vec<Question>,
    sightlines: BTreeMap<SenderKey, Sightline>,
    plays: PlayDecoder,
    alpha_maps: AlphaMaps,
    /// The latest tick that had a line.
    last_used: Tick,
}

impl Sight {
    pub(crate) fn ask(&mut self, question: Question) -> Checked {
        checks::at_most(self.questions.len() + 1, LINES_MAX, "questions of sight in one tick")?;
        self.questions.push(question);
        Ok(())
    }

    pub(crate) fn set_sightline(&mut self, key: SenderKey, sightline: Sightline) -> Checked {
        let is_new = !self.sightlines.contains_key(&key);
        checks::at_most(self.sightlines.len() + usize::from(is_new), LINES_MAX, "sightlines")?;
        self.sightlines.insert(key, sightline);
        Ok(())
    }

    /// Returns whether there was such a line.
    pub(crate) fn remove_sightline(&mut self, key: &SenderKey) -> bool {
        self.sightlines.remove(key).is_some()
    }

    pub(crate) fn remove_sightlines_of(&mut self, sender: &Sender) {
        self.sightlines.retain(|key, _| key.sender != *sender);
    }

    /// Looks along every line once a tick has run, and returns how many there were. `shown` lists the stage's sources.
    pub(crate) fn step<'a>(
        &mut self,
        tick: Tick,
        options: &Options,
        instances: &Instances,
        shown: impl FnOnce() -> Vec<ShownSource<'a>>,
        feedback: &mut Feedback,
    ) -> usize {
        let mut lines = Vec::new();
        for Question { sender, ends, asked_at, .. } in &self.questions {
            let [from, to] = ends.positions(sender, instances).unwrap_or(*asked_at);
            lines.push(Line::new(from, to, ends.layers));
        }
        let mut placed = Vec::new();
        for (key, sightline) in &mut self.sightlines {
            if let Some([from, to]) = sightline.ends.positions(&key.sender, instances) {
                lines.push(Line::new(from, to, sightline.ends.layers));
                placed.push((key, sightline));
            }
        }
        if lines.is_empty() {
            if tick.0 == self.last_used.0 + KEPT_SECONDS * u64::from(options.rate.per_second()) {
                self.plays = PlayDecoder::default();
            }
            return 0;
        }
        self.last_used = tick;

        let mut near: Vec<_> = shown().into_iter().filter(|shown| may_obscure(shown.source, &lines)).collect();
        // The order of a product changes its last bits, and that of the list depends on what sleeps.
        near.sort_by_key(|shown| shown.source.header().id);
        self.plays.decode(near.iter().map(|shown| shown.source), tick);
        let live = near.iter().copied().filter(|shown| shown.source.play().is_none());
        let played = self.plays.sources().filter(|source| may_obscure(source, &lines));
        let now = Moment::on_tick(options.rate);
        let sources = live.chain(played.map(|source| ShownSource { source, now }));
        let smoke = Smoke::gather(sources, &mut self.alpha_maps, instances);

        let mut transmittances = look_along(&lines, &smoke, options).into_iter();
        for (question, transmittance) in self.questions.drain(..).zip(&mut transmittances) {
            feedback.answers.push(v1::SightAnswer { transmittance, ..question.answer });
        }
        for ((key, sightline), transmittance) in placed.into_iter().zip(transmittances) {
            if let Some(blocked) = sightline.update(transmittance) {
                feedback.tell(&key.sender, Kind::Sightline(v1::SightlineChange { id: key.id, transmittance, blocked }));
            }
        }
        lines.len()
    }
}

/// Returns each line's transmittance.
fn look_along(lines: &[Line], smoke: &Smoke<'_>, options: &Options) -> Vec<f32> {
    let simd_level = Level::new();
    let transmittance = |line: &Line| smoke.transmittance(line, simd_level);
    match options.workers.as_ref().filter(|_| lines.len() > LINES_PER_TASK) {
        Some(workers) => {
            workers.pool.install(|| lines.par_iter().with_min_len(LINES_PER_TASK).map(transmittance).collect())
        }
        None => lines.iter().map(transmittance).collect(),
    }
}
