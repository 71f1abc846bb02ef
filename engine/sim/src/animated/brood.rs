//! The exact state of one animated node's particles.

use std::collections::VecDeque;

use emberline_codec::{SUBTICKS, SourceId};
use emberline_effects::format::{Bond, Space};
use glam::{DVec3, Mat3, Vec3};

use super::frame::Frame;
use super::rule::{Animation, Drift, Nature};
use crate::capacity_bytes;
use crate::particles::EmitState;

/// The root emitter's pose, as a particle that stays behind in the world keeps it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Launch {
    pub(super) position: DVec3,
    pub(super) axes: Mat3,
}

/// Where a particle is drawn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seat {
    pub(super) pool: SourceId,
    /// Counts that pool's births.
    pub(super) index: u32,
    /// `None` until its birth is written.
    pub(super) slot: Option<u32>,
    /// The launch's position from the pool's origin, in its units.
    pub(super) shift: Vec3,
    /// How long its last segments were.
    pub(super) span: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Living,
    /// It has ended in this tick, in which its child emitters still run.
    Ending,
    /// It is kept only for children to follow.
    Ended,
}

#[derive(Debug)]
pub(super) struct Particle {
    pub(super) nature: Nature,
    /// In subticks.
    pub(super) age: u32,
    pub(super) fate: Fate,
    /// This tick's frame, and then later ones. There is none past the tick that its time runs out in.
    pub(super) future: VecDeque<Frame>,
    /// The frame of the tick before.
    pub(super) before: Frame,
    /// As of the last of `future`: its own state, and its parent's frame.
    pub(super) drift: Drift,
    pub(super) within: Frame,
    /// Its parent's place, which that keeps until all its children have gone.
    pub(super) parent: Option<usize>,
    /// Its children that are kept, and those of them that have not ended.
    pub(super) children: u32,
    pub(super) living_children: u32,
    /// One for each child node; and whether any of those may still bear.
    pub(super) emitters: Box<[EmitState]>,
    pub(super) is_fertile: bool,
    /// Counts the node's births.
    pub(super) serial: u32,
    /// Its parent's serial.
    pub(super) strip: u32,
    pub(super) launch: Launch,
    pub(super) seat: Option<Seat>,
}

impl Particle {
    /// Works out its future until that has `frames`, or reaches its end. Its parent's must reach as far, or its own end.
    pub(super) fn extend(&mut self, animation: &Animation, frames: usize, parent: Option<(&Self, &Animation)>) {
        while self.future.len() < frames {
            let (ahead, inherits_color) = (self.future.len(), animation.inherit.color == Bond::Always);
            let age = self.age + ahead as u32 * SUBTICKS;
            if age >= self.nature.end + SUBTICKS {
                return;
            }
            if let Some((parent, rule, frame)) =
                parent.and_then(|(parent, rule)| Some((parent, rule, parent.future.get(ahead)?)))
            {
                let reading = || rule.reading(&parent.nature, parent.age + ahead as u32 * SUBTICKS);
                self.within = if inherits_color { rule.outlining.passed_on(frame, reading()) } else { *frame };
            }
            self.future.push_back(animation.frame(&self.nature, &mut self.drift, age, &self.within));
        }
    }

    /// One of its frames in the space of its pool.
    pub(super) fn shown(&self, frame: &Frame, space: Space) -> Frame {
        let (turn, shift) = (self.launch.axes, self.seat.map_or(Vec3::ZERO, |seat| seat.shift));
        match space {
            Space::Local => *frame,
            _ => Frame {
                axes: turn * frame.axes,
                position: shift + turn * frame.position,
                step: turn * frame.step,
                color: frame.color,
            },
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Brood {
    /// A particle keeps its place for life.
    pub(super) places: Vec<Option<Particle>>,
    vacant: Vec<usize>,
    /// Those that have not ended.
    pub(crate) living: usize,
    pub(super) born: u32,
    /// For each pool that has had a birth: its id, its births, and the place of the particle in each of its slots.
    pub(super) pools: Vec<(SourceId, u32, Vec<usize>)>,
}

impl Brood {
    pub(super) fn insert(&mut self, particle: Particle) -> usize {
        let at = self.vacant.pop().unwrap_or(self.places.len());
        self.places.resize_with(self.places.len().max(at + 1), || None);
        self.places[at] = Some(particle);
        at
    }

    pub(super) fn remove(&mut self, at: usize) {
        self.places[at] = None;
        self.vacant.push(at);
    }

    pub(super) fn get(&self, at: Option<usize>) -> Option<&Particle> {
        self.places.get(at?)?.as_ref()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.vacant.len() == self.places.len()
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let own =
            |particle: &Particle| particle.future.capacity() * size_of::<Frame>() + size_of_val(&*particle.emitters);
        capacity_bytes(&self.places) + self.places.iter().flatten().map(own).sum::<usize>()
    }
}
