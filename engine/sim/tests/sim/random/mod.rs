//! Random effects that use every feature of the format, and random histories of events for them.

mod families;
mod features;

use std::fmt::Write;
use std::sync::Arc;

use emberline_effects::{Effect, Library};
use emberline_proto::v1::*;
use glam::{DVec3, Quat, Vec3};
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, RngSeed, TestRng};

use self::features::{ANIMATED, FORCES, Feature, GENERAL, HEADS, OUTLINES};

const EFFECTS: usize = 3;

/// The same cases in every run. `PROPTEST_CASES` asks for more, and a failure prints the seed of its [`Case`].
pub fn config(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |more| more.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2026),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    }
}

pub struct Case {
    pub library: Arc<Library>,
    /// The events before each tick. Some are refused, since they name instances that have ended.
    pub history: Vec<Vec<Event>>,
}

impl Case {
    pub fn new(seed: u64, ticks: usize) -> Self {
        let mut dice = Dice::new(seed);
        let mut library = Library::default();
        for number in 0..EFFECTS {
            let text = dice.effect();
            // A test's output shows only when it fails.
            println!("# effect {number}\n{text}");
            library.insert(
                Effect::from_toml(&number.to_string(), &text).unwrap_or_else(|error| panic!("{error}\n{text}")),
            );
        }
        Self { library: Arc::new(library), history: dice.history(ticks) }
    }
}

/// Each line that the cases are made of, with its numbers filled in.
pub fn every_feature() -> Vec<String> {
    let mut dice = Dice::new(0);
    let features = [GENERAL, FORCES, HEADS, OUTLINES, ANIMATED].into_iter().flatten();
    features.flat_map(|feature| feature.lines).map(|line| dice.fill(line)).collect()
}

/// What an emitter's place in its tree allows it.
#[derive(Clone, Copy, Default)]
struct Ancestry {
    depth: usize,
    parent_collides: bool,
    is_animated: bool,
}

struct Dice(TestRng);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)))
    }

    fn within(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.0.next_u32() >> 8) as f32 / (1 << 24) as f32
    }

    fn chance(&mut self, probability: f32) -> bool {
        self.within(0.0, 1.0) < probability
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.next_u32() as usize % choices.len()]
    }

    fn vector(&mut self, reach: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.within(-reach, reach)))
    }

    /// Replaces each `<low:high>` with a number between the two.
    fn fill(&mut self, template: &str) -> String {
        let mut parts = template.split(['<', '>']);
        let mut text = String::from(parts.next().unwrap());
        while let Some((low, high)) = parts.next().and_then(|range| range.split_once(':')) {
            write!(text, "{:.4}{}", self.within(low.parse().unwrap(), high.parse().unwrap()), parts.next().unwrap())
                .unwrap();
        }
        text
    }

    fn effect(&mut self) -> String {
        let mut text = String::from("version = 1\n");
        if self.chance(0.3) {
            text += &self.fill("tolerance = <0.001:0.05>\n");
        }
        text += &self.root_keys();
        text += "parameters.power = { default = 1, min = 0, max = 2 }\n";
        for _ in 0..self.pick(&[1, 2]) {
            self.emitter("emitter", Ancestry::default(), &mut text);
        }
        text + &self.other_tables()
    }

    /// At most one line of each feature.
    fn lines_of(&mut self, features: &[Feature]) -> Vec<&'static str> {
        let mut lines = Vec::new();
        for feature in features {
            if self.chance(feature.odds) {
                lines.push(self.pick(feature.lines));
            }
        }
        lines
    }

    fn emission(&mut self, ancestry: Ancestry) -> &'static str {
        let mut emissions = vec![
            "emit = { rate = [<5:30>, <30:120>], max_live = 150 }",
            "emit = { burst = <1:30>, delay = <0:0.3>, max_live = 300 }",
            "emit = { rate = { value = <20:90>, parameter = 'power' }, max_live = 25 }",
            "emit = { burst = { value = 6, over_time = [[0, 1], [0.1, 0]], period = <0.2:0.6> }, total = 40, max_live = 300 }",
            "emit = { interval = <0:0.1>, spacing = <0.05:1>, initial = 3, duration = <0.5:2>, max_live = 12 }",
            "emit = { steps = { every = [<0.005:0.02>, 0.05], first = [-0.02, 0.1] }, total = 20, max_live = 150 }",
            "emit.initial = 1",
        ];
        emissions.extend((ancestry.depth > 0).then_some("emit = { when = 'death', burst = <1:4>, max_live = 200 }"));
        emissions.extend(ancestry.parent_collides.then_some("emit = { when = 'bounce', burst = 2, max_live = 200 }"));
        self.pick(&emissions)
    }

    fn inheritance(&mut self) -> String {
        let [position, rotation, scale, color] = [(); 4].map(|()| self.pick(&["always", "always", "birth", "never"]));
        let between_ticks = self.chance(0.8);
        format!(
            "animate.inherit = {{ position = '{position}', rotation = '{rotation}', scale = '{scale}', color = '{color}', \
             between_ticks = {between_ticks} }}"
        )
    }

    fn emitter(&mut self, table: &str, ancestry: Ancestry, text: &mut String) {
        let is_root = ancestry.depth == 0;
        let has_animate = self.chance(if ancestry.is_animated { 0.9 } else { 0.35 });
        let is_animated = has_animate || ancestry.is_animated;
        let space = if is_animated && !is_root { "world" } else { self.pick(&["world", "world", "anchored", "local"]) };
        let children = match ancestry.depth {
            3.. => 0,
            _ if is_animated => self.pick(&[0, 1, 1, 2]),
            _ => self.pick(&[0, 0, 0, 1, 2]),
        };

        let mut lines = vec![
            self.emission(ancestry),
            self.pick(&["birth.life = [<0:0.5>, <0.5:2.5>]", "birth.life = <0.01:0.2>", "birth.life = <2:6>"]),
            self.pick(&[
                "birth.size = [<0.005:0.1>, <0.1:0.6>]",
                "birth.size = { value = <0.02:0.3>, parameter = 'power' }",
            ]),
        ];
        lines.extend(self.lines_of(GENERAL));
        if self.chance(if is_animated { 0.2 } else { 0.85 }) {
            lines.extend(self.lines_of(FORCES));
        }
        if children > 0 && self.chance(0.3) {
            lines.push("draw.head = 'none'");
        } else if self.chance(0.1) {
            lines.push("draw.mesh = 'shard'");
        } else {
            lines.extend(self.lines_of(HEADS));
            lines.extend(self.lines_of(OUTLINES));
        }
        let by_place = [
            (is_root, 0.2, "copies = [[0, 0, 0], [2, 0, 0]]\nbirth.inherit_movement.scale = 5"),
            (is_root, 0.1, "vanish_on_stop = true"),
            (!is_root, 0.4, "birth.inherit_tint = true"),
            (is_root && space == "world", 0.2, "motion.follow = { speeds = [0, 10], fractions = [<0:1>, <0:1>] }"),
        ];
        lines.extend(
            by_place
                .into_iter()
                .filter(|&(is_allowed, odds, _)| is_allowed && self.chance(odds))
                .map(|(.., line)| line),
        );

        writeln!(text, "[[{table}]]\nspace = '{space}'\ndraw.grid = [2, 2]").unwrap();
        if has_animate {
            writeln!(text, "{}", self.inheritance()).unwrap();
            lines.extend(self.lines_of(ANIMATED));
        }
        for line in &lines {
            writeln!(text, "{}", self.fill(line)).unwrap();
        }
        let parent_collides = lines.iter().any(|line| line.starts_with("motion.collision"));
        for _ in 0..children {
            self.emitter(
                &format!("{table}.child"),
                Ancestry { depth: ancestry.depth + 1, parent_collides, is_animated },
                text,
            );
        }
    }

    fn history(&mut self, ticks: usize) -> Vec<Vec<Event>> {
        // From a stage that is seldom disturbed to one that is on nearly every tick.
        let busy = self.pick(&[0.02, 0.2, 0.9]);
        let centre = DVec3::new(self.pick(&[0.0, 0.0, 100_000.0]), 0.0, 0.0);
        let tick = |tick| {
            let mut events: Vec<_> = (1..=4).filter(|_| tick == 0).map(|id| self.spawn(id, centre)).collect();
            events.extend((0..4).filter(|_| tick == 0).map(|_| self.world_event(centre)));
            if self.chance(busy * 0.3) {
                events.push(self.world_event(centre));
            }
            if self.chance(busy * 0.3 + 0.03) {
                events.push(self.owner_event(centre));
            }
            while self.chance(busy * 0.8) {
                events.push(self.event(centre));
            }
            events
        };
        (0..ticks).map(tick).collect()
    }

    fn rotation(&mut self) -> Option<Rotation> {
        self.chance(0.5).then(|| Quat::from_scaled_axis(self.vector(3.0)).into())
    }

    fn spawn(&mut self, id: u64, centre: DVec3) -> Event {
        let (effect, position) = (self.0.next_u32() as usize % EFFECTS, centre + self.vector(3.0).abs().as_dvec3());
        let (scale, rotation) = (self.chance(0.4).then(|| self.within(0.2, 5.0)), self.rotation());
        Spawn { scale, rotation, ..Spawn::new(id, &effect.to_string(), position) }.into()
    }

    fn event(&mut self, centre: DVec3) -> Event {
        let id = self.pick(&[1, 2, 3, 4]);
        match self.within(0.0, 100.0) as u32 {
            0..4 => self.spawn(id, centre),
            4..6 => Stop { id }.into(),
            6 => Kill { id }.into(),
            7..10 => {
                Move { teleport: true, ..Move::to(id, centre + self.vector(3000.0).with_y(1.0).as_dvec3()) }.into()
            }
            10..45 => {
                let (velocity, rotation) = (self.chance(0.5).then(|| self.vector(8.0).into()), self.rotation());
                let position = self.chance(0.4).then(|| (centre + self.vector(3.0).abs().as_dvec3()).into());
                Move { id, position, rotation, velocity, teleport: self.chance(0.7) }.into()
            }
            45..60 => SetParameter {
                id,
                name: self.pick(&["power", "opacity", "density"]).into(),
                value: self.within(0.0, 1.0),
            }
            .into(),
            60..85 => {
                let strength = self.pick(&[0.01, 8.0]);
                Wind::new(self.vector(strength)).into()
            }
            _ => Ground { height: self.chance(0.9).then(|| self.within(-1.0, 1.0).into()), soft: true }.into(),
        }
    }
}
