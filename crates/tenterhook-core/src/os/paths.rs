//! One spelling for each path, so that paths can be compared and hashed.
//!
//! Windows and macOS open one file under many names: in any case, by a short name, through `/private`. The disk
//! is asked which name is the file's own. Folding case would instead join two directories on a volume that keeps them apart.

use std::io;
use std::path::{Component, Path, PathBuf};

use super::system::System;

/// Linux opens no longer path.
pub(crate) const MAX_PATH: usize = 4096;

/// The path with every symlink resolved. Use this in place of `canonicalize`, whose result on Windows starts with
/// `\\?\`: that equals no other path, and many programs cannot open it.
pub fn real(path: &Path) -> io::Result<PathBuf> {
    let real = ordinary(System::HERE, path).canonicalize()?;
    Ok(ordinary(System::HERE, &real))
}

/// The spelling under which an absolute path is stored. It need not exist. On Linux, this is the path as it is given.
pub fn one_spelling(path: &Path) -> PathBuf {
    spelling_on(System::HERE, path, |path| real(path).ok())
}

/// Whether two absolute paths have [`one_spelling`].
pub fn same(one: &Path, other: &Path) -> bool {
    one == other || one_spelling(one) == one_spelling(other)
}

/// Whether the absolute path is the directory or lies in it, however the two are spelt.
pub fn is_inside(path: &Path, directory: &Path) -> bool {
    path.starts_with(directory) || one_spelling(path).starts_with(one_spelling(directory))
}

/// The path without `.` and `..`. The disk is not asked.
pub(crate) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}

/// The `/c` of `/c/x`, which is how Git Bash writes `C:\x`.
pub(crate) fn drive_of(path: &str) -> Option<&str> {
    match path.as_bytes() {
        [b'/', letter] | [b'/', letter, b'/', ..] if letter.is_ascii_alphabetic() => Some(&path[.."/c".len()]),
        _ => None,
    }
}

fn spelling_on(system: System, path: &Path, real: impl Fn(&Path) -> Option<PathBuf>) -> PathBuf {
    if system == System::Linux {
        return path.to_owned();
    }
    let path = ordinary(system, path);
    let from = |existing: &Path| {
        let mut spelt = real(existing)?;
        spelt.extend(path.strip_prefix(existing).ok()?);
        Some(spelt)
    };
    path.ancestors().find_map(from).unwrap_or(path)
}

/// The path as every program of the system opens it. The disk is not asked.
pub fn ordinary(system: System, path: &Path) -> PathBuf {
    match path.to_str() {
        Some(text) if system == System::Windows => ordinary_on_windows(text).into(),
        _ => path.to_owned(),
    }
}

/// `\\?\C:\x` and Git Bash's `/c/x` as `C:\x`, and `\\?\UNC\server\x` as `\\server\x`.
/// The standard library puts `\\?\` back by itself where a path is too long without it.
fn ordinary_on_windows(path: &str) -> String {
    if let Some(share) = path.strip_prefix(r"\\?\UNC\") {
        return format!(r"\\{share}");
    }
    if let Some(drive) = drive_of(path) {
        let letter = drive.trim_start_matches('/').to_ascii_uppercase();
        let rest = path.get("/c/".len()..).unwrap_or_default();
        return format!(r"{letter}:\{}", rest.replace('/', r"\"));
    }
    let with_drive = path.strip_prefix(r"\\?\").filter(|rest| rest.get(1..2) == Some(":"));
    with_drive.unwrap_or(path).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_get_their_ordinary_form() {
        for (given, expected) in [
            (r"\\?\C:\Users\Some User", r"C:\Users\Some User"),
            (r"\\?\UNC\server\share\a", r"\\server\share\a"),
            ("/c/Users/Some User", r"C:\Users\Some User"),
            ("/d", r"D:\"),
            ("/tmp/a", "/tmp/a"),
            // A volume without a letter has no other name.
            (r"\\?\Volume{1}\a", r"\\?\Volume{1}\a"),
        ] {
            assert_eq!(ordinary(System::Windows, Path::new(given)).to_str(), Some(expected));
            assert_eq!(ordinary(System::MacOs, Path::new(given)).to_str(), Some(given));
        }
    }

    #[test]
    fn macos_stores_a_path_as_the_disk_spells_it_and_linux_as_it_is_given() {
        let disk = |path: &Path| match path.to_str()?.to_lowercase().trim_start_matches("/private") {
            "/tmp" => Some(PathBuf::from("/private/tmp")),
            "/tmp/shop" => Some(PathBuf::from("/private/tmp/Shop")),
            _ => None,
        };
        for (given, expected) in [
            ("/tmp/shop", "/private/tmp/Shop"),
            ("/private/TMP/SHOP", "/private/tmp/Shop"),
            ("/tmp/shop/Not/there", "/private/tmp/Shop/Not/there"),
            ("/Elsewhere", "/Elsewhere"),
        ] {
            assert_eq!(spelling_on(System::MacOs, Path::new(given), disk), Path::new(expected));
            assert_eq!(spelling_on(System::Linux, Path::new(given), disk), Path::new(given));
        }
    }
}
