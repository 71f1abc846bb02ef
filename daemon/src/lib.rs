//! The Emberline daemon: listener, stages and fan-out.
