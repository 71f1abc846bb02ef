//! A piece of a formula that knows how many numbers it gives, since Effekseer converts between widths and formulas do not.

use std::fmt;

use crate::import::builders::rounded;
use crate::material::numbers;

const COMPONENTS: [char; 4] = ['x', 'y', 'z', 'w'];

/// Its text is a name, a call or a number, and so needs no brackets.
#[derive(Clone)]
pub(super) struct Value {
    pub(super) text: String,
    pub(super) width: usize,
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Value {
    pub(super) fn new(text: impl Into<String>, width: usize) -> Self {
        Self { text: text.into(), width }
    }

    pub(super) fn constant(values: &[f64]) -> Self {
        let values: Vec<_> = values.iter().map(|&value| rounded(value)).collect();
        Self::new(numbers(&values), values.len())
    }

    /// Converts it as Effekseer does: one number fills all, a longer vector is cut, and a shorter one ends in 0 and 1.
    pub(super) fn to_width(&self, width: usize) -> Self {
        let text = match self.width {
            own if own == width => return self.clone(),
            own if own > width => return self.pick(&[0, 1, 2][..width]),
            1 => format!("vec({})", vec![self.text.as_str(); width].join(", ")),
            own => format!("vec({self}, {})", ["0", "0", "0", "1"][own..width].join(", ")),
        };
        Self::new(text, width)
    }

    /// The same, but a single number stays one, for an operation that spreads it by itself.
    pub(super) fn to_width_or_number(&self, width: usize) -> Self {
        if self.width == 1 { self.clone() } else { self.to_width(width) }
    }

    /// Takes some of its components.
    pub(super) fn pick(&self, components: &[usize]) -> Self {
        let needed_width = components.iter().max().map_or(0, |last| last + 1);
        let whole = if needed_width > self.width { self.to_width(4) } else { self.clone() };
        // A dot after a number would be read as a part of it.
        let is_number = !whole.text.starts_with(|first: char| first.is_ascii_alphabetic());
        let letters: String = components.iter().map(|&component| COMPONENTS[component]).collect();
        Self::new(
            if is_number { format!("({whole}).{letters}") } else { format!("{whole}.{letters}") },
            components.len(),
        )
    }
}
