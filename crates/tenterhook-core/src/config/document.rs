//! A config file's text and value. Places in it are JSON pointers, which become lines and columns only on demand.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde::de::{Deserialize, DeserializeOwned, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::Spanned;

use crate::base::json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Json,
    /// JSON with comments and trailing commas.
    Jsonc,
    /// YAML between two `---` lines, at the top of a Markdown file.
    Frontmatter,
}

/// What a hook file may hold beyond JSON. The parser's defaults accept far more.
pub const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

#[derive(Debug)]
pub struct Document {
    pub path: PathBuf,
    /// The path as people know it.
    pub label: String,
    pub text: String,
    pub syntax: Syntax,
    spans: OnceLock<Spans>,
    shadowed: OnceLock<Vec<Shadowed>>,
}

/// A key that comes again in its object, so that its value is lost.
#[derive(Debug)]
pub struct Shadowed {
    pub key: String,
    /// The key at the top of the document under which it stands, or itself.
    pub top: String,
    pub span: Range<usize>,
    /// Its value is a list or an object.
    pub holds_more: bool,
}

/// Why a document does not parse, and at which byte.
pub struct SyntaxError {
    pub cause: String,
    pub offset: usize,
}

impl Document {
    pub fn new(path: PathBuf, label: String, text: String, syntax: Syntax) -> Self {
        Self { path, label, text, syntax, spans: OnceLock::new(), shadowed: OnceLock::new() }
    }

    /// The value, which is null for a document that holds nothing.
    pub fn parse(&self) -> Result<Value, SyntaxError> {
        match self.syntax {
            Syntax::Json if self.text.trim().is_empty() => Ok(Value::Null),
            Syntax::Json => json::parse(&self.text).map_err(|error| {
                let offset = self.offset(error.line(), 0) + error.column().saturating_sub(1);
                let cause = match self.text.as_bytes().get(offset) {
                    Some(b'/') => "a comment, which plain JSON does not allow".to_owned(),
                    _ => error.to_string().split(" at line ").next().unwrap_or_default().to_owned(),
                };
                SyntaxError { cause, offset: self.text.floor_char_boundary(offset) }
            }),
            Syntax::Jsonc => {
                let read = |root: ast::Value| {
                    self.shadowed.get_or_init(|| shadowed(&root, None));
                    Value::from(root)
                };
                Ok(self.with_jsonc(read)?.unwrap_or_default())
            }
            Syntax::Frontmatter if self.has_stray_frontmatter() => {
                Err(SyntaxError { cause: "frontmatter needs `---` alone on the very first line".to_owned(), offset: 0 })
            }
            Syntax::Frontmatter => self.yaml().map_err(|error| SyntaxError {
                offset: error.location().map_or(0, |at| self.yaml_offset(at)),
                cause: error.without_snippet().to_string(),
            }),
        }
    }

    /// The keys of a JSON document that a later one overrides.
    pub fn shadowed(&self) -> &[Shadowed] {
        self.shadowed.get_or_init(|| self.with_jsonc(|root| shadowed(&root, None)).ok().flatten().unwrap_or_default())
    }

    /// The bytes of the value at `pointer`, or of its nearest parent that exists.
    pub fn span(&self, pointer: &str) -> Range<usize> {
        self.spans_at(pointer).value.clone()
    }

    /// The bytes of the key that `pointer` ends with.
    pub fn key_span(&self, pointer: &str) -> Range<usize> {
        let spans = self.spans_at(pointer);
        spans.key.clone().unwrap_or_else(|| spans.value.clone())
    }

    /// Line and column of a byte, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap_or_default().chars().count() + 1)
    }

    fn offset(&self, line: usize, column: usize) -> usize {
        let start: usize = self.text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        start + self.text[start..].chars().take(column.saturating_sub(1)).map(char::len_utf8).sum::<usize>()
    }

    fn yaml_offset(&self, at: serde_saphyr::Location) -> usize {
        self.offset(at.line() as usize, at.column() as usize)
    }

    fn with_jsonc<T>(&self, read: impl FnOnce(ast::Value) -> T) -> Result<Option<T>, SyntaxError> {
        let text = json::replace_lone_surrogates(&self.text);
        match jsonc_parser::parse_to_ast(&text, &CollectOptions::default(), &JSONC) {
            Ok(parsed) => Ok(parsed.value.map(read)),
            Err(error) => Err(SyntaxError { cause: error.kind().to_string(), offset: error.range().start }),
        }
    }

    /// The top of the file up to the closing `---`. The opening one is YAML too, so lines keep their numbers.
    fn frontmatter(&self) -> &str {
        let mut lines = self.text.split_inclusive('\n');
        let Some(opening) = lines.next().filter(|line| line.trim_end() == "---") else { return "" };
        &self.text[..opening.len() + lines.take_while(|line| line.trim_end() != "---").map(str::len).sum::<usize>()]
    }

    fn has_stray_frontmatter(&self) -> bool {
        let has_hooks = || self.text.split(['\n', '\r']).any(|line| line.starts_with("hooks:"));
        self.frontmatter().is_empty() && self.text.trim_start().starts_with("---") && has_hooks()
    }

    /// Claude Code takes more than YAML: a key twice, tabs for indents, and a line such as `description: Use when: x`.
    fn yaml<T: DeserializeOwned>(&self) -> Result<T, serde_saphyr::Error> {
        let is_prose = |line: &str| line.starts_with(char::is_alphabetic) && parse_yaml::<IgnoredAny>(line).is_err();
        let mend = |line: &str| match (line.split_once(": "), line.trim_start_matches('\t')) {
            (Some((key, _)), _) if key != "hooks" && is_prose(line) => format!("{key}:\n"),
            (_, rest) => "  ".repeat(line.len() - rest.len()) + rest,
        };
        let text = self.frontmatter();
        parse_yaml(text).or_else(|_| parse_yaml(&text.split_inclusive('\n').map(mend).collect::<String>()))
    }

    fn spans_at(&self, pointer: &str) -> &Spans {
        let mut spans = self.spans.get_or_init(|| match self.syntax {
            Syntax::Frontmatter => self.yaml().map(|root| self.yaml_spans(&root)).unwrap_or_default(),
            _ => self.with_jsonc(|root| json_spans(&root)).ok().flatten().unwrap_or_default(),
        });
        for step in pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")) {
            let item = step.parse().ok().and_then(|index: usize| spans.items.get(index));
            // The last of two equal keys is the one that counts.
            match item.or_else(|| spans.fields.iter().rfind(|(key, _)| *key == step).map(|(_, field)| field)) {
                Some(inner) => spans = inner,
                None => break,
            }
        }
        spans
    }

    fn yaml_spans(&self, node: &Spanned<Yaml>) -> Spans {
        let rest_of_line = |at| {
            let start = self.yaml_offset(at);
            start..start + self.text[start..].lines().next().unwrap_or_default().len()
        };
        let field = |(key, value): &(Spanned<String>, Spanned<Yaml>)| {
            (key.value.clone(), Spans { key: Some(rest_of_line(key.referenced)), ..self.yaml_spans(value) })
        };
        Spans {
            key: None,
            value: rest_of_line(node.referenced),
            items: node.value.items.iter().map(|item| self.yaml_spans(item)).collect(),
            fields: node.value.fields.iter().map(field).collect(),
        }
    }
}

fn shadowed(node: &ast::Value, top: Option<&str>) -> Vec<Shadowed> {
    let items = node.as_array().into_iter().flat_map(|array| &array.elements);
    let mut found: Vec<Shadowed> = items.flat_map(|item| shadowed(item, top)).collect();
    let mut later = BTreeSet::new();
    for field in node.as_object().iter().flat_map(|object| &object.properties).rev() {
        let (key, span) = (field.name.as_str(), field.name.start()..field.name.end());
        let (top, holds_more) =
            (top.unwrap_or(key), matches!(field.value, ast::Value::Object(_) | ast::Value::Array(_)));
        if !later.insert(key) {
            found.push(Shadowed { key: key.to_owned(), top: top.to_owned(), span, holds_more });
        } else if holds_more {
            found.extend(shadowed(&field.value, Some(top)));
        }
    }
    found
}

fn parse_yaml<T: DeserializeOwned>(text: &str) -> Result<T, serde_saphyr::Error> {
    let options = serde_saphyr::options! { duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins };
    serde_saphyr::from_str_with_options(text, options)
}

/// The pointer to `key` inside the object at `pointer`.
pub fn child(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}

#[derive(Debug, Default)]
struct Spans {
    key: Option<Range<usize>>,
    value: Range<usize>,
    items: Vec<Spans>,
    fields: Vec<(String, Spans)>,
}

fn json_spans(node: &ast::Value) -> Spans {
    let field = |field: &ast::ObjectProp| {
        let key = Some(field.name.start()..field.name.end());
        (field.name.as_str().to_owned(), Spans { key, ..json_spans(&field.value) })
    };
    Spans {
        key: None,
        value: node.start()..node.end(),
        items: node.as_array().iter().flat_map(|array| &array.elements).map(json_spans).collect(),
        fields: node.as_object().iter().flat_map(|object| &object.properties).map(field).collect(),
    }
}

/// The shape of a YAML node, without its scalars.
#[derive(Default)]
struct Yaml {
    items: Vec<Spanned<Yaml>>,
    fields: Vec<(Spanned<String>, Spanned<Yaml>)>,
}

impl<'de> Deserialize<'de> for Yaml {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

macro_rules! skip_scalars {
    ($($method:ident($($scalar:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $scalar)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for Yaml {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("YAML")
    }

    skip_scalars!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element()? {
            self.items.push(item);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some(field) = fields.next_entry()? {
            self.fields.push(field);
        }
        Ok(self)
    }
}
