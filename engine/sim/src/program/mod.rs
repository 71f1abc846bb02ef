//! An effect compiled for one tick rate and one class of scale: what all its instances share.

mod coding;
pub(crate) mod material;
mod number;

use emberline_effects::Effect;
use emberline_effects::format::{Bond, Emitter, Facing, Follow, Space};
use emberline_proto::TickRate;
use glam::{DQuat, DVec3, Mat3, Vec3};

pub(crate) use coding::{Coding, LIMIT_STEPS, TOLERANCE_DEFAULT, TRACKS_MAX, Track, bits_for, track_step};
pub(crate) use material::{wire_blend, wire_fog};
pub(crate) use number::{Drivers, Number, keys};

use crate::animated::{Animation, Lineage};
use crate::math::{axes, euler};
use crate::particles::{BirthRule, ClosedForm, EmitRule, Motion};

/// How many steps from its origin an `f32` position is still exact enough to hold the error bound.
const REACH_STEPS: f32 = (1 << 18) as f32;

/// An effect that the stream cannot carry within its tolerance.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("emitter {node}: {what} varies too much to be sent within the tolerance; narrow it, or raise `tolerance`")]
pub struct CompileError {
    node: String,
    what: &'static str,
}

/// Checks that the stream can carry an effect within its tolerance, at the default tick rate and scale.
pub fn check(effect: &Effect) -> Result<(), CompileError> {
    compile(effect, TickRate::default(), ScaleClass::of(1.0)).map(drop)
}

/// Instances whose scale is at most this power of two, and over half of it, share steps fine enough for all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ScaleClass(u32);

impl ScaleClass {
    pub(crate) fn of(scale: f32) -> Self {
        Self((scale.ceil() as u32).next_power_of_two())
    }

    pub(crate) fn largest(self) -> f32 {
        self.0 as f32
    }
}

/// A root emitter and its descendants.
#[derive(Debug)]
pub(crate) struct Tree {
    /// The root's place in its file.
    pub(crate) index: usize,
    /// Parents before their children; the root is first.
    pub(crate) nodes: Vec<Node>,
    /// One rig runs at each of these offsets from the instance.
    pub(crate) places: Vec<DVec3>,
    pub(crate) rotation: DQuat,
    pub(crate) vanish_on_stop: bool,
}

#[derive(Debug)]
pub(crate) struct Node {
    /// The parent's place in the tree's nodes, and this node's among its children.
    pub(crate) parent: Option<(usize, usize)>,
    pub(crate) children: usize,
    /// A child's offset from its parent particle, and the turn of its shape. A root's are part of its rig's pose.
    pub(crate) offset: Vec3,
    pub(crate) axes: Mat3,
    /// What its positions are relative to. A follower takes this from the ancestor that it follows.
    pub(crate) space: Space,
    /// The motions of the ancestors that its particles follow, eldest first.
    pub(crate) ancestors: Vec<Motion>,
    pub(crate) motion: Motion,
    /// In place of the motion's forces.
    pub(crate) formula: Option<ClosedForm>,
    /// In place of both, throughout an animated tree.
    pub(crate) animation: Option<Box<Animation>>,
    pub(crate) reads: Reads,
    pub(crate) emit: EmitRule,
    pub(crate) birth: BirthRule,
    /// `None` if it is not drawn.
    pub(crate) coding: Option<Coding>,
    /// Whether drawing needs the emitter's rotation.
    pub(crate) shows_rotation: bool,
    pub(crate) scale_size: bool,
    pub(crate) tick_seconds: f32,
}

/// Which inputs a node's particles, or the ancestors that they follow, depend on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Reads {
    pub(crate) wind: bool,
    pub(crate) ground: bool,
    pub(crate) emitter: bool,
    pub(crate) follow: Option<Follow>,
}

impl Reads {
    /// Whether any event can change a particle's future.
    #[inline(always)]
    pub(crate) fn any(&self) -> bool {
        self.wind | self.ground | self.emitter | self.follow.is_some()
    }
}

/// What is the same for every node of a tree.
struct Compiler<'a> {
    effect: &'a Effect,
    rate: TickRate,
    class: ScaleClass,
    reach: f32,
}

pub(crate) fn compile(effect: &Effect, rate: TickRate, class: ScaleClass) -> Result<Vec<Tree>, CompileError> {
    let tree = |(index, root): (usize, &Emitter)| {
        // One reach for the whole tree, since a follower's position includes its ancestors'.
        let reach = REACH_STEPS * finest_step(effect, root, None, class);
        let mut nodes = Vec::new();
        Compiler { effect, rate, class, reach }.add(
            root,
            root.number.unwrap_or(index as u32).to_string(),
            None,
            &mut nodes,
        )?;
        let copies = if root.copies.is_empty() { &[[0.0; 3]][..] } else { &root.copies };
        Ok(Tree {
            index,
            nodes,
            places: copies.iter().map(|&copy| (Vec3::from(root.position) + Vec3::from(copy)).as_dvec3()).collect(),
            rotation: euler(root.rotation.map(f32::from)),
            vanish_on_stop: root.vanish_on_stop,
        })
    };
    effect.file().emitters.iter().enumerate().map(tree).collect()
}

fn space_of(emitter: &Emitter, parent_space: Option<Space>) -> Space {
    parent_space.filter(|_| emitter.space != Space::World).unwrap_or(emitter.space)
}

fn finest_step(effect: &Effect, emitter: &Emitter, parent_space: Option<Space>, class: ScaleClass) -> f32 {
    let space = space_of(emitter, parent_space);
    let own = coding::track_step(coding::tolerance(effect.file(), emitter), space, class);
    emitter.children.iter().map(|child| finest_step(effect, child, Some(space), class)).fold(own, f32::min)
}

impl Compiler<'_> {
    fn add(
        &self,
        emitter: &Emitter,
        path: String,
        parent: Option<(usize, usize)>,
        nodes: &mut Vec<Node>,
    ) -> Result<(), CompileError> {
        let parent_node = parent.map(|(at, _)| &nodes[at]);
        if parent_node.map_or(emitter.animate.is_some(), |parent| parent.animation.is_some()) {
            nodes.push(self.animated(emitter, &path, parent, nodes));
            return self.add_children(emitter, &path, nodes);
        }
        let followed = parent_node.filter(|_| emitter.space != Space::World);
        let space = space_of(emitter, parent_node.map(|parent| parent.space));
        let motion = Motion::new(emitter, self.rate, if followed.is_some() { self.reach / 4.0 } else { self.reach });
        let inherited = followed.map_or(Reads::default(), |parent| parent.reads);
        let birth = BirthRule::new(emitter, self.effect, self.rate);
        let coding =
            emitter.draw.is_visible().then(|| Coding::new(self.effect, emitter, &path, &birth, space, self.class));
        let node = Node {
            parent,
            children: emitter.children.len(),
            offset: if parent.is_some() { emitter.position.into() } else { Vec3::ZERO },
            axes: parent.map_or(Mat3::IDENTITY, |_| axes(euler(emitter.rotation.map(f32::from)))),
            space,
            ancestors: followed.map_or(Vec::new(), |parent| [&parent.ancestors[..], &[parent.motion]].concat()),
            motion,
            formula: emitter.closed_form.map(|form| ClosedForm::new(form, self.rate)),
            animation: None,
            reads: Reads {
                wind: inherited.wind || motion.reads_wind(),
                ground: inherited.ground || motion.reads_ground(),
                emitter: inherited.emitter || motion.reads_emitter(),
                follow: inherited.follow.or(emitter.motion.follow),
            },
            emit: EmitRule::new(&emitter.emit, self.effect.file()),
            birth,
            coding: coding.transpose().map_err(|what| CompileError { node: path.clone(), what })?,
            shows_rotation: space == Space::Local || emitter.draw.head == Facing::Plane,
            scale_size: emitter.draw.scale_size,
            tick_seconds: self.rate.tick_seconds() as f32,
        };
        nodes.push(node);
        self.add_children(emitter, &path, nodes)
    }

    fn animated(&self, emitter: &Emitter, path: &str, parent: Option<(usize, usize)>, nodes: &[Node]) -> Node {
        let (parent_node, bond) =
            (parent.map(|(at, _)| &nodes[at]), emitter.animate.as_ref().map(|own| own.inherit.position));
        let space = match (parent_node, bond) {
            (None, _) => emitter.space,
            (_, Some(Bond::Birth)) => Space::World,
            (_, Some(Bond::Never)) => Space::Local,
            (Some(parent), _) => parent.space,
        };
        let birth = BirthRule::new(emitter, self.effect, self.rate);
        let lineage = Lineage {
            parent: parent_node.and_then(|parent| parent.animation.as_deref()),
            space,
            class: self.class,
            rate: self.rate,
        };
        let (animation, coding) = Animation::new(self.effect, emitter, path, &birth, lineage);
        Node {
            parent,
            children: emitter.children.len(),
            offset: if parent.is_some() { emitter.position.into() } else { Vec3::ZERO },
            axes: parent.map_or(Mat3::IDENTITY, |_| axes(euler(emitter.rotation.map(f32::from)))),
            space,
            ancestors: Vec::new(),
            motion: Motion::new(emitter, self.rate, animation.reach),
            formula: None,
            animation: Some(Box::new(animation)),
            reads: Reads::default(),
            emit: EmitRule::new(&emitter.emit, self.effect.file()),
            birth,
            coding,
            shows_rotation: space == Space::Local,
            scale_size: true,
            tick_seconds: self.rate.tick_seconds() as f32,
        }
    }

    /// Their parent is the latest node.
    fn add_children(&self, emitter: &Emitter, path: &str, nodes: &mut Vec<Node>) -> Result<(), CompileError> {
        let at = nodes.len() - 1;
        let mut children = emitter.children.iter().enumerate();
        children.try_for_each(|(index, child)| {
            self.add(child, format!("{path}/{}", child.number.unwrap_or(index as u32)), Some((at, index)), nodes)
        })
    }
}
