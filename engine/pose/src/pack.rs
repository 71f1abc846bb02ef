//! Packing a model and the files that it names into one GLB.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::document::{list_mut, parse, slice};
use crate::error::{excerpt, invalid};
use crate::limits::within;
use crate::material::media_type;
use crate::{Error, FILE_BYTES_MAX, JSON_BYTES_MAX, glb, unused};

/// Packs a `.gltf` or `.glb` file into one self-contained GLB. The same files always give the same bytes.
///
/// `read` is asked once for each file that the model needs, by its decoded path relative to the model, with forward
/// slashes. The path may contain `..`: where it may lead is for `read` to decide. A URI with a scheme other than `data:`,
/// or with an absolute path, is refused unread.
///
/// Images that are never drawn, such as normal maps, are neither read nor kept.
///
/// Only what packing needs is checked; [`Model::from_glb`](crate::Model::from_glb) checks the rest.
pub fn pack(file: &[u8], read: impl FnMut(&str) -> Result<Vec<u8>, String>) -> Result<Vec<u8>, Error> {
    within("bytes", file.len(), FILE_BYTES_MAX)?;
    let (text, own) = if file.starts_with(glb::MAGIC) { glb::split(file)? } else { (file, &[][..]) };
    let mut json = parse(text)?;
    let freed_views = unused::drop_images(&mut json);
    let mut packer = Packer { bin: Vec::new(), files: BTreeMap::new(), read };

    let mut buffers = Vec::new();
    for (index, buffer) in list_mut(&mut json, "buffers").enumerate() {
        let own = if index == 0 { own } else { &[] };
        buffers.push(packer.buffer(buffer, own).map_err(|error| error.at(format_args!("buffer {index}")))?);
    }
    let mut views = Vec::new();
    for (index, view) in list_mut(&mut json, "bufferViews").enumerate() {
        packer.move_view(view, &buffers).map_err(|error| error.at(format_args!("buffer view {index}")))?;
        views.push(view.take());
    }
    for (index, image) in list_mut(&mut json, "images").enumerate() {
        packer.image(image, &mut views).map_err(|error| error.at(format_args!("image {index}")))?;
    }
    if !freed_views.is_empty() {
        packer.compact(&mut views, &freed_views)?;
    }
    if !buffers.is_empty() || !views.is_empty() {
        json["buffers"] = json!([{ "byteLength": packer.bin.len() }]);
        json["bufferViews"] = views.into();
    }

    // Whether serde_json keeps the order of keys depends on the features of other crates in the build.
    json.sort_all_objects();
    let text = json.to_string();
    within("bytes of JSON", text.len(), JSON_BYTES_MAX)?;
    let packed = glb::join(text.as_bytes(), &packer.bin);
    within("bytes", packed.len(), FILE_BYTES_MAX)?;
    Ok(packed)
}

struct Packer<R> {
    bin: Vec<u8>,
    /// Where in `bin` each file that has been read lies.
    files: BTreeMap<String, Range<usize>>,
    read: R,
}

impl<R: FnMut(&str) -> Result<Vec<u8>, String>> Packer<R> {
    /// Takes in a buffer, whose bytes are `own` if it has no URI.
    fn buffer(&mut self, buffer: &Value, own: &[u8]) -> Result<Range<usize>, Error> {
        let range = match buffer["uri"].as_str() {
            Some(uri) => self.take_in(uri)?,
            None => self.append(own)?,
        };
        let declared = number(buffer, "byteLength")?;
        if declared > range.len() as u64 {
            return Err(invalid!("it declares {declared} bytes, and its data has only {}", range.len()));
        }
        Ok(range.start..range.start + declared as usize)
    }

    fn move_view(&self, view: &mut Value, buffers: &[Range<usize>]) -> Result<(), Error> {
        let index = number(view, "buffer")?;
        let buffer = usize::try_from(index).ok().and_then(|index| buffers.get(index));
        let buffer = buffer.ok_or_else(|| invalid!("buffer {index} does not exist"))?;
        let offset = if view["byteOffset"].is_null() { 0 } else { number(view, "byteOffset")? };
        if slice(&self.bin[buffer.clone()], offset, number(view, "byteLength")?).is_none() {
            return Err(invalid!("it runs past the end of buffer {index}"));
        }
        view["buffer"] = 0.into();
        view["byteOffset"] = (buffer.start as u64 + offset).into();
        Ok(())
    }

    fn image(&mut self, image: &mut Value, views: &mut Vec<Value>) -> Result<(), Error> {
        let Some(uri) = image.as_object_mut().and_then(|image| image.remove("uri")) else { return Ok(()) };
        let range = self.take_in(uri.as_str().ok_or_else(|| invalid!("its uri is not text"))?)?;
        if let Some(media_type) = media_type(&self.bin[range.clone()]) {
            image["mimeType"] = media_type.into();
        }
        image["bufferView"] = views.len().into();
        views.push(json!({ "buffer": 0, "byteOffset": range.start, "byteLength": range.len() }));
        Ok(())
    }

    /// Keeps only the bytes of the views that are not `freed`. All of them have been checked and moved into `bin`.
    fn compact(&mut self, views: &mut [Value], freed: &BTreeSet<usize>) -> Result<(), Error> {
        let whole = std::mem::take(&mut self.bin);
        for (index, view) in views.iter_mut().enumerate() {
            let length = if freed.contains(&index) { 0 } else { number(view, "byteLength")? };
            let bytes = slice(&whole, number(view, "byteOffset")?, length).unwrap_or_default();
            view["byteOffset"] = self.append(bytes)?.start.into();
            view["byteLength"] = bytes.len().into();
        }
        Ok(())
    }

    fn take_in(&mut self, uri: &str) -> Result<Range<usize>, Error> {
        if uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
            return self.append(&decode_data(uri)?);
        }
        let path = relative_path(uri)?;
        if let Some(range) = self.files.get(&path) {
            return Ok(range.clone());
        }
        let bytes = (self.read)(&path).map_err(|cause| Error::Read { path: excerpt(&path), cause })?;
        let range = self.append(&bytes)?;
        self.files.insert(path, range.clone());
        Ok(range)
    }

    fn append(&mut self, bytes: &[u8]) -> Result<Range<usize>, Error> {
        let start = self.bin.len().next_multiple_of(4);
        within("bytes", start.saturating_add(bytes.len()), FILE_BYTES_MAX)?;
        self.bin.resize(start, 0);
        self.bin.extend(bytes);
        Ok(start..self.bin.len())
    }
}

fn number(object: &Value, key: &str) -> Result<u64, Error> {
    object[key].as_u64().ok_or_else(|| invalid!("its {key} is missing or not a whole number"))
}

fn decode_data(uri: &str) -> Result<Vec<u8>, Error> {
    let (header, data) = uri.split_once(',').ok_or_else(|| invalid!("its data: URI has no comma"))?;
    let mut bytes: Vec<u8> = percent_decode_str(data).collect();
    if !header.ends_with(";base64") {
        return Ok(bytes);
    }
    bytes.retain(|byte| !byte.is_ascii_whitespace() && *byte != b'=');
    STANDARD_NO_PAD.decode(bytes).map_err(|error| invalid!("its data: URI is not base64: {error}"))
}

/// Judged after decoding, so that `%2F` hides no absolute path. A colon marks a scheme or a Windows drive.
fn relative_path(uri: &str) -> Result<String, Error> {
    let path = percent_decode_str(uri).decode_utf8().map_err(|_| invalid!("its uri does not decode to UTF-8"))?;
    let path = path.replace('\\', "/");
    if path.is_empty() || path.starts_with('/') || path.contains([':', '\0']) {
        return Err(Error::Uri(excerpt(uri)));
    }
    Ok(path)
}
