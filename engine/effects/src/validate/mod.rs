//! Checks every number of an effect against its stated range, and the keys that only make sense together.

mod animation;
mod drawables;
mod emitter;
mod scripts;
mod table;

use emberline_proto::limits;

use self::emitter::tree;
use self::table::*;
use crate::format::*;

const PARAMETERS_MAX: usize = 30;

pub(crate) fn validate(file: &EffectFile) -> Checked {
    let root = Table { file, path: String::new() };
    root.require("version", file.version == VERSION, format_args!("must be {VERSION}"))?;
    root.numbers("tolerance", file.tolerance, 0.0005..=0.25)?;
    root.count("parameters", file.parameters.len(), PARAMETERS_MAX)?;
    for (name, &Parameter { default, min, max }) in &file.parameters {
        let table = root.enter("parameters");
        let plain = name.len() <= limits::NAME_BYTES_MAX && *name == name.to_lowercase();
        table.require(name, plain, format_args!("must be at most {} bytes, in lower case", limits::NAME_BYTES_MAX))?;
        table.require(name, BUILT_IN_PARAMETERS.iter().all(|(built_in, _)| built_in != name), "is built in")?;
        table.numbers(name, [min, max], COUNT)?;
        table.require(name, (min..=max).contains(&default), "needs its default between its min and max")?;
    }
    root.require("range", file.range > 0.0, "must be above 0")?;
    let drawn = file.emitters.len() + file.painted_textures().count() > 0;
    let cause = "is missing; an effect needs an emitter, another drawable, a model, an owner or a script";
    root.require(
        "emitter",
        drawn
            || file.owner.is_some()
            || file.model.is_some()
            || file.default_script.is_some()
            || !file.scripts.is_empty(),
        cause,
    )?;
    drawables::check(&root)?;
    scripts::check(&root)?;
    let mut count = 0;
    for (index, emitter) in file.emitters.iter().enumerate() {
        tree(&root.enter("emitter").enter(index), emitter, None, (1, false), &mut count)?;
    }
    Ok(())
}
