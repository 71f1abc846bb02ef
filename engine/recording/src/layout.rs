//! The constants of the format, and the reader's limits.

/// Of the format that this release writes. Version 2 holds looks and blocks that a reader of version 1 cannot decode.
pub const VERSION: u64 = 2;

/// The MCAP header's profile, and the name of the metadata record that follows it.
pub(crate) const PROFILE: &str = "emberline";

/// A chunk, compressed or not.
pub(crate) const CHUNK_BYTES_MAX: usize = 256 << 20;
/// The header, and the metadata.
pub(crate) const DESCRIPTION_BYTES_MAX: usize = 64 << 10;
/// Any message but a tick or a keyframe. Decoding may multiply a message's size, so this is far below a chunk's.
pub(crate) const NOTE_BYTES_MAX: usize = 4 << 20;
/// In a tick or a keyframe: all but its blocks and the states of its sources, for the same reason.
pub(crate) const TICK_STRUCTURE_BYTES_MAX: usize = 16 << 20;
/// The fields of a tick and its frame.
pub(crate) const TICK_FIELDS_MAX: usize = 1 << 19;
/// The events and violations of one tick.
pub(crate) const TICK_NOTES_BYTES_MAX: usize = 16 << 20;
/// A reader lists this many markers, gaps and damages of a file.
pub const MARKERS_MAX: usize = 4096;
/// A reader finds this many keyframes and assets of a file.
pub(crate) const INDEXED_MAX: usize = 1 << 20;

/// The numbers are the MCAP channel ids that Emberline writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Channel {
    Ticks = 1,
    Keyframes = 2,
    Events = 3,
    Markers = 4,
    Violations = 5,
    Gaps = 6,
}

impl Channel {
    /// Each with its topic and its message.
    pub(crate) const ALL: [(Self, &str, &str); 6] = [
        (Self::Ticks, "/ticks", "emberline.v1.RecordedTick"),
        (Self::Keyframes, "/keyframes", "emberline.v1.RecordedTick"),
        (Self::Events, "/events", "emberline.v1.RecordedEvents"),
        (Self::Markers, "/markers", "emberline.v1.TimedMarker"),
        (Self::Violations, "/violations", "emberline.v1.Violation"),
        (Self::Gaps, "/gaps", "emberline.v1.Gap"),
    ];
}

/// The id that one file has for each of [`Channel::ALL`]. A program that rewrites a file may number them afresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ChannelIds(pub(crate) [Option<u16>; Channel::ALL.len()]);

impl Default for ChannelIds {
    fn default() -> Self {
        Self(Channel::ALL.map(|(channel, ..)| Some(channel as u16)))
    }
}

impl ChannelIds {
    pub(crate) fn channel(&self, id: u16) -> Option<Channel> {
        self.0.iter().position(|known| *known == Some(id)).map(|at| Channel::ALL[at].0)
    }
}
