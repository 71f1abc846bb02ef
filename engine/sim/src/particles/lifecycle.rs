//! How old a particle is, whose it is, and the rules that end it before its life is over.

use emberline_codec::SUBTICKS;
use emberline_effects::format::Emitter;
use glam::Vec3;

use super::spawn::EmitState;

/// Returns the subticks since the tick that a particle of this age was born in.
#[inline(always)]
pub(crate) fn elapsed(age: u32) -> u32 {
    age - age % SUBTICKS
}

/// A particle's age and the age at which it goes, in subticks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lifespan {
    pub(crate) age: u32,
    /// The age at which it goes.
    pub(crate) end: u32,
}

impl Lifespan {
    /// Returns the subticks since the tick that the particle was born in.
    #[inline(always)]
    pub(crate) fn elapsed(self) -> f32 {
        elapsed(self.age) as f32
    }
}

/// What tells a particle from the others of its buffer, and whose child it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Identity {
    /// The particle's number among its buffer's births.
    pub(crate) index: u32,
    /// The serial of the particle's parent; 0 for a root's.
    pub(crate) parent: u32,
}

/// What a particle that carries emitters keeps for them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parenthood {
    /// The particle's number among its node's births, in whichever buffer.
    pub(crate) serial: u32,
    /// The colour that children with `inherit_tint` take.
    pub(crate) tint: Vec3,
    /// The last age at which it is known to have a child, or an emitter that is not spent.
    pub(crate) busy_until: u32,
    /// The ticks from its root ancestor's birth to its own.
    pub(crate) lineage_ticks: u16,
    /// Whether it hit something in this tick.
    pub(crate) has_hit: bool,
    /// Whether it ended in this tick.
    pub(crate) has_ended: bool,
}

/// Returns the most memory that a particle takes to carry `children` emitters, if its transform needs `width` columns.
///
/// Budgets count this, so a change to the size of any of these types changes what a full stage sheds.
pub(crate) fn parent_bytes(width: usize, children: usize) -> usize {
    if children == 0 {
        return 0;
    }
    // It keeps its row at this tick, and at the tick before.
    let row_bytes = 2 * width * size_of::<f32>();
    size_of::<(Lifespan, Identity, Parenthood)>() + row_bytes + children * size_of::<EmitState>()
}

/// What ends a node's particles early, beside their motion.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct EndRules {
    /// Whether a particle ends with its parent. A root's parent is its instance, which ends when it is stopped.
    pub(crate) with_parent: bool,
    /// Whether a particle ends once its emitters are spent and the lives of all their particles are over.
    pub(crate) with_children: bool,
    /// Whether a particle lasts one tick, which is what `ends_with_children` means for one that has no emitters.
    pub(crate) is_fleeting: bool,
    /// Whether a particle lingers until its instance is stopped.
    pub(crate) is_immortal: bool,
}

impl EndRules {
    pub(crate) fn new(emitter: &Emitter) -> Self {
        let Some(animate) = &emitter.animate else { return Self::default() };
        Self {
            with_parent: animate.ends_with_parent,
            with_children: animate.ends_with_children && !emitter.children.is_empty(),
            is_fleeting: animate.ends_with_children && emitter.children.is_empty(),
            is_immortal: animate.linger.is_infinite(),
        }
    }
}

/// The particles of one buffer that the [`EndRules`] end in this tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Endings<'a> {
    /// Whether every particle ends.
    pub(crate) is_all: bool,
    /// The sorted serials of the parents whose children end.
    pub(crate) parents: &'a [u32],
    /// The sorted indices of other particles that end.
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
