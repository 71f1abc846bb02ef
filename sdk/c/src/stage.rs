//! The events that prepare a level, mark its moments and clear it away.

use std::mem::MaybeUninit;

use emberline_sdk::{Error, Event, Preload};

use crate::arguments::{EmberlineText, non_null, read_list};
use crate::client::{EmberlineClient, send};
use crate::result::EmberlineResult;

/// Effects whose variants and assets viewers are to fetch before they are spawned.
#[repr(C)]
pub struct EmberlinePreload {
    /// The names of up to 1,024 effects of the daemon's library.
    pub effects: *const EmberlineText,
    /// The length of `effects`.
    pub effect_count: u32,
    /// The scale that the effects will be spawned at; 0 stands for 1.
    pub scale: f32,
    /// The layer whose views fetch them. Every view sees layer 0.
    pub layer: u32,
}

impl EmberlinePreload {
    fn to_event(&self) -> Result<Event, Error> {
        let effects = read_list("effects", &self.effects, self.effect_count)?;
        let names = effects.iter().map(|effect| effect.read("an effect's name")).collect::<Result<Vec<_>, _>>()?;
        let mut preload = Preload::new(names);
        if self.scale != 0.0 {
            preload = preload.scale(self.scale);
        }
        if self.layer != 0 {
            preload = preload.layer(self.layer);
        }
        Ok(preload.into())
    }
}

/// Has viewers fetch some effects. It replaces the sender's earlier list of the same layer and scale.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_preload(
    client: Option<&EmberlineClient>,
    preload: Option<&EmberlinePreload>,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || non_null("preload", preload)?.to_event())
}

/// Names this moment in the stage's recording, with 1 to 128 bytes.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_marker(
    client: Option<&EmberlineClient>,
    label: EmberlineText,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::marker(label.read("label")?)))
}

/// Stops every instance and sightline of this sender's name and, with `features`, removes its parts of the world and
/// its preloads.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_clear(
    client: Option<&EmberlineClient>,
    features: bool,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::clear(features)))
}
