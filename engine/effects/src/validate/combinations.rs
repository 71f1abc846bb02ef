//! Refuses the keys of an emitter that would silently do nothing where they stand.

use super::table::{Checked, Table};
use crate::format::{Birth, Emit, Emitter, Facing, Space, When};

pub(super) fn check_combinations(table: &Table<'_>, emitter: &Emitter, parent: Option<&Emitter>) -> Checked {
    check_moment(table, &emitter.emit, parent)?;
    check_place_in_tree(table, emitter, parent.is_none())?;
    check_something_shows(table, emitter)
}

/// Checks `emit.when`, which names a moment of the parent particle.
fn check_moment(table: &Table<'_>, emit: &Emit, parent: Option<&Emitter>) -> Checked {
    if emit.when == When::Life {
        return Ok(());
    }
    table.require("emit.when", parent.is_some(), "is only for a child")?;
    let only_burst = Emit {
        burst: emit.burst.clone(),
        enabled: emit.enabled.clone(),
        max_live: emit.max_live,
        when: emit.when,
        ..Emit::default()
    };
    table.require("emit.when", *emit == only_burst, "other than \"life\" takes only a burst")?;
    let parent_collides = parent.is_some_and(|parent| parent.motion.collision.is_some());
    table.require("emit.when", emit.when != When::Bounce || parent_collides, "needs a parent with motion.collision")
}

/// Checks the keys that need a root, a child, or a certain kind of head or space.
fn check_place_in_tree(table: &Table<'_>, emitter: &Emitter, is_root: bool) -> Checked {
    let birth = &emitter.birth;
    if is_root {
        table.require("birth.inherit_tint", !birth.inherit_tint, "is only for a child")?;
        table.require("birth.inherit_look", !birth.inherit_look.takes_any(), "is only for a child")?;
    } else {
        let cause = "is only for a root emitter";
        table.require("copies", emitter.copies.is_empty(), cause)?;
        table.require("emit.prewarm", emitter.emit.prewarm == 0.0, cause)?;
        table.require("vanish_on_stop", !emitter.vanish_on_stop, cause)?;
        table.require("birth.inherit_movement", birth.inherit_movement.is_none(), cause)?;
    }
    if emitter.draw.head == Facing::Travel {
        let zero = Birth::default().angle;
        let is_unrotated = birth.angle == zero && birth.spin == zero && birth.tumble == zero;
        table.require("draw.head", is_unrotated, "is \"travel\", which birth.angle, spin and tumble cannot turn")?;
        let has_rotation = emitter.draw.rotation.each().iter().any(|(_, angle)| angle.is_given());
        table.require("draw.head", !has_rotation, "is \"travel\", which draw.rotation cannot turn")?;
    }
    if emitter.draw.frames.is_some() {
        let plays_cells = emitter.animate.as_ref().is_some_and(|animate| animate.cells.is_some());
        table.require("draw.frames", !plays_cells, "cannot go with animate.cells")?;
    }
    let can_turn = !matches!(emitter.draw.head, Facing::Travel | Facing::None);
    table.require("birth.inherit_look.angle", can_turn || !birth.inherit_look.angle, "needs a head that can turn")?;
    if emitter.motion.follow.is_some() {
        let can_follow = is_root && emitter.space == Space::World;
        table.require("motion.follow", can_follow, "needs a root with space = \"world\"")?;
    }
    Ok(())
}

/// Checks that particles are born, and that they or their children can be seen.
fn check_something_shows(table: &Table<'_>, emitter: &Emitter) -> Checked {
    let Emitter { emit, birth, draw, children, .. } = emitter;
    let file = table.file;
    let flows = emit.rate.most(file) > 0.0 || emit.per_metre.most(file) > 0.0;
    let mut counts = emit.bursts.iter().map(|burst| &burst.count).chain([&emit.burst]);
    let emits = flows || counts.any(|count| count.most(file) >= 1.0) || emit.spawns_one_by_one() || emit.initial > 0;
    let cause = "needs a rate above 0, a burst of 1 or more, or a per_metre, interval, spacing, steps or initial";
    table.require("emit", emits, cause)?;

    let burst_fits = emit.burst.least(file).floor() <= emit.max_live as f32;
    table.require(
        "emit.burst",
        burst_fits,
        format_args!("is over emit.max_live, {}; raise that too", emit.max_live),
    )?;
    table.require("birth.life", birth.life.most(file) > 0.0, "is always 0: nothing would be born")?;
    if draw.is_visible() {
        let cause = "is always 0; to hide the particles, write draw.head = \"none\"";
        table.require("birth.size", birth.size.most(file) > 0.0, cause)
    } else {
        table.require("draw.head", !children.is_empty(), "is \"none\", with no tail and no child: nothing would show")
    }
}
