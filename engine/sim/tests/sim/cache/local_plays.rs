//! A viewer's host plays a preloaded effect by itself, and the game's spawn of the same key joins that play.

use emberline_codec::{LocalPlay, LocalPlayError};
use emberline_proto::v1::{Preload, Spawn};
use emberline_sim::Stage;
use glam::{DQuat, DVec3};

use super::fixture::{assert_same_particles, run, show, shown, stage};
use crate::harness::{View, apply_or_panic};

const KEY: u64 = 77;
const PLACE: DVec3 = DVec3::new(4.0, 1.0, 0.0);

fn preloaded() -> (Stage, View) {
    let mut stage = stage(8);
    let mut view = View::of_everything();
    apply_or_panic(&mut stage, Preload { effects: vec!["blast".into(), "flame".into()], ..Preload::default() });
    run(&mut stage, &mut view, 300);
    (stage, view)
}

/// Runs a tick, and shows it with the host's own plays as they are at the same time.
fn step(stage: &mut Stage, view: &mut View) {
    stage.step();
    // The host's clock is a hair slow, so that rounding never puts a play into its next tick.
    view.replica.advance_local_plays(stage.tick().0 as f64 / 60.000_001, stage.rate());
    show(stage, view);
}

#[test]
fn a_local_play_and_the_spawn_of_its_key_are_one_play() {
    let (mut stage, mut host) = preloaded();
    let mut other = View::of_everything();
    host.replica.play_locally(&LocalPlay::new("blast", KEY, PLACE)).unwrap();
    let mut at_host = Vec::new();
    let mut at_other = Vec::new();
    for tick in 0..100 {
        // The spawn takes a fifth of a second to come back.
        if tick == 12 {
            apply_or_panic(&mut stage, Spawn { key: KEY, ..Spawn::new(1, "blast", PLACE) });
        }
        step(&mut stage, &mut host);
        show(&stage, &mut other);
        at_host.push(shown(&host.replica));
        at_other.push(shown(&other.replica));
    }

    assert!(at_host[0].len() >= 10, "the play does not show at once");
    for tick in 12..80 {
        // The debris is live, so it comes from the stream, and has the spawn's id. The spray is the host's own.
        let (debris, spray): (Vec<_>, Vec<_>) = at_host[tick].iter().copied().partition(|particle| particle.owner == 1);
        assert_eq!(debris.len(), 5);
        let (servers_spray, _) = at_other[tick + 12].split_at(at_other[tick + 12].len() - 5);
        // A life that ends on the very tick may fall either side of the host's slow clock.
        if spray.len() == servers_spray.len() {
            assert_same_particles(&spray, servers_spray, 0.001);
        }
        assert!(spray.len().abs_diff(servers_spray.len()) <= 1);
    }
}

#[test]
fn a_host_moves_its_play() {
    let (mut stage, mut host) = preloaded();
    host.replica.play_locally(&LocalPlay::new("blast", KEY, PLACE)).unwrap();
    step(&mut stage, &mut host);
    assert!(host.replica.move_local_play(KEY, PLACE + DVec3::X * 20.0, DQuat::IDENTITY));
    for _ in 0..10 {
        step(&mut stage, &mut host);
    }
    let (moved, left_behind): (Vec<_>, Vec<_>) =
        shown(&host.replica).into_iter().partition(|particle| particle.position.x > 14.0);
    assert!(moved.len() >= 9 && left_behind.len() >= 10);
}

#[test]
fn a_play_that_cannot_start_says_why() {
    let (_, mut host) = preloaded();
    let blast = LocalPlay::new("blast", KEY, PLACE);
    let refused = [
        (LocalPlay { effect: "spray", ..blast }, LocalPlayError::NotPreloaded),
        (LocalPlay { scale: 2.0, ..blast }, LocalPlayError::NotPreloaded),
        (LocalPlay { effect: "flame", ..blast }, LocalPlayError::NothingCached),
        (LocalPlay { rotation: DQuat::from_rotation_x(1.0), ..blast }, LocalPlayError::NothingCached),
        (LocalPlay { key: 0, ..blast }, LocalPlayError::BadKey),
        (LocalPlay { position: DVec3::NAN, ..blast }, LocalPlayError::BadPose),
    ];
    for (play, error) in refused {
        assert_eq!(host.replica.play_locally(&play), Err(error), "{play:?}");
    }
    assert_eq!(host.replica.play_locally(&blast), Ok(()));
    assert_eq!(host.replica.play_locally(&blast), Err(LocalPlayError::BadKey));
}
