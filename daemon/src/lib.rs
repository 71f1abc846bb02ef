//! The Emberline daemon: a QUIC listener, its stages, and the fan-out of their frames.
//!
//! # How it works
//! Each connection is a task, and so is each stage. They meet only at bounded queues, so no peer can stall a tick:
//!
//! | queue | bound | when full |
//! | --- | --- | --- |
//! | a stage's events | 8 MiB | the connection is not read, so QUIC's flow control slows the sender |
//! | a connection's acknowledgements | 256 batches | the same |
//! | a view's frames | [`Limits::backlog_bytes_max`], and 4 s | they are dropped, and a new stream starts from keyframes |
//! | a connection's asset requests | 64 | the connection is closed |
//! | a recorder's ticks, a delay's or a relay's | [`Limits::recorder_bytes_max`], [`Limits::delay_bytes_max`], [`Limits::relay_bytes_max`] | ticks are dropped until half is free |
//!
//! A tick runs on a blocking thread, so a heavy stage delays no connection, and a panic ends that stage alone.
//! Each stage has a budget of memory, which falls when its ticks take too long or other stages need their share.
//! A live stage, its delayed twin, a relayed stage and a replay each make snapshots in their own way, and serve them with the same code.

mod access;
mod admission;
mod advertised;
mod audit;
mod budget;
mod capacity;
mod config;
mod connection;
mod edition;
mod identity;
mod listener;
mod memory;
mod monitor;
mod outbox;
mod private_file;
mod relay;
mod replay;
mod resets;
mod rotation;
mod sockets;
mod stage;
mod stages;
mod views;

pub use access::{Denied, Grant, Keys, Role};
pub use advertised::Advertised;
pub use audit::{Audit, Difference};
pub use config::{Config, DELAYED_SUFFIX, Limits, RECORDING_SUFFIX, Recording};
pub use identity::keeper;
pub use listener::{Daemon, StartError};
pub use monitor::{
    EffectCost, EventRow, Health, Histogram, LaneStatus, Monitor, OperationError, RecordingFile, Sample, StageDetail,
    StageStatus, Status, TestEffect, ViewStatus, ViewerList, ViewerNotice, ViewerStatus, ViolationStatus,
};
pub use outbox::ViewTraffic;
pub use relay::{RelayLink, RelayRole, RelaySettings, RelayStatus};
pub use sockets::bind_tcp;
pub use stage::{Answer, BudgetLimit, Cause, Question};

/// No lock here is held across code that can panic, and each guards plain data, so poisoning means nothing.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
