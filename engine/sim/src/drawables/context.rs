//! What a drawable reads and writes in a tick.

use std::collections::HashMap;
use std::sync::Arc;

use emberline_codec::{Audience, Header, Look, SUBTICKS, SourceId, SpawnKey};
use emberline_effects::Effect;
use emberline_proto::v1::{self, keyframe::Space};
use emberline_proto::{Tick, TickRate};
use glam::DVec3;

use super::claim::GroundClaim;
use super::marks::{MarkKind, Marks};
use super::retained::{RetainedSource, RowStaging};
use crate::accounting::Notices;
use crate::counters::Counters;
use crate::scene::{Instance, Instances, SERIAL_SHIFT, Serials};
use crate::world::World;

/// What a look is known by. Several revisions of an effect may be playing at once.
#[derive(Debug, PartialEq, Eq, Hash)]
struct LookKey {
    name: String,
    effect_revision: u64,
    /// Whether it is for one spawn's fixed parameters.
    is_specialised: bool,
}

/// The looks that drawables have built, so that their sources can share them.
#[derive(Debug, Default)]
pub(super) struct LookCache {
    /// The map is only looked up, so its order reaches no output.
    looks: HashMap<LookKey, Arc<Look>>,
}

impl LookCache {
    /// Returns a look that belongs to no effect, and builds it on its first use.
    pub(super) fn built_in(&mut self, name: &str, build: impl FnOnce() -> v1::Look) -> Arc<Look> {
        self.get_or_build(LookKey { name: name.into(), effect_revision: 0, is_specialised: false }, build)
    }

    /// Returns the look of a part of an effect, such as `ribbon/0`, and builds it on its first use.
    pub(super) fn of_effect(&mut self, effect: &Effect, part: &str, build: impl FnOnce() -> v1::Look) -> Arc<Look> {
        let name = format!("{}/{part}", effect.name());
        self.get_or_build(
            LookKey { name, effect_revision: effect.revision(), is_specialised: effect.is_specialised() },
            build,
        )
    }

    fn get_or_build(&mut self, key: LookKey, build: impl FnOnce() -> v1::Look) -> Arc<Look> {
        let look = self.looks.entry(key).or_insert_with_key(|key| {
            let message = v1::Look { name: key.name.clone(), ..build() };
            Arc::new(Look::new(message).expect("an effect's numbers were checked"))
        });
        look.clone()
    }

    /// Forgets the looks for fixed parameters that no source has any longer.
    pub(super) fn forget_specialised(&mut self) {
        self.looks.retain(|key, look| !key.is_specialised || Arc::strong_count(look) > 1);
    }

    pub(super) fn clear(&mut self) {
        self.looks.clear();
    }
}

/// All of the stage that a drawable may use during one tick.
pub(crate) struct DrawContext<'a> {
    pub(super) tick: Tick,
    pub(super) rate: TickRate,
    pub(super) world: &'a World,
    pub(super) instances: &'a Instances,
    /// Where a drawable pushes its rows before it commits them.
    pub(super) rows: &'a mut RowStaging,
    pub(super) marks: &'a mut Marks,
    pub(super) notices: &'a mut Notices,
    pub(super) counters: &'a mut Counters,
    pub(super) looks: &'a mut LookCache,
    pub(super) serials: &'a mut Serials,
    /// The claims that decals have made in this tick.
    pub(super) ground_claims: Vec<Arc<GroundClaim>>,
}

impl DrawContext<'_> {
    /// Makes the header of a new source that belongs to no instance, in the world's space.
    pub(super) fn new_header(&mut self, look: Arc<Look>, origin: DVec3, audience: Audience) -> Header {
        let id = SourceId(self.serials.take_for_sources(audience.layer, 1) << SERIAL_SHIFT);
        Header {
            id,
            look,
            origin,
            space: Space::Unspecified,
            scale: 1.0,
            size_scale: 1.0,
            owner: 0,
            audience,
            spawn_key: SpawnKey::default(),
        }
    }

    /// Makes the header of a new source of an instance, in the world's space and about where the instance is.
    pub(super) fn new_instance_header(&mut self, look: Arc<Look>, instance: &Instance) -> Header {
        let header = self.new_header(look, instance.position, instance.audience());
        Header { size_scale: instance.scale, owner: instance.owner_id, ..header }
    }

    /// Makes a source whose age is 0 at this tick.
    pub(super) fn new_source(&self, header: Header) -> RetainedSource {
        RetainedSource::new(header, self.tick)
    }

    /// Makes a source of an instance whose rows are in the world's space.
    pub(super) fn new_world_source(&mut self, look: Arc<Look>, instance: &Instance) -> RetainedSource {
        let header = self.new_instance_header(look, instance);
        self.new_source(header)
    }

    /// Makes a source of an instance whose rows are in the instance's own space, so that a move sends only a pose.
    pub(super) fn new_local_source(&mut self, look: Arc<Look>, instance: &Instance) -> RetainedSource {
        let header = self.new_instance_header(look, instance);
        self.new_source(Header { space: Space::Local, scale: instance.scale, ..header })
    }

    /// Hands over a footprint or a ripple of foam that has been committed, and counts it.
    pub(super) fn add_mark(&mut self, kind: MarkKind, maker: &Instance, mark: RetainedSource) {
        self.counters.projections += 1;
        let has_evicted = self.marks.add(kind, maker, mark);
        self.counters.marks_evicted += u64::from(has_evicted);
    }

    /// Converts seconds to whole subticks, and at least one.
    pub(super) fn subticks(&self, seconds: f64) -> u32 {
        let subticks_per_second = f64::from(self.rate.per_second() * SUBTICKS);
        ((seconds * subticks_per_second).round() as u32).max(1)
    }
}
