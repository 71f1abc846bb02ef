//! A viewer's session: cameras, a playhead, asset requests and reports in; frames for each view, and assets, out.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use emberline_codec::ViewFilter;
use emberline_proto::v1::{self, client_message::Kind, daemon_message, goodbye::Reason};
use emberline_proto::{AssetHash, limits};
use emberline_recording::Assets;
use emberline_transport::{SEND_WINDOW_BYTES_MIN, fit_send_window};
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use tokio::task::JoinSet;

use super::playhead::{Origin, Playhead};
use super::streams::{send_assets, send_frames};
use super::throttle::Throttle;
use super::{Connection, End, Ended, MessageReader, Replies};
use crate::monitor::Seat;
use crate::outbox::Outbox;
use crate::relay::{self, Interest};
use crate::stage::Guest;
use crate::stages::Stages;
use crate::{RelayRole, lock};

/// A backlog of more than this is no longer live, however few bytes it is.
const BACKLOG_SECONDS_MAX: u64 = 4;
const WINDOW_FITS_PER_SECOND: u32 = 10;

pub(super) async fn serve(
    stage_name: &str,
    welcome: v1::Welcome,
    connection: &Connection,
    reader: &mut MessageReader,
    replies: &mut Replies,
    stages: &Arc<Stages>,
) -> Ended {
    let (assets, requested) = mpsc::channel(limits::ASSET_REQUESTS_MAX);
    let (stage, forbidden_layers) = (OnceLock::new(), welcome.forbidden_layers);
    let playhead = Playhead::open(stage_name, stages, &stage).await?;
    let file = playhead.file().cloned();
    let edge = stages.relay_as(RelayRole::Edge).filter(|_| file.is_none());
    let full = || {
        End::limit(
            stages,
            "stages_max",
            format!("the edge is at its limit of {} stages", stages.config.limits.stages_max),
        )
    };
    let _interest: Option<Interest> =
        edge.map(|relay| relay::want(relay, stages, stage_name).ok_or_else(full)).transpose()?;
    let recording = file.as_ref().map(|_| playhead.timeline(0));
    replies
        .send(daemon_message::Kind::Welcome(v1::Welcome {
            tick_rate: playhead.rate().per_second(),
            recording,
            ..welcome
        }))
        .await?;

    let is_live = file.is_none();
    let local: &Assets = &match file {
        Some(file) => Arc::new(move |hash| file.asset(hash)),
        None => stages.assets(),
    };
    let contents = move |hash| async move {
        match (edge, local.clone()) {
            (Some(relay), _) => relay.asset(stage_name, hash).await,
            (None, local) => tokio::task::spawn_blocking(move || local(hash)).await.ok().flatten(),
        }
    };
    let (views, tasks, generations) = Default::default();
    let window = &Arc::new(AtomicUsize::new(SEND_WINDOW_BYTES_MIN));
    let seat =
        &stages.viewers.seat(stage_name, quinn::Connection::clone(connection), super::opening::is_browser(connection));
    let mut viewer = Viewer {
        seat,
        connection,
        stages,
        stage_name,
        stage: &stage,
        forbidden_layers,
        playhead,
        views,
        tasks,
        generations,
        window,
        assets,
    };
    let fitting = async {
        let mut fitted = 0;
        loop {
            for _ in 0..WINDOW_FITS_PER_SECOND {
                fitted = fit_send_window(connection, fitted);
                window.store(fitted, Relaxed);
                tokio::time::sleep(Duration::from_secs(1) / WINDOW_FITS_PER_SECOND).await;
            }
            let round_trip = quinn::Connection::rtt(connection);
            lock(&stages.totals.round_trips).observe(round_trip.as_secs_f64());
        }
    };
    let watching = async {
        let guest = stages.wait_for(stage_name).await;
        stage.get_or_init(|| guest).ended().await
    };
    tokio::select! {
        ended = viewer.listen(reader, replies) => ended,
        ended = send_assets(connection, contents, requested, stages) => ended,
        ended = fitting => ended,
        dismissal = seat.dismissed() => Err(dismissal.into()),
        ending = watching, if is_live => Err(ending.into()),
    }
}

struct Viewer<'a> {
    seat: &'a Seat<'a>,
    connection: &'a Connection,
    stages: &'a Arc<Stages>,
    stage_name: &'a str,
    /// Empty until a game server creates the stage, and for a recording.
    stage: &'a OnceLock<Guest>,
    forbidden_layers: u64,
    playhead: Playhead<'a>,
    views: HashMap<u32, (Arc<Outbox>, tokio::task::AbortHandle, OwnedSemaphorePermit)>,
    /// The connection's send window, in bytes.
    window: &'a Arc<AtomicUsize>,
    /// One for each view. Dropping the set ends them.
    tasks: JoinSet<()>,
    /// Counts the views' streams.
    generations: Arc<AtomicU32>,
    assets: mpsc::Sender<AssetHash>,
}

impl Viewer<'_> {
    async fn listen(&mut self, reader: &mut MessageReader, replies: &mut Replies) -> Ended {
        let Stages { config, totals, .. } = &**self.stages;
        let mut messages = Throttle::new("viewer_messages_per_second", config.limits.viewer_messages_per_second);
        let mut starts = Throttle::new("view_starts_per_second", config.limits.view_starts_per_second);
        loop {
            let message = tokio::select! {
                message = reader.next::<v1::ClientMessage>(limits::VIEWER_MESSAGE_BYTES_MAX) => message?,
                end = self.playhead.ended() => return Err(end),
            };
            // Kinds from a newer viewer are passed over, but they count.
            messages.take(1, totals).await;
            let Some(message) = message.ok_or(End::Gone)?.kind else { continue };
            match &message {
                Kind::SetView(view) if !self.views.contains_key(&view.view) => starts.take(1, totals).await,
                Kind::Playhead(wanted) if wanted.seek != self.playhead.seeks() => {
                    starts.take(self.views.len().max(1), totals).await
                }
                _ => {}
            }
            match message {
                Kind::SetView(view) => self.set_view(view)?,
                Kind::CloseView(v1::CloseView { view }) => _ = self.close_view(view),
                Kind::AssetRequest(v1::AssetRequest { hash }) => {
                    if !self.queue_asset(&hash)? {
                        replies.send(daemon_message::Kind::AssetMissing(v1::AssetMissing { hash })).await?;
                    }
                }
                Kind::Report(report) => self.report(report)?,
                Kind::Playhead(wanted) => self.move_playhead(wanted)?,
                Kind::TimelineRequest(v1::TimelineRequest { after_tick }) => {
                    replies.send(daemon_message::Kind::Timeline(self.playhead.timeline(after_tick))).await?;
                }
                Kind::Hello(_) | Kind::Events(_) => {
                    return Err(End::protocol("a viewer may send neither events nor a second hello"));
                }
            }
        }
    }

    fn move_playhead(&mut self, wanted: v1::Playhead) -> Result<(), End> {
        if wanted.seek != self.playhead.seeks() {
            let views: Vec<_> = self.views.keys().copied().collect();
            let closed: Vec<_> = views.into_iter().filter_map(|view| Some((view, self.close_view(view)?))).collect();
            self.playhead.seek(&wanted)?;
            closed.into_iter().for_each(|(view, (view_filter, place))| self.open_view(view, view_filter, place));
        }
        self.playhead.play_until(wanted.until_tick);
        Ok(())
    }

    fn set_view(&mut self, settings: v1::SetView) -> Result<(), End> {
        let unsound = |part| End::protocol(format!("a {part} has a number that is not finite, or is out of its range"));
        let layers = settings.layers & !self.forbidden_layers;
        let (view, view_filter) =
            (settings.view, ViewFilter::new(&v1::SetView { layers, ..settings }).map_err(unsound)?);
        match self.views.get(&view) {
            Some((outbox, ..)) => outbox.set_sight(view_filter),
            None if self.views.len() < limits::CONNECTION_VIEWS_MAX => {
                let full = |_| format!("the daemon is at its limit of {} views", self.stages.config.limits.views_max);
                let place = self
                    .stages
                    .views
                    .clone()
                    .try_acquire_owned()
                    .map_err(|error| End::limit(self.stages, "views_max", full(error)))?;
                self.open_view(view, view_filter, place);
            }
            None => {
                return Err(End::Goodbye(
                    Reason::Limit,
                    format!("a connection may have {} views", limits::CONNECTION_VIEWS_MAX),
                ));
            }
        }
        Ok(())
    }

    fn open_view(&mut self, view: u32, view_filter: ViewFilter, place: OwnedSemaphorePermit) {
        let (tick_rate, seek) = (self.playhead.rate().per_second(), self.playhead.seeks());
        let outbox = Arc::new(Outbox::new(
            self.stages.config.limits.backlog_bytes_max,
            BACKLOG_SECONDS_MAX * u64::from(tick_rate),
            self.window.clone(),
        ));
        outbox.set_sight(view_filter);
        let origin = self.playhead.add_view(&outbox);
        self.seat.open_view(view, outbox.clone(), matches!(origin, Origin::Live));
        let (connection, stages, name) = (self.connection.clone(), self.stages.clone(), self.stage_name.to_owned());
        let (frames, generations) = (outbox.clone(), self.generations.clone());
        let task = self.tasks.spawn(async move {
            let begun = match origin {
                Origin::Replay { epoch } => Some((epoch, tick_rate)),
                Origin::Live => {
                    let stage = stages.wait_for(&name).await;
                    stage.add_view(frames.clone()).await.map(|()| (stage.epoch, stage.rate.per_second()))
                }
            };
            if let Some((epoch, tick_rate)) = begun {
                let header = v1::ViewStream { view, epoch, tick_rate, generation: 0, seek };
                // An error is the viewer's leaving, or its stopping the stream.
                let _ = send_frames(&connection, header, &generations, &frames).await;
            }
            frames.close();
        });
        self.views.insert(view, (outbox, task, place));
    }

    /// Returns what it saw, and its place under the limit.
    fn close_view(&mut self, view: u32) -> Option<(ViewFilter, OwnedSemaphorePermit)> {
        while self.tasks.try_join_next().is_some() {}
        let (outbox, task, place) = self.views.remove(&view)?;
        let view_filter = outbox.view_filter();
        outbox.close();
        task.abort();
        self.seat.close_view(view);
        if let Some(stage) = self.stage.get() {
            lock(&stage.board).forget_view(self.seat.id, view);
        }
        Some((view_filter, place))
    }

    /// Returns false if there is no such asset.
    fn queue_asset(&self, hash: &[u8]) -> Result<bool, End> {
        let hash = AssetHash::from_bytes(hash).ok_or_else(|| End::protocol("an asset's hash must be 32 bytes"))?;
        // Only its origin knows what an edge can get.
        let is_live =
            || self.stages.relay_as(RelayRole::Edge).is_some() || self.stages.edition.borrow().asset(hash).is_some();
        if !self.playhead.file().map_or_else(is_live, |file| file.has_asset(hash)) {
            return Ok(false);
        }
        let flooded = |_| {
            End::Goodbye(Reason::Limit, format!("over {} asset requests are unanswered", limits::ASSET_REQUESTS_MAX))
        };
        self.assets.try_send(hash).map(|()| true).map_err(flooded)
    }

    fn report(&self, report: v1::Report) -> Result<(), End> {
        if report.violations.len() > limits::REPORT_VIOLATIONS_MAX {
            return Err(End::Goodbye(
                Reason::Limit,
                format!("a report may have {} violations", limits::REPORT_VIOLATIONS_MAX),
            ));
        }
        self.seat.report(&report);
        let Some(stage) = self.stage.get().filter(|_| self.views.contains_key(&report.view)) else { return Ok(()) };
        let new = lock(&stage.board).report(self.seat.id, report);
        new.iter().for_each(crate::ViolationStatus::log);
        Ok(())
    }
}

impl Drop for Viewer<'_> {
    fn drop(&mut self) {
        let views: Vec<_> = self.views.keys().copied().collect();
        views.into_iter().for_each(|view| _ = self.close_view(view));
    }
}
