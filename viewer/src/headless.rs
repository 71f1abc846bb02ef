//! The front end that needs no display.

use std::time::{Duration, Instant};

use image::RgbaImage;

use crate::{Error, Gpu, Offscreen, Player, Remote, Settings, Summary};

const FRAME_PERIOD: Duration = Duration::from_micros(16_667);

/// Draws up to 60 pictures a second until the run is done. Returns the last.
pub fn run_headless(gpu: &Gpu, remote: &mut Remote, settings: &Settings) -> Result<(Summary, RgbaImage), Error> {
    let offscreen = Offscreen::new(gpu, settings.size)?;
    let mut player = Player::new(gpu, Offscreen::FORMAT, remote, settings);
    loop {
        let started = Instant::now();
        player.draw(offscreen.target())?;
        gpu.finish()?;
        if player.is_done() {
            return Ok((player.finish(), offscreen.read()?));
        }
        std::thread::sleep(FRAME_PERIOD.saturating_sub(started.elapsed()));
    }
}
