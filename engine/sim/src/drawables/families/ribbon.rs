//! Ribbons: a strip of edges that a moving point leaves behind. A tick sends only its new edges.
//!
//! # How it works
//! The rows are the edges, oldest first: each is a middle, the vector from there to the top, and a time of birth. The
//! rate earns edges in fractions, so at 20 a second and 60 ticks a second only every third tick adds one. In the ticks
//! between, one more row follows the head, so that the strip always reaches its instance:
//!
//! ```text
//! tick 0   a                tick 2   a head            tick 4   a b head
//! tick 1   a head           tick 3   a b
//! ```

use emberline_codec::SUBTICKS;
use emberline_effects::format::{self, EffectFile};
use emberline_proto::v1::{self, vertices::Form};
use glam::DVec3;

use super::drawable::{Drawable, Family, Progress};
use crate::drawables::context::DrawContext;
use crate::drawables::paint::{Style, Tint, largest_size};
use crate::drawables::retained::{DrawState, KeptRows, RetainedSource};
use crate::math::{Random, euler};
use crate::particles::{Drivers, Number, TOLERANCE_DEFAULT};
use crate::scene::{Instance, Life};

pub(super) const FAMILY: Family =
    Family { count: |file| file.ribbons.len(), create: |file, index, seed| Box::new(Ribbon::new(file, index, seed)) };

const STYLE: Style = Style { fog: None, ..Style::additive("ribbon") };
const EDGES_PER_TICK_MAX: f64 = 512.0;
/// What sums of a tick's share of the rate may fall short of a whole edge by.
const SLACK_EDGES: f64 = 1e-9;
/// At or below this opacity a ribbon is not sent at all.
const OPACITY_MIN: f32 = 0.001;
/// The column of a row that holds the source's age at the edge's birth, in subticks.
const BIRTH_COLUMN: usize = 6;

/// The moving point that leaves the edges, in the world.
#[derive(Clone, Copy, Debug)]
struct Head {
    position: DVec3,
    /// The unit vector that an edge lies along.
    up: DVec3,
}

impl Head {
    fn of(ribbon: &format::Ribbon, instance: &Instance) -> Self {
        let rotation = instance.rotation * euler(ribbon.rotation.map(f32::from));
        Self { position: instance.offset_to_world(ribbon.position), up: rotation * DVec3::Y }
    }
}

/// A ribbon's animated values at one tick.
struct Settings {
    edges_per_second: f64,
    /// How far an edge reaches above the head, in metres.
    above: f64,
    /// How far an edge reaches below the head, in metres.
    below: f64,
    is_enabled: bool,
}

#[derive(Debug)]
struct Ribbon {
    /// The ribbon's index in its effect's file.
    index: usize,
    seed: u64,
    rate: Number,
    above: Number,
    below: Number,
    enabled: Number,
    tint: Tint,
    retained: Option<RetainedSource>,
    /// The part of an edge that the rate has earned so far.
    earned_fraction: f64,
    /// The head at the tick before, unless the strip was broken.
    previous_head: Option<Head>,
    /// Whether the last row only follows the head, so that the next tick replaces it.
    has_head_row: bool,
    is_shown: bool,
}

impl Ribbon {
    fn new(file: &EffectFile, index: usize, seed: u64) -> Self {
        let ribbon = &file.ribbons[index];
        Self {
            index,
            seed,
            rate: Number::new(&ribbon.rate, file),
            above: Number::new(&ribbon.above, file),
            below: Number::new(&ribbon.below, file),
            enabled: Number::new(&ribbon.enabled, file),
            tint: Tint::new(&ribbon.draw, file, seed),
            retained: None,
            earned_fraction: 0.0,
            previous_head: None,
            has_head_row: false,
            is_shown: false,
        }
    }

    fn new_source(&self, instance: &Instance, context: &mut DrawContext<'_>) -> RetainedSource {
        let effect = &instance.effect;
        let ribbon = &effect.file().ribbons[self.index];
        let look = context.looks.of_effect(effect, &format!("ribbon/{}", self.index), || {
            // An edge's middle and its reach are each off by half a step, and the size curve stretches the reach.
            let stretch = largest_size(&ribbon.draw).max(1.0);
            let vertices = v1::Vertices {
                form: Form::Ribbon.into(),
                step: f64::from(effect.file().tolerance.unwrap_or(TOLERANCE_DEFAULT) / stretch),
                face_camera: ribbon.face_camera,
                rise: ribbon.gravity,
                ..Default::default()
            };
            // The viewer moves and stretches edges as they age, which the radius has to cover.
            let widest = largest_magnitude(&self.above) + largest_magnitude(&self.below);
            let radius = ribbon.gravity.abs() * ribbon.life * ribbon.life + (stretch - 1.0) * widest / 2.0;
            v1::Look { radius, ..STYLE.look(&ribbon.draw, effect, ribbon.texture(), vertices) }
        });
        context.new_world_source(look, instance)
    }

    fn settings_at(&self, seconds: f64, instance: &Instance) -> Settings {
        let drivers = Drivers { parameters: &instance.parameters, time: seconds };
        // Starting from the same seed in every tick keeps each random value steady.
        let random = &mut Random::new(self.seed);
        let scale = f64::from(instance.scale);
        Settings {
            edges_per_second: self.rate.draw(drivers, random).into(),
            above: f64::from(self.above.draw(drivers, random)) * scale,
            below: f64::from(self.below.draw(drivers, random)) * scale,
            is_enabled: self.enabled.draw(drivers, random) > 0.0,
        }
    }

    /// Pushes this tick's edges, backdated evenly along the head's way. If it has earned none, it pushes the head.
    fn push_edges(&mut self, head: Head, settings: &Settings, age_subticks: f64, context: &mut DrawContext<'_>) {
        let earned = settings.edges_per_second * context.rate.tick_seconds() + self.earned_fraction;
        let whole_edges = (earned + SLACK_EDGES).floor();
        self.earned_fraction = earned - whole_edges;
        // A strip's first edge is where it starts.
        let edge_count = if self.previous_head.is_some() { whole_edges.min(EDGES_PER_TICK_MAX) } else { 1.0 };
        // The newest edge is where the head is, so only a tick with no edge needs a row for the head.
        self.has_head_row = edge_count == 0.0;
        let previous = self.previous_head.unwrap_or(head);
        self.previous_head = Some(head);

        let row_count = edge_count.max(1.0);
        for nth_newest in (0..row_count as u32).rev() {
            let ticks_ago = f64::from(nth_newest) / row_count;
            let position = head.position + (previous.position - head.position) * ticks_ago;
            let up = (head.up + (previous.up - head.up) * ticks_ago).normalize_or(head.up);
            let middle = position + up * ((settings.above - settings.below) / 2.0);
            let reach = up * ((settings.above + settings.below) / 2.0);
            let born = (age_subticks - ticks_ago * f64::from(SUBTICKS)).round();
            context.rows.push([middle.x, middle.y, middle.z, reach.x, reach.y, reach.z, born]);
        }
    }
}

fn largest_magnitude(number: &Number) -> f32 {
    let [least, most] = number.bounds();
    most.max(-least)
}

/// Returns how many of the oldest edges have outlived `life_subticks`.
fn count_expired(retained: &RetainedSource, life_subticks: u32) -> usize {
    let Some(rows) = retained.source.rows() else { return 0 };
    let now = retained.age_subticks();
    rows.iter().take_while(|row| now - row[BIRTH_COLUMN] as f64 >= f64::from(life_subticks)).count()
}

/// Whether a ribbon still adds edges at an age in seconds.
fn is_emitting(ribbon: &format::Ribbon, age: f64, instance: &Instance) -> bool {
    if ribbon.duration > 0.0 {
        // It ends by itself, so it runs on even after a newer instance has taken its id.
        instance.life < Life::Stopped && age <= f64::from(ribbon.duration)
    } else {
        instance.life == Life::Playing
    }
}

impl Drawable for Ribbon {
    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> Progress {
        let ribbon = &instance.effect.file().ribbons[self.index];
        if let Some(retained) = &mut self.retained {
            retained.begin_tick();
        }
        let mut retained = self.retained.take().unwrap_or_else(|| self.new_source(instance, context));
        let age = retained.age_seconds(context.rate);
        let settings = self.settings_at(age, instance);
        let life_subticks = context.subticks(ribbon.life.into());
        let is_hidden = instance.effective.is_hidden;

        let mut dropped = count_expired(&retained, life_subticks);
        if instance.changes.teleported || is_hidden {
            // One source is one strip, so a gap in it drops all that came before.
            dropped = retained.row_count();
            self.previous_head = None;
        }
        let mut kept = retained.row_count() - dropped;
        let head = Head::of(ribbon, instance);
        let is_emitting = is_emitting(ribbon, age, instance);
        if is_emitting && !is_hidden {
            kept = kept.saturating_sub(self.has_head_row.into());
            self.push_edges(head, &settings, retained.age_subticks(), context);
        }
        let state = DrawState {
            life_subticks,
            standing: instance.effective.standing,
            ..self.tint.draw_state(instance, head.position)
        };
        retained.commit(context.rows, state, KeptRows::Middle { dropped, kept });

        self.is_shown = settings.is_enabled && instance.effective.opacity > OPACITY_MIN && !is_hidden;
        let has_edges = retained.row_count() > 0;
        self.retained = Some(retained);
        if has_edges || is_emitting { Progress::Running } else { Progress::Ended }
    }

    fn source(&self) -> Option<&RetainedSource> {
        self.retained.as_ref()
    }

    fn is_shown(&self) -> bool {
        self.is_shown
    }
}
