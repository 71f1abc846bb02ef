//! What one tree depends on outside itself, and so when a variant of it is the same as simulating it.

use emberline_codec::SUBTICKS;
use emberline_effects::format::{EffectFile, Emitter, Facing, FieldKind, Formula, Space};
use emberline_proto::TickRate;
use glam::Vec3;

use crate::particles::{Node, Tree};
use crate::scene::DENSITY;

/// A part is live if it emits for longer than this before it ends, or if one of its particles may last longer.
pub(super) const SECONDS_MAX: f64 = 30.0;

/// An endless part is live if a root particle and its descendants may last longer than this, which is two laps.
const LOOP_SPAN_SECONDS_MAX: f64 = 16.0;

/// Why a part is never played from a variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum LiveReason {
    #[error("it collides")]
    Collides,
    #[error("its births snap to the ground")]
    SnapsToGround,
    #[error("it emits by the distance that it travels")]
    Spaced,
    #[error("it is prewarmed, and not endless")]
    Prewarmed,
    #[error("it ends only after more than {SECONDS_MAX} s")]
    TooLong,
    #[error("it is endless, and its particles last more than {LOOP_SPAN_SECONDS_MAX} s")]
    OutlivesLoop,
    #[error("it is endless, and its particles form one strip")]
    EndlessStrip,
    #[error("it is endless, and `emit.max_live` may hold its births back")]
    Capped,
    #[error("it is endless, and its births do not repeat within 32 s")]
    NoRhythm,
    #[error("its variants would be too large")]
    TooLarge,
    #[error("a variant cannot carry it within the tolerance")]
    TooFine,
    #[error("it is not among the first 64 emitters of its file")]
    TooManyParts,
    #[error("its file has `variants = 0`")]
    TurnedOff,
}

/// The rotations of an instance that rotate all its particles with it. Each variant includes those after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Turning {
    /// Something acts in the world's level axes, so each rotation needs its own variant.
    None,
    /// Something acts along the world's vertical, as gravity does.
    Upright,
    Any,
}

impl Turning {
    /// Returns the rotations that leave a vector of the world as it is.
    fn keeping(vector: impl Into<Vec3>) -> Self {
        match vector.into() {
            Vec3::ZERO => Self::Any,
            Vec3 { x: 0.0, z: 0.0, .. } => Self::Upright,
            _ => Self::None,
        }
    }
}

/// How an instance may move while it plays a variant. Each variant includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Travel {
    /// Its particles feel the move, or are born from parents that were left behind.
    Still,
    /// It may move, but not turn.
    Sliding,
    Free,
}

/// What a stop does to a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OnStop {
    /// The root releases no more, which a play can show.
    EndsBirths,
    /// All its particles go at once.
    Vanishes,
    /// It changes particles in other ways, or the variant does not say whose descendant each is.
    Resumes,
}

/// The conditions under which a tree can be played from a variant.
#[derive(Clone, Debug)]
pub(super) struct Reuse {
    pub(super) is_endless: bool,
    pub(super) turning: Turning,
    pub(super) travel: Travel,
    pub(super) reads_wind: bool,
    /// Whether it measures distances in metres, so that each scale needs its own variant.
    pub(super) reads_scale: bool,
    /// The indices of the parameters that it reads.
    pub(super) parameters: Vec<usize>,
    pub(super) on_stop: OnStop,
    /// Whether some of its particles end as soon as their instance is no longer playing.
    pub(super) ends_with_instance: bool,
    /// The most ticks that a particle of each node lasts.
    pub(super) life_ticks: Vec<u32>,
    /// The most ticks from a root particle's birth to the end of its last descendant.
    pub(super) span_ticks: u32,
    /// The most ticks that a particle keeps the pose of its birth for; 0 if all follow the instance.
    pub(super) trail_ticks: u32,
}

impl Reuse {
    pub(super) fn of(tree: &Tree, file: &EffectFile, rate: TickRate) -> Result<Self, LiveReason> {
        let emitters = emitters_of(&file.emitters[tree.index]);
        let nodes = || tree.nodes.iter().zip(emitters.iter().copied());
        let root = &tree.nodes[0];
        let is_endless = root.emit.is_endless();

        let ticks_per_second = f64::from(rate.per_second());
        let lives = longest_lives(tree, ticks_per_second);
        let span_ticks = span(tree, &lives, 0);
        let longest_seconds = lives.iter().fold(0.0_f64, |longest, &ticks| longest.max(ticks / ticks_per_second));
        let reasons = [
            (file.variants == Some(0), LiveReason::TurnedOff),
            (tree.part_bit() == 0, LiveReason::TooManyParts),
            (tree.nodes.iter().any(|node| node.kernel.reads.ground), LiveReason::Collides),
            (tree.nodes.iter().any(|node| node.snaps_to_ground), LiveReason::SnapsToGround),
            (root.emit.is_spaced(), LiveReason::Spaced),
            // A viewer that plays such a variant by itself would start at its beginning.
            (!is_endless && tree.prewarm_ticks > 0, LiveReason::Prewarmed),
            (!is_endless && root.emit.seconds_max().max(longest_seconds) > SECONDS_MAX, LiveReason::TooLong),
            (is_endless && span_ticks > LOOP_SPAN_SECONDS_MAX * ticks_per_second, LiveReason::OutlivesLoop),
            // The last particle of one lap would not be joined to the first of the next.
            (is_endless && emitters[0].draw.strip.is_some(), LiveReason::EndlessStrip),
        ];
        if let Some(&(_, reason)) = reasons.iter().find(|(applies, _)| *applies) {
            return Err(reason);
        }

        let ends_with_instance = root.ends.with_parent || tree.nodes.iter().any(|node| node.ends.is_immortal);
        let on_stop = if tree.vanish_on_stop {
            OnStop::Vanishes
        } else if ends_with_instance || (tree.nodes.len() > 1 && !is_endless) {
            OnStop::Resumes
        } else {
            OnStop::EndsBirths
        };
        let travel = nodes().map(|(node, emitter)| travel_of(tree, node, emitter)).min().unwrap_or(Travel::Free);
        let life_ticks: Vec<_> = lives.iter().map(|&ticks| ticks as u32).collect();
        let left_behind = tree.nodes.iter().zip(&life_ticks).filter(|(node, _)| keeps_birth_pose(node, travel));
        Ok(Self {
            is_endless,
            turning: nodes().map(|(node, emitter)| turning_of(node, emitter)).min().unwrap_or(Turning::Any),
            travel,
            reads_wind: tree.nodes.iter().any(|node| node.kernel.reads.wind),
            reads_scale: tree.nodes.iter().any(|node| node.emit.is_spaced()),
            parameters: parameters_of(&emitters, file),
            on_stop,
            ends_with_instance,
            trail_ticks: left_behind.map(|(_, &ticks)| ticks).max().unwrap_or(0),
            life_ticks,
            span_ticks: span_ticks as u32,
        })
    }
}

/// Whether a node's particles keep the pose that a moving instance had at their birth.
pub(super) fn keeps_birth_pose(node: &Node, travel: Travel) -> bool {
    travel > Travel::Still && node.space != Space::Local
}

/// Returns an emitter and its descendants, in the order of their tree's nodes.
pub(super) fn emitters_of(root: &Emitter) -> Vec<&Emitter> {
    std::iter::once(root).chain(root.children.iter().flat_map(emitters_of)).collect()
}

/// Returns the most ticks that a particle of each node lasts, with the rules that end it early.
fn longest_lives(tree: &Tree, ticks_per_second: f64) -> Vec<f64> {
    /// A rule takes a tick or two to notice that a parent or the children have gone.
    const SLACK_TICKS: f64 = 3.0;

    let own_life =
        |node: &Node| if node.ends.is_fleeting { 1 } else { node.birth.lives.bounds()[1].div_ceil(SUBTICKS) };
    let mut lives: Vec<_> = tree.nodes.iter().map(|node| f64::from(own_life(node)) + SLACK_TICKS).collect();
    // Children come after their parents, so each pass meets a node after those that it depends on.
    for (index, node) in tree.nodes.iter().enumerate().rev().filter(|(_, node)| node.ends.with_children) {
        let last_end = |&child: &usize| (tree.nodes[child].emit.seconds_max() * ticks_per_second).ceil() + lives[child];
        lives[index] = lives[index].min(node.children.iter().map(last_end).fold(0.0, f64::max) + SLACK_TICKS);
    }
    for (index, node) in tree.nodes.iter().enumerate().filter(|(_, node)| node.ends.with_parent) {
        if let Some(parent) = node.parent {
            lives[index] = lives[index].min(lives[parent.node] + SLACK_TICKS);
        }
    }
    lives
}

/// Returns the most ticks from the birth of a node's particle to the end of its last descendant.
fn span(tree: &Tree, lives: &[f64], index: usize) -> f64 {
    lives[index] + tree.nodes[index].children.iter().map(|&child| span(tree, lives, child)).fold(0.0, f64::max)
}

fn turning_of(node: &Node, emitter: &Emitter) -> Turning {
    // A field of gravity acts in the world's axes, whatever the node's space.
    let fields = emitter.animate.iter().flat_map(|animate| &animate.fields);
    let gravities = fields.filter(|field| field.kind == FieldKind::Gravity).map(|field| Turning::keeping(field.vector));
    // So do the keys of `over_life` that name the world.
    let world_axes = emitter.motion.over_life.iter().map(|over_life| over_life.world_axes_used());
    let of_over_life = world_axes.map(|is_used| Turning::keeping(is_used.map(f32::from)));
    let of_fields = gravities.chain(of_over_life).min().unwrap_or(Turning::Any);
    if node.space == Space::Local {
        return of_fields;
    }

    let motion = &emitter.motion;
    let [spring_x, spring_y, spring_z] = motion.spring;
    let of_form = emitter.closed_form.map_or(Turning::Any, |form| match form.kind {
        Formula::Still | Formula::LocalVelocity | Formula::LocalArc | Formula::LocalSpinningArc => Turning::Any,
        Formula::WorldVelocity => Turning::keeping(form.a.vector),
        Formula::Arc => Turning::keeping(form.b.vector),
        Formula::WorldArc => Turning::keeping(form.a.vector).min(Turning::keeping(form.b.vector)),
        Formula::SpinningArc | Formula::WorldSpinningArc | Formula::Swarm | Formula::Explode | Formula::Implode => {
            Turning::None
        }
    });
    let others = [
        of_form,
        Turning::keeping(Vec3::from(motion.acceleration) - Vec3::Y * motion.gravity),
        // A spring is alike along the axes that it has the same strength on.
        Turning::keeping([spring_x - spring_z, spring_y - spring_z, 0.0]),
        if motion.turbulence.is_some() || motion.die_inside.or(motion.die_outside).is_some() {
            Turning::None
        } else {
            Turning::Any
        },
        // A roll is measured against the world's vertical, and a head that has no motion to lie along stands upright.
        if matches!(emitter.draw.head, Facing::Roll | Facing::Travel) { Turning::Upright } else { Turning::Any },
    ];
    others.into_iter().fold(of_fields, Turning::min)
}

fn travel_of(tree: &Tree, node: &Node, emitter: &Emitter) -> Travel {
    let reads = node.kernel.reads;
    let is_in_fixed_field = node.space == Space::World && emitter.motion.turbulence.is_some();
    if tree.reads_velocity || reads.emitter || reads.follow.is_some() || node.emit.is_spaced() || is_in_fixed_field {
        return Travel::Still;
    }
    let Some(parent) = node.parent else { return Travel::Free };
    match (tree.nodes[parent.node].space, node.space) {
        (Space::Local, Space::Local) => Travel::Free,
        // Such a birth is on the straight way between two ticks, and not on the arc that a turn takes its parent along.
        (Space::Local, _) if node.modules().inheritance.bonds.inherit.between_ticks => Travel::Sliding,
        (Space::Local, _) => Travel::Free,
        // The child would need the pose of its parent's birth as well as that of its own.
        (Space::World, Space::World | Space::Anchored) => Travel::Still,
        (Space::World | Space::Anchored, _) => Travel::Sliding,
    }
}

fn parameters_of(emitters: &[&Emitter], file: &EffectFile) -> Vec<usize> {
    let drivers = || emitters.iter().flat_map(|emitter| emitter.drivers());
    let is_read = |name: &str| drivers().any(|driver| driver.parameter == Some(name));
    let read = file.all_parameters().enumerate().filter(|&(index, (name, _))| index == DENSITY || is_read(name));
    read.map(|(index, _)| index).collect()
}
