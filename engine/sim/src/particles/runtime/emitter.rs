//! One root emitter of one instance, with its descendants and all their buffers.

use emberline_codec::Source;
use emberline_proto::TickRate;
use glam::{DQuat, DVec3};

use super::buffer::{NodeState, ParticleBuffer};
use super::emitter_transform::EmitterTransform;
use super::load::Load;
use crate::particles::compile::Tree;
use crate::particles::encode::Stream;
use crate::particles::spawn::EmitState;
use crate::scene::{Instance, InstanceIndex, Life};

/// What an emitter instance does in a tick. Only a running one is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    Running,
    /// Its owner is hidden or has no place. Particles age, and nothing is born or saved up.
    Hidden,
    /// It is finite and out of view. Particles age, and births count without being placed.
    Unseen,
    /// It is endless and out of view. Its time stands still.
    Frozen,
    /// The stage had no room for it. It has no particles, and starts again once there is room for this load.
    Shed(Load),
}

/// The state of one root emitter.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct EmitterDump {
    /// The effect's name and the emitter's index.
    pub emitter: String,
    /// The id that the emitter's sources carry.
    pub owner: u64,
    /// The seconds that the emitter has run for.
    pub clock: f64,
    /// The emitter's births a second.
    pub rate: f32,
    /// Either `open`, or why nothing is born: `delayed`, `disabled`, `spent`, `shed`, `hidden`, `unseen` or `frozen`.
    /// It is `cached` for an emitter that plays a variant.
    pub gate: &'static str,
    /// The number of the emitter's particles and its descendants'.
    pub live: usize,
}

/// What tells the emitter instances of one tree from those of other instances.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Start {
    /// The serial of the instance's first emitter instance, of any tree.
    pub(crate) first_serial: u64,
    /// The seed of the instance, or of its variant.
    pub(crate) seed: u64,
    /// How many times the tree has been live before in this instance.
    pub(crate) generation: u32,
}

/// One tree of one instance, playing.
#[derive(Debug)]
pub(crate) struct EmitterInstance {
    /// The instance whose effect it is a part of.
    pub(crate) instance: InstanceIndex,
    /// A number that rises with each emitter instance that the stage makes.
    pub(super) serial: u64,
    /// The ticks that it has run so far.
    pub(super) ticks: u64,
    /// The ticks that it was frozen for. Its buffers' clocks lag the stage's by these, which no block or keyframe can
    /// tell.
    pub(super) slept: u64,
    /// The ticks that it was warmed for, by which its buffers' clocks lead the stage's.
    pub(super) warmed: u64,
    /// Whether it has yet to show, so that a `prewarm` would still apply.
    is_cold: bool,
    pub(crate) activity: Activity,
    pub(super) transform: EmitterTransform,
    /// The root node's one emitter. Those of other nodes are kept with their parent particles.
    pub(super) root: EmitState,
    /// What it holds, as of the latest tick that it ran.
    pub(crate) load: Load,
    /// How many of its buffers are drawn, as of the latest tick that it ran.
    pub(super) drawn_buffers: usize,
    /// The particles of each node of the tree.
    pub(super) nodes: Box<[NodeState]>,
}

impl EmitterInstance {
    /// Makes the emitter instance at each of the tree's places.
    pub(crate) fn all_of(tree: &Tree, index: InstanceIndex, instance: &Instance, start: Start) -> Vec<Self> {
        let at_place = |place: usize| Self {
            instance: index,
            serial: start.first_serial + (tree.first_emitter + place) as u64,
            ticks: 0,
            slept: 0,
            warmed: 0,
            is_cold: true,
            activity: Activity::Running,
            transform: EmitterTransform::new(instance, tree, place),
            root: EmitState::new(tree.seed_at(place, start.seed)),
            load: Load::default(),
            drawn_buffers: 0,
            nodes: tree.nodes.iter().map(|_| NodeState::new(start.generation)).collect(),
        };
        (0..tree.places.len()).map(at_place).collect()
    }

    /// Has its root go on as an emitter in `state` that has run for `ticks`.
    pub(crate) fn set_root(&mut self, state: EmitState, ticks: u64) {
        self.root = state;
        self.ticks = ticks;
        self.is_cold = false;
    }

    /// Has it count as having been at rest for some ticks before its first.
    pub(crate) fn add_rest(&mut self, ticks: u64, rate: TickRate) {
        self.transform.add_rest(ticks, rate);
    }

    /// Ends its root's births. What has been born runs out.
    pub(crate) fn stop_births(&mut self) {
        self.nodes[0].is_spent = true;
    }

    /// Returns where its root is, and how that is rotated.
    pub(crate) fn pose(&self) -> (DVec3, DQuat) {
        (self.transform.now.position, self.transform.now.rotation)
    }

    /// Returns each buffer, with the index of its node.
    pub(crate) fn buffers_mut(&mut self) -> impl Iterator<Item = (usize, &mut ParticleBuffer)> {
        let nodes = self.nodes.iter_mut().enumerate();
        nodes.flat_map(|(node_index, state)| state.buffers.iter_mut().map(move |buffer| (node_index, buffer)))
    }

    /// Returns for how many ticks it would do nothing, if nothing touched its instance.
    pub(super) fn quiet_ticks(&self, tree: &Tree) -> u64 {
        if self.activity == Activity::Frozen {
            return u64::MAX;
        }
        let is_settled = |state: &NodeState| state.is_spent && state.stepped().next().is_none();
        let is_disturbable = tree.reads_velocity || tree.nodes.iter().any(|node| node.kernel.reads.any());
        let has_changed = self.streams().any(|stream| stream.block.is_some() || stream.source.live() == 0);
        if is_disturbable || has_changed || self.is_shed() || !self.nodes.iter().all(is_settled) {
            return 0;
        }
        self.sources().map(Source::quiet_ticks).min().unwrap_or(0)
    }

    /// Passes over some of its [`EmitterInstance::quiet_ticks`].
    pub(super) fn skip(&mut self, ticks: u64) {
        if self.activity == Activity::Frozen {
            self.slept += ticks;
            return;
        }
        self.ticks += ticks;
        for stream in self.buffers_mut().filter_map(|(_, buffer)| buffer.stream.as_mut()) {
            stream.source.skip(ticks);
        }
    }

    /// Whether it has to be warmed before this tick, if its tree has a `prewarm`.
    pub(super) fn wants_warming(&self, tree: &Tree, instance: &Instance) -> bool {
        let shows = instance.is_in_view && !instance.effective.is_hidden && !self.is_shed();
        let may_emit = instance.life == Life::Playing && instance.cached_parts & tree.part_bit() == 0;
        self.is_cold && shows && may_emit
    }

    /// Has it count as having always been where its instance is.
    pub(super) fn settle(&mut self, tree: &Tree, instance: &Instance) {
        self.transform.restart(instance, tree);
    }

    /// Starts one of the ticks of a `prewarm`, in which no event happens.
    pub(super) fn begin_warming_tick(&mut self) {
        self.activity = Activity::Running;
        self.ticks += 1;
        self.warmed += 1;
        self.load = Load::default();
        self.drawn_buffers = 0;
    }

    /// Takes in what events did to its instance.
    #[inline(always)]
    pub(super) fn begin_tick(&mut self, tree: &Tree, instance: &Instance, rate: TickRate) {
        let is_playing = instance.life == Life::Playing;
        let is_endless = || tree.nodes[0].emit.is_endless();
        if self.is_shed() {
            // One whose instance has been stopped has nothing to return for.
            if !is_playing {
                self.end();
            }
            return;
        }
        if instance.cached_parts & tree.part_bit() != 0 {
            self.stop_births();
        }

        // One that has handed its births over only runs out, and would never end if it froze.
        self.activity = if !instance.is_in_view && is_playing && is_endless() && !self.nodes[0].is_spent {
            Activity::Frozen
        } else if instance.effective.is_hidden {
            Activity::Hidden
        } else if instance.is_in_view {
            Activity::Running
        } else {
            Activity::Unseen
        };
        if self.activity == Activity::Frozen {
            self.slept += 1;
            return;
        }
        self.is_cold &= self.activity == Activity::Hidden;
        self.ticks += 1;
        self.load = Load::default();
        self.drawn_buffers = 0;
        self.transform.follow(instance, tree, rate);
        // An instance that has only been replaced lets a finite emitter finish.
        if !is_playing && (instance.life >= Life::Stopped || is_endless()) {
            self.stop_births();
            if instance.life == Life::Killed || tree.vanish_on_stop {
                self.end();
            }
        }
    }

    /// Whether its particles age in this tick.
    #[inline(always)]
    pub(super) fn is_awake(&self) -> bool {
        !matches!(self.activity, Activity::Frozen | Activity::Shed(_))
    }

    #[inline(always)]
    pub(crate) fn is_shed(&self) -> bool {
        matches!(self.activity, Activity::Shed(_))
    }

    /// Whether nothing is left of it.
    #[inline(always)]
    pub(crate) fn is_finished(&self) -> bool {
        self.load.particles == 0 && self.nodes.iter().all(|node| node.is_spent)
    }

    /// Frees all its particles, and says whether any node may have more.
    fn clear(&mut self, is_spent: bool) {
        for node in &mut self.nodes {
            node.buffers = Vec::new();
            node.is_spent = is_spent;
        }
        self.load = Load::default();
        self.drawn_buffers = 0;
    }

    /// Frees all its particles for good.
    pub(super) fn end(&mut self) {
        self.clear(true);
        self.activity = Activity::Hidden;
    }

    /// Frees all its particles until [`EmitterInstance::restart`].
    pub(crate) fn shed(&mut self) {
        self.activity = Activity::Shed(self.load);
        self.clear(false);
    }

    /// Plays a shed one from its beginning.
    pub(super) fn restart(&mut self, tree: &Tree, instance: &Instance) {
        self.activity = Activity::Running;
        self.ticks = 0;
        self.is_cold = true;
        self.root = EmitState::new(self.root.seed);
        self.transform.restart(instance, tree);
    }

    /// Returns the number of its particles, drawn or not.
    pub(crate) fn live(&self) -> usize {
        self.load.particles
    }

    /// Returns the encoder of each buffer that is drawn.
    pub(super) fn streams(&self) -> impl Iterator<Item = &Stream> {
        self.nodes.iter().flat_map(NodeState::streams)
    }

    /// Returns the source of each buffer that is drawn.
    pub(crate) fn sources(&self) -> impl Iterator<Item = &Source> {
        self.streams().map(|stream| &stream.source)
    }

    pub(super) fn dump(&self, tree: &Tree, instance: &Instance, rate: TickRate) -> EmitterDump {
        let clock = self.ticks as f64 * rate.tick_seconds();
        let status = tree.nodes[0].emit.status(&self.root, clock, &instance.parameters);
        let gate = match self.activity {
            _ if self.nodes[0].is_spent => "spent",
            Activity::Running => status.gate,
            Activity::Hidden => "hidden",
            Activity::Unseen => "unseen",
            Activity::Frozen => "frozen",
            Activity::Shed(_) => "shed",
        };
        let emitter = format!("{}/{}", instance.effect.name(), tree.index);
        EmitterDump { emitter, owner: instance.owner_id, clock, rate: status.rate, gate, live: self.live() }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.nodes) + self.nodes.iter().map(NodeState::heap_bytes).sum::<usize>()
    }
}
