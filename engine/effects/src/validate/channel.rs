//! Checks channels and tints.

use super::ranges::{SIGNED, SIGNED_SECONDS, SLOPE, TERM, UNIT};
use super::table::{Checked, Table};
use crate::format::{Channel, CurveRange, Scalar, Terms};

/// Checks the channel under `key` of the table `outer`.
pub(super) fn check_channel<T: Scalar>(outer: &Table<'_>, key: &str, Channel(terms): &Channel<T>) -> Checked {
    let Terms { start, speed, acceleration, end, change, middle, slopes, ease, curve, driven, .. } = &**terms;
    let given_ranges = [*start, *speed, *acceleration, *end, *change, *middle].into_iter().flatten();
    outer.ranges(key, given_ranges, TERM)?;

    let table = outer.enter(key);
    table.require("change", end.is_none() || change.is_none(), "cannot go with end")?;
    table.require("ease", slopes.is_none() || ease.is_none(), "cannot go with slopes")?;
    let is_eased = middle.is_some() || slopes.is_some() || ease.is_some();
    let has_goal = end.is_some() || change.is_some();
    outer.require(key, !is_eased || has_goal, "has nowhere to ease to; give it an end or a change")?;

    table.require("times", terms.times.is_none() || !has_goal, "cannot go with an end or a change")?;
    for (key, curves) in [("times", &terms.times), ("speed_times", &terms.speed_times)] {
        if let Some(CurveRange { low, high }) = curves {
            table.curve(key, low, UNIT, TERM)?;
            table.curve(key, high, UNIT, TERM)?;
        }
    }
    if let Some(driven) = driven {
        table.value("driven", driven, TERM)?;
    }
    if let Some(slopes) = slopes {
        table.numbers("slopes", *slopes, SLOPE)?;
    }
    if let Some(ease) = ease {
        table.curve("ease", ease, UNIT, SIGNED)?;
    }
    if let Some(curve) = curve {
        table.curve("curve", curve, SIGNED_SECONDS, TERM)?;
    }
    Ok(())
}

/// Checks several channels of one table, each given with its key.
pub(super) fn check_channels<T: Scalar>(table: &Table<'_>, channels: &[(&str, &Channel<T>)]) -> Checked {
    for (key, channel) in channels {
        check_channel(table, key, channel)?;
    }
    Ok(())
}
