//! `emberline view`

use anyhow::Result;
use emberline_proto::limits;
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

pub fn run(Arguments { url, running, drawing, look_at, distance }: Arguments) -> Result<()> {
    let orbit = look_at.map(|target| Orbit { target: target.into(), distance, ..Orbit::default() });
    let (screen, title) = (Screen::open(running.headless)?, &format!("{} – Emberline", url.stage));
    Show { screen, title, orbit, drawing: &drawing, running: &running }.run(&Runtime::new()?, &url)
}
