//! Finds the faults that can be seen in hook configs and their scripts without running anything.
//!
//! `sources` gathers the hooks through the engine's loader, `target` joins each to the scripts that it starts, and
//! every file in `lints` looks for one family of faults. `consequence` asks the engine what a fault leads to.
//! `entries` looks at the entries that a project commits.

/// A regular expression that is compiled on first use.
macro_rules! pattern {
    ($($part:expr),+ $(,)?) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::check::compile(&[$($part),+].concat()));
        &*PATTERN
    }};
}

pub mod agent_files;
pub mod codes;
pub mod command;
mod consequence;
mod entries;
mod exit_status;
pub mod finding;
mod flow;
pub mod in_force;
mod launch;
mod left_behind;
mod lints;
mod literal;
mod mask;
mod reads;
pub mod render;
mod script;
pub mod silence;
mod sources;
mod syntax;
mod system;
mod target;

use std::collections::HashSet;
use std::path::Path;

use tenterhook::Environment;

use self::finding::Finding;
use self::silence::Silence;
use self::sources::Loaded;
use self::system::System;
use self::target::Target;
use crate::agents::Agent;
use crate::project::sources::Sources;

/// Syntax is ASCII, and Unicode's idea of a word would take most of a run to compile.
fn compile(pattern: &str) -> regex::Regex {
    let pattern = pattern.replace(r"\w", "[[:word:]]").replace(r"\W", "[[:^word:]]").replace(r"\b", r"(?-u:\b)");
    regex::Regex::new(&pattern.replace(r"\d", "[0-9]")).expect("the patterns are fixed, and valid")
}

pub struct Report {
    /// In the order of their files and lines.
    pub findings: Vec<Finding>,
    pub hooks: usize,
    pub entries: usize,
    pub silenced: usize,
}

/// Each agent that is `required` must have an entry in the project.
pub fn check(
    environment: &Environment,
    sources: &Sources,
    required: &[&'static Agent],
    silence: &Silence,
) -> anyhow::Result<Report> {
    let is_named = |file: &Path| sources.config.iter().any(|named| environment.working_dir().join(named) == file);
    let entries = entries::check(environment, required, |file| sources.config.is_empty() || is_named(file));
    let mut loaded = sources::load(System::this(environment), sources, &entries.files)?;
    loaded.findings.extend(entries.findings);
    Ok(Report { entries: entries.count, ..report(&loaded, environment, silence) })
}

fn report(loaded: &Loaded, environment: &Environment, silence: &Silence) -> Report {
    let targets = Target::all(loaded, environment);
    let mut findings = loaded.findings.clone();
    findings.extend(lints::run(&targets));

    // A script that several hooks start has each fault once.
    findings.sort_by(|one, other| (one.sort_key(), one.severity).cmp(&(other.sort_key(), other.severity)));
    let mut seen = HashSet::new();
    findings.retain(|it| seen.insert((it.document.path.clone(), it.span.start, it.code.name, it.message.clone())));
    let found = findings.len();
    findings.retain(|finding| !silence.covers(finding));
    Report { silenced: found - findings.len(), findings, hooks: targets.len(), entries: 0 }
}
