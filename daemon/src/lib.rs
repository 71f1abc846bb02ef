//! The Emberline daemon: its listeners, its stages, and the fan-out of their frames.
//!
//! # How it works
//! ```text
//! game server ─▶ net::game ─inbox─▶ stage: apply ▶ simulate ▶ fanout ─outbox─▶ net::viewer ─▶ viewer
//!                                     │                          ▲
//!                                     ├─▶ recorder ─▶ replay ────┤
//!                                     ├─▶ relay ─NATS─▶ edge ────┘
//!                                     └─▶ telemetry ─▶ monitor ─▶ dashboard
//! ```
//!
//! Each connection is a task, and so is each stage. They meet only at bounded queues, so no peer can stall a tick:
//!
//! | queue | bound | when it is full |
//! | --- | --- | --- |
//! | a stage's events | 8 MiB | The connection is not read, so flow control slows the sender. |
//! | a connection's acknowledgements | 256 event batches | The same happens. |
//! | a view's frames | [`Limits::backlog_bytes_max`], and 4 s | They are dropped, and a new stream starts from keyframes. |
//! | a connection's asset requests | 64 | The connection is closed. |
//! | a recorder's ticks, a delay's or a relay's | [`Limits::recorder_bytes_max`], [`Limits::delay_bytes_max`], [`Limits::relay_bytes_max`] | Ticks are dropped until half of it is free. |
//!
//! A tick runs on a blocking thread, so a heavy stage delays no connection, and a panic ends that stage alone. Each
//! stage has a budget of memory, which falls when its ticks take too long or other stages need their share. A live
//! stage, its delayed twin, a relayed stage and a replay each make snapshots in their own way, and serve them with the
//! same code.
//!
//! # The modules
//! Each imports only those below it.
//!
//! | module | job |
//! | --- | --- |
//! | `daemon` | Starts and stops a daemon, and runs its background tasks. |
//! | `monitor` | Lets operators read a daemon and act on it. |
//! | `net` | Accepts connections, and speaks the protocol to game servers and viewers. |
//! | `state`, `viewers` | Hold what connections share, and list the connected viewers. |
//! | `relay` | Carries stages between daemons, over NATS. |
//! | `replay` | Plays a recording to one viewer. |
//! | `stage` | Ticks live, delayed and relayed stages. |
//! | `fanout` | Makes each view's frames, and queues them. |
//! | `auth` | Checks tokens, and keeps certificates. |
//! | `telemetry` | Declares the counters, and keeps the tables that operators read. |
//! | `config`, `library`, `error` | Hold the settings, the effects in force, and the reasons why a start fails. |
//! | `audit` | Simulates a recording again, apart from any daemon. |

mod audit;
mod auth;
mod config;
mod daemon;
mod error;
mod fanout;
mod library;
mod monitor;
mod mutex;
mod net;
mod private_file;
mod relay;
mod replay;
mod stage;
mod state;
mod telemetry;
mod viewers;

pub use audit::{Audit, Difference};
pub use auth::{Denied, Grant, Keys, Role};
pub use config::{Advertised, Config, DELAYED_SUFFIX, Limits, RECORDING_SUFFIX, Recording, RelayRole, RelaySettings};
pub use daemon::{Daemon, keeper};
pub use error::StartError;
pub use monitor::{Monitor, RecordingFile, TestEffect};
pub use net::{HttpPeer, accept_tcp, bind_tcp};
pub use stage::{Answer, Cause, OperationError, Question};
pub use telemetry::{
    BudgetLimit, EffectCost, EventRow, Health, Histogram, LaneStatus, RelayLink, RelayStatus, Sample,
    SimulationCounters, StageDetail, StageStatus, Status, ViewStatus, ViewTraffic, ViewerList, ViewerNotice,
    ViewerStatus, ViolationStatus,
};
