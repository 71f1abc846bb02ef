// The one evaluation of a look's formulas, which every shape uses. `formula_words.rs` says how they are laid out.

// A pack is four constants, and then where its factors start and end.
const PACK_FACTORS_START = 4u;
const PACK_FACTORS_END = 5u;
const PACK_WORDS = 6u;

// A factor is its flags, and then where its terms start and end.
const FACTOR_TERMS_START = 1u;
const FACTOR_TERMS_END = 2u;
const FACTOR_WORDS = 3u;
// The flags below this one say which of the pack's quantities the factor multiplies.
const FACTOR_IS_CLAMPED = 16u;

// A term is its weight, and then the three things that may multiply that, each of which may be `NONE`.
const TERM_ATTRIBUTE = 1u;
const TERM_CURVE = 2u;
const TERM_TRACK = 3u;
const TERM_WORDS = 4u;

fn term_value(particle: Particle, term: u32) -> f32 {
    var product = float_at(term);
    if arena[term + TERM_ATTRIBUTE] != NONE {
        product *= float_at(particle.attributes + arena[term + TERM_ATTRIBUTE]);
    }
    if arena[term + TERM_CURVE] != NONE {
        product *= curve_value(particle, particle.look + arena[term + TERM_CURVE]);
    }
    if arena[term + TERM_TRACK] != NONE {
        product *= track_value(particle, arena[term + TERM_TRACK]);
    }
    return product;
}

// The quantities of one pack, such as `POSITION` or `COLOR`.
fn quantities(particle: Particle, pack: u32) -> vec4f {
    let look = particle.look;
    let pack_start = look + LOOK_PACKS + PACK_WORDS * pack;
    var values = four_floats_at(pack_start);
    let factors_end = look + arena[pack_start + PACK_FACTORS_END];
    for (var factor = look + arena[pack_start + PACK_FACTORS_START]; factor < factors_end; factor += FACTOR_WORDS) {
        let flags = arena[factor];
        let terms_end = look + arena[factor + FACTOR_TERMS_END];
        var sum = 0.0;
        for (var term = look + arena[factor + FACTOR_TERMS_START]; term < terms_end; term += TERM_WORDS) {
            sum += term_value(particle, term);
        }
        sum = select(sum, saturate(sum), (flags & FACTOR_IS_CLAMPED) != 0u);
        let is_named = (vec4u(flags) & vec4u(1u, 2u, 4u, 8u)) != vec4u(0u);
        values *= select(vec4f(1.0), vec4f(sum), is_named);
    }
    return values;
}

// The packs from `POSITION` to `INNER_TURN`.
struct Values {
    position: vec3f,
    tail: vec3f,
    rotation: vec3f,
    scale: vec3f,
    color: vec4f,
    cell: f32,
    window: vec4f,
    basis: mat3x3f,
    outer_turn: vec4f,
    inner_turn: vec4f,
}

// Evaluates the packs up to `last_pack`, and leaves the rest zero.
//
// It is a loop because shader compilers inline every call, and a dozen copies of `quantities` take them seconds.
fn evaluate(particle: Particle, last_pack: u32) -> Values {
    var values: Values;
    for (var pack = 0u; pack <= last_pack; pack++) {
        let value = quantities(particle, pack);
        switch pack {
            case POSITION: { values.position = value.xyz; }
            case TAIL: { values.tail = value.xyz; }
            case ROTATION: { values.rotation = value.xyz; }
            case SCALE: { values.scale = value.xyz; }
            case COLOR: { values.color = value; }
            case CELL: { values.cell = value.x; }
            case WINDOW: { values.window = value; }
            case BASIS_X: { values.basis[0] = value.xyz; }
            case BASIS_Y: { values.basis[1] = value.xyz; }
            case BASIS_Z: { values.basis[2] = value.xyz; }
            case OUTER_TURN: { values.outer_turn = value; }
            case INNER_TURN, default: { values.inner_turn = value; }
        }
    }
    return values;
}

// A position's offset from the job's base, or a tail, in the world's axes.
fn to_world_axes(job: Job, vector: vec3f) -> vec3f {
    return rotated(job.axes, vector * job.scale);
}

// What every shape needs of a particle.
struct VisibleParticle {
    // Its position from the eye.
    centre: vec3f,
    // The vector from there to its tail's end.
    reach: vec3f,
    color: vec4f,
    // The cell that its flipbooks count from.
    cell: u32,
}

fn visible_particle(job: Job, particle: Particle, values: Values) -> VisibleParticle {
    let centre = job.base + to_world_axes(job, values.position);
    let color = saturate(values.color) * vec4f(1.0, 1.0, 1.0, job.opacity);
    return VisibleParticle(centre, to_world_axes(job, values.tail), color, run_cell(particle, to_whole(values.cell)));
}

const WHOLE_TEXTURE = vec4f(0.0, 0.0, 1.0, 1.0);

// The left, top, width and height of one cell of the grid that divides `window`.
fn cell_rectangle(look: u32, window: vec4f, cell: u32) -> vec4f {
    let grid = look_grid(look);
    let size = window.zw / vec2f(grid);
    let place = vec2u(cell, cell / grid.x) % grid;
    return vec4f(window.xy + size * vec2f(place), size);
}
