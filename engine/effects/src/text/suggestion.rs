//! Suggests what a mistyped name was meant to be.

/// The most names that a message lists.
const LISTED_MAX: usize = 16;
/// The least Jaro-Winkler likeness, from 0 to 1, at which a name is offered as the one that was meant.
const LIKENESS_MIN: f64 = 0.82;

/// Returns the end of a message about an unknown name: the nearest of the `known` ones, or else the first few.
pub fn suggestion<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let scored = known.iter().map(|name| (strsim::jaro_winkler(unknown, name), name));
    let Some((likeness, nearest)) = scored.max_by(|(left, _), (right, _)| left.total_cmp(right)) else {
        return "there are none".into();
    };
    if likeness >= LIKENESS_MIN {
        format!("did you mean {nearest:?}?")
    } else if known.len() > LISTED_MAX {
        format!("the choices include {}", known[..LISTED_MAX].join(", "))
    } else {
        format!("the choices are {}", known.join(", "))
    }
}
