//! Carries a torch round a circle from a plain game loop, with no async runtime. Its argument is the daemon's URL.

use std::time::Duration;

use emberline_sdk::{Handle, Move, Options, Spawn};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = std::env::args().nth(1).ok_or("give the daemon's URL")?;
    let effects = Handle::start(&url, Options::named("example").linger(Duration::from_secs(5)))?;
    effects.send(Spawn::new("torch").id(1).position([1.0, 1.0, 0.0]))?;
    for tick in 0..180 {
        let (sin, cos) = (f64::from(tick) / 30.0).sin_cos();
        effects.send(Move::new(1).position([cos, 1.0, sin]))?;
        effects.take_refusals().iter().for_each(|refusal| eprintln!("{refusal}"));
        std::thread::sleep(Duration::from_secs(1) / 60);
    }
    Ok(effects.flush(Duration::from_secs(5))?)
}
