//! The MCAP channels of a recording.

/// One kind of message in a recording. The numbers are the MCAP channel ids that Emberline writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Channel {
    /// What changed in a tick.
    Ticks = 1,
    /// The whole stage after a tick.
    Keyframes = 2,
    /// The events that one sender had applied in a tick.
    Events = 3,
    /// A game's labels for moments, which are among its events too.
    Markers = 4,
    /// The tripwire violations that were raised or reported.
    Violations = 5,
    /// The runs of ticks that the file lacks.
    Gaps = 6,
    /// The pages of variants, each of which the file holds once.
    Variants = 7,
}

impl Channel {
    /// Every channel, in the order of their ids.
    pub(crate) const ALL: [Self; 7] =
        [Self::Ticks, Self::Keyframes, Self::Events, Self::Markers, Self::Violations, Self::Gaps, Self::Variants];

    /// The channel's MCAP topic.
    pub(crate) fn topic(self) -> &'static str {
        match self {
            Self::Ticks => "/ticks",
            Self::Keyframes => "/keyframes",
            Self::Events => "/events",
            Self::Markers => "/markers",
            Self::Violations => "/violations",
            Self::Gaps => "/gaps",
            Self::Variants => "/variants",
        }
    }

    /// The full name of the protobuf message that the channel holds.
    pub(crate) fn message_name(self) -> &'static str {
        match self {
            Self::Ticks | Self::Keyframes => "emberline.v1.RecordedTick",
            Self::Events => "emberline.v1.RecordedEvents",
            Self::Markers => "emberline.v1.TimedMarker",
            Self::Violations => "emberline.v1.Violation",
            Self::Gaps => "emberline.v1.Gap",
            Self::Variants => "emberline.v1.StoredVariant",
        }
    }
}

/// The id that one file has for each of [`Channel::ALL`]. A program that rewrites a file may number them afresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ChannelIds([Option<u16>; Channel::ALL.len()]);

impl Default for ChannelIds {
    /// The ids that Emberline writes.
    fn default() -> Self {
        Self(Channel::ALL.map(|channel| Some(channel as u16)))
    }
}

impl ChannelIds {
    /// The ids of a file that has none of the channels.
    pub(crate) const NONE: Self = Self([None; Channel::ALL.len()]);

    /// Gives the channel of a topic its id. A topic that is not Emberline's is passed over.
    pub(crate) fn set(&mut self, topic: &str, id: Option<u16>) {
        if let Some(index) = Channel::ALL.iter().position(|channel| channel.topic() == topic) {
            self.0[index] = id;
        }
    }

    /// The channel that has an id in this file.
    pub(crate) fn channel(&self, id: u16) -> Option<Channel> {
        let index = self.0.iter().position(|known| *known == Some(id))?;
        Some(Channel::ALL[index])
    }
}
