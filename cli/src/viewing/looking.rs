//! The flags that say where a viewer looks, what it sees, and how time runs.

use anyhow::Result;
use emberline_proto::{Tick, limits, v1};
use emberline_recording::{Cursor, Recording};
use emberline_viewer::{CameraController, Cue, Orbit, SPEEDS, Settings, Start, Survey};

/// A recording's camera is fitted to this many moments of it, within this many seconds of where it starts.
const SURVEY_LOOKS: u64 = 12;
const SURVEY_SECONDS: u64 = 30;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("camera_target").args(["look_at", "follow"]).multiple(true))]
pub struct Looking {
    /// Start the camera on this point, instead of finding the action
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    look_at: Option<[f64; 3]>,
    /// Its distance from that point, or from the owner that it follows, in metres
    #[arg(long, value_name = "N", default_value = "10", requires = "camera_target", value_parser = distance)]
    distance: f64,
    /// Its turn about that point; at 0 it looks along -Z
    #[arg(long, value_name = "DEGREES", default_value = "0", allow_hyphen_values = true, requires = "camera_target", value_parser = degrees)]
    yaw: f32,
    /// How far it looks down
    #[arg(long, value_name = "DEGREES", default_value = "12.6", allow_hyphen_values = true, requires = "camera_target", value_parser = degrees)]
    pitch: f32,
    /// Keep the camera on this owner: the id that the game gave an instance
    #[arg(long, value_name = "OWNER", value_parser = clap::value_parser!(u64).range(1..))]
    follow: Option<u64>,
    /// See these layers beside layer 0
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(..i64::from(limits::LAYERS)))]
    layers: Vec<u32>,
    /// Multiply the distance that each effect is seen from
    #[arg(long, value_name = "N", default_value = "1", value_parser = distance)]
    range_scale: f64,
    /// Replace the stage's fog with fog that ends at this depth; 0 for none
    #[arg(long, value_name = "METRES", value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    fog: Option<u32>,
    /// Replace the stage's light with an even one, from 0 to 1
    #[arg(long, value_name = "N", value_parser = level)]
    light: Option<f32>,
}

/// How a recording, or a stage's past, plays.
#[derive(clap::Args)]
pub struct Playing {
    /// From 0.1 to 8 times as fast
    #[arg(long, value_name = "N", default_value = "1", value_parser = speed)]
    speed: f64,
    /// Start paused; with --headless, draw that one moment and end
    #[arg(long)]
    paused: bool,
    /// Start a recording again at its end
    #[arg(long = "loop")]
    looping: bool,
}

pub fn speed(text: &str) -> Result<f64, &'static str> {
    let speed = text.trim_end_matches(['x', 'X', '×']).parse().ok();
    speed.filter(|speed| (SPEEDS[0]..=SPEEDS[SPEEDS.len() - 1]).contains(speed)).ok_or("write a number from 0.1 to 8")
}

fn degrees(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|degrees: &f32| degrees.abs() <= 360.0)
        .map(f32::to_radians)
        .ok_or("write a number from -360 to 360")
}

pub(super) fn level(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|level| (0.0..=1.0).contains(level)).ok_or("write a number from 0 to 1")
}

fn point(text: &str) -> Result<[f64; 3], &'static str> {
    let axis = |axis: &str| axis.trim().parse().ok().filter(|axis: &f64| axis.abs() <= limits::WORLD_METRES_MAX);
    text.split(',')
        .map(axis)
        .collect::<Option<Vec<_>>>()
        .and_then(|axes| axes.try_into().ok())
        .ok_or("write three numbers, as 0,1,-5")
}

fn distance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|metres| (0.1..=100_000.0).contains(metres)).ok_or("write a number from 0.1 to 100000")
}

impl Playing {
    pub fn cue(&self, start: Option<Start>) -> Cue {
        Cue { start, speed: self.speed, paused: self.paused, looping: self.looping }
    }
}

impl Looking {
    pub fn settings(&self) -> Settings {
        Settings { orbit: self.orbit(), follow: self.follow, view: self.view(), ..Settings::default() }
    }

    /// The camera of pictures that are taken from these ticks of a recording.
    pub fn camera_in(&self, recording: &Recording, ticks: (Tick, Tick), aspect: f32) -> Result<CameraController> {
        let orbit = self.orbit_in(recording, ticks, aspect)?.unwrap_or_default();
        Ok(CameraController::new(Some(orbit), self.follow))
    }

    pub fn view(&self) -> v1::SetView {
        let even = |level| v1::Light {
            ambient: Some(v1::Color { red: level, green: level, blue: level }),
            ..Default::default()
        };
        v1::SetView {
            layers: self.layers.iter().fold(0, |mask, layer| mask | 1 << layer),
            range_scale: self.range_scale as f32,
            fog: self.fog.map(|end| v1::Fog { end: end as f32, ..Default::default() }),
            light: self.light.map(even),
            ..Default::default()
        }
    }

    /// `None` unless the flags place the camera.
    fn orbit(&self) -> Option<Orbit> {
        let Self { distance, yaw, pitch, .. } = *self;
        if self.look_at.is_none() && self.follow.is_none() {
            return None;
        }
        // A camera that follows an owner cuts to it, so any target will do until then.
        let target = self.look_at.unwrap_or_default().into();
        Some(Orbit { target, distance, yaw, pitch, ..Orbit::default() })
    }

    /// The flags' camera, or else one fitted to the action in these ticks of a recording, if there is any.
    pub fn orbit_in(&self, recording: &Recording, (from, to): (Tick, Tick), aspect: f32) -> Result<Option<Orbit>> {
        if let Some(orbit) = self.orbit() {
            return Ok(Some(orbit));
        }
        let (rate, mut cursor, mut survey) = (recording.description().rate, Cursor::default(), Survey::default());
        for length in [(to.0 - from.0).min(SURVEY_SECONDS * u64::from(rate.per_second())), to.0 - from.0] {
            for look in 0..=SURVEY_LOOKS {
                cursor.seek(recording, Tick(from.0 + length / SURVEY_LOOKS * look))?;
                survey.look(cursor.state().replica(), rate);
            }
            if let Some(focus) = survey.focus(0.04) {
                let fitted = Orbit::default().fitted(&focus, aspect);
                return Ok(Some(Orbit { distance: fitted.distance * 1.1, ..fitted }));
            }
        }
        Ok(None)
    }
}
