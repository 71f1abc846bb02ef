//! A place in Godot's text, from which words, strings and punctuation are taken.

use crate::import::syntax::limits::{CUT_SHORT, check_element_count};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// The text, and how much of it has been read.
pub(super) struct Cursor<'a> {
    text: &'a str,
    rest: &'a str,
    element_count: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, rest: text.trim_start_matches(BYTE_ORDER_MARK), element_count: 0 }
    }

    pub(super) fn text(&self) -> &'a str {
        self.text
    }

    pub(super) fn rest(&self) -> &'a str {
        self.rest
    }

    /// Returns the number of the line that has been reached, from 1.
    pub(super) fn line(&self) -> usize {
        let read = &self.text[..self.text.len() - self.rest.len()];
        read.matches('\n').count() + 1
    }

    /// Counts one more element towards the file's limit.
    pub(super) fn count_element(&mut self) -> Result<(), String> {
        self.element_count += 1;
        check_element_count(self.element_count)
    }

    /// Passes over white space, and over comments, which run from a semicolon to the end of the line.
    pub(super) fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with(';') {
            self.take_while(|character| character != '\n');
            self.rest = self.rest.trim_start();
        }
    }

    /// Returns the next character that is not blank.
    pub(super) fn peek(&mut self) -> Option<char> {
        self.skip_blanks();
        self.rest.chars().next()
    }

    /// Passes over a character if it is next, and returns whether it was.
    pub(super) fn skip(&mut self, wanted: char) -> bool {
        let is_next = self.peek() == Some(wanted);
        if is_next {
            self.rest = &self.rest[wanted.len_utf8()..];
        }
        is_next
    }

    pub(super) fn expect(&mut self, wanted: char) -> Result<(), String> {
        if self.skip(wanted) { Ok(()) } else { Err(self.unexpected(&format!("{wanted:?}"))) }
    }

    fn unexpected(&mut self, wanted: &str) -> String {
        match self.peek() {
            Some(found) => format!("expected {wanted}, but found {found:?}"),
            None => CUT_SHORT.into(),
        }
    }

    pub(super) fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let length = self.rest.find(|character| !is_wanted(character)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// Takes a name or a number.
    pub(super) fn word(&mut self) -> Result<&'a str, String> {
        self.skip_blanks();
        let word = self.take_while(|character| character.is_ascii_alphanumeric() || "_-+.".contains(character));
        if word.is_empty() { Err(self.unexpected("a name or a value")) } else { Ok(word) }
    }

    /// Takes a string in quotes, which may run over several lines.
    pub(super) fn string(&mut self) -> Result<String, String> {
        self.expect('"')?;
        let start = self.rest;
        let mut string = String::new();
        loop {
            string += self.take_while(|character| character != '"' && character != '\\');
            let character = match self.take_character() {
                Some('"') => return Ok(string),
                Some(_) => self.escaped_character(),
                None => None,
            };
            let Some(character) = character else {
                // The line to show is the one where the string starts.
                self.rest = start;
                return Err(format!("a string has no end, or {CUT_SHORT}"));
            };
            string.push(character);
        }
    }

    fn take_character(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    /// Takes what follows a backslash.
    fn escaped_character(&mut self) -> Option<char> {
        Some(match self.take_character()? {
            'b' => '\u{8}',
            'f' => '\u{c}',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'u' => self.utf16_character(),
            'U' => self.hexadecimal(6).and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER),
            other => other,
        })
    }

    /// Takes the four digits after `\u`, and a second such escape if they are only half a character.
    fn utf16_character(&mut self) -> char {
        let mut units = Vec::from_iter(self.hexadecimal(4));
        let is_half = units.first().is_some_and(|&unit| char::from_u32(unit).is_none());
        if is_half && let Some(rest) = self.rest.strip_prefix("\\u") {
            self.rest = rest;
            units.extend(self.hexadecimal(4));
        }
        let decoded = char::decode_utf16(units.into_iter().map(|unit| unit as u16)).next();
        decoded.and_then(Result::ok).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    fn hexadecimal(&mut self, digit_count: usize) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(digit_count)?;
        let number = u32::from_str_radix(digits, 16).ok()?;
        self.rest = rest;
        Some(number)
    }
}
