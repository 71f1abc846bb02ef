// Copies what blocks wrote into the arena, one patch a thread.
//
// The list has each patch's destination and start, then one more pair for the last one's end, and then the words.

@compute @workgroup_size(TILE)
fn apply_patches(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    let nth = workgroup_number(workgroup) * TILE + thread;
    if nth >= frame.patches {
        return;
    }
    let words = frame.patch_list + 2u * (frame.patches + 1u);
    let pair = frame.patch_list + 2u * nth;
    let destination = upload[pair];
    let start = upload[pair + 1u];
    let end = upload[pair + 3u];
    for (var at = start; at < end; at++) {
        arena[destination + at - start] = upload[words + at];
    }
}
