//! `emberline view`

use anyhow::Result;
use emberline_proto::{limits, v1};
use emberline_transport::Url;
use emberline_viewer::Orbit;
use tokio::runtime::Runtime;

use crate::viewing::{Drawing, Running, Screen, Show};

#[derive(clap::Args)]
pub struct Arguments {
    /// The URL that `serve` printed
    url: Url,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    drawing: Drawing,
    /// Start the camera on this point, instead of finding the action
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    look_at: Option<[f64; 3]>,
    /// Its distance from that point, in metres
    #[arg(long, value_name = "N", default_value = "10", requires = "look_at", value_parser = distance)]
    distance: f64,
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

fn level(text: &str) -> Result<f32, &'static str> {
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

pub fn run(
    Arguments { url, running, drawing, look_at, distance, layers, range_scale, fog, light }: Arguments,
) -> Result<()> {
    let view = v1::SetView {
        layers: layers.iter().fold(0, |mask, layer| mask | 1 << layer),
        range_scale: range_scale as f32,
        fog: fog.map(|end| v1::Fog { end: end as f32, ..Default::default() }),
        light: light.map(|level| v1::Light {
            ambient: Some(v1::Color { red: level, green: level, blue: level }),
            ..Default::default()
        }),
        ..Default::default()
    };
    let orbit = look_at.map(|target| Orbit { target: target.into(), distance, ..Orbit::default() });
    let (screen, title) = (Screen::open(running.headless)?, &format!("{} – Emberline", url.stage));
    Show { screen, title, orbit, view, drawing: &drawing, running: &running }.run(&Runtime::new()?, &url)
}
