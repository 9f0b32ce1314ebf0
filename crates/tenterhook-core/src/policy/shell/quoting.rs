//! Reads one word: its quotes, escapes, variables and substitutions.

use super::variables::made_up_by;
use super::word::{Piece, Word};
use super::{Doubt, Scanner, Within};

/// Whether an expansion stands where the shell does not split its result.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Quoting {
    Quoted,
    Bare,
}

/// What ends text that is read by the rules of double quotes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Until {
    ClosingQuote,
    EndOfText,
}

pub(super) fn ends_word(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')')
}

fn push_quoted(pieces: &mut Vec<Piece>, character: char) {
    match pieces.last_mut() {
        Some(Piece::Quoted(text)) => text.push(character),
        _ => pieces.push(Piece::Quoted(character.into())),
    }
}

impl Scanner<'_> {
    pub(super) fn at_word(&self) -> bool {
        self.peek().is_some_and(|next| !ends_word(next))
            || self.rest().starts_with("<(")
            || self.rest().starts_with(">(")
    }

    pub(super) fn word(&mut self) -> Vec<Piece> {
        let mut pieces = Vec::new();
        while self.at_word() {
            self.unquoted_part(&mut pieces);
        }
        pieces
    }

    fn unquoted_part(&mut self, pieces: &mut Vec<Piece>) {
        let start = self.at;
        match self.take() {
            Some('\\') => match self.take() {
                Some('\n') => self.reader.line.intricate = true,
                escaped => {
                    self.reader.line.intricate |= matches!(escaped, Some(' ' | '\t'));
                    push_quoted(pieces, escaped.unwrap_or('\\'));
                }
            },
            Some('\'') => {
                pieces.push(Piece::Quoted(self.take_while(|next| next != '\'').to_owned()));
                self.close("'");
            }
            Some('"') => self.double_quoted(pieces, Until::ClosingQuote),
            Some('$') if self.eat("\"") => {
                self.reader.line.intricate = true;
                self.double_quoted(pieces, Until::ClosingQuote);
            }
            Some('$') if self.eat("'") => pieces.push(Piece::Quoted(self.ansi_c())),
            Some('$') => pieces.push(self.after_dollar(start, Quoting::Bare)),
            Some('`') => pieces.push(self.backticks(start, Quoting::Bare)),
            Some('<' | '>') if self.eat("(") => {
                self.reader.line.intricate = true;
                self.captured(|scanner| scanner.list(Within::Substitution));
                pieces.push(Piece::Computed(Word::one_unknown(self.since(start))));
            }
            other => pieces.extend(other.map(Piece::Bare)),
        }
    }

    fn close(&mut self, closer: &str) {
        if !self.eat(closer) {
            self.reader.doubt(Doubt::Syntax);
        }
    }

    /// The inside of double quotes, or the body of a here-document.
    pub(super) fn double_quoted(&mut self, pieces: &mut Vec<Piece>, until: Until) {
        let in_quotes = until == Until::ClosingQuote;
        pieces.push(Piece::Quoted(String::new()));
        loop {
            let start = self.at;
            match self.take() {
                None if in_quotes => return self.reader.doubt(Doubt::Syntax),
                None => return,
                Some('"') if in_quotes => return,
                Some('\\') if self.eat("\n") => {}
                Some('\\') if self.rest().starts_with(['$', '`', '\\']) || in_quotes && self.peek() == Some('"') => {
                    if let Some(escaped) = self.take() {
                        push_quoted(pieces, escaped);
                    }
                }
                Some('$') => pieces.push(self.after_dollar(start, Quoting::Quoted)),
                Some('`') => pieces.push(self.backticks(start, Quoting::Quoted)),
                Some(other) => push_quoted(pieces, other),
            }
        }
    }

    fn after_dollar(&mut self, start: usize, quoting: Quoting) -> Piece {
        let quoted = quoting == Quoting::Quoted;
        while self.eat("\\\n") {}
        if self.arithmetic() {
            return Piece::Computed(Word::one_unknown(self.since(start)));
        }
        if self.eat("(") {
            let before = self.reader.line.commands.len();
            self.captured(|scanner| scanner.list(Within::Substitution));
            if quoted && let Some(text) = self.text_of_cat(before) {
                return Piece::Computed(text);
            }
            if self.reader.is_for_rules
                && let [only] = &self.reader.line.commands[before..]
                && let Some(shape) = made_up_by(only)
            {
                return Piece::Computed(Word::literal(self.since(start)).shaped(&shape));
            }
        } else if self.eat("{") {
            self.nested(|scanner| scanner.parameter(quoting));
        } else if self.rest().starts_with(|next: char| next.is_ascii_alphabetic() || next == '_') {
            self.take_while(|next| next.is_ascii_alphanumeric() || next == '_');
        } else if self.rest().starts_with(|next: char| next.is_ascii_digit() || "@*#?-$!".contains(next)) {
            self.take();
        } else {
            if self.peek() == Some('[') || !quoted && self.rest().starts_with(['\'', '"']) {
                self.reader.doubt(Doubt::Syntax);
            }
            return Piece::Quoted("$".into());
        }
        let source = self.since(start);
        let is_list = source == "$@" || source.starts_with("${") && source.contains('@');
        let unknown = if quoted && !is_list { Word::one_unknown(source) } else { Word::many_unknown(source) };
        Piece::Computed(self.reader.with_value(unknown))
    }

    /// `"$(cat <<EOF ...)"` is how agents quote a message, and its value is known.
    fn text_of_cat(&mut self, commands_before: usize) -> Option<Word> {
        let (cat, others) = self.reader.line.commands.get_mut(commands_before..)?.split_last_mut()?;
        let text = cat.texts().next()?;
        let alone = others.is_empty() && cat.words.len() == 1 && cat.redirections.len() == 1;
        let text = (alone && cat.program() == "cat").then(|| text.trimmed())?;
        cat.captured = false;
        Some(text)
    }

    fn captured(&mut self, read: impl FnOnce(&mut Self)) {
        let before = std::mem::replace(&mut self.reader.captured, true);
        self.nested(read);
        self.reader.captured = before;
    }

    /// The rest of `${...}`.
    fn parameter(&mut self, quoting: Quoting) {
        let quoted = quoting == Quoting::Quoted;
        let name = self.take_while(|next| next.is_ascii_alphanumeric() || next == '_');
        if self.eat("}") {
            return;
        }
        self.reader.line.intricate = true;
        if name.is_empty() && self.rest().starts_with([' ', '\t', '\n', '|']) {
            self.reader.doubt(Doubt::ComputedScript);
        }
        self.eat(":");
        let _ = self.eat("-") || self.eat("=") || self.eat("+");
        let mut pieces = Vec::new();
        while self.peek().is_some_and(|next| next != '}') {
            let start = self.at;
            self.unquoted_part(&mut pieces);
            // Within double quotes, whether single quotes quote depends on the operator and the shell.
            if quoted && self.since(start).starts_with('\'') && self.since(start).contains(['$', '`', '}']) {
                self.reader.doubt(Doubt::Syntax);
            }
        }
        self.close("}");
        self.reader.line.values.push(Word::of(&pieces));
    }

    /// Reads `((...))`, unless that is one subshell in another.
    pub(super) fn arithmetic(&mut self) -> bool {
        let Some(inside) = self.rest().strip_prefix("((") else { return false };
        let mut open = 1usize;
        let length = inside.bytes().position(|byte| {
            open = open + usize::from(byte == b'(') - usize::from(byte == b')');
            open == 0
        });
        if !self.reader.afford(length.unwrap_or(inside.len())) {
            self.at = self.text.len();
            return true;
        }
        let Some((expression, after)) = length.map(|length| inside.split_at(length)) else { return false };
        if !after.starts_with("))") {
            return false;
        }
        // Quoted parentheses would have spoilt the count.
        if expression.contains(['\'', '"', '\\']) && expression.contains('(') {
            self.reader.doubt(Doubt::Syntax);
        }
        self.at += expression.len() + "(())".len();
        Scanner::new(self.reader, expression)
            .nested(|scanner| scanner.double_quoted(&mut Vec::new(), Until::EndOfText));
        true
    }

    fn backticks(&mut self, start: usize, quoting: Quoting) -> Piece {
        let quoted = quoting == Quoting::Quoted;
        let mut script = String::new();
        while self.peek().is_some_and(|next| next != '`') {
            if self.eat("\\") && !(self.rest().starts_with(['$', '`', '\\']) || quoted && self.peek() == Some('"')) {
                script.push('\\');
            }
            script.extend(self.take());
        }
        self.close("`");
        self.captured(|scanner| scanner.reader.script(&script));
        let source = self.since(start);
        Piece::Computed(if quoted { Word::one_unknown(source) } else { Word::many_unknown(source) })
    }

    /// The rest of `$'...'`.
    fn ansi_c(&mut self) -> String {
        self.reader.line.intricate = true;
        let mut text = String::new();
        while self.peek().is_some_and(|next| next != '\'') {
            if !self.eat("\\") {
                text.extend(self.take());
                continue;
            }
            let escaped = match self.peek() {
                Some('0'..='7') => self.code(8, 3).map(|code| char::from(code as u8)),
                _ => match self.take() {
                    Some('x') => self.code(16, 2),
                    Some('u') => self.code(16, 4),
                    Some('U') => self.code(16, 8),
                    Some('n') => Some('\n'),
                    Some('t') => Some('\t'),
                    Some('r') => Some('\r'),
                    Some('a') => Some('\x07'),
                    Some('b') => Some('\x08'),
                    Some('e' | 'E') => Some('\x1b'),
                    Some('f') => Some('\x0c'),
                    Some('v') => Some('\x0b'),
                    Some('c') if self.rest().starts_with(|next: char| next.is_ascii_alphabetic() || next == '@') => {
                        self.take().map(|letter| char::from(letter as u8 & 0x1f))
                    }
                    known @ Some('\\' | '\'' | '"' | '?') => known,
                    other => {
                        text.push('\\');
                        other
                    }
                },
            };
            text.extend(escaped);
        }
        self.close("'");
        // The shell ends a string at a NUL.
        text.truncate(text.find('\0').unwrap_or(text.len()));
        text
    }

    fn code(&mut self, radix: u32, most_digits: usize) -> Option<char> {
        let start = self.at;
        self.at += self.rest().chars().take(most_digits).take_while(|digit| digit.is_digit(radix)).count();
        char::from_u32(u32::from_str_radix(self.since(start), radix).ok()?)
    }
}
