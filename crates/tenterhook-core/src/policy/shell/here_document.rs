//! The bodies of here-documents.

use super::quoting::Until;
use super::word::Word;
use super::{Doubt, Scanner, Within};

/// A here-document whose body starts after the next newline.
pub(super) struct HereDocument {
    pub delimiter: String,
    pub expands: bool,
    pub strips_tabs: bool,
}

impl Scanner<'_> {
    pub(super) fn body(&mut self, document: &HereDocument, within: Within) -> Word {
        let mut body = String::new();
        loop {
            if self.peek().is_none() {
                self.reader.doubt(Doubt::Syntax);
                break;
            }
            if document.strips_tabs {
                self.take_while(|next| next == '\t');
            }
            // bash lets the parenthesis of a substitution follow the delimiter on its line.
            let after = self.rest().strip_prefix(&document.delimiter);
            if within == Within::Substitution
                && after.is_some_and(|after| after.trim_start_matches(' ').starts_with(')'))
            {
                self.at += document.delimiter.len();
                break;
            }
            let line = self.body_line(document);
            if line == document.delimiter {
                break;
            }
            body.push_str(&line);
            body.push('\n');
        }
        self.reader.line.intricate |= document.expands;
        if !document.expands || !self.reader.afford(body.len()) {
            return Word::literal(body);
        }
        let mut pieces = Vec::new();
        Scanner::new(self.reader, &body).nested(|scanner| scanner.double_quoted(&mut pieces, Until::EndOfText));
        Word::of(&pieces)
    }

    fn body_line(&mut self, document: &HereDocument) -> String {
        let mut line = String::new();
        loop {
            let part = self.take_while(|next| next != '\n');
            line.push_str(part);
            let backslashes = part.len() - part.trim_end_matches('\\').len();
            if !(self.eat("\n") && document.expands && backslashes % 2 == 1) {
                return line;
            }
            line.pop();
        }
    }
}
