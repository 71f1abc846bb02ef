//! Growing, trimming and measuring tables.

/// Lengthens a table to `length` if it is shorter.
///
/// It reserves an eighth more than it needs, and does not double: particle buffers level off, and their slack is memory
/// for every particle.
#[inline(always)]
pub(crate) fn lengthen<T: Clone>(table: &mut Vec<T>, length: usize, filler: T) {
    #[cold]
    fn reserve<T>(table: &mut Vec<T>, length: usize) {
        table.reserve_exact(length + length / 8 - table.len());
    }
    if length > table.len() {
        if length > table.capacity() {
            reserve(table, length);
        }
        table.resize(length, filler);
    }
}

/// Returns the memory that a table has allocated, whether or not it is in use.
pub(crate) fn capacity_bytes<T>(table: &Vec<T>) -> usize {
    table.capacity() * size_of::<T>()
}

/// Empties a list of working memory. What only a huge burst needed is given back once a later use has been small.
pub(crate) fn clear_and_trim<T>(list: &mut Vec<T>) {
    const KEPT_ITEMS_MAX: usize = 1 << 14;
    if list.capacity() > KEPT_ITEMS_MAX && list.len() <= KEPT_ITEMS_MAX {
        *list = Vec::new();
    }
    list.clear();
}
