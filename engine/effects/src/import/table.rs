//! Builds TOML that a person can read: keys in order, short tables on one line, and no empty ones.

use std::fmt::{self, Write};

/// A longer table is written key by key.
const LINE_CHARACTERS_MAX: usize = 110;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Item {
    /// Written as it is.
    Word(String),
    List(Vec<Item>),
    Table(Table),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Table {
    entries: Vec<(&'static str, Item)>,
    /// An emitter's.
    pub(super) children: Vec<Table>,
}

/// Seven significant digits, which is all that an `f32` keeps.
fn rounded(number: f64) -> f64 {
    format!("{number:.6e}").parse::<f64>().unwrap_or(0.0).clamp(-1e7, 1e7) + 0.0
}

impl From<f64> for Item {
    fn from(number: f64) -> Self {
        Self::Word(if number == f64::INFINITY {
            "inf".into()
        } else {
            rounded(if number.abs() >= 1e-9 { number } else { 0.0 }).to_string()
        })
    }
}

impl From<bool> for Item {
    fn from(flag: bool) -> Self {
        Self::Word(flag.to_string())
    }
}

impl From<&str> for Item {
    fn from(text: &str) -> Self {
        let plain: String = text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
        Self::Word(format!("\"{}\"", plain.replace('\\', "\\\\").replace('"', "\\\"")))
    }
}

impl From<String> for Item {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<Table> for Item {
    fn from(table: Table) -> Self {
        Self::Table(table)
    }
}

impl<T: Into<Item>> From<Vec<T>> for Item {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Item>, const N: usize> From<[T; N]> for Item {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}

/// What a number is multiplied by, and whether it is then in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Unit(pub(super) f64, pub(super) bool);

impl Unit {
    pub(super) const PLAIN: Self = Self(1.0, false);
    pub(super) const DEGREES: Self = Self(1.0, true);

    pub(super) fn times(self, factor: f64) -> Self {
        Self(self.0 * factor, self.1)
    }

    pub(super) fn one(self, number: f64) -> Item {
        match Item::from(number * self.0) {
            Item::Word(digits) if self.1 && digits != "0" => format!("{digits}deg").into(),
            plain => plain,
        }
    }

    /// One number if its ends are equal.
    pub(super) fn range(self, ends: [f64; 2]) -> Item {
        let [a, b] =
            if (ends[0] <= ends[1]) == (self.0 >= 0.0) { ends } else { [ends[1], ends[0]] }.map(|end| self.one(end));
        if a == b { a } else { [a, b].into() }
    }
}

impl Table {
    pub(super) fn new() -> Self {
        Self::default()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn get(&self, key: &str) -> Option<&Item> {
        self.entries.iter().find(|(known, _)| *known == key).map(|(_, item)| item)
    }

    /// Sets a key, even to an empty table.
    pub(super) fn insist(&mut self, key: &'static str, item: impl Into<Item>) {
        self.entries.retain(|(known, _)| *known != key);
        self.entries.push((key, item.into()));
    }

    /// An empty table or list is left out.
    pub(super) fn set(&mut self, key: &'static str, item: impl Into<Item>) {
        match item.into() {
            Item::Table(table) if table.is_empty() => {}
            Item::List(list) if list.is_empty() => {}
            item => self.insist(key, item),
        }
    }

    pub(super) fn with(mut self, key: &'static str, item: impl Into<Item>) -> Self {
        self.set(key, item);
        self
    }

    /// Leaves out what equals its default.
    pub(super) fn unless(self, key: &'static str, item: impl Into<Item>, default: impl Into<Item>) -> Self {
        let item = item.into();
        if item == default.into() { self } else { self.with(key, item) }
    }

    pub(super) fn maybe(self, key: &'static str, item: Option<impl Into<Item>>) -> Self {
        item.into_iter().fold(self, |table, item| table.with(key, item))
    }

    /// As a channel whose default is `neutral`: a lone start is a bare range, and the default is an empty table.
    pub(super) fn channel(self, neutral: f64) -> Item {
        let neutral = Item::from(if self.get("curve").is_some() { 0.0 } else { neutral });
        let eases_nowhere = self
            .get("end")
            .is_some_and(|end| matches!(end, Item::Word(_)) && Some(end) == self.get("start").or(Some(&neutral)));
        let idle = |key: &str| {
            eases_nowhere && self.get("middle").is_none() && ["end", "slopes", "ease", "group"].contains(&key)
        };
        let entries: Vec<_> = self
            .entries
            .iter()
            .filter(|(key, item)| !(idle(key) || *key == "start" && *item == neutral))
            .cloned()
            .collect();
        match &entries[..] {
            [("start", range)] => range.clone(),
            _ => Self { entries, children: Vec::new() }.into(),
        }
    }

    fn write(&self, prefix: &str, text: &mut String) -> fmt::Result {
        for (key, item) in &self.entries {
            let line = format!("{prefix}{key} = {item}");
            match item {
                Item::Table(table) if table.entries.len() == 1 || line.len() > LINE_CHARACTERS_MAX => {
                    table.write(&format!("{prefix}{key}."), text)?
                }
                Item::List(tables) if line.len() > LINE_CHARACTERS_MAX && matches!(tables[0], Item::Table(_)) => {
                    writeln!(
                        text,
                        "{prefix}{key} = [\n{}]",
                        tables.iter().map(|table| format!("  {table},\n")).collect::<String>()
                    )?;
                }
                _ => writeln!(text, "{line}")?,
            }
        }
        Ok(())
    }

    fn write_emitter(&self, header: &str, text: &mut String) -> fmt::Result {
        writeln!(text, "\n[[{header}]]")?;
        self.write("", text)?;
        self.children.iter().try_for_each(|child| child.write_emitter(&format!("{header}.child"), text))
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => f.write_str(word),
            Self::List(items) => write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
            Self::Table(table) if table.is_empty() => f.write_str("{}"),
            Self::Table(table) => {
                write!(
                    f,
                    "{{ {} }}",
                    table.entries.iter().map(|(key, item)| format!("{key} = {item}")).collect::<Vec<_>>().join(", ")
                )
            }
        }
    }
}

/// A whole file, with its notes as comments.
pub(super) fn document(notes: &[String], root: &Table, emitters: &[Table]) -> String {
    let mut text: String = notes.iter().map(|note| format!("# {}\n", note.replace(char::is_control, " "))).collect();
    // Writing to a string cannot fail.
    let _ = root
        .write("", &mut text)
        .and_then(|()| emitters.iter().try_for_each(|emitter| emitter.write_emitter("emitter", &mut text)));
    text
}

/// Keys of `[at, value]`, without those that a straight line passes within a ten-thousandth of the curve's range, or further if
/// there would be more than a curve may have.
pub(super) fn curve(points: &[[f64; 2]], unit: Unit) -> Item {
    let values = || points.iter().map(|point| point[1]);
    let mut slack = ((values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)) * 1e-4).max(1e-9);
    loop {
        let mut kept = Vec::from_iter(points.first().copied());
        let mut anchor = 0;
        for next in 2..points.len() {
            let ([from, low], [to, high]) = (points[anchor], points[next]);
            let fits = |&[at, value]: &[f64; 2]| {
                to > from && (low + (high - low) * (at - from) / (to - from) - value).abs() <= slack
            };
            if next - anchor > 256 || !points[anchor + 1..next].iter().all(fits) {
                anchor = next - 1;
                kept.push(points[anchor]);
            }
        }
        kept.extend(points.last().filter(|_| points.len() > 1));
        if kept.len() <= emberline_proto::limits::CURVE_KEYS_MAX || !slack.is_finite() {
            return kept.into_iter().map(|[at, value]| [at.into(), unit.one(value)]).collect::<Vec<[Item; 2]>>().into();
        }
        slack *= 4.0;
    }
}

/// Red, green, blue and alpha channels as a tint. A steady colour is written as one.
pub(super) fn tint(channels: [Item; 4], hsv: bool) -> Table {
    let steady = |item: &Item| match item {
        Item::Word(digits) => digits.parse::<f64>().ok(),
        Item::Table(table) if table.is_empty() => Some(1.0),
        _ => None,
    };
    let bytes: Option<Vec<_>> = channels[..3]
        .iter()
        .map(|item| Some((steady(item).filter(|_| !hsv)?.clamp(0.0, 1.0) * 255.0).round() as u8))
        .collect();
    let [red, green, blue, alpha] = channels;
    let table = match bytes.as_deref() {
        Some(&[r, g, b]) => Table::new().unless("rgb", format!("#{r:02x}{g:02x}{b:02x}"), "#ffffff"),
        _ => Table::new().with("red", red).with("green", green).with("blue", blue).unless("hsv", hsv, false),
    };
    table.with("alpha", alpha)
}
