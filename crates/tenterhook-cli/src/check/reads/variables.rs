//! The variables that a script reads, and those that it sets.

use std::ops::Range;

use crate::check::script::{Language, Script};

pub struct VariableRead<'a> {
    pub name: &'a str,
    pub span: Range<usize>,
    pub if_unset: IfUnset,
}

/// What the script makes of a variable that is not set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfUnset {
    /// It does not think of that.
    Unprepared,
    /// It compares the value, or takes an empty one.
    Empty,
    /// It takes a fixed text.
    Default,
    /// It has another source, or the variable is itself the second choice.
    OtherSource,
}

impl Script {
    pub fn variable_reads(&self) -> Vec<VariableRead<'_>> {
        let mut reads = self.reads_of_the_environment();
        // A command that no POSIX shell runs is still meant as one.
        if self.language.is_shell() || self.is_inline() && self.language == Language::Other {
            reads.extend(self.expansions());
        }
        reads.sort_by_key(|read| read.span.start);
        reads
    }

    fn expansions(&self) -> Vec<VariableRead<'_>> {
        let expansion = pattern!(r"\$(?:env:|\{(?:env:|#)?)?([A-Za-z_]\w*)");
        let names = expansion.captures_iter(&self.expanded).filter_map(|found| found.get(1));
        let read = |name: regex::Match| {
            let (before, after) =
                (self.code.get(self.line_start(name.start())..name.start())?, self.code.get(name.end()..)?);
            let default = pattern!(r#"^:?[-=+?]["']*(.?)"#).captures(after).filter(|_| before.ends_with('{'));
            let is_tested = pattern!(r#"(?:\s-[nzdefx]|\[|\bcase|\btest)\s+"?\$\{?$"#).is_match(before);
            let if_unset = match default.as_ref().map(|found| &found[1]) {
                _ if pattern!(r#":?-"?\$\{?$"#).is_match(before)
                    && before.matches("${").count() > before.matches('}').count() =>
                {
                    IfUnset::OtherSource
                }
                Some("$" | "`") => IfUnset::OtherSource,
                Some("}") => IfUnset::Empty,
                Some(_) => IfUnset::Default,
                None if is_tested || self.tests_its_copy(before) => IfUnset::Empty,
                None => IfUnset::Unprepared,
            };
            Some(VariableRead { name: self.code.get(name.range())?, span: name.range(), if_unset })
        };
        names.filter_map(read).collect()
    }

    /// Whether the text before an expansion assigns it to a variable that the script tests.
    fn tests_its_copy(&self, before: &str) -> bool {
        let Some(copy) = pattern!(r#"(\w+)="?\$\{?$"#).captures(before) else { return false };
        pattern!(r#"\s-[nzdefx]\s+"?\$\{?(\w+)"#).captures_iter(&self.code).any(|tested| tested[1] == copy[1])
    }

    /// As Python, JavaScript and jq read one, also in a shell script's quoted text.
    fn reads_of_the_environment(&self) -> Vec<VariableRead<'_>> {
        let read = pattern!(
            r#"(?:(environ\[)\\?["']|(?:environ\.get|getenv|\benv\.get)\(\s*\\?["']|process\.env\[["']|\b(?:process|Bun)\.env\.|\$ENV\.)"#,
            r#"([A-Z_][A-Z0-9_]*)\b\\?["']?\]?"#
        );
        let reads = read.captures_iter(&self.code).filter_map(|found| {
            let (whole, name) = (found.get_match(), found.get(2)?);
            let (before, after) =
                (&self.code[self.line_start(whole.start())..whole.start()], &self.code[whole.end()..]);
            let default = pattern!(r#"^\s*(?:,|\)?\s*(?:or\b|\|\||\?\?))\s*\\?(["'`]{2}|["'`]|.)"#).captures(after);
            let if_unset = match default.as_ref().map(|found| &found[1]) {
                _ if pattern!(r"^\s*=[^=]").is_match(after) => return None,
                _ if pattern!(r"(?:\bor|\|\||\?\?)\s*(?:os\.)?$").is_match(before) => IfUnset::OtherSource,
                None if found.get(1).is_some() => IfUnset::Unprepared,
                None | Some("''" | "\"\"" | "``") => IfUnset::Empty,
                Some("'" | "\"" | "`") => IfUnset::Default,
                Some(_) => IfUnset::OtherSource,
            };
            Some(VariableRead { name: name.as_str(), span: name.range(), if_unset })
        });
        let lists = pattern!(r"\{([\w\s,]+)\}\s*=\s*process\.env(?:[^.\[]|$)").captures_iter(&self.code);
        let destructured = lists.filter_map(|found| found.get(1)).flat_map(|list| {
            pattern!(r"\w+").find_iter(list.as_str()).map(move |name| VariableRead {
                name: name.as_str(),
                span: list.start() + name.start()..list.start() + name.end(),
                if_unset: IfUnset::Empty,
            })
        });
        reads.chain(destructured).collect()
    }

    /// A shell script sets a name wherever that stands bare: in an assignment, or after `read`, `for` or `local`.
    pub fn sets(&self, name: &str) -> bool {
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        self.code.match_indices(name).any(|(at, _)| {
            let (before, after) = (&self.code[..at], &self.code[at + name.len()..]);
            if before.ends_with(is_word) || after.starts_with(is_word) {
                false
            } else if before.ends_with(['$', '{', '#', '!']) {
                after.starts_with(":=")
                    || before.ends_with('{')
                        && after.starts_with(['=', '}'])
                        && !before.ends_with("${")
                        && self.language.is_shell()
            } else {
                // Text that is evaluated sets one too.
                pattern!(r#"^(?:\+?=|["']\]\s*=[^=]| = )"#).is_match(after)
                    || self.language.is_shell() && !self.is_quoted(at)
                    || before.ends_with("setdefault(\"")
            }
        })
    }

    /// Whether it reads the event where the event is.
    pub fn reads_stdin(&self) -> bool {
        if !self.language.is_shell() {
            return self.has(pattern!(r"(?i)stdin|Sync\(\s*0|\binput\(|fileinput|Console\]::In|\$input\b"));
        }
        let reader = pattern!(
            r"(?m)(?:\$\(|`|^|;|&&)\s*(?:timeout \S+ )?(?:cat\s*(?:-\s*)?(?:[)`|>]|2>)|(?:jq|python3?|node|head|dd) [^|<\n]*(?:[)`|]|$))",
            r"|/dev/stdin|<&0|\bread -",
        );
        reader.is_match(&self.bare)
    }
}
