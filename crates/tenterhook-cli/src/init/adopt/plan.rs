//! Works out the whole change before any of it is made.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::config::entry::starts_tenterhook;
use tenterhook_core::config::flaw::Flaw;
use tenterhook_core::config::hook::SourceKind;
use tenterhook_core::config::loader::Loader;
use tenterhook_core::config::mode::Mode;
use tenterhook_core::dialect::Dialect;
use tenterhook_core::os::paths;

use super::hooks::{self, Sorted, Written};
use super::{edit, leftovers};
use crate::agents;
use crate::agents::profile::entry::Level;
use crate::agents::profile::settings;
use crate::carry::{self, Includes, Kind};

/// The settings that hooks run with. They reach the other agents only through an include of their file.
const SETTINGS_OF_HOOKS: [&str; 3] = ["env", "allowedHttpHookUrls", "httpHookAllowedEnvVars"];

pub struct Plan {
    pub level: Level,
    /// Claude Code's.
    pub settings: PathBuf,
    pub file: PathBuf,
    pub is_new: bool,
    /// For a new file, the starter.
    pub old_text: String,
    pub new_text: String,
    pub moved: Vec<Written>,
    pub staying: Vec<(Written, &'static str)>,
    pub includes: Vec<Addition>,
    pub rules: Vec<Addition>,
    /// What is not carried over, and why.
    pub left: Vec<String>,
}

/// An include or a rule.
pub struct Addition {
    pub value: Value,
    /// For people: what it is for.
    pub purpose: String,
}

impl Plan {
    pub fn new(file: &Path, level: Level, environment: &Environment) -> anyhow::Result<Self> {
        let file_of =
            |dialect| agents::of_dialect(dialect).entry_file(level, environment).context("there is no home directory");
        let settings = file_of(Dialect::ClaudeCode)?;
        let is_new = file.symlink_metadata().is_err();
        let mut present = Loader::new(environment);
        present.hook_file(file, None);
        refuse_flaws(&present)?;
        // Not decoded leniently, since writing that back would change the user's bytes.
        let read = || std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()));
        let old_text = if is_new { crate::init::starter() } else { read()? };

        let Sorted { moved, staying, broken } =
            hooks::sort(&settings, level == Level::Project && leads_outside(&settings, environment), environment)?;
        let mut plan = Self {
            level,
            settings,
            file: file.to_owned(),
            is_new,
            new_text: String::new(),
            old_text,
            moved,
            staying,
            includes: Vec::new(),
            rules: Vec::new(),
            left: broken,
        };
        plan.include_files(&Includes::of(&present, environment), &file_of(Dialect::OpenHands)?, environment);
        plan.carry_plugins_and_denials(&present, environment);
        plan.left.extend(leftovers::list(&plan.settings, level, environment));

        if is_new && !plan.includes.is_empty() {
            plan.old_text = with_an_empty_include(&plan.old_text);
        }
        let old_root = settings::parse(&plan.old_text)?;
        let new_hooks: Vec<&Written> = plan.moved.iter().filter(|hook| !hook.is_in(&old_root)).collect();
        plan.new_text = edit::with(&plan.old_text, &plan.includes, &new_hooks, &plan.rules)?;
        let mut result = Loader::new(environment);
        result.value(&file.to_string_lossy(), SourceKind::HookFile, &settings::parse(&plan.new_text)?);
        refuse_flaws(&result).context("the hook file would not load")?;
        Ok(plan)
    }

    pub fn has_work(&self) -> bool {
        !self.moved.is_empty() || self.new_text != self.old_text
    }

    fn include_files(&mut self, included: &Includes, of_openhands: &Path, environment: &Environment) {
        let root = settings::read(&self.settings);
        let runs_hooks = !self.moved.is_empty() || root.get("enabledPlugins").is_some();
        let purpose = match SETTINGS_OF_HOOKS.iter().find(|key| root.get(key).is_some()) {
            _ if !self.staying.is_empty() => Some("the hooks that stay there".to_owned()),
            Some(key) if runs_hooks => Some(format!("its `{key}`, which hooks run with")),
            _ => None,
        };
        if let Some(purpose) = purpose.filter(|_| !included.has_path(&self.settings)) {
            self.includes.push(Addition { value: self.spelling(&self.settings, environment), purpose });
        }

        let mut loader = Loader::new(environment);
        loader.file(of_openhands, SourceKind::OpenHands, Mode::Faithful);
        if loader.hooks.is_empty() {
            self.left.extend(loader.flaws.iter().map(|flaw| flaw.warning().message));
        }
        if !included.has_path(of_openhands) && !loader.hooks.iter().all(|hook| starts_tenterhook(hook, environment)) {
            let purpose = "OpenHands' hooks, which stay there".to_owned();
            self.includes.push(Addition { value: self.spelling(of_openhands, environment), purpose });
        }
    }

    /// A file's path for an include, such that it holds on a teammate's machine too.
    fn spelling(&self, file: &Path, environment: &Environment) -> Value {
        let in_home = || Some(Path::new("~").join(file.strip_prefix(environment.home()?).ok()?));
        let path = match self.level {
            Level::Project => file.strip_prefix(environment.project()).ok().map(Path::to_owned),
            _ => in_home(),
        };
        path.as_deref().unwrap_or(file).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into()
    }

    fn carry_plugins_and_denials(&mut self, present: &Loader, environment: &Environment) {
        for item in carry::left_behind_by(present, &self.settings, environment) {
            match (item.kind, item.remedy) {
                (Kind::Plugin, Ok(value)) => {
                    self.includes.push(Addition { value, purpose: format!("the plugin {}", item.name) })
                }
                (Kind::Denial, Ok(value)) => self.rules.push(Addition { value, purpose: item.name }),
                (Kind::Plugin, Err(cause)) => self.left.push(format!("the plugin {}: {cause}", item.name)),
                (Kind::Denial, Err(cause)) => self.left.push(format!("deny {}: {cause}", item.name)),
            }
        }
    }
}

/// The starter shows `include` in a comment. The real list takes its place.
fn with_an_empty_include(starter: &str) -> String {
    let is_the_example = |line: &str| line.trim_start().starts_with(r#"// "include":"#);
    starter.split_inclusive('\n').map(|line| if is_the_example(line) { "  \"include\": [],\n" } else { line }).collect()
}

fn refuse_flaws(loader: &Loader) -> anyhow::Result<()> {
    let is_grave = |flaw: &&Flaw| flaw.closes_gates() || flaw.code == "repeated-key";
    match loader.flaws.iter().find(is_grave) {
        Some(flaw) => bail!("{}", flaw.warning().message),
        None => Ok(()),
    }
}

/// Whether a symlink leads from this file of the project to one outside it.
fn leads_outside(file: &Path, environment: &Environment) -> bool {
    let project = paths::real(environment.project());
    paths::real(file).is_ok_and(|real| project.is_ok_and(|project| !real.starts_with(project)))
}
