//! What both ways of embedding share: a link, the thread that it runs on, and a subscription.

use std::time::Instant;

use emberline_codec::{Moment, Replica};
use emberline_proto::v1;
use emberline_transport::Url;
use tokio::runtime::{Builder, Runtime};

use super::options::{Options, Shot};
use crate::error::Error;
use crate::net::{Link, LinkEvent};
use crate::playback::{AssetAnswer, PlaybackOptions, REPORT_PERIOD, Subscription};
use crate::scene::{Motion, Scene};

/// What a client has for whoever keeps the assets.
pub(super) enum AssetEvent {
    /// A new connection has begun, which may have assets that the last one lacked.
    Connected,
    Answered(AssetAnswer),
}

/// What one of the host's frames is to be made of.
pub(super) struct FrameInputs {
    pub(super) moment: Moment,
    pub(super) scene: Scene,
}

#[derive(Debug)]
struct Connection {
    link: Link,
    /// The runtime that the link's tasks run on.
    runtime: Runtime,
}

/// Stays connected to one stage for a host.
#[derive(Debug)]
pub(super) struct StageClient {
    pub(super) subscription: Subscription,
    /// `None` only while the client is being dropped.
    connection: Option<Connection>,
    /// The view's settings, but for its camera.
    view: v1::SetView,
    motion: Motion,
    last_report: Instant,
}

impl StageClient {
    /// Starts to connect, and returns at once.
    pub(super) fn connect(url: &str, options: Options) -> Result<Self, Error> {
        let url: Url = url.parse().map_err(Error::Url)?;
        // The host never drives the runtime, so it needs a worker thread of its own.
        let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("emberline").enable_all().build();
        let runtime = runtime.map_err(Error::Thread)?;
        let subscription = Subscription::new(options.view, PlaybackOptions::default());
        let link = Link::start(&url, options.link, runtime.handle().clone());
        Ok(Self {
            subscription,
            connection: Some(Connection { link, runtime }),
            view: options.view,
            motion: Motion::default(),
            last_report: Instant::now(),
        })
    }

    /// Why nothing new is showing, for people; `None` while all is well.
    pub(super) fn trouble(&self) -> Option<&str> {
        let has_ended = self.connection.as_ref().is_some_and(|connection| connection.link.has_ended());
        if has_ended { Some("the stream has ended") } else { self.subscription.trouble() }
    }

    /// Takes what has arrived, sends the camera and any requests, and moves time on.
    pub(super) fn advance(
        &mut self,
        Shot { camera, game_time }: Shot,
        aspect: f32,
        on_asset_event: impl FnMut(AssetEvent),
    ) -> Result<FrameInputs, Error> {
        let view = v1::SetView { camera: Some(camera.message(aspect)), everything: false, ..self.view };
        self.subscription.set_view(view);
        self.exchange(on_asset_event)?;

        let now = Instant::now();
        self.subscription.playback.set_game_time(game_time);
        let moment = self.subscription.advance(now)?;
        let camera_velocity = self.motion.follow(self.subscription.seconds(now), camera.position);
        let scene = Scene { camera_velocity, ..Scene::of(self.subscription.replica(), camera) };
        Ok(FrameInputs { moment, scene })
    }

    /// Takes all that has happened on the link, and sends all that the subscription has to say.
    fn exchange(&mut self, mut on_asset_event: impl FnMut(AssetEvent)) -> Result<(), Error> {
        let Some(Connection { link, .. }) = &mut self.connection else { return Ok(()) };
        while let Some(event) = link.poll()? {
            match event {
                LinkEvent::Connected(welcome) => {
                    self.subscription.connected(&welcome);
                    on_asset_event(AssetEvent::Connected);
                }
                LinkEvent::Update(update) => {
                    if let Some(answer) = self.subscription.receive(update)? {
                        on_asset_event(AssetEvent::Answered(answer));
                    }
                }
                LinkEvent::Disconnected(cause) => self.subscription.disconnected(&cause),
            }
        }
        self.subscription.exchange_variants(link);
        link.send(self.subscription.take_messages());
        Ok(())
    }

    /// Tells the daemon's dashboard of a frame, unless it has lately been told. Only then is `build` called.
    pub(super) fn report(&mut self, counters: v1::LaneCounters, build: impl FnOnce(&Replica) -> v1::Report) {
        let Some(Connection { link, .. }) = &mut self.connection else { return };
        if self.last_report.elapsed() >= REPORT_PERIOD {
            self.last_report = Instant::now();
            let report = build(self.subscription.replica());
            link.send([self.subscription.complete_report(counters, report)]);
        }
    }
}

impl Drop for StageClient {
    fn drop(&mut self) {
        let Some(Connection { link, runtime }) = self.connection.take() else { return };
        // The goodbye is said on another thread, so that the host waits for nothing and may be inside a runtime of its own.
        let _ = std::thread::Builder::new().spawn(move || runtime.block_on(link.close()));
    }
}
