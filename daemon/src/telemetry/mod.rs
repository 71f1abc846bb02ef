//! The counters and tables that a daemon keeps for its operators.
//!
//! # How it works
//! A stage posts into its own [`StageTelemetry`] at the end of each tick, and connections count into the daemon's
//! [`Totals`]. A reader copies them under a short lock, so it waits for no tick.
//!
//! # Adding a counter
//! 1. Declare it as a field, with a sentence of help and `#[counter]` or `#[gauge]`: in [`Status`] for the whole
//!    daemon, in [`StageStatus`] for a stage, or in [`SimulationCounters`] for the simulation.
//! 2. Add to that field where the thing happens.
//! 3. Run the dashboard's tests with `UPDATE_GENERATED=1`, which rewrites the page's types and `docs/counters.md`.
//!
//! The JSON API and `/metrics` follow from the declaration. `emberline_counters` describes its options.

mod daemon_status;
mod health;
mod histogram;
mod history;
mod journal;
mod lane_status;
mod relay_status;
mod sample;
mod stage_status;
mod stage_telemetry;
mod text;
mod totals;
mod viewer_status;
mod violations;

pub use emberline_sim::Counters as SimulationCounters;

pub use self::daemon_status::Status;
pub use self::histogram::Histogram;
pub use self::journal::EventRow;
pub use self::lane_status::LaneStatus;
pub use self::relay_status::{RelayLink, RelayStatus};
pub use self::sample::Sample;
pub use self::stage_status::{BudgetLimit, EffectCost, Health, StageDetail, StageStatus};
pub(crate) use self::stage_telemetry::{StageTelemetry, ViewKey};
pub(crate) use self::text::truncated;
pub(crate) use self::totals::Totals;
pub use self::viewer_status::{ViewStatus, ViewTraffic, ViewerList, ViewerNotice, ViewerStatus};
pub use self::violations::ViolationStatus;
