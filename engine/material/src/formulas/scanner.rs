//! Reads the signs, numbers and names of a formula.

/// An error quotes this much of the text from where it arose.
const QUOTED_CHARACTERS_MAX: usize = 20;

/// The two spellings of a value's four components.
const COMPONENT_LETTERS: [&str; 2] = ["xyzw", "rgba"];

/// A cursor over a formula. It always stands at the start of something other than white space, or at the end.
pub(super) struct Scanner<'a> {
    unread: &'a str,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(formula: &'a str) -> Self {
        Self { unread: formula.trim_start() }
    }

    /// Reads so many bytes, and the white space after them.
    fn advance(&mut self, length: usize) -> &'a str {
        let (read, rest) = self.unread.split_at(length);
        self.unread = rest.trim_start();
        read
    }

    /// Returns the length of the name or the word that comes next.
    fn word_length(&self) -> usize {
        let ends_word = |character: char| !character.is_ascii_alphanumeric() && character != '_';
        self.unread.find(ends_word).unwrap_or(self.unread.len())
    }

    fn unexpected(&self, expected: &str) -> String {
        if self.unread.is_empty() {
            return format!("the formula ends where it needs {expected}");
        }
        let quoted: String = self.unread.chars().take(QUOTED_CHARACTERS_MAX).collect();
        format!("the formula needs {expected} at {quoted:?}")
    }

    /// Reads a sign, if it comes next.
    pub(super) fn take(&mut self, sign: char) -> bool {
        let is_next = self.unread.starts_with(sign);
        if is_next {
            self.advance(sign.len_utf8());
        }
        is_next
    }

    pub(super) fn expect(&mut self, sign: char) -> Result<(), String> {
        if self.take(sign) { Ok(()) } else { Err(self.unexpected(&format!("{sign:?}"))) }
    }

    pub(super) fn expect_end(&self) -> Result<(), String> {
        if self.unread.is_empty() { Ok(()) } else { Err(self.unexpected("one of + - * /, or its end,")) }
    }

    pub(super) fn name(&mut self) -> Result<&'a str, String> {
        match self.word_length() {
            0 => Err(self.unexpected("a number or a name")),
            length => Ok(self.advance(length)),
        }
    }

    /// Reads the letters after a dot, such as `rgb`, as the indices of components.
    pub(super) fn components(&mut self) -> Result<Vec<usize>, String> {
        let letters = self.name()?;
        let indices_in = |spelling: &str| letters.chars().map(|letter| spelling.find(letter)).collect::<Option<_>>();
        let indices = COMPONENT_LETTERS.into_iter().find_map(indices_in);
        indices.ok_or_else(|| format!(".{letters} names no components; use the letters of xyzw or of rgba"))
    }

    /// Reads a number such as `1.5e-3` or a colour such as `#ff8800`, if one comes next.
    pub(super) fn numbers(&mut self) -> Result<Option<Vec<f32>>, String> {
        if self.take('#') {
            return self.color().map(Some);
        }
        if !self.unread.starts_with(|character: char| character.is_ascii_digit() || character == '.') {
            return Ok(None);
        }
        let mut previous = ' ';
        let ends_number = |character: char| {
            let is_exponent_sign = matches!(character, '+' | '-') && matches!(previous, 'e' | 'E');
            previous = character;
            !character.is_ascii_alphanumeric() && character != '.' && !is_exponent_sign
        };
        let text = self.advance(self.unread.find(ends_number).unwrap_or(self.unread.len()));
        let number = text.parse().map_err(|_| format!("{text:?} is no number"))?;
        Ok(Some(vec![number]))
    }

    /// Reads the digits of a colour, as its red, green and blue.
    fn color(&mut self) -> Result<Vec<f32>, String> {
        let digits = self.advance(self.word_length());
        match u32::from_str_radix(digits, 16) {
            // The short form repeats each digit: `#f80` is `#ff8800`.
            Ok(packed) if digits.len() == 3 => Ok([8, 4, 0].map(|shift| (packed >> shift & 0xf) as f32 / 15.0).into()),
            Ok(packed) if digits.len() == 6 => {
                Ok(packed.to_be_bytes()[1..].iter().map(|&byte| f32::from(byte) / 255.0).collect())
            }
            _ => Err(format!("#{digits} is no colour; write #rrggbb or #rgb")),
        }
    }
}
