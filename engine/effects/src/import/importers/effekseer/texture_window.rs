//! The part of its texture that a node shows, which Effekseer calls its UV and measures in pixels.

use super::project::Project;
use super::quantity::Quantity;
use super::values::{FRAMES, FRAMES_A_SECOND, FRAMES_MAX, beyond, count_or_infinity, range};
use crate::format::{CellRun, Channel, Terms, Window};
use crate::import::builders::channels::{simplified, steady};
use crate::import::builders::{PLAIN, Unit};
use crate::import::syntax::Element;

// The types of UV.
const WHOLE_TEXTURE: i32 = 0;
const FIXED: i32 = 1;
const ANIMATION: i32 = 2;
const SCROLL: i32 = 3;
const FCURVE: i32 = 4;
/// The value of `Wrap` that makes a texture repeat.
const REPEAT: i32 = 0;

/// The most cells along one side of a texture.
const GRID_SIDE_MAX: i32 = 256;
/// The format's highest number of a cell.
const CELL_MAX: f64 = 65_535.0;

/// How a node's texture is laid on its particles.
pub(super) struct TextureMapping {
    pub(super) window: Window,
    /// The texture's columns and rows, if it is a flipbook.
    pub(super) grid: Option<[u32; 2]>,
    pub(super) cells: Option<CellRun>,
    /// Whether the texture repeats. That shows even within its edges, where filtering blends each with the opposite one.
    pub(super) repeats: bool,
}

/// The part of the texture that shows along one axis, in multiples of its width or height.
struct Span {
    offset: Channel,
    extent: Channel,
}

impl Project<'_> {
    /// Converts the UV of a node's `RendererCommonValues`, or of one of its layers, for a texture of this size in pixels.
    pub(super) fn texture_mapping(&self, renderer: &Element, [width, height]: [f64; 2]) -> TextureMapping {
        let mut mapping = TextureMapping {
            window: Window::default(),
            grid: None,
            cells: None,
            repeats: renderer.choice("Wrap", REPEAT) == REPEAT,
        };
        let spans =
            |group, [columns, rows]: [u32; 2]| [span(group, "X", width, columns), span(group, "Y", height, rows)];
        let [across, down] = match renderer.choice("UV", WHOLE_TEXTURE) {
            FIXED => spans(renderer.get("UVFixed"), [1, 1]),
            SCROLL => spans(renderer.get("UVScroll"), [1, 1]),
            ANIMATION => {
                let animation = renderer.get("UVAnimation/AnimationParams").or(renderer.get("UVAnimation"));
                let grid =
                    ["FrameCountX", "FrameCountY"].map(|key| animation.choice(key, 1).clamp(1, GRID_SIDE_MAX) as u32);
                mapping.grid = Some(grid);
                mapping.cells = Some(cell_run(animation));
                spans(animation, grid)
            }
            FCURVE => {
                let curves = renderer.get("UVFCurve");
                [self.keyed_span(curves, "X", width), self.keyed_span(curves, "Y", height)]
            }
            _ => return mapping,
        };
        mapping.window = Window { x: across.offset, y: down.offset, width: across.extent, height: down.extent };
        mapping
    }

    fn keyed_span(&self, curves: &Element, axis: &'static str, texture_pixels: f64) -> Span {
        let pixels = Quantity::new(axis, Unit::scaled(1.0 / texture_pixels), 0.0);
        Span {
            offset: pixels.keyed(curves.get("Start"), self),
            extent: pixels.with_neutral(1.0).keyed(curves.get("Size"), self),
        }
    }
}

/// Converts one axis of a group that gives a start, a speed and the size of each of `cell_count` cells.
fn span(group: &Element, axis: &str, texture_pixels: f64, cell_count: u32) -> Span {
    let pixels = Unit::scaled(1.0 / texture_pixels);
    let cell_count = f64::from(cell_count);
    let start = range(group.get("Start").get(axis), 0.0);
    let size = range(group.get("Size").get(axis), 0.0);
    let speed = range(group.get("Speed").get(axis), 0.0);
    let offset = Terms {
        start: Some(pixels.range(start)),
        speed: pixels.times(FRAMES_A_SECOND).nonzero_range(speed),
        ..Terms::default()
    };
    Span { offset: simplified(offset, 0.0), extent: steady(pixels.times(cell_count).range(size), 1.0) }
}

fn cell_run(animation: &Element) -> CellRun {
    let frames_per_cell = count_or_infinity(animation.get("FrameLength"), 1.0);
    let first_cell = range(animation.get("StartSheet"), 0.0).map(|cell| cell.clamp(0.0, CELL_MAX));
    CellRun {
        start: PLAIN.range(first_cell),
        // With 0 seconds, the first cell shows for ever.
        seconds: if frames_per_cell < FRAMES_MAX { FRAMES.convert(frames_per_cell.max(1.0)) } else { 0.0 },
        after: beyond(animation, "LoopType"),
    }
}
