//! Lets serde leave out the keys that are at their defaults.

/// Returns whether a value is its type's default. Fields name it in `skip_serializing_if`.
pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
