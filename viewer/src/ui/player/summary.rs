//! What a run did.

use std::collections::BTreeMap;

use emberline_codec::Replica;

use crate::{Findings, Notice};

/// Families that a run tells apart. A game names its own.
const FAMILIES_MAX: usize = 256;
const NOTICES_MAX: usize = 64;

/// What a run did. Particles, draws and calls are the last drawn frame's.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Summary {
    /// Received.
    pub frames: u64,
    /// Their size on the wire.
    pub bytes: u64,
    /// Of assets that came from the daemon and not from the disk cache. A native front end counts them.
    pub asset_bytes: u64,
    /// Streams that the daemon restarted.
    pub resyncs: u64,
    /// Connections after the first.
    pub reconnects: u64,
    /// Graphics devices after the first.
    pub restarts: u64,
    /// In the view's sources.
    pub particles: u64,
    /// Recorded in the lane.
    pub draws: u64,
    /// Submitted.
    pub draw_calls: u64,
    /// Draws that a tripwire dropped.
    pub tripwires: u64,
    /// The stage's, in the last picture.
    pub tick: u64,
    /// Pictures drawn.
    pub frames_drawn: u64,
    /// Times that nothing had changed, so that the last picture stood.
    pub frames_held: u64,
    /// Sounds that the view was told of.
    pub cues: u64,
    /// By family, the most sources that were live at once in a drawn frame.
    pub families: BTreeMap<String, u64>,
    /// The first 64 degradations.
    pub notices: Vec<Notice>,
    /// What the probes found in the last frame.
    #[serde(flatten)]
    pub findings: Findings,
}

impl Summary {
    pub(super) fn note(&mut self, notice: Notice) {
        tracing::warn!("{notice}");
        self.notices.extend((self.notices.len() < NOTICES_MAX).then_some(notice));
    }

    /// Counts a picture of this replica.
    pub(super) fn tally(&mut self, replica: &mut Replica) {
        self.frames_drawn += 1;
        for cue in replica.take_cues() {
            tracing::debug!(sound = ?cue.sound, owner = cue.owner, "a cue");
            self.cues += 1;
        }
        let mut live = BTreeMap::<&str, u64>::new();
        for source in replica.sources().filter(|source| !crate::probes::is_empty(source)) {
            *live.entry(&source.look().family).or_default() += 1;
        }
        for (family, count) in live {
            if self.families.get(family).map_or(self.families.len() < FAMILIES_MAX, |&most| most < count) {
                self.families.insert(family.into(), count);
            }
        }
    }
}
