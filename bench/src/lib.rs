//! Emberline's benchmarks and their baselines.
