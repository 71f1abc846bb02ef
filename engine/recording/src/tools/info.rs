//! What a recording holds.

use std::collections::BTreeMap;
use std::fmt;

use emberline_proto::{Tick, v1};
use prost::Message;
use serde::Serialize;

use crate::{Cursor, Damage, Entry, Error, MARKERS_MAX, Recording, State};
use emberline_proto::clock;

/// Rows of the table of sources that are shown to people. JSON has all.
const SOURCES_SHOWN: usize = 20;

/// The sources of one name.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Share {
    /// The effect and its node.
    pub name: String,
    /// How many there were.
    pub count: u64,
    /// Their first states and their blocks, before compression.
    pub bytes: u64,
}

/// A marker, or the start of a gap.
#[derive(Clone, Debug, Serialize)]
pub struct Moment {
    /// From the recording's start.
    pub seconds: f64,
    /// The stage's.
    pub tick: u64,
    /// The marker's label, or the gap's cause.
    pub label: String,
    /// A gap's length.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lost_seconds: Option<f64>,
}

/// A recording, summed up.
#[derive(Clone, Debug, Default, Serialize)]
#[allow(missing_docs, reason = "docs/recordings.md describes these as the JSON of `recording info`")]
pub struct Info {
    pub version: u64,
    /// The version of the simulation that made it.
    pub simulation: u32,
    pub stage: String,
    pub started: String,
    pub tick_rate: u32,
    pub seed: u64,
    pub library: String,
    pub first_tick: u64,
    pub last_tick: u64,
    pub seconds: f64,
    pub bytes: u64,
    pub cut: bool,
    pub events: u64,
    pub tripwires: u64,
    pub assets: usize,
    pub asset_bytes: usize,
    pub sources: Vec<Share>,
    pub markers: Vec<Moment>,
    pub gaps: Vec<Moment>,
    pub damage: Vec<Damage>,
}

/// Past its limit, more names are counted as one.
fn add_shares(shares: &mut BTreeMap<String, Share>, entry: &Entry, state: &State) {
    let entered = entry.change.frame.as_ref().map_or(&[][..], |frame| &frame.entered);
    for published in state.snapshot().sources {
        let keyframe = entered.binary_search_by_key(&published.source.header().id.0, |keyframe| keyframe.id).ok();
        let Some(bytes) = keyframe.map(|at| entered[at].encoded_len()).or(published.block.map(|block| block.len()))
        else {
            continue;
        };
        let name = &published.source.look().name;
        let name = if shares.len() < MARKERS_MAX || shares.contains_key(name) { name } else { "(others)" };
        if !shares.contains_key(name) {
            shares.insert(name.into(), Share { name: name.into(), ..Share::default() });
        }
        if let Some(share) = shares.get_mut(name) {
            (share.count, share.bytes) = (share.count + u64::from(keyframe.is_some()), share.bytes + bytes as u64);
        }
    }
}

/// Decodes all of a recording, and sums it up.
pub fn info(recording: &Recording, mut progress: impl FnMut(Tick)) -> Result<Info, Error> {
    let (stage, (first, last)) = (recording.description(), recording.span().unwrap_or_default());
    let moment = |tick, label: &str, lost_seconds| Moment {
        seconds: recording.seconds_at(Tick(tick)),
        tick,
        label: label.into(),
        lost_seconds,
    };
    let lost = |gap: &v1::Gap| (gap.last_tick.saturating_sub(gap.first_tick) as f64 + 1.0) * stage.rate.tick_seconds();
    let mut info = Info {
        version: recording.version(),
        simulation: stage.simulation,
        stage: stage.stage.clone(),
        started: stage.date(first),
        tick_rate: stage.rate.per_second(),
        seed: stage.seed,
        library: stage.library.clone(),
        first_tick: first.0,
        last_tick: last.0,
        seconds: recording.seconds_at(last),
        bytes: recording.bytes(),
        cut: recording.is_cut(),
        assets: recording.assets().count(),
        asset_bytes: recording.assets().map(|(_, bytes)| bytes).sum(),
        markers: recording.markers().iter().map(|marker| moment(marker.tick, &marker.label, None)).collect(),
        gaps: recording.gaps().iter().map(|gap| moment(gap.first_tick, &gap.cause, Some(lost(gap)))).collect(),
        ..Info::default()
    };
    let (mut cursor, mut shares) = (Cursor::default(), BTreeMap::new());
    while let Some(entry) = cursor.advance(recording)? {
        add_shares(&mut shares, &entry, cursor.state());
        info.events += entry.events.iter().map(|sent| sent.events.len() as u64).sum::<u64>();
        info.tripwires = entry.violations.iter().fold(info.tripwires, |sum, row| sum.saturating_add(row.count));
        progress(entry.tick());
    }
    (info.damage, info.sources) = (cursor.take_damage(), shares.into_values().collect());
    info.sources.sort_by_key(|share| std::cmp::Reverse(share.bytes));
    Ok(info)
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { version, stage, started, tick_rate, seed, first_tick, last_tick, bytes, events, tripwires, .. } =
            self;
        writeln!(f, "stage      {stage:?}, from {started}")?;
        writeln!(f, "length     {}: ticks {first_tick} to {last_tick}, at {tick_rate} a second", clock(self.seconds))?;
        writeln!(f, "size       {bytes} bytes, of which {} in {} assets", self.asset_bytes, self.assets)?;
        writeln!(f, "holds      {events} events, {tripwires} tripwire violations")?;
        write!(f, "made with  format {version}, seed {seed}, library {}", self.library.escape_debug())?;
        if self.cut {
            write!(
                f,
                "\ncut        the file was cut before its end, or is still being written; `recording recover` finishes a copy"
            )?;
        }
        for Moment { seconds, label, lost_seconds, .. } in &self.gaps {
            write!(
                f,
                "\ngap        {:.2} s at {}: {}",
                lost_seconds.unwrap_or(0.0),
                clock(*seconds),
                label.escape_debug()
            )?;
        }
        self.damage.iter().try_for_each(|damage| write!(f, "\ndamage     {damage}"))?;
        self.markers
            .iter()
            .try_for_each(|marker| write!(f, "\nmarker     {} {:?}", clock(marker.seconds), marker.label))?;
        write!(f, "\n\n{:>12}  {:>7}  source", "bytes", "count")?;
        for Share { name, count, bytes } in self.sources.iter().take(SOURCES_SHOWN) {
            write!(f, "\n{bytes:12}  {count:7}  {}", name.escape_debug())?;
        }
        match self.sources.get(SOURCES_SHOWN..).filter(|rest| !rest.is_empty()) {
            Some(rest) => write!(
                f,
                "\n{:12}  {:>7}  {} more; --json lists all",
                rest.iter().map(|share| share.bytes).sum::<u64>(),
                "",
                rest.len()
            ),
            None => Ok(()),
        }
    }
}
