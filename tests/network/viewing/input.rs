//! Moving the camera, and picking.

use std::sync::Arc;

use emberline_daemon::{Config, Daemon};
use emberline_sdk::{Move, Spawn};
use emberline_viewer::{Input, LinkOptions, Settings};
use glam::{DVec3, Vec3};

use super::spectator::{MIDDLE, ORBIT, Spectator, settings};
use super::stage::{RED, start_red_lamp};

const FOLLOW_PICKED_KEY: &str = "t";
const FOLLOW_NEXT_KEY: &str = "n";
const SWITCH_CAMERA_KEY: &str = "c";

#[tokio::test(flavor = "multi_thread")]
async fn a_click_picks_what_is_under_it_and_the_camera_then_follows_its_owner() {
    let (daemon, client) = start_red_lamp().await;
    client.send(Spawn::new("lamp").id(2).position([1.5, 0.0, 0.0])).unwrap();
    let mut spectator = Spectator::connect(&daemon.url()).await;
    spectator.until_middle_is(RED).await;
    spectator.until("both lamps", |spectator| spectator.summary().draws == 2).await;

    // The second lamp is 1.5 m to the right at a distance of 6 m, and the picture's edge is at tan(fov / 2).
    let second_lamp = [MIDDLE[0] * (1.0 + 1.5 / 6.0 / (ORBIT.fov_y / 2.0).tan()), MIDDLE[1]];
    let empty_corner = [10.0, 10.0];
    for ([x, y], owner) in [(MIDDLE, Some(1)), (empty_corner, None), (second_lamp, Some(2))] {
        // A hand is never quite still, so a drag of one pixel counts as a click.
        spectator.drag([x, y], [x + 1.0, y]);
        assert_eq!(spectator.console.picked().map(|pick| pick.owner), owner);
    }
    let pick = spectator.console.picked().unwrap();
    assert!(pick.name.starts_with("lamp"), "{pick:?}");
    assert!(pick.position.distance(DVec3::new(1.5, 1.0, 0.0)) < 0.05, "{pick:?}");

    spectator.press(FOLLOW_PICKED_KEY);
    spectator.step();
    assert!(spectator.eye().x < 1.5, "the camera jumped to its owner, and did not glide");

    client.send(Move::new(2).position([40.0, 0.0, 0.0]).teleport()).unwrap();
    spectator.until("it to find its owner out of view", |spectator| (spectator.eye().x - 40.0).abs() < 1e-3).await;
    spectator.until("only that lamp to be in view", |spectator| spectator.summary().draws == 1).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_key_takes_the_camera_through_the_owners_one_by_one() {
    let (daemon, client) = start_red_lamp().await;
    client.send(Spawn::new("lamp").id(7).position([1.0, 0.0, 0.0])).unwrap();
    let settings = Settings { follow: Some(7), ..settings() };
    let mut spectator = Spectator::connect_with(&daemon.url(), settings, LinkOptions::default()).await;

    // These are the places of owner 7, of owner 1, and of owner 7 again.
    for owner_x in [1.0, 0.0, 1.0] {
        let has_arrived =
            |spectator: &mut Spectator| (spectator.eye().x - owner_x).abs() < 1e-6 && spectator.summary().draws == 2;
        spectator.until("the owner", has_arrived).await;
        spectator.press(FOLLOW_NEXT_KEY);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_drag_moves_an_orbiting_eye_round_its_target_and_turns_a_flying_one_where_it_is() {
    let daemon = Daemon::start(Config::new(Arc::default())).unwrap();
    let mut spectator = Spectator::connect(&daemon.url()).await;
    let start = spectator.eye();
    let drag_end = [70.0, 60.0];

    // An orbiting eye moves, and stays 6 m from its target.
    spectator.drag(MIDDLE, drag_end);
    let orbited = spectator.console.player().camera();
    assert!(orbited.position.distance(start) > 1.0);
    assert!((orbited.position.distance(ORBIT.target) - 6.0).abs() < 1e-4);

    // A flying eye turns, and stays where it is.
    spectator.press(SWITCH_CAMERA_KEY);
    spectator.drag(MIDDLE, drag_end);
    let turned = spectator.console.player().camera();
    assert!(turned.position.distance(orbited.position) < 1e-4);
    assert!(turned.rotation.angle_between(orbited.rotation) > 0.3);

    // Flying goes by a key's place: on a French keyboard, Z is where W would be.
    spectator.console.input(Input::Key { key: "z", code: "KeyW", down: true });
    spectator.until("it to fly", |spectator| spectator.eye().distance(turned.position) > 0.1).await;
    let ahead = (turned.rotation * Vec3::NEG_Z).as_dvec3();
    let direction_flown = (spectator.eye() - turned.position).normalize();
    assert!(direction_flown.dot(ahead) > 0.999);

    // Losing the focus releases the key.
    spectator.console.input(Input::Blur);
    let stopped = spectator.eye();
    spectator.step();
    assert_eq!(spectator.eye(), stopped);
}
