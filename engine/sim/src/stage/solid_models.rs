//! Keeps the world's solids where the instances with solid models are.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use emberline_effects::ModelFile;
use emberline_proto::AssetHash;

use crate::input::{Checked, checks};
use crate::scene::{Instance, InstanceIndex, Instances, Life};
use crate::world::{Placement, Solid, TriangleMesh, World};

const SOLID_MODELS_MAX: usize = 4096;
/// The most triangles in all of a stage's solid models. Those of one file count once.
const TRIANGLES_MAX: usize = 1 << 20;

/// The triangles of one file, which all its solids share.
#[derive(Debug)]
pub(super) struct Shape {
    file: AssetHash,
    mesh: Arc<TriangleMesh>,
}

/// One instance whose model is solid.
#[derive(Debug)]
struct Follower {
    index: InstanceIndex,
    shape: Shape,
    /// Where the world has it, if anywhere.
    placement: Option<Placement>,
}

#[derive(Debug, Default)]
pub(super) struct SolidModels {
    /// The instances by their serials.
    followers: BTreeMap<u64, Follower>,
}

impl SolidModels {
    /// Returns the shape of a model that is to be solid, if the stage's limits allow. It is `None` if it has no triangles.
    ///
    /// `serial` is that of the instance, unless that is new.
    pub(super) fn admit(&self, file: &ModelFile, serial: Option<u64>) -> Checked<Option<Shape>> {
        let is_new = serial.is_none_or(|serial| !self.followers.contains_key(&serial));
        checks::at_most(self.followers.len() + usize::from(is_new), SOLID_MODELS_MAX, "solid models")?;
        let others: HashMap<_, _> =
            self.followers.values().map(|follower| (follower.shape.file, &follower.shape.mesh)).collect();
        if let Some(&mesh) = others.get(&file.hash) {
            return Ok(Some(Shape { file: file.hash, mesh: mesh.clone() }));
        }

        let others_triangles: usize = others.values().map(|mesh| mesh.triangles.len()).sum();
        checks::at_most(
            others_triangles + triangle_count(file),
            TRIANGLES_MAX,
            "triangles of solid models in the stage",
        )?;
        Ok(Solid::mesh_of(&file.model).map(|mesh| Shape { file: file.hash, mesh: Arc::new(mesh) }))
    }

    /// Makes an instance's model solid with this shape, or with `None` lets particles through it again.
    pub(super) fn set(&mut self, index: InstanceIndex, serial: u64, shape: Option<Shape>, world: &mut World) {
        self.followers.remove(&serial);
        world.set_solid(serial, None);
        self.followers.extend(shape.map(|shape| (serial, Follower { index, shape, placement: None })));
    }

    /// Moves each solid to where its instance is, and forgets those whose instances have gone.
    pub(super) fn follow(&mut self, instances: &Instances, world: &mut World) {
        self.followers.retain(|&serial, follower| {
            let instance = &instances[follower.index];
            let is_alive = instance.serial == serial && instance.life < Life::Stopped;
            let placement = placement_of(instance).filter(|_| is_alive);
            if placement != follower.placement {
                follower.placement = placement;
                world.set_solid(
                    serial,
                    placement.map(|placement| Solid {
                        serial,
                        key: instance.sender.key(instance.id),
                        mesh: follower.shape.mesh.clone(),
                        placement,
                    }),
                );
            }
            is_alive
        });
    }
}

fn triangle_count(file: &ModelFile) -> usize {
    let meshes = file.model.nodes.iter().filter_map(|node| node.mesh);
    meshes.flat_map(|mesh| &file.model.meshes[mesh].parts).map(|part| part.indices.len() / 3).sum()
}

/// Returns where an instance's model is, unless it has no place or no size.
fn placement_of(instance: &Instance) -> Option<Placement> {
    let scale = instance.model()?.scale() * f64::from(instance.scale);
    (instance.has_place() && scale > 0.0).then_some(Placement {
        position: instance.position,
        rotation: instance.rotation,
        scale,
    })
}
