//! Parses a stored line for pairing, filters and statistics. Inputs and results are skipped, not built.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;
use tenterhook_core::audit::line::{Line, VERSION};

pub enum Unreadable {
    Damaged,
    Newer,
}

pub fn line_unless_blank(bytes: &[u8]) -> Option<Result<Line<'_>, Unreadable>> {
    (!bytes.trim_ascii_start().is_empty()).then(|| line(bytes))
}

pub fn line(bytes: &[u8]) -> Result<Line<'_>, Unreadable> {
    /// The one key that every version of the format has.
    #[derive(Deserialize)]
    struct Versioned {
        v: u32,
    }
    let text = str::from_utf8(bytes).map_err(|_| Unreadable::Damaged)?.trim_start_matches('\u{feff}');
    match serde_json::from_str::<Line>(text) {
        Ok(line) if line.version <= VERSION => Ok(line),
        _ if serde_json::from_str::<Versioned>(text).is_ok_and(|it| it.v > VERSION) => Err(Unreadable::Newer),
        _ => Err(Unreadable::Damaged),
    }
}

/// Takes the inputs and results off a whole line unread, which saves most of the time to parse it. `content` is a
/// line's only object, so a line that ends with an object ends with it.
pub fn without_content(line: &mut [u8]) -> &[u8] {
    static CONTENT: LazyLock<Finder> = LazyLock::new(|| Finder::new(br#","content":{"#));
    if line.ends_with(b"}}\n")
        && let Some(start) = CONTENT.find(line)
    {
        line[start] = b'}';
        return &line[..=start];
    }
    line
}
