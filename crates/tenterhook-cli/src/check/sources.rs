//! Gathers the hooks to check: through the engine's loader, and from the files of agents that it does not load.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tenterhook_core::config::HookSet;
use tenterhook_core::config::entry::starts_tenterhook;
use tenterhook_core::config::flaw::{Cost, Flaw};
use tenterhook_core::config::hook::{Hook, SourceKind};
use tenterhook_core::config::loader::Loader;
use tenterhook_core::config::mode::Mode;
use tenterhook_core::os::files;

use super::agent_files::owner::{self, Owner};
use super::finding::Finding;
use super::system::System;
use super::{agent_files, left_behind};
use crate::agents::profile::entry::Level;
use crate::agents::profile::settings::{children, has_other_hooks};
use crate::agents::{self, Agent};
use crate::project::sources::Sources;

pub struct Loaded {
    pub hooks: Vec<Written>,
    /// What reading the files has found.
    pub findings: Vec<Finding>,
    /// The variables that Claude Code's settings give to hooks.
    pub variables: BTreeMap<String, String>,
    /// The files that tenterhook's own files carry to every agent.
    pub included: Vec<PathBuf>,
    /// The agents that the project uses.
    pub agents: Vec<&'static Agent>,
    pub system: System,
}

/// A hook, and how its file spells it.
pub struct Written {
    pub hook: Arc<Hook>,
    pub agent: &'static Agent,
    /// The key that holds its command.
    pub command_key: &'static str,
    /// Its event is in camelCase, which makes some agents send their own names.
    pub is_camel_case: bool,
    /// Its file is not where its agent looks, so it is a plugin's or a template, and its paths start elsewhere.
    pub is_elsewhere: bool,
    /// The variables that its own `env` sets.
    pub variables: Vec<String>,
}

impl Loaded {
    /// The hooks of a set, all of whose files count as included.
    pub fn of(set: &HookSet, system: System) -> Self {
        let written = |hook: &Arc<Hook>| {
            let agent = agents::of_dialect(hook.dialect());
            Written {
                hook: Arc::clone(hook),
                agent,
                command_key: "command",
                is_camel_case: false,
                is_elsewhere: false,
                variables: Vec::new(),
            }
        };
        Self {
            hooks: set.hooks.iter().map(written).collect(),
            findings: set.flaws.iter().filter(|flaw| !is_remark(flaw)).map(Finding::from).collect(),
            variables: set.settings.env.clone(),
            included: set.documents.iter().map(|document| document.path.clone()).collect(),
            agents: agents::used_in(&system.environment),
            system,
        }
    }
}

/// Those of the `entry_files` that hold nothing but the entry are left out.
pub fn load(system: System, sources: &Sources, entry_files: &[PathBuf]) -> anyhow::Result<Loaded> {
    let environment = &system.environment.clone();
    let absolute = |file: &PathBuf| environment.working_dir().join(file).components().collect::<PathBuf>();
    let is_agent_file = |file: &PathBuf| {
        let file = absolute(file);
        file.is_file() && !matches!(owner::of(&file, environment), Owner::Engine)
    };
    let (agent_paths, config): (Vec<_>, Vec<_>) = sources.config.iter().cloned().partition(is_agent_file);
    let mut agent_paths: Vec<PathBuf> = agent_paths.iter().map(absolute).collect();

    let mut plugins: Vec<PathBuf> =
        sources.plugin.iter().chain(&config).map(absolute).filter(|it| it.is_dir()).collect();
    let mut loader = if config.is_empty() && !agent_paths.is_empty() {
        let mut loader = Loader::new(environment);
        plugins.iter().for_each(|folder| loader.plugin(folder, Mode::Faithful));
        loader
    } else {
        Sources { config, ..sources.clone() }.load(environment)?
    };
    if sources.config.is_empty() {
        let project = environment.project();
        if crate::project::is_a_plugin(environment) {
            loader.plugin(project, Mode::Faithful);
            plugins.push(project.to_owned());
        }
        plugins.extend([project.join(".claude")].into_iter().chain(environment.claude_dir()));
        agent_paths = agents::all().flat_map(|agent| agent.own_hook_files(environment)).collect();
        let unknown = agents::all().filter(|agent| agent.own_hooks.is_none());
        let files = unknown.filter_map(|agent| agent.entry_file(Level::Project, environment));
        let unread: Vec<PathBuf> = files.filter(|file| has_other_hooks(file) && !agent_paths.contains(file)).collect();
        agent_paths.extend(unread);
    }
    for folder in &plugins {
        load_frontmatter(&mut loader, folder);
    }

    let mut own = Loader::new(environment);
    own.hook_files();
    let set = loader.finish(Mode::strict_if(sources.strict));
    let included = own.documents.iter().map(|document| document.path.clone()).collect();
    let mut loaded = Loaded { included, ..Loaded::of(&set, system) };
    loaded.findings.extend(left_behind::check(&set.documents, &own, environment));
    let is_more_than_an_entry = |file: &Path| agents::owner_of(file, environment).is_some() || has_other_hooks(file);
    for file in agent_paths.iter().filter(|file| !entry_files.contains(file) || is_more_than_an_entry(file)) {
        agent_files::read(file, environment, &mut loaded);
    }
    loaded.hooks.retain(|written| !starts_tenterhook(&written.hook, environment));
    Ok(loaded)
}

/// A key that is plainly for people, or that only changes what Claude Code shows.
fn is_remark(flaw: &Flaw) -> bool {
    let key = flaw.document.text.get(flaw.span.clone()).unwrap_or_default();
    let remark = pattern!(r#"^"?(?:[_$/]|(?:description|comment|id|name|rewakeMessage|rewakeSummary)\b)"#);
    flaw.code == "unknown-key" && flaw.cost == Cost::Nothing && remark.is_match(key)
}

/// Loads the skills and subagents in a `.claude` folder or a plugin.
fn load_frontmatter(loader: &mut Loader, folder: &Path) {
    let skills = children(&folder.join("skills")).into_iter().map(|skill| (skill.join("SKILL.md"), SourceKind::Skill));
    let agents = children(&folder.join("agents")).into_iter().flat_map(|it| children(&it).into_iter().chain([it]));
    let agents = agents.filter(|file| file.extension().is_some_and(|ending| ending == "md"));
    for (file, kind) in skills.chain(agents.map(|file| (file, SourceKind::Subagent))) {
        // Frontmatter is often loose YAML, which is no fault of hooks where there are none.
        let text = files::read(&file).ok().flatten().unwrap_or_default();
        if text.lines().skip(1).take_while(|line| line.trim_end() != "---").any(|line| line.starts_with("hooks:")) {
            loader.frontmatter(&file, kind, Mode::Faithful);
        }
    }
}
