//! A prefab as Unity would instantiate it: its nested prefabs expanded, their overrides applied, and each object placed.
//!
//! ```text
//! file ─expansion─▶ objects ─hierarchy─▶ placements ─▶ particle systems
//!         └─ instance, overrides: once for each nested prefab
//! ```

mod allowance;
mod expansion;
mod hierarchy;
mod instance;
mod object;
mod overrides;
mod waiting;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use self::expansion::{Expansion, PrefabFile};
use self::hierarchy::Node;
pub(super) use self::hierarchy::Placement;
use self::object::{Class, Object};
use self::waiting::Waiting;
use super::reference::Reference;
use crate::import::context::ImportContext;
use crate::import::syntax::Element;

/// A prefab that has at least one particle system.
pub(super) struct Prefab {
    objects: BTreeMap<i64, Object>,
    /// The ids of each game object's components.
    components: BTreeMap<i64, Vec<i64>>,
    nodes: Vec<Node>,
    /// The index of each game object's node.
    node_indices: BTreeMap<i64, usize>,
    /// The objects of the other prefabs that hold the systems' lights, by their GUIDs.
    light_prefabs: BTreeMap<String, Rc<[Object]>>,
}

/// A particle system, with what else its game object gives it.
pub(super) struct PlacedSystem<'a> {
    /// The id by which a Sub Emitters module names the system.
    pub(super) id: i64,
    /// The name of the system's game object.
    pub(super) name: &'a str,
    pub(super) system: &'a Element,
    /// The system's renderer, which does not exist if it has none.
    pub(super) renderer: &'a Element,
    pub(super) placement: Placement,
}

impl Prefab {
    /// Reads the file that is being imported, and notes what of it is not a particle system.
    pub(super) fn load(file: &[u8], context: &mut ImportContext<'_>) -> Result<Self, String> {
        let mut expansion = Expansion::default();
        let own_path = context.own_path.clone();
        let prefab = Self::of_objects(expansion.expand(&own_path, PrefabFile::parse(file)?, context)?)?;
        if prefab.systems().is_empty() {
            return Err(match expansion.omissions.first() {
                Some(omission) => format!("it has no Particle System, and {omission}"),
                None => "it has no Particle System".into(),
            });
        }
        for omission in expansion.omissions.drain(..) {
            context.notes.add(omission);
        }
        let mut prefab = prefab.without_waiting(context)?;
        prefab.load_lights(&mut expansion, context)?;
        prefab.note_losses(context);
        Ok(prefab)
    }

    fn of_objects(list: Vec<Object>) -> Result<Self, String> {
        let objects: BTreeMap<_, _> = list.into_iter().map(|object| (object.id, object)).collect();
        let mut components: BTreeMap<i64, Vec<i64>> = BTreeMap::new();
        for object in objects.values() {
            if let Some(owner) = object.owner() {
                components.entry(owner).or_default().push(object.id);
            }
        }
        let mut nodes = hierarchy::walk(&objects)?;
        let mut node_indices: BTreeMap<_, _> =
            nodes.iter().enumerate().filter_map(|(index, node)| Some((node.game_object?, index))).collect();
        // A component can be added to a part of a model, whose transform is not in any prefab.
        for &owner in components.keys() {
            node_indices.entry(owner).or_insert_with(|| {
                nodes.push(Node::guessed(owner));
                nodes.len() - 1
            });
        }
        Ok(Self { objects, components, nodes, node_indices, light_prefabs: BTreeMap::new() })
    }

    /// Returns the particle systems in the order of the hierarchy, inactive ones included.
    pub(super) fn systems(&self) -> Vec<PlacedSystem<'_>> {
        let mut systems = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let is_only_node = |id: &i64| self.node_indices.get(id) == Some(&index);
            let game_object = node.game_object.filter(is_only_node).filter(|_| !node.is_removed);
            let system = game_object.and_then(|id| self.component_on(id, Class::ParticleSystem));
            let (Some(game_object), Some(system)) = (game_object, system) else {
                continue;
            };
            let renderer = self.component_on(game_object, Class::ParticleSystemRenderer);
            systems.push(PlacedSystem {
                id: system.id,
                name: self.objects.get(&game_object).map_or("", |object| &object.keys.get("m_Name").text),
                system: &system.keys,
                renderer: renderer.map_or(Element::missing(), |renderer| &renderer.keys),
                placement: node.placement,
            });
        }
        systems
    }

    /// Returns the keys of the component that a reference names. Only a light may be in another prefab.
    pub(super) fn component(&self, reference: &Element) -> Option<&Element> {
        let Reference { file_id, guid } = Reference::of(reference)?;
        let object = match guid {
            Some(guid) => self.light_prefabs.get(&guid)?.iter().find(|object| object.id == file_id),
            None => self.objects.get(&file_id),
        };
        object.map(|object| &object.keys)
    }

    /// Returns where the component that a reference names is.
    pub(super) fn placement_of(&self, reference: &Element) -> Option<Placement> {
        let component = self.objects.get(&Reference::local_id(reference)?)?;
        self.node_of(component).map(|node| node.placement)
    }

    /// Returns the reference to the mesh of a Mesh Renderer or a Skinned Mesh Renderer. It does not exist if there is
    /// none.
    pub(super) fn mesh_of_renderer(&self, reference: &Element) -> &Element {
        let renderer = Reference::local_id(reference).and_then(|id| self.objects.get(&id));
        let holder = renderer.and_then(|renderer| match renderer.class {
            Class::MeshRenderer => self.component_on(renderer.owner()?, Class::MeshFilter),
            _ => Some(renderer),
        });
        holder.map_or(Element::missing(), |holder| holder.keys.get("m_Mesh"))
    }

    fn component_on(&self, game_object: i64, class: Class) -> Option<&Object> {
        let ids = self.components.get(&game_object)?;
        ids.iter().map(|id| &self.objects[id]).find(|component| component.class == class)
    }

    fn node_of(&self, component: &Object) -> Option<&Node> {
        self.node_indices.get(&component.owner()?).map(|&index| &self.nodes[index])
    }

    /// Returns the prefab as it is once a script has shown its systems, if they all wait for one.
    fn without_waiting(mut self, context: &mut ImportContext<'_>) -> Result<Self, String> {
        let waiting = Waiting::of(&self.systems());
        waiting.add_notes(&mut context.notes);
        for object in self.objects.values_mut() {
            waiting.end(object);
        }
        Self::of_objects(self.objects.into_values().collect())
    }

    /// Returns the light of each Lights module that is on.
    fn used_lights(&self) -> BTreeSet<Reference> {
        let modules = self.systems().into_iter().map(|placed| placed.system.get("LightsModule"));
        let enabled = modules.filter(|module| module.choice("enabled", 0) != 0);
        enabled.filter_map(|module| Reference::of(module.get("light"))).collect()
    }

    fn load_lights(&mut self, expansion: &mut Expansion, context: &mut ImportContext<'_>) -> Result<(), String> {
        for light in self.used_lights() {
            let Some(guid) = &light.guid else {
                continue;
            };
            match expansion.source(&light, context)? {
                Ok(objects) => {
                    self.light_prefabs.insert(guid.clone(), objects);
                }
                Err(cause) => context.notes.add(format!("the prefab of a Lights module cannot be read: {cause}")),
            }
        }
        Ok(())
    }

    fn note_losses(&self, context: &mut ImportContext<'_>) {
        let used_lights = self.used_lights();
        for object in self.objects.values() {
            let node = self.node_of(object);
            let is_hidden = node.is_some_and(|node| node.is_removed || !node.placement.is_active);
            let is_used = used_lights.contains(&Reference { file_id: object.id, guid: None });
            if is_hidden || is_used {
                continue;
            }
            if let Some(loss) = object.class.loss()
                && object.keys.choice("m_Enabled", 1) != 0
            {
                context.notes.add(loss);
            }
            context.notes.add_if(
                object.class == Class::ParticleSystem && node.is_some_and(|node| node.is_guessed),
                "a system on a part of a model may be out of place, since the model's own hierarchy is not read",
            );
        }
    }
}
