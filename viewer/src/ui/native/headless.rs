//! The front end that needs no display.

use std::time::{Duration, Instant};

use image::RgbaImage;

use super::recovery::Recovery;
use crate::error::Error;
use crate::net::Link;
use crate::render::{Gpu, Offscreen};
use crate::ui::player::{Player, Settings, Summary};

/// A sixtieth of a second.
const FRAME_PERIOD: Duration = Duration::from_micros(16_667);

/// Draws up to 60 pictures a second until the run is done. Returns the last. A lost device is replaced.
pub fn run_headless(gpu: &Gpu, link: &mut Link, settings: Settings) -> Result<(Summary, RgbaImage), Error> {
    let size = settings.size;
    let mut recovery = Recovery::default();
    let mut offscreen = Offscreen::new(gpu, size)?;
    let mut player = Player::new(gpu, Offscreen::FORMAT, settings);
    loop {
        let started = Instant::now();
        player.exchange(link)?;
        let has_changed = player.update(size)?;
        link.send(player.take_messages());

        // An error here may only mean that the device was lost, so that is checked first.
        let outcome = draw(&mut player, &offscreen, has_changed, link);
        if player.gpu.is_lost() {
            let gpu = recovery.reopen(Gpu::headless)?;
            offscreen = Offscreen::new(&gpu, size)?;
            player.restart(&gpu, Offscreen::FORMAT);
            continue;
        }
        recovery.note_drawn();
        if let Some(last_picture) = outcome? {
            return Ok((player.finish_on(link), last_picture));
        }
        std::thread::sleep(FRAME_PERIOD.saturating_sub(started.elapsed()));
    }
}

/// Draws a picture if the last one no longer stands. If the run is then over, returns what shows.
fn draw(
    player: &mut Player,
    offscreen: &Offscreen,
    has_changed: bool,
    link: &Link,
) -> Result<Option<RgbaImage>, Error> {
    if has_changed {
        player.draw(offscreen.target())?;
        // No display holds this loop back, so without a wait a slow GPU's queue would grow for ever.
        player.gpu.finish()?;
    }
    if player.is_done() || link.has_ended() { offscreen.read().map(Some) } else { Ok(None) }
}
