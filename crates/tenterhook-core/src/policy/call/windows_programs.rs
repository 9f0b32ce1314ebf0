//! The files of Windows' own programs, whose options start with a slash in every shell.

use super::operands::{Effect, Operand};
use crate::os::paths::MAX_PATH;
use crate::policy::shell::Word;

/// The name in lower case and the value of an option such as `/s`, `/MIR` or `/c:text`.
fn switch(word: &Word) -> Option<(String, &str)> {
    // Git Bash needs a second slash, or it takes the option for a path.
    let option = word.text.strip_prefix('/')?.trim_start_matches('/');
    let (name, value) = option.split_once(':').unwrap_or((option, ""));
    let is_a_name = !name.is_empty() && name.chars().all(|next| next.is_ascii_alphabetic() || next == '-');
    is_a_name.then(|| (name.to_ascii_lowercase(), value))
}

pub fn without_switches(arguments: &[Word]) -> Vec<Word> {
    arguments.iter().filter(|word| switch(word).is_none()).cloned().collect()
}

/// Its first operand is the pattern, unless `/c:` or `/g:` gives that.
pub fn of_findstr(arguments: &[Word]) -> Vec<Operand> {
    let (mut operands, mut has_pattern) = (Vec::new(), false);
    for (name, value) in arguments.iter().filter_map(switch).filter(|(_, value)| !value.is_empty()) {
        has_pattern |= matches!(name.as_str(), "c" | "g");
        if matches!(name.as_str(), "f" | "g") {
            operands.push(Operand::new(value, Effect::Read));
        }
    }
    let files = without_switches(arguments).into_iter().skip(usize::from(!has_pattern));
    operands.extend(files.map(|file| Operand::new(file.as_path(), Effect::Read)));
    operands
}

/// It takes a source, a destination, and then the names of files in the source. Those after `/xf` or `/xd` are left out.
pub fn of_robocopy(arguments: &[Word]) -> Vec<Operand> {
    let leaves_out = |word: &Word| switch(word).is_some_and(|(name, _)| matches!(name.as_str(), "xf" | "xd"));
    let words = without_switches(arguments.split(leaves_out).next().unwrap_or_default());
    let [source, destination, names @ ..] = words.as_slice() else { return Vec::new() };
    let (source, destination) = (source.as_path(), destination.as_path());
    let mut operands = vec![Operand::new(&source, Effect::Read), Operand::new(&destination, Effect::Fill)];
    // No path is this long, and it would be copied once for each name.
    if source.len() <= MAX_PATH {
        operands.extend(names.iter().map(|name| Operand::new(format!("{source}/{}", name.shape()), Effect::Read)));
    }
    operands
}
