//! Checks the size that a file states, before anything of that size is allocated.

/// Checks that a picture's width and height are each from 1 to `side_max` pixels.
pub(crate) fn check_size([width, height]: [u32; 2], side_max: u32) -> Result<(), String> {
    let allowed = 1..=side_max;
    if allowed.contains(&width) && allowed.contains(&height) {
        Ok(())
    } else {
        Err(format!("it is {width} × {height} pixels; the limit is {side_max} a side"))
    }
}
