// Functions of a particle's age, as the codec's `curve.rs` has them.

// These are places in a curve's words, which `formula_words.rs` writes.
const CURVE_CLOCK = 0u;
const CURVE_KEY_COUNT = 1u;
const CURVE_IS_SQUARED = 2u;
const CURVE_BEFORE = 3u;
const CURVE_AFTER = 4u;
const CURVE_KEYS = 5u;
// A key is its time, its value, and the slopes at the two ends of the way to the next.
const KEY_WORDS = 4u;
const KEY_VALUE = 1u;

// These are places in a segment of a flipbook, which starts with the life fraction that it ends at.
const FLIPBOOK_FIRST_CELL = 1u;
const FLIPBOOK_LAST_CELL = 2u;
const FLIPBOOK_PLAYS = 3u;
const FLIPBOOK_SEGMENT_WORDS = 4u;

// This keeps an age that is a whole number of cells from rounding down to the cell before.
const CELL_SLACK = 1e-3;
// The greatest `f32` that a `u32` holds.
const WHOLE_MAX = 4294967040.0;

// The remainder of a time, from 0 up to `period`. A GPU's division may round across a whole number, which the last two
// steps undo.
fn remainder(time: f32, period: f32) -> f32 {
    var rest = time - period * floor(time / period);
    rest += select(0.0, period, rest < 0.0);
    return rest - select(0.0, period, rest >= period);
}

// The time among a curve's keys that stands for `time`.
fn time_within(curve: u32, time: f32, first: f32, last: f32) -> f32 {
    if (first <= time && time <= last) || last <= first {
        return time;
    }
    let beyond = arena[curve + select(CURVE_BEFORE, CURVE_AFTER, time > first)];
    if beyond == BEYOND_HOLD {
        return time;
    }
    let rest = remainder(time - first, last - first);
    return select(last - rest, first + rest, beyond == BEYOND_REPEAT);
}

fn curve_value(particle: Particle, curve: u32) -> f32 {
    let clock = arena[curve + CURVE_CLOCK];
    var time = particle.fraction;
    time = select(time, particle.age, clock == CLOCK_AGE);
    time = select(time, particle.after_life, clock == CLOCK_AFTER_LIFE);
    let count = arena[curve + CURVE_KEY_COUNT];
    // A curve with no keys is its clock itself, or the square of that.
    if count == 0u {
        return select(time, time * time, arena[curve + CURVE_IS_SQUARED] != 0u);
    }

    let keys = curve + CURVE_KEYS;
    let last_key = keys + KEY_WORDS * (count - 1u);
    time = time_within(curve, time, float_at(keys), float_at(last_key));
    if time < float_at(keys) {
        return float_at(keys + KEY_VALUE);
    }
    if time >= float_at(last_key) {
        return float_at(last_key + KEY_VALUE);
    }

    // Key `low` is at or before the time, and key `high` is after it.
    var low = 0u;
    var high = count - 1u;
    while low + 1u < high {
        let middle = (low + high) / 2u;
        if float_at(keys + KEY_WORDS * middle) <= time {
            low = middle;
        } else {
            high = middle;
        }
    }
    let left = four_floats_at(keys + KEY_WORDS * low);
    let right = four_floats_at(keys + KEY_WORDS * high);
    let share = (time - left.x) / (right.x - left.x);
    // This is the cubic from 0 to 1 that has these slopes at its ends.
    let first_slope = left.z;
    let last_slope = left.w;
    let cubic_term = first_slope + last_slope - 2.0;
    let square_term = 3.0 - 2.0 * first_slope - last_slope;
    let eased = ((cubic_term * share + square_term) * share + first_slope) * share;
    return left.y + (right.y - left.y) * eased;
}

fn to_whole(value: f32) -> u32 {
    return u32(clamp(value, 0.0, WHOLE_MAX));
}

// The cell that the look's run shows, for a particle whose first is `first`.
fn run_cell(particle: Particle, first: u32) -> u32 {
    if !look_has(particle.look, HAS_CELL_RUN) {
        return first;
    }
    let seconds = float_at(particle.look + LOOK_CELL_SECONDS);
    var cell = first;
    if seconds > 0.0 {
        // `~first` is the most that can be added to it, so the sum saturates.
        cell += min(to_whole(particle.age / seconds + CELL_SLACK), ~first);
    }
    let grid = look_grid(particle.look);
    let count = grid.x * grid.y;
    let after = arena[particle.look + LOOK_CELL_AFTER];
    if after == BEYOND_HOLD {
        return min(cell, count - 1u);
    }
    if after == BEYOND_REPEAT {
        return cell % count;
    }
    // Otherwise it plays forwards and backwards alternately.
    let within_round = cell % (2u * count);
    return min(within_round, 2u * count - 1u - within_round);
}

// The cell that a flipbook adds at the particle's life fraction. `flipbook` is `LOOK_HEAD_FLIPBOOK` or
// `LOOK_TAIL_FLIPBOOK`.
fn flipbook_cell(particle: Particle, flipbook: u32) -> u32 {
    let segments = particle.look + arena[particle.look + flipbook];
    let end = particle.look + arena[particle.look + flipbook + 1u];
    var start = 0.0;
    var cell = 0u;
    for (var segment = segments; segment < end; segment += FLIPBOOK_SEGMENT_WORDS) {
        let until = float_at(segment);
        cell = arena[segment + FLIPBOOK_LAST_CELL];
        if particle.fraction < until {
            let share = fract((particle.fraction - start) / (until - start) * float_at(segment + FLIPBOOK_PLAYS));
            let first = f32(arena[segment + FLIPBOOK_FIRST_CELL]);
            let last = f32(cell);
            let forwards = first + (last - first + 1.0) * share;
            let backwards = first + 1.0 + (last - first - 1.0) * share;
            return u32(min(select(forwards, backwards, last < first), max(first, last)));
        }
        start = until;
    }
    return cell;
}

// The cell that a particle will show next, and the share of the present one's time that has passed.
struct NextCell {
    cell: u32,
    blend: f32,
}

// A flipbook that has segments sets the pace, and otherwise the run of cells does.
fn next_cell(particle: Particle, first: u32, flipbook: u32) -> NextCell {
    let segments = particle.look + arena[particle.look + flipbook];
    let end = particle.look + arena[particle.look + flipbook + 1u];
    let seconds = float_at(particle.look + LOOK_CELL_SECONDS);
    if segments == end && look_has(particle.look, HAS_CELL_RUN) {
        let blend = select(0.0, fract(particle.age / seconds + CELL_SLACK), seconds > 0.0);
        return NextCell(run_cell(particle, first + min(1u, ~first)), blend);
    }

    // This is the particle as it will be in the middle of its next cell.
    var later = particle;
    var blend = 0.0;
    var start = 0.0;
    for (var segment = segments; segment < end; segment += FLIPBOOK_SEGMENT_WORDS) {
        let until = float_at(segment);
        if particle.fraction < until {
            let cell_count = abs(f32(arena[segment + FLIPBOOK_LAST_CELL]) - f32(arena[segment + FLIPBOOK_FIRST_CELL])) + 1.0;
            let cell_time = (until - start) / (cell_count * float_at(segment + FLIPBOOK_PLAYS));
            let cells_passed = (particle.fraction - start) / cell_time;
            later.fraction = start + (floor(cells_passed) + 1.5) * cell_time;
            blend = fract(cells_passed);
            break;
        }
        start = until;
    }
    return NextCell(run_cell(particle, first) + flipbook_cell(later, flipbook), blend);
}
