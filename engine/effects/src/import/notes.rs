//! Collects what an import could not carry over: each loss once, with the nodes that have it.

use super::syntax::Element;

/// The most losses that are named.
const LOSSES_MAX: usize = 200;
/// A note names this many of its nodes, and counts the rest.
const NODES_NAMED_MAX: usize = 12;

/// The losses of one import. Each becomes a note such as `sound is left out (0 "Bang", 1 "Echo")`.
#[derive(Default)]
pub(super) struct Notes {
    /// The words that name the node which is being converted, or `None` while losses are the whole file's.
    current_node: Option<String>,
    losses: Vec<Loss>,
    /// Whether any loss was dropped because there were [`LOSSES_MAX`] already.
    has_more_losses: bool,
}

/// Something that could not be carried over.
struct Loss {
    what: String,
    /// The nodes that have the loss. There are none if it is the whole file's.
    nodes: Vec<String>,
}

impl Notes {
    /// Counts the losses that follow as those of the node with this index path and name.
    pub(super) fn enter_node(&mut self, index_path: &str, name: &str) {
        self.current_node = Some(format!("{index_path} {name:?}"));
    }

    /// Counts the losses that follow as the whole file's.
    pub(super) fn leave_node(&mut self) {
        self.current_node = None;
    }

    /// Records a loss of the current node.
    pub(super) fn add(&mut self, what: impl Into<String>) {
        let what = what.into();
        let index = match self.losses.iter().position(|loss| loss.what == what) {
            Some(index) => index,
            None if self.losses.len() == LOSSES_MAX => {
                self.has_more_losses = true;
                return;
            }
            None => {
                self.losses.push(Loss { what, nodes: Vec::new() });
                self.losses.len() - 1
            }
        };
        let nodes = &mut self.losses[index].nodes;
        if let Some(node) = &self.current_node
            && nodes.last() != Some(node)
        {
            nodes.push(node.clone());
        }
    }

    /// Records a loss of the current node, if it applies.
    pub(super) fn add_if(&mut self, applies: bool, what: &str) {
        if applies {
            self.add(what);
        }
    }

    /// Records each key of `element` that the importer did not understand; see [`Element::ignored_keys`].
    pub(super) fn add_ignored_keys(&mut self, element: &Element, is_inert: impl Fn(&str) -> bool) {
        for path in element.ignored_keys(is_inert) {
            self.add(format!("the key {path:?} is ignored"));
        }
    }

    /// Returns a message for each loss, in the order in which they were first met.
    pub(super) fn messages(&self) -> Vec<String> {
        let mut messages: Vec<_> = self.losses.iter().map(Loss::message).collect();
        if self.has_more_losses {
            messages.push(format!("there are more losses than these {LOSSES_MAX}"));
        }
        messages
    }
}

impl Loss {
    fn message(&self) -> String {
        let Self { what, nodes } = self;
        if nodes.is_empty() {
            what.clone()
        } else if nodes.len() <= NODES_NAMED_MAX {
            format!("{what} ({})", nodes.join(", "))
        } else {
            format!("{what} ({}, and {} more)", nodes[..NODES_NAMED_MAX].join(", "), nodes.len() - NODES_NAMED_MAX)
        }
    }
}
