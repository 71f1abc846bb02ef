// What a graph reads of each particle, as `scene/particles/inputs.rs` has it.
//
// A job's share of `vertices` starts with the inputs of its heads in drawing order, and then those of its tails. Each is
// five vectors, laid out as `GraphInputs` in the lane. A record that has a graph names them in place of its layer.

const INPUTS_VERTICES = 3u;
// These are places among the five vectors.
const INPUTS_DATA = 1u;
const INPUTS_CELL = 3u;
const INPUTS_NEXT_CELL = 4u;
const RANDOM_STEP = 0xc13fa9a9u;

// The vertex at which the inputs of the head at `place` start. Those of its tail are `job.live` places further on.
fn inputs_vertex(job: Job, place: u32) -> u32 {
    return job.first.vertices + INPUTS_VERTICES * place;
}

// The job's first vertex that is one of an outline.
fn first_outline_vertex(job: Job) -> u32 {
    let inputs_each = select(1u, 2u, look_has(job.look, HAS_TAIL));
    return inputs_vertex(job, select(0u, inputs_each * job.live, look_has(job.look, HAS_GRAPH)));
}

// What a record has in its word for the layer.
fn layer_or_inputs(job: Job, place: u32) -> u32 {
    return select(job.layer, inputs_vertex(job, place), look_has(job.look, HAS_GRAPH));
}

fn write_input_cells(job: Job, place: u32, cell: vec4f, next_cell: vec4f) {
    let start = VERTEX_VECTORS * inputs_vertex(job, place);
    vertices[start + INPUTS_CELL] = bitcast<vec4u>(cell);
    vertices[start + INPUTS_NEXT_CELL] = bitcast<vec4u>(next_cell);
}

// Writes the inputs of a particle's head and of its tail, if its look has a graph. The grid of the head divides `window`.
fn write_inputs(job: Job, particle: Particle, place: u32, first_cell: f32, window: vec4f) {
    if !look_has(job.look, HAS_GRAPH) {
        return;
    }
    // All of a strip has one random number.
    var key = particle.index;
    if job.order == ORDER_STRIPS {
        key = strip_of(job, particle);
    }
    let random = f32((key * RANDOM_STEP) >> 8u) / 16777216.0;

    for (var part = 0u; part < select(1u, 2u, look_has(job.look, HAS_TAIL)); part++) {
        let flipbook = select(LOOK_HEAD_FLIPBOOK, LOOK_TAIL_FLIPBOOK, part == 1u);
        let part_window = select(window, WHOLE_TEXTURE, part == 1u);
        let part_place = place + part * job.live;
        let cell = run_cell(particle, to_whole(first_cell)) + flipbook_cell(particle, flipbook);
        let next = next_cell(particle, to_whole(first_cell), flipbook);
        let cell_now = cell_rectangle(job.look, part_window, cell);
        write_input_cells(job, part_place, cell_now, cell_rectangle(job.look, part_window, next.cell));

        let start = VERTEX_VECTORS * inputs_vertex(job, part_place);
        vertices[start] = bitcast<vec4u>(vec4f(particle.age, particle.fraction, random, next.blend));
        for (var pack = 0u; pack < 2u; pack++) {
            vertices[start + INPUTS_DATA + pack] = bitcast<vec4u>(quantities(particle, DATA + pack));
        }
    }
}
