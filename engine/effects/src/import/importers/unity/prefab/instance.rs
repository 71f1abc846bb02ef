//! Copies a nested prefab's objects into the prefab that holds it.
//!
//! # How it works
//! A file does not list the objects of a nested prefab, but they have ids in it all the same: each is the instance's id
//! XOR the object's own. With an instance `&12` of a prefab that has the system `&10`, the outer file, and any variant
//! of that, calls the system 6. Where the outer file names such an object, it also holds a *stripped* object, which says
//! what it stands for. A file that was upgraded may give that another id than the XOR, and then its id wins.
//!
//! A variant is a prefab whose root is such an instance. Added objects and components need no work, since they are
//! the outer file's own, and name their parents.

use std::collections::{BTreeMap, BTreeSet};

use super::allowance::Allowance;
use super::object::{Class, Object};
use super::overrides::overrides_in;
use crate::import::importers::unity::reference::Reference;
use crate::import::syntax::Element;

/// A stripped object.
pub(super) struct Stripped {
    /// Its id in the outer file.
    pub(super) id: i64,
    pub(super) class: Class,
}

/// One use of a prefab within another.
pub(super) struct Instance<'a> {
    pub(super) object: &'a Object,
    /// The instance's stripped objects, by their ids in the nested prefab.
    pub(super) stripped: BTreeMap<i64, Stripped>,
}

impl Instance<'_> {
    /// Returns copies of the nested prefab's objects, as the outer prefab has them.
    pub(super) fn copy(&self, originals: &[Object], allowance: &mut Allowance) -> Result<Vec<Object>, String> {
        let changes = self.object.keys.get("m_Modification");
        let removed_components = ids_in(changes.get("m_RemovedComponents"));
        let removed_game_objects = ids_in(changes.get("m_RemovedGameObjects"));
        let parent = Reference::local_id(changes.get("m_TransformParent"));

        let mut copies = Vec::new();
        let mut index_of_original = BTreeMap::new();
        for original in originals.iter().filter(|original| !removed_components.contains(&original.id)) {
            allowance.charge(&original.keys)?;
            let mut copy = original.clone();
            copy.id = self.outer_id(original.id);
            copy.is_removed |= removed_game_objects.contains(&original.id);
            self.redirect_references(&mut copy.keys);
            if let (Class::Transform, None, Some(parent)) = (copy.class, original.parent(), parent) {
                set_parent(&mut copy.keys, parent);
            }
            index_of_original.insert(original.id, copies.len());
            copies.push(copy);
        }

        // The references in overrides are the outer file's already, so these come after the redirection.
        for entry in overrides_in(changes.get("m_Modifications")) {
            if let Some(&index) = index_of_original.get(&entry.target) {
                entry.apply(&mut copies[index].keys, allowance)?;
            }
        }
        Ok(copies)
    }

    /// Returns the objects to copy when the source is a model, or cannot be read: a transform for each that the outer
    /// file names, so that what hangs from them keeps the instance's own place.
    pub(super) fn stand_ins(&self) -> Vec<Object> {
        let transforms = self.stripped.iter().filter(|(_, stripped)| stripped.class == Class::Transform);
        let stand_in = |id| Object::new(id, Class::Transform, Element::leaf("Transform", ""));
        transforms.map(|(&id, _)| Object { is_stand_in: true, ..stand_in(id) }).collect()
    }

    fn outer_id(&self, original_id: i64) -> i64 {
        match self.stripped.get(&original_id) {
            Some(stripped) => stripped.id,
            None => (self.object.id ^ original_id) & i64::MAX,
        }
    }

    /// Makes each reference to an object of the nested prefab name that object's copy.
    fn redirect_references(&self, element: &mut Element) {
        if let [only] = element.children.as_mut_slice()
            && only.name == "fileID"
        {
            if let Ok(id) = only.text.parse::<i64>()
                && id != 0
            {
                only.text = self.outer_id(id).to_string();
            }
            return;
        }
        for child in &mut element.children {
            self.redirect_references(child);
        }
    }
}

fn ids_in(references: &Element) -> BTreeSet<i64> {
    references.children.iter().filter_map(Reference::of).map(|reference| reference.file_id).collect()
}

fn set_parent(transform: &mut Element, parent: i64) {
    transform.children.retain(|key| key.name != "m_Father");
    transform.children.push(Element::new("m_Father", "", vec![Element::leaf("fileID", &parent.to_string())]));
}
