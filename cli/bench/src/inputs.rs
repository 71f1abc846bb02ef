//! What the outside peers of `cli/bench/peers` work on: `plaza` as pictures, and as the baseline's instances.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use emberline_codec::Moment;
use emberline_effects::format::EffectFile;
use emberline_effects::{Effect, Library};
use emberline_proto::TickRate;
use emberline_sim::{Engine, Loopback, Options, Stage};
use emberline_viewer::{Gpu, Offscreen, Renderer};

use crate::baseline::Baseline;
use crate::render::{SIZE, overlook};
use crate::scene::WARM_UP_TICKS;
use crate::{Error, Scene};

const FRAMES: usize = 120;
/// The finest that an effect can ask for: a 60th of a pixel in these pictures.
const FINE_TOLERANCE: f32 = 0.0005;

/// Writes two seconds. `stream.rgba` and `exact.rgba` are raw 1080p frames, at 8 mm and at half a millimetre.
/// `instances.bin` has, for each tick, a 32-bit count and that many 16-byte instances, as differences from the last tick.
pub fn write(folder: &Path) -> Result<(), Error> {
    let (script, gpu, mut fine) = (Scene::Plaza.script(1)?, Gpu::headless()?, Library::starter());
    let plaza = fine.get("plaza").ok_or("the starter library has no plaza")?.file().clone();
    fine.insert(Effect::from_definition("plaza", EffectFile { tolerance: Some(FINE_TOLERANCE), ..plaza })?);
    std::fs::create_dir_all(folder)?;
    let mut view = None;
    for (name, library) in [("exact.rgba", Arc::new(fine)), ("stream.rgba", script.library.clone())] {
        let (mut stream, mut file) =
            (Loopback::new(Stage::new(library, Options::default())), File::create(folder.join(name))?);
        script.play(&mut stream.stage)?;
        (0..WARM_UP_TICKS).try_for_each(|_| stream.step().map(drop))?;
        let view = match &view {
            Some(view) => view,
            None => view.insert(overlook(stream.replica())?),
        };
        let (mut renderer, screen) =
            (Renderer::new(&gpu, Offscreen::FORMAT, emberline_viewer::Path::Lane), Offscreen::new(&gpu, SIZE)?);
        renderer.load_assets(stream.replica(), |hash| script.library.asset(hash))?;
        for _ in 0..FRAMES {
            stream.step()?;
            renderer.draw_replica(
                &mut stream.replica().clone(),
                Moment::on_tick(TickRate::default()),
                screen.target(),
                view,
            )?;
            file.write_all(&screen.read()?)?;
        }
    }
    let (mut stage, mut baseline) =
        (script.stage(Options { engine: Engine::Reference, ..Options::default() }), Baseline::default());
    let mut file = BufWriter::new(File::create(folder.join("instances.bin"))?);
    script.play(&mut stage)?;
    (0..WARM_UP_TICKS).for_each(|_| stage.step());
    baseline.planes(stage.exact());
    for _ in 0..FRAMES {
        stage.step();
        let planes = baseline.planes(stage.exact());
        let count = planes.len() / 16;
        file.write_all(&(count as u32).to_le_bytes())?;
        file.write_all(&Vec::from_iter((0..planes.len()).map(|at| planes[at % 16 * count + at / 16])))?;
    }
    Ok(file.flush()?)
}
