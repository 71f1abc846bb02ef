//! One run of the viewer, from connecting to printing its summary.

use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use emberline_transport::{Transport, Url};
use emberline_viewer::{Display, Findings, Gpu, Link, LinkOptions, Settings, Summary, run_headless};
use tokio::runtime::Runtime;

use super::flags::{ConnectionFlags, PictureFlags, RunFlags};
use super::screenshot;
use crate::process::{output, signal};

/// Where a run is drawn. It is opened before anything starts, since that can take a while or fail.
pub enum Screen {
    Window(Box<Display>),
    Headless(Gpu),
}

impl Screen {
    /// Opens the screen that the flags ask for.
    pub fn open(flags: &RunFlags) -> Result<Self, emberline_viewer::Error> {
        if flags.headless { Ok(Self::Headless(Gpu::headless()?)) } else { Ok(Self::Window(Box::new(Display::open()?))) }
    }
}

/// Everything that one run of the viewer needs.
pub struct ViewerSession<'a> {
    pub screen: Screen,
    /// The window's title.
    pub title: &'a str,
    /// The viewer's settings, but for those that the flags below give.
    pub settings: Settings,
    /// This is `None` for a daemon in this process, which cannot come back and has its assets at hand.
    pub connection: Option<&'a ConnectionFlags>,
    pub picture: &'a PictureFlags,
    pub run: &'a RunFlags,
}

/// What `--json` prints at the end of a run.
#[derive(serde::Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    summary: &'a Summary,
    /// What carried the last connection.
    transport: Option<&'static str>,
}

impl ViewerSession<'_> {
    /// Views `url` on this thread, and prints and saves what was asked for.
    pub fn view(self, runtime: &Runtime, url: &Url) -> Result<()> {
        let settings = Settings {
            path: self.picture.particle_path(),
            size: self.picture.size,
            chain: self.picture.post.chain(),
            probes: self.picture.probes(),
            is_muted: self.picture.mute,
            duration: self.run.seconds,
            ..self.settings
        };
        let link_options = match self.connection {
            Some(flags) => flags.link_options(),
            None => LinkOptions::default().reconnect(false),
        };
        let mut link = runtime.block_on(Link::connect(url, link_options))?;
        stop_on_signal(runtime, &settings)?;

        let outcome = match self.screen {
            Screen::Window(display) => display.run(self.title, &mut link, settings),
            Screen::Headless(gpu) => run_headless(&gpu, &mut link, settings),
        };
        let transport = link.transport().map(Transport::name);
        runtime.block_on(link.close());
        let (summary, last_picture) = outcome?;
        if let Some(path) = &self.picture.screenshot {
            screenshot::save(last_picture, path)?;
        }
        if self.run.json { output::json(&Report { summary: &summary, transport }) } else { print_summary(&summary) }
    }
}

/// Makes a signal end the run in the usual way, with its screenshot and its summary.
fn stop_on_signal(runtime: &Runtime, settings: &Settings) -> Result<()> {
    let stop = settings.stop.clone();
    let requested = runtime.block_on(async { signal::stop_requested() })?;
    runtime.spawn(async move {
        requested.await;
        stop.store(true, Relaxed);
    });
    Ok(())
}

/// Prints what the probes found as one line of JSON, if they found anything.
pub fn print_findings(findings: &Findings) -> Result<()> {
    if *findings == Findings::default() { Ok(()) } else { output::json(findings) }
}

fn print_summary(summary: &Summary) -> Result<()> {
    print_findings(&summary.findings)?;
    let Summary { frames, bytes, resyncs, particles, draws, draw_calls, tripwires, .. } = summary;
    output::line(format_args!("{frames} frames, {bytes} bytes, {resyncs} resyncs, {tripwires} tripwires"))?;
    output::line(format_args!("the last picture had {particles} particles in {draws} draws and {draw_calls} calls"))
}
