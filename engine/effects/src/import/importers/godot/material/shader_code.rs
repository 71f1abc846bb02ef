//! Gleans from a shader's text how it blends and which of Godot's inputs it uses. The code itself is not run.

use std::collections::BTreeSet;

use crate::import::context::ImportContext;
use crate::import::importers::godot::scene::FILE_KEY;
use crate::import::syntax::Element;

/// Only this much of a shader is looked at, which is many times a long one.
const CODE_BYTES_MAX: usize = 1 << 18;

/// The words of a shader, without its comments.
pub(super) struct ShaderCode {
    words: BTreeSet<String>,
}

impl ShaderCode {
    /// Reads a `Shader` or a `VisualShader`, or returns `None` if its text is not to be had.
    pub(super) fn read(shader: &Element, context: &ImportContext<'_>) -> Option<Self> {
        let file = shader.get(FILE_KEY);
        let bytes = if file.exists() {
            context.files.read_original(&file.text).ok()?
        } else {
            shader.get("code").text.clone().into()
        };
        let text = String::from_utf8_lossy(&bytes[..bytes.len().min(CODE_BYTES_MAX)]);
        let is_separator = |character: char| !character.is_ascii_alphanumeric() && character != '_';
        let words: BTreeSet<_> = without_comments(&text).split(is_separator).map(String::from).collect();
        words.contains("shader_type").then_some(Self { words })
    }

    /// Returns whether the code has a word, such as `blend_add` or `ALPHA`.
    pub(super) fn has(&self, word: &str) -> bool {
        self.words.contains(word)
    }
}

fn without_comments(mut text: &str) -> String {
    let mut code = String::new();
    while let Some((before, after)) = text.split_once('/') {
        code += before;
        code.push(' ');
        let comment_end = match after.as_bytes().first() {
            Some(b'/') => "\n",
            Some(b'*') => "*/",
            // It was a division.
            _ => "",
        };
        text = after.split_once(comment_end).map_or("", |(_, rest)| rest);
    }
    code + text
}
