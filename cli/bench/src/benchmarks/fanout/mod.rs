//! What a viewer costs the daemon, beside plain quinn sending the same frames ready-made.
//!
//! The viewers are `emberline crowd` in another process, so this one's CPU time and memory are the server's alone.

mod crowd_process;
mod floor;

use std::fmt;
use std::path::Path;

use self::crowd_process::{Probes, measure_serving};
use super::crowd;
use crate::error::Error;
use crate::measuring::live_daemon;
use crate::scenes::Scene;

/// A viewer has seen the whole scene if it has this many of the 10,000 or so particles of `plaza`.
const PARTICLES_MIN: usize = 9_500;
/// A viewer has kept up if it got this many of each second's 60 frames.
const FRAMES_PER_SECOND_MIN: f64 = 55.0;

/// What serving the viewers cost.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// What the viewers got from the daemon.
    #[serde(flatten)]
    pub crowd: crowd::Report,
    /// All of the daemon's CPU time, its simulation included, for each frame that it sent to a viewer.
    pub cpu_us_per_viewer_frame: f64,
    /// The CPU time of plain quinn, with the same settings, for each frame that it sent to a viewer.
    pub floor_cpu_us_per_viewer_frame: f64,
    /// The daemon's CPU time in each second.
    pub cores: f64,
    /// What resident memory grew by for each viewer. It is only known on Linux.
    pub bytes_per_viewer: Option<u64>,
    /// The mean rate of UDP payload from plain quinn to one viewer.
    pub floor_udp_kilobits_per_second: f64,
}

/// Runs the benchmark on `plaza`. `program` is the `emberline` binary. It fails unless every viewer gets all of the scene.
pub fn run(program: &Path, viewers: usize) -> Result<Report, Error> {
    tokio::runtime::Runtime::new()?.block_on(measure(program, viewers))
}

async fn measure(program: &Path, viewers: usize) -> Result<Report, Error> {
    let script = Scene::Plaza.script(1)?;
    let daemon = live_daemon::start(&script).await?;
    let frames_sent = || Ok(live_daemon::stage_status(&daemon)?.frames);
    let ours = measure_serving(program, &daemon.url(), viewers, Probes::On, frames_sent).await?;
    daemon.stop().await;
    let floor = floor::measure(program, &script, viewers).await?;

    for crowd in [&ours.crowd, &floor.crowd] {
        if crowd.particles < PARTICLES_MIN || crowd.frames_per_second < FRAMES_PER_SECOND_MIN {
            return Err(format!("the viewers did not all keep up with the whole scene, so try fewer: {crowd}").into());
        }
    }
    Ok(Report {
        crowd: ours.crowd,
        cpu_us_per_viewer_frame: ours.cpu_us_per_frame,
        floor_cpu_us_per_viewer_frame: floor.cpu_us_per_frame,
        cores: ours.cores,
        bytes_per_viewer: ours.bytes_grown.map(|bytes| bytes / viewers as u64),
        floor_udp_kilobits_per_second: floor.crowd.udp_kilobits_per_second,
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ours = self.cpu_us_per_viewer_frame;
        let floor = self.floor_cpu_us_per_viewer_frame;
        let kilobytes = self.bytes_per_viewer.unwrap_or(0) / 1000;
        writeln!(f, "{}", self.crowd)?;
        writeln!(f, "daemon  {ours:.1} µs a viewer-frame, {:.2} cores, {kilobytes} kB a viewer", self.cores)?;
        write!(f, "floor   {floor:.1} µs a viewer-frame; the daemon takes {:.2} times as much", ours / floor)
    }
}
