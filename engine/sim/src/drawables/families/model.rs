//! An instance's model as a source. Viewers pose it themselves, so only a move or a change of state is sent.

use emberline_codec::{Header, ModelState};
use emberline_proto::v1::{self, keyframe::Space, vertices::Form};
use glam::Vec4;

use super::{DrawContext, Drawable, Keep, Retained, Stance};
use crate::scene::{Figure, Instance, Life};

#[derive(Debug, Default)]
pub(crate) struct Model {
    /// With the stage's seconds at its age of 0, and the revision of the figure that its rows are of.
    drawing: Option<(Retained, f64, Option<u64>)>,
    shown: bool,
}

fn begin(figure: &Figure, instance: &Instance, context: &mut DrawContext<'_>) -> Retained {
    let look = context.look_of(&figure.home, &format!("{}/model", figure.home.name()), || v1::Look {
        family: "model".into(),
        material: Some(v1::Material { texture: figure.file.hash.to_bytes(), ..Default::default() }),
        vertices: Some(v1::Vertices { form: Form::Model.into(), step: ModelState::STEP, ..Default::default() }),
        ..Default::default()
    });
    let header = context.header(look, instance.position, instance.audience(), Some(instance));
    Retained::new(Header { space: Space::Local, scale: instance.scale, ..header }, context.tick)
}

impl Drawable for Model {
    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> bool {
        self.drawing.take_if(|(drawing, ..)| {
            instance.figure().is_none_or(|figure| figure.file.hash != drawing.source.look().texture())
        });
        self.drawing.iter_mut().for_each(|(drawing, ..)| drawing.begin_tick());
        if let Some(figure) = instance.figure() {
            let now = context.tick.0 as f64 * context.rate.tick_seconds();
            let (drawing, born, revision) =
                self.drawing.get_or_insert_with(|| (begin(figure, instance, context), now, None));
            let changed = revision.replace(figure.revision) != Some(figure.revision);
            if changed {
                figure.state(*born).rows().for_each(|row| context.canvas.push(row.map(|value| value as f64)));
            }
            let tint = Vec4::ONE.with_w(instance.shown.opacity);
            let stance = Stance { rotation: instance.rotation, tint, ..Stance::of(instance, instance.position) };
            drawing.commit(context.canvas, stance, if changed { Keep::Nothing } else { Keep::All });
            self.shown = !instance.shown.hidden && !figure.veiled;
        }
        instance.life == Life::Playing
    }

    fn source(&self) -> Option<(&Retained, bool)> {
        self.drawing.as_ref().map(|(drawing, ..)| drawing).zip(Some(self.shown))
    }
}
