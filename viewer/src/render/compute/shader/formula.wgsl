// The one evaluation of a look's formulas, which every shape uses. `formula_words.rs` says how they are laid out.

// Four constants, and where its factors start and end.
const PACK_WORDS = 6u;
// Its flags, and where its terms start and end.
const FACTOR_WORDS = 3u;
// The flags below this one say which of the pack's quantities the factor multiplies.
const FACTOR_IS_CLAMPED = 16u;
// Its weight, attribute, curve and track.
const TERM_WORDS = 4u;

fn term_value(particle: Particle, term: u32) -> f32 {
    var product = number(term);
    if arena[term + 1u] != NONE {
        product *= number(particle.attributes + arena[term + 1u]);
    }
    if arena[term + 2u] != NONE {
        product *= curve_value(particle, particle.look + arena[term + 2u]);
    }
    if arena[term + 3u] != NONE {
        product *= track_value(particle, arena[term + 3u]);
    }
    return product;
}

// The quantities of one pack, such as `POSITION` or `COLOR`.
fn quantities(particle: Particle, pack: u32) -> vec4f {
    let look = particle.look;
    let at = look + LOOK_PACKS + PACK_WORDS * pack;
    var values = four_numbers(at);
    let factors_end = look + arena[at + 5u];
    for (var factor = look + arena[at + 4u]; factor < factors_end; factor += FACTOR_WORDS) {
        let flags = arena[factor];
        let terms_end = look + arena[factor + 2u];
        var sum = 0.0;
        for (var term = look + arena[factor + 1u]; term < terms_end; term += TERM_WORDS) {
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
fn placed(job: Job, vector: vec3f) -> vec3f {
    return turned(job.axes, vector * job.scale);
}

// What every shape needs of a particle.
struct Shown {
    // From the eye.
    centre: vec3f,
    // From there to its tail's end.
    reach: vec3f,
    color: vec4f,
    // The cell that its flipbooks count from.
    cell: u32,
}

fn show(job: Job, particle: Particle, values: Values) -> Shown {
    let centre = job.base + placed(job, values.position);
    let color = saturate(values.color) * vec4f(1.0, 1.0, 1.0, job.opacity);
    return Shown(centre, placed(job, values.tail), color, run_cell(particle, whole(values.cell)));
}

// The left, top, width and height of one cell of the grid that divides `window`.
fn cell_rectangle(look: u32, window: vec4f, cell: u32) -> vec4f {
    let grid = look_grid(look);
    let size = window.zw / vec2f(grid);
    let place = vec2u(cell, cell / grid.x) % grid;
    return vec4f(window.xy + size * vec2f(place), size);
}
