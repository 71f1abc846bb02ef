//! A smooth ball, for shields and shock waves.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, DVec4};

use crate::model::{Material, Model};
use crate::shape::{Corner, Shape};

const MERIDIANS: u32 = 36;
const BANDS: u32 = 18;

pub(crate) fn sphere() -> Model {
    let mut shape = Shape::default();
    for band in 0..BANDS {
        for meridian in 0..MERIDIANS {
            let east = meridian + 1;
            let south = band + 1;
            shape.add_quad([corner(meridian, south), corner(east, south), corner(east, band), corner(meridian, band)]);
        }
    }
    Model::rigid(shape, Material::Bare)
}

/// Returns the point where a meridian crosses a parallel. Parallels are counted from the top.
fn corner(meridian: u32, parallel: u32) -> Corner {
    let uv = DVec2::new(f64::from(meridian) / f64::from(MERIDIANS), f64::from(parallel) / f64::from(BANDS));
    let (sin, cos) = libm::sincos(TAU * uv.x);
    let height = libm::cos(PI * uv.y);
    // This is exactly 0 at both poles, where a sine would not be.
    let radius = (1.0 - height * height).sqrt();
    let position = DVec3::new(radius * sin, height, radius * cos);
    Corner { position, uv, normal: Some(position), color: DVec4::ONE, ..Corner::default() }
}
