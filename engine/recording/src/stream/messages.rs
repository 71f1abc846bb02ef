//! Interiors and cues, to and from their recorded form.
//!
//! A frame holds only what its own view needs of these. A recording needs all, so that it can serve any view.

use emberline_codec::{Audience, Bounds};
use emberline_proto::v1::{self, recorded_tick};

pub(super) fn encode_interiors(interiors: &[Bounds]) -> recorded_tick::Interiors {
    let encode = |bounds: &Bounds| recorded_tick::Box {
        centre: Some(bounds.centre.into()),
        half_size: Some(bounds.half_size.into()),
    };
    recorded_tick::Interiors { boxes: interiors.iter().map(encode).collect() }
}

pub(super) fn decode_interiors(interiors: &recorded_tick::Interiors) -> Vec<Bounds> {
    let decode = |room: &recorded_tick::Box| Bounds {
        centre: room.centre.unwrap_or_default().into(),
        half_size: room.half_size.unwrap_or_default().into(),
    };
    interiors.boxes.iter().map(decode).collect()
}

pub(super) fn encode_cues(cues: &[(Audience, v1::Cue)]) -> Vec<recorded_tick::Sound> {
    let encode = |(audience, cue): &(Audience, v1::Cue)| recorded_tick::Sound {
        cue: Some(cue.clone()),
        layer: audience.layer,
        range: audience.range,
        always_in_view: audience.always_in_view,
    };
    cues.iter().map(encode).collect()
}

pub(super) fn decode_cue(sound: &recorded_tick::Sound) -> (Audience, v1::Cue) {
    let audience =
        Audience { layer: sound.layer, range: sound.range, always_in_view: sound.always_in_view, ..Audience::PUBLIC };
    (audience, sound.cue.clone().unwrap_or_default())
}
