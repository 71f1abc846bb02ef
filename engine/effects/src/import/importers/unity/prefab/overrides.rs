//! Applies one override of a nested prefab, such as `EmissionModule.m_Bursts.Array.data[0].time` = 2.

use super::allowance::Allowance;
use crate::import::importers::unity::reference::Reference;
use crate::import::syntax::Element;
use crate::import::syntax::yaml::LIST_ITEM;

/// The most steps in a property's path. The deepest of a particle system has 7.
const PATH_STEPS_MAX: usize = 16;
/// The most items that an override may give a list.
const LIST_ITEMS_MAX: usize = 4096;
/// An override looks among this many keys of a group. The largest group of a particle system has about 60.
const GROUP_KEYS_MAX: usize = 256;

const RESIZE_SUFFIX: &str = ".Array.size";

/// An entry of an instance's `m_Modifications`.
pub(super) struct Override<'a> {
    /// The id of the object that it changes, in the nested prefab's own file.
    pub(super) target: i64,
    path: &'a str,
    value: &'a str,
    /// The value, if the property is a reference.
    reference: &'a Element,
}

/// Returns an instance's overrides in the order that they apply in: lists take their sizes first, the outer ones before
/// those within them.
pub(super) fn overrides_in(modifications: &Element) -> Vec<Override<'_>> {
    let mut overrides: Vec<_> = modifications.children.iter().filter_map(Override::read).collect();
    overrides.sort_by_key(|entry| if entry.path.ends_with(RESIZE_SUFFIX) { entry.path.len() } else { usize::MAX });
    overrides
}

impl<'a> Override<'a> {
    fn read(entry: &'a Element) -> Option<Self> {
        Some(Self {
            target: Reference::of(entry.get("target"))?.file_id,
            path: &entry.get("propertyPath").text,
            value: &entry.get("value").text,
            reference: entry.get("objectReference"),
        })
    }

    /// Changes an object's keys. Unity keeps the overrides of items that are gone, and those do nothing.
    pub(super) fn apply(&self, keys: &mut Element, allowance: &mut Allowance) -> Result<(), String> {
        if let Some(list_path) = self.path.strip_suffix(RESIZE_SUFFIX) {
            return match property(keys, list_path) {
                Some(list) => self.resize(list, allowance),
                None => Ok(()),
            };
        }
        let Some(element) = property(keys, self.path) else {
            return Ok(());
        };
        let is_reference = Reference::of(self.reference).is_some()
            || element.children.first().is_some_and(|child| child.name == "fileID");
        if is_reference {
            element.children = self.reference.children.clone();
        } else {
            element.text = self.value.into();
        }
        Ok(())
    }

    fn resize(&self, list: &mut Element, allowance: &mut Allowance) -> Result<(), String> {
        // A list of bytes is saved as one text, and no import reads it.
        if !list.text.is_empty() {
            return Ok(());
        }
        let size = self.value.parse().ok().filter(|&size| size <= LIST_ITEMS_MAX);
        let Some(size) = size else {
            let Self { path, value, .. } = self;
            return Err(format!("the override {path:.80} is {value:.20}, and the limit is {LIST_ITEMS_MAX}"));
        };
        list.children.truncate(size);
        while list.children.len() < size {
            // Unity fills a longer list with copies of its last item.
            let item = list.children.last().cloned().unwrap_or_else(|| Element::leaf(LIST_ITEM, ""));
            allowance.charge(&item)?;
            list.children.push(item);
        }
        Ok(())
    }
}

/// Returns the element at a property's path. A key that is missing is added, since the nested prefab may have been
/// saved by a Unity that did not have it.
fn property<'a>(keys: &'a mut Element, path: &str) -> Option<&'a mut Element> {
    if path.split('.').count() > PATH_STEPS_MAX {
        return None;
    }
    let mut element = keys;
    for step in path.split('.').filter(|&step| step != "Array") {
        let index = match step.strip_prefix("data[") {
            Some(rest) => rest.strip_suffix(']')?.parse().ok()?,
            None => key_index(element, step)?,
        };
        element = element.children.get_mut(index)?;
    }
    Some(element)
}

fn key_index(group: &mut Element, name: &str) -> Option<usize> {
    let found = group.children.iter().take(GROUP_KEYS_MAX).position(|child| child.name == name);
    if found.is_some() || group.children.len() >= GROUP_KEYS_MAX {
        return found;
    }
    group.children.push(Element::leaf(name, ""));
    Some(group.children.len() - 1)
}
