//! Rain and snow: one small tile of straight tracks, whoever watches. Viewers repeat it around their cameras.
//!
//! # How it works
//! The square that weather fills is 8 tiles across, so the daemon simulates a sixty-fourth of the drops. The heaviest
//! rain has 17,500 births a second in a square of 119 m, of which the stream carries 273, in a tile of 14.9 m.

mod precipitation;
mod tile;

use bytes::Bytes;
use emberline_codec::Source;
use emberline_proto::TickRate;
use emberline_proto::v1::weather::Quality;

use self::precipitation::{RAIN, SNOW};
use self::tile::Tile;
use crate::drawables::context::DrawContext;
use crate::math::derive_seed;
use crate::particles::ExactParticle;
use crate::world::heaviness;

/// A stage's rain and snow.
#[derive(Debug)]
pub(crate) struct Weather {
    rain: Tile,
    snow: Tile,
}

impl Weather {
    pub(crate) fn new(stage_seed: u64) -> Self {
        // Spawns take the stage's seeds from 0 up, so these come from the top.
        Self {
            rain: Tile::new(&RAIN, derive_seed(stage_seed, u64::MAX - 1)),
            snow: Tile::new(&SNOW, derive_seed(stage_seed, u64::MAX - 2)),
        }
    }

    pub(crate) fn tick(&mut self, context: &mut DrawContext<'_>) {
        let weather = context.world.sky.weather;
        let density = match weather.quality() {
            Quality::Unspecified => 1.0,
            Quality::High => 0.66,
            Quality::Medium => 0.33,
            Quality::Low => 0.1,
        };
        self.rain.tick(heaviness(weather.rain), density, context);
        self.snow.tick(heaviness(weather.snow), density, context);
    }

    /// Whether anything is falling, which it does for a while after the weather has cleared.
    pub(crate) fn is_falling(&self) -> bool {
        self.published().next().is_some()
    }

    /// Returns the source of each tile that is falling, with its latest block.
    pub(crate) fn published(&self) -> impl Iterator<Item = (&Source, &Option<Bytes>)> {
        self.rain.published().into_iter().chain(self.snow.published())
    }

    /// Returns every drop and flake, unquantised.
    pub(crate) fn exact(&self, rate: TickRate) -> impl Iterator<Item = ExactParticle> + '_ {
        self.rain.exact(rate).chain(self.snow.exact(rate))
    }
}
