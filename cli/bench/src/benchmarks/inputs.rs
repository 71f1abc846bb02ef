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

use super::render::{PICTURE_SIZE, overlook};
use super::wire::baseline::{Baseline, INSTANCE_BYTES};
use crate::error::Error;
use crate::scenes::{Scene, Script, TICKS_PER_SECOND, WARM_UP_TICKS};

/// Each file holds two seconds.
const TICKS: u64 = 2 * TICKS_PER_SECOND;
/// The finest tolerance that an effect can ask for: a 60th of a pixel in these pictures.
const FINE_TOLERANCE_METRES: f32 = 0.0005;

/// Writes three files to `folder`.
///
/// - `stream.rgba` and `exact.rgba` are raw 1080p pictures, from streams at 8 mm and at half a millimetre.
/// - `instances.bin` has, for each tick, a 32-bit count and that many 16-byte instances, as differences from the last tick.
pub fn write(folder: &Path) -> Result<(), Error> {
    let script = Scene::Plaza.script(1)?;
    let gpu = Gpu::headless()?;
    std::fs::create_dir_all(folder)?;

    // Both files are drawn from one camera, so that their pictures can be compared pixel by pixel.
    let exact = warmed_up_stream(&script, Arc::new(fine_library()?))?;
    let view = overlook(exact.replica())?;
    write_pictures(&gpu, &script, exact, &view, &folder.join("exact.rgba"))?;
    let usual = warmed_up_stream(&script, script.library.clone())?;
    write_pictures(&gpu, &script, usual, &view, &folder.join("stream.rgba"))?;

    write_instances(&script, &folder.join("instances.bin"))
}

/// The starter effects, with `plaza` at the finest tolerance.
fn fine_library() -> Result<Library, Error> {
    let mut library = Library::starter();
    let plaza = library.get("plaza").ok_or("the starter library has no plaza")?.file().clone();
    let fine_plaza = EffectFile { tolerance: Some(FINE_TOLERANCE_METRES), ..plaza };
    library.insert(Effect::from_definition("plaza", fine_plaza)?);
    Ok(library)
}

fn warmed_up_stream(script: &Script, library: Arc<Library>) -> Result<Loopback, Error> {
    let mut stream = Loopback::new(Stage::new(library, Options::default()));
    script.apply_next_events(&mut stream.stage)?;
    for _ in 0..WARM_UP_TICKS {
        stream.step()?;
    }
    Ok(stream)
}

fn write_pictures(
    gpu: &Gpu,
    script: &Script,
    mut stream: Loopback,
    view: &emberline_viewer::Scene,
    path: &Path,
) -> Result<(), Error> {
    let mut file = File::create(path)?;
    let mut renderer = Renderer::new(gpu, Offscreen::FORMAT, emberline_viewer::Path::Lane);
    let offscreen = Offscreen::new(gpu, PICTURE_SIZE)?;
    renderer.load_assets(stream.replica(), |hash| script.library.asset(hash))?;
    for _ in 0..TICKS {
        stream.step()?;
        let mut replica = stream.replica().clone();
        renderer.draw_replica(&mut replica, Moment::on_tick(TickRate::default()), offscreen.target(), view)?;
        file.write_all(&offscreen.read()?)?;
    }
    Ok(())
}

fn write_instances(script: &Script, path: &Path) -> Result<(), Error> {
    let mut file = BufWriter::new(File::create(path)?);
    let mut stage = script.stage(Options { engine: Engine::Reference, ..Options::default() });
    script.apply_next_events(&mut stage)?;
    for _ in 0..WARM_UP_TICKS {
        stage.step();
    }
    // The first tick that is written is a difference from this one.
    let mut baseline = Baseline::default();
    baseline.planes(stage.exact());

    for _ in 0..TICKS {
        stage.step();
        let planes = baseline.planes(stage.exact());
        let count = planes.len() / INSTANCE_BYTES;
        file.write_all(&(count as u32).to_le_bytes())?;
        for particle in 0..count {
            let instance: [u8; INSTANCE_BYTES] = std::array::from_fn(|plane| planes[plane * count + particle]);
            file.write_all(&instance)?;
        }
    }
    Ok(file.flush()?)
}
