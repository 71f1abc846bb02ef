//! The demo's scripted game.
