//! An effect compiled for one tick rate and one class of scale: what all its instances share.

use std::sync::Arc;

use emberline_effects::Effect;
use emberline_effects::format::{Bond, Emitter, Facing, Space};
use emberline_proto::TickRate;
use glam::{DQuat, DVec3, Vec3};

use super::appearance::{Appearance, Orientation, inherited_shade, shades};
use super::channel::ChannelCompiler;
use super::encode::{Coding, Precision, ScaleClass, Subject, TooFine};
use super::layout::Layout;
use super::lifecycle::{EndRules, parent_bytes};
use super::spawn::{BirthRule, EmitRule, Lives, is_point};
use super::update::{Bonds, Kernel, Level, Limits, Setting, launch_speed};
use crate::math::euler;
use crate::options::BYTES_MAX_DEFAULT;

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
        /// Of that emitter and those before it.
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

/// A root emitter and its descendants.
#[derive(Debug)]
pub(crate) struct Tree {
    /// The root's place in its file.
    pub(crate) index: usize,
    /// Parents before their children; the root is first.
    pub(crate) nodes: Vec<Node>,
    /// One emitter instance runs at each of these offsets from the effect's instance.
    pub(crate) places: Vec<DVec3>,
    pub(crate) rotation: DQuat,
    pub(crate) vanish_on_stop: bool,
    /// Whether it goes on until its instance is stopped.
    pub(crate) is_lasting: bool,
    /// Whether any of it depends on how fast the emitter moves.
    pub(crate) reads_velocity: bool,
}

/// A node's place under its parent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parentage {
    /// The parent's place in the tree's nodes.
    pub(crate) node: usize,
    /// This node's place among that one's children.
    pub(crate) nth: usize,
}

/// One emitter of a file.
#[derive(Debug)]
pub(crate) struct Node {
    /// Its place in its file, as "0/2".
    pub(crate) path: String,
    pub(crate) parent: Option<Parentage>,
    /// Their places in the tree's nodes.
    pub(crate) children: Vec<usize>,
    /// What its positions are relative to. One that is attached to its parent takes this from there.
    pub(crate) space: Space,
    pub(crate) emit: EmitRule,
    pub(crate) birth: BirthRule,
    pub(crate) ends: EndRules,
    pub(crate) kernel: Kernel,
    pub(crate) appearance: Appearance,
    /// `None` if it is not drawn.
    pub(crate) coding: Option<Coding>,
    /// How many of a row's first columns give a particle's frame, and how many there are in all.
    pub(crate) frame_width: usize,
    pub(crate) width: usize,
    /// Whether its frames have axes.
    pub(crate) has_axes: bool,
    /// Whether drawing needs the emitter's rotation.
    pub(crate) shows_rotation: bool,
    /// Whether the instance's scale applies to sizes as well as to positions.
    pub(crate) scales_size: bool,
    pub(crate) snaps_to_ground: bool,
    /// How far a particle may be from its pool's origin.
    pub(crate) reach: f32,
    /// The memory that one particle is accounted at.
    pub(crate) particle_bytes: usize,
    /// Whether an emitter instance has at most one particle of it, and of each of its ancestors.
    is_lone: bool,
}

impl Node {
    #[inline(always)]
    pub(crate) fn level(&self) -> &Level {
        self.kernel.level()
    }

    /// What the stream can carry of a particle.
    #[inline(always)]
    pub(crate) fn limits(&self) -> Limits {
        self.coding.as_ref().map_or_else(Limits::default, |coding| coding.limits)
    }

    /// Whether its particles' positions are added to their parents'.
    #[inline(always)]
    pub(crate) fn is_attached(&self) -> bool {
        self.level().inheritance.bonds.inherit.position == Bond::Always
    }
}

pub(crate) fn compile(effect: &Effect, rate: TickRate, class: ScaleClass) -> Result<Vec<Tree>, CompileError> {
    let tree = |(index, root): (usize, &Emitter)| {
        // One reach for the whole tree, since a follower's position includes its ancestors'.
        let reach = least_reach(effect, root, None, class);
        let mut compiler = Compiler { effect, rate, class, reach, nodes: Vec::new() };
        compiler.add(root, root.number.unwrap_or(index as u32).to_string(), None)?;
        let nodes = compiler.nodes;
        let copies = if root.copies.is_empty() { &[[0.0; 3]][..] } else { &root.copies };
        Ok(Tree {
            index,
            places: copies.iter().map(|&copy| (Vec3::from(root.position) + Vec3::from(copy)).as_dvec3()).collect(),
            rotation: euler(root.rotation.map(f32::from)),
            vanish_on_stop: root.vanish_on_stop,
            is_lasting: nodes[0].emit.is_endless() || nodes.iter().any(|node| node.ends.is_immortal),
            reads_velocity: nodes[0].birth.inherits_velocity() || root.motion.follow.is_some(),
            nodes,
        })
    };
    effect.file().emitters.iter().enumerate().map(tree).collect()
}

/// `parent` is its parent's space, and whether that is animated.
fn least_reach(effect: &Effect, emitter: &Emitter, parent: Option<(Space, bool)>, class: ScaleClass) -> f32 {
    let is_animated = emitter.animate.is_some() || parent.is_some_and(|(_, is_animated)| is_animated);
    let space = Bonds::space(emitter, is_animated, parent.map(|(space, _)| space));
    // Stepping gathers rounding errors, so a plain particle has half the range that a track could carry.
    let own = Precision::new(effect.file(), emitter, space, class).reach() / if is_animated { 1.0 } else { 2.0 };
    let of_child = |child| least_reach(effect, child, Some((space, is_animated)), class);
    emitter.children.iter().map(of_child).fold(own, f32::min)
}

fn has_animated_descendant(emitter: &Emitter) -> bool {
    emitter.children.iter().any(|child| child.animate.is_some() || has_animated_descendant(child))
}

/// The nodes of one tree so far, and what is the same for all of them.
struct Compiler<'a> {
    effect: &'a Effect,
    rate: TickRate,
    class: ScaleClass,
    reach: f32,
    nodes: Vec<Node>,
}

impl Compiler<'_> {
    fn add(&mut self, emitter: &Emitter, path: String, parent: Option<Parentage>) -> Result<(), CompileError> {
        let at = self.nodes.len();
        let node = self.node(emitter, &path, parent);
        self.nodes.push(node.map_err(|TooFine(what)| CompileError::TooFine { node: path.clone(), what })?);
        for (nth, child) in emitter.children.iter().enumerate() {
            let child_at = self.nodes.len();
            self.nodes[at].children.push(child_at);
            let path = format!("{path}/{}", child.number.unwrap_or(nth as u32));
            self.add(child, path, Some(Parentage { node: at, nth }))?;
        }
        Ok(())
    }

    fn setting(&self, emitter: &Emitter, parent: Option<&Node>) -> Setting {
        let draw = &emitter.draw;
        let is_animated = emitter.animate.is_some() || parent.is_some_and(|parent| parent.level().animation.is_some());
        let inherited = parent.map(|parent| (parent.space, parent.level().inherited_bounds()));
        let is_oriented = Orientation::of(draw, is_animated) != Orientation::Billboard;
        let lends_velocity = emitter.children.iter().any(|child| child.birth.inherit_velocity.is_some());
        let is_capped = draw.tail.as_ref().is_some_and(|tail| tail.cap_by_age);
        Setting {
            bonds: Bonds::new(emitter, is_animated, inherited),
            is_child: parent.is_some(),
            is_animated,
            has_axes: is_animated || is_oriented || has_animated_descendant(emitter),
            has_place: !is_point(&emitter.shape) || (parent.is_some() && emitter.position != [0.0; 3]),
            shows_velocity: draw.tail.is_some()
                || draw.by_speed.is_some()
                || draw.head == Facing::Travel
                || lends_velocity,
            has_channels: draw.ring.is_some() || !draw.shades.is_empty(),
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
        let Setting { bonds, is_animated, has_axes, .. } = setting;
        let lives = Lives::new(emitter, file, is_animated, self.rate);

        // The columns of the frame come first, since they are all that children and most tracks need to keep.
        let inherited_width = parent.filter(|_| bonds.follows()).map_or(0, |parent| parent.frame_width);
        let mut channels = ChannelCompiler::new(Layout::new(inherited_width, lives.age_max()), file);
        let mut level = Level::new(emitter, file, &setting, &mut channels);
        let mut frame_width = channels.layout.width();
        let shades = shades(draw, &mut channels);
        let inherits_color =
            |child: &Emitter| child.animate.as_ref().is_some_and(|own| own.inherit.color != Bond::Never);
        if emitter.children.iter().any(inherits_color) {
            level.inherited_shade = inherited_shade(draw).and_then(|nth| shades.get(nth)).cloned();
            frame_width = channels.layout.width();
        }
        let appearance = Appearance::new(emitter, file, Orientation::of(draw, is_animated), shades, &mut channels);
        let mut layout = channels.layout;

        let kernel = Kernel::new(Arc::new(level), parent.map(|parent| &parent.kernel));
        let emit = EmitRule::new(&emitter.emit, file, self.rate.tick_seconds());
        let ends = EndRules::new(emitter);
        let scales_size = is_animated || draw.scale_size;
        let has_cousins = parent.is_some_and(|parent| !parent.is_lone);
        let subject = Subject {
            effect: self.effect,
            emitter,
            path,
            kernel: &kernel,
            appearance: &appearance,
            lives,
            is_immortal: ends.is_immortal,
            scales_size,
            precision: Precision::new(file, emitter, bonds.space, self.class),
            reach: self.reach,
            launch_speed: launch_speed(emitter, file),
            age_curves: [layout.age(), layout.age_squared()],
            widths: [inherited_width, frame_width, layout.width()],
            has_cousins,
            has_siblings: !emit.is_lone(),
        };
        let coding = draw.is_visible().then(|| Coding::new(&subject)).transpose()?;
        let stepped_bytes = parent_bytes(frame_width, emitter.children.len());
        Ok(Node {
            path: path.into(),
            parent: parentage,
            children: Vec::new(),
            space: bonds.space,
            is_lone: emit.is_lone() && !has_cousins,
            emit,
            ends,
            frame_width,
            width: layout.width(),
            birth: BirthRule::new(emitter, self.effect, parent.is_some(), lives, layout.draws),
            has_axes,
            shows_rotation: bonds.space == Space::Local || draw.head == Facing::Plane,
            scales_size,
            snaps_to_ground: emitter.birth.ground_snap,
            reach: self.reach,
            particle_bytes: stepped_bytes + coding.as_ref().map_or(0, Coding::particle_bytes),
            kernel,
            appearance,
            coding,
        })
    }
}
