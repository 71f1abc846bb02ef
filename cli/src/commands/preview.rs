//! `emberline preview`

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use emberline_codec::Moment;
use emberline_daemon::Monitor;
use emberline_proto::v1;
use emberline_sdk::Client;
use emberline_viewer::{Error, Focus, Gpu, Offscreen, Orbit, Renderer, Scene, Survey};
use tokio::runtime::Runtime;

use crate::effects::{Chosen, FRAME_MAX, Solo};
use crate::viewing::{Drawing, Local, Running, Screen, Show, save};

/// The camera is fitted to this much of the effect, looked at every few frames.
const SURVEY_FRAMES: u32 = 300;
const SURVEY_STRIDE: u32 = 6;
/// The fraction of it that may be out of the picture on each side.
const STRAYS: f32 = 0.03;
const DEFAULT_SCREENSHOT: &str = "emberline-preview.png";
/// How often a playing preview looks whether the effect has ended, to play it again.
const REPLAY_POLL: Duration = Duration::from_millis(400);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    effect: Chosen,
    /// Save this frame, at 60 a second from 0, to --screenshot or emberline-preview.png, and open no window
    /// [default with --screenshot: the busiest]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=FRAME_MAX))]
    frame: Option<u32>,
    #[command(flatten)]
    drawing: Drawing,
}

pub fn run(Arguments { effect, frame, drawing }: Arguments) -> Result<()> {
    let solo = effect.load()?;
    let (focus, busiest) = survey(&solo)?;
    let orbit = focus.map_or(Orbit::default(), |focus| Orbit::default().fitted(&focus, drawing.aspect()));
    if frame.is_none() && drawing.screenshot.is_none() {
        match Screen::open(false) {
            Err(Error::Window(cause)) => tracing::info!("{cause}, so the preview saves a screenshot"),
            opened => return play(solo, opened?, orbit, &drawing),
        }
    }
    let mut stream = solo.start(0)?;
    for _ in 0..=frame.unwrap_or(busiest) {
        stream.step()?;
    }
    let (gpu, mut replica) = (Gpu::headless()?, stream.replica().clone());
    if replica.particles() == 0 {
        tracing::warn!("the effect has no particle at this frame");
    }
    let (mut renderer, offscreen) =
        (Renderer::new(&gpu, Offscreen::FORMAT, drawing.path()), Offscreen::new(&gpu, drawing.size)?);
    renderer.load_textures(&replica, |hash| solo.library.asset(hash))?;
    let scene = Scene::dusk(orbit.camera(), replica.ground());
    renderer.draw_particles(&mut replica, Moment::on_tick(stream.stage.rate()), offscreen.target(), &scene)?;
    save(offscreen.read()?, drawing.screenshot.as_deref().unwrap_or(Path::new(DEFAULT_SCREENSHOT)))
}

/// Where the effect goes, and the frame at which it has most particles.
fn survey(solo: &Solo) -> Result<(Option<Focus>, u32)> {
    let (mut stream, mut survey, mut busiest) = (solo.start(0)?, Survey::default(), (0, 0));
    for frame in 0..SURVEY_FRAMES {
        stream.step()?;
        if frame % SURVEY_STRIDE == 0 {
            survey.look(stream.replica(), stream.stage.rate());
            busiest = busiest.max((stream.replica().particles(), frame));
        }
    }
    Ok((survey.focus(STRAYS), busiest.1))
}

fn play(solo: Solo, screen: Screen, orbit: Orbit, drawing: &Drawing) -> Result<()> {
    let runtime = Runtime::new()?;
    let local = runtime.block_on(Local::start(solo.library))?;
    let (monitor, title) = (local.daemon.monitor(), &format!("{} – Emberline", solo.spawn.effect));
    let running = &Running { headless: false, seconds: None, json: false };
    local.show(&runtime, Show { screen, title, orbit: Some(orbit), drawing, running }, |client| {
        replay(client, monitor, solo.spawn)
    })
}

async fn replay(client: Client, monitor: Monitor, spawn: v1::Spawn) -> Result<()> {
    loop {
        if monitor.status().stages.iter().all(|stage| stage.instances == 0) {
            client.send(v1::Event::from(spawn.clone()))?;
            client.flush().await?;
        }
        tokio::time::sleep(REPLAY_POLL).await;
    }
}
