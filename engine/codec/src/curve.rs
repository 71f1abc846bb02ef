//! Functions of the life fraction. The viewer's shader has a copy of each, which its tests compare in pixels.

use emberline_proto::v1::{FlipbookSegment, Key, key::Ease};

/// The value of a curve at `at`. A curve without keys is 1.
#[inline]
pub fn curve_value(keys: &[Key], at: f32) -> f32 {
    let Some((mut left, rest)) = keys.split_first() else { return 1.0 };
    if at < left.at {
        return left.value;
    }
    for right in rest {
        if at < right.at {
            let t = (at - left.at) / (right.at - left.at);
            let eased = match left.ease() {
                Ease::Unspecified => t,
                Ease::In => t * t,
                Ease::Out => t * (2.0 - t),
                Ease::InOut => t * t * (3.0 - 2.0 * t),
            };
            return left.value + (right.value - left.value) * eased;
        }
        left = right;
    }
    left.value
}

/// The cell that a flipbook shows at `at`. Both ends of a segment show, whichever way it runs.
#[inline]
pub fn flipbook_cell(segments: &[FlipbookSegment], at: f32) -> u32 {
    let mut start = 0.0;
    for segment in segments {
        if at < segment.until {
            let repeat = if segment.repeat == 0.0 { 1.0 } else { segment.repeat };
            let t = ((at - start) / (segment.until - start) * repeat).fract();
            let (first, last) = (segment.first as f32, segment.last as f32);
            let cell =
                if last < first { first + 1.0 + (last - first - 1.0) * t } else { first + (last - first + 1.0) * t };
            // A backward segment starts on the very edge of the cell after its first.
            return (cell as u32).min(segment.first.max(segment.last));
        }
        start = segment.until;
    }
    segments.last().map_or(0, |segment| segment.last)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(at: f32, value: f32, ease: Ease) -> Key {
        Key { at, value, ease: ease.into() }
    }

    #[test]
    fn a_curve_is_linear_between_keys_and_holds_outside_them() {
        let keys = [(0.25, 2.0), (0.5, 4.0), (0.5, 8.0), (0.75, 0.0)].map(|(at, y)| key(at, y, Ease::Unspecified));
        assert_eq!([0.0, 0.375, 0.5, 0.625, 0.9].map(|at| curve_value(&keys, at)), [2.0, 3.0, 8.0, 4.0, 0.0]);
        assert_eq!(curve_value(&[], 0.5), 1.0);
    }

    #[test]
    fn a_key_eases_the_way_to_the_next() {
        for (ease, expected) in [(Ease::In, 1.0), (Ease::Out, 7.0), (Ease::InOut, 2.5)] {
            assert_eq!(curve_value(&[key(0.0, 0.0, ease), key(1.0, 16.0, Ease::Unspecified)], 0.25), expected);
        }
    }

    #[test]
    fn a_flipbook_shows_both_ends_in_either_direction_and_repeats() {
        let cells = |segments: &[(f32, u32, u32, f32)]| {
            let segments: Vec<_> = segments
                .iter()
                .map(|&(until, first, last, repeat)| FlipbookSegment { until, first, last, repeat })
                .collect();
            [0.0, 0.13, 0.26, 0.38, 0.51, 0.63, 0.76, 0.99].map(|at| flipbook_cell(&segments, at))
        };
        assert_eq!(cells(&[(1.0, 2, 5, 0.0)]), [2, 2, 3, 3, 4, 4, 5, 5]);
        assert_eq!(cells(&[(1.0, 5, 2, 0.0)]), [5, 5, 4, 4, 3, 3, 2, 2]);
        assert_eq!(cells(&[(1.0, 0, 3, 2.0)]), [0, 1, 2, 3, 0, 1, 2, 3]);
        assert_eq!(cells(&[(0.5, 0, 1, 1.0), (1.0, 9, 6, 1.0)]), [0, 0, 1, 1, 9, 8, 7, 6]);
    }
}
