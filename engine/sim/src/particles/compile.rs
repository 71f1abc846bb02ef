//! An effect compiled for one tick rate and one class of scale: what all its instances share.
//!
//! # How it works
//! Each root emitter of a file becomes a [`Tree`], and each emitter in it a [`Node`]. Compiling a node hands out the
//! columns of its particles' rows, in this order, so that each reader needs only a first part of them:
//!
//! ```text
//! │ a copy of the parent's │ the node's own modules │ what only drawing reads │ what only the encoder reads │
//!                          ▲ inherited_width        ▲ transform_width         ▲ width                       ▲ birth_width
//! ```
//!
//! A child that follows its parent copies the parent's first `transform_width` columns. The last part exists only while
//! a birth is encoded.

use std::sync::Arc;

use emberline_effects::Effect;
use emberline_effects::format::{Bond, EffectFile, Emitter, Facing, Space};
use emberline_proto::TickRate;
use glam::{DQuat, DVec3, Vec3};

use super::appearance::{Appearance, Orientation, has_tracked_channels, inherited_shade, shades};
use super::channel::ChannelCompiler;
use super::encode::{Coding, CodingInput, Precision, ScaleClass, TooFine};
use super::lifecycle::{EndRules, parent_bytes};
use super::parent_look::ParentLook;
use super::row::Layout;
use super::spawn::{BirthRule, EmitRule, Lives, is_point};
use super::update::{Bonds, Kernel, Limits, NodeModules, NodeSetting, OverLife, ParentBounds, launch_speed};
use crate::input::BYTES_MAX_DEFAULT;
use crate::math::{derive_seed, euler};

/// An effect that a stage cannot play.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CompileError {
    /// The stream cannot carry it within its tolerance.
    #[error("emitter {node}: {what} varies too much to be sent within the tolerance; narrow it, or raise `tolerance`")]
    TooFine {
        /// The emitter's place in its file, as "0/2".
        node: String,
        /// The key at fault, or else the quantity.
        what: &'static str,
    },
    /// The particles of its very first tick would pass a stage's default budget.
    #[error(
        "emitter {node}: with this emitter, the tree starts with {particles} particles, which take {} MiB, and a stage has \
         {} MiB; emit fewer at each level, or lower `emit.max_live`",
        bytes >> 20,
        BYTES_MAX_DEFAULT >> 20
    )]
    TooLarge {
        /// The emitter's place in its file.
        node: String,
        /// The particles of that emitter and of those before it.
        particles: usize,
        /// The memory that they take.
        bytes: usize,
    },
}

/// Checks that a stage can play an effect, at the default tick rate, scale and budget.
pub fn check(effect: &Effect) -> Result<(), CompileError> {
    let mut particles = 0;
    let mut bytes = 0;
    for tree in compile(effect, TickRate::default(), ScaleClass::of(1.0))? {
        // The particles of each node so far, in one emitter instance.
        let mut counts: Vec<usize> = Vec::new();
        for node in &tree.nodes {
            let parents = node.parent.map_or(1, |parent| counts[parent.node]);
            let count = (parents * node.emit.first_births_min()).min(node.emit.max_live);
            counts.push(count);
            particles += count * tree.places.len();
            bytes += count * tree.places.len() * node.particle_bytes;
            if bytes > BYTES_MAX_DEFAULT {
                return Err(CompileError::TooLarge { node: node.path.clone(), particles, bytes });
            }
        }
    }
    Ok(())
}

/// Names one compilation of an effect.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CompiledKey {
    pub(crate) effect_name: String,
    effect_revision: u64,
    scale_class: ScaleClass,
    /// Whether it is for one spawn's fixed parameters.
    pub(crate) is_specialised: bool,
}

impl CompiledKey {
    pub(crate) fn new(effect: &Effect, scale: f32) -> Self {
        Self {
            effect_name: effect.name().into(),
            effect_revision: effect.revision(),
            scale_class: ScaleClass::of(scale),
            is_specialised: effect.is_specialised(),
        }
    }
}

/// A root emitter and its descendants.
#[derive(Debug)]
pub(crate) struct Tree {
    /// The root's index in its file.
    pub(crate) index: usize,
    /// The number of its first emitter instance among its effect's.
    pub(crate) first_emitter: usize,
    /// The nodes, with parents before their children. The root is first.
    pub(crate) nodes: Vec<Node>,
    /// One emitter instance runs at each of these offsets from the effect's instance.
    pub(crate) places: Vec<DVec3>,
    /// The root's rotation within the effect's instance.
    pub(crate) rotation: DQuat,
    /// The ticks that it has run for before its first.
    pub(crate) prewarm_ticks: u64,
    /// Whether a stop removes its particles at once.
    pub(crate) vanish_on_stop: bool,
    /// Whether it goes on until its instance is stopped.
    pub(crate) is_lasting: bool,
    /// Whether any of it depends on how fast the emitter moves.
    pub(crate) reads_velocity: bool,
}

impl Tree {
    /// Returns the seed of the emitter instance at one of its places, given the instance's.
    pub(crate) fn seed_at(&self, place: usize, instance_seed: u64) -> u64 {
        derive_seed(derive_seed(instance_seed, self.index as u64), place as u64)
    }

    /// Returns the bit that stands for it in a set of parts; none if it cannot be a part of a variant.
    pub(crate) fn part_bit(&self) -> u64 {
        1_u64.unbounded_shl(self.index as u32)
    }

    /// Returns the number of nodes in all its emitter instances.
    pub(crate) fn node_count(&self) -> usize {
        self.places.len() * self.nodes.len()
    }
}

/// Where a node is under its parent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parentage {
    /// The parent's index in the tree's nodes.
    pub(crate) node: usize,
    /// This node's index among the parent's children.
    pub(crate) nth: usize,
}

/// One emitter of a file.
#[derive(Debug)]
pub(crate) struct Node {
    /// The node's place in its file, as "0/2".
    pub(crate) path: String,
    /// The index of its tree's root in its file.
    pub(crate) part: u32,
    pub(crate) parent: Option<Parentage>,
    /// The children's indices in the tree's nodes.
    pub(crate) children: Vec<usize>,
    /// What its positions are relative to. One that is attached to its parent takes this from there.
    pub(crate) space: Space,
    pub(crate) emit: EmitRule,
    pub(crate) birth: BirthRule,
    pub(crate) ends: EndRules,
    pub(crate) kernel: Kernel,
    pub(crate) appearance: Appearance,
    /// What its particles take of how their parents are drawn, if anything.
    pub(crate) parent_look: Option<ParentLook>,
    /// How its particles are encoded; `None` if they are not drawn.
    pub(crate) coding: Option<Coding>,
    /// How many of a row's first columns give a particle's transform.
    pub(crate) transform_width: usize,
    /// How many its children and its collisions need: those, or all if a child takes its look.
    pub(crate) stepped_width: usize,
    /// How many columns a row has in all.
    pub(crate) width: usize,
    /// Whether its particles' transforms have axes.
    pub(crate) has_axes: bool,
    /// Whether drawing needs the emitter's rotation.
    pub(crate) shows_rotation: bool,
    /// Whether the instance's scale applies to sizes as well as to positions.
    pub(crate) scales_size: bool,
    pub(crate) snaps_to_ground: bool,
    /// Whether a game server hears of its particles' hits.
    pub(crate) reports_hits: bool,
    /// How far a particle may be from its buffer's origin.
    pub(crate) reach: f32,
    /// The memory that one particle is accounted at.
    pub(crate) particle_bytes: usize,
    /// Whether an emitter instance has at most one particle of it, and of each of its ancestors.
    is_lone: bool,
}

impl Node {
    #[inline(always)]
    pub(crate) fn modules(&self) -> &NodeModules {
        self.kernel.modules()
    }

    /// Returns what the stream can carry of a particle.
    #[inline(always)]
    pub(crate) fn limits(&self) -> Limits {
        self.coding.as_ref().map_or_else(Limits::default, |coding| coding.limits)
    }

    /// Whether its particles' positions are added to their parents'.
    #[inline(always)]
    pub(crate) fn is_attached(&self) -> bool {
        self.modules().inheritance.bonds.inherit.position == Bond::Always
    }
}

/// Compiles each root emitter of an effect.
pub(crate) fn compile(effect: &Effect, rate: TickRate, class: ScaleClass) -> Result<Vec<Tree>, CompileError> {
    compile_for(effect, rate, class, Purpose::Live)
}

/// What an effect is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Each instance is simulated where it is.
    Live,
    /// The particles go into variants, which viewers rotate and move.
    Variants,
}

impl Purpose {
    /// Returns the error bound of an emitter whose positions are in `space`.
    fn precision(self, effect: &Effect, emitter: &Emitter, space: Space, class: ScaleClass) -> Precision {
        // A viewer rotates all of a variant, as it does a live source only in local space.
        let as_space = if self == Self::Variants { Space::Local } else { space };
        Precision::new(effect.file(), emitter, as_space, class)
    }
}

/// Compiles each root emitter of an effect, with the precision that a purpose needs.
pub(crate) fn compile_for(
    effect: &Effect,
    rate: TickRate,
    class: ScaleClass,
    purpose: Purpose,
) -> Result<Vec<Tree>, CompileError> {
    let mut trees = Vec::new();
    for (index, root) in effect.file().emitters.iter().enumerate() {
        // The whole tree has one reach, since a follower's position includes its ancestors'.
        let reach = least_reach(effect, root, None, false, class, purpose);
        let mut compiler = Compiler { effect, rate, class, purpose, part: index as u32, reach, nodes: Vec::new() };
        compiler.add(root, root.number.unwrap_or(index as u32).to_string(), None)?;
        let nodes = compiler.nodes;
        let copies = if root.copies.is_empty() { &[[0.0; 3]][..] } else { &root.copies };
        trees.push(Tree {
            index,
            first_emitter: trees.last().map_or(0, |latest: &Tree| latest.first_emitter + latest.places.len()),
            places: copies.iter().map(|&copy| (Vec3::from(root.position) + Vec3::from(copy)).as_dvec3()).collect(),
            rotation: euler(root.rotation.map(f32::from)),
            prewarm_ticks: (f64::from(root.emit.prewarm) / rate.tick_seconds()).round() as u64,
            vanish_on_stop: root.vanish_on_stop,
            is_lasting: nodes[0].emit.is_endless() || nodes.iter().any(|node| node.ends.is_immortal),
            reads_velocity: nodes[0].birth.inherits_velocity() || root.motion.follow.is_some(),
            nodes,
        });
    }
    Ok(trees)
}

/// Returns how far from its buffer's origin the stream can carry every particle of an emitter and its descendants.
fn least_reach(
    effect: &Effect,
    emitter: &Emitter,
    parent_space: Option<Space>,
    is_parent_animated: bool,
    class: ScaleClass,
    purpose: Purpose,
) -> f32 {
    let is_animated = emitter.animate.is_some() || is_parent_animated;
    let space = Bonds::space(emitter, is_animated, parent_space);
    let track_reach = purpose.precision(effect, emitter, space, class).reach();
    // Stepping gathers rounding errors, so a plain particle has half the range that a track could carry.
    let own_reach = if is_animated { track_reach } else { track_reach / 2.0 };
    let child_reach = |child| least_reach(effect, child, Some(space), is_animated, class, purpose);
    emitter.children.iter().map(child_reach).fold(own_reach, f32::min)
}

fn has_animated_descendant(emitter: &Emitter) -> bool {
    emitter.children.iter().any(|child| child.animate.is_some() || has_animated_descendant(child))
}

/// The parts of a node that ask for columns, and the columns that they were given.
struct NodeColumns {
    modules: NodeModules,
    appearance: Appearance,
    layout: Layout,
    transform_width: usize,
}

impl NodeColumns {
    fn new(emitter: &Emitter, file: &EffectFile, setting: &NodeSetting, layout: Layout) -> Self {
        let draw = &emitter.draw;
        let mut channels = ChannelCompiler::new(layout, file);
        // The columns of the transform come first, since they are all that children and most tracks need to keep.
        let mut modules = NodeModules::new(emitter, file, setting, &mut channels);
        let mut transform_width = channels.layout.width();

        let shades = shades(draw, &mut channels);
        let inherits_color =
            |child: &Emitter| child.animate.as_ref().is_some_and(|own| own.inherit.color != Bond::Never);
        if emitter.children.iter().any(inherits_color) {
            // A shade may multiply the colour that children see, so its columns count as the transform's.
            modules.inherited_shade = inherited_shade(draw).and_then(|nth| shades.get(nth)).cloned();
            transform_width = channels.layout.width();
        }

        let orientation = Orientation::of(draw, setting.is_animated);
        let appearance = Appearance::new(emitter, file, orientation, shades, &mut channels);
        Self { modules, appearance, layout: channels.layout, transform_width }
    }
}

/// The nodes of one tree so far, and what is the same for all of them.
struct Compiler<'a> {
    effect: &'a Effect,
    rate: TickRate,
    class: ScaleClass,
    purpose: Purpose,
    /// The root's index in its file.
    part: u32,
    reach: f32,
    nodes: Vec<Node>,
}

impl Compiler<'_> {
    /// Adds the node of an emitter, and then those of its descendants.
    fn add(&mut self, emitter: &Emitter, path: String, parent: Option<Parentage>) -> Result<(), CompileError> {
        let index = self.nodes.len();
        match self.node(emitter, &path, parent) {
            Ok(node) => self.nodes.push(node),
            Err(TooFine(what)) => return Err(CompileError::TooFine { node: path, what }),
        }
        for (nth, child) in emitter.children.iter().enumerate() {
            let child_index = self.nodes.len();
            self.nodes[index].children.push(child_index);
            let path = format!("{path}/{}", child.number.unwrap_or(nth as u32));
            self.add(child, path, Some(Parentage { node: index, nth }))?;
        }
        Ok(())
    }

    fn setting(&self, emitter: &Emitter, parent: Option<&Node>) -> NodeSetting {
        let draw = &emitter.draw;
        let is_animated =
            emitter.animate.is_some() || parent.is_some_and(|parent| parent.modules().animation.is_some());
        let inherited =
            parent.map(|parent| ParentBounds { space: parent.space, bounds: parent.modules().inherited_bounds() });
        let is_oriented = Orientation::of(draw, is_animated) != Orientation::Billboard;
        let lends_velocity = emitter.children.iter().any(|child| child.birth.inherit_velocity.is_some());
        let is_capped = draw.tail.as_ref().is_some_and(|tail| tail.cap_by_age);
        let bonds = Bonds::new(emitter, is_animated, inherited);
        let over_life = emitter.motion.over_life.as_ref();
        let needs_rotation = over_life.is_some_and(|rule| OverLife::needs_world_rotation(rule, bonds.space));
        NodeSetting {
            bonds,
            is_child: parent.is_some(),
            is_animated,
            has_axes: is_animated || is_oriented || needs_rotation || has_animated_descendant(emitter),
            has_place: !is_point(emitter) || (parent.is_some() && emitter.position != [0.0; 3]),
            shows_velocity: draw.tail.is_some()
                || draw.by_speed.is_some()
                || matches!(draw.head, Facing::Travel | Facing::Velocity)
                || lends_velocity,
            has_channels: has_tracked_channels(draw),
            shows_age: is_capped,
            rate: self.rate,
            reach: self.reach,
        }
    }

    fn node(&self, emitter: &Emitter, path: &str, parentage: Option<Parentage>) -> Result<Node, TooFine> {
        let file = self.effect.file();
        let draw = &emitter.draw;
        let parent = parentage.map(|parentage| &self.nodes[parentage.node]);
        let setting = self.setting(emitter, parent);
        let NodeSetting { bonds, is_animated, has_axes, .. } = setting;
        let lives = Lives::new(emitter, file, is_animated, self.rate);

        let inherited_width = parent.filter(|_| bonds.follows()).map_or(0, |parent| parent.transform_width);
        let layout = Layout::new(inherited_width, lives.age_max(), lives.life_seconds());
        let NodeColumns { modules, mut appearance, mut layout, transform_width } =
            NodeColumns::new(emitter, file, &setting, layout);
        let taken = emitter.birth.inherit_look;
        let parent_look = parent
            .filter(|_| taken.takes_any())
            .map(|parent| ParentLook::new(taken, &parent.appearance, &mut appearance, &mut layout));
        let lends_look = emitter.children.iter().any(|child| child.birth.inherit_look.takes_any());
        let stepped_width = if lends_look { layout.width() } else { transform_width };

        let kernel = Kernel::new(Arc::new(modules), parent.map(|parent| &parent.kernel));
        let emit = EmitRule::new(&emitter.emit, file, self.rate.tick_seconds());
        let ends = EndRules::new(emitter);
        let scales_size = is_animated || draw.scale_size;
        let has_many_parents = parent.is_some_and(|parent| !parent.is_lone);
        let input = CodingInput {
            effect: self.effect,
            emitter,
            path,
            kernel: &kernel,
            appearance: &appearance,
            lives,
            is_immortal: ends.is_immortal,
            scales_size,
            precision: self.purpose.precision(self.effect, emitter, bonds.space, self.class),
            reach: self.reach,
            launch_speed: launch_speed(emitter, file),
            age: layout.age(),
            age_squared: layout.age_squared(),
            inherited_width,
            transform_width,
            width: layout.width(),
            has_many_parents,
            has_siblings: !emit.is_lone(),
        };
        let coding = if draw.is_visible() { Some(Coding::new(&input)?) } else { None };
        let reports_hits = emitter.motion.collision.is_some_and(|collision| collision.report);
        // One that reports is stepped too, and takes no more for that than a parent of one emitter.
        let stepped_bytes = parent_bytes(stepped_width, emitter.children.len().max(reports_hits.into()));
        Ok(Node {
            path: path.into(),
            part: self.part,
            parent: parentage,
            children: Vec::new(),
            space: bonds.space,
            is_lone: emit.is_lone() && !has_many_parents,
            emit,
            ends,
            transform_width,
            stepped_width,
            width: layout.width(),
            birth: BirthRule::new(emitter, self.effect, parent.is_some(), lives, layout.draws),
            has_axes,
            shows_rotation: bonds.space == Space::Local || draw.head == Facing::Plane,
            scales_size,
            snaps_to_ground: emitter.birth.ground_snap,
            reports_hits,
            reach: self.reach,
            particle_bytes: stepped_bytes + coding.as_ref().map_or(0, Coding::particle_bytes),
            kernel,
            appearance,
            parent_look,
            coding,
        })
    }
}
