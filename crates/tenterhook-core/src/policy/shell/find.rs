//! What `find` finds, and what it does with that.

use super::braces::alternatives;
use super::options::{Options, is_among};
use super::word::{ANY_NAME, MAX_CHOICES, SOME_NAME, UNKNOWN, Word};
use crate::policy::programs::Row;

/// The shapes of a glob that a program expands by itself. Unlike the shell's, its `*` matches a leading dot.
pub fn own_glob(glob: &str) -> Vec<String> {
    let mut shapes = Vec::new();
    let globs = if glob.contains('{') { alternatives(glob) } else { vec![glob.to_owned()] };
    for glob in globs {
        let glob = Word::glob(glob.trim_start_matches("**/"));
        shapes.push(glob.shape().to_owned());
        if let Some(rest) = glob.shape().strip_prefix(ANY_NAME).filter(|rest| rest.contains(char::is_alphanumeric)) {
            shapes.push(format!(".{}", rest.trim_start_matches('.')));
        }
    }
    shapes
}

/// The directories that the search starts in, as shapes.
pub fn roots(arguments: &[Word]) -> Vec<String> {
    let words = arguments.iter().skip_while(|word| is_among(&word.text, "-H -L -P"));
    let roots: Vec<String> =
        words.take_while(|word| !word.text.starts_with(['-', '!', '('])).map(Word::as_path).collect();
    if roots.is_empty() { vec![".".to_owned()] } else { roots }
}

/// The shapes of the paths that it finds. A directory of [`SOME_NAME`] stands for any depth.
pub fn results(arguments: &[Word]) -> Vec<String> {
    let text = |index: usize| arguments.get(index).map_or("", |word| word.text.as_str());
    let mut names = Vec::new();
    for (index, word) in arguments.iter().enumerate().skip(1) {
        let is_pruned = text(index + 1) == "-prune" && !is_among(text(index + 2), "-exec -execdir");
        let is_left_out = is_among(text(index.wrapping_sub(2)), "! -not") || is_pruned;
        if is_among(text(index - 1), "-name -iname -path -ipath -wholename") && !is_left_out {
            names.extend(own_glob(word.shape()));
        }
    }
    if names.is_empty() {
        names.push(SOME_NAME.to_string());
    }
    let mut roots = roots(arguments);
    // Each root would be copied for each name.
    if names.len() > 1 && (roots.len() > MAX_CHOICES || roots.iter().any(|root| root.len() > 512)) {
        return [roots, names, vec![UNKNOWN.to_string()]].concat();
    }
    roots.dedup();
    let below = |root: &String, name: &String| {
        if name.starts_with('/') || name.starts_with("./") {
            return vec![name.clone()];
        }
        vec![format!("{root}/{name}"), format!("{root}/{SOME_NAME}/{name}")]
    };
    roots.iter().flat_map(|root| names.iter().flat_map(move |name| below(root, name))).collect()
}

/// The shapes of the paths that a command such as `grep -l` prints. None for any other command.
pub(super) fn searched(words: &[Word]) -> Option<Vec<String>> {
    let (program, arguments) = words.split_first()?;
    let row = Row::of(&program.text);
    let names = row.get("finds")?;
    let (options, operands) = Options::all(arguments, row.words("values"));
    let roots = operands.iter().skip(usize::from(!options.has(row.words("script")))).map(|word| word.as_path());
    let mut roots: Vec<String> = roots.collect();
    if roots.is_empty() {
        roots.push(".".to_owned());
    }
    options.has(names).then(|| roots.iter().map(|root| format!("{root}/{SOME_NAME}/{SOME_NAME}")).collect())
}

/// The commands of `-exec` and its like, with `{}` as it is written.
pub(super) fn actions(arguments: &[Word]) -> Vec<Vec<Word>> {
    let mut actions = Vec::new();
    let mut words = arguments.iter();
    while words.any(|word| is_among(&word.text, "-exec -execdir -ok -okdir")) {
        let mut action: Vec<Word> = Vec::new();
        for word in words.by_ref() {
            if word.text == ";" || word.text == "+" && action.last().is_some_and(|last| last.text == "{}") {
                break;
            }
            action.push(word.clone());
        }
        actions.push(action);
    }
    actions
}
