//! A stage's life: its pace, its sessions, its views and its end.

use std::sync::Arc;
use std::task::{Context, Wake, Waker};
use std::time::Duration;

use bytes::BytesMut;
use emberline_codec::Replica;
use emberline_effects::{Effect, Library};
use emberline_proto::v1::{self, goodbye, refusal};
use emberline_proto::{framing, limits};
use tokio::time::{Instant, sleep, timeout};

use super::fixtures::{SESSION, game_connection, send, status_of, unstarted_stage};
use crate::config::{Config, Limits, Recording};
use crate::fanout::{Outbox, OutboxLimits};
use crate::stage::command::Command;
use crate::stage::runner::{self, Ticker};
use crate::stage::{Ending, StageContext, StageHandle, create_or_join};

fn context(limits: Limits) -> Arc<StageContext> {
    let mut library = Library::default();
    let drip = "version = 1\nvariants = 0\n[[emitter]]\nemit.rate = 60\nbirth.speed = 1\ndraw.texture = 'solid'";
    library.insert(Effect::from_toml("drip", drip).unwrap());
    StageContext::new(Config { limits, ..Config::new(Arc::new(library)) }, None)
}

fn drip() -> v1::Event {
    v1::Spawn::new(0, "drip", [0.0; 3]).into()
}

async fn open_view(stage: &StageHandle) -> Arc<Outbox> {
    let limits = OutboxLimits { bytes_max: 2000, ticks_max: 240 };
    let outbox = Arc::new(Outbox::new(limits, Arc::new(usize::MAX.into()), Default::default()));
    outbox.set_view_filter(emberline_codec::ViewFilter::everything());
    outbox.resume();
    stage.add_view(outbox.clone()).await.unwrap();
    outbox
}

async fn next_frame(outbox: &Outbox) -> v1::Frame {
    let bytes = outbox.next().await.unwrap();
    framing::decode(&mut BytesMut::from(bytes), limits::FRAME_BYTES_MAX).unwrap().unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_stage_ticks_sixty_times_a_second() {
    let context = context(Limits::default());
    let _stage = create_or_join(&context, "main").unwrap();
    sleep(Duration::from_millis(10_005)).await;
    let status = status_of(&context, "main");
    assert_eq!(status.tick, 600);
    assert_eq!(status.ticks_slipped, 0);
}

#[tokio::test(start_paused = true)]
async fn an_event_shows_in_the_frame_of_the_next_tick() {
    let context = context(Limits::default());
    let stage = create_or_join(&context, "main").unwrap();
    let view = open_view(&stage).await;
    sleep(Duration::from_millis(505)).await;
    assert_eq!(next_frame(&view).await.tick, 1);
    assert_eq!(next_frame(&view).await.tick, 2);

    let sent = Instant::now();
    assert_eq!(send(&stage, 1, vec![drip()]).await.tick, 31);
    let frame = next_frame(&view).await;
    assert_eq!(frame.tick, 31);
    assert_eq!(frame.entered.len(), 1);
    assert!(sent.elapsed() < Duration::from_secs(1) / 60);
}

#[tokio::test(start_paused = true)]
async fn a_quiet_stage_sends_only_a_heartbeat_each_second() {
    let context = context(Limits::default());
    let stage = create_or_join(&context, "main").unwrap();
    let view = open_view(&stage).await;
    next_frame(&view).await;
    for second in 0..5 {
        assert_eq!(next_frame(&view).await, v1::Frame { tick: 2 + 60 * second, ..v1::Frame::default() });
    }
}

#[tokio::test(start_paused = true)]
async fn an_event_batch_that_is_sent_again_repeats_no_event() {
    let context = context(Limits::default());
    let stage = create_or_join(&context, "main").unwrap();
    assert_eq!(send(&stage, 1, vec![drip(), drip()]).await.sequence, 2);
    assert_eq!(stage.resume(&game_connection(SESSION)).await.unwrap().acknowledged, 2);
    assert_eq!(stage.resume(&game_connection(SESSION + 1)).await.unwrap().acknowledged, 0);
    assert_eq!(send(&stage, 2, vec![drip(), drip()]).await.sequence, 3);
    sleep(Duration::from_millis(20)).await;
    assert_eq!(status_of(&context, "main").simulation.instances, 3);
}

#[tokio::test(start_paused = true)]
async fn a_viewer_that_stops_reading_stalls_nothing_and_comes_back_to_now() {
    let context = context(Limits::default());
    let stage = create_or_join(&context, "main").unwrap();
    let view = open_view(&stage).await;
    send(&stage, 1, vec![drip()]).await;
    sleep(Duration::from_secs(60)).await;
    let status = status_of(&context, "main");
    assert_eq!(status.resyncs, 1);
    assert_eq!(status.backlog_bytes, 0);
    assert_eq!(status.ticks_slipped, 0);

    assert_eq!(view.next().await, None);
    view.resume();
    let mut replica = Replica::default();
    replica.apply(next_frame(&view).await).unwrap();
    assert!(replica.tick().unwrap().0 > 3600);
    assert_eq!(replica.particles(), 60);
}

#[tokio::test(start_paused = true)]
async fn a_viewer_that_comes_early_waits_for_the_stage() {
    let context = context(Limits::default());
    let mut waiting = tokio_test::task::spawn(context.registry.wait_for("late"));
    tokio_test::assert_pending!(waiting.poll());
    let _other = create_or_join(&context, "other");
    tokio_test::assert_pending!(waiting.poll());
    let created = create_or_join(&context, "late").unwrap();
    assert_eq!(tokio_test::assert_ready!(waiting.poll()).epoch, created.epoch);
}

#[tokio::test(start_paused = true)]
async fn a_stage_closes_only_after_being_left_alone_and_comes_back_with_a_new_epoch() {
    let context = context(Limits { stage_idle_seconds: 5, ..Limits::default() });
    let membership = create_or_join(&context, "main").unwrap();
    let stage = Arc::clone(&membership);
    assert!(timeout(Duration::from_secs(8), stage.ended()).await.is_err());
    drop(membership);
    assert!(timeout(Duration::from_millis(4900), stage.ended()).await.is_err());
    assert_eq!(timeout(Duration::from_millis(200), stage.ended()).await.unwrap().reason, goodbye::Reason::StageClosed);
    assert_ne!(create_or_join(&context, "main").unwrap().epoch, stage.epoch);
}

#[tokio::test(start_paused = true)]
async fn a_close_is_acknowledged_and_events_after_it_are_refused() {
    let context = context(Limits { stages_max: 1, ..Limits::default() });
    let stage = create_or_join(&context, "main").unwrap();
    assert!(create_or_join(&context, "second").is_none());
    let acknowledgement = send(&stage, 1, vec![v1::CloseStage {}.into(), drip()]).await;
    let refused: Vec<_> = acknowledgement.refusals.iter().map(|refusal| (refusal.sequence, refusal.reason())).collect();
    assert_eq!(refused, [(2, refusal::Reason::StageClosed)]);
    stage.ended().await;
    assert!(create_or_join(&context, "second").is_some());
}

#[tokio::test(start_paused = true)]
async fn a_panic_in_one_stage_ends_that_stage_alone() {
    struct Faulty;
    impl Ticker for Faulty {
        fn has_new_work(&self) -> bool {
            true
        }

        fn tick(&mut self, _: u64) -> bool {
            panic!("a fault in a tick")
        }
    }
    let context = context(Limits::default());
    let healthy = create_or_join(&context, "main").unwrap();
    let (faulty, _commands) = unstarted_stage(&context, "faulty");
    runner::spawn(&context, &faulty, Box::new(Faulty));
    assert_eq!(faulty.ended().await, Ending { reason: goodbye::Reason::StageClosed, message: "the stage failed" });
    assert_eq!(send(&healthy, 1, vec![drip()]).await.refusals, []);
}

#[tokio::test(start_paused = true)]
async fn a_replaced_connections_late_event_batch_is_ignored_and_a_lost_refusal_is_told_again() {
    let context = context(Limits::default());
    let stage = create_or_join(&context, "main").unwrap();
    let old = game_connection(SESSION);
    let new = game_connection(SESSION);
    let refusals = send(&stage, 1, vec![v1::Stop { id: 9 }.into()]).await.refusals;
    stage.resume(&old).await;
    assert_eq!(refusals.len(), 1);
    assert_eq!(stage.resume(&new).await.unwrap().refusals, refusals);
    let late = v1::EventBatch { first_sequence: 2, events: vec![drip()], ..Default::default() };
    assert!(stage.submit(&old, late).await.unwrap().await.is_err());
    assert_eq!(stage.resume(&new).await.unwrap().acknowledged, 1);
}

#[tokio::test(start_paused = true)]
async fn what_is_sent_on_hearing_that_a_recording_has_stopped_is_not_in_it() {
    /// Sends a marker from within the answer itself, which no peer could be quicker than.
    struct MarkAtOnce(Arc<StageHandle>);
    impl Wake for MarkAtOnce {
        fn wake(self: Arc<Self>) {
            let event = v1::Marker { label: "late".into() }.into();
            let (reply, _answer) = tokio::sync::oneshot::channel();
            assert!(self.0.inbox.try_send(Command::Operate { event, reply }).is_ok());
        }
    }
    for by_operator in [true, false] {
        let file = tempfile::NamedTempFile::new().unwrap();
        let recording = Some(Recording::new(emberline_recording::Destination::File(file.path().into())));
        let context = StageContext::new(Config { recording, ..Config::new(Arc::default()) }, None);
        let stage = create_or_join(&context, "main").unwrap();
        let game = game_connection(SESSION);
        stage.resume(&game).await.unwrap();
        stage.operate(v1::Marker { label: "early".into() }.into()).await.unwrap();

        let stop = v1::Event::from(v1::Record { on: false });
        let mut asking = Box::pin(async {
            if by_operator {
                stage.operate(stop).await.unwrap();
            } else {
                let event_batch = v1::EventBatch { first_sequence: 1, events: vec![stop], ..Default::default() };
                stage.submit(&game, event_batch).await.unwrap().await.unwrap();
            }
        });
        let waker = Waker::from(Arc::new(MarkAtOnce(Arc::clone(&stage))));
        assert!(asking.as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
        sleep(Duration::from_millis(100)).await;
        assert_eq!(stage.telemetry().journal.events[0].kind, "marker");

        context.stop().await;
        let recording = emberline_recording::Recording::open(file.path()).unwrap();
        let labels: Vec<_> = recording.markers().iter().map(|marker| &*marker.label).collect();
        assert_eq!(labels, ["early"], "by an operator: {by_operator}");
    }
}
