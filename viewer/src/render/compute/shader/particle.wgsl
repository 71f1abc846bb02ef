// A particle's clocks and tracks at the frame's moment, as the codec's `sample.rs` has them, and whether it shows.

const SUBTICKS = 16u;
const EXTRAPOLATION_TICKS_MAX = 3.0;

// Places in the words that `particle_words.rs` writes.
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

struct Particle {
    // These four are places in the arena.
    look: u32,
    attributes: u32,
    segments: u32,
    group_segments: u32,
    index: u32,
    // At the state's tick. If not, its slot is free.
    is_live: bool,
    // By the frame's moment.
    has_ended: bool,
    // Its three clocks.
    age: f32,
    fraction: f32,
    after_life: f32,
    // How far it is through its own segments, and through its group's.
    own_u: f32,
    group_u: f32,
}

// `at` is the place of the tick at which the segments start, which their span follows.
fn along_segment(at: u32, ticks: f32) -> f32 {
    let span = f32(arena[at + 1u]);
    return min(f32(frame.tick - arena[at]) + ticks, span + EXTRAPOLATION_TICKS_MAX) / max(span, 1.0);
}

fn particle_in(job: Job, slot: u32) -> Particle {
    let at = job.particles + slot * arena[job.look + LOOK_PARTICLE_WORDS];
    var particle: Particle;
    particle.look = job.look;
    particle.attributes = at + PARTICLE_ATTRIBUTES;
    particle.segments = at + arena[job.look + LOOK_SEGMENTS];
    particle.index = arena[at + PARTICLE_INDEX];

    // Lives and ages are in subticks.
    let life = arena[at + PARTICLE_TIMING] / SUBTICKS;
    let ticks_lived = frame.tick - arena[at + PARTICLE_BORN];
    let age_at_tick = ticks_lived * SUBTICKS + arena[at + PARTICLE_TIMING] % SUBTICKS;
    // The first test holds for a slot that has been free for so long that its age has wrapped.
    particle.is_live = ticks_lived < life && age_at_tick < life;

    // Before its birth, a particle waits where it is born.
    let ticks = max(frame.ticks, f32(age_at_tick) / -f32(SUBTICKS));
    let age = f32(age_at_tick) + ticks * f32(SUBTICKS);
    let counted_life = f32(max(life - min(life, arena[job.look + LOOK_LINGER]), 1u));
    let subticks_per_second = f32(SUBTICKS) * frame.tick_rate;
    particle.has_ended = age >= f32(life);
    particle.age = age / subticks_per_second;
    particle.fraction = age / counted_life;
    particle.after_life = (age - counted_life) / subticks_per_second;

    particle.own_u = along_segment(at + PARTICLE_SPAN, ticks);
    let group_words = arena[job.look + LOOK_GROUP_WORDS];
    if group_words > 0u && particle.is_live {
        let group = job.groups + arena[particle.segments - GROUP_BEFORE_SEGMENTS] * group_words;
        particle.group_segments = group + SPAN_WORDS;
        particle.group_u = along_segment(group, ticks);
    }
    return particle;
}

// One of its own tracks or, past those, of its group's.
fn track_value(particle: Particle, track: u32) -> f32 {
    let own_tracks = arena[particle.look + LOOK_OWN_TRACKS];
    var at = particle.segments + SEGMENT_WORDS * track;
    var u = particle.own_u;
    if track >= own_tracks {
        at = particle.group_segments + SEGMENT_WORDS * (track - own_tracks);
        u = particle.group_u;
    }
    // Start, delta, bow and skew, as in the codec's `Segment::at`.
    let segment = four_numbers(at);
    let inside = saturate(u);
    let bulge = 4.0 * segment.z + 10.0 * segment.w * (1.0 - 2.0 * inside);
    let weight = inside * (1.0 - inside) - abs(u - inside);
    return (segment.x + (segment.y * u + bulge * weight)) * number(particle.look + LOOK_STEPS + track);
}

// The rest is as `shown.rs` has it.

fn thinning_rank(index: u32) -> f32 {
    return f32((index * 0x9e3779b9u) >> 8u) / 16777216.0;
}

// The particle's number in the twinkle table, from 0 to 1.
fn twinkle_number(particle: Particle) -> f32 {
    let phase = u32(number(particle.attributes + arena[particle.look + LOOK_TWINKLE_PHASE]));
    let changes = u32(clamp(number(particle.look + LOOK_TWINKLE_SPEED) * particle.age, 0.0, 255.0));
    let entry = (changes + phase) % 128u;
    return (f32((entry * (22u * entry + 53u) + 17u) % 128u) + 0.5) / 128.0;
}

fn is_shown(job: Job, particle: Particle) -> bool {
    if particle.has_ended || thinning_rank(particle.index) >= job.kept {
        return false;
    }
    if !look_has(job.look, HAS_TWINKLE) {
        return true;
    }
    return twinkle_number(particle) <= number(job.look + LOOK_TWINKLE_SHOW_FRACTION);
}

// What multiplies its half-extents. A hidden particle keeps its place in the order, and has no size.
fn size_factor(job: Job, particle: Particle) -> f32 {
    if !is_shown(job, particle) {
        return 0.0;
    }
    let least = number(job.look + LOOK_TWINKLE_MIN);
    let most = number(job.look + LOOK_TWINKLE_MAX);
    if least == most {
        return job.size_scale;
    }
    return job.size_scale * mix(least, most, twinkle_number(particle));
}

// Only for a look of strips.
fn strip_of(job: Job, particle: Particle) -> u32 {
    return select(HIDDEN, arena[particle.segments - STRIP_BEFORE_SEGMENTS], is_shown(job, particle));
}
