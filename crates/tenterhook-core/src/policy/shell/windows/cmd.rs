//! Restates a line of `cmd.exe`.

use super::posix_word::{environment_variable, literal, unquoted};
use super::{Restated, Signs, split_glued_cd};
use crate::policy::shell::is_among;

/// The built-in commands whose options, such as `/s`, would be taken for paths.
const TAKE_SWITCHES: &str = "cd chdir copy del dir erase move rd ren rmdir";

/// Longest first.
const SEPARATORS: [&str; 5] = ["&&", "||", "&", "|", "\n"];

pub(super) fn restate(line: &str) -> Restated {
    let mut parser = Parser { rest: line, ..Parser::default() };
    parser.line();
    Restated { text: parser.restated, signs: parser.signs }
}

#[derive(Default)]
struct Parser<'a> {
    rest: &'a str,
    restated: String,
    /// Those of the command that is being read.
    words: Vec<String>,
    open_groups: usize,
    signs: Signs,
}

impl Parser<'_> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn line(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t']);
            if self.rest.is_empty() {
                return self.end_command("");
            }
            if let Some(separator) = SEPARATORS.into_iter().find(|separator| self.eat(separator)) {
                self.end_command(if separator == "&" { "\n" } else { separator });
            } else if self.words.is_empty() && self.eat("(") {
                self.open_groups += 1;
            } else if self.open_groups > 0 && self.eat(")") {
                self.open_groups -= 1;
                self.end_command("\n");
            } else if let Some(redirection) = self.redirection() {
                self.words.push(redirection);
            } else {
                let word = self.word();
                self.add(word);
            }
        }
    }

    fn end_command(&mut self, separator: &str) {
        let mut words = std::mem::take(&mut self.words);
        // Windows' own `find` searches in files.
        if let [program, arguments @ ..] = words.as_mut_slice()
            && program.eq_ignore_ascii_case("find")
            && !arguments.iter().any(|word| word.starts_with('-'))
        {
            *program = "findstr".to_owned();
        }
        self.restated.extend([&words.join(" "), " ", separator, " "]);
    }

    fn add(&mut self, word: String) {
        let Some(first) = self.words.first() else {
            return self.add_program(word.trim_start_matches('@'));
        };
        let program = if first.len() < 16 { first.to_ascii_lowercase() } else { String::new() };
        if is_among(&program, TAKE_SWITCHES) && is_switch(&word) {
            self.signs.own |= !is_among(&program, "cd chdir") || self.rest.starts_with(' ');
            self.words.extend(word.to_ascii_lowercase().split('/').filter_map(as_parameter).map(str::to_owned));
            return;
        }
        self.words.push(word);
        if program == "if" && is_whole_condition(&self.words) {
            self.signs.own |= self.words.iter().any(|word| word.eq_ignore_ascii_case("exist"));
            self.words.clear();
        }
    }

    fn add_program(&mut self, word: &str) {
        self.signs.broken |= word.eq_ignore_ascii_case("for");
        self.signs.foreign |= word.contains('=');
        if let Some((program, argument)) = split_glued_cd(word).or_else(|| split_glued_switch(word)) {
            self.words.push(program.to_owned());
            self.add(argument.to_owned());
        } else if !is_among(&word.to_ascii_lowercase(), "call else") {
            self.words.push(word.to_owned());
        }
    }

    fn redirection(&mut self) -> Option<String> {
        let operator = self.rest.strip_prefix(['1', '2']).unwrap_or(self.rest);
        let direction = operator.chars().next().filter(|next| matches!(next, '<' | '>'))?;
        self.signs.foreign |= operator.starts_with("<<");
        self.rest = operator.trim_start_matches(direction).trim_start_matches([' ', '\t']);
        let is_a_handle = self.eat("&");
        let target = self.word();
        Some(format!("{direction}{}{target}", if is_a_handle { "&" } else { "" }))
    }

    fn word(&mut self) -> String {
        let (mut word, mut text, mut is_quoted) = (String::new(), String::new(), false);
        while let Some(next) = self.rest.chars().next() {
            let is_special = " \t&|<>".contains(next) || next == ')' && self.open_groups > 0;
            if next == '\n' || is_special && !is_quoted {
                break;
            }
            if let Some(variable) = self.variable() {
                word.extend([unquoted(&std::mem::take(&mut text)), variable]);
                continue;
            }
            self.rest = &self.rest[next.len_utf8()..];
            self.signs.foreign |= next == '$' || !is_quoted && ";'`#{".contains(next);
            match next {
                '"' => is_quoted = !is_quoted,
                '^' if !is_quoted => {
                    let mut rest = self.rest.chars();
                    text.extend(rest.next().filter(|escaped| *escaped != '\n'));
                    self.rest = rest.as_str();
                }
                _ => text.push(next),
            }
        }
        word.push_str(&unquoted(&text));
        if word.is_empty() { literal("") } else { word }
    }

    /// Reads `%NAME%`. Shorter names are left as text, since they are most often a format such as `%h%n`.
    fn variable(&mut self) -> Option<String> {
        let inside = self.rest.strip_prefix('%')?;
        let after = inside.trim_start_matches(|next: char| next.is_ascii_alphanumeric() || next == '_');
        let name = &inside[..inside.len() - after.len()];
        // In a URL's `%20of%20`, a digit comes first.
        let is_a_name = name.len() > 2 && !name.starts_with(|first: char| first.is_ascii_digit());
        if !is_a_name && !name.eq_ignore_ascii_case("cd") {
            return None;
        }
        self.rest = after.strip_prefix('%')?;
        self.signs.own = true;
        Some(environment_variable(name))
    }
}

/// Such as `/s`, `/s/q`, `/-y` or `/a:h`.
fn is_switch(word: &str) -> bool {
    let is_one = |switch: &str| switch.trim_start_matches('-').split(':').next().is_some_and(|name| name.len() == 1);
    word.strip_prefix('/').is_some_and(|switches| switches.split('/').all(|it| is_one(it) && it != "*"))
}

/// The program and the switches in a word such as `rd/s/q`.
fn split_glued_switch(word: &str) -> Option<(&str, &str)> {
    let (program, switches) = word.split_at(word.find('/')?);
    (is_among(&program.to_ascii_lowercase(), TAKE_SWITCHES) && is_switch(switches)).then_some((program, switches))
}

/// The parameter that says the same to PowerShell's command of that name.
fn as_parameter(switch: &str) -> Option<&'static str> {
    match switch {
        "s" => Some("-Recurse"),
        "f" | "q" => Some("-Force"),
        _ => None,
    }
}

/// Whether the words after `if` are all of its condition, so that a command comes next.
fn is_whole_condition(words: &[String]) -> bool {
    let is_modifier = |word: &&String| word.eq_ignore_ascii_case("not") || word.eq_ignore_ascii_case("/i");
    match words.iter().skip(1).take(5).skip_while(is_modifier).collect::<Vec<_>>().as_slice() {
        [comparison] => comparison.contains("=="),
        [test, _] => is_among(&test.to_ascii_lowercase(), "exist defined errorlevel"),
        [] => false,
        _ => true,
    }
}
