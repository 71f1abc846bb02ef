//! What a commit says beside its rows.

use emberline_codec::{Palette, Projector, SortOffset, TintInputs};
use glam::{DQuat, DVec3, Vec4};

use crate::scene::Instance;

/// What applies to the whole of a source at one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DrawState {
    /// The point of the world that the source is sorted by, and that its range is measured from.
    pub(crate) anchor: DVec3,
    /// The rotation of a source whose rows are in its instance's own space.
    pub(crate) rotation: DQuat,
    pub(crate) standing: SortOffset,
    /// The instance's own tint and colour parameters, which viewers apply last.
    pub(crate) palette: Palette,
    /// Whether viewers jump to this state, instead of blending from the one before.
    pub(crate) is_teleport: bool,
    /// The colour that multiplies every row's, with the instance's opacity in its alpha.
    pub(crate) tint: Vec4,
    /// What the source brings to its look's tint curves, which multiply `tint`.
    pub(crate) tint_inputs: TintInputs,
    /// The life that the look's curves run over, in subticks; 0 if nothing ages.
    pub(crate) life_subticks: u32,
    /// What lays the texture on projected rows. Its centre is in the world.
    pub(crate) projector: Option<Projector>,
}

impl DrawState {
    /// Makes the state of a white, ageless source that belongs to no instance.
    pub(crate) fn at(anchor: DVec3) -> Self {
        Self {
            anchor,
            rotation: DQuat::IDENTITY,
            standing: SortOffset::default(),
            palette: Palette::default(),
            is_teleport: false,
            tint: Vec4::ONE,
            tint_inputs: TintInputs::default(),
            life_subticks: 0,
            projector: None,
        }
    }

    /// Makes the state of one of an instance's drawables. It is submerged with its owner, but does not take its rung.
    pub(crate) fn of(instance: &Instance, anchor: DVec3) -> Self {
        Self {
            standing: SortOffset { rung: 0, ..instance.effective.standing },
            palette: instance.effective.palette,
            is_teleport: instance.changes.teleported,
            ..Self::at(anchor)
        }
    }

    /// Makes the state of a drawable whose rows are in its instance's own space, and which fades with the instance.
    pub(crate) fn local_to(instance: &Instance) -> Self {
        Self {
            rotation: instance.rotation,
            tint: Vec4::ONE.with_w(instance.effective.opacity),
            ..Self::of(instance, instance.position)
        }
    }
}

/// Which of a source's rows a commit leaves alone. The pushed rows follow them.
#[derive(Clone, Copy, Debug)]
pub(crate) enum KeptRows {
    None,
    All,
    /// The `kept` rows that follow the first `dropped`.
    Middle {
        dropped: usize,
        kept: usize,
    },
}
