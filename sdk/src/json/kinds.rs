//! Each kind of line, and the message that it stands for.

use emberline_proto::v1;
use serde::Deserialize;

use super::choice;
use super::instances::{Batch, Owner, Spawn, Target, targets};
use super::models::{Animate, Model, SkyObject};
use super::world::{Collider, Terrain};
use crate::event::{position, rotation, vector};
use crate::world::color;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Kind {
    Spawn(Spawn),
    Move {
        id: u64,
        position: Option<[f64; 3]>,
        rotation: Option<[f32; 4]>,
        velocity: Option<[f32; 3]>,
        teleport: Option<bool>,
    },
    SetParameter {
        id: u64,
        name: String,
        value: f32,
    },
    Stop {
        id: u64,
    },
    Kill {
        id: u64,
    },
    Owner(Owner),
    Attach {
        id: u64,
        owner: u64,
        part: Option<String>,
        position: Option<[f32; 3]>,
        rotation: Option<[f32; 4]>,
    },
    Detach {
        id: u64,
    },
    Play {
        id: u64,
        script: String,
    },
    Trigger {
        id: u64,
        kind: String,
        intensity: Option<f32>,
    },
    Aim {
        id: u64,
        targets: Vec<Target>,
    },
    Footfall {
        id: u64,
        position: Option<[f64; 3]>,
        right: Option<bool>,
    },
    Batch(Batch),
    Model(Model),
    Animate(Animate),
    SkyObject(SkyObject),
    Wind {
        velocity: [f32; 3],
    },
    Ground {
        // Removing the ground takes an explicit null.
        #[serde(deserialize_with = "Option::deserialize")]
        height: Option<f64>,
        soft: Option<bool>,
    },
    Terrain(Terrain),
    Water {
        id: u64,
        position: [f64; 3],
        size: [f32; 2],
        color: Option<[f32; 3]>,
        hidden: Option<bool>,
    },
    Collider(Collider),
    Interior {
        id: u64,
        position: [f64; 3],
        size: [f32; 3],
    },
    Remove {
        id: u64,
    },
    Light {
        ambient: Option<[f32; 3]>,
        diffuse: Option<[f32; 3]>,
        direction: Option<[f32; 3]>,
    },
    Fog {
        start: Option<f32>,
        end: f32,
        color: Option<[f32; 3]>,
    },
    Weather {
        rain: Option<f32>,
        snow: Option<f32>,
        quality: Option<String>,
    },
    TimeOfDay {
        fraction: f64,
        day_seconds: Option<f64>,
    },
    Rules {
        sleep_out_of_view: Option<bool>,
        sky_scripts: Option<bool>,
    },
    Marker {
        label: String,
    },
    Record {
        on: bool,
    },
    Clear {
        #[serde(default)]
        features: bool,
    },
    CloseStage {},
}

impl Kind {
    /// The error says which keys do not go together.
    pub(super) fn message(self) -> Result<v1::Event, String> {
        Ok(match self {
            Self::Spawn(spawn) => spawn.message()?.into(),
            Self::Move { id, position: at, rotation: turn, velocity, teleport } => {
                let (position, rotation, velocity) = (at.map(position), turn.map(rotation), velocity.map(vector));
                v1::Move { id, position, rotation, velocity, teleport: teleport.unwrap_or(false) }.into()
            }
            Self::SetParameter { id, name, value } => v1::SetParameter { id, name, value }.into(),
            Self::Stop { id } => v1::Stop { id }.into(),
            Self::Kill { id } => v1::Kill { id }.into(),
            Self::Owner(owner) => owner.message().into(),
            Self::Attach { id, owner, part, position, rotation: turn } => {
                let to = Some(v1::Socket { owner, part: part.unwrap_or_default() });
                v1::Attach { id, to, position: position.map(vector), rotation: turn.map(rotation) }.into()
            }
            Self::Detach { id } => v1::Detach { id }.into(),
            Self::Play { id, script } => v1::Play { id, script }.into(),
            Self::Trigger { id, kind, intensity } => {
                v1::Trigger { id, kind, intensity: intensity.unwrap_or(0.0) }.into()
            }
            Self::Aim { id, targets: given } => v1::Aim { id, targets: targets(given)? }.into(),
            Self::Footfall { id, position: at, right } => {
                v1::Footfall { id, position: at.map(position), right: right.unwrap_or(false) }.into()
            }
            Self::Batch(batch) => batch.message()?.into(),
            Self::Wind { velocity } => v1::Wind::new(velocity).into(),
            Self::Ground { height, soft } => v1::Ground { height, soft: soft.unwrap_or(false) }.into(),
            Self::Terrain(terrain) => terrain.message()?.into(),
            Self::Water { id, position: at, size: [length, width], color: tint, hidden } => v1::Water {
                id,
                position: Some(position(at)),
                length,
                width,
                color: tint.map(color),
                hidden: hidden.unwrap_or(false),
            }
            .into(),
            Self::Collider(collider) => collider.message()?.into(),
            Self::Interior { id, position: at, size } => {
                v1::Interior { id, position: Some(position(at)), size: Some(vector(size)) }.into()
            }
            Self::Remove { id } => v1::Remove { id }.into(),
            Self::Light { ambient, diffuse, direction } => {
                let light = v1::Light {
                    ambient: ambient.map(color),
                    diffuse: diffuse.map(color),
                    direction: direction.map(vector),
                };
                v1::SetLight { light: Some(light).filter(|light| *light != v1::Light::default()) }.into()
            }
            Self::Fog { start, end, color: tint } => {
                v1::Fog { start: start.unwrap_or(0.0), end, color: tint.map(color) }.into()
            }
            Self::Weather { rain, snow, quality } => {
                let quality = choice("quality", quality, v1::weather::Quality::as_str_name)?.unwrap_or(0);
                v1::Weather { rain: rain.unwrap_or(0.0), snow: snow.unwrap_or(0.0), quality }.into()
            }
            Self::TimeOfDay { fraction, day_seconds } => {
                v1::TimeOfDay { fraction, day_seconds: day_seconds.unwrap_or(0.0) }.into()
            }
            Self::Rules { sleep_out_of_view, sky_scripts } => v1::Rules { sleep_out_of_view, sky_scripts }.into(),
            Self::Model(model) => model.message().into(),
            Self::Animate(animate) => animate.message().into(),
            Self::SkyObject(object) => object.message().into(),
            Self::Marker { label } => v1::Marker { label }.into(),
            Self::Record { on } => v1::Record { on }.into(),
            Self::Clear { features } => v1::Clear { features }.into(),
            Self::CloseStage {} => v1::CloseStage {}.into(),
        })
    }
}
