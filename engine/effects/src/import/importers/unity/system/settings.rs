//! One particle system as its modules see it: its keys, its clock, and its axes and scale.

use std::ops::RangeInclusive;

use glam::{DQuat, DVec3};

use super::super::prefab::{PlacedSystem, Placement};
use super::values::{ColorSpace, Cycle, MinMaxCurve, is_ticked, number};
use crate::format::InheritLook;
use crate::import::builders::SECONDS_MAX;
use crate::import::notes::Notes;
use crate::import::syntax::Element;

/// The format's range for a speed or an acceleration.
pub(super) const SIGNED: RangeInclusive<f64> = -1000.0..=1000.0;
/// The format's range for a size.
pub(super) const LENGTH: RangeInclusive<f64> = 0.0..=1000.0;
/// The format's range for a multiplier.
pub(super) const FACTOR: RangeInclusive<f64> = 0.0..=100.0;
/// The format's range for a time.
pub(super) const SECONDS: RangeInclusive<f64> = 0.0..=SECONDS_MAX;
/// The format's shortest period.
pub(super) const PERIOD_SECONDS_MIN: f64 = 0.01;

/// From this `serializedVersion` on, `moveWithTransform` is a choice of space. Before it, it is a tick box for local.
const VERSION_WITH_SPACES: i32 = 5;
/// A simulation that is slower than this stands still.
const PACE_MIN: f64 = 1e-4;
/// Factors of a scale that differ by less than this share are even.
const UNEVEN_SHARE_MIN: f64 = 0.01;

/// Where a system's particles are simulated.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SimulationSpace {
    Local,
    World,
    /// They follow some other object.
    Custom,
}

/// What every module of a system needs.
pub(super) struct System<'a> {
    /// The `ParticleSystem` component.
    pub(super) keys: &'a Element,
    /// The `ParticleSystemRenderer` component, which may be missing.
    pub(super) renderer: &'a Element,
    /// Where the system's game object is within the effect.
    pub(super) placement: Placement,
    /// The system's seconds in one real second, which Unity calls Simulation Speed.
    pub(super) pace: f64,
    /// The system's Duration in real seconds, and whether it loops.
    pub(super) cycle: Cycle,
    pub(super) space: SimulationSpace,
    pub(super) is_sub_emitter: bool,
    pub(super) inherited: Inherited,
    /// The rotation of the root emitter of the system's tree, within the effect.
    pub(super) tree_rotation: DQuat,
    /// The rotation of the system's own axes from that root emitter's.
    pub(super) rotation: DQuat,
    /// The metres in a unit of the shape, along each of the system's axes.
    pub(super) shape_scale: DVec3,
    /// The metres in a unit of a size or a speed, along each of the system's axes.
    pub(super) scale: DVec3,
    /// The metres in a unit of the world, which no transform scales.
    pub(super) metres_per_unit: f64,
    pub(super) color_space: ColorSpace,
}

/// What a sub-emitter's particles take from their parent.
#[derive(Clone, Copy)]
pub(super) struct Inherited {
    pub(super) look: InheritLook,
    /// What multiplies their size, for a parent of the mean size.
    pub(super) size: f64,
    /// What `look` multiplies their size by, for that same parent.
    pub(super) size_in_look: f64,
    /// What multiplies their lifetime.
    pub(super) life: f64,
}

impl Default for Inherited {
    fn default() -> Self {
        Self { look: InheritLook::default(), size: 1.0, size_in_look: 1.0, life: 1.0 }
    }
}

/// What is the same for all the systems of one tree of sub-emitters.
#[derive(Clone, Copy)]
pub(super) struct Surroundings {
    pub(super) tree_rotation: DQuat,
    pub(super) metres_per_unit: f64,
    /// Whether the project renders in linear light.
    pub(super) is_linear: bool,
}

impl<'a> System<'a> {
    /// Reads a system. Only a sub-emitter has anything `inherited`.
    pub(super) fn read(
        placed: &PlacedSystem<'a>,
        around: Surroundings,
        inherited: Option<Inherited>,
        notes: &mut Notes,
    ) -> Self {
        let keys = placed.system;
        let mut pace = number(keys, "simulationSpeed", number(keys, "speed", 1.0));
        if pace < PACE_MIN {
            notes.add("a simulation speed of 0 waits for a script, so it plays at a speed of 1");
            pace = 1.0;
        }
        let seconds = (number(keys, "lengthInSec", 5.0) / pace).clamp(PERIOD_SECONDS_MIN, SECONDS_MAX);

        let has_spaces = keys.choice("serializedVersion", VERSION_WITH_SPACES) >= VERSION_WITH_SPACES;
        let space = match (has_spaces, keys.choice("moveWithTransform", 0)) {
            (true, 1) | (false, 0) => SimulationSpace::World,
            (true, 2) => SimulationSpace::Custom,
            _ => SimulationSpace::Local,
        };

        let placement = &placed.placement;
        // Files from before the scaling modes behave as Shape does.
        let (shape_scale, scale) = match keys.choice("scalingMode", 2) {
            0 => (placement.scale, placement.scale),
            1 => (placement.local_scale, placement.local_scale),
            _ => (placement.scale, DVec3::ONE),
        };
        let is_unconverted = around.is_linear && !is_ticked(placed.renderer, "m_ApplyActiveColorSpace", false);
        Self {
            keys,
            renderer: placed.renderer,
            placement: placed.placement,
            pace,
            cycle: Cycle { seconds, repeats: is_ticked(keys, "looping", true) },
            space,
            is_sub_emitter: inherited.is_some(),
            inherited: inherited.unwrap_or_default(),
            tree_rotation: around.tree_rotation,
            rotation: around.tree_rotation.conjugate() * placement.rotation,
            shape_scale: shape_scale * around.metres_per_unit,
            scale: scale * around.metres_per_unit,
            metres_per_unit: around.metres_per_unit,
            color_space: if is_unconverted { ColorSpace::Linear } else { ColorSpace::Gamma },
        }
    }

    /// Returns a module, if it is switched on.
    pub(super) fn module(&self, name: &str) -> Option<&'a Element> {
        Some(self.keys.get(name)).filter(|module| is_ticked(module, "enabled", false))
    }

    /// Returns the start values of the main module, which is always on.
    pub(super) fn initial(&self) -> &'a Element {
        self.keys.get("InitialModule")
    }

    /// Returns whether the particles follow the emitter. A sub-emitter's never follow their parent particle.
    pub(super) fn is_local(&self) -> bool {
        self.space != SimulationSpace::World && !self.is_sub_emitter
    }

    /// Returns the metres in a unit of a length that has no direction.
    pub(super) fn mean_scale(&self) -> f64 {
        self.scale.abs().element_sum() / 3.0
    }

    /// Returns whether the scale differs from axis to axis.
    pub(super) fn is_unevenly_scaled(&self) -> bool {
        let lengths = self.scale.abs();
        lengths.max_element() - lengths.min_element() > lengths.max_element() * UNEVEN_SHARE_MIN
    }

    /// Returns the metres a real second in a unit of a speed that has no direction.
    pub(super) fn speed_unit(&self) -> f64 {
        self.mean_scale() * self.pace
    }

    /// Returns the start lifetime in real seconds. The Lifetime by Emitter Speed module counts as at rest.
    pub(super) fn life(&self) -> MinMaxCurve {
        let by_speed = self.module("LifetimeByEmitterSpeedModule");
        let at_rest = by_speed.map_or(1.0, |module| MinMaxCurve::read(module, "m_Curve", 1.0).middle().at(0.0)[0]);
        let unit = at_rest * self.inherited.life / self.pace;
        MinMaxCurve::read(self.initial(), "startLifetime", 5.0).map(|life| (life * unit).max(0.0))
    }

    /// Returns the start speed in the system's own units.
    pub(super) fn start_speed(&self) -> MinMaxCurve {
        MinMaxCurve::read(self.initial(), "startSpeed", 5.0)
    }

    /// Returns the start size along X in the system's own units.
    pub(super) fn start_size(&self) -> MinMaxCurve {
        MinMaxCurve::read(self.initial(), "startSize", 1.0).map(|size| size.abs() * self.inherited.size)
    }

    /// Returns the size of an average particle over its life, in the system's own units.
    pub(super) fn mean_size_over_life(&self) -> MinMaxCurve {
        let growth = self.module("SizeModule").map(|module| MinMaxCurve::read(module, "curve", 1.0).map(f64::abs));
        growth.unwrap_or(MinMaxCurve::constant(1.0)).middle().scaled(self.start_size().mean())
    }
}

/// Keeps a curve within the format's range, with a note if it was not. `what` names it as Unity's inspector does.
pub(super) fn limited(curve: &MinMaxCurve, range: RangeInclusive<f64>, what: &str, notes: &mut Notes) -> MinMaxCurve {
    let (least, most) = range.into_inner();
    let kept = curve.map(|value| value.clamp(least, most));
    if kept != *curve {
        notes.add(format!("{what} is cut to the range of {least} to {most}"));
    }
    kept
}

/// Keeps a number within the format's range, as [`limited`] does.
pub(super) fn limited_number(number: f64, range: RangeInclusive<f64>, what: &str, notes: &mut Notes) -> f64 {
    limited(&MinMaxCurve::constant(number), range, what, notes).mean()
}
