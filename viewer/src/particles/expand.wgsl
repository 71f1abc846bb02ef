// The GPU path: resident segments to sorted quads. It does what `expand.rs` and the codec's `sample` do on the CPU.
//
// A source's slots are cut into tiles, one for each workgroup. `sort_tiles` orders each tile by counting. In
// `expand_tiles`, a particle's place in its whole source is its place in its own tile plus, found by bisection, how
// many in each other tile come before it. No two keys are equal, so no two particles get the same place.

struct Frame {
    right: vec3f,
    // The moment, from the state's tick.
    ticks: f32,
    up: vec3f,
    tick_rate: f32,
    forward: vec3f,
    tick: u32,
    level_right: vec3f,
    sources: u32,
    tiles: u32,
    patches: u32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
// The sources' rows in drawing order, then (destination, start) of each patch and one more, then the patches' words.
@group(0) @binding(1) var<storage, read> upload: array<u32>;
@group(0) @binding(2) var<storage, read_write> arena: array<u32>;
// Two words of key and the slot, for each place in each tile.
@group(0) @binding(3) var<storage, read_write> entries: array<u32>;
@group(0) @binding(4) var<storage, read_write> quads: array<u32>;

const TILE = 256u;
const ROW_GROUPS = 32768u;
const NONE = 0xffffffffu;
const SUBTICKS = 16u;
const EXTRAPOLATION_TICKS_MAX = 3.0;
const DEPTH_STEPS_PER_METRE = 256.0;
const TAIL_SQUARED_MIN = 0.000644;
const TAU = 6.283185307179586;

// Places in the words that `words.rs` writes.
const SOURCE_WORDS = 25u;
const SOURCE_FIRST_TILE = 24u;
const PARTICLE_HEAD_WORDS = 5u;
const LOOK_FLAGS = 2u;
const LOOK_GRID = 3u;
const LOOK_TWINKLE = 5u;
const LOOK_HEAD_FLIPBOOK = 10u;
const LOOK_TAIL_FLIPBOOK = 12u;
const LOOK_STEPS = 14u;
const LOOK_COMPONENTS = 31u;
const COMPONENT_WORDS = 5u;
const QUAD_WORDS = 14u;

struct Source {
    base: vec3f,
    scale: f32,
    axes: vec4f,
    rotation: vec4f,
    opacity: f32,
    size_scale: f32,
    kept: f32,
    layer: u32,
    particles: u32,
    look: u32,
    slots: u32,
    live: u32,
    next_index: u32,
    order: u32,
    first_quad: u32,
    first_entry: u32,
    first_tile: u32,
}

// A particle at the frame's moment.
struct Particle {
    look: u32,
    attributes: u32,
    segments: u32,
    index: u32,
    // At the state's tick.
    alive: bool,
    age: f32,
    fraction: f32,
    u: f32,
}

fn number(at: u32) -> f32 {
    return bitcast<f32>(arena[at]);
}

fn uploaded(at: u32) -> vec4u {
    return vec4u(upload[at], upload[at + 1u], upload[at + 2u], upload[at + 3u]);
}

fn source_of_tile(tile: u32) -> Source {
    var low = 0u;
    var high = frame.sources;
    while low + 1u < high {
        let middle = (low + high) / 2u;
        if upload[middle * SOURCE_WORDS + SOURCE_FIRST_TILE] <= tile { low = middle; } else { high = middle; }
    }
    let at = low * SOURCE_WORDS;
    let base = bitcast<vec4f>(uploaded(at));
    let shown = uploaded(at + 12u);
    let factors = bitcast<vec3f>(shown.xyz);
    let home = uploaded(at + 16u);
    let order = uploaded(at + 20u);
    return Source(
        base.xyz, base.w, bitcast<vec4f>(uploaded(at + 4u)), bitcast<vec4f>(uploaded(at + 8u)),
        factors.x, factors.y, factors.z, shown.w,
        home.x, home.y, home.z, home.w,
        order.x, order.y, order.z, order.w, upload[at + SOURCE_FIRST_TILE],
    );
}

fn particle_in(source: Source, slot: u32) -> Particle {
    let at = source.particles + slot * arena[source.look];
    let life = arena[at + 2u] / SUBTICKS;
    let lived = frame.tick - arena[at + 1u];
    let age_at_tick = lived * SUBTICKS + arena[at + 2u] % SUBTICKS;
    let ticks = max(frame.ticks, f32(age_at_tick) / -f32(SUBTICKS));
    let age = f32(age_at_tick) + ticks * f32(SUBTICKS);
    let span = f32(arena[at + 4u]);
    return Particle(
        source.look, at + PARTICLE_HEAD_WORDS, at + PARTICLE_HEAD_WORDS + arena[source.look + 1u], arena[at],
        lived < life && age_at_tick < life,
        age / (f32(SUBTICKS) * frame.tick_rate),
        age / f32(life),
        min(f32(frame.tick - arena[at + 3u]) + ticks, span + EXTRAPOLATION_TICKS_MAX) / max(span, 1.0),
    );
}

fn track(particle: Particle, index: u32) -> f32 {
    let at = particle.segments + 4u * index;
    let inside = saturate(particle.u);
    let bulge = 4.0 * number(at + 2u) + 10.0 * number(at + 3u) * (1.0 - 2.0 * inside);
    let weight = inside * (1.0 - inside) - abs(particle.u - inside);
    return (number(at) + (number(at + 1u) * particle.u + bulge * weight)) * number(particle.look + LOOK_STEPS + index);
}

fn turned(rotation: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

// Three tracks from `first` on, as a vector in the world's axes.
fn tracked_vector(source: Source, particle: Particle, first: u32) -> vec3f {
    let local = vec3f(track(particle, first), track(particle, first + 1u), track(particle, first + 2u));
    return turned(source.axes, local * source.scale);
}

fn curve_value(keys: u32, count: u32, at: f32) -> f32 {
    if count == 0u { return 1.0; }
    if at < number(keys) { return number(keys + 1u); }
    let last = keys + 3u * (count - 1u);
    for (var left = keys; left < last; left += 3u) {
        if at < number(left + 3u) {
            let t = (at - number(left)) / (number(left + 3u) - number(left));
            let eased = vec4f(t, t * t, t * (2.0 - t), t * t * (3.0 - 2.0 * t))[arena[left + 2u]];
            return mix(number(left + 1u), number(left + 4u), eased);
        }
    }
    return number(last + 1u);
}

fn quantity(particle: Particle, index: u32, absent: f32) -> f32 {
    let at = particle.look + LOOK_COMPONENTS + COMPONENT_WORDS * index;
    if arena[at] == NONE { return absent; }
    var value = curve_value(particle.look + arena[at], arena[at + 1u], particle.fraction);
    if arena[at + 2u] != NONE { value *= number(particle.attributes + arena[at + 2u]); }
    if arena[at + 3u] != NONE { value *= track(particle, arena[at + 3u]); }
    if arena[at + 4u] != NONE { value += number(particle.attributes + arena[at + 4u]) * particle.age; }
    return value;
}

fn flipbook_cell(particle: Particle, flipbook: u32) -> u32 {
    var start = 0.0;
    var cell = 0u;
    for (var nth = 0u; nth < arena[particle.look + flipbook + 1u]; nth++) {
        let at = particle.look + arena[particle.look + flipbook] + 4u * nth;
        cell = arena[at + 2u];
        if particle.fraction < number(at) {
            let repeat = select(number(at + 3u), 1.0, number(at + 3u) == 0.0);
            let t = fract((particle.fraction - start) / (number(at) - start) * repeat);
            let first = f32(arena[at + 1u]);
            let last = f32(cell);
            let shown = select(first + (last - first + 1.0) * t, first + 1.0 + (last - first - 1.0) * t, last < first);
            return u32(min(shown, max(first, last)));
        }
        start = number(at);
    }
    return cell;
}

fn thinning_rank(index: u32) -> f32 {
    return f32((index * 0x9e3779b9u) >> 8u) / 16777216.0;
}

// Negative while the particle is hidden.
fn twinkle_scale(particle: Particle) -> f32 {
    let at = particle.look + LOOK_TWINKLE;
    if arena[at + 4u] == NONE { return 1.0; }
    let phase = u32(number(particle.attributes + arena[at + 4u]));
    let entry = (u32(clamp(number(at) * particle.age, 0.0, 255.0)) + phase) % 128u;
    let n = (f32((entry * (22u * entry + 53u) + 17u) % 128u) + 0.5) / 128.0;
    if n > number(at + 3u) { return -1.0; }
    return select(mix(number(at + 1u), number(at + 2u), n), 1.0, number(at + 1u) == number(at + 2u));
}

// A dead slot's is greater than any other.
fn sort_key(source: Source, slot: u32) -> vec2u {
    if slot >= source.slots { return vec2u(NONE); }
    let particle = particle_in(source, slot);
    if !particle.alive { return vec2u(NONE); }
    let oldest_first = particle.index - source.next_index;
    if source.order != 0u { return vec2u(0u, select(oldest_first, ~oldest_first, source.order == 2u)); }
    let depth = dot(source.base + tracked_vector(source, particle, 0u), frame.forward);
    return vec2u(u32(0x40000000 - i32(clamp(floor(depth * DEPTH_STEPS_PER_METRE), -1e9, 1e9))), oldest_first);
}

fn precedes(a: vec2u, b: vec2u) -> bool {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

fn key_at(entry: u32) -> vec2u {
    return vec2u(entries[3u * entry], entries[3u * entry + 1u]);
}

// A GPU's sine is accurate only within half a turn of zero.
fn sin_cos(angle: f32) -> vec2f {
    let near = angle - TAU * round(angle / TAU);
    return vec2f(sin(near), cos(near));
}

fn head_sides(source: Source, particle: Particle, facing: u32) -> mat2x3f {
    var right = frame.right;
    var up = frame.up;
    if facing == 1u {
        right = turned(source.rotation, vec3f(1.0, 0.0, 0.0));
        up = turned(source.rotation, vec3f(0.0, 0.0, -1.0));
    } else if facing == 2u {
        right = frame.level_right;
        up = vec3f(0.0, 1.0, 0.0);
    }
    let about_x = sin_cos(quantity(particle, 0u, 0.0));
    let about_y = sin_cos(quantity(particle, 1u, 0.0));
    let about_z = sin_cos(quantity(particle, 2u, 0.0));
    let normal = cross(right, up);
    let x = right * about_y.y - normal * about_y.x;
    let y = up * about_x.y + (normal * about_y.y + right * about_y.x) * about_x.x;
    return mat2x3f(x * about_z.y + y * about_z.x, y * about_z.y - x * about_z.x);
}

fn write_vector(at: u32, vector: vec3f) {
    quads[at] = bitcast<u32>(vector.x);
    quads[at + 1u] = bitcast<u32>(vector.y);
    quads[at + 2u] = bitcast<u32>(vector.z);
}

// `shape` is the centre, and half the sides towards the texture's right and top.
fn write_quad(source: Source, place: u32, shape: mat3x3f, color: vec4f, cell: u32) {
    let at = (source.first_quad + place) * QUAD_WORDS;
    let grid = vec2u(arena[source.look + LOOK_GRID], arena[source.look + LOOK_GRID + 1u]);
    let first = vec2f(vec2u(cell, cell / grid.x) % grid);
    write_vector(at, shape[0]);
    write_vector(at + 3u, shape[1]);
    write_vector(at + 6u, shape[2]);
    quads[at + 9u] = pack2x16unorm(color.rg);
    quads[at + 10u] = pack2x16unorm(color.ba);
    quads[at + 11u] = pack2x16unorm(first / vec2f(grid));
    quads[at + 12u] = pack2x16unorm((first + 1.0) / vec2f(grid));
    quads[at + 13u] = source.layer;
}

// Writes a particle's head and tail. A hidden one keeps its places, with quads of no width.
fn expand(source: Source, particle: Particle, place: u32) {
    let twinkle = twinkle_scale(particle);
    let shows = particle.fraction < 1.0 && twinkle >= 0.0 && thinning_rank(particle.index) < source.kept;
    let scale = vec2f(quantity(particle, 3u, 1.0), quantity(particle, 4u, 1.0)) * select(0.0, source.size_scale * twinkle, shows);
    let rgb = vec3f(quantity(particle, 6u, 1.0), quantity(particle, 7u, 1.0), quantity(particle, 8u, 1.0));
    let color = vec4f(rgb, saturate(quantity(particle, 9u, 1.0)) * source.opacity);
    let first_cell = u32(quantity(particle, 10u, 0.0));
    let centre = source.base + tracked_vector(source, particle, 0u);
    let flags = arena[source.look + LOOK_FLAGS];
    if (flags & 1u) != 0u {
        let sides = head_sides(source, particle, flags >> 2u);
        let shape = mat3x3f(centre, sides[0] * scale.x, sides[1] * scale.y);
        write_quad(source, place, shape, color, first_cell + flipbook_cell(particle, LOOK_HEAD_FLIPBOOK));
    }
    if (flags & 2u) != 0u {
        let reach = tracked_vector(source, particle, 3u);
        let across = cross(reach, select(frame.forward, normalize(centre), dot(centre, centre) > 0.0));
        var shape = mat3x3f(centre, frame.right * scale.x, frame.up * scale.x);
        if dot(across, across) >= TAIL_SQUARED_MIN {
            shape = mat3x3f(centre + reach / 2.0, reach / 2.0, normalize(across) * scale.x);
        }
        let after_heads = place + source.live * (flags & 1u);
        write_quad(source, after_heads, shape, color, first_cell + flipbook_cell(particle, LOOK_TAIL_FLIPBOOK));
    }
}

@compute @workgroup_size(TILE)
fn apply_patches(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let nth = (group.y * ROW_GROUPS + group.x) * TILE + lane;
    if nth >= frame.patches { return; }
    let list = frame.sources * SOURCE_WORDS;
    let words = list + 2u * (frame.patches + 1u);
    let destination = upload[list + 2u * nth];
    let start = upload[list + 2u * nth + 1u];
    for (var at = start; at < upload[list + 2u * nth + 3u]; at++) {
        arena[destination + at - start] = upload[words + at];
    }
}

var<workgroup> keys: array<vec2u, TILE>;

@compute @workgroup_size(TILE)
fn sort_tiles(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = group.y * ROW_GROUPS + group.x;
    if tile >= frame.tiles { return; }
    let source = source_of_tile(tile);
    let first_slot = (tile - source.first_tile) * TILE;
    let key = sort_key(source, first_slot + lane);
    keys[lane] = key;
    workgroupBarrier();
    let count = min(TILE, source.slots - first_slot);
    if lane >= count { return; }
    // Dead slots all have one key, so among equals the lower lane goes first.
    var place = 0u;
    for (var other = 0u; other < count; other++) {
        let theirs = keys[other];
        place += u32(precedes(theirs, key) || (other < lane && all(theirs == key)));
    }
    let at = 3u * (source.first_entry + first_slot + place);
    entries[at] = key.x;
    entries[at + 1u] = key.y;
    entries[at + 2u] = first_slot + lane;
}

@compute @workgroup_size(TILE)
fn expand_tiles(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = group.y * ROW_GROUPS + group.x;
    if tile >= frame.tiles { return; }
    let source = source_of_tile(tile);
    let own = (tile - source.first_tile) * TILE;
    if own + lane >= source.slots { return; }
    let entry = source.first_entry + own + lane;
    let key = key_at(entry);
    if key.x == NONE { return; }
    var place = lane;
    for (var other = 0u; other < source.slots; other += TILE) {
        var low = other;
        var high = select(min(other + TILE, source.slots), other, other == own);
        while low < high {
            let middle = (low + high) / 2u;
            if precedes(key_at(source.first_entry + middle), key) { low = middle + 1u; } else { high = middle; }
        }
        place += low - other;
    }
    if place < source.live {
        expand(source, particle_in(source, entries[3u * entry + 2u]), place);
    }
}
