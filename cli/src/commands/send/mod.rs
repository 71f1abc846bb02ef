//! `emberline send`: plays a file of JSON-line events to a stage, each at its time.

mod reading;
mod sending;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use emberline_sdk::{Client, Options};
use emberline_transport::Url;
use tokio::runtime::Runtime;
use tokio::sync::mpsc;

pub(super) use self::reading::read_event_file;
use self::reading::{NumberedEvent, STDIN_LABEL, read_stdin_events};
use self::sending::EventSender;

/// How many events may be read ahead of the one that is being sent.
const READ_AHEAD_EVENTS: usize = 256;

#[derive(clap::Args)]
pub struct Arguments {
    /// The URL that `serve` printed
    #[arg(value_parser = check_url)]
    url: String,
    /// A file with one JSON event on each line; - is standard input
    file: PathBuf,
    /// The name that instance ids belong to
    #[arg(long, default_value = "send")]
    name: String,
}

/// The SDK takes the URL as text. It is parsed here too, so that a bad one is an error of usage.
fn check_url(text: &str) -> Result<String> {
    text.parse::<Url>()?;
    Ok(text.into())
}

pub fn run(Arguments { url, file, name }: Arguments) -> Result<()> {
    let is_piped = file.as_os_str() == "-";
    let label = if is_piped { STDIN_LABEL.into() } else { file.display().to_string() };
    let events = if is_piped {
        read_on_thread(read_stdin_events())
    } else {
        read_on_thread(read_event_file(&file)?.into_iter().map(Ok))
    };
    Runtime::new()?.block_on(async {
        let client = Client::connect(&url, Options::named(&name)).await?;
        let mut sender = EventSender::new(&client, label);
        // Even after a failure, the refusals of what was sent are reported and the connection is closed.
        let played = sender.play(events).await;
        let flushed = sender.flush().await;
        let refused = sender.refused();
        client.close().await;
        played?;
        flushed?;
        ensure!(refused == 0, "refused {refused} of the events");
        Ok(())
    })
}

/// Reading standard input blocks, so it has a thread, which ends with the process.
fn read_on_thread(
    events: impl Iterator<Item = Result<NumberedEvent>> + Send + 'static,
) -> mpsc::Receiver<Result<NumberedEvent>> {
    let (sender, receiver) = mpsc::channel(READ_AHEAD_EVENTS);
    std::thread::spawn(move || {
        for event in events {
            if sender.blocking_send(event).is_err() {
                break;
            }
        }
    });
    receiver
}
