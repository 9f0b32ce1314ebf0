//! Path rules on each of the three systems.

use std::path::Path;

use serde_json::json;

use super::*;
use crate::os::system::System::{self, Linux, MacOs, Windows};
use crate::policy::path_pattern::Places;

fn rule(paths: &[&str], except: &[&str]) -> Result<Rule, Mistake> {
    let owned = |texts: &[&str]| texts.iter().map(|text| text.to_string()).collect::<Vec<_>>();
    Rule::new(Patterns { paths: &owned(paths), except: &owned(except), ..Patterns::default() }, None, None)
}

fn stops(system: System, rule: &Rule, path: &str) -> bool {
    let (project, home) = match system {
        Linux => ("/home/me/shop", "/home/me"),
        MacOs => ("/var/folders/shop", "/Users/me"),
        Windows => (r"C:\Users\Some User\shop", r"C:\Users\Some User"),
    };
    let places = Places { cwd: Path::new(project), project: Path::new(project), home: Some(Path::new(home)), system };
    rule.try_on(&Call::new("Read", &json!({"file_path": path}), places)).is_some()
}

fn matches(system: System, pattern: &str, path: &str) -> bool {
    stops(system, &rule(&[pattern], &[]).unwrap(), path)
}

#[test]
fn a_pattern_that_is_written_for_windows_means_the_same_everywhere() {
    for (pattern, inside, outside) in [
        (r"secrets\prod.yml", "secrets/prod.yml", "app/secrets/prod.yml"),
        (r".\secrets\*.yml", "secrets/prod.yml", "prod.yml"),
        (r"secrets\**", "secrets/a/b", "secrets.md"),
        (r"secrets\", "app/secrets/a", "app/a"),
        (r"config\{prod,live}.yml", "config/live.yml", "config/dev.yml"),
        (r"~\.ssh\**", "~/.ssh/id_rsa", ".ssh/id_rsa"),
        ("%USERPROFILE%/.ssh/**", "~/.ssh/id_rsa", ".ssh/id_rsa"),
        (r"%UserProfile%\.ssh\**", "~/.ssh/id_rsa", ".ssh/id_rsa"),
        (r"$env:USERPROFILE\.ssh/**", "~/.ssh/id_rsa", ".ssh/id_rsa"),
        (r"\\server\share\**", "//server/share/a", "server/share/a"),
    ] {
        for system in [Linux, MacOs, Windows] {
            assert!(matches(system, pattern, inside), "{system:?} {pattern}");
            assert!(!matches(system, pattern, outside), "{system:?} {pattern}");
        }
    }
}

#[test]
fn a_drive_is_named_in_any_usual_way() {
    for pattern in [r"C:\data\**", "C:/data/**", "//C:/data/**", "//c/data/**", r"\\?\C:\data\**", "//data/**"] {
        assert!(matches(Windows, pattern, r"c:\Data\a"), "{pattern}");
        assert!(matches(Windows, pattern, r"\data\a"), "{pattern}");
        assert!(!matches(Windows, pattern, r"D:\data\a"), "{pattern}");
        assert!(!matches(Windows, pattern, r"data\a"), "{pattern}");
    }
    assert!(matches(Windows, "~/.ssh/**", r"~\.ssh\id_rsa"));
    assert!(matches(Windows, "~/.ssh/**", r"\Users\Some User\.ssh\id_rsa"));
}

#[test]
fn a_backslash_still_escapes() {
    for (pattern, inside, outside) in
        [(r"app/\[id\]/a", "app/[id]/a", "app/i/a"), (r"\*.txt", "*.txt", "a.txt"), (r"*\.pem", "a/b.pem", "b.pe")]
    {
        assert!(matches(Linux, pattern, inside), "{pattern}");
        assert!(!matches(Linux, pattern, outside), "{pattern}");
    }
}

#[test]
fn what_cannot_match_is_a_flaw() {
    for (pattern, cause) in
        [(r"%APPDATA%\a", "has a variable"), (r"$env:TEMP\a", "has a variable"), (r"..\a", "has `..`")]
    {
        assert!(rule(&[pattern], &[]).unwrap_err().cause.contains(cause), "{pattern}");
    }
}

#[test]
fn private_is_the_root_on_macos_alone() {
    for (pattern, path) in [("//etc/hosts", "/private/etc/hosts"), ("//private/etc/**", "/etc/hosts")] {
        assert!(matches(MacOs, pattern, path), "{pattern}");
        assert!(!matches(Linux, pattern, path), "{pattern}");
    }
    assert!(matches(MacOs, "//etc/hosts", "/etc/hosts"));
    assert!(matches(MacOs, "config/prod.yml", "/private/var/folders/Shop/config/prod.yml"));
    assert!(!matches(MacOs, "private/", "/tmp/a"));

    let outside_tmp = rule(&["//**"], &["//tmp/**"]).unwrap();
    assert!(!stops(MacOs, &outside_tmp, "/private/tmp/a"));
    assert!(stops(MacOs, &outside_tmp, "/private/etc/a"));
}

#[test]
fn an_accent_matches_in_either_form() {
    assert!(matches(MacOs, "caf\u{e9}/", "CAFE\u{301}/a"));
    assert!(matches(MacOs, "cafe\u{301}/", "caf\u{e9}/a"));
}
