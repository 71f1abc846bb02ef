//! Writes what can be read of a recording, or of a part of it, as a finished one.

use std::fs::File;
use std::ops::RangeInclusive;
use std::sync::Arc;

use emberline_proto::Tick;

use crate::description::Description;
use crate::error::{Damage, Error};
use crate::read::{Cursor, Recording};
use crate::write::Writer;

/// Copies `ticks` to `output`, which gets its own first keyframe and only the assets that it uses.
///
/// Whatever had to be skipped is marked as a gap, and returned.
pub fn copy(
    recording: &Recording,
    ticks: RangeInclusive<Tick>,
    output: File,
    mut progress: impl FnMut(Tick),
) -> Result<Vec<Damage>, Error> {
    let asset_source = recording.clone();
    let assets = Arc::new(move |hash| asset_source.intact_asset(hash));
    // A copy has no keeper, so that no daemon's size limit removes it.
    let description = Description { keeper: String::new(), ..recording.description().clone() };
    let mut writer = Writer::new(output, description, assets)?;

    let mut cursor = Cursor::default();
    cursor.seek_before(recording, *ticks.start())?;
    let mut last_copied: Option<Tick> = None;
    while let Some(entry) = cursor.advance(recording)? {
        let tick = entry.tick();
        if tick > *ticks.end() {
            break;
        }
        if tick < *ticks.start() {
            continue;
        }
        if let Some(first_missing) = last_copied.map(Tick::next)
            && first_missing < tick
        {
            let cause = recording.gap_starting_at(first_missing).map_or("the original was damaged", |gap| &gap.cause);
            writer.mark_gap(first_missing, Tick(tick.0 - 1), cause)?;
        }
        writer.write(&entry, cursor.state())?;
        last_copied = Some(tick);
        progress(tick);
    }
    if last_copied.is_none() {
        return Err(Error::Empty);
    }
    writer.finish()?;

    let mut damage = cursor.take_damage();
    damage.extend(recording.damaged_assets());
    Ok(damage)
}
