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

// The strip that a row is a part of.
struct Strip {
    // The indices in `heads` of the strip's two ends.
    oldest: u32,
    newest: u32,
    // The number of pieces between two particles.
    pieces: u32,
}

// Where one of a strip's points lies: `share` of the way from the head `older` to the head `newer`.
struct Span {
    older: u32,
    newer: u32,
    share: f32,
}

// Writes one vertex of a row. `uv` is within the rectangle `cell`.
fn write_vertex(row: Row, side: u32, position: vec3f, cell: vec4f, uv: vec2f, color: vec4f) {
    let start = VERTEX_VECTORS * (row.vertex + side);
    vertices[start] = vec4u(bitcast<vec3u>(position), 0u);
    vertices[start + 1u] = vec4u(bitcast<vec2u>(cell.xy + cell.zw * uv), pack2x16unorm(color.rg), pack2x16unorm(color.ba));
}

// The position of a point that is given in the axes of a row's particle.
fn placed(row: Row, local: vec3f) -> vec3f {
    return heads[row.head].centre + heads[row.head].axes * local;
}

// Writes a row of a free quad. Row 0 is the top, and row 1 the bottom.
fn write_quad_row(row: Row, index: u32) {
    for (var side = 0u; side < 2u; side++) {
        // The look gives the corners clockwise from the top left.
        let corner = select(side, 3u - side, index == 1u);
        let local = vec3f(outline_length(row.look, 2u * corner), outline_length(row.look, 2u * corner + 1u), 0.0);
        let uv = vec2f(f32(side), f32(index));
        write_vertex(row, side, placed(row, local), heads[row.head].cell, uv, heads[row.head].shades[corner]);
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
        write_vertex(row, index, placed(row, local), heads[row.head].cell, uv, color);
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
fn strip_around(job: Job, head: u32, pieces: u32) -> Strip {
    let strip = heads[head].strip;
    if strip == HIDDEN {
        return Strip(head, head, pieces);
    }
    let oldest = first_of_strip(job.first.heads, head, strip);
    let newest = first_of_strip(head + 1u, job.first.heads + job.live, strip + 1u) - 1u;
    return Strip(oldest, newest, pieces);
}

// The index of a strip's newest point. Its oldest is 0.
fn last_point(strip: Strip) -> u32 {
    return (strip.newest - strip.oldest) * strip.pieces;
}

fn span_of(strip: Strip, point: u32) -> Span {
    let older = strip.oldest + point / strip.pieces;
    return Span(older, min(older + 1u, strip.newest), f32(point % strip.pieces) / f32(strip.pieces));
}

// A point's position on the Catmull-Rom spline through the strip's particles.
fn point_centre(strip: Strip, point: u32) -> vec3f {
    let span = span_of(strip, point);
    let start = heads[span.older].centre;
    let end = heads[span.newer].centre;
    let step = end - start;
    // Past either end, the strip counts as going straight on.
    let step_before = select(start - heads[max(span.older, strip.oldest + 1u) - 1u].centre, step, span.older == strip.oldest);
    let step_after = select(heads[min(span.newer + 1u, strip.newest)].centre - end, step, span.newer == strip.newest);
    let rest = 1.0 - span.share;
    let bend = (step_before - step) * rest + (step - step_after) * span.share;
    return start + step * span.share + bend * (0.5 * span.share * rest);
}

fn shade_at(span: Span, index: u32) -> vec4f {
    return mix(heads[span.older].shades[index], heads[span.newer].shades[index], span.share);
}

// Writes the vertices across a ribbon or a track at one of its points.
fn write_edge(row: Row, strip: Strip, point: u32) {
    let span = span_of(strip, point);
    let centre = point_centre(strip, point);
    let x_axis = mix(heads[span.older].axes[0], heads[span.newer].axes[0], span.share);
    let cell = heads[strip.oldest].cell;
    // This goes from 0 at the oldest point to 1 at the newest.
    let along = f32(point) / f32(max(last_point(strip), 1u));
    let v = select(along, f32(point) / f32(strip.pieces), look_has(row.look, IS_TILED));
    if arena[row.look + LOOK_OUTLINE_KIND] == KIND_RIBBON {
        for (var side = 0u; side < 2u; side++) {
            let position = centre + x_axis * outline_length(row.look, side);
            write_vertex(row, side, position, cell, vec2f(f32(side), v), shade_at(span, side));
        }
        return;
    }

    let from_before = normalize_or(centre - point_centre(strip, max(point, 1u) - 1u), vec3f(0.0));
    let to_after = normalize_or(point_centre(strip, min(point + 1u, last_point(strip))) - centre, vec3f(0.0));
    // This goes from 0 at either end to 1 at the middle.
    let inward = 1.0 - abs(2.0 * along - 1.0);
    let end_width = outline_length(row.look, select(2u, 0u, along < 0.5));
    let half_width = mix(end_width, outline_length(row.look, 1u), inward) * length(x_axis);
    let across = normalize_or(cross(from_before + to_after, -frame.forward), vec3f(0.0)) * half_width;
    for (var side = 0u; side < 3u; side++) {
        let color = mix(shade_at(span, side), shade_at(span, 3u + side), inward);
        write_vertex(row, side, centre + across * (f32(side) - 1.0), cell, vec2f(f32(side) / 2.0, v), color);
    }
}

// Writes the quads from `first_quad` on, between a row and `before`.
fn join_rows(job: Job, first_quad: u32, before: Row, row: Row) {
    let places = vec2u(before.head, row.head) - job.first.heads;
    for (var side = 0u; side + 1u < arena[job.look + LOOK_ROW_VERTICES]; side++) {
        write_joining_quad(job, first_quad + side, vec2u(before.vertex, row.vertex) + side, places);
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
    let row = Row(job.look, job.first.heads + place, first_outline_vertex(job) + in_job * row_vertices);
    let first_quad = place * arena[job.look + LOOK_HEAD_QUADS];

    var before = Row(job.look, row.head, row.vertex - row_vertices);
    if job.order == ORDER_STRIPS {
        let strip = strip_around(job, row.head, head_rows);
        // A particle's rows lead up to it from the one before. Those of the oldest all lie at itself, and have no area.
        let point = max((row.head - strip.oldest) * head_rows + in_head + 1u, head_rows) - head_rows;
        write_edge(row, strip, point);
        if point == 0u {
            before = row;
        } else if in_head == 0u {
            before.head -= 1u;
        }
        join_rows(job, first_quad + in_head * (row_vertices - 1u), before, row);
        if in_head == 0u && look_has(job.look, HAS_GRAPH) {
            write_input_cells(job, place, heads[strip.oldest].cell, heads[strip.oldest].cell);
        }
        return;
    }

    if kind == KIND_RING {
        write_spoke(row, f32(in_head) / f32(head_rows - 1u));
    } else {
        write_quad_row(row, in_head);
    }
    if in_head > 0u {
        join_rows(job, first_quad + (in_head - 1u) * (row_vertices - 1u), before, row);
    }
}
