//! Finds the particle nodes of a scene, each with all that it takes from other nodes and other files.
//!
//! # How it works
//! ```text
//! file ─document─▶ entries ─tree─▶ nodes, with instances expanded and overrides applied
//!                                    └─ each particle node ─inherited─▶ transform, colour, filter, order
//!                                                          ─resources─▶ its properties, with resources in place
//!                                                          ─animation─▶ when it starts and stops
//! ```

mod animation;
mod document;
mod inherited;
mod loader;
mod lone_material;
mod resources;
mod tree;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use glam::{DAffine3, DVec4};

use self::animation::Cues;
use self::document::Document;
use self::inherited::Lineage;
use self::loader::Loader;
pub(super) use self::resources::FILE_KEY;
use self::resources::Inliner;
use self::tree::{NodeIndex, Tree};
use super::settings;
use crate::import::builders::emitter_name;
use crate::import::context::ImportContext;
use crate::import::notes::Notes;
use crate::import::syntax::{Element, godot_binary, godot_text};

/// The most particle nodes that one effect takes.
const SYSTEMS_MAX: usize = 128;
/// A note names this many of a node's animated properties.
const PROPERTIES_NAMED_MAX: usize = 8;
const PARTICLE_CLASSES: [&str; 4] = ["GPUParticles3D", "GPUParticles2D", "CPUParticles3D", "CPUParticles2D"];
/// A node whose class starts with one of these is seen or heard, or acts on particles, so leaving it out is a loss.
#[rustfmt::skip]
const NOTICED_CLASSES: [&str; 15] = [
    "AnimatedSprite", "AudioStreamPlayer", "CSG", "Decal", "FogVolume", "GPUParticlesAttractor",
    "GPUParticlesCollision", "Line2D", "MeshInstance", "MultiMeshInstance", "OmniLight", "PointLight", "Polygon2D",
    "SpotLight", "Sprite",
];
/// A property of a node that starts with one of these is for the editor, for scripts, or for culling and shadows.
#[rustfmt::skip]
const INERT_PREFIXES: [&str; 20] = [
    "_", "auto_translate", "cast_shadow", "custom_aabb", "editor_description", "extra_cull_margin", "gi_",
    "ignore_occlusion_culling", "layers", "light_mask", "lod_bias", "metadata/", "physics_interpolation_mode",
    "process_mode", "process_priority", "process_physics_priority", "process_thread", "rotation_edit_mode", "script",
    "unique_name_in_owner",
];

/// The particle nodes of a scene.
pub(super) struct Scene {
    /// They are in the order of the tree, except that 2D ones are in the order in which they are drawn.
    pub(super) systems: Vec<ParticleNode>,
}

/// A `GPUParticles` or `CPUParticles` node.
pub(super) struct ParticleNode {
    pub(super) name: String,
    pub(super) is_2d: bool,
    pub(super) is_gpu: bool,
    /// The node's properties. The text of one that is a resource is its class, and its children are its properties.
    pub(super) keys: Element,
    /// The transform to the effect's origin. In 2D it is in pixels, and +Y is down.
    pub(super) transform: DAffine3,
    /// The colour that a 2D node and its ancestors multiply its particles by.
    pub(super) modulate: DVec4,
    /// Whether a 2D node keeps its texture's pixels sharp.
    pub(super) is_pixelated: bool,
    /// The place among the scene's systems of the node's sub-emitter.
    pub(super) sub_emitter: Option<usize>,
    /// An animation switches the node on this many seconds after the scene starts.
    pub(super) start_seconds: f64,
    /// An animation switches the node off this many seconds after the scene starts.
    pub(super) stop_seconds: Option<f64>,
}

impl Scene {
    /// Reads a scene, or a process material on its own.
    pub(super) fn read(file: &[u8], context: &mut ImportContext<'_>) -> Result<Self, String> {
        if godot_binary::is_binary(file) {
            return Err("it is in Godot's binary format; save it as text, with the extension .tscn or .tres".into());
        }
        let mut document = Document::new(&context.own_path, godot_text::parse(file)?);
        if let Some(resource) = document.resource.take() {
            lone_material::add_default_node(&mut document, resource, &mut context.notes)?;
        }
        let document = Rc::new(document);
        let mut loader = Loader::default();
        let tree = Tree::build(&document, &mut loader, context)?;
        let cues = animation::read_cues(&tree, &mut Inliner::new(&mut loader, context))?;
        let chosen = choose_nodes(&tree, &cues, &mut context.notes)?;
        note_other_nodes(&tree, &mut context.notes);
        let is_pixelated_by_default = settings::is_pixelated_by_default(context);
        let reader = NodeReader { tree: &tree, cues: &cues, chosen: &chosen, is_pixelated_by_default };
        let systems = chosen.iter().map(|&index| reader.read(index, &mut loader, context));
        let mut scene = Self { systems: systems.collect::<Result<_, _>>()? };
        scene.lift_if_it_collides(inherited::root_height(&tree), &mut context.notes);
        Ok(scene)
    }

    /// Keeps the root's height if particles meet the ground. Rain from a root at the origin would die as it is born.
    fn lift_if_it_collides(&mut self, root_height: f64, notes: &mut Notes) {
        let collides = |node: &ParticleNode| !node.is_2d && node.keys.choice("process_material/collision_mode", 0) != 0;
        if root_height > 0.0 && self.systems.iter().any(collides) {
            notes.add(format!("its particles collide, so it plays at the height of its root, {root_height}"));
            for node in self.systems.iter_mut().filter(|node| !node.is_2d) {
                node.transform.translation.y += root_height;
            }
        }
    }
}

/// Returns the particle nodes to play, in their order.
fn choose_nodes(tree: &Tree, cues: &BTreeMap<NodeIndex, Cues>, notes: &mut Notes) -> Result<Vec<NodeIndex>, String> {
    let is_particles = |&index: &NodeIndex| PARTICLE_CLASSES.contains(&tree.nodes[index].class.as_str());
    let is_visible = |&index: &NodeIndex| {
        lineage(tree, index).hidden_nodes().all(|hidden| cues.get(&hidden).is_some_and(|cues| cues.is_shown))
    };
    let (mut chosen, hidden): (Vec<_>, Vec<_>) = (0..tree.nodes.len()).filter(is_particles).partition(is_visible);
    if chosen.is_empty() && hidden.is_empty() {
        let cause = tree.failures.first().map_or(String::new(), |failure| format!(", and {failure}"));
        return Err(format!("the scene has no particle nodes{cause}"));
    }
    if chosen.is_empty() {
        notes.add("all its particles are hidden until a script shows them, so here they are shown");
        chosen = hidden;
    } else {
        for index in hidden {
            notes.add(format!("{:?} is hidden, so it is left out", short_name(tree, index)));
        }
    }
    if chosen.len() > SYSTEMS_MAX {
        notes.add(format!("only the first {SYSTEMS_MAX} of its {} particle nodes play", chosen.len()));
        chosen.truncate(SYSTEMS_MAX);
    }
    chosen.sort_by_cached_key(|&index| lineage(tree, index).drawing_order());
    Ok(chosen)
}

fn note_other_nodes(tree: &Tree, notes: &mut Notes) {
    for failure in &tree.failures {
        notes.add(failure);
    }
    let is_noticed = |class: &&str| NOTICED_CLASSES.iter().any(|prefix| class.starts_with(prefix));
    let classes: BTreeSet<_> = tree.nodes.iter().map(|node| node.class.as_str()).filter(is_noticed).collect();
    if !classes.is_empty() {
        let list = Vec::from_iter(classes).join(", ");
        notes.add(format!("only particles are imported, so the scene's other nodes are left out: {list}"));
    }
}

fn lineage(tree: &Tree, index: NodeIndex) -> Lineage<'_> {
    Lineage::of(tree, index, tree.nodes[index].class.ends_with("2D"))
}

fn short_name(tree: &Tree, index: NodeIndex) -> String {
    emitter_name(&tree.nodes[index].name)
}

/// What all the particle nodes of a scene are read from.
struct NodeReader<'a> {
    tree: &'a Tree,
    cues: &'a BTreeMap<NodeIndex, Cues>,
    chosen: &'a [NodeIndex],
    is_pixelated_by_default: bool,
}

impl NodeReader<'_> {
    fn read(
        &self,
        index: NodeIndex,
        loader: &mut Loader,
        context: &mut ImportContext<'_>,
    ) -> Result<ParticleNode, String> {
        let node = &self.tree.nodes[index];
        let name = short_name(self.tree, index);
        let lineage = lineage(self.tree, index);
        let keys = self.keys(index, &mut Inliner::new(loader, context))?;
        self.note_losses(index, &name, &mut context.notes);

        let mut modulate = lineage.modulate();
        if modulate.w <= 0.0 {
            context.notes.add(format!("{name:?} is clear until something fades it in, so here it is shown"));
            modulate.w = 1.0;
        }
        let sub_emitter = self.tree.find(index, &keys.get("sub_emitter").text).filter(|&other| other != index);
        let cues = self.cues.get(&index);
        Ok(ParticleNode {
            name,
            is_2d: node.class.ends_with("2D"),
            is_gpu: node.class.starts_with("GPU"),
            keys,
            transform: lineage.transform(),
            modulate,
            is_pixelated: lineage.is_pixelated().unwrap_or(self.is_pixelated_by_default),
            sub_emitter: self.chosen.iter().position(|&other| Some(other) == sub_emitter),
            start_seconds: cues.and_then(|cues| cues.start_seconds).unwrap_or(0.0).max(0.0),
            stop_seconds: cues.and_then(|cues| cues.stop_seconds),
        })
    }

    fn keys(&self, index: NodeIndex, inliner: &mut Inliner<'_, '_>) -> Result<Element, String> {
        let is_own = |key: &str| {
            key != "material"
                && !inherited::KEYS.contains(&key)
                && !INERT_PREFIXES.iter().any(|prefix| key.starts_with(prefix))
        };
        let own = self.tree.nodes[index].properties.iter().filter(|(key, _)| is_own(key)).map(|(_, property)| property);
        let properties = own.chain(lineage(self.tree, index).material());
        let children = properties.map(|property| inliner.inline(&property.value, &property.document));
        Ok(Element::new("node", "", children.collect::<Result<_, _>>()?))
    }

    fn note_losses(&self, index: NodeIndex, name: &str, notes: &mut Notes) {
        let script = self.tree.nodes[index].properties.get("script");
        if script.is_some_and(|script| !script.value.text.is_empty()) {
            notes.add(format!("the script of {name:?} is not run"));
        }
        if lineage(self.tree, index).has_unknown_place() {
            notes.add(format!("{name:?} hangs from a part of a model, which is taken to be at the model's origin"));
        }
        if self.cues.get(&index).is_some_and(|cues| cues.repeats) {
            notes.add(format!("an animation starts {name:?} again and again, but here it starts once"));
        }
        for animated in self.tree.lineage(index) {
            if let Some(cues) = self.cues.get(&animated).filter(|cues| !cues.other_properties.is_empty()) {
                let named: Vec<_> = cues.other_properties.iter().take(PROPERTIES_NAMED_MAX).cloned().collect();
                let node_name = short_name(self.tree, animated);
                notes.add(format!("the animation of {node_name:?} is left out: {}", named.join(", ")));
            }
        }
    }
}
