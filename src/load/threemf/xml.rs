//! As much of XML as 3MF needs: a stream of tags, and their attributes as text or numbers.
//! Names are compared without their namespace prefix.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::load::convert::whole_u32;
use crate::load::text::Cursor;

type Input<'a> = BufReader<Box<dyn Read + 'a>>;

pub(super) struct Xml<'a> {
    reader: Reader<Input<'a>>,
    buffer: Vec<u8>,
    /// How many elements are open.
    depth: usize,
}

/// The start of an element.
pub(super) struct Tag {
    start: BytesStart<'static>,
    /// How many elements are around it.
    pub depth: usize,
}

impl<'a> Xml<'a> {
    pub fn new(input: Input<'a>) -> Self {
        let mut reader = Reader::from_reader(input);
        reader.config_mut().trim_text_start = true;
        Self { reader, buffer: Vec::new(), depth: 0 }
    }

    pub fn offset(&self) -> u64 {
        self.reader.buffer_position()
    }

    /// How many elements are open.
    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn next_tag(&mut self) -> Result<Option<Tag>, String> {
        loop {
            self.buffer.clear();
            let depth = self.depth;
            let start = match self.reader.read_event_into(&mut self.buffer).map_err(|e| e.to_string())? {
                Event::Start(start) => {
                    self.depth += 1;
                    start
                }
                Event::Empty(start) => start,
                Event::End(_) => {
                    self.depth = depth.saturating_sub(1);
                    continue;
                }
                Event::Eof if depth > 0 => return Err("the text is truncated inside an element".into()),
                Event::Eof => return Ok(None),
                _ => continue,
            };
            return Ok(Some(Tag { start: start.into_owned(), depth }));
        }
    }

    /// Lets `element` read whole elements straight from the unpacked bytes for as long as it can.
    pub fn bypass(&mut self, mut element: impl FnMut(&[u8]) -> Option<&[u8]>) -> Result<(), String> {
        let mut stream = self.reader.stream();
        let window = stream.fill_buf().map_err(|error| error.to_string())?;
        let mut rest = window;
        while let Some(after) = element(rest.trim_ascii_start()) {
            rest = after;
        }
        let length = window.len() - rest.len();
        stream.consume(length);
        Ok(())
    }
}

impl Tag {
    pub fn name(&self) -> &str {
        self.start.local_name().into_inner()
    }

    /// Calls `visit` with the full name and the value of each attribute.
    pub fn for_each_attribute(&self, mut visit: impl FnMut(&str, &str)) -> Result<(), String> {
        for attribute in self.start.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| error.to_string())?;
            visit(attribute.key.0, &attribute.value);
        }
        Ok(())
    }

    pub fn text(&self, name: &str) -> Result<Option<Cow<'_, str>>, String> {
        for attribute in self.start.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| error.to_string())?;
            if attribute.key.local_name().into_inner() == name
                && attribute.key.as_namespace_binding().is_none()
            {
                // A bare ampersand in a name is no reason to refuse a model.
                return Ok(Some(
                    attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or(attribute.value),
                ));
            }
        }
        Ok(None)
    }

    pub fn required_text(&self, name: &str) -> Result<Cow<'_, str>, String> {
        self.text(name)?.ok_or_else(|| self.lacks(name))
    }

    /// A list of numbers; empty if the attribute is missing.
    pub fn numbers(&self, name: &str) -> Result<Vec<f64>, String> {
        let text = self.text(name)?.unwrap_or_default();
        let (mut cursor, mut numbers) = (Cursor::over(text.as_bytes()), Vec::new());
        while cursor.skip_empty_lines() {
            numbers.push(cursor.number().ok_or_else(|| format!("`{name}`: {}", cursor.not_a_number()))?);
        }
        Ok(numbers)
    }

    pub fn number(&self, name: &str) -> Result<f64, String> {
        match self.numbers(name)?[..] {
            [] => Err(self.lacks(name)),
            [number] => Ok(number),
            _ => Err(format!("`{name}` must be one number")),
        }
    }

    /// A list of ids or indices.
    pub fn indices(&self, name: &str) -> Result<Vec<u32>, String> {
        let index = |number: f64| {
            whole_u32(number)
                .ok_or_else(|| format!("`{name}` is {number}, which is out of range for an index"))
        };
        self.numbers(name)?.into_iter().map(index).collect()
    }

    pub fn optional_index(&self, name: &str) -> Result<Option<u32>, String> {
        Ok(self.indices(name)?.first().copied())
    }

    pub fn index(&self, name: &str) -> Result<u32, String> {
        self.optional_index(name)?.ok_or_else(|| self.lacks(name))
    }

    fn lacks(&self, name: &str) -> String {
        format!("<{}> has no `{name}`", self.name())
    }
}
