// Draws what the GPU path expands with a graph. In place of a layer, each record says where its particle's inputs are.

fn inputs_at(first: u32) -> GraphInputs {
    return GraphInputs(
        bitcast<vec4f>(outline_vertices[first]),
        bitcast<vec4f>(outline_vertices[first + 1u]),
        bitcast<vec4f>(outline_vertices[first + 2u]),
        bitcast<vec4f>(outline_vertices[first + 3u]),
        bitcast<vec4f>(outline_vertices[first + 4u]),
    );
}

@vertex
fn graph_quad_corner(@builtin(vertex_index) index: u32, quad: Quad) -> GraphFragment {
    let corner = corner_of(quad, index);
    // A quad of a strip joins two particles, and has the inputs of the older one beside its rows.
    let is_older = (quad.layer & JOINS_VERTICES) != 0u && index < 2u;
    let inputs = select(quad.layer & ~JOINS_VERTICES, u32(quad.centre.z), is_older);
    return flat_vertex(corner.position, corner.uv, corner.color, inputs_at(VERTEX_VECTORS * inputs));
}

@vertex
fn graph_particle_mesh_vertex(rest: MeshVertex, instance: PartInstance, placed: ParticleTransform) -> GraphFragment {
    let transform = mat3x4f(placed.to_x, placed.to_y, placed.to_z);
    let inputs = inputs_at(VERTEX_VECTORS * instance.row_layer_flags.y);
    return meshed_vertex(particle_fragment(rest, instance, transform), rest.uv, transform, inputs);
}
