//! What the choice of a node's coding starts from.

use std::sync::Arc;

use emberline_effects::Effect;
use emberline_effects::format::Emitter;

use super::precision::Precision;
use crate::particles::appearance::Appearance;
use crate::particles::curve::SharedCurve;
use crate::particles::spawn::Lives;
use crate::particles::update::Kernel;

/// Names what the stream cannot carry finely enough.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TooFine(pub(crate) &'static str);

/// All that is known of a drawn node when its coding is chosen.
pub(crate) struct Subject<'a> {
    pub(crate) effect: &'a Effect,
    pub(crate) emitter: &'a Emitter,
    /// Its place in its file, as "0/2".
    pub(crate) path: &'a str,
    pub(crate) kernel: &'a Kernel,
    pub(crate) appearance: &'a Appearance,
    pub(crate) lives: Lives,
    /// Whether its particles linger until something ends them.
    pub(crate) is_immortal: bool,
    pub(crate) scales_size: bool,
    pub(crate) precision: Precision,
    /// How far a particle may be from its pool's origin.
    pub(crate) reach: f32,
    pub(crate) launch_speed: f32,
    /// The age, and its square.
    pub(crate) age_curves: [Arc<SharedCurve>; 2],
    /// How many of a row's first columns are its parent's, are needed for its frame, and there are in all.
    pub(crate) widths: [usize; 3],
    /// Whether its pools can hold the children of more than one parent.
    pub(crate) has_cousins: bool,
    /// Whether one parent can have more than one.
    pub(crate) has_siblings: bool,
}
