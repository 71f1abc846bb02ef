//! What a source has beside its blocks when a viewer plays it from a variant.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::pose::Placement;
use crate::variant::Variant;

/// The pose that a particle's play had at its birth, as a change to its source's [`Placement`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Launch {
    /// What is added to the placement's base.
    pub offset: Vec3,
    /// What takes the place of the placement's axes.
    pub axes: Quat,
}

impl Placement {
    /// The transform of a particle that has a launch of its own.
    #[must_use]
    pub fn launched(self, launch: &Launch) -> Self {
        Self { base: self.base + launch.offset.as_dvec3(), axes: launch.axes, ..self }
    }
}

/// How one play differs from the variant, in one of its sources.
#[derive(Clone, Debug)]
pub(crate) struct Played {
    pub(crate) variant: Arc<Variant>,
    /// The source's number in the variant.
    pub(crate) number: usize,
    /// How many ticks the source's state is ahead of its replica's tick. A play goes on while no frames come.
    pub(crate) lead_ticks: f32,
    /// The play's rotation when the source began. It applies to positions that are not in the emitter's own axes.
    pub(super) axes: Quat,
    /// The launch of each slot. It is empty until a birth finds that the play has moved.
    launches: Vec<Launch>,
    /// Whether each slot's particle was born outside the play's gate. It is empty while no live one was.
    hidden: Vec<bool>,
    /// The number of live particles that are hidden.
    pub(super) hidden_count: usize,
}

impl Played {
    pub(crate) fn new(variant: Arc<Variant>, number: usize, axes: Quat) -> Self {
        Self { variant, number, lead_ticks: 0.0, axes, launches: Vec::new(), hidden: Vec::new(), hidden_count: 0 }
    }

    /// The launch of a particle that is born before the play has moved.
    fn first_launch(&self) -> Launch {
        Launch { offset: Vec3::ZERO, axes: self.axes }
    }

    /// Records a birth's launch; `None` if it is where the source began.
    pub(crate) fn set_launch(&mut self, slot: usize, launch: Option<Launch>) {
        let first = self.first_launch();
        if launch.is_some() && slot >= self.launches.len() {
            self.launches.resize(slot + 1, first);
        }
        if let Some(kept) = self.launches.get_mut(slot) {
            *kept = launch.unwrap_or(first);
        }
    }

    /// Records whether a birth is hidden. [`Played::count_hidden`] must follow the tick's last.
    pub(crate) fn set_hidden(&mut self, slot: usize, is_hidden: bool) {
        if is_hidden && slot >= self.hidden.len() {
            self.hidden.resize(slot + 1, false);
        }
        if let Some(kept) = self.hidden.get_mut(slot) {
            *kept = is_hidden;
        }
    }

    /// Counts the hidden among the slots that are taken.
    pub(super) fn count_hidden(&mut self, taken_slots: impl Iterator<Item = usize>) {
        if self.hidden.is_empty() {
            return;
        }
        self.hidden_count = taken_slots.filter(|&slot| self.is_hidden(slot)).count();
        if self.hidden_count == 0 {
            self.hidden.clear();
        }
    }

    #[inline]
    pub(super) fn is_hidden(&self, slot: usize) -> bool {
        self.hidden.get(slot) == Some(&true)
    }

    /// A slot's launch, if any particle has one of its own.
    #[inline]
    pub(super) fn launch(&self, slot: usize) -> Option<Launch> {
        self.has_launches().then(|| self.launches.get(slot).copied().unwrap_or(self.first_launch()))
    }

    #[inline]
    pub(super) fn has_launches(&self) -> bool {
        !self.launches.is_empty()
    }

    /// Whether the source's particles are exactly the variant's, so that all such plays can share one copy of them.
    pub(crate) fn is_unaltered(&self) -> bool {
        self.hidden_count == 0 && !self.has_launches()
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of::<Self>() + self.launches.capacity() * size_of::<Launch>() + self.hidden.capacity()
    }
}
