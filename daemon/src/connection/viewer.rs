//! A viewer's session: cameras, asset requests and reports in; a stream of frames for each view, and assets, out.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use emberline_codec::Sight;
use emberline_proto::v1::{self, client_message::Kind, daemon_message, goodbye::Reason, stream_header};
use emberline_proto::{AssetHash, framing, limits};
use emberline_transport::{Error, MessageReader};
use quinn::{Connection, SendStream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::{End, Ended, Replies, receive};
use crate::lock;
use crate::outbox::Outbox;
use crate::stage::Guest;
use crate::stages::Stages;

/// A backlog of more than this is no longer live, however few bytes it is.
const BACKLOG_SECONDS_MAX: usize = 4;
/// Below the frames' 0, so that a texture never delays a frame.
const ASSET_PRIORITY: i32 = -1;

pub(super) async fn serve(
    stage_name: &str,
    connection: &Connection,
    reader: &mut MessageReader,
    replies: &mut Replies,
    stages: &Arc<Stages>,
) -> Ended {
    let (assets, requested) = mpsc::channel(limits::ASSET_REQUESTS_MAX);
    let stage = OnceLock::new();
    let mut viewer =
        Viewer { connection, stages, stage_name, stage: &stage, views: HashMap::new(), tasks: JoinSet::new(), assets };
    let watching = async {
        let guest = stages.wait_for(stage_name).await;
        stage.get_or_init(|| guest).ended().await
    };
    tokio::select! {
        ended = viewer.listen(reader, replies) => ended,
        ended = send_assets(connection, requested) => ended,
        ending = watching => Err(ending.into()),
    }
}

struct Viewer<'a> {
    connection: &'a Connection,
    stages: &'a Arc<Stages>,
    stage_name: &'a str,
    /// Empty until a game server creates the stage.
    stage: &'a OnceLock<Guest>,
    views: HashMap<u32, (Arc<Outbox>, tokio::task::AbortHandle)>,
    /// One for each view. Dropping the set ends them.
    tasks: JoinSet<()>,
    assets: mpsc::Sender<(AssetHash, Bytes)>,
}

impl Viewer<'_> {
    async fn listen(&mut self, reader: &mut MessageReader, replies: &mut Replies) -> Ended {
        loop {
            match receive(reader, limits::CONTROL_BYTES_MAX).await? {
                Kind::SetView(view) => self.set_view(view)?,
                Kind::CloseView(v1::CloseView { view }) => self.close_view(view),
                Kind::AssetRequest(v1::AssetRequest { hash }) => {
                    if !self.queue_asset(&hash)? {
                        replies.send(daemon_message::Kind::AssetMissing(v1::AssetMissing { hash })).await?;
                    }
                }
                Kind::Report(report) => self.report(report)?,
                Kind::Hello(_) | Kind::Events(_) => {
                    return Err(End::protocol("a viewer may send neither events nor a second hello"));
                }
            }
        }
    }

    fn set_view(&mut self, settings: v1::SetView) -> Result<(), End> {
        let unsound = |part| End::protocol(format!("a {part} has a number that is not finite, or is out of its range"));
        let (view, sight) = (settings.view, Sight::new(&settings).map_err(unsound)?);
        if let Some((outbox, _)) = self.views.get(&view) {
            outbox.set_sight(sight);
            return Ok(());
        }
        if self.views.len() >= limits::CONNECTION_VIEWS_MAX {
            return Err(End::Goodbye(
                Reason::Limit,
                format!("a connection may have {} views", limits::CONNECTION_VIEWS_MAX),
            ));
        }
        let config = &self.stages.config;
        let frames_max = BACKLOG_SECONDS_MAX * config.rate.per_second() as usize;
        let outbox = Arc::new(Outbox::new(config.limits.backlog_bytes_max, frames_max));
        outbox.set_sight(sight);
        let (connection, stages, name, frames) =
            (self.connection.clone(), self.stages.clone(), self.stage_name.to_owned(), outbox.clone());
        let task = self.tasks.spawn(async move {
            let stage = stages.wait_for(&name).await;
            let header =
                v1::ViewStream { view, epoch: stage.epoch, tick_rate: stages.config.rate.per_second(), generation: 0 };
            if stage.add_view(frames.clone()).await.is_some() {
                // An error is the viewer's leaving, or its stopping the stream.
                let _ = send_frames(&connection, header, &frames).await;
            }
            frames.close();
        });
        self.views.insert(view, (outbox, task));
        Ok(())
    }

    fn close_view(&mut self, view: u32) {
        if let Some((outbox, task)) = self.views.remove(&view) {
            outbox.close();
            task.abort();
        }
        if let Some(stage) = self.stage.get() {
            lock(&stage.board).forget_view(self.connection.stable_id(), view);
        }
        while self.tasks.try_join_next().is_some() {}
    }

    /// Returns false if there is no such asset.
    fn queue_asset(&self, hash: &[u8]) -> Result<bool, End> {
        let hash = AssetHash::from_bytes(hash).ok_or_else(|| End::protocol("an asset's hash must be 32 bytes"))?;
        let Some(bytes) = self.stages.config.library.asset(hash) else { return Ok(false) };
        let flooded = |_| {
            End::Goodbye(Reason::Limit, format!("over {} asset requests are unanswered", limits::ASSET_REQUESTS_MAX))
        };
        self.assets.try_send((hash, bytes.clone())).map(|()| true).map_err(flooded)
    }

    fn report(&self, report: v1::Report) -> Result<(), End> {
        if report.violations.len() > limits::REPORT_VIOLATIONS_MAX {
            return Err(End::Goodbye(
                Reason::Limit,
                format!("a report may have {} violations", limits::REPORT_VIOLATIONS_MAX),
            ));
        }
        let Some(stage) = self.stage.get().filter(|_| self.views.contains_key(&report.view)) else { return Ok(()) };
        let new = lock(&stage.board).report(self.connection.stable_id(), report);
        new.iter().for_each(|row| row.log(&stage.name));
        Ok(())
    }
}

impl Drop for Viewer<'_> {
    fn drop(&mut self) {
        let views: Vec<_> = self.views.keys().copied().collect();
        views.into_iter().for_each(|view| self.close_view(view));
    }
}

/// A stream that is reset when dropped. quinn would finish it, which could pass half a message off as the end.
struct Outgoing(Option<SendStream>);

impl Outgoing {
    async fn open(connection: &Connection, priority: i32, kind: stream_header::Kind) -> Result<Self, Error> {
        let stream = connection.open_uni().await?;
        stream.set_priority(priority).map_err(|_| Error::Reset)?;
        let mut outgoing = Self(Some(stream));
        outgoing.write(framing::encode(&v1::StreamHeader { kind: Some(kind) })).await?;
        Ok(outgoing)
    }

    async fn write(&mut self, bytes: Bytes) -> Result<(), Error> {
        Ok(self.0.as_mut().ok_or(Error::Reset)?.write_chunk(bytes).await?)
    }

    fn finish(mut self) {
        self.0 = None;
    }
}

impl Drop for Outgoing {
    fn drop(&mut self) {
        if let Some(stream) = &mut self.0 {
            // It fails only on a stream that has ended already.
            let _ = stream.reset(0_u32.into());
        }
    }
}

/// Sends a view's frames, on a new stream after each stall.
async fn send_frames(connection: &Connection, mut header: v1::ViewStream, outbox: &Outbox) -> Result<(), Error> {
    while !outbox.is_closed() {
        let mut stream = Outgoing::open(connection, 0, stream_header::Kind::View(header)).await?;
        outbox.resume();
        while let Some(frame) = outbox.next().await {
            tokio::select! {
                biased;
                written = stream.write(frame) => written?,
                () = outbox.interrupted() => break,
            }
        }
        header.generation += 1;
    }
    Ok(())
}

/// One at a time, so that the first asked for is the first usable.
async fn send_assets(connection: &Connection, mut requested: mpsc::Receiver<(AssetHash, Bytes)>) -> Ended {
    loop {
        let (hash, bytes) = requested.recv().await.ok_or(End::Gone)?;
        let header = v1::AssetStream { hash: hash.to_bytes(), size_bytes: bytes.len() as u64 };
        let sending = async {
            let mut stream = Outgoing::open(connection, ASSET_PRIORITY, stream_header::Kind::Asset(header)).await?;
            stream.write(bytes).await.map(|()| stream.finish())
        };
        match sending.await {
            Ok(()) | Err(Error::Reset) => {}
            Err(error) => return Err(error.into()),
        }
    }
}
