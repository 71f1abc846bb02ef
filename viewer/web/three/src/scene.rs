//! The classes of `js/` that make three.js objects of a draw list, as Rust calls them.
//!
//! A slice reaches them as a view of the module's memory, which they must copy before they return.

use emberline_viewer::Camera;
use emberline_viewer::embed::{
    Batch, BlendComponent, BlendState, Change, DrawList, Layout, PointLight, TextureBinding,
};
use wasm_bindgen::prelude::*;

/// The layouts of vertices, in the order of the numbers by which the scripts know them.
const LAYOUTS: [Layout; 2] = [Layout::Plain, Layout::Detailed];
const FLOAT_BYTES: u32 = size_of::<f32>() as u32;

#[wasm_bindgen]
extern "C" {
    /// The textures and programs that draws use.
    #[wasm_bindgen(typescript_type = "import('./js/resources.js').Resources")]
    pub type Resources;

    #[wasm_bindgen(method, js_name = addLevel)]
    fn add_level(this: &Resources, picture: u32, width: u32, height: u32, pixels: &[u8]);
    #[wasm_bindgen(method, js_name = removePicture)]
    fn remove_picture(this: &Resources, picture: u32);
    #[wasm_bindgen(method, js_name = addProgram)]
    fn add_program(this: &Resources, program: u32, vertex: &str, fragment: &str, textures: usize, vectors: usize);
    #[wasm_bindgen(method, js_name = removeProgram)]
    fn remove_program(this: &Resources, program: u32);

    /// The meshes that draw one frame.
    #[wasm_bindgen(typescript_type = "import('./js/draws.js').Draws")]
    pub type Draws;

    #[wasm_bindgen(method, getter)]
    fn buffers(this: &Draws) -> Buffers;
    #[wasm_bindgen(method)]
    fn begin(this: &Draws, frame_uniforms: &[f32], draw_uniforms: &[f32]);
    #[wasm_bindgen(method, js_name = addTexture)]
    fn add_texture(this: &Draws, picture: u32, wrap_s: u32, wrap_t: u32, is_nearest: bool, has_mipmaps: bool);
    #[wasm_bindgen(method, js_name = addMesh)]
    fn add_mesh(this: &Draws, program: u32, layout: u32, x: f64, y: f64, z: f64) -> BatchMesh;
    #[wasm_bindgen(method)]
    fn end(this: &Draws);

    /// The vertices and indices of one frame.
    type Buffers;

    #[wasm_bindgen(method, js_name = addAttribute)]
    fn add_attribute(this: &Buffers, layout: u32, stride: u32, name: &str, components: u32, offset: u32);
    #[wasm_bindgen(method)]
    fn fill(this: &Buffers, plain_vertices: &[f32], detailed_vertices: &[f32], indices: &[u32]);

    /// The mesh that draws one batch.
    type BatchMesh;

    #[wasm_bindgen(method, js_name = setRanges)]
    fn set_ranges(this: &BatchMesh, first_index: u32, indices: u32, first_vector: u32, first_texture: u32);
    #[wasm_bindgen(method, js_name = setBlend)]
    fn set_blend(this: &BatchMesh, enums: &[u32]);
    #[wasm_bindgen(method, js_name = setDepth)]
    fn set_depth(this: &BatchMesh, tests: bool, writes: bool, slope_bias: f32);
    #[wasm_bindgen(method, js_name = setCopies)]
    fn set_copies(this: &BatchMesh, copies_depth: bool, copies_color: bool);

    /// The lights that effects cast on the scene.
    #[wasm_bindgen(typescript_type = "import('./js/lights.js').Lights")]
    pub type Lights;

    #[wasm_bindgen(method, getter)]
    fn capacity(this: &Lights) -> usize;
    #[wasm_bindgen(method, js_name = darken)]
    fn darken(this: &Lights);
    #[wasm_bindgen(method)]
    fn shine(this: &Lights, index: usize, position: &[f64], color: &[f32], strength: f32, range: f32);
}

impl Resources {
    pub(crate) fn apply(&self, change: &Change) {
        match change {
            Change::AddTexture(id, picture) => {
                for level in picture.levels() {
                    self.add_level(id.0, level.width(), level.height(), level.as_raw());
                }
            }
            Change::RemoveTexture(id) => self.remove_picture(id.0),
            Change::AddProgram(id, program) => {
                let glsl = program.glsl();
                self.add_program(id.0, &glsl.vertex, &glsl.fragment, program.texture_count(), program.draw_vectors());
            }
            Change::RemoveProgram(id) => self.remove_program(id.0),
        }
    }
}

impl Draws {
    /// Says what the vertices of each layout hold, in floats.
    pub(crate) fn describe_layouts(&self) {
        let buffers = self.buffers();
        for layout in LAYOUTS {
            let stride = layout.stride() as u32 / FLOAT_BYTES;
            for attribute in layout.attributes() {
                let offset = attribute.offset / FLOAT_BYTES;
                buffers.add_attribute(number_of(layout), stride, attribute.name, attribute.components, offset);
            }
        }
    }

    /// Replaces the last frame's meshes with those of a draw list.
    pub(crate) fn show(&self, list: &DrawList<'_>, camera: &Camera) {
        self.buffers().fill(
            bytemuck::cast_slice(list.plain_vertices),
            bytemuck::cast_slice(list.detailed_vertices),
            list.indices,
        );
        self.begin(list.frame_uniforms.as_flattened(), list.draw_uniforms.as_flattened());
        for TextureBinding { texture, sampler } in list.textures {
            let [wrap_s, wrap_t] = sampler.wrap;
            self.add_texture(texture.0, wrap_s as u32, wrap_t as u32, sampler.is_nearest, sampler.has_mipmaps);
        }

        // three.js sorts by depth, and by age where depths are equal. So each mesh stands straight ahead of the camera
        // at the depth that its batch was sorted by, and never behind the one before it.
        let forward = camera.rotation.as_dquat() * glam::DVec3::NEG_Z;
        let mut depth = f32::INFINITY;
        for batch in list.batches {
            depth = depth.min((batch.anchor - camera.position).dot(forward) as f32 - batch.sort_bias);
            let place = camera.position + forward * f64::from(depth);
            self.add_mesh(batch.program.0, number_of(batch.layout), place.x, place.y, place.z).describe(batch);
        }
        self.end();
    }
}

impl BatchMesh {
    fn describe(&self, batch: &Batch) {
        self.set_ranges(batch.indices.start, batch.indices.len() as u32, batch.uniforms.start, batch.textures.start);
        match batch.blend_state {
            Some(BlendState { color, alpha }) => self.set_blend([enums_of(color), enums_of(alpha)].as_flattened()),
            None => self.set_blend(&[]),
        }
        self.set_depth(batch.depth_test, batch.depth_write, batch.slope_bias);
        self.set_copies(batch.copies_depth, batch.copies_color);
    }
}

impl Lights {
    /// Shows as many of a frame's lights as there is room for, choosing those that are brightest at the camera.
    pub(crate) fn show(&self, lights: &[PointLight], camera: &Camera) {
        let brightness = |light: &PointLight| {
            let squared_distance = light.position.distance_squared(camera.position).max(1.0);
            f64::from(light.strength) / squared_distance
        };
        let mut brightest_first: Vec<_> = lights.iter().collect();
        brightest_first.sort_unstable_by(|first, second| brightness(second).total_cmp(&brightness(first)));

        self.darken();
        for (index, light) in brightest_first.into_iter().take(self.capacity()).enumerate() {
            self.shine(index, &light.position.to_array(), &light.color.to_array(), light.strength, light.range);
        }
    }
}

fn number_of(layout: Layout) -> u32 {
    match layout {
        Layout::Plain => 0,
        Layout::Detailed => 1,
    }
}

/// WebGL's names for a blend's equation and its two factors.
fn enums_of(component: BlendComponent) -> [u32; 3] {
    [component.operation as u32, component.source as u32, component.destination as u32]
}
