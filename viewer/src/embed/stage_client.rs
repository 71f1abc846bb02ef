//! Follows a stage for a host: a link, the thread that it runs on, and a subscription.

use std::time::{Duration, Instant};

use emberline_codec::Moment;
use emberline_proto::v1::{self};
use emberline_transport::Url;
use tokio::runtime::{Builder, Runtime};

use super::{Options, Shot};
use crate::subscription::{Answer, Subscription};
use crate::{Cue, Error, Link, LinkEvent, Motion, Scene};

const REPORT_PERIOD: Duration = Duration::from_millis(250);

/// What a follower has for whoever keeps the assets.
pub(super) enum News {
    Connected,
    Asset(Answer),
}

#[derive(Debug)]
pub(super) struct Follower {
    pub(super) subscription: Subscription,
    /// `None` only while it is being dropped.
    connection: Option<(Link, Runtime)>,
    view: v1::SetView,
    motion: Motion,
    reported: Instant,
}

impl Follower {
    pub(super) fn connect(url: &str, Options { view, link }: Options) -> Result<Self, Error> {
        let url: Url = url.parse().map_err(Error::Url)?;
        let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("emberline").enable_all().build();
        let runtime = runtime.map_err(Error::Thread)?;
        Ok(Self {
            subscription: Subscription::new(view, Cue::default()),
            connection: Some((Link::start(&url, link, runtime.handle().clone()), runtime)),
            view,
            motion: Motion::default(),
            reported: Instant::now(),
        })
    }

    pub(super) fn trouble(&self) -> Option<&str> {
        let ended = self.connection.as_ref().is_some_and(|(link, _)| link.has_ended());
        if ended { Some("the stream has ended") } else { self.subscription.trouble() }
    }

    /// Takes what has arrived, moves time on, and sends the camera and any requests.
    pub(super) fn advance(
        &mut self,
        Shot { camera, game_time }: Shot,
        aspect: f32,
        mut hear: impl FnMut(News),
    ) -> Result<(Moment, Scene), Error> {
        let Self { subscription, connection, view, motion, .. } = self;
        subscription.set_view(v1::SetView { camera: Some(camera.message(aspect)), everything: false, ..*view });
        if let Some((link, _)) = connection {
            while let Some(event) = link.poll()? {
                match event {
                    LinkEvent::Connected(welcome) => {
                        subscription.connected(&welcome);
                        hear(News::Connected);
                    }
                    LinkEvent::Update(update) => {
                        subscription.receive(update)?.map(News::Asset).into_iter().for_each(&mut hear)
                    }
                    LinkEvent::Disconnected(cause) => subscription.disconnected(&cause),
                }
            }
            link.send(subscription.take_messages());
        }
        let now = Instant::now();
        subscription.playback.set_game_time(game_time);
        let (moment, camera_velocity) =
            (subscription.advance(now)?, motion.follow(subscription.seconds(now), camera.position));
        Ok((moment, Scene { camera_velocity, ..Scene::of(subscription.replica(), camera) }))
    }

    /// Tells the daemon's dashboard of a frame, unless it has lately been told.
    pub(super) fn report(
        &mut self,
        lane: v1::LaneCounters,
        rest: impl FnOnce(&emberline_codec::Replica) -> v1::Report,
    ) {
        if let Some((link, _)) = self.connection.as_mut().filter(|_| self.reported.elapsed() >= REPORT_PERIOD) {
            self.reported = Instant::now();
            let mut rest = rest(self.subscription.replica());
            link.send([self.subscription.report(lane, std::mem::take(&mut rest.violations), rest)]);
        }
    }
}

impl Drop for Follower {
    /// The goodbye is said on another thread, so that the host waits for nothing and may be inside a runtime of its own.
    fn drop(&mut self) {
        if let Some((link, runtime)) = self.connection.take() {
            drop(std::thread::Builder::new().spawn(move || runtime.block_on(link.close())));
        }
    }
}
