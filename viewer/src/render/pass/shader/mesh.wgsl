// Models and mesh particles.

// These are the scene table's sizes. `models/scene_table.rs` has the same, and shows its layout.
const ROW_TEXELS = 4u;
const LINE_ROWS = 256u;

// These are an instance's flags. `models/instance.rs` has all but `MIRRORED`, which the vertex stage sets.
const UNLIT = 1u;
const DOUBLE_SIDED = 2u;
const IN_SKY = 4u;
const NEAREST = 8u;
const MIRRORED = 16u;
// Each of these has the flag for across, and the one for down.
const REPEATS = vec2u(32u, 64u);
const MIRRORS = vec2u(128u, 256u);
const TEXTURE_COLORS = 512u;
const TEXTURE_GLOWS = 1024u;

// A model in the sky is lit by these shares of the horizon's colour and of its glow.
const SKY_HORIZON_SHARE = 1.25;
const SKY_GLOW_SHARE = 0.8;

struct MeshVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) joints: vec4u,
    @location(5) weights: vec4f,
}

// `PartInstance` in `models/instance.rs` describes each number. They share attributes, of which a device has few.
struct PartInstance {
    @location(6) color: vec4f,
    @location(7) emissive_glow: vec4f,
    @location(8) scroll_diffuse_cutoff: vec4f,
    @location(9) row_layer_flags: vec3u,
    @location(10) opacity: f32,
}

struct MeshFragment {
    @builtin(position) @invariant clip: vec4f,
    @location(0) color: vec4f,
    @location(1) uv: vec2f,
    @location(2) normal: vec3f,
    @location(3) position: vec3f,
    @location(4) @interpolate(flat, either) emissive_glow: vec4f,
    @location(5) @interpolate(flat, either) diffuse_cutoff_opacity: vec3f,
    @location(6) @interpolate(flat, either) layer_flags: vec2u,
}

fn table_texel(row: u32, index: u32) -> vec4f {
    return textureLoad(scene_table, vec2u(row % LINE_ROWS * ROW_TEXELS + index, row / LINE_ROWS), 0);
}

// The transform of a node or a joint. A point times this is the point transformed.
fn table_transform(row: u32) -> mat3x4f {
    return mat3x4f(table_texel(row, 0u), table_texel(row, 1u), table_texel(row, 2u));
}

// A vertex as its joints move it. `first_joint` is the first of their rows, or negative if it has none.
fn skinned(vertex: MeshVertex, first_joint: i32) -> MeshVertex {
    if first_joint < 0 || dot(vertex.weights, vec4f(1.0)) <= 0.0 {
        return vertex;
    }
    let rows = u32(first_joint) + vertex.joints;
    let skin = table_transform(rows.x) * vertex.weights.x + table_transform(rows.y) * vertex.weights.y
        + table_transform(rows.z) * vertex.weights.z + table_transform(rows.w) * vertex.weights.w;
    var moved = vertex;
    moved.position = vec4f(vertex.position, 1.0) * skin;
    moved.normal = vec4f(vertex.normal, 0.0) * skin;
    return moved;
}

@vertex
fn mesh_vertex(rest: MeshVertex, instance: PartInstance) -> MeshFragment {
    return table_fragment(rest, instance);
}

// The instance's row is that of its node in the scene table.
fn table_fragment(rest: MeshVertex, instance: PartInstance) -> MeshFragment {
    let row = instance.row_layer_flags.x;
    let cell_and_first_joint = table_texel(row, 3u);
    let vertex = skinned(rest, i32(cell_and_first_joint.w));
    let transform = table_transform(row);
    let cell_from_eye = vec3f(vec3i(cell_and_first_joint.xyz) - view.cell) * CELL_METRES;
    let position = cell_from_eye + (vec4f(vertex.position, 1.0) * transform - view.within);
    return project_mesh(position, transform, vertex, instance);
}

// A particle of the GPU path has a transform of its own, about the eye.
struct ParticleTransform {
    @location(11) to_x: vec4f,
    @location(12) to_y: vec4f,
    @location(13) to_z: vec4f,
}

@vertex
fn particle_mesh_vertex(rest: MeshVertex, instance: PartInstance, placed: ParticleTransform) -> MeshFragment {
    return particle_fragment(rest, instance, mat3x4f(placed.to_x, placed.to_y, placed.to_z));
}

// The instance's row is that of its first joint.
fn particle_fragment(rest: MeshVertex, instance: PartInstance, transform: mat3x4f) -> MeshFragment {
    let vertex = skinned(rest, bitcast<i32>(instance.row_layer_flags.x));
    return project_mesh(vec4f(vertex.position, 1.0) * transform, transform, vertex, instance);
}

// `position` is from the eye, where `transform` has taken the vertex.
fn project_mesh(position: vec3f, transform: mat3x4f, vertex: MeshVertex, instance: PartInstance) -> MeshFragment {
    let to_x = transform[0].xyz;
    let to_y = transform[1].xyz;
    let to_z = transform[2].xyz;
    // Cofactors keep a normal square to a stretched surface.
    let cofactors = mat3x3f(cross(to_y, to_z), cross(to_z, to_x), cross(to_x, to_y));
    // A negative determinant flips both the normal and the side of a triangle that is its front.
    let is_mirrored = dot(to_x, cofactors[0]) < 0.0;
    let normal = normalize(vertex.normal * cofactors) * select(1.0, -1.0, is_mirrored);
    let layer = instance.row_layer_flags.y;
    let flags = instance.row_layer_flags.z | select(0u, MIRRORED, is_mirrored);
    return MeshFragment(
        to_clip(position),
        vertex.color * instance.color,
        vertex.uv + instance.scroll_diffuse_cutoff.xy,
        normal,
        position,
        instance.emissive_glow,
        vec3f(instance.scroll_diffuse_cutoff.zw, instance.opacity),
        vec2u(layer, flags),
    );
}

// The light that falls on a point of a mesh, times its finish's `diffuse`.
fn light_on(position: vec3f, normal: vec3f, flags: u32, diffuse: f32) -> vec3f {
    if (flags & IN_SKY) != 0u {
        return min(SKY_HORIZON_SHARE * view.horizon + SKY_GLOW_SHARE * view.glow, vec3f(diffuse));
    }
    if (flags & UNLIT) != 0u {
        return vec3f(diffuse);
    }
    return surface_light(position, normal) * diffuse;
}

// OpenGL pairs a texture with one sampler, so what the material's sampler would do is done here.
fn mesh_texel(uv: vec2f, layer: u32, flags: u32) -> vec4f {
    let size = vec2f(textureDimensions(sprites).xy);
    let mirrors = (vec2u(flags) & MIRRORS) != vec2u(0u);
    let repeats = (vec2u(flags) & REPEATS) != vec2u(0u);
    let folded = select(uv, 1.0 - abs(2.0 * fract(0.5 * uv) - 1.0), mirrors);
    // The sampler repeats, so clamping stops half a texel short of the edge.
    let wrapped = select(clamp(folded, 0.5 / size, 1.0 - 0.5 / size), uv, repeats);
    let snapped = select(wrapped, (floor(wrapped * size) + 0.5) / size, (flags & NEAREST) != 0u);
    // The steps of the snapped coordinates would pick a wrong level.
    return textureSampleGrad(sprites, repeating, snapped, layer, dpdx(uv), dpdy(uv));
}

@fragment
fn shade_mesh(fragment: MeshFragment, @builtin(front_facing) is_front_facing: bool) -> @location(0) vec4f {
    let layer = fragment.layer_flags.x;
    let flags = fragment.layer_flags.y;
    let cutoff = fragment.diffuse_cutoff_opacity.y;
    let opacity = fragment.diffuse_cutoff_opacity.z;
    let glow = fragment.emissive_glow.w;

    let texel = mesh_texel(fragment.uv, layer, flags);
    let base = select(vec4f(1.0), texel, (flags & TEXTURE_COLORS) != 0u) * fragment.color;
    let emissive = select(vec3f(1.0), texel.rgb, (flags & TEXTURE_GLOWS) != 0u) * fragment.emissive_glow.rgb;
    // Back faces are culled here, so that all parts can share a pipeline.
    let is_front = is_front_facing != ((flags & MIRRORED) != 0u);
    if base.a < cutoff || !(is_front || (flags & DOUBLE_SIDED) != 0u) {
        discard;
    }

    let normal = normalize(fragment.normal) * select(-1.0, 1.0, is_front);
    let light = light_on(fragment.position, normal, flags, fragment.diffuse_cutoff_opacity.x);
    let color = saturate(base.rgb * (light + glow) + emissive);
    // Only a material that blends has a cut-off of 0, and only its own alpha counts.
    let alpha = select(1.0, base.a, cutoff == 0.0) * opacity;
    return for_blend(vec4f(color, alpha), dot(fragment.position, view.forward), fragment.clip.xy);
}
