// Plain heads and all tails, as `scene/particles/quads.rs` has them, and the records that the vertex stage draws.

// These are places in a quad's record, which starts with its centre. Its colour and its cell have 16 bits a number.
const QUAD_RIGHT = 3u;
const QUAD_UP = 6u;
const QUAD_RED_GREEN = 9u;
const QUAD_BLUE_ALPHA = 10u;
const QUAD_TOP_LEFT = 11u;
const QUAD_BOTTOM_RIGHT = 12u;
const QUAD_LAYER = 13u;
const QUAD_WORDS = 14u;

// This flag beside the layer says that the record names four of `vertices`, and has no shape of its own.
// `pass/shader/expanded.wgsl` has the same.
const JOINS_VERTICES = 0x80000000u;

// A tail that is shorter than this across the view direction, in square metres, becomes a billboard.
const TAIL_SQUARED_MIN = 0.000644;

fn write_vector(start: u32, vector: vec3f) {
    quads[start] = bitcast<u32>(vector.x);
    quads[start + 1u] = bitcast<u32>(vector.y);
    quads[start + 2u] = bitcast<u32>(vector.z);
}

// Writes a job's quad at `place`. `shape` is its centre, and half the sides towards the texture's right and top.
fn write_quad(job: Job, place: u32, shape: mat3x3f, color: vec4f, cell: u32, layer: u32) {
    let start = (job.first.quads + place) * QUAD_WORDS;
    let rectangle = cell_rectangle(job.look, WHOLE_TEXTURE, cell);
    write_vector(start, shape[0]);
    write_vector(start + QUAD_RIGHT, shape[1]);
    write_vector(start + QUAD_UP, shape[2]);
    quads[start + QUAD_RED_GREEN] = pack2x16unorm(color.rg);
    quads[start + QUAD_BLUE_ALPHA] = pack2x16unorm(color.ba);
    quads[start + QUAD_TOP_LEFT] = pack2x16unorm(rectangle.xy);
    quads[start + QUAD_BOTTOM_RIGHT] = pack2x16unorm(rectangle.xy + rectangle.zw);
    quads[start + QUAD_LAYER] = layer;
}

// The quad between two rows. `vertex` has the first of its two vertices in each, and `particle` the place of each one's head.
// The rest of the record is not read. The numbers go as floats, which hold them exactly, since the vertex stage takes these
// words as a plain quad's centre.
fn write_joining_quad(job: Job, place: u32, vertex: vec2u, particle: vec2u) {
    let start = (job.first.quads + place) * QUAD_WORDS;
    write_vector(start, vec3f(vec3u(vertex, inputs_vertex(job, particle.x))));
    quads[start + QUAD_LAYER] = layer_or_inputs(job, particle.y) | JOINS_VERTICES;
}

fn tail_shape(centre: vec3f, reach: vec3f, half_width: f32) -> mat3x3f {
    let across = cross(reach, normalize_or(centre, frame.forward));
    if dot(across, across) < TAIL_SQUARED_MIN {
        return mat3x3f(centre, frame.right * half_width, frame.up * half_width);
    }
    return mat3x3f(centre + reach / 2.0, reach / 2.0, normalize(across) * half_width);
}

// A tail is as wide as its particle's X axis is long. A job's tails follow all its heads.
fn write_tail(job: Job, particle: Particle, place: u32, visible: VisibleParticle, x_axis: vec3f) {
    let shape = tail_shape(visible.centre, visible.reach, length(x_axis));
    let after_heads = job.live * arena[job.look + LOOK_HEAD_QUADS] + place;
    let cell = visible.cell + flipbook_cell(particle, LOOK_TAIL_FLIPBOOK);
    write_quad(job, after_heads, shape, visible.color, cell, layer_or_inputs(job, job.live + place));
}

@compute @workgroup_size(TILE)
fn expand_quads(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    let sorted = sorted_particle(workgroup_number(workgroup), thread, SHAPE_PLAIN);
    if sorted.slot == NONE {
        return;
    }
    let job = launched(jobs[sorted.job], sorted.slot);
    let particle = particle_in(job, sorted.slot);
    let values = evaluate(particle, CELL);
    let visible = visible_particle(job, particle, values);
    let axes = own_axes(job, particle, values, facing_basis(job));
    write_inputs(job, particle, sorted.place, values.cell, WHOLE_TEXTURE);
    if look_has(job.look, HAS_HEAD) {
        let cell = visible.cell + flipbook_cell(particle, LOOK_HEAD_FLIPBOOK);
        let shape = mat3x3f(visible.centre, axes[0], axes[1]);
        write_quad(job, sorted.place, shape, visible.color, cell, layer_or_inputs(job, sorted.place));
    }
    if look_has(job.look, HAS_TAIL) {
        write_tail(job, particle, sorted.place, visible, axes[0]);
    }
}
