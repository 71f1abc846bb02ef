//! The event that plays a sound once.

use emberline_codec::Audience;
use emberline_effects::is_sound;
use emberline_proto::limits;
use emberline_proto::v1::{self, refusal::Reason};

use super::lookup::find_instance;
use super::targets::checked_target;
use crate::input::{Checked, Refused, Sender, checks, refuse};
use crate::scene::cue_of_file;
use crate::stage::Stage;

/// This is an effect's default range too.
const RANGE_METRES_DEFAULT: f32 = 100.0;

pub(super) fn play(stage: &mut Stage, sender: &Sender, event: &v1::Sound) -> Checked {
    checks::name("sound", &event.name)?;
    checks::require(!event.name.is_empty(), "a sound needs a name")?;
    let file = is_sound(&event.name).then(|| stage.library.sound(&event.name)).transpose();
    let file = file.map_err(|message| Refused { reason: Reason::UnknownSound, message })?;
    let volume = checks::number("volume", event.volume.unwrap_or(1.0), 0.0..=100.0)?;
    let priority = checks::number("priority", event.priority, -1e6..=1e6)?;
    let range = checks::number("range", event.range.unwrap_or(RANGE_METRES_DEFAULT), 0.0..=f32::INFINITY)?;
    checks::at_most(stage.scene.event_cues.len() + 1, limits::TICK_CUES_MAX, "sounds in one tick")?;

    let place = checked_target(&event.at.clone().unwrap_or_default())?;
    let owner = place.socket.as_ref().map(|socket| find_instance(stage, sender, socket.owner_id)).transpose()?;
    let owner = owner.map(|owner| &stage.scene.instances[owner]);
    let layer = checks::layer(event.layer)?.or(owner.map(|owner| owner.layer)).unwrap_or(0);
    let is_owner_seen = owner.is_none_or(|owner| owner.is_seen_from_layer(layer));
    checks::require(is_owner_seen, format_args!("a sound in layer {layer} would tell its views where its owner is"))?;
    let Some(position) = stage.scene.instances.locate(sender, &place) else {
        return refuse(Reason::UnknownPart, "the sound's owner has no place, or lacks the part".into());
    };

    let owner = owner.map_or(0, |owner| owner.owner_id);
    let position = Some(position.into());
    let cue = v1::Cue { sound: event.name.clone(), position, volume, priority, owner, range, ..cue_of_file(file) };
    stage.scene.event_cues.push((Audience { layer, range, ..Audience::PUBLIC }, cue));
    Ok(())
}
