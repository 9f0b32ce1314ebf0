//! Shows a person what they are asked to approve.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use similar::{ChangeTag, TextDiff};
use tenterhook::Environment;
use tenterhook_core::config::HookSet;
use tenterhook_core::config::hook::shorten;
use tenterhook_core::config::mode::Mode;
use tenterhook_core::os::files::{Copies, Files};
use tenterhook_core::trust::hook_file::{HookFile, Standing};
use tenterhook_core::trust::in_force;
use tenterhook_core::trust::outline::{self, Item};

use crate::ui::terminal::{BAD, FAINT, GOOD, STRONG, visible};

const LIMIT: &str = "Approval covers the config, not the scripts that it names: an edit of those takes effect at once.";

/// A hook file and all that it includes, as read once, so that what is approved is what was shown.
pub struct Review<'a> {
    pub file: &'a HookFile,
    pub copies: Copies,
    set: HookSet,
    present: Vec<Item>,
    approved: Option<Vec<Item>>,
}

impl<'a> Review<'a> {
    pub fn new(file: &'a HookFile, environment: &Environment) -> anyhow::Result<Self> {
        let set = in_force::present(file, environment).finish(Mode::Faithful);
        if let Some(flaw) = set.flaws.iter().find(|flaw| flaw.closes_gates()) {
            anyhow::bail!("nothing was approved, because this would block every tool call: {}", flaw.warning().message);
        }
        let copies = set.documents.iter().map(|document| (document.path.clone(), document.text.clone())).collect();
        let approved = match &file.standing {
            Standing::Approved(copies) => Some(file.outline(Files::Copies(copies.clone()), environment)),
            _ => None,
        };
        Ok(Self { file, copies, present: outline::of(&set, file.project.as_deref()), approved, set })
    }

    pub fn is_gone(&self) -> bool {
        self.copies.is_empty()
    }

    /// Whether it says about hooks what an approved content says.
    pub fn is_approved(&self) -> bool {
        !self.is_gone() && self.approved.as_ref() == Some(&self.present)
    }

    /// Lists the errors that `check` finds in the hooks.
    pub fn write_errors(&self, out: &mut impl Write, environment: &Environment) -> io::Result<()> {
        crate::check::in_force::write_errors(out, &self.set, environment)
    }

    /// Shows each hook and setting that has come or gone since the approval. A changed one has done both.
    pub fn write_changes(&self, out: &mut impl Write, environment: &Environment) -> io::Result<()> {
        let label = environment.label(&self.file.path);
        let heading = if self.approved.is_some() { "What has changed in" } else { "The hooks of" };
        writeln!(out, "{STRONG}{heading} {}:{STRONG:#}", visible(&label))?;
        let [old, new] = match &self.approved {
            Some(approved) => [self.in_full(approved), self.in_full(&self.present)],
            None => [Vec::new(), self.with_rules_in_brief()],
        };
        let [old, new] = [&old, &new].map(|texts| texts.iter().map(String::as_str).collect::<Vec<_>>());
        let mut unchanged = 0;
        let diff = TextDiff::configure().timeout(Duration::from_secs(2)).diff_slices(&old, &new);
        for change in diff.iter_all_changes() {
            let (sign, style) = match change.tag() {
                ChangeTag::Insert => ('+', GOOD),
                ChangeTag::Delete => ('-', BAD),
                ChangeTag::Equal => {
                    unchanged += 1;
                    continue;
                }
            };
            for line in change.value().lines() {
                writeln!(out, "{style}{sign} {line}{style:#}")?;
            }
        }
        if unchanged > 0 {
            writeln!(out, "{FAINT}  {unchanged} more as approved{FAINT:#}")?;
        } else if old.is_empty() && new.is_empty() {
            writeln!(out, "{FAINT}  none{FAINT:#}")?;
        }
        if self.is_gone() {
            let scope = if self.file.is_in_a_worktree() { " here; the approval in other checkouts stays" } else { "" };
            return writeln!(out, "{} is gone. Approving that takes its hooks out of force{scope}.", visible(&label));
        }
        writeln!(out, "{LIMIT}")?;
        self.write_errors(out, environment)
    }

    fn in_full(&self, items: &[Item]) -> Vec<String> {
        items.iter().map(|item| self.text(item)).collect()
    }

    /// For a first approval. Rules run without one, so they must not push what needs review off the screen.
    fn with_rules_in_brief(&self) -> Vec<String> {
        let (rules, others): (Vec<&Item>, Vec<&Item>) = self.present.iter().partition(|item| item.is_rule);
        let brief = |rule: &Item| {
            // Only its fields tell a rule without a name from the others.
            if rule.what != "rule" {
                return self.headline(rule);
            }
            format!("{}  {}", self.headline(rule), visible(&shorten(&rule.fields.join(", "))))
        };
        rules.into_iter().map(brief).chain(others.into_iter().map(|item| self.text(item))).collect()
    }

    fn text(&self, item: &Item) -> String {
        let mut text = self.headline(item);
        for field in &item.fields {
            text += &format!("\n    {}", visible(field));
        }
        text
    }

    fn headline(&self, item: &Item) -> String {
        let mut headline = item.event.clone();
        if !item.matcher.is_empty() {
            headline += &format!(" on {}", item.matcher);
        }
        headline += &format!("  {}", item.what);
        if !item.source.is_empty() && !self.file.path.ends_with(&item.source) {
            headline += &format!("  (in {})", item.source);
        }
        visible(&headline).into_owned()
    }
}

/// The person's answer, or none if there is no terminal to ask on.
pub fn ask(out: &mut impl Write) -> io::Result<Option<bool>> {
    if !io::stdin().is_terminal() {
        return Ok(None);
    }
    write!(out, "Approve? [y/N] ")?;
    out.flush()?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(Some(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")))
}
