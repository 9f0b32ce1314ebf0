//! The objects that a script spells out, in JSON, Python, JavaScript or jq. A reply is mostly one of them.

use std::ops::Range;

use serde_json::Value;
use tenterhook_core::base::json::Object;

use super::script::{Script, closer};
use super::target::MOST_SITES;

pub struct Literal {
    pub span: Range<usize>,
    /// Null stands for each value that is computed.
    pub value: Value,
}

impl Script {
    /// The outermost ones, where all their keys can be read.
    pub fn literals(&self) -> Vec<Literal> {
        let (mut literals, mut read_to) = (Vec::new(), 0);
        for opening in pattern!(r#"\{\s*(\\*)["']?[A-Za-z]\w*\\*["']?\s*:[^-=+?]"#).captures_iter(&self.code) {
            let start = opening.get_match().start();
            if start < read_to || literals.len() == MOST_SITES {
                continue;
            }
            let Some(end) = closer(&self.code, start + 1, b'{', b'}') else { continue };
            read_to = end;
            let text = &self.code[start..end];
            let text = if opening[1].is_empty() { text.to_owned() } else { text.replace("\\\"", "\"") };
            literals.extend(object(&text, 0).map(|value| Literal { span: start..end, value }));
        }
        literals
    }

    /// Where the statement ends that prints the literal on stdout, as it is.
    pub fn printed_until(&self, literal: &Literal) -> Option<usize> {
        let Range { start, end } = literal.span;
        let line = self.line_start(start);
        let on_stdout = || self.prints.iter().filter(|print| !print.to_stderr).map(|print| &print.span);
        if self.language.is_shell() {
            let builders =
                self.commands().filter(|(_, it)| it.program() == "jq" && !it.captured && it.redirections.is_empty());
            let builders = builders.map(|(span, _)| span).filter(|span| !self.code[span.clone()].contains(">&2"));
            let is_its_text = |span: &Range<usize>| span.start <= start && line < span.end;
            let statement = on_stdout().cloned().chain(builders).find(is_its_text)?;
            let is_alone = pattern!(r#"(?:^|['"\n])\s*$"#).is_match(&self.code[statement.start..start]);
            return is_alone.then_some(statement.end.max(end));
        }
        let is_argument = pattern!(r#"^[\w.]+\(\s*(?:(?:json\.dumps|JSON\.stringify)\(\s*|['"`])?$"#);
        if let Some(print) =
            on_stdout().find(|it| it.contains(&start) && is_argument.is_match(&self.code[it.start..start]))
        {
            return Some(print.end);
        }
        // It is given a name, and the next statement prints that.
        let name = &pattern!(r"(\w+)\s*=\s*$").captures(self.code.get(line..start)?)?[1];
        let print = on_stdout().find(|print| print.start >= end)?;
        let is_next = self.code[end..print.start].trim_matches([' ', '\t', '\n', ';']).is_empty();
        (is_next && self.code[print.clone()].contains(&format!("({name}"))).then_some(print.end)
    }
}

/// `text` starts with `{` and ends with `}`.
fn object(text: &str, depth: usize) -> Option<Value> {
    let mut fields = Object::new();
    for entry in entries(text.get(1..text.len() - 1)?)?.into_iter().map(str::trim).filter(|entry| !entry.is_empty()) {
        let found = pattern!(r#"(?s)^["']?([A-Za-z]\w*)["']?\s*(?::\s*(.*))?$"#).captures(entry)?;
        let value = match found.get(2).map_or("", |value| value.as_str()) {
            "true" | "True" => true.into(),
            "false" | "False" => false.into(),
            inner if inner.starts_with('{') && inner.ends_with('}') && depth < 4 => {
                object(inner, depth + 1).unwrap_or_default()
            }
            other => pattern!(r#"^["']([^"'$%{\\]*)["']$"#).captures(other).map(|text| text[1].to_owned()).into(),
        };
        fields.insert(found[1].to_owned(), value);
    }
    Some(fields.into())
}

/// The parts between the commas that stand outside quotes and brackets. `None` if those do not close.
fn entries(text: &str) -> Option<Vec<&str>> {
    let (mut entries, mut start, mut depth, mut quote) = (Vec::new(), 0, 0usize, None);
    let mut letters = text.char_indices();
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' => drop(letters.next()),
            _ if quote == Some(letter) => quote = None,
            _ if quote.is_some() => {}
            '"' | '\'' | '`' => quote = Some(letter),
            '{' | '[' | '(' => depth += 1,
            '}' | ']' | ')' => depth = depth.checked_sub(1)?,
            ',' if depth == 0 => entries.push(&text[std::mem::replace(&mut start, at + 1)..at]),
            _ => {}
        }
    }
    entries.push(&text[start..]);
    (depth == 0 && quote.is_none()).then_some(entries)
}
