//! Why a model is refused.

/// The most characters of a file's own text that a message quotes.
const EXCERPT_CHARACTERS_MAX: usize = 200;

/// Why a file cannot be packed or loaded. The caller adds the file's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The file breaks a rule of glTF. The text says which, and where.
    #[error("{0}")]
    Invalid(String),
    /// The model is too large.
    #[error("the model has at least {count} {what}; the limit is {limit}")]
    Limit {
        /// The things that were counted, such as `vertices`.
        what: &'static str,
        /// The number that had been counted when the limit was passed.
        count: usize,
        /// The number that a model may have.
        limit: usize,
    },
    /// The model cannot be read without this extension.
    #[error("the model requires the glTF extension {0}, which is not supported; {cure}", cure = cure(.0))]
    Extension(String),
    /// The model names a file by this URI, which has a scheme or an absolute path.
    #[error("the model refers to {0:?}, which is not a relative path; nothing is fetched, so put the file beside it")]
    Uri(String),
    /// A file that the model names could not be read.
    #[error("cannot read {path:?}, which the model refers to: {cause}")]
    Read {
        /// The file's path, relative to the model.
        path: String,
        /// The error that the caller's reader gave.
        cause: String,
    },
}

impl Error {
    /// Adds to a broken rule's message the piece of the file in which it was found. Other errors stay as they are.
    pub(crate) fn located_in(self, piece: impl std::fmt::Display) -> Self {
        match self {
            Self::Invalid(problem) => Self::Invalid(format!("{piece}: {problem}")),
            other => other,
        }
    }
}

/// What an artist can do about an extension that is not supported.
fn cure(extension: &str) -> &'static str {
    match extension {
        "KHR_draco_mesh_compression" | "EXT_meshopt_compression" | "KHR_meshopt_compression" => {
            "export it again with mesh compression turned off"
        }
        "KHR_texture_basisu" | "EXT_texture_webp" | "EXT_texture_avif" | "MSFT_texture_dds" => {
            "export it again with PNG or JPEG textures"
        }
        "KHR_materials_pbrSpecularGlossiness" => "export it again with metallic-roughness materials",
        _ => "export it without",
    }
}

/// Makes an [`Error::Invalid`] with a formatted text.
macro_rules! invalid {
    ($($text:tt)*) => { $crate::error::Error::Invalid(format!($($text)*)) };
}
pub(crate) use invalid;

/// The start of some text from a file, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(EXCERPT_CHARACTERS_MAX).collect()
}
