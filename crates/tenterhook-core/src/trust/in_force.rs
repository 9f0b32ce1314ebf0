//! The hooks that `hook` runs: the managed ones, the approved copies with the present files' rules on top, and the
//! guards that the conversation began with.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::held::{Extent, Held};
use super::history::Absence;
use super::hook_file::{HookFile, Standing};
use super::scripts;
use crate::config::HookSet;
use crate::config::hook::{Handler, Hook, SourceKind};
use crate::config::identity::{Definition, Provenance};
use crate::config::loader::Loader;
use crate::config::mode::Mode;
use crate::config::search::{self, Location};
use crate::event::table::{self, Boundary};
use crate::os::environment::Environment;
use crate::os::files::{self, Copies, Files};
use crate::verdict::OnFailure;

pub struct InForce {
    pub set: HookSet,
    /// What the user must be told.
    pub notices: Vec<String>,
    /// The included hooks that the agent runs by itself.
    pub left_to_agent: Vec<Hook>,
}

/// Loads the managed hooks and those of `hook_files` for an event. An included hook that is among `run_by_agent` is
/// left to the agent.
pub fn load(
    hook_files: &[HookFile],
    event: &str,
    environment: &Environment,
    run_by_agent: impl FnOnce() -> HashSet<Provenance>,
) -> InForce {
    load_holding(&mut Held::default(), hook_files, event, environment, run_by_agent)
}

/// The same within a conversation, whose first guards stay.
pub fn load_holding(
    held: &mut Held,
    hook_files: &[HookFile],
    event: &str,
    environment: &Environment,
    run_by_agent: impl FnOnce() -> HashSet<Provenance>,
) -> InForce {
    let mut gathering = Gathering {
        environment,
        held,
        is_at_start: table::spec(event).boundary == Some(Boundary::SessionStarts),
        approved: Loader::new(environment),
        unapproved: Vec::new(),
        from_the_start: Vec::new(),
        notices: Vec::new(),
        lockout: None,
    };
    if let Some(managed) = search::managed(environment).filter(Location::exists) {
        gathering.approved.managed_file(&managed.path, None);
    }
    let mut copies = Copies::new();
    for file in hook_files {
        if let Standing::Approved(its_copies) = &file.standing {
            copies.extend(its_copies.clone());
        }
    }
    gathering.approved.files = Files::Copies(copies);
    for (path, rules) in gathering.held.lost_rules(hook_files, environment) {
        gathering.from_the_start.push((environment.label(&path), rules));
    }
    for file in hook_files {
        gathering.add(file);
    }
    for file in gathering.held.lost_files(hook_files, environment) {
        gathering.held.follow(&file);
        gathering.add_first_guards(&file, None);
    }
    gathering.finish(run_by_agent)
}

struct Gathering<'a> {
    environment: &'a Environment,
    held: &'a mut Held,
    is_at_start: bool,
    approved: Loader<'a>,
    /// Each with its file's label.
    unapproved: Vec<(String, Vec<Hook>)>,
    /// The guards that the conversation began with, where its checkout no longer has them as they were.
    from_the_start: Vec<(String, Vec<Hook>)>,
    notices: Vec<String>,
    lockout: Option<String>,
}

impl Gathering<'_> {
    fn add(&mut self, file: &HookFile) {
        let label = || self.environment.label(&file.path);
        self.held.follow(file);
        let mut extent = None;
        match &file.standing {
            Standing::Ignored if self.is_at_start => self.notices.push(format!(
                "{} is ignored here, so none of its hooks and rules run. `tenterhook trust` ends that.",
                label()
            )),
            Standing::Ignored => {}
            Standing::Unknown(cause) => {
                let reason =
                    format!("The approval of {} cannot be read ({cause}). `tenterhook trust` renews it.", label());
                self.lockout = Some(reason);
            }
            Standing::Approved(copies) => extent = Some(self.add_approved(file, copies)),
            Standing::Unapproved => self.add_unapproved(file),
        }
        self.add_first_guards(file, extent);
    }

    fn add_approved(&mut self, file: &HookFile, copies: &Copies) -> Extent {
        let environment = self.environment;
        file.catch_up();
        let is_not_in_commit = file.has_changed()
            && !file.path.exists()
            && self.held.absence(file, &file.path, environment) != Absence::Deleted;
        if is_not_in_commit {
            let rules = rules_of(file.load(Files::Copies(copies.clone()), environment));
            self.approved.hooks.extend(rules);
            self.held.begin(file, Extent::RulesOnly, &[], environment);
            if self.held.began(file).is_none_or(|began| began.extent == Extent::RulesOnly) {
                self.notices.push(format!(
                    "This commit has no {}. The rules of the approved copy hold, and its scripts are left out.",
                    environment.label(&file.path)
                ));
            }
            return Extent::RulesOnly;
        }

        let before = self.approved.hooks.len();
        self.approved.hook_file(&file.path, file.project.as_deref());
        let mut hooks = self.approved.hooks.split_off(before);
        self.held.begin(file, Extent::Whole, &hooks, environment);
        if let Some(project) = &file.project {
            hooks.retain_mut(|hook| self.supply_scripts(hook, file, project));
        }
        self.approved.hooks.extend(hooks);

        if file.has_changed() {
            let rules = self.approved.hooks.iter().filter(|hook| hook.is_rule() && !hook.is_managed());
            let known: HashSet<Definition> = rules.map(Definition::of).collect();
            let present = present(file, environment);
            self.held.begin_rules(file, &present);
            let present = rules_of(present);
            self.approved.hooks.extend(present.into_iter().filter(|rule| !known.contains(&Definition::of(rule))));
            self.notices.push(format!(
                "{} or a file that it includes has changed. The approved copy stays in force until you run `tenterhook trust`.",
                environment.label(&file.path)
            ));
        }
        Extent::Whole
    }

    /// Has the hook run a copy of each script that is missing. Tells whether the hook is to run at all.
    fn supply_scripts(&mut self, hook: &mut Hook, file: &HookFile, project: &Path) -> bool {
        for script in scripts::of(hook, project) {
            let original = project.join(&script);
            let held = self.held.began(file).and_then(|began| began.scripts.get(&script));
            if original.exists() {
                if held.is_some_and(|held| held.is_replaced) {
                    // The copy stands guard, so the other commit's script need not work. One that is half merged
                    // would exit 2 on its syntax.
                    if has_conflict_markers(&original) {
                        return false;
                    }
                    hook.on_failure = Some(OnFailure::Continue);
                }
            } else if let Some(copy) = self.held.stand_in(file, &script, self.environment) {
                scripts::redirect(hook, project, |other| (other == script).then(|| copy.clone()));
                self.notices.push(format!("{script} is missing, so a copy of it runs."));
            } else if self.held.absence(file, &original, self.environment) != Absence::Deleted {
                self.notices.push(format!("This commit has no {script}, so the hook `{}` is left out.", hook.name));
                return false;
            }
        }
        true
    }

    fn add_unapproved(&mut self, file: &HookFile) {
        let label = self.environment.label(&file.path);
        // A loader of its own, so that its settings never reach an approved hook.
        let present = present(file, self.environment);
        self.held.begin_rules(file, &present);
        self.approved.flaws.extend(present.flaws);
        // Those commands would start another repository's scripts. The rules stay, or moving files would lift them.
        if let Some(copies) = &file.earlier_clones {
            let known: HashSet<Definition> = present.hooks.iter().map(Definition::of).collect();
            let mut rules = rules_of(file.load(Files::Copies(copies.clone()), self.environment));
            rules.retain(|rule| !known.contains(&Definition::of(rule)));
            if self.is_at_start {
                self.notices.push(format!(
                    "{label} was approved for an earlier clone at this path. Of that, only the rules hold, until you run `tenterhook trust` or `tenterhook trust --forget`."
                ));
            }
            self.approved.hooks.extend(rules);
        }
        self.unapproved.push((label, present.hooks));
    }

    /// `extent` is how much of the file's present content runs.
    fn add_first_guards(&mut self, file: &HookFile, extent: Option<Extent>) {
        let (Some(began), Some(stored)) = (self.held.began(file), &file.stored) else { return };
        let is_as_it_was = file.content.as_ref() == Some(&began.content)
            && extent == Some(began.extent)
            && !began.scripts.values().any(|script| script.is_replaced);
        if is_as_it_was {
            return;
        }
        let label = self.environment.label(&file.path);
        let copies = match file.copies(stored, &began.content) {
            Ok(copies) => copies,
            Err(error) => {
                self.lockout = Some(format!(
                    "The copy of {label} that this conversation began with cannot be read ({error}). `tenterhook trust` renews it."
                ));
                return;
            }
        };
        let set = file.load(Files::Copies(copies), self.environment).finish(Mode::Faithful);
        let settings = Arc::new(set.settings);
        let mut guards: Vec<Hook> = set.hooks.into_iter().filter_map(Arc::into_inner).collect();
        guards.retain(|hook| hook.is_rule() || began.extent == Extent::Whole && can_block(hook));
        for guard in &mut guards {
            guard.own_settings = Some(Arc::clone(&settings));
        }
        if let Some(project) = &file.project {
            let copy_of = |name: &str| Some(began.scripts.get(name).filter(|it| it.needs_its_copy())?.copy.clone());
            let can_start = |name: &String| began.scripts.contains_key(name) || project.join(name).exists();
            guards.retain(|guard| scripts::of(guard, project).iter().all(can_start));
            for guard in &mut guards {
                scripts::redirect(guard, project, copy_of);
            }
        }
        self.from_the_start.push((label, guards));
    }

    fn finish(self, run_by_agent: impl FnOnce() -> HashSet<Provenance>) -> InForce {
        let Self { environment, mut approved, unapproved, from_the_start, mut notices, .. } = self;
        let others = unapproved.iter().chain(&from_the_start).flat_map(|(_, hooks)| hooks);
        let has_includes = approved.hooks.iter().chain(others).any(is_included);
        let run_by_agent = if has_includes { run_by_agent() } else { HashSet::new() };
        let is_ours = |hook: &Hook| !is_left_to_the_agent(hook, &run_by_agent);
        let left_to_agent = approved.hooks.extract_if(.., |hook| !is_ours(hook)).collect();

        for (label, mut hooks) in unapproved {
            hooks.retain(|hook| is_ours(hook) && !crate::config::entry::starts_tenterhook(hook, environment));
            let cause = why_withheld(&label, environment);
            if !hooks.iter().all(Hook::is_rule) {
                notices.push(format!("Only rules run: {cause}."));
            } else if self.is_at_start && !hooks.is_empty() {
                notices.push(format!("An edit can switch the rules off: {cause}."));
            }
            approved.hooks.extend(hooks.into_iter().filter_map(|hook| withhold(hook, &cause)));
        }
        let mut set = approved.finish(Mode::Faithful);
        set.lockout = set.lockout.or(self.lockout);

        for (label, mut guards) in from_the_start {
            guards.retain(|guard| is_ours(guard) && !is_in(&set, guard));
            if !guards.is_empty() {
                notices.push(format!(
                    "The guards of {label} that this conversation began with hold until it ends, or until you run `tenterhook trust`."
                ));
            }
            set.hooks.extend(guards.into_iter().map(Arc::new));
        }
        let mut said = HashSet::new();
        notices.retain(|notice| said.insert(notice.clone()));
        InForce { set, notices, left_to_agent }
    }
}

/// Whether the set has this guard already, and no weaker.
fn is_in(set: &HookSet, guard: &Hook) -> bool {
    let runs_alike =
        guard.is_rule() || guard.own_settings.as_ref().is_some_and(|it| it.lines() == set.settings.lines());
    let definition = Definition::of(guard);
    let is_twin = |hook: &Arc<Hook>| {
        (hook.strict, hook.on_failure, hook.timeout) == (guard.strict, guard.on_failure, guard.timeout)
            && Definition::of(hook) == definition
    };
    runs_alike && set.hooks.iter().any(is_twin)
}

fn can_block(hook: &Hook) -> bool {
    table::spec(&hook.event).block.decides() && !hook.in_background()
}

fn has_conflict_markers(script: &Path) -> bool {
    files::read(script).ok().flatten().is_some_and(|text| text.lines().any(|line| line.starts_with("<<<<<<< ")))
}

fn rules_of(loader: Loader) -> Vec<Hook> {
    loader.hooks.into_iter().filter(Hook::is_rule).collect()
}

fn why_withheld(label: &str, environment: &Environment) -> String {
    let has_home = environment.home().is_some_and(Path::is_dir);
    let homeless = if has_home { "" } else { " (the home folder, which holds approvals, is missing)" };
    format!(
        "{label} is not approved{homeless}; the user can run `tenterhook trust` to review it, or `tenterhook trust --ignore`"
    )
}

fn is_included(hook: &Hook) -> bool {
    // The user's settings could keep the agent from running a managed one.
    hook.source.kind != SourceKind::HookFile && !hook.is_managed()
}

/// Whether this is an included hook that the agent runs by itself.
pub fn is_left_to_the_agent(hook: &Hook, run_by_agent: &HashSet<Provenance>) -> bool {
    is_included(hook) && run_by_agent.contains(&Provenance::of(hook))
}

/// The hooks of tenterhook's hook files, as they are now.
pub fn present_hooks(environment: &Environment) -> HookSet {
    let mut loader = Loader::new(environment);
    loader.hook_files();
    loader.finish(Mode::Faithful)
}

/// The file as it is on the disk now.
pub fn present<'a>(file: &HookFile, environment: &'a Environment) -> Loader<'a> {
    file.load(Files::Disk, environment)
}

/// A rule can only refuse, so it needs no approval. Any other hook does not start, and on a gate that blocks.
pub(super) fn withhold(hook: Hook, cause: &str) -> Option<Hook> {
    match hook.handler {
        Handler::Rule(_) => Some(hook),
        _ if table::spec(&hook.event).gate => {
            Some(Hook { handler: Handler::Withheld(cause.to_owned()), on_failure: Some(OnFailure::Block), ..hook })
        }
        _ => None,
    }
}
