//! Patterns with wildcards, matched without compiling anything.

use crate::policy::shell::{ANY_CHARACTER, ANY_NAME, UNKNOWN};

/// `*` is any text.
pub fn matches(pattern: &str, text: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(rest) = text.strip_prefix(parts.next().unwrap_or_default()) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    let Some(middle) = rest.strip_suffix(last) else { return false };
    parts.try_fold(middle, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

/// Whether the shell could turn a word's shape into `text`.
pub fn could_become(shape: &str, text: &str) -> bool {
    let text: Vec<char> = text.chars().collect();
    // Which beginnings of the text the shape so far can become.
    let mut reached = vec![false; text.len() + 1];
    reached[0] = true;
    for wanted in shape.chars() {
        let Some(first) = reached.iter().position(|&is_reached| is_reached) else { return false };
        if matches!(wanted, UNKNOWN | ANY_NAME) {
            reached[first..].fill(true);
            continue;
        }
        for (index, &character) in text.iter().enumerate().rev() {
            reached[index + 1] = reached[index] && (wanted == character || wanted == ANY_CHARACTER);
        }
        reached[0] = false;
    }
    reached[text.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_is_any_text() {
        for (pattern, text) in [("a", "a"), ("*", ""), ("a*", "a"), ("a*b*c", "a b b c"), ("*é", "café")] {
            assert!(matches(pattern, text), "{pattern} {text}");
        }
        for (pattern, text) in [("a", "ab"), ("a*a", "a"), ("a*b*c", "acb"), ("", "a")] {
            assert!(!matches(pattern, text), "{pattern} {text}");
        }
    }

    #[test]
    fn a_shape_keeps_its_known_parts() {
        assert!(could_become(&format!("g{UNKNOWN}t"), "git"));
        assert!(could_become(&format!("g{ANY_CHARACTER}t"), "git"));
        assert!(could_become(&ANY_NAME.to_string(), ""));
        assert!(!could_become(&format!("g{UNKNOWN}x"), "git"));
        assert!(!could_become(&format!("git{ANY_CHARACTER}"), "git"));
    }
}
