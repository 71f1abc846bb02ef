//! The events that start, move, change and end instances.

use std::mem::MaybeUninit;

use emberline_sdk::{Error, Event, Spawn};

use crate::arguments::{EmberlineText, non_null, read_list};
use crate::client::{EmberlineClient, send};
use crate::result::EmberlineResult;
use crate::structs::{EmberlinePose, EmberlineSpawn};
use crate::target::{EmberlineTarget, read_targets};

/// The first value of one of an effect's parameters.
#[repr(C)]
pub struct EmberlineParameter {
    /// The parameter's name.
    pub name: EmberlineText,
    /// The value of a parameter that is a number.
    pub value: f32,
    /// Whether the parameter is a colour.
    pub is_color: bool,
    /// The red, green and blue of a parameter that is a colour, from 0 to 1.
    pub color: [f32; 3],
}

/// What a spawn may have beyond `EmberlineSpawn`.
#[repr(C)]
pub struct EmberlineSpawnOptions {
    /// The red, green, blue and alpha that recolour the instance, from 0 to 1.
    pub tint: [f32; 4],
    /// Whether a `tint` of all zeros is meant. Otherwise that stands for none.
    pub has_tint: bool,
    /// What the effect's texts say, in up to 256 characters, or null for what its file gives.
    pub text: EmberlineText,
    /// The seed of the instance's random numbers.
    pub seed: u64,
    /// Whether a `seed` of 0 is meant. Otherwise that stands for the next of the effect's variants.
    pub has_seed: bool,
    /// The key that a viewer's host has played this effect under, or 0 for none.
    pub key: u64,
    /// The first values of the effect's parameters.
    pub parameters: *const EmberlineParameter,
    /// The length of `parameters`.
    pub parameter_count: u32,
    /// What the instance's beams link, in order.
    pub targets: *const EmberlineTarget,
    /// The length of `targets`.
    pub target_count: u32,
}

impl EmberlineSpawnOptions {
    fn add_to(&self, mut spawn: Spawn) -> Result<Spawn, Error> {
        spawn = spawn.key(self.key);
        if self.has_tint || self.tint != [0.0; 4] {
            spawn = spawn.tint(self.tint);
        }
        if !self.text.0.is_null() {
            spawn = spawn.text(self.text.read("text")?);
        }
        if self.has_seed || self.seed != 0 {
            spawn = spawn.seed(self.seed);
        }
        for parameter in read_list("parameters", &self.parameters, self.parameter_count)? {
            let name = parameter.name.read("a parameter's name")?;
            spawn = if parameter.is_color {
                spawn.color_parameter(name, parameter.color)
            } else {
                spawn.parameter(name, parameter.value)
            };
        }
        let targets = read_targets(self.targets, self.target_count)?;
        Ok(targets.into_iter().fold(spawn, Spawn::target))
    }
}

/// Starts an instance. As in each call that sends, `number` gets the event's number unless it is null.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_spawn(
    client: Option<&EmberlineClient>,
    spawn: Option<&EmberlineSpawn>,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || {
        let spawn = non_null("spawn", spawn)?.to_spawn()?;
        Ok(spawn.into())
    })
}

/// Starts an instance that has a tint, a text, a seed, a key, parameters or targets.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_spawn_with_options(
    client: Option<&EmberlineClient>,
    spawn: Option<&EmberlineSpawn>,
    options: Option<&EmberlineSpawnOptions>,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || {
        let spawn = non_null("spawn", spawn)?.to_spawn()?;
        Ok(non_null("options", options)?.add_to(spawn)?.into())
    })
}

/// Moves an instance. A teleport leaves no trail.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_move(
    client: Option<&EmberlineClient>,
    id: u64,
    pose: Option<&EmberlinePose>,
    teleport: bool,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || {
        let mut movement = non_null("pose", pose)?.to_move(id);
        if teleport {
            movement = movement.teleport();
        }
        Ok(movement.into())
    })
}

/// Changes a parameter of a playing instance.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_set_parameter(
    client: Option<&EmberlineClient>,
    id: u64,
    name: EmberlineText,
    value: f32,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::set_parameter(id, name.read("name")?, value)))
}

/// Ends an instance's births. Its particles finish.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_stop(
    client: Option<&EmberlineClient>,
    id: u64,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::stop(id)))
}

/// Removes an instance and its particles at once.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_kill(
    client: Option<&EmberlineClient>,
    id: u64,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::kill(id)))
}

/// Changes a colour parameter of a playing instance. Each channel is from 0 to 1.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_set_color_parameter(
    client: Option<&EmberlineClient>,
    id: u64,
    name: EmberlineText,
    red: f32,
    green: f32,
    blue: f32,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::set_color_parameter(id, name.read("name")?, [red, green, blue])))
}

/// Recolours a playing instance as it is drawn. Each channel is from 0 to 1, and white changes nothing.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_set_tint(
    client: Option<&EmberlineClient>,
    id: u64,
    red: f32,
    green: f32,
    blue: f32,
    alpha: f32,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::set_tint(id, [red, green, blue, alpha])))
}

/// Changes what a playing instance's texts say, in up to 256 characters.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_set_text(
    client: Option<&EmberlineClient>,
    id: u64,
    text: EmberlineText,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::set_text(id, text.read("text")?)))
}
