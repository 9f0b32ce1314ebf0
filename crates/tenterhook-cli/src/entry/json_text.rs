//! Adds items to the text of a JSON file and takes them out again, so that the file gets its own bytes back.
//!
//! Text is only ever inserted. A list or object that loses its last item goes too, unless the user had left it empty.
//! What tells the two apart is a blank line after the item, so nothing needs to be kept outside the file.

use std::ops::Range;

use anyhow::Context;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, Scanner, ScannerOptions, ast};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};
use tenterhook_core::config::document::JSONC;

const BOM: &str = "\u{feff}";

/// A file that is being edited. Places in it are JSON pointers.
pub struct JsonText {
    bom: &'static str,
    text: String,
    /// What a new file holds.
    empty_file: &'static str,
    /// The object at the top is not the user's: there was none.
    is_new: bool,
    /// It has lost its last item, and the user had left it empty.
    is_empty_again: bool,
}

/// A list or an object.
struct Container {
    /// With its brackets.
    span: Range<usize>,
    /// An object's go from the key to the end of the value.
    items: Vec<Range<usize>>,
    keys: Vec<String>,
}

impl JsonText {
    /// `file` is none if there is no such file.
    pub fn open(file: Option<&str>, empty_file: &'static str) -> anyhow::Result<Self> {
        let bom = if file.is_some_and(|text| text.starts_with(BOM)) { BOM } else { "" };
        let (text, is_new) = match file.map(|text| &text[bom.len()..]) {
            None => (empty_file.to_owned(), true),
            // Blank lines also tell these two from a file that was not there.
            Some(text) if parse(text)?.is_none() => (format!("{empty_file}\n{text}"), true),
            Some(text) if text == empty_file && !is_bare(text) => (with_blank_line(empty_file), false),
            Some(text) => (text.to_owned(), false),
        };
        Ok(Self { bom, text, empty_file, is_new, is_empty_again: false })
    }

    /// The file's text, or none if it is to go.
    pub fn close(self) -> Option<String> {
        let Self { bom, text, empty_file, .. } = &self;
        let left = if self.is_empty_again {
            text
        } else if *text == with_blank_line(empty_file) {
            *empty_file
        } else if let Some(rest) = text.strip_prefix(&format!("{empty_file}\n")) {
            rest
        } else if is_bare(text) || text.replace("\r\n", "\n") == *empty_file {
            return None;
        } else {
            text
        };
        Some(format!("{bom}{left}"))
    }

    pub fn value(&self) -> anyhow::Result<Value> {
        Ok(parse(&self.text)?.map(Value::from).unwrap_or_default())
    }

    /// Adds an item at the end of the list at `pointer`, or with a key at the end of the object.
    pub fn append(&mut self, pointer: &str, key: Option<&str>, value: &Value) -> anyhow::Result<()> {
        let Container { span, items, .. } = self.container(pointer)?;
        let (newline, outer) = (self.newline(), indent_at(&self.text, span.start).to_owned());
        let indent = match items.last() {
            Some(last) if starts_its_line(&self.text, last.start) => indent_at(&self.text, last.start).to_owned(),
            _ => format!("{outer}{}", self.indent_step()),
        };
        let key = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        let item = format!("{newline}{indent}{key}{}", self.render(value, &indent)?);

        let Some(last) = items.last() else {
            let is_ours = self.is_new && pointer.is_empty();
            let blank_line = if is_ours { String::new() } else { format!("{newline}{newline}{outer}") };
            self.text.insert_str(span.start + 1, &format!("{item}{blank_line}"));
            return Ok(());
        };
        let rest = Gap::of(&self.text, last.end..span.end - 1)?;
        if rest.comma.is_some() {
            self.text.insert_str(rest.end_of_text, &format!("{item},"));
        } else {
            self.text.insert_str(rest.end_of_text, &item);
            self.text.insert(last.end, ',');
        }
        Ok(())
    }

    /// Replaces an item of a list.
    pub fn replace(&mut self, pointer: &str, value: &Value) -> anyhow::Result<()> {
        let (list, index) = self.item(pointer)?;
        let span = list.items[index].clone();
        let rendered = self.render(value, indent_at(&self.text, span.start))?;
        self.text.replace_range(span, &rendered);
        Ok(())
    }

    pub fn remove(&mut self, pointer: &str) -> anyhow::Result<()> {
        let (Container { span, items, .. }, index) = self.item(pointer)?;
        let item = &items[index];
        let previous_end = if index == 0 { span.start + 1 } else { items[index - 1].end };
        let before = Gap::of(&self.text, previous_end..item.start)?;
        let after = Gap::of(&self.text, item.end..items.get(index + 1).map_or(span.end - 1, |next| next.start))?;

        let was_left_empty = items.len() == 1 && after.comma.is_none() && self.remove_blank_line(item.end, span.start);
        if let Some(comma) = after.comma {
            self.text.remove(comma);
        }
        let rest_of_line = self.text[item.end..].lines().next().unwrap_or_default();
        let joins_a_comment = before.ends_in_line_comment && !rest_of_line.trim().is_empty();
        let start = if joins_a_comment { item.start } else { without_line_break(&self.text[..item.start]).len() };
        self.text.replace_range(start..item.end, "");
        if let (Some(comma), None) = (before.comma, after.comma) {
            self.text.remove(comma);
        }

        let parent = parent_of(pointer).0;
        if parent.is_empty() {
            self.is_empty_again = was_left_empty;
        } else if !was_left_empty && is_bare(&self.text[self.container(parent)?.span]) {
            self.remove(parent)?;
        }
        Ok(())
    }

    /// Takes out what [`Self::append`] puts after the only item of a container, and tells whether it was there.
    fn remove_blank_line(&mut self, item_end: usize, container_start: usize) -> bool {
        let rest = &self.text[item_end..];
        let Some(rest) = rest.strip_prefix("\n\n").or(rest.strip_prefix("\r\n\r\n")) else { return false };
        let rest = rest.strip_prefix(indent_at(&self.text, container_start)).unwrap_or(rest);
        self.text.replace_range(item_end..self.text.len() - rest.len(), "");
        true
    }

    fn container(&self, pointer: &str) -> anyhow::Result<Container> {
        let root = parse(&self.text)?;
        let mut node = root.as_ref();
        for step in pointer.split('/').skip(1).map(unescaped) {
            node = match node {
                // The last of two equal keys is the one that counts.
                Some(ast::Value::Object(object)) => {
                    object.properties.iter().rfind(|field| field.name.as_str() == step).map(|field| &field.value)
                }
                Some(ast::Value::Array(list)) => step.parse().ok().and_then(|index: usize| list.elements.get(index)),
                _ => None,
            };
        }
        match node {
            Some(ast::Value::Object(object)) => Ok(Container {
                span: object.start()..object.end(),
                items: object.properties.iter().map(|field| field.name.start()..field.value.end()).collect(),
                keys: object.properties.iter().map(|field| field.name.as_str().to_owned()).collect(),
            }),
            Some(ast::Value::Array(list)) => Ok(Container {
                span: list.start()..list.end(),
                items: list.elements.iter().map(|item| item.start()..item.end()).collect(),
                keys: (0..list.elements.len()).map(|index| index.to_string()).collect(),
            }),
            _ => anyhow::bail!("it has no list or object at `{pointer}`"),
        }
    }

    fn item(&self, pointer: &str) -> anyhow::Result<(Container, usize)> {
        let (parent, step) = parent_of(pointer);
        let container = self.container(parent)?;
        let index = container.keys.iter().rposition(|key| *key == unescaped(step));
        Ok((container, index.with_context(|| format!("it has nothing at `{pointer}`"))?))
    }

    fn render(&self, value: &Value, indent: &str) -> anyhow::Result<String> {
        let mut bytes = Vec::new();
        let formatter = PrettyFormatter::with_indent(self.indent_step().as_bytes());
        value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter))?;
        Ok(String::from_utf8(bytes)?.replace('\n', &format!("{}{indent}", self.newline())))
    }

    fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    /// That of the first key which is indented.
    fn indent_step(&self) -> &str {
        let keys = self.text.lines().filter(|line| line.trim_start().starts_with('"'));
        keys.map(|line| indent_at(line, 0)).find(|indent| !indent.is_empty()).unwrap_or("  ")
    }
}

/// What stands between two items, or between an item and a bracket.
struct Gap {
    comma: Option<usize>,
    /// Where its last comma or comment ends.
    end_of_text: usize,
    ends_in_line_comment: bool,
}

impl Gap {
    fn of(text: &str, span: Range<usize>) -> anyhow::Result<Self> {
        let mut gap = Self { comma: None, end_of_text: span.start, ends_in_line_comment: false };
        let mut scanner = Scanner::new(&text[span.clone()], &ScannerOptions::default());
        while let Some(token) = scanner.scan()? {
            if token == Token::Comma {
                gap.comma = Some(span.start + scanner.token_start());
            }
            gap.end_of_text = text[..span.start + scanner.token_end()].trim_end_matches('\r').len();
            gap.ends_in_line_comment = matches!(token, Token::CommentLine(_));
        }
        Ok(gap)
    }
}

fn parse(text: &str) -> anyhow::Result<Option<ast::Value<'_>>> {
    Ok(jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &JSONC)?.value)
}

fn parent_of(pointer: &str) -> (&str, &str) {
    pointer.rsplit_once('/').unwrap_or_default()
}

fn unescaped(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

fn with_blank_line(empty_file: &str) -> String {
    empty_file.replace("\n}", "\n\n}")
}

/// Whether this is an empty object or list, without even a comment.
fn is_bare(text: &str) -> bool {
    matches!(text.split_whitespace().collect::<String>().as_str(), "{}" | "[]")
}

/// The indent of the line that holds this byte.
fn indent_at(text: &str, at: usize) -> &str {
    let line = &text[text[..at].rfind('\n').map_or(0, |newline| newline + 1)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn starts_its_line(text: &str, at: usize) -> bool {
    text[..at].trim_end_matches([' ', '\t']).ends_with('\n')
}

/// The text without the line break and the indent at its end.
fn without_line_break(text: &str) -> &str {
    let text = text.trim_end_matches([' ', '\t']);
    text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text)
}
