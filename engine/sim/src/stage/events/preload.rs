//! The event that names the effects which a level will need.

use std::collections::BTreeSet;

use emberline_proto::limits;
use emberline_proto::v1::{self, refusal::Reason};

use crate::cache::PreloadKey;
use crate::input::{Checked, Sender, checks, refuse};
use crate::stage::Stage;

/// The most lists that a stage holds: one for each sender, layer and scale.
const LISTS_MAX: usize = 64;

pub(super) fn replace_list(stage: &mut Stage, sender: &Sender, event: &v1::Preload) -> Checked {
    let limit = limits::PRELOAD_EFFECTS_MAX;
    if event.effects.len() > limit {
        return refuse(Reason::Limit, format!("a preload may name {limit} effects"));
    }
    let layer = checks::layer(event.layer)?.unwrap_or(0);
    let key = PreloadKey { sender: sender.clone(), layer, scale_bits: checks::scale(event.scale)?.to_bits() };
    if !event.effects.is_empty() && stage.visuals.plays.preload_lists_with(&key) > LISTS_MAX {
        return refuse(Reason::Limit, format!("the stage is at its limit of {LISTS_MAX} lists of preloaded effects"));
    }

    let editor = stage.editor();
    let mut effects = event.effects.iter().map(|name| editor.find_effect(name)).collect::<Checked<Vec<_>>>()?;
    let mut named = BTreeSet::new();
    effects.retain(|effect| named.insert(effect.name().to_string()));
    stage.visuals.plays.preload(key, effects, &mut stage.scene.sleep);
    Ok(())
}
