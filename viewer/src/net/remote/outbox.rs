//! Writes what the viewer has to say on a connection's control stream.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use emberline_codec::VariantName;
use emberline_proto::AssetHash;
use emberline_proto::v1::{self, client_message::Kind};
use emberline_transport::{Error, SendStream, Session};
use tokio::sync::{mpsc, watch};

use crate::net::held_variants::held_variant_messages;

/// How long a viewer that leaves waits for the daemon to close the connection.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(500);

/// What the viewer wants to see.
#[derive(Clone, Debug, Default)]
pub(super) struct ViewSettings {
    /// The open views, by their numbers.
    pub(super) views: BTreeMap<u32, v1::SetView>,
    pub(super) playhead: Option<v1::Playhead>,
    /// The variants that need not be sent. The set is shared, since settings are copied whenever a camera moves.
    pub(super) held_variants: Arc<BTreeSet<VariantName>>,
}

impl ViewSettings {
    /// The messages that take a daemon from the settings `before` to these.
    fn changes_since(&self, before: &Self) -> Vec<Kind> {
        let mut messages = Vec::new();
        if !Arc::ptr_eq(&self.held_variants, &before.held_variants) {
            messages = held_variant_messages(&before.held_variants, &self.held_variants);
        }
        for &view in before.views.keys() {
            if !self.views.contains_key(&view) {
                messages.push(Kind::CloseView(v1::CloseView { view }));
            }
        }
        // The playhead goes before the views, so that a new one does not begin with a stream that is thrown away.
        if self.playhead != before.playhead
            && let Some(playhead) = self.playhead
        {
            messages.push(Kind::Playhead(playhead));
        }
        for view in self.views.values() {
            if before.views.get(&view.view) != Some(view) {
                messages.push(Kind::SetView(*view));
            }
        }
        messages
    }
}

/// The receiving ends of the queues of what goes to the daemon.
pub(super) struct Outbox {
    pub(super) settings: watch::Receiver<ViewSettings>,
    /// Reports and requests for the timeline. It closes when the viewer has gone.
    pub(super) messages: mpsc::Receiver<Kind>,
    /// The assets that were asked for, and that the disk cache does not have.
    pub(super) cache_misses: mpsc::Receiver<AssetHash>,
}

impl Outbox {
    /// Writes messages as they come. It ends without an error when the viewer has gone.
    pub(super) async fn write_control(mut self, stream: &mut SendStream) -> Result<(), Error> {
        let mut sent = ViewSettings::default();
        // The settings that the channel began with have not been sent either.
        self.settings.mark_changed();
        loop {
            let messages = tokio::select! {
                biased;
                Ok(()) = self.settings.changed() => {
                    let latest = self.settings.borrow_and_update().clone();
                    let changes = latest.changes_since(&sent);
                    sent = latest;
                    changes
                }
                Some(hash) = self.cache_misses.recv() => {
                    vec![Kind::AssetRequest(v1::AssetRequest { hash: hash.to_bytes() })]
                }
                message = self.messages.recv() => match message {
                    Some(message) => vec![message],
                    None => break,
                },
            };
            for message in messages {
                Session::send(stream, message).await?;
            }
        }
        // The daemon answers the stream's end by closing, which it does only after reading the last report.
        stream.finish();
        tokio::time::sleep(CLOSE_TIMEOUT).await;
        Ok(())
    }
}
