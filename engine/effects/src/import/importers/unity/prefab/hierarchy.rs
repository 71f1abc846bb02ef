//! Walks a prefab's transforms, and finds where each game object is.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DQuat, DVec3};

use super::object::{Class, Object};
use crate::import::importers::unity::reference::Reference;
use crate::import::syntax::Element;

/// The largest position or scale. It keeps the products along a deep hierarchy finite.
const MAGNITUDE_MAX: f64 = 1e9;

/// Where a game object is from the effect's origin, in Unity's units and Emberline's axes, which negate Unity's Z.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub(crate) position: DVec3,
    pub(crate) rotation: DQuat,
    /// The product of the object's own scale and those of all above it.
    pub(crate) scale: DVec3,
    /// The scale of the object's own transform.
    pub(crate) local_scale: DVec3,
    /// Whether the object and all above it are active.
    pub(crate) is_active: bool,
}

impl Placement {
    const ORIGIN: Self = Self {
        position: DVec3::ZERO,
        rotation: DQuat::IDENTITY,
        scale: DVec3::ONE,
        local_scale: DVec3::ONE,
        is_active: true,
    };

    /// Returns the placement of a transform that is under this one.
    fn of_child(&self, transform: &Element) -> Self {
        let position = vector(transform.get("m_LocalPosition"), 0.0) * DVec3::new(1.0, 1.0, -1.0);
        let local_scale = vector(transform.get("m_LocalScale"), 1.0);
        Self {
            position: bounded(self.position + self.rotation * (self.scale * position)),
            rotation: (self.rotation * rotation(transform.get("m_LocalRotation"))).normalize(),
            scale: bounded(self.scale * local_scale),
            local_scale,
            is_active: self.is_active,
        }
    }
}

fn bounded(vector: DVec3) -> DVec3 {
    vector.clamp(DVec3::splat(-MAGNITUDE_MAX), DVec3::splat(MAGNITUDE_MAX))
}

fn vector(element: &Element, default: f64) -> DVec3 {
    bounded(DVec3::from_array(["x", "y", "z"].map(|axis| element.number(axis, default))))
}

/// Reads a quaternion. Mirroring Z reverses the rotations about X and Y.
fn rotation(element: &Element) -> DQuat {
    let axis = vector(element, 0.0) * DVec3::new(-1.0, -1.0, 1.0);
    axis.extend(element.number("w", 1.0)).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

/// A transform's place in the hierarchy.
#[derive(Clone, Copy)]
pub(super) struct Node {
    /// The id of the transform's game object. A stand-in has none.
    pub(super) game_object: Option<i64>,
    pub(super) placement: Placement,
    /// Whether the game object, or one above it, is removed.
    pub(super) is_removed: bool,
    /// Whether the place is a guess, since it depends on the parts of a model.
    pub(super) is_guessed: bool,
}

impl Node {
    /// The node of a game object that has no transform to read.
    pub(super) fn guessed(game_object: i64) -> Self {
        let game_object = Some(game_object);
        Self { game_object, placement: Placement::ORIGIN, is_removed: false, is_guessed: true }
    }
}

/// Returns a node for each transform, in the order of the editor's Hierarchy window.
pub(super) fn walk(objects: &BTreeMap<i64, Object>) -> Result<Vec<Node>, String> {
    let transforms: Vec<_> = objects.values().filter(|object| object.class == Class::Transform).collect();
    let ids: BTreeSet<_> = transforms.iter().map(|transform| transform.id).collect();
    let mut children: BTreeMap<Option<i64>, Vec<&Object>> = BTreeMap::new();
    for &transform in &transforms {
        children.entry(transform.parent().filter(|id| ids.contains(id))).or_default().push(transform);
    }

    let mut nodes: Vec<Node> = Vec::new();
    let roots = children.remove(&None).unwrap_or_default();
    let mut waiting: Vec<_> = roots.into_iter().rev().map(|root| (root, None)).collect();
    while let Some((transform, parent)) = waiting.pop() {
        let game_object = transform.owner().and_then(|id| objects.get(&id));
        nodes.push(node_of(transform, game_object, parent, &nodes));
        let mut below = children.remove(&Some(transform.id)).unwrap_or_default();
        sort_as_listed(&mut below, transform.keys.get("m_Children"));
        waiting.extend(below.into_iter().rev().map(|child| (child, Some(nodes.len() - 1))));
    }
    if nodes.len() < transforms.len() {
        return Err("its transforms form a cycle, in which an object is its own parent".into());
    }
    Ok(nodes)
}

fn node_of(transform: &Object, game_object: Option<&Object>, parent: Option<usize>, nodes: &[Node]) -> Node {
    let mut node = Node {
        game_object: transform.owner(),
        // A game places the root itself, and activates one that it keeps in a pool.
        placement: Placement { position: DVec3::ZERO, ..Placement::ORIGIN.of_child(&transform.keys) },
        is_removed: game_object.is_some_and(|object| object.is_removed),
        is_guessed: transform.is_stand_in,
    };
    if let Some(above) = parent.map(|index| &nodes[index]) {
        node.placement = above.placement.of_child(&transform.keys);
        node.placement.is_active &= game_object.is_none_or(|object| object.keys.choice("m_IsActive", 1) != 0);
        node.is_removed |= above.is_removed;
        node.is_guessed |= above.is_guessed;
    }
    node
}

/// Puts transforms in the order of their parent's list. Those that an outer prefab added are not in it, and go last.
fn sort_as_listed(transforms: &mut [&Object], list: &Element) {
    let listed = list.children.iter().filter_map(Reference::local_id);
    let ranks: BTreeMap<i64, usize> = listed.zip(0..).collect();
    transforms.sort_by_key(|transform| ranks.get(&transform.id).copied().unwrap_or(usize::MAX));
}
