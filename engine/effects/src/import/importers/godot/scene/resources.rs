//! Replaces each reference in a value by the resource that it refers to.
//!
//! # How it works
//! ```text
//! color_ramp = SubResource("2")   ─▶   color_ramp "GradientTexture1D" ── gradient "Gradient" ── offsets "0 1"
//! texture = ExtResource("1")      ─▶   texture "Texture2D" ── resource_path "art/spark.png"
//! ```
//!
//! The element's text is then the resource's class, and its children are the resource's properties. So one path reads
//! through any number of files, and each node has its own record of which keys were read.

use std::path::Path;

use super::document::{Document, External};
use super::loader::Loader;
use crate::import::context::ImportContext;
use crate::import::syntax::godot_text::{EXT_RESOURCE, RESOURCE_AT_PATH, SUB_RESOURCE};
use crate::import::syntax::{Element, check_depth};
use crate::text::has_extension;

/// The key that holds the path of a texture, model or shader, which is read only when it is needed.
pub(crate) const FILE_KEY: &str = "resource_path";

/// The extensions of the files that hold a resource in Godot's own syntaxes.
const RESOURCE_EXTENSIONS: [&str; 7] = ["tres", "res", "mesh", "material", "anim", "atlastex", "tex"];
/// These properties of a resource change nothing that is drawn here.
const INERT_KEYS: [&str; 8] = [
    "resource_name",
    "resource_local_to_scene",
    "resource_scene_unique_id",
    FILE_KEY,
    "script",
    "shadow_mesh",
    "lods",
    "lightmap_size_hint",
];

/// Copies values, and follows their references.
pub(super) struct Inliner<'a, 'context> {
    loader: &'a mut Loader,
    context: &'a mut ImportContext<'context>,
}

impl<'a, 'context> Inliner<'a, 'context> {
    pub(super) fn new(loader: &'a mut Loader, context: &'a mut ImportContext<'context>) -> Self {
        Self { loader, context }
    }

    /// Copies a value of a document. A resource that cannot be read is noted, and has no properties.
    pub(super) fn inline(&mut self, value: &Element, document: &Document) -> Result<Element, String> {
        self.copy(&value.name, value, document, 0)
    }

    fn copy(&mut self, name: &str, value: &Element, document: &Document, depth: usize) -> Result<Element, String> {
        if check_depth(depth).is_err() {
            return Err(format!(
                "a resource in {:?} refers to itself, or its resources nest too deeply",
                document.path
            ));
        }
        self.loader.count(name.len() + value.text.len())?;
        if let [id] = &value.children[..]
            && matches!(value.text.as_str(), SUB_RESOURCE | EXT_RESOURCE | RESOURCE_AT_PATH)
        {
            self.loader.count(id.text.len())?;
            return self.follow(name, &value.text, &id.text, document, depth + 1);
        }
        let mut children = Vec::new();
        for child in &value.children {
            if is_inert(&child.name) {
                self.loader.count(0)?;
            } else {
                children.push(self.copy(&child.name, child, document, depth + 1)?);
            }
        }
        Ok(Element::new(name, &value.text, children))
    }

    fn follow(
        &mut self,
        name: &str,
        kind: &str,
        id: &str,
        document: &Document,
        depth: usize,
    ) -> Result<Element, String> {
        if kind == RESOURCE_AT_PATH {
            let external = External { class: kind.into(), uid: String::new(), path: id.into() };
            return self.copy_external(name, &external, document, depth);
        }
        if kind == SUB_RESOURCE
            && let Some(resource) = document.sub_resources.get(id)
        {
            return self.copy(name, resource, document, depth);
        }
        if kind == EXT_RESOURCE
            && let Some(external) = document.externals.get(id)
        {
            return self.copy_external(name, external, document, depth);
        }
        self.context.notes.add(format!("{name} is left out: {:?} has no {kind} with the id {id:?}", document.path));
        Ok(Element::leaf(name, ""))
    }

    fn copy_external(
        &mut self,
        name: &str,
        external: &External,
        document: &Document,
        depth: usize,
    ) -> Result<Element, String> {
        self.loader.count(external.class.len() + external.uid.len() + external.path.len())?;
        let path = document.locate(external, self.context);
        if !has_extension(Path::new(&path), &RESOURCE_EXTENSIONS) {
            let file = Element::leaf(FILE_KEY, &path);
            file.mark_all_read();
            return Ok(Element::new(name, &external.class, vec![file]));
        }
        let cause = match self.loader.load(&path, self.context) {
            Ok(other) => match &other.resource {
                Some(resource) => return self.copy(name, resource, &other, depth),
                None => "it holds no resource".into(),
            },
            Err(cause) => cause,
        };
        self.context.notes.add(format!("resource {path:?} is left out: {cause}"));
        Ok(Element::leaf(name, &external.class))
    }
}

fn is_inert(key: &str) -> bool {
    INERT_KEYS.contains(&key) || key.starts_with("metadata/")
}
