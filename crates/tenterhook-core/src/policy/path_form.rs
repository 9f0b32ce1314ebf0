//! The one form in which rules compare paths.
//!
//! A path in this form is absolute and in lower case, with `/` before each name and no `.` or `..`. The root is empty.
//! `C:\x` is `/c/x`, as Git Bash writes it, and `\\server\x` is `/server/x`. On macOS, `/tmp` is `/private/tmp`.

use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::os::paths::{self, drive_of};
use crate::os::system::System;

/// macOS keeps `/tmp`, `/var` and `/etc` in this directory, and has symlinks to them in the root.
pub const PRIVATE: &str = "/private";
/// Another name of macOS's root, for all that is not the system's own.
const DATA_VOLUME: &str = "/system/volumes/data";

/// What may stand before a drive's letter, once backslashes are slashes.
const BEFORE_A_DRIVE: [&str; 7] = ["//?/", "//./", "/??/", "/cygdrive/", "/mnt/", "//localhost/", "//127.0.0.1/"];

/// Windows gives no short name to a longer path.
const LONGEST_WITH_SHORT_NAMES: usize = 260;

/// Text in lower case, with each accent in one character with its letter. macOS takes both forms for one name.
pub fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().nfc().collect() }
}

/// The path that `written` names from `folder`, which is in this form. Symlinks are not followed.
pub fn join(system: System, folder: &str, written: &str) -> String {
    let path = join_as_text(system, folder, written);
    if system != System::Windows || System::HERE != System::Windows || !may_have_a_short_name(&path) {
        return path;
    }
    // Only the disk knows that `ENV~1` is `.env`.
    join_as_text(system, "", &paths::one_spelling(Path::new(&path)).to_string_lossy())
}

fn join_as_text(system: System, folder: &str, written: &str) -> String {
    let mut written = fold(written);
    if system == System::Windows {
        written = with_slashes_and_drive(folder, &written);
    }
    let mut path = if written.starts_with('/') { String::new() } else { folder.to_owned() };
    for name in written.split('/') {
        match if system == System::Windows { as_windows_opens(name) } else { name } {
            "" | "." => {}
            ".." => path.truncate(path.rfind('/').unwrap_or(0)),
            name => path.extend(["/", name]),
        }
    }
    if system == System::MacOs {
        let path = below(DATA_VOLUME, &path).unwrap_or(&path);
        return if is_linked_to_private(path) { format!("{PRIVATE}{path}") } else { path.to_owned() };
    }
    path
}

/// The rest of `path` if it is `folder` or lies in it: empty, or starting with `/`.
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    path.strip_prefix(folder).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// `/private/tmp/x` as `/tmp/x`.
pub fn without_private(path: &str) -> &str {
    below(PRIVATE, path).filter(|rest| is_linked_to_private(rest)).unwrap_or(path)
}

fn is_linked_to_private(path: &str) -> bool {
    ["/tmp", "/var", "/etc"].iter().any(|link| below(link, path).is_some())
}

/// The `C` and the `/x` of `C:/x`.
pub fn split_drive(written: &str) -> Option<(&str, &str)> {
    let (letter, rest) = (written.get(..1)?, written.get(1..)?.strip_prefix(':')?);
    letter.starts_with(|it: char| it.is_ascii_alphabetic()).then_some((letter, rest))
}

fn with_slashes_and_drive(folder: &str, written: &str) -> String {
    let written = written.replace('\\', "/");
    if let Some(share) = written.strip_prefix("//?/unc/") {
        return with_slashes_and_drive(folder, &format!("//{}", share.trim_start_matches(['/', '?'])));
    }
    for rest in BEFORE_A_DRIVE.iter().filter_map(|prefix| written.strip_prefix(prefix)) {
        let (first, rest) = rest.split_once('/').unwrap_or((rest, ""));
        // `c$` is the share of the whole drive.
        let letter = first.trim_end_matches([':', '$']);
        if letter.len() == 1 {
            return format!("/{letter}/{rest}");
        }
    }
    // A `file:` URL has a slash before the drive.
    if let Some((letter, rest)) = split_drive(written.strip_prefix('/').unwrap_or(&written)) {
        // `C:x` is in that drive's working directory.
        let is_relative = !rest.starts_with('/') && drive_of(folder).is_some_and(|drive| drive.ends_with(letter));
        return if is_relative { rest.to_owned() } else { format!("/{letter}/{rest}") };
    }
    if written == "nul" {
        return "/dev/null".to_owned();
    }
    let is_git_bashs = drive_of(&written).is_some() || ["/dev", "/tmp"].iter().any(|it| below(it, &written).is_some());
    match drive_of(folder) {
        Some(drive) if written.starts_with('/') && !written.starts_with("//") && !is_git_bashs => {
            format!("{drive}{written}")
        }
        _ => written,
    }
}

/// Windows drops the dots and spaces at a name's end, and takes `name::$DATA` for the file itself.
fn as_windows_opens(name: &str) -> &str {
    if name == ".." {
        return name;
    }
    let has_stream_type = name.contains("::") || name.contains(":$");
    let file = if has_stream_type { name.split(':').next().unwrap_or(name) } else { name };
    file.trim_end_matches(['.', ' '])
}

fn may_have_a_short_name(path: &str) -> bool {
    path.contains('~') && drive_of(path).is_some() && path.len() <= LONGEST_WITH_SHORT_NAMES
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_has_many_spellings_of_one_file() {
        for written in [
            r"C:\Shop\.env",
            r"c:/shop/.ENV",
            r".\app\..\.env",
            r"\shop\.env",
            r"C:.env",
            r".env. .",
            r".env::$DATA",
            r"..\shop::$INDEX_ALLOCATION\.env",
            r"..\shop.\.env",
            r"\\?\C:\shop\.env",
            r"\\.\C:\shop\.env",
            r"\\localhost\C$\shop\.env",
            r"\\?\UNC\localhost\C$\shop\.env",
            "/C:/shop/.env",
            "/c/shop/.env",
            "/mnt/c/shop/.env",
            "/cygdrive/c/shop/.env",
        ] {
            assert_eq!(join(System::Windows, "/c/shop", written), "/c/shop/.env", "{written}");
        }
        for (written, expected) in
            [(r"\\server\share\a", "/server/share/a"), ("D:a", "/d/a"), ("NUL", "/dev/null"), ("/tmp/a", "/tmp/a")]
        {
            assert_eq!(join(System::Windows, "/c/shop", written), expected);
        }
    }

    #[test]
    fn macos_has_private_and_a_data_volume() {
        for written in ["/etc/hosts", "/private/etc/hosts", "../ETC/hosts", "/System/Volumes/Data/private/etc/hosts"] {
            assert_eq!(join(System::MacOs, "/users", written), "/private/etc/hosts", "{written}");
        }
        assert_eq!(join(System::MacOs, "", "/etcetera"), "/etcetera");
        assert_eq!(join(System::MacOs, "", "/CAFE\u{301}"), "/caf\u{e9}");
    }

    #[test]
    fn linux_takes_those_spellings_for_names() {
        for (written, expected) in [(r"a\b", r"/p/a\b"), ("a.", "/p/a."), ("C:/a", "/p/c:/a"), ("/etc", "/etc")] {
            assert_eq!(join(System::Linux, "/p", written), expected);
        }
    }
}
