//! One root emitter of one instance, with its descendants and all their buffers.

use emberline_codec::Source;
use emberline_proto::TickRate;

use super::buffer::NodeState;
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
    pub gate: &'static str,
    /// The number of the emitter's particles and its descendants'.
    pub live: usize,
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
    pub(crate) activity: Activity,
    pub(super) transform: EmitterTransform,
    /// The root node's one emitter. Those of other nodes are kept with their parent particles.
    pub(super) root: EmitState,
    /// What it holds, as of the latest tick that it ran.
    pub(super) load: Load,
    /// How many of its buffers are drawn, as of the latest tick that it ran.
    pub(super) drawn_buffers: usize,
    /// The particles of each node of the tree.
    pub(super) nodes: Box<[NodeState]>,
}

impl EmitterInstance {
    /// Makes the emitter instance at one of the tree's places.
    pub(super) fn new(
        index: InstanceIndex,
        instance: &Instance,
        tree: &Tree,
        place: usize,
        serial: u64,
        seed: u64,
    ) -> Self {
        Self {
            instance: index,
            serial,
            ticks: 0,
            slept: 0,
            activity: Activity::Running,
            transform: EmitterTransform::new(instance, tree, place),
            root: EmitState::new(seed),
            load: Load::default(),
            drawn_buffers: 0,
            nodes: tree.nodes.iter().map(|_| NodeState::default()).collect(),
        }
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
        self.activity = if !instance.is_in_view && is_playing && is_endless() {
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
        self.ticks += 1;
        self.load = Load::default();
        self.drawn_buffers = 0;
        self.transform.follow(instance, tree, rate);
        // An instance that has only been replaced lets a finite emitter finish.
        if !is_playing && (instance.life >= Life::Stopped || is_endless()) {
            self.nodes[0].is_spent = true;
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
    pub(super) fn is_finished(&self) -> bool {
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
    pub(super) fn shed(&mut self) {
        self.activity = Activity::Shed(self.load);
        self.clear(false);
    }

    /// Plays a shed one from its beginning.
    pub(super) fn restart(&mut self, tree: &Tree, instance: &Instance) {
        self.activity = Activity::Running;
        self.ticks = 0;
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
