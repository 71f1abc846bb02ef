//! Writes the file of a random effect: trees of emitters, the other families, and a script.

use std::fmt::Write;

use super::features::{ANIMATED, FORCES, Feature, GENERAL, HEADS, OUTLINES};
use super::generator::{EFFECT_COUNT, Generator};

/// An emitter this far below its root has no children.
const DEPTH_MAX: usize = 3;

const CLOSED_FORM_TYPES: [&str; 12] = [
    "still",
    "local_velocity",
    "arc",
    "spinning_arc",
    "swarm",
    "explode",
    "implode",
    "local_arc",
    "local_spinning_arc",
    "world_arc",
    "world_spinning_arc",
    "world_velocity",
];

/// What an emitter's place in its tree allows it.
#[derive(Clone, Copy, Default)]
struct Ancestry {
    depth: usize,
    parent_collides: bool,
    is_animated: bool,
}

impl Generator {
    pub fn effect(&mut self) -> String {
        let mut text = String::from("version = 1\n");
        if self.chance(0.3) {
            text += &self.fill("tolerance = <0.001:0.05>\n");
        }
        text += &self.root_keys();
        text += "parameters.power = { default = 1, min = 0, max = 2 }\n";
        for _ in 0..self.pick(&[1, 2]) {
            self.write_emitter("emitter", Ancestry::default(), &mut text);
        }
        let tables = self.other_tables() + &self.script();
        text + &self.fill(&tables)
    }

    /// Returns keys of the file's root, which must precede its tables.
    fn root_keys(&mut self) -> String {
        let mut keys = String::new();
        for line in ["default_script = 'main'\n", "orphaned = 'free'\n", "range = <2:60>\n"] {
            if self.chance(0.3) {
                keys += line;
            }
        }
        self.fill(&keys)
    }

    /// Writes an emitter, under the name of its table, and then its descendants.
    fn write_emitter(&mut self, table: &str, ancestry: Ancestry, text: &mut String) {
        let is_root = ancestry.depth == 0;
        let has_animate = self.chance(if ancestry.is_animated { 0.9 } else { 0.35 });
        let is_animated = has_animate || ancestry.is_animated;
        let space = if is_animated && !is_root { "world" } else { self.pick(&["world", "world", "anchored", "local"]) };
        let child_count = if ancestry.depth >= DEPTH_MAX {
            0
        } else if is_animated {
            self.pick(&[0, 1, 1, 2])
        } else {
            self.pick(&[0, 0, 0, 1, 2])
        };

        let mut lines = self.birth_lines(ancestry);
        if self.chance(if is_animated { 0.2 } else { 0.85 }) {
            lines.extend(self.lines_of(FORCES));
        }
        lines.extend(self.head_lines(child_count > 0));
        lines.extend(self.lines_for_place(is_root, space));

        writeln!(text, "[[{table}]]\nspace = '{space}'\ndraw.grid = [2, 2]").unwrap();
        if has_animate {
            writeln!(text, "{}", self.inheritance()).unwrap();
            lines.extend(self.lines_of(ANIMATED));
        }
        if lines.iter().any(|line| line.starts_with("draw.frames")) {
            // The two say different things of what follows the last cell, so they cannot go together.
            lines.retain(|line| !line.starts_with("animate.cells"));
        }
        for line in &lines {
            writeln!(text, "{}", self.fill(line)).unwrap();
        }

        let parent_collides = lines.iter().any(|line| line.starts_with("motion.collision"));
        let of_children = Ancestry { depth: ancestry.depth + 1, parent_collides, is_animated };
        for _ in 0..child_count {
            self.write_emitter(&format!("{table}.child"), of_children, text);
        }
    }

    /// Returns at most one line of each feature.
    fn lines_of(&mut self, features: &[Feature]) -> Vec<&'static str> {
        let mut lines = Vec::new();
        for feature in features {
            if self.chance(feature.probability) {
                lines.push(self.pick(feature.lines));
            }
        }
        lines
    }

    fn birth_lines(&mut self, ancestry: Ancestry) -> Vec<&'static str> {
        let emission = self.emission(ancestry);
        let life = self.pick(&["birth.life = [<0:0.5>, <0.5:2.5>]", "birth.life = <0.01:0.2>", "birth.life = <2:6>"]);
        let size = self.pick(&[
            "birth.size = [<0.005:0.1>, <0.1:0.6>]",
            "birth.size = { value = <0.02:0.3>, parameter = 'power' }",
        ]);
        let mut lines = vec![emission, life, size];
        lines.extend(self.lines_of(GENERAL));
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
            "emit = { bursts = [{ count = [2, 9], cycles = 3, interval = <0.01:0.2>, chance = 0.8 }, { time = <0:1> }], max_live = 200 }",
            "emit = { bursts = [{ count = <4:30>, over = <0:0.5>, jitter = <0:1>, period = 0.5 }], max_live = 400 }",
            "emit = { per_metre = <1:9>, rate = 5, max_live = 60 }",
        ];
        if ancestry.depth == 0 {
            emissions.push("emit = { rate = <5:30>, prewarm = <0.1:1.5>, max_live = 300 }");
        }
        if ancestry.depth > 0 {
            emissions.push("emit = { when = 'death', burst = <1:4>, max_live = 200 }");
        }
        if ancestry.parent_collides {
            emissions.push("emit = { when = 'bounce', burst = 2, max_live = 200 }");
        }
        self.pick(&emissions)
    }

    fn head_lines(&mut self, has_children: bool) -> Vec<&'static str> {
        if has_children && self.chance(0.3) {
            return vec!["draw.head = 'none'"];
        }
        if self.chance(0.1) {
            return vec!["draw.mesh = 'shard'", self.pick(&["", "draw.head = 'view'", "draw.head = 'velocity'"])];
        }
        let mut lines = self.lines_of(HEADS);
        lines.extend(self.lines_of(OUTLINES));
        lines
    }

    /// Returns lines that only a root, or only a child, may have.
    fn lines_for_place(&mut self, is_root: bool, space: &str) -> Vec<&'static str> {
        let mut lines = Vec::new();
        if is_root && self.chance(0.2) {
            lines.push("copies = [[0, 0, 0], [2, 0, 0]]\nbirth.inherit_movement.scale = 5");
        }
        if is_root && self.chance(0.1) {
            lines.push("vanish_on_stop = true");
        }
        if !is_root && self.chance(0.4) {
            lines.push("birth.inherit_tint = true");
        }
        if !is_root && self.chance(0.2) {
            lines.push("birth.inherit_look = { size = true, color = true }");
        }
        if is_root && space == "world" && self.chance(0.2) {
            lines.push("motion.follow = { speeds = [0, 10], fractions = [<0:1>, <0:1>] }");
        }
        lines
    }

    fn inheritance(&mut self) -> String {
        const BONDS: &[&str] = &["always", "always", "birth", "never"];
        let position = self.pick(BONDS);
        let rotation = self.pick(BONDS);
        let scale = self.pick(BONDS);
        let color = self.pick(BONDS);
        let between_ticks = self.chance(0.8);
        format!(
            "animate.inherit = {{ position = '{position}', rotation = '{rotation}', scale = '{scale}', color = '{color}', \
             between_ticks = {between_ticks} }}"
        )
    }

    /// Returns some of a closed form, the other families and an owner, with their numbers yet to be filled in.
    fn other_tables(&mut self) -> String {
        let closed_form_type = self.pick(&CLOSED_FORM_TYPES);
        let space = self.pick(&["world", "anchored", "local"]);
        let decal_type = self.pick(&["ground", "ring"]);
        let closed_form = self.closed_form(closed_form_type, space);
        let decal_life = self.pick(&["0", "<0.1:2>"]);
        let decal =
            format!("[[decal]]\ntype = '{decal_type}'\nradius = <0.1:2>\nangle = [0, 6]\nlife = {decal_life}\n");
        let tables = [
            &closed_form,
            &decal,
            "[[decal]]\ntype = 'shadow'\ndraw.opacity.parameter = 'power'\n",
            "[[ribbon]]\nrate = <5:300>\nlife = <0.05:1>\nabove = { value = <0:1>, parameter = 'power' }\n\
             gravity = <-2:2>\ndraw.size = [1, <0:3>]\n",
            "[[beam]]\ntargets = [[<-9:9>, 1, 0], [2, <0:5>, 3]]\nsegment = <0.2:3>\nstrands = 2\nlife = <0.2:2>\n\
             draw.tint = [[0, '#f00'], [1, '#0ff']]\n",
            "[footprints]\nstride = <0.05:0.5>\nlife = <0.2:3>\n",
            "[foam]\n",
            "[[light]]\nlife = <0.1:2>\nrange = [<1:9>, 0]\ndimmer = { value = 0.5, parameter = 'power' }\n",
            "[[text]]\nstring = '42'\nlife = <0.1:2>\nvelocity = [[-1, 1], <0:3>, 0]\ngravity = <0:5>\n",
            "[owner]\nparts.hand.position = [<-1:1>, 1, 0]\nreach = <0:5>\ntriggers.hit = [[0.5, 'main']]\n",
        ];
        tables.into_iter().filter(|_| self.chance(0.45)).collect()
    }

    fn closed_form(&mut self, form_type: &str, space: &str) -> String {
        let vector = "{ vector = [<-4:4>, <-4:4>, <-4:4>], scale = [<-1:1>, 1.5] }";
        let mut text = format!(
            "[[emitter]]\nspace = '{space}'\nemit.rate = <10:60>\nbirth = {{ life = <0.2:2>, size = [0.02, <0.03:0.4>] }}
            draw = {{ texture = 'solid', tail.time = <0:0.2> }}
            [emitter.closed_form]\ntype = '{form_type}'\na = {vector}\nb = {vector}\nc = {vector}\n\
            offset.length = [0, <0:2>]\nlife_spread = <0:1>\n"
        );
        if self.chance(0.5) {
            text += "scale = { start = <0:3>, end = <0:3>, spread = 0.5 }\n";
            text += "opacity = { start = <0:1>, end = <0:1>, spread = 0.3 }\n";
        }
        text
    }

    /// Returns a script that loops, and creates two of the case's effects, with its numbers yet to be filled in.
    fn script(&mut self) -> String {
        let first = self.within(0.0, EFFECT_COUNT as f32) as usize;
        let second = self.within(0.0, EFFECT_COUNT as f32) as usize;
        let ending = self.pick(&["stop", "destroy"]);
        format!(
            "[scripts]\nmain = [
                {{ at = 0, sound = {{ name = 'pop', probability = 0.5 }} }},
                {{ at = <0.3:0.6>, create = {{ effect = '{first}', slot = 1, offset = [0, <0:1>, 0] }} }},
                {{ at = 0.6, transparency = {{ start = <0:1>, end = <0:0.5>, duration = <0:0.4> }} }},
                {{ at = <0.7:0.9>, blocking_create = {{ effect = '{second}', slot = 1, part = 'hand' }} }},
                {{ at = 0.9, scale = {{ end = <0.5:2>, duration = <0:0.4> }} }},
                {{ at = 0.9, spin = [0, <-3:3>, 0] }},
                {{ at = 1, {ending} = 1 }},
                {{ at = 1, call = {{ script = 'main', pause = <0:0.5> }} }},
            ]\n"
        )
    }
}
