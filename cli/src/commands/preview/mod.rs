//! `emberline preview`: plays one effect by itself, in a window or to a screenshot.
//!
//! # How it works
//! 1. A [`scenario`] gives the effect what it needs to show itself: a path to move along, a height, a beach.
//! 2. That is played once without drawing, to find where the effect goes, and the camera is fitted to it ([`framing`]).
//! 3. It is played again: in a [`window`], over and over, or up to one frame that is drawn to a file.

mod framing;
mod scenario;
mod window;

use std::path::Path;

use anyhow::{Result, ensure};
use emberline_codec::Moment;
use emberline_sim::Loopback;
use emberline_viewer::{Error, Gpu, Offscreen, Orbit, Renderer, Scene};

use self::framing::{Extent, scenario_above_floor};
use self::scenario::ScenarioFlags;
use crate::effects::{FRAME_MAX, SoloEffect, SoloEffectFlags};
use crate::viewing::flags::{PictureFlags, RunFlags, aspect_of};
use crate::viewing::{Screen, print_findings, screenshot};

const DEFAULT_SCREENSHOT: &str = "emberline-preview.png";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    effect: SoloEffectFlags,
    /// Save this frame, at 60 a second from 0, to --screenshot or emberline-preview.png, and open no window
    /// [default with --screenshot: the busiest]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=FRAME_MAX))]
    frame: Option<u32>,
    #[command(flatten)]
    scenario: ScenarioFlags,
    #[command(flatten)]
    picture: PictureFlags,
}

pub fn run(Arguments { effect, frame, scenario: scenario_flags, picture }: Arguments) -> Result<()> {
    let solo = effect.load()?;
    if let Some(screenshot) = &picture.screenshot {
        check_is_no_texture(screenshot, &solo)?;
    }
    let scenario = scenario_above_floor(&solo, &scenario_flags)?;
    let extent = Extent::survey(&solo, &scenario)?;
    let orbit = extent.fitted_orbit(aspect_of(picture.size));

    let wants_window = frame.is_none() && picture.screenshot.is_none();
    if wants_window {
        match Screen::open(&RunFlags::default()) {
            Err(Error::Window(cause)) => tracing::info!("{cause}, so the preview saves a screenshot"),
            opened => return window::play(effect, scenario_flags, solo, opened?, orbit, &picture),
        }
    }
    let stream = scenario.play(&solo, frame.unwrap_or(extent.busiest_frame), |_, _| {})?;
    save_frame(&solo, &stream, orbit, &picture)
}

/// A screenshot is often named after its effect, and so is the effect's texture.
fn check_is_no_texture(screenshot: &Path, solo: &SoloEffect) -> Result<()> {
    if screenshot.is_file()
        && let Ok(old_content) = std::fs::read(screenshot)
    {
        let is_texture = solo.library.assets().any(|(_, content)| *content == old_content);
        ensure!(!is_texture, "{} is a texture of the effect; give the screenshot another name", screenshot.display());
    }
    Ok(())
}

/// Draws the frame that `stream` has reached, and saves it.
fn save_frame(solo: &SoloEffect, stream: &Loopback, orbit: Orbit, picture: &PictureFlags) -> Result<()> {
    let gpu = Gpu::headless()?;
    let mut replica = stream.replica().clone();
    let has_particles = replica.sources().any(|source| source.live() > 0);
    let has_rows = replica.sources().any(|source| source.rows().is_some_and(|rows| !rows.is_empty()));
    if !has_particles && !has_rows {
        tracing::warn!("the effect has nothing to draw at this frame");
    }

    let mut renderer = Renderer::new(&gpu, Offscreen::FORMAT, picture.particle_path());
    let offscreen = Offscreen::new(&gpu, picture.size)?;
    renderer.load_assets(&replica, |hash| solo.library.asset(hash))?;
    let scene = Scene::of(&replica, orbit.camera());
    renderer.set_chain(picture.post.chain());
    renderer.set_probes(picture.probes());
    renderer.draw_replica(&mut replica, Moment::on_tick(stream.stage.rate()), offscreen.target(), &scene)?;

    print_findings(&renderer.findings(&replica, &scene.camera)?)?;
    let path = picture.screenshot.as_deref().unwrap_or(Path::new(DEFAULT_SCREENSHOT));
    screenshot::save(offscreen.read()?, path)
}
