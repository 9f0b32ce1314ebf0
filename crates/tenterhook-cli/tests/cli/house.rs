//! The rules of `docs/contributing/architecture.md` that the compiler does not hold.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::support::{files_in, repository};

/// Each source file's path from `src`, and its code without its tests.
fn sources(name: &str) -> Vec<(PathBuf, String)> {
    let root = repository().join("crates").join(name).join("src");
    let is_source = |file: &PathBuf| file.to_str().is_some_and(|it| it.ends_with(".rs") && !it.ends_with("tests.rs"));
    let read = |file: PathBuf| {
        let text = std::fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
        (file.strip_prefix(&root).unwrap().to_owned(), code)
    };
    files_in(&root).into_iter().filter(is_source).map(read).collect()
}

/// For each folder directly in `parent`, the others that it names by a path from the crate's root.
fn imports(sources: &[(PathBuf, String)], parent: &str) -> BTreeMap<String, BTreeSet<String>> {
    let prefix = if parent.is_empty() { "crate::".to_owned() } else { format!("crate::{parent}::") };
    let mut imports: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (file, code) in sources {
        let Some(folder) = file.strip_prefix(parent).ok().and_then(Path::parent).and_then(|it| it.iter().next()) else {
            continue;
        };
        let named = imports.entry(folder.to_str().unwrap().to_owned()).or_default();
        for line in code.lines().filter(|line| !line.trim_start().starts_with("//")) {
            for rest in line.split(&prefix).skip(1) {
                let paths = rest.strip_prefix('{').map_or(vec![rest], |list| list.split(", ").collect());
                let first_word =
                    |path: &str| path.chars().take_while(|it| it.is_alphanumeric() || *it == '_').collect();
                named.extend(paths.into_iter().map(first_word).filter(|name: &String| **name != *folder));
            }
        }
    }
    imports
}

#[test]
fn no_folders_import_each_other_in_a_circle() {
    for (name, parent) in
        [("tenterhook-core", ""), ("tenterhook-core", "policy"), ("tenterhook-cli", ""), ("tenterhook-cli", "agents")]
    {
        let mut left = imports(&sources(name), parent);
        assert!(left.values().any(|named| !named.is_empty()), "{name}/{parent}");
        while let Some(leaf) = left.keys().find(|folder| left[*folder].iter().all(|it| !left.contains_key(it))).cloned()
        {
            left.remove(&leaf);
        }
        assert!(left.is_empty(), "a circle among {left:#?}");
    }
}

#[test]
fn an_agent_is_named_only_in_its_folder_and_the_registry() {
    let folders = repository().join("crates/tenterhook-cli/src/agents").read_dir().unwrap().map(Result::unwrap);
    let mut agents: Vec<String> =
        folders.filter(|it| it.path().is_dir()).map(|it| it.file_name().into_string().unwrap()).collect();
    // The dialects' two are known everywhere.
    agents.retain(|name| !["profile", "claude_code", "openhands"].contains(&name.as_str()));
    assert!(agents.len() >= 3);
    let mut found = Vec::new();
    for (file, code) in [sources("tenterhook-core"), sources("tenterhook-cli")].concat() {
        if file.starts_with("agents") && !file.starts_with("agents/profile") {
            continue;
        }
        // `--help` has examples.
        for line in code.lines().filter(|line| !line.starts_with("  tenterhook ") && !line.contains("such as")) {
            let lower_case = line.to_lowercase();
            if lower_case.split(|it: char| !it.is_alphanumeric()).any(|word| agents.iter().any(|name| name == word)) {
                found.push(format!("{}: {line}", file.display()));
            }
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}
