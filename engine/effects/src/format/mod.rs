//! What an effect file holds. The doc comments here are the JSON Schema's descriptions.
//!
//! Metres, seconds and radians; +Y is up.

mod animation;
mod channel;
mod closed_form;
mod color;
mod curve;
mod decal;
mod draw;
mod emitter;
mod length;
mod model;
mod motion;
mod owner;
mod paint;
mod script;
mod serialize;
mod shape;
mod strip;
mod value;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::serialize::is_default;
pub use animation::{
    Animation, Bond, CellRun, Fade, Falloff, Field, FieldKind, Inheritance, Orbit, Ring, Strip, Travel, Turn, Window,
};
pub use channel::{Axes, Beyond, Channel, Over, Terms, Tint};
pub use closed_form::{ClosedForm, Formula, Offset, Ramp, Scaled};
pub use color::Color;
pub use curve::{Curve, Ease, Key};
pub use decal::{Decal, DecalKind, Foam, Footprints};
pub use draw::{Blend, BySpeed, Cells, Draw, Facing, Fog, Order, Tail, Twinkle};
pub use emitter::{Birth, Emit, Emitter, Inherit, Space, Steps, When};
pub use model::{Animate, Direction, Growth, Model, Replace, Scroll};
pub use motion::{Collision, Follow, Motion, Turbulence};
pub use owner::{Orphaned, Owner, Part};
pub use paint::Paint;
pub use script::{Call, Create, DefaultScript, Entry, PAUSE_MIN, PartRamp, Sound};
pub use shape::{Axis, CircleDirection, Pick, Shape, Turns};
pub use strip::{Beam, Ribbon};
pub use value::{Angle, Range, Scalar, Value};

/// The newest version of the format.
pub const VERSION: u32 = 1;

/// The parameters that every effect has. `opacity` multiplies alpha, and `density` rates and bursts.
pub const BUILT_IN_PARAMETERS: [(&str, Parameter); 2] = [
    ("opacity", Parameter { default: 1.0, min: 0.0, max: 1.0 }),
    ("density", Parameter { default: 1.0, min: 0.0, max: 16.0 }),
];

/// An Emberline effect: trees of emitters, other drawables and scripts, with named parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Emberline effect")]
pub struct EffectFile {
    /// The version of the format: 1.
    #[schemars(range(min = 1, max = VERSION))]
    pub version: u32,
    /// For people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
    /// How far a streamed position may be from the simulated one. The default is 8 mm, and less for sizes under 5 cm.
    pub tolerance: Option<f32>,
    /// Numbers that a game sets while the effect plays.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parameters: BTreeMap<String, Parameter>,
    /// A view gets it while its eye is within this many metres. The default is 100, and it may be `inf`.
    #[serde(default = "default_range", skip_serializing_if = "is_default_range")]
    pub range: f32,
    /// Every view of its layer gets it, wherever it looks, and it never sleeps.
    #[serde(default, skip_serializing_if = "is_default")]
    pub always_in_view: bool,
    /// What it does when the owner that it is attached to goes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub orphaned: Orphaned,
    /// The roots of its trees of particles.
    #[serde(default, rename = "emitter", skip_serializing_if = "is_default")]
    pub emitters: Vec<Emitter>,
    /// Strips that it leaves behind.
    #[serde(default, rename = "ribbon", skip_serializing_if = "is_default")]
    pub ribbons: Vec<Ribbon>,
    /// Lines to its targets.
    #[serde(default, rename = "beam", skip_serializing_if = "is_default")]
    pub beams: Vec<Beam>,
    /// Pictures on the ground under it.
    #[serde(default, rename = "decal", skip_serializing_if = "is_default")]
    pub decals: Vec<Decal>,
    /// Prints that it leaves on soft ground.
    pub footprints: Option<Footprints>,
    /// Rings and wakes that it makes in water.
    pub foam: Option<Foam>,
    /// Its model, and the hooks of that model's clips.
    pub model: Option<Model>,
    /// Its parts, bounds and tables as an owner.
    pub owner: Option<Owner>,
    /// Lists of timed hooks, by name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scripts: BTreeMap<String, Vec<Entry>>,
    /// The script that starts with each instance: one of `scripts`, or `effect:script`.
    pub default_script: Option<String>,
}

fn default_range() -> f32 {
    100.0
}

fn is_default_range(range: &f32) -> bool {
    *range == default_range()
}

impl Default for EffectFile {
    /// An effect with nothing in it, of the newest version.
    fn default() -> Self {
        Self {
            version: VERSION,
            description: String::new(),
            tolerance: None,
            parameters: BTreeMap::new(),
            range: default_range(),
            always_in_view: false,
            orphaned: Orphaned::default(),
            emitters: Vec::new(),
            ribbons: Vec::new(),
            beams: Vec::new(),
            decals: Vec::new(),
            footprints: None,
            foam: None,
            model: None,
            owner: None,
            scripts: BTreeMap::new(),
            default_script: None,
        }
    }
}

impl EffectFile {
    /// The format's JSON Schema, as text.
    pub fn schema() -> String {
        let generator = schemars::generate::SchemaSettings::draft07().into_generator();
        format!("{:#}\n", generator.into_root_schema_for::<Self>().as_value())
    }

    /// The table of an emitter that has this key, for a message about one that is misplaced.
    pub(crate) fn home_of(key: &str) -> Option<String> {
        let schema = schemars::schema_for!(Emitter);
        let has_key = |path: &str| schema.pointer(&format!("{path}/properties/{key}")).is_some();
        let tables =
            ["Emit", "Birth", "Motion", "Draw"].into_iter().filter(|table| has_key(&format!("/$defs/{table}")));
        let homes = tables.map(|table| format!("{}.{key}", table.to_lowercase()));
        homes.chain(has_key("").then(|| "the emitter itself".into())).reduce(|a, b| format!("{a} or {b}"))
    }

    /// The name of each texture of its drawables other than emitters, with the path of its key.
    pub(crate) fn painted_textures(&self) -> impl Iterator<Item = (String, &str)> {
        let path = |table: &str, index: usize| format!("{table}.{index}.draw.texture");
        let ribbons = self.ribbons.iter().enumerate().map(move |(at, ribbon)| (path("ribbon", at), ribbon.texture()));
        let beams = self.beams.iter().enumerate().map(move |(at, beam)| (path("beam", at), beam.texture()));
        let decals = self.decals.iter().enumerate().map(move |(at, decal)| (path("decal", at), decal.texture()));
        let prints = self.footprints.iter().map(|prints| ("footprints.draw.texture".into(), prints.texture()));
        let foam = self.foam.iter().flat_map(|foam| {
            [("foam.draw.texture".into(), foam.texture()), ("foam.wake_texture".into(), &*foam.wake_texture)]
        });
        ribbons.chain(beams).chain(decals).chain(prints).chain(foam)
    }

    /// Each script that it names, with the path of its key.
    pub fn named_scripts(&self) -> impl Iterator<Item = (String, &str)> {
        let default = self.default_script.iter().map(|script| ("default_script".into(), script.as_str()));
        let triggers = self.owner.iter().flat_map(|owner| &owner.triggers).flat_map(|(kind, rows)| {
            rows.iter().map(move |(_, script)| (format!("owner.triggers.{kind}"), script.as_str()))
        });
        let calls =
            self.entries().filter_map(|(path, entry)| Some((path + ".call", entry.call.as_ref()?.script.as_str())));
        default.chain(triggers).chain(calls)
    }

    /// Each effect that its scripts create.
    pub fn created_effects(&self) -> impl Iterator<Item = &str> {
        let creates = self.entries().flat_map(|(_, entry)| entry.create.iter().chain(&entry.blocking_create));
        creates.map(|create| create.effect.as_str())
    }

    /// The effects that its scripts create, call into or take a model from.
    pub fn needed_effects(&self) -> impl Iterator<Item = &str> {
        let homes = self.named_scripts().filter_map(|(_, script)| Some(script.rsplit_once(':')?.0));
        let models = self.entries().filter_map(|(_, entry)| Some(entry.replace.as_ref()?.mesh.as_str()));
        self.created_effects().chain(homes).chain(models.filter(|name| !name.is_empty()))
    }

    /// Whether an instance goes on showing something until it is stopped.
    pub fn is_endless(&self) -> bool {
        let goes_on = |emit: &Emit| {
            emit.rate.bounds(self)[1] > 0.0 || emit.interval.or(emit.spacing).is_some() || emit.steps.is_some()
        };
        self.emitters.iter().any(|Emitter { emit, .. }| emit.duration == 0.0 && emit.total == 0 && goes_on(emit))
            || self.ribbons.iter().any(|ribbon| ribbon.duration == 0.0)
            || self.beams.iter().any(|beam| beam.persistent)
            || self.decals.iter().any(|decal| decal.life == 0.0)
            || self.footprints.is_some()
            || self.foam.is_some()
            || self.model.is_some()
    }

    /// Each entry of each script, and of each clip's hooks, with its path.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (String, &Entry)> {
        let scripts = self.scripts.iter().map(|list| ("scripts", list));
        let clips = self.model.iter().flat_map(|model| &model.hooks).map(|list| ("model.hooks", list));
        scripts.chain(clips).flat_map(|(table, (name, entries))| {
            entries.iter().enumerate().map(move |(at, entry)| (format!("{table}.{name}.{at}"), entry))
        })
    }

    /// The built-in parameters, and then the file's own.
    pub fn all_parameters(&self) -> impl Iterator<Item = (&str, Parameter)> {
        BUILT_IN_PARAMETERS
            .into_iter()
            .chain(self.parameters.iter().map(|(name, parameter)| (name.as_str(), *parameter)))
    }
}

/// A number that a game sets. Its range bounds what the stream must be able to carry.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    /// Its value until it is set.
    pub default: f32,
    /// The least that it may be set to.
    pub min: f32,
    /// The most that it may be set to.
    pub max: f32,
}
