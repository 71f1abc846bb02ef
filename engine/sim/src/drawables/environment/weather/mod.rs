//! Rain and snow: one small tile of straight tracks, whoever watches. Viewers repeat it around their cameras.

use std::f32::consts::TAU;

use bytes::Bytes;
use emberline_codec::{
    Audience, Birth, BitWriter, BlockHead, HORIZON_MAX, SUBTICKS, Sample, Segment, Source, Span, quantity,
};
use emberline_effects::Library;
use emberline_proto::TickRate;
use emberline_proto::v1::{self, material, precipitation::Kind, weather::Quality};
use glam::{DVec3, Vec3, Vec4};

use super::{DrawContext, plain_look};
use crate::ExactParticle;
use crate::math::{Random, derive_seed, sin_cos};
use crate::particles::TOLERANCE_DEFAULT;
use crate::world::heaviness;

/// The square that weather fills is this many tiles across.
const TILES: f32 = 8.0;
const STEP_METRES: f32 = TOLERANCE_DEFAULT;
const AUDIENCE: Audience = Audience { always_in_view: true, ..Audience::PUBLIC };

/// A speed is `least + heaviness·(usual + varied·random)`.
type Speed = [f32; 3];

#[derive(Debug)]
struct Rule {
    kind: Kind,
    /// For the whole square, at their most.
    births_per_second: f32,
    live_max: f32,
    half_width: f32,
    lift: f32,
    fall: Speed,
    drift: Speed,
    /// The spread of headings in a calm, and what heaviness adds.
    spread: [f32; 2],
}

const RAIN: Rule = Rule {
    kind: Kind::Unspecified,
    births_per_second: 17_500.0,
    live_max: 49_152.0,
    half_width: 59.436,
    lift: 34.29,
    fall: [25.603, 3.658, 1.829],
    drift: [0.009, 8.678, 0.914],
    spread: [0.0524, 0.2094],
};

const SNOW: Rule = Rule {
    kind: Kind::Snow,
    births_per_second: 7_000.0,
    live_max: 131_072.0,
    half_width: 41.148,
    lift: 27.432,
    fall: [1.829, 3.2, 0.914],
    drift: [0.014, 5.473, 0.457],
    spread: [TAU, -5.934],
};

impl Rule {
    fn tile(&self) -> f32 {
        2.0 * self.half_width / TILES
    }

    /// A drop lives to fall from `lift` above the eye to as far below.
    fn life(&self, fall_speed: f32, rate: TickRate) -> u32 {
        (2.0 * self.lift / fall_speed * (rate.per_second() * SUBTICKS) as f32) as u32
    }

    fn look(&self, rate: TickRate) -> v1::Look {
        let (texture, blend, fog, mark_texture) = match self.kind {
            Kind::Snow => ("flake", material::Blend::Alpha, material::Fog::Off, Bytes::new()),
            Kind::Unspecified => {
                let patter = Library::default().texture("patter").expect("the texture is built in");
                ("rain", material::Blend::Mod2x, material::Fog::Rain, patter.hash.to_bytes())
            }
        };
        let material =
            v1::Material { blend: blend.into(), fog: fog.into(), unlit: true, fixed_rung: true, ..Default::default() };
        let [life_min, life_max] =
            [self.fall.iter().sum::<f32>() + 0.01, self.fall[0]].map(|speed| self.life(speed, rate));
        let kind = self.kind.into();
        let tile = self.tile();
        let half_width = self.half_width;
        let lift = self.lift;
        let position = |axis: u32| v1::Formula {
            quantities: vec![quantity::POSITION.start as u32 + axis],
            terms: vec![v1::Term { track: Some(axis), ..v1::Term::default() }],
            clamped: false,
        };
        v1::Look {
            track_steps: vec![STEP_METRES; 3],
            formulas: (0..3).map(position).collect(),
            age_max: life_max as f32 / (rate.per_second() * SUBTICKS) as f32,
            life_min,
            life_bits: (life_max - life_min).ilog2() + 1,
            precipitation: Some(v1::Precipitation { kind, tile, half_width, lift, mark_texture }),
            ..plain_look("weather", texture, material)
        }
    }

    fn drop(&self, heaviness: f32, random: &mut Random) -> Drop {
        let speed = |[least, usual, varied]: Speed, random: f32| least + heaviness * (usual + varied * random);
        let start = Vec3::new(random.unit(), 0.0, random.unit()) * self.tile();
        let fall = speed(self.fall, random.unit());
        let drift = speed(self.drift, random.signed());
        let (sin, cos) = sin_cos(-1.57 + (self.spread[0] + heaviness * self.spread[1]) * random.signed() / 2.0);
        Drop { start, velocity: Vec3::new(drift * cos, -fall, -drift * sin) }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Drop {
    start: Vec3,
    velocity: Vec3,
}

impl Drop {
    fn at(&self, subticks: u32, rate: TickRate) -> Vec3 {
        self.start + self.velocity * (subticks as f32 / (rate.per_second() * SUBTICKS) as f32)
    }

    /// The segments from this age through `span` ticks.
    fn segments(&self, subticks: u32, span: u32, rate: TickRate) -> impl Fn(usize) -> Segment + use<> {
        let [from, to] =
            [subticks, subticks + span * SUBTICKS].map(|age| (self.at(age, rate) / STEP_METRES).round().as_ivec3());
        move |axis| Segment { start: from[axis], delta: to[axis] - from[axis], bow: 0, skew: 0 }
    }
}

/// One kind of weather.
#[derive(Debug)]
struct Tile {
    rule: &'static Rule,
    seed: u64,
    /// Counts all its births, and holds the part of the next that it has earned.
    born: u64,
    earned: f64,
    source: Option<Source>,
    block: Option<Bytes>,
    /// By slot.
    drops: Vec<Drop>,
}

impl Tile {
    fn tick(
        &mut self,
        heaviness: f32,
        quality: f32,
        (due, bits): (&mut Vec<u32>, &mut BitWriter),
        context: &mut DrawContext<'_>,
    ) {
        let rule = self.rule;
        let rate = context.rate;
        due.clear();
        self.source.iter_mut().for_each(|source| source.advance(due));
        self.block = None;
        if heaviness == 0.0 && self.source.as_ref().is_none_or(|source| source.live() == 0) {
            self.source = None;
            self.earned = 0.0;
            return;
        }
        let source = self.source.get_or_insert_with(|| {
            let look = context.look(if rule.kind == Kind::Snow { "snow" } else { "rain" }, || rule.look(rate));
            Source::new(context.header(look, DVec3::ZERO, AUDIENCE, None), context.tick)
        });
        let per_tick = f64::from(rule.births_per_second * quality * heaviness / (TILES * TILES)) * rate.tick_seconds();
        let earned_before = self.earned;
        let wanted = (self.earned + per_tick) as usize;
        self.earned += per_tick - wanted as f64;
        let births = wanted.min((rule.live_max / (TILES * TILES)) as usize - source.live());
        context.counters.births += births as u64;
        context.counters.births_over_cap += (wanted - births) as u64;
        if births + due.len() == 0 {
            return;
        }
        bits.clear();
        let mut block = source
            .write_block(bits, BlockHead { pose: None, teleport: false, horizon: HORIZON_MAX, cuts: &[], births });
        for slot in due.iter().map(|&slot| slot as usize) {
            let particle = *block.source().particle(slot);
            let age = particle.age(particle.segment_end());
            let span = particle.ticks_left(particle.segment_end()).min(HORIZON_MAX);
            block.renew(slot, Span::Ticks(span), self.drops[slot].segments(age, span, rate));
        }
        for nth in 0..births {
            let drop = rule.drop(heaviness, &mut Random::new(derive_seed(self.seed, self.born)));
            self.born += 1;
            let ticks_ago = 1.0 - (nth as f64 + 1.0 - earned_before) / per_tick;
            let phase = ((ticks_ago * f64::from(SUBTICKS)) as u32).min(SUBTICKS - 1);
            let life = rule.life(-drop.velocity.y, rate);
            let span = ((life - phase - 1) / SUBTICKS).min(HORIZON_MAX);
            let slot = block.birth(
                Birth { phase, life, attributes: &[] },
                Span::Ticks(span),
                drop.segments(phase, span, rate),
            );
            self.drops.resize(self.drops.len().max(slot + 1), drop);
            self.drops[slot] = drop;
        }
        block.finish();
        context.canvas.block_bytes += bits.bytes().len() as u64;
        self.block = Some(Bytes::copy_from_slice(bits.bytes()));
    }
}

#[derive(Debug)]
pub(crate) struct Weather {
    tiles: [Tile; 2],
    due: Vec<u32>,
    bits: BitWriter,
}

impl Weather {
    pub(crate) fn new(stage_seed: u64) -> Self {
        // Spawns take the stage's seeds from 0 up.
        let tile = |(rule, nth): (&'static Rule, u64)| {
            let seed = derive_seed(stage_seed, u64::MAX - 1 - nth);
            Tile { rule, seed, born: 0, earned: 0.0, source: None, block: None, drops: Vec::new() }
        };
        Self { tiles: [(&RAIN, 0), (&SNOW, 1)].map(tile), due: Vec::new(), bits: BitWriter::default() }
    }

    pub(crate) fn tick(&mut self, context: &mut DrawContext<'_>) {
        let weather = context.world.sky.weather;
        let quality = match weather.quality() {
            Quality::Unspecified => 1.0,
            Quality::High => 0.66,
            Quality::Medium => 0.33,
            Quality::Low => 0.1,
        };
        for (tile, grade) in self.tiles.iter_mut().zip([weather.rain, weather.snow]) {
            tile.tick(heaviness(grade), quality, (&mut self.due, &mut self.bits), context);
        }
    }

    /// Each tile that is falling, and its block.
    pub(crate) fn sources(&self) -> impl Iterator<Item = (&Source, &Option<Bytes>)> {
        self.tiles.iter().filter_map(|tile| Some((tile.source.as_ref()?, &tile.block)))
    }

    /// Every drop and flake, unquantised.
    pub(crate) fn exact(&self, rate: TickRate) -> impl Iterator<Item = ExactParticle> + '_ {
        let tiles = self.tiles.iter().filter_map(|tile| Some((tile.source.as_ref()?, &tile.drops)));
        tiles.flat_map(move |(source, drops)| {
            source.live_slots().map(move |slot| {
                let particle = source.particle(slot);
                let drop = drops[slot];
                let age = particle.age(source.tick().0 as u32);
                let position = drop.at(age, rate);
                let seconds = age as f32 / (rate.per_second() * SUBTICKS) as f32;
                let sample = Sample {
                    index: particle.index,
                    age: seconds,
                    position,
                    tail: Vec3::ZERO,
                    rotation: Vec3::ZERO,
                    scale: Vec3::ONE,
                    color: Vec4::ONE,
                    head_cell: 0,
                    tail_cell: 0,
                };
                ExactParticle {
                    contour: None,
                    source: source.header().id,
                    position: position.as_dvec3(),
                    velocity: drop.velocity,
                    tail: Vec3::ZERO,
                    sample,
                    tolerance: TOLERANCE_DEFAULT,
                }
            })
        })
    }
}
