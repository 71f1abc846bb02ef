//! What a run did, as `--json` prints it.

use std::collections::BTreeMap;

use emberline_codec::Replica;

use crate::notice::Notice;
use crate::render::Findings;
use crate::scene::sources::is_empty;

/// The most families that a run tells apart. A game names its own, so there may be any number.
const FAMILIES_MAX: usize = 256;
/// The most notices that a summary lists. Later ones are only logged.
const NOTICES_MAX: usize = 64;

/// What a run did. Particles, draws and calls are the last drawn frame's.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Summary {
    /// The number of frames that were received.
    pub frames: u64,
    /// The size on the wire of the frames that were received.
    pub bytes: u64,
    /// The bytes of variants among those frames. A variant that the disk cache has takes none.
    pub variant_bytes: u64,
    /// The bytes of assets that came from the daemon and not from the disk cache. A native front end counts them.
    pub asset_bytes: u64,
    /// The number of streams that the daemon restarted.
    pub resyncs: u64,
    /// The number of connections after the first.
    pub reconnects: u64,
    /// The number of graphics devices after the first.
    pub restarts: u64,
    /// The number of particles in the view's sources.
    pub particles: u64,
    /// The number of draws that were recorded in the lane.
    pub draws: u64,
    /// The number of draw calls that were submitted.
    pub draw_calls: u64,
    /// The number of draws that a tripwire dropped.
    pub tripwires: u64,
    /// The stage's tick in the last picture.
    pub tick: u64,
    /// The number of pictures that were drawn.
    pub frames_drawn: u64,
    /// The number of times that nothing had changed, so that the last picture stood.
    pub frames_held: u64,
    /// The number of sounds that the view was told of.
    pub cues: u64,
    /// For each family, the most sources that were live at once in a drawn frame.
    pub families: BTreeMap<String, u64>,
    /// The first 64 degradations.
    pub notices: Vec<Notice>,
    /// What the probes found in the last frame.
    #[serde(flatten)]
    pub findings: Findings,
}

impl Summary {
    /// Logs a notice, and lists it if there is room.
    pub(super) fn add_notice(&mut self, notice: Notice) {
        tracing::warn!("{notice}");
        if self.notices.len() < NOTICES_MAX {
            self.notices.push(notice);
        }
    }

    /// Counts a picture of this replica.
    pub(super) fn count_picture(&mut self, replica: &Replica) {
        self.frames_drawn += 1;

        // The names are borrowed here, so that only a new family's is copied.
        let mut live_by_family = BTreeMap::<&str, u64>::new();
        for source in replica.sources().filter(|source| !is_empty(source)) {
            *live_by_family.entry(&source.look().family).or_default() += 1;
        }
        for (family, live) in live_by_family {
            if let Some(most) = self.families.get_mut(family) {
                *most = live.max(*most);
            } else if self.families.len() < FAMILIES_MAX {
                self.families.insert(family.into(), live);
            }
        }
    }
}
