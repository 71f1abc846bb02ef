//! The files of libGDX's 2D particle editor.

mod outwards;
mod scaled;
mod sections;

use self::scaled::{Scaled, middle, timeline};
pub(super) use self::sections::starts_effect;
use super::channels::{following, steady, tint};
use super::element::Element;
use super::files::Picture;
use super::unit::{DEGREES, PLAIN, Unit, rounded};
use super::{Work, emitter_name, emitter_number};
use crate::format::{
    Angle, Animation, Axes, Birth, Blend, Channel, Draw, Emit, Emitter, Facing, Order, Range, Scalar, Shape, Space,
    Tint, Travel, Turns,
};

const MILLISECONDS: Unit = Unit::scaled(0.001);
const PARTICLES_MAX: f64 = 100_000.0;
const RATE_MAX: f64 = 1e6;
/// Of a delay and of a duration, so that together they are within the format's hour.
const SECONDS_MAX: f64 = 1800.0;
const FRAME_SECONDS: f64 = 1.0 / 60.0;
const METRES_MAX: f64 = 1000.0;

pub(super) fn import(file: &[u8], work: &mut Work<'_>) -> Result<Vec<Emitter>, String> {
    let mut emitters = Vec::new();
    for (index, original) in sections::parse(file)?.iter().enumerate() {
        work.node = format!("{index} {:?}", emitter_name(&original.text));
        match convert(original, work) {
            Some(emitter) => emitters.push(Emitter { number: emitter_number(index, emitters.len()), ..emitter }),
            None => work.note("it never emits, and is left out"),
        }
    }
    Ok(emitters)
}

/// An emitter waits for its delay, and then runs for its duration. A continuous one does both again and again.
struct Schedule {
    delay: f64,
    duration: f64,
    is_continuous: bool,
}

impl Schedule {
    fn of(emitter: &Element) -> Self {
        let mean_seconds = |title| {
            let milliseconds = Scaled::of(emitter, title).map_or(0.0, |scaled| middle(scaled.low));
            (milliseconds / 1000.0).clamp(0.0, SECONDS_MAX)
        };
        Self {
            delay: mean_seconds("Delay"),
            duration: mean_seconds("Duration").max(FRAME_SECONDS),
            is_continuous: emitter.flag("Options/continuous", false),
        }
    }

    fn period(&self) -> Option<f64> {
        self.is_continuous.then_some(self.duration + self.delay)
    }
}

/// `None` if nothing is ever born.
fn emission(emitter: &Element, schedule: &Schedule, life: &Scaled) -> Option<Emit> {
    let emission = Scaled::of(emitter, "Emission")?;
    let most = emitter.number("Count/max", 4.0).clamp(0.0, PARTICLES_MAX).floor();
    let least = emitter.number("Count/min", 0.0).clamp(0.0, most).floor();
    let longest_seconds = life.shares.iter().map(|&[_, share]| life.at(share)[1] / 1000.0).fold(0.0, f64::max);
    if most == 0.0 || longest_seconds < 0.001 {
        return None;
    }
    let mut emit = Emit {
        // It always starts with one.
        initial: least.max(1.0) as u32,
        delay: rounded(schedule.delay),
        duration: if schedule.is_continuous { 0.0 } else { rounded(schedule.duration) },
        max_live: most as u32,
        ..Emit::default()
    };
    // libGDX tops its count up to the least, which takes about this rate once the first have gone.
    let upkeep = least / (middle(life.mean()) / 1000.0).max(0.001);
    let outlasts_the_first = schedule.is_continuous || schedule.duration > longest_seconds;
    if upkeep > emission.mean()[1] && outlasts_the_first {
        // Births come well before they are needed, and the cap lets in only those that fill a gap.
        emit.rate = rounded((4.0 * upkeep).min(RATE_MAX)).into();
        emit.max_live = least as u32;
    } else {
        let pauses = schedule.is_continuous && schedule.delay > 0.0;
        emit.rate = emission.value(PLAIN, schedule.duration, schedule.period(), pauses);
    }
    Some(emit)
}

fn birth(emitter: &Element, schedule: &Schedule, life: &Scaled) -> Birth {
    let life = life.value(MILLISECONDS, schedule.duration, schedule.period(), false);
    // libGDX draws one life at the start of each run, unless it is told to draw one for each particle.
    let is_shared = !emitter.flag("Life/independent", false) && !life.range.is_fixed();
    let run_seconds = schedule.period().map_or(f32::INFINITY, rounded);
    Birth { life, shared_life: is_shared.then_some(run_seconds), size: 1.0.into(), ..Birth::default() }
}

fn shape(emitter: &Element, metres: Unit, work: &mut Work<'_>) -> Shape {
    let spawn = emitter.at("Spawn Shape");
    let kind = spawn.at("shape").text.to_lowercase();
    if kind == "point" {
        return Shape::Point;
    }
    let [width, height] = ["Spawn Width", "Spawn Height"].map(|title| {
        let Some(side) = Scaled::of(emitter, title) else { return 0.0 };
        work.note_if(!side.is_steady(), "the spawn area keeps its mean size");
        middle(side.mean())
    });
    match &*kind {
        _ if width == 0.0 && height == 0.0 => Shape::Point,
        "square" => Shape::Scatter([width, height, 0.0].map(|side| metres.range([-side / 2.0, side / 2.0]))),
        "line" => Shape::Segment {
            start: [Range::default(); 3],
            end: [width, height, 0.0].map(|side| Range::fixed(metres.one(side))),
            places: 0,
            order: Turns::Random,
            noise: Range::default(),
        },
        // libGDX takes a flat ellipse for a point.
        _ if width == 0.0 || height == 0.0 => Shape::Point,
        _ => {
            // The editor's names are for a Y that points down.
            let edge = match &*spawn.at("side").text {
                "top" => [-179.0, 0.0],
                "bottom" => [0.0, 179.0],
                _ => [0.0, 360.0],
            };
            Shape::Ellipse {
                size: [width, height].map(|side| rounded((side.abs() * metres.factor).min(METRES_MAX))),
                edge: spawn.flag("edges", false).then(|| DEGREES.range(edge)),
            }
        }
    }
}

/// A section over a particle's life. One that is turned off leaves the channel at `neutral`.
fn channel<T: Scalar>(emitter: &Element, title: &str, unit: Unit<T>, neutral: T) -> Channel<T> {
    Scaled::of(emitter, title).map(|scaled| scaled.channel(unit, neutral)).unwrap_or_default()
}

fn color(emitter: &Element) -> Tint {
    let component = |first: usize| match &timeline(emitter.at("Tint"), "colors", 3, first)[..] {
        [[_, only]] => steady(Range::fixed(rounded(*only)), 1.0),
        points => following(points, PLAIN),
    };
    // libGDX never counts transparency from its low value.
    let transparency = Scaled::of(emitter, "Transparency").map(|scaled| Scaled { relative: false, ..scaled });
    let alpha = transparency.map(|scaled| scaled.channel(PLAIN, 1.0)).unwrap_or_default();
    tint([component(0), component(1), component(2), alpha], false)
}

fn animation(emitter: &Element, metres: Unit, picture: &Picture) -> Animation {
    let mut animate = Animation { color: color(emitter), ..Animation::default() };
    let offset = |title| Scaled::of(emitter, title).map(|scaled| steady(metres.range(scaled.low), 0.0));
    animate.position.x = offset("X Offset").unwrap_or_default();
    animate.position.y = offset("Y Offset").unwrap_or_default();
    animate.rotation.z = channel(emitter, "Rotation", DEGREES, Angle(0.0));

    let travel = Travel {
        speed: channel(emitter, "Velocity", metres, 0.0),
        heading: channel(emitter, "Angle", DEGREES, Angle(0.0)),
        turns: emitter.flag("Options/aligned", false),
    };
    animate.travel = Some(travel).filter(|travel| *travel != Travel::default());
    // Without a velocity, libGDX does not move a particle at all.
    if Scaled::of(emitter, "Velocity").is_some() {
        animate.velocity.x = channel(emitter, "Wind", metres, 0.0);
        animate.velocity.y = channel(emitter, "Gravity", metres, 0.0);
    }

    let half = metres.times(0.5);
    let width_title = if emitter.at("X Scale").exists() { "X Scale" } else { "Scale" };
    let width = channel(emitter, width_title, half, 1.0);
    if let Some(height) = Scaled::of(emitter, "Y Scale") {
        animate.scale = Axes { x: width, y: height.channel(half, 1.0), z: Range::fixed(0.0).into() };
    } else {
        animate.size = width;
        animate.scale.y = steady(Range::fixed(rounded(picture.size[1] / picture.size[0])), 1.0);
    }
    animate
}

fn note_losses(emitter: &Element, images: usize, work: &mut Work<'_>) {
    let options = emitter.at("Options");
    work.note_if(images > 1 && options.at("spriteMode").text != "single", "only the first image is drawn");
    let life_offset = Scaled::of(emitter, "Life Offset");
    work.note_if(life_offset.is_some_and(|offset| offset.mean() != [0.0; 2]), "the life offset is left out");
    work.note_if(options.flag("premultipliedAlpha", false), "the texture is taken not to be premultiplied");
    work.note_if(options.flag("behind", false), "the hint to draw it behind the scene is left out");
    let is_random = |title| Scaled::of(emitter, title).is_some_and(|scaled| scaled.low[0] != scaled.low[1]);
    work.note_if(is_random("Delay") || is_random("Duration"), "a random delay or duration takes its mean");
}

/// Whether libGDX makes no use of a section or a line either, given the rest of the emitter.
fn is_inert(emitter: &Element, path: &str) -> bool {
    let (title, key) = path.split_once('/').unwrap_or((path, ""));
    // Each of these is read whenever it matters.
    let is_unneeded = matches!(title, "Spawn Width" | "Spawn Height" | "Wind" | "Gravity") && key.is_empty();
    let is_unneeded_key = matches!(key, "scalingCount" | "colorsCount" | "edges" | "side" | "spriteMode");
    let is_off = !key.is_empty() && !emitter.at(title).flag("active", true);
    is_unneeded || is_unneeded_key || is_off || path == "Life Offset/independent"
}

/// `None` if nothing is ever born.
fn convert(emitter: &Element, work: &mut Work<'_>) -> Option<Emitter> {
    let schedule = Schedule::of(emitter);
    let life = Scaled::of(emitter, "Life")?;
    let emit = emission(emitter, &schedule, &life)?;
    let birth = birth(emitter, &schedule, &life);

    let images = emitter.at("Image Paths").or(emitter.at("Image Path"));
    images.pass_over();
    let images = &images.children;
    let picture = work.picture(images.first().map_or("", |path| &path.text));
    note_losses(emitter, images.len(), work);
    let metres = Unit::scaled(1.0 / work.units.pixels_per_metre);
    let shape = shape(emitter, metres, work);
    let animate = animation(emitter, metres, &picture);

    let options = emitter.at("Options");
    let turns = animate.rotation != Axes::default() || options.flag("aligned", false);
    let is_additive = options.flag("additive", true);
    let draw = Draw {
        texture: picture.name,
        head: if turns { Facing::Roll } else { Facing::Camera },
        blend: if is_additive { Blend::Add } else { Blend::Alpha },
        unlit: true,
        order: (!is_additive).then_some(Order::OldestFirst),
        ..Draw::default()
    };
    let mut converted = Emitter {
        name: emitter_name(&emitter.text),
        space: if options.flag("attached", false) { Space::Anchored } else { Space::World },
        emit,
        shape,
        birth,
        animate: Some(Box::new(animate)),
        draw,
        ..Emitter::default()
    };
    if outwards::applies(emitter, &converted.shape) {
        outwards::send(emitter, &mut converted, metres, work);
    }
    work.note_ignored(emitter, |path| is_inert(emitter, path));
    Some(converted)
}
