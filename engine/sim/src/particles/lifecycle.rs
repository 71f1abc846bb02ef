//! How old a particle is, whose it is, and the rules that end it before its life is over.

use emberline_codec::SUBTICKS;
use emberline_effects::format::Emitter;
use glam::Vec3;

use super::spawn::EmitState;

/// The subticks since the tick that a particle of this age was born in.
#[inline(always)]
pub(crate) fn elapsed(age: u32) -> u32 {
    age - age % SUBTICKS
}

/// What each step reads and writes, in subticks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lifespan {
    pub(crate) age: u32,
    /// The age at which it goes.
    pub(crate) end: u32,
}

impl Lifespan {
    /// The subticks since the tick that it was born in.
    #[inline(always)]
    pub(crate) fn elapsed(self) -> f32 {
        elapsed(self.age) as f32
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Identity {
    /// Its number among its pool's births.
    pub(crate) index: u32,
    /// Its parent's serial.
    pub(crate) parent: u32,
}

/// What a particle that carries emitters keeps for them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parenthood {
    /// Its number among its node's births, in whichever pool.
    pub(crate) serial: u32,
    pub(crate) tint: Vec3,
    /// The last age at which it is known to have a child, or an emitter that is not spent.
    pub(crate) busy_until: u32,
    /// Whether it hit something in this tick, and whether it ended.
    pub(crate) has_hit: bool,
    pub(crate) has_ended: bool,
}

/// The most memory that a particle takes to carry `children` emitters, if its frame needs `width` columns.
pub(crate) fn parent_bytes(width: usize, children: usize) -> usize {
    let own = size_of::<(Lifespan, Identity, Parenthood)>() + 2 * width * size_of::<f32>();
    if children == 0 { 0 } else { own + children * size_of::<EmitState>() }
}

/// What ends a node's particles early, beside their motion.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct EndRules {
    /// A root's parent is its instance, which ends when it is stopped.
    pub(crate) with_parent: bool,
    /// Once its emitters are spent and the lives of all their particles are over.
    pub(crate) with_children: bool,
    /// The same rule with no emitters, under which a particle lasts one tick.
    pub(crate) is_fleeting: bool,
    /// It lingers until its instance is stopped.
    pub(crate) is_immortal: bool,
}

impl EndRules {
    pub(crate) fn new(emitter: &Emitter) -> Self {
        emitter.animate.as_ref().map_or_else(Self::default, |animate| Self {
            with_parent: animate.ends_with_parent,
            with_children: animate.ends_with_children && !emitter.children.is_empty(),
            is_fleeting: animate.ends_with_children && emitter.children.is_empty(),
            is_immortal: animate.linger.is_infinite(),
        })
    }
}

/// The particles of one pool that those rules end in this tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Endings<'a> {
    pub(crate) is_all: bool,
    /// In ascending order, the serials of the parents whose children end.
    pub(crate) parents: &'a [u32],
    /// In ascending order, other particles, by their numbers among the pool's births.
    pub(crate) indices: &'a [u32],
}

impl Endings<'_> {
    #[inline(always)]
    pub(crate) fn any(&self) -> bool {
        self.is_all || !self.parents.is_empty() || !self.indices.is_empty()
    }

    /// Whether the particle of this index and parent ends.
    #[inline(always)]
    pub(crate) fn include(&self, index: u32, parent: Option<u32>) -> bool {
        let is_orphaned = parent.is_some_and(|parent| self.parents.binary_search(&parent).is_ok());
        self.is_all || is_orphaned || self.indices.binary_search(&index).is_ok()
    }
}
