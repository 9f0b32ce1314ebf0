//! Keeps an engine's hooks up to date with their files.

use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock};

use super::sources::Sources;
use super::{Engine, Scope};
use crate::config::HookSet;
use crate::config::flaw::{Cost, Flaw};
use crate::event::Event;
use crate::os::environment::Environment;
use crate::verdict::{NO_REASON, Warning};

/// The hooks that are in force, and the way to load them again.
pub(crate) struct Current {
    pub sources: Sources,
    loaded: RwLock<Loaded>,
    /// Events side by side wait for the one that judges a change.
    changing: tokio::sync::Mutex<()>,
}

#[derive(Clone)]
struct Loaded {
    in_force: Arc<HookSet>,
    /// What the files held when they were last read.
    on_disk: Arc<HookSet>,
    /// Why those two differ, if they do.
    held_back: Option<Warning>,
}

impl Current {
    pub fn new(sources: Sources, set: &Arc<HookSet>) -> Self {
        Self { sources, loaded: RwLock::new(Loaded::of(Arc::clone(set))), changing: Default::default() }
    }

    fn get(&self) -> std::sync::RwLockReadGuard<'_, Loaded> {
        self.loaded.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn set(&self, loaded: Loaded) {
        *self.loaded.write().unwrap_or_else(PoisonError::into_inner) = loaded;
    }

    pub fn held_back(&self) -> Option<Warning> {
        self.get().held_back.clone()
    }
}

impl Loaded {
    fn of(set: Arc<HookSet>) -> Self {
        Self { in_force: Arc::clone(&set), on_disk: set, held_back: None }
    }
}

impl Engine {
    pub(crate) fn hooks_now(&self) -> Arc<HookSet> {
        Arc::clone(&self.0.current.get().in_force)
    }

    /// [`Engine::warnings`], for the hooks that are in force after a reload or an approval.
    pub fn current_warnings(&self) -> Vec<Warning> {
        let set = self.hooks_now();
        let mut warnings = set.warnings.clone();
        warnings.extend(self.0.current.held_back());
        warnings.extend(self.0.options.idle_hooks(&set, None));
        warnings
    }

    /// Puts the files in force as they are now, since the user has decided so.
    pub(super) fn load_again(&self) {
        self.0.current.set(Loaded::of(Arc::new(self.0.current.sources.load(self.environment()))));
    }

    /// Takes up a change of the files, if the engine is to. `next` is the event that is about to run.
    pub(crate) async fn reload_before(&self, next: &Event) {
        if self.0.options.reloads {
            Box::pin(self.reload_if_changed(next)).await;
        }
    }

    async fn reload_if_changed(&self, next: &Event) {
        let (current, environment) = (&self.0.current, self.environment());
        let _changing = current.changing.lock().await;
        let Loaded { in_force, on_disk: earlier, .. } = current.get().clone();
        let on_disk = Arc::new(current.sources.load(environment));
        if changed_files(&earlier, &on_disk).is_empty() && earlier.warnings == on_disk.warnings {
            return;
        }
        // An editor may be halfway through, and a guard must not be off meanwhile.
        let mut objection = newly_lost(&in_force, &on_disk).map(|flaw| flaw.warning().message);
        for file in changed_files(&in_force, &on_disk) {
            if objection.is_none() {
                objection = self.objection_to(file, next).await;
            }
        }
        current.set(match objection {
            Some(cause) => {
                let message = format!("the hook files have changed, but the earlier hooks stay in force: {cause}");
                Loaded { in_force, on_disk, held_back: Some(Warning::new("not-reloaded", message)) }
            }
            None => Loaded::of(on_disk),
        });
    }

    /// As in Claude Code, the hooks that are in force may refuse a change.
    async fn objection_to(&self, file: &Path, next: &Event) -> Option<String> {
        let event = Event::new("ConfigChange")
            .with("session_id", next.text("session_id").unwrap_or_default())
            .with("source", level_of(file, self.environment()))
            .with("file_path", file.to_string_lossy());
        let verdict = self.run_in(&event, Scope::default()).await;
        verdict.is_blocked().then(|| verdict.reason.unwrap_or_else(|| NO_REASON.to_owned()))
    }
}

/// The files that only one of the sets has, or has with this text.
fn changed_files<'a>(old: &'a HookSet, new: &'a HookSet) -> Vec<&'a Path> {
    let mut changed = Vec::new();
    for (one, other) in [(new, old), (old, new)] {
        for document in &one.documents {
            let is_in_both = other.documents.iter().any(|it| it.path == document.path && it.text == document.text);
            if !is_in_both && !changed.contains(&&*document.path) {
                changed.push(&*document.path);
            }
        }
    }
    changed
}

/// A flaw that costs hooks, and that was not there before.
fn newly_lost<'a>(old: &HookSet, new: &'a HookSet) -> Option<&'a Flaw> {
    let was_there =
        |flaw: &Flaw| old.flaws.iter().any(|it| (it.code, &it.document.path) == (flaw.code, &flaw.document.path));
    new.flaws.iter().find(|flaw| flaw.cost == Cost::Hooks && !was_there(flaw))
}

/// The `source` of a `ConfigChange`.
fn level_of(file: &Path, environment: &Environment) -> &'static str {
    let is_in = |folder: Option<&Path>| folder.is_some_and(|folder| file.starts_with(folder));
    if is_in(environment.managed_dir()) || is_in(Some(crate::config::search::managed_dir())) {
        "policy_settings"
    } else if file.ends_with("settings.local.json") {
        "local_settings"
    } else if is_in(environment.claude_dir().as_deref()) || is_in(environment.config_dir().as_deref()) {
        "user_settings"
    } else {
        "project_settings"
    }
}
