//! The Trails module.
//!
//! # How it works
//! A particle's trail is a child emitter that drops points behind it, drawn as one strip. A point lives as long as the
//! trail, so its life fraction is its place along the trail, from the particle at 0 to the far end at 1. What changes
//! over the *particle's* life is drawn as each point is born, from curves over the child's time.
//!
//! A ribbon is the system's own emitter, drawn as a strip through its particles.

use glam::DVec4;

use super::super::assets::Assets;
use super::emission::enabled_for;
use super::settings::{LENGTH, PERIOD_SECONDS_MIN, System, limited_number};
use super::values::{Cycle, MinMaxCurve, MinMaxGradient, Ramp, is_ticked, share};
use super::{color, renderer};
use crate::format::{Animation, Birth, Bond, Draw, Emit, Emitter, Gradient, InheritLook, Strip};
use crate::import::builders::{PLAIN, SECONDS_MAX, rounded};
use crate::import::context::ImportContext;
use crate::import::notes::Notes;
use crate::import::syntax::Element;

/// A trail has about this many points, as long as they come at a rate within [`POINTS_PER_SECOND`].
const POINTS: f64 = 32.0;
/// The fewest and the most points in a second. With fewer, a gap would show between a particle and its trail.
const POINTS_PER_SECOND: [f64; 2] = [20.0, 60.0];
/// The format's sizes are above 0. This many metres are too few to see.
const HALF_WIDTH_METRES_MIN: f64 = 1e-6;

/// The trails of one system.
pub(super) enum Trails {
    /// A child of the system's emitter, which draws a trail behind each particle.
    BehindEach(Emitter),
    /// A copy of the system's emitter, which draws one ribbon through its particles.
    Ribbon(Emitter),
}

/// Converts the module, if it draws anything. `particles` is the system's emitter, and `half_width` the metres of half
/// a particle's width at a size of 1.
pub(super) fn convert(
    system: &System<'_>,
    particles: &Emitter,
    half_width: f64,
    assets: &mut Assets,
    context: &mut ImportContext<'_>,
) -> Option<Trails> {
    let module = system.module("TrailModule").filter(|_| renderer::is_enabled(system.renderer))?;
    let is_ribbon = module.choice("mode", 0) == 1;
    let notes = &mut context.notes;
    let mut emitter =
        if is_ribbon { ribbon(system, module, particles, notes) } else { trail(system, module, half_width, notes)? };
    emitter.name = format!("{} trail", particles.name);

    let texture_mode = module.choice("textureMode", 0);
    notes.add_if(texture_mode == 1 || texture_mode == 4, "a trail's texture is stretched along it, and not tiled");
    emitter.draw.strip_tiled = texture_mode == 3;
    emitter.draw.scale_size = true;
    assets.apply_material(renderer::material(system.renderer, 1), &mut emitter.draw, context);
    Some(if is_ribbon { Trails::Ribbon(emitter) } else { Trails::BehindEach(emitter) })
}

fn trail(system: &System<'_>, module: &Element, particle_half_width: f64, notes: &mut Notes) -> Option<Emitter> {
    let particle_life = Cycle { seconds: system.life().mean().clamp(PERIOD_SECONDS_MIN, SECONDS_MAX), repeats: false };
    let mut life = MinMaxCurve::read(module, "lifetime", 1.0).scaled(particle_life.seconds);
    if is_ticked(module, "sizeAffectsLifetime", false) {
        life = life.combined(&system.mean_size_over_life(), |life, size| life * size);
    }
    let life = life.map(|seconds| seconds.clamp(0.0, SECONDS_MAX));
    let ratio = share(module, "ratio", 1.0);
    if life.most() < PERIOD_SECONDS_MIN || rounded(ratio) == 0.0 {
        return None;
    }

    let width = MinMaxCurve::read(module, "widthOverTrail", 1.0).map(f64::abs);
    notes.add_if(width.is_random(), "a trail's random width is its mean");
    let is_sized = is_ticked(module, "sizeAffectsWidth", true);
    let widest = width.middle().most().max(f64::EPSILON);
    let half_width = widest * system.mean_scale() / 2.0 / if is_sized { particle_half_width } else { 1.0 };
    let half_width = limited_number(half_width, LENGTH, "half a trail's width", notes).max(HALF_WIDTH_METRES_MIN);

    let [fewest, most] = POINTS_PER_SECOND;
    let mut animation =
        Animation { ends_with_parent: is_ticked(module, "dieWithParticles", true), ..Animation::default() };
    animation.inherit.position = Bond::Birth;
    let mut emitter = Emitter {
        emit: Emit {
            rate: rounded((POINTS / life.mean()).clamp(fewest, most).round()).into(),
            initial: 1,
            enabled: enabled_for(ratio),
            ..Emit::default()
        },
        birth: Birth {
            life: life.value(PLAIN, particle_life),
            shared_life: life.is_random().then_some(f32::INFINITY),
            size: rounded(half_width).into(),
            inherit_look: InheritLook { size: is_sized, ..InheritLook::default() },
            ..Birth::default()
        },
        animate: Some(Box::new(animation)),
        draw: Draw {
            strip: Some(Strip::Widths([1.0; 3])),
            size: width.scaled(1.0 / widest).life_curve(),
            ..Draw::default()
        },
        ..Emitter::default()
    };
    paint_trail(system, module, particle_life, &mut emitter, notes);
    Some(emitter)
}

fn paint_trail(system: &System<'_>, module: &Element, particle_life: Cycle, emitter: &mut Emitter, notes: &mut Notes) {
    let along = MinMaxGradient::read(module.get("colorOverTrail"));
    let own = MinMaxGradient::read(module.get("colorOverLifetime"));
    notes.add_if(along.has_two_ends() || own.has_two_ends(), "a trail's random colour is its mean");
    let ramp = Ramp::sampled(&along.sample_times(), system.color_space, |place| along.middle_at(place));
    emitter.draw.color = ramp.color;
    emitter.draw.alpha = ramp.alpha;

    let inherits = is_ticked(module, "inheritParticleColor", true);
    let inherited = if inherits { color::color_over_life(system) } else { MinMaxGradient::white() };
    // The particle's tint has its start colour, but not its start alpha.
    emitter.birth.inherit_tint = inherits;
    let start_alpha = if inherits { color::start_color(system).middle_at(0.5).w } else { 1.0 };
    let color_at = |time: f64| own.middle_at(time) * inherited.middle_at(time) * DVec4::ONE.with_w(start_alpha);
    let Ramp { color, alpha } =
        Ramp::sampled(&MinMaxGradient::common_times(&[&own, &inherited]), system.color_space, color_at);
    let gradient = Gradient { color, alpha, ..Gradient::default() };
    if gradient != Gradient::default() {
        emitter.birth.gradient = Some(Gradient { at: MinMaxCurve::rising().value(PLAIN, particle_life), ..gradient });
    }
}

fn ribbon(system: &System<'_>, module: &Element, particles: &Emitter, notes: &mut Notes) -> Emitter {
    notes.add_if(module.choice("ribbonCount", 1) > 1, "several ribbons become one through all the particles");
    let mut emitter = particles.clone();
    // A strip has no angle or cell of its own, and its width is the module's.
    let Birth { spin, cell, .. } = Birth::default();
    let inherit_look = InheritLook { color: emitter.birth.inherit_look.color, ..InheritLook::default() };
    emitter.birth = Birth { spin, cell, inherit_look, ..emitter.birth };
    let inherits = is_ticked(module, "inheritParticleColor", true);
    if !inherits {
        let Birth { tints, alpha, gradient, .. } = Birth::default();
        emitter.birth = Birth { tints, alpha, gradient, ..emitter.birth };
    }
    // The oldest particle is at the far end, so a particle's life stands in for its place along the ribbon.
    let along = MinMaxGradient::read(module.get("colorOverTrail"));
    let own = MinMaxGradient::read(module.get("colorOverLifetime"));
    let inherited = if inherits { color::color_over_life(system) } else { MinMaxGradient::white() };
    let times = MinMaxGradient::common_times(&[&along, &own, &inherited]);
    let color_at = |time: f64| along.middle_at(time) * own.middle_at(time) * inherited.middle_at(time);
    let Ramp { color, alpha } = Ramp::sampled(&times, system.color_space, color_at);

    let mut width = MinMaxCurve::read(module, "widthOverTrail", 1.0).map(f64::abs).middle();
    if is_ticked(module, "sizeAffectsWidth", true) {
        width = width.combined(&system.mean_size_over_life(), |width, size| width * size);
    }
    let widest = width.most().max(f64::EPSILON);
    emitter.birth.size =
        rounded((widest * system.mean_scale() / 2.0).clamp(HALF_WIDTH_METRES_MIN, *LENGTH.end())).into();
    let size = width.scaled(1.0 / widest).life_curve();
    emitter.draw = Draw { strip: Some(Strip::Widths([1.0; 3])), size, color, alpha, ..Draw::default() };
    emitter
}
