//! The base that a particle moves within: what it takes from its parent particle, or else from its emitter.
//!
//! # How it works
//! A file bonds each of a child's position, rotation, scale and colour to its parent's `always`, at its `birth`, or
//! `never`. Only a part that is bonded always *and* can change has to be followed. Any other is copied once into the
//! child's row:
//!
//! | the bond of `position` | the parent | the child's row holds | and its space is |
//! | --- | --- | --- | --- |
//! | always | moves | a copy of the parent's row | the parent's |
//! | always | is still | three numbers | the parent's |
//! | birth | either | three numbers | the world's |
//! | never | either | nothing | the emitter's |

use emberline_codec::Interval;
use emberline_effects::format::{self, Bond, Emitter, Space};

use super::bounds::longest;
use super::{ParticleTransform, TransformBounds};
use crate::math::{Quaternion, Real, out_of_line};
use crate::particles::row::{Attributes, Column, Layout};

/// What is known of a node's parent when the node is compiled.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ParentBounds {
    /// What the positions of the parent's particles are relative to.
    pub(crate) space: Space,
    /// What is known of the transforms that they pass on.
    pub(crate) bounds: TransformBounds,
}

/// When each part of its parent applies to a node's particles, and which parts must therefore be followed tick by tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bonds {
    pub(crate) inherit: format::Inheritance,
    /// What its positions are relative to.
    pub(crate) space: Space,
    pub(crate) follows_position: bool,
    pub(crate) follows_rotation: bool,
    pub(crate) follows_scale: bool,
    pub(crate) follows_color: bool,
    /// Whether its space is turned against its parent's, by an angle that is fixed at the birth.
    pub(crate) reorients: bool,
    /// What is known of the transforms that the parent's children see.
    pub(crate) parent: TransformBounds,
}

impl Bonds {
    fn inheritance(emitter: &Emitter, is_animated: bool, is_child: bool) -> format::Inheritance {
        let given = emitter.animate.as_ref().map(|animate| animate.inherit).unwrap_or_default();
        let position = match emitter.space {
            _ if is_child && is_animated => return given,
            _ if !is_child => Bond::Never,
            Space::World => Bond::Birth,
            Space::Anchored | Space::Local => Bond::Always,
        };
        format::Inheritance { position, rotation: Bond::Never, scale: Bond::Never, color: Bond::Never, ..given }
    }

    /// Returns what a node's positions are relative to, given what its parent's are.
    pub(crate) fn space(emitter: &Emitter, is_animated: bool, parent: Option<Space>) -> Space {
        match (parent, Self::inheritance(emitter, is_animated, parent.is_some()).position) {
            (None, _) => emitter.space,
            (Some(parent), Bond::Always) => parent,
            (Some(_), Bond::Birth) => Space::World,
            (Some(_), Bond::Never) => Space::Local,
        }
    }

    /// Works out a node's bonds. A root has no `parent`.
    pub(crate) fn new(emitter: &Emitter, is_animated: bool, parent: Option<ParentBounds>) -> Self {
        let inherit = Self::inheritance(emitter, is_animated, parent.is_some());
        let space = Self::space(emitter, is_animated, parent.map(|parent| parent.space));
        let reorients = parent.is_some_and(|parent| (parent.space == Space::Local) != (space == Space::Local));
        let parent = parent.map_or(TransformBounds::STILL, |parent| parent.bounds);

        let always = |bond: Bond| bond == Bond::Always;
        let takes_both = always(inherit.rotation) && always(inherit.scale);
        // A scale that passes through 0 turns its axis round, which counts as a part of the rotation.
        let directions_change = parent.rotates || (parent.rescales && parent.mirrors());
        Self {
            inherit,
            space,
            follows_position: always(inherit.position) && parent.moves,
            follows_rotation: if takes_both {
                parent.axes_change()
            } else {
                always(inherit.rotation) && directions_change
            },
            follows_scale: if takes_both { parent.axes_change() } else { always(inherit.scale) && parent.rescales },
            follows_color: always(inherit.color) && parent.recolors,
            reorients,
            parent,
        }
    }

    /// Whether its rows need a copy of the parent's.
    pub(crate) fn follows(&self) -> bool {
        self.follows_position || self.follows_rotation || self.follows_scale || self.follows_color
    }

    /// Whether the rotation and the scale come from one and the same transform.
    pub(crate) fn takes_whole_axes(&self) -> bool {
        self.inherit.rotation == self.inherit.scale
    }

    /// Whether the axes' directions come from a transform that can be mirrored.
    pub(crate) fn takes_mirror(&self) -> bool {
        self.inherit.rotation != Bond::Never && self.parent.mirrors()
    }

    /// Returns what is known of the base.
    pub(crate) fn bounds(&self) -> TransformBounds {
        let source = |bond: Bond| if bond == Bond::Never { TransformBounds::STILL } else { self.parent };
        let turned = source(self.inherit.rotation);
        let scaled = source(self.inherit.scale);
        let mut base = TransformBounds {
            moves: self.follows_position,
            rotates: self.follows_rotation && turned.rotates,
            rescales: self.follows_scale && scaled.rescales,
            recolors: self.follows_color,
            is_turned: match self.inherit.rotation {
                Bond::Never => self.space != Space::Local,
                _ => turned.is_turned || self.reorients,
            },
            color: source(self.inherit.color).color,
            ..scaled
        };
        if self.takes_whole_axes() {
            return base;
        }
        let sign = |axis: usize| if turned.scale[axis].low < 0.0 { [-1.0, 1.0].into() } else { Interval::ONE };
        base.scale = [0, 1, 2].map(|axis| sign(axis) * scaled.scale[axis].abs());
        base.rescales |= self.follows_rotation && turned.rescales && turned.mirrors();
        base.is_sheared = turned.is_sheared;
        base.is_uniform = scaled.is_uniform && !turned.is_sheared && (turned.is_uniform || !turned.mirrors());
        // Shear can lay all three axes along one line.
        base.stretch = longest(base.scale) * if base.is_sheared { 3_f32.sqrt() } else { 1.0 };
        if base.is_sheared {
            base.rotates = base.axes_change();
            base.rescales = base.rotates;
        }
        base
    }
}

/// What a birth finds to inherit, all in the space of the newborn's buffer.
pub(crate) struct Inherited {
    /// The parent's transform at the birth's own moment. For a root it is the emitter's.
    pub(crate) parent: ParticleTransform<f32>,
    /// The emitter's rotation, which stands in for a rotation that is not inherited.
    pub(crate) launch: Quaternion<f32>,
    /// What turns the parent's space into the buffer's.
    pub(crate) reorientation: Quaternion<f32>,
}

/// The axes that a particle keeps from its birth, for what it does not follow.
#[derive(Clone, Copy, Debug)]
struct KeptAxes {
    rotation: Column,
    scale: Column,
    /// The nine columns of the whole axes, which only those that can be sheared need.
    axes: Option<Column>,
}

/// The module that gives a particle's base.
#[derive(Debug)]
pub(crate) struct Inheritance {
    pub(crate) bonds: Bonds,
    /// What is known of the base.
    pub(crate) bounds: TransformBounds,
    /// The columns of the position that a particle keeps from its birth.
    position: Option<Column>,
    axes: Option<KeptAxes>,
    /// The columns of the rotation from the parent's space into the buffer's, if a followed rotation needs it.
    pub(crate) reorientation: Option<Column>,
    /// The columns of the colour that a particle keeps from its birth.
    color: Option<Column>,
}

impl Inheritance {
    /// Adds the columns of what a birth keeps.
    ///
    /// Without `has_position` the base is at the origin, and without `has_axes` it is not rotated.
    pub(crate) fn new(bonds: Bonds, has_position: bool, has_axes: bool, layout: &mut Layout) -> Self {
        let bounds = bonds.bounds();
        let keeps_axes = has_axes && !(bonds.follows_rotation && bonds.follows_scale);
        let keeps_color = bonds.inherit.color != Bond::Never && !bonds.follows_color;
        Self {
            bonds,
            bounds,
            position: (has_position && !bonds.follows_position).then(|| layout.constant(3)),
            axes: keeps_axes.then(|| KeptAxes {
                rotation: layout.constant(4),
                scale: layout.constant(3),
                axes: (bounds.is_sheared && !bonds.follows_rotation).then(|| layout.constant(9)),
            }),
            reorientation: (bonds.reorients && bonds.follows_rotation).then(|| layout.constant(4)),
            color: keeps_color.then(|| layout.constant(4)),
        }
    }

    /// Whether the base can be elsewhere than at the origin.
    pub(crate) fn has_position(&self) -> bool {
        self.position.is_some() || self.bonds.follows_position
    }

    /// Writes what a newborn keeps.
    #[inline(always)]
    pub(crate) fn inherit(&self, row: &mut [f32], inherited: &Inherited) {
        if let Some(position) = self.position {
            row.set_vector(position, inherited.parent.position);
        }
        if let Some(color) = self.color {
            row[color.0..][..4].copy_from_slice(&inherited.parent.color);
        }
        if let Some(reorientation) = self.reorientation {
            row.set_quaternion(reorientation, inherited.reorientation);
        }
        if let Some(kept) = self.axes {
            self.keep_axes(row, kept, inherited);
        }
    }

    fn keep_axes(&self, row: &mut [f32], kept: KeptAxes, inherited: &Inherited) {
        let Bonds { inherit, follows_rotation, follows_scale, .. } = self.bonds;
        // What is followed is left neutral here, so that the kernel need only multiply it in.
        let neutral = ParticleTransform::IDENTITY;
        let emitter = ParticleTransform { rotation: inherited.launch, ..neutral };
        let turned = match inherit.rotation {
            _ if follows_rotation => &neutral,
            Bond::Never => &emitter,
            _ => &inherited.parent,
        };
        let scaled = if follows_scale || inherit.scale == Bond::Never { &neutral } else { &inherited.parent };

        let mut scale = scaled.scale;
        let mut axes = turned.axes;
        if !self.bonds.takes_whole_axes() {
            scale = scale.magnitudes();
            if self.bonds.takes_mirror() {
                scale = scale.times(turned.scale.signs());
            }
            if kept.axes.is_some() {
                axes = axes.directions().stretched(scale);
            }
        }
        row.set_quaternion(kept.rotation, turned.rotation);
        row.set_vector(kept.scale, scale);
        if let Some(column) = kept.axes {
            row.set_matrix(column, axes);
        }
    }

    /// Returns the base, given the parent's transform now. That is only read for the parts that are followed.
    #[inline(always)]
    pub(crate) fn base<R: Real>(
        &self,
        row: &(impl Attributes<R> + ?Sized),
        parent: &ParticleTransform<R>,
    ) -> ParticleTransform<R> {
        let bonds = &self.bonds;
        let mut base = ParticleTransform::identity(row.constant(0.0));
        if bonds.follows_position {
            base.position = parent.position;
            base.velocity = parent.velocity;
        } else if let Some(position) = self.position {
            base.position = row.vector(position);
        }
        if bonds.follows_color {
            base.color = parent.color;
        } else if let Some(color) = self.color {
            base.color =
                [row.number(color), row.number(color.plus(1)), row.number(color.plus(2)), row.number(color.plus(3))];
        }
        match self.axes {
            Some(kept) => self.combine_axes(row, kept, parent, &mut base),
            None if bonds.follows_rotation => {
                base.rotation = parent.rotation;
                base.scale = parent.scale;
                base.axes = parent.axes;
            }
            None => {}
        }
        if let Some(reorientation) = self.reorientation {
            base.reorient(row.quaternion(reorientation));
        }
        base
    }

    #[inline(always)]
    fn combine_axes<R: Real>(
        &self,
        row: &(impl Attributes<R> + ?Sized),
        kept: KeptAxes,
        parent: &ParticleTransform<R>,
        base: &mut ParticleTransform<R>,
    ) {
        out_of_line!(parent.scale.x, {
            let bonds = &self.bonds;
            let mut followed = base.scale;
            if bonds.follows_scale {
                followed = parent.scale.magnitudes();
            } else if bonds.follows_rotation && bonds.takes_mirror() {
                followed = parent.scale.signs();
            }
            let scale = row.vector(kept.scale).times(followed);
            if let Some(axes) = kept.axes {
                base.shear(row.matrix(axes).stretched(followed));
            } else if self.bounds.is_sheared {
                base.shear(parent.axes.directions().stretched(scale));
            } else {
                base.orient(
                    if bonds.follows_rotation { parent.rotation } else { row.quaternion(kept.rotation) },
                    scale,
                );
            }
        })
    }
}
