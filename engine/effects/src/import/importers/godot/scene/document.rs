//! One scene or resource file, with its resources listed by id.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::import::context::ImportContext;
use crate::import::syntax::Element;
use crate::import::syntax::godot_text::Section;

/// A file that has been parsed. Its values still refer to resources by id.
pub(super) struct Document {
    /// The file's path from the project's folder.
    pub(super) path: String,
    pub(super) externals: BTreeMap<String, External>,
    /// The text of each resource is its class, and its children are its properties.
    pub(super) sub_resources: BTreeMap<String, Element>,
    /// The resource that a resource file is. A scene has none.
    pub(super) resource: Option<Element>,
    /// A scene's nodes, with its root first and each parent before its children.
    pub(super) nodes: Vec<NodeEntry>,
}

/// Another file that a document uses.
pub(super) struct External {
    /// The class that the file is expected to have, which may be as wide as `Material`.
    pub(super) class: String,
    pub(super) uid: String,
    /// The path as it is written.
    pub(super) path: String,
}

/// What a scene says of one node.
pub(super) struct NodeEntry {
    pub(super) name: String,
    /// The class is empty if the node is an instance of another scene, or a node within such an instance.
    pub(super) class: String,
    /// The parent's path from the scene's root.
    pub(super) parent: String,
    /// The id of the scene that the node is an instance of.
    pub(super) instance: Option<String>,
    pub(super) is_unique_name: bool,
    pub(super) properties: Vec<Rc<Element>>,
}

impl Document {
    pub(super) fn new(path: &str, sections: Vec<Section>) -> Self {
        let mut document = Self {
            path: path.into(),
            externals: BTreeMap::new(),
            sub_resources: BTreeMap::new(),
            resource: None,
            nodes: Vec::new(),
        };
        let mut own_class = String::new();
        for Section { header, properties } in sections {
            let attribute = |key: &str| header.get(key).text.clone();
            match header.name.as_str() {
                "gd_resource" => own_class = attribute("type"),
                "ext_resource" => {
                    let external =
                        External { class: attribute("type"), uid: attribute("uid"), path: attribute("path") };
                    document.externals.insert(attribute("id"), external);
                }
                "sub_resource" => {
                    let resource = Element::new("resource", &attribute("type"), properties);
                    document.sub_resources.insert(attribute("id"), resource);
                }
                "resource" if document.resource.is_none() => {
                    document.resource = Some(Element::new("resource", &own_class, properties));
                }
                "node" => document.nodes.push(NodeEntry::new(&header, properties)),
                // Connections and editable instances only matter to scripts and to the editor.
                _ => {}
            }
        }
        document
    }

    /// Returns the path of another file from the project's folder.
    ///
    /// The uid counts first, as in Godot, since a file keeps it when it is moved.
    pub(super) fn locate(&self, external: &External, context: &ImportContext<'_>) -> String {
        let by_uid = |uid: &str| if uid.starts_with("uid://") { context.path_of_id(uid) } else { None };
        if let Some(path) = by_uid(&external.uid).or_else(|| by_uid(&external.path)) {
            return path;
        }
        if let Some(path) = external.path.strip_prefix("res://") {
            return without_dots(path);
        }
        if external.path.starts_with('/') || external.path.contains(':') {
            // Reading it will say that it lies outside the project.
            return external.path.clone();
        }
        let folder = self.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        without_dots(&format!("{folder}/{}", external.path))
    }
}

impl NodeEntry {
    fn new(header: &Element, properties: Vec<Element>) -> Self {
        let instance = header.get("instance/id");
        let is_unique_name = |property: &Element| property.name == "unique_name_in_owner" && property.text == "true";
        Self {
            name: header.get("name").text.clone(),
            class: header.get("type").text.clone(),
            parent: header.get("parent").text.clone(),
            instance: instance.exists().then(|| instance.text.clone()),
            is_unique_name: properties.iter().any(is_unique_name),
            properties: properties.into_iter().map(Rc::new).collect(),
        }
    }
}

/// Returns the one spelling of a path, so that a cycle of files shows. A `..` that leaves the project is kept.
fn without_dots(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => parts.truncate(parts.len() - 1),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
