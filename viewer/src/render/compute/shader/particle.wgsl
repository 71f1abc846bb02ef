// A particle's clocks and tracks at the frame's moment, as the codec's `sample.rs` has them, and whether it shows.

// The codec has these two.
const SUBTICKS = 16u;
const EXTRAPOLATION_TICKS_MAX = 3.0;

// These are places in the words that `particle_words.rs` writes.
const PARTICLE_INDEX = 0u;
const PARTICLE_BORN = 1u;
const PARTICLE_TIMING = 2u;
const PARTICLE_SPAN = 3u;
const PARTICLE_ATTRIBUTES = 5u;
// These two count back from the particle's segments.
const GROUP_BEFORE_SEGMENTS = 2u;
const STRIP_BEFORE_SEGMENTS = 1u;
// A group's segments follow its span.
const SPAN_WORDS = 2u;
const SEGMENT_WORDS = 4u;
const LAUNCH_AXES = 3u;
const LAUNCH_WORDS = 7u;

struct Particle {
    // These four are places in the arena.
    look: u32,
    attributes: u32,
    segments: u32,
    group_segments: u32,
    index: u32,
    // Whether it is alive at the replica's tick. If not, its slot is free.
    is_live: bool,
    // Whether its life is over by the frame's moment.
    has_ended: bool,
    // Its age in seconds.
    age: f32,
    // The fraction of its life that has passed, without any lingering.
    fraction: f32,
    // The seconds for which it has lingered.
    after_life: f32,
    // How far it is through its own segments, and through its group's.
    own_progress: f32,
    group_progress: f32,
}

// How far through some segments the moment is. `start_word` holds the tick at which they start, and the next their span.
fn segment_progress(start_word: u32, tick: u32, ticks: f32) -> f32 {
    let span = f32(arena[start_word + 1u]);
    let elapsed = f32(tick - arena[start_word]) + ticks;
    return min(elapsed, span + EXTRAPOLATION_TICKS_MAX) / max(span, 1.0);
}

// The word at which the record of a slot or of a group starts, in a job's table of those.
fn record_in(job: Job, table: u32, index: u32, record_words: u32) -> u32 {
    if job.is_shared == 0u {
        return table + index * record_words;
    }
    // It is the last in its history that is no later than the job's tick. `strand_words.rs` shows the layout.
    let history = table + arena[table + index];
    let stride = 1u + record_words;
    var low = 0u;
    var high = (arena[table + index + 1u] - arena[table + index]) / stride;
    while low + 1u < high {
        let middle = (low + high) / 2u;
        if arena[history + middle * stride] <= frame.tick + job.tick_offset {
            low = middle;
        } else {
            high = middle;
        }
    }
    return history + low * stride + 1u;
}

// A job as it places one slot's particle, which keeps the pose of its birth if a moving play has left it behind.
fn launched(job: Job, slot: u32) -> Job {
    var placed = job;
    if job.launches != NONE {
        let launch = job.launches + slot * LAUNCH_WORDS;
        placed.base += four_floats_at(launch).xyz;
        placed.axes = four_floats_at(launch + LAUNCH_AXES);
    }
    return placed;
}

fn particle_in(job: Job, slot: u32) -> Particle {
    let tick = frame.tick + job.tick_offset;
    let record = record_in(job, job.particles, slot, arena[job.look + LOOK_PARTICLE_WORDS]);
    var particle: Particle;
    particle.look = job.look;
    particle.attributes = record + PARTICLE_ATTRIBUTES;
    particle.segments = record + arena[job.look + LOOK_SEGMENTS];
    particle.index = arena[record + PARTICLE_INDEX];

    // Lives and ages are in subticks.
    let life = arena[record + PARTICLE_TIMING] / SUBTICKS;
    let ticks_lived = tick - arena[record + PARTICLE_BORN];
    let age_at_tick = ticks_lived * SUBTICKS + arena[record + PARTICLE_TIMING] % SUBTICKS;
    // The first test holds for a slot that has been free for so long that its age has wrapped.
    particle.is_live = ticks_lived < life && age_at_tick < life;

    // Before its birth, a particle waits where it is born.
    let ticks = max(max(frame.ticks - job.lead_ticks, -1.0), f32(age_at_tick) / -f32(SUBTICKS));
    let age = f32(age_at_tick) + ticks * f32(SUBTICKS);
    let counted_life = f32(max(life - min(life, arena[job.look + LOOK_LINGER]), 1u));
    let subticks_per_second = f32(SUBTICKS) * frame.tick_rate;
    particle.has_ended = age >= f32(life);
    particle.age = age / subticks_per_second;
    particle.fraction = age / counted_life;
    particle.after_life = (age - counted_life) / subticks_per_second;

    particle.own_progress = segment_progress(record + PARTICLE_SPAN, tick, ticks);
    let group_words = arena[job.look + LOOK_GROUP_WORDS];
    if group_words > 0u && particle.is_live {
        let group = record_in(job, job.groups, arena[particle.segments - GROUP_BEFORE_SEGMENTS], group_words);
        particle.group_segments = group + SPAN_WORDS;
        particle.group_progress = segment_progress(group, tick, ticks);
    }
    return particle;
}

// The value of one of a particle's own tracks or, past those, of its group's.
fn track_value(particle: Particle, track: u32) -> f32 {
    let own_tracks = arena[particle.look + LOOK_OWN_TRACKS];
    var segment_start = particle.segments + SEGMENT_WORDS * track;
    var progress = particle.own_progress;
    if track >= own_tracks {
        segment_start = particle.group_segments + SEGMENT_WORDS * (track - own_tracks);
        progress = particle.group_progress;
    }
    // This follows the codec's `Segment::at`. Outside 0 to 1, a segment goes on along its tangent.
    let segment = four_floats_at(segment_start);
    let start = segment.x;
    let delta = segment.y;
    let bow = segment.z;
    let skew = segment.w;
    let inside = saturate(progress);
    let bulge = 4.0 * bow + 10.0 * skew * (1.0 - 2.0 * inside);
    let weight = inside * (1.0 - inside) - abs(progress - inside);
    return (start + (delta * progress + bulge * weight)) * float_at(particle.look + LOOK_STEPS + track);
}

// The rest is as `scene/particles/visible.rs` has it, which explains these numbers.

const GOLDEN_STEP = 0x9e3779b9u;
const TWINKLE_ENTRIES = 128u;
const TWINKLE_CHANGES_MAX = 255.0;

// A number from 0 to 1 for each birth, which thinning keeps if it is less than the kept fraction.
fn thinning_rank(index: u32) -> f32 {
    return f32((index * GOLDEN_STEP) >> 8u) / 16777216.0;
}

// The particle's number in the twinkle table, from 0 to 1.
fn twinkle_level(particle: Particle) -> f32 {
    let phase = u32(float_at(particle.attributes + arena[particle.look + LOOK_TWINKLE_PHASE]));
    let changes = u32(clamp(float_at(particle.look + LOOK_TWINKLE_SPEED) * particle.age, 0.0, TWINKLE_CHANGES_MAX));
    let entry = (changes + phase) % TWINKLE_ENTRIES;
    let shuffled = (entry * (22u * entry + 53u) + 17u) % TWINKLE_ENTRIES;
    return (f32(shuffled) + 0.5) / f32(TWINKLE_ENTRIES);
}

fn is_visible(job: Job, particle: Particle) -> bool {
    if particle.has_ended || thinning_rank(particle.index) >= job.kept_fraction {
        return false;
    }
    if !look_has(job.look, HAS_TWINKLE) {
        return true;
    }
    return twinkle_level(particle) <= float_at(job.look + LOOK_TWINKLE_SHOW_FRACTION);
}

// What multiplies its half-extents. A hidden particle keeps its place in the order, and has no size.
fn size_factor(job: Job, particle: Particle) -> f32 {
    if !is_visible(job, particle) {
        return 0.0;
    }
    let least = float_at(job.look + LOOK_TWINKLE_MIN);
    let most = float_at(job.look + LOOK_TWINKLE_MAX);
    if least == most {
        return job.size_scale;
    }
    return job.size_scale * mix(least, most, twinkle_level(particle));
}

// The number of a particle's strip, or `HIDDEN`. Only a look of strips has the word that it reads.
fn strip_of(job: Job, particle: Particle) -> u32 {
    return select(HIDDEN, arena[particle.segments - STRIP_BEFORE_SEGMENTS], is_visible(job, particle));
}
