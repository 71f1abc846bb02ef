//! `emberline send`: plays a file of JSON-line events to a stage, each at its time, and prints what it hears back.

mod reading;
mod sending;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use emberline_sdk::{Client, Feedback, Options};
use emberline_transport::Url;
use tokio::runtime::Runtime;
use tokio::sync::mpsc;

pub(super) use self::reading::read_event_file;
use self::reading::{NumberedEvent, STDIN_LABEL, read_stdin_events};
use self::sending::EventSender;
use crate::parsing;
use crate::process::output;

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
    /// Stay for this many seconds after the last event, and print the ends of instances too
    #[arg(long, value_name = "SECONDS", value_parser = parse_duration)]
    listen: Option<Duration>,
}

/// The SDK takes the URL as text. It is parsed here too, so that a bad one is an error of usage.
fn check_url(text: &str) -> Result<String> {
    text.parse::<Url>()?;
    Ok(text.into())
}

fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let duration = parsing::seconds(text).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("give a time, such as 5 or 1:30")
}

pub fn run(Arguments { url, file, name, listen }: Arguments) -> Result<()> {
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
        let sending = async {
            let played = sender.play(events).await;
            let flushed = sender.flush().await;
            played.and(flushed)?;
            tokio::time::sleep(listen.unwrap_or_default()).await;
            anyhow::Ok(())
        };
        let printing = async {
            loop {
                print_feedback(client.next_feedback().await, listen.is_some())?;
            }
        };
        let outcome = tokio::select! {
            sent = sending => sent,
            failed = printing => failed,
        };
        let printed = print_feedback(client.take_feedback(), listen.is_some());
        let refused = sender.refused();
        client.close().await;
        outcome?;
        printed?;
        ensure!(refused == 0, "refused {refused} of the events");
        Ok(())
    })
}

/// Prints each item as a line of JSON. Every instance with an id ends, asked or not, so ends are printed only if wanted.
fn print_feedback(feedback: Vec<Feedback>, wants_ends: bool) -> Result<()> {
    for item in feedback.iter().filter(|item| wants_ends || !matches!(item, Feedback::End(_))) {
        output::line(format_args!("{item}"))?;
    }
    Ok(())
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
