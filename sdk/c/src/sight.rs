//! The events that ask what can be seen along a line.

use std::mem::MaybeUninit;

use emberline_sdk::{Error, Event, Sight, Sightline};

use crate::arguments::non_null;
use crate::client::{EmberlineClient, send};
use crate::result::EmberlineResult;
use crate::target::EmberlineTarget;

/// A question of how much light gets through the smoke between two places.
#[repr(C)]
pub struct EmberlineSight {
    /// A number of the game's own, which the answer repeats.
    pub id: u64,
    /// Where the eye is.
    pub from: EmberlineTarget,
    /// What it looks at.
    pub to: EmberlineTarget,
    /// The layers whose particles count, with bit N for layer N; 0 stands for layer 0 alone.
    pub layers: u64,
}

impl EmberlineSight {
    fn to_event(&self) -> Result<Event, Error> {
        let sight = Sight::new(self.from.to_target()?, self.to.to_target()?);
        Ok(sight.id(self.id).layers(layers_of(self.layers)).into())
    }
}

/// A line to watch in every tick.
#[repr(C)]
pub struct EmberlineSightline {
    /// The line's id. Sightlines have ids of their own.
    pub id: u64,
    /// Where the eye is.
    pub from: EmberlineTarget,
    /// What it looks at.
    pub to: EmberlineTarget,
    /// The layers whose particles count, with bit N for layer N; 0 stands for layer 0 alone.
    pub layers: u64,
    /// The transmittance below which the line is blocked; 0 stands for 0.5.
    pub threshold: f32,
    /// How far above the threshold a blocked line must come to be clear again.
    pub margin: f32,
    /// Whether a `margin` of 0 is meant. Otherwise that stands for 0.05.
    pub has_margin: bool,
}

impl EmberlineSightline {
    fn to_event(&self) -> Result<Event, Error> {
        let mut line = Sightline::new(self.id, self.from.to_target()?, self.to.to_target()?);
        line = line.layers(layers_of(self.layers));
        if self.threshold != 0.0 {
            line = line.threshold(self.threshold);
        }
        if self.has_margin || self.margin != 0.0 {
            line = line.margin(self.margin);
        }
        Ok(line.into())
    }
}

fn layers_of(mask: u64) -> impl Iterator<Item = u32> {
    (0..u64::BITS).filter(move |layer| mask & (1 << layer) != 0)
}

/// Asks how much light gets along a line. The answer is feedback that repeats `number`, and is there after a flush.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_sight(
    client: Option<&EmberlineClient>,
    sight: Option<&EmberlineSight>,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || non_null("sight", sight)?.to_event())
}

/// Watches a line, in place of any that had its id. Feedback says how it stands at first, and whenever that changes.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_sightline(
    client: Option<&EmberlineClient>,
    sightline: Option<&EmberlineSightline>,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || non_null("sightline", sightline)?.to_event())
}

/// Ends the watch on a sightline.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_remove_sightline(
    client: Option<&EmberlineClient>,
    id: u64,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::remove_sightline(id)))
}
