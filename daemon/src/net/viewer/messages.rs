//! Acts on the messages that a viewer sends.

use std::sync::OnceLock;

use emberline_codec::ViewFilter;
use emberline_proto::v1::{self, client_message::Kind, daemon_message, goodbye::Reason};
use emberline_proto::{AssetHash, limits};
use emberline_transport::MessageReader;
use tokio::sync::mpsc;

use super::assets::AssetSource;
use super::open_views::OpenViews;
use super::playhead::Playhead;
use crate::net::control::{End, Ended, MessageWriter};
use crate::net::throttle::Throttle;
use crate::stage::Membership;
use crate::state::DaemonState;
use crate::viewers::ConnectedViewer;

/// All of a viewer's session that its messages act on.
pub(super) struct MessageHandler<'a> {
    pub(super) views: OpenViews<'a>,
    pub(super) playhead: Playhead<'a>,
    pub(super) state: &'a DaemonState,
    pub(super) viewer: &'a ConnectedViewer,
    /// This is empty until a game server creates the stage, and for a recording.
    pub(super) stage: &'a OnceLock<Membership>,
    /// A mask with a bit for each layer that the viewer's token does not cover.
    pub(super) forbidden_layers: u64,
    pub(super) assets: &'a AssetSource<'a>,
    /// The assets that wait to be sent.
    pub(super) asset_requests: mpsc::Sender<AssetHash>,
}

impl MessageHandler<'_> {
    /// Reads messages until the viewer leaves or does wrong, or its replay ends.
    pub(super) async fn run(&mut self, reader: &mut MessageReader, writer: &mut MessageWriter) -> Ended {
        let state = self.state;
        let mut message_throttle =
            Throttle::new("viewer_messages_per_second", state.limits().viewer_messages_per_second);
        let mut start_throttle = Throttle::new("view_starts_per_second", state.limits().view_starts_per_second);
        loop {
            let message = tokio::select! {
                message = reader.next::<v1::ClientMessage>(limits::VIEWER_MESSAGE_BYTES_MAX) => message?,
                end = self.playhead.ended() => return Err(end),
            };
            // Kinds from a newer viewer are passed over, but they count.
            message_throttle.take(1, &state.totals).await;
            let Some(message) = message.ok_or(End::Gone)?.kind else { continue };

            let view_starts = self.views_started_by(&message);
            if view_starts > 0 {
                start_throttle.take(view_starts, &state.totals).await;
            }
            if let Some(reply) = self.handle(message)? {
                writer.send(reply).await?;
            }
        }
    }

    /// The number of views that a message opens or restarts, each of which costs keyframes.
    fn views_started_by(&self, message: &Kind) -> usize {
        match message {
            Kind::SetView(settings) if !self.views.is_open(settings.view) => 1,
            Kind::Playhead(wanted) if self.playhead.is_new_seek(wanted) => self.views.count().max(1),
            _ => 0,
        }
    }

    /// Returns the reply, if the message has one.
    fn handle(&mut self, message: Kind) -> Result<Option<daemon_message::Kind>, End> {
        match message {
            Kind::SetView(settings) => self.set_view(settings)?,
            Kind::CloseView(v1::CloseView { view }) => _ = self.views.close(view),
            Kind::HeldVariants(change) => self.views.held_variants.update(&change),
            Kind::Report(report) => self.take_report(report)?,
            Kind::Playhead(wanted) => self.move_playhead(&wanted)?,
            Kind::AssetRequest(request) => return self.request_asset(request),
            Kind::TimelineRequest(v1::TimelineRequest { after_tick }) => {
                return Ok(Some(daemon_message::Kind::Timeline(self.playhead.timeline(after_tick))));
            }
            Kind::Hello(_) | Kind::Events(_) => {
                return Err(End::protocol("a viewer may send neither events nor a second hello"));
            }
        }
        Ok(None)
    }

    fn set_view(&mut self, mut settings: v1::SetView) -> Result<(), End> {
        settings.layers &= !self.forbidden_layers;
        let view_filter = ViewFilter::new(&settings).map_err(|part| {
            End::protocol(format!("a {part} has a number that is not finite, or is out of its range"))
        })?;
        self.views.set(settings.view, view_filter, &self.playhead)
    }

    /// A seek starts every view again, on a new stream, so that no frame from before it arrives after it.
    fn move_playhead(&mut self, wanted: &v1::Playhead) -> Result<(), End> {
        if self.playhead.is_new_seek(wanted) {
            let closed_views = self.views.close_all();
            self.playhead.seek(wanted)?;
            for view in closed_views {
                self.views.open(view, &self.playhead);
            }
        }
        self.playhead.play_until(wanted.until_tick);
        Ok(())
    }

    /// Queues an asset, or else returns the reply that there is none.
    fn request_asset(&self, request: v1::AssetRequest) -> Result<Option<daemon_message::Kind>, End> {
        let hash =
            AssetHash::from_bytes(&request.hash).ok_or_else(|| End::protocol("an asset's hash must be 32 bytes"))?;
        if !self.assets.may_have(hash) {
            return Ok(Some(daemon_message::Kind::AssetMissing(v1::AssetMissing { hash: request.hash })));
        }
        if self.asset_requests.try_send(hash).is_err() {
            let message = format!("over {} asset requests are unanswered", limits::ASSET_REQUESTS_MAX);
            return Err(End::Goodbye(Reason::Limit, message));
        }
        Ok(None)
    }

    fn take_report(&self, report: v1::Report) -> Result<(), End> {
        if report.violations.len() > limits::REPORT_VIOLATIONS_MAX {
            let message = format!("a report may have {} violations", limits::REPORT_VIOLATIONS_MAX);
            return Err(End::Goodbye(Reason::Limit, message));
        }
        self.viewer.take_report(&report);
        // The stage forgets a view's report only when the view closes, so it must get none for a view that is not open.
        if let Some(stage) = self.stage.get()
            && self.views.is_open(report.view)
        {
            let new_violations = stage.telemetry().add_report(self.viewer.id, report);
            for violation in new_violations {
                violation.log();
            }
        }
        Ok(())
    }
}
