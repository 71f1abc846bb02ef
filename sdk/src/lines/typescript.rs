//! Generates the Node package's types and methods from the JSON forms, with the protocol's comments as their docs.

use std::collections::BTreeMap;
use std::path::Path;

use emberline_proto::v1;

use super::forms::kind_names;
use crate::json::{JsonValue, KeyShape, Shape};
use crate::refusal::Refusal;

const UPDATE_COMMAND: &str = "UPDATE_GENERATED=1 cargo test --workspace --lib generated";

/// The client has a method of its own for this event, which waits for the answer.
const ANSWERED_EVENT: &str = "sight";

const METHODS_OPENING: &str = "\
/** A method for each event. Each queues its event without waiting, and returns the event's number. */
export abstract class EventMethods extends EventEmitter<Reports> {
  abstract send(event: Event): number;
";

/// The comments of the `.proto` files, each under a name such as `Spawn` or `Spawn.scale`.
fn protocol_comments() -> BTreeMap<String, Vec<String>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../proto/emberline/v1");
    let mut comments = BTreeMap::new();
    for file in std::fs::read_dir(folder).unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        let mut message = "";
        let mut comment = Vec::new();
        for line in text.lines() {
            if let Some(words) = line.trim_start().strip_prefix("// ") {
                comment.push(words.to_string());
                continue;
            }
            let comment = std::mem::take(&mut comment);
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["message", name, ..] if line.starts_with("message") => {
                    message = name;
                    comments.insert(name.to_string(), comment);
                }
                // A flat list is rows in JSON, so its comment would mislead.
                ["repeated", "float", ..] => {}
                [.., field, "=", _] => {
                    comments.insert(format!("{message}.{field}"), comment);
                }
                _ => {}
            }
        }
    }
    comments
}

/// TypeScript, as it is being written.
struct Generator {
    comments: BTreeMap<String, Vec<String>>,
    /// The declaration of each named type that an event's keys have used so far.
    shared_types: BTreeMap<&'static str, String>,
}

impl Generator {
    fn doc_comment(&self, name: &str, indent: &str) -> String {
        match self.comments.get(name).map(Vec::as_slice) {
            None | Some([]) => String::new(),
            Some([line]) => format!("{indent}/** {line} */\n"),
            Some(lines) => {
                format!("{indent}/**\n{indent} * {}\n{indent} */\n", lines.join(&format!("\n{indent} * ")))
            }
        }
    }

    fn type_of(&mut self, shape: &Shape) -> String {
        match shape {
            Shape::Boolean => "boolean".into(),
            Shape::Number => "number".into(),
            Shape::Text => "string".into(),
            Shape::Null => "null".into(),
            Shape::Word(words) => format!("\"{}\"", words.join("\" | \"")),
            Shape::List(item) => format!("ReadonlyArray<{}>", self.type_of(item)),
            Shape::Map(value) => format!("{{ readonly [name: string]: {} }}", self.type_of(value)),
            Shape::Either(first, second) => format!("{} | {}", self.type_of(first), self.type_of(second)),
            Shape::Tuple(items) => {
                let items: Vec<_> = items.iter().map(|item| self.type_of(item)).collect();
                format!("readonly [{}]", items.join(", "))
            }
            Shape::Numbers { name, fields } => {
                let doc = self.doc_comment(name, "");
                let items = fields.join(": number, ");
                self.shared_types.insert(name, format!("{doc}export type {name} = readonly [{items}: number];\n"));
                name.to_string()
            }
            Shape::Object { name, keys } => {
                let interface = self.interface(name, name, keys);
                self.shared_types.insert(name, interface);
                name.to_string()
            }
        }
    }

    fn interface(&mut self, type_name: &str, message: &str, keys: &[KeyShape]) -> String {
        let mut text = self.doc_comment(message, "");
        if keys.is_empty() {
            // An empty interface would take any value.
            return text + &format!("export type {type_name} = Record<string, never>;\n");
        }
        text += &format!("export interface {type_name} {{\n");
        for KeyShape { name, is_required, shape } in keys {
            let key_type = self.type_of(shape);
            if *is_required {
                // The protocol's comment may say what its absence means, which JSON does not allow.
                text += &format!("  {name}: {key_type};\n");
            } else {
                text += &self.doc_comment(&format!("{message}.{name}"), "  ");
                text += &format!("  {name}?: {key_type} | undefined;\n");
            }
        }
        text + "}\n"
    }

    fn method(&self, event: &str, message: &str, keys: &[KeyShape]) -> String {
        let doc = self.doc_comment(message, "  ");
        let method = camel_case(event);
        let default = if keys.iter().any(|key| key.is_required) { "" } else { " = {}" };
        let body = format!("return this.send({{ {event}: keys }});");
        format!("\n{doc}  {method}(keys: {message}Event{default}): number {{\n    {body}\n  }}\n")
    }
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap().to_string();
    words.fold(first, |text, word| text + &word[..1].to_uppercase() + &word[1..])
}

macro_rules! define_event_shapes {
    ($($kind:ident $name:literal,)*) => {
        /// The name and the shape of each event that a line may hold.
        fn event_shapes() -> Vec<(&'static str, Shape)> {
            let mut shapes = vec![$(($name, v1::$kind::shape())),*];
            shapes.retain(|(name, _)| kind_names().contains(name));
            shapes
        }
    };
}

emberline_proto::with_event_kinds!(define_event_shapes);

fn refusal_reasons() -> String {
    let codes = (0..).take_while(|&code| v1::refusal::Reason::try_from(code).is_ok());
    let reason_of = |code| Refusal::from_message(v1::Refusal { reason: code, ..Default::default() }).reason;
    let mut reasons: Vec<_> = codes.map(|code| format!("\n  | \"{:?}\"", reason_of(code))).collect();
    reasons.sort();
    reasons.dedup();
    format!("/** Why the daemon refused an event. */\nexport type RefusalReason ={};\n", reasons.concat())
}

fn events_module() -> String {
    let mut generator = Generator { comments: protocol_comments(), shared_types: BTreeMap::new() };
    let mut interfaces = Vec::new();
    let mut union = String::from("/** Any event, as a line for `emberline send` holds it. */\nexport type Event =");
    let mut methods = String::from(METHODS_OPENING);
    for (event, shape) in event_shapes() {
        let Shape::Object { name: message, keys } = shape else { panic!("{event} is not an object") };
        interfaces.push(generator.interface(&format!("{message}Event"), message, &keys));
        union += &format!("\n  | {{ {event}: {message}Event }}");
        if event != ANSWERED_EVENT {
            methods += &generator.method(event, message, &keys);
        }
    }

    let mut sections = vec![
        format!("// Generated from the Rust SDK's events by `{UPDATE_COMMAND}`.\n"),
        "import { EventEmitter } from \"node:events\";\n".into(),
        "import type { Reports } from \"./reports.js\";\n".into(),
    ];
    sections.extend(generator.shared_types.into_values());
    sections.extend(interfaces);
    sections.extend([union + ";\n", refusal_reasons(), methods + "}\n"]);
    sections.join("\n")
}

#[test]
fn the_node_packages_generated_types_have_every_event_and_key() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("node/lib/events.ts");
    let expected = events_module();
    if std::env::var_os("UPDATE_GENERATED").is_some_and(|value| value == "1") {
        std::fs::write(&file, &expected).unwrap();
    }
    // Git may have checked the file out with Windows's line ends.
    let actual = std::fs::read_to_string(&file).unwrap_or_default().replace("\r\n", "\n");
    assert!(actual == expected, "sdk/node/lib/events.ts is stale; run `{UPDATE_COMMAND}`");
}
