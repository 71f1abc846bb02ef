// Makes vertices and quads of `heads`, one row of vertices a thread, as `scene/particles/outlines.rs` does.
// `row_shape.rs` says what each kind's rows are.

// A row and what it is made of.
struct Row {
    // The word of the arena at which its look starts.
    look: u32,
    // The index of its particle in `heads`.
    head: u32,
    // The index of its first vertex in `vertices`.
    vertex: u32,
}

// Where a point is in its strip.
struct Strip {
    // The indices in `heads` of the strip's two ends.
    oldest: u32,
    newest: u32,
    // The point's place, from 0 at the oldest to 1 at the newest.
    along: f32,
}

// Writes one vertex of a row, at an offset from its particle's centre. `uv` is within the rectangle `cell`.
fn write_vertex(row: Row, side: u32, offset: vec3f, cell: vec4f, uv: vec2f, color: vec4f) {
    let position = heads[row.head].centre + offset;
    let in_texture = cell.xy + cell.zw * uv;
    vertices[row.vertex + side] = OutlineVertex(position, pack2x16unorm(color.rg), in_texture, pack2x16unorm(color.ba));
}

// Writes a row of a free quad. Row 0 is the top, and row 1 the bottom.
fn write_quad_row(row: Row, index: u32) {
    for (var side = 0u; side < 2u; side++) {
        // The look gives the corners clockwise from the top left.
        let corner = select(side, 3u - side, index == 1u);
        let local = vec3f(outline_length(row.look, 2u * corner), outline_length(row.look, 2u * corner + 1u), 0.0);
        let uv = vec2f(f32(side), f32(index));
        write_vertex(row, side, heads[row.head].axes * local, heads[row.head].cell, uv, heads[row.head].shades[corner]);
    }
}

// A ring's alpha, `angle` from an end that fades over `fade`.
fn fade_ramp(angle: f32, fade: f32) -> f32 {
    if fade > 0.0 {
        return min(angle / fade, 1.0);
    }
    return 1.0;
}

// Writes a ring's vertices on its three circles. `along` is from 0 at the ring's start to 1 at its end.
fn write_spoke(row: Row, along: f32) {
    let arc = heads[row.head].arc;
    let sweep = abs(arc.y - arc.x);
    let fade_in = fade_ramp(along * sweep, outline_length(row.look, 0u));
    let fade_out = fade_ramp((1.0 - along) * sweep, outline_length(row.look, 1u));
    let heading = sin_cos(arc.x + (arc.y - arc.x) * along);
    for (var index = 0u; index < 3u; index++) {
        let circle = heads[row.head].circles[index];
        let local = vec3f(-heading.sine * circle.x, heading.cosine * circle.x, circle.y);
        let color = heads[row.head].shades[index] * vec4f(1.0, 1.0, 1.0, fade_in * fade_out);
        let uv = vec2f(along, f32(index) / 2.0);
        write_vertex(row, index, heads[row.head].axes * local, heads[row.head].cell, uv, color);
    }
}

// The first head from `start` up to `end` whose strip is not below `strip`.
fn first_of_strip(start: u32, end: u32, strip: u32) -> u32 {
    var low = start;
    var high = end;
    while low < high {
        let middle = (low + high) / 2u;
        if heads[middle].strip < strip {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}

// The strip that a head is a part of. A hidden point is a strip of its own, which has no quads.
fn strip_around(job: Job, head: u32) -> Strip {
    let strip = heads[head].strip;
    if strip == HIDDEN {
        return Strip(head, head, 0.0);
    }
    let oldest = first_of_strip(job.first.heads, head, strip);
    let newest = first_of_strip(head + 1u, job.first.heads + job.live, strip + 1u) - 1u;
    return Strip(oldest, newest, f32(head - oldest) / f32(max(newest - oldest, 1u)));
}

fn write_ribbon_edge(row: Row, strip: Strip) {
    for (var side = 0u; side < 2u; side++) {
        let offset = heads[row.head].axes[0] * outline_length(row.look, side);
        let uv = vec2f(f32(side), strip.along);
        write_vertex(row, side, offset, heads[strip.oldest].cell, uv, heads[row.head].shades[side]);
    }
}

fn direction_between(start: u32, end: u32) -> vec3f {
    return normalize_or(heads[end].centre - heads[start].centre, vec3f(0.0));
}

fn write_track_edge(row: Row, strip: Strip) {
    let before = max(row.head, strip.oldest + 1u) - 1u;
    let after = min(row.head + 1u, strip.newest);
    let ahead = direction_between(before, row.head) + direction_between(row.head, after);

    // This goes from 0 at either end to 1 at the middle.
    let inward = 1.0 - abs(2.0 * strip.along - 1.0);
    let end_width = outline_length(row.look, select(2u, 0u, strip.along < 0.5));
    let half_width = mix(end_width, outline_length(row.look, 1u), inward) * length(heads[row.head].axes[0]);
    let across = normalize_or(cross(ahead, -frame.forward), vec3f(0.0)) * half_width;
    for (var side = 0u; side < 3u; side++) {
        let color = mix(heads[row.head].shades[side], heads[row.head].shades[3u + side], inward);
        let uv = vec2f(f32(side) / 2.0, strip.along);
        write_vertex(row, side, across * (f32(side) - 1.0), heads[strip.oldest].cell, uv, color);
    }
}

// Writes the quads from `first_quad` on, between a row and the one whose first vertex is `before`.
fn join_rows(job: Job, first_quad: u32, before: u32, row: Row) {
    for (var side = 0u; side + 1u < arena[job.look + LOOK_ROW_VERTICES]; side++) {
        write_joining_quad(job, first_quad + side, before + side, row.vertex + side);
    }
}

@compute @workgroup_size(TILE)
fn expand_rows(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    let in_frame = workgroup_number(workgroup) * TILE + thread;
    if in_frame >= frame.rows {
        return;
    }
    let job = jobs[job_holding(in_frame, true)];
    let kind = arena[job.look + LOOK_OUTLINE_KIND];
    let head_rows = arena[job.look + LOOK_HEAD_ROWS];
    let row_vertices = arena[job.look + LOOK_ROW_VERTICES];
    let in_job = in_frame - job.first.rows;
    let place = in_job / head_rows;
    let in_head = in_job % head_rows;
    let row = Row(job.look, job.first.heads + place, job.first.vertices + in_job * row_vertices);
    let first_quad = place * arena[job.look + LOOK_HEAD_QUADS];

    if job.order == ORDER_STRIPS {
        let strip = strip_around(job, row.head);
        if kind == KIND_RIBBON {
            write_ribbon_edge(row, strip);
        } else {
            write_track_edge(row, strip);
        }
        // The oldest point joins itself, so that its quads have no area.
        let before = select(row.vertex - row_vertices, row.vertex, row.head == strip.oldest);
        join_rows(job, first_quad, before, row);
        return;
    }

    if kind == KIND_RING {
        write_spoke(row, f32(in_head) / f32(head_rows - 1u));
    } else {
        write_quad_row(row, in_head);
    }
    if in_head > 0u {
        join_rows(job, first_quad + (in_head - 1u) * (row_vertices - 1u), row.vertex - row_vertices, row);
    }
}
