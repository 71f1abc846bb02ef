//! One node's modules, and how they give a particle's transform from its parent's.
//!
//! # How it works
//! A tick takes a row through three functions, of which only the second changes it:
//!
//! 1. [`NodeModules::pose`] evaluates what follows from the age alone: the base, the channels' place and a closed form;
//! 2. [`NodeModules::advance`] steps what has state: the drift, and a body under forces;
//! 3. [`NodeModules::transform`] adds them up:
//!
//! ```text
//! position = base + closed form + base's axes × (channels' place + inner drift) + outer drift + body
//! ```

use emberline_codec::SUBTICKS;
use emberline_effects::format::{Bond, EffectFile, Emitter, Motion, Space};
use emberline_proto::TickRate;
use glam::Vec3;

use super::body::CarriedMotion;
use super::closed_form::ClosedForm;
use super::drift::{Drift, DriftOffsets, DriftStep, has_outer_fields};
use super::inheritance::Inheritance;
use super::over_life::{OverLife, OverLifeStep};
use super::step::{Detail, Outcome, Pass};
use super::{
    Animation, Body, BodyModule, Bonds, Environment, Forces, Obstacles, ParticleTransform, Reads, TransformBounds,
};
use crate::math::{Real, V3, out_of_line};
use crate::particles::channel::{ChannelCompiler, CurveReader, Tint};
use crate::particles::row::{Attributes, Clocks, Column, Layout};

/// What a node's place in its tree asks of its modules.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NodeSetting {
    pub(crate) bonds: Bonds,
    pub(crate) is_child: bool,
    /// Whether it, or an ancestor, has `animate`.
    pub(crate) is_animated: bool,
    /// Whether its heads, or any descendant, need its axes.
    pub(crate) has_axes: bool,
    /// Whether a birth can be elsewhere than at its emitter or parent.
    pub(crate) has_place: bool,
    /// Whether its drawing, or a child, reads its velocity.
    pub(crate) shows_velocity: bool,
    /// Whether its drawing has channels that may need tracks.
    pub(crate) has_channels: bool,
    /// Whether its tail depends on its age.
    pub(crate) shows_age: bool,
    pub(crate) rate: TickRate,
    /// How far a particle may be from its buffer's origin.
    pub(crate) reach: f32,
}

/// The columns that time a node's modules, all in subticks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    /// The particle's age at the tick that the row was made in.
    pub(crate) age: Column,
    /// The particle's life, without its lingering.
    pub(crate) life: Column,
    /// The age from which its transform stays as it is, for the children that outlive it.
    pub(crate) last_age: Column,
}

impl Timing {
    fn new(layout: &mut Layout, ends_early: bool) -> Self {
        Self {
            age: layout.constant(1),
            life: layout.constant(1),
            // Forces can end a life early, which the children that follow it must see.
            last_age: if ends_early { layout.state(1) } else { layout.constant(1) },
        }
    }
}

/// The columns that give a velocity as the difference of two ticks' positions, for a motion that has no formula for it.
#[derive(Clone, Copy, Debug)]
struct Differences {
    anchor: Column,
    own: Column,
    velocity: Column,
}

impl Differences {
    fn new(layout: &mut Layout) -> Self {
        Self { anchor: layout.state(3), own: layout.state(3), velocity: layout.state(3) }
    }
}

/// All of a transform that follows from a particle's age alone.
pub(crate) struct Pose<R: Real> {
    pub(crate) clocks: Clocks<R>,
    /// Whether the particle still changes, which it does until its age is past [`Timing::last_age`].
    pub(crate) is_running: R::Mask,
    pub(crate) base: ParticleTransform<R>,
    /// The place that its channels give it, within the base.
    place: V3<R>,
    /// What its closed form gives.
    formula: Body<R>,
}

/// The modules of one node.
#[derive(Debug)]
pub(crate) struct NodeModules {
    /// The columns of the particle's age; `None` for a bare body that nothing asks the age of.
    pub(crate) timing: Option<Timing>,
    pub(crate) inheritance: Inheritance,
    /// The emitter's rotation, and then its position in the buffer, at the birth. Children and outer fields read them.
    pub(crate) launch: Option<Column>,
    pub(crate) animation: Option<Animation>,
    drift: Option<Drift>,
    pub(crate) closed_form: Option<ClosedForm>,
    pub(crate) body: Option<BodyModule>,
    pub(crate) over_life: Option<OverLife>,
    differences: Option<Differences>,
    /// The shade that multiplies the colour that its children inherit.
    pub(crate) inherited_shade: Option<Tint>,
    /// The columns that its steps change.
    pub(crate) state: Vec<Column>,
    /// What is known of the node's transforms.
    pub(crate) bounds: TransformBounds,
    /// Whether its transform is a stepped body and nothing else.
    is_bare: bool,
    /// Whether forces can end it before its time, while children follow it.
    pub(super) ends_early: bool,
    /// Whether an animated birth has its own moment within the tick.
    is_mid_tick: bool,
    pub(crate) tick_seconds: f32,
    subticks_per_second: f32,
}

impl NodeModules {
    pub(crate) fn new(
        emitter: &Emitter,
        file: &EffectFile,
        setting: &NodeSetting,
        channels: &mut ChannelCompiler<'_>,
    ) -> Self {
        let &NodeSetting { bonds, is_child, is_animated, has_axes, .. } = setting;
        let has_children = !emitter.children.is_empty();
        let is_attached = is_child && bonds.inherit.position == Bond::Always;
        let launch_speed = launch_speed(emitter, file);

        let body = body_module(emitter, setting, is_attached, launch_speed, channels);
        let is_forced = body.is_some_and(|body| !body.is_ballistic);
        let has_base_position = is_attached || (is_animated && bonds.space == Space::World);
        let inheritance = Inheritance::new(bonds, has_base_position, has_axes, &mut channels.layout);
        let fields = emitter.animate.as_ref().map_or(&[][..], |animate| &animate.fields);
        let launch = (has_axes && (has_children || has_outer_fields(fields))).then(|| channels.layout.constant(7));
        let is_launched = launch_speed > 0.0;
        let animation =
            is_animated.then(|| Animation::new(emitter, is_child, setting.has_place, is_launched, channels));
        let drift =
            animation.as_ref().and_then(|animation| Drift::new(animation, fields, bonds.space, launch, channels));
        let closed_form = emitter.closed_form.map(|form| ClosedForm::new(form, &mut channels.layout));
        let over_life = emitter.motion.over_life.as_ref().map(|rule| OverLife::new(rule, bonds.space, channels));

        let mut bounds =
            inheritance.bounds.compose(&animation.as_ref().map_or(TransformBounds::STILL, Animation::bounds));
        let has_offset = drift.is_some() || animation.as_ref().is_some_and(Animation::has_offset);
        bounds.moves |= has_offset && inheritance.bounds.axes_change();
        bounds.moves |= drift.is_some() || closed_form.is_some_and(|form| form.moves());
        // So far this counts only what moves it beside its body.
        let is_carried = bounds.moves;
        let is_flying = |body: BodyModule| body.acceleration() != Vec3::ZERO || (is_launched && !is_animated);
        bounds.moves |= is_forced || body.is_some_and(is_flying);

        let layout = &mut channels.layout;
        let has_differences = is_carried && (is_forced || (is_animated && setting.shows_velocity));
        let differences = has_differences.then(|| Differences::new(layout));
        let is_turned = bonds.space == Space::Local && emitter.motion.collision.is_some();
        let is_bare = is_forced
            && !(is_turned
                || setting.has_channels
                || has_axes
                || has_children
                || inheritance.has_position()
                || over_life.is_some()
                || closed_form.is_some());
        let ends_early = is_forced && has_children;
        let is_timed = !is_bare || setting.shows_age;
        let timing = is_timed.then(|| Timing::new(layout, ends_early));
        Self {
            timing,
            inheritance,
            launch,
            animation,
            drift,
            closed_form,
            body,
            over_life,
            differences,
            inherited_shade: None,
            state: layout.state.clone(),
            bounds,
            is_bare,
            ends_early,
            is_mid_tick: emitter.birth.mid_tick,
            tick_seconds: setting.rate.tick_seconds() as f32,
            subticks_per_second: (setting.rate.per_second() * SUBTICKS) as f32,
        }
    }

    /// Returns what is known of the transforms that the node's children see.
    pub(crate) fn inherited_bounds(&self) -> TransformBounds {
        let mut bounds = self.bounds;
        if let Some(shade) = &self.inherited_shade {
            bounds.recolors |= shade.is_timed();
            bounds.color = bounds.color.map(|part| [0.0, part.high].into());
        }
        bounds
    }

    pub(crate) fn reads(&self) -> Reads {
        let Some(body) = &self.body else { return Reads::default() };
        let reads = body.forces.reads();
        Reads { turn: reads.ground && body.is_local, ..reads }
    }

    /// Returns the body, if stepping that is all there is to a position. Such a node needs no transform to be stepped.
    #[inline(always)]
    pub(crate) fn bare_body(&self) -> Option<&BodyModule> {
        self.body.as_ref().filter(|_| self.is_bare)
    }

    /// Whether its position is a sum of shared curves, each times a vector that the birth fixes.
    pub(crate) fn has_linear_position(&self) -> bool {
        let base = &self.inheritance.bounds;
        let is_linear =
            |animation: &Animation| animation.has_linear_place() && !(animation.has_offset() && base.axes_change());
        !base.moves
            && self.drift.is_none()
            && self.closed_form.is_none_or(|form| !form.moves())
            && self.body.is_none_or(|body| body.is_ballistic)
            && self.animation.as_ref().is_none_or(is_linear)
    }

    /// Whether two ticks with equal state have equal transforms.
    pub(crate) fn is_ageless(&self) -> bool {
        self.bare_body().is_some_and(|body| body.clock.is_none())
    }

    /// Returns a particle's clocks `elapsed` subticks after the tick that its row was made in, and whether it still
    /// changes.
    #[inline(always)]
    pub(crate) fn clocks<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), elapsed: R) -> (Clocks<R>, R::Mask) {
        let Some(timing) = self.timing else {
            return (Clocks { age: elapsed, fraction: elapsed, after_life: elapsed }, !elapsed.never());
        };
        let age = (row.number(timing.age) + elapsed).most(elapsed.constant(0.0));
        let last_age = row.number(timing.last_age);
        (Clocks::new(age.least(last_age), row.number(timing.life), self.subticks_per_second), !last_age.below(age))
    }

    /// Evaluates all that follows from a particle's age alone.
    #[inline(always)]
    pub(crate) fn pose<R: Real>(
        &self,
        row: &(impl Attributes<R> + ?Sized),
        elapsed: R,
        parent: &ParticleTransform<R>,
    ) -> Pose<R> {
        let (clocks, is_running) = self.clocks(row, elapsed);
        let zero = V3::splat(elapsed, Vec3::ZERO);
        Pose {
            clocks,
            is_running,
            base: self.inheritance.base(row, parent),
            place: match &self.animation {
                Some(animation) => animation.place(row, &clocks),
                None => zero,
            },
            formula: match &self.closed_form {
                Some(form) => form.body(row, clocks.age),
                None => Body { position: zero, velocity: zero },
            },
        }
    }

    /// Returns a particle's position, but for its body's part.
    #[inline(always)]
    fn carried_position<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), pose: &Pose<R>) -> V3<R> {
        let mut position = pose.base.position + pose.formula.position;
        if let Some(drift) = &self.drift {
            let DriftOffsets { inner, outer } = drift.offsets(row);
            position = position + pose.base.axes * (pose.place + inner) + outer;
        } else if self.animation.is_some() {
            position = position + pose.base.axes * pose.place;
        }
        position
    }

    /// Steps the row's state to the pose's age.
    #[inline(always)]
    pub(crate) fn advance<R: Real>(
        &self,
        row: &mut (impl Attributes<R> + ?Sized),
        pose: &Pose<R>,
        environment: &Environment<'_, R, impl Obstacles<R>>,
        pass: Pass,
    ) -> Outcome<R> {
        out_of_line!(pose.clocks.age, {
            let mut outcome = Outcome::uneventful(pose.clocks.age);
            if let (Some(drift), Some(animation)) = (&self.drift, &self.animation) {
                if pass != Pass::Tick && drift.reads_position() {
                    drift.remember(row, self.carried_position(row, pose));
                }
                let step = DriftStep {
                    animation,
                    clocks: &pose.clocks,
                    place: pose.place,
                    is_running: pose.is_running,
                    pass,
                    is_mid_tick: self.is_mid_tick,
                    tick_seconds: self.tick_seconds,
                };
                drift.advance(row, &step);
            }
            let mut position = self.carried_position(row, pose);
            let carried = self.carried(row, pose, position, pass);
            if let Some(module) = &self.body {
                if !module.is_ballistic {
                    outcome = self.step_body(module, row, pose, &carried, environment, pass);
                }
                position = position + module.at(row, pose.clocks.age).position;
            }
            if let Some(drift) = &self.drift {
                drift.remember(row, position);
            }
            outcome
        })
    }

    /// Returns how all but its body has moved a particle to `position` in this step.
    #[inline(always)]
    fn carried<R: Real>(
        &self,
        row: &mut (impl Attributes<R> + ?Sized),
        pose: &Pose<R>,
        position: V3<R>,
        pass: Pass,
    ) -> CarriedMotion<R> {
        let zero = V3::splat(position.x, Vec3::ZERO);
        let anchor = if self.inheritance.bonds.inherit.position == Bond::Always { pose.base.position } else { zero };
        let own = position - anchor;
        let mut carried = CarriedMotion {
            anchor: Body { position: anchor, velocity: zero },
            own: Body { position: own, velocity: zero },
            anchor_before: anchor,
            own_before: own,
        };
        let Some(differences) = self.differences else { return carried };
        let mut velocity = self.analytic_velocity(row, pose);
        if pass == Pass::Tick {
            let per_second = position.x.constant(1.0 / self.tick_seconds);
            carried.anchor_before = row.vector(differences.anchor);
            carried.own_before = row.vector(differences.own);
            carried.anchor.velocity = (anchor - carried.anchor_before) * per_second;
            carried.own.velocity = (own - carried.own_before) * per_second;
            let measured = carried.anchor.velocity + carried.own.velocity;
            velocity = V3::choose(pose.is_running, measured, row.vector(differences.velocity));
        }
        row.set_vector(differences.anchor, anchor);
        row.set_vector(differences.own, own);
        row.set_vector(differences.velocity, velocity);
        carried
    }

    #[inline(always)]
    fn step_body<R: Real, O: Obstacles<R>>(
        &self,
        module: &BodyModule,
        row: &mut (impl Attributes<R> + ?Sized),
        pose: &Pose<R>,
        carried: &CarriedMotion<R>,
        environment: &Environment<'_, R, O>,
        pass: Pass,
    ) -> Outcome<R> {
        out_of_line!(pose.clocks.age, {
            let clock = module.take_clock(row);
            let seconds = match pass {
                // Even a step of no length finds the flow and the limit, which a newborn's velocity must show.
                Pass::Birth(seconds) if seconds <= 0.0 && self.over_life.is_none() => {
                    return Outcome::uneventful(clock);
                }
                Pass::Birth(seconds) => seconds.max(0.0),
                Pass::Tick => self.tick_seconds,
            };
            let before = module.stored(row);
            let unmoved = carried.with_own(before);
            let forces = &module.forces;
            let inputs = environment.inputs;
            let moved = match &self.over_life {
                Some(over_life) => {
                    let step = OverLifeStep { forces, inputs, clocks: &pose.clocks, turbulence_clock: clock, seconds };
                    over_life.accelerate(row, unmoved, &step)
                }
                None => forces.accelerate(unmoved, inputs, clock, seconds),
            };
            let stepped = module.end_carried_step(unmoved, moved, carried, environment);
            let reaches = module.forces.reaches(stepped.body.position + carried.own.position);
            // One that has left its reach stays where it was, so that what follows it does not leave too.
            let moves = pose.is_running & reaches;
            let position = V3::choose(moves, stepped.body.position, before.position);
            module.store(row, Body { position, velocity: V3::choose(moves, stepped.body.velocity, before.velocity) });

            let dead = stepped.dead & pose.is_running;
            if let Some(timing) = self.timing.filter(|_| self.ends_early) {
                let age = (pose.clocks.age * self.subticks_per_second).nearest();
                row.set(timing.last_age, R::choose(dead, age, row.number(timing.last_age)));
            }
            Outcome { dead, lost: dead & !reaches, hit: stepped.hit & pose.is_running }
        })
    }

    /// Returns the velocity of all but a particle's body, as far as formulas give it.
    #[inline(always)]
    fn analytic_velocity<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), pose: &Pose<R>) -> V3<R> {
        let velocity = pose.base.velocity + pose.formula.velocity;
        match self.animation.as_ref().and_then(|animation| animation.launch_velocity) {
            Some(launched) => velocity + pose.base.axes * row.vector(launched),
            None => velocity,
        }
    }

    /// Returns a particle's transform, from a row whose state has been stepped to the pose's age.
    #[inline(always)]
    pub(crate) fn transform<R: Real>(
        &self,
        row: &(impl Attributes<R> + ?Sized),
        pose: &Pose<R>,
        detail: Detail,
    ) -> ParticleTransform<R> {
        let mut transform = pose.base;
        transform.position = self.carried_position(row, pose);
        transform.velocity = match self.differences {
            Some(differences) => row.vector(differences.velocity),
            None => self.analytic_velocity(row, pose),
        };
        if let Some(module) = &self.body {
            let body = module.at(row, pose.clocks.age);
            transform.position = transform.position + body.position;
            transform.velocity = transform.velocity + body.velocity;
        }
        if let Some(animation) = &self.animation {
            if detail.axes {
                animation.orient(row, &pose.clocks, self.bounds.is_sheared, &mut transform);
            }
            if detail.color {
                animation.paint(row, &pose.clocks, &mut transform.color);
            }
        }
        transform
    }

    /// Multiplies its transform's colour by the shade that its children inherit.
    #[inline(always)]
    pub(crate) fn shade<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), clocks: &Clocks<R>, color: &mut [R; 4]) {
        if let Some(shade) = &self.inherited_shade {
            for (part, shade) in color.iter_mut().zip(shade.value(row, &mut CurveReader::new(clocks))) {
                *part = *part * shade;
            }
        }
    }
}

/// Returns the most speed that a birth's shape and `birth.velocity` give.
pub(crate) fn launch_speed(emitter: &Emitter, file: &EffectFile) -> f32 {
    let birth = &emitter.birth;
    let [slowest, fastest] = birth.speed.bounds(file);
    slowest.abs().max(fastest.abs()) * (1.0 + birth.speed_variation) + Vec3::from(birth.velocity).length()
}

/// Makes a node's body. An animated particle is born within its base, and needs one only for `motion` and for what it
/// takes from outside.
fn body_module(
    emitter: &Emitter,
    setting: &NodeSetting,
    is_attached: bool,
    launch_speed: f32,
    channels: &mut ChannelCompiler<'_>,
) -> Option<BodyModule> {
    let Emitter { birth, motion, .. } = emitter;
    let takes_velocity = birth.inherit_velocity.or(birth.inherit_movement).is_some();
    if setting.is_animated && *motion == Motion::default() && !takes_velocity && !birth.ground_snap {
        return None;
    }
    let space = setting.bonds.space;
    let forces = Forces::new(motion, space, is_attached, setting.rate, setting.reach);
    // A flight that may leave the buffer's reach is stepped, since only a step can remove it.
    let seconds = channels.layout.age_max;
    let flight = (launch_speed + forces.steady_acceleration().length() * seconds / 2.0) * seconds;
    // So is one whose drawing shows its velocity, since that needs tracks anyway.
    let is_tracked = setting.shows_velocity && !setting.is_animated && flight > 0.0;
    let is_steady = forces.is_steady() && motion.over_life.is_none();
    let is_ballistic = is_steady && !takes_velocity && !is_tracked && flight <= setting.reach / 16.0;
    Some(BodyModule::new(forces, is_ballistic, space == Space::Local, &mut channels.layout))
}
