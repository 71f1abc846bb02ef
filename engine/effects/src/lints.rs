//! What a file may say, but its artist seldom means.

use crate::format::{ClosedForm, EffectFile, Emit, Emitter, Formula, Scaled};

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

/// An emitter that leaves `max_live` out expects to get all that it emits.
fn of_need(emitter: &Emitter, file: &EffectFile) -> Option<String> {
    let Emit { rate, duration, total, max_live, .. } = &emitter.emit;
    let life = emitter.birth.life.bounds(file)[0];
    let seconds = if *duration > 0.0 { life.min(*duration) } else { life };
    let need = (rate.bounds(file)[0] * seconds) as u32;
    let is_short = *max_live == Emit::default().max_live && need > *max_live && (*total == 0 || total > max_live);
    is_short.then(|| {
        format!("its rate and life need {need} particles at once, and an emitter holds {max_live}; use `copies`")
    })
}

fn of_emitters(emitters: &[Emitter], file: &EffectFile, path: &str, lints: &mut Vec<String>) {
    for (index, emitter) in emitters.iter().enumerate() {
        let of_form = emitter.closed_form.as_ref().and_then(of_closed_form).map(String::from);
        for doubt in of_form.into_iter().chain(of_need(emitter, file)) {
            lints.push(format!("emitter {path}{index}: {doubt}"));
        }
        of_emitters(&emitter.children, file, &format!("{path}{index}/"), lints);
    }
}

impl EffectFile {
    /// What is valid, but will most likely not do what was meant.
    pub fn lints(&self) -> Vec<String> {
        let mut lints = Vec::new();
        of_emitters(&self.emitters, self, "", &mut lints);
        for (kind, rows) in self.owner.iter().flat_map(|owner| &owner.triggers) {
            if !rows.is_sorted_by(|a, b| a.0 < b.0) {
                lints.push(format!("the thresholds of trigger {kind:?} do not rise, so a row can never play"));
            }
        }
        for (path, _) in self.entries().filter(|(_, entry)| entry.stop.or(entry.destroy) == Some(0)) {
            lints.push(format!("{path} addresses slot 0, which does nothing; give the effect a `slot`"));
        }
        lints
    }
}
