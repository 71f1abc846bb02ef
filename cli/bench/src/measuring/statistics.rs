//! Summaries of repeated measurements.

/// The value that `fraction` of the values are at most. It is NaN if there are none.
pub(crate) fn percentile(values: impl IntoIterator<Item = f64>, fraction: f64) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let rank = (fraction * values.len() as f64).ceil() as usize;
    values.get(rank.saturating_sub(1)).copied().unwrap_or(f64::NAN)
}

/// The middle value, or the lower of the two in the middle.
pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    percentile(values, 0.5)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_is_the_value_of_its_rank() {
        assert_eq!(median([9.0, 1.0, 5.0, 7.0, 3.0]), 5.0);
        assert_eq!(percentile((1..=200).map(f64::from), 0.99), 198.0);
    }
}
