//! How an entry's line ends: with what it does when tenterhook is missing or has crashed, in words that every shell
//! which may get the line can read. A project's entry is committed, and a team has more than one system.

use std::borrow::Cow;

/// The shells that must read a line alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shells {
    Sh,
    /// PowerShell 7, and Windows PowerShell 5.1, which has no `||`.
    PowerShell,
    ShAndPowerShell,
    ShAndCmd,
}

/// PowerShell hands this word to the program, where sh sees nothing. See `SPELLINGS`.
pub const STRAY_ARGUMENT: &str = "#";

/// One of sh's endings for other shells too: `start` takes the place of `in_sh`, and `end` follows its argument.
struct Spelling {
    shells: Shells,
    in_sh: &'static str,
    start: &'static str,
    end: &'static str,
}

const fn spelling(shells: Shells, in_sh: &'static str, start: &'static str, end: &'static str) -> Spelling {
    Spelling { shells, in_sh, start, end }
}

/// To sh, backticks around a comment are nothing at all, so they hold what only the other shell is to see.
///
/// PowerShell reads `` `# `` as the word `#`, a backtick before a space as a space, and `<# … #>` as a comment, which
/// hides sh's part. Such a line never ends in a comment, since some agents add to it. The `trap` is for the script
/// that npm puts on the `PATH`: without one, that goes on past a program that is gone, and exits 0.
///
/// cmd.exe knows no comments and prints the quotes too, so there the text is the reason of an exit 2. Its `&&` binds
/// more tightly than its `||`.
const SPELLINGS: &[Spelling] = &[
    spelling(Shells::ShAndPowerShell, " || echo ", " `#; if ($?) { exit }; trap {}; <#` || `#>` echo ", ""),
    spelling(
        Shells::ShAndPowerShell,
        " || printf %s ",
        " `#; if ($?) { exit }; trap {}; echo <#` || printf %s `#>` ",
        "",
    ),
    spelling(Shells::ShAndPowerShell, " || exit ", " `#; if ($?) { exit }; trap {}; <#` || `#>` exit ", ""),
    spelling(Shells::PowerShell, " || echo ", "; if ($?) { exit }; trap {}; echo ", ""),
    spelling(Shells::PowerShell, " || printf %s ", "; if ($?) { exit }; trap {}; echo ", ""),
    spelling(Shells::ShAndCmd, " || printf %s ", " || `# 2>nul || echo ` printf %s ", " #>&2 && exit 2"),
    spelling(Shells::ShAndCmd, " || echo ", " || echo ", " #>&2 && exit 2"),
];

/// A line for sh, with its ending spelt for these shells. The ending's argument must already mean the same in all.
pub fn spell(line: &str, shells: Shells) -> String {
    let mut spellings = SPELLINGS.iter().filter(|spelling| spelling.shells == shells);
    let respelt = spellings.find_map(|Spelling { in_sh, start, end, .. }| {
        let (command, argument) = line.split_once(in_sh)?;
        Some(format!("{command}{start}{argument}{end}"))
    });
    respelt.unwrap_or_else(|| line.to_owned())
}

/// The reverse of [`spell`]: the line as sh alone would have it, and the shells that its ending is for.
pub fn read(line: &str) -> (Cow<'_, str>, Shells) {
    let plain = SPELLINGS.iter().find_map(|Spelling { shells, in_sh, start, end }| {
        let (command, argument) = line.strip_suffix(end)?.split_once(start)?;
        Some((format!("{command}{in_sh}{argument}").into(), *shells))
    });
    plain.unwrap_or((line.into(), Shells::Sh))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_for_two_shells_reads_back_as_it_was() {
        for row in SPELLINGS.iter().filter(|row| row.shells != Shells::PowerShell) {
            let line = format!("tenterhook hook{}'1'", row.in_sh);
            assert_eq!(read(&spell(&line, row.shells)), (line.into(), row.shells));
        }
    }

    #[test]
    fn a_line_without_an_ending_needs_no_other_spelling() {
        assert_eq!(spell("tenterhook hook", Shells::ShAndPowerShell), "tenterhook hook");
        assert_eq!(read("tenterhook hook || echo 1"), ("tenterhook hook || echo 1".into(), Shells::Sh));
    }
}
