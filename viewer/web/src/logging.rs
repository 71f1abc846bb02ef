//! Where the module's panics and log go.

use wasm_bindgen::prelude::*;

/// Sends panics and the log to the browser's console, as soon as the module has loaded.
#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
    // It fails only if there is a logger already.
    let _ = console_log::init_with_level(log::Level::Info);
}
