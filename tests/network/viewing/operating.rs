//! What an operator is told of a viewer, and can do to it.

use emberline_daemon::{Cause, Config, Daemon, Limits, OperationError, Question, TestEffect};
use emberline_proto::v1::{self, client_message::Kind, goodbye::Reason};
use emberline_sdk::{Event, Owner, Spawn};
use emberline_transport::Error;
use emberline_viewer::Update;

use super::spectator::Spectator;
use super::stage::{RED, start_playing, start_red_lamp};
use crate::fixture::{Watcher, config, eventually, view_of, wait_until};

/// The daemon numbers viewers from 1, in the order in which they connect.
const FIRST_VIEWER: u64 = 1;
const SECOND_VIEWER: u64 = 2;

/// Asks the daemon why an instance does or does not show, for one viewer or for the stage as a whole.
async fn explain(daemon: &Daemon, id: u64, viewer: Option<u64>) -> Cause {
    let question = Question { id: Some(id), viewer, ..Question::default() };
    daemon.monitor().explain("main", question).await.unwrap().cause
}

#[tokio::test(flavor = "multi_thread")]
async fn the_daemons_counters_equal_the_viewers_own_for_the_same_frame() {
    let (daemon, client) = start_red_lamp().await;
    client.send(Spawn::new("mark").id(2)).unwrap();
    let mut spectator = Spectator::connect(&daemon.url()).await;
    spectator.until_middle_is(RED).await;

    // The viewer's summaries are kept until the daemon shows a report of both effects from one of their ticks.
    let mut summaries = Vec::new();
    let view = eventually("a report", async || {
        spectator.step();
        summaries.push(spectator.summary());
        let mut listed = daemon.monitor().viewers(|_, _, _| true, 1);
        let view = listed.viewers.remove(0).views.remove(0);
        let is_of_a_kept_tick = summaries[0].tick < view.tick && summaries.iter().any(|own| own.tick == view.tick);
        (is_of_a_kept_tick && view.census.len() == 2).then_some(view)
    })
    .await;

    // A tick may be drawn several times, and the report is of one of them.
    summaries.retain(|own| own.tick == view.tick);
    let lane = view.lane.unwrap();
    let reported = [lane.particles, lane.draws_recorded, lane.draw_calls];
    assert!(lane.particles > 0, "{view:?}");
    assert!(
        summaries.iter().any(|own| [own.particles, own.draws, own.draw_calls] == reported),
        "{summaries:?} {view:?}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_frames_and_bytes_that_a_stage_counts_are_those_that_its_viewer_got() {
    let (daemon, _client) = start_red_lamp().await;
    let mut watcher = Watcher::connect(&daemon.url()).await;
    let counted = eventually("frames", async || {
        let stage = daemon.monitor().status().stages.pop()?;
        (stage.frames > 20).then_some(stage)
    })
    .await;

    let mut frames_received = 0;
    let mut bytes_received = 0;
    wait_until("as many frames", async || {
        if let Some(Update::Frame { bytes, .. }) = watcher.remote.poll().unwrap() {
            frames_received += 1;
            bytes_received += bytes;
        }
        frames_received == counted.frames
    })
    .await;

    assert_eq!(bytes_received, counted.frame_bytes);
}

#[tokio::test(flavor = "multi_thread")]
async fn each_cause_of_a_missing_effect_gets_its_own_answer() {
    let (daemon, client) = start_red_lamp().await;
    let lamp = |id| Spawn::new("lamp").id(id);
    client.send(Spawn::new("lmap").id(2)).unwrap();
    client.send(lamp(3)).unwrap();
    client.send(lamp(4)).unwrap();
    client.send(Owner::new(4).hidden(true)).unwrap();
    client.send(lamp(5).layer(7)).unwrap();
    client.send(lamp(6).position([0.0, 0.0, -50_000.0])).unwrap();
    // The camera is at z = 6, and faces −Z.
    client.send(lamp(7).position([0.0, 0.0, 20.0])).unwrap();
    assert_eq!(client.flush().await.unwrap().len(), 1);
    client.send(Event::kill(3)).unwrap();
    let mut spectator = Spectator::connect(&daemon.url()).await;
    spectator.until_middle_is(RED).await;

    let causes = [
        (1, Cause::Drawn),
        (2, Cause::Refused),
        (3, Cause::Ended),
        (4, Cause::OwnerHidden),
        (5, Cause::WrongLayer),
        (6, Cause::OutOfRange),
        (7, Cause::OutsideFrustum),
        (8, Cause::NotSpawned),
    ];
    for (id, expected) in causes {
        wait_until(&format!("{expected:?}"), async || {
            spectator.step();
            explain(&daemon, id, Some(FIRST_VIEWER)).await == expected
        })
        .await;
    }
    assert_eq!(explain(&daemon, 5, None).await, Cause::Playing);

    // A second viewer reports that it lacks the lamp's texture, and then looks at nothing.
    let mut watcher = Watcher::connect(&daemon.url()).await;
    watcher.until("the lamp", |watcher| watcher.owners().contains(&1)).await;
    let cause_for_watcher = async || explain(&daemon, 1, Some(SECOND_VIEWER)).await;
    let assets_missing = vec![watcher.first_texture().to_bytes()];
    watcher.remote.send(Kind::Report(v1::Report { assets_missing, ..Default::default() }));
    wait_until("its report", async || cause_for_watcher().await == Cause::AssetNotResident).await;
    assert!(watcher.remote.set_view(v1::SetView { everything: false, ..view_of(None) }));
    wait_until("its empty view", async || cause_for_watcher().await == Cause::NotWatching).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_emitter_that_a_full_stage_has_stopped_is_said_to_be_shed() {
    let limits = Limits { particles_max: 100, ..Limits::default() };

    let (daemon, _client) = start_playing("flood", Config { limits, ..config() }).await;

    wait_until("it to be shed", async || explain(&daemon, 1, None).await == Cause::Shed).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_operator_plays_a_test_effect_disconnects_a_viewer_and_closes_the_stage() {
    let (daemon, _client) = start_playing("drip", config()).await;
    let monitor = daemon.monitor();
    let mut first = Watcher::connect(&daemon.url()).await;
    let test_effect = |name: &str| TestEffect { effect: name.into(), position: [0.0; 3], layer: 0, seconds: Some(0.5) };

    // A misspelt name is answered with the right one.
    let misspelt = monitor.spawn("main", test_effect("dirp")).await;
    assert!(matches!(misspelt, Err(OperationError::Refused(cause)) if cause.contains("drip")));

    first.until("the stage", |watcher| watcher.owners() == [1]).await;
    let test_id = monitor.spawn("main", test_effect("drip")).await.unwrap();
    first.until("the test effect", |watcher| watcher.owners() == [1, test_id]).await;
    first.until("its end", |watcher| watcher.owners() == [1]).await;

    // A viewer on a stage that the operator may not see is as good as absent.
    let mut second = Watcher::connect(&daemon.url()).await;
    assert_eq!(monitor.disconnect(FIRST_VIEWER, |_| false), Err(OperationError::NoViewer));
    monitor.disconnect(FIRST_VIEWER, |_| true).unwrap();
    let ending = first.ending().await;
    assert!(matches!(ending, Error::Goodbye { reason: Reason::Disconnected, .. }));
    assert!(!ending.is_transient());

    second.until_first_frame().await;
    monitor.close("main").await.unwrap();
    assert!(matches!(second.ending().await, Error::Goodbye { reason: Reason::StageClosed, .. }));
}
