//! A game's own quads or triangles, in its instance's frame, so that moving the instance sends only a pose.

use std::sync::Arc;

use emberline_codec::{Header, Look};
use emberline_proto::v1::keyframe::Space;
use glam::Vec4;

use super::{Family, Keep, Retained, Stance, Workshop};
use crate::owners::{Instance, Life};

/// How far a decoded vertex may be off on each of the world's axes.
pub(super) const TOLERANCE: f32 = 0.001;

/// A checked batch event.
#[derive(Debug)]
pub(crate) struct BatchGeometry {
    pub(crate) look: Arc<Look>,
    /// Position, uv and colour.
    pub(crate) vertices: Vec<[f32; 9]>,
}

impl BatchGeometry {
    /// The step that holds the tolerance at this scale, after a turn has brought three axes' errors onto one.
    pub(crate) fn step(scale: f32) -> f64 {
        f64::from(TOLERANCE) / f64::from((scale.ceil() as u32).next_power_of_two())
    }
}

#[derive(Debug, Default)]
pub(crate) struct Batch {
    drawing: Option<Retained>,
    shown: bool,
}

impl Family for Batch {
    fn tick(&mut self, instance: &Instance, shop: &mut Workshop<'_>) -> bool {
        if instance.life != Life::Playing {
            return false;
        }
        self.drawing.iter_mut().for_each(Retained::begin_tick);
        if let Some(BatchGeometry { look, vertices }) = instance.new_batch() {
            if self.drawing.as_ref().is_none_or(|drawing| drawing.source.look().id() != look.id()) {
                let header = shop.header(look.clone(), instance.position, instance.audience(), Some(instance));
                self.drawing =
                    Some(Retained::new(Header { space: Space::Local, scale: instance.scale, ..header }, shop.tick));
            }
            vertices.iter().for_each(|vertex| shop.canvas.push(vertex.map(f64::from)));
        }
        self.shown = !instance.shown.hidden;
        let stance = Stance {
            rotation: instance.rotation,
            tint: Vec4::ONE.with_w(instance.shown.opacity),
            ..instance.stance(instance.position)
        };
        let keep = if instance.new_batch().is_some() { Keep::Nothing } else { Keep::All };
        self.drawing.iter_mut().for_each(|drawing| drawing.commit(shop.canvas, stance, keep));
        true
    }

    fn source(&self) -> Option<(&Retained, bool)> {
        self.drawing.as_ref().zip(Some(self.shown))
    }
}
