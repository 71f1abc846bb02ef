//! The mages: one body, one rig and one set of clips, in two palettes.

mod body;
mod clips;
mod head;
mod rig;
mod staff;

use crate::figure::{Figure, Surface};
use crate::shape::{Shape, rgb};

/// What tells one mage from another. Colours are `0xRRGGBB`.
pub(crate) struct Look {
    robe: u32,
    /// The mantle and the hat.
    cloak: u32,
    trim: u32,
    skin: u32,
    hair: u32,
    gem: u32,
    /// From the chin to the tip.
    beard_metres: f64,
}

pub(crate) const RED: Look = Look {
    robe: 0xC23A30,
    cloak: 0x8A2030,
    trim: 0xF0BC50,
    skin: 0xF0BE9A,
    hair: 0xF0ECE4,
    gem: 0xFF8A2A,
    beard_metres: 0.25,
};
pub(crate) const BLUE: Look = Look {
    robe: 0x3A6CD0,
    cloak: 0x2A3E8E,
    trim: 0xD6E2F0,
    skin: 0xC88E68,
    hair: 0x43332E,
    gem: 0x50C8FF,
    beard_metres: 0.11,
};

const LEATHER: u32 = 0x5E3D28;

pub(crate) fn figure(look: &Look) -> Figure {
    let mut shape = Shape::default();
    body::add(&mut shape, look);
    head::add(&mut shape, look);
    staff::add_shaft(&mut shape, look);
    shape.mottle(0.04);
    let glow = Surface::Glowing(rgb(look.gem).truncate() * 2.5);
    Figure { parts: vec![(shape, Surface::Matte), (staff::gem(look), glow)], joints: &rig::JOINTS, clips: clips::all() }
}
