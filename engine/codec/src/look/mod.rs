//! A look is what all particles of a source share: their material and shape, and how their numbers are computed.
//!
//! Each module imports only from those that this table lists after it.
//!
//! | module | job |
//! | --- | --- |
//! | `evaluate` | turns a look's formulas into a particle's sample, or into bounds on all particles |
//! | `checked` | the [`Look`] itself, whose indices and numbers can be trusted |
//! | `checks`, `format_1` | validates a look's message; migrates one from an old recording |
//! | `contour`, `sample` | one particle at one moment |
//! | `tint`, `light` | the curves of age that multiply the tint of a source of rows; those of a light |
//! | `thinning` | picks a share of a source's particles |
//! | `formula`, `curve`, `cells` | sums of terms; functions of a particle's age; the texture cell that it shows |
//! | `quantity` | numbers each value that a formula can give |

mod batch;
mod cells;
mod checked;
mod checks;
mod contour;
mod curve;
mod evaluate;
mod format_1;
mod formula;
mod light;
pub mod quantity;
mod sample;
mod thinning;
mod tint;

pub(crate) use self::batch::{BATCH_PARTICLES, Batch};
pub use cells::NextCell;
pub(crate) use checked::StripKey;
pub use checked::{Look, LookId};
pub use contour::Contour;
pub use curve::{Clocks, Curve, curve_of_keys, curve_value};
pub(crate) use evaluate::{ParticleValues, SourceRanges};
pub use formula::{Formula, Term};
pub use sample::{GraphSample, Sample};
pub use thinning::thinning_rank;
pub use tint::{TintCurves, TintInputs};
