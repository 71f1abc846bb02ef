//! Lights a campfire, moves it, and puts it out. Its argument is the URL that `emberline serve` prints.

use std::time::Duration;

use emberline_sdk::{Client, Event, Move, Options, Spawn};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = std::env::args().nth(1).ok_or("give the daemon's URL")?;
    let client = Client::connect(&url, Options::named("example")).await?;

    client.send(Spawn::new("campfire").id(1).position([0.0, 0.0, 0.0]))?;
    tokio::time::sleep(Duration::from_secs(2)).await;
    client.send(Move::new(1).velocity([0.5, 0.0, 0.0]))?;
    tokio::time::sleep(Duration::from_secs(2)).await;
    client.send(Event::stop(1))?;

    for refusal in client.flush().await? {
        eprintln!("{refusal}");
    }
    client.close().await;
    Ok(())
}
