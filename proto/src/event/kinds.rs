//! Every kind of event, with its name and its facts. A new kind goes in the list and in the two matches here.

use std::time::Duration;

use super::facts::Persistence::{self, Changes, DaemonOnly, Describes, Ends, Momentary, NotRestored, Replaces};
use super::facts::Subject::{Feature, Instance, Preloads, Sightline, Stage};
use super::facts::{Attachment, Facts};
use crate::v1::event::Kind;
use crate::v1::{self, Event};

/// Calls the macro `$apply` with every kind of event: the type of its message, and its name in JSON lines and logs.
#[macro_export]
macro_rules! with_event_kinds {
    ($apply:ident) => {
        $apply! {
            Spawn "spawn",
            Move "move",
            SetParameter "set_parameter",
            SetTint "set_tint",
            SetText "set_text",
            Stop "stop",
            Kill "kill",
            Preload "preload",
            Owner "owner",
            Attach "attach",
            Detach "detach",
            Play "play",
            Trigger "trigger",
            Aim "aim",
            Footfall "footfall",
            Batch "batch",
            Model "model",
            Animate "animate",
            SkyObject "sky_object",
            Wind "wind",
            Ground "ground",
            Terrain "terrain",
            Water "water",
            Collider "collider",
            Interior "interior",
            Remove "remove",
            SetLight "light",
            Fog "fog",
            Weather "weather",
            TimeOfDay "time_of_day",
            Sound "sound",
            Sight "sight",
            Sightline "sightline",
            RemoveSightline "remove_sightline",
            Rules "rules",
            Marker "marker",
            Record "record",
            Clear "clear",
            CloseStage "close_stage",
            Watchers "watchers",
            Budget "budget",
        }
    };
}

/// A piece of an instance's or a stage's state that an event sets as a whole. There is room for 64.
#[derive(Clone, Copy)]
enum Property {
    // Of an instance.
    Position,
    Rotation,
    Velocity,
    Owner,
    Targets,
    Batch,
    Model,
    Clip,
    Bounds,
    Reach,
    Important,
    Hidden,
    Ready,
    Hosted,
    Tint,
    Text,
    // Of the stage.
    Wind,
    Ground,
    Light,
    Fog,
    Weather,
    TimeOfDay,
    Recording,
    SleepOutOfView,
    SkyScripts,
}

impl Kind {
    /// What this event is about, what it leaves behind, and which layer and owner it names.
    pub fn facts(&self) -> Facts<'_> {
        match self {
            Self::Spawn(event) => spawn_facts(event),
            Self::Move(event) => move_facts(event),
            Self::SetParameter(event) => set_parameter_facts(event),
            Self::SetTint(event) => Facts::new(Instance(event.id), Changes).sets(Property::Tint),
            Self::SetText(event) => Facts::new(Instance(event.id), Changes).sets(Property::Text),
            Self::Stop(event) => Facts::new(Instance(event.id), Ends),
            Self::Kill(event) => Facts::new(Instance(event.id), Ends),
            Self::Preload(event) => preload_facts(event),
            Self::Owner(event) => owner_facts(event),
            Self::Attach(event) => attachment_facts(event.id, event.to.as_ref()),
            Self::Detach(event) => attachment_facts(event.id, None),
            Self::Play(event) => Facts::new(Instance(event.id), Momentary),
            Self::Trigger(event) => Facts::new(Instance(event.id), Momentary),
            Self::Aim(event) => Facts::new(Instance(event.id), Changes).sets(Property::Targets),
            Self::Footfall(event) => Facts::new(Instance(event.id), Momentary),
            Self::Batch(event) => batch_facts(event),
            Self::Model(event) => model_facts(event),
            Self::Animate(event) => Facts::new(Instance(event.id), Changes).sets(Property::Clip),
            Self::SkyObject(event) => Facts::new(Instance(event.id), Replaces),
            Self::Wind(_) => Facts::new(Stage, Describes).sets(Property::Wind),
            Self::Ground(_) => Facts::new(Stage, Describes).sets(Property::Ground),
            Self::Terrain(event) => Facts::new(Feature(event.id), Replaces),
            Self::Water(event) => Facts::new(Feature(event.id), Replaces),
            Self::Collider(event) => Facts::new(Feature(event.id), Replaces),
            Self::Interior(event) => Facts::new(Feature(event.id), Replaces),
            Self::Remove(event) => Facts::new(Feature(event.id), Ends),
            Self::SetLight(_) => Facts::new(Stage, Describes).sets(Property::Light),
            Self::Fog(_) => Facts::new(Stage, Describes).sets(Property::Fog),
            Self::Weather(_) => Facts::new(Stage, Describes).sets(Property::Weather),
            Self::TimeOfDay(_) => Facts::new(Stage, Describes).sets(Property::TimeOfDay),
            Self::Sound(event) => Facts::new(Stage, Momentary).in_layer(event.layer),
            Self::Sight(event) => {
                Facts { asked_layers: &event.layers, lets_moves_pass: false, ..Facts::new(Stage, Momentary) }
            }
            Self::Sightline(event) => {
                Facts { asked_layers: &event.layers, ..Facts::new(Sightline(event.id), Replaces) }
            }
            Self::RemoveSightline(event) => Facts::new(Sightline(event.id), Ends),
            Self::Rules(event) => rules_facts(event),
            Self::Marker(_) => Facts::new(Stage, NotRestored),
            Self::Record(_) => Facts::new(Stage, Describes).sets(Property::Recording),
            Self::Clear(event) => Facts::new(Stage, Persistence::ClearsSender { features: event.features }),
            Self::CloseStage(_) => Facts::new(Stage, NotRestored),
            Self::Watchers(_) => Facts::new(Stage, DaemonOnly),
            Self::Budget(_) => Facts::new(Stage, DaemonOnly),
        }
    }

    /// Changes an event that was first sent `age` ago, so that sending it again gives the state of the present.
    pub fn prepare_to_restore(&mut self, age: Duration) {
        match self {
            // The instance is not travelling from where it was spawned, so it must leave no trail from there.
            Self::Move(event) => event.teleport = true,
            Self::TimeOfDay(event) => run_clock(event, age),
            Self::Spawn(_)
            | Self::SetParameter(_)
            | Self::SetTint(_)
            | Self::SetText(_)
            | Self::Stop(_)
            | Self::Kill(_)
            | Self::Preload(_)
            | Self::Owner(_)
            | Self::Attach(_)
            | Self::Detach(_)
            | Self::Play(_)
            | Self::Trigger(_)
            | Self::Aim(_)
            | Self::Footfall(_)
            | Self::Batch(_)
            | Self::Model(_)
            | Self::Animate(_)
            | Self::SkyObject(_)
            | Self::Wind(_)
            | Self::Ground(_)
            | Self::Terrain(_)
            | Self::Water(_)
            | Self::Collider(_)
            | Self::Interior(_)
            | Self::Remove(_)
            | Self::SetLight(_)
            | Self::Fog(_)
            | Self::Weather(_)
            | Self::Sound(_)
            | Self::Sight(_)
            | Self::Sightline(_)
            | Self::RemoveSightline(_)
            | Self::Rules(_)
            | Self::Marker(_)
            | Self::Record(_)
            | Self::Clear(_)
            | Self::CloseStage(_)
            | Self::Watchers(_)
            | Self::Budget(_) => {}
        }
    }

    /// The layers that this event names. The sender's token must cover each.
    pub fn layers(&self) -> impl Iterator<Item = u32> {
        let facts = self.facts();
        facts.layer.into_iter().chain(facts.asked_layers.iter().copied())
    }
}

fn spawn_facts(event: &v1::Spawn) -> Facts<'_> {
    // Only an instance with an id can be asked about later, and so only that can be restored.
    let persistence = if event.id == 0 { Momentary } else { Replaces };
    Facts::new(Instance(event.id), persistence).in_layer(event.layer).attaches_to(event.attach.as_ref())
}

fn preload_facts(event: &v1::Preload) -> Facts<'_> {
    let list = Preloads { layer: event.layer.unwrap_or(0), scale_bits: event.scale.unwrap_or(1.0).to_bits() };
    Facts::new(list, if event.effects.is_empty() { Ends } else { Replaces }).in_layer(event.layer)
}

/// A move always sets the velocity, since one that gives none brings its instance to rest.
fn move_facts(event: &v1::Move) -> Facts<'_> {
    Facts::new(Instance(event.id), Changes)
        .sets_if_given(Property::Position, event.position)
        .sets_if_given(Property::Rotation, event.rotation)
        .sets(Property::Velocity)
}

fn set_parameter_facts(event: &v1::SetParameter) -> Facts<'_> {
    Facts { parameter: Some(&event.name), lets_moves_pass: true, ..Facts::new(Instance(event.id), Changes) }
}

fn owner_facts(event: &v1::Owner) -> Facts<'_> {
    let facts = Facts::new(Instance(event.id), Describes)
        .in_layer(event.layer)
        .sets_if_given(Property::Position, event.position)
        .sets_if_given(Property::Rotation, event.rotation)
        .sets_if_given(Property::Bounds, event.low)
        .sets_if_given(Property::Reach, event.reach)
        .sets_if_given(Property::Important, event.important)
        .sets_if_given(Property::Hidden, event.hidden)
        .sets_if_given(Property::Ready, event.ready)
        .sets_if_given(Property::Hosted, event.hosted);
    Facts { parts: &event.parts, ..facts }
}

/// Attaching or detaching changes the space that a pose is given in, so it makes all earlier moves obsolete.
fn attachment_facts(id: u64, socket: Option<&v1::Socket>) -> Facts<'static> {
    Facts::new(Instance(id), Changes)
        .attaches_to(socket)
        .sets(Property::Owner)
        .sets(Property::Position)
        .sets(Property::Rotation)
        .sets(Property::Velocity)
}

fn batch_facts(event: &v1::Batch) -> Facts<'_> {
    Facts::new(Instance(event.id), Describes)
        .in_layer(event.layer)
        .sets(Property::Batch)
        .sets_if_given(Property::Position, event.position)
}

/// A clip belongs to its model, so a new model makes the earlier clip obsolete.
fn model_facts(event: &v1::Model) -> Facts<'_> {
    Facts::new(Instance(event.id), Describes)
        .in_layer(event.layer)
        .sets(Property::Model)
        .sets_if_given(Property::Tint, event.tint)
        .sets(Property::Clip)
        .sets_if_given(Property::Position, event.position)
        .sets_if_given(Property::Rotation, event.rotation)
}

fn rules_facts(event: &v1::Rules) -> Facts<'_> {
    Facts::new(Stage, Describes)
        .sets_if_given(Property::SleepOutOfView, event.sleep_out_of_view)
        .sets_if_given(Property::SkyScripts, event.sky_scripts)
}

/// Moves the time of day on by `elapsed`, unless its clock is stopped.
fn run_clock(event: &mut v1::TimeOfDay, elapsed: Duration) {
    if event.day_seconds > 0.0 {
        let days = elapsed.as_secs_f64() / event.day_seconds;
        event.fraction = (event.fraction + days).fract();
    }
}

impl Facts<'_> {
    fn in_layer(self, layer: Option<u32>) -> Self {
        Self { layer, ..self }
    }

    /// With no socket, the event frees its instance.
    fn attaches_to(self, socket: Option<&v1::Socket>) -> Self {
        let attachment = socket.map_or(Attachment::Free, |socket| Attachment::To(socket.owner));
        Self { attachment, ..self }
    }

    fn sets(self, property: Property) -> Self {
        Self { properties: self.properties | (1 << property as u32), ..self }
    }

    fn sets_if_given<T>(self, property: Property, field: Option<T>) -> Self {
        if field.is_some() { self.sets(property) } else { self }
    }
}

/// Defines all that follows from the list of kinds alone.
macro_rules! define_names_and_conversions {
    ($($kind:ident $name:literal,)*) => {
        impl Kind {
            /// The name of every kind of event, as JSON lines and logs give it.
            pub const NAMES: &[&str] = &[$($name),*];

            /// The name of this kind of event, as JSON lines and logs give it.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$kind(_) => $name,)*
                }
            }

            /// An event of the kind that has this name, with every field at its default.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$kind(Default::default())),)*
                    _ => None,
                }
            }
        }

        $(impl From<v1::$kind> for Event {
            fn from(message: v1::$kind) -> Self {
                // The inner conversion boxes the large kinds, and leaves the others as they are.
                Self { kind: Some(Kind::$kind(message.into())) }
            }
        })*
    };
}

with_event_kinds!(define_names_and_conversions);

impl Event {
    /// The name of this event's kind, and the id that it is about, which is 0 if it is about the whole stage.
    pub fn subject(&self) -> (&'static str, u64) {
        let Some(kind) = &self.kind else { return ("unknown", 0) };
        let id = match kind.facts().subject {
            Stage | Preloads { .. } => 0,
            Feature(id) | Instance(id) | Sightline(id) => id,
        };
        (kind.name(), id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_has_a_name_of_its_own() {
        for (index, name) in Kind::NAMES.iter().enumerate() {
            assert_eq!(Kind::named(name).unwrap().name(), *name);
            assert!(!Kind::NAMES[..index].contains(name), "{name} is listed twice");
        }
    }

    #[test]
    fn the_events_that_make_an_instance_name_their_layer() {
        let layer = Some(5);
        let events: [Event; 4] = [
            v1::Spawn { layer, ..Default::default() }.into(),
            v1::Owner { layer, ..Default::default() }.into(),
            v1::Batch { layer, ..Default::default() }.into(),
            v1::Model { layer, ..Default::default() }.into(),
        ];
        for event in events {
            assert_eq!(event.kind.unwrap().layers().next(), layer);
        }
        for name in Kind::NAMES {
            assert_eq!(Kind::named(name).unwrap().layers().next(), None, "{name}");
        }
    }

    #[test]
    fn an_events_subject_is_its_name_and_its_id() {
        assert_eq!(Event::from(v1::Stop { id: 7 }).subject(), ("stop", 7));
        assert_eq!(Event::from(v1::Remove { id: 8 }).subject(), ("remove", 8));
        assert_eq!(Event::from(v1::SetLight::default()).subject(), ("light", 0));
        assert_eq!(Event::default().subject(), ("unknown", 0));
    }
}
