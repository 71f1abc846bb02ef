//! Materials as data: bounded, acyclic graphs of known operations.
//!
//! # How it works
//! An effect file gives formulas. A [`Builder`] turns them into a list of nodes, in which each takes only earlier ones:
//!
//! ```text
//! color = "sample(own, uv) * color * 2"       0 uv                 2 numbers
//!                                             1 sample (0)         4
//!                                             2 color              4
//!                                             3 multiply (1, 2)    4
//!                                             4 constant 2         1
//!                                             5 multiply (3, 4)    4
//! ```
//!
//! That list is what crosses the wire. A viewer checks it again as a [`Graph`], and only then makes a shader of it. With
//! no loops and a limit on its nodes, a graph cannot hang a GPU, whoever sent it. Shader text could, which is why none travels.
//!
//! | module | job |
//! | --- | --- |
//! | `formulas` | parses formulas, and builds a graph's message |
//! | `graph` | checks a message |
//! | `operation`, `input` | what a node can do; what it can read of the point that is drawn |
//! | `error` | why a graph is refused |

mod error;
mod formulas;
mod graph;
mod input;
mod operation;

pub use error::GraphError;
pub use formulas::{Builder, FormulaError};
pub use graph::{Graph, GraphId, Node, Texture};
pub use input::Input;
pub use operation::{Function, Operation};
