//! The keys of the events about models, read and written.

use emberline_proto::v1;
use serde::Deserialize;
use serde_json::{Value, json};

use super::writing::{self, flag, number, numbers};
use crate::event::{position, rotation};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Model {
    id: u64,
    url: String,
    position: Option<[f64; 3]>,
    rotation: Option<[f32; 4]>,
    scale: Option<f32>,
    layer: Option<u32>,
}

impl Model {
    pub(super) fn message(self) -> v1::Model {
        let Self { id, url, scale, layer, .. } = self;
        v1::Model {
            id,
            url,
            position: self.position.map(position),
            rotation: self.rotation.map(rotation),
            scale,
            layer,
        }
    }

    pub(super) fn keys(e: &v1::Model) -> Value {
        json!({
            "id": e.id, "url": e.url, "position": writing::position(e.position),
            "rotation": writing::rotation(e.rotation), "scale": e.scale.map(number), "layer": e.layer,
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Animate {
    id: u64,
    clip: String,
    speed: Option<f32>,
    #[serde(default)]
    once: bool,
    from: Option<f32>,
    #[serde(default)]
    fade: f32,
}

impl Animate {
    pub(super) fn message(self) -> v1::Animate {
        let Self { id, clip, speed, once, from, fade } = self;
        v1::Animate { id, clip, speed, once, from, fade }
    }

    pub(super) fn keys(e: &v1::Animate) -> Value {
        json!({
            "id": e.id, "clip": e.clip, "speed": e.speed.map(number), "once": flag(e.once),
            "from": e.from.map(number), "fade": number(e.fade),
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SkyObject {
    id: u64,
    url: String,
    script: String,
    window: [f32; 2],
    heading: f32,
    angles: [f32; 2],
    distance: f32,
    scale: Option<f32>,
    scroll: [f32; 2],
    transparency: f32,
    glow: f32,
    max_brightness: Option<f32>,
    flags: u32,
}

impl SkyObject {
    pub(super) fn message(self) -> v1::SkyObject {
        let Self { id, url, script, heading, distance, scale, transparency, glow, max_brightness, flags, .. } = self;
        let ([begin, end], [start_angle, end_angle], [scroll_u, scroll_v]) = (self.window, self.angles, self.scroll);
        let placed =
            v1::SkyObject { begin, end, heading, start_angle, end_angle, distance, scale, ..Default::default() };
        v1::SkyObject { id, url, script, scroll_u, scroll_v, transparency, glow, max_brightness, flags, ..placed }
    }

    pub(super) fn keys(e: &v1::SkyObject) -> Value {
        json!({
            "id": e.id, "url": e.url, "script": e.script, "window": numbers(&[e.begin, e.end]),
            "heading": number(e.heading), "angles": numbers(&[e.start_angle, e.end_angle]),
            "distance": number(e.distance), "scale": e.scale.map(number), "scroll": numbers(&[e.scroll_u, e.scroll_v]),
            "transparency": number(e.transparency), "glow": number(e.glow),
            "max_brightness": e.max_brightness.map(number), "flags": e.flags,
        })
    }
}
