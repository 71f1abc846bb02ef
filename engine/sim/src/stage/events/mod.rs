//! Checks each event, and applies it whole or not at all.
//!
//! # Adding a kind of event
//! Once the protocol has the new variant, the `match` below no longer compiles.
//!
//! 1. Write its handler, in the file of its topic or in a new one. A handler makes every check that can refuse the event
//!    before it changes anything, with the functions of [`crate::input::checks`] and of `lookup`.
//! 2. Add one arm to that `match`.

mod batch;
mod environment;
mod features;
mod instance;
mod lookup;
mod model;
mod owner;
mod placement;
mod preload;
mod rules;
mod scripts;
mod sight;
mod sound;
mod targets;
mod terrain;

use emberline_proto::v1::{self, event::Kind, refusal::Reason};

use super::Stage;
use crate::input::{Refused, Sender, refuse};

impl Stage {
    /// Applies an event, which the next [`Stage::step`] shows. A refused one changes nothing.
    ///
    /// Closing and recording are not the simulation's business: the stage's owner acts on those events.
    pub fn apply(&mut self, sender: &Sender, event: &v1::Event) -> Result<(), Refused> {
        let Some(kind) = &event.kind else {
            return refuse(Reason::UnknownEvent, "the event is of no kind that this daemon knows".into());
        };
        match kind {
            Kind::Spawn(event) => instance::spawn(self, sender, event),
            Kind::SetParameter(event) => instance::set_parameter(self, sender, event),
            Kind::SetTint(event) => instance::set_tint(self, sender, event),
            Kind::SetText(event) => instance::set_text(self, sender, event),
            Kind::Stop(event) => instance::stop(self, sender, event),
            Kind::Kill(event) => instance::kill(self, sender, event),

            Kind::Preload(event) => preload::replace_list(self, sender, event),
            Kind::Move(event) => placement::move_instance(self, sender, event),
            Kind::Attach(event) => placement::attach(self, sender, event),
            Kind::Detach(event) => placement::detach(self, sender, event),

            Kind::Owner(event) => owner::describe(self, sender, event),
            Kind::Footfall(event) => owner::footfall(self, sender, event),
            Kind::Aim(event) => targets::aim(self, sender, event),
            Kind::Play(event) => scripts::play(self, sender, event),
            Kind::Trigger(event) => scripts::trigger(self, sender, event),
            Kind::Batch(event) => batch::replace(self, sender, event),

            Kind::Model(event) => model::set_model(self, sender, event),
            Kind::Animate(event) => model::play_clip(self, sender, event),
            Kind::SkyObject(event) => model::add_sky_object(self, sender, event),

            Kind::Terrain(event) => terrain::add(self, sender, event),
            Kind::Water(event) => features::add_water(self, sender, event),
            Kind::Collider(event) => features::add_collider(self, sender, event),
            Kind::Interior(event) => features::add_interior(self, sender, event),
            Kind::Remove(event) => features::remove(self, sender, event),

            Kind::Wind(event) => environment::set_wind(self, event),
            Kind::Ground(event) => environment::set_ground(self, event),
            Kind::SetLight(event) => environment::set_light(self, event),
            Kind::Fog(event) => environment::set_fog(self, event),
            Kind::Weather(event) => environment::set_weather(self, event),
            Kind::TimeOfDay(event) => environment::set_time_of_day(self, event),

            Kind::Sound(event) => sound::play(self, sender, event),
            Kind::Sight(event) => sight::ask(self, sender, event),
            Kind::Sightline(event) => sight::set_sightline(self, sender, event),
            Kind::RemoveSightline(event) => sight::remove_sightline(self, sender, event),

            Kind::Rules(event) => rules::set_rules(self, event),
            Kind::Watchers(event) => rules::set_watchers(self, event),
            Kind::Budget(event) => rules::set_budget(self, event),
            Kind::Clear(event) => rules::clear(self, sender, event),
            Kind::Marker(event) => rules::check_marker(event),
            Kind::CloseStage(_) | Kind::Record(_) => Ok(()),
        }
    }
}
