//! A viewer's side of a session, with no socket and no GPU: updates go in, and a replica and messages come out.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use emberline_codec::{DecodeError, Moment, Replica, Variant};
use emberline_proto::v1::{self, client_message::Kind};
use emberline_proto::{AssetHash, Tick, TickRate, limits};
use web_time::Instant;

use super::control::{PlaybackOptions, Start};
use super::controls::PlaybackControls;
use super::jitter_buffer::Playback;
use super::kept_variants::KeptVariants;
use crate::assets::Asset;
#[cfg(feature = "quic")]
use crate::net::Link;
use crate::net::Update;

/// A viewer reports to the daemon's dashboard this often.
pub(crate) const REPORT_PERIOD: Duration = Duration::from_millis(250);
/// A live stage's timeline is asked for this often, while anything needs it.
const TIMELINE_PERIOD: Duration = Duration::from_millis(250);
/// A live stream has a frame at least once a second, so one that is silent for this long has stalled.
const STALL_TIME: Duration = Duration::from_secs(3);

/// The answer to a request for an asset.
pub(crate) struct AssetAnswer {
    pub(crate) hash: AssetHash,
    /// The decoded asset, or why it is unusable.
    pub(crate) asset: Result<Asset, String>,
}

/// What belongs to one connection.
#[derive(Debug, Default)]
struct Session {
    sent_view: Option<v1::SetView>,
    sent_playhead: Option<v1::Playhead>,
    /// When the timeline was last asked for.
    timeline_asked: Option<Instant>,
    /// The number of the seek that the latest stream answered, or `None` before the first stream.
    stream_seek: Option<u32>,
    /// When the stream's latest frame arrived, if the stream is a live one.
    last_live_frame: Option<Instant>,
    /// The frames that have arrived, with those that were passed over.
    frames: u64,
    /// The size of those frames on the wire.
    frame_bytes: u64,
}

/// Whether the present connection has been asked for an asset.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Request {
    Unsent,
    Sent,
}

/// What has been received, over all connections.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traffic {
    /// The frames that went to the playback.
    pub(crate) frames: u64,
    /// The size of those frames on the wire.
    pub(crate) bytes: u64,
    /// The size of the pages of variants among those frames.
    pub(crate) variant_bytes: u64,
    pub(crate) streams: u64,
    /// The streams that the daemon started again without a new seek.
    pub(crate) resyncs: u64,
    pub(crate) connections: u64,
}

/// One view of one stage, which outlasts its connections.
#[derive(Debug)]
pub(crate) struct Subscription {
    pub(crate) controls: PlaybackControls,
    pub(crate) playback: Playback,
    /// Whether a user can work the playback controls, which then need the timeline at all times.
    pub(crate) is_interactive: bool,
    pub(crate) traffic: Traffic,
    view: v1::SetView,
    variants: KeptVariants,
    /// The present connection's state, or why there is no connection.
    session: Result<Session, String>,
    /// The assets that have been requested and not answered.
    awaited: BTreeMap<AssetHash, Request>,
    /// The zero of the clock that the controls and the playback are given.
    epoch: Instant,
}

impl Subscription {
    pub(crate) fn new(view: v1::SetView, options: PlaybackOptions) -> Self {
        let variants = KeptVariants::default();
        Self {
            controls: PlaybackControls::new(TickRate::default(), None, options),
            playback: Playback::with_store(variants.store.clone()),
            variants,
            is_interactive: false,
            traffic: Traffic::default(),
            view,
            session: Err("connecting".into()),
            awaited: BTreeMap::new(),
            epoch: Instant::now(),
        }
    }

    /// Starts a session, in which the view, the playhead and unanswered requests are all sent afresh.
    pub(crate) fn connected(&mut self, welcome: &v1::Welcome) {
        let options = if self.traffic.connections == 0 {
            self.controls.options()
        } else if welcome.recording.is_some() {
            // A recording goes on from where it was.
            let here = Tick(self.controls.position().ceil() as u64);
            PlaybackOptions { start: Some(Start::At(here)), ..self.controls.options() }
        } else {
            // A stage, which may be a new one of the same name, goes to its present.
            PlaybackOptions::default()
        };
        // A bad rate does little harm here: the rate that frames are played at comes with their stream.
        let rate = TickRate::new(welcome.tick_rate).unwrap_or_default();
        self.controls = PlaybackControls::new(rate, welcome.recording.clone(), options);
        self.session = Ok(Session::default());
        self.variants.connected();
        for request in self.awaited.values_mut() {
            *request = Request::Unsent;
        }
        self.traffic.connections += 1;
    }

    pub(crate) fn disconnected(&mut self, cause: &str) {
        self.session = Err(cause.into());
    }

    pub(crate) fn is_connected(&self) -> bool {
        self.session.is_ok()
    }

    /// Why nothing new is showing, for people; `None` while all is well.
    pub(crate) fn trouble(&self) -> Option<&str> {
        let session = match &self.session {
            Ok(session) => session,
            Err(cause) => return Some(cause),
        };
        if session.stream_seek.is_none() && self.controls.timeline().live {
            return Some("waiting for a game server to open the stage");
        }
        let is_silent = session.last_live_frame.is_some_and(|arrived| arrived.elapsed() > STALL_TIME);
        (is_silent && self.controls.playhead().live).then_some("the daemon has gone silent")
    }

    /// Takes something that has arrived. Returns the answer to a request for an asset, if that is what it is.
    pub(crate) fn receive(&mut self, update: Update) -> Result<Option<AssetAnswer>, DecodeError> {
        let Ok(session) = &mut self.session else { return Ok(None) };
        match update {
            Update::Stream { view, .. } | Update::Frame { view, .. } if view != self.view.view => {}
            Update::Stream { rate, seek, .. } => {
                self.traffic.streams += 1;
                if session.stream_seek == Some(seek) {
                    self.traffic.resyncs += 1;
                }
                session.stream_seek = Some(seek);
                session.last_live_frame = None;
                if self.controls.begin_stream(seek) {
                    self.playback.restart(rate);
                }
            }
            Update::Timeline(timeline) => self.controls.set_timeline(timeline),
            Update::Frame { frame, bytes, arrived, .. } => {
                // The daemon sent it whether or not it is played, so the report counts it.
                session.frames += 1;
                session.frame_bytes += bytes;
                if self.controls.is_streaming() {
                    self.traffic.frames += 1;
                    self.traffic.bytes += bytes;
                    let pages = frame.variants.iter().flat_map(|variant| &variant.pages);
                    self.traffic.variant_bytes += pages.map(|page| page.len() as u64).sum::<u64>();
                    session.last_live_frame = self.controls.playhead().live.then_some(arrived);
                    self.playback.push(*frame, self.seconds(arrived))?;
                }
            }
            Update::Asset(hash, asset) => {
                // An asset that was not asked for is dropped.
                if self.awaited.remove(&hash).is_some() {
                    return Ok(Some(AssetAnswer { hash, asset }));
                }
            }
        }
        Ok(None)
    }

    /// An instant in seconds, on the clock of the controls and the playback.
    pub(crate) fn seconds(&self, instant: Instant) -> f64 {
        // A frame may have arrived before the subscription was made. One of these two is zero.
        let after_epoch = instant.saturating_duration_since(self.epoch);
        let before_epoch = self.epoch.saturating_duration_since(instant);
        after_epoch.as_secs_f64() - before_epoch.as_secs_f64()
    }

    /// Moves time on, and returns the moment of the replica to draw.
    pub(crate) fn advance(&mut self, now: Instant) -> Result<Moment, DecodeError> {
        let seconds = self.seconds(now);
        let rate = self.playback.rate();
        self.replica().advance_local_plays(seconds, rate);
        self.controls.advance(seconds, &mut self.playback)
    }

    /// Takes a variant that a disk cache had. To save its download, this must come before the next messages are taken.
    pub(crate) fn add_cached_variant(&mut self, variant: Variant) {
        self.variants.add_cached(variant);
    }

    /// The whole variants that have been downloaded since the last call, for a disk cache.
    pub(crate) fn take_new_variants(&mut self) -> Vec<Arc<Variant>> {
        self.variants.take_unsaved()
    }

    pub(crate) fn replica(&mut self) -> &mut Replica {
        self.playback.replica()
    }

    pub(crate) fn set_view(&mut self, view: v1::SetView) {
        if view != self.view {
            self.controls.note_new_view();
        }
        self.view = view;
    }

    /// How many more assets may be asked for now.
    pub(crate) fn request_room(&self) -> usize {
        limits::ASSET_REQUESTS_MAX.saturating_sub(self.awaited.len())
    }

    /// Asks for assets, on this connection and each later one, until each has an answer.
    pub(crate) fn request(&mut self, hashes: Vec<AssetHash>) {
        for hash in hashes {
            self.awaited.entry(hash).or_insert(Request::Unsent);
        }
    }

    /// Completes a report of the frame that was last drawn, with the view, the tick and what this connection received.
    pub(crate) fn complete_report(&mut self, lane: v1::LaneCounters, mut report: v1::Report) -> Kind {
        report.view = self.view.view;
        report.lane = Some(lane);
        report.tick = self.replica().tick().unwrap_or_default().0;
        if let Ok(session) = &self.session {
            report.frames = session.frames;
            report.frame_bytes = session.frame_bytes;
        }
        Kind::Report(report)
    }

    /// The messages that the daemon has yet to be sent, in order.
    pub(crate) fn take_messages(&mut self) -> Vec<Kind> {
        let Ok(session) = &mut self.session else { return Vec::new() };
        // The daemon must know which variants are here before a view has it send any.
        let mut messages = self.variants.take_messages();

        // The playhead goes before the view, so that a new view does not begin with a stream that is thrown away.
        let playhead = self.controls.playhead();
        if playhead.seek > 0 && session.sent_playhead != Some(playhead) {
            session.sent_playhead = Some(playhead);
            messages.push(Kind::Playhead(playhead));
        }
        if session.sent_view != Some(self.view) {
            session.sent_view = Some(self.view);
            messages.push(Kind::SetView(self.view));
        }
        for (hash, request) in &mut self.awaited {
            if *request == Request::Unsent {
                *request = Request::Sent;
                messages.push(Kind::AssetRequest(v1::AssetRequest { hash: hash.to_bytes() }));
            }
        }

        // A recording's timeline came whole with the welcome, but a live stage's grows.
        let timeline = self.controls.timeline();
        let may_seek = self.is_interactive || !playhead.live || self.controls.options().start.is_some();
        if timeline.live && may_seek && session.timeline_asked.is_none_or(|asked| asked.elapsed() >= TIMELINE_PERIOD) {
            let after_tick = timeline.markers.last().map_or(0, |marker| marker.tick);
            messages.push(Kind::TimelineRequest(v1::TimelineRequest { after_tick }));
            session.timeline_asked = Some(Instant::now());
        }
        messages
    }
}

/// Joining a subscription to a [`Link`].
#[cfg(feature = "quic")]
impl Subscription {
    /// Takes the variants that a link has read from its disk cache, and gives it those that have been downloaded.
    pub(crate) fn exchange_variants(&mut self, link: &mut Link) {
        for variant in link.take_cached_variants() {
            self.add_cached_variant(variant);
        }
        link.cache_variants(self.take_new_variants());
    }
}
