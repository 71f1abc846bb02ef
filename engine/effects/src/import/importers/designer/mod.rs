//! Particle Designer's emitter, which the importers of Cocos and Starling share.
//!
//! # How it works
//! A file is one flat list of numbers, most with a variance: `speed = 200` and `speedVariance = 50` are 150 to 250
//! pixels a second. In *gravity* mode particles fly from the emitter, and become `animate.travel` with fields. In
//! *radial* mode they circle it, and become `animate.orbit`.

mod animation;
mod drawing;
mod settings;

pub(super) use self::settings::GameEngine;
use self::settings::{FRAME_SECONDS, Settings};
use crate::format::{Birth, Emit, Emitter, Range, Shape};
use crate::import::builders::{PLAIN, SECONDS_MAX, Unit, rounded};
use crate::import::context::ImportContext;
use crate::import::syntax::{Element, parse_number};

/// The most particles that an import keeps alive, which is within the format's limit for one emitter.
const PARTICLES_MAX: f64 = 100_000.0;
/// The format's highest rate of births.
const RATE_MAX: f64 = 1e6;
/// Particles that all live less than this are never seen.
const LIFE_SECONDS_MIN: f64 = 0.001;
/// The width that a fixed life counts as having, so that the ratio of two fixed ones is 1.
const LIFE_SPREAD_MIN: f64 = 1e-9;

/// Converts an emitter whose keys have Cocos's names. It gives no emitter if nothing is ever born.
pub(super) fn convert(
    keys: Element,
    engine: GameEngine,
    context: &mut ImportContext<'_>,
) -> Result<Vec<Emitter>, String> {
    let settings = Settings { keys, engine };
    let stated_count = parse_number(&settings.keys.get("maxParticles").text);
    let stated_count = stated_count.ok_or("it holds no particle emitter: it has no maxParticles")?;
    let count = stated_count.clamp(0.0, PARTICLES_MAX).floor();
    let life = settings.varied("particleLifespan").map(|seconds| seconds.clamp(0.0, SECONDS_MAX));
    let Some(emit) = emission(&settings, count, life) else { return Ok(Vec::new()) };

    let pixels = context.pixels();
    let animation = animation::animation(&settings, pixels);
    context.notes.add_if(settings.number("rotationIsDir") != 0.0, "turning along the first direction is left out");
    let draw = drawing::draw(&settings, &animation, context);
    let shape = shape(&settings, pixels);
    // The default is to leave particles behind a moving emitter, as here.
    context.notes.add_if(settings.number("positionType") != 0.0, "particles stay behind when the emitter moves");
    context.notes.add_ignored_keys(&settings.keys, |key| settings.is_inert(key));
    Ok(vec![Emitter {
        emit,
        shape,
        // The animation's size channel holds the whole size.
        birth: Birth { life: PLAIN.range(life).into(), size: 1.0.into(), ..Birth::default() },
        animate: Some(Box::new(animation)),
        draw,
        ..Emitter::default()
    }])
}

/// Returns when particles are born, or `None` if none ever is. `life` is the range of seconds that they can have.
fn emission(settings: &Settings, count: f64, life: [f64; 2]) -> Option<Emit> {
    let [shortest, longest] = life;
    let duration = settings.emitting_seconds();
    if count == 0.0 || longest < LIFE_SECONDS_MIN || duration == Some(0.0) {
        return None;
    }
    // A life that varies past zero is still drawn from its whole range, and those births die at once.
    let [least_drawn, most_drawn] = settings.varied("particleLifespan");
    let surviving_share = (longest - shortest).max(LIFE_SPREAD_MIN) / (most_drawn - least_drawn).max(LIFE_SPREAD_MIN);
    let rate = count / settings.number("particleLifespan").max(FRAME_SECONDS) * surviving_share;
    Some(Emit {
        rate: rounded(rate.min(RATE_MAX)).into(),
        duration: duration.map_or(0.0, rounded),
        max_live: count as u32,
        ..Emit::default()
    })
}

fn shape(settings: &Settings, pixels: Unit) -> Shape {
    let scatter = ["x", "y", "z"].map(|axis| {
        let reach = settings.number(&format!("sourcePositionVariance{axis}"));
        pixels.range([-reach, reach])
    });
    if settings.is_radial() || scatter == [Range::default(); 3] { Shape::Point } else { Shape::Scatter(scatter) }
}
