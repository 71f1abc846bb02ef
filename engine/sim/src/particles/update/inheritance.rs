//! The base that a particle moves within: what it takes from its parent particle, or else from its emitter.

use emberline_codec::Interval;
use emberline_effects::format::{self, Bond, Emitter, Space};

use super::bounds::longest;
use super::{Frame, FrameBounds};
use crate::math::{Quaternion, Real, apart};
use crate::particles::buffer::{Attributes, Column};
use crate::particles::layout::Layout;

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
    /// Of the frames that the parent's children see.
    pub(crate) parent: FrameBounds,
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

    /// What a node's positions are relative to, given the same of its parent.
    pub(crate) fn space(emitter: &Emitter, is_animated: bool, parent: Option<Space>) -> Space {
        match (parent, Self::inheritance(emitter, is_animated, parent.is_some()).position) {
            (None, _) => emitter.space,
            (Some(parent), Bond::Always) => parent,
            (Some(_), Bond::Birth) => Space::World,
            (Some(_), Bond::Never) => Space::Local,
        }
    }

    /// `parent` is the space of the parent's particles, and the bounds of what they pass on.
    pub(crate) fn new(emitter: &Emitter, is_animated: bool, parent: Option<(Space, FrameBounds)>) -> Self {
        let inherit = Self::inheritance(emitter, is_animated, parent.is_some());
        let space = Self::space(emitter, is_animated, parent.map(|(space, _)| space));
        let reorients =
            parent.is_some_and(|(parent_space, _)| (parent_space == Space::Local) != (space == Space::Local));
        let parent = parent.map_or(FrameBounds::STILL, |(_, bounds)| bounds);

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

    /// Whether the rotation and the scale come from one and the same frame.
    pub(crate) fn takes_whole_axes(&self) -> bool {
        self.inherit.rotation == self.inherit.scale
    }

    /// Whether the axes' directions come from a frame that can be mirrored.
    pub(crate) fn takes_mirror(&self) -> bool {
        self.inherit.rotation != Bond::Never && self.parent.mirrors()
    }

    /// Of the base.
    pub(crate) fn bounds(&self) -> FrameBounds {
        let source = |bond: Bond| if bond == Bond::Never { FrameBounds::STILL } else { self.parent };
        let turned = source(self.inherit.rotation);
        let scaled = source(self.inherit.scale);
        let mut base = FrameBounds {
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

/// What a birth finds to inherit, all in the space of the newborn's pool.
pub(crate) struct Heritage {
    /// The parent's frame at the birth's own moment. For a root it is the emitter's.
    pub(crate) parent: Frame<f32>,
    /// The emitter's rotation, which stands in for a rotation that is not inherited.
    pub(crate) launch: Quaternion<f32>,
    /// What turns the parent's space into the pool's.
    pub(crate) reorientation: Quaternion<f32>,
}

/// The axes that a particle keeps from its birth, for what it does not follow.
#[derive(Clone, Copy, Debug)]
struct KeptAxes {
    rotation: Column,
    scale: Column,
    /// Only where they can be sheared.
    axes: Option<Column>,
}

/// The module that gives a particle's base.
#[derive(Debug)]
pub(crate) struct Inheritance {
    pub(crate) bonds: Bonds,
    pub(crate) bounds: FrameBounds,
    position: Option<Column>,
    axes: Option<KeptAxes>,
    pub(crate) reorientation: Option<Column>,
    color: Option<Column>,
}

impl Inheritance {
    /// Without `has_position` the base is at the origin, and without `has_axes` it is not turned.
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
    pub(crate) fn inherit(&self, row: &mut [f32], heritage: &Heritage) {
        if let Some(position) = self.position {
            row.set_vector(position, heritage.parent.position);
        }
        if let Some(color) = self.color {
            row[color.0..][..4].copy_from_slice(&heritage.parent.color);
        }
        if let Some(reorientation) = self.reorientation {
            row.set_quaternion(reorientation, heritage.reorientation);
        }
        if let Some(kept) = self.axes {
            self.keep_axes(row, kept, heritage);
        }
    }

    fn keep_axes(&self, row: &mut [f32], kept: KeptAxes, heritage: &Heritage) {
        let Bonds { inherit, follows_rotation, follows_scale, .. } = self.bonds;
        // What is followed is left neutral here, so that the kernel need only multiply it in.
        let neutral = Frame::IDENTITY;
        let emitter = Frame { rotation: heritage.launch, ..neutral };
        let turned = match inherit.rotation {
            _ if follows_rotation => &neutral,
            Bond::Never => &emitter,
            _ => &heritage.parent,
        };
        let scaled = if follows_scale || inherit.scale == Bond::Never { &neutral } else { &heritage.parent };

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

    /// The base, given the parent's frame now. That is only read for the parts that are followed.
    #[inline(always)]
    pub(crate) fn base<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), parent: &Frame<R>) -> Frame<R> {
        let bonds = &self.bonds;
        let mut base = Frame::identity(row.constant(0.0));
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
        parent: &Frame<R>,
        base: &mut Frame<R>,
    ) {
        apart!(parent.scale.x, {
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
