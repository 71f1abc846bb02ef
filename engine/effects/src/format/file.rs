//! The root table of an effect file.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::defaults::is_default;
use super::{
    Beam, Decal, DeclaredParameter, Emitter, Entry, Foam, Footprints, Light, Model, Orphaned, Owner, Ribbon, Text,
};

/// The newest version of the effect format.
pub const VERSION: u32 = 1;

/// The words with which an import's description starts.
const IMPORTED_FROM: &str = "Imported from";

/// An Emberline effect holds trees of emitters, other drawables and scripts, with named parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Emberline effect")]
pub struct EffectFile {
    /// This is the version of the format, which is 1.
    #[schemars(range(min = 1, max = VERSION))]
    pub version: u32,
    /// This description is only for people who read the file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
    /// A streamed position may be this many metres from the simulated one. The default is 8 mm, and less for sizes
    /// under 5 cm.
    pub tolerance: Option<f32>,
    /// Spawns with no seed take this many variants in turn, in place of the daemon's number. With 0 the effect is never
    /// cached.
    #[schemars(range(max = emberline_proto::limits::VARIANTS_MAX))]
    pub variants: Option<u32>,
    /// A game sets these numbers and colours, by name, while the effect plays.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parameters: BTreeMap<String, DeclaredParameter>,
    /// A view gets the effect while its eye is within this many metres. The default is 100, and it may be `inf`.
    #[serde(default = "default_range", skip_serializing_if = "is_default_range")]
    pub range: f32,
    /// If true, every view of the effect's layer gets it, wherever it looks, and it never sleeps.
    #[serde(default, skip_serializing_if = "is_default")]
    pub always_in_view: bool,
    /// This says what the effect does when the owner that it is attached to goes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub orphaned: Orphaned,
    /// These emitters are the roots of the effect's trees of particles.
    #[serde(default, rename = "emitter", skip_serializing_if = "is_default")]
    pub emitters: Vec<Emitter>,
    /// The effect leaves these strips behind it as it moves.
    #[serde(default, rename = "ribbon", skip_serializing_if = "is_default")]
    pub ribbons: Vec<Ribbon>,
    /// The effect draws these lines to its targets.
    #[serde(default, rename = "beam", skip_serializing_if = "is_default")]
    pub beams: Vec<Beam>,
    /// The effect lays these pictures on the surfaces under it.
    #[serde(default, rename = "decal", skip_serializing_if = "is_default")]
    pub decals: Vec<Decal>,
    /// The effect, or its particles, give off these lights.
    #[serde(default, rename = "light", skip_serializing_if = "is_default")]
    pub lights: Vec<Light>,
    /// The effect shows these words.
    #[serde(default, rename = "text", skip_serializing_if = "is_default")]
    pub texts: Vec<Text>,
    /// The effect leaves these prints on soft ground.
    pub footprints: Option<Footprints>,
    /// The effect makes these rings and wakes in water.
    pub foam: Option<Foam>,
    /// This gives the effect a model, and hooks to that model's clips.
    pub model: Option<Model>,
    /// This gives the effect its parts, bounds and tables as an owner.
    pub owner: Option<Owner>,
    /// Each script has a name, and is a list of timed hooks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scripts: BTreeMap<String, Vec<Entry>>,
    /// This script starts with each instance. It is one of `scripts`, or `effect:script`.
    pub default_script: Option<String>,
}

fn default_range() -> f32 {
    100.0
}

fn is_default_range(range: &f32) -> bool {
    *range == default_range()
}

impl EffectFile {
    /// Returns the description of an effect that was converted from a file of this tool.
    pub(crate) fn description_of_import(tool: &str) -> String {
        format!("{IMPORTED_FROM} {tool}.")
    }

    /// Returns whether the effect's description says that it was converted from another tool's file.
    pub fn is_imported(&self) -> bool {
        self.description.starts_with(IMPORTED_FROM)
    }
}

impl Default for EffectFile {
    /// Returns an effect of the newest version, with nothing in it.
    fn default() -> Self {
        Self {
            version: VERSION,
            description: String::new(),
            tolerance: None,
            variants: None,
            parameters: BTreeMap::new(),
            range: default_range(),
            always_in_view: false,
            orphaned: Orphaned::default(),
            emitters: Vec::new(),
            ribbons: Vec::new(),
            beams: Vec::new(),
            decals: Vec::new(),
            lights: Vec::new(),
            texts: Vec::new(),
            footprints: None,
            foam: None,
            model: None,
            owner: None,
            scripts: BTreeMap::new(),
            default_script: None,
        }
    }
}
