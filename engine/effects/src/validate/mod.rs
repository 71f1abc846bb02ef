//! Checks every number of an effect against its stated range, and the keys that only make sense together.
//!
//! # How it works
//! The checks walk the file from its root with a [`Table`], which knows its own path. The first check that fails ends
//! the walk with a fault. `birth.life = -1` in a file's first emitter gives:
//!
//! ```text
//! path:  emitter.0.birth.life
//! cause: life reaches -1; it must be from 0 to 3600
//! ```
//!
//! No range holds a NaN, so whatever passes is a number.

mod animation;
mod births;
mod channel;
mod combinations;
mod draw;
mod drawables;
mod emitter;
mod hooks;
mod material;
mod over_life;
mod ranges;
mod scripts;
mod shape;
mod table;

use emberline_proto::limits;

use self::ranges::{LARGE, TOLERANCE};
use self::table::{Checked, Table};
use crate::format::{BUILT_IN_PARAMETERS, DeclaredParameter, EffectFile, PARAMETERS_MAX, Parameter, VERSION};

/// Returns the first fault of a file, if it has any.
pub(crate) fn validate(file: &EffectFile) -> Checked {
    let root = Table::root_of(file);
    root.require("version", file.version == VERSION, format_args!("must be {VERSION}"))?;
    root.numbers("tolerance", file.tolerance, TOLERANCE)?;
    let variants_max = limits::VARIANTS_MAX;
    let has_few_variants = file.variants.is_none_or(|count| count <= variants_max);
    root.require("variants", has_few_variants, format_args!("must be at most {variants_max}"))?;
    root.count("parameters", file.parameters.len(), PARAMETERS_MAX)?;
    for (name, parameter) in &file.parameters {
        check_parameter(&root.enter("parameters"), name, *parameter)?;
    }
    let colors_max = limits::COLOR_PARAMETERS_MAX;
    let has_few_colors = file.color_parameters().count() <= colors_max;
    root.require("parameters", has_few_colors, format_args!("may have at most {colors_max} colours"))?;
    root.require("range", file.range > 0.0, "must be above 0")?;
    let cause = "is missing; an effect needs an emitter, another drawable, a model, an owner or a script";
    root.require("emitter", has_content(file), cause)?;

    drawables::check_drawables(&root)?;
    scripts::check_owner_and_scripts(&root)?;
    emitter::check_emitters(&root)
}

fn check_parameter(table: &Table<'_>, name: &str, declared: DeclaredParameter) -> Checked {
    let is_plain = name.len() <= limits::NAME_BYTES_MAX && name == name.to_lowercase();
    table.require(name, is_plain, format_args!("must be at most {} bytes, in lower case", limits::NAME_BYTES_MAX))?;
    let is_built_in = BUILT_IN_PARAMETERS.iter().any(|(built_in, _)| *built_in == name);
    table.require(name, !is_built_in, "is built in")?;
    let DeclaredParameter::Number(Parameter { default, min, max }) = declared else { return Ok(()) };
    table.numbers(name, [min, max], LARGE)?;
    table.require(name, (min..=max).contains(&default), "needs its default between its min and max")
}

fn has_content(file: &EffectFile) -> bool {
    !file.emitters.is_empty()
        || !file.paints().is_empty()
        || !file.lights.is_empty()
        || !file.texts.is_empty()
        || file.owner.is_some()
        || file.model.is_some()
        || file.default_script.is_some()
        || !file.scripts.is_empty()
}
