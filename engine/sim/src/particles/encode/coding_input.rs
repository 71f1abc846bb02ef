//! What the choice of a node's coding starts from.

use std::sync::Arc;

use emberline_effects::Effect;
use emberline_effects::format::Emitter;

use super::precision::Precision;
use crate::particles::appearance::Appearance;
use crate::particles::row::SharedCurve;
use crate::particles::spawn::Lives;
use crate::particles::update::Kernel;

/// Names what the stream cannot carry finely enough.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TooFine(pub(crate) &'static str);

/// All that is known of a drawn node when its coding is chosen.
pub(crate) struct CodingInput<'a> {
    pub(crate) effect: &'a Effect,
    pub(crate) emitter: &'a Emitter,
    /// The node's place in its file, as "0/2".
    pub(crate) path: &'a str,
    pub(crate) kernel: &'a Kernel,
    pub(crate) appearance: &'a Appearance,
    pub(crate) lives: Lives,
    /// Whether its particles linger until something ends them.
    pub(crate) is_immortal: bool,
    pub(crate) scales_size: bool,
    pub(crate) precision: Precision,
    /// How far a particle may be from its buffer's origin.
    pub(crate) reach: f32,
    /// The most speed that a birth's shape and `birth.velocity` give.
    pub(crate) launch_speed: f32,
    /// The node's curve that is the age in seconds.
    pub(crate) age: Arc<SharedCurve>,
    /// The node's curve that is the square of the age.
    pub(crate) age_squared: Arc<SharedCurve>,
    /// How many of a row's first columns are a copy of its parent's.
    pub(crate) inherited_width: usize,
    /// How many of a row's first columns give a particle's transform.
    pub(crate) transform_width: usize,
    /// How many columns a row has in all.
    pub(crate) width: usize,
    /// Whether its buffers can hold the children of more than one parent.
    pub(crate) has_many_parents: bool,
    /// Whether one parent can have more than one child of this node.
    pub(crate) has_siblings: bool,
}
