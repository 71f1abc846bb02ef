//! The mages: one body, one skeleton and one set of clips, in two styles.

mod body;
mod clips;
mod head;
mod pose;
mod skeleton;
mod staff;
mod style;

use self::style::Style;
pub(crate) use self::style::{BLUE, RED};
use crate::color::rgb;
use crate::model::{Material, Model, Part};
use crate::shape::Shape;

const MOTTLING: f64 = 0.04;
/// The gem gives off its own colour times this.
const GEM_BRIGHTNESS: f64 = 2.5;

pub(crate) fn mage(style: &Style) -> Model {
    let mut shape = Shape::default();
    body::add_body(&mut shape, style);
    head::add_head(&mut shape, style);
    staff::add_staff(&mut shape, style);
    shape.mottle(MOTTLING);

    let body = Part { shape, material: Material::Matte };
    let gem =
        Part { shape: staff::gem(style), material: Material::Glowing(rgb(style.gem).truncate() * GEM_BRIGHTNESS) };
    Model { parts: vec![body, gem], joints: &skeleton::JOINTS, clips: clips::clips() }
}
