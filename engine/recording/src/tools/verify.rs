//! Checks every checksum of a recording, and decodes all of it.

use std::collections::BTreeSet;

use emberline_proto::Tick;

use crate::read::records::{NO_CRC, Record};
use crate::{Cursor, Damage, Entry, Error, MARKERS_MAX, Recording, State};

/// Returns all that is damaged, and calls `visit` with each tick that is not.
pub fn verify(recording: &Recording, mut visit: impl FnMut(&Entry, &State)) -> Result<Vec<Damage>, Error> {
    let (mut cursor, mut missing, mut reached) = (Cursor::checking(), BTreeSet::new(), None);
    let mut unmarked = Vec::new();
    while let Some(entry) = cursor.advance(recording)? {
        if (entry.fresh || entry.change.frame.as_ref().is_some_and(|frame| !frame.looks.is_empty()))
            && missing.len() < MARKERS_MAX
        {
            let used = cursor.state().replica().looks().flat_map(|look| look.textures());
            missing.extend(used.filter(|&hash| !recording.has_asset(hash)));
        }
        let skipped = reached.replace(entry.tick()).map(Tick::next).filter(|&next| next < entry.tick());
        if let Some(first) = skipped.filter(|first| recording.gaps().iter().all(|gap| gap.first_tick != first.0)) {
            unmarked.push(format!("ticks {first} to {} are missing, and no gap is marked", entry.tick().0 - 1));
            unmarked.truncate(1);
        }
        visit(&entry, cursor.state());
    }
    let mut damage = cursor.take_damage();
    damage.extend(recording.damaged_assets());
    // What was named already explains these.
    if damage.is_empty() {
        let lacking = missing.iter().map(|hash| format!("it lacks the asset {hash}"));
        damage.extend(unmarked.into_iter().chain(lacking).map(|cause| Damage::new("file", 0, cause)));
    }
    if damage.is_empty() && !recording.is_cut() {
        damage.extend(check_sections(recording)?);
    }
    Ok(damage)
}

/// The checksums of the whole data section and of the summary, which cover the bytes outside chunks too.
fn check_sections(recording: &Recording) -> Result<Option<Damage>, Error> {
    let (disk, mut offset) = (&recording.disk, recording.disk.header()?.end);
    let (data_crc, summary) = loop {
        match disk.record(offset)? {
            (Record::End { crc }, next) => break (crc, next),
            (Record::Cut, _) => return Ok(Some(Damage::new("record", offset, "the data has no end"))),
            (_, next) => offset = next,
        }
    };
    if data_crc != NO_CRC && data_crc != disk.crc(0..offset)? {
        return Ok(Some(Damage::new("data section", 0, "its checksum differs, in the description or an index")));
    }
    let differs = !disk.has_sound_summary(summary)?;
    Ok(differs.then(|| Damage::new("summary", summary, "its checksum differs")))
}
