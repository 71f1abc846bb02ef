//! What the catalog knows of one asset.

use std::sync::Arc;

use emberline_proto::AssetHash;

use super::memory_account::{Category, Charge};
use crate::assets::Asset;
use crate::notice::{Notice, Notices, Subject};

/// Keeps an asset from eviction until it is dropped.
#[derive(Debug)]
pub(super) struct Lease(#[expect(dead_code, reason = "only its count is read")] Arc<()>);

/// How far an asset is on its way into memory.
#[derive(Debug, Default)]
pub(super) enum LoadState {
    #[default]
    Absent,
    /// It has been asked for, or has arrived and waits to be admitted.
    Requested,
    Decoded {
        asset: Arc<Asset>,
        charges: Vec<Charge>,
    },
    Failed,
}

/// How far an asset is on its way to the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum UploadState {
    #[default]
    Absent,
    Queued,
    Resident,
    /// There was no room. It is tried again when something is let go.
    NoRoom,
}

#[derive(Debug, Default)]
pub(super) struct Entry {
    /// Each lease holds a clone of this.
    leases: Arc<()>,
    /// The game's id for what first needed the asset, for notices.
    first_owner: u64,
    /// The name of a model, or `None` for a texture.
    model_name: Option<String>,
    pub(super) load: LoadState,
    pub(super) upload: UploadState,
    /// The catalog's clock when the asset was last seen to be owned.
    pub(super) last_used: u64,
}

impl Entry {
    pub(super) fn new(first_owner: u64, model_name: Option<&str>) -> Self {
        Self { first_owner, model_name: model_name.map(Into::into), ..Self::default() }
    }

    pub(super) fn lease(&self) -> Lease {
        Lease(self.leases.clone())
    }

    /// Whether anything holds a lease on the asset.
    pub(super) fn is_owned(&self) -> bool {
        Arc::strong_count(&self.leases) > 1
    }

    fn is_model(&self) -> bool {
        self.model_name.is_some()
    }

    /// The decoded asset, while it is in memory.
    pub(super) fn asset(&self) -> Option<&Arc<Asset>> {
        match &self.load {
            LoadState::Decoded { asset, .. } => Some(asset),
            _ => None,
        }
    }

    /// Whether the decoded asset is in memory, and counts in a category.
    pub(super) fn is_charged_to(&self, category: Category) -> bool {
        match &self.load {
            LoadState::Decoded { charges, .. } => charges.iter().any(|charge| charge.category == category),
            _ => false,
        }
    }

    /// Whether the asset must be asked for.
    pub(super) fn needs_request(&self) -> bool {
        // A texture on the GPU needs no decoded copy; a model does, to be posed and picked.
        let needs_decoded_copy = self.is_model() || self.upload == UploadState::Absent;
        self.is_owned() && matches!(self.load, LoadState::Absent) && needs_decoded_copy
    }

    /// Whether the decoded copy can be dropped without harm to the view.
    pub(super) fn is_decoded_copy_spare(&self) -> bool {
        !self.is_owned() || (!self.is_model() && self.upload == UploadState::Resident)
    }

    /// Whether there is nothing more to wait for: the asset can be drawn, or has been refused.
    pub(super) fn is_settled(&self) -> bool {
        if matches!(self.load, LoadState::Failed) {
            return true;
        }
        match self.upload {
            UploadState::Resident | UploadState::NoRoom => !self.is_model() || self.asset().is_some(),
            UploadState::Absent | UploadState::Queued => false,
        }
    }

    /// Refuses a model where a texture is needed, and the reverse.
    pub(super) fn check_kind(&self, asset: Asset) -> Result<Asset, String> {
        if asset.model.is_some() == self.is_model() {
            Ok(asset)
        } else if self.is_model() {
            Err("it is a texture, and no model".into())
        } else {
            Err("it is a model, and no texture".into())
        }
    }

    /// Raises the notice that what uses the asset is not drawn.
    pub(super) fn report_unusable(&self, hash: AssetHash, cause: &str, notices: &mut Notices) {
        notices.raise(Subject::Asset(hash), || match self.model_name.clone() {
            Some(url) => Notice::ModelLoadFailed { url, cause: cause.into() },
            None => {
                Notice::AssetUnusable { asset: hash.to_string(), cause: cause.into(), first_owner: self.first_owner }
            }
        });
    }
}
