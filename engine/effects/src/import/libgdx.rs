//! The `.p` files of libGDX's 2D particle editor.

use super::files::Picture;
use super::table::{Item, Table, Unit, curve, tint};
use super::xml::{Element, check_size};
use super::{Work, number};

const EMITTERS_MAX: usize = 256;
const POINTS_MAX: f64 = 256.0;

/// Each emitter, with a child for each section and one of that for each line. Image paths have no name.
fn parse(file: &[u8]) -> Result<Vec<Element>, String> {
    let text = crate::text::decode(file).map_err(|line| format!("line {line} is not UTF-8 text"))?;
    let (mut lines, mut emitters) =
        (text.lines().map(str::trim).filter(|line| !line.is_empty()).peekable(), Vec::<Element>::new());
    let named =
        |name: &str, text: &str| Element { name: name.trim().into(), text: text.trim().into(), children: Vec::new() };
    let mut count = 0;
    while let Some(line) = lines.next() {
        count += 1;
        check_size(count * 16, 0)?;
        let title = line.strip_prefix('-').and_then(|rest| rest.strip_suffix('-')).map(str::trim);
        match (emitters.last_mut(), title) {
            (_, None) if lines.peek().is_some_and(|next| next.to_lowercase().starts_with("- delay")) => {
                emitters.push(named("emitter", line))
            }
            (None, _) => {
                return Err("it is no libGDX effect: it does not start with an emitter's name and `- Delay -`".into());
            }
            (Some(emitter), Some(title)) => emitter.children.push(named(title, "")),
            (Some(emitter), None) => {
                let Some(section) = emitter.children.last_mut() else { continue };
                let pair = line.split_once(':').filter(|_| !section.name.starts_with("Image Path"));
                section.children.push(pair.map_or_else(|| named("path", line), |(key, value)| named(key, value)));
            }
        }
    }
    match emitters.iter().find(|emitter| !emitter.at("Options").exists()) {
        _ if emitters.is_empty() => Err("the file is empty".into()),
        _ if emitters.len() > EMITTERS_MAX => Err(format!("it is past the limit of {EMITTERS_MAX} emitters")),
        Some(cut) => Err(format!("the file is cut short, in the emitter {:?}", cut.text)),
        None => Ok(emitters),
    }
}

/// A low range, a high one, and the share of the way between them over time.
struct Scaled {
    low: [f64; 2],
    high: [f64; 2],
    /// The high range counts from the low.
    relative: bool,
    shares: Vec<[f64; 2]>,
}

/// The points of a section's timeline, with every `stride`th of a list from its `first`.
fn timeline(section: &Element, list: &str, stride: usize, first: usize) -> Vec<[f64; 2]> {
    let mut latest = 0.0_f64;
    let point = |at: usize| {
        latest = section.number(&format!("timeline{at}"), 0.0).clamp(latest, 1.0);
        [latest, section.number(&format!("{list}{}", at * stride + first), 1.0).clamp(-1000.0, 1000.0)]
    };
    (0..section.number("timelineCount", 1.0).clamp(1.0, POINTS_MAX) as usize).map(point).collect()
}

impl Scaled {
    /// `None` if it is missing, or turned off.
    fn of(section: &Element) -> Option<Self> {
        let range = |end: &str| ["Min", "Max"].map(|bound| section.number(&format!("{end}{bound}"), 0.0));
        let scaled = || Self {
            low: range("low"),
            high: range("high"),
            relative: section.flag("relative", false),
            shares: timeline(section, "scaling", 1, 0),
        };
        (section.exists() && section.flag("active", true)).then(scaled)
    }

    /// Its least and most at a share.
    fn at(&self, share: f64) -> [f64; 2] {
        [0, 1].map(|end| self.low[end] + share * (self.high[end] - if self.relative { 0.0 } else { self.low[end] }))
    }

    fn is_steady(&self) -> bool {
        self.shares.iter().all(|point| point[1] == self.shares[0][1])
    }

    fn mean(&self) -> [f64; 2] {
        self.at(self.shares.iter().map(|point| point[1]).sum::<f64>() / self.shares.len() as f64)
    }

    /// Over a particle's life.
    fn channel(&self, unit: Unit, neutral: f64) -> Item {
        if self.is_steady() {
            return Table::new().with("start", unit.range(self.mean())).channel(neutral);
        }
        let table = Table::new()
            .with("start", unit.range(self.low))
            .with(if self.relative { "change" } else { "end" }, unit.range(self.high));
        table.unless("ease", curve(&self.shares, Unit::PLAIN), [[0.0; 2], [1.0; 2]]).channel(neutral)
    }

    /// Over the emitter's `seconds`, and again if it repeats. Its spread is that of its greatest point.
    fn value(&self, unit: Unit, seconds: f64, period: Option<f64>) -> Item {
        let middle = |share| self.at(share).iter().sum::<f64>().max(0.0) / 2.0;
        let peak =
            self.shares.iter().map(|point| point[1]).max_by(|&a, &b| middle(a).total_cmp(&middle(b))).unwrap_or(1.0);
        let (range, mut points) = (unit.range(self.at(peak).map(|end| end.clamp(0.0, 1e6))), Vec::new());
        points.extend(self.shares.iter().map(|&[at, share]| [at * seconds, middle(share) / middle(peak).max(1e-9)]));
        if period.is_some_and(|period| period > seconds) && unit == Unit::PLAIN {
            points.extend([[seconds, points[points.len() - 1][1]], [seconds, 0.0]]);
        } else if self.is_steady() {
            return range;
        }
        Table::new().with("value", range).with("over_time", curve(&points, Unit::PLAIN)).maybe("period", period).into()
    }
}

fn shape(emitter: &Element, metres: Unit, work: &mut Work<'_>) -> Table {
    let spawn = emitter.at("Spawn Shape");
    let kind = spawn.at("shape").text.to_lowercase();
    let [width, height] = ["Spawn Width", "Spawn Height"].map(|section| {
        let scaled = Scaled::of(emitter.at(section)).filter(|_| kind != "point");
        if scaled.as_ref().is_some_and(|scaled| !scaled.is_steady()) {
            work.note("the spawn area keeps its mean size");
        }
        scaled.map_or(0.0, |scaled| scaled.mean().iter().sum::<f64>() / 2.0)
    });
    match &*kind {
        _ if width == 0.0 && height == 0.0 => Table::new(),
        "square" => {
            Table::new().with("scatter", [width, height, 0.0].map(|side| metres.range([-side / 2.0, side / 2.0])))
        }
        "line" => {
            Table::new().with("segment", Table::new().with("end", [width, height, 0.0].map(|side| metres.one(side))))
        }
        _ => {
            let edge = match &*spawn.at("side").text {
                "top" => [-179.0, 0.0],
                "bottom" => [0.0, 179.0],
                _ => [0.0, 360.0],
            };
            let ellipse =
                Table::new().with("size", [width, height].map(|side| metres.one(side.abs().min(1000.0 / metres.0))));
            Table::new()
                .with("ellipse", ellipse.maybe("edge", spawn.flag("edges", false).then(|| Unit::DEGREES.range(edge))))
        }
    }
}

fn animation(emitter: &Element, metres: Unit, picture: &Picture, on_edge: bool) -> Table {
    let of = |section: &str| Scaled::of(emitter.at(section));
    let channel = |section: &str, unit: Unit, neutral: f64| of(section).map(|scaled| scaled.channel(unit, neutral));
    let offset =
        |section: &str| of(section).map(|scaled| Table::new().with("start", metres.range(scaled.low)).channel(0.0));
    let mut animate =
        Table::new().with("position", Table::new().maybe("x", offset("X Offset")).maybe("y", offset("Y Offset")));
    let (heading, turns) = (channel("Angle", Unit::DEGREES, 0.0), emitter.flag("Options/aligned", false));
    // With no angle of its own, a particle leaves an ellipse's edge outwards.
    let outwards = on_edge && heading.is_none();
    animate = animate.with(
        "travel",
        Table::new()
            .maybe("speed", channel("Velocity", metres, 0.0))
            .maybe("heading", heading)
            .unless("turns", turns, false),
    );
    if of("Velocity").is_some() {
        animate.set(
            "velocity",
            Table::new().maybe("x", channel("Wind", metres, 0.0)).maybe("y", channel("Gravity", metres, 0.0)),
        );
    }
    let (width, half) = (if emitter.at("X Scale").exists() { "X Scale" } else { "Scale" }, metres.times(0.5));
    animate = match channel("Y Scale", half, 1.0) {
        Some(height) => {
            animate.with("scale", Table::new().maybe("x", channel(width, half, 1.0)).with("y", height).with("z", 0.0))
        }
        None => animate
            .maybe("size", channel(width, half, 1.0))
            .with("scale", Table::new().unless("y", picture.size[1] / picture.size[0], 1.0)),
    };
    let color = |first: usize| match &timeline(emitter.at("Tint"), "colors", 3, first)[..] {
        [[_, steady]] => Table::new().with("start", *steady).channel(1.0),
        points => Table::new().with("curve", curve(points, Unit::PLAIN)).into(),
    };
    let alpha = of("Transparency")
        .map_or(Table::new().into(), |scaled| Scaled { relative: false, ..scaled }.channel(Unit::PLAIN, 1.0));
    let rotation = Table::new().maybe("z", channel("Rotation", Unit::DEGREES, 0.0));
    animate
        .with("rotation", rotation)
        .with("color", tint([color(0), color(1), color(2), alpha], false))
        .unless("aligned", outwards, false)
}

fn convert(emitter: &Element, work: &mut Work<'_>) -> Option<Table> {
    let (of, options, metres) = (
        |section: &str| Scaled::of(emitter.at(section)),
        emitter.at("Options"),
        Unit(1.0 / work.units.pixels_per_metre, false),
    );
    let [delay, duration] = ["Delay", "Duration"]
        .map(|section| of(section).map_or(0.0, |ranged| ((ranged.low[0] + ranged.low[1]) / 2000.0).clamp(0.0, 1800.0)));
    let (seconds, continuous) = (duration.max(1.0 / 60.0), options.flag("continuous", false));
    let (period, emission, life) = (continuous.then_some(seconds + delay), of("Emission")?, of("Life")?);
    let most = emitter.number("Count/max", 4.0).clamp(0.0, 100_000.0).floor();
    let (least, longest) = (
        emitter.number("Count/min", 0.0).clamp(0.0, most).floor(),
        life.shares.iter().map(|point| life.at(point[1])[1]).fold(0.0, f64::max),
    );
    if most == 0.0 || longest < 1.0 {
        return None;
    }
    // The editor tops its count up to the least, which takes about this rate once the first have gone.
    let upkeep = least / (life.mean().iter().sum::<f64>() / 2000.0).max(0.001);
    let is_topped_up = upkeep > emission.mean()[1] && (continuous || seconds > longest / 1000.0);
    let rate = if is_topped_up { (4.0 * upkeep).min(1e6).into() } else { emission.value(Unit::PLAIN, seconds, period) };
    // It always starts with one.
    let emit = Table::new().unless("rate", rate, 0.0).with("initial", least.max(1.0)).unless("delay", delay, 0.0);
    let emit = emit.maybe("duration", (!continuous).then_some(seconds)).unless(
        "max_live",
        if is_topped_up { least } else { most },
        1024.0,
    );

    let paths = &emitter.at("Image Paths").or(emitter.at("Image Path")).children;
    let picture = work.picture(paths.first().map_or("", |path| &path.text));
    let varies = |section: &str| of(section).is_some_and(|ranged| ranged.low[0] != ranged.low[1]);
    let losses = [
        (paths.len() > 1 && options.at("spriteMode").text != "single", "only the first image is drawn"),
        (of("Life Offset").is_some_and(|offset| offset.mean() != [0.0; 2]), "the life offset is left out"),
        (options.flag("premultipliedAlpha", false), "the texture is taken not to be premultiplied"),
        (varies("Delay") || varies("Duration"), "a random delay or duration takes its mean"),
    ];
    losses.into_iter().filter(|loss| loss.0).for_each(|(_, loss)| work.note(loss));
    let shape = shape(emitter, metres, work);
    let animate = animation(
        emitter,
        metres,
        &picture,
        shape.get("ellipse").is_some() && emitter.flag("Spawn Shape/edges", false),
    );
    let (turns, adds) =
        (animate.get("rotation").is_some() || options.flag("aligned", false), options.flag("additive", true));
    let draw = Table::new()
        .with("texture", picture.name)
        .maybe("head", turns.then_some("roll"))
        .maybe("blend", adds.then_some("add"));
    let birth = Table::new().with("life", life.value(Unit(0.001, false), seconds, period)).with("size", 1.0);
    let mut table =
        Table::new().with("name", &*emitter.text).maybe("space", options.flag("attached", false).then_some("anchored"));
    table = table.with("emit", emit).with("shape", shape).with("birth", birth);
    table.insist("animate", animate);
    Some(table.with("draw", draw.with("unlit", true).maybe("order", (!adds).then_some("oldest_first"))))
}

pub(super) fn import(file: &[u8], work: &mut Work<'_>) -> Result<Vec<Table>, String> {
    let mut tables = Vec::new();
    for (at, emitter) in parse(file)?.iter().enumerate() {
        work.node = format!("{at} {:?}", emitter.text);
        let fault = emitter
            .children
            .iter()
            .flat_map(|section| &section.children)
            .find(|line| line.name.starts_with("low") && number(&line.text).is_none());
        if let Some(Element { name, text, .. }) = fault {
            return Err(format!("in the emitter {:?}, {name} is {text:?}, which is no number", emitter.text));
        }
        match convert(emitter, work) {
            Some(table) => tables.push(table.unless("number", at as f64, tables.len() as f64)),
            None => work.note("it never emits, and is left out"),
        }
    }
    Ok(tables)
}
