//! The binary chunk of a GLB, while it is being built.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::{Value, json};

use super::uri;
use crate::error::{Error, excerpt, invalid};
use crate::format::glb::{ALIGNMENT, slice};
use crate::format::image::media_type;
use crate::limits::{FILE_BYTES_MAX, check_limit};

/// Builds a binary chunk from a model's buffers and images.
pub(super) struct Packer<Reader> {
    binary: Vec<u8>,
    /// The range of `binary` that holds each file that has been read, by its path.
    file_ranges: BTreeMap<String, Range<usize>>,
    read: Reader,
}

impl<Reader: FnMut(&str) -> Result<Vec<u8>, String>> Packer<Reader> {
    /// Makes an empty packer, which gets the files that it needs from `read`.
    pub(super) fn new(read: Reader) -> Self {
        Self { binary: Vec::new(), file_ranges: BTreeMap::new(), read }
    }

    /// Gives up the finished chunk.
    pub(super) fn into_binary(self) -> Vec<u8> {
        self.binary
    }

    /// Adds a buffer, whose bytes are `own_binary` if it has no URI. Returns its range of the chunk.
    pub(super) fn add_buffer(&mut self, buffer: &Value, own_binary: &[u8]) -> Result<Range<usize>, Error> {
        let range = match buffer["uri"].as_str() {
            Some(uri) => self.add_uri(uri)?,
            None => self.append(own_binary)?,
        };
        let declared = whole_number(buffer, "byteLength")?;
        if declared > range.len() as u64 {
            return Err(invalid!("it declares {declared} bytes, and its data has only {}", range.len()));
        }
        Ok(range.start..range.start + declared as usize)
    }

    /// Checks a buffer view, and points it at where its buffer now lies in the chunk.
    pub(super) fn move_view(&self, view: &mut Value, buffer_ranges: &[Range<usize>]) -> Result<(), Error> {
        let buffer = whole_number(view, "buffer")?;
        let Some(range) = usize::try_from(buffer).ok().and_then(|index| buffer_ranges.get(index)) else {
            return Err(invalid!("buffer {buffer} does not exist"));
        };
        let offset = if view["byteOffset"].is_null() { 0 } else { whole_number(view, "byteOffset")? };
        let length = whole_number(view, "byteLength")?;
        if slice(&self.binary[range.clone()], offset, length).is_none() {
            return Err(invalid!("it runs past the end of buffer {buffer}"));
        }
        view["buffer"] = 0.into();
        view["byteOffset"] = (range.start as u64 + offset).into();
        Ok(())
    }

    /// Adds the file that an image's URI names, and gives the image a new view in place of the URI.
    pub(super) fn embed_image(&mut self, image: &mut Value, views: &mut Vec<Value>) -> Result<(), Error> {
        let Some(uri) = image.as_object_mut().and_then(|image| image.remove("uri")) else { return Ok(()) };
        let uri = uri.as_str().ok_or_else(|| invalid!("its uri is not text"))?;
        let range = self.add_uri(uri)?;
        if let Some(media_type) = media_type(&self.binary[range.clone()]) {
            image["mimeType"] = media_type.into();
        }
        image["bufferView"] = views.len().into();
        views.push(json!({ "buffer": 0, "byteOffset": range.start, "byteLength": range.len() }));
        Ok(())
    }

    /// Keeps only the bytes of the views that are not `freed`. All of them must have been checked and moved.
    pub(super) fn compact(&mut self, views: &mut [Value], freed: &BTreeSet<usize>) -> Result<(), Error> {
        let old_binary = std::mem::take(&mut self.binary);
        for (index, view) in views.iter_mut().enumerate() {
            // A freed view stays, with no bytes, so that the others keep their numbers.
            let length = if freed.contains(&index) { 0 } else { whole_number(view, "byteLength")? };
            let offset = whole_number(view, "byteOffset")?;
            let new_range = self.append(slice(&old_binary, offset, length).unwrap_or_default())?;
            view["byteOffset"] = new_range.start.into();
            view["byteLength"] = new_range.len().into();
        }
        Ok(())
    }

    /// Adds the bytes that a URI holds or names. A file that has been added already is not read again.
    fn add_uri(&mut self, uri: &str) -> Result<Range<usize>, Error> {
        if uri::is_data(uri) {
            return self.append(&uri::decode_data(uri)?);
        }
        let path = uri::relative_path(uri)?;
        if let Some(range) = self.file_ranges.get(&path) {
            return Ok(range.clone());
        }
        let bytes = (self.read)(&path).map_err(|cause| Error::Read { path: excerpt(&path), cause })?;
        let range = self.append(&bytes)?;
        self.file_ranges.insert(path, range.clone());
        Ok(range)
    }

    fn append(&mut self, bytes: &[u8]) -> Result<Range<usize>, Error> {
        let start = self.binary.len().next_multiple_of(ALIGNMENT);
        check_limit("bytes", start.saturating_add(bytes.len()), FILE_BYTES_MAX)?;
        self.binary.resize(start, 0);
        self.binary.extend(bytes);
        Ok(start..self.binary.len())
    }
}

fn whole_number(object: &Value, key: &str) -> Result<u64, Error> {
    object[key].as_u64().ok_or_else(|| invalid!("its {key} is missing or not a whole number"))
}
