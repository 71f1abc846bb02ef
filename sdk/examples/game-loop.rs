//! Carries a torch round a circle from a plain game loop, with no async runtime. Its argument is the daemon's URL.

use std::time::Duration;

use emberline_sdk::{Handle, Move, Options, Spawn};

const TORCH: u64 = 1;
const TICKS_PER_SECOND: u32 = 60;
/// The torch goes round at two radians a second.
const TICKS_PER_RADIAN: f64 = 30.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = std::env::args().nth(1).ok_or("give the daemon's URL")?;
    // With `linger`, the daemon puts the torch out 5 s after this program has gone.
    let options = Options::named("example").linger(Duration::from_secs(5));
    let effects = Handle::start(&url, options)?;

    effects.send(Spawn::new("torch").id(TORCH).position([1.0, 1.0, 0.0]))?;
    for tick in 0..3 * TICKS_PER_SECOND {
        let angle = f64::from(tick) / TICKS_PER_RADIAN;
        effects.send(Move::new(TORCH).position([angle.cos(), 1.0, angle.sin()]))?;
        for refusal in effects.take_refusals() {
            eprintln!("{refusal}");
        }
        std::thread::sleep(Duration::from_secs(1) / TICKS_PER_SECOND);
    }

    effects.flush(Duration::from_secs(5))?;
    Ok(())
}
