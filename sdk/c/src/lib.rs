//! The SDK's C interface. `include/emberline.h` is generated from this crate, with its doc comments.
//!
//! # How it works
//! Each exported function checks its arguments, and calls the Rust SDK's `Handle` inside `guarded`, which lets no
//! error or panic cross into C. The types of the parameters leave the null checks to the compiler:
//!
//! | in Rust | in C |
//! | --- | --- |
//! | `Option<&T>` | `const T *`, which may be null |
//! | `Option<&mut MaybeUninit<T>>` | `T *`, for the function to fill, which may be null |
//! | `Option<Box<T>>` | `T *`, for the function to free, which may be null |
//!
//! Each family of events has a file, with its structs and its calls. No struct ever changes, so that a program keeps
//! working with a later shared library. Zero is each field's default. Where zero is also a value that a game may mean,
//! a `has_` field beside it says so.
#![expect(unsafe_code, reason = "it exports symbols, and reads C's strings and lists")]

mod arguments;
mod client;
mod environment;
mod feedback;
mod instance;
mod model;
mod owner;
mod result;
mod sight;
mod sound;
mod stage;
mod structs;
mod target;

#[cfg(test)]
mod tests {
    use std::path::Path;

    #[test]
    fn the_header_is_what_cbindgen_makes_of_this_crate() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
        let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
        let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
        let has_changed = builder.generate().unwrap().write_to_file(folder.join("include/emberline.h"));
        assert!(!has_changed, "the header was out of date, and has been written again");
    }
}
