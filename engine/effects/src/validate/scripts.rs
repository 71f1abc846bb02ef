//! Checks the owner's tables, the model's and each script. What they name in other files is looked up when they play.

use std::collections::{BTreeMap, BTreeSet};

use emberline_proto::limits;

use super::hooks::check_entry;
use super::ranges::{ANGLE, CLIP_FRAME_RATE, LIST_MAX, SIGNED};
use super::table::{Checked, Table};
use crate::format::{Direction, EffectFile, Entry, Model, Owner, PAUSE_MIN};
use crate::text::suggestion;

/// The most entries in one script.
const ENTRIES_MAX: usize = 4096;

pub(super) fn check_owner_and_scripts(root: &Table<'_>) -> Checked {
    let file = root.file;
    if let Some(owner) = &file.owner {
        check_owner(&root.enter("owner"), owner)?;
    }
    check_names(root, "scripts", &file.scripts)?;
    for (name, entries) in &file.scripts {
        check_script(&root.enter("scripts"), name, entries)?;
    }
    if let Some(model) = &file.model {
        check_model(&root.enter("model"), model)?;
    }
    check_calls(root)
}

/// Checks the number and the spelling of the names in the table under `key`.
fn check_names<T>(table: &Table<'_>, key: &str, named: &BTreeMap<String, T>) -> Checked {
    let limit = limits::NAME_BYTES_MAX;
    table.count(key, named.len(), LIST_MAX)?;
    for name in named.keys() {
        // A colon parts an effect's name from a script's.
        let is_plain = (1..=limit).contains(&name.len()) && !name.contains(':');
        table.enter(key).require(name, is_plain, format_args!("must be 1 to {limit} bytes, with no colon"))?;
    }
    Ok(())
}

fn check_owner(table: &Table<'_>, owner: &Owner) -> Checked {
    let [least_corner, greatest_corner] = owner.bounds;
    table.numbers("bounds", owner.bounds.into_iter().flatten(), SIGNED)?;
    let is_in_order = (0..3).all(|axis| least_corner[axis] <= greatest_corner[axis]);
    table.require("bounds", is_in_order, "needs its least corner first")?;
    table.number("reach", owner.reach, SIGNED)?;

    check_names(table, "parts", &owner.parts)?;
    for (name, part) in &owner.parts {
        let part_table = table.enter("parts").enter(name);
        part_table.numbers("position", part.position, SIGNED)?;
        part_table.numbers("rotation", part.rotation.map(f32::from), ANGLE)?;
    }
    check_names(table, "triggers", &owner.triggers)?;
    for (kind, rows) in &owner.triggers {
        let triggers = table.enter("triggers");
        triggers.count(kind, rows.len(), LIST_MAX)?;
        let has_nan = rows.iter().any(|(threshold, _script)| threshold.is_nan());
        triggers.require(kind, !has_nan, "has a threshold that is no number")?;
    }
    check_names(table, "sounds", &owner.sounds)?;
    for (kind, sound) in &owner.sounds {
        table.enter("sounds").name(kind, sound)?;
    }
    Ok(())
}

fn check_script(scripts: &Table<'_>, name: &str, entries: &[Entry]) -> Checked {
    scripts.require(name, !entries.is_empty(), "is empty; a script needs at least one entry")?;
    scripts.count(name, entries.len(), ENTRIES_MAX)?;
    let mut previous_seconds = 0.0;
    for (index, entry) in entries.iter().enumerate() {
        let table = scripts.enter(name).enter(index);
        let is_by_time = entry.frame.is_none() && entry.direction == Direction::Both;
        table.require("frame", is_by_time, "and direction are for a clip's hooks; a script's have an at")?;
        check_entry(&table, entry, previous_seconds)?;
        previous_seconds = entry.at;
    }
    Ok(())
}

fn check_model(table: &Table<'_>, model: &Model) -> Checked {
    table.number("scale", model.scale, Model::SCALE)?;
    table.number("frame_rate", model.frame_rate, CLIP_FRAME_RATE)?;
    table.require("clip", model.clip.is_none() || model.file.is_some(), "needs a file")?;
    table.count("hooks", model.hooks.len(), LIST_MAX)?;
    for (clip, entries) in &model.hooks {
        table.enter("hooks").count(clip, entries.len(), LIST_MAX)?;
        for (index, entry) in entries.iter().enumerate() {
            let entry_table = table.enter("hooks").enter(clip).enter(index);
            let is_by_frame = entry.frame.is_some() && entry.at == 0.0;
            entry_table.require("frame", is_by_frame, "is needed in a clip's hook, in place of an at")?;
            check_entry(&entry_table, entry, 0.0)?;
        }
    }
    Ok(())
}

/// Checks that each of its own scripts that the file names exists, and that none would run for ever within a tick.
fn check_calls(root: &Table<'_>) -> Checked {
    let file = root.file;
    for (path, name) in file.named_scripts() {
        let is_in_another_file = name.contains(':');
        if !is_in_another_file {
            let hint = suggestion(name, file.scripts.keys().map(String::as_str));
            let cause = format_args!("names the unknown script {name:?}; {hint}");
            root.require(&path, file.scripts.contains_key(name), cause)?;
        }
    }
    for name in file.scripts.keys() {
        let cause = "calls itself without time advancing; give an entry a later `at`, or the call a `pause`";
        root.enter("scripts").require(name, !calls_itself_at_once(file, name), cause)?;
    }
    Ok(())
}

/// Returns whether calls without a pause, among the file's scripts that take no time, lead from a script back to it.
fn calls_itself_at_once(file: &EffectFile, script: &str) -> bool {
    let mut waiting = vec![script];
    let mut called = BTreeSet::new();
    while let Some(name) = waiting.pop() {
        let Some(entries) = file.scripts.get(name) else { continue };
        let takes_time = entries.iter().any(|entry| entry.at != 0.0);
        if takes_time {
            continue;
        }
        for call in entries.iter().filter_map(|entry| entry.call.as_ref()) {
            if call.pause < PAUSE_MIN && called.insert(call.script.as_str()) {
                waiting.push(&call.script);
            }
        }
    }
    called.contains(script)
}
