//! Writes what can be read of a recording, or of a part of it, as a finished one.

use std::fs::File;
use std::ops::RangeInclusive;
use std::sync::Arc;

use emberline_proto::{AssetHash, Tick};

use crate::{Cursor, Damage, Description, Error, Recording, Writer};

/// Copies `ticks` to `output`, which gets its own first keyframe and only the assets that it uses. Whatever had to be
/// skipped is marked as a gap, and returned.
pub fn copy(
    recording: &Recording,
    ticks: RangeInclusive<Tick>,
    output: File,
    mut progress: impl FnMut(Tick),
) -> Result<Vec<Damage>, Error> {
    let source = recording.clone();
    let assets = Arc::new(move |hash| source.asset(hash).filter(|content| AssetHash::of(content) == hash));
    let description = Description { keeper: String::new(), ..recording.description().clone() };
    let (mut writer, mut cursor, mut last) = (Writer::new(output, description, assets)?, Cursor::default(), None);
    cursor.seek_before(recording, *ticks.start())?;
    while let Some(entry) = cursor.advance(recording)?.filter(|entry| entry.tick() <= *ticks.end()) {
        let tick = entry.tick();
        if tick < *ticks.start() {
            continue;
        }
        if let Some(missing) = last.replace(tick).map(Tick::next).filter(|&missing| missing < tick) {
            let marked = recording.gaps().iter().find(|gap| gap.first_tick == missing.0);
            writer.mark_gap(missing, Tick(tick.0 - 1), marked.map_or("the original was damaged", |gap| &gap.cause))?;
        }
        writer.write(&entry, cursor.state())?;
        progress(tick);
    }
    last.ok_or(Error::Empty)?;
    writer.finish()?;
    Ok(cursor.take_damage().into_iter().chain(recording.damaged_assets()).collect())
}
