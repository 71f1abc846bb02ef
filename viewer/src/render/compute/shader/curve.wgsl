// Functions of a particle's age, as the codec's `curve.rs` has them.

// Places in a curve's words.
const CURVE_CLOCK = 0u;
const CURVE_KEY_COUNT = 1u;
const CURVE_IS_SQUARED = 2u;
const CURVE_BEFORE = 3u;
const CURVE_AFTER = 4u;
const CURVE_KEYS = 5u;
// Its time, its value, and the slopes at the two ends of the way to the next.
const KEY_WORDS = 4u;
// Its end, its first and last cells, and how many times it plays.
const FLIPBOOK_SEGMENT_WORDS = 4u;

const CELL_SLACK = 1e-3;
// The greatest `f32` that a `u32` holds.
const WHOLE_MAX = 4294967040.0;

// From 0 up to `period`. A GPU's division may round across a whole number, which the last two steps undo.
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
    if count == 0u {
        return select(time, time * time, arena[curve + CURVE_IS_SQUARED] != 0u);
    }

    let keys = curve + CURVE_KEYS;
    let last_key = keys + KEY_WORDS * (count - 1u);
    time = time_within(curve, time, number(keys), number(last_key));
    if time < number(keys) {
        return number(keys + 1u);
    }
    if time >= number(last_key) {
        return number(last_key + 1u);
    }

    // Key `low` is at or before the time, and key `high` is after it.
    var low = 0u;
    var high = count - 1u;
    while low + 1u < high {
        let middle = (low + high) / 2u;
        if number(keys + KEY_WORDS * middle) <= time {
            low = middle;
        } else {
            high = middle;
        }
    }
    let left = four_numbers(keys + KEY_WORDS * low);
    let right = four_numbers(keys + KEY_WORDS * high);
    let t = (time - left.x) / (right.x - left.x);
    let eased = (((left.z + left.w - 2.0) * t + (3.0 - 2.0 * left.z - left.w)) * t + left.z) * t;
    return left.y + (right.y - left.y) * eased;
}

fn whole(value: f32) -> u32 {
    return u32(clamp(value, 0.0, WHOLE_MAX));
}

// The cell that the look's run shows, for a particle whose first is `first`.
fn run_cell(particle: Particle, first: u32) -> u32 {
    if !look_has(particle.look, HAS_CELL_RUN) {
        return first;
    }
    let seconds = number(particle.look + LOOK_CELL_SECONDS);
    var cell = first;
    if seconds > 0.0 {
        // The sum saturates.
        cell += min(whole(particle.age / seconds + CELL_SLACK), ~first);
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
    let within_round = cell % (2u * count);
    return min(within_round, 2u * count - 1u - within_round);
}

// `flipbook` is `LOOK_HEAD_FLIPBOOK` or `LOOK_TAIL_FLIPBOOK`.
fn flipbook_cell(particle: Particle, flipbook: u32) -> u32 {
    let segments = particle.look + arena[particle.look + flipbook];
    let end = particle.look + arena[particle.look + flipbook + 1u];
    var start = 0.0;
    var cell = 0u;
    for (var at = segments; at < end; at += FLIPBOOK_SEGMENT_WORDS) {
        let until = number(at);
        cell = arena[at + 2u];
        if particle.fraction < until {
            let t = fract((particle.fraction - start) / (until - start) * number(at + 3u));
            let first = f32(arena[at + 1u]);
            let last = f32(cell);
            let forwards = first + (last - first + 1.0) * t;
            let backwards = first + 1.0 + (last - first - 1.0) * t;
            return u32(min(select(forwards, backwards, last < first), max(first, last)));
        }
        start = until;
    }
    return cell;
}
