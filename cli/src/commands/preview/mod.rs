//! `emberline preview`

mod playing;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use emberline_codec::Moment;

use emberline_proto::v1;

use emberline_sim::{Loopback, Options, Sender, Stage};
use emberline_viewer::{Error, Focus, Gpu, Offscreen, Orbit, Renderer, Scene, Survey};

use crate::effects::{Chosen, FRAME_MAX, Solo};
use crate::rehearsal::{Rehearsal, Staging};
use crate::viewing::{Drawing, Screen, print_findings, save};

/// The camera is fitted to this much of the effect, looked at every few frames.
const SURVEY_FRAMES: u32 = 300;
const SURVEY_STRIDE: u32 = 6;
/// The fraction of it that may be out of the picture on each side.
const STRAYS: f32 = 0.03;
/// A height at which the floor hides nothing.
const ALOFT_METRES: f64 = 1000.0;
const DEFAULT_SCREENSHOT: &str = "emberline-preview.png";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    effect: Chosen,
    /// Save this frame, at 60 a second from 0, to --screenshot or emberline-preview.png, and open no window
    /// [default with --screenshot: the busiest]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=FRAME_MAX))]
    frame: Option<u32>,
    #[command(flatten)]
    staging: Staging,
    #[command(flatten)]
    drawing: Drawing,
}

pub fn run(Arguments { effect, frame, staging, drawing }: Arguments) -> Result<()> {
    let solo = effect.load()?;
    if let Some(screenshot) = &drawing.screenshot {
        check_is_no_texture(screenshot, &solo)?;
    }
    let rehearsal = rehearsal_of(&solo, &staging)?;
    let (focus, busiest) = survey(&solo, &rehearsal)?;
    let orbit = focus.map_or(Orbit::default(), |focus| {
        // What lies flat shows better from above.
        let size = focus.high - focus.low;
        let pitch = if size.y < 0.2 * size.x.min(size.z) { 0.6 } else { Orbit::default().pitch };
        Orbit { pitch, ..Orbit::default() }.fitted(&focus, drawing.aspect())
    });
    if frame.is_none() && drawing.screenshot.is_none() {
        match Screen::open(false) {
            Err(Error::Window(cause)) => tracing::info!("{cause}, so the preview saves a screenshot"),
            opened => return playing::play(effect, staging, solo, opened?, orbit, &drawing),
        }
    }
    let stream = rehearse(&solo, &rehearsal, frame.unwrap_or(busiest), |_, _| {})?;
    let (gpu, mut replica) = (Gpu::headless()?, stream.replica().clone());
    if substance(&stream) == 0 {
        tracing::warn!("the effect has nothing to draw at this frame");
    }
    let (mut renderer, offscreen) =
        (Renderer::new(&gpu, Offscreen::FORMAT, drawing.path()), Offscreen::new(&gpu, drawing.size)?);
    renderer.load_assets(&replica, |hash| solo.library.asset(hash))?;
    let scene = Scene::of(&replica, orbit.camera());
    renderer.set_chain(drawing.grading.chain());
    renderer.set_probes(drawing.probes());
    renderer.draw_replica(&mut replica, Moment::on_tick(stream.stage.rate()), offscreen.target(), &scene)?;
    print_findings(&renderer.findings(&replica, &scene.camera)?)?;
    save(offscreen.read()?, drawing.screenshot.as_deref().unwrap_or(Path::new(DEFAULT_SCREENSHOT)))
}

/// A screenshot is often named after its effect, and so is the effect's texture.
fn check_is_no_texture(screenshot: &Path, solo: &Solo) -> Result<()> {
    let Some(old) = screenshot.is_file().then(|| std::fs::read(screenshot).ok()).flatten() else { return Ok(()) };
    let is_texture = solo.library.assets().any(|(_, content)| *content == old);
    ensure!(!is_texture, "{} is a texture of the effect; give the screenshot another name", screenshot.display());
    Ok(())
}

/// How far an effect's model reaches below its origin. `None` if it has none, or that stands on its origin.
fn sunken_metres(effect: &emberline_effects::Effect) -> Option<f64> {
    // Soles and roots are modelled a little way into the ground.
    const STANDING_SHARE: f64 = 0.02;
    let [low, high] = effect.model()?.model.bounds();
    let scale = f64::from(effect.file().model.as_ref()?.scale);
    (-low.y > STANDING_SHARE * (high.y - low.y)).then(|| (-low.y * scale).min(ALOFT_METRES))
}

fn rehearsal_of(solo: &Solo, staging: &Staging) -> Result<Rehearsal> {
    let effect = solo.library.get(&solo.spawn.effect).context("the effect is not in its own library")?;
    let file = effect.file();
    let rehearsal = Rehearsal::new(staging.clone(), file, v1::Spawn { seed: Some(0), ..solo.spawn.clone() });
    if staging.height.is_some() {
        return Ok(rehearsal);
    }
    if file.emitters.iter().all(|emitter| emitter.animate.is_none()) {
        return Ok(sunken_metres(effect).map_or(rehearsal.clone(), |depth| rehearsal.at_height(depth)));
    }
    // Animated particles meet no ground, and other tools centre their effects on the origin.
    let (focus, _) = survey(solo, &rehearsal.at_height(ALOFT_METRES))?;
    Ok(rehearsal.at_height(focus.map_or(0.0, |focus| (1.5 * (ALOFT_METRES - focus.low.y)).clamp(0.0, ALOFT_METRES))))
}

/// Plays frames 0 to `last`, and shows each to `watch`.
fn rehearse(
    solo: &Solo,
    rehearsal: &Rehearsal,
    last: u32,
    mut watch: impl FnMut(u32, &mut Loopback),
) -> Result<Loopback> {
    let (mut stream, sender) = (Loopback::new(Stage::new(solo.library.clone(), Options::default())), Sender::default());
    rehearsal.start(0).iter().try_for_each(|event| stream.stage.apply(&sender, event))?;
    for frame in 0..=last {
        // A move is refused once the effect has ended.
        let _ = stream.stage.apply(&sender, &rehearsal.pose(frame).into());
        stream.step()?;
        watch(frame, &mut stream);
    }
    Ok(stream)
}

/// Particles and rows.
fn substance(stream: &Loopback) -> usize {
    stream.replica().sources().map(|source| source.live() + source.rows().map_or(0, |rows| rows.len())).sum()
}

/// Where the effect goes, and the frame at which it shows most.
fn survey(solo: &Solo, rehearsal: &Rehearsal) -> Result<(Option<Focus>, u32)> {
    let (mut survey, mut busiest) = (Survey::default(), (0.0, 0));
    rehearse(solo, rehearsal, SURVEY_FRAMES - 1, |frame, stream| {
        stream.stage.take_notices().iter().for_each(|notice| tracing::warn!("{}: {}", notice.name, notice.message));
        if frame % SURVEY_STRIDE == 0 {
            let before = survey.weight();
            let shown = survey.look(stream.replica(), stream.stage.rate()).weight() - before;
            if shown >= busiest.0 {
                busiest = (shown, frame);
            }
        }
    })?;
    Ok((survey.focus(STRAYS), busiest.1))
}
