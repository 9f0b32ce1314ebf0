//! Brace expansion: `a{b,c}` and `{1..3}`.

use super::word::{Piece, Word};
use super::{Doubt, Reader};

/// A longer sequence stands as one unknown word.
const MAX_SEQUENCE: u64 = 64;

/// The texts that the braces of a glob stand for.
pub fn alternatives(glob: &str) -> Vec<String> {
    let mut reader = Reader { budget: 1 << 16, ..Reader::default() };
    reader.expand(glob.chars().map(Piece::Bare).collect()).into_iter().map(|word| word.text).collect()
}

impl Reader {
    pub(super) fn expand(&mut self, pieces: Vec<Piece>) -> Vec<Word> {
        let mut words = Vec::new();
        let mut waiting = vec![pieces];
        while let Some(pieces) = waiting.pop() {
            let Some(Group { open, close, choices }) = first_group(&pieces) else {
                words.extend((!pieces.is_empty()).then(|| Word::of(&pieces)));
                continue;
            };
            self.line.intricate = true;
            let whole = Word::of(&pieces);
            if !self.afford(choices.len().saturating_mul(whole.text.len() + pieces.len())) {
                // Finding out has a cost too, so nothing more is expanded.
                self.budget = self.budget.min(1);
                self.doubt(Doubt::TooLarge);
                words.push(Word::many_unknown(&whole.text));
                break;
            }
            waiting.extend(choices.iter().rev().map(|choice| [&pieces[..open], choice, &pieces[close + 1..]].concat()));
        }
        words
    }
}

/// A pair of braces that expands.
struct Group {
    /// The index of `{` among the word's pieces.
    open: usize,
    /// The index of `}`.
    close: usize,
    choices: Vec<Vec<Piece>>,
}

/// The first group to close. Inner groups go first, which at worst repeats a word.
fn first_group(pieces: &[Piece]) -> Option<Group> {
    let mut opened: Vec<(usize, Vec<usize>)> = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        match piece.bare() {
            Some('{') => opened.push((index, Vec::new())),
            Some(',') => {
                if let Some((_, commas)) = opened.last_mut() {
                    commas.push(index);
                }
            }
            Some('}') => {
                let Some((open, commas)) = opened.pop() else { continue };
                if !commas.is_empty() {
                    let cuts = [&[open], commas.as_slice(), &[index]].concat();
                    let choices = cuts.windows(2).map(|cut| pieces[cut[0] + 1..cut[1]].to_vec()).collect();
                    return Some(Group { open, close: index, choices });
                }
                if let Some(choices) = sequence(&pieces[open + 1..index]) {
                    return Some(Group { open, close: index, choices });
                }
            }
            _ => {}
        }
    }
    None
}

fn sequence(inside: &[Piece]) -> Option<Vec<Vec<Piece>>> {
    let text: String = inside.iter().take(64).map(Piece::bare).collect::<Option<_>>()?;
    let (first, last) = text.split_once("..")?;
    let (last, step) = last.split_once("..").unwrap_or((last, "1"));
    let step = step.parse::<isize>().ok()?.unsigned_abs().max(1);
    let steps = |from: i64, to: i64| {
        let mut all: Vec<i64> = (from.min(to)..=from.max(to)).collect();
        if from > to {
            all.reverse();
        }
        all.into_iter().step_by(step)
    };
    let items: Vec<String> = match (first.as_bytes(), last.as_bytes()) {
        ([from], [to]) if from.is_ascii_alphabetic() && to.is_ascii_alphabetic() => {
            steps((*from).into(), (*to).into()).map(|code| char::from(code as u8).to_string()).collect()
        }
        _ => {
            let (from, to) = (first.parse::<i64>().ok()?, last.parse::<i64>().ok()?);
            if from.abs_diff(to) > MAX_SEQUENCE {
                return Some(vec![vec![Piece::Computed(Word::one_unknown(&format!("{{{text}}}")))]]);
            }
            let width = if first.starts_with('0') { first.len() } else { 0 };
            steps(from, to).map(|number| format!("{number:0width$}")).collect()
        }
    };
    Some(items.into_iter().map(|item| vec![Piece::Quoted(item)]).collect())
}
