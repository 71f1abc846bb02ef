//! What a viewer could not do as it was asked.

use std::collections::HashSet;
use std::fmt;

use emberline_lane::Blend;
use emberline_proto::{AssetHash, limits, v1};
use serde::Serialize;

/// Past this many, the record of what has been said starts afresh.
const SAID_MAX: usize = 1 << 14;
/// Notices that wait to be taken. A later one is said when there is room, if its cause lasts.
const WAITING_MAX: usize = 256;

/// A degradation. Each is delivered once, however long its cause lasts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "name", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Notice {
    /// Frames are drawn without the post chain while something in them filters a background that the chain cannot hold.
    EffectsRefusedBlending {
        /// The first such blend.
        blend: Blend,
    },
    /// The device cannot draw into half-float targets, so frames are drawn without the post chain.
    PostUnavailable,
    /// The host's frame cannot be read, so distortion is not drawn.
    DistortionUnavailable,
    /// The picture is larger than the canvas that the budgets declare. It is still drawn at full size.
    PostTargetsOverBudget {
        /// By how much its targets pass what was reserved.
        excess_bytes: u64,
    },
    /// What uses a model is not drawn.
    ModelLoadFailed {
        /// Its name in the daemon's library.
        url: String,
        /// Why.
        cause: String,
    },
    /// One placement of a model is not drawn.
    ModelRegistrationFailed {
        /// The game's id for it.
        entity: u64,
        /// Its model's name.
        url: String,
        /// Why.
        cause: String,
    },
    /// What uses a texture is not drawn.
    AssetUnusable {
        /// Its hash, in hexadecimal.
        asset: String,
        /// Why.
        cause: String,
        /// The game's id for what first needed it.
        first_owner: u64,
    },
}

impl Notice {
    /// Its stable name.
    pub fn name(&self) -> &'static str {
        match self {
            Self::EffectsRefusedBlending { .. } => "effects-refused-blending",
            Self::PostUnavailable => "post-unavailable",
            Self::DistortionUnavailable => "distortion-unavailable",
            Self::PostTargetsOverBudget { .. } => "post-targets-over-budget",
            Self::ModelLoadFailed { .. } => "model-load-failed",
            Self::ModelRegistrationFailed { .. } => "model-registration-failed",
            Self::AssetUnusable { .. } => "asset-unusable",
        }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.name())?;
        match self {
            Self::EffectsRefusedBlending { blend } => {
                write!(
                    f,
                    "post-processing is off while the blend {blend:?} is in the scene, since it needs the background"
                )
            }
            Self::PostUnavailable => write!(f, "post-processing is off, since this device has no half-float targets"),
            Self::DistortionUnavailable => write!(f, "distortion is not drawn, since the target lacks TEXTURE_BINDING"),
            Self::PostTargetsOverBudget { excess_bytes } => {
                write!(f, "post-processing takes {excess_bytes} bytes more than the declared canvas reserves")
            }
            Self::ModelLoadFailed { url, cause } => write!(f, "model {url:?} is not drawn: {cause}"),
            Self::ModelRegistrationFailed { entity, url, cause } => {
                write!(f, "model {url:?} of owner {entity} is not drawn: {cause}")
            }
            Self::AssetUnusable { asset, cause, first_owner } => {
                write!(f, "what uses texture {asset} is not drawn (first owner {first_owner}): {cause}")
            }
        }
    }
}

/// What a notice is said once for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Blending,
    HalfFloat,
    Distortion,
    Peak(u64),
    Asset(AssetHash),
    Source(u64),
}

#[derive(Debug, Default)]
pub(crate) struct Notices {
    said: HashSet<Subject>,
    waiting: Vec<Notice>,
    /// The latest, for the daemon's dashboard.
    pub(crate) latest: Vec<v1::ViewerNotice>,
}

impl Notices {
    /// Only a subject's first occurrence builds a notice.
    pub(crate) fn raise(&mut self, subject: Subject, notice: impl FnOnce() -> Notice) {
        if self.said.len() >= SAID_MAX {
            self.said.clear();
        }
        if self.waiting.len() < WAITING_MAX && self.said.insert(subject) {
            let notice = notice();
            let mut message = notice.to_string().split_off(notice.name().len() + 2);
            message.truncate(message.floor_char_boundary(limits::NOTICE_BYTES_MAX));
            self.latest.insert(0, v1::ViewerNotice { name: notice.name().into(), message });
            self.latest.truncate(limits::REPORT_NOTICES_MAX);
            self.waiting.push(notice);
        }
    }

    pub(crate) fn take(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.waiting)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lasting_cause_builds_one_notice_with_a_stable_name_and_fields() {
        let (mut notices, mut built) = (Notices::default(), 0);
        for _ in 0..100 {
            notices.raise(Subject::Blending, || {
                built += 1;
                Notice::EffectsRefusedBlending { blend: Blend::Mod2x }
            });
        }
        let said = notices.take();
        assert_eq!((built, said.len(), said[0].name()), (1, 1, "effects-refused-blending"));
        assert_eq!(serde_json::to_string(&said[0]).unwrap(), r#"{"name":"effects-refused-blending","blend":"mod2x"}"#);
    }
}
