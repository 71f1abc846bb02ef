// What the particle passes read and write. The files of this folder make one module; `../mod.rs` says how they work.

// What all of a frame's jobs share. `FrameUniforms` in `buffers.rs` has the same, and describes each field.
struct Frame {
    right: vec3f,
    ticks: f32,
    up: vec3f,
    tick_rate: f32,
    forward: vec3f,
    tick: u32,
    level_right: vec3f,
    jobs: u32,
    tiles: u32,
    rows: u32,
    patches: u32,
    patch_list: u32,
}

// A number of each thing that a job takes. `counts.rs` has the same, and describes each field.
struct Counts {
    tiles: u32,
    entries: u32,
    heads: u32,
    rows: u32,
    vertices: u32,
    quads: u32,
    instances: u32,
}

// One draw of one source in this frame. `job.rs` has the same, and describes each field.
struct Job {
    base: vec3f,
    scale: f32,
    axes: vec4f,
    rotation: vec4f,
    opacity: f32,
    size_scale: f32,
    kept_fraction: f32,
    layer: u32,
    particles: u32,
    groups: u32,
    look: u32,
    slots: u32,
    live: u32,
    next_index: u32,
    order: u32,
    shape: u32,
    part: u32,
    tick_offset: u32,
    lead_ticks: f32,
    launches: u32,
    is_shared: u32,
    first: Counts,
}

// These are numbered as `ParticleOrder` in `scene/particles/source_view.rs`.
const ORDER_DEPTH = 0u;
const ORDER_OLDEST_FIRST = 1u;
const ORDER_NEWEST_FIRST = 2u;
const ORDER_STRIPS = 3u;

// These are numbered as `Shape` in `counts.rs`.
const SHAPE_PLAIN = 0u;
const SHAPE_OUTLINE = 1u;
const SHAPE_MESH = 2u;

// A slot and its sort key, which is compared by its major half first.
struct Entry {
    major: u32,
    minor: u32,
    slot: u32,
}

// The most shades that an outline has, which are a track's.
const SHADE_COUNT = 6u;

// A particle with an outline, evaluated.
struct Head {
    // Its position from the eye.
    centre: vec3f,
    // The strip that it is a part of, or `HIDDEN`.
    strip: u32,
    // Its axes in the world, as long as its half-extents.
    axes: mat3x3f,
    // The left, top, width and height of its cell.
    cell: vec4f,
    // The colours of its vertices, each times the particle's own.
    shades: array<vec4f, SHADE_COUNT>,
    // A ring's outer, middle and inner circles: each one's radius and z.
    circles: array<vec2f, 3>,
    // A ring's start and end angles.
    arc: vec2f,
}

// A vertex of an outline is this many vectors: its position, and then its texture coordinates and its colour, with 16 bits
// a channel. `pass/shader/expanded.wgsl` has the same.
const VERTEX_VECTORS = 2u;

// One part of one mesh particle, as `ParticleInstance` in `models/instance.rs`.
struct ParticleInstance {
    color: vec4f,
    emissive: vec4f,
    scroll: vec2f,
    diffuse_cutoff: vec2f,
    joints: u32,
    layer: u32,
    flags: u32,
    opacity: f32,
    // A point times this is the point transformed.
    transform: mat3x4f,
}

@group(0) @binding(0) var<uniform> frame: Frame;
// These two are one buffer: the jobs in drawing order, then the parts of models that they name, then the patches.
@group(0) @binding(1) var<storage, read> jobs: array<Job>;
@group(0) @binding(2) var<storage, read> upload: array<u32>;
// Looks, particles and groups, which stay from frame to frame.
@group(0) @binding(3) var<storage, read_write> arena: array<u32>;
@group(0) @binding(4) var<storage, read_write> entries: array<Entry>;
@group(0) @binding(5) var<storage, read_write> heads: array<Head>;
// These records are plain words, since a struct would pad each `vec3f`. `quads.wgsl` gives their layout.
@group(0) @binding(6) var<storage, read_write> quads: array<u32>;
// The vertices of outlines, and what `inputs.wgsl` writes. A device need not have a ninth buffer for that.
@group(0) @binding(7) var<storage, read_write> vertices: array<vec4u>;
@group(0) @binding(8) var<storage, read_write> instances: array<ParticleInstance>;

const NONE = 0xffffffffu;
// A hidden particle has this in place of its strip's number. It sorts after every strip, and before the dead.
const HIDDEN = 0xfffffffeu;

// The threads of a workgroup.
const TILE = 256u;
// A dispatch is laid out in lines of this many workgroups.
const LINE_GROUPS = 32768u;

fn workgroup_number(workgroup: vec3u) -> u32 {
    return workgroup.y * LINE_GROUPS + workgroup.x;
}

// The job that has a tile or, with `is_row`, a row. One that has none starts where the next does, so it is skipped.
fn job_holding(place: u32, is_row: bool) -> u32 {
    var low = 0u;
    var high = frame.jobs;
    while low + 1u < high {
        let middle = (low + high) / 2u;
        if select(jobs[middle].first.tiles, jobs[middle].first.rows, is_row) <= place {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

// The word of the arena at this index, as a float.
fn float_at(word: u32) -> f32 {
    return bitcast<f32>(arena[word]);
}

fn four_floats_at(word: u32) -> vec4f {
    return bitcast<vec4f>(vec4u(arena[word], arena[word + 1u], arena[word + 2u], arena[word + 3u]));
}
