//! Effekseer's kinds of number, as channels.

use super::super::number;
use super::super::table::{Item, Table, Unit, curve, tint};
use super::super::xml::Element;
use super::Project;

/// Its times are in frames.
pub(super) const FRAME: Unit = Unit(1.0 / 60.0, false);
const BYTE: Unit = Unit(1.0 / 255.0, false);
/// Its hue has 42 steps to a sixth of a turn.
const HUE: Unit = Unit(1.0 / 252.0, false);
const SAMPLES_MAX: f64 = 4096.0;
const KEYS_MAX: usize = 1024;

/// A random value, or a bare number.
pub(super) fn range(value: &Element, default: f64) -> [f64; 2] {
    let [a, b] =
        number(&value.text).map_or_else(|| ["Min", "Max"].map(|bound| value.number(bound, default)), |bare| [bare; 2]);
    [a.min(b), a.max(b)].map(|end| end.clamp(-1e6, 1e6))
}

pub(super) fn countable(value: &Element, default: f64) -> f64 {
    if value.flag("Infinite", false) {
        f64::INFINITY
    } else {
        number(&value.text).unwrap_or(value.number("Value", default))
    }
}

/// One component of a vector or, with no `axis`, a scalar.
#[derive(Clone, Copy)]
pub(super) struct Quantity {
    pub(super) axis: &'static str,
    pub(super) unit: Unit,
    /// Effekseer's, in its units.
    pub(super) default: f64,
    /// The channel's, in ours.
    pub(super) neutral: f64,
}

pub(super) fn slopes(easing: &Element) -> Option<[f64; 2]> {
    let speeds = ["StartSpeed", "EndSpeed"].map(|key| easing.number(key, 0.0).clamp(-44.0, 44.0));
    (speeds != [0.0; 2]).then(|| speeds.map(|degrees| (libm::tan((45.0 + degrees).to_radians()) * 1e4).round() / 1e4))
}

/// The curves that are named by a number: tens for the family, and units for in, out or both.
fn named_ease(kind: i32) -> Vec<[f64; 2]> {
    let bounce = |t: f64| {
        let (centre, floor) = [(1.0, 0.0, 0.0), (2.0, 1.5, 0.75), (2.5, 2.25, 0.9375)]
            .into_iter()
            .find(|arc| t * 2.75 < arc.0)
            .map_or((2.625, 0.984_375), |arc| (arc.1, arc.2));
        (t * 2.75 - centre) * (t * 2.75 - centre) + floor
    };
    let rising = |t: f64| match kind / 10 {
        5 => (2.8 * t - 1.8) * t * t,
        6 => 1.0 - bounce(1.0 - t),
        family => libm::pow(t, f64::from(family.clamp(1, 4) + 1)),
    };
    let eased = |t: f64| match kind % 10 {
        0 => rising(t),
        1 => 1.0 - rising(1.0 - t),
        _ if t < 0.5 => rising(2.0 * t) / 2.0,
        _ => 1.0 - rising(2.0 - 2.0 * t) / 2.0,
    };
    (0..=50).map(|step| f64::from(step) / 50.0).map(|t| [t, eased(t)]).collect()
}

impl Quantity {
    pub(super) fn new(axis: &'static str, unit: Unit, default: f64) -> Self {
        Self { axis, unit, default, neutral: default }
    }

    fn of(self, value: &Element, default: f64) -> [f64; 2] {
        range(if self.axis.is_empty() { value } else { value.at(self.axis) }, default)
    }

    fn starting(self, value: &Element) -> Table {
        Table::new().with("start", self.unit.range(self.of(value, self.default)))
    }

    /// Fixed or random.
    pub(super) fn steady(self, value: &Element) -> Item {
        self.starting(value).channel(self.neutral)
    }

    /// A start under the name `start`, a velocity and an acceleration.
    pub(super) fn accelerated(self, value: &Element, start: &str) -> Item {
        let rate = |key: &str, per_second: f64| self.unit.times(per_second).range(self.of(value.at(key), 0.0));
        self.starting(value.at(start))
            .unless("speed", rate("Velocity", 60.0), 0.0)
            .unless("acceleration", rate("Acceleration", 3600.0), 0.0)
            .channel(self.neutral)
    }

    /// Its channel's groups of draws start at `groups`.
    pub(super) fn eased(self, value: &Element, groups: f64) -> Item {
        let point = |key: &str| self.unit.range(self.of(value.at(key), self.default));
        let own = |key: &str| format!("{key}{}", self.axis);
        let table = self
            .starting(value.at("Start"))
            .with("end", point("End"))
            .maybe("middle", value.flag("IsMiddleEnabled", false).then(|| point("Middle")));
        let table = match if value.flag("IsIndividualTypeEnabled", false) {
            value.choice(&own("Type"), 0)
        } else {
            value.choice("Type", 0)
        } {
            ..=0 => table.maybe("slopes", slopes(value)),
            1..=9 => table,
            named => table.with("ease", curve(&named_ease(named), Unit::PLAIN)),
        };
        let group =
            value.number(&own("RandomGroup"), "XYZ".find(self.axis).unwrap_or(0) as f64).clamp(0.0, 9.0).floor();
        table.maybe("group", value.flag("IsRandomGroupEnabled", false).then_some(groups + group)).channel(self.neutral)
    }

    /// `value` holds `Keys`.
    pub(super) fn keyed(self, value: &Element, project: &Project<'_>) -> Item {
        // The editor's upgrade of old curves passes over those of colours.
        let (keys, is_old) = (value.at("Keys"), project.tool < 1.5 && !matches!(self.axis, "R" | "G" | "B" | "A"));
        let (channel, over_age) =
            (keys.at(if self.axis.is_empty() { "S" } else { self.axis }), is_old || keys.choice("Timeline", 1) == 0);
        let mut points = sampled(channel, channel.number("Sampling", if is_old { 5.0 } else { 10.0 }).max(1.0));
        // Offsets are in the runtime's own units, and so in radians.
        let offset = ["OffsetMin", "OffsetMax"]
            .map(|key| channel.number(key, 0.0) * if self.unit.1 { 1.0_f64.to_degrees() } else { 1.0 });
        if points.iter().all(|point| point[1] == points[0][1]) {
            let steady = points.first().map_or(self.default, |point| point[1]);
            return Table::new()
                .with("start", self.unit.range(offset.map(|offset| steady + offset)))
                .channel(self.neutral);
        }
        points
            .iter_mut()
            .for_each(|point| point[0] = (point[0] / if over_age { 60.0 } else { 100.0 }).clamp(-3600.0, 3600.0));
        let beyond = |key: &str| ["repeat", "reverse"].get((channel.choice(key, 0) as usize).wrapping_sub(1)).copied();
        let table = Table::new()
            .with("start", self.unit.range(offset))
            .with("curve", curve(&points, self.unit))
            .maybe("over", over_age.then_some("age"));
        table.maybe("before", beyond("StartType")).maybe("after", beyond("EndType")).channel(self.neutral)
    }
}

/// The value at a frame between two keys.
fn between(left: &Element, right: &Element, frame: f64) -> f64 {
    let point = |key: &Element, [x, y]: [&str; 2]| {
        [key.number(x, key.number("Frame", 0.0)), key.number(y, key.number("Value", 0.0))]
    };
    let [a, d] = [left, right].map(|key| point(key, ["Frame", "Value"]));
    if left.choice("InterpolationType", 0) == 1 {
        return a[1] + (d[1] - a[1]) * (frame - a[0]) / (d[0] - a[0]);
    }
    let (b, c) = (point(left, ["RightX", "RightY"]), point(right, ["LeftX", "LeftY"]));
    let shrink = ((d[0] - a[0]) / ((b[0] - a[0]).abs() + (d[0] - c[0]).abs())).min(1.0);
    let along = |axis: usize, t: f64| {
        let (b, c, s) = (a[axis] + (b[axis] - a[axis]) * shrink, d[axis] + (c[axis] - d[axis]) * shrink, 1.0 - t);
        s * s * (s * a[axis] + 3.0 * t * b) + t * t * (3.0 * s * c + t * d[axis])
    };
    let t = (1..32).fold(0.0, |t, halving| {
        Some(t + 0.5_f64.powi(halving)).filter(|&further| along(0, further) <= frame).unwrap_or(t)
    });
    along(1, t)
}

/// The points that the runtime plays: one at each step from the first key, and then the last key as if a whole step on.
fn sampled(channel: &Element, step: f64) -> Vec<[f64; 2]> {
    let mut keys: Vec<_> = channel
        .children
        .iter()
        .filter(|key| key.name.starts_with("Key"))
        .take(KEYS_MAX)
        .map(|key| (key.number("Frame", 0.0).clamp(-1e6, 1e6), key))
        .collect();
    keys.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some((&(first, _), &(last, end))) = keys.first().zip(keys.last()) else { return Vec::new() };
    let (step, end) = (step.max((last - first) / SAMPLES_MAX), end.number("Value", 0.0));
    let frames = (0..).map(|nth| first + f64::from(nth) * step).take_while(|&frame| frame < last);
    let value = |frame: f64| {
        let next = keys.partition_point(|key| key.0 <= frame);
        between(keys[next - 1].1, keys[next].1, frame)
    };
    let mut points: Vec<_> = frames.map(|frame| [frame, value(frame)]).collect();
    points.extend(
        points
            .last()
            .filter(|point| last - point[0] < step)
            .map(|&[frame, value]| [last, value + (end - value) * (last - frame) / step]),
    );
    points.push([last, end]);
    points.iter().map(|&[frame, value]| [frame, if value.is_finite() { value.clamp(-1e6, 1e6) } else { 0.0 }]).collect()
}

/// Where a colour's mode and its alternatives are, in either spelling.
pub(super) struct Paint<'a> {
    /// The element that holds `mode/Type` and `mode/Fixed`, or `mode` and `mode_Fixed`.
    pub(super) holder: &'a Element,
    pub(super) name: &'a str,
    /// Of a fixed or random colour that gives none.
    pub(super) alpha: f64,
}

pub(super) fn fixed_color(value: &Element, alpha: f64) -> Table {
    tint(quantities(false, alpha).map(|quantity| quantity.steady(value)), false)
}

fn quantities(hsv: bool, alpha: f64) -> [Quantity; 4] {
    [("R", if hsv { HUE } else { BYTE }, 255.0), ("G", BYTE, 255.0), ("B", BYTE, 255.0), ("A", BYTE, alpha)]
        .map(|(axis, unit, default)| Quantity { axis, unit, default, neutral: 1.0 })
}

impl Paint<'_> {
    pub(super) fn tint(&self, project: &Project<'_>) -> Table {
        let nested = self.holder.at(self.name);
        let of = |kind: &str| nested.at(kind).or(self.holder.at(&format!("{}_{kind}", self.name)));
        match nested.choice("Type", self.holder.choice(self.name, 0)) {
            1 => {
                let hsv = of("Random").choice("ColorSpace", 0) == 1;
                tint(quantities(hsv, self.alpha).map(|quantity| quantity.steady(of("Random"))), hsv)
            }
            2 => {
                let hsv = of("Easing").choice("Start/ColorSpace", 0) == 1;
                tint(quantities(hsv, 255.0).map(|quantity| quantity.eased(of("Easing"), 0.0)), hsv)
            }
            3 => {
                tint(quantities(false, 255.0).map(|quantity| quantity.keyed(of("FCurve").at("FCurve"), project)), false)
            }
            4 => {
                let channel = |(list, key): (&str, &str)| {
                    let marker = |marker: &Element| {
                        [
                            marker.number("Position", 0.0).clamp(0.0, 1.0),
                            marker.number(key, 1.0) * marker.number("Intensity", 1.0),
                        ]
                    };
                    let mut points: Vec<_> =
                        of("Gradient").at(list).children.iter().take(KEYS_MAX).map(marker).collect();
                    points.sort_by(|a, b| a[0].total_cmp(&b[0]));
                    Table::new().with("curve", curve(&points, Unit::PLAIN)).into()
                };
                tint(
                    [
                        ("ColorMarkers", "ColorR"),
                        ("ColorMarkers", "ColorG"),
                        ("ColorMarkers", "ColorB"),
                        ("AlphaMarkers", "Alpha"),
                    ]
                    .map(channel),
                    false,
                )
            }
            _ => fixed_color(of("Fixed"), self.alpha),
        }
    }
}
