//! What a recording holds.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use emberline_proto::{Tick, v1};
use prost::Message;
use serde::Serialize;

use crate::error::{Damage, Error};
use crate::format::MARKERS_MAX;
use crate::read::{Cursor, Recording};
use crate::stream::{Entry, State};

/// The name under which sources are counted once there are too many names.
const OTHER_SOURCES: &str = "(others)";

/// A recording, summed up. This is the JSON of `emberline recording info`, which `docs/recordings.md` describes.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Info {
    /// The version of the recording's format.
    pub version: u64,
    /// The version of the simulation that made the recording.
    pub simulation: u32,
    /// The name of the stage that was recorded.
    pub stage: String,
    /// The time of the first tick, in UTC.
    pub started: String,
    /// The stage's number of ticks in a second.
    pub tick_rate: u32,
    /// The seed of the stage's random numbers.
    pub seed: u64,
    /// The digest of the stage's library, in hexadecimal.
    pub library: String,
    /// The first tick that can be read.
    pub first_tick: u64,
    /// The last tick that can be read.
    pub last_tick: u64,
    /// The time from the first tick to the last.
    pub seconds: f64,
    /// The file's size.
    pub bytes: u64,
    /// Whether the file lacks its end.
    pub cut: bool,
    /// The number of events in the recording.
    pub events: u64,
    /// The number of tripwire violations in the recording.
    pub tripwires: u64,
    /// The number of assets in the file.
    pub assets: usize,
    /// The size of all the assets together.
    pub asset_bytes: usize,
    /// The totals of the sources of each name, with the largest first.
    pub sources: Vec<SourceTotals>,
    /// The recording's markers, in order.
    pub markers: Vec<TimelineLabel>,
    /// The gaps that the recording's writer marked, in order.
    pub gaps: Vec<TimelineLabel>,
    /// The parts of the file that had to be skipped.
    pub damage: Vec<Damage>,
}

/// The totals of all the sources of one name.
#[derive(Clone, Debug, Default, Serialize)]
pub struct SourceTotals {
    /// The sources' name, which is their effect's and their node's.
    pub name: String,
    /// The number of such sources.
    pub count: u64,
    /// The size of their first states and their blocks, before compression.
    pub bytes: u64,
}

/// A marker, or the start of a gap.
#[derive(Clone, Debug, Serialize)]
pub struct TimelineLabel {
    /// The time from the recording's start.
    pub seconds: f64,
    /// The stage's tick at that time.
    pub tick: u64,
    /// The marker's label, or the gap's cause.
    pub label: String,
    /// The gap's length. A marker has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lost_seconds: Option<f64>,
}

/// Decodes all of a recording, and sums it up.
pub fn info(recording: &Recording, mut progress: impl FnMut(Tick)) -> Result<Info, Error> {
    let mut info = info_from_index(recording);
    let mut totals_by_name = BTreeMap::new();
    let mut cursor = Cursor::default();
    while let Some(entry) = cursor.advance(recording)? {
        add_sources(&mut totals_by_name, &entry, cursor.state());
        for sent in &entry.events {
            info.events += sent.events.len() as u64;
        }
        for violation in &entry.violations {
            info.tripwires = info.tripwires.saturating_add(violation.count);
        }
        progress(entry.tick());
    }

    info.damage = cursor.take_damage();
    info.sources = totals_by_name.into_values().collect();
    info.sources.sort_by_key(|totals| Reverse(totals.bytes));
    Ok(info)
}

/// All that is known of a recording once it is open, without reading its ticks.
fn info_from_index(recording: &Recording) -> Info {
    let description = recording.description();
    let (first_tick, last_tick) = recording.span().unwrap_or_default();
    Info {
        version: recording.version(),
        simulation: description.simulation,
        stage: description.stage.clone(),
        started: description.date(first_tick),
        tick_rate: description.rate.per_second(),
        seed: description.seed,
        library: description.library.clone(),
        first_tick: first_tick.0,
        last_tick: last_tick.0,
        seconds: recording.seconds_at(last_tick),
        bytes: recording.bytes(),
        cut: recording.is_cut(),
        assets: recording.assets().count(),
        asset_bytes: recording.assets().map(|(_, bytes)| bytes).sum(),
        markers: recording.markers().iter().map(|marker| label_of_marker(recording, marker)).collect(),
        gaps: recording.gaps().iter().map(|gap| label_of_gap(recording, gap)).collect(),
        ..Info::default()
    }
}

fn label_of_marker(recording: &Recording, marker: &v1::TimedMarker) -> TimelineLabel {
    let seconds = recording.seconds_at(Tick(marker.tick));
    TimelineLabel { seconds, tick: marker.tick, label: marker.label.clone(), lost_seconds: None }
}

fn label_of_gap(recording: &Recording, gap: &v1::Gap) -> TimelineLabel {
    // Both ends of a gap are lost.
    let lost_ticks = gap.last_tick.saturating_sub(gap.first_tick) as f64 + 1.0;
    TimelineLabel {
        seconds: recording.seconds_at(Tick(gap.first_tick)),
        tick: gap.first_tick,
        label: gap.cause.clone(),
        lost_seconds: Some(lost_ticks * recording.description().rate.tick_seconds()),
    }
}

/// Adds each source that entered in a tick, or had a block in it, to the totals of its name.
fn add_sources(totals_by_name: &mut BTreeMap<String, SourceTotals>, entry: &Entry, state: &State) {
    let entered = entry.change.frame.as_ref().map_or(&[][..], |frame| &frame.entered);
    for published in state.snapshot().sources {
        let name = published.source.name();
        let id = published.source.header().id.0;
        if let Ok(index) = entered.binary_search_by_key(&id, |keyframe| keyframe.id) {
            add_to_totals(totals_by_name, name, 1, entered[index].encoded_len());
        } else if let Some(block) = published.block {
            add_to_totals(totals_by_name, name, 0, block.len());
        }
    }
}

fn add_to_totals(totals_by_name: &mut BTreeMap<String, SourceTotals>, name: &str, new_sources: u64, bytes: usize) {
    let has_room = totals_by_name.len() < MARKERS_MAX || totals_by_name.contains_key(name);
    let name = if has_room { name } else { OTHER_SOURCES };
    // This runs for every block, and `entry` would allocate the name each time.
    if !totals_by_name.contains_key(name) {
        totals_by_name.insert(name.into(), SourceTotals { name: name.into(), ..SourceTotals::default() });
    }
    if let Some(totals) = totals_by_name.get_mut(name) {
        totals.count += new_sources;
        totals.bytes += bytes as u64;
    }
}
