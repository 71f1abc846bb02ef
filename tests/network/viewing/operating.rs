//! What an operator is told of a viewer, and can do to it.

use emberline_daemon::{Cause, OperationError, Question, TestEffect};
use emberline_proto::v1::goodbye::Reason;
use emberline_sdk::{Event, Owner};

use super::*;
use crate::{Watcher, view_of};

async fn cause(daemon: &Daemon, id: u64, viewer: Option<u64>) -> Cause {
    daemon.monitor().explain("main", Question { id: Some(id), viewer, ..Question::default() }).await.unwrap().cause
}

#[tokio::test(flavor = "multi_thread")]
async fn the_daemons_counters_equal_the_viewers_own_for_the_same_frame() {
    let (daemon, client) = stage_with("lamp", Config::new(red_library())).await;
    client.send(Spawn::new("mark").id(2)).unwrap();
    let mut spectator = Spectator::new(&daemon.url()).await;
    spectator.sees(RED).await;
    let mut own = Vec::new();
    let (view, own) = eventually("a report", async || {
        spectator.step();
        own.push(spectator.summary());
        let view = daemon.monitor().viewers(|_, _, _| true, 1).viewers.remove(0).views.remove(0);
        let same: Vec<_> = own.iter().filter(|own| own.tick == view.tick).cloned().collect();
        (own[0].tick < view.tick && !same.is_empty() && view.census.len() == 2).then_some((view, same))
    })
    .await;
    let lane = view.lane.unwrap();
    let reported = [lane.particles, lane.draws_recorded, lane.draw_calls];
    assert!(
        lane.particles > 0 && own.iter().any(|own| [own.particles, own.draws, own.draw_calls] == reported),
        "{own:?} {view:?}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_frames_and_bytes_that_a_stage_counts_are_those_that_its_viewer_got() {
    let (daemon, _client) = stage_with("lamp", Config::new(red_library())).await;
    let (mut watcher, mut totals) = (Watcher::new(&daemon.url(), None).await, vec![0]);
    let counted =
        eventually("frames", async || daemon.monitor().status().stages.pop().filter(|stage| stage.frames > 20)).await;
    let bytes = eventually("as many", async || {
        if let Some(emberline_viewer::Update::Frame { bytes, .. }) = watcher.remote.poll().unwrap() {
            totals.push(totals.last().unwrap() + bytes);
        }
        totals.get(counted.frames as usize).copied()
    });
    assert_eq!(bytes.await, counted.frame_bytes);
}

#[tokio::test(flavor = "multi_thread")]
async fn each_cause_of_a_missing_effect_gets_its_own_answer() {
    let (daemon, client) = stage_with("lamp", Config::new(red_library())).await;
    let lamp = |id| Spawn::new("lamp").id(id);
    let events: [Event; 7] = [
        Spawn::new("lmap").id(2).into(),
        lamp(3).into(),
        lamp(4).into(),
        Owner::new(4).hidden(true).into(),
        lamp(5).layer(7).into(),
        lamp(6).position([0.0, 0.0, -50_000.0]).into(),
        lamp(7).position([0.0, 0.0, 20.0]).into(),
    ];
    events.into_iter().for_each(|event| _ = client.send(event).unwrap());
    assert_eq!(client.flush().await.unwrap().len(), 1);
    client.send(Event::kill(3)).unwrap();
    let mut spectator = Spectator::new(&daemon.url()).await;
    spectator.sees(RED).await;
    let expected = [
        Cause::Drawn,
        Cause::Refused,
        Cause::Ended,
        Cause::OwnerHidden,
        Cause::WrongLayer,
        Cause::OutOfRange,
        Cause::OutsideFrustum,
        Cause::NotSpawned,
    ];
    for (expected, id) in expected.into_iter().zip(1..) {
        eventually(&format!("{expected:?}"), async || {
            spectator.step();
            (cause(&daemon, id, Some(1)).await == expected).then_some(())
        })
        .await;
    }
    assert_eq!(cause(&daemon, 5, None).await, Cause::Playing);

    let mut starved = Watcher::new(&daemon.url(), None).await;
    starved.until("the lamp", |starved| starved.owners().contains(&1)).await;
    let assets_missing = vec![starved.replica.sources().next().unwrap().look().texture().to_bytes()];
    starved.remote.send(emberline_proto::v1::client_message::Kind::Report(emberline_proto::v1::Report {
        assets_missing,
        ..Default::default()
    }));
    eventually("its report", async || (cause(&daemon, 1, Some(2)).await == Cause::AssetNotResident).then_some(()))
        .await;
    assert!(starved.remote.set_view(emberline_proto::v1::SetView { everything: false, ..view_of(None) }));
    eventually("its blindness", async || (cause(&daemon, 1, Some(2)).await == Cause::NotWatching).then_some(())).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_emitter_that_a_full_stage_has_stopped_is_said_to_be_shed() {
    let limits = emberline_daemon::Limits { particles_max: 100, ..Default::default() };
    let (daemon, _client) = stage_with("flood", Config { limits, ..crate::config() }).await;
    eventually("it to be shed", async || (cause(&daemon, 1, None).await == Cause::Shed).then_some(())).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_operator_plays_a_test_effect_disconnects_a_viewer_and_closes_the_stage() {
    let (daemon, _client) = stage_with("drip", crate::config()).await;
    let (monitor, mut first) = (daemon.monitor(), Watcher::new(&daemon.url(), None).await);
    let test = |effect: &str| TestEffect { effect: effect.into(), position: [0.0; 3], layer: 0, seconds: Some(0.5) };
    assert!(
        matches!(monitor.spawn("main", test("dirp")).await, Err(OperationError::Refused(cause)) if cause.contains("drip"))
    );
    first.until("the stage", |watcher| watcher.owners() == [1]).await;
    let id = monitor.spawn("main", test("drip")).await.unwrap();
    first.until("the test effect", |watcher| watcher.owners() == [1, id]).await;
    first.until("its end", |watcher| watcher.owners() == [1]).await;

    let mut second = Watcher::new(&daemon.url(), None).await;
    assert_eq!(monitor.disconnect(1, |_| false), Err(OperationError::NoViewer));
    monitor.disconnect(1, |_| true).unwrap();
    let ending = first.ending().await;
    assert!(
        matches!(ending, emberline_transport::Error::Goodbye { reason: Reason::Disconnected, .. })
            && !ending.is_passing()
    );
    second.until("a frame", |watcher| watcher.replica.tick().is_some()).await;
    monitor.close("main").await.unwrap();
    assert!(matches!(second.ending().await, emberline_transport::Error::Goodbye { reason: Reason::StageClosed, .. }));
}
