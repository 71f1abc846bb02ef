//! Reads a prefab's file, and those of the prefabs within it, as one list of objects.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use super::allowance::Allowance;
use super::instance::{Instance, Stripped};
use super::object::{Class, Object};
use crate::import::context::ImportContext;
use crate::import::importers::unity::reference::Reference;
use crate::import::syntax::{Element, yaml};
use crate::text::has_extension;

/// The deepest that prefabs may nest, variants included.
const NESTING_MAX: usize = 32;

/// The state of reading one prefab with all that it nests.
#[derive(Default)]
pub(super) struct Expansion {
    allowance: Allowance,
    /// The paths of the prefabs that are being expanded, the outermost first.
    open_paths: Vec<String>,
    /// The objects of each prefab that has been expanded, by its path, or why it could not be read.
    expanded: BTreeMap<String, Source>,
    /// A message for each nested prefab that is left out.
    pub(super) omissions: Vec<String>,
}

/// The objects of a prefab that another names, or the reason why there are none.
pub(super) type Source = Result<Rc<[Object]>, String>;

/// The objects that one file lists.
#[derive(Default)]
pub(super) struct PrefabFile {
    objects: Vec<Object>,
    /// The stripped objects, by their instances' ids and then by their own in the nested prefab.
    stripped: BTreeMap<i64, BTreeMap<i64, Stripped>>,
}

impl PrefabFile {
    pub(super) fn parse(file: &[u8]) -> Result<Self, String> {
        let text = yaml::decode(file)?;
        let mut parsed = Self::default();
        let mut allowance = Allowance::default();
        for document in yaml::documents(&text)? {
            let Some(class) = Class::with_id(document.class_id) else {
                continue;
            };
            // A script's data can be anything, and is never read.
            let keys = if class == Class::Script { Element::leaf("MonoBehaviour", "") } else { document.parse()? };
            allowance.charge(&keys)?;
            if document.is_stripped {
                parsed.add_stripped(Stripped { id: document.file_id, class }, &keys);
            } else {
                parsed.objects.push(Object::new(document.file_id, class, keys));
            }
        }
        Ok(parsed)
    }

    fn add_stripped(&mut self, stripped: Stripped, keys: &Element) {
        // The second name of each is that of Unity 2018.2 and earlier.
        let instance = Reference::local_id(keys.get("m_PrefabInstance").or(keys.get("m_PrefabInternal")));
        let original = Reference::of(keys.get("m_CorrespondingSourceObject").or(keys.get("m_PrefabParentObject")));
        if let (Some(instance), Some(original)) = (instance, original) {
            self.stripped.entry(instance).or_default().insert(original.file_id, stripped);
        }
    }
}

impl Expansion {
    /// Returns all the objects of the prefab at `path`, with copies in place of its instances.
    pub(super) fn expand(
        &mut self,
        path: &str,
        mut file: PrefabFile,
        context: &ImportContext<'_>,
    ) -> Result<Vec<Object>, String> {
        if self.open_paths.len() == NESTING_MAX {
            return Err(format!("its prefabs nest past the limit of {NESTING_MAX}"));
        }
        self.open_paths.push(path.into());
        let mut objects = Vec::new();
        for object in file.objects {
            self.allowance.charge(&object.keys)?;
            if object.class != Class::PrefabInstance {
                objects.push(object);
            } else if let Some(source) = source_of(&object.keys) {
                let stripped = file.stripped.remove(&object.id).unwrap_or_default();
                objects.extend(self.instantiate(&Instance { object: &object, stripped }, &source, context)?);
            }
        }
        self.open_paths.pop();
        Ok(objects)
    }

    fn instantiate(
        &mut self,
        instance: &Instance<'_>,
        source: &Reference,
        context: &ImportContext<'_>,
    ) -> Result<Vec<Object>, String> {
        let originals = self.source(source, context)?.unwrap_or_else(|cause| {
            self.omissions.push(format!("a nested prefab is left out: {cause}"));
            Rc::new([])
        });
        if originals.is_empty() {
            return instance.copy(&instance.stand_ins(), &mut self.allowance);
        }
        instance.copy(&originals, &mut self.allowance)
    }

    /// Returns the objects of the prefab that a reference leads to. A model has none.
    ///
    /// The outer error ends the import: it is a cycle, or a limit.
    pub(super) fn source(&mut self, reference: &Reference, context: &ImportContext<'_>) -> Result<Source, String> {
        let path = match reference.path(context) {
            Ok(path) if has_extension(Path::new(&path), &["prefab"]) => path,
            Ok(_) => return Ok(Ok(Rc::new([]))),
            Err(cause) => return Ok(Err(cause)),
        };
        if let Some(start) = self.open_paths.iter().position(|open| *open == path) {
            let cycle = self.open_paths[start..].join(" holds ");
            return Err(format!("its prefabs form a cycle: {cycle} holds {path}"));
        }
        if let Some(known) = self.expanded.get(&path) {
            return Ok(known.clone());
        }
        let source = match context.files.read_original(&path).and_then(|file| PrefabFile::parse(&file)) {
            Ok(file) => Ok(self.expand(&path, file, context)?.into()),
            Err(cause) => Err(format!("{path}: {cause}")),
        };
        self.expanded.insert(path, source.clone());
        Ok(source)
    }
}

/// Returns the prefab that an instance is of. Up to Unity 2018.2, which has no nesting, each prefab has one object of
/// this class that only describes the file itself.
fn source_of(instance: &Element) -> Option<Reference> {
    if instance.choice("m_IsPrefabParent", 0) == 1 || instance.choice("m_IsPrefabAsset", 0) == 1 {
        return None;
    }
    Reference::of(instance.get("m_SourcePrefab").or(instance.get("m_ParentPrefab")))
}
