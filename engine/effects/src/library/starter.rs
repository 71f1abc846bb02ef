//! The starter library: the effects and models that are inside the binary.

use super::Library;
use crate::assets::Texture;
use crate::effect::{AssetSource, Effect};

/// One file of the crate's `starter` folder.
struct StarterEffect {
    name: &'static str,
    toml: &'static str,
}

/// Includes the file `starter/NAME.toml` for each name.
macro_rules! starter_effects {
    ($($name:literal),*) => {
        &[$(StarterEffect { name: $name, toml: include_str!(concat!("../../starter/", $name, ".toml")) }),*]
    };
}

const STARTER_EFFECTS: &[StarterEffect] = starter_effects!(
    "campfire",
    "chain-lightning",
    "combatant",
    "explosion",
    "fireball",
    "fireflies",
    "fireworks",
    "fountain",
    "frost-nova",
    "healing",
    "inferno",
    "mage",
    "marker",
    "plaza",
    "portal",
    "ray",
    "shield",
    "shock",
    "slash",
    "sparks",
    "thunderbolt",
    "thunderstrike",
    "torch"
);

impl Library {
    /// Returns a library of the effects and models that are inside the binary.
    pub fn starter() -> Self {
        Texture::paint_all_built_in();
        let mut library = Self::default();
        for name in emberline_starter_models::NAMES {
            let effect = Effect::of_model(name, name, AssetSource::BuiltInOnly);
            library.insert(effect.expect("a test loads every built-in model"));
        }
        for StarterEffect { name, toml } in STARTER_EFFECTS {
            library.insert(Effect::from_toml(name, toml).expect("a test parses every starter effect"));
        }
        library
    }

    /// Returns the names of the starter effects.
    pub fn starter_names() -> impl Iterator<Item = &'static str> {
        STARTER_EFFECTS.iter().map(|effect| effect.name)
    }

    /// Returns the TOML of a starter effect, to begin one's own from.
    pub fn starter_text(name: &str) -> Option<&'static str> {
        let effect = STARTER_EFFECTS.iter().find(|effect| effect.name.eq_ignore_ascii_case(name))?;
        Some(effect.toml)
    }
}
