//! A tree of XML elements, of bounded size and depth. Entities are never expanded, but for XML's own.

use quick_xml::events::Event;

use super::number;

pub(super) const DEPTH_MAX: usize = 96;
pub(super) const ELEMENTS_MAX: usize = 1 << 21;

static NOTHING: Element = Element { name: String::new(), text: String::new(), children: Vec::new() };

/// Its attributes are among its children.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Element {
    pub(super) name: String,
    pub(super) text: String,
    pub(super) children: Vec<Element>,
}

impl Element {
    /// The root element of a file.
    pub(super) fn parse(file: &[u8]) -> Result<Self, String> {
        let text = crate::text::decode_leniently(file);
        let (mut reader, mut open, mut count) = (quick_xml::Reader::from_str(&text), Vec::<Self>::new(), 0);
        reader.config_mut().expand_empty_elements = true;

        let unescaped = |text: String| quick_xml::escape::unescape(&text).map_or_else(|_| text.clone(), Into::into);
        loop {
            let event = reader.read_event();
            let line = || crate::text::line_at(text.as_bytes(), reader.buffer_position() as usize);
            let more = match event.map_err(|error| format!("line {} is no XML: {error}", line()))? {
                Event::Start(start) => {
                    let attributes = start
                        .attributes()
                        .with_checks(false)
                        .map_while(Result::ok)
                        .map(|attribute| Self {
                            name: attribute.key.as_ref().into(),
                            text: unescaped(attribute.value.into()),
                            children: Vec::new(),
                        })
                        .take(64)
                        .collect::<Vec<_>>();
                    count += 1 + attributes.len();
                    open.push(Self { name: start.name().as_ref().into(), text: String::new(), children: attributes });
                    check_size(count, open.len())?;
                    continue;
                }
                Event::End(_) => {
                    let mut done = open.pop().unwrap_or_default();
                    done.text = done.text.trim().into();
                    let Some(parent) = open.last_mut() else { return Ok(done) };
                    parent.children.push(done);
                    continue;
                }
                Event::Text(words) => String::from(&*words),
                Event::CData(words) => String::from(&*words),
                Event::GeneralRef(name) => unescaped(format!("&{};", &*name)),
                Event::Eof if count == 0 => return Err("it is no XML file".into()),
                Event::Eof => return Err("the file is cut short".into()),
                _ => continue,
            };
            open.last_mut()
                .into_iter()
                .filter(|element| element.children.is_empty() || !more.trim().is_empty())
                .for_each(|element| element.text += &more);
        }
    }

    /// The element at a path of names, in any letter case, or an empty one.
    pub(super) fn at(&self, path: &str) -> &Self {
        path.split('/').fold(self, |parent, name| {
            parent.children.iter().find(|child| child.name.eq_ignore_ascii_case(name)).unwrap_or(&NOTHING)
        })
    }

    pub(super) fn exists(&self) -> bool {
        !self.name.is_empty()
    }

    /// This one if it exists, and else the other.
    pub(super) fn or<'a>(&'a self, other: &'a Self) -> &'a Self {
        if self.exists() { self } else { other }
    }

    pub(super) fn number(&self, path: &str, default: f64) -> f64 {
        number(&self.at(path).text).unwrap_or(default)
    }

    /// A selector.
    pub(super) fn choice(&self, path: &str, default: i32) -> i32 {
        self.number(path, default.into()) as i32
    }

    pub(super) fn flag(&self, path: &str, default: bool) -> bool {
        let text = &self.at(path).text;
        if text.is_empty() { default } else { text.eq_ignore_ascii_case("true") }
    }
}

pub(super) fn check_size(elements: usize, depth: usize) -> Result<(), String> {
    match () {
        _ if depth > DEPTH_MAX => Err(format!("its elements nest past the limit of {DEPTH_MAX}")),
        _ if elements > ELEMENTS_MAX => Err(format!("it is past the limit of {ELEMENTS_MAX} elements")),
        _ => Ok(()),
    }
}
