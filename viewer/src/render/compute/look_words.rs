//! A look as the 32-bit words that the shader reads: a [`LookHead`], the step of each track, and then what the head
//! points to. Every offset is from the look's own start. `shader/look.wgsl` names the same places.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use emberline_codec::Look;
use emberline_proto::v1::FlipbookSegment;

use super::formula_words::{PACK_COUNT, Pack, write_formulas};
use super::particle_words::RecordLayout;
use super::row_shape::RowShape;

// These are the bits of `LookHead::flags`.
const HAS_HEAD: u32 = 1;
const HAS_TAIL: u32 = 2;
const HAS_OUTLINE: u32 = 4;
const IS_ORIENTED: u32 = 8;
const TURNS_TO_EYE: u32 = 16;
const HAS_TWINKLE: u32 = 32;
const HAS_CELL_RUN: u32 = 64;
const HAS_GRAPH: u32 = 128;
const IS_TILED: u32 = 256;

/// The part of a look that has a fixed size.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct LookHead {
    particle_words: u32,
    /// Where a particle's segments start among its words.
    segments: u32,
    /// The number of tracks that each particle has, without its group's.
    own_tracks: u32,
    group_words: u32,
    flags: u32,
    facing: u32,
    /// The subticks at the end of a particle's life that its life fraction does not count.
    linger: u32,
    /// The columns and rows of the texture's cells.
    grid: [u32; 2],
    /// The twinkle's speed, least and greatest scale, and the fraction that shows.
    twinkle: [f32; 4],
    /// The index of the attribute that is a particle's phase in the twinkle table.
    twinkle_phase: u32,
    /// How long the look's run of cells shows each one.
    cell_seconds: f32,
    /// What that run does after the last cell.
    cell_after: u32,
    /// Where the segments of the head's flipbook start and end.
    head_flipbook: [u32; 2],
    /// Where the segments of the tail's flipbook start and end.
    tail_flipbook: [u32; 2],
    outline_kind: u32,
    head_rows: u32,
    row_vertices: u32,
    head_quads: u32,
    /// The outline's lengths, and zeros after them.
    lengths: [f32; 8],
    packs: [Pack; PACK_COUNT],
    /// How many of its model's meshes a particle shows in a second; 0 for all at once.
    mesh_rate: f32,
}

const HEAD_WORDS: usize = size_of::<LookHead>() / 4;

// `shader/look.wgsl` has these offsets as constants.
const _: () = {
    assert!(offset_of!(LookHead, twinkle) == 4 * 9);
    assert!(offset_of!(LookHead, head_flipbook) == 4 * 16);
    assert!(offset_of!(LookHead, lengths) == 4 * 24);
    assert!(offset_of!(LookHead, packs) == 4 * 32);
    assert!(HEAD_WORDS == 165);
};

/// All the words of a look.
pub(super) fn look_words(look: &Look) -> Vec<u32> {
    // The head points to what follows it, so it is filled in last.
    let mut words = vec![0; HEAD_WORDS];
    let steps = look.track_steps.iter().chain(look.group_track_steps());
    words.extend(steps.map(|step| step.to_bits()));
    let head_flipbook = write_flipbook(look.head.as_ref().map_or(&[], |head| &head.flipbook), &mut words);
    let tail_flipbook = write_flipbook(look.tail.as_ref().map_or(&[], |tail| &tail.flipbook), &mut words);
    let packs = write_formulas(look, &mut words);

    let layout = RecordLayout::of(look);
    let row_shape = RowShape::of(look);
    let twinkle = look.twinkle.unwrap_or_default();
    let cell_run = look.cell_run.unwrap_or_default();
    let lengths = look.outline.as_ref().map_or(&[][..], |outline| &outline.lengths);
    let head = LookHead {
        particle_words: layout.particle_words as u32,
        segments: layout.segments as u32,
        own_tracks: look.track_steps.len() as u32,
        group_words: layout.group_words as u32,
        flags: flags(look),
        facing: look.head.as_ref().map_or(0, |head| head.facing() as u32),
        linger: look.linger,
        grid: look.grid(),
        twinkle: [twinkle.speed, twinkle.min, twinkle.max, twinkle.show_fraction],
        twinkle_phase: twinkle.phase,
        cell_seconds: cell_run.seconds,
        cell_after: cell_run.after() as u32,
        head_flipbook,
        tail_flipbook,
        outline_kind: look.outline.as_ref().map_or(0, |outline| outline.kind() as u32),
        head_rows: row_shape.rows,
        row_vertices: row_shape.row_vertices,
        head_quads: row_shape.quads,
        lengths: std::array::from_fn(|index| lengths.get(index).copied().unwrap_or(0.0)),
        packs,
        mesh_rate: look.head.as_ref().map_or(0.0, |head| head.mesh_rate),
    };
    words[..HEAD_WORDS].copy_from_slice(bytemuck::cast_slice(&[head]));
    words
}

fn flags(look: &Look) -> u32 {
    let flag_if = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
    flag_if(look.head.is_some(), HAS_HEAD)
        | flag_if(look.tail.is_some(), HAS_TAIL)
        | flag_if(look.outline.is_some(), HAS_OUTLINE)
        | flag_if(look.is_oriented(), IS_ORIENTED)
        | flag_if(look.outline.as_ref().is_some_and(|outline| outline.turns_to_eye), TURNS_TO_EYE)
        | flag_if(look.twinkle.is_some(), HAS_TWINKLE)
        | flag_if(look.cell_run.is_some(), HAS_CELL_RUN)
        | flag_if(look.graph().is_some(), HAS_GRAPH)
        | flag_if(look.outline.as_ref().is_some_and(|outline| outline.tiled), IS_TILED)
}

/// Appends a flipbook's segments, and returns where they start and end.
fn write_flipbook(segments: &[FlipbookSegment], words: &mut Vec<u32>) -> [u32; 2] {
    let start = words.len() as u32;
    for segment in segments {
        let plays = if segment.repeat == 0.0 { 1.0 } else { segment.repeat };
        words.extend([segment.until.to_bits(), segment.first, segment.last, plays.to_bits()]);
    }
    [start, words.len() as u32]
}
