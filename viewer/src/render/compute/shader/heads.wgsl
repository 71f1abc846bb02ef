// Evaluates each particle that has an outline, once, into `heads` in drawing order.

// Completes the head of a ring with its three circles and its arc.
fn write_ring(head: u32, particle: Particle) {
    let circles = quantities(particle, RING_CIRCLES);
    let arc = quantities(particle, RING_ARC);
    let outer = circles.xy;
    let inner = circles.zw;
    heads[head].circles[0] = outer;
    heads[head].circles[1] = inner + (outer - inner) * arc.x;
    heads[head].circles[2] = inner;
    heads[head].arc = arc.yz;
}

@compute @workgroup_size(TILE)
fn evaluate_heads(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    let sorted = sorted_particle(workgroup_number(workgroup), thread, SHAPE_OUTLINE);
    if sorted.slot == NONE {
        return;
    }
    let job = launched(jobs[sorted.job], sorted.slot);
    let particle = particle_in(job, sorted.slot);
    let values = evaluate(particle, INNER_TURN);
    let visible = visible_particle(job, particle, values);
    let axes = general_axes(job, particle, values);
    write_inputs(job, particle, sorted.place, values.cell, values.window);
    if look_has(job.look, HAS_TAIL) {
        write_tail(job, particle, sorted.place, visible, axes[0]);
    }

    let head = job.first.heads + sorted.place;
    let cell = visible.cell + flipbook_cell(particle, LOOK_HEAD_FLIPBOOK);
    heads[head].centre = visible.centre;
    heads[head].axes = axes;
    heads[head].cell = cell_rectangle(job.look, values.window, cell);
    for (var index = 0u; index < SHADE_COUNT; index++) {
        heads[head].shades[index] = visible.color * saturate(quantities(particle, SHADES + index));
    }
    if job.order == ORDER_STRIPS {
        heads[head].strip = strip_of(job, particle);
    } else if arena[job.look + LOOK_OUTLINE_KIND] == KIND_RING {
        write_ring(head, particle);
    }
}
