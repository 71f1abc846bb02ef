//! A handle to one script of one effect.

use std::fmt;
use std::sync::Arc;

use crate::effect::Effect;
use crate::format::Entry;
use crate::text::suggestion;

/// A script that is known to exist. It is shown as `effect:script`.
#[derive(Clone, Debug)]
pub struct Script {
    effect: Arc<Effect>,
    name: Arc<str>,
}

impl Script {
    /// Finds one of an effect's own scripts. The error suggests another.
    pub(super) fn find(effect: &Arc<Effect>, name: &str) -> Result<Self, String> {
        let scripts = &effect.file().scripts;
        if scripts.is_empty() {
            return Err(format!("effect {:?} has no scripts", effect.name()));
        }
        if !scripts.contains_key(name) {
            let hint = suggestion(name, scripts.keys().map(String::as_str));
            return Err(format!("effect {:?} has no script {name:?}; {hint}", effect.name()));
        }
        Ok(Self { effect: effect.clone(), name: name.into() })
    }

    /// Returns a stand-in for the hooks of one of an effect's clips, which are fired one by one and never queued.
    pub fn of_clip(effect: &Arc<Effect>, clip: &str) -> Self {
        Self { effect: effect.clone(), name: clip.into() }
    }

    /// Returns the effect whose file holds the script.
    pub fn home(&self) -> &Arc<Effect> {
        &self.effect
    }

    /// Returns the script's entries, in order of time. A script has at least one, and a clip's stand-in has none.
    pub fn entries(&self) -> &[Entry] {
        self.effect.file().scripts.get(&*self.name).map_or(&[], Vec::as_slice)
    }
}

impl PartialEq for Script {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.effect, &other.effect) && self.name == other.name
    }
}

impl fmt::Display for Script {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.effect.name(), self.name)
    }
}
