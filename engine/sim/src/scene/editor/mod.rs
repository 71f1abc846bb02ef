//! What changes a scene, with all that it needs around it.

use emberline_codec::Audience;
use emberline_effects::Library;
use emberline_proto::v1;

use super::{Equipment, Instances, Scene};
use crate::Options;
use crate::clock::Clock;
use crate::notices::Notices;
use crate::world::World;

/// A scene, for the length of one event or of one tick's scripts.
pub(crate) struct Director<'a> {
    pub(crate) instances: &'a mut Instances,
    pub(super) cues: &'a mut Vec<(Audience, v1::Cue)>,
    pub(super) serials: &'a mut u64,
    pub(super) plays_sky_scripts: bool,
    pub(crate) library: &'a Library,
    pub(crate) options: &'a Options,
    pub(crate) clock: Clock,
    pub(super) world: &'a World,
    pub(crate) notices: &'a mut Notices,
    pub(super) equipment: &'a mut dyn Equipment,
}

impl<'a> Director<'a> {
    pub(crate) fn new(
        scene: &'a mut Scene,
        (library, options, clock): (&'a Library, &'a Options, Clock),
        world: &'a World,
        notices: &'a mut Notices,
        equipment: &'a mut dyn Equipment,
    ) -> Self {
        let Scene { instances, cues, serials, plays_sky_scripts, .. } = scene;
        let plays_sky_scripts = *plays_sky_scripts;
        Self { instances, cues, serials, plays_sky_scripts, library, options, clock, world, notices, equipment }
    }

    /// Moves, animates and scripts every instance through the tick that has started, and brings their poses up to date.
    pub(crate) fn step(&mut self) {
        self.cues.clear();
        for instance in &mut self.instances.list {
            instance.coast(self.clock.rate.tick_seconds());
        }
        self.animate();
        self.instances.settle_all(self.world);
        if self.run_scripts() {
            self.instances.settle_all(self.world);
        }
    }
}
