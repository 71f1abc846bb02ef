// Places and colours one part of a model for each particle, as `models/particles.rs` does on the lane path.

// These are the sizes of a `Job` and of a `ParticleInstance` in the upload, and places in the second.
const JOB_WORDS = 36u;
const INSTANCE_WORDS = 28u;
const INSTANCE_EMISSIVE = 4u;
const INSTANCE_SCROLL = 8u;
const INSTANCE_JOINTS = 12u;
const INSTANCE_TO_X = 16u;
const INSTANCE_TO_Y = 20u;
const INSTANCE_TO_Z = 24u;

fn uploaded_words(start: u32) -> vec4u {
    return vec4u(upload[start], upload[start + 1u], upload[start + 2u], upload[start + 3u]);
}

fn uploaded_floats(start: u32) -> vec4f {
    return bitcast<vec4f>(uploaded_words(start));
}

fn part_start(job: Job) -> u32 {
    return frame.jobs * JOB_WORDS + job.part * INSTANCE_WORDS;
}

// The job's part as it is for a white particle with unit axes at the eye.
fn white_instance(job: Job) -> ParticleInstance {
    let start = part_start(job);
    let joints_layer_flags = uploaded_words(start + INSTANCE_JOINTS);
    var instance: ParticleInstance;
    instance.color = uploaded_floats(start);
    instance.emissive = uploaded_floats(start + INSTANCE_EMISSIVE);
    instance.diffuse_cutoff = uploaded_floats(start + INSTANCE_SCROLL).zw;
    instance.joints = joints_layer_flags.x;
    instance.flags = joints_layer_flags.z;
    instance.transform = mat3x4f(
        uploaded_floats(start + INSTANCE_TO_X),
        uploaded_floats(start + INSTANCE_TO_Y),
        uploaded_floats(start + INSTANCE_TO_Z),
    );
    return instance;
}

// Whether a particle shows the job's part now. In the upload, a part's scroll holds its mesh's number and their count.
fn shows_part(job: Job, particle: Particle) -> bool {
    let rate = float_at(job.look + LOOK_MESH_RATE);
    let mesh = vec2u(uploaded_floats(part_start(job) + INSTANCE_SCROLL).xy);
    return rate == 0.0 || to_whole(particle.age * rate + CELL_SLACK) % mesh.y == mesh.x;
}

@compute @workgroup_size(TILE)
fn expand_meshes(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    let sorted = sorted_particle(workgroup_number(workgroup), thread, SHAPE_MESH);
    if sorted.slot == NONE {
        return;
    }
    let job = launched(jobs[sorted.job], sorted.slot);
    let particle = particle_in(job, sorted.slot);
    let values = evaluate(particle, INNER_TURN);
    let visible = visible_particle(job, particle, values);

    write_inputs(job, particle, sorted.place, values.cell, values.window);
    var instance = white_instance(job);
    instance.layer = layer_or_inputs(job, sorted.place);
    instance.color *= vec4f(visible.color.rgb, 1.0);
    instance.opacity = visible.color.a;
    if look_has(job.look, HAS_OUTLINE) {
        let cell = visible.cell + flipbook_cell(particle, LOOK_HEAD_FLIPBOOK);
        instance.scroll = cell_rectangle(job.look, values.window, cell).xy;
    }

    // The part's node goes first, then the particle's axes, and then its centre.
    let axes = general_axes(job, particle, values) * f32(shows_part(job, particle));
    var transform = axes * transpose(instance.transform);
    transform[3] += visible.centre;
    instance.transform = transpose(transform);
    instances[job.first.instances + sorted.place] = instance;
}
