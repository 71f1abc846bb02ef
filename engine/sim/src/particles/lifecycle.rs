//! The rules that end a particle before its life is over.

use emberline_effects::format::Emitter;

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
