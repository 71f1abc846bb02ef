//! What a stage keeps account of for its operators: costs, faults and memory. None of it reaches the stream.

mod costs;
pub(crate) mod memory;
mod notices;

pub use self::costs::{Cost, Stopwatch};
pub(crate) use self::costs::{CostAccount, CostMeter, cost_label, read_stopwatch};
pub use self::notices::Notice;
pub(crate) use self::notices::Notices;
