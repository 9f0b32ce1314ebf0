//! The file that Gemini takes a path to mean. It mends what the model has written, after the hooks have seen that.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;

/// Gemini looks into 50 directories, but it may pass over some that are looked into here.
const MOST_DIRECTORIES: usize = 1000;
const MOST_ENTRIES: usize = 100_000;
/// Its file tools refuse every path through these.
const CLOSED: [&str; 2] = [".git", "node_modules"];

/// The file of `read_file` and `write_file`.
pub fn file(cwd: &Path, written: &str) -> String {
    decoded(&cwd.join(mended(cwd, written)))
}

/// The files that `replace` may change: the one that is named, or else each whose path ends so.
pub fn files_to_edit(cwd: &Path, written: &str) -> Vec<String> {
    let named = file(cwd, written);
    if Path::new(written).is_absolute() {
        return vec![named];
    }
    if Path::new(&named).exists() {
        // A path that it has found is decoded once more.
        let mut both = vec![decoded(Path::new(&named)), named];
        both.dedup();
        return both;
    }
    let ending = mended(cwd, written);
    let mut rules = GitignoreBuilder::new(cwd);
    for name in [".gitignore", ".git/info/exclude", ".geminiignore"] {
        rules.add(cwd.join(name));
    }
    // Its settings say whether it heeds those files, so both searches count.
    let mut found = search(cwd, &ending, |_| false);
    if let Ok(rules) = rules.build() {
        found.extend(search(cwd, &ending, |directory| rules.matched(directory, true).is_ignore()));
    }
    if found.is_empty() { vec![named] } else { found.iter().map(|path| decoded(path)).collect() }
}

/// The directory of a search, if that is not plain from what is written.
pub fn directory(cwd: &Path, written: &str) -> Option<String> {
    (written.starts_with('~') || written.contains('%')).then(|| decoded(&cwd.join(written)))
}

/// Without NUL, and without an `@` in front unless a file or directory is really named so.
fn mended(cwd: &Path, written: &str) -> String {
    let path = written.replace('\0', "");
    let Some(rest) = path.strip_prefix('@') else { return path };
    let bare = rest.trim_start_matches(['/', '\\']);
    let first = bare.split(['/', '\\']).next().unwrap_or_default();
    let is_named_so = cwd.join(&path).exists() || bare == rest && cwd.join(format!("@{first}")).exists();
    if bare.is_empty() || is_named_so { path } else { bare.to_owned() }
}

/// As JavaScript's `decodeURIComponent` gives it. One bad escape leaves the whole path as it is.
fn decoded(path: &Path) -> String {
    let text = path.components().collect::<PathBuf>().to_string_lossy().into_owned();
    let is_escape = |rest: &str| rest.get(..2).is_some_and(|code| code.bytes().all(|digit| digit.is_ascii_hexdigit()));
    match percent_encoding::percent_decode_str(&text).decode_utf8() {
        Ok(plain) if text.split('%').skip(1).all(is_escape) => plain.into_owned(),
        _ => text.clone(),
    }
}

/// The files whose path ends with this text, looked for level by level.
fn search(root: &Path, ending: &str, is_ignored: impl Fn(&Path) -> bool) -> BTreeSet<PathBuf> {
    let name = Path::new(ending).file_name();
    let slashed = |text: &str| text.replace('\\', "/");
    let (mut found, mut waiting) = (BTreeSet::new(), VecDeque::from([root.to_owned()]));
    let mut entries_left = MOST_ENTRIES;
    for _ in 0..MOST_DIRECTORIES {
        let Some(directory) = waiting.pop_front() else { break };
        let mut entries: Vec<_> = directory.read_dir().into_iter().flatten().flatten().take(entries_left).collect();
        entries_left -= entries.len();
        entries.sort_by_cached_key(std::fs::DirEntry::file_name);
        for entry in entries {
            let (Ok(kind), path) = (entry.file_type(), entry.path()) else { continue };
            if kind.is_dir() && !CLOSED.iter().any(|name| path.ends_with(name)) && !is_ignored(&path) {
                waiting.push_back(path);
            } else if kind.is_file()
                && path.file_name() == name
                && slashed(&path.to_string_lossy()).ends_with(&slashed(ending))
            {
                found.insert(path);
            }
        }
    }
    found
}
