//! What tells one mage from another.

/// A mage's colours, each as `0xRRGGBB`, and the length of the beard.
pub(crate) struct Style {
    pub(super) robe: u32,
    /// The colour of the mantle, the hat and the robe's front panel.
    pub(super) cloak: u32,
    /// The colour of the hems, the buckle and the staff's metal.
    pub(super) trim: u32,
    pub(super) skin: u32,
    pub(super) hair: u32,
    pub(super) gem: u32,
    /// The length of the beard, from the chin to its tip.
    pub(super) beard_metres: f64,
}

pub(crate) const RED: Style = Style {
    robe: 0xC23A30,
    cloak: 0x8A2030,
    trim: 0xF0BC50,
    skin: 0xF0BE9A,
    hair: 0xF0ECE4,
    gem: 0xFF8A2A,
    beard_metres: 0.25,
};

pub(crate) const BLUE: Style = Style {
    robe: 0x3A6CD0,
    cloak: 0x2A3E8E,
    trim: 0xD6E2F0,
    skin: 0xC88E68,
    hair: 0x43332E,
    gem: 0x50C8FF,
    beard_metres: 0.11,
};
