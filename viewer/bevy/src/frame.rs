//! One frame's draws, as they pass from the main world to the render world.

use emberline_viewer::embed::{self, Batch, Change, DrawList, TextureBinding};

/// A copy of a [`DrawList`], since the render world may draw it while the next is being made. Its lists are kept from
/// frame to frame for their memory.
#[derive(Default)]
pub(crate) struct Frame {
    /// The textures and programs that have come or gone. They gather here until the render world applies them.
    pub(crate) changes: Vec<Change>,
    /// Whether the stage had come, with the textures of all that is in view.
    pub(crate) is_whole: bool,
    pub(crate) plain_vertices: Vec<u8>,
    pub(crate) detailed_vertices: Vec<u8>,
    pub(crate) indices: Vec<u32>,
    /// The draws, in drawing order.
    pub(crate) batches: Vec<Batch>,
    /// For each batch, its sort bias less its depth. This is what Bevy sorts transparent meshes by, too.
    pub(crate) sort_keys: Vec<f32>,
    pub(crate) frame_uniforms: Vec<[f32; 4]>,
    pub(crate) draw_uniforms: Vec<[f32; 4]>,
    pub(crate) textures: Vec<TextureBinding>,
}

impl Frame {
    /// Replaces the draws with those of a list that was made for `camera`.
    pub(crate) fn fill(&mut self, list: &DrawList<'_>, camera: &emberline_viewer::Camera) {
        self.changes.extend_from_slice(list.changes);
        bytemuck::cast_slice::<_, u8>(list.plain_vertices).clone_into(&mut self.plain_vertices);
        bytemuck::cast_slice::<_, u8>(list.detailed_vertices).clone_into(&mut self.detailed_vertices);
        list.indices.clone_into(&mut self.indices);
        list.batches.clone_into(&mut self.batches);
        list.frame_uniforms.as_slice().clone_into(&mut self.frame_uniforms);
        list.draw_uniforms.clone_into(&mut self.draw_uniforms);
        list.textures.clone_into(&mut self.textures);

        let forward = (camera.rotation * embed::Vec3::NEG_Z).as_dvec3();
        let mut key = f32::MIN;
        self.sort_keys.clear();
        for batch in list.batches {
            let depth = (batch.anchor - camera.position).dot(forward) as f32;
            // Keys never fall, so that Bevy's stable sort keeps the viewer's order even where the two round apart.
            key = key.max(batch.sort_bias - depth);
            self.sort_keys.push(key);
        }
    }

    /// Leaves nothing to draw.
    pub(crate) fn clear_draws(&mut self) {
        self.is_whole = false;
        self.batches.clear();
        self.sort_keys.clear();
    }
}
