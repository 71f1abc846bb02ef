//! What `view`, `demo`, `replay` and `preview` share: their flags, their run, and its ending.

mod grading;
mod linking;
mod looking;

use std::fs::File;
use std::io::BufReader;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Context, Result};
use emberline_daemon::{Config, Daemon};
use emberline_dashboard::Dashboard;

use emberline_sdk::{Client, Options};
use emberline_transport::Url;
use emberline_viewer::{Display, Gpu, Link, LinkOptions, Probes, Settings, Summary, run_headless};
use image::{DynamicImage, ImageFormat, ImageReader, RgbaImage};
use tokio::runtime::Runtime;

pub use self::grading::Grading;
pub use self::linking::Linking;
pub use self::looking::{Looking, Playing, speed};
use crate::{output, signal};

/// A week.
const SECONDS_MAX: f64 = 604_800.0;
const SIDE_PIXELS_MAX: u32 = 8192;

#[derive(Clone, Copy, clap::ValueEnum)]
enum ParticlePath {
    /// Keep segments on the GPU, and expand them there
    Gpu,
    /// Expand on the CPU, and upload the vertices
    Lane,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Probe {
    /// Draw every fragment of an effect solid magenta
    Flat,
    /// Let every effect pass the depth test
    NoDepth,
    /// Print the last frame's draws in order
    Trace,
    /// Print the last frame's vertices in the world; takes the lane path
    DepthDump,
    /// Print each family's live and drawn sources, and why the rest are hidden
    Census,
}

/// How a picture is drawn and saved.
#[derive(clap::Args)]
pub struct Drawing {
    /// Save the last picture as a PNG file
    #[arg(long, value_name = "FILE", value_parser = screenshot_path)]
    pub screenshot: Option<PathBuf>,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: [u32; 2],
    #[command(flatten)]
    pub grading: Grading,
    /// Where particles become quads
    #[arg(long, default_value = "gpu")]
    path: ParticlePath,
    /// Look for a missing effect; what is printed is JSON
    #[arg(long = "probe", value_name = "PROBE,…", value_delimiter = ',')]
    probes: Vec<Probe>,
}

/// How a live run goes.
#[derive(clap::Args)]
pub struct Running {
    /// Open no window
    #[arg(long)]
    pub headless: bool,
    /// End after this long
    #[arg(long, value_name = "N", value_parser = seconds)]
    pub seconds: Option<Duration>,
    /// End by printing the counters as JSON
    #[arg(long)]
    pub json: bool,
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.parse().ok().filter(|side| (1..=SIDE_PIXELS_MAX).contains(side));
    let parsed = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    parsed.ok_or(format!("write a width and a height from 1 to {SIDE_PIXELS_MAX}, as 1280x720"))
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=SECONDS_MAX).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or(format!("write a number from 0 to {SECONDS_MAX}"))
}

/// Checked first, so that a long run does not end by losing its picture.
fn screenshot_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    match path.parent().filter(|folder| !folder.as_os_str().is_empty()) {
        _ if path.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("png")) => {
            Err("a screenshot is a .png file")
        }
        Some(folder) if !folder.is_dir() => Err("its folder does not exist"),
        _ if holds_other_than_png(&path) => Err("it exists and is no PNG file; give another name"),
        _ => Ok(path),
    }
}

/// A name with no extension may be that of anything, such as a libGDX effect.
fn holds_other_than_png(path: &Path) -> bool {
    let holds_data = path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
    let format = || ImageReader::new(BufReader::new(File::open(path).ok()?)).with_guessed_format().ok()?.format();
    holds_data && format() != Some(ImageFormat::Png)
}

impl Drawing {
    pub fn path(&self) -> emberline_viewer::Path {
        match self.path {
            ParticlePath::Gpu if !self.probes().depth_dump => emberline_viewer::Path::Gpu,
            _ => emberline_viewer::Path::Lane,
        }
    }

    pub fn probes(&self) -> Probes {
        let all = [Probe::Flat, Probe::NoDepth, Probe::Trace, Probe::DepthDump, Probe::Census];
        let [flat, no_depth, trace, depth_dump, census] = all.map(|probe| self.probes.contains(&probe));
        Probes { flat, no_depth, trace, depth_dump, census }
    }

    pub fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }
}

pub fn write_png(picture: RgbaImage, path: &Path) -> Result<()> {
    let opaque = DynamicImage::from(picture).into_rgb8();
    opaque.save_with_format(path, ImageFormat::Png).with_context(|| format!("cannot save {}", path.display()))
}

pub fn save(picture: RgbaImage, path: &Path) -> Result<()> {
    write_png(picture, path)?;
    eprintln!("saved a screenshot to {}", std::path::absolute(path)?.display());
    Ok(())
}

/// Where a run is drawn. It is opened before anything starts, since that can take a while or fail.
pub enum Screen {
    Window(Box<Display>),
    Headless(Gpu),
}

impl Screen {
    pub fn open(headless: bool) -> Result<Self, emberline_viewer::Error> {
        if headless { Gpu::headless().map(Self::Headless) } else { Display::open().map(Box::new).map(Self::Window) }
    }
}

/// One run of the viewer.
pub struct Show<'a> {
    pub screen: Screen,
    pub title: &'a str,
    /// All but what the flags below give.
    pub settings: Settings,
    /// `None` for a daemon in this process, which cannot come back and has its assets at hand.
    pub linking: Option<&'a Linking>,
    pub drawing: &'a Drawing,
    pub running: &'a Running,
}

impl Show<'_> {
    /// Views `url` on this thread, and prints and saves what was asked for.
    pub fn run(self, runtime: &Runtime, url: &Url) -> Result<()> {
        let Self { screen, title, settings, linking, drawing, running } = self;
        let settings = Settings {
            path: drawing.path(),
            size: drawing.size,
            chain: drawing.grading.chain(),
            probes: drawing.probes(),
            duration: running.seconds,
            ..settings
        };
        let (stop, link) =
            (settings.stop.clone(), linking.map_or(LinkOptions::default().reconnect(false), Linking::options));
        let mut link = runtime.block_on(Link::connect(url, link))?;
        let requested = runtime.block_on(async { signal::stop_requested() })?;
        runtime.spawn(async move {
            requested.await;
            stop.store(true, Relaxed);
        });
        let outcome = match screen {
            Screen::Window(display) => display.run(title, &mut link, settings),
            Screen::Headless(gpu) => run_headless(&gpu, &mut link, settings),
        };
        runtime.block_on(link.close());
        let (summary, picture) = outcome?;
        if let Some(path) = &drawing.screenshot {
            save(picture, path)?;
        }
        print_summary(&summary, running.json)
    }
}

pub fn print_findings(findings: &emberline_viewer::Findings) -> Result<()> {
    if *findings == Default::default() { Ok(()) } else { output::line(serde_json::to_string(findings)?) }
}

fn print_summary(summary: &Summary, json: bool) -> Result<()> {
    if json {
        return output::line(serde_json::to_string(summary)?);
    }
    print_findings(&summary.findings)?;
    let Summary { frames, bytes, resyncs, particles, draws, draw_calls, tripwires, .. } = summary;
    output::line(format_args!("{frames} frames, {bytes} bytes, {resyncs} resyncs, {tripwires} tripwires"))?;
    output::line(format_args!("the last picture had {particles} particles in {draws} draws and {draw_calls} calls"))
}

/// A daemon on free loopback ports, with its dashboard and a game server's connection to it.
pub struct Local {
    pub daemon: Daemon,
    pub dashboard: Dashboard,
    pub client: Client,
}

impl Local {
    pub async fn start(config: Config) -> Result<Self> {
        let daemon = Daemon::start(config)?;
        let dashboard = Dashboard::start((Ipv4Addr::LOCALHOST, 0).into(), daemon.monitor()).await?;
        let client = Client::connect(&daemon.url().to_string(), Options::named("local")).await?;
        Ok(Self { daemon, dashboard, client })
    }

    /// Shows the stage while `game` plays on it, and then stops everything.
    pub fn show<G>(self, runtime: &Runtime, show: Show<'_>, game: impl FnOnce(Client, Arc<Daemon>) -> G) -> Result<()>
    where
        G: Future<Output = Result<()>> + Send + 'static,
    {
        tracing::info!("more viewers can join at {}", self.daemon.url());
        tracing::info!("a browser can watch at {}", self.dashboard.view_url(Url::DEFAULT_STAGE));
        tracing::info!("the dashboard is at {}", self.dashboard.url());
        let daemon = Arc::new(self.daemon);
        let game = runtime.spawn(game(self.client, daemon.clone()));
        let shown = show.run(runtime, &daemon.url());
        game.abort();
        runtime.block_on(async {
            // A game that was still playing is cancelled, and one that ended by itself has failed.
            let played = game.await.unwrap_or(Ok(()));
            let failure = daemon.monitor().status().stages.into_iter().find_map(|stage| stage.recorded.error);
            Arc::into_inner(daemon).context("the game has outlived its task")?.stop().await;
            shown.and(played)?;
            failure.map_or(Ok(()), |cause| Err(anyhow::anyhow!("the recording is cut: {cause}")))
        })
    }
}
