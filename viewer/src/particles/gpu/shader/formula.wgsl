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

// A position or a tail, in the world's axes.
fn placed_vector(job: Job, particle: Particle, pack: u32) -> vec3f {
    return turned(job.axes, quantities(particle, pack).xyz * job.scale);
}

// From the eye.
fn centre_of(job: Job, particle: Particle) -> vec3f {
    return job.base + placed_vector(job, particle, POSITION);
}

fn color_of(job: Job, particle: Particle) -> vec4f {
    return saturate(quantities(particle, COLOR)) * vec4f(1.0, 1.0, 1.0, job.opacity);
}

// The cell that its flipbooks count from.
fn running_cell(particle: Particle) -> u32 {
    return run_cell(particle, whole(quantities(particle, CELL).x));
}

// The left, top, width and height of one cell of the grid that divides `window`.
fn cell_rectangle(look: u32, window: vec4f, cell: u32) -> vec4f {
    let grid = look_grid(look);
    let size = window.zw / vec2f(grid);
    let place = vec2u(cell, cell / grid.x) % grid;
    return vec4f(window.xy + size * vec2f(place), size);
}
