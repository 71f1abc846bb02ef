//! Replaces a lost graphics device.

use std::time::Duration;

use crate::error::Error;

/// The most attempts since a picture was last drawn. A driver that is being reset takes a few seconds to come back.
const ATTEMPTS_MAX: u32 = 8;
/// The wait before each attempt but the first.
const ATTEMPT_PERIOD: Duration = Duration::from_secs(1);

#[derive(Debug, Default)]
pub(super) struct Recovery {
    /// The attempts to open a device since a picture was last drawn.
    attempts: u32,
}

impl Recovery {
    /// Says that the device in hand works.
    pub(super) fn note_drawn(&mut self) {
        self.attempts = 0;
    }

    /// Calls `open` until it gives a device. One that is lost before it has drawn counts as a failure too.
    pub(super) fn reopen<T>(&mut self, mut open: impl FnMut() -> Result<T, Error>) -> Result<T, Error> {
        tracing::warn!("the graphics device was lost; opening another");
        let mut failure = Error::Gpu(format!("the device was lost {ATTEMPTS_MAX} times in a row"));
        while self.attempts < ATTEMPTS_MAX {
            if self.attempts > 0 {
                std::thread::sleep(ATTEMPT_PERIOD);
            }
            self.attempts += 1;
            match open() {
                Ok(opened) => return Ok(opened),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }
}
