//! Changes a scene, for events and for scripts alike.
//!
//! Each file adds one group of methods to [`SceneEditor`]:
//!
//! | file | methods that |
//! | --- | --- |
//! | `admission` | check and add instances |
//! | `animation` | advance clips and spins, and find the clips' hooks |
//! | `sky` | move sky objects with the time of day |
//! | `scripts` | queue scripts, and find the entries that are due |
//! | `hooks`, `model_hooks` | do what an entry says |

mod admission;
mod animation;
mod hooks;
mod model_hooks;
mod scripts;
mod sky;

pub(crate) use self::hooks::cue_of_file;

use std::fmt::Display;
use std::sync::{Arc, LazyLock};

use emberline_codec::Audience;
use emberline_effects::{Effect, Library};
use emberline_proto::{Tick, v1};

use super::instance::{Instance, InstanceIndex};
use super::registry::Instances;
use super::{Scene, Serials};
use crate::accounting::Notices;
use crate::input::{Checked, Options};
use crate::world::{Clock, World};

/// The most hooks that one owner's scripts, or its clip, fire in one tick. A script's others are late, and not lost.
const HOOKS_PER_TICK_MAX: usize = 1024;

/// The effect of an instance that is only an owner. Its name is empty.
static BARE_EFFECT: LazyLock<Arc<Effect>> =
    LazyLock::new(|| Arc::new(Effect::from_toml("", "version = 1\n[owner]").expect("it is valid")));

/// What an instance's drawables are made with.
pub(crate) struct Surroundings<'a> {
    pub(crate) serials: &'a mut Serials,
    pub(crate) options: &'a Options,
    pub(crate) world: &'a World,
    /// The first tick that shows them.
    pub(crate) tick: Tick,
}

/// Makes what draws a scene's instances. Each method that adds drawables counts them in [`Instance::drawable_count`].
pub(crate) trait DrawableFactory {
    /// Readies an effect for a scale, and checks that there is room for an instance of it.
    fn prepare(&mut self, effect: &Effect, scale: f32, priority: i32, options: &Options) -> Checked;

    /// Gives an instance the emitters and other drawables that its effect names, once that has been prepared.
    fn add_authored(&mut self, index: InstanceIndex, instance: &mut Instance, around: &mut Surroundings<'_>);

    /// Gives an instance the drawable that draws whichever model it has.
    fn add_model(&mut self, index: InstanceIndex, instance: &mut Instance);
}

/// A scene with all that changing it needs, borrowed for one event or for one tick's scripts.
pub(crate) struct SceneEditor<'a> {
    pub(crate) instances: &'a mut Instances,
    cues: &'a mut Vec<(Audience, v1::Cue)>,
    serials: &'a mut Serials,
    plays_sky_scripts: bool,
    pub(crate) library: &'a Library,
    options: &'a Options,
    pub(crate) clock: Clock,
    world: &'a World,
    pub(crate) notices: &'a mut Notices,
    factory: &'a mut dyn DrawableFactory,
}

impl<'a> SceneEditor<'a> {
    pub(crate) fn new(
        scene: &'a mut Scene,
        library: &'a Library,
        options: &'a Options,
        clock: Clock,
        world: &'a World,
        notices: &'a mut Notices,
        factory: &'a mut dyn DrawableFactory,
    ) -> Self {
        Self {
            instances: &mut scene.instances,
            cues: &mut scene.cues,
            serials: &mut scene.serials,
            plays_sky_scripts: scene.plays_sky_scripts,
            library,
            options,
            clock,
            world,
            notices,
            factory,
        }
    }

    /// Moves, animates and scripts every instance through the tick that has started, and brings their poses up to date.
    pub(crate) fn step(&mut self) {
        for index in self.instances.touched() {
            self.instances[index].apply_velocity(self.clock.rate.tick_seconds());
        }
        // Animation comes before the chains are updated, so that hooks and attached effects use this tick's poses.
        self.animate();
        self.instances.update_all_chains(self.world);
        let may_have_changed = self.run_hooks();
        if may_have_changed {
            self.instances.update_all_chains(self.world);
        }
    }

    /// Raises a notice that names the first owner to meet it.
    fn report(&mut self, index: InstanceIndex, name: &'static str, subject: &str, cause: impl Display) {
        let Instance { effect, owner_id, .. } = &self.instances[index];
        let message = || format!("{cause} (first on owner {owner_id}, effect {:?})", effect.name());
        self.notices.raise(name, subject, self.clock.tick, message);
    }
}
