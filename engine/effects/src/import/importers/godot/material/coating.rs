//! A material that has been read, whichever class it was.

use glam::{DVec2, DVec4};

use super::look::{Billboard, Look, Sheet};
use crate::format::{Blend, Draw};
use crate::import::gathered_files::Picture;
use crate::import::mesh::Culling;

// The values of `blend_mode`.
pub(super) const MIX: i32 = 0;
pub(super) const ADD: i32 = 1;
pub(super) const SUBTRACT: i32 = 2;
pub(super) const MULTIPLY: i32 = 3;
pub(super) const PREMULTIPLIED: i32 = 4;

/// The most frames along one side of a sheet, which is Godot's own limit.
const SHEET_SIDE_MAX: i32 = 128;

/// A material that has been read, and has yet to be put on a mesh.
pub(super) struct Coating {
    /// All of the look but its outline and its size.
    pub(super) look: Look,
    /// The texture, unless the material is one plain colour.
    pub(super) picture: Option<Picture>,
    pub(super) culling: Culling,
    pub(super) uv_scale: DVec2,
    pub(super) uv_offset: DVec2,
    /// If the material draws each vertex as a point, this is its width in the screen's pixels.
    pub(super) point_pixels: Option<f64>,
    /// Each vertex moves this far along its normal.
    pub(super) growth: f64,
    /// Whether the material lets a node's trails bend its mesh.
    pub(super) bends: bool,
}

impl Coating {
    /// Returns a white, unlit material that takes all of a particle's values, as a 2D node without one has.
    pub(super) fn plain(picture: Option<Picture>) -> Self {
        let look = Look {
            draw: Draw { unlit: true, ..Draw::default() },
            size: 1.0,
            billboard: Billboard::Off,
            takes_scale: true,
            takes_color: true,
            color_is_linear: false,
            tint: DVec4::ONE,
            sheet: None,
            window: None,
            trail: None,
        };
        Self {
            look,
            picture,
            culling: Culling::DoubleSided,
            uv_scale: DVec2::ONE,
            uv_offset: DVec2::ZERO,
            point_pixels: None,
            growth: 0.0,
            bends: true,
        }
    }

    /// Divides the texture into frames, if there are several.
    pub(super) fn set_sheet(&mut self, columns: i32, rows: i32, loops: bool) {
        let grid = [columns, rows].map(|cells| cells.clamp(1, SHEET_SIDE_MAX) as u32);
        if grid != [1, 1] {
            self.look.draw.grid = Some(grid);
            self.look.sheet = Some(Sheet { frames: grid[0] * grid[1], loops });
        }
    }

    /// Sets the blend from a `blend_mode`, whose numbers are the same in 2D and in 3D.
    pub(super) fn set_blend(&mut self, mode: i32) {
        let draw = &mut self.look.draw;
        draw.blend = match mode {
            ADD => Blend::Add,
            SUBTRACT => Blend::Minus,
            MULTIPLY => Blend::Multiply,
            _ => Blend::Alpha,
        };
        if mode == PREMULTIPLIED {
            // A colour that is brighter than its alpha adds light, which is drawn as covering that much more.
            draw.material.nodes.insert("cover".into(), "max(max(base.r, base.g), max(base.b, base.a))".into());
            draw.material.color = Some("vec(base.rgb / max(cover, 0.001), cover)".into());
        }
    }
}
