//! A list whose items keep their indices while others come and go.

/// Puts an item in the first vacant place of a list, or else at its end, and returns its index.
pub(super) fn insert<T>(slab: &mut Vec<Option<T>>, item: T) -> usize {
    if let Some(index) = slab.iter().position(Option::is_none) {
        slab[index] = Some(item);
        return index;
    }
    slab.push(Some(item));
    slab.len() - 1
}
