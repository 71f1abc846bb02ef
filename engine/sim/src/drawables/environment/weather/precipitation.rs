//! The numbers that tell rain from snow, and the straight path of one drop or flake.

use std::f32::consts::TAU;

use bytes::Bytes;
use emberline_codec::{SUBTICKS, Segment, quantity};
use emberline_proto::TickRate;
use emberline_proto::v1::{self, material, precipitation::Kind};
use glam::Vec3;

use crate::drawables::paint::{built_in_texture, plain_look};
use crate::math::{Random, sin_cos};
use crate::particles::TOLERANCE_DEFAULT;

/// The square that weather fills is this many tiles across.
const TILES_ACROSS: f32 = 8.0;
/// How many tiles that square holds.
pub(super) const TILE_COUNT: f32 = TILES_ACROSS * TILES_ACROSS;
const STEP_METRES: f32 = TOLERANCE_DEFAULT;
/// The mean heading of the drift, in radians anticlockwise from +X, which is towards +Z.
const DRIFT_HEADING: f32 = -1.57;

/// A speed in metres a second, which is `least + heaviness·(usual + varied·random)`.
#[derive(Debug)]
struct Speed {
    least: f32,
    usual: f32,
    varied: f32,
}

impl Speed {
    fn at(&self, heaviness: f32, random: f32) -> f32 {
        self.least + heaviness * (self.usual + self.varied * random)
    }
}

/// One kind of weather.
#[derive(Debug)]
pub(super) struct Precipitation {
    /// The name of its look.
    pub(super) name: &'static str,
    kind: Kind,
    /// The births in the whole square, at its heaviest.
    pub(super) births_per_second: f32,
    /// The most drops that the whole square holds.
    pub(super) live_max: f32,
    /// Half the side of the square, in metres.
    half_width: f32,
    /// How far above the eye a drop starts, in metres.
    lift: f32,
    fall: Speed,
    drift: Speed,
    /// The range of the drift's headings at the lightest, in radians.
    spread: f32,
    /// What the heaviest weather adds to that range.
    spread_by_heaviness: f32,
}

pub(super) const RAIN: Precipitation = Precipitation {
    name: "rain",
    kind: Kind::Unspecified,
    births_per_second: 17_500.0,
    live_max: 49_152.0,
    half_width: 59.436,
    lift: 34.29,
    fall: Speed { least: 25.603, usual: 3.658, varied: 1.829 },
    drift: Speed { least: 0.009, usual: 8.678, varied: 0.914 },
    spread: 0.0524,
    spread_by_heaviness: 0.2094,
};

pub(super) const SNOW: Precipitation = Precipitation {
    name: "snow",
    kind: Kind::Snow,
    births_per_second: 7_000.0,
    live_max: 131_072.0,
    half_width: 41.148,
    lift: 27.432,
    fall: Speed { least: 1.829, usual: 3.2, varied: 0.914 },
    drift: Speed { least: 0.014, usual: 5.473, varied: 0.457 },
    spread: TAU,
    spread_by_heaviness: -5.934,
};

pub(super) fn subticks_per_second(rate: TickRate) -> f32 {
    (rate.per_second() * SUBTICKS) as f32
}

impl Precipitation {
    fn tile_metres(&self) -> f32 {
        2.0 * self.half_width / TILES_ACROSS
    }

    /// Returns the life of a drop, which falls from `lift` above the eye to as far below.
    pub(super) fn life_subticks(&self, fall_speed: f32, rate: TickRate) -> u32 {
        (2.0 * self.lift / fall_speed * subticks_per_second(rate)) as u32
    }

    pub(super) fn look(&self, rate: TickRate) -> v1::Look {
        // The margin keeps rounding from taking any drop's life under the least.
        let fastest = self.fall.least + self.fall.usual + self.fall.varied + 0.01;
        let life_min = self.life_subticks(fastest, rate);
        let life_max = self.life_subticks(self.fall.least, rate);
        let position_formula = |axis: u32| v1::Formula {
            quantities: vec![quantity::POSITION.start as u32 + axis],
            terms: vec![v1::Term { track: Some(axis), ..v1::Term::default() }],
            clamped: false,
        };
        let is_snow = self.kind == Kind::Snow;
        let material = v1::Material {
            blend: if is_snow { material::Blend::Alpha } else { material::Blend::Mod2x }.into(),
            fog: if is_snow { material::Fog::Off } else { material::Fog::Rain }.into(),
            unlit: true,
            fixed_rung: true,
            ..Default::default()
        };
        v1::Look {
            track_steps: vec![STEP_METRES; 3],
            formulas: (0..3).map(position_formula).collect(),
            age_max: life_max as f32 / subticks_per_second(rate),
            life_min,
            life_bits: (life_max - life_min).ilog2() + 1,
            precipitation: Some(v1::Precipitation {
                kind: self.kind.into(),
                tile: self.tile_metres(),
                half_width: self.half_width,
                lift: self.lift,
                mark_texture: if is_snow { Bytes::new() } else { built_in_texture("patter") },
            }),
            ..plain_look("weather", if is_snow { "flake" } else { "rain" }, material)
        }
    }

    /// Draws the path of a new drop.
    pub(super) fn random_path(&self, heaviness: f32, random: &mut Random) -> DropPath {
        let start = Vec3::new(random.unit(), 0.0, random.unit()) * self.tile_metres();
        let fall = self.fall.at(heaviness, random.unit());
        let drift = self.drift.at(heaviness, random.signed());
        let spread = self.spread + heaviness * self.spread_by_heaviness;
        let (sin, cos) = sin_cos(DRIFT_HEADING + spread * random.signed() / 2.0);
        DropPath { start, velocity: Vec3::new(drift * cos, -fall, -drift * sin) }
    }
}

/// The straight line that one drop or flake falls along, within its tile.
#[derive(Clone, Copy, Debug)]
pub(super) struct DropPath {
    start: Vec3,
    pub(super) velocity: Vec3,
}

impl DropPath {
    pub(super) fn position(&self, age_subticks: u32, rate: TickRate) -> Vec3 {
        self.start + self.velocity * (age_subticks as f32 / subticks_per_second(rate))
    }

    /// Returns the segment of each axis, from an age through `span_ticks` more.
    pub(super) fn segments(&self, age_subticks: u32, span_ticks: u32, rate: TickRate) -> [Segment; 3] {
        let steps_at = |age| (self.position(age, rate) / STEP_METRES).round().as_ivec3();
        let from = steps_at(age_subticks);
        let to = steps_at(age_subticks + span_ticks * SUBTICKS);
        [0, 1, 2].map(|axis| Segment { start: from[axis], delta: to[axis] - from[axis], bow: 0, skew: 0 })
    }
}
