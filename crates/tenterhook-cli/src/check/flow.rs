//! How control reaches a statement, as far as keywords and indentation tell.

use super::script::Script;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Under a condition.
    Sometimes,
    /// When no condition held.
    Otherwise,
    Always,
}

/// How many calls deep a function is followed to its callers.
const CALLS: usize = 3;
/// How many of a function's callers are looked at, from the last.
const CALLERS: usize = 4;

impl Script {
    pub fn reach(&self, at: usize) -> Reach {
        self.reach_within(at, CALLS)
    }

    fn reach_within(&self, at: usize, calls: usize) -> Reach {
        let mut lines = self.bare.get(..at).unwrap_or_default().rsplit('\n');
        let own = lines.next().unwrap_or_default();
        let mut depth = indent(own);
        let enclosing = lines.filter(|line| {
            let encloses = !line.trim().is_empty() && indent(line) < depth;
            depth = if encloses { indent(line) } else { depth };
            encloses
        });
        let mut reach = Reach::Always;
        for line in [own].into_iter().chain(enclosing) {
            reach = reach.min(after(line));
            if let Some(name) = defined_function(line) {
                return if calls == 0 { Reach::Sometimes } else { reach.min(self.reach_of_calls(name, calls - 1)) };
            }
        }
        reach
    }

    fn reach_of_calls(&self, name: &str, calls: usize) -> Reach {
        let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
        let uses = self.bare.rmatch_indices(name).map(|(at, _)| at).filter(|at| {
            let line = self.bare[self.line_start(*at)..].lines().next().unwrap_or_default();
            !self.bare[..*at].ends_with(is_name)
                && !self.bare[at + name.len()..].starts_with(is_name)
                && defined_function(line) != Some(name)
                // What it prints there goes into a variable.
                && !self.bare[..*at].ends_with("$(")
        });
        uses.take(CALLERS).map(|at| self.reach_within(at, calls)).max().unwrap_or(Reach::Sometimes)
    }

    /// Where the statement's line starts.
    pub fn line_start(&self, at: usize) -> usize {
        self.bare.get(..at).and_then(|before| before.rfind('\n')).map_or(0, |newline| newline + 1)
    }

    /// Where the run of statements that leads up to `at` starts: at the line that opens their block.
    pub fn block_start(&self, at: usize) -> usize {
        const MOST_LINES: usize = 12;
        let mut start = self.line_start(at);
        let own = self.bare.get(start..at).unwrap_or_default();
        if after(own) != Reach::Always {
            return start;
        }
        for line in self.bare[..start].split_inclusive('\n').rev().take(MOST_LINES) {
            start -= line.len();
            if !line.trim().is_empty() && indent(line) < indent(own) {
                break;
            }
        }
        start
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// How what follows this text is reached. Its last keyword decides.
fn after(text: &str) -> Reach {
    let keywords = pattern!(
        r"\bif __name__|\bif \(require\.main|\belse if\b|\*\)|&&|\|\||^\s*[^\s()]+\)|",
        r"\b(?:if|elif|then|else|fi|case|esac|default|for|while|except|catch)\b",
    );
    match keywords.find_iter(text).last().map(|found| found.as_str()) {
        None | Some("fi" | "esac" | "if __name__" | "if (require.main") => Reach::Always,
        Some(keyword) if matches!(keyword.trim(), "else" | "||" | "*)" | "default") => Reach::Otherwise,
        Some(_) => Reach::Sometimes,
    }
}

fn defined_function(line: &str) -> Option<&str> {
    let definition = pattern!(
        r"^\s*(?:(?:export |async )*(?:def|function) (\w+)|(\w+)\s*\(\)\s*\{|const (\w+) = (?:async )?\(.*=>)"
    );
    definition.captures(line)?.iter().skip(1).flatten().next().map(|name| name.as_str())
}
