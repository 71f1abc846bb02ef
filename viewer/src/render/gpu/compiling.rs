//! Builds pipelines without holding up a frame.

/// Something that is being built on a thread of its own.
///
/// A browser has no threads, but compiles in the background itself, so there it is built at once.
#[derive(Debug)]
pub(crate) struct Compiling<T> {
    #[cfg(not(target_family = "wasm"))]
    thread: std::thread::JoinHandle<T>,
    #[cfg(target_family = "wasm")]
    built: T,
}

#[cfg(not(target_family = "wasm"))]
impl<T: Send + 'static> Compiling<T> {
    pub(crate) fn start(build: impl FnOnce() -> T + Send + 'static) -> Self {
        Self { thread: std::thread::spawn(build) }
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    /// Returns what was built, and waits for it if it must.
    pub(crate) fn finish(self) -> T {
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

#[cfg(target_family = "wasm")]
impl<T> Compiling<T> {
    pub(crate) fn start(build: impl FnOnce() -> T) -> Self {
        Self { built: build() }
    }

    pub(crate) fn is_finished(&self) -> bool {
        true
    }

    pub(crate) fn finish(self) -> T {
        self.built
    }
}
