//! A graph that has been checked, so that a shader can be made of it with no further check.

use emberline_proto::v1::{self, graph_texture::Wrap};
use emberline_proto::{AssetHash, limits};
use prost::Message;

use crate::error::GraphError;
use crate::input::Input;
use crate::operation::Operation;

/// Names a graph, or the shape of one, by the first eight bytes of a hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GraphId(u64);

impl GraphId {
    fn of(message: &v1::Graph) -> Self {
        let hash = blake3::hash(&message.encode_to_vec());
        Self(u64::from_le_bytes(std::array::from_fn(|index| hash.as_bytes()[index])))
    }

    /// The id of a graph without its textures and the values of its constants.
    fn of_shape(message: &v1::Graph) -> Self {
        let mut shape = v1::Graph { textures: Vec::new(), ..message.clone() };
        for node in &mut shape.nodes {
            node.values.fill(0.0);
        }
        Self::of(&shape)
    }
}

/// One value of a graph.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// What the node does.
    pub operation: Operation,
    /// The indices of the nodes that it takes, all of which come before it.
    pub inputs: Vec<usize>,
    /// How many numbers it gives, from 1 to 4.
    pub width: usize,
}

/// A texture, and how a graph reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    /// The texture's asset, or `None` for the draw's own texture.
    pub asset: Option<AssetHash>,
    /// What it shows past its left and right edges, and past its top and bottom.
    pub wrap: [Wrap; 2],
    /// Whether the nearest texel is read, and not a blend of four.
    pub is_nearest: bool,
    /// Whether smaller copies are read where it is drawn small.
    pub has_mipmaps: bool,
}

impl Texture {
    fn new(message: &v1::GraphTexture) -> Result<Self, GraphError> {
        let asset = match &message.asset[..] {
            [] => None,
            bytes => Some(AssetHash::from_bytes(bytes).ok_or(GraphError::BadTexture)?),
        };
        Ok(Self {
            asset,
            wrap: [message.wrap_across(), message.wrap_down()],
            is_nearest: message.nearest,
            has_mipmaps: !message.no_mipmaps,
        })
    }
}

/// A material that computes each pixel of a draw, in place of the texture times the colour.
#[derive(Debug, PartialEq)]
pub struct Graph {
    id: GraphId,
    shape: GraphId,
    nodes: Vec<Node>,
    textures: Vec<Texture>,
    color: usize,
    keep: Option<usize>,
    offset: Option<usize>,
    glows: bool,
    /// The inputs that any node reads, each as the bit at its place in [`Input::ALL`].
    inputs_read: u64,
}

impl Graph {
    /// Checks a graph's message.
    pub fn new(message: &v1::Graph) -> Result<Self, GraphError> {
        require_at_most(message.nodes.len(), limits::GRAPH_NODES_MAX, "nodes")?;
        require_at_most(message.textures.len(), limits::GRAPH_TEXTURES_MAX, "textures")?;
        let textures: Vec<_> = message.textures.iter().map(Texture::new).collect::<Result<_, _>>()?;
        let nodes = checked_nodes(&message.nodes, textures.len())?;

        let output = |index: u32, width: usize, output, expected| {
            let has_width = nodes.get(index as usize).is_some_and(|node| node.width == width);
            has_width.then_some(index as usize).ok_or(GraphError::BadOutput { output, expected })
        };
        let color = output(message.color, 4, "color", "four numbers")?;
        let keep = message.keep.map(|index| output(index, 1, "keep", "one number")).transpose()?;
        let offset = message.offset.map(|index| output(index, 3, "offset", "three numbers")).transpose()?;

        let mut inputs_read = 0;
        for node in &nodes {
            if let Operation::Input(input) = node.operation {
                inputs_read |= 1 << input as u32;
            }
        }
        let graph = Self {
            id: GraphId::of(message),
            shape: GraphId::of_shape(message),
            nodes,
            textures,
            color,
            keep,
            offset,
            glows: message.glows,
            inputs_read,
        };
        if let Some((_, node)) = graph.needed_for(offset).find(|(_, node)| node.operation.is_per_pixel()) {
            return Err(GraphError::PerPixelInOffset(node.operation.name()));
        }
        Ok(graph)
    }

    /// The id that equal graphs share.
    pub fn id(&self) -> GraphId {
        self.id
    }

    /// The id that graphs share if they differ only in their textures and constants, so that one shader serves them all.
    pub fn shape(&self) -> GraphId {
        self.shape
    }

    /// All the nodes. Each takes only earlier ones.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The textures that its nodes name by index.
    pub fn textures(&self) -> &[Texture] {
        &self.textures
    }

    /// The assets that it needs beside its draw's own texture.
    pub fn assets(&self) -> impl Iterator<Item = AssetHash> {
        self.textures.iter().filter_map(|texture| texture.asset)
    }

    /// The index of the node that gives the gamma-encoded colour and the alpha, with any light applied.
    pub fn color(&self) -> usize {
        self.color
    }

    /// The index of the node that must be above 0 for a pixel to be drawn at all.
    pub fn keep(&self) -> Option<usize> {
        self.keep
    }

    /// The index of the node that moves each vertex, in metres along the world's axes.
    pub fn offset(&self) -> Option<usize> {
        self.offset
    }

    /// Whether the part of its colour that is past 1 feeds bloom.
    pub fn glows(&self) -> bool {
        self.glows
    }

    /// Whether any node reads this input.
    pub fn reads(&self, input: Input) -> bool {
        self.inputs_read >> input as u32 & 1 == 1
    }

    /// The nodes that some outputs depend on, in order, each with its index.
    pub fn needed_for(&self, outputs: impl IntoIterator<Item = usize>) -> impl Iterator<Item = (usize, &Node)> {
        let mut is_needed = vec![false; self.nodes.len()];
        for output in outputs {
            is_needed[output] = true;
        }
        // A node takes only earlier ones, so one pass backwards finds them all.
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if is_needed[index] {
                for &input in &node.inputs {
                    is_needed[input] = true;
                }
            }
        }
        self.nodes.iter().enumerate().filter(move |&(index, _)| is_needed[index])
    }
}

pub(crate) fn require_at_most(count: usize, limit: usize, what: &'static str) -> Result<(), GraphError> {
    if count <= limit { Ok(()) } else { Err(GraphError::TooLarge { what, count, limit }) }
}

fn checked_nodes(messages: &[v1::GraphNode], texture_count: usize) -> Result<Vec<Node>, GraphError> {
    let mut nodes: Vec<Node> = Vec::with_capacity(messages.len());
    for (index, message) in messages.iter().enumerate() {
        let operation = Operation::of_message(message)?;
        let inputs: Vec<_> = message.inputs.iter().map(|&input| input as usize).collect();
        if let Some(&input) = inputs.iter().find(|&&input| input >= index) {
            return Err(GraphError::Cyclic { node: index, input });
        }
        let input_widths: Vec<_> = inputs.iter().map(|&input| nodes[input].width).collect();
        let width = operation.width(&input_widths, texture_count)?;
        // A look keeps its message, so a list that the operation does not read must not take up memory either.
        if operation.to_message(message.inputs.clone()) != *message {
            return Err(GraphError::BadInputs { operation: operation.name(), expected: "no further values or picks" });
        }
        nodes.push(Node { operation, inputs, width });
    }

    let count = |is_counted: fn(&Operation) -> bool| nodes.iter().filter(|node| is_counted(&node.operation)).count();
    let constants = count(|operation| matches!(operation, Operation::Constant(_)));
    require_at_most(constants, limits::GRAPH_CONSTANTS_MAX, "constants")?;
    require_at_most(count(Operation::is_costly), limits::GRAPH_SAMPLES_MAX, "reads of textures, ramps and noise")?;
    Ok(nodes)
}
