//! Writes a pack's payloads as they come, and then its index and header.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use super::header::{FORMAT, HEADER_BYTES, Header, RECIPE, Revision};
use super::index::{Entry, Key, StoredPayload};

/// Writes one pack into an empty file.
pub(super) struct Writer<'a> {
    file: &'a File,
    /// The offset at which the next payload goes.
    end: u64,
    /// The payloads that have been written, in the order of the index.
    written: BTreeMap<Key, WrittenPayload>,
}

struct WrittenPayload {
    entry: Entry,
    /// The words that name the payload in an error.
    label: String,
}

impl<'a> Writer<'a> {
    pub(super) fn new(file: &'a File) -> Self {
        Self { file, end: HEADER_BYTES as u64, written: BTreeMap::new() }
    }

    /// Adds a payload. If its key is taken, it must be the same in every byte, and is then stored only once.
    pub(super) fn add(&mut self, key: Key, label: &str, stored: &StoredPayload) -> io::Result<()> {
        if let Some(WrittenPayload { entry, label: first_label }) = self.written.get(&key) {
            let mut first_bytes = vec![0; entry.stored_bytes()];
            self.file.seek(SeekFrom::Start(entry.offset))?;
            self.file.read_exact(&mut first_bytes)?;
            if first_bytes != stored.bytes {
                let cause = format!("{first_label} and {label} differ but have one key; rename or change either");
                return Err(io::Error::other(cause));
            }
            return Ok(());
        }
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.write_all(&stored.bytes)?;
        self.written.insert(key, WrittenPayload { entry: Entry::new(key, self.end, stored), label: label.into() });
        self.end += stored.bytes.len() as u64;
        Ok(())
    }

    /// Writes the index and the header. `base` is the revision that an overlay was baked on.
    pub(super) fn finish(mut self, revision: Revision, base: Option<Revision>) -> io::Result<()> {
        let index: Vec<u8> = self.written.values().flat_map(|payload| payload.entry.to_bytes()).collect();
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.write_all(&index)?;

        let header = Header {
            format: FORMAT,
            recipe: RECIPE,
            entry_count: self.written.len() as u32,
            index_offset: self.end,
            revision,
            base,
            index_checksum: crc32fast::hash(&index),
        };
        self.file.rewind()?;
        self.file.write_all(&header.to_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_things_with_one_key_must_be_equal_or_both_are_named() {
        let file = tempfile::tempfile().unwrap();
        let mut writer = Writer::new(&file);
        writer.add(Key::NAMES, "fire", &StoredPayload::new("abc".into())).unwrap();
        writer.add(Key::NAMES, "its twin", &StoredPayload::new("abc".into())).unwrap();
        assert_eq!(writer.end, HEADER_BYTES as u64 + 3);

        let error = writer.add(Key::NAMES, "ice", &StoredPayload::new("abd".into())).unwrap_err();
        assert!(error.to_string().starts_with("fire and ice differ"), "{error}");
    }
}
