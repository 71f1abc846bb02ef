//! The one tile of rain, or of snow, that a stage simulates and encodes.

use bytes::Bytes;
use emberline_codec::{Audience, Birth, BitWriter, BlockHead, HORIZON_MAX, SUBTICKS, Sample, Source, Span};
use emberline_proto::TickRate;
use glam::{DVec3, Vec3, Vec4};

use super::precipitation::{DropPath, Precipitation, TILE_COUNT, subticks_per_second};
use crate::drawables::context::DrawContext;
use crate::math::{Random, derive_seed};
use crate::particles::{ExactParticle, TOLERANCE_DEFAULT};

const AUDIENCE: Audience = Audience { always_in_view: true, ..Audience::PUBLIC };

/// The drops of one kind of weather.
#[derive(Debug)]
pub(super) struct Tile {
    precipitation: &'static Precipitation,
    seed: u64,
    /// How many drops have ever been born, which numbers their seeds.
    birth_count: u64,
    /// The part of the next birth that has been earned.
    earned_fraction: f64,
    /// The tile's source, while anything is falling.
    source: Option<Source>,
    /// This tick's block; `None` if nothing has changed.
    block: Option<Bytes>,
    /// The path of the drop in each slot of the source.
    paths: Vec<DropPath>,
    /// The slots whose segments run out in this tick.
    due_slots: Vec<u32>,
    bits: BitWriter,
}

/// The births of one tick, which are spread evenly through it.
struct Births {
    count: usize,
    heaviness: f32,
    per_tick: f64,
    /// The part of the first that earlier ticks had earned.
    earned_before: f64,
}

impl Births {
    /// Returns the age of one of the births at the tick's end, in subticks.
    fn phase(&self, nth: usize) -> u32 {
        let ticks_ago = 1.0 - (nth as f64 + 1.0 - self.earned_before) / self.per_tick;
        ((ticks_ago * f64::from(SUBTICKS)) as u32).min(SUBTICKS - 1)
    }
}

impl Tile {
    pub(super) fn new(precipitation: &'static Precipitation, seed: u64) -> Self {
        Self {
            precipitation,
            seed,
            birth_count: 0,
            earned_fraction: 0.0,
            source: None,
            block: None,
            paths: Vec::new(),
            due_slots: Vec::new(),
            bits: BitWriter::default(),
        }
    }

    /// Runs one tick. `density` is the share of the births that the weather's quality keeps.
    pub(super) fn tick(&mut self, heaviness: f32, density: f32, context: &mut DrawContext<'_>) {
        self.block = None;
        self.due_slots.clear();
        if let Some(source) = &mut self.source {
            source.advance(&mut self.due_slots);
        }
        let live = self.source.as_ref().map_or(0, Source::live);
        if heaviness == 0.0 && live == 0 {
            self.source = None;
            self.earned_fraction = 0.0;
            return;
        }
        let precipitation = self.precipitation;
        let rate = context.rate;
        if self.source.is_none() {
            let look = context.looks.built_in(precipitation.name, || precipitation.look(rate));
            self.source = Some(Source::new(context.new_header(look, DVec3::ZERO, AUDIENCE), context.tick));
        }

        let per_second = precipitation.births_per_second * density * heaviness / TILE_COUNT;
        let per_tick = f64::from(per_second) * rate.tick_seconds();
        let earned_before = self.earned_fraction;
        let wanted = (earned_before + per_tick) as usize;
        self.earned_fraction += per_tick - wanted as f64;
        let room = (precipitation.live_max / TILE_COUNT) as usize - live;
        let births = Births { count: wanted.min(room), heaviness, per_tick, earned_before };
        context.counters.births += births.count as u64;
        context.counters.births_over_cap += (wanted - births.count) as u64;

        if births.count > 0 || !self.due_slots.is_empty() {
            self.write_block(&births, rate);
            context.rows.block_bytes += self.bits.bytes().len() as u64;
        }
    }

    /// Renews the segments that have run out, and adds the births.
    fn write_block(&mut self, births: &Births, rate: TickRate) {
        let Some(source) = &mut self.source else { return };
        self.bits.clear();
        let head = BlockHead { pose: None, teleport: false, horizon: HORIZON_MAX, cuts: &[], births: births.count };
        let mut block = source.write_block(&mut self.bits, head);
        for &slot in &self.due_slots {
            let slot = slot as usize;
            let particle = *block.source().particle(slot);
            let age = particle.age(particle.segment_end());
            let span = particle.ticks_left(particle.segment_end()).min(HORIZON_MAX);
            let segments = self.paths[slot].segments(age, span, rate);
            block.renew(slot, Span::Ticks(span), |axis| segments[axis]);
        }
        for nth in 0..births.count {
            let random = &mut Random::new(derive_seed(self.seed, self.birth_count));
            self.birth_count += 1;
            let path = self.precipitation.random_path(births.heaviness, random);
            let phase = births.phase(nth);
            let life = self.precipitation.life_subticks(-path.velocity.y, rate);
            let span = ((life - phase - 1) / SUBTICKS).min(HORIZON_MAX);
            let segments = path.segments(phase, span, rate);
            let slot = block.birth(Birth { phase, life, attributes: &[] }, Span::Ticks(span), |axis| segments[axis]);
            if slot >= self.paths.len() {
                self.paths.resize(slot + 1, path);
            }
            self.paths[slot] = path;
        }
        block.finish();
        self.block = Some(Bytes::copy_from_slice(self.bits.bytes()));
    }

    /// Returns the source and its latest block, while anything is falling.
    pub(super) fn published(&self) -> Option<(&Source, &Option<Bytes>)> {
        Some((self.source.as_ref()?, &self.block))
    }

    /// Returns every drop, unquantised.
    pub(super) fn exact(&self, rate: TickRate) -> impl Iterator<Item = ExactParticle> + '_ {
        self.source
            .iter()
            .flat_map(move |source| source.live_slots().map(move |slot| self.exact_drop(source, slot, rate)))
    }

    fn exact_drop(&self, source: &Source, slot: usize, rate: TickRate) -> ExactParticle {
        let particle = source.particle(slot);
        let path = self.paths[slot];
        let age_subticks = particle.age(source.tick().0 as u32);
        let position = path.position(age_subticks, rate);
        let sample = Sample {
            index: particle.index,
            age: age_subticks as f32 / subticks_per_second(rate),
            position,
            tail: Vec3::ZERO,
            rotation: Vec3::ZERO,
            scale: Vec3::ONE,
            color: Vec4::ONE,
            head_cell: 0,
            tail_cell: 0,
        };
        ExactParticle {
            source: source.header().id,
            position: position.as_dvec3(),
            velocity: path.velocity,
            tail: Vec3::ZERO,
            sample,
            neighbouring_cells: None,
            contour: None,
            tolerance: TOLERANCE_DEFAULT,
        }
    }
}
