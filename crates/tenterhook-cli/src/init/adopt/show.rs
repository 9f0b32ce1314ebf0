//! Tells the user what `--adopt` is about to change, and what is left for them to do.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use serde_json::Value;
use similar::TextDiff;
use tenterhook::Environment;

use super::hooks::Written;
use super::plan::Plan;
use crate::agents;
use crate::agents::profile::entry::Level;
use crate::ui::terminal::{BAD, CAUTION, FAINT, GOOD, STRONG, visible};

pub fn plan(out: &mut impl Write, plan: &Plan, environment: &Environment) -> io::Result<()> {
    let [file, settings] = [&plan.file, &plan.settings].map(|path| environment.label(path));
    if !plan.has_work() {
        writeln!(out, "There is nothing {}to adopt.", if plan.is_new { "" } else { "more " })?;
    }
    if plan.is_new {
        writeln!(
            out,
            "{} is new. It has the starter's rules: no force pushes, no .env, no changes to the hooks.",
            visible(&file)
        )?;
    }
    section(out, &format!("These hooks move from {settings} to {file}:"), plan.moved.iter().map(line))?;
    let staying = plan.staying.iter().map(|(hook, reason)| format!("{} ({reason})", line(hook)));
    section(out, &format!("These stay in {settings}, and reach the other agents through an include:"), staying)?;
    let includes = plan.includes.iter().map(|include| format!("{}, for {}", include.value, include.purpose));
    section(out, "These are included:", includes)?;
    let rules = plan.rules.iter().map(|rule| format!("{:<32}  {}", rule.purpose, conditions(&rule.value)));
    section(out, "These entries of permissions.deny stay, and also become rules:", rules)?;
    section(out, "These are not carried over:", plan.left.iter().cloned())?;

    let found: Vec<&str> = agents::found(environment).iter().map(|agent| agent.title).collect();
    if !found.is_empty() {
        writeln!(out, "\nThe hook file is then approved, and these agents are connected to it: {}.", found.join(", "))?;
    }
    if plan.level == Level::Project && plan.has_work() && is_ignored_by_git(plan, environment) {
        let caution = format!("git ignores {settings}, so it may be personal. Read {file} before you commit it.");
        writeln!(out, "{CAUTION}warning:{CAUTION:#} {}", visible(&caution))?;
    }
    Ok(())
}

fn section(out: &mut impl Write, heading: &str, lines: impl Iterator<Item = String>) -> io::Result<()> {
    for (index, line) in lines.enumerate() {
        if index == 0 {
            writeln!(out, "\n{STRONG}{}{STRONG:#}", visible(heading))?;
        }
        writeln!(out, "  {}", visible(&line))?;
    }
    Ok(())
}

fn line(hook: &Written) -> String {
    let when =
        if hook.matcher().is_empty() { hook.event.clone() } else { format!("{} on {}", hook.event, hook.matcher()) };
    format!("{when:<32}  {}", hook.what)
}

fn conditions(rule: &Value) -> String {
    let keys = ["commands", "paths", "except", "access", "urls", "input"];
    keys.iter().filter_map(|key| Some(format!("{key} {}", rule.get(key)?))).collect::<Vec<_>>().join(", ")
}

fn is_ignored_by_git(plan: &Plan, environment: &Environment) -> bool {
    let mut git = Command::new("git");
    git.args(["check-ignore", "--quiet"]).arg(&plan.settings).current_dir(environment.project());
    git.stdin(Stdio::null()).stderr(Stdio::null()).status().is_ok_and(|status| status.success())
}

/// The hook file's lines that would change.
pub fn diff(out: &mut impl Write, plan: &Plan, environment: &Environment) -> io::Result<()> {
    if plan.new_text == plan.old_text {
        return Ok(());
    }
    writeln!(out, "\n{STRONG}{}{STRONG:#}", visible(&environment.label(&plan.file)))?;
    let diff = TextDiff::from_lines(&plan.old_text, &plan.new_text).unified_diff().context_radius(2).to_string();
    for line in diff.lines() {
        let style = match line.chars().next() {
            Some('+') => GOOD,
            Some('-') => BAD,
            _ => FAINT,
        };
        writeln!(out, "{style}{}{style:#}", visible(&line.replace('\t', "    ")))?;
    }
    Ok(())
}

pub fn next_steps(out: &mut impl Write, plan: &Plan, environment: &Environment) -> io::Result<()> {
    let file = environment.label(&plan.file);
    if plan.moved.iter().any(|hook| !hook.handler.contains_key("onFailure")) {
        writeln!(
            out,
            "\nThe moved hooks have `\"onFailure\": \"continue\"`, so a guard that crashes or times out lets the call \
             through, as before.\nTo have it block, change that to `\"block\"` in {}, and run `tenterhook trust`.",
            visible(&file)
        )?;
    }
    if plan.level == Level::Project && plan.has_work() {
        writeln!(
            out,
            "\nCommit the hook file and the entries together. Each teammate then needs tenterhook, and runs `tenterhook trust`."
        )?;
    }
    Ok(())
}
