// Plain heads and all tails, as `quads.rs` has them, and the records that the vertex stage draws.

// A centre and two half sides; a colour and a cell, in 16 bits a number; and a layer.
const QUAD_WORDS = 14u;
const QUAD_LAYER = 13u;
// Beside the layer: the record names four of `vertices` instead. `render/expanded.wgsl` has the same.
const JOINS_VERTICES = 0x80000000u;

const TAIL_SQUARED_MIN = 0.000644;

fn write_vector(at: u32, vector: vec3f) {
    quads[at] = bitcast<u32>(vector.x);
    quads[at + 1u] = bitcast<u32>(vector.y);
    quads[at + 2u] = bitcast<u32>(vector.z);
}

// `shape` is the centre, and half the sides towards the texture's right and top.
fn write_quad(job: Job, place: u32, shape: mat3x3f, color: vec4f, cell: u32) {
    let at = (job.first.quads + place) * QUAD_WORDS;
    let rectangle = cell_rectangle(job.look, vec4f(0.0, 0.0, 1.0, 1.0), cell);
    write_vector(at, shape[0]);
    write_vector(at + 3u, shape[1]);
    write_vector(at + 6u, shape[2]);
    quads[at + 9u] = pack2x16unorm(color.rg);
    quads[at + 10u] = pack2x16unorm(color.ba);
    quads[at + 11u] = pack2x16unorm(rectangle.xy);
    quads[at + 12u] = pack2x16unorm(rectangle.xy + rectangle.zw);
    quads[at + QUAD_LAYER] = job.layer;
}

// The quad between two rows, each given by the first of its two vertices. The rest of the record is not read.
// The numbers go as floats, which hold them exactly, since the vertex stage takes these words as a plain quad's centre.
fn write_joining_quad(job: Job, place: u32, before: u32, after: u32) {
    let at = (job.first.quads + place) * QUAD_WORDS;
    write_vector(at, vec3f(f32(before), f32(after), 0.0));
    quads[at + QUAD_LAYER] = job.layer | JOINS_VERTICES;
}

fn tail_shape(centre: vec3f, reach: vec3f, half_width: f32) -> mat3x3f {
    let across = cross(reach, normalize_or(centre, frame.forward));
    if dot(across, across) < TAIL_SQUARED_MIN {
        return mat3x3f(centre, frame.right * half_width, frame.up * half_width);
    }
    return mat3x3f(centre + reach / 2.0, reach / 2.0, normalize(across) * half_width);
}

// A tail is as wide as its particle's X axis is long. A job's tails follow all its heads.
fn write_tail(job: Job, particle: Particle, place: u32, shown: Shown, x_axis: vec3f) {
    let shape = tail_shape(shown.centre, shown.reach, length(x_axis));
    let after_heads = job.live * arena[job.look + LOOK_HEAD_QUADS] + place;
    write_quad(job, after_heads, shape, shown.color, shown.cell + flipbook_cell(particle, LOOK_TAIL_FLIPBOOK));
}

@compute @workgroup_size(TILE)
fn expand_quads(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    let sorted = sorted_particle(workgroup_number(workgroup), thread, SHAPE_PLAIN);
    if sorted.slot == NONE {
        return;
    }
    let job = jobs[sorted.job];
    let particle = particle_in(job, sorted.slot);
    let values = evaluate(particle, CELL);
    let shown = show(job, particle, values);
    let axes = own_axes(job, particle, values, facing_basis(job));
    if look_has(job.look, HAS_HEAD) {
        let cell = shown.cell + flipbook_cell(particle, LOOK_HEAD_FLIPBOOK);
        write_quad(job, sorted.place, mat3x3f(shown.centre, axes[0], axes[1]), shown.color, cell);
    }
    if look_has(job.look, HAS_TAIL) {
        write_tail(job, particle, sorted.place, shown, axes[0]);
    }
}
