//! `log --replay`: the logged calls, judged by the project's rules as they are now. No process is started.

use std::collections::{HashSet, VecDeque};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::bail;
use serde::Serialize;
use serde_json::Value;
use tenterhook::{Decision, Engine, Event};
use tenterhook_core::config::loader::Loader;
use tenterhook_core::config::mode::Mode;
use tenterhook_core::event::table;
use tenterhook_core::os::paths;
use tenterhook_core::policy::repository::Checkout;
use tenterhook_core::tools::ShellKind;

use super::detail::{Detail, Hook};
use super::filter::Filter;
use super::folders::Folders;
use super::reader::OpenCalls;
use super::record::Record;
use super::table::Columns;
use crate::agents;
use crate::ui::terminal::note;

/// What rules decide. Where they disagree, the later in this list wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Ruling {
    #[default]
    Proceed,
    Warn,
    Ask,
    Block,
}

impl std::fmt::Display for Ruling {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Default, Serialize)]
struct Replayed {
    decision: Ruling,
    reason: Option<String>,
}

/// A call on which the rules now decide otherwise.
#[derive(Serialize)]
struct Difference {
    #[serde(flatten)]
    call: Detail,
    replayed: Replayed,
    #[serde(skip)]
    then: Ruling,
    #[serde(skip)]
    record: Box<Record>,
}

pub struct Replay {
    /// Has the rules alone.
    engine: Engine,
    /// The names of the hooks that are no rules.
    others: HashSet<String>,
}

impl Replay {
    /// The rules are taken as they stand in the files, approved or not.
    pub fn of_project() -> anyhow::Result<Self> {
        let environment = crate::project::environment()?;
        let mut loader = Loader::new(&environment);
        loader.discover();
        let mut set = loader.finish(Mode::Faithful);
        if let Some(flaw) = set.flaws.iter().find(|flaw| flaw.closes_gates()) {
            bail!("{}", flaw.warning().message);
        }
        let others = set.hooks.iter().filter(|hook| !hook.is_rule()).map(|hook| hook.name.clone()).collect();
        set.hooks.retain(|hook| hook.is_rule());
        Ok(Self { engine: Engine::builder(environment).build_with(set), others })
    }

    pub fn list(&self, folders: &Folders, filter: &Filter, last: Option<usize>, as_json: bool) -> anyhow::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
        let project = self.engine.environment().project();
        let worktrees = Checkout::around(project).map(|checkout| checkout.others()).unwrap_or_default();
        let mut out = BufWriter::new(anstream::stdout());
        let (mut judged, mut altered, mut elsewhere, mut differing) = (0, 0, 0, 0);
        let (mut newest, columns) = (VecDeque::new(), Columns::for_logs(folders.all().len()));
        let judge = |record: Box<Record>| {
            let call = Detail::load(&record)?;
            let cwd = call.data.get("cwd").and_then(Value::as_str).map(Path::new);
            let is_in = |cwd: &Path| cwd.starts_with(project) || worktrees.iter().any(|root| cwd.starts_with(root));
            if cwd.is_some_and(|cwd| !is_in(cwd) && !paths::real(cwd).is_ok_and(|real| is_in(&real))) {
                elsewhere += 1;
                return Ok(());
            }
            judged += 1;
            altered += u64::from(call.input_altered);
            let (then, replayed) = (self.then(&call), runtime.block_on(self.now(&call)));
            if replayed.decision == then {
                return Ok(());
            }
            differing += 1;
            let difference = Difference { call, replayed, then, record };
            let Some(count) = last else { return show(&mut out, columns, &difference, as_json, differing == 1) };
            newest.push_back(difference);
            if newest.len() > count {
                newest.pop_front();
            }
            Ok(())
        };
        let is_wanted = |record: &Record| record.is_call && filter.admits(record);
        folders.open(filter.since)?.each_in_order(OpenCalls::GiveUp, is_wanted, judge)?;
        for (index, difference) in newest.iter().enumerate() {
            show(&mut out, columns, difference, as_json, index == 0)?;
        }
        out.flush()?;
        note(&format!("Calls replayed: {judged}. Decided otherwise now: {differing}."));
        if altered > 0 {
            note(&format!("Inputs that the log masked or cut, and that may be judged otherwise in full: {altered}."));
        }
        if elsewhere > 0 {
            note(&format!("Calls left out since they were made outside this project: {elsewhere}."));
        }
        Ok(())
    }

    fn then(&self, call: &Detail) -> Ruling {
        // Older lines do not say what matched. There a rule is a hook of a hook file that started no process.
        let is_rule = |hook: &&Hook| {
            hook.matched.is_some()
                || hook.outcome == "decided"
                    && hook.exit_code.is_none()
                    && hook.source.replace('\\', "/").ends_with("tenterhook/hooks.json")
                    && !self.others.contains(&hook.name)
        };
        let ruling = |hook: &Hook| match hook.decision.as_deref() {
            Some("block") => Ruling::Block,
            Some("ask") => Ruling::Ask,
            _ if hook.warned => Ruling::Warn,
            _ => Ruling::Proceed,
        };
        call.hooks.iter().filter(is_rule).map(ruling).max().unwrap_or_default()
    }

    /// Rules judge a call at each of its gates, and again once it is rewritten.
    async fn now(&self, call: &Detail) -> Replayed {
        let mut gates: Vec<&str> = call.events.iter().map(String::as_str).filter(|it| table::spec(it).gate).collect();
        if gates.is_empty() {
            gates.push("PreToolUse");
        }
        let inputs = [&call.tool_input, &call.updated_input];
        let mut strongest = Replayed::default();
        for (gate, input) in gates.iter().flat_map(|gate| inputs.map(|input| (gate, input))) {
            if input.is_null() {
                continue;
            }
            let verdict = self.engine.run(&event(call, gate, input)).await;
            // A refusal of an input's shape is no rule's decision.
            let decided = |decision| verdict.hooks.iter().any(|hook| hook.decision == Some(decision));
            let replayed = if decided(Decision::Block) {
                Replayed { decision: Ruling::Block, reason: verdict.reason }
            } else if decided(Decision::Ask) {
                Replayed { decision: Ruling::Ask, reason: verdict.reason }
            } else if verdict.hooks.iter().any(|hook| hook.warned) {
                Replayed { decision: Ruling::Warn, reason: Some(verdict.for_model.join("\n")) }
            } else {
                continue;
            };
            if replayed.decision > strongest.decision {
                strongest = replayed;
            }
        }
        strongest
    }
}

fn event(call: &Detail, gate: &str, input: &Value) -> Event {
    let tool_name = call.tool_name.as_deref().unwrap_or_default();
    let mut event = Event::new(gate).with("tool_name", tool_name).with("tool_input", input.clone());
    if let Some(cwd) = call.data.get("cwd") {
        event = event.with("cwd", cwd.clone());
    }
    // A tool that kept its agent's name is judged by that agent's row.
    let agent = agents::all().find(|agent| agent.name == call.host);
    let row = agent.and_then(|agent| agent.tools.find(tool_name, input));
    event.described_by(row).run_on_windows_by(agent.map_or(ShellKind::ANY, |agent| agent.shell_tool_on_windows))
}

fn show(
    out: &mut impl Write,
    columns: Columns,
    difference: &Difference,
    as_json: bool,
    is_first: bool,
) -> anyhow::Result<()> {
    if as_json {
        return Ok(writeln!(out, "{}", serde_json::to_string(difference)?)?);
    }
    if is_first {
        super::table::heading(out, columns)?;
    }
    super::table::row(out, &difference.record, columns)?;
    let Replayed { decision, reason } = &difference.replayed;
    let reason = reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    super::table::write_note(out, &format!("then {}, now {decision}{reason}", difference.then))?;
    if difference.call.input_altered {
        super::table::write_note(out, "the log masked or cut this input, so the real call may be judged otherwise")?;
    }
    Ok(())
}
