//! Particle Designer's emitter, as Cocos keeps it in a `.plist` file and Starling in a `.pex` file.

use base64::Engine;

use super::files::{Picture, inflate};
use super::table::{Item, Table, Unit, tint};
use super::xml::Element;
use super::{Work, number};

/// OpenGL's blend factors.
const ZERO: i32 = 0;
const ONE: i32 = 1;
const SOURCE_COLOR: i32 = 768;
const ONE_MINUS_SOURCE_COLOR: i32 = 769;
const SOURCE_ALPHA: i32 = 770;
const ONE_MINUS_SOURCE_ALPHA: i32 = 771;
const DESTINATION_COLOR: i32 = 774;

/// Starling's names for what Cocos calls otherwise. The rest differ only in letter case and in being attributes.
const ALIASES: [(&str, &str); 2] = [("textureFileName", "texture/name"), ("textureImageData", "texture/data")];

/// The numbers of one emitter, under Cocos's names.
struct Settings {
    keys: Element,
    /// Starling's Y points down, so its angles go the other way round.
    y_sign: f64,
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
}

pub(super) fn cocos(file: &[u8], work: &mut Work<'_>) -> Result<Vec<Table>, String> {
    if file.starts_with(b"bplist") {
        return Err("it is a binary property list; save it as XML, as `plutil -convert xml1` does".into());
    }
    let root = Element::parse(file)?;
    let entry = |[key, value]: &[Element; 2]| Element {
        name: key.text.clone(),
        text: if value.name == "true" { "1".into() } else { value.text.clone() },
        children: Vec::new(),
    };
    let keys =
        Element { children: root.at("dict").children.as_chunks().0.iter().map(entry).collect(), ..Element::default() };
    emitter(&Settings { keys, y_sign: 1.0 }, work)
}

pub(super) fn starling(file: &[u8], work: &mut Work<'_>) -> Result<Vec<Table>, String> {
    let (root, mut keys) = (Element::parse(file)?, Element::default());
    let mut add =
        |name: String, text: &String| keys.children.push(Element { name, text: text.clone(), children: Vec::new() });
    for (element, attribute) in
        root.children.iter().flat_map(|element| element.children.iter().map(move |attribute| (element, attribute)))
    {
        add(
            format!("{}{}", element.name, if attribute.name == "value" { "" } else { &attribute.name }),
            &attribute.text,
        );
    }
    ALIASES.into_iter().for_each(|(name, path)| add(name.into(), &root.at(path).text));
    emitter(&Settings { keys, y_sign: -1.0 }, work)
}

fn picture(keys: &Element, work: &mut Work<'_>) -> Picture {
    let (name, data) =
        (&keys.at("textureFileName").text, keys.at("textureImageData").text.replace(char::is_whitespace, ""));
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

fn blend(settings: &Settings, work: &mut Work<'_>) -> &'static str {
    match ["blendFuncSource", "blendFuncDestination"].map(|key| settings.get(key) as i32) {
        [ONE | SOURCE_ALPHA, ONE] => "add",
        [ONE | SOURCE_ALPHA, ONE_MINUS_SOURCE_ALPHA] => "alpha",
        [DESTINATION_COLOR, ZERO | ONE_MINUS_SOURCE_ALPHA] | [ZERO, SOURCE_COLOR] => "multiply",
        [DESTINATION_COLOR, SOURCE_COLOR] => "mod2x",
        [ZERO, ONE_MINUS_SOURCE_COLOR] => "subtract",
        [source, destination] => {
            let nearest = if matches!(destination, ONE | ONE_MINUS_SOURCE_COLOR | 772) { "add" } else { "alpha" };
            work.note(format!("the blend factors {source} and {destination} are drawn as {nearest}"));
            nearest
        }
    }
}

fn ramp(start: [f64; 2], end: [f64; 2], unit: Unit, neutral: f64) -> Item {
    Table::new().with("start", unit.range(start)).with("end", unit.range(end)).channel(neutral)
}

fn motion(settings: &Settings, metres: Unit) -> Table {
    // Cocos's flip mirrors an orbit in Y, and reverses all other motion.
    let flip = if settings.y_sign > 0.0 && settings.get("yCoordFlipped") == -1.0 { -1.0 } else { 1.0 };
    if settings.get("emitterType") != 0.0 {
        let angle = Unit::DEGREES.times(settings.y_sign * flip);
        // It is placed opposite its angle.
        let start = angle.range(settings.varied("angle").map(|degrees| degrees + 180.0));
        let turning =
            Table::new().with("start", start).unless("speed", angle.range(settings.varied("rotatePerSecond")), 0.0);
        let [first, last] = ["maxRadius", "minRadius"].map(|key| settings.varied(key));
        let radius =
            if settings.get("minRadius") == -1.0 { metres.range(first) } else { ramp(first, last, metres, 0.0) };
        return Table::new().with("orbit", Table::new().with("radius", radius).with("angle", turning.channel(0.0)));
    }
    let (angle, metres) = (Unit::DEGREES.times(settings.y_sign), metres.times(flip));
    let gravity = [settings.get("gravityx"), settings.get("gravityy") * settings.y_sign, 0.0];
    let mut fields = Vec::from_iter(
        (gravity != [0.0; 3])
            .then(|| Table::new().with("type", "gravity").with("vector", gravity.map(|axis| metres.one(axis)))),
    );
    for (kind, key, sign) in [("push", "radialAccel", 1.0), ("swirl", "tangentialAccel", settings.y_sign)] {
        let strength = settings.spread(&format!("{key}eration"), &format!("{key}Variance"));
        fields.extend(
            (strength != [0.0; 2])
                .then(|| Table::new().with("type", kind).with("strength", metres.times(sign).range(strength))),
        );
    }
    let travel = Table::new().with("speed", metres.range(settings.varied("speed"))).unless(
        "heading",
        angle.range(settings.varied("angle")),
        0.0,
    );
    Table::new().maybe("travel", (settings.varied("speed") != [0.0; 2]).then_some(travel)).with("fields", fields)
}

fn emitter(settings: &Settings, work: &mut Work<'_>) -> Result<Vec<Table>, String> {
    let count =
        number(&settings.keys.at("maxParticles").text).ok_or("it holds no particle emitter: it has no maxParticles")?;
    let (metres, life) = (
        Unit(1.0 / work.units.pixels_per_metre, false),
        settings.varied("particleLifespan").map(|seconds| seconds.clamp(0.0, 3600.0)),
    );
    let (count, duration) = (count.clamp(0.0, 100_000.0).floor(), settings.get("duration"));
    if count == 0.0 || life[1] < 0.001 || duration == 0.0 {
        return Ok(Vec::new());
    }
    // A life that varies past zero is still drawn from its whole range, and those births die at once.
    let whole = settings.varied("particleLifespan");
    let rate = count / settings.get("particleLifespan").max(1.0 / 60.0) * (life[1] - life[0]).max(1e-9)
        / (whole[1] - whole[0]).max(1e-9);
    let emit = Table::new()
        .with("rate", rate.min(1e6))
        .maybe("duration", (duration > 0.0).then_some(duration.min(3600.0)))
        .unless("max_live", count, 1024.0);
    let scatter = ["x", "y", "z"].map(|axis| {
        metres.range([-1.0, 1.0].map(|sign| sign * settings.get(&format!("sourcePositionVariance{axis}"))))
    });
    let is_scattered = settings.get("emitterType") == 0.0 && scatter.iter().any(|range| *range != 0.0.into());

    let [first, last] =
        ["startParticleSize", "finishParticleSize"].map(|key| settings.varied(key).map(|pixels| pixels.max(0.0)));
    let half = metres.times(0.5);
    let size =
        if settings.get("finishParticleSize") == -1.0 { half.range(first) } else { ramp(first, last, half, 1.0) };
    let channel = |name: &str| {
        let [start, finish] = ["start", "finish"]
            .map(|end| settings.spread(&format!("{end}Color{name}"), &format!("{end}ColorVariance{name}")));
        ramp(start, finish, Unit::PLAIN, 1.0)
    };
    let roll = Table::new().with(
        "z",
        ramp(settings.varied("rotationStart"), settings.varied("rotationEnd"), Unit::DEGREES.times(-1.0), 0.0),
    );
    if settings.get("rotationIsDir") != 0.0 {
        work.note("turning along the first direction is left out");
    }
    let head = if roll.is_empty() { "camera" } else { "roll" };
    let animate = motion(settings, metres)
        .with("rotation", roll)
        .with("size", size)
        .with("color", tint(["Red", "Green", "Blue", "Alpha"].map(channel), false));
    let blend = blend(settings, work);
    let draw = Table::new()
        .with("texture", picture(&settings.keys, work).name)
        .unless("head", head, "camera")
        .unless("blend", blend, "alpha");
    let mut emitter = Table::new()
        .with("emit", emit)
        .maybe("shape", is_scattered.then(|| Table::new().with("scatter", scatter)))
        .with("birth", Table::new().unless("life", Unit::PLAIN.range(life), 1.0).with("size", 1.0));
    emitter.insist("animate", animate);
    Ok(vec![
        emitter.with("draw", draw.with("unlit", true).maybe("order", (blend == "alpha").then_some("oldest_first"))),
    ])
}
