//! Why a graph is refused.

/// A graph that cannot be drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GraphError {
    /// The graph is over one of its limits.
    #[error("the graph is too large: it has {count} {what}, and the limit is {limit}")]
    TooLarge {
        /// The things that were counted, such as "nodes".
        what: &'static str,
        /// The number of them that it has.
        count: usize,
        /// The number of them that it may have.
        limit: usize,
    },
    /// A node takes itself, or one that comes after it.
    #[error("the graph is cyclic: node {node} takes node {input}, which does not come before it")]
    Cyclic {
        /// The index of the node.
        node: usize,
        /// The index of what it takes.
        input: usize,
    },
    /// A node names an operation that this build does not know. The name is cut to a length that suits a message.
    #[error("the graph names the unknown operation {0:?}")]
    UnknownOperation(String),
    /// An operation is given what it cannot take.
    #[error("{operation} takes {expected}")]
    BadInputs {
        /// The operation's name.
        operation: &'static str,
        /// What it takes, such as "two values of one width".
        expected: &'static str,
    },
    /// An output names no node, or one of the wrong width.
    #[error("the graph's {output} must be {expected}")]
    BadOutput {
        /// The output's name.
        output: &'static str,
        /// What it must be, such as "four numbers".
        expected: &'static str,
    },
    /// The offset of a vertex depends on what only a pixel has.
    #[error("the graph's offset moves vertices, which have no {0}")]
    PerPixelInOffset(&'static str),
    /// A texture's hash is not 32 bytes long.
    #[error("the graph has a bad hash of a texture")]
    BadTexture,
}
