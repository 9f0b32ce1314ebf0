//! Shows a person what they are asked to approve.

use std::io::Write;

use similar::{ChangeTag, TextDiff};
use tenterhook::Environment;
use tenterhook_core::config::HookSet;
use tenterhook_core::config::hook::Handler;
use tenterhook_core::config::mode::Mode;
use tenterhook_core::os::files::Copies;

use crate::ui::terminal::{BAD, FAINT, GOOD, STRONG, visible};
use tenterhook_core::trust::hook_file::{HookFile, Standing};
use tenterhook_core::trust::in_force;

pub const LIMIT: &str =
    "Approval covers the config, not the scripts that it names: a change to those takes effect at once.";

/// A hook file and all that it includes, as read once, so that what is approved is what was shown.
pub struct Review<'a> {
    pub file: &'a HookFile,
    pub copies: Copies,
    set: HookSet,
}

impl<'a> Review<'a> {
    pub fn new(file: &'a HookFile, environment: &Environment) -> anyhow::Result<Self> {
        let set = in_force::present(file, environment).finish(Mode::Faithful);
        if let Some(flaw) = set.flaws.iter().find(|flaw| flaw.closes_gates()) {
            anyhow::bail!("nothing was approved, because this would block every tool call: {}", flaw.warning().message);
        }
        let copies = set.documents.iter().map(|document| (document.path.clone(), document.text.clone())).collect();
        Ok(Self { file, copies, set })
    }

    pub fn is_approved(&self) -> bool {
        matches!(&self.file.standing, Standing::Approved(copies) if *copies == self.copies)
    }

    /// Lists the hooks.
    pub fn write_summary(&self, out: &mut impl Write) -> std::io::Result<()> {
        for hook in &self.set.hooks {
            let what = match &hook.handler {
                Handler::Command(command) => format!("command: {}", command.line()),
                Handler::Rule(_) if hook.name.starts_with("rule") => hook.name.clone(),
                other => format!("{}: {}", other.kind(), hook.name),
            };
            writeln!(
                out,
                "  {:<18} {}  {FAINT}{}{FAINT:#}",
                visible(&hook.event),
                visible(&what),
                visible(&hook.source.document.label)
            )?;
        }
        Ok(())
    }

    /// Lists the errors that `check` finds in them.
    pub fn write_errors(&self, out: &mut impl Write, environment: &Environment) -> std::io::Result<()> {
        crate::check::in_force::write_errors(out, &self.set, environment)
    }

    /// Shows how each file differs from its approved copy.
    pub fn write_diff(&self, out: &mut impl Write, environment: &Environment) -> std::io::Result<()> {
        let none = Copies::new();
        let approved = if let Standing::Approved(copies) = &self.file.standing { copies } else { &none };
        for path in approved.keys().filter(|path| !self.copies.contains_key(*path)).chain(self.copies.keys()) {
            let [old, new] = [approved, &self.copies]
                .map(|copies| copies.get(path).map_or(Vec::new(), |text| text.lines().collect()));
            let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_slices(&old, &new);
            for (number, changes) in diff.grouped_ops(2).iter().enumerate() {
                let heading = if number == 0 { environment.label(path) } else { "…".to_owned() };
                writeln!(out, "{STRONG}{}{STRONG:#}", visible(&heading))?;
                for change in changes.iter().flat_map(|range| diff.iter_changes(range)) {
                    let (sign, style) = match change.tag() {
                        ChangeTag::Insert => ('+', GOOD),
                        ChangeTag::Delete => ('-', BAD),
                        ChangeTag::Equal => (' ', FAINT),
                    };
                    writeln!(out, "{style}{sign} {}{style:#}", visible(&change.value().replace('\t', "    ")))?;
                }
            }
        }
        Ok(())
    }
}
