//! Restates one word of PowerShell: its strings, variables, groups and members.

use super::{Enclosure, Parser};
use crate::policy::shell::is_among;
use crate::policy::shell::windows::posix_word::{environment_variable, literal, unquoted, variable};

/// .NET methods that start no program and open no file. Any other may.
const HARMLESS_METHODS: &str = "add append appendline ceiling combine contains containskey endswith equals escape exists \
    floor format getdirectoryname getextension getfilename getfullpath indexof isnullorempty isnullorwhitespace ismatch join \
    lastindexof match matches max min padleft padright replace round split startswith substring tolower tostring toupper \
    trim trimend trimstart";

/// .NET methods, and the cmdlet that does the same with the same arguments.
const LIKE_CMDLETS: [(&str, &str); 4] = [
    ("readalltext readalllines readallbytes readlines", "Get-Content"),
    ("writealltext writealllines writeallbytes", "Set-Content"),
    ("appendalltext appendalllines", "Add-Content"),
    ("downloadstring downloaddata", "Invoke-WebRequest"),
];

fn ends_word(next: char) -> bool {
    next.is_whitespace() || ";|&)}<>".contains(next)
}

fn is_in_a_name(next: char) -> bool {
    next.is_alphanumeric() || next == '_'
}

impl<'a> Parser<'a> {
    pub(super) fn at_word(&self) -> bool {
        self.peek().is_some_and(|next| !ends_word(next))
    }

    /// An array such as `a, b` stays one word, with its commas.
    pub(super) fn word(&mut self) -> String {
        let mut word = String::new();
        while self.at_word() {
            let part = self.part(word.is_empty());
            word.push_str(&part);
            if self.rest.trim_start_matches([' ', '\t']).starts_with(',') {
                self.skip_blanks();
            }
        }
        word
    }

    fn part(&mut self, is_first: bool) -> String {
        self.signs.own |= self.rest.starts_with("@'\n") || self.rest.starts_with("@\"\n");
        if self.eat("@'\n") {
            literal(self.take_until("\n'@"))
        } else if self.eat("@\"\n") {
            self.expanding_string("\n\"@")
        } else if self.eat("'") {
            // Two quotes stand for one.
            let mut text = self.take_until("'").to_owned();
            while self.eat("'") {
                text.extend(["'", self.take_until("'")]);
            }
            literal(&text)
        } else if self.eat("\"") {
            self.expanding_string("\"")
        } else if self.eat("`") {
            self.escaped().map(|next| literal(&next.to_string())).unwrap_or_default()
        } else if self.eat(",") {
            self.skip_blank_lines();
            if self.enclosure == Enclosure::Arguments { " " } else { "," }.to_owned()
        } else if self.eat("{}") {
            literal("{}")
        } else if self.eat("{") {
            self.statements(Enclosure::Block).into_word()
        } else if self.eat("@{") {
            self.statements(Enclosure::Hashtable).into_word()
        } else if self.eat("(") || self.eat("$(") || self.eat("@(") {
            let value = self.statements(Enclosure::Parentheses).into_word();
            self.members(value)
        } else if self.eat("$") {
            let value = self.variable();
            self.members(value)
        } else if is_first && self.type_name() {
            self.members(String::new())
        } else if is_first && let Some(name) = self.splatted() {
            variable(name)
        } else {
            let start = self.rest;
            self.take();
            self.take_while(|next| !ends_word(next) && !"'\"`,{($@".contains(next));
            unquoted(&start[..start.len() - self.rest.len()])
        }
    }

    /// Reads `@options`, which gives a command what the variable holds. `@scope/package` is text.
    fn splatted(&mut self) -> Option<&'a str> {
        let name = self.rest.strip_prefix('@')?;
        let (name, after) = name.split_at(name.find(|next| !is_in_a_name(next)).unwrap_or(name.len()));
        if name.is_empty() || after.starts_with(|next| !ends_word(next)) {
            return None;
        }
        self.rest = after;
        Some(name)
    }

    /// Reads the `[IO.File]` of `[IO.File]::Delete`.
    fn type_name(&mut self) -> bool {
        let after =
            self.rest.strip_prefix('[').map(|it| it.trim_start_matches(|next| is_in_a_name(next) || next == '.'));
        let Some(after) = after.and_then(|it| it.strip_prefix(']')).filter(|it| it.starts_with("::")) else {
            return false;
        };
        (self.rest, self.signs.own) = (after, true);
        true
    }

    /// What follows a backtick. None if that only continues the line.
    fn escaped(&mut self) -> Option<char> {
        match self.take()? {
            '\n' => None,
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            other => Some(other),
        }
    }

    fn expanding_string(&mut self, closer: &str) -> String {
        let (mut word, mut text) = (String::new(), String::new());
        loop {
            if closer == "\"" && self.eat("\"\"") {
                text.push('"');
                continue;
            }
            if self.eat(closer) {
                break;
            }
            match self.take() {
                None => {
                    self.signs.broken = true;
                    break;
                }
                Some('`') => text.extend(self.escaped()),
                Some('$') => {
                    if !text.is_empty() {
                        word.push_str(&literal(&std::mem::take(&mut text)));
                    }
                    let value = if self.eat("(") {
                        self.statements(Enclosure::Parentheses).into_word()
                    } else {
                        self.variable()
                    };
                    word.push_str(&value);
                }
                Some(other) => text.push(other),
            }
        }
        if word.is_empty() || !text.is_empty() {
            word.push_str(&literal(&text));
        }
        word
    }

    /// What follows a `$`.
    fn variable(&mut self) -> String {
        let is_braced = self.eat("{");
        let is_of_the_environment = self.rest.get(.."env:".len()).is_some_and(|it| it.eq_ignore_ascii_case("env:"));
        if is_of_the_environment {
            self.take_until(":");
            self.signs.own = true;
        }
        let name = if is_braced { self.take_until("}") } else { self.take_while(is_in_a_name) };
        match name.to_ascii_lowercase().as_str() {
            "" => literal("$"),
            _ if is_of_the_environment => environment_variable(name),
            "home" => variable("HOME"),
            "pwd" => {
                self.eat(".Path");
                variable("PWD")
            }
            "null" => {
                self.signs.own = true;
                "/dev/null".to_owned()
            }
            constant @ ("true" | "false") => constant.to_owned(),
            _ => variable(name),
        }
    }

    /// Reads the properties, indices and method calls that follow a value. Their result is not known.
    fn members(&mut self, value: String) -> String {
        let (start, mut words, mut is_harmless) = (self.rest, value, true);
        loop {
            let member = self.rest.strip_prefix("::").or(self.rest.strip_prefix('.'));
            if let Some(member) = member.filter(|it| it.starts_with(char::is_alphabetic)) {
                self.rest = member;
                let name = self.take_while(is_in_a_name).to_ascii_lowercase();
                if self.eat("(") {
                    let arguments = self.statements(Enclosure::Arguments);
                    let cmdlet = LIKE_CMDLETS.iter().find(|(methods, _)| is_among(&name, methods));
                    if let (Some((_, cmdlet)), Some(arguments)) = (cmdlet, &arguments.only_word) {
                        words.push_str(&format!(" \"$( {cmdlet} {arguments})\""));
                    } else {
                        is_harmless &= is_among(&name, HARMLESS_METHODS);
                        words.extend([" ", &arguments.into_word()]);
                    }
                }
            } else if self.eat("[") {
                self.take_while(|next| !"]([$\n".contains(next));
                self.eat("]");
            } else {
                break;
            }
        }
        if self.rest.len() == start.len() {
            return words;
        }
        format!("\"$( {} {words})\"", if is_harmless { "Write-Output".to_owned() } else { variable("_") })
    }
}
