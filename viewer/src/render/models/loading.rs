//! What a frame lends to its models while they load.

use emberline_codec::Source;

use crate::assets::shared_model::SharedModel;
use crate::notice::{Notice, Notices, Subject};
use crate::render::residency::{Catalog, WorkMeter};
use crate::scene::sources::model_name;

/// Where models come from, how much work they may do in this frame, and where their failures go.
pub(crate) struct Loading<'a> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) meter: &'a mut WorkMeter,
    pub(crate) notices: &'a mut Notices,
}

impl<'a> Loading<'a> {
    /// A source's model, once all of it is on the GPU.
    pub(super) fn resident_model(&self, source: &Source) -> Option<&'a SharedModel> {
        let hash = source.look().texture();
        let model = self.catalog.model(hash)?;
        self.catalog.is_resident(hash).then_some(model)
    }

    /// Raises the notice that a source is not drawn, though its model is usable.
    pub(super) fn refuse(&mut self, source: &Source, cause: impl FnOnce() -> String) {
        let header = source.header();
        self.notices.raise(Subject::Source(header.id.0), || Notice::ModelRegistrationFailed {
            entity: header.owner,
            url: model_name(source).into(),
            cause: cause(),
        });
    }
}
