//! The macro that turns a table of keys into JSON forms.

/// Implements [`JsonForm`](super::JsonForm) for each message in a table. The [module's page](super) has the syntax.
macro_rules! json_forms {
    // These three rules each turn one key into one call.
    (@key $message:ident, $keys:ident, custom $function:ident) => {
        $function($message, $keys)
    };
    (@key $message:ident, $keys:ident, $binding:ident $field:ident) => {
        $keys.$binding(stringify!($field), &mut $message.$field)
    };
    (@key $message:ident, $keys:ident, $binding:ident $key:ident [$first:ident, $second:ident]) => {
        $keys.$binding(stringify!($key), &mut $crate::json::Pair(&mut $message.$first, &mut $message.$second))
    };
    // This rule takes the whole table.
    ($(
        $(#[list_length_min = $length_min:literal])?
        $message:ident { $($binding:ident: $($key:ident $(= $pair:tt)?),+;)* }
    )*) => {$(
        impl $crate::json::JsonForm for emberline_proto::v1::$message {
            $(const LIST_LENGTH_MIN: Option<usize> = Some($length_min);)?

            #[allow(unused_variables, reason = "a message may have no keys")]
            fn bind(&mut self, keys: &mut $crate::json::Keys) {
                $($(json_forms!(@key self, keys, $binding $key $($pair)?);)+)*
            }
        }
    )*};
}
pub(crate) use json_forms;
