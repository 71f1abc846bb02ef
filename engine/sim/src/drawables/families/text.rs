//! Texts: names, damage numbers and other words that face the camera.
//!
//! A text is shaped once for each string, and travels as a quad for each glyph. Viewers turn it, move it and run its
//! curves, so a damage number costs nothing after its first tick.

use std::sync::Arc;

use emberline_codec::{GlyphQuad, Header, Look, SUBTICKS, TextMotion};
use emberline_effects::format::{self, Align, Blend, EffectFile};
use emberline_fonts::{PlacedGlyph, SPREAD_EMS, lay_out};
use emberline_proto::v1::{self, keyframe::Space, vertices::Form};
use emberline_proto::{AssetHash, Tick};
use glam::{Vec2, Vec3};

use super::drawable::{Drawable, Family, Progress};
use crate::drawables::context::DrawContext;
use crate::drawables::paint::{Style, Tint, largest_size};
use crate::drawables::retained::{DrawState, KeptRows, RetainedSource};
use crate::math::Random;
use crate::scene::{Instance, Life};

pub(super) const FAMILY: Family =
    Family { count: |file| file.texts.len(), create: |file, index, seed| Box::new(Text::new(file, index, seed)) };

const STYLE: Style = Style { blend: Blend::Alpha, ..Style::additive("text") };

/// The steps of a glyph's corner in one em.
const STEPS_PER_EM: f32 = 1024.0;

#[derive(Debug)]
struct Text {
    /// The text's index in its effect's file.
    index: usize,
    velocity: Vec3,
    tint: Tint,
    /// Its first tick, which its age counts from whatever it has said since.
    born: Option<Tick>,
    /// The string that its source shows; `None` before its first tick.
    shown_string: Option<String>,
    /// Its source, unless its string draws nothing.
    retained: Option<RetainedSource>,
    /// The subticks that are left of its life, unless it lasts for as long as its instance plays.
    subticks_left: Option<u64>,
    is_shown: bool,
}

impl Text {
    fn new(file: &EffectFile, index: usize, seed: u64) -> Self {
        let text = &file.texts[index];
        // The tint draws from the seed itself.
        let mut random = Random::new(!seed);
        Self {
            index,
            velocity: Vec3::from(text.velocity.map(|speed| random.between(speed.ends()))),
            tint: Tint::new(&text.draw, file, seed),
            born: None,
            shown_string: None,
            retained: None,
            subticks_left: None,
            is_shown: false,
        }
    }

    /// Shapes a string and pushes its rows, for a source that has the pages which those need.
    fn push_string(&mut self, string: &str, born: Tick, instance: &Instance, context: &mut DrawContext<'_>) {
        let text = &instance.effect.file().texts[self.index];
        let pivot = match text.align {
            Align::Left => 0.0,
            Align::Centre => 0.5,
            Align::Right => 1.0,
        };
        let glyphs = lay_out(string, &instance.effect.fonts_of(text), pivot);
        let mut pages: Vec<_> = glyphs.iter().map(|glyph| glyph.page).collect();
        pages.sort_unstable();
        pages.dedup();
        let Some(look) = self.look(&pages, instance) else {
            self.retained = None;
            return;
        };

        // A source keeps one look for life, so other pages need a new one.
        if self.retained.as_ref().is_none_or(|retained| retained.source.look().id() != look.id()) {
            let header = context.new_instance_header(Arc::new(look), instance);
            let mut retained =
                RetainedSource::new(Header { space: Space::Anchored, scale: instance.scale, ..header }, born);
            retained.source.skip(context.tick.0 - born.0);
            self.retained = Some(retained);
        }

        context.rows.push(self.motion(text, &glyphs).row().map(|steps| steps as f64));
        for glyph in glyphs {
            let quad = GlyphQuad {
                corners: glyph.corners.map(|corner| (corner * STEPS_PER_EM).round().as_i64vec2()),
                texels: glyph.texels.map(|texel| texel.as_i64vec2()),
                page: pages.partition_point(|&page| page < glyph.page) as i64,
            };
            context.rows.push(quad.row().map(|steps| steps as f64));
        }
    }

    /// Returns the look of a string on some pages, unless it needs none.
    fn look(&self, pages: &[AssetHash], instance: &Instance) -> Option<Look> {
        let (&first_page, further_pages) = pages.split_first()?;
        let effect = &instance.effect;
        let text = &effect.file().texts[self.index];
        let edge_at = |ems_outside: f32| 0.5 - ems_outside / (2.0 * SPREAD_EMS);
        let lettering = v1::Lettering {
            further_pages: further_pages.iter().map(|page| page.to_bytes()).collect(),
            edge: edge_at(text.weight),
            outline_edge: (text.outline > 0.0).then(|| edge_at(text.weight + text.outline)),
            outline_color: Some(Vec3::from(text.outline_color.0).into()),
        };
        let step = f64::from(text.size / STEPS_PER_EM);
        let vertices = v1::Vertices { form: Form::Text.into(), step, rise: -text.gravity / 2.0, ..Default::default() };
        let message = v1::Look {
            name: format!("{}/text/{}", effect.name(), self.index),
            lettering: Some(lettering),
            ..STYLE.look_of_asset(&text.draw, effect, first_page, vertices)
        };
        Some(Look::new(message).expect("an effect's numbers were checked"))
    }

    fn motion(&self, text: &format::Text, glyphs: &[PlacedGlyph]) -> TextMotion {
        let furthest = glyphs.iter().flat_map(|glyph| glyph.corners).map(Vec2::abs).fold(Vec2::ZERO, Vec2::max);
        let size_metres = furthest.length() * text.size * largest_size(&text.draw);
        let travel_metres = (self.velocity.length() + text.gravity.abs() * text.life / 2.0) * text.life;
        let steps_per_metre = STEPS_PER_EM / text.size;
        TextMotion {
            radius: ((size_metres + travel_metres) * steps_per_metre).ceil() as i64,
            velocity: (self.velocity * steps_per_metre).round().as_i64vec3(),
        }
    }
}

impl Drawable for Text {
    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> Progress {
        let text = &instance.effect.file().texts[self.index];
        let born = *self.born.get_or_insert(context.tick);
        let life_subticks = if text.life > 0.0 { context.subticks(text.life.into()) } else { 0 };
        let age_subticks = (context.tick.0 - born.0) * u64::from(SUBTICKS);
        self.subticks_left = (life_subticks > 0).then(|| u64::from(life_subticks).saturating_sub(age_subticks));
        if self.subticks_left.map_or(instance.life != Life::Playing, |left| left == 0) {
            return Progress::Ended;
        }
        if let Some(retained) = &mut self.retained {
            retained.begin_tick();
        }

        let string = instance.text.as_deref().unwrap_or(&text.string);
        let mut kept_rows = KeptRows::All;
        if self.shown_string.as_deref() != Some(string) {
            self.shown_string = Some(string.into());
            self.push_string(string, born, instance, context);
            kept_rows = KeptRows::None;
        }
        if let Some(retained) = &mut self.retained {
            let anchor = instance.offset_to_world(text.position);
            retained.commit(
                context.rows,
                DrawState { life_subticks, ..self.tint.draw_state(instance, anchor) },
                kept_rows,
            );
        }
        self.is_shown = !instance.effective.is_hidden;
        Progress::Running
    }

    fn source(&self) -> Option<&RetainedSource> {
        self.retained.as_ref()
    }

    /// It wakes a tick before the one that it ends in.
    fn quiet_ticks(&self, _: &Instance) -> u64 {
        self.subticks_left.map_or(u64::MAX, |left| (left / u64::from(SUBTICKS)).saturating_sub(1))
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
