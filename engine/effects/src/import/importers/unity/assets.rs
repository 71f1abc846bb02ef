//! The materials, textures and meshes that a prefab's systems name. Each is read once, and each failure is a note.

use glam::{DVec3, Vec3};

use super::material::{Materials, Outline};
use super::mesh::Meshes;
use super::reference::Reference;
use super::texture;
use crate::format::Draw;
use crate::import::context::ImportContext;
use crate::import::gathered_files::GatheredMesh;
use crate::import::mesh::{Geometry, MeshMaterial};
use crate::import::syntax::Element;

/// The assets of one import.
pub(super) struct Assets {
    materials: Materials,
    meshes: Meshes,
}

impl Assets {
    pub(super) fn new(context: &ImportContext<'_>) -> Self {
        Self { materials: Materials::new(context), meshes: Meshes::default() }
    }

    /// Returns whether the project's settings say that it renders in linear light.
    pub(super) fn is_linear(&self) -> bool {
        self.materials.settings.is_linear == Some(true)
    }

    /// Makes `draw` show a material. This multiplies its colour and alpha, and depends on its outline, its grid and its
    /// sprites, so it comes after all of those.
    pub(super) fn apply_material(&mut self, material: &Element, draw: &mut Draw, context: &mut ImportContext<'_>) {
        let surface = self.materials.surface(Reference::of(material), Outline::of(draw), context);
        for note in &surface.notes {
            context.notes.add(note);
        }
        surface.apply(draw);
    }

    /// Gives `draw` a texture and a grid whose cells are these sprites, in their order.
    pub(super) fn apply_sprites(&mut self, sprites: &[&Element], draw: &mut Draw, context: &mut ImportContext<'_>) {
        let references: Vec<_> = sprites.iter().map(|sprite| Reference::of(sprite)).collect();
        // The module lists one empty place until it is given a sprite, and then the material's texture shows.
        if references.iter().all(Option::is_none) {
            return;
        }
        match texture::pack_sprites(&references, context) {
            Ok(sheet) => {
                draw.texture = sheet.name;
                draw.grid = Some(sheet.grid);
                draw.material.sampler.filter = sheet.filter;
            }
            Err(cause) => context.notes.add(format!("the sprites are left out: {cause}")),
        }
    }

    /// Gathers a mesh with a material's texture on it. Its radius is in Unity's units.
    ///
    /// The mesh is moved by `shift`, which is in shares of its own size along each of Emberline's axes.
    pub(super) fn mesh(
        &mut self,
        mesh: &Element,
        material: &Element,
        shift: DVec3,
        context: &mut ImportContext<'_>,
    ) -> Option<GatheredMesh> {
        let found = self.meshes.find(&Reference::of(mesh)?, context)?;
        let surface = self.materials.surface(Reference::of(material), Outline::Mesh, context);
        let covering = MeshMaterial { texture: surface.texture_name(), culling: surface.culling() };
        let gathered = context.files.add_mesh(&found.name, shifted(&found.geometry, shift), covering);
        gathered.map_err(|cause| context.notes.add(format!("mesh {:?} is left out: {cause}", found.name))).ok()
    }

    /// Returns a mesh's triangles, in Unity's units and Emberline's axes.
    pub(super) fn geometry(&mut self, mesh: &Element, context: &mut ImportContext<'_>) -> Option<Geometry> {
        self.meshes.find(&Reference::of(mesh)?, context).map(|found| found.geometry.clone())
    }
}

fn shifted(geometry: &Geometry, shares: DVec3) -> Geometry {
    let positions = || geometry.vertices.iter().map(|vertex| vertex.position);
    let size = positions().fold(Vec3::MIN, Vec3::max) - positions().fold(Vec3::MAX, Vec3::min);
    let mut shifted = geometry.clone();
    for vertex in &mut shifted.vertices {
        vertex.position += size * shares.as_vec3();
    }
    shifted
}
