//! A game's own quads or triangles, in its instance's own space, so that moving the instance sends only a pose.

use super::drawable::{Drawable, Progress};
use crate::drawables::context::DrawContext;
use crate::drawables::retained::{BATCH_TOLERANCE, DrawState, KeptRows, RetainedSource};
use crate::scene::{Instance, Life};

/// Returns the step that holds the tolerance at a scale, after a rotation has brought three axes' errors onto one.
pub(crate) fn batch_step(scale: f32) -> f64 {
    let scale_class = (scale.ceil() as u32).next_power_of_two();
    f64::from(BATCH_TOLERANCE) / f64::from(scale_class)
}

/// Draws the geometry of an instance's latest `batch` event.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    retained: Option<RetainedSource>,
    is_shown: bool,
}

impl Drawable for Batch {
    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> Progress {
        if instance.life != Life::Playing {
            return Progress::Ended;
        }
        if let Some(retained) = &mut self.retained {
            retained.begin_tick();
        }
        let mut kept_rows = KeptRows::All;
        if let Some(geometry) = instance.new_batch() {
            // A source keeps one look for life, so another texture or material needs a new source.
            let has_look = |retained: &RetainedSource| retained.source.look().id() == geometry.look.id();
            if !self.retained.as_ref().is_some_and(has_look) {
                self.retained = Some(context.new_local_source(geometry.look.clone(), instance));
            }
            for vertex in &geometry.vertices {
                context.rows.push(vertex.map(f64::from));
            }
            kept_rows = KeptRows::None;
        }
        if let Some(retained) = &mut self.retained {
            retained.commit(context.rows, DrawState::local_to(instance), kept_rows);
        }
        self.is_shown = !instance.effective.is_hidden;
        Progress::Running
    }

    fn source(&self) -> Option<&RetainedSource> {
        self.retained.as_ref()
    }

    fn quiet_ticks(&self, _: &Instance) -> u64 {
        u64::MAX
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
