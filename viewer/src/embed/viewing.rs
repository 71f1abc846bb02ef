//! What every way of embedding shares: a subscription that follows the host's camera and clock.

use emberline_codec::{Moment, Replica};
use emberline_proto::v1::{self, client_message::Kind};
use web_time::Instant;

use super::options::Shot;
use crate::error::Error;
use crate::playback::{PlaybackOptions, REPORT_PERIOD, Subscription};
use crate::scene::{Motion, Scene};

/// What one of the host's frames is to be made of.
pub(super) struct FrameInputs {
    pub(super) moment: Moment,
    pub(super) scene: Scene,
}

/// A host's view of one stage. It has no connection of its own.
#[derive(Debug)]
pub(super) struct Viewing {
    pub(super) subscription: Subscription,
    /// The view's settings, but for its camera.
    pub(super) view: v1::SetView,
    motion: Motion,
    last_report: Instant,
    unsent_report: Option<Kind>,
}

impl Viewing {
    pub(super) fn new(view: v1::SetView) -> Self {
        Self {
            subscription: Subscription::new(view, PlaybackOptions::default()),
            view,
            motion: Motion::default(),
            last_report: Instant::now(),
            unsent_report: None,
        }
    }

    /// Moves the camera and time on.
    pub(super) fn advance(&mut self, Shot { camera, game_time }: Shot, aspect: f32) -> Result<FrameInputs, Error> {
        let view = v1::SetView { camera: Some(camera.message(aspect)), everything: false, ..self.view };
        self.subscription.set_view(view);

        let now = Instant::now();
        self.subscription.playback.set_game_time(game_time);
        let moment = self.subscription.advance(now)?;
        let camera_velocity = self.motion.follow(self.subscription.seconds(now), camera.position);
        let scene = Scene { camera_velocity, ..Scene::of(self.subscription.replica(), camera) };
        Ok(FrameInputs { moment, scene })
    }

    /// Has the daemon's dashboard told of a frame, unless it has lately been told. Only then is `build` called.
    pub(super) fn report(&mut self, counters: v1::LaneCounters, build: impl FnOnce(&Replica) -> v1::Report) {
        if self.last_report.elapsed() >= REPORT_PERIOD {
            self.last_report = Instant::now();
            let report = build(self.subscription.replica());
            self.unsent_report = Some(self.subscription.complete_report(counters, report));
        }
    }

    /// The messages that the daemon has yet to be sent, in order.
    pub(super) fn take_messages(&mut self) -> Vec<Kind> {
        let mut messages = self.subscription.take_messages();
        messages.extend(self.unsent_report.take().filter(|_| self.subscription.is_connected()));
        messages
    }
}
