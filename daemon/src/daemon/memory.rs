//! Returns the memory that stages have freed to the system.

use std::sync::Arc;
use std::time::Duration;

use crate::stage::StageContext;

/// How often the daemon looks at whether its stages have freed memory.
const CHECK_PERIOD: Duration = Duration::from_secs(2);
/// Less than this is left for the next effects to use, since a page that is returned costs a fault to get back.
const FREED_BYTES_MIN: usize = 16 << 20;

/// Runs until the daemon stops.
pub(super) async fn return_freed(stages: Arc<StageContext>) {
    let mut had_freed = false;
    while stages.stopping.run_until_cancelled(tokio::time::sleep(CHECK_PERIOD)).await.is_some() {
        let has_freed = stages.capacity.take_freed(FREED_BYTES_MIN);
        // A stage's recorder and views let go of their copies a little later than it does, so look once more.
        if has_freed || had_freed {
            _ = tokio::task::spawn_blocking(trim_heap).await;
        }
        had_freed = has_freed;
    }
}

/// By itself, glibc returns only the end of a heap, so one live block keeps all that was freed below it resident.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "the standard library has no way to ask for this")]
fn trim_heap() {
    // SAFETY: this is the function's signature in glibc. It takes any value, and locks each arena that it visits.
    unsafe extern "C" {
        safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
    }
    malloc_trim(0);
}

/// Other systems' allocators return free pages by themselves.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn trim_heap() {}
