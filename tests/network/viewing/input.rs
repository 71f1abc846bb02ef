//! Cameras and picking.

use emberline_sdk::Move;

use super::*;

impl Spectator {
    fn drag(&mut self, from: [f32; 2], to: [f32; 2]) {
        for input in [Input::Press { at: from, primary: true }, Input::Move { at: to }, Input::Release] {
            self.console.input(input);
        }
    }

    fn eye(&self) -> DVec3 {
        self.console.player().camera().position
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_click_picks_what_is_under_it_and_the_camera_then_follows_its_owner() {
    let (daemon, client) = stage_with("lamp", Config::new(red_library())).await;
    client.send(Spawn::new("lamp").id(2).position([1.5, 0.0, 0.0])).unwrap();
    let mut spectator = Spectator::new(&daemon.url()).await;
    spectator.sees(RED).await;
    spectator.until("both lamps", |spectator| spectator.summary().draws == 2).await;
    let second = [MIDDLE[0] * (1.0 + 1.5 / 6.0 / (ORBIT.fov_y / 2.0).tan()), MIDDLE[1]];
    for (at, owner) in [(MIDDLE, Some(1)), ([10.0, 10.0], None), (second, Some(2))] {
        // A hand is never quite still.
        spectator.drag(at, [at[0] + 1.0, at[1]]);
        assert_eq!(spectator.console.picked().map(|pick| pick.owner), owner);
    }
    let pick = spectator.console.picked().unwrap();
    assert!(pick.name.starts_with("lamp") && pick.position.distance(DVec3::new(1.5, 1.0, 0.0)) < 0.05, "{pick:?}");

    spectator.press("t");
    spectator.step();
    assert!(spectator.eye().x < 1.5, "it cut to its owner");
    client.send(Move::new(2).position([40.0, 0.0, 0.0]).teleport()).unwrap();
    spectator.until("it to find its owner out of view", |spectator| (spectator.eye().x - 40.0).abs() < 1e-3).await;
    spectator.until("only that lamp to be in view", |spectator| spectator.summary().draws == 1).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_key_takes_the_camera_through_the_owners_in_turn() {
    let (daemon, client) = stage_with("lamp", Config::new(red_library())).await;
    client.send(Spawn::new("lamp").id(7).position([1.0, 0.0, 0.0])).unwrap();
    let mut spectator =
        Spectator::with(&daemon.url(), Settings { follow: Some(7), ..settings() }, LinkOptions::default()).await;
    for x in [1.0, 0.0, 1.0] {
        spectator
            .until("the owner", |spectator| (spectator.eye().x - x).abs() < 1e-6 && spectator.summary().draws == 2)
            .await;
        spectator.press("n");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_drag_moves_an_orbiting_eye_round_its_target_and_turns_a_flying_one_where_it_is() {
    let daemon = Daemon::start(Config::new(Arc::default())).unwrap();
    let mut spectator = Spectator::new(&daemon.url()).await;
    let start = spectator.eye();
    spectator.drag(MIDDLE, [70.0, 60.0]);
    let orbited = spectator.console.player().camera();
    assert!(orbited.position.distance(start) > 1.0 && (orbited.position.distance(ORBIT.target) - 6.0).abs() < 1e-4);
    spectator.press("c");
    spectator.drag(MIDDLE, [70.0, 60.0]);
    let flown = spectator.console.player().camera();
    assert!(flown.position.distance(orbited.position) < 1e-4 && flown.rotation.angle_between(orbited.rotation) > 0.3);

    spectator.console.input(Input::Key { key: "z", code: "KeyW", down: true });
    spectator.until("it to fly", |spectator| spectator.eye().distance(flown.position) > 0.1).await;
    let ahead = (flown.rotation * glam::Vec3::NEG_Z).as_dvec3();
    assert!((spectator.eye() - flown.position).normalize().dot(ahead) > 0.999);
    spectator.console.input(Input::Blur);
    let stopped = spectator.eye();
    spectator.step();
    assert_eq!(spectator.eye(), stopped);
}
