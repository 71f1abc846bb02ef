//! The lights of an instance. Those of particles are a part of their emitter's look instead.
//!
//! A light's one row is its offset from the instance, and its curves are in its look. So it is sent once, and after that
//! only a move, a tint or a dimmer's parameter costs anything.

use emberline_effects::format::{self, EffectFile, Paint};
use emberline_proto::v1::{self, vertices::Form};

use super::drawable::{Drawable, Family, Progress};
use crate::drawables::context::DrawContext;
use crate::drawables::paint::{Tint, plain_look, tint_curves};
use crate::drawables::retained::{DrawState, KeptRows, RetainedSource};
use crate::particles::wire_light;
use crate::scene::{Instance, Life};

pub(super) const FAMILY: Family = Family {
    count: |file| instance_lights(file).count(),
    create: |file, index, seed| Box::new(Light::new(file, index, seed)),
};

/// The step of a light's offset, which is fine enough at any scale.
const STEP: f64 = 1.0 / (1 << 20) as f64;

/// Returns the index in a file of each light that is not on particles.
fn instance_lights(file: &EffectFile) -> impl Iterator<Item = usize> {
    (0..file.lights.len()).filter(|&index| file.lights[index].emitter.is_none())
}

/// A dimmer acts just as a drawable's opacity does.
fn paint_of(light: &format::Light) -> Paint {
    Paint { opacity: light.dimmer.clone(), ..Paint::default() }
}

#[derive(Debug)]
struct Light {
    /// The light's index in its effect's file.
    index: usize,
    /// The seconds that its curves run over, unless nothing bounds its life.
    life_seconds: Option<f32>,
    tint: Tint,
    retained: Option<RetainedSource>,
    is_shown: bool,
}

impl Light {
    fn new(file: &EffectFile, nth: usize, seed: u64) -> Self {
        let index = instance_lights(file).nth(nth).expect("the family has counted it");
        let light = &file.lights[index];
        let life_seconds = if light.follows_effect() { file.seconds_max() } else { Some(light.life) };
        // Torches that are lit together must not flicker in step.
        let new_tint = if life_seconds.is_some() { Tint::new } else { Tint::with_random_phase };
        Self { index, life_seconds, tint: new_tint(&paint_of(light), file, seed), retained: None, is_shown: false }
    }

    fn new_source(&self, instance: &Instance, context: &mut DrawContext<'_>) -> RetainedSource {
        let file = instance.effect.file();
        let light = &file.lights[self.index];
        let look = context.looks.of_effect(&instance.effect, &format!("light/{}", self.index), || v1::Look {
            vertices: Some(v1::Vertices { form: Form::Light.into(), step: STEP, ..Default::default() }),
            light: Some(wire_light(light)),
            color_parameter: light.color_parameter.as_ref().and_then(|name| file.color_parameter(name)),
            tint_curves: tint_curves(&paint_of(light)),
            ..plain_look("light", "solid", v1::Material::default())
        });
        context.new_local_source(look, instance)
    }
}

/// Whether nothing is left of an instance but the lights that last for as long as the rest of it.
fn is_rest_over(instance: &Instance, context: &DrawContext<'_>) -> bool {
    let file = instance.effect.file();
    let waits_for_stop = instance.life == Life::Playing && (instance.is_lasting || file.is_only_lasting_light());
    let following_count = file.lights.iter().filter(|light| light.follows_effect()).count();
    !waits_for_stop && instance.drawable_count <= following_count && !context.instances.has_scripts_at_work(instance)
}

impl Drawable for Light {
    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> Progress {
        let light = &instance.effect.file().lights[self.index];
        if let Some(retained) = &mut self.retained {
            retained.begin_tick();
        }
        let mut retained = self.retained.take().unwrap_or_else(|| self.new_source(instance, context));

        let life_subticks = self.life_seconds.map_or(0, |seconds| context.subticks(seconds.into()));
        let has_run_out = life_subticks > 0 && retained.age_subticks() >= life_subticks.into();
        if has_run_out || (light.follows_effect() && is_rest_over(instance, context)) {
            return Progress::Ended;
        }

        let mut kept_rows = KeptRows::All;
        if retained.row_count() == 0 {
            context.rows.push(light.position.map(f64::from));
            kept_rows = KeptRows::None;
        }
        let state = DrawState {
            rotation: instance.rotation,
            life_subticks,
            ..self.tint.draw_state(instance, instance.position)
        };
        retained.commit(context.rows, state, kept_rows);
        self.retained = Some(retained);
        self.is_shown = !instance.effective.is_hidden;
        Progress::Running
    }

    fn source(&self) -> Option<&RetainedSource> {
        self.retained.as_ref()
    }

    /// Only a stop can end the light of an endless effect, and that wakes it.
    fn quiet_ticks(&self, instance: &Instance) -> u64 {
        let waits_for_stop = instance.life == Life::Playing && instance.effect.file().is_endless();
        if self.life_seconds.is_none() && waits_for_stop { u64::MAX } else { 0 }
    }

    fn skip(&mut self, ticks: u64) {
        if let Some(retained) = &mut self.retained {
            retained.source.skip(ticks);
        }
    }

    fn is_shown(&self) -> bool {
        self.is_shown
    }
}
