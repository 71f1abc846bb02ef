// The places in a look's words, which `look_words.rs` writes and describes.

const LOOK_PARTICLE_WORDS = 0u;
const LOOK_SEGMENTS = 1u;
const LOOK_OWN_TRACKS = 2u;
const LOOK_GROUP_WORDS = 3u;
const LOOK_FLAGS = 4u;
const LOOK_FACING = 5u;
const LOOK_LINGER = 6u;
const LOOK_GRID = 7u;
const LOOK_TWINKLE_SPEED = 9u;
const LOOK_TWINKLE_MIN = 10u;
const LOOK_TWINKLE_MAX = 11u;
const LOOK_TWINKLE_SHOW_FRACTION = 12u;
const LOOK_TWINKLE_PHASE = 13u;
const LOOK_CELL_SECONDS = 14u;
const LOOK_CELL_AFTER = 15u;
const LOOK_HEAD_FLIPBOOK = 16u;
const LOOK_TAIL_FLIPBOOK = 18u;
const LOOK_OUTLINE_KIND = 20u;
const LOOK_HEAD_ROWS = 21u;
const LOOK_ROW_VERTICES = 22u;
const LOOK_HEAD_QUADS = 23u;
const LOOK_LENGTHS = 24u;
const LOOK_PACKS = 32u;
const LOOK_MESH_RATE = 164u;
const LOOK_STEPS = 165u;

// These are the bits of `LOOK_FLAGS`.
const HAS_HEAD = 1u;
const HAS_TAIL = 2u;
const HAS_OUTLINE = 4u;
const IS_ORIENTED = 8u;
const TURNS_TO_EYE = 16u;
const HAS_TWINKLE = 32u;
const HAS_CELL_RUN = 64u;
const HAS_GRAPH = 128u;
const IS_TILED = 256u;

// These number the packs of up to four quantities, as `PACKS` in `formula_words.rs` lists them.
const POSITION = 0u;
const TAIL = 1u;
const ROTATION = 2u;
const SCALE = 3u;
const COLOR = 4u;
const CELL = 5u;
const WINDOW = 6u;
const BASIS_X = 7u;
const BASIS_Y = 8u;
const BASIS_Z = 9u;
const OUTER_TURN = 10u;
const INNER_TURN = 11u;
// The outer radius and z, and the inner radius and z.
const RING_CIRCLES = 12u;
// The middle circle's share, and the start and end angles.
const RING_ARC = 13u;
// The first shade's pack, which the others' follow.
const SHADES = 14u;
// The first of the two packs of a graph's data.
const DATA = 20u;

// These are numbered as in `look.proto`.
const FACING_PLANE = 1u;
const FACING_UPRIGHT = 2u;
const KIND_RING = 1u;
const KIND_RIBBON = 2u;
const BEYOND_HOLD = 0u;
const BEYOND_REPEAT = 1u;
const CLOCK_AGE = 1u;
const CLOCK_AFTER_LIFE = 2u;

fn look_has(look: u32, flag: u32) -> bool {
    return (arena[look + LOOK_FLAGS] & flag) != 0u;
}

// The columns and rows of the texture's cells.
fn look_grid(look: u32) -> vec2u {
    return vec2u(arena[look + LOOK_GRID], arena[look + LOOK_GRID + 1u]);
}

// One of the outline's lengths. `scene/particles/outlines.rs` says what each means.
fn outline_length(look: u32, index: u32) -> f32 {
    return float_at(look + LOOK_LENGTHS + index);
}
