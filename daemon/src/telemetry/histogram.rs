//! Times, counted in buckets.

/// Times, counted in buckets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Histogram {
    /// For each of [`Self::BOUNDS`], the number of times that are within it and above the bound before it.
    pub counts: [u64; Self::BOUNDS.len()],
    /// The sum of all the times, in seconds.
    pub sum: f64,
}

impl Histogram {
    /// The upper bound of each bucket, in seconds. Prometheus gives quantiles only if the last is `+Inf`.
    pub const BOUNDS: [f64; 13] =
        [0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.032, 0.064, 0.128, 0.256, 1.024, f64::INFINITY];

    pub(crate) fn observe(&mut self, seconds: f64) {
        let bucket = Self::BOUNDS.partition_point(|&bound| bound < seconds);
        self.counts[bucket] += 1;
        self.sum += seconds;
    }
}
