// Copies what blocks wrote into the arena, one patch a thread.
//
// The list has a header of two words for each patch, then one more for the last one's end, and then the patches' words.
// `patches.rs` shows an example.

@compute @workgroup_size(TILE)
fn apply_patches(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    let patch_index = workgroup_number(workgroup) * TILE + thread;
    if patch_index >= frame.patches {
        return;
    }
    let words = frame.patch_list + 2u * (frame.patches + 1u);
    let header = frame.patch_list + 2u * patch_index;
    let destination = upload[header];
    let start = upload[header + 1u];
    // A patch ends where the next header says that its own starts.
    let end = upload[header + 3u];
    for (var word = start; word < end; word++) {
        arena[destination + word - start] = upload[words + word];
    }
}
