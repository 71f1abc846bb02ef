//! Stages in virtual time, with no socket.

use std::sync::Arc;
use std::task::{Context, Wake, Waker};
use std::time::Duration;

use bytes::BytesMut;
use emberline_codec::Replica;
use emberline_effects::{Effect, Library};
use emberline_proto::v1::{self, goodbye, refusal};
use emberline_proto::{framing, limits};
use tokio::time::{Instant, sleep, timeout};

use super::{Command, Guest, StageHandle, Ticker, Visit};
use crate::outbox::Outbox;
use crate::stages::Stages;
use crate::{Config, Limits, Monitor, StageStatus};

fn stages(limits: Limits) -> Arc<Stages> {
    let mut library = Library::default();
    let drip = "version = 1\n[[emitter]]\nemit.rate = 60\nbirth.speed = 1\ndraw.texture = 'solid'";
    library.insert(Effect::from_toml("drip", drip).unwrap());
    Arc::new(Stages::new(Config { limits, ..Config::new(Arc::new(library)) }).unwrap())
}

pub(super) fn status_of(stages: &Arc<Stages>, name: &str) -> StageStatus {
    let browsers = Arc::new(crate::rotation::Rotation::new(Box::new(std::time::SystemTime::now)));
    Monitor::new(stages.clone(), stages.config.listen, browsers).stage(name).unwrap().status
}

fn status(stages: &Arc<Stages>) -> StageStatus {
    status_of(stages, "main")
}

fn drip() -> v1::Event {
    v1::Spawn::new(0, "drip", [0.0; 3]).into()
}

pub(super) async fn send(stage: &Guest, first_sequence: u64, events: Vec<v1::Event>) -> v1::Acknowledgement {
    let (visit, batch) = (visit(7), v1::EventBatch { first_sequence, events, ..Default::default() });
    let (_, acknowledgement) = tokio::join!(stage.resume(&visit), stage.submit(&visit, batch));
    acknowledgement.unwrap().await.unwrap()
}

fn visit(session: u64) -> Arc<Visit> {
    Arc::new(Visit { sender: "test".into(), session, linger_ticks: None, forbidden_layers: 0 })
}

async fn open_view(stage: &Guest) -> Arc<Outbox> {
    let outbox = Arc::new(Outbox::new(2000, 240, Arc::new(usize::MAX.into())));
    outbox.set_sight(emberline_codec::ViewFilter::everything());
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
    let stages = stages(Limits::default());
    let _stage = stages.create_or_join("main").unwrap();
    sleep(Duration::from_millis(10_005)).await;
    assert_eq!((status(&stages).tick, status(&stages).ticks_slipped), (600, 0));
}

#[tokio::test(start_paused = true)]
async fn an_event_shows_in_the_frame_of_the_next_tick() {
    let stages = stages(Limits::default());
    let stage = stages.create_or_join("main").unwrap();
    let view = open_view(&stage).await;
    sleep(Duration::from_millis(505)).await;
    assert_eq!([next_frame(&view).await.tick, next_frame(&view).await.tick], [1, 2]);

    let sent = Instant::now();
    assert_eq!(send(&stage, 1, vec![drip()]).await.tick, 31);
    let frame = next_frame(&view).await;
    assert_eq!((frame.tick, frame.entered.len()), (31, 1));
    assert!(sent.elapsed() < Duration::from_secs(1) / 60);
}

#[tokio::test(start_paused = true)]
async fn a_quiet_stage_sends_only_a_heartbeat_each_second() {
    let stages = stages(Limits::default());
    let stage = stages.create_or_join("main").unwrap();
    let view = open_view(&stage).await;
    next_frame(&view).await;
    for second in 0..5 {
        assert_eq!(next_frame(&view).await, v1::Frame { tick: 2 + 60 * second, ..v1::Frame::default() });
    }
}

#[tokio::test(start_paused = true)]
async fn a_batch_that_is_sent_again_repeats_no_event() {
    let stages = stages(Limits::default());
    let stage = stages.create_or_join("main").unwrap();
    assert_eq!(send(&stage, 1, vec![drip(), drip()]).await.sequence, 2);
    for (session, taken) in [(7, 2), (8, 0)] {
        assert_eq!(stage.resume(&visit(session)).await.unwrap().acknowledged, taken);
    }
    assert_eq!(send(&stage, 2, vec![drip(), drip()]).await.sequence, 3);
    sleep(Duration::from_millis(20)).await;
    assert_eq!(status(&stages).instances, 3);
}

#[tokio::test(start_paused = true)]
async fn a_viewer_that_stops_reading_stalls_nothing_and_comes_back_to_now() {
    let stages = stages(Limits::default());
    let stage = stages.create_or_join("main").unwrap();
    let view = open_view(&stage).await;
    send(&stage, 1, vec![drip()]).await;
    sleep(Duration::from_secs(60)).await;
    let now = status(&stages);
    assert_eq!((now.resyncs, now.backlog_bytes, now.ticks_slipped), (1, 0, 0));

    assert_eq!(view.next().await, None);
    view.resume();
    let mut replica = Replica::default();
    replica.apply(next_frame(&view).await).unwrap();
    assert!(replica.tick().unwrap().0 > 3600);
    assert_eq!(replica.particles(), 60);
}

#[tokio::test(start_paused = true)]
async fn a_viewer_that_comes_early_waits_for_the_stage() {
    let stages = stages(Limits::default());
    let mut waiting = tokio_test::task::spawn(stages.wait_for("late"));
    tokio_test::assert_pending!(waiting.poll());
    let _other = stages.create_or_join("other");
    tokio_test::assert_pending!(waiting.poll());
    let created = stages.create_or_join("late").unwrap();
    assert_eq!(tokio_test::assert_ready!(waiting.poll()).epoch, created.epoch);
}

#[tokio::test(start_paused = true)]
async fn a_stage_closes_only_after_being_left_alone_and_comes_back_with_a_new_epoch() {
    let stages = stages(Limits { stage_idle_seconds: 5, ..Limits::default() });
    let guest = stages.create_or_join("main").unwrap();
    let stage = Arc::clone(&guest);
    assert!(timeout(Duration::from_secs(8), stage.ended()).await.is_err());
    drop(guest);
    assert!(timeout(Duration::from_millis(4900), stage.ended()).await.is_err());
    assert_eq!(timeout(Duration::from_millis(200), stage.ended()).await.unwrap().0, goodbye::Reason::StageClosed);
    assert_ne!(stages.create_or_join("main").unwrap().epoch, stage.epoch);
}

#[tokio::test(start_paused = true)]
async fn a_close_is_acknowledged_and_events_after_it_are_refused() {
    let stages = stages(Limits { stages_max: 1, ..Limits::default() });
    let stage = stages.create_or_join("main").unwrap();
    assert!(stages.create_or_join("second").is_none());
    let acknowledgement = send(&stage, 1, vec![v1::CloseStage {}.into(), drip()]).await;
    let refused: Vec<_> = acknowledgement.refusals.iter().map(|refusal| (refusal.sequence, refusal.reason())).collect();
    assert_eq!(refused, [(2, refusal::Reason::StageClosed)]);
    stage.ended().await;
    assert!(stages.create_or_join("second").is_some());
}

#[tokio::test(start_paused = true)]
async fn a_panic_in_one_stage_ends_that_stage_alone() {
    struct Faulty;
    impl Ticker for Faulty {
        fn tick(&mut self, _: u64) -> bool {
            panic!("a fault in a tick")
        }
    }
    let stages = stages(Limits::default());
    let (healthy, (faulty, _commands)) =
        (stages.create_or_join("main").unwrap(), StageHandle::new(&stages, "faulty".into(), None));
    super::spawn(&stages, &faulty, Box::new(Faulty));
    assert_eq!(faulty.ended().await, (goodbye::Reason::StageClosed, "the stage failed"));
    assert_eq!(send(&healthy, 1, vec![drip()]).await.refusals, []);
}

#[tokio::test(start_paused = true)]
async fn a_replaced_connections_late_batch_is_ignored_and_a_lost_refusal_is_told_again() {
    let stages = stages(Limits::default());
    let (stage, old, new) = (stages.create_or_join("main").unwrap(), visit(7), visit(7));
    let refusals = send(&stage, 1, vec![v1::Stop { id: 9 }.into()]).await.refusals;
    stage.resume(&old).await;
    assert!(refusals.len() == 1 && stage.resume(&new).await.unwrap().refusals == refusals);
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
            assert!(
                self.0.inbox.try_send(Command::Operate { event, reply: tokio::sync::oneshot::channel().0 }).is_ok()
            );
        }
    }
    for by_operator in [true, false] {
        let file = tempfile::NamedTempFile::new().unwrap();
        let recording = Some(crate::Recording::new(emberline_recording::Destination::File(file.path().into())));
        let stages = Arc::new(Stages::new(Config { recording, ..Config::new(Arc::default()) }).unwrap());
        let stage = stages.create_or_join("main").unwrap();
        let game = visit(7);
        stage.resume(&game).await.unwrap();
        stage.operate(v1::Marker { label: "early".into() }.into()).await.unwrap();

        let stop = v1::Event::from(v1::Record { on: false });
        let mut asking = Box::pin(async {
            if by_operator {
                stage.operate(stop).await.unwrap();
            } else {
                let batch = v1::EventBatch { first_sequence: 1, events: vec![stop], ..Default::default() };
                stage.submit(&game, batch).await.unwrap().await.unwrap();
            }
        });
        let waker = Waker::from(Arc::new(MarkAtOnce(Arc::clone(&stage))));
        assert!(asking.as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
        sleep(Duration::from_millis(100)).await;
        assert_eq!(crate::lock(&stage.board).journal.events[0].kind, "marker");

        stages.stopping.cancel();
        stages.tasks.close();
        stages.tasks.wait().await;
        let recording = emberline_recording::Recording::open(file.path()).unwrap();
        let labels: Vec<_> = recording.markers().iter().map(|marker| &*marker.label).collect();
        assert_eq!(labels, ["early"], "by an operator: {by_operator}");
    }
}
