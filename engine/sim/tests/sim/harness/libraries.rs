//! Libraries of effects that are written out in a test.

use std::sync::Arc;

use emberline_effects::{Effect, Library};

/// Makes a library from each effect's name, and the lines of its file that follow the version.
pub fn library_of(effects: &[(&str, &str)]) -> Arc<Library> {
    let mut library = Library::default();
    for (name, text) in effects {
        match Effect::from_toml(name, &format!("version = 1\n{text}")) {
            Ok(effect) => library.insert(effect),
            Err(error) => panic!("{error}\n{text}"),
        };
    }
    Arc::new(library)
}

/// Makes a library whose one effect, `test`, has these lines after its first `[[emitter]]`.
pub fn emitter_library(emitter: &str) -> Arc<Library> {
    library_of(&[("test", &format!("[[emitter]]\n{emitter}"))])
}
