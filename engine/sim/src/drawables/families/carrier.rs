//! A hosted owner's pose as a source, with the ids of all that ride on it, so that a viewer's host can move them as
//! one.
//!
//! A row is one id, as its high and its low 32 bits.

use std::collections::BTreeSet;

use emberline_codec::{Audience, Header};
use emberline_proto::v1::{self, keyframe::Space, vertices::Form};

use super::drawable::{Drawable, Progress};
use crate::drawables::context::DrawContext;
use crate::drawables::paint::plain_look;
use crate::drawables::retained::{DrawState, KeptRows, RetainedSource};
use crate::scene::{Instance, Instances};

/// A carrier is sent whenever any effect within this distance of it could be.
const REACH_METRES: f32 = 16.0;

/// Sends the pose of an owner that a viewer's host may move. It draws nothing.
#[derive(Debug, Default)]
pub(crate) struct Carrier {
    retained: Option<RetainedSource>,
    is_shown: bool,
}

/// Adds the ids of an instance and of all below it that every view of `layer` may see. Returns their longest range.
fn collect_riders(instance: &Instance, layer: u32, instances: &Instances, ids: &mut BTreeSet<u64>) -> f32 {
    ids.insert(instance.owner_id);
    let mut longest_range = instance.range;
    let children = instance.children().iter().map(|&child| &instances[child]);
    for child in children.filter(|child| child.is_seen_from_layer(layer)) {
        longest_range = longest_range.max(collect_riders(child, layer, instances, ids));
    }
    longest_range
}

fn new_source(instance: &Instance, range: f32, context: &mut DrawContext<'_>) -> RetainedSource {
    let look = context.looks.built_in("carrier", || v1::Look {
        vertices: Some(v1::Vertices { form: Form::Carrier.into(), step: 1.0, ..Default::default() }),
        radius: REACH_METRES,
        ..plain_look("carrier", "solid", v1::Material::default())
    });
    let header = context.new_instance_header(look, instance);
    let audience = Audience { range, ..header.audience };
    context.new_source(Header { space: Space::Local, audience, ..header })
}

impl Drawable for Carrier {
    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> Progress {
        let mut rider_ids = BTreeSet::new();
        let range = collect_riders(instance, instance.layer, context.instances, &mut rider_ids) + REACH_METRES;
        // A source keeps its range for life, so a rider that is seen from further off needs a new one.
        if self.retained.as_ref().is_some_and(|retained| retained.source.header().audience.range < range) {
            self.retained = None;
        }
        if let Some(retained) = &mut self.retained {
            retained.begin_tick();
        }
        let retained = self.retained.get_or_insert_with(|| new_source(instance, range, context));

        for id in rider_ids {
            context.rows.push([(id >> 32) as f64, f64::from(id as u32)]);
        }
        let state = DrawState { rotation: instance.rotation, ..DrawState::of(instance, instance.position) };
        retained.commit(context.rows, state, KeptRows::None);

        let is_hosted = instance.extras.as_ref().is_some_and(|extras| extras.is_hosted == Some(true));
        self.is_shown = is_hosted && !instance.effective.is_hidden;
        Progress::while_playing(instance)
    }

    fn source(&self) -> Option<&RetainedSource> {
        self.retained.as_ref()
    }

    fn is_shown(&self) -> bool {
        self.is_shown
    }
}
