//! The Collision module.

use super::settings::limited_number;
use super::values::{MinMaxCurve, is_ticked, number, steady_vector};
use crate::format::Collision;
use crate::import::builders::rounded;
use crate::import::notes::Notes;
use crate::import::syntax::Element;

/// The Maximum Kill Speed that Unity starts with, which stands for none.
const KILL_SPEED_DEFAULT: f64 = 10_000.0;

/// Converts the module, if it has anything to collide with.
pub(super) fn convert(module: &Element, notes: &mut Notes) -> Option<Collision> {
    let is_on_planes = module.choice("type", 0) == 0;
    if is_on_planes {
        // Until Unity 2020 there were six keys for planes, in place of the list.
        let numbered = module.children.iter().filter(|key| key.name.starts_with("plane"));
        let mut planes = module.get("m_Planes").children.iter().chain(numbered);
        if !planes.any(|plane| number(plane, "fileID", 0.0) != 0.0) {
            notes.add("collision has no planes in the prefab, so it is left out");
            return None;
        }
        notes.add("particles collide with the stage's ground and colliders, in place of the collision planes");
    }
    let curves = MinMaxCurve::read_axes(module, ["m_Dampen", "m_Bounce", "m_EnergyLossOnCollision"], 0.0);
    notes.add_if(steady_vector(&curves).is_none(), "a collision's dampen, bounce and lifetime loss are their means");
    let [dampen, bounce, lifetime_loss] = curves.map(|curve| curve.mean());
    notes.add_if(lifetime_loss > 0.0 && lifetime_loss < 1.0, "a collision takes no part of a particle's lifetime");
    let has_kill_speeds = number(module, "minKillSpeed", 0.0) > 0.0
        || number(module, "maxKillSpeed", KILL_SPEED_DEFAULT) < KILL_SPEED_DEFAULT;
    notes.add_if(has_kill_speeds, "the kill speeds of collision are left out");

    let kept = 1.0 - dampen.clamp(0.0, 1.0);
    Some(Collision {
        bounce: rounded(limited_number(bounce * kept, 0.0..=1.0, "the bounce", notes)),
        slide: rounded(kept),
        die: lifetime_loss >= 1.0,
        report: is_ticked(module, "collisionMessages", false),
    })
}
