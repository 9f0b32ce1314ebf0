//! The parameters of PowerShell's cmdlets, which come in any case and may be cut short.

use crate::policy::programs::Row;
use crate::policy::shell::{Word, is_among};
use crate::tools::ShellKind;

/// These name the files that a cmdlet works on.
const PATHS: &str = "path literalpath filepath lp pspath";
/// These take a value that is no file.
const NOT_FILES: &str = "value encoding itemtype type exclude erroraction ea warningaction errorvariable outvariable \
    totalcount readcount first head last tail depth context delimiter inputobject width stream attributes method body \
    headers contenttype useragent timeoutsec";
/// These have a meaning of their own here.
const OTHERS: &str = "destination destinationpath name newname outfile pattern recurse force uri";

/// The row for a program of this name, which in a shell of Windows may be an alias for a cmdlet.
pub fn row_in(shell: ShellKind, row: Row, arguments: &[Word]) -> Row {
    if shell == ShellKind::Posix {
        return row;
    }
    // `rm -rf` and `curl -o` are the Unix programs, which Windows may have too.
    let is_for_a_cmdlet = |word: &Word| {
        word.text.contains(',') && !row.has("fetches") || word.text.len() > 3 && parameter(&word.text).is_some()
    };
    let alias = row.get("alias-of").or_else(|| row.get("may-be").filter(|_| arguments.iter().any(is_for_a_cmdlet)));
    alias.map_or(row, Row::of)
}

/// The whole name, in lower case, of a parameter that is known here.
fn parameter(word: &str) -> Option<&'static str> {
    let given = word.strip_prefix('-')?.split(':').next()?.to_ascii_lowercase();
    let names = || [PATHS, OTHERS, NOT_FILES].into_iter().flat_map(str::split_ascii_whitespace);
    let is_cut_short = |name: &&str| name.starts_with(&given) && (given.len() > 2 || *name == "recurse");
    // `-File` is a switch of its own, and not `-FilePath`.
    names()
        .find(|name| *name == given)
        .or_else(|| names().find(is_cut_short).filter(|_| !matches!(&*given, "" | "file")))
}

/// Whether the argument is the parameter that a pattern's flag stands for. Either may be the shorter, so `-r` is `-Recurse`.
pub fn is_parameter(flag: &str, argument: &str) -> bool {
    let name =
        |text: &str| Some(text.strip_prefix('-')?.trim_start_matches('-').split(':').next()?.to_ascii_lowercase());
    let (Some(flag), Some(given)) = (name(flag), name(argument)) else { return false };
    let flag = if flag == "recursive" { "recurse" } else { &flag };
    !flag.is_empty() && !given.is_empty() && (flag.starts_with(&given) || given.starts_with(flag))
}

/// A cmdlet's arguments as a Unix program would be given them: long options, and then its files in order.
pub fn as_unix_arguments(row: Row, arguments: &[Word]) -> Vec<Word> {
    let (mut options, mut paths, mut positional) = (Vec::new(), Vec::new(), Vec::new());
    let (mut destination, mut name, mut has_pattern) = (None, None, false);
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        if !word.text.starts_with('-') {
            positional.push(word.clone());
            continue;
        }
        let attached = word.shape().split_once(':').map(|(_, value)| value).filter(|value| !value.is_empty());
        let mut value = || attached.map(Word::of_shape).or_else(|| words.next().cloned());
        match parameter(&word.text) {
            Some("recurse") => options.push(Word::literal("--recursive")),
            Some("outfile") => options.extend(value().into_iter().flat_map(|file| [Word::literal("--outfile"), file])),
            Some("destination" | "destinationpath") => destination = value(),
            Some("newname") => name = value(),
            Some("name") if row.has("stores") => name = value(),
            Some("pattern") => has_pattern = value().is_some(),
            Some(known) if is_among(known, PATHS) => paths.extend(value()),
            Some(known) if is_among(known, NOT_FILES) => drop(value()),
            _ => {}
        }
    }
    if row.has("searches") && !has_pattern && !positional.is_empty() {
        positional.remove(0);
    }
    paths.extend(positional);
    if row.has("stores") {
        // The rest is the text.
        paths.truncate(1);
    }
    if row.has("renames") {
        // The new name is in the directory of the old one.
        let name = name.or_else(|| paths.pop());
        let old = paths.first().map(Word::as_path).unwrap_or_default();
        paths.extend(name.map(|name| match old.rsplit_once('/') {
            Some((directory, _)) if !name.text.contains('/') => {
                Word::of_shape(&format!("{directory}/{}", name.shape()))
            }
            _ => name,
        }));
    } else if let Some(name) = name {
        let directory = paths.pop().map_or(".".to_owned(), |directory| directory.as_path());
        paths.push(Word::of_shape(&format!("{directory}/{}", name.shape())));
    }
    if paths.is_empty() && row.has("takes-piped-paths") {
        paths.push(Word::one_unknown("$_"));
    }
    options.push(Word::literal("--"));
    options.extend(paths.iter().flat_map(Word::split_at_commas).chain(destination));
    options
}
