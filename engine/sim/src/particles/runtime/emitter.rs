//! One root emitter of one instance, with its descendants and all their pools.

use emberline_codec::Source;
use emberline_proto::TickRate;

use super::compile::Tree;
use super::encode::Stream;
use super::load::Load;
use super::pool::NodeState;
use super::spawn::EmitState;
use super::transform::EmitterTransform;
use crate::scene::{Instance, Life};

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
    /// The id that its sources carry.
    pub owner: u64,
    /// Its seconds.
    pub clock: f64,
    /// Births a second.
    pub rate: f32,
    /// `open`, or why nothing is born: `delayed`, `disabled`, `spent`, `shed`, `hidden`, `unseen` or `frozen`.
    pub gate: &'static str,
    /// Its particles and its descendants'.
    pub live: usize,
}

/// One tree, playing.
#[derive(Debug)]
pub(crate) struct EmitterInstance {
    /// Its effect's place in the scene's instances.
    pub(crate) instance: usize,
    /// Rises with each one that the stage makes.
    pub(super) serial: u64,
    /// Ticks run so far.
    pub(super) ticks: u64,
    /// Ticks that it was frozen for. Its pools' clocks lag the stage's by these, which no block or keyframe can tell.
    pub(super) slept: u64,
    pub(crate) activity: Activity,
    pub(super) transform: EmitterTransform,
    pub(super) root: EmitState,
    /// What it holds, as of the latest tick that it ran.
    pub(super) load: Load,
    /// How many of its pools are drawn, likewise.
    pub(super) drawn_pools: usize,
    /// For each node of the tree.
    pub(super) nodes: Box<[NodeState]>,
}

impl EmitterInstance {
    pub(super) fn new(at: usize, instance: &Instance, tree: &Tree, place: usize, serial: u64, seed: u64) -> Self {
        Self {
            instance: at,
            serial,
            ticks: 0,
            slept: 0,
            activity: Activity::Running,
            transform: EmitterTransform::new(instance, tree, place),
            root: EmitState::new(seed),
            load: Load::default(),
            drawn_pools: 0,
            nodes: tree.nodes.iter().map(|_| NodeState::default()).collect(),
        }
    }

    /// Takes in what events did to its instance.
    #[inline(always)]
    pub(super) fn begin_tick(&mut self, tree: &Tree, instance: &Instance, rate: TickRate) {
        let is_playing = instance.life == Life::Playing;
        let is_endless = || tree.nodes[0].emit.is_endless();
        self.activity = match (instance.in_view, instance.shown.hidden) {
            _ if self.is_shed() && is_playing => return,
            _ if self.is_shed() => return self.end(),
            (true, false) => Activity::Running,
            (false, _) if is_playing && is_endless() => Activity::Frozen,
            (_, true) => Activity::Hidden,
            (false, false) => Activity::Unseen,
        };
        if self.activity == Activity::Frozen {
            self.slept += 1;
            return;
        }
        self.ticks += 1;
        self.load = Load::default();
        self.drawn_pools = 0;
        self.transform.follow(instance, tree, rate);
        if !is_playing && (instance.life >= Life::Stopped || is_endless()) {
            self.nodes[0].is_barren = true;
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
        self.load.particles == 0 && self.nodes.iter().all(|node| node.is_barren)
    }

    /// Frees all its particles, and says whether any node may have more.
    fn clear(&mut self, is_barren: bool) {
        for node in &mut self.nodes {
            node.pools = Vec::new();
            node.is_barren = is_barren;
        }
        self.load = Load::default();
        self.drawn_pools = 0;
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

    /// Its particles, drawn or not.
    pub(crate) fn live(&self) -> usize {
        self.load.particles
    }

    /// The encoder of each pool that is drawn.
    pub(super) fn streams(&self) -> impl Iterator<Item = &Stream> {
        self.nodes.iter().flat_map(NodeState::streams)
    }

    /// One for each pool that is drawn.
    pub(crate) fn sources(&self) -> impl Iterator<Item = &Source> {
        self.streams().map(|stream| &stream.source)
    }

    pub(super) fn dump(&self, tree: &Tree, instance: &Instance, rate: TickRate) -> EmitterDump {
        let clock = self.ticks as f64 * rate.tick_seconds();
        let (rate, own_gate) = tree.nodes[0].emit.gauge(&self.root, clock, &instance.parameters);
        let gate = match self.activity {
            _ if self.nodes[0].is_barren => "spent",
            Activity::Running => own_gate,
            Activity::Hidden => "hidden",
            Activity::Unseen => "unseen",
            Activity::Frozen => "frozen",
            Activity::Shed(_) => "shed",
        };
        let emitter = format!("{}/{}", instance.effect.name(), tree.index);
        EmitterDump { emitter, owner: instance.owner_id, clock, rate, gate, live: self.live() }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.nodes) + self.nodes.iter().map(NodeState::heap_bytes).sum::<usize>()
    }
}
