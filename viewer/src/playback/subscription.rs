//! A viewer's side of a session, with no socket and no GPU: updates in, a replica and messages out.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use emberline_codec::{DecodeError, Moment, Replica};
use emberline_proto::v1::{self, client_message::Kind, vertices::Form};
use emberline_proto::{AssetHash, Tick, TickRate, limits};
use web_time::Instant;

use crate::{Asset, Cue, Playback, PlaybackControls, Start};

/// A live stage's timeline is asked for this often, while anything needs it.
const TIMELINE_PERIOD: Duration = Duration::from_millis(250);
/// A live stream has a frame at least once a second, so one that is silent for this long has stalled.
const STALL: Duration = Duration::from_secs(3);

/// Something that has arrived.
#[derive(Debug)]
pub enum Update {
    /// A stream begins. A view's second for the same seek is a resync.
    Stream {
        /// Whose.
        view: u32,
        /// The stage's.
        rate: TickRate,
        /// That of the playhead that it answers.
        seek: u32,
    },
    /// The answer to a request for the timeline.
    Timeline(v1::Timeline),
    /// The stream's next frame.
    Frame {
        /// Whose.
        view: u32,
        /// The frame.
        frame: Box<v1::Frame>,
        /// Its size on the wire.
        bytes: u64,
        /// When.
        arrived: Instant,
    },
    /// The answer to a request for an asset: what [`Asset::decode`] made of it, or why it did not come.
    Asset(AssetHash, Result<Asset, String>),
}

/// An asset that was asked for, or why it is unusable.
pub(crate) type Answer = (AssetHash, Result<Asset, String>);

/// What belongs to one connection.
#[derive(Debug, Default)]
struct Session {
    sent_view: Option<v1::SetView>,
    sent_playhead: Option<v1::Playhead>,
    timeline_asked: Option<Instant>,
    /// The seek that the latest stream answered.
    stream: Option<u32>,
    /// When the latest frame arrived.
    heard: Option<Instant>,
    /// The frames that have arrived, and their size.
    received: [u64; 2],
}

/// What has been received, over all connections.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traffic {
    pub(crate) frames: u64,
    pub(crate) bytes: u64,
    pub(crate) streams: u64,
    pub(crate) resyncs: u64,
    pub(crate) connections: u64,
}

/// One view of one stage, which outlasts its connections.
#[derive(Debug)]
pub(crate) struct Subscription {
    pub(crate) controls: PlaybackControls,
    pub(crate) playback: Playback,
    /// A user can work the deck, so it needs the timeline at all times.
    pub(crate) interactive: bool,
    pub(crate) traffic: Traffic,
    view: v1::SetView,
    /// Or why there is none.
    session: Result<Session, String>,
    /// Assets that have not been answered, and whether this connection has been asked.
    awaited: BTreeMap<AssetHash, bool>,
    started: Instant,
}

impl Subscription {
    pub(crate) fn new(view: v1::SetView, cue: Cue) -> Self {
        Self {
            controls: PlaybackControls::new(TickRate::default(), None, cue),
            playback: Playback::default(),
            interactive: false,
            traffic: Traffic::default(),
            view,
            session: Err("connecting".into()),
            awaited: BTreeMap::new(),
            started: Instant::now(),
        }
    }

    /// A recording goes on from where it was. A stage, which may be a new one of the same name, goes to its present.
    pub(crate) fn connected(&mut self, welcome: &v1::Welcome) {
        let here = Tick(self.controls.position().ceil() as u64);
        let cue = match welcome.recording {
            _ if self.traffic.connections == 0 => self.controls.cue(),
            Some(_) => Cue { start: Some(Start::At(here)), ..self.controls.cue() },
            None => Cue::default(),
        };
        // The rate that frames are played at comes with their stream.
        self.controls =
            PlaybackControls::new(TickRate::new(welcome.tick_rate).unwrap_or_default(), welcome.recording.clone(), cue);
        self.session = Ok(Session::default());
        self.awaited.values_mut().for_each(|asked| *asked = false);
        self.traffic.connections += 1;
    }

    pub(crate) fn disconnected(&mut self, cause: &str) {
        self.session = Err(cause.into());
    }

    /// Why nothing new is showing, for people; `None` while all is well.
    pub(crate) fn trouble(&self) -> Option<&str> {
        match &self.session {
            Err(cause) => Some(cause),
            Ok(Session { stream: None, .. }) if self.controls.timeline().live => {
                Some("waiting for a game server to open the stage")
            }
            Ok(Session { heard: Some(heard), .. }) if self.controls.playhead().live && heard.elapsed() > STALL => {
                Some("the daemon has gone silent")
            }
            Ok(_) => None,
        }
    }

    /// Returns the answer to a request for an asset, if that is what it is.
    pub(crate) fn receive(&mut self, update: Update) -> Result<Option<Answer>, DecodeError> {
        let Ok(session) = &mut self.session else { return Ok(None) };
        match update {
            Update::Stream { view, .. } | Update::Frame { view, .. } if view != self.view.view => {}
            Update::Stream { rate, seek, .. } => {
                self.traffic.streams += 1;
                self.traffic.resyncs += u64::from(session.stream.replace(seek) == Some(seek));
                session.heard = None;
                if self.controls.begin_stream(seek) {
                    self.playback.restart(rate);
                }
            }
            Update::Timeline(timeline) => self.controls.set_timeline(timeline),
            Update::Frame { bytes, .. } if !self.controls.is_streaming() => {
                session.received = [session.received[0] + 1, session.received[1] + bytes];
            }
            Update::Frame { frame, bytes, arrived, .. } => {
                session.received = [session.received[0] + 1, session.received[1] + bytes];
                self.traffic.frames += 1;
                self.traffic.bytes += bytes;
                session.heard = self.controls.playhead().live.then_some(arrived);
                self.playback.push(*frame, self.seconds(arrived))?;
            }
            Update::Asset(hash, asset) => return Ok(self.awaited.remove(&hash).map(|_| (hash, asset))),
        }
        Ok(None)
    }

    /// An instant, on the clock of the deck and the playback.
    pub(crate) fn seconds(&self, at: Instant) -> f64 {
        at.saturating_duration_since(self.started).as_secs_f64()
            - self.started.saturating_duration_since(at).as_secs_f64()
    }

    /// Moves time on, and returns the moment of the replica to draw.
    pub(crate) fn advance(&mut self, now: Instant) -> Result<Moment, DecodeError> {
        self.controls.advance(self.seconds(now), &mut self.playback)
    }

    pub(crate) fn replica(&mut self) -> &mut Replica {
        self.playback.replica()
    }

    pub(crate) fn set_view(&mut self, view: v1::SetView) {
        if std::mem::replace(&mut self.view, view) != view {
            self.controls.note_new_view();
        }
    }

    /// How many more assets may be asked for now.
    pub(crate) fn request_room(&self) -> usize {
        limits::ASSET_REQUESTS_MAX.saturating_sub(self.awaited.len())
    }

    /// Asks this connection and each later one, until there is an answer.
    pub(crate) fn request(&mut self, hash: AssetHash) {
        self.awaited.entry(hash).or_insert(false);
    }

    pub(crate) fn is_connected(&self) -> bool {
        self.session.is_ok()
    }

    /// Completes a report of the frame that was last drawn.
    pub(crate) fn report(&mut self, lane: v1::LaneCounters, violations: Vec<v1::Violation>, rest: v1::Report) -> Kind {
        let [frames, frame_bytes] = self.session.as_ref().map_or([0; 2], |session| session.received);
        let (view, tick) = (self.view.view, self.replica().tick().unwrap_or_default().0);
        Kind::Report(v1::Report { view, lane: Some(lane), violations, tick, frames, frame_bytes, ..rest })
    }

    /// What the daemon has yet to be told.
    pub(crate) fn take_messages(&mut self) -> Vec<Kind> {
        let Ok(session) = &mut self.session else { return Vec::new() };
        let (mut messages, playhead, timeline) = (Vec::new(), self.controls.playhead(), self.controls.timeline());
        // It goes first, so that a new view does not begin with a stream that is thrown away.
        if playhead.seek > 0 && session.sent_playhead.replace(playhead) != Some(playhead) {
            messages.push(Kind::Playhead(playhead));
        }
        if session.sent_view.replace(self.view) != Some(self.view) {
            messages.push(Kind::SetView(self.view));
        }
        for (hash, asked) in self.awaited.iter_mut().filter(|(_, asked)| !**asked) {
            messages.push(Kind::AssetRequest(v1::AssetRequest { hash: hash.to_bytes() }));
            *asked = true;
        }
        let needed = timeline.live && (self.interactive || !playhead.live || self.controls.cue().start.is_some());
        if needed && session.timeline_asked.is_none_or(|asked| asked.elapsed() >= TIMELINE_PERIOD) {
            let after_tick = timeline.markers.last().map_or(0, |marker| marker.tick);
            messages.push(Kind::TimelineRequest(v1::TimelineRequest { after_tick }));
            session.timeline_asked = Some(Instant::now());
        }
        messages
    }
}

/// A report of the assets that a replica's drawable sources need and the viewer does not have.
pub(crate) fn report_missing(replica: &Replica, has: impl Fn(AssetHash) -> bool) -> v1::Report {
    let looks = replica.sources().map(|source| source.look());
    let drawable = looks.filter(|look| !matches!(look.form(), Some(Form::Heights | Form::Carrier)));
    let missing: BTreeSet<_> = drawable.flat_map(|look| look.textures()).filter(|&hash| !has(hash)).collect();
    let assets_missing = missing.into_iter().take(limits::REPORT_ASSETS_MAX).map(AssetHash::to_bytes).collect();
    v1::Report { assets_missing, ..v1::Report::default() }
}
