//! Chooses an engine's sources and options.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::progress::Progress;
use super::reload::Current;
use super::sources::{Source, Sources};
use super::{AgentTools, Engine, Inner, Options};
use crate::config::HookSet;
use crate::config::hook::SourceKind;
use crate::config::loader::Loader;
use crate::config::mode::Mode;
use crate::handler::Services;
use crate::os::environment::Environment;
use crate::supplied::callback::Callbacks;
use crate::supplied::mcp;
use crate::supplied::model::Model;
use crate::tools::own::Tools;

/// Chooses an engine's sources and options. Hooks fold in the order in which their sources are added.
#[must_use]
pub struct Builder {
    environment: Environment,
    sources: Sources,
    options: Options,
    pub(crate) services: Services,
}

impl Builder {
    pub(super) fn new(environment: Environment) -> Self {
        Self { environment, sources: Sources::default(), options: Options::default(), services: Services::default() }
    }

    fn source(mut self, load: impl Fn(&mut Loader) + Send + Sync + 'static) -> Self {
        self.sources.list.push(Source::PassedIn(Box::new(load)));
        self
    }

    /// Adds every source that applies in the project: Claude Code's settings of all levels with their enabled
    /// plugins, OpenHands' `hooks.json`, and tenterhook's hook files.
    pub fn discover(mut self) -> Self {
        self.sources.list.push(Source::Discovered);
        self
    }

    /// Adds one file: Claude Code's settings, OpenHands' or tenterhook's `hooks.json`, a skill or a subagent.
    pub fn config(self, file: impl Into<PathBuf>) -> Self {
        let file = file.into();
        self.source(move |loader| loader.named(&file, Mode::Faithful))
    }

    /// Adds the Claude Code plugin in this directory.
    pub fn plugin(self, folder: impl Into<PathBuf>) -> Self {
        let folder = self.environment.working_dir().join(folder.into());
        self.source(move |loader| loader.plugin(&folder, Mode::Faithful))
    }

    /// Adds hooks in the form of Claude Code's settings: `{"hooks": {...}}`.
    pub fn settings(self, settings: Value) -> Self {
        self.source(move |loader| loader.value("settings", SourceKind::Settings, &settings))
    }

    /// Adds hooks in the form of OpenHands' `hooks.json`.
    pub fn openhands(self, config: Value) -> Self {
        self.source(move |loader| loader.value("openhands", SourceKind::OpenHands, &config))
    }

    /// Adds functions of this program as hooks.
    pub fn callbacks(self, group: Callbacks) -> Self {
        self.source(move |loader| loader.callbacks(group.clone()))
    }

    /// Tells which of the agent's tools do what Claude Code's do, so that hooks which were written for those see them.
    pub fn tools(mut self, tools: Tools) -> Self {
        self.options.tools = AgentTools::new(tools);
        self
    }

    /// Has prompt and agent hooks ask this model, in place of the built-in client.
    pub fn model(mut self, model: impl Model + 'static) -> Self {
        self.services.models.supplied = Some(Box::new(model));
        self
    }

    /// Has `mcp_tool` hooks call through this client. No server of `.mcp.json` is started then.
    pub fn mcp_client(mut self, client: impl mcp::Client + 'static) -> Self {
        self.services.mcp.supplied = Some(Box::new(client));
        self
    }

    /// Holds every hook to strict mode, in which a guard never fails open: a failure, a denial that the agent would
    /// lose, and a flawed config all block a tool call. Otherwise only tenterhook's hook files are strict.
    pub fn strict(mut self, strict: bool) -> Self {
        self.sources.strict = strict;
        self
    }

    /// Starts the hooks that [`Builder::discover`] finds in the project only if they are approved, in the store of
    /// `tenterhook trust`. Until then, a call that one of them would judge is blocked. See [`Engine::unapproved`].
    pub fn approved_only(mut self, on: bool) -> Self {
        self.sources.approved_only = on;
        self
    }

    /// Reads the sources again before each event, so that a change to a hook file counts at once. The earlier hooks stay
    /// in force while the change is broken, or if one of them on `ConfigChange` blocks it. Off unless set.
    pub fn reload(mut self, on: bool) -> Self {
        self.options.reloads = on;
        self
    }

    /// Takes Claude Desktop's stricter default: a shell-form `PermissionRequest` hook without `onFailure` denies when
    /// it fails. Off unless set.
    pub fn desktop_defaults(mut self, on: bool) -> Self {
        self.options.desktop_defaults = on;
        self
    }

    /// Bounds the time that one event may take. Hooks that are still running then have timed out.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.options.time_limit = Some(limit);
        self
    }

    /// Calls `observer` when each hook starts and ends, so that an agent can show a spinner. It must not block.
    pub fn observer(mut self, observer: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        self.options.observer = Some(Arc::new(observer));
        self
    }

    /// Reads the sources.
    pub fn build(mut self) -> Engine {
        let set = self.sources.load(&self.environment);
        self.options.is_embedded = true;
        self.build_with(set)
    }

    #[doc(hidden)]
    pub fn build_with(self, set: HookSet) -> Engine {
        let Self { environment, sources, options, services } = self;
        let set = Arc::new(set);
        let warnings = [set.warnings.clone(), options.idle_hooks(&set, None)].concat();
        let current = Current::new(sources, &set);
        Engine(Arc::new(Inner { set, warnings, current, environment, options, services }))
    }
}
