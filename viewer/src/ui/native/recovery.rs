//! Replaces a lost graphics device.

use std::time::Duration;

use crate::Error;

/// Attempts since a picture was last drawn. A driver that is being reset takes a few seconds to come back.
const ATTEMPTS_MAX: u32 = 8;
const ATTEMPT_PERIOD: Duration = Duration::from_secs(1);

#[derive(Debug, Default)]
pub(crate) struct Recovery {
    attempts: u32,
}

impl Recovery {
    /// Says that the device in hand works.
    pub(crate) fn drew(&mut self) {
        self.attempts = 0;
    }

    /// Calls `open` until it gives a device. One that is lost before it has drawn counts as a failure too.
    pub(crate) fn reopen<T>(&mut self, mut open: impl FnMut() -> Result<T, Error>) -> Result<T, Error> {
        tracing::warn!("the graphics device was lost; opening another");
        let mut failure = Error::Gpu(format!("the device was lost {ATTEMPTS_MAX} times in a row"));
        while self.attempts < ATTEMPTS_MAX {
            std::thread::sleep(ATTEMPT_PERIOD * self.attempts.min(1));
            self.attempts += 1;
            match open() {
                Ok(opened) => return Ok(opened),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }
}
