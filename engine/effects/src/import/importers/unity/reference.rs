//! How one of Unity's objects names another.

use crate::import::context::ImportContext;
use crate::import::syntax::Element;

/// The GUIDs of the two files of resources that come with the engine.
const BUILT_IN_GUIDS: [&str; 2] = ["0000000000000000e000000000000000", "0000000000000000f000000000000000"];
/// A GUID has this many hexadecimal digits.
const GUID_DIGITS: usize = 32;

/// A reference, which a file writes as `{fileID: 2100000, guid: 1bc5…, type: 2}`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reference {
    /// The object's id within its file.
    pub(super) file_id: i64,
    /// The GUID of the object's file, or `None` if that is the file which holds the reference.
    pub(super) guid: Option<String>,
}

impl Reference {
    /// Reads a reference, or returns `None` if it names nothing.
    pub(super) fn of(element: &Element) -> Option<Self> {
        element.mark_all_read();
        let file_id = element.get("fileID").text.parse().ok().filter(|&id| id != 0)?;
        let guid: String = element.get("guid").text.chars().take(GUID_DIGITS).collect();
        let is_local = guid.bytes().all(|digit| digit == b'0');
        Some(Self { file_id, guid: (!is_local).then(|| guid.to_ascii_lowercase()) })
    }

    /// Returns a reference to one of the materials or textures that come with the engine.
    pub(super) fn built_in(file_id: i64) -> Self {
        Self { file_id, guid: Some(BUILT_IN_GUIDS[1].into()) }
    }

    /// Returns the id that a reference names, if the object is in the same file.
    pub(super) fn local_id(element: &Element) -> Option<i64> {
        Self::of(element).filter(|reference| reference.guid.is_none()).map(|reference| reference.file_id)
    }

    /// Returns whether the object comes with the engine, so that its id alone says what it is.
    pub(super) fn is_built_in(&self) -> bool {
        self.guid.as_deref().is_some_and(|guid| BUILT_IN_GUIDS.contains(&guid))
    }

    /// Returns the path of the object's file from the project's folder.
    pub(super) fn path(&self, context: &ImportContext<'_>) -> Result<String, String> {
        let guid = self.guid.as_deref().ok_or("it has no file of its own")?;
        context.path_of_id(guid).ok_or_else(|| format!("no .meta file in the project has the GUID {guid}"))
    }
}
