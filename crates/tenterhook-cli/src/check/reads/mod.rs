//! What a script takes from outside, as far as its text tells: variables, and fields of the event.

mod jq;
mod program;
pub mod variables;

use std::ops::Range;

use tenterhook_core::policy::shell::{Command, Direction};

use super::script::{Language, Script};

/// A field of the event that a script reads.
pub struct FieldRead {
    /// The field that holds it. None at the top of the event.
    pub parent: Option<String>,
    pub name: String,
    pub span: Range<usize>,
}

impl Script {
    /// Only reads of what is surely the event count. A script may read other JSON too.
    pub fn field_reads(&self) -> Vec<FieldRead> {
        match self.language {
            Language::Python | Language::JavaScript => program::reads(self),
            language if language.is_shell() => self.shell_field_reads(),
            _ => Vec::new(),
        }
    }

    fn shell_field_reads(&self) -> Vec<FieldRead> {
        let holders = self.event_variables();
        let mut is_stdin_unread = holders.is_empty() && !self.has(pattern!(r"(?:\$\(|`)\s*cat\s*[)`]|\bread\s"));
        let mut reads = Vec::new();
        for (span, command) in self.commands().filter(|(span, _)| !self.is_quoted(span.start)) {
            let Some(inner) = self.reads_of(command) else { continue };
            let is_fed = match self.input_of(command, &span) {
                Input::Variable(name) => holders.contains(&name),
                Input::Stdin => std::mem::take(&mut is_stdin_unread),
                Input::Other => false,
            };
            if !is_fed {
                continue;
            }
            // The program's text has lost its quoting, so each name is looked for again.
            let written = &self.code[span.clone()];
            reads.extend(inner.into_iter().filter_map(|read| {
                let mut places = written.match_indices(&read.name).map(|(at, _)| at);
                let start = span.start + places.find(|at| written[..*at].ends_with(['.', '"', '\'', '{', ',', ' ']))?;
                Some(FieldRead { span: start..start + read.name.len(), ..read })
            }));
        }
        reads
    }

    /// What a command reads of the JSON on its stdin, if it is a program that does.
    fn reads_of(&self, command: &Command) -> Option<Vec<FieldRead>> {
        let language = match command.program().as_str() {
            "jq" | "jaq" | "gojq" => return jq::reads(command.arguments()),
            program => Some(Language::of_program(program)).filter(|language| !language.is_shell())?,
        };
        let mut words = command.arguments().iter().skip_while(|word| !matches!(&*word.text, "-c" | "-e" | "-p"));
        let text = &words.nth(1).filter(|_| language != Language::Other)?.text;
        Some(Script::inline(self.place(0..0), text, language).field_reads())
    }

    fn input_of(&self, command: &Command, span: &Range<usize>) -> Input {
        if let Some(redirection) = command.redirections.iter().find(|it| it.direction != Direction::Write) {
            let name = pattern!(r"^\$\{?(\w+)\}?\n?$").captures(&redirection.target.text);
            let name = name.filter(|_| redirection.direction == Direction::Text);
            return name.map_or(Input::Other, |name| Input::Variable(name[1].to_owned()));
        }
        let line_before = self.line_start(self.line_start(span.start).saturating_sub(1));
        let before = self.code.get(line_before..span.start).unwrap_or_default();
        let printed =
            pattern!(r#"\b(?:echo|printf)\s+(?:-\w\s+|["']?%s(?:\\n)?["']?\s+)?"?\$\{?(\w+)\}?"?[\s\\]*\|[\s\\]*$"#);
        if let Some(found) = printed.captures(before) {
            return Input::Variable(found[1].to_owned());
        }
        let is_piped =
            pattern!(r"(?:^|[^|])\|[\s\\]*$").is_match(before) && !pattern!(r"\bcat\s*\|\s*$").is_match(before);
        // A function or a loop may be given another stdin.
        let is_indented = self.code[self.line_start(span.start)..].starts_with([' ', '\t']);
        if is_piped || is_indented && (!self.line.functions.is_empty() || self.bare.contains("done")) {
            Input::Other
        } else {
            Input::Stdin
        }
    }

    /// The variables that hold all of stdin, and nothing else at any time.
    fn event_variables(&self) -> Vec<String> {
        let from_stdin = pattern!(
            r#"(\w+)="?(?:\$\(|`)\s*(?:timeout \S+ )?(?:cat\s*(?:-|/dev/stdin)?|<\s*(?:/dev/stdin|&0))\s*(?:[)`]|2>|\|\|)"#,
            r"|(?m)^(?:IFS= )?read -r (?:-d '' )?(\w+)\s*(?:;|$|&&|\|\|)"
        );
        let mut names: Vec<&str> =
            from_stdin.captures_iter(&self.code).map(|found| found.extract::<1>().1[0]).collect();
        let assignment = pattern!(r#"(?m)\b(\w+)=(.*)"#);
        let is_empty = pattern!(r#"^["']?(?:\{\})?["']?(?:\s|;|$)|^"?\$\{\w+:-"#);
        for found in assignment.captures_iter(&self.code) {
            if !from_stdin.is_match(&found[0]) && !is_empty.is_match(&found[2]) {
                names.retain(|name| *name != &found[1]);
            }
        }
        names.into_iter().map(str::to_owned).collect()
    }
}

/// Where a command's stdin comes from.
enum Input {
    /// The script's own.
    Stdin,
    Variable(String),
    Other,
}
