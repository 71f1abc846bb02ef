//! Particles stepped one by one, tick by tick: the reference, and the exact state that children are born from.

use emberline_codec::{SUBTICKS, Sample, SourceId};
use emberline_proto::Tick;
use glam::{DVec3, Vec3};

use super::{
    Body, ClosedForm, EmitState, GHOSTS_MAX, Ghost, Inputs, Newborn, Obstacles, RAMPS, Stepped, Surroundings, TRAITS,
    Terms,
};
use crate::Counters;
use crate::math::derive_seed;
use crate::program::Node;

/// What each step reads and writes.
#[derive(Clone, Copy, Debug)]
struct Moving {
    body: Body<f32>,
    /// In subticks.
    age: u32,
    life: u32,
}

/// What only drawing and children read.
#[derive(Clone, Copy, Debug)]
struct Identity {
    index: u32,
    traits: [f32; TRAITS],
    tint: Vec3,
}

/// What children need to know of a particle's latest tick.
#[derive(Clone, Copy, Debug)]
struct Story {
    /// Where it was when the tick, or its life, began.
    start: Vec3,
    hit: bool,
    died: bool,
}

/// One particle of the reference, unquantised.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExactParticle {
    /// The source that the encoding engine puts it in.
    pub source: SourceId,
    /// In the world.
    pub position: DVec3,
    /// In the world's axes.
    pub velocity: Vec3,
    /// In the world's axes.
    pub tail: Vec3,
    /// All its channels, with the instance's opacity applied.
    pub sample: Sample,
    /// Its outline, if its look has one.
    pub contour: Option<emberline_codec::Contour>,
    /// How far its decoded position may be from `position` on each axis.
    pub tolerance: f32,
}

/// A particle as its children see it, in its pool's frame.
pub(crate) struct Parent<'a> {
    pub(crate) start: Vec3,
    /// With its own ancestors' movement included.
    pub(crate) body: Body<f32>,
    /// What a follower carries: its ancestors' ghosts, and then its own.
    pub(crate) ghosts: [Ghost<f32>; GHOSTS_MAX],
    /// In subticks.
    pub(crate) age: u32,
    pub(crate) tint: Vec3,
    /// One for each child node.
    pub(crate) emitters: &'a mut [EmitState],
}

/// The lists after the first two are empty unless the node follows ancestors, has a closed form or has children.
#[derive(Debug, Default)]
pub(crate) struct PlainPool {
    moving: Vec<Moving>,
    identities: Vec<Identity>,
    ghosts: Vec<Ghost<f32>>,
    terms: Vec<Terms<f32>>,
    stories: Vec<Story>,
    emitters: Vec<EmitState>,
    /// Those that died in this tick, in ascending order. They stay until their children have seen them.
    dead: Vec<usize>,
    next_index: u32,
}

impl PlainPool {
    pub(crate) fn live(&self) -> usize {
        self.moving.len() - self.dead.len()
    }

    /// Steps from the tick `before`. Returns how many count against the cap: all whose life was not simply over.
    #[inline(never)]
    pub(crate) fn step(
        &mut self,
        node: &Node,
        inputs: &Inputs<f32>,
        around: &Surroundings<'_>,
        before: Tick,
        counters: &mut Counters,
    ) -> usize {
        self.bury(node);
        let (motion, clock, seconds) = (&node.motion, node.motion.clock(before), node.tick_seconds);
        for at in 0..self.stories.len() {
            self.stories[at] = Story { start: self.whole_body(at, node).position.into(), hit: false, died: false };
        }
        for (at, ancestor) in node.ancestors.iter().enumerate() {
            let clock = ancestor.clock(before);
            let ghosts = self.ghosts.iter_mut().skip(at).step_by(node.ancestors.len());
            ghosts.for_each(|ghost| *ghost = ancestor.step_ghost(*ghost, inputs, around, clock, seconds));
        }
        match &node.formula {
            Some(formula) => self.step_formula(node, formula, counters),
            None if motion.reads_ground() && around.scenery.has_solids() => {
                self.step_forces(node, inputs, around, clock, counters)
            }
            None => self.step_forces(node, inputs, &(), clock, counters),
        }
    }

    // A loop with no call to the collision code keeps a body in registers, and takes half the time.
    #[inline(never)]
    fn step_forces(
        &mut self,
        node: &Node,
        inputs: &Inputs<f32>,
        obstacles: &impl Obstacles<f32>,
        clock: f32,
        counters: &mut Counters,
    ) -> usize {
        self.step_each(
            node,
            counters,
            #[inline(always)]
            |_, particle| node.motion.step(particle.body, inputs, obstacles, clock, node.tick_seconds),
        )
    }

    #[inline(never)]
    fn step_formula(&mut self, node: &Node, formula: &ClosedForm, counters: &mut Counters) -> usize {
        let (motion, terms) = (&node.motion, std::mem::take(&mut self.terms));
        let occupied = self.step_each(node, counters, |at, particle| {
            let body = formula.body(&terms[at], particle.age as f32);
            Stepped { body, dead: !motion.reaches(body.position), hit: false }
        });
        self.terms = terms;
        occupied
    }

    #[inline(always)]
    fn step_each(
        &mut self,
        node: &Node,
        counters: &mut Counters,
        step: impl Fn(usize, &Moving) -> Stepped<f32>,
    ) -> usize {
        let motion = &node.motion;
        let mut occupied = self.moving.len();
        for (at, particle) in self.moving.iter_mut().enumerate() {
            particle.age += SUBTICKS;
            if particle.age >= particle.life {
                occupied -= 1;
                self.dead.push(at);
                continue;
            }
            let stepped = step(at, particle);
            if stepped.dead {
                self.dead.push(at);
                if !motion.reaches(stepped.body.position) {
                    counters.out_of_reach += 1;
                    continue;
                }
            }
            particle.body = stepped.body;
            if let (true, Some(story)) = (stepped.hit, self.stories.get_mut(at)) {
                story.hit = true;
            }
        }
        if !self.stories.is_empty() {
            self.dead.iter().for_each(|&at| self.stories[at].died = true);
        }
        occupied
    }

    fn bury(&mut self, node: &Node) {
        fn swap_remove_row<T: Copy>(rows: &mut Vec<T>, row: usize, width: usize) {
            if width > 0 {
                let last = rows.len() - width;
                rows.copy_within(last.., row * width);
                rows.truncate(last);
            }
        }
        while let Some(at) = self.dead.pop() {
            self.moving.swap_remove(at);
            self.identities.swap_remove(at);
            swap_remove_row(&mut self.ghosts, at, node.ancestors.len());
            swap_remove_row(&mut self.terms, at, node.formula.is_some().into());
            swap_remove_row(&mut self.stories, at, node.children.min(1));
            swap_remove_row(&mut self.emitters, at, node.children);
        }
    }

    /// Adds a particle that is `phase` subticks old, and was born at `start`.
    #[inline(always)]
    pub(crate) fn add(
        &mut self,
        node: &Node,
        newborn: &Newborn,
        (ghosts, terms): (&[Ghost<f32>], Option<&Terms<f32>>),
        phase: u32,
        start: Vec3,
        seed: u64,
    ) {
        self.moving.push(Moving { body: newborn.body, age: phase, life: newborn.life });
        self.identities.push(Identity { index: self.next_index, traits: newborn.traits, tint: newborn.tint });
        self.next_index = self.next_index.wrapping_add(1);
        if !ghosts.is_empty() {
            self.ghosts.extend_from_slice(ghosts);
        }
        if let Some(terms) = terms {
            self.terms.push(*terms);
        }
        if node.children > 0 {
            self.stories.push(Story { start, hit: false, died: false });
            self.emitters.extend((0..node.children).map(|child| EmitState::new(derive_seed(seed, child as u64))));
        }
    }

    fn ghosts(&self, at: usize, node: &Node) -> &[Ghost<f32>] {
        &self.ghosts[at * node.ancestors.len()..][..node.ancestors.len()]
    }

    fn whole_body(&self, at: usize, node: &Node) -> Body<f32> {
        self.ghosts(at, node).iter().fold(self.moving[at].body, |body, ghost| body.carried_by(ghost.body))
    }

    /// How many particles were alive in this tick, if the node has children.
    pub(crate) fn parents(&self) -> usize {
        self.stories.len()
    }

    /// Whether a parent hit the ground in this tick, and whether it died.
    #[inline(always)]
    pub(crate) fn fate(&self, at: usize) -> (bool, bool) {
        (self.stories[at].hit, self.stories[at].died)
    }

    pub(crate) fn parent(&mut self, at: usize, node: &Node) -> Parent<'_> {
        let (Moving { body, age, life }, Story { start, died, .. }) = (self.moving[at], self.stories[at]);
        let ticks_left = if died { 0 } else { (life - age - 1) / SUBTICKS };
        let mut ghosts = [Ghost { body, ticks_left: ticks_left as f32 }; GHOSTS_MAX];
        ghosts[..node.ancestors.len()].copy_from_slice(self.ghosts(at, node));
        let (body, tint) = (self.whole_body(at, node), self.identities[at].tint);
        let emitters = &mut self.emitters[at * node.children..][..node.children];
        Parent { start, body, ghosts, age, tint, emitters }
    }

    /// Each live particle's velocity and channels, in the pool's frame. The node must be drawn.
    pub(crate) fn samples<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = (Vec3, Sample)> + 'a {
        let live = (0..self.moving.len()).filter(|at| self.dead.binary_search(at).is_err());
        live.filter_map(move |at| {
            let (coding, Moving { age, life, .. }) = (node.coding.as_ref()?, self.moving[at]);
            let (body, Identity { index, traits, .. }) = (self.whole_body(at, node), &self.identities[at]);
            let seconds = age as f32 * node.tick_seconds / SUBTICKS as f32;
            let ramp = |nth: usize| self.terms[at][RAMPS + nth];
            let track = |track: usize| coding.tracks[track].value(body, seconds, ramp);
            let attribute = |attribute: usize| traits[coding.attributes[attribute].which as usize];
            let sample = coding.look.evaluate(seconds, age as f32 / life as f32, track, attribute);
            Some((body.velocity.into(), Sample { index: *index, ..sample }))
        })
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        use crate::capacity_bytes as bytes;
        let rare =
            bytes(&self.terms) + bytes(&self.ghosts) + bytes(&self.stories) + bytes(&self.emitters) + bytes(&self.dead);
        size_of::<Self>() + bytes(&self.moving) + bytes(&self.identities) + rare
    }
}
