//! What a file may say, but its artist seldom means.

use crate::format::{ClosedForm, EffectFile, Emitter, Formula, Scaled};

fn of_closed_form(form: &ClosedForm) -> Option<&'static str> {
    let given = |scaled: Scaled| scaled.vector != [0.0; 3];
    match form.kind {
        Formula::Still if [form.a, form.b, form.c].into_iter().any(given) => {
            Some("closed_form has vectors but no type, so nothing moves; name a formula, such as \"arc\"")
        }
        Formula::Explode | Formula::Implode if !given(form.c) => {
            Some("closed_form.c is zero, which flattens the motion; a sphere is `c.vector = [1, 1, 1]`")
        }
        _ => None,
    }
}

fn of_emitters(emitters: &[Emitter], path: &str, doubts: &mut Vec<String>) {
    for (index, emitter) in emitters.iter().enumerate() {
        doubts.extend(
            emitter
                .closed_form
                .iter()
                .filter_map(of_closed_form)
                .map(|doubt| format!("emitter {path}{index}: {doubt}")),
        );
        of_emitters(&emitter.children, &format!("{path}{index}/"), doubts);
    }
}

impl EffectFile {
    /// What is valid, but will most likely not do what was meant.
    pub fn doubts(&self) -> Vec<String> {
        let mut doubts = Vec::new();
        of_emitters(&self.emitters, "", &mut doubts);
        for (kind, rows) in self.owner.iter().flat_map(|owner| &owner.triggers) {
            if !rows.is_sorted_by(|a, b| a.0 < b.0) {
                doubts.push(format!("the thresholds of trigger {kind:?} do not rise, so a row can never play"));
            }
        }
        for (path, _) in self.entries().filter(|(_, entry)| entry.stop.or(entry.destroy) == Some(0)) {
            doubts.push(format!("{path} addresses slot 0, which does nothing; give the effect a `slot`"));
        }
        doubts
    }
}
