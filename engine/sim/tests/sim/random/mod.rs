//! Random effects that use every feature of the format, and random histories of events for them.

mod families;

use std::fmt::Write;
use std::sync::Arc;

use emberline_effects::{Effect, Library};
use emberline_proto::v1::*;
use glam::{DVec3, Quat, Vec3};
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, RngSeed, TestRng};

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
        let mut dice = Dice(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)));
        let mut library = Library::default();
        for number in 0..EFFECTS {
            let text = dice.effect();
            library.insert(
                Effect::from_toml(&number.to_string(), &text).unwrap_or_else(|error| panic!("{error}\n{text}")),
            );
        }
        Self { library: Arc::new(library), history: dice.history(ticks) }
    }
}

struct Dice(TestRng);

impl Dice {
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
            self.emitter("emitter", 0, false, &mut text);
        }
        text + &self.other_tables()
    }

    fn emitter(&mut self, table: &str, depth: usize, parent_collides: bool, text: &mut String) {
        let (root, space) = (depth == 0, self.pick(&["world", "world", "anchored", "local"]));
        let (world, children) = (space == "world", if depth < 3 { self.pick(&[0, 0, 0, 1, 2]) } else { 0 });
        let collides = world && self.chance(0.5);
        let mut emissions = vec![
            "emit.rate = [<5:30>, <30:120>]",
            "emit = { burst = <1:30>, delay = <0:0.3> }",
            "emit = { rate = { value = <20:90>, parameter = 'power' }, max_live = 25 }",
            "emit = { burst = { value = 6, over_time = [[0, 1], [0.1, 0]], period = <0.2:0.6> }, total = 40 }",
            "emit = { interval = <0:0.1>, spacing = <0.05:1>, initial = 3, duration = <0.5:2>, max_live = 12 }",
        ];
        emissions.extend((!root).then_some("emit = { when = 'death', burst = <1:4>, max_live = 200 }"));
        emissions.extend(parent_collides.then_some("emit = { when = 'bounce', burst = 2, max_live = 200 }"));
        let emission = self.pick(&emissions);
        let always = [
            emission,
            if emission.starts_with("emit.") { "emit.max_live = 150" } else { "" },
            "position = [<-1:1>, <0:2>, <-1:1>]\ndraw.texture = 'solid'",
            self.pick(&[
                "shape = 'point'",
                "shape.cone = { angle = <0:1.5>, radius = <0:1> }",
                "shape.circle = { radius = [0, <0:2>], direction = 'around', places = 5 }",
                "shape.box.size = [<0:3>, <0:3>, <0:3>]",
                "shape.line.length = <0:5>",
                "shape.plane = { length = <0:3>, width = <0:3>, v_range = <0:1> }",
                "shape.sphere.radius = [0, <0:2>]",
                "shape.spline = { points = [[0, 0, 0], [<0:2>, 1, 0], [2, <0:2>, 1], [3, 0, <0:2>]], v_range = 1, scatter = 0.3 }",
            ]),
            self.pick(&["birth.life = [<0:0.5>, <0.5:2.5>]", "birth.life = <0.01:0.2>", "birth.life = <2:6>"]),
            self.pick(&["birth.size = [<0.005:0.1>, <0.1:0.6>]", "birth.size = { value = <0.02:0.3>, parameter = 'power' }"]),
        ];
        let sometimes = [
            (0.8, "birth.speed = [<-2:2>, <2:15>]"),
            (0.3, "rotation = [<-3:3>, <-3:3>, <-3:3>]"),
            (0.2, "birth.pivot = <-1:1>\nbirth.speed_variation = <0:1>"),
            (0.2, "birth.inherit_velocity = { scale = <0:0.3>, variation = 0.5 }"),
            (0.5, "birth.angle = [0, 6.28]\nbirth.spin = [<-9:0>, <-1:9>]"),
            (0.2, "birth.tumble = [<-5:0>, <0:5>]"),
            (0.4, "birth.shade = [<0:1>, <1:1.5>]\nbirth.alpha = [<0:1>, 1]"),
            (0.3, "birth.tints = ['#f80', '#3af', '#fff']"),
            (0.3, "birth.cell = [0, 4]\ndraw.grid = [2, 2]\ndraw.flipbook = [{ cells = [3, 0], repeat = <1:3> }]"),
            (0.6, "motion.gravity = <-3:12>"),
            (0.4, "motion.drag = <0:8>"),
            (0.5, "motion.wind = <0.1:3>"),
            (0.2, "motion.attraction = <-5:20>"),
            (0.2, "motion.spring = [<0:40>, <0:5>, <0:40>]"),
            (0.3, "motion.turbulence = { strength = <1:30>, wavelength = <0.3:4>, frequency = <0:3> }"),
            (0.1, "motion.die_past_emitter = true"),
            (0.3, "draw.tail = { time = <0.01:0.3>, cap_by_age = true }"),
            (
                0.5,
                "draw.size = [[0, <0:1>, 'out'], [0.4, <1:3>], [1, 0]]\ndraw.color = ['#fff', '#f40']\ndraw.alpha = [0, 1, 0]",
            ),
            (
                0.2,
                "draw.by_speed = { speeds = [0, <1:9>], size = [1, <0:3>], color = ['#00f', '#ff0'], alpha = [0.2, 1] }",
            ),
            (0.2, "draw.twinkle = { size = [0.5, 1.5] }"),
            (0.5, "draw.scale_size = true\ndraw.aspect = <0.3:3>"),
            (if children > 0 { 0.3 } else { 0.0 }, "draw.head = 'none'"),
            (if root { 0.2 } else { 0.0 }, "copies = [[0, 0, 0], [2, 0, 0]]\nbirth.inherit_movement.scale = 5"),
            (if root { 0.1 } else { 0.0 }, "vanish_on_stop = true"),
            (if root { 0.0 } else { 0.4 }, "birth.inherit_tint = true"),
            (if world { 0.1 } else { 0.0 }, "birth.ground_snap = true"),
            (if root && world { 0.2 } else { 0.0 }, "motion.follow = { speeds = [0, 10], fractions = [<0:1>, <0:1>] }"),
            (
                f32::from(collides),
                self.pick(&["motion.collision = { bounce = <0:1>, slide = <0:1> }", "motion.collision.die = true"]),
            ),
        ];
        writeln!(text, "[[{table}]]\nspace = '{space}'").unwrap();
        let chosen: Vec<_> =
            sometimes.into_iter().filter(|(odds, _)| self.chance(*odds)).map(|(_, line)| line).collect();
        always.into_iter().chain(chosen).for_each(|line| writeln!(text, "{}", self.fill(line)).unwrap());
        (0..children).for_each(|_| self.emitter(&format!("{table}.child"), depth + 1, collides, text));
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
