//! Bounds the memory and the stack that another tool's file can take.

use std::io::Read;

/// The largest file. Effekseer's XML takes about 4 KiB a node, so this is four times what the largest effect needs.
pub(crate) const FILE_BYTES_MAX: usize = 64 << 20;
/// The most that a file's compressed data may inflate to.
const INFLATED_BYTES_MAX: usize = 16 << 20;
/// The most elements in one file.
pub(super) const ELEMENTS_MAX: usize = 1 << 21;
/// The deepest that elements may nest, since trees are walked by recursion.
const DEPTH_MAX: usize = 96;

/// The message for a file that ends too soon.
pub(crate) const CUT_SHORT: &str = "the file is cut short";

pub(crate) fn check_depth(depth: usize) -> Result<(), String> {
    if depth > DEPTH_MAX {
        return Err(format!("its elements nest past the limit of {DEPTH_MAX}"));
    }
    Ok(())
}

pub(crate) fn check_element_count(count: usize) -> Result<(), String> {
    if count > ELEMENTS_MAX {
        return Err(format!("it is past the limit of {ELEMENTS_MAX} elements"));
    }
    Ok(())
}

/// Checks the text that has been read from a binary file, which can refer to one string any number of times.
pub(crate) fn check_text_bytes(text_bytes: usize) -> Result<(), String> {
    if text_bytes > FILE_BYTES_MAX {
        return Err(format!("its text swells past the limit of {FILE_BYTES_MAX} bytes"));
    }
    Ok(())
}

/// Returns all that a decompressor gives, if that is within the limit.
pub(crate) fn inflate(decompressor: impl Read) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    if let Err(error) = decompressor.take(INFLATED_BYTES_MAX as u64 + 1).read_to_end(&mut bytes) {
        return Err(format!("its compressed data is damaged or cut short: {error}"));
    }
    if bytes.len() > INFLATED_BYTES_MAX {
        return Err(format!("its compressed data swells past the limit of {INFLATED_BYTES_MAX} bytes"));
    }
    Ok(bytes)
}
