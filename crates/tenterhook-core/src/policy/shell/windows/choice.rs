//! Tells which shell a line was written for, where an agent may use several.

use super::{Signs, restate};
use crate::policy::shell::{Doubt, MAX_BYTES, read};
use crate::tools::ShellKind;

/// Of the shells that may run a line, those that it suits best. Reading it as the others would find commands and paths
/// that its writer never meant: to `cmd.exe`, `rm a; cd ..` removes `..`.
pub fn likely_shells(possible: &[ShellKind], line: &str) -> Vec<ShellKind> {
    if line.len() > MAX_BYTES {
        return possible.to_vec();
    }
    let fits: Vec<Fit> = possible.iter().map(|kind| fit(*kind, line)).collect();
    let best = fits.iter().copied().max().unwrap_or(Fit::Unlikely);
    let likely: Vec<ShellKind> =
        possible.iter().zip(&fits).filter(|(_, fit)| **fit == best).map(|(kind, _)| *kind).collect();
    match best {
        // Most lines are written for a POSIX shell, among them the test cases that a team shares.
        Fit::Unlikely if !possible.contains(&ShellKind::Posix) => [possible, &[ShellKind::Posix]].concat(),
        // Nearly any text parses in cmd, so that alone rules out no other shell.
        Fit::Possible if likely == [ShellKind::Cmd] => possible.to_vec(),
        _ => likely,
    }
}

/// How well a line suits a shell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Unlikely,
    Possible,
    Evident,
}

fn fit(kind: ShellKind, line: &str) -> Fit {
    let signs = match restate(kind, line) {
        Some(restated) => restated.signs,
        None => {
            let broken = read(line).doubts.contains(&Doubt::Syntax);
            Signs { broken, own: !broken && has_posix_escapes(line), foreign: false }
        }
    };
    match signs {
        Signs { foreign: true, .. } | Signs { broken: true, own: false, .. } => Fit::Unlikely,
        Signs { own: true, .. } => Fit::Evident,
        _ => Fit::Possible,
    }
}

/// Backslashes that make no sense as separators in a path. To another shell, the last word of `rm -r a \` is the root.
fn has_posix_escapes(line: &str) -> bool {
    let words = || line.split(' ');
    let escapes_a_space =
        words().any(|word| word.starts_with(['/', '~']) && word.contains('/') && word.ends_with('\\'));
    let groups_for_find = words().any(|word| word == r"\(");
    let continues = line.lines().any(|part| part.ends_with(r" \") && !part.to_ascii_lowercase().ends_with(r"cd \"));
    escapes_a_space || groups_for_find || continues || line.contains(r"{} \;")
}
