//! Why a model is refused.

/// Why a file cannot be packed or loaded. The caller adds the file's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The file breaks a rule of glTF. The text says which, and where.
    #[error("{0}")]
    Invalid(String),
    /// The model is too large.
    #[error("the model has at least {count} {what}; the limit is {limit}")]
    Limit {
        /// What was counted.
        what: &'static str,
        /// How many had been counted on passing the limit.
        count: usize,
        /// How many are allowed.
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
        /// The path, relative to the model.
        path: String,
        /// What the reader said.
        cause: String,
    },
}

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

impl Error {
    /// Says in what piece of the file a broken rule was found.
    pub(crate) fn at(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Invalid(problem) => Self::Invalid(format!("{place}: {problem}")),
            other => other,
        }
    }
}

/// An [`Error::Invalid`] with a formatted text.
macro_rules! invalid {
    ($($text:tt)*) => { $crate::Error::Invalid(format!($($text)*)) };
}
pub(crate) use invalid;

/// The start of some text from a file, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(200).collect()
}
