//! A hosted owner's pose as a source, with the ids of all that ride on it, so that a host can move them as one.

use std::collections::BTreeSet;

use emberline_codec::{Audience, Header};
use emberline_proto::v1::{self, keyframe::Space, vertices::Form};

use super::{DrawContext, Drawable, Keep, Retained, Stance, plain_look};
use crate::scene::{Instance, Instances, Life};

/// It is sent whenever any effect within this distance of it could be.
const REACH_METRES: f32 = 16.0;

#[derive(Debug, Default)]
pub(crate) struct Carrier {
    drawing: Option<Retained>,
    shown: bool,
}

/// Adds the ids of an instance and those below it. Returns the longest of their ranges.
fn riders(instance: &Instance, all: &Instances, ids: &mut BTreeSet<u64>) -> f32 {
    ids.insert(instance.owner_id);
    instance.children().iter().map(|&child| riders(&all[child], all, ids)).fold(instance.range, f32::max)
}

impl Drawable for Carrier {
    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> bool {
        let mut ids = BTreeSet::new();
        let audience =
            Audience { range: riders(instance, context.instances, &mut ids) + REACH_METRES, ..instance.audience() };
        self.drawing.take_if(|drawing| drawing.source.header().audience.range < audience.range);
        self.drawing.iter_mut().for_each(Retained::begin_tick);
        let drawing = self.drawing.get_or_insert_with(|| {
            let look = context.look("carrier", || v1::Look {
                vertices: Some(v1::Vertices { form: Form::Carrier.into(), step: 1.0, ..Default::default() }),
                radius: REACH_METRES,
                ..plain_look("carrier", "solid", v1::Material::default())
            });
            let header = context.header(look, instance.position, audience, Some(instance));
            Retained::new(Header { space: Space::Local, ..header }, context.tick)
        });
        ids.iter().for_each(|id| context.canvas.push([(id >> 32) as f64, f64::from(*id as u32)]));
        let stance = Stance { rotation: instance.rotation, ..Stance::of(instance, instance.position) };
        drawing.commit(context.canvas, stance, Keep::Nothing);
        self.shown =
            !instance.shown.hidden && instance.holdings.as_ref().is_some_and(|holdings| holdings.hosted == Some(true));
        instance.life == Life::Playing
    }

    fn source(&self) -> Option<(&Retained, bool)> {
        self.drawing.as_ref().zip(Some(self.shown))
    }
}
