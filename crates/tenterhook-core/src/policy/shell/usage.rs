//! A command's place in the table of programs.

use super::options::{Options, is_among};
use super::windows::cmdlet;
use super::word::Word;
use crate::policy::programs::Row;
use crate::tools::ShellKind;

#[derive(Debug, Default, Clone, Copy)]
pub struct Usage {
    pub program: Row,
    /// The index of the subcommand among the arguments, if the program has any.
    pub subcommand: Option<usize>,
    /// The subcommand's row if there is a subcommand, and else the program's.
    pub action: Row,
    /// Its arguments may hold a command that the table does not tell of.
    pub may_launch: bool,
    /// In a POSIX shell, a name such as `ri` is another program.
    pub is_cmdlet: bool,
}

impl Usage {
    pub fn of(name: &str, arguments: &[Word]) -> Usage {
        Usage::in_shell(ShellKind::Posix, name, arguments)
    }

    pub fn in_shell(shell: ShellKind, name: &str, arguments: &[Word]) -> Usage {
        let program = cmdlet::row_in(shell, Row::of(name), arguments);
        let may_launch = !program.exists() || program.has("may-launch");
        let is_cmdlet = shell != ShellKind::Posix && program.has("cmdlet");
        let plain = Usage { program, subcommand: None, action: program, may_launch, is_cmdlet };
        let Some(subcommands) = program.get("subcommands") else { return plain };
        let (_, rest) = Options::leading(arguments, program.words("values"));
        let Some(word) = rest.first() else { return plain };
        let action = Row::of(&format!("{name}/{}", word.shape()));
        let may_launch = action.has("may-launch") || !is_among(word.shape(), subcommands);
        Usage { program, subcommand: Some(arguments.len() - rest.len()), action, may_launch, is_cmdlet }
    }

    /// The arguments that [`Usage::action`] describes.
    pub fn arguments<'a>(&self, all: &'a [Word]) -> &'a [Word] {
        all.get(self.subcommand.map_or(0, |index| index + 1)..).unwrap_or_default()
    }

    /// The options that take a value behind its first operand. A launcher's own options end there.
    pub fn valued_later(&self) -> &'static str {
        let launches = ["wraps", "launches", "launches-after", "may-launch"].iter().any(|fact| self.action.has(fact));
        if launches { "" } else { self.action.words("values") }
    }
}
