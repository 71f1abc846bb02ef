//! Waits for lines of a daemon's log.

use std::sync::mpsc;
use std::time::Duration;

use crate::harness::Daemon;

/// A daemon's log, which a thread reads so that waiting for a line can time out.
pub struct Log(mpsc::Receiver<String>);

impl Log {
    pub fn of(daemon: &mut Daemon) -> Self {
        let lines = daemon.process.log_lines();
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            for line in lines {
                if sender.send(line.unwrap()).is_err() {
                    break;
                }
            }
        });
        Self(receiver)
    }

    #[track_caller]
    pub fn wait_for(&self, words: &str) {
        loop {
            let line = self.0.recv_timeout(Duration::from_secs(30)).expect(words);
            if line.contains(words) {
                return;
            }
        }
    }
}
