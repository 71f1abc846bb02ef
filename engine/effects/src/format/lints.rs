//! Warns of what a file may say, but its artist seldom means.

use super::{ClosedForm, EffectFile, Emit, Emitter, Formula, Scaled};

impl EffectFile {
    /// Returns a message for each thing that is valid, but will most likely not do what was meant.
    pub fn lints(&self) -> Vec<String> {
        let mut lints = Vec::new();
        lint_emitters(&self.emitters, self, "", &mut lints);
        for (kind, rows) in self.owner.iter().flat_map(|owner| &owner.triggers) {
            if !rows.is_sorted_by(|(threshold, _), (next_threshold, _)| threshold < next_threshold) {
                lints.push(format!("the thresholds of trigger {kind:?} do not rise, so a row can never play"));
            }
        }
        for (path, entry) in self.entries() {
            if entry.stop.or(entry.destroy) == Some(0) {
                lints.push(format!("{path} addresses slot 0, which does nothing; give the effect a `slot`"));
            }
        }
        lints
    }
}

/// Adds the lints of these emitters and their descendants. `prefix` is their parent's index path, such as `0/2/`.
fn lint_emitters(emitters: &[Emitter], file: &EffectFile, prefix: &str, lints: &mut Vec<String>) {
    for (index, emitter) in emitters.iter().enumerate() {
        if let Some(lint) = emitter.closed_form.as_ref().and_then(closed_form_lint) {
            lints.push(format!("emitter {prefix}{index}: {lint}"));
        }
        if let Some(lint) = capacity_lint(emitter, file) {
            lints.push(format!("emitter {prefix}{index}: {lint}"));
        }
        lint_emitters(&emitter.children, file, &format!("{prefix}{index}/"), lints);
    }
}

fn closed_form_lint(form: &ClosedForm) -> Option<&'static str> {
    let is_given = |scaled: Scaled| scaled.vector != [0.0; 3];
    match form.kind {
        Formula::Still if is_given(form.a) || is_given(form.b) || is_given(form.c) => {
            Some("closed_form has vectors but no type, so nothing moves; name a formula, such as \"arc\"")
        }
        Formula::Explode | Formula::Implode if !is_given(form.c) => {
            Some("closed_form.c is zero, which flattens the motion; a sphere is `c.vector = [1, 1, 1]`")
        }
        _ => None,
    }
}

/// Warns if an emitter needs more particles than any can hold. One that leaves `max_live` out expects to get them all.
fn capacity_lint(emitter: &Emitter, file: &EffectFile) -> Option<String> {
    let Emit { rate, duration, total, max_live, .. } = &emitter.emit;
    let life = emitter.birth.life.least(file);
    let filling_seconds = if *duration > 0.0 { life.min(*duration) } else { life };
    let needed = (rate.least(file) * filling_seconds) as u32;

    let has_default_cap = *max_live == Emit::default().max_live;
    let total_passes_cap = *total == 0 || total > max_live;
    if has_default_cap && needed > *max_live && total_passes_cap {
        Some(format!(
            "its rate and life need {needed} particles at once, and an emitter holds {max_live}; use `copies`"
        ))
    } else {
        None
    }
}
