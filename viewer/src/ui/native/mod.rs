//! The front ends that run outside a browser: one with a window, and one that needs no display.

mod display;
mod headless;
mod recovery;
mod screen;
mod window;

pub use self::display::Display;
pub use self::headless::run_headless;
