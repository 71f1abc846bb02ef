// Places and colours one part of a model for each particle, as `Models::commit_particles` does.

const JOB_WORDS = 32u;
const COPY_WORDS = 28u;

fn uploaded_words(at: u32) -> vec4u {
    return vec4u(upload[at], upload[at + 1u], upload[at + 2u], upload[at + 3u]);
}

fn uploaded_numbers(at: u32) -> vec4f {
    return bitcast<vec4f>(uploaded_words(at));
}

// The job's part as it is for a white particle with unit axes at the eye.
fn plain_copy(job: Job) -> ParticleCopy {
    let at = frame.jobs * JOB_WORDS + job.part * COPY_WORDS;
    let names = uploaded_words(at + 12u);
    var copy: ParticleCopy;
    copy.color = uploaded_numbers(at);
    copy.emissive = uploaded_numbers(at + 4u);
    copy.finish = uploaded_numbers(at + 8u).zw;
    copy.joints = names.x;
    copy.layer = job.layer;
    copy.flags = names.z;
    copy.transform = mat3x4f(uploaded_numbers(at + 16u), uploaded_numbers(at + 20u), uploaded_numbers(at + 24u));
    return copy;
}

@compute @workgroup_size(TILE)
fn expand_meshes(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    let sorted = sorted_particle(workgroup_number(workgroup), thread, SHAPE_MESH);
    if sorted.slot == NONE {
        return;
    }
    let job = jobs[sorted.job];
    let particle = particle_in(job, sorted.slot);
    let values = evaluate(particle, INNER_TURN);
    let shown = show(job, particle, values);

    var copy = plain_copy(job);
    copy.color *= vec4f(shown.color.rgb, 1.0);
    copy.opacity = shown.color.a;
    if look_has(job.look, HAS_OUTLINE) {
        let cell = shown.cell + flipbook_cell(particle, LOOK_HEAD_FLIPBOOK);
        copy.scroll = cell_rectangle(job.look, values.window, cell).xy;
    }

    // The part's node goes first, then the particle's axes, and then its centre.
    var transform = general_axes(job, particle, values) * transpose(copy.transform);
    transform[3] += shown.centre;
    copy.transform = transpose(transform);
    copies[job.first.copies + sorted.place] = copy;
}
