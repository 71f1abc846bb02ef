//! Decodes a stage's own plays, for whoever needs their particles with no stream between.

use emberline_proto::{Tick, limits};

use super::listed::Listed;
use super::playout::{Playout, Showing};
use crate::source::Source;

/// Makes sources of particles of some plays, just as a replica does.
#[derive(Debug, Default)]
pub struct PlayDecoder {
    playout: Playout,
}

impl PlayDecoder {
    /// Takes `plays`, which are in order of id, to `tick`. One that the last call had too goes on from there.
    pub fn decode<'a>(&mut self, plays: impl Iterator<Item = &'a Source>, tick: Tick) {
        let showing = |source: &'a Source| {
            let age = source.play()?.age(tick);
            Some(Showing { source, age_at_tick: age as f64, age })
        };
        let showings: Vec<_> = plays.filter_map(showing).collect();
        // A stage's own variants are sound, and its budget is far below this one.
        self.playout.follow(&showings, limits::VIEW_STATE_BYTES_MAX);
    }

    /// The sources that the plays stand for, in order of id.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.playout.listed().map(Listed::source)
    }
}
