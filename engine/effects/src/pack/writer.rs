//! Writes a pack's payloads as they come, and then its index and header.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use super::layout::{Entry, FORMAT, HEADER_BYTES, Header, Key, RECIPE, Revision, Stored};

pub(super) struct Writer<'a> {
    file: &'a File,
    end: u64,
    /// Each with what it is, for people.
    entries: BTreeMap<Key, (Entry, String)>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(file: &'a File) -> Self {
        Self { file, end: HEADER_BYTES as u64, entries: BTreeMap::new() }
    }

    /// What has a key that is taken must be the same in every byte, and is then stored once.
    pub(super) fn add(&mut self, key: Key, label: &str, stored: &Stored) -> io::Result<()> {
        if let Some((entry, first)) = self.entries.get(&key) {
            let mut known = vec![0; entry.stored_bytes()];
            self.file.seek(SeekFrom::Start(entry.offset))?;
            self.file.read_exact(&mut known)?;
            let clash =
                || io::Error::other(format!("{first} and {label} differ but have one key; rename or change either"));
            return (known == stored.bytes).then_some(()).ok_or_else(clash);
        }
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.write_all(&stored.bytes)?;
        self.entries.insert(key, (Entry::new(key, self.end, stored), label.into()));
        self.end += stored.bytes.len() as u64;
        Ok(())
    }

    pub(super) fn finish(mut self, revision: Revision, base: Option<Revision>) -> io::Result<()> {
        let index: Vec<u8> = self.entries.values().flat_map(|(entry, _)| entry.to_bytes()).collect();
        let (count, index_crc) = (self.entries.len() as u32, crc32fast::hash(&index));
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.write_all(&index)?;
        self.file.rewind()?;
        self.file.write_all(
            &Header { format: FORMAT, recipe: RECIPE, count, index_offset: self.end, revision, base, index_crc }
                .to_bytes(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_things_with_one_key_must_be_equal_or_both_are_named() {
        let file = tempfile::tempfile().unwrap();
        let mut writer = Writer::new(&file);
        writer.add(Key::NAMES, "fire", &Stored::of("abc".into())).unwrap();
        writer.add(Key::NAMES, "its twin", &Stored::of("abc".into())).unwrap();
        assert_eq!(writer.end, HEADER_BYTES as u64 + 3);
        let error = writer.add(Key::NAMES, "ice", &Stored::of("abd".into())).unwrap_err();
        assert!(error.to_string().starts_with("fire and ice differ"), "{error}");
    }
}
