//! What a family reads and writes in a tick.

use std::collections::HashMap;
use std::sync::Arc;

use emberline_codec::{Audience, Header, Look, SourceId};
use emberline_proto::{Tick, TickRate, v1};
use glam::DVec3;

use super::{Canvas, Marks, Retained};
use crate::Counters;
use crate::notices::Notices;
use crate::scene::{Instance, Instances};
use crate::world::World;

/// By name, and the edition of the effect that it is from. Only looked up, so its order reaches no output.
pub(crate) type Looks = HashMap<(String, u64), Arc<Look>>;

pub(crate) struct DrawContext<'a> {
    pub(crate) tick: Tick,
    pub(crate) rate: TickRate,
    pub(crate) world: &'a World,
    pub(crate) instances: &'a Instances,
    pub(crate) canvas: &'a mut Canvas,
    pub(crate) marks: &'a mut Marks,
    pub(crate) notices: &'a mut Notices,
    pub(crate) counters: &'a mut Counters,
    pub(crate) looks: &'a mut Looks,
    /// Counts the stage's instances, emitters and other sources.
    pub(crate) serials: &'a mut u64,
}

impl DrawContext<'_> {
    /// The look of this name, which is built on its first use and then shared.
    pub(crate) fn look(&mut self, name: &str, build: impl FnOnce() -> v1::Look) -> Arc<Look> {
        self.revision_of_look(name, 0, build)
    }

    /// Likewise for a part of an effect, of which several editions may be playing.
    pub(crate) fn look_of(
        &mut self,
        effect: &emberline_effects::Effect,
        name: &str,
        build: impl FnOnce() -> v1::Look,
    ) -> Arc<Look> {
        self.revision_of_look(name, effect.revision(), build)
    }

    fn revision_of_look(&mut self, name: &str, revision: u64, build: impl FnOnce() -> v1::Look) -> Arc<Look> {
        let checked =
            || Look::new(v1::Look { name: name.into(), ..build() }).expect("an effect's numbers were checked");
        self.looks.entry((name.into(), revision)).or_insert_with(|| Arc::new(checked())).clone()
    }

    /// The header of a new source in the world's space.
    pub(crate) fn header(
        &mut self,
        look: Arc<Look>,
        origin: DVec3,
        audience: Audience,
        of: Option<&Instance>,
    ) -> Header {
        *self.serials += 1;
        let (size_scale, owner) = of.map_or((1.0, 0), |instance| (instance.scale, instance.owner_id));
        let id = SourceId((*self.serials - 1) << 24);
        let space = v1::keyframe::Space::Unspecified;
        Header { id, look, origin, space, scale: 1.0, size_scale, owner, audience }
    }

    /// A new source in the world's space, whose age is 0 at this tick.
    pub(crate) fn begin_source(
        &mut self,
        look: Arc<Look>,
        origin: DVec3,
        audience: Audience,
        of: Option<&Instance>,
    ) -> Retained {
        Retained::new(self.header(look, origin, audience, of), self.tick)
    }

    /// Seconds as whole subticks, and at least one.
    pub(crate) fn subticks(&self, seconds: f64) -> u32 {
        ((seconds * f64::from(self.rate.per_second() * emberline_codec::SUBTICKS)).round() as u32).max(1)
    }
}
