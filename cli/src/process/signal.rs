//! Requests to stop. Each is answered by finishing the recordings, which a process that is simply killed leaves cut.

/// How a process was asked to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// A person or a supervisor asked, and will wait.
    Orderly,
    /// The process's terminal is closing. Windows ends the process five seconds later.
    AtOnce,
}

/// Starts listening at once, and returns a future that ends at SIGINT, SIGTERM or SIGHUP. It needs a tokio runtime.
#[cfg(unix)]
pub fn stop_requested() -> std::io::Result<impl Future<Output = Stop>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    // Listening would undo what `nohup` has asked for.
    let hangup = if is_ignored(libc::SIGHUP) { None } else { Some(signal(SignalKind::hangup())?) };
    // Once SIGXFSZ is handled, a file past the process's size limit fails as a full disk does, instead of killing it.
    drop(signal(SignalKind::from_raw(libc::SIGXFSZ))?);
    let hung_up = async move { hangup?.recv().await };
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => Stop::Orderly,
            _ = terminate.recv() => Stop::Orderly,
            Some(()) = hung_up => Stop::AtOnce,
        }
    })
}

/// Whether the process is set to ignore a signal.
#[cfg(unix)]
#[expect(unsafe_code, reason = "asking how a signal is handled has no safe form")]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`. With no new action, the call changes nothing and only fills `current`.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Starts listening at once, and returns a future that ends at Ctrl-C, at Ctrl-Break, when the console is closed, or
/// when the system shuts down. It needs a tokio runtime.
#[cfg(windows)]
pub fn stop_requested() -> std::io::Result<impl Future<Output = Stop>> {
    use tokio::signal::windows;

    let mut interrupt = windows::ctrl_c()?;
    let mut ctrl_break = windows::ctrl_break()?;
    let mut closed = windows::ctrl_close()?;
    let mut shut_down = windows::ctrl_shutdown()?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => Stop::Orderly,
            _ = ctrl_break.recv() => Stop::Orderly,
            _ = closed.recv() => Stop::AtOnce,
            _ = shut_down.recv() => Stop::AtOnce,
        }
    })
}
