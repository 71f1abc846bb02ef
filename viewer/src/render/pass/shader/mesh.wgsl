// Models and mesh particles. It follows `lane.wgsl` in one module.

const LINE_ROWS = 256u;
const UNLIT = 1u;
const DOUBLE_SIDED = 2u;
const IN_SKY = 4u;
const NEAREST = 8u;
const MIRRORED = 16u;
// Across and down.
const REPEATS = vec2u(32u, 64u);
const MIRRORS = vec2u(128u, 256u);
const TEXTURE_COLORS = 512u;
const TEXTURE_GLOWS = 1024u;

struct Corner {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) joints: vec4u,
    @location(5) weights: vec4f,
}

struct PartCopy {
    @location(6) color: vec4f,
    // And glow.
    @location(7) emissive: vec4f,
    // And diffuse, and the cut-off.
    @location(8) scroll: vec4f,
    // And layer, and flags.
    @location(9) row: vec3u,
    @location(10) opacity: f32,
}

struct Skin {
    @builtin(position) @invariant clip: vec4f,
    @location(0) color: vec4f,
    @location(1) uv: vec2f,
    @location(2) normal: vec3f,
    // From the eye.
    @location(3) position: vec3f,
    @location(4) @interpolate(flat, either) emissive: vec4f,
    // Diffuse, the cut-off and opacity.
    @location(5) @interpolate(flat, either) finish: vec3f,
    // And flags.
    @location(6) @interpolate(flat, either) layer: vec2u,
}

fn table_texel(row: u32, nth: u32) -> vec4f {
    return textureLoad(scene_table, vec2u(row % LINE_ROWS * 4u + nth, row / LINE_ROWS), 0);
}

// A point times this is the point transformed.
fn table_transform(row: u32) -> mat3x4f {
    return mat3x4f(table_texel(row, 0u), table_texel(row, 1u), table_texel(row, 2u));
}

// A corner as its joints move it. `joints` is the first of their rows, or negative for none.
fn posed(corner: Corner, joints: i32) -> Corner {
    if joints < 0 || dot(corner.weights, vec4f(1.0)) <= 0.0 {
        return corner;
    }
    let rows = u32(joints) + corner.joints;
    let skin = table_transform(rows.x) * corner.weights.x + table_transform(rows.y) * corner.weights.y
        + table_transform(rows.z) * corner.weights.z + table_transform(rows.w) * corner.weights.w;
    var moved = corner;
    moved.position = vec4f(corner.position, 1.0) * skin;
    moved.normal = vec4f(corner.normal, 0.0) * skin;
    return moved;
}

// The copy's row is that of its node in the scene table.
@vertex
fn mesh_vertex(rest: Corner, copy: PartCopy) -> Skin {
    let home = table_texel(copy.row.x, 3u);
    let corner = posed(rest, i32(home.w));
    let node = table_transform(copy.row.x);
    let cell = vec3f(vec3i(home.xyz) - view.cell) * CELL_METRES;
    return skin_at(cell + (vec4f(corner.position, 1.0) * node - view.within), node, corner, copy);
}

// A particle of the GPU path has a transform of its own, about the eye. Its row is that of its first joint.
@vertex
fn particle_mesh_vertex(
    rest: Corner,
    copy: PartCopy,
    @location(11) to_x: vec4f,
    @location(12) to_y: vec4f,
    @location(13) to_z: vec4f,
) -> Skin {
    let corner = posed(rest, bitcast<i32>(copy.row.x));
    let node = mat3x4f(to_x, to_y, to_z);
    return skin_at(vec4f(corner.position, 1.0) * node, node, corner, copy);
}

// `position` is from the eye, where `node` has taken the corner.
fn skin_at(position: vec3f, node: mat3x4f, corner: Corner, copy: PartCopy) -> Skin {
    // Cofactors keep a normal square to a stretched surface.
    let cofactors = mat3x3f(cross(node[1].xyz, node[2].xyz), cross(node[2].xyz, node[0].xyz), cross(node[0].xyz, node[1].xyz));
    let mirrored = dot(node[0].xyz, cofactors[0]) < 0.0;
    let normal = normalize(corner.normal * cofactors) * select(1.0, -1.0, mirrored);
    let flags = copy.row.z | select(0u, MIRRORED, mirrored);
    return Skin(
        to_clip(position),
        corner.color * copy.color,
        corner.uv + copy.scroll.xy,
        normal,
        position,
        copy.emissive,
        vec3f(copy.scroll.zw, copy.opacity),
        vec2u(copy.row.y, flags),
    );
}

fn light_on(skin: Skin, normal: vec3f) -> vec3f {
    if (skin.layer.y & IN_SKY) != 0u {
        return min(1.25 * view.horizon + 0.8 * view.glow, vec3f(skin.finish.x));
    }
    if (skin.layer.y & UNLIT) != 0u {
        return vec3f(skin.finish.x);
    }
    // A little light at grazing angles lifts a figure off a dark ground.
    let grazing = 1.0 - saturate(-dot(normal, normalize(skin.position)));
    let ambient = view.ambient * (0.62 + 0.2 * normal.y + 0.18 * grazing * grazing);
    return (ambient + 0.7 * view.diffuse * max(dot(normal, view.to_light), 0.0) + lamplight(skin.position, normal)) * skin.finish.x;
}

// OpenGL pairs a texture with one sampler, so what the material's sampler would do is done here.
fn mesh_texel(uv: vec2f, layer: u32, flags: u32) -> vec4f {
    let size = vec2f(textureDimensions(sprites).xy);
    let folded = select(uv, 1.0 - abs(2.0 * fract(0.5 * uv) - 1.0), (vec2u(flags) & MIRRORS) != vec2u(0u));
    let wrapped = select(clamp(folded, 0.5 / size, 1.0 - 0.5 / size), uv, (vec2u(flags) & REPEATS) != vec2u(0u));
    let snapped = select(wrapped, (floor(wrapped * size) + 0.5) / size, (flags & NEAREST) != 0u);
    // The steps of the snapped coordinates would pick a wrong level.
    return textureSampleGrad(sprites, repeating, snapped, layer, dpdx(uv), dpdy(uv));
}

@fragment
fn shade_mesh(skin: Skin, @builtin(front_facing) facing: bool) -> @location(0) vec4f {
    let texel = mesh_texel(skin.uv, skin.layer.x, skin.layer.y);
    let base = select(vec4f(1.0), texel, (skin.layer.y & TEXTURE_COLORS) != 0u) * skin.color;
    let emissive = select(vec3f(1.0), texel.rgb, (skin.layer.y & TEXTURE_GLOWS) != 0u) * skin.emissive.rgb;
    let front = facing != ((skin.layer.y & MIRRORED) != 0u);
    if base.a < skin.finish.y || !(front || (skin.layer.y & DOUBLE_SIDED) != 0u) {
        discard;
    }
    let normal = normalize(skin.normal) * select(-1.0, 1.0, front);
    let color = saturate(base.rgb * (light_on(skin, normal) + skin.emissive.w) + emissive);
    let alpha = select(1.0, base.a, skin.finish.y == 0.0) * skin.finish.z;
    return blendable(vec4f(color, alpha), dot(skin.position, view.forward), skin.clip.xy);
}
