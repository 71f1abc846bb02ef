//! Converts the tree of nodes to a tree of emitters.

use super::drawing_kind::{NOT_DRAWN, SPRITE};
use super::project::Project;
use super::schedule::Schedule;
use super::sound;
use super::timing::Timing;
use super::triggers::{self, Parent};
use super::{colors, inheritance, losses, obstacles};
use crate::format::{Animation, Birth, Draw, Emitter, Facing};
use crate::import::builders::{bounded, emitter_name, push_numbered};
use crate::import::context::ImportContext;
use crate::import::syntax::Element;

/// The name that the editor gives to every new node, which is not worth keeping.
const DEFAULT_NODE_NAME: &str = "Node";
/// The least size of a particle, since the format refuses a size of 0.
const SIZE_METRES_MIN: f64 = 1e-4;

/// Returns a node's children. Their list does not count as read, so that a search for the node's ignored keys stops at
/// it.
fn children_of(node: &Element) -> &[Element] {
    let list = node.children.iter().find(|child| child.name.eq_ignore_ascii_case("Children"));
    list.map_or(&[], |list| &list.children)
}

pub(super) fn descendant_count(node: &Element) -> usize {
    children_of(node).iter().map(|child| 1 + descendant_count(child)).sum()
}

/// What a node needs to know of those above it.
#[derive(Clone, Copy)]
pub(super) struct Ancestry<'a> {
    /// The parent's index path with a slash, or nothing for the root.
    prefix: &'a str,
    parent: Parent,
    /// When the parent's particles are born.
    schedule: Schedule,
}

impl Ancestry<'_> {
    pub(super) const ROOT: Self = Self { prefix: "", parent: Parent::Root, schedule: Schedule::ROOT };
}

impl Project<'_> {
    pub(super) fn convert_children(
        &self,
        parent: &Element,
        ancestry: Ancestry<'_>,
        context: &mut ImportContext<'_>,
    ) -> Vec<Emitter> {
        let mut emitters = Vec::new();
        for (index, node) in children_of(parent).iter().enumerate() {
            if let Some(emitter) = self.convert_node(node, &format!("{}{index}", ancestry.prefix), ancestry, context) {
                push_numbered(&mut emitters, emitter, index);
            }
        }
        emitters
    }

    /// Converts a node with its descendants. Returns `None` if neither it nor anything below it is ever drawn.
    fn convert_node(
        &self,
        node: &Element,
        index_path: &str,
        ancestry: Ancestry<'_>,
        context: &mut ImportContext<'_>,
    ) -> Option<Emitter> {
        let mut timing = Timing::read(node)?;
        let name = emitter_name(&node.get("Name").text);
        context.notes.enter_node(index_path, &name);
        triggers::apply(&mut timing.emit, node.get("CommonValues"), ancestry.parent, context);
        let schedule = ancestry.schedule.of_child(&timing.emit);
        sound::add_cues(node.get("SoundValues"), schedule, context);

        let parent = Parent::Particle { collides: obstacles::collides(node.get("CollisionsValues")) };
        let children =
            self.convert_children(node, Ancestry { prefix: &format!("{index_path}/"), parent, schedule }, context);
        context.notes.enter_node(index_path, &name);
        losses::note_lost_features(node, &timing, &mut context.notes);

        let is_drawn = node.flag("IsRendered", true) && node.choice("DrawingValues/Type", SPRITE) != NOT_DRAWN;
        // A particle that ends with its children, and has none, ends at once.
        if children.is_empty() && (!is_drawn || timing.ends_with_children) {
            return None;
        }

        let mut animation = self.animation(node, &timing, is_drawn, context);
        let mut emitter = Emitter {
            name: if name == DEFAULT_NODE_NAME { String::new() } else { name },
            emit: timing.emit,
            birth: Birth { life: timing.life.into(), ..Birth::default() },
            draw: Draw { head: Facing::None, ..Draw::default() },
            motion: self.obstacles(node, &mut context.notes),
            children,
            ..Emitter::default()
        };
        if is_drawn {
            let drawing = self.drawing(node, schedule, context);
            emitter.birth.size = bounded((drawing.size * self.length.factor).max(SIZE_METRES_MIN)).into();
            emitter.draw = drawing.draw;
            animation.window = drawing.window;
            animation.cells = drawing.cells;
        }
        animation.fields = self.fields(node.get("LocationAbsValues"), &mut context.notes);

        let is_root = !index_path.contains('/');
        if is_root {
            emitter.space = inheritance::root_space(node);
        } else {
            animation.inherit = self.inheritance(node);
        }
        emitter.animate = Some(Box::new(animation));
        emitter.shape = self.shape(node.get("GenerationLocationValues"), context);
        losses::note_ignored_keys(node, is_drawn, &mut context.notes);
        Some(emitter)
    }

    /// Returns how a node's particles move, change colour and end.
    fn animation(&self, node: &Element, timing: &Timing, is_drawn: bool, context: &mut ImportContext<'_>) -> Animation {
        let fade_out = colors::fade(node, "FadeOut");
        Animation {
            // A hidden node still passes its colour on to its children.
            color: self.particle_color(node, is_drawn),
            fade_in: colors::fade(node, "FadeIn"),
            fade_out,
            linger: timing.linger_seconds(fade_out),
            aligned: node.flag("GenerationLocationValues/EffectsRotation", false),
            ends_with_parent: timing.ends_with_parent,
            ends_with_children: timing.ends_with_children,
            ..self.motion(node, &mut context.notes)
        }
    }
}
