// Draws quads or mesh particles with a material's graph. `program.rs` adds `graph_offset` and `graph_pixel`.

// `DetailedVertex` in `layout.rs` has the same fields, and describes each.
struct Vertex {
    @location(0) position: vec3f,
    @location(1) uv: vec2f,
    @location(2) color: vec4f,
    @location(3) normal_opacity: vec4f,
    @location(4) scale: vec3f,
    @location(5) age_life_random_blend: vec4f,
    @location(6) data1: vec4f,
    @location(7) data2: vec4f,
    @location(8) cell: vec4f,
    @location(9) next_cell: vec4f,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
    @location(1) uv_and_local_uv: vec4f,
    @location(2) next_uv: vec2f,
    @location(3) from_eye: vec3f,
    @location(4) normal: vec3f,
    @location(5) scale: vec3f,
    @location(6) age_life_random_blend: vec4f,
    @location(7) data1: vec4f,
    @location(8) data2: vec4f,
}

// All of a point that both a vertex and a pixel have.
fn point_of(given: Fragment, normal: vec3f) -> Point {
    var point: Point;
    point.uv = given.uv_and_local_uv.xy;
    point.local_uv = given.uv_and_local_uv.zw;
    point.next_uv = given.next_uv;
    point.color = given.color;
    point.age = given.age_life_random_blend.x;
    point.life = given.age_life_random_blend.y;
    point.random = given.age_life_random_blend.z;
    point.cell_blend = given.age_life_random_blend.w;
    point.data1 = given.data1;
    point.data2 = given.data2;
    point.time = view.time;
    point.scale = given.scale;
    point.normal = normal;

    point.eye = view.eye;
    point.from_eye = given.from_eye;
    point.position = view.eye + given.from_eye;
    point.to_eye = -normalize(given.from_eye);
    point.eye_right = view.right;
    point.eye_up = view.up;
    point.eye_forward = view.forward;
    point.depth = dot(given.from_eye, view.forward);

    point.ambient = view.ambient;
    point.diffuse = view.diffuse;
    point.to_light = view.to_light;
    if shading.is_flat > 0.0 {
        point.light = quad_light(given.from_eye);
    } else {
        point.light = mesh_light(given.from_eye, select(-normal, normal, dot(normal, point.to_eye) >= 0.0));
    }
    return point;
}

fn graph_behind(point: Point, shift: vec3f) -> vec3f {
    let here = to_clip(point.from_eye);
    let there = to_clip(point.from_eye + shift);
    // Clip space is two units across and goes up, and pixels count downwards.
    let in_pictures = (there.xy / max(there.w, view.near) - here.xy / here.w) * vec2f(0.5, -0.5);
    let color = shifted_behind(point.pixel, in_pictures * host_size(), point.depth);
    return select(color, gamma_encode(color), view.is_linear > 0.0);
}

@vertex
fn vertex(given: Vertex) -> Fragment {
    var placed: Fragment;
    placed.color = given.color * vec4f(1.0, 1.0, 1.0, given.normal_opacity.w);
    placed.uv_and_local_uv = vec4f(given.cell.xy + given.cell.zw * given.uv, given.uv);
    placed.next_uv = given.next_cell.xy + given.next_cell.zw * given.uv;
    placed.from_eye = given.position;
    placed.normal = given.normal_opacity.xyz;
    placed.scale = given.scale;
    placed.age_life_random_blend = given.age_life_random_blend;
    placed.data1 = given.data1;
    placed.data2 = given.data2;
    placed.from_eye += graph_offset(point_of(placed, placed.normal));
    placed.clip = to_clip(placed.from_eye);
    return placed;
}

@fragment
fn fragment(given: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let axes = triangle_axes(given.from_eye, given.uv_and_local_uv.zw);
    var point = point_of(given, select(unit(given.normal), axes.normal, shading.is_flat > 0.0));
    point.tangent = axes.tangent;
    point.bitangent = axes.bitangent;
    point.front = f32(is_front);
    point.pixel = given.clip.xy;
    point.depth_behind = metres_behind(point.pixel);

    let pixel = graph_pixel(point);
    if !(pixel.keep > 0.0) || !(is_front || shading.is_double_sided > 0.0) {
        discard;
    }
    let seen = for_blend(saturate(pixel.color), point.depth, point.pixel);
    if shading.glows * view.is_hdr == 0.0 {
        return seen;
    }
    let alpha = saturate(pixel.color.a) * softness(point.depth, point.pixel);
    let glow = fogged(tinted(glow_of(pixel.color.rgb)), vec3f(0.0), point.depth);
    return seen + vec4f(glow * select(1.0, alpha, shading.premultiplies > 0.0), 0.0);
}
