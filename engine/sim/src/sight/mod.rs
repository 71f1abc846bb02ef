//! Answers how much light gets through the particles along a line.
//!
//! # How it works
//! The answer must be what a viewer draws, so it is worked out from what a viewer gets: the encoded sources, and the
//! variants that plays name. Each alpha-blended particle is the quad that an eye at the line's start would see. Where
//! the line passes through one, it keeps `1 − alpha` of its light, with the alpha of the texture at that very point:
//!
//! ```text
//! from ●───────┃──────────┃─────────────● to        transmittance = (1 − 0.5) × (1 − 0.2) = 0.4
//!             0.5        0.2
//! ```
//!
//! A tick with no question costs nothing. Otherwise only the sources that some line comes near are evaluated, once
//! for all the lines, and sorted into a tree of spheres.
//!
//! Treating smoke as a density in a grid would be faster, but knows nothing of a texture's shape, and so would
//! disagree with the picture at just the edges where players hide.
//!
//! | module | job |
//! | --- | --- |
//! | `questions` | the tick's questions and the standing lines, and what is said of them |
//! | `smoke` | gathers the quads that the lines may meet |
//! | `region` | sorts them into trees, and walks a line through those |
//! | `billboards`, `quad` | the alpha along a line of sixteen quads that face the camera; and of any other quad |
//! | `sphere_tree` | finds the spheres that a line passes through |
//! | `alpha_map`, `line` | a texture's alpha; a line between two places |

mod alpha_map;
mod billboards;
mod line;
mod quad;
mod questions;
mod region;
mod smoke;
mod sphere_tree;

pub(crate) use self::questions::{Ends, Question, Sight, Sightline};
pub(crate) use self::smoke::ShownSource;
