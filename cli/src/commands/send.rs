//! `emberline send`

use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use emberline_sdk::{Client, Error, Event, EventLine, Options, Refusal};
use emberline_transport::Url;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

/// Room for the largest terrain, with its colours, in long decimals.
const LINE_BYTES_MAX: usize = 16 << 20;
const FILE_BYTES_MAX: usize = 256 << 20;
/// How long after the last event it asks for refusals, if no other has come.
const FLUSH_DELAY: Duration = Duration::from_millis(50);
/// It waits for acknowledgements at least once in this many events, which is fewer than the refusals that a client keeps.
const UNFLUSHED_MAX: usize = 1 << 15;

#[derive(clap::Args)]
pub struct Arguments {
    /// The URL that `serve` printed
    #[arg(value_parser = checked_url)]
    url: String,
    /// One JSON event a line; - is standard input
    file: PathBuf,
    /// The name that instance ids belong to
    #[arg(long, default_value = "send")]
    name: String,
}

fn checked_url(text: &str) -> Result<String> {
    Ok(text.parse::<Url>().map(|_| text.into())?)
}

/// An event, with its line and its time.
pub(super) struct Cue {
    line: usize,
    pub(super) at: Duration,
    pub(super) event: Event,
}

/// Reads cues from numbered lines. A line without a time has the previous line's.
fn cues(label: String, lines: impl Iterator<Item = Result<String>>) -> impl Iterator<Item = Result<Cue>> {
    let mut at = Duration::ZERO;
    lines.zip(1..).filter_map(move |(text, line)| {
        let parsed = text.and_then(|text| match text.len() > LINE_BYTES_MAX {
            true => bail!("the line is over the limit of {LINE_BYTES_MAX} bytes"),
            false => Ok(EventLine::parse(&text)?),
        });
        let cue = parsed.with_context(|| format!("{label}:{line}")).transpose()?.map(|parsed| {
            at = parsed.at.unwrap_or(at);
            Cue { line, at, event: parsed.event }
        });
        Some(cue)
    })
}

/// A file is read whole first, so that one with a bad line sends nothing, and its lines may be in any order of time.
pub(super) fn file_cues(path: &Path, label: String) -> Result<Vec<Cue>> {
    let text = emberline_effects::read_text(path, FILE_BYTES_MAX)?;
    let mut cues = cues(label, text.lines().map(|line| Ok(line.into()))).collect::<Result<Vec<_>>>()?;
    cues.sort_by_key(|cue| cue.at);
    Ok(cues)
}

fn input_lines() -> impl Iterator<Item = Result<String>> {
    std::iter::from_fn(|| {
        let mut line = Vec::new();
        let read = io::stdin().lock().take(LINE_BYTES_MAX as u64 + 4).read_until(b'\n', &mut line);
        match read {
            Ok(0) => None,
            Ok(length) if length > LINE_BYTES_MAX => {
                // The rest of the line must not be taken for the next one.
                let skipped = if line.ends_with(b"\n") { Ok(0) } else { io::stdin().lock().skip_until(b'\n') };
                Some(skipped.map(|_| String::from_utf8_lossy(&line).into()).map_err(Into::into))
            }
            Ok(_) => Some(String::from_utf8(line).map_err(|_| anyhow!("the line is not UTF-8 text"))),
            Err(error) => Some(Err(error.into())),
        }
    })
}

pub fn run(Arguments { url, file, name }: Arguments) -> Result<()> {
    let piped = file.as_os_str() == "-";
    let label = if piped { "<stdin>".into() } else { file.display().to_string() };
    let mut source: Box<dyn Iterator<Item = Result<Cue>> + Send> = match piped {
        true => Box::new(cues(label.clone(), input_lines())),
        false => Box::new(file_cues(&file, label.clone())?.into_iter().map(Ok)),
    };
    let (feed, cues) = mpsc::channel(256);
    // Standard input blocks, so it has a thread, which ends with the process.
    std::thread::spawn(move || source.all(|cue| feed.blocking_send(cue).is_ok()));
    tokio::runtime::Runtime::new()?.block_on(async {
        let client = Client::connect(&url, Options::named(&name)).await?;
        let mut sending = Sending { client: &client, label, lines: Vec::new(), refused: 0 };
        let (played, flushed) = (sending.play(cues).await, sending.flush().await);
        let refused = sending.refused;
        client.close().await;
        played.and(flushed)?;
        if refused > 0 {
            bail!("refused {refused} of the events");
        }
        Ok(())
    })
}

struct Sending<'a> {
    client: &'a Client,
    label: String,
    /// The number and line of each event since the last flush.
    lines: Vec<(u64, usize)>,
    refused: usize,
}

impl Sending<'_> {
    async fn play(&mut self, mut cues: mpsc::Receiver<Result<Cue>>) -> Result<()> {
        let start = Instant::now();
        loop {
            let Cue { line, at, event } = match self.while_flushing(cues.recv()).await? {
                None => return Ok(()),
                Some(Ok(cue)) => cue,
                Some(Err(error)) if error.is::<io::Error>() => return Err(error),
                // The lines before it have been played, and whoever types or pipes them has more.
                Some(Err(error)) => {
                    eprintln!("{error:#}");
                    self.refused += 1;
                    continue;
                }
            };
            if Instant::now() < start + at {
                self.while_flushing(sleep_until(start + at)).await?;
            }
            let sequence = match self.client.send(event.clone()) {
                Err(Error::QueueFull) => self.flush().await.and_then(|()| Ok(self.client.send(event)?)),
                Err(Error::Invalid(cause)) => {
                    eprintln!("{}:{line}: refused: {cause}", self.label);
                    self.refused += 1;
                    continue;
                }
                sent => sent.map_err(Into::into),
            };
            self.lines.push((sequence.with_context(|| format!("{}:{line}", self.label))?, line));
            self.print(self.client.take_refusals());
            if self.lines.len() >= UNFLUSHED_MAX {
                self.flush().await?;
            }
        }
    }

    /// Waits for `next`, and meanwhile reports the refusals of what has been sent.
    async fn while_flushing<T>(&mut self, next: impl Future<Output = T>) -> Result<T> {
        let mut next = std::pin::pin!(next);
        let flushing = async {
            tokio::time::sleep(FLUSH_DELAY).await;
            self.flush().await
        };
        tokio::select! {
            biased;
            value = &mut next => return Ok(value),
            flushed = flushing => flushed?,
        }
        Ok(next.await)
    }

    async fn flush(&mut self) -> Result<()> {
        let flushed = self.client.flush().await;
        self.print(flushed.clone().unwrap_or_else(|_| self.client.take_refusals()));
        flushed?;
        self.lines.clear();
        Ok(())
    }

    fn print(&mut self, refusals: Vec<Refusal>) {
        for refusal in refusals {
            let at = self.lines.binary_search_by_key(&refusal.sequence, |(sequence, _)| *sequence);
            let line = at.map_or(0, |at| self.lines[at].1);
            eprintln!("{}:{line}: refused: {}", self.label, refusal.message.replace(char::is_control, " "));
            self.refused += 1;
        }
    }
}
