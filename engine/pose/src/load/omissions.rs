//! The list of what a file has and its model leaves out.

/// Phrases such as "the lines of mesh 2", in the order in which they were met.
#[derive(Default)]
pub(super) struct Omissions(Vec<String>);

impl Omissions {
    /// Adds a phrase.
    pub(super) fn add(&mut self, phrase: String) {
        self.0.push(phrase);
    }

    /// Adds a phrase, unless it is there already.
    pub(super) fn add_once(&mut self, phrase: impl Into<String>) {
        let phrase = phrase.into();
        if !self.0.contains(&phrase) {
            self.add(phrase);
        }
    }

    /// Gives up the list, for [`Model::omissions`](crate::Model::omissions).
    pub(super) fn into_phrases(self) -> Vec<String> {
        self.0
    }
}
