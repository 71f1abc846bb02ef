//! What an effect file holds. Units are metres, seconds and radians, and +Y is up.
//!
//! # How it works
//! Each table of the file is a struct, and each key a field. Serde reads them, and `schemars` derives the JSON Schema
//! from the same definitions. **The doc comments of these types are that schema's descriptions**, which artists see as
//! tooltips. After changing one, run `emberline schema > docs/effect.schema.json`.
//!
//! ```text
//! EffectFile ─┬─ Emitter ─┬─ Emit, Shape, Birth, Motion, ClosedForm, Animation, Draw ── Material
//!             │           └─ Emitter, for each child
//!             ├─ Ribbon, Beam, Decal, Text, Footprints, Foam ── Paint ── Material
//!             └─ Light, Model, Owner, and scripts of Entry
//! ```
//!
//! A new key needs its field here, its name in the list of `serialize.rs`, its range in the crate's `validate` module,
//! and a line in the tests' `every-key.toml`.

// The tables of a file.
mod animation;
mod burst;
mod closed_form;
mod decal;
mod draw;
mod emitter;
mod file;
mod launch;
mod light;
mod material;
mod model;
mod model_hook;
mod motion;
mod over_life;
mod owner;
mod paint;
mod parameter;
mod script;
mod shape;
mod solid;
mod strip;
mod text;
mod values;

// What can be worked out from a file alone.
mod bounds;
mod duration;
mod lints;
mod references;

// How the types are written out.
mod defaults;
mod schema;
mod serialize;

pub use animation::{
    Animation, Bond, CellRun, Fade, Falloff, Field, FieldKind, Inheritance, Orbit, Pattern, Ring, Strip, Travel, Turn,
    Window,
};
pub use bounds::Driver;
pub use burst::Burst;
pub use closed_form::{ClosedForm, Formula, Offset, Ramp, Scaled};
pub use decal::{Decal, DecalKind, Foam, Footprints};
pub use draw::{Blend, BySpeed, Cells, Draw, Facing, Fog, Frames, Order, Tail, Twinkle};
pub use emitter::{Birth, Emit, Emitter, Inherit, InheritLook, Space, Steps, When};
pub use file::{EffectFile, VERSION};
pub use launch::{Aim, Gradient, ShapeTransform};
pub use light::Light;
pub use material::{
    ColorRamp, Dissolve, Filter, Layer, LayerBlend, Material, MaterialTexture, Rim, Sampler, Warp, Wrap,
};
pub use model::Model;
pub use model_hook::{Animate, Direction, Growth, Replace, Scroll};
pub use motion::{Collision, Follow, Motion, Region, Turbulence};
pub use over_life::{Noise, OverLife, SpeedLimit};
pub use owner::{Orphaned, Owner, Part};
pub use paint::Paint;
pub use parameter::{BUILT_IN_PARAMETERS, DeclaredParameter, PARAMETERS_MAX, Parameter};
pub use script::{Call, Create, DefaultScript, Entry, PAUSE_MIN, PartRamp, Sound};
pub use shape::{Axis, CircleDirection, Pick, Shape, Turns};
pub use solid::{Ball, Cylinder, Funnel, Shell, Sweep, SweepMode, Torus};
pub use strip::{Beam, Ribbon};
pub use text::{Align, Text};
pub use values::{
    Angle, Axes, Beyond, Channel, Color, Curve, CurveRange, Ease, Key, Over, Range, Scalar, Terms, Tint, Value,
};
