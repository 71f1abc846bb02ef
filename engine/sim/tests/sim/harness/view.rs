//! A further view of a stage, with settings of its own.

use emberline_codec::{Replica, Snapshot, SpatialIndex, ViewEncoder, ViewFilter};
use emberline_proto::TickRate;
use emberline_proto::v1::{Camera, Frame, SetView};
use emberline_sim::Stage;

/// Returns the settings of a view through a camera, or with none of everything.
pub fn camera_or_everything(camera: Option<Camera>) -> SetView {
    SetView { camera, everything: camera.is_none(), ..SetView::default() }
}

/// Both ends of one view: the daemon's encoder, and the viewer's replica.
pub struct View {
    pub settings: SetView,
    pub encoder: ViewEncoder,
    pub replica: Replica,
    index: SpatialIndex,
}

impl View {
    pub fn new(settings: SetView) -> Self {
        Self {
            settings,
            encoder: ViewEncoder::new(TickRate::default()),
            replica: Replica::default(),
            index: SpatialIndex::default(),
        }
    }

    /// Makes a view of the whole stage.
    pub fn of_everything() -> Self {
        Self::new(camera_or_everything(None))
    }

    /// Makes a view from the origin, along −Z.
    pub fn ahead() -> Self {
        Self::new(camera_or_everything(Some(Camera { fov_y: 1.0, aspect: 1.0, ..Camera::default() })))
    }

    /// Encodes the view's frame of a tick, and does not decode it.
    pub fn encode(&mut self, snapshot: &Snapshot<'_>) -> Option<Frame> {
        self.index.update(snapshot);
        self.encoder.frame(snapshot, &ViewFilter::new(&self.settings).unwrap(), &self.index)
    }

    /// Encodes and decodes the view's frame of a stage's latest tick. Returns the frame, if there was one.
    pub fn follow(&mut self, stage: &Stage) -> Option<Frame> {
        let frame = self.encode(&stage.snapshot())?;
        self.replica.apply(frame.clone()).unwrap();
        self.replica.play_to(0.0);
        Some(frame)
    }

    /// Returns the owner of each source that the replica holds.
    pub fn owners(&self) -> Vec<u64> {
        self.replica.sources().map(|source| source.header().owner).collect()
    }
}
