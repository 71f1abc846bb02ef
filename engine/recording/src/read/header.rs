//! The start of a file: its magic, its MCAP header, and the metadata that describes its stage.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use bytes::Bytes;
use mcap::MAGIC;
use mcap::records::op;

use super::fields::{take_bytes, take_counted, take_record, take_string};
use super::file::McapFile;
use crate::description::{Description, Metadata};
use crate::error::Error;
use crate::format::PROFILE;
use crate::format::limits::DESCRIPTION_BYTES_MAX;

/// What a file says of itself.
pub(crate) struct Header {
    /// The stage that the file is of.
    pub(super) description: Description,
    /// The version of the file's format.
    pub(super) version: u64,
    /// The offset of the first record after the MCAP header.
    pub(crate) records_offset: u64,
}

/// Reads a file's description, and nothing else of it.
pub(crate) fn read_description(path: &Path) -> Result<Description, Error> {
    Ok(McapFile::open(path)?.read_header()?.description)
}

impl McapFile {
    /// Reads the magic, the header and the metadata.
    pub(crate) fn read_header(&self) -> Result<Header, Error> {
        let refusal = |cause: &str| Error::NoRecording(cause.into());
        let mut unread = self.read(0, DESCRIPTION_BYTES_MAX)?;
        let bytes_read = unread.len();
        if bytes_read == 0 {
            return Err(refusal("it is empty"));
        }
        if take_bytes(&mut unread, MAGIC.len() as u64).is_none_or(|magic| magic != MAGIC) {
            return Err(refusal("it does not start as an MCAP file does"));
        }

        let unreadable = || refusal("its header is cut or damaged");
        let mut header = take_record(&mut unread).ok_or_else(unreadable)?;
        let has_our_profile =
            header.opcode == op::HEADER && take_string(&mut header.body).ok_or_else(unreadable)? == PROFILE;
        let records_offset = (bytes_read - unread.len()) as u64;

        // The metadata alone makes a file a recording. The profile only helps to explain a refusal.
        let Some(metadata) = self.find_metadata(records_offset)? else {
            if has_our_profile {
                return Err(refusal("its header is cut or damaged, or its metadata was left out"));
            }
            return Err(refusal("it is an MCAP file of another program"));
        };
        let version = metadata.version()?;
        Ok(Header { description: metadata.description()?, version, records_offset })
    }

    /// Finds Emberline's metadata. Emberline writes it first, but a program that rewrites the file may put it anywhere.
    fn find_metadata(&self, mut offset: u64) -> io::Result<Option<Metadata>> {
        while let Some(record) = self.outline_at(offset)? {
            if record.opcode == op::METADATA
                && let Some(metadata) = parse_metadata(self.read_small_body(&record)?)
            {
                return Ok(Some(metadata));
            }
            offset = record.body.end;
        }
        Ok(None)
    }
}

/// Parses the body of a metadata record, if that is Emberline's.
fn parse_metadata(mut body: Bytes) -> Option<Metadata> {
    if take_string(&mut body)? != PROFILE {
        return None;
    }
    let mut pairs = take_counted(&mut body)?;
    let mut map = BTreeMap::new();
    while let Some(key) = take_string(&mut pairs)
        && let Some(value) = take_string(&mut pairs)
    {
        map.insert(key, value);
    }
    Some(Metadata(map))
}
