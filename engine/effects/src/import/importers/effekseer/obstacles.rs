//! A node's collision and kill rule.

use super::project::Project;
use super::values::{AXES, range};
use crate::format::{Collision, Motion, Region};
use crate::import::builders::{bounded, midpoint, rounded};
use crate::import::notes::Notes;
use crate::import::syntax::Element;

// The types of kill rule.
const NO_RULE: i32 = 0;
const BOX: i32 = 1;
const PLANE: i32 = 2;
const SPHERE: i32 = 3;

/// The side of a plane that kills, unless the file says. The sides are +X, −X, +Y, −Y, +Z and −Z.
const ABOVE: i32 = 2;

impl Project<'_> {
    /// Returns a `motion` table that has only what a node's particles bounce off, and where they die.
    pub(super) fn obstacles(&self, node: &Element, notes: &mut Notes) -> Motion {
        let mut motion = Motion { collision: collision(node.get("CollisionsValues"), notes), ..Motion::default() };
        let rule = node.get("KillRulesValues");
        // Only the keys of the rule's own type count.
        rule.mark_all_read();
        if let Some((region, kills_inside)) = self.kill_region(rule) {
            *(if kills_inside { &mut motion.die_inside } else { &mut motion.die_outside }) = Some(region);
        }
        motion
    }

    /// Returns a rule's region, and whether particles die inside it and not outside.
    fn kill_region(&self, rule: &Element) -> Option<(Region, bool)> {
        let metres = |path: &str, default: f64| bounded(rule.number(path, default) * self.length.factor);
        let vector = |key: &str, default: f64| AXES.map(|axis| metres(&format!("{key}/{axis}"), default));
        match rule.choice("Type", NO_RULE) {
            BOX => {
                let region =
                    Region::Box { centre: vector("BoxCenter", 0.0), half_size: vector("BoxSize", 0.5).map(f32::abs) };
                Some((region, rule.flag("BoxIsKillInside", false)))
            }
            SPHERE => {
                let region =
                    Region::Sphere { centre: vector("SphereCenter", 0.0), radius: metres("SphereRadius", 1.0).abs() };
                Some((region, rule.flag("SphereIsKillInside", false)))
            }
            PLANE => {
                let side = rule.choice("PlaneAxis", ABOVE).clamp(0, 5) as usize;
                let mut direction = [0.0; 3];
                direction[side / 2] = if side.is_multiple_of(2) { 1.0 } else { -1.0 };
                Some((Region::Beyond { direction, distance: metres("PlaneOffset", 1.0) }, true))
            }
            _ => None,
        }
    }
}

/// Returns whether a node's particles collide with anything.
pub(super) fn collides(group: &Element) -> bool {
    ["IsGroundCollisionEnabled", "IsSceneCollisionEnabled"].iter().any(|switch| group.flag(switch, false))
}

fn collision(group: &Element, notes: &mut Notes) -> Option<Collision> {
    group.mark_all_read();
    if !collides(group) {
        return None;
    }
    let mean = |key: &str, default: f64| midpoint(range(group.get(key), default));
    notes.add_if(group.number("Height", 0.0) != 0.0, "particles meet the stage's ground, and not a plane at a height");
    notes.add_if(mean("LifetimeReductionPerCollision", 0.0) > 0.0, "a collision does not shorten the life");
    let share = |number: f64| rounded(number.clamp(0.0, 1.0));
    Some(Collision {
        bounce: share(mean("Bounce", 1.0)),
        slide: share(1.0 - mean("Friction", 0.0)),
        ..Collision::default()
    })
}
