//! The stage's handle on its recording. None of its methods waits for the disk.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use emberline_codec::Snapshot;
use emberline_proto::v1;

use super::destination::Destination;
use super::recorder_status::RecorderStatus;
use super::recorder_thread::RecorderThread;
use super::writer::Assets;
use crate::description::Description;
use crate::stream::{Queue, Tap};

/// Records one stage, on a thread of its own.
#[derive(Debug)]
pub struct Recorder {
    tap: Tap,
    thread: JoinHandle<()>,
}

impl Recorder {
    /// Starts the thread, which reports to `status`. Entries of up to `queue_bytes_max` may wait for it.
    pub fn start(
        destination: Destination,
        description: Description,
        assets: Assets,
        status: Arc<RecorderStatus>,
        queue_bytes_max: usize,
    ) -> std::io::Result<Self> {
        let tap = Tap::new(description.rate, queue_bytes_max);
        let queue = tap.queue().clone();
        let recorder_thread = RecorderThread::new(destination, description, assets, status);
        let thread = thread::Builder::new().name("recorder".into()).spawn(move || recorder_thread.run(&queue))?;
        Ok(Self { tap, thread })
    }

    /// Takes the stage's next tick, without waiting. It must be given every one.
    pub fn record(&mut self, snapshot: &Snapshot<'_>, events: Vec<v1::RecordedEvents>, violations: Vec<v1::Violation>) {
        self.tap.record(snapshot, events, violations);
    }

    /// The queue of the entries that wait for the disk.
    pub fn queue(&self) -> &Queue {
        self.tap.queue()
    }

    /// Has the thread look at its queue now, for a stage that runs faster than real time.
    pub fn hurry(&self) {
        self.thread.thread().unpark();
    }

    /// Has the thread write what waits and finish its file. Join the result to wait for that.
    pub fn stop(self) -> JoinHandle<()> {
        // Dropping the tap closes the queue, which tells the thread to finish.
        drop(self.tap);
        self.thread.thread().unpark();
        self.thread
    }
}
