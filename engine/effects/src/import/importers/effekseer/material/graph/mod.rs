//! Converts a material that an artist made in Effekseer's graph editor.
//!
//! # How it works
//! The walk starts at the graph's output, and names a formula after each node that it meets, so that an imported file
//! can be read beside the graph:
//!
//! ```text
//! nodes.sampletexture_266 = "sample(texture1, uv)"
//! nodes.add_276 = "sampletexture_266.x + add_505"
//! ```
//!
//! | module | job |
//! | --- | --- |
//! | `output` | joins what feeds the output into a colour, as Effekseer's shaders do |
//! | `operations` | converts each kind of node |
//! | `parameters` | gives the numbers, textures and gradients that an effect's node may set |
//! | `value`, `file` | a piece of a formula; the graph as its file has it |

mod file;
mod operations;
mod output;
mod parameters;
mod value;

use std::collections::BTreeMap;

use self::file::{GraphFile, Node};
use self::value::Value;
use super::draft::Draft;
use crate::import::builders::rounded;
use crate::import::context::ImportContext;
use crate::import::gathered_files::Picture;
use crate::import::importers::effekseer::drawing_kind::{DrawingKind, MODEL};
use crate::import::importers::effekseer::project::Project;
use crate::import::importers::effekseer::schedule::Schedule;
use crate::import::syntax::Element;

/// The most nodes that may lie in a row before the output, which bounds the stack.
const DEPTH_MAX: usize = 64;

/// The most nodes in a file, including those that feed nothing.
const NODES_MAX: usize = 2048;

type Converted = Result<Value, String>;

/// One node's use of one graph, as it is being converted.
struct Conversion<'a, 'files> {
    project: &'a Project<'a>,
    file: &'a GraphFile,
    /// The folder of the graph's file, from the effect's, with its slash. The graph's own textures are named from there.
    folder: &'a str,
    /// The `RendererCommonValues` of the effect's node.
    renderer: &'a Element,
    is_on_model: bool,
    /// When the particles of the effect's node are born.
    schedule: Schedule,
    context: &'a mut ImportContext<'files>,
    draft: Draft,
    /// The value of each of the graph's nodes that has been converted.
    values: BTreeMap<u64, Value>,
    /// The nodes that are being converted, the nearest to the output first.
    open_nodes: Vec<u64>,
    /// The name of the normal, with any normal map applied.
    pixel_normal: String,
}

impl Project<'_> {
    /// Converts the graph that a node names. If it cannot be used, that is noted and a plain texture stands in.
    pub(super) fn graph_material(&self, node: &Element, schedule: Schedule, context: &mut ImportContext<'_>) -> Draft {
        let renderer = node.get("RendererCommonValues");
        let path = &renderer.get("MaterialFile/Path").text;
        let is_on_model = DrawingKind::read(node).kind == MODEL;
        let converted = read(path, context).and_then(|file| {
            let conversion = Conversion {
                project: self,
                file: &file,
                folder: path.rfind(['/', '\\']).map_or("", |slash| &path[..=slash]),
                renderer,
                is_on_model,
                schedule,
                context,
                draft: Draft::new(Picture::built_in("solid")),
                values: BTreeMap::new(),
                open_nodes: Vec::new(),
                pixel_normal: "normal".into(),
            };
            conversion.finish()
        });
        renderer.get("MaterialFile").mark_all_read();
        // Effekseer's graphs have no layers or cutoff but their own.
        node.get("AdvancedRendererCommonValuesValues").mark_all_read();
        converted.unwrap_or_else(|cause| {
            context.notes.add(format!("the material {path:?} is drawn as a plain texture: {cause}"));
            Draft::new(Picture::built_in(if is_on_model { "solid" } else { "glow" }))
        })
    }
}

fn read(path: &str, context: &ImportContext<'_>) -> Result<GraphFile, String> {
    let file = GraphFile::parse(&context.files.read_original(path)?)?;
    if file.nodes.len() > NODES_MAX {
        return Err(format!("the graph is too large: it has {} nodes, and the limit is {NODES_MAX}", file.nodes.len()));
    }
    Ok(file)
}

impl Conversion<'_, '_> {
    /// Returns what feeds one of a node's inputs, if anything does.
    fn input(&mut self, node: &Node, pin: &str) -> Result<Option<Value>, String> {
        let Some((producer, output_pin)) = self.file.feeding(node, pin) else { return Ok(None) };
        if let Some(value) = operations::of_several_outputs(producer, output_pin) {
            return Ok(Some(value));
        }
        let whole = self.value_of(producer)?;
        // A texel or a colour has an output for each of its parts.
        let has_parts = matches!(producer.kind.as_str(), "SampleTexture" | "VertexColor");
        Ok(Some(
            match "RGBA".find(output_pin).filter(|_| has_parts && output_pin.len() < 4 && !output_pin.is_empty()) {
                Some(first) => whole.pick(&(first..first + output_pin.len()).collect::<Vec<_>>()),
                None => whole,
            },
        ))
    }

    /// Returns what feeds an input, or else the number at one of the node's settings, or else `default`.
    fn input_or_setting(&mut self, node: &Node, pin: &str, place: usize, default: f64) -> Converted {
        Ok(self.input(node, pin)?.unwrap_or_else(|| Value::constant(&[node.number(place, 0).unwrap_or(default)])))
    }

    /// Returns what feeds an input, or else the formula `default`, at a width.
    fn input_or(&mut self, node: &Node, pin: &str, default: &str, width: usize) -> Converted {
        Ok(self.input(node, pin)?.map_or_else(|| Value::new(default, width), |value| value.to_width(width)))
    }

    /// The seconds since the effect began.
    fn local_time(&mut self) -> Value {
        let is_known = self.schedule.is_one_known_birth();
        self.context.notes.add_if(!is_known, "a material's local time starts again with each particle");
        Value::new(format!("(age + {})", rounded(self.schedule.first_seconds)), 1)
    }

    /// The renderer's clock, which may start anywhere. Where it can, it starts with the effect, so that each play looks the same.
    fn time(&mut self) -> Value {
        if self.schedule.is_one_known_birth() { self.local_time() } else { Value::new("time", 1) }
    }

    /// Converts a node on its first use.
    fn value_of(&mut self, node: &Node) -> Converted {
        if let Some(value) = self.values.get(&node.id) {
            return Ok(value.clone());
        }
        if self.open_nodes.contains(&node.id) {
            return Err(format!("the graph is cyclic: its node {:?} needs itself", node.kind));
        }
        if self.open_nodes.len() == DEPTH_MAX {
            return Err(format!("the graph is too large: over {DEPTH_MAX} nodes lie in a row"));
        }
        self.open_nodes.push(node.id);
        let mut value = self.operation(node)?;
        self.open_nodes.pop();

        // A name or a number is no shorter under another name.
        if value.text.contains([' ', '(']) {
            value.text = self.draft.define(&format!("{}_{}", node.kind.to_lowercase(), node.id), value.text);
        }
        self.values.insert(node.id, value.clone());
        Ok(value)
    }
}
