//! A mesh particle's axes in the world. The codec has those of quads.

use emberline_codec::Sample;
use glam::Mat3;

use super::source_view::SourceView;

/// The axes of a mesh that has no outline, which follows its emitter. They are as long as its half-extents.
pub(super) fn mesh_axes(sample: &Sample, source_view: &SourceView) -> Mat3 {
    Mat3::from_quat(source_view.placement.rotation.normalize()) * sample.basis()
}
