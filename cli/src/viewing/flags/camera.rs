//! The flags that say where a viewer looks, and what it sees.

use anyhow::Result;
use clap::{ArgGroup, value_parser};
use emberline_proto::{Tick, limits, v1};
use emberline_recording::{Cursor, Recording};
use emberline_viewer::{CameraController, Orbit, Settings, Survey};

use super::orbit::{OrbitFlags, parse_distance};
use super::post::parse_level;
use crate::recordings::TickSpan;

/// A recording's camera is fitted to moments that divide the surveyed ticks into this many even steps.
const SURVEY_STEPS: u64 = 12;
/// The survey covers this long from where playing starts, and the rest only if that shows nothing.
const SURVEY_SECONDS: u64 = 30;
/// The fraction of what the survey saw that may be out of the picture on each side.
const STRAY_FRACTION: f32 = 0.04;
/// The camera stands this many times as far back as would just fit what the survey saw.
const DISTANCE_MARGIN: f64 = 1.1;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("camera_target").args(["look_at", "follow"]).multiple(true))]
#[command(group = ArgGroup::new("about_target").args(["distance", "yaw", "pitch"]).multiple(true).requires("camera_target"))]
pub struct CameraFlags {
    #[command(flatten)]
    orbit: OrbitFlags,
    /// Keep the camera on this owner: the id that the game gave an instance
    #[arg(long, value_name = "OWNER", value_parser = value_parser!(u64).range(1..))]
    follow: Option<u64>,
    /// See these layers beside layer 0
    #[arg(long, value_name = "N,…", value_delimiter = ',')]
    #[arg(value_parser = value_parser!(u32).range(..i64::from(limits::LAYERS)))]
    layers: Vec<u32>,
    /// Multiply the distance that each effect is seen from
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_distance)]
    range_scale: f64,
    /// Replace the stage's fog with fog that ends at this depth; give 0 for none
    #[arg(long, value_name = "METRES", value_parser = value_parser!(u32).range(..=1_000_000))]
    fog: Option<u32>,
    /// Replace the stage's light with an even one, from 0 to 1
    #[arg(long, value_name = "N", value_parser = parse_level)]
    light: Option<f32>,
}

impl CameraFlags {
    /// The viewer's default settings, with what these flags give.
    pub fn viewer_settings(&self) -> Settings {
        Settings { orbit: self.given_orbit(), follow: self.follow, view: self.view(), ..Settings::default() }
    }

    /// What the view sees, apart from its camera.
    pub fn view(&self) -> v1::SetView {
        let even_light = |level| v1::Light {
            ambient: Some(v1::Color { red: level, green: level, blue: level }),
            ..Default::default()
        };
        v1::SetView {
            layers: self.layers.iter().fold(0, |mask, layer| mask | (1 << layer)),
            range_scale: self.range_scale as f32,
            fog: self.fog.map(|end| v1::Fog { end: end as f32, ..Default::default() }),
            light: self.light.map(even_light),
            ..Default::default()
        }
    }

    /// The camera controller for pictures that are taken from these ticks of a recording.
    pub fn controller_in(&self, recording: &Recording, ticks: TickSpan, aspect: f32) -> Result<CameraController> {
        let orbit = self.orbit_in(recording, ticks, aspect)?.unwrap_or_default();
        Ok(CameraController::new(Some(orbit), self.follow))
    }

    /// The flags' camera, or else one fitted to the action in these ticks of a recording, if there is any.
    pub fn orbit_in(&self, recording: &Recording, ticks: TickSpan, aspect: f32) -> Result<Option<Orbit>> {
        match self.given_orbit() {
            Some(orbit) => Ok(Some(orbit)),
            None => fitted_orbit(recording, ticks, aspect),
        }
    }

    /// The camera that the flags place, if they place one.
    fn given_orbit(&self) -> Option<Orbit> {
        // A camera that follows an owner cuts to it, so any target will do until then.
        let has_target = self.orbit.has_target() || self.follow.is_some();
        has_target.then(|| self.orbit.about_target())
    }
}

/// A camera that takes in the action of these ticks, or `None` if they show nothing.
fn fitted_orbit(recording: &Recording, ticks: TickSpan, aspect: f32) -> Result<Option<Orbit>> {
    let rate = recording.description().rate;
    let mut cursor = Cursor::default();
    let mut survey = Survey::default();
    let opening_ticks = ticks.length().min(SURVEY_SECONDS * u64::from(rate.per_second()));
    for surveyed_ticks in [opening_ticks, ticks.length()] {
        for step in 0..=SURVEY_STEPS {
            cursor.seek(recording, Tick(ticks.first.0 + surveyed_ticks / SURVEY_STEPS * step))?;
            survey.look(cursor.state().replica(), rate);
        }
        if let Some(focus) = survey.focus(STRAY_FRACTION) {
            let fitted = Orbit::default().fitted(&focus, aspect);
            return Ok(Some(Orbit { distance: fitted.distance * DISTANCE_MARGIN, ..fitted }));
        }
    }
    Ok(None)
}
