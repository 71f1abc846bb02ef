//! A link, and the thread that it runs on.

use std::thread::JoinHandle;

use emberline_transport::Url;
use tokio::runtime::{Builder, Runtime};

use super::viewing::Viewing;
use crate::error::Error;
use crate::net::{Link, LinkEvent, LinkOptions};

/// The most threads that decode assets and use the disk cache. A first frame may ask for dozens of assets at once, and a
/// thread for each would take the cores from the game.
const DECODING_THREADS_MAX: usize = 4;

#[derive(Debug)]
struct Running {
    link: Link,
    /// The runtime that the link's tasks run on.
    runtime: Runtime,
}

/// Stays connected to one stage for a host.
#[derive(Debug)]
pub(super) struct Connection {
    /// `None` only while the connection is being closed.
    running: Option<Running>,
}

impl Connection {
    /// Starts to connect, and returns at once.
    pub(super) fn start(url: &str, options: LinkOptions) -> Result<Self, Error> {
        let url: Url = url.parse().map_err(Error::Url)?;
        // The host never drives the runtime, so it needs a worker thread of its own.
        let mut builder = Builder::new_multi_thread();
        builder.worker_threads(1).max_blocking_threads(DECODING_THREADS_MAX).thread_name("emberline").enable_all();
        let runtime = builder.build().map_err(Error::Thread)?;
        let link = Link::start(&url, options, runtime.handle().clone());
        Ok(Self { running: Some(Running { link, runtime }) })
    }

    /// The next thing that has happened on the link, without waiting.
    pub(super) fn poll(&mut self) -> Result<Option<LinkEvent>, Error> {
        let Some(Running { link, .. }) = &mut self.running else { return Ok(None) };
        Ok(link.poll()?)
    }

    /// Sends all that a view has to say.
    pub(super) fn send(&mut self, viewing: &mut Viewing) {
        let Some(Running { link, .. }) = &mut self.running else { return };
        viewing.subscription.exchange_variants(link);
        link.send(viewing.take_messages());
    }

    /// Why nothing new is showing in a view, for people; `None` while all is well.
    pub(super) fn trouble<'a>(&self, viewing: &'a Viewing) -> Option<&'a str> {
        let has_ended = self.running.as_ref().is_some_and(|running| running.link.has_ended());
        if has_ended { Some("the stream has ended") } else { viewing.subscription.trouble() }
    }

    /// Says goodbye, and waits until the connection's threads have ended.
    pub(super) fn close(mut self) {
        if let Some(closing) = self.start_closing() {
            // A panic there has been printed, and has freed what the thread held.
            let _ = closing.join();
        }
    }

    fn start_closing(&mut self) -> Option<JoinHandle<()>> {
        let Running { link, runtime } = self.running.take()?;
        // The goodbye is said on another thread, so that the host need not wait and may be inside a runtime of its own.
        std::thread::Builder::new().spawn(move || runtime.block_on(link.close())).ok()
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.start_closing();
    }
}
