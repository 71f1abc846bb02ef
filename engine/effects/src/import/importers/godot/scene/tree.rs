//! Builds the tree of nodes that Godot would make of a scene.
//!
//! # How it works
//! An instance is made by building the other scene on the instance's node, and then applying the outer scene's entries
//! over it. An inherited scene is one whose root is an instance, so it needs nothing more.
//!
//! ```text
//! torch.tscn   [node name="Torch"]  [node name="Fire" parent="." instance=fire.tscn]  [node name="Smoke" parent="Fire"]
//! fire.tscn                         [node name="Fire" type="Node3D"]                  [node name="Smoke" type=… parent="."]
//! ```
//!
//! Each property remembers which file set it, since the ids in its value are that file's.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use super::document::{Document, NodeEntry};
use super::loader::Loader;
use crate::import::context::ImportContext;
use crate::import::syntax::{Element, check_depth};
use crate::text::has_extension;

/// The most nodes in a scene, with all its instances.
const NODES_MAX: usize = 1 << 16;
/// No number, vector or transform takes more text than this.
const PLAIN_VALUE_BYTES_MAX: usize = 1024;
/// The extensions of Godot's own scenes. Any other instance is an imported model, which holds no particles.
const SCENE_EXTENSIONS: [&str; 3] = ["tscn", "escn", "scn"];

/// A node's place in [`Tree::nodes`].
pub(super) type NodeIndex = usize;
/// The root is the first node.
pub(super) const ROOT: NodeIndex = 0;

/// A scene with all its instances expanded.
pub(super) struct Tree {
    /// Parents come before their children, and siblings are in their order.
    pub(super) nodes: Vec<Node>,
    /// Why each scene that could not be read was left out.
    pub(super) failures: Vec<String>,
}

#[derive(Default)]
pub(super) struct Node {
    pub(super) name: String,
    /// The class is empty for a node of a model, or of a scene that could not be read.
    pub(super) class: String,
    pub(super) parent: Option<NodeIndex>,
    pub(super) properties: BTreeMap<String, Property>,
    /// Whether the node is known only from the path of another, so that its own transform is not.
    pub(super) is_assumed: bool,
    depth: usize,
    children: BTreeMap<String, NodeIndex>,
    /// For the root of a scene, these are its nodes that `%Name` finds.
    unique_names: BTreeMap<String, NodeIndex>,
}

/// A value, and the file that set it.
#[derive(Clone)]
pub(super) struct Property {
    pub(super) value: Rc<Element>,
    pub(super) document: Rc<Document>,
}

impl Node {
    /// Returns those of these properties that are set, for values that refer to no resource.
    pub(super) fn plain_keys(&self, names: &[&str]) -> Element {
        let values = names.iter().filter_map(|&name| self.properties.get(name)).map(|property| &property.value);
        let plain = values.filter(|value| value.text.len() <= PLAIN_VALUE_BYTES_MAX);
        Element::new("node", "", plain.map(|value| Element::leaf(&value.name, &value.text)).collect())
    }
}

impl Tree {
    pub(super) fn build(
        document: &Rc<Document>,
        loader: &mut Loader,
        context: &ImportContext<'_>,
    ) -> Result<Self, String> {
        let name = document.nodes.first().ok_or("the scene has no nodes")?.name.clone();
        let tree = Self { nodes: vec![Node { name, ..Node::default() }], failures: Vec::new() };
        let mut builder = Builder { tree, loader, context, open_scenes: Vec::new() };
        builder.instantiate(document, ROOT)?;
        Ok(builder.tree)
    }

    /// Returns a node, and then each of its ancestors up to the root.
    pub(super) fn lineage(&self, index: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        std::iter::successors(Some(index), |&index| self.nodes[index].parent)
    }

    /// Follows a `NodePath`, such as `../Sparks` or `%Sparks`.
    pub(super) fn find(&self, from: NodeIndex, path: &str) -> Option<NodeIndex> {
        if path.is_empty() || path.starts_with('/') {
            return None;
        }
        path.split('/').try_fold(from, |index, step| match (step, step.strip_prefix('%')) {
            ("" | ".", _) => Some(index),
            ("..", _) => self.nodes[index].parent,
            (_, Some(name)) => self.lineage(index).find_map(|owner| self.nodes[owner].unique_names.get(name).copied()),
            (name, None) => self.nodes[index].children.get(name).copied(),
        })
    }
}

struct Builder<'a, 'context> {
    tree: Tree,
    loader: &'a mut Loader,
    context: &'a ImportContext<'context>,
    /// The paths of the scenes that are being built, from the outermost.
    open_scenes: Vec<String>,
}

impl Builder<'_, '_> {
    /// Builds a scene with `root` as its root.
    fn instantiate(&mut self, document: &Rc<Document>, root: NodeIndex) -> Result<(), String> {
        if let Some(first) = self.open_scenes.iter().position(|path| *path == document.path) {
            let cycle = self.open_scenes[first..].join(" holds ");
            return Err(format!("its scenes form a cycle: {cycle} holds {}", document.path));
        }
        self.open_scenes.push(document.path.clone());
        check_depth(self.open_scenes.len())?;
        for (position, entry) in document.nodes.iter().enumerate() {
            self.loader.count(entry.name.len() + entry.class.len() + entry.parent.len())?;
            let index = if position == 0 { root } else { self.node_of(entry, root)? };
            if let Some(id) = &entry.instance {
                self.instantiate_external(id, document, index)?;
            }
            self.apply(entry, document, index)?;
            if entry.is_unique_name {
                self.tree.nodes[root].unique_names.insert(entry.name.clone(), index);
            }
        }
        self.open_scenes.pop();
        Ok(())
    }

    fn instantiate_external(&mut self, id: &str, document: &Document, root: NodeIndex) -> Result<(), String> {
        self.loader.count(id.len() + document.path.len())?;
        let Some(external) = document.externals.get(id) else {
            self.tree.failures.push(format!("an instance is left out: {:?} lists no scene {id:?}", document.path));
            return Ok(());
        };
        self.loader.count(external.uid.len() + external.path.len())?;
        let path = document.locate(external, self.context);
        if !has_extension(Path::new(&path), &SCENE_EXTENSIONS) && !path.starts_with("uid://") {
            return Ok(());
        }
        let cause = match self.loader.load(&path, self.context) {
            Ok(scene) if !scene.nodes.is_empty() => return self.instantiate(&scene, root),
            Ok(_) => "it is no scene in text; save it as .tscn".into(),
            Err(cause) => cause,
        };
        self.tree.failures.push(format!("scene {path:?} is left out: {cause}"));
        Ok(())
    }

    /// Returns the node that an entry is about, and adds it if it is new.
    fn node_of(&mut self, entry: &NodeEntry, root: NodeIndex) -> Result<NodeIndex, String> {
        let mut parent = root;
        for name in entry.parent.split('/').filter(|name| !matches!(*name, "" | ".")) {
            parent = self.child_named(parent, name)?;
        }
        let is_override = entry.class.is_empty() && entry.instance.is_none();
        if is_override { self.child_named(parent, &entry.name) } else { self.add_child(parent, &entry.name) }
    }

    /// Returns a child. One that is not there is within a model, and is assumed, since particles may hang from it.
    fn child_named(&mut self, parent: NodeIndex, name: &str) -> Result<NodeIndex, String> {
        if let Some(&child) = self.tree.nodes[parent].children.get(name) {
            return Ok(child);
        }
        let child = self.add_child(parent, name)?;
        self.tree.nodes[child].is_assumed = true;
        Ok(child)
    }

    fn add_child(&mut self, parent: NodeIndex, name: &str) -> Result<NodeIndex, String> {
        let nodes = &mut self.tree.nodes;
        let index = nodes.len();
        if index == NODES_MAX {
            return Err(format!("with its instances, it is past the limit of {NODES_MAX} nodes"));
        }
        let depth = nodes[parent].depth + 1;
        check_depth(depth)?;
        nodes[parent].children.insert(name.into(), index);
        nodes.push(Node { name: name.into(), parent: Some(parent), depth, ..Node::default() });
        Ok(index)
    }

    fn apply(&mut self, entry: &NodeEntry, document: &Rc<Document>, index: NodeIndex) -> Result<(), String> {
        let node = &mut self.tree.nodes[index];
        if !entry.class.is_empty() {
            node.class.clone_from(&entry.class);
        }
        for value in &entry.properties {
            self.loader.count(value.name.len())?;
            node.properties.insert(value.name.clone(), Property { value: value.clone(), document: document.clone() });
        }
        Ok(())
    }
}
