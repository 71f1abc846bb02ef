//! Particle Designer's emitter, as Cocos keeps it in a `.plist` file and Starling in a `.pex` file.

use base64::Engine;

use super::channels::{channel, ramp, steady, tint};
use super::element::Element;
use super::files::{Picture, inflate};
use super::unit::{DEGREES, PLAIN, Unit, rounded};
use super::{Work, number, property_list, xml};
use crate::format::{
    Angle, Animation, Axes, Birth, Blend, Channel, Draw, Emit, Emitter, Facing, Field, FieldKind, Orbit, Order, Range,
    Shape, Terms, Tint, Travel,
};

const PARTICLES_MAX: f64 = 100_000.0;
const SECONDS_MAX: f64 = 3600.0;
const RATE_MAX: f64 = 1e6;
const FRAME_SECONDS: f64 = 1.0 / 60.0;
/// A particle whose mean alpha never passes this covers next to nothing.
const CLEAR_ALPHA_MAX: f64 = 0.1;
/// As a final size or radius, this means the same as the first.
const UNCHANGED: f64 = -1.0;

/// OpenGL's blend factors.
const ZERO: i32 = 0;
const ONE: i32 = 1;
const SOURCE_COLOR: i32 = 768;
const ONE_MINUS_SOURCE_COLOR: i32 = 769;
const SOURCE_ALPHA: i32 = 770;
const ONE_MINUS_SOURCE_ALPHA: i32 = 771;
const DESTINATION_ALPHA: i32 = 772;
const DESTINATION_COLOR: i32 = 774;

/// Keys that only an editor uses. A game places the emitter itself.
const EDITOR_KEYS: &[&str] =
    &["sourcePositionx", "sourcePositiony", "configName", "absolutePosition", "blendAdditive", "yCoordFlipped"];
const GRAVITY_KEYS: &[&str] = &[
    "speed",
    "speedVariance",
    "gravityx",
    "gravityy",
    "radialAcceleration",
    "radialAccelVariance",
    "tangentialAcceleration",
    "tangentialAccelVariance",
];
const RADIAL_KEYS: &[&str] =
    &["maxRadius", "maxRadiusVariance", "minRadius", "minRadiusVariance", "rotatePerSecond", "rotatePerSecondVariance"];

/// The numbers of one emitter, under Cocos's names.
struct Settings {
    keys: Element,
    engine: GameEngine,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum GameEngine {
    Cocos,
    Starling,
}

impl Settings {
    fn get(&self, key: &str) -> f64 {
        self.keys.number(key, 0.0)
    }

    fn spread(&self, key: &str, variance: &str) -> [f64; 2] {
        [-1.0, 1.0].map(|sign| self.get(key) + sign * self.get(variance).abs())
    }

    fn varied(&self, key: &str) -> [f64; 2] {
        self.spread(key, &format!("{key}Variance"))
    }

    /// Whether particles circle the emitter, instead of flying from it.
    fn is_radial(&self) -> bool {
        self.get("emitterType") != 0.0
    }

    /// Whether the engine ignores a key too. An editor saves the keys of both modes, whichever is chosen.
    fn is_inert(&self, key: &str) -> bool {
        let other_mode = if self.is_radial() { GRAVITY_KEYS } else { RADIAL_KEYS };
        other_mode.iter().chain(EDITOR_KEYS).any(|inert| inert.eq_ignore_ascii_case(key))
    }

    fn blend_factors(&self) -> [i32; 2] {
        ["blendFuncSource", "blendFuncDestination"].map(|key| self.get(key) as i32)
    }

    /// With a source factor of one, alpha does not dim a particle: it only says how much of what is behind is covered.
    /// So one that is clear all through its life is light that is added at full strength.
    fn is_pure_light(&self) -> bool {
        let is_clear = ["startColorAlpha", "finishColorAlpha"].iter().all(|key| self.get(key) <= CLEAR_ALPHA_MAX);
        is_clear && matches!(self.blend_factors(), [ONE, ONE | ONE_MINUS_SOURCE_ALPHA])
    }

    /// Starling's Y points down, so its angles go the other way round.
    fn y_sign(&self) -> f64 {
        if self.engine == GameEngine::Starling { -1.0 } else { 1.0 }
    }

    /// The seconds that it emits for; `None` for ever.
    ///
    /// Both engines emit for a whole frame before they look at the time, so a burst of 0.01 s emits for a sixtieth.
    /// Cocos stops once its duration is past, and Starling once it is reached.
    fn emitting_seconds(&self) -> Option<f64> {
        let duration = self.get("duration");
        // A binary list has durations of 32 bits, which miss a whole number of frames by less than this rounding.
        let frames = (duration / FRAME_SECONDS * 1000.0).round() / 1000.0;
        let whole_frames = match self.engine {
            GameEngine::Cocos => frames.floor() + 1.0,
            GameEngine::Starling => frames.ceil(),
        };
        (duration >= 0.0).then_some((whole_frames * FRAME_SECONDS).min(SECONDS_MAX))
    }

    /// Cocos's flip mirrors an orbit in Y, and reverses all other motion.
    fn flip(&self) -> f64 {
        if self.engine == GameEngine::Cocos && self.get("yCoordFlipped") == -1.0 { -1.0 } else { 1.0 }
    }
}

/// Whether a property list is an effect, or is what is left of one.
pub(super) fn is_cocos_effect(file: &[u8]) -> bool {
    const SIGNS: [&str; 5] = ["angleVariance", "blendFuncSource", "finishColorRed", "maxParticles", "particleLifespan"];
    match property_list::parse(file) {
        // A game's own settings may well have one of these.
        Ok(keys) => SIGNS.iter().filter(|sign| keys.at(sign).exists()).count() > 1,
        Err(_) => {
            let text = xml::decode(file);
            SIGNS.iter().any(|sign| text.contains(sign))
        }
    }
}

pub(super) fn cocos(file: &[u8], work: &mut Work<'_>) -> Result<Vec<Emitter>, String> {
    emitter(&Settings { keys: property_list::parse(file)?, engine: GameEngine::Cocos }, work)
}

/// Cocos's name for one of Starling's attributes, but for its letter case: `<gravity x="1">` is `gravityx`.
fn cocos_key(element: &str, attribute: &str) -> String {
    match (&*element.to_lowercase(), attribute) {
        ("texture", "name") => "textureFileName".into(),
        ("texture", "data") => "textureImageData".into(),
        (_, "value") => element.into(),
        _ => format!("{element}{attribute}"),
    }
}

pub(super) fn starling(file: &[u8], work: &mut Work<'_>) -> Result<Vec<Emitter>, String> {
    let mut keys = Vec::new();
    for element in xml::parse(file)?.children {
        if !element.text.is_empty() {
            // Starling reads only attributes, so this is there to be noted.
            keys.push(Element::leaf(&format!("<{}>", element.name), &element.text));
        }
        for attribute in &element.children {
            keys.push(Element::leaf(&cocos_key(&element.name, &attribute.name), &attribute.text));
        }
    }
    emitter(&Settings { keys: Element::new("particleEmitterConfig", "", keys), engine: GameEngine::Starling }, work)
}

fn picture(keys: &Element, work: &mut Work<'_>) -> Picture {
    let name = &keys.at("textureFileName").text;
    let data = keys.at("textureImageData").text.replace(char::is_whitespace, "");
    if data.is_empty() || work.files.read(name).is_ok() {
        return work.picture(name);
    }
    let packed = base64::engine::general_purpose::STANDARD_NO_PAD
        .decode(data.trim_end_matches('='))
        .map_err(|error| format!("it is no base 64: {error}"));
    let file = packed.and_then(|packed| match packed[..] {
        [0x1f, 0x8b, ..] => inflate(flate2::read::GzDecoder::new(&packed[..])),
        [0x78, ..] => inflate(flate2::read::ZlibDecoder::new(&packed[..])),
        _ => Ok(packed),
    });
    file.and_then(|file| work.files.keep_picture(name, file)).unwrap_or_else(|cause| {
        work.note(format!("the embedded texture is replaced by a glow: {cause}"));
        Picture::stand_in("glow")
    })
}

fn blend(settings: &Settings, work: &mut Work<'_>) -> Blend {
    if settings.is_pure_light() {
        work.note("its alpha is about 0 and its source blend factor is 1, so it is drawn as an additive glow");
        return Blend::Add;
    }
    match settings.blend_factors() {
        [ONE | SOURCE_ALPHA, ONE] => Blend::Add,
        [ONE | SOURCE_ALPHA, ONE_MINUS_SOURCE_ALPHA] => Blend::Alpha,
        [DESTINATION_COLOR, ZERO | ONE_MINUS_SOURCE_ALPHA] | [ZERO, SOURCE_COLOR] => Blend::Multiply,
        [DESTINATION_COLOR, SOURCE_COLOR] => Blend::Mod2x,
        [ZERO, ONE_MINUS_SOURCE_COLOR] => Blend::Subtract,
        [source, destination @ (ONE | ONE_MINUS_SOURCE_COLOR | DESTINATION_ALPHA)] => {
            work.note(format!("the blend factors {source} and {destination} are drawn as add"));
            Blend::Add
        }
        [source, destination] => {
            work.note(format!("the blend factors {source} and {destination} are drawn as alpha"));
            Blend::Alpha
        }
    }
}

fn orbit(settings: &Settings, metres: Unit) -> Orbit {
    let degrees = DEGREES.times(settings.y_sign() * settings.flip());
    // A particle is placed opposite its angle.
    let start = degrees.range(settings.varied("angle").map(|angle| angle + 180.0));
    let speed = degrees.nonzero(settings.varied("rotatePerSecond"));
    let angle = channel(Terms { start: Some(start), speed, ..Terms::default() }, Angle(0.0));

    let [first, last] = ["maxRadius", "minRadius"].map(|key| metres.range(settings.varied(key)));
    let radius = if settings.get("minRadius") == UNCHANGED { steady(first, 0.0) } else { ramp(first, last, 0.0) };
    Orbit { radius, angle }
}

fn travel(settings: &Settings, metres: Unit) -> Option<Travel> {
    let heading = DEGREES.times(settings.y_sign()).range(settings.varied("angle"));
    let speed = metres.times(settings.flip()).nonzero(settings.varied("speed"))?;
    Some(Travel { speed: speed.into(), heading: steady(heading, Angle(0.0)), turns: false })
}

fn fields(settings: &Settings, metres: Unit) -> Vec<Field> {
    let metres = metres.times(settings.flip());
    let mut fields = Vec::new();
    let gravity = [settings.get("gravityx"), settings.get("gravityy") * settings.y_sign(), 0.0];
    if gravity != [0.0; 3] {
        fields.push(Field { vector: gravity.map(|axis| metres.one(axis)), ..Field::new(FieldKind::Gravity) });
    }
    if let Some(strength) = metres.nonzero(settings.spread("radialAcceleration", "radialAccelVariance")) {
        fields.push(Field { strength, ..Field::new(FieldKind::Push) });
    }
    let tangential = settings.spread("tangentialAcceleration", "tangentialAccelVariance");
    if let Some(strength) = metres.times(settings.y_sign()).nonzero(tangential) {
        fields.push(Field { strength, ..Field::new(FieldKind::Swirl) });
    }
    fields
}

fn size(settings: &Settings, metres: Unit) -> Channel {
    let half_width = |key| metres.times(0.5).range(settings.varied(key).map(|pixels| pixels.max(0.0)));
    let [first, last] = ["startParticleSize", "finishParticleSize"].map(half_width);
    if settings.get("finishParticleSize") == UNCHANGED { steady(first, 1.0) } else { ramp(first, last, 1.0) }
}

fn color(settings: &Settings) -> Tint {
    let channel = |name: &str| {
        let range = |end| settings.spread(&format!("{end}Color{name}"), &format!("{end}ColorVariance{name}"));
        ramp(PLAIN.range(range("start")), PLAIN.range(range("finish")), 1.0)
    };
    let [red, green, blue, alpha] = ["Red", "Green", "Blue", "Alpha"].map(channel);
    let alpha = if settings.is_pure_light() { Channel::default() } else { alpha };
    tint([red, green, blue, alpha], false)
}

fn animation(settings: &Settings, metres: Unit) -> Animation {
    let clockwise = DEGREES.times(-1.0);
    let [first, last] = ["rotationStart", "rotationEnd"].map(|key| clockwise.range(settings.varied(key)));
    let mut animate = Animation {
        rotation: Axes { z: ramp(first, last, Angle(0.0)), ..Axes::default() },
        size: size(settings, metres),
        color: color(settings),
        ..Animation::default()
    };
    if settings.is_radial() {
        animate.orbit = Some(orbit(settings, metres));
    } else {
        animate.travel = travel(settings, metres);
        animate.fields = fields(settings, metres);
    }
    animate
}

fn shape(settings: &Settings, metres: Unit) -> Shape {
    let reach = |axis| settings.get(&format!("sourcePositionVariance{axis}"));
    let scatter = ["x", "y", "z"].map(reach).map(|pixels| metres.range([-pixels, pixels]));
    if settings.is_radial() || scatter == [Range::default(); 3] { Shape::Point } else { Shape::Scatter(scatter) }
}

/// `None` if nothing is ever born. `life` is the range of seconds that particles can have.
fn emission(settings: &Settings, count: f64, life: [f64; 2]) -> Option<Emit> {
    let duration = settings.emitting_seconds();
    if count == 0.0 || life[1] < 0.001 || duration == Some(0.0) {
        return None;
    }
    // A life that varies past zero is still drawn from its whole range, and those births die at once.
    let drawn = settings.varied("particleLifespan");
    let surviving = (life[1] - life[0]).max(1e-9) / (drawn[1] - drawn[0]).max(1e-9);
    let rate = count / settings.get("particleLifespan").max(FRAME_SECONDS) * surviving;
    Some(Emit {
        rate: rounded(rate.min(RATE_MAX)).into(),
        duration: duration.map_or(0.0, rounded),
        max_live: count as u32,
        ..Emit::default()
    })
}

fn emitter(settings: &Settings, work: &mut Work<'_>) -> Result<Vec<Emitter>, String> {
    let count =
        number(&settings.keys.at("maxParticles").text).ok_or("it holds no particle emitter: it has no maxParticles")?;
    let count = count.clamp(0.0, PARTICLES_MAX).floor();
    let life = settings.varied("particleLifespan").map(|seconds| seconds.clamp(0.0, SECONDS_MAX));
    let Some(emit) = emission(settings, count, life) else { return Ok(Vec::new()) };

    let metres = Unit::scaled(1.0 / work.units.pixels_per_metre);
    let animate = animation(settings, metres);
    work.note_if(settings.get("rotationIsDir") != 0.0, "turning along the first direction is left out");
    let blend = blend(settings, work);
    let draw = Draw {
        texture: picture(&settings.keys, work).name,
        head: if animate.rotation == Axes::default() { Facing::Camera } else { Facing::Roll },
        blend,
        unlit: true,
        order: (blend == Blend::Alpha).then_some(Order::OldestFirst),
        ..Draw::default()
    };
    let shape = shape(settings, metres);
    // The default is to leave particles behind a moving emitter, as here.
    work.note_if(settings.get("positionType") != 0.0, "particles stay behind when the emitter moves");
    work.note_ignored(&settings.keys, |key| settings.is_inert(key));
    Ok(vec![Emitter {
        emit,
        shape,
        birth: Birth { life: PLAIN.range(life).into(), size: 1.0.into(), ..Birth::default() },
        animate: Some(Box::new(animate)),
        draw,
        ..Emitter::default()
    }])
}
