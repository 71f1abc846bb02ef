//! Ribbons: a strip of edges that a moving point leaves behind. A tick sends only its new edges.

use emberline_codec::SUBTICKS;
use emberline_effects::format::{self, EffectFile};
use emberline_proto::v1::{self, vertices::Form};
use glam::{DVec3, Vec3};

use super::paint::{Style, Tint};
use super::{DrawContext, Drawable, Keep, Retained, Stance};
use crate::math::{Random, euler};
use crate::particles::{Drivers, Number, TOLERANCE_DEFAULT};
use crate::scene::{Instance, Life};

const STYLE: Style = Style { fog: None, ..Style::of("ribbon") };
const EDGES_PER_TICK_MAX: f64 = 512.0;
/// At or below this opacity it is not sent at all.
const OPACITY_MIN: f32 = 0.001;
const BIRTH_COLUMN: usize = 6;

/// Where the head is, and its Y axis.
type Head = (DVec3, DVec3);

#[derive(Debug)]
pub(super) struct Ribbon {
    index: usize,
    seed: u64,
    /// Rate, above, below and enabled.
    numbers: [Number; 4],
    tint: Tint,
    drawing: Option<Retained>,
    /// The part of an edge that the rate has earned so far.
    carry: f64,
    /// At the tick before, unless the strip was broken.
    head: Option<Head>,
    /// The last row is the live head, which the next tick replaces. A new edge is where the head is, and needs none.
    has_head_row: bool,
    shown: bool,
}

impl Ribbon {
    pub(super) fn new(file: &EffectFile, index: usize, seed: u64) -> Self {
        let ribbon = &file.ribbons[index];
        let numbers =
            [&ribbon.rate, &ribbon.above, &ribbon.below, &ribbon.enabled].map(|value| Number::new(value, file));
        let tint = Tint::new(&ribbon.draw, file, seed);
        Self { index, seed, numbers, tint, drawing: None, carry: 0.0, head: None, has_head_row: false, shown: false }
    }

    fn begin(&self, instance: &Instance, context: &mut DrawContext<'_>) -> Retained {
        let effect = &instance.effect;
        let file = instance.effect.file();
        let ribbon = &file.ribbons[self.index];
        let look = context.look_of(effect, &format!("{}/ribbon/{}", effect.name(), self.index), || {
            // An edge's middle and its reach are each off by half a step, and the size curve stretches the reach.
            let stretch = ribbon.draw.size.bounds()[1].max(1.0);
            let step = f64::from(file.tolerance.unwrap_or(TOLERANCE_DEFAULT) / stretch);
            let face_camera = ribbon.face_camera;
            let rise = ribbon.gravity;
            let vertices = v1::Vertices { form: Form::Ribbon.into(), step, face_camera, rise, ..Default::default() };
            let widest: f32 = self.numbers[1..3].iter().map(|side| side.bounds()[1].max(-side.bounds()[0])).sum();
            let radius = rise.abs() * ribbon.life * ribbon.life + (stretch - 1.0) * widest / 2.0;
            v1::Look { radius, ..STYLE.look(&ribbon.draw, effect, ribbon.texture(), vertices) }
        });
        context.begin_source(look, instance.position, instance.audience(), Some(instance))
    }

    /// Pushes this tick's edges, backdated evenly along the head's way, or else the head. `now` is in subticks.
    fn push_edges(&mut self, to: Head, [rate, above, below]: [f64; 3], now: f64, context: &mut DrawContext<'_>) {
        let earned = rate * context.rate.tick_seconds() + self.carry;
        let whole = (earned + 1e-9).floor();
        let from = self.head.replace(to);
        // A strip's first edge is where it starts.
        let edges = if from.is_some() { whole.min(EDGES_PER_TICK_MAX) } else { 1.0 };
        self.carry = earned - whole;
        self.has_head_row = edges == 0.0;
        let from = from.unwrap_or(to);
        let rows = edges.max(1.0);
        for back in (0..rows as u32).rev().map(|nth| f64::from(nth) / rows) {
            let position = to.0 + (from.0 - to.0) * back;
            let axis = (to.1 + (from.1 - to.1) * back).normalize_or(to.1);
            let middle = position + axis * ((above - below) / 2.0);
            let reach = axis * ((above + below) / 2.0);
            let born = (now - back * f64::from(SUBTICKS)).round();
            context.canvas.push([middle.x, middle.y, middle.z, reach.x, reach.y, reach.z, born]);
        }
    }
}

fn head_of(ribbon: &format::Ribbon, instance: &Instance) -> Head {
    let axis = instance.rotation * euler(ribbon.rotation.map(f32::from)) * DVec3::Y;
    (instance.to_world(Vec3::from(ribbon.position).as_dvec3()), axis)
}

impl Drawable for Ribbon {
    fn is_authored(&self) -> bool {
        true
    }

    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> bool {
        let ribbon = &instance.effect.file().ribbons[self.index];
        self.drawing.iter_mut().for_each(Retained::begin_tick);
        let mut drawing = self.drawing.take().unwrap_or_else(|| self.begin(instance, context));
        let now = drawing.source.age_subticks(0.0);
        let life = context.subticks(ribbon.life.into());
        let time = now / f64::from(SUBTICKS) * context.rate.tick_seconds();
        let drivers = Drivers { parameters: &instance.parameters, time };
        let random = &mut Random::new(self.seed);
        let [rate, above, below, enabled] =
            self.numbers.each_ref().map(|number| f64::from(number.draw(drivers, random)));
        let ended = match ribbon.duration > 0.0 {
            true => instance.life >= Life::Stopped || time > f64::from(ribbon.duration),
            false => instance.life != Life::Playing,
        };
        let expired = |row: &&[i64]| now - row[BIRTH_COLUMN] as f64 >= f64::from(life);
        let mut dropped = drawing.source.rows().map_or(0, |rows| rows.iter().take_while(expired).count());
        if instance.changes.teleported || instance.shown.hidden {
            dropped = drawing.len();
            self.head = None;
        }
        let head = head_of(ribbon, instance);
        let mut kept = drawing.len() - dropped;
        let scale = f64::from(instance.scale);
        if !ended && !instance.shown.hidden {
            kept = kept.saturating_sub(self.has_head_row.into());
            self.push_edges(head, [rate, above * scale, below * scale], now, context);
        }
        let stance = Stance {
            tint: self.tint.at(time, instance),
            life,
            standing: instance.shown.standing,
            ..Stance::of(instance, head.0)
        };
        drawing.commit(context.canvas, stance, Keep::Middle { dropped, kept });
        self.shown = enabled > 0.0 && instance.shown.opacity > OPACITY_MIN && !instance.shown.hidden;
        self.drawing.insert(drawing).len() > 0 || !ended
    }

    fn source(&self) -> Option<(&Retained, bool)> {
        self.drawing.as_ref().zip(Some(self.shown))
    }
}
