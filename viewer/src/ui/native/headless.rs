//! The front end that needs no display.

use std::time::{Duration, Instant};

use image::RgbaImage;

use crate::recovery::Recovery;
use crate::{Error, Gpu, Link, Offscreen, Player, Settings, Summary};

const FRAME_PERIOD: Duration = Duration::from_micros(16_667);

/// Draws up to 60 pictures a second until the run is done. Returns the last. A lost device is replaced.
pub fn run_headless(gpu: &Gpu, link: &mut Link, settings: Settings) -> Result<(Summary, RgbaImage), Error> {
    let (size, mut recovery) = (settings.size, Recovery::default());
    let mut offscreen = Offscreen::new(gpu, size)?;
    let mut player = Player::new(gpu, Offscreen::FORMAT, settings);
    loop {
        let started = Instant::now();
        player.exchange(link)?;
        let changed = player.update(size)?;
        link.send(player.take_messages());
        let drawn = if changed { player.draw(offscreen.target()).and_then(|()| player.gpu.finish()) } else { Ok(()) };
        let last = drawn.and_then(|()| (player.is_done() || link.has_ended()).then(|| offscreen.read()).transpose());
        if player.gpu.is_lost() {
            let gpu = recovery.reopen(Gpu::headless)?;
            offscreen = Offscreen::new(&gpu, size)?;
            player.restart(&gpu, Offscreen::FORMAT);
            continue;
        }
        recovery.drew();
        if let Some(picture) = last? {
            return Ok((player.finish_on(link), picture));
        }
        std::thread::sleep(FRAME_PERIOD.saturating_sub(started.elapsed()));
    }
}
