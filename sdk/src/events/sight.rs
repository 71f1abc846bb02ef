//! Events that ask what can be seen along a line.

use emberline_proto::v1;
use serde_json::Value;

use super::event::{Event, into_event};
use super::target::Target;
#[cfg(test)]
use crate::json::Shape;
use crate::json::{JsonValue, Keys, Mistake, json_forms};

into_event!(Sight, Sightline);

/// An event that asks how much light gets through the smoke between two places. The answer comes as
/// [feedback](crate::Client::take_feedback), and is there once a flush has returned.
///
/// ```
/// use emberline_sdk::{Sight, Target};
///
/// let across_the_yard = Sight::new([0.0, 1.7, 0.0], [20.0, 1.7, 0.0]);
/// let between_players = Sight::new(Target::on(1, "head"), Target::on(2, "chest")).layers([0, 3]);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Sight(v1::Sight);

impl Sight {
    /// Looks from one point, or part of an owner, to another.
    pub fn new(from: impl Into<Target>, to: impl Into<Target>) -> Self {
        Self(v1::Sight { from: Some(from.into().0), to: Some(to.into().0), ..v1::Sight::default() })
    }

    /// Gives the question a number of the game's own, which the answer repeats.
    pub fn id(self, id: u64) -> Self {
        Self(v1::Sight { id, ..self.0 })
    }

    /// Sets the layers whose particles count. The default is layer 0 alone.
    pub fn layers(self, layers: impl IntoIterator<Item = u32>) -> Self {
        Self(v1::Sight { layers: layers.into_iter().collect(), ..self.0 })
    }
}

/// An event that keeps a line under watch. The game hears how it stands at first, and then whenever that changes.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Sightline(v1::Sightline);

impl Sightline {
    /// Watches a line, in place of any that had the id. Sightlines have ids of their own.
    pub fn new(id: u64, from: impl Into<Target>, to: impl Into<Target>) -> Self {
        Self(v1::Sightline { id, from: Some(from.into().0), to: Some(to.into().0), ..v1::Sightline::default() })
    }

    /// Sets the layers whose particles count. The default is layer 0 alone.
    pub fn layers(self, layers: impl IntoIterator<Item = u32>) -> Self {
        Self(v1::Sightline { layers: layers.into_iter().collect(), ..self.0 })
    }

    /// Sets the transmittance below which the line is blocked. The default is 0.5.
    pub fn threshold(self, threshold: f32) -> Self {
        Self(v1::Sightline { threshold: Some(threshold), ..self.0 })
    }

    /// Sets how far above the threshold a blocked line must come to be clear again. The default is 0.05.
    pub fn margin(self, margin: f32) -> Self {
        Self(v1::Sightline { margin: Some(margin), ..self.0 })
    }
}

impl Event {
    /// Ends the watch on a [`Sightline`].
    pub fn remove_sightline(id: u64) -> Self {
        Self(v1::RemoveSightline { id }.into())
    }
}

json_forms! {
    // `number` has no key, since only the SDK sets it.
    Sight { optional: id; custom: bind_ends_of_sight; optional: layers; }
    Sightline { required: id; custom: bind_ends_of_sightline; optional: layers, threshold, margin; }
    RemoveSightline { required: id; }
}

/// One end of a line: a point as a list, or else any target.
struct End<'a>(&'a mut v1::Target);

impl JsonValue for End<'_> {
    fn read(&mut self, json: Value) -> Result<(), Mistake> {
        if json.is_array() { self.0.position.read(json) } else { self.0.read(json) }
    }

    fn write(&self) -> Value {
        if self.0.socket.is_some() { self.0.write() } else { self.0.position.unwrap_or_default().write() }
    }

    #[cfg(test)]
    fn shape() -> Shape {
        v1::Position::shape().or(v1::Target::shape())
    }
}

fn bind_ends_of_sight(event: &mut v1::Sight, keys: &mut Keys) {
    keys.required("from", &mut End(event.from.get_or_insert_default()));
    keys.required("to", &mut End(event.to.get_or_insert_default()));
}

fn bind_ends_of_sightline(event: &mut v1::Sightline, keys: &mut Keys) {
    keys.required("from", &mut End(event.from.get_or_insert_default()));
    keys.required("to", &mut End(event.to.get_or_insert_default()));
}
