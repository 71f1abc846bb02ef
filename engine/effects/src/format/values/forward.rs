//! Lets a visitor hand single numbers and strings to the simpler type that reads them.

/// Defines the `visit_*` methods that read their input as a `$leaf`, and pass that to `$wrap`.
///
/// With no list of methods, it defines those for numbers and for strings.
macro_rules! forward_leaves {
    ($leaf:ty, $wrap:expr) => {
        forward_leaves!($leaf, $wrap, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);
    };
    ($leaf:ty, $wrap:expr, $($method:ident: $input:ty),*) => {$(
        fn $method<E: serde::de::Error>(self, input: $input) -> Result<Self::Value, E> {
            <$leaf>::deserialize(serde::de::IntoDeserializer::into_deserializer(input)).map($wrap)
        }
    )*};
}

pub(super) use forward_leaves;
