//! Checks an owner's tables and each script. What they name in other files is looked up when they play.

use emberline_proto::limits;

use super::table::*;
use crate::format::*;
use crate::suggestion;

const ENTRIES_MAX: usize = 4096;

pub(super) fn check(root: &Table<'_>) -> Checked {
    let file = root.file;
    file.owner.iter().try_for_each(|definition| owner(&root.enter("owner"), definition))?;
    names(root, "scripts", file.scripts.keys())?;
    for (name, entries) in &file.scripts {
        let table = root.enter("scripts");
        table.require(name, !entries.is_empty(), "is empty; a script needs at least one entry")?;
        table.count(name, entries.len(), ENTRIES_MAX)?;
        for (index, item) in entries.iter().enumerate() {
            let timed = item.frame.is_none() && item.direction == Direction::Both;
            table.enter(name).enter(index).require(
                "frame",
                timed,
                "and direction are for a clip's hooks; a script's have an at",
            )?;
            entry(
                &table.enter(name).enter(index),
                item,
                index.checked_sub(1).map_or(0.0, |before| entries[before].at),
            )?;
        }
    }
    file.model.iter().try_for_each(|definition| model(&root.enter("model"), definition))?;
    for (path, name) in file.named_scripts().filter(|(_, name)| !name.contains(':')) {
        let hint = suggestion(name, file.scripts.keys().map(String::as_str));
        root.require(
            &path,
            file.scripts.contains_key(name),
            format_args!("names the unknown script {name:?}; {hint}"),
        )?;
    }
    file.scripts.keys().try_for_each(|name| {
        let cause = "calls itself without time advancing; give an entry a later `at`, or the call a `pause`";
        root.enter("scripts").require(name, !calls_itself_at_once(file, name), cause)
    })
}

fn names<'a>(table: &Table<'_>, key: &str, mut names: impl ExactSizeIterator<Item = &'a String>) -> Checked {
    table.count(key, names.len(), LIST_MAX)?;
    names.try_for_each(|name| {
        let plain = (1..=limits::NAME_BYTES_MAX).contains(&name.len()) && !name.contains(':');
        table.enter(key).require(
            name,
            plain,
            format_args!("must be 1 to {} bytes, with no colon", limits::NAME_BYTES_MAX),
        )
    })
}

fn short(table: &Table<'_>, key: &str, name: &str) -> Checked {
    table.require(key, name.len() <= limits::NAME_BYTES_MAX, format_args!("is over {} bytes", limits::NAME_BYTES_MAX))
}

fn owner(table: &Table<'_>, owner: &Owner) -> Checked {
    let [low, high] = owner.bounds;
    table.numbers("bounds", low.into_iter().chain(high), SIGNED)?;
    table.require("bounds", low.iter().zip(high).all(|(&low, high)| low <= high), "needs its least corner first")?;
    table.numbers("reach", [owner.reach], SIGNED)?;
    names(table, "parts", owner.parts.keys())?;
    for (name, part) in &owner.parts {
        table.enter("parts").enter(name).numbers("position", part.position, SIGNED)?;
        table.enter("parts").enter(name).numbers("rotation", part.rotation.map(f32::from), ANGLE)?;
    }
    names(table, "triggers", owner.triggers.keys())?;
    for (kind, rows) in &owner.triggers {
        table.enter("triggers").count(kind, rows.len(), LIST_MAX)?;
        table.enter("triggers").require(
            kind,
            rows.iter().all(|row| !row.0.is_nan()),
            "has a threshold that is no number",
        )?;
    }
    names(table, "sounds", owner.sounds.keys())?;
    owner.sounds.iter().try_for_each(|(kind, sound)| short(&table.enter("sounds"), kind, sound))
}

fn model(table: &Table<'_>, model: &Model) -> Checked {
    table.numbers("scale", [model.scale], Model::SCALE)?;
    table.numbers("frame_rate", [model.frame_rate], 1.0..=1000.0)?;
    table.require("clip", model.clip.is_none() || model.file.is_some(), "needs a file")?;
    table.count("hooks", model.hooks.len(), LIST_MAX)?;
    for (clip, entries) in &model.hooks {
        table.enter("hooks").count(clip, entries.len(), LIST_MAX)?;
        for (index, item) in entries.iter().enumerate() {
            let table = table.enter("hooks").enter(clip).enter(index);
            table.require(
                "frame",
                item.frame.is_some() && item.at == 0.0,
                "is needed in a clip's hook, in place of an at",
            )?;
            entry(&table, item, 0.0)?;
        }
    }
    Ok(())
}

fn entry(table: &Table<'_>, entry: &Entry, time_before: f64) -> Checked {
    table.numbers("at", [entry.at as f32], SECONDS)?;
    table.require("at", entry.at >= time_before, format_args!("is before the previous entry's, {time_before}"))?;
    table.require("at", entry.hooks() <= 1, "starts several hooks; give each an entry of its own")?;
    for (key, create) in [("create", &entry.create), ("blocking_create", &entry.blocking_create)] {
        let (table, Some(create)) = (table.enter(key), create) else { continue };
        short(&table, "effect", &create.effect)?;
        short(&table, "part", &create.part)?;
        table.numbers("offset", create.offset, SIGNED)?;
        table.numbers("scale", create.scale, 1.0 / 64.0..=64.0)?;
    }
    table.numbers("call.pause", entry.call.iter().map(|call| call.pause), SECONDS)?;
    if let Some(sound) = &entry.sound {
        table.require(
            "sound",
            sound.name.is_empty() != sound.kind.is_empty(),
            "needs a name or a kind, and not both",
        )?;
        short(table, "sound.name", &sound.name)?;
        table.numbers("sound.probability", [sound.probability], UNIT)?;
        table.numbers("sound.priority", [sound.priority], COUNT)?;
        table.numbers("sound.volume", [sound.volume], FACTOR)?;
    }
    model_hooks(table, entry)
}

fn model_hooks(table: &Table<'_>, entry: &Entry) -> Checked {
    for (key, ramp) in [("transparency", &entry.transparency), ("glow", &entry.glow), ("diffuse", &entry.diffuse)] {
        let Some(ramp) = ramp else { continue };
        table.numbers(key, [ramp.start, ramp.end], UNIT)?;
        table.enter(key).numbers("duration", [ramp.duration], SECONDS)?;
        short(&table.enter(key), "part", &ramp.part)?;
    }
    table.numbers("scale.end", entry.scale.map(|growth| growth.end), FACTOR)?;
    table.numbers("scale.duration", entry.scale.map(|growth| growth.duration), SECONDS)?;
    table.numbers("scroll", entry.scroll.iter().flat_map(|scroll| [scroll.u, scroll.v]), SIGNED)?;
    table.numbers("spin", entry.spin.into_iter().flatten().map(f32::from), SPIN)?;
    if let Some(animate) = &entry.animate {
        table.numbers("animate.speed", [animate.speed], Animate::SPEED)?;
        table.numbers("animate", animate.from.into_iter().chain([animate.fade]), SECONDS)?;
    }
    let names = [
        ("scroll.part", entry.scroll.as_ref().map(|scroll| &scroll.part)),
        ("replace.part", entry.replace.as_ref().map(|replace| &replace.part)),
        ("replace.mesh", entry.replace.as_ref().map(|replace| &replace.mesh)),
        ("animate.clip", entry.animate.as_ref().map(|animate| &animate.clip)),
    ];
    names.into_iter().try_for_each(|(key, name)| name.map_or(Ok(()), |name| short(table, key, name)))
}

/// Follows the calls without a pause among the file's scripts that take no time.
fn calls_itself_at_once(file: &EffectFile, script: &str) -> bool {
    let (mut waiting, mut seen) = (vec![script], std::collections::BTreeSet::new());
    while let Some(name) = waiting.pop() {
        let entries = file.scripts.get(name).filter(|entries| entries.iter().all(|entry| entry.at == 0.0));
        let calls = entries.into_iter().flatten().filter_map(|entry| entry.call.as_ref());
        let called = calls.filter(|call| call.pause < PAUSE_MIN).map(|call| call.script.as_str());
        waiting.extend(called.filter(|&name| seen.insert(name)));
    }
    seen.contains(script)
}
