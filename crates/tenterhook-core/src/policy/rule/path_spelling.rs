//! The ways to write a rule's path pattern. Each means the same on every system.

use crate::policy::path_form::split_drive;
use crate::policy::path_pattern::PathPattern;
use crate::policy::shell;

/// The patterns that a text of `paths` or `except` stands for.
pub(super) fn patterns(text: &str) -> Result<Vec<PathPattern>, String> {
    if text.trim().is_empty() {
        return Err("a path pattern is empty; remove it".to_owned());
    }
    if text.starts_with('!') {
        return Err(format!("`{text}` is a negation; list what to leave out under `except`"));
    }
    // In gitignore a backslash is an escape, and on Windows a separator. `secrets\*` can be either, so it is both.
    let mut readings = vec![text.to_owned(), with_separators(text)];
    readings.dedup();
    let (mut patterns, mut fault) = (Vec::new(), None);
    for reading in readings {
        if reading.split('/').any(|name| name == "..") {
            return Err(format!("`{text}` has `..`; start a path outside the project with `//` or `~/`"));
        }
        let reading = anchored(&reading).ok_or_else(|| {
            format!("`{text}` has a variable; start a path with `/` in the project, `~/` at home, `//` at the root")
        })?;
        match expanded(reading) {
            Ok(more) => patterns.extend(more),
            Err(cause) => fault = fault.or(Some(cause)),
        }
    }
    match fault {
        Some(cause) if patterns.is_empty() => Err(cause),
        _ => Ok(patterns),
    }
}

/// One pattern for each alternative in braces.
fn expanded(text: String) -> Result<Vec<PathPattern>, String> {
    let globs = if text.contains('{') { shell::alternatives(&text) } else { vec![text] };
    let patterns: Vec<PathPattern> = globs.iter().map(|glob| PathPattern::new(glob)).collect();
    match patterns.iter().find_map(|pattern| Some((pattern, pattern.fault()?))) {
        Some((pattern, fault)) => Err(format!("`{}` is not a path pattern: {fault}", pattern.written)),
        None => Ok(patterns),
    }
}

/// The text with a slash for each backslash that may be a separator. Those of `app/\[id\]` cannot.
fn with_separators(text: &str) -> String {
    let (mut result, text) = match text.strip_prefix(r"\\") {
        Some(share) => ("//".to_owned(), share.trim_start_matches(r"?\").trim_start_matches(r"UNC\")),
        None => (String::new(), text),
    };
    let mut parts = text.split('\\');
    result.extend(parts.next());
    for part in parts {
        let starts_a_name = result.is_empty() || result.ends_with('/');
        if part.starts_with([']', '}', ')', ' '])
            || starts_a_name && part.starts_with(['*', '?', '[', '{', '(', '#', '!', '$'])
        {
            result.push('\\');
        } else if !result.ends_with('/') {
            result.push('/');
        }
        result.push_str(part);
    }
    result
}

/// The pattern with its own anchor in the place of a leading drive or variable. None if that variable is not known.
fn anchored(text: &str) -> Option<String> {
    if let Some((letter, rest)) = split_drive(text.trim_start_matches('/')).filter(|(_, rest)| rest.starts_with('/')) {
        return Some(format!("//{letter}{rest}"));
    }
    let Some((name, rest)) = text.split_once('/').and_then(|(first, rest)| Some((variable_in(first)?, rest))) else {
        return Some(text.to_owned());
    };
    match name.trim_start_matches("ENV:") {
        "HOME" | "USERPROFILE" => Some(format!("~/{rest}")),
        "CLAUDE_PROJECT_DIR" => Some(format!("/{rest}")),
        // The other reading has the variable alone.
        name if name.contains('\\') => Some(text.to_owned()),
        _ => None,
    }
}

/// The name in `$NAME`, `${NAME}` or `%NAME%`, in upper case.
fn variable_in(text: &str) -> Option<String> {
    let name = text.strip_prefix('$').or_else(|| text.strip_prefix('%')?.strip_suffix('%'))?;
    Some(name.trim_matches(['{', '}']).to_ascii_uppercase())
}
