//! The keys of the events about instances and owners.

use std::collections::BTreeMap;

use emberline_proto::v1::{self, batch::Topology, material};
use serde::Deserialize;

use super::choice;
use crate::event::{position, rotation, vector};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Socket {
    owner: u64,
    #[serde(default)]
    part: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Target {
    owner: Option<u64>,
    part: String,
    position: Option<[f64; 3]>,
}

pub(super) fn targets(targets: Vec<Target>) -> Result<Vec<v1::Target>, String> {
    let target = |Target { owner, part, position: at }| match owner {
        None if at.is_none() || !part.is_empty() => {
            Err("a target needs an owner, with or without a part, or else a position".into())
        }
        _ => Ok(v1::Target { socket: owner.map(|owner| v1::Socket { owner, part }), position: at.map(position) }),
    };
    targets.into_iter().map(target).collect()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Spawn {
    #[serde(default)]
    id: u64,
    effect: String,
    position: Option<[f64; 3]>,
    rotation: Option<[f32; 4]>,
    velocity: Option<[f32; 3]>,
    scale: Option<f32>,
    seed: Option<u64>,
    #[serde(default)]
    parameters: BTreeMap<String, f32>,
    layer: Option<u32>,
    attach: Option<Socket>,
    priority: Option<i32>,
    #[serde(default)]
    targets: Vec<Target>,
}

impl Spawn {
    pub(super) fn message(self) -> Result<v1::Spawn, String> {
        let Self { id, effect, scale, seed, layer, .. } = self;
        Ok(v1::Spawn {
            late_seconds: 0.0,
            id,
            effect,
            position: self.position.map(position),
            rotation: self.rotation.map(rotation),
            velocity: self.velocity.map(vector),
            scale,
            seed,
            parameters: self.parameters.into_iter().map(|(name, value)| v1::Parameter { name, value }).collect(),
            layer,
            attach: self.attach.map(|Socket { owner, part }| v1::Socket { owner, part }),
            targets: targets(self.targets)?,
            priority: self.priority,
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Part {
    position: Option<[f32; 3]>,
    rotation: Option<[f32; 4]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Owner {
    id: u64,
    position: Option<[f64; 3]>,
    rotation: Option<[f32; 4]>,
    scale: Option<f32>,
    layer: Option<u32>,
    #[serde(default)]
    parts: BTreeMap<String, Part>,
    bounds: Option<[[f32; 3]; 2]>,
    reach: Option<f32>,
    important: Option<bool>,
    hidden: Option<bool>,
    ready: Option<bool>,
    hosted: Option<bool>,
}

impl Owner {
    pub(super) fn message(self) -> v1::Owner {
        let Self { id, scale, layer, bounds, reach, important, hidden, ready, hosted, .. } = self;
        let part = |(name, part): (String, Part)| v1::Part {
            name,
            position: part.position.map(vector),
            rotation: part.rotation.map(rotation),
        };
        let (parts, [low, high]) =
            (self.parts.into_iter().map(part).collect(), [0, 1].map(|at| Some(vector(bounds?[at]))));
        let (position, rotation) = (self.position.map(position), self.rotation.map(rotation));
        v1::Owner { id, position, rotation, scale, layer, parts, low, high, reach, important, hidden, ready, hosted }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Batch {
    id: u64,
    position: Option<[f64; 3]>,
    layer: Option<u32>,
    family: String,
    texture: String,
    quads: Option<Vec<[f32; 3]>>,
    triangles: Option<Vec<[f32; 3]>>,
    uvs: Vec<[f32; 2]>,
    colors: Vec<[f32; 4]>,
    blend: Option<String>,
    fog: Option<String>,
    order: Option<String>,
    lit: bool,
    depth_test: Option<bool>,
    depth_write: Option<bool>,
    sort_bias: f32,
    raster_bias: (i32, f32),
    repeat: bool,
}

impl Batch {
    pub(super) fn message(self) -> Result<v1::Batch, String> {
        let Self { id, layer, family, texture, depth_test, depth_write, sort_bias, repeat, .. } = self;
        let (topology, corners) = match (self.quads, self.triangles) {
            (Some(corners), None) => (Topology::Quads, corners),
            (None, Some(corners)) => (Topology::Unspecified, corners),
            _ => return Err("a batch needs its corners as either quads or triangles".into()),
        };
        let material = v1::Material {
            blend: choice("blend", self.blend, material::Blend::as_str_name)?.unwrap_or(0),
            fog: choice("fog", self.fog, material::Fog::as_str_name)?.unwrap_or(material::Fog::Off.into()),
            order: choice("order", self.order, material::Order::as_str_name)?.unwrap_or(0),
            unlit: !self.lit,
            depth_test,
            depth_write,
            sort_bias,
            raster_constant: self.raster_bias.0,
            raster_slope: self.raster_bias.1,
            repeat,
            ..v1::Material::default()
        };
        let (positions, uvs, colors) =
            (corners.into_flattened(), self.uvs.into_flattened(), self.colors.into_flattened());
        let (position, material, topology) = (self.position.map(position), Some(material), topology.into());
        Ok(v1::Batch { id, position, layer, family, texture, material, topology, positions, uvs, colors })
    }
}
