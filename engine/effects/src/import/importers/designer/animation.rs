//! How a Particle Designer emitter's particles move, grow and change colour.

use super::drawing::is_pure_light;
use super::settings::Settings;
use crate::format::{Angle, Animation, Channel, Field, FieldKind, Orbit, Terms, Tint, Travel};
use crate::import::builders::channels::{ramp, simplified, steady, tint};
use crate::import::builders::{DEGREES, PLAIN, Unit};

/// As a final size or radius, this means the same as the first.
const UNCHANGED: f64 = -1.0;

pub(super) fn animation(settings: &Settings, pixels: Unit) -> Animation {
    let mut animation = Animation { size: size(settings, pixels), color: color(settings), ..Animation::default() };
    let clockwise_degrees = DEGREES.times(-1.0);
    let first_rotation = clockwise_degrees.range(settings.varied("rotationStart"));
    let last_rotation = clockwise_degrees.range(settings.varied("rotationEnd"));
    animation.rotation.z = ramp(first_rotation, last_rotation, Angle(0.0));
    if settings.is_radial() {
        animation.orbit = Some(orbit(settings, pixels));
    } else {
        animation.travel = travel(settings, pixels);
        animation.fields = fields(settings, pixels);
    }
    animation
}

fn size(settings: &Settings, pixels: Unit) -> Channel {
    let half_width = |key| pixels.times(0.5).range(settings.varied(key).map(|width| width.max(0.0)));
    let first = half_width("startParticleSize");
    let last = half_width("finishParticleSize");
    if settings.number("finishParticleSize") == UNCHANGED { steady(first, 1.0) } else { ramp(first, last, 1.0) }
}

fn color(settings: &Settings) -> Tint {
    let component = |name: &str| {
        let first = settings.varied_by(&format!("startColor{name}"), &format!("startColorVariance{name}"));
        let last = settings.varied_by(&format!("finishColor{name}"), &format!("finishColorVariance{name}"));
        ramp(PLAIN.range(first), PLAIN.range(last), 1.0)
    };
    let [red, green, blue, mut alpha] = ["Red", "Green", "Blue", "Alpha"].map(component);
    if is_pure_light(settings) {
        alpha = Channel::default();
    }
    tint([red, green, blue, alpha], false)
}

fn orbit(settings: &Settings, pixels: Unit) -> Orbit {
    let degrees = DEGREES.times(settings.y_sign() * settings.flip_sign());
    // A particle is placed opposite its angle.
    let start = degrees.range(settings.varied("angle").map(|angle| angle + 180.0));
    let speed = degrees.nonzero_range(settings.varied("rotatePerSecond"));
    let angle = simplified(Terms { start: Some(start), speed, ..Terms::default() }, Angle(0.0));

    // Despite their names, these are the radii at birth and at death.
    let first = pixels.range(settings.varied("maxRadius"));
    let last = pixels.range(settings.varied("minRadius"));
    let radius = if settings.number("minRadius") == UNCHANGED { steady(first, 0.0) } else { ramp(first, last, 0.0) };
    Orbit { radius, angle }
}

/// Returns the particles' first velocity, or `None` if they have no speed.
fn travel(settings: &Settings, pixels: Unit) -> Option<Travel> {
    let heading = DEGREES.times(settings.y_sign()).range(settings.varied("angle"));
    let speed = pixels.times(settings.flip_sign()).nonzero_range(settings.varied("speed"))?;
    Some(Travel { speed: speed.into(), heading: steady(heading, Angle(0.0)), turns: false })
}

fn fields(settings: &Settings, pixels: Unit) -> Vec<Field> {
    let pixels = pixels.times(settings.flip_sign());
    let mut fields = Vec::new();
    let gravity = [settings.number("gravityx"), settings.number("gravityy") * settings.y_sign(), 0.0];
    if gravity != [0.0; 3] {
        fields.push(Field { vector: gravity.map(|axis| pixels.convert(axis)), ..Field::new(FieldKind::Gravity) });
    }
    let radial = settings.varied_by("radialAcceleration", "radialAccelVariance");
    if let Some(strength) = pixels.nonzero_range(radial) {
        fields.push(Field { strength, ..Field::new(FieldKind::Push) });
    }
    let tangential = settings.varied_by("tangentialAcceleration", "tangentialAccelVariance");
    if let Some(strength) = pixels.times(settings.y_sign()).nonzero_range(tangential) {
        fields.push(Field { strength, ..Field::new(FieldKind::Swirl) });
    }
    fields
}
