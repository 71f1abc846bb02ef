//! Notices: what a viewer could not do as it was asked, though it goes on.

use std::collections::HashSet;
use std::fmt;

use emberline_codec::{Replica, VariantFault, VariantName};
use emberline_lane::Blend;
use emberline_proto::{AssetHash, limits, v1};
use serde::Serialize;

/// Past this many subjects, the record of those that have been raised starts afresh.
const SUBJECTS_MAX: usize = 1 << 14;
/// The most notices that wait to be taken. A later one is raised when there is room, if its cause lasts.
const WAITING_MAX: usize = 256;
/// What stands between a notice's name and its message, when it is displayed.
const SEPARATOR: &str = ": ";

/// A degradation. Each is delivered once, however long its cause lasts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "name", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Notice {
    /// Frames are drawn without the post chain while something in them filters a background that the chain cannot hold.
    EffectsRefusedBlending {
        /// The first blend in the frame that filters its background.
        blend: Blend,
    },
    /// The device cannot draw into half-float targets, so frames are drawn without the post chain.
    PostUnavailable,
    /// The host's frame cannot be read, so distortion is not drawn.
    DistortionUnavailable,
    /// The picture is larger than the canvas that the budgets declare. It is still drawn at full size.
    PostTargetsOverBudget {
        /// The bytes by which the post chain's targets pass what was reserved.
        excess_bytes: u64,
    },
    /// A model is unusable, so what uses it is not drawn.
    ModelLoadFailed {
        /// The model's name in the daemon's library.
        url: String,
        /// Why the model is unusable, for people.
        cause: String,
    },
    /// One placement of a model is not drawn.
    ModelRegistrationFailed {
        /// The game's id for the placement.
        entity: u64,
        /// The model's name in the daemon's library.
        url: String,
        /// Why the placement is not drawn, for people.
        cause: String,
    },
    /// A texture is unusable, so what uses it is not drawn.
    AssetUnusable {
        /// The texture's hash, in hexadecimal.
        asset: String,
        /// Why the texture is unusable, for people.
        cause: String,
        /// The game's id for what first needed the texture.
        first_owner: u64,
    },
    /// A variant is damaged or over a limit, so its plays are not drawn.
    VariantUnusable {
        /// The variant's name, in hexadecimal.
        variant: String,
        /// The name of the variant's first look, which begins with its effect's.
        producer: String,
        /// Why the variant is unusable, for people.
        cause: String,
    },
}

impl Notice {
    /// The notice's stable name, which is also the `name` of its JSON form.
    pub fn name(&self) -> &'static str {
        match self {
            Self::EffectsRefusedBlending { .. } => "effects-refused-blending",
            Self::PostUnavailable => "post-unavailable",
            Self::DistortionUnavailable => "distortion-unavailable",
            Self::PostTargetsOverBudget { .. } => "post-targets-over-budget",
            Self::ModelLoadFailed { .. } => "model-load-failed",
            Self::ModelRegistrationFailed { .. } => "model-registration-failed",
            Self::AssetUnusable { .. } => "asset-unusable",
            Self::VariantUnusable { .. } => "variant-unusable",
        }
    }

    /// The notice as a report carries it, with its message cut to the protocol's limit.
    fn to_report(&self) -> v1::ViewerNotice {
        let mut message = self.to_string().split_off(self.name().len() + SEPARATOR.len());
        message.truncate(message.floor_char_boundary(limits::NOTICE_BYTES_MAX));
        v1::ViewerNotice { name: self.name().into(), message }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{SEPARATOR}", self.name())?;
        match self {
            Self::EffectsRefusedBlending { blend } => {
                write!(
                    f,
                    "post-processing is off while the blend {blend:?} is in the scene, since it needs the background"
                )
            }
            Self::PostUnavailable => write!(f, "post-processing is off, since this device has no half-float targets"),
            Self::DistortionUnavailable => write!(
                f,
                "distortion is not drawn, since the picture cannot be read (a wgpu target needs TEXTURE_BINDING)"
            ),
            Self::PostTargetsOverBudget { excess_bytes } => {
                write!(f, "post-processing takes {excess_bytes} bytes more than the declared canvas reserves")
            }
            Self::ModelLoadFailed { url, cause } => write!(f, "model {url:?} is not drawn: {cause}"),
            Self::ModelRegistrationFailed { entity, url, cause } => {
                write!(f, "model {url:?} of owner {entity} is not drawn: {cause}")
            }
            Self::VariantUnusable { variant, producer, cause } => {
                write!(f, "plays of variant {variant} of {producer:?} are not drawn: {cause}")
            }
            Self::AssetUnusable { asset, cause, first_owner } => {
                write!(f, "what uses texture {asset} is not drawn (first owner {first_owner}): {cause}")
            }
        }
    }
}

/// What a notice is about. Only one notice is raised for each subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Blending,
    HalfFloat,
    Distortion,
    /// A new peak in the bytes by which the post chain's targets are over their budget.
    PeakExcess(u64),
    Asset(AssetHash),
    Variant(VariantName),
    /// The source that has this id.
    Source(u64),
}

/// The notices that a renderer has raised.
#[derive(Debug, Default)]
pub(crate) struct Notices {
    raised: HashSet<Subject>,
    /// The notices that the renderer's user has not yet taken.
    waiting: Vec<Notice>,
    /// The latest notices, newest first, for the daemon's dashboard.
    latest: Vec<v1::ViewerNotice>,
}

impl Notices {
    /// Raises a notice, unless its subject has had one. A cause recurs in every frame, so `build` is called only then.
    pub(crate) fn raise(&mut self, subject: Subject, build: impl FnOnce() -> Notice) {
        if self.raised.len() >= SUBJECTS_MAX {
            self.raised.clear();
        }
        if self.waiting.len() < WAITING_MAX && self.raised.insert(subject) {
            let notice = build();
            self.latest.insert(0, notice.to_report());
            self.latest.truncate(limits::REPORT_NOTICES_MAX);
            self.waiting.push(notice);
        }
    }

    /// Raises a notice for each variant that a replica has newly found to be unusable.
    pub(crate) fn raise_variant_faults(&mut self, replica: &mut Replica) {
        for VariantFault { name, producer, cause } in replica.take_variant_faults() {
            self.raise(Subject::Variant(name), || Notice::VariantUnusable {
                variant: name.to_string(),
                producer,
                cause: cause.to_string(),
            });
        }
    }

    pub(crate) fn take(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.waiting)
    }

    /// The latest notices, newest first, whether or not they have been taken.
    pub(crate) fn latest(&self) -> &[v1::ViewerNotice] {
        &self.latest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lasting_cause_builds_one_notice_with_a_stable_name_and_fields() {
        let mut notices = Notices::default();
        let mut built = 0;
        for _ in 0..100 {
            notices.raise(Subject::Blending, || {
                built += 1;
                Notice::EffectsRefusedBlending { blend: Blend::Mod2x }
            });
        }
        let taken = notices.take();
        assert_eq!(built, 1);
        assert_eq!(taken.len(), 1);
        assert_eq!(taken[0].name(), "effects-refused-blending");
        let json = serde_json::to_string(&taken[0]).unwrap();
        assert_eq!(json, r#"{"name":"effects-refused-blending","blend":"mod2x"}"#);
    }
}
