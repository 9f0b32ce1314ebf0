//! Reads a list of commands: separators, keywords, assignments and redirections.

use super::flow::Flow;
use super::here_document::HereDocument;
use super::options::is_among;
use super::outline::{Header, Kind, Outline};
use super::word::{Piece, Word};
use super::{Command, Direction, Doubt, FolderChange, Redirection, Scanner, Within};

/// Keywords after which a command may start.
const KEYWORDS: [&str; 13] =
    ["if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "{", "}", "!"];
/// Keywords that start a [`Header`].
const HEADS: [&str; 6] = ["for", "select", "case", "function", "[[", "coproc"];
/// Longest first.
const SEPARATORS: [&str; 5] = ["||", "&&", ";;", ";", "&"];
/// Longest first.
const REDIRECTIONS: [&str; 12] = ["<<<", "<<-", "&>>", "<<", ">>", "&>", ">|", "<>", "<&", ">&", "<", ">"];

#[derive(Default)]
struct List {
    /// Commands wait for the end of their line, where their here-documents start.
    waiting: Vec<Command>,
    documents: Vec<UnreadDocument>,
    /// The directory to return to after each open subshell.
    subshells: Vec<Option<usize>>,
    pushed_folders: Vec<Option<usize>>,
    /// How many of the line's commands are known to be captured.
    captured: usize,
    flow: Flow,
}

/// A here-document whose body starts on the next line.
struct UnreadDocument {
    /// The index of its command in [`List::waiting`].
    command: usize,
    /// The index of its redirection in that command.
    redirection: usize,
    document: HereDocument,
}

struct Assignment {
    name: String,
    /// A shape.
    value: String,
}

impl Scanner<'_> {
    /// Reads to the end of the script, or past the parenthesis that closes a substitution.
    pub(super) fn list(&mut self, within: Within) {
        let in_substitution = within == Within::Substitution;
        let outer = self.reader.stage;
        let mut list = List { captured: self.reader.line.commands.len(), flow: Flow::within(outer), ..List::default() };
        let closed = loop {
            self.skip_blanks();
            if self.peek().is_none() {
                break false;
            } else if let Some(header) = self.header_here() {
                self.header(header, &mut list);
            } else if self.eat("\n") {
                self.end_line(&mut list, within);
                list.flow.separate("\n", self.reader);
            } else if self.arithmetic() {
                self.reader.line.intricate = true;
            } else if self.eat("(") {
                list.subshells.push(self.reader.folder);
                list.flow.keyword("(", self.reader);
            } else if self.eat(")") {
                list.flow.keyword(")", self.reader);
                match list.subshells.pop() {
                    Some(folder) => self.reader.folder = folder,
                    None if in_substitution => break true,
                    None => self.reader.doubt(Doubt::Syntax),
                }
            } else if self.at_pipe() {
                // Only a compound command leaves its pipe unread, and where that began is not kept.
                self.take();
                self.capture_all(&mut list);
                list.flow.pipe(self.reader);
            } else if let Some(separator) = self.separator() {
                list.flow.separate(separator, self.reader);
                list.flow.keyword(separator, self.reader);
            } else {
                self.command(&mut list);
            }
        };
        if closed != in_substitution || !list.subshells.is_empty() || !list.documents.is_empty() {
            self.reader.doubt(Doubt::Syntax);
        }
        list.documents.clear();
        self.end_line(&mut list, within);
        self.reader.stage = outer;
    }

    fn separator(&mut self) -> Option<&'static str> {
        if self.rest().starts_with("&>") {
            return None;
        }
        SEPARATORS.into_iter().find(|separator| self.eat(separator))
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.peek() == Some('#') {
            self.take_while(|next| next != '\n');
        }
    }

    fn at_pipe(&self) -> bool {
        self.rest().starts_with('|') && !self.rest().starts_with("||")
    }

    fn capture_all(&mut self, list: &mut List) {
        for command in self.reader.line.commands.iter_mut().skip(list.captured) {
            command.captured = true;
        }
        list.captured = self.reader.line.commands.len();
        if self.reader.afford(list.waiting.len()) {
            for command in &mut list.waiting {
                command.captured = true;
            }
        }
    }

    fn end_line(&mut self, list: &mut List, within: Within) {
        for UnreadDocument { command, redirection, document } in std::mem::take(&mut list.documents) {
            let body = self.body(&document, within);
            if let Some(each) = list.waiting.get_mut(command).and_then(|each| each.redirections.get_mut(redirection)) {
                each.target = body;
            }
        }
        for command in list.waiting.drain(..) {
            self.reader.add(command);
        }
    }

    fn command(&mut self, list: &mut List) {
        let (start, mut end) = (self.at, self.at);
        let stage = list.flow.stage(self.reader);
        self.reader.stage = Some(stage);
        let mut command = Command { folder: self.reader.folder, stage, ..Command::default() };
        let mut assigned = Vec::new();
        loop {
            self.skip_blanks();
            let word_start = self.at;
            // `time` is a keyword too, and may stand before any other.
            let is_timed =
                command.redirections.is_empty() && matches!(self.text.get(start..end), Some("time" | "time -p"));
            let is_first = word_start == start || is_timed;
            if self.redirection(&mut command, list) {
                if self.since(word_start).starts_with("<<<") {
                    end = self.at;
                }
                continue;
            }
            if !self.at_word() {
                if self.peek() == Some('(') && !is_first && self.is_function(start) {
                    return;
                }
                break;
            }
            let pieces = self.word();
            if is_first && self.keyword(&pieces, word_start, list) {
                return;
            }
            if is_assignment(&pieces) && (command.words.is_empty() || self.peek() == Some('(')) {
                assigned.push(self.assignment(&pieces));
            } else {
                command.words.extend(self.reader.expand(pieces));
            }
            end = self.at;
        }
        let piped = self.at_pipe() && self.eat("|");
        if piped && command.words.is_empty() {
            self.capture_all(list);
        }
        if piped {
            list.flow.pipe(self.reader);
        } else if command.words.is_empty() {
            for Assignment { name, value } in assigned {
                self.reader.variables.assign(&name, &value);
            }
        } else {
            self.reader.follow_declaration(&command);
        }
        list.flow.last_succeeds = command.words.first().is_none_or(|word| is_among(&word.text, "cd mkdir export"));
        command.captured = piped || self.reader.captured;
        command.source = self.text.get(start..end).unwrap_or_default().to_owned();
        self.follow_folder(&command, list);
        list.waiting.push(command);
    }

    /// True if the word is a keyword. Where it starts a header, that is read next.
    fn keyword(&mut self, pieces: &[Piece], start: usize, list: &mut List) -> bool {
        let Some(word) = pieces.iter().map(Piece::bare).collect::<Option<String>>() else { return false };
        let is_head = HEADS.contains(&word.as_str());
        if !is_head && !KEYWORDS.contains(&word.as_str()) {
            return false;
        }
        self.reader.line.intricate |= word == "{";
        if !is_head {
            list.flow.keyword(&word, self.reader);
        }
        if word != "!" && !self.return_to_header(start) && is_head {
            self.reader.doubt(Doubt::Syntax);
        }
        true
    }

    /// Nothing else has a parenthesis after a word.
    fn is_function(&mut self, start: usize) -> bool {
        let found = self.return_to_header(start);
        if !found {
            self.reader.doubt(Doubt::Syntax);
        }
        found
    }

    fn return_to_header(&mut self, start: usize) -> bool {
        let outline = self.outline.get_or_insert_with(|| Outline::of(self.text));
        if !outline.parses {
            self.reader.doubt(Doubt::Syntax);
        }
        let found = outline.headers.contains_key(&start);
        if found {
            self.at = start;
        }
        found
    }

    fn header_here(&mut self) -> Option<Header> {
        self.outline.as_mut()?.headers.remove(&self.at)
    }

    fn header(&mut self, header: Header, list: &mut List) {
        let start = self.at;
        let mut words = Vec::new();
        while self.at < header.end && self.peek().is_some() {
            if self.peek() == Some('#') && !self.since(start).ends_with([' ', '\t', '\n', ';']) || !self.at_word() {
                self.take();
            } else if self.peek() == Some('#') || self.rest().starts_with("\\\n") {
                self.skip_blanks();
            } else {
                let pieces = self.word();
                words.extend(self.reader.expand(pieces));
            }
        }
        let ends_early = header.kind == Kind::Test && words.iter().filter(|word| word.text == "]]").count() != 1;
        if self.at != header.end || ends_early || !list.documents.is_empty() && self.since(start).contains('\n') {
            self.reader.doubt(Doubt::Syntax);
        }
        let texts: Vec<&str> = words.iter().take(3).map(|word| word.text.as_str()).collect();
        match (header.kind, texts.as_slice()) {
            (Kind::Loop, [keyword, name, "in"]) => {
                list.flow.keyword(keyword, self.reader);
                self.reader.variables.loop_over(name, &words[3..]);
            }
            (Kind::Loop, _) => list.flow.keyword("for", self.reader),
            (Kind::Case, ["case", _, "in"]) => list.flow.keyword("case", self.reader),
            _ => {}
        }
        let line = &mut self.reader.line;
        line.intricate |= matches!(header.kind, Kind::Case | Kind::Function) || words.iter().any(Word::is_computed);
        match header.kind {
            Kind::Loop => line.values.extend(words.into_iter().skip(3)),
            Kind::Function => line.functions.extend(words.pop().map(|name| name.text)),
            Kind::Case | Kind::Test => {}
        }
    }

    fn assignment(&mut self, pieces: &[Piece]) -> Assignment {
        let mut sides = pieces.splitn(2, |piece| piece.bare() == Some('='));
        let name = sides.next().unwrap_or_default().iter().filter_map(Piece::bare).collect();
        let word = Word::of(sides.next().unwrap_or_default());
        // `$PWD` stays unknown, since the directory may have changed by the time that the value is used.
        let value = word.in_the_home().unwrap_or_else(|| word.shape().to_owned());
        self.reader.line.values.push(word);
        if self.eat("(") {
            self.array();
        }
        Assignment { name, value }
    }

    fn array(&mut self) {
        self.reader.line.intricate = true;
        loop {
            self.skip_blanks();
            if self.at_word() {
                let pieces = self.word();
                let words = self.reader.expand(pieces);
                self.reader.line.values.extend(words);
            } else if self.eat(")") {
                return;
            } else if !self.eat("\n") {
                return self.reader.doubt(Doubt::Syntax);
            }
        }
    }

    fn redirection(&mut self, command: &mut Command, list: &mut List) -> bool {
        let start = self.at;
        if self.eat("{") {
            let name = self.take_while(|next| next.is_ascii_alphanumeric() || next == '_');
            if name.is_empty() || !self.eat("}") {
                self.at = start;
            }
        } else {
            self.take_while(|next| next.is_ascii_digit());
        }
        let possible = !self.at_word() && (self.at == start || self.peek() != Some('&'));
        let Some(operator) = REDIRECTIONS.into_iter().find(|operator| possible && self.eat(operator)) else {
            self.at = start;
            return false;
        };
        self.skip_blanks();
        let target_start = self.at;
        if operator.ends_with('&') && self.eat("-") {
            return true;
        }
        let pieces = self.word();
        let target = Word::of(&pieces);
        let direction = match operator {
            _ if pieces.is_empty() => {
                self.reader.doubt(Doubt::Syntax);
                return true;
            }
            "<&" | ">&" if target.text.trim_end_matches('-').bytes().all(|byte| byte.is_ascii_digit()) => return true,
            "<<" | "<<-" => {
                let expands = !self.since(target_start).replace("\\\n", "").contains(['\'', '"', '\\']);
                let document = HereDocument { delimiter: target.text.clone(), expands, strips_tabs: operator == "<<-" };
                list.documents.push(UnreadDocument {
                    command: list.waiting.len(),
                    redirection: command.redirections.len(),
                    document,
                });
                Direction::Text
            }
            "<<<" => Direction::Text,
            "<" | "<&" => Direction::Read,
            _ => Direction::Write,
        };
        command.redirections.push(Redirection { direction, target });
        true
    }

    fn follow_folder(&mut self, command: &Command, list: &mut List) {
        let mut words = command.words.iter().skip_while(|word| matches!(word.text.as_str(), "builtin" | "command"));
        let (reader, from) = (&mut *self.reader, command.folder);
        match words.next().map(|word| word.text.to_ascii_lowercase()).as_deref().map(super::as_sh_calls_it) {
            Some("cd") => {}
            Some("pushd") => list.pushed_folders.push(from),
            Some("popd") => return reader.folder = list.pushed_folders.pop().unwrap_or(from),
            _ => return,
        }
        let to = words.find(|word| word.text == "-" || !word.text.starts_with('-'));
        let changes = &mut reader.line.folder_changes;
        if to.is_some_and(|word| word.text == "-") {
            reader.folder = from.and_then(|index| changes.get(index)?.from);
        } else {
            reader.folder = Some(changes.len());
            changes.push(FolderChange { from, to: to.cloned().unwrap_or_else(|| Word::literal("~")) });
        }
    }
}

fn is_assignment(pieces: &[Piece]) -> bool {
    let is_name = |piece: &&Piece| piece.bare().is_some_and(|next| next.is_ascii_alphanumeric() || next == '_');
    let mut after = pieces.iter().skip_while(is_name).map(Piece::bare);
    let starts_well = pieces.first().and_then(Piece::bare).is_some_and(|first| first.is_alphabetic() || first == '_');
    starts_well
        && match after.next().flatten() {
            Some('=') => true,
            Some('+') => after.next() == Some(Some('=')),
            Some('[') => after.skip_while(|next| *next != Some(']')).take(3).any(|next| next == Some('=')),
            _ => false,
        }
}
