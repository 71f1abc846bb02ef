// Draws with a material's graph. It follows the lane's shader in one module, and `shading/graph.rs` adds `graph_offset` and `graph_pixel`.

// This flag, beside those of a mesh, says that the geometry is flat triangles with no normals of their own.
const FLAT = 2048u;

// What a graph reads of a vertex's particle. `GraphInputs` in the lane has the same fields.
struct GraphInputs {
    @location(4) age_life_random_blend: vec4f,
    @location(5) data1: vec4f,
    @location(6) data2: vec4f,
    @location(7) cell: vec4f,
    @location(8) next_cell: vec4f,
}

struct GraphFragment {
    @builtin(position) @invariant clip: vec4f,
    @location(0) color: vec4f,
    @location(1) uv_and_local_uv: vec4f,
    @location(2) next_uv: vec2f,
    @location(3) from_eye: vec3f,
    @location(4) normal: vec3f,
    @location(5) scale: vec3f,
    @location(6) age_life_random_blend: vec4f,
    @location(7) data1: vec4f,
    @location(8) data2: vec4f,
    @location(9) @interpolate(flat, either) flags: u32,
}

// All of a point that both a vertex and a pixel have.
fn point_of(fragment: GraphFragment, normal: vec3f) -> Point {
    var point: Point;
    point.uv = fragment.uv_and_local_uv.xy;
    point.local_uv = fragment.uv_and_local_uv.zw;
    point.next_uv = fragment.next_uv;
    point.color = fragment.color;
    point.age = fragment.age_life_random_blend.x;
    point.life = fragment.age_life_random_blend.y;
    point.random = fragment.age_life_random_blend.z;
    point.cell_blend = fragment.age_life_random_blend.w;
    point.data1 = fragment.data1;
    point.data2 = fragment.data2;
    point.time = view.time;
    point.scale = fragment.scale;
    point.normal = normal;

    point.eye = vec3f(view.cell) * CELL_METRES + view.within;
    point.from_eye = fragment.from_eye;
    point.position = point.eye + fragment.from_eye;
    point.to_eye = -normalize(fragment.from_eye);
    point.eye_right = normalize(view.right);
    point.eye_up = normalize(view.up);
    point.eye_forward = view.forward;
    point.depth = dot(fragment.from_eye, view.forward);

    point.ambient = view.ambient;
    point.diffuse = view.diffuse;
    point.to_light = view.to_light;
    point.light = quad_light(fragment.from_eye);
    if (fragment.flags & FLAT) == 0u {
        let seen_normal = select(-normal, normal, dot(normal, point.to_eye) >= 0.0);
        point.light = light_on(fragment.from_eye, seen_normal, fragment.flags, 1.0);
    }
    return point;
}

// Gives a vertex its particle's numbers, moves it as the graph says, and projects it.
fn finish_vertex(unfinished: GraphFragment, local_uv: vec2f, inputs: GraphInputs) -> GraphFragment {
    var fragment = unfinished;
    fragment.uv_and_local_uv = vec4f(inputs.cell.xy + inputs.cell.zw * local_uv, local_uv);
    fragment.next_uv = inputs.next_cell.xy + inputs.next_cell.zw * local_uv;
    fragment.age_life_random_blend = inputs.age_life_random_blend;
    fragment.data1 = inputs.data1;
    fragment.data2 = inputs.data2;
    fragment.from_eye += graph_offset(point_of(fragment, fragment.normal));
    fragment.clip = to_clip(fragment.from_eye);
    return fragment;
}

fn flat_vertex(position: vec3f, uv: vec2f, color: vec4f, inputs: GraphInputs) -> GraphFragment {
    var fragment: GraphFragment;
    fragment.color = color;
    fragment.from_eye = position;
    // One vertex cannot know its triangle's normal.
    fragment.normal = -view.forward;
    fragment.scale = vec3f(1.0);
    fragment.flags = FLAT | DOUBLE_SIDED;
    let cell_size = select(inputs.cell.zw, vec2f(1.0), inputs.cell.zw == vec2f(0.0));
    return finish_vertex(fragment, (uv - inputs.cell.xy) / cell_size, inputs);
}

fn meshed_vertex(mesh: MeshFragment, local_uv: vec2f, transform: mat3x4f, inputs: GraphInputs) -> GraphFragment {
    let axes = transpose(transform);
    var fragment: GraphFragment;
    fragment.color = mesh.color * vec4f(1.0, 1.0, 1.0, mesh.diffuse_cutoff_opacity.z);
    fragment.from_eye = mesh.position;
    fragment.normal = mesh.normal;
    fragment.scale = vec3f(length(axes[0]), length(axes[1]), length(axes[2]));
    fragment.flags = mesh.layer_flags.y;
    return finish_vertex(fragment, local_uv, inputs);
}

@vertex
fn graph_lane_vertex(
    @location(0) position: vec3f,
    @location(1) uv: vec2f,
    @location(2) color: vec4f,
    inputs: GraphInputs,
) -> GraphFragment {
    return flat_vertex(position, uv, color, inputs);
}

// In place of a layer, the instance has the first of the two rows of the scene table that hold its inputs.
@vertex
fn graph_mesh_vertex(rest: MeshVertex, instance: PartInstance) -> GraphFragment {
    let row = instance.row_layer_flags.y;
    let inputs = GraphInputs(
        table_texel(row, 0u),
        table_texel(row, 1u),
        table_texel(row, 2u),
        table_texel(row, 3u),
        table_texel(row + 1u, 0u),
    );
    return meshed_vertex(table_fragment(rest, instance), rest.uv, table_transform(instance.row_layer_flags.x), inputs);
}

// Runs the graph for a pixel, and returns its colour, unless that is not drawn.
fn graph_color(fragment: GraphFragment, is_front_facing: bool) -> vec4f {
    let axes = triangle_axes(fragment.from_eye, fragment.uv_and_local_uv.zw);
    let is_front = is_front_facing != ((fragment.flags & MIRRORED) != 0u);

    var point = point_of(fragment, select(unit(fragment.normal), axes.normal, (fragment.flags & FLAT) != 0u));
    point.tangent = axes.tangent;
    point.bitangent = axes.bitangent;
    point.front = f32(is_front);
    point.pixel = fragment.clip.xy;
    point.depth_behind = metres_behind(point.pixel);

    let pixel = graph_pixel(point);
    if !(pixel.keep > 0.0) || !(is_front || (fragment.flags & DOUBLE_SIDED) != 0u) {
        discard;
    }
    return pixel.color;
}

@fragment
fn shade_graph(fragment: GraphFragment, @builtin(front_facing) is_front_facing: bool) -> @location(0) vec4f {
    let color = saturate(graph_color(fragment, is_front_facing));
    return for_blend(color, dot(fragment.from_eye, view.forward), fragment.clip.xy);
}

// The linear light that `shade_graph` cuts off at white, which bloom spreads.
@fragment
fn shade_glow(fragment: GraphFragment, @builtin(front_facing) is_front_facing: bool) -> @location(0) vec4f {
    let color = graph_color(fragment, is_front_facing);
    let depth = dot(fragment.from_eye, view.forward);
    let seen = cut_soften_and_fog(vec4f(glow_of(color.rgb), saturate(color.a)), vec3f(0.0), depth, fragment.clip.xy);
    // A blend that covers wholly has a bias of 1.
    return vec4f(seen.rgb * max(seen.a, ALPHA_BIAS), 0.0);
}
