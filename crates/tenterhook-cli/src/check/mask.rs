//! Blanks a script's comments and quoted text, so that a search finds only what runs. Every offset stays as it was.

use std::ops::Range;

pub struct Masked {
    /// Without comments.
    pub code: String,
    /// Also with `_` for quoted text, its line breaks included, so that a statement stays on one line.
    pub bare: String,
    /// As `code`, with `.` for the text in which a shell fills in no variable.
    pub expanded: String,
}

#[derive(Default)]
struct Blanks {
    comments: Vec<Range<usize>>,
    quoted: Vec<Range<usize>>,
    literal: Vec<Range<usize>>,
}

impl Blanks {
    fn apply(self, text: &str) -> Masked {
        let mut bytes = text.as_bytes().to_vec();
        for range in self.comments {
            for byte in &mut bytes[range] {
                if *byte != b'\n' {
                    *byte = b' ';
                }
            }
        }
        let code = String::from_utf8_lossy(&bytes).into_owned();
        for range in self.literal.iter().cloned() {
            bytes[range].fill(b'.');
        }
        let expanded = String::from_utf8_lossy(&bytes).into_owned();
        for range in self.quoted.into_iter().chain(self.literal) {
            bytes[range].fill(b'_');
        }
        Masked { code, expanded, bare: String::from_utf8_lossy(&bytes).into_owned() }
    }
}

/// Where `needle` next starts, or the end of the text.
fn next(text: &str, from: usize, needle: &str) -> usize {
    text[from..].find(needle).map_or(text.len(), |length| from + length)
}

pub fn shell(text: &str) -> Masked {
    let mut blanks = Blanks::default();
    // The double quotes and parentheses that are open.
    let mut open = Vec::new();
    let mut delimiter = None;
    let mut at = 0;
    while let Some(letter) = text[at..].chars().next() {
        let mut end = at + letter.len_utf8();
        let in_quotes = open.last() == Some(&'"');
        match letter {
            '\\' => {
                end += text[end..].chars().next().map_or(0, char::len_utf8);
                blanks.literal.push(at..end);
            }
            '$' if text[end..].starts_with('(') => {
                open.push('(');
                end += 1;
            }
            '"' if in_quotes => drop(open.pop()),
            _ if in_quotes => blanks.quoted.push(at..end),
            '"' | '(' => open.push(letter),
            ')' => drop(open.pop()),
            '\'' => {
                blanks.literal.push(end..next(text, end, "'"));
                end = text.len().min(next(text, end, "'") + 1);
            }
            '#' if at == 0 || text[..at].ends_with([' ', '\t', '\n', ';']) => {
                end = next(text, at, "\n");
                blanks.comments.push(at..end);
            }
            '<' if text[at..].starts_with("<<<") => end += 2,
            '<' => {
                let opening = pattern!(r#"^<<-?\s*(['"\\]?)([A-Za-z_]\w*)"#).captures(&text[at..]);
                delimiter = opening.map(|found| found.extract::<2>().1).or(delimiter);
            }
            '\n' if let Some([quote, delimiter]) = delimiter.take() => {
                let body = text[end..].split_inclusive('\n').take_while(|line| line.trim() != delimiter);
                end = next(text, end + body.map(str::len).sum::<usize>(), "\n");
                blanks.quoted.push(at..end);
                if quote.is_empty() {
                    blanks.literal.extend(text[at..end].match_indices("\\$").map(|(it, _)| at + it..at + it + 2));
                } else {
                    blanks.literal.push(at..end);
                }
            }
            _ => {}
        }
        at = end;
    }
    blanks.apply(text)
}

/// Python and its like with `#` for `comment`; JavaScript and its like with `//`.
pub fn program(text: &str, comment: &str) -> Masked {
    let mut blanks = Blanks::default();
    let quotes: &[&str] = if comment == "#" { &["\"\"\"", "'''", "\"", "'"] } else { &["`", "\"", "'"] };
    let mut at = 0;
    while let Some(letter) = text[at..].chars().next() {
        let (rest, mut end) = (&text[at..], at + letter.len_utf8());
        if letter == '\\' {
            end += text[end..].chars().next().map_or(0, char::len_utf8);
        } else if rest.starts_with(comment) || at == 0 && rest.starts_with("#!") {
            end = next(text, at, "\n");
            blanks.comments.push(at..end);
        } else if comment == "//" && rest.starts_with("/*") && !text[..at].ends_with(|it: char| !it.is_whitespace()) {
            end = text.len().min(next(text, at, "*/") + 2);
            blanks.comments.push(at..end);
        } else if let Some(quote) = quotes.iter().find(|quote| rest.starts_with(**quote)) {
            let inside = at + quote.len()..closing(text, at + quote.len(), quote);
            end = inside.end + if text[inside.end..].starts_with(quote) { quote.len() } else { 0 };
            let before = text[..at].trim_end_matches([' ', '\t', 'r']);
            let is_docstring = quote.len() == 3 && (before.is_empty() || before.ends_with('\n'));
            if is_docstring { blanks.comments.push(at..end) } else { blanks.quoted.push(inside) }
        }
        at = end;
    }
    blanks.apply(text)
}

/// A plain string ends with its line at the latest, which bounds the harm of a quote in a regular expression.
fn closing(text: &str, from: usize, quote: &str) -> usize {
    let mut letters = text[from..].char_indices();
    while let Some((length, letter)) = letters.next() {
        if letter == '\\' {
            letters.next();
        } else if text[from + length..].starts_with(quote) || letter == '\n' && matches!(quote, "\"" | "'") {
            return from + length;
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_substitution_is_code_even_in_quotes() {
        let masked = shell("a \"é $(b '#') $#\" # c\ncat <<'E'\nit's\nE\nd");
        assert_eq!(masked.code, "a \"é $(b '#') $#\"    \ncat <<'E'\nit's\nE\nd");
        assert_eq!(masked.bare, "a \"___$(b '_')___\"    \ncat <<'_'_______\nd");
    }

    #[test]
    fn docstrings_are_comments_and_a_comment_sign_in_a_string_is_none() {
        assert_eq!(program("'''a'''\nb('#') # c", "#").code, "       \nb('#')    ");
        assert_eq!(program("/* a */ b('//') // c", "//").bare, "        b('__')     ");
    }

    #[test]
    fn text_that_is_cut_off_keeps_its_length() {
        for text in ["'é", "\"é\\", "cat <<E\né", "/*é", "'''é", "`é\\", "$(", "\\é"] {
            for masked in [shell(text), program(text, "#"), program(text, "//")] {
                assert_eq!((masked.code.len(), masked.bare.len()), (text.len(), text.len()), "{text}");
            }
        }
    }
}
