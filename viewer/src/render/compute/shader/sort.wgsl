// Orders each job's particles.
//
// How it works: a job's slots are cut into tiles, one for each workgroup. `sort_tiles` orders each tile by counting. A
// particle's place in its whole job is then its place in its own tile plus, found by bisection, how many in each other
// tile come before it. No two live particles have equal keys, so no two get the same place.

// `scene/particles/visible.rs` has these, and says why.
const DEPTH_STEPS_PER_METRE = 256.0;
const DEPTH_STEPS_MAX = 1e9;
const DEPTH_KEY_BIAS = 0x40000000;

// A slot's key, as `SortKey` in `visible.rs` has it. A free slot's is greater than any other.
fn sort_key(job: Job, slot: u32) -> vec2u {
    if slot >= job.slots {
        return vec2u(NONE);
    }
    let particle = particle_in(job, slot);
    if !particle.is_live {
        return vec2u(NONE);
    }
    let oldest_first = particle.index - job.next_index;
    if job.order == ORDER_OLDEST_FIRST {
        return vec2u(0u, oldest_first);
    }
    if job.order == ORDER_NEWEST_FIRST {
        return vec2u(0u, ~oldest_first);
    }
    if job.order == ORDER_STRIPS {
        return vec2u(strip_of(job, particle), oldest_first);
    }
    let placed = launched(job, slot);
    let centre = placed.base + to_world_axes(placed, quantities(particle, POSITION).xyz);
    let depth = dot(centre, frame.forward);
    let steps = i32(clamp(floor(depth * DEPTH_STEPS_PER_METRE), -DEPTH_STEPS_MAX, DEPTH_STEPS_MAX));
    return vec2u(u32(DEPTH_KEY_BIAS - steps), oldest_first);
}

fn precedes(first: vec2u, second: vec2u) -> bool {
    return first.x < second.x || (first.x == second.x && first.y < second.y);
}

fn key_at(entry: u32) -> vec2u {
    return vec2u(entries[entry].major, entries[entry].minor);
}

// The keys of one tile's slots, which each of its threads compares its own with.
var<workgroup> keys: array<vec2u, TILE>;

@compute @workgroup_size(TILE)
fn sort_tiles(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    let tile = workgroup_number(workgroup);
    if tile >= frame.tiles {
        return;
    }
    let job = jobs[job_holding(tile, false)];
    let first_slot = (tile - job.first.tiles) * TILE;
    let key = sort_key(job, first_slot + thread);
    keys[thread] = key;
    workgroupBarrier();

    // The spare threads of a small source leave here, so its cost follows its size.
    let count = min(TILE, job.slots - first_slot);
    if thread >= count {
        return;
    }
    // Free slots all have one key, so among equals the lower thread goes first.
    var place = 0u;
    for (var other = 0u; other < count; other++) {
        let theirs = keys[other];
        place += u32(precedes(theirs, key) || (other < thread && all(theirs == key)));
    }
    entries[job.first.entries + first_slot + place] = Entry(key.x, key.y, first_slot + thread);
}

// The particle that one thread of a pass over the tiles is to expand.
struct Sorted {
    // Its index in `jobs`.
    job: u32,
    // Its slot, or `NONE` if the thread has no particle.
    slot: u32,
    // Its place in its job's drawing order.
    place: u32,
}

// Finds a thread's particle, and its place among all its job's tiles. A pass takes only the jobs of one shape.
fn sorted_particle(tile: u32, thread: u32, shape: u32) -> Sorted {
    let idle = Sorted(0u, NONE, 0u);
    if tile >= frame.tiles {
        return idle;
    }
    let job = job_holding(tile, false);
    let slots = jobs[job].slots;
    let own_tile = (tile - jobs[job].first.tiles) * TILE;
    if jobs[job].shape != shape || own_tile + thread >= slots {
        return idle;
    }
    let first_entry = jobs[job].first.entries;
    let entry = first_entry + own_tile + thread;
    let key = key_at(entry);
    if key.x == NONE {
        return idle;
    }

    var place = thread;
    for (var other_tile = 0u; other_tile < slots; other_tile += TILE) {
        // The search of its own tile is left empty, since its place in that is its thread's number.
        var low = other_tile;
        var high = select(min(other_tile + TILE, slots), other_tile, other_tile == own_tile);
        while low < high {
            let middle = (low + high) / 2u;
            if precedes(key_at(first_entry + middle), key) {
                low = middle + 1u;
            } else {
                high = middle;
            }
        }
        place += low - other_tile;
    }
    // No particle may write past what its job has taken.
    return Sorted(job, select(NONE, entries[entry].slot, place < jobs[job].live), place);
}
