//! Restates a line of PowerShell: its statements here, and their words in `words`.
//!
//! | PowerShell | Becomes |
//! |---|---|
//! | `if (a) { b }`, and the other keywords | `a` and `b`, one after the other |
//! | `(a)`, `$(a)`, `@(a)` or `{ a }` in a word | `"$(a)"` |
//! | An expression, such as `'x' + $y` | `Write-Output x + "${y}"` |
//! | `$x = a` | `x="$(a)"` |
//! | A .NET method that a cmdlet is like, such as `WriteAllText` | That cmdlet |
//! | A .NET method that may do anything | A program whose name is not known |

mod words;

use super::posix_word::literal;
use super::{Restated, Signs, split_glued_cd};
use crate::policy::shell::{MAX_DEPTH, is_among};

/// A parenthesis follows these.
const CONDITIONS: &str = "if elseif while until for foreach switch param";
/// A block follows these.
const BLOCKS: &str = "else try finally do begin process end";
/// Longest first.
const ASSIGNMENTS: [&str; 6] = ["??=", "+=", "-=", "*=", "/=", "="];

pub(super) fn restate(line: &str) -> Restated {
    let line = line.replace(['‘', '’'], "'").replace(['“', '”'], "\"");
    let mut parser = Parser { rest: &line, ..Parser::default() };
    let text = parser.statements(Enclosure::None).text;
    Restated { text, signs: parser.signs }
}

#[derive(Default)]
struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    /// The innermost one.
    enclosure: Enclosure,
    signs: Signs,
}

/// What a list of statements stands in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Enclosure {
    #[default]
    None,
    Parentheses,
    /// The parentheses of a method, where a comma separates words.
    Arguments,
    Block,
    Hashtable,
}

/// One or more statements, restated.
#[derive(Default)]
struct Code {
    text: String,
    /// Their value, if that is one word and they do nothing else.
    only_word: Option<String>,
}

impl Code {
    fn of(text: String) -> Code {
        Code { text, only_word: None }
    }

    fn into_word(self) -> String {
        self.only_word.unwrap_or_else(|| format!("\"$( {}\n)\"", self.text))
    }
}

/// The left side of an assignment.
struct Target<'a> {
    name: &'a str,
    /// The right side is all of its new value.
    is_replaced: bool,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn take(&mut self) -> Option<char> {
        self.peek().inspect(|next| self.rest = &self.rest[next.len_utf8()..])
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|next| !wanted(next)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Reads past `closer`, and gives what came before it.
    fn take_until(&mut self, closer: &str) -> &'a str {
        let parts = self.rest.split_once(closer);
        self.signs.broken |= parts.is_none();
        let (taken, rest) = parts.unwrap_or((self.rest, ""));
        self.rest = rest;
        taken
    }

    fn skip_blanks(&mut self) {
        loop {
            self.take_while(|next| next.is_whitespace() && next != '\n');
            if self.eat("<#") {
                self.take_until("#>");
            } else if self.eat("#") {
                self.take_while(|next| next != '\n');
            } else if !self.eat("`\n") {
                return;
            }
        }
    }

    fn skip_blank_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.skip_blanks();
        }
    }

    /// Every recursion goes through here. Too deep, the rest of the line is given up.
    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Code) -> Code {
        if self.depth >= MAX_DEPTH {
            (self.signs.broken, self.rest) = (true, "");
            return Code::default();
        }
        self.depth += 1;
        let code = read(self);
        self.depth -= 1;
        code
    }

    /// Reads past the end of the enclosure.
    fn statements(&mut self, enclosure: Enclosure) -> Code {
        let outer = std::mem::replace(&mut self.enclosure, enclosure);
        let code = self.enclosed_statements();
        self.enclosure = outer;
        code
    }

    fn enclosed_statements(&mut self) -> Code {
        let closer = match self.enclosure {
            Enclosure::None => None,
            Enclosure::Parentheses | Enclosure::Arguments => Some(')'),
            Enclosure::Block | Enclosure::Hashtable => Some('}'),
        };
        let (mut all, mut count) = (Code::default(), 0);
        loop {
            self.skip_blanks();
            if matches!(self.peek(), None | Some(')' | '}')) {
                let found = self.take();
                self.signs.broken |= found != closer;
                if found == closer || found.is_none() {
                    return all;
                }
            } else if self.eat(";") || self.eat("\n") {
                all.text.push('\n');
            } else if let Some(operator) = ["&&", "||", "|"].into_iter().find(|operator| self.eat(operator)) {
                all.text.extend([" ", operator, " "]);
            } else {
                if self.enclosure == Enclosure::Hashtable {
                    // The key.
                    self.take_while(|next| !"=;}\n".contains(next));
                    self.eat("=");
                }
                let statement = self.nested(Self::statement);
                count += 1;
                all.text.push_str(&statement.text);
                all.only_word = statement.only_word.filter(|_| count == 1);
            }
        }
    }

    fn statement(&mut self) -> Code {
        self.skip_blanks();
        if self.eat("{") {
            return Code::of(self.statements(Enclosure::Block).text + "\n");
        }
        if let Some(code) = self.keyword() {
            return code;
        }
        if let Some(Target { name, is_replaced }) = self.assignment_target() {
            self.signs.own = true;
            self.skip_blank_lines();
            let value = self.nested(Self::statement).into_word();
            // After `+=` the reader takes the value for unknown, as it must for an array.
            let operator = if is_replaced && !value.contains(',') { "=" } else { "+=" };
            return Code::of(format!("{name}{operator}{value}\n"));
        }
        let mut pipeline = self.element();
        while !self.rest.starts_with("||") && self.eat("|") {
            self.skip_blank_lines();
            pipeline = Code::of(pipeline.text + " | " + &self.element().text);
        }
        pipeline
    }

    /// Reads a keyword with its condition. What follows it is a statement of its own.
    fn keyword(&mut self) -> Option<Code> {
        let start = self.rest;
        let name = self.take_while(|next| next.is_alphanumeric() || "-_./:".contains(next)).to_ascii_lowercase();
        if is_among(&name, CONDITIONS) {
            // The options of `switch`.
            self.take_while(|next| next.is_alphabetic() || next.is_whitespace() || next == '-');
            if self.eat("(") {
                return Some(Code::of(self.statements(Enclosure::Parentheses).text + "\n"));
            }
            self.signs.broken = true;
        } else if is_among(&name, BLOCKS) {
            self.skip_blank_lines();
            self.signs.broken |= self.peek() != Some('{');
            return Some(Code::default());
        } else if is_among(&name, "function filter catch trap") {
            // The function's name, or the types of errors.
            self.take_while(|next| !"({;\n".contains(next));
            return Some(if self.eat("(") {
                Code::of(self.statements(Enclosure::Parentheses).text + "\n")
            } else {
                Code::default()
            });
        } else if is_among(&name, "return throw") {
            return Some(Code::default());
        }
        self.rest = start;
        None
    }

    /// Reads `$x =` and its like, and the `$x in` of a loop.
    fn assignment_target(&mut self) -> Option<Target<'a>> {
        let start = self.rest;
        let target = self.take_while(|next| next.is_alphanumeric() || "$_:.[]".contains(next));
        self.skip_blanks();
        if target.starts_with(['$', '['])
            && let Some(operator) = ASSIGNMENTS.into_iter().chain(["in "]).find(|it| self.eat(it))
        {
            let name = target.rsplit('$').next().unwrap_or_default();
            let is_plain = name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_');
            return Some(Target { name: if is_plain { name } else { "_" }, is_replaced: is_plain && operator == "=" });
        }
        self.rest = start;
        None
    }

    /// One place in a pipeline: a command, or an expression.
    fn element(&mut self) -> Code {
        let is_called = self.eat("&") || self.eat(". ");
        self.skip_blanks();
        if is_called && self.eat("{") {
            return Code::of(format!("( {}\n)", self.statements(Enclosure::Block).text));
        }
        let is_expression = !is_called && starts_an_expression(self.rest);
        let (mut words, mut redirections) = (Vec::new(), String::new());
        loop {
            self.skip_blanks();
            if let Some(redirection) = self.redirection() {
                redirections.push_str(&redirection);
            } else if is_expression && let Some(operation) = self.operation() {
                words.push(operation);
            } else if self.at_word() {
                // Two values need an operator between them, so this is another shell's `"$program" word`.
                self.signs.broken |= is_expression && words.len() == 1 && self.rest.starts_with(char::is_alphabetic);
                words.push(self.word());
            } else {
                break;
            }
        }
        // A final `&` starts a job.
        if !self.rest.starts_with("&&") && self.eat("&") {
            redirections.push('\n');
        }
        let only_word = if is_expression { (words.len() == 1).then(|| words[0].clone()) } else { joined_path(&words) };
        if is_expression {
            words.insert(0, "Write-Output".to_owned());
        } else if let Some((program, argument)) = words.first().and_then(|word| split_glued_cd(word)) {
            words[0] = format!("{program} {argument}");
        } else if let Some(program) = words.first_mut() {
            self.signs.own |= is_named_like_a_cmdlet(program);
            self.signs.foreign |= !is_called && program.contains('=');
            // To the reader these would be keywords and a wildcard.
            if is_among(program, "select case ?") {
                *program = format!("''{}", literal(program));
            }
        }
        Code { only_word: only_word.filter(|_| redirections.is_empty()), text: words.join(" ") + &redirections }
    }

    /// Reads an operator such as `-notmatch`, which must not pass for a flag, or an assignment such as that of
    /// `$table['key'] = command`.
    fn operation(&mut self) -> Option<String> {
        if ASSIGNMENTS.iter().any(|operator| self.eat(operator)) {
            self.skip_blank_lines();
            return Some(self.nested(Self::statement).into_word());
        }
        self.rest = self.rest.strip_prefix('-').filter(|name| name.starts_with(char::is_alphabetic))?;
        self.take_while(char::is_alphabetic);
        Some("+".to_owned())
    }

    fn redirection(&mut self) -> Option<String> {
        // PowerShell reserves `<`, and has no use for it.
        if self.eat("<") {
            (self.signs.broken, self.signs.foreign) = (true, true);
            return Some(String::new());
        }
        let operator = self.rest.strip_prefix(['1', '2', '3', '4', '5', '6', '*']).unwrap_or(self.rest);
        self.rest = operator.strip_prefix(">>").or(operator.strip_prefix('>'))?;
        if self.eat("&") {
            self.take_while(|next| next.is_ascii_digit());
            return Some(String::new());
        }
        self.skip_blanks();
        Some(format!(" > {}", self.word()))
    }
}

fn starts_an_expression(text: &str) -> bool {
    // `7z` is a program, and `1..3` is not.
    let after_number = text.trim_start_matches(|next: char| next.is_ascii_digit());
    text.starts_with(['$', '(', '[', '@', '\'', '"', '-', '!', ','])
        || after_number.len() < text.len() && !after_number.starts_with(char::is_alphabetic)
}

/// As `Get-Content` is.
fn is_named_like_a_cmdlet(program: &str) -> bool {
    let is_capitalised = |word: &str| word.starts_with(char::is_uppercase) && word.chars().all(char::is_alphabetic);
    program.split_once('-').is_some_and(|(verb, noun)| is_capitalised(verb) && is_capitalised(noun))
}

/// The path that the command gives, if it is a `Join-Path`.
fn joined_path(words: &[String]) -> Option<String> {
    let (_, arguments) = words.split_first().filter(|(program, _)| program.eq_ignore_ascii_case("join-path"))?;
    let mut parts: Vec<&str> = arguments.iter().map(String::as_str).filter(|word| !word.starts_with('-')).collect();
    if arguments.first().is_some_and(|word| word.eq_ignore_ascii_case("-childpath")) {
        parts.reverse();
    }
    Some(parts.join("/"))
}
