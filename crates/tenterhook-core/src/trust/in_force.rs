//! The hooks that `hook` runs: the approved copies, with the present files' rules on top.

use std::collections::HashSet;
use std::path::Path;

use crate::config::HookSet;
use crate::config::hook::{Handler, Hook, SourceKind};
use crate::config::identity::{Definition, Provenance};
use crate::config::loader::Loader;
use crate::config::mode::Mode;
use crate::config::search::{self, Location};
use crate::os::environment::Environment;
use crate::os::files::{Copies, Files};
use crate::verdict::OnFailure;

use super::hook_file::{HookFile, Standing};
use crate::event::table::{self, Boundary};

pub struct InForce {
    pub set: HookSet,
    /// What the user must be told.
    pub notices: Vec<String>,
}

/// Loads the managed hooks and those of `hook_files` for an event. An included hook that is among `run_by_agent` is left to the agent.
pub fn load(
    hook_files: &[HookFile],
    event: &str,
    environment: &Environment,
    run_by_agent: impl FnOnce() -> HashSet<Provenance>,
) -> InForce {
    let mut approved = Loader::new(environment);
    if let Some(managed) = search::managed(environment).filter(Location::exists) {
        approved.managed_file(&managed.path, None);
    }
    let (mut notices, mut lockout, mut unapproved) = (Vec::new(), None, Vec::new());
    let mut copies = Copies::new();
    for file in hook_files {
        if let Standing::Approved(its_copies) = &file.standing {
            copies.extend(its_copies.clone());
        }
    }
    approved.files = Files::Copies(copies);
    for file in hook_files {
        let (label, has_changed) = (|| environment.label(&file.path), file.has_changed());
        match &file.standing {
            Standing::Ignored => {}
            Standing::Unknown(cause) => {
                lockout = Some(format!(
                    "The approval of {} cannot be read ({cause}). `tenterhook trust` renews it.",
                    label()
                ));
            }
            // Its commands would start another repository's scripts. Its rules stay, or moving files would lift them.
            Standing::Approved(copies) if has_changed && file.is_in_a_new_folder() => {
                let mut earlier = Loader::new(environment);
                earlier.files = Files::Copies(copies.clone());
                earlier.hook_file(&file.path, file.project.as_deref());
                earlier.hooks.extend(present(file, environment).hooks);
                unapproved.push((label(), earlier.hooks));
            }
            Standing::Approved(_) => {
                approved.hook_file(&file.path, file.project.as_deref());
                if has_changed {
                    let known: HashSet<Definition> =
                        approved.hooks.iter().filter(|hook| hook.is_rule()).map(Definition::of).collect();
                    let new = present(file, environment)
                        .hooks
                        .into_iter()
                        .filter(|hook| hook.is_rule() && !known.contains(&Definition::of(hook)));
                    approved.hooks.extend(new);
                    notices.push(format!(
                        "{} or a file that it includes has changed. The approved copy stays in force until you run `tenterhook trust`.",
                        label()
                    ));
                }
            }
            Standing::Unapproved => {
                // A loader of its own, so that its settings never reach an approved hook.
                let present = present(file, environment);
                approved.flaws.extend(present.flaws);
                unapproved.push((label(), present.hooks));
            }
        }
    }

    let has_includes = approved.hooks.iter().chain(unapproved.iter().flat_map(|(_, hooks)| hooks)).any(is_included);
    let run_by_agent = if has_includes { run_by_agent() } else { HashSet::new() };
    let is_ours = |hook: &Hook| !is_left_to_the_agent(hook, &run_by_agent);
    approved.hooks.retain(is_ours);
    for (label, mut hooks) in unapproved {
        hooks.retain(|hook| is_ours(hook) && !crate::config::entry::starts_tenterhook(hook, environment));
        let homeless = if environment.home().is_some_and(Path::is_dir) {
            ""
        } else {
            " (the home folder, which holds approvals, is missing)"
        };
        let cause = format!(
            "{label} is not approved{homeless}; the user can run `tenterhook trust` to review it, or `tenterhook trust --ignore`"
        );
        if !hooks.iter().all(Hook::is_rule) {
            notices.push(format!("Only rules run: {cause}."));
        } else if table::spec(event).boundary == Some(Boundary::SessionStarts) && !hooks.is_empty() {
            notices.push(format!("An edit can switch the rules off: {cause}."));
        }
        approved.hooks.extend(hooks.into_iter().filter_map(|hook| withhold(hook, &cause)));
    }
    let mut set = approved.finish(Mode::Faithful);
    set.lockout = set.lockout.or(lockout);
    InForce { set, notices }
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
    let mut loader = Loader::new(environment);
    loader.hook_file(&file.path, file.project.as_deref());
    loader
}

/// A rule can only refuse, so it needs no approval. Any other hook does not start, and on a gate that blocks.
fn withhold(hook: Hook, cause: &str) -> Option<Hook> {
    match hook.handler {
        Handler::Rule(_) => Some(hook),
        _ if table::spec(&hook.event).gate => {
            Some(Hook { handler: Handler::Withheld(cause.to_owned()), on_failure: Some(OnFailure::Block), ..hook })
        }
        _ => None,
    }
}
