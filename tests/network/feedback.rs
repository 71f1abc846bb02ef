//! What a game server hears back through the SDK, and what of its new state outlasts a daemon.

use emberline_daemon::{Config, Daemon};
use emberline_sdk::{Client, Event, Feedback, Options, Sight, Sightline, Spawn};

use crate::fixture::{Watcher, config, connect_game, eventually, flush_refusals, send_all, start_daemon};

const NEAR: [f64; 3] = [0.0, 0.0, 5.0];
const FAR: [f64; 3] = [0.0, 0.0, -5.0];

/// Asks how much light gets through the origin, and returns the answer in hundredths.
async fn percent_through(client: &Client) -> u32 {
    let number = client.send(Sight::new(NEAR, FAR).id(7)).unwrap();
    assert_eq!(flush_refusals(client).await, []);
    let [Feedback::Sight(answer)] = &client.take_feedback()[..] else { panic!("a flush brings the answer") };
    assert_eq!((answer.number, answer.id), (number, 7));
    (answer.transmittance * 100.0).round() as u32
}

async fn next_is_blocked(client: &Client) -> bool {
    let feedback = client.next_feedback().await;
    let [Feedback::Sightline(change)] = &feedback[..] else { panic!("{feedback:?}") };
    change.blocked
}

#[tokio::test]
async fn each_game_server_hears_only_of_its_own_questions_and_instances() {
    let daemon = start_daemon();
    let client = connect_game(&daemon.url()).await;
    let other = Client::connect(&daemon.url().to_string(), Options::named("other")).await.unwrap();
    client.send(Spawn::new("screen").id(1)).unwrap();
    assert_eq!(percent_through(&client).await, 50);
    assert_eq!(percent_through(&other).await, 50);

    client.send(Event::kill(1)).unwrap();
    let feedback = client.next_feedback().await;
    assert!(matches!(&feedback[..], [Feedback::End(end)] if end.id == 1 && end.stopped), "{feedback:?}");
    assert_eq!(percent_through(&other).await, 100);
    assert_eq!(client.status().feedback_lost, 0);
}

#[tokio::test]
async fn tints_colours_texts_and_sightlines_outlast_a_restart_of_the_daemon() {
    let state = tempfile::tempdir().unwrap();
    let config = Config { state_dir: Some(state.path().into()), ..config() };
    let first_daemon = Daemon::start(config.clone()).unwrap();
    let url = first_daemon.url();
    let client = connect_game(&url).await;
    send_all(
        &client,
        [
            Spawn::new("screen").id(1).text("a").into(),
            Event::set_tint(1, [1.0, 0.0, 0.0, 0.5]),
            Event::set_color_parameter(1, "team", [0.0, 1.0, 0.0]),
            Event::set_text(1, "Rook"),
            Sightline::new(1, NEAR, FAR).into(),
            Sightline::new(2, NEAR, FAR).threshold(0.9).into(),
            Event::remove_sightline(1),
        ],
    );
    client.flush().await.unwrap();
    client.take_feedback();
    let before = appearance(&url).await;

    first_daemon.stop().await;
    let same_port = Config { listen: url.address().parse().unwrap(), ..config };
    let _second_daemon = eventually("the port", async || Daemon::start(same_port.clone()).ok()).await;

    assert!(next_is_blocked(&client).await);
    assert_eq!(percent_through(&client).await, 75);
    assert_eq!(appearance(&url).await, before);
}

/// The tint and the number of rows of each of the screen's two sources.
async fn appearance(url: &emberline_transport::Url) -> Vec<String> {
    let mut watcher = Watcher::connect(url).await;
    watcher.until("the screen", |watcher| watcher.replica.sources().count() == 2).await;
    let describe = |source: &emberline_codec::Source| {
        format!("{:?} {:?}", source.instance_tint(), source.rows().map(|rows| rows.len()))
    };
    watcher.replica.sources().map(describe).collect()
}
