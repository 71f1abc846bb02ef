//! A game's own quads or triangles, in its instance's frame, so that moving the instance sends only a pose.

use emberline_codec::Header;
use emberline_proto::v1::keyframe::Space;
use glam::Vec4;

use super::{DrawContext, Drawable, Keep, Retained, Stance};
use crate::scene::{BatchGeometry, Instance, Life};

/// How far a decoded vertex may be off on each of the world's axes.
pub(super) const TOLERANCE: f32 = 0.001;

/// The step that holds the tolerance at this scale, after a turn has brought three axes' errors onto one.
pub(crate) fn batch_step(scale: f32) -> f64 {
    f64::from(TOLERANCE) / f64::from((scale.ceil() as u32).next_power_of_two())
}

#[derive(Debug, Default)]
pub(crate) struct Batch {
    drawing: Option<Retained>,
    shown: bool,
}

impl Drawable for Batch {
    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> bool {
        if instance.life != Life::Playing {
            return false;
        }
        self.drawing.iter_mut().for_each(Retained::begin_tick);
        if let Some(BatchGeometry { look, vertices }) = instance.new_batch() {
            if self.drawing.as_ref().is_none_or(|drawing| drawing.source.look().id() != look.id()) {
                let header = context.header(look.clone(), instance.position, instance.audience(), Some(instance));
                self.drawing =
                    Some(Retained::new(Header { space: Space::Local, scale: instance.scale, ..header }, context.tick));
            }
            vertices.iter().for_each(|vertex| context.canvas.push(vertex.map(f64::from)));
        }
        self.shown = !instance.shown.hidden;
        let stance = Stance {
            rotation: instance.rotation,
            tint: Vec4::ONE.with_w(instance.shown.opacity),
            ..Stance::of(instance, instance.position)
        };
        let keep = if instance.new_batch().is_some() { Keep::Nothing } else { Keep::All };
        self.drawing.iter_mut().for_each(|drawing| drawing.commit(context.canvas, stance, keep));
        true
    }

    fn source(&self) -> Option<(&Retained, bool)> {
        self.drawing.as_ref().zip(Some(self.shown))
    }
}
