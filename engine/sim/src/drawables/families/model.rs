//! An instance's model as a source. Viewers pose it themselves, so only a move or a change of state is sent.

use emberline_codec::ModelState;
use emberline_proto::v1::{self, vertices::Form};

use super::drawable::{Drawable, Progress};
use crate::drawables::context::DrawContext;
use crate::drawables::retained::{DrawState, KeptRows, RetainedSource};
use crate::scene::{AnimatedModel, Instance};

/// Draws whichever model an instance has.
#[derive(Debug, Default)]
pub(crate) struct Model {
    current: Option<ModelSource>,
    is_shown: bool,
}

/// The source of one model file.
#[derive(Debug)]
struct ModelSource {
    retained: RetainedSource,
    /// The stage's seconds at the source's age of 0, which the times in its rows count from.
    start_seconds: f64,
    /// The revision of the model that the rows hold; `None` before the first commit.
    sent_revision: Option<u64>,
}

impl ModelSource {
    fn new(model: &AnimatedModel, instance: &Instance, context: &mut DrawContext<'_>) -> Self {
        let look = context.looks.of_effect(&model.effect, "model", || v1::Look {
            family: "model".into(),
            // A look has one asset, which for a model is its file.
            material: Some(v1::Material { texture: model.file.hash.to_bytes(), ..Default::default() }),
            vertices: Some(v1::Vertices { form: Form::Model.into(), step: ModelState::STEP, ..Default::default() }),
            ..Default::default()
        });
        Self {
            retained: context.new_local_source(look, instance),
            start_seconds: context.tick.0 as f64 * context.rate.tick_seconds(),
            sent_revision: None,
        }
    }

    fn commit(&mut self, model: &AnimatedModel, instance: &Instance, context: &mut DrawContext<'_>) {
        let mut kept_rows = KeptRows::All;
        if self.sent_revision != Some(model.revision) {
            self.sent_revision = Some(model.revision);
            for row in model.state(self.start_seconds).rows() {
                context.rows.push(row.map(|value| value as f64));
            }
            kept_rows = KeptRows::None;
        }
        self.retained.commit(context.rows, DrawState::local_to(instance), kept_rows);
    }
}

impl Drawable for Model {
    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> Progress {
        let Some(model) = instance.model() else {
            self.current = None;
            return Progress::while_playing(instance);
        };
        match &mut self.current {
            Some(current) if current.retained.source.look().texture() == model.file.hash => {
                current.retained.begin_tick()
            }
            // Another file is another look, and so needs a new source.
            _ => self.current = None,
        }
        let current = self.current.get_or_insert_with(|| ModelSource::new(model, instance, context));
        current.commit(model, instance, context);
        self.is_shown = !instance.effective.is_hidden && !model.is_invisible;
        Progress::while_playing(instance)
    }

    fn source(&self) -> Option<&RetainedSource> {
        self.current.as_ref().map(|current| &current.retained)
    }

    /// Whatever changes a model touches its instance.
    fn quiet_ticks(&self, _: &Instance) -> u64 {
        u64::MAX
    }

    fn skip(&mut self, ticks: u64) {
        if let Some(current) = &mut self.current {
            current.retained.source.skip(ticks);
        }
    }

    fn is_shown(&self) -> bool {
        self.is_shown
    }
}
