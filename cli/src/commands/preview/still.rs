//! Draws one frame of an effect, with no window.

use anyhow::Result;
use emberline_codec::Moment;
use emberline_effects::format::Color;
use emberline_viewer::{Findings, Gpu, Offscreen, Orbit, Renderer, Scene};
use image::RgbaImage;

use super::framing::{Extent, scenario_above_floor};
use super::scenario::{Scenario, ScenarioFlags};
use crate::effects::{FRAME_MAX, SoloEffect};
use crate::viewing::flags::{OrbitFlags, PictureFlags, aspect_of};

/// The flags that say what a picture of an effect shows.
#[derive(clap::Args)]
pub(super) struct ShotFlags {
    /// Save this frame, at 60 a second from 0, to --screenshot or emberline-preview.png, and open no window
    /// [default with --screenshot or a folder: the busiest]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=FRAME_MAX))]
    pub(super) frame: Option<u32>,
    /// Show the effect against this colour, as #203040, in place of the sky and the floor
    #[arg(long, value_name = "COLOUR", value_parser = parse_background)]
    pub(super) background: Option<[f32; 3]>,
    #[command(flatten)]
    pub(super) scenario: ScenarioFlags,
    #[command(flatten)]
    orbit: OrbitFlags,
}

fn parse_background(text: &str) -> Result<[f32; 3], String> {
    Color::try_from(text.to_owned()).map(|Color(channels)| channels)
}

/// One moment of an effect, and the camera that looks at it.
pub(super) struct Shot {
    scenario: Scenario,
    frame: u32,
    pub(super) orbit: Orbit,
    background: Option<[f32; 3]>,
}

impl Shot {
    /// Surveys the effect, to settle what the flags leave open.
    pub(super) fn plan(solo: &SoloEffect, flags: &ShotFlags, size: [u32; 2]) -> Result<Self> {
        let scenario = scenario_above_floor(solo, &flags.scenario)?;
        let [_, picture_height] = size;
        let framing = Extent::survey(solo, &scenario)?.framing(picture_height);
        Ok(Self {
            scenario,
            frame: flags.frame.unwrap_or(framing.frame),
            orbit: framing.orbit(&flags.orbit, aspect_of(size)),
            background: flags.background,
        })
    }
}

/// A finished picture.
pub(super) struct Still {
    pub(super) picture: RgbaImage,
    /// What the probes found.
    pub(super) findings: Findings,
}

/// Draws stills of one size.
pub(super) struct StillCamera {
    renderer: Renderer,
    offscreen: Offscreen,
    /// The device is dropped last, after all that was made on it.
    _gpu: Gpu,
}

impl StillCamera {
    pub(super) fn new(flags: &PictureFlags, size: [u32; 2]) -> Result<Self> {
        let gpu = Gpu::headless()?;
        let mut renderer = Renderer::new(&gpu, Offscreen::FORMAT, flags.particle_path());
        renderer.set_chain(flags.post.chain());
        renderer.set_probes(flags.probes());
        Ok(Self { renderer, offscreen: Offscreen::new(&gpu, size)?, _gpu: gpu })
    }

    /// Plays an effect up to a shot's frame, and draws that.
    pub(super) fn take(&mut self, solo: &SoloEffect, shot: &Shot) -> Result<Still> {
        let stream = shot.scenario.play(solo, shot.frame, |_, _| {})?;
        let mut replica = stream.replica().clone();
        let has_particles = replica.sources().any(|source| source.live() > 0);
        let has_rows = replica.sources().any(|source| source.rows().is_some_and(|rows| !rows.is_empty()));
        if !has_particles && !has_rows {
            tracing::warn!("{:?} has nothing to draw at this frame", solo.spawn.effect);
        }

        self.renderer.load_assets(&replica, |hash| solo.library.asset(hash))?;
        let scene = Scene::of(&replica, shot.orbit.camera()).against(shot.background);
        let moment = Moment::on_tick(stream.stage.rate());
        self.renderer.draw_replica(&mut replica, moment, self.offscreen.target(), &scene)?;
        let findings = self.renderer.findings(&replica, &scene.camera)?;
        Ok(Still { picture: self.offscreen.read()?, findings })
    }
}
