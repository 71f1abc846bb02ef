//! Checks every checksum of a recording, and decodes all of it.

use std::collections::BTreeSet;

use emberline_codec::VariantName;
use emberline_proto::{AssetHash, Tick};

use crate::error::{Damage, Error};
use crate::format::MARKERS_MAX;
use crate::read::{Cursor, NO_CRC, Record, Recording};
use crate::stream::{Entry, State};

/// Returns all that is damaged in a recording, and calls `visit` with each tick that is not.
pub fn verify(recording: &Recording, mut visit: impl FnMut(&Entry, &State)) -> Result<Vec<Damage>, Error> {
    let mut cursor = Cursor::checking_keyframes();
    let mut absences = Absences::default();
    while let Some(entry) = cursor.advance(recording)? {
        absences.note_assets(recording, &entry, cursor.state());
        absences.note_variants(cursor.state());
        absences.note_tick(recording, entry.tick());
        visit(&entry, cursor.state());
    }

    // Each kind of check is reported only if those before it found nothing, since their findings would explain its own.
    let mut damage = cursor.take_damage();
    damage.extend(recording.damaged_assets());
    if damage.is_empty() {
        damage = absences.into_damage();
    }
    if damage.is_empty()
        && !recording.is_cut()
        && let Some(section_damage) = check_sections(recording)?
    {
        damage.push(section_damage);
    }
    Ok(damage)
}

/// What a file should hold and does not, though nothing in it need be damaged.
#[derive(Default)]
struct Absences {
    latest_tick: Option<Tick>,
    /// The description of the first run of missing ticks that no gap marks.
    first_unmarked_gap: Option<String>,
    /// The assets that looks use, and that the file lacks.
    assets: BTreeSet<AssetHash>,
    /// The variants that plays name, and that the file lacks some needed page of.
    variants: BTreeSet<VariantName>,
}

impl Absences {
    fn note_assets(&mut self, recording: &Recording, entry: &Entry, state: &State) {
        if (entry.fresh || entry.may_name_new_assets()) && self.assets.len() < MARKERS_MAX {
            self.assets.extend(state.assets().filter(|&hash| !recording.has_asset(hash)));
        }
    }

    fn note_variants(&mut self, state: &State) {
        for source in state.replica().streamed() {
            if let Some(play) = source.play().filter(|play| play.lacks_pages(source.tick()))
                && self.variants.len() < MARKERS_MAX
            {
                self.variants.insert(play.name());
            }
        }
    }

    fn note_tick(&mut self, recording: &Recording, tick: Tick) {
        if self.first_unmarked_gap.is_none()
            && let Some(first_missing) = self.latest_tick.map(Tick::next)
            && first_missing < tick
            && recording.gap_starting_at(first_missing).is_none()
        {
            let last_missing = tick.0 - 1;
            self.first_unmarked_gap =
                Some(format!("ticks {first_missing} to {last_missing} are missing, and no gap is marked"));
        }
        self.latest_tick = Some(tick);
    }

    fn into_damage(self) -> Vec<Damage> {
        let mut damage = Vec::new();
        if let Some(cause) = self.first_unmarked_gap {
            damage.push(Damage::new("file", 0, cause));
        }
        for name in self.variants {
            damage.push(Damage::new("file", 0, format!("it lacks pages of the variant {name}")));
        }
        for hash in self.assets {
            damage.push(Damage::new("file", 0, format!("it lacks the asset {hash}")));
        }
        damage
    }
}

/// Checks the checksums of the whole data section and of the summary, which cover the bytes outside chunks too.
fn check_sections(recording: &Recording) -> Result<Option<Damage>, Error> {
    let file = &recording.file;
    let mut offset = file.read_header()?.records_offset;
    loop {
        let found = file.record_at(offset)?;
        match found.record {
            Record::DataEnd { crc } => {
                if crc != NO_CRC && crc != file.crc(0..offset)? {
                    let cause = "its checksum differs, in the description or an index";
                    return Ok(Some(Damage::new("data section", 0, cause)));
                }
                let summary_offset = found.next_offset;
                if !file.is_summary_intact(summary_offset)? {
                    return Ok(Some(Damage::new("summary", summary_offset, "its checksum differs")));
                }
                return Ok(None);
            }
            Record::Cut => return Ok(Some(Damage::new("record", offset, "the data has no end"))),
            _ => offset = found.next_offset,
        }
    }
}
