//! An engine's options, as `lib/options.ts` sends them. An unknown key is refused, lest a typo leave a guard off.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};
use tenterhook::model::Request;
use tenterhook::{Builder, Callbacks, Engine, Environment, OnFailure, Tools, mcp};
use tenterhook_core::config::grammar::Seconds;

use crate::{job, read};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Options {
    environment: Places,
    configs: Vec<PathBuf>,
    settings: Option<Value>,
    openhands: Option<Value>,
    plugins: Vec<PathBuf>,
    hooks: BTreeMap<String, Vec<Group>>,
    tools: Tools,
    approved_only: bool,
    reload: bool,
    model: Option<Function>,
    mcp_client: Option<Function>,
    on_progress: bool,
    strict: bool,
    desktop_defaults: bool,
    time_limit: Option<Seconds>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Places {
    working_dir: PathBuf,
    project: Option<PathBuf>,
    home: Option<PathBuf>,
    managed_dir: Option<PathBuf>,
    variables: BTreeMap<String, String>,
    inherit: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Group {
    matcher: Option<String>,
    hooks: Vec<Function>,
    timeout: Option<Seconds>,
    on_failure: Option<OnFailure>,
}

/// A function that stays in JavaScript.
#[derive(Deserialize)]
struct Function {
    index: usize,
    name: String,
}

impl Options {
    pub fn build(self, discover: bool) -> Engine {
        let mut builder = Engine::builder(self.environment.build());
        if discover {
            builder = builder.discover();
        }
        builder = self.configs.into_iter().fold(builder, Builder::config);
        builder = self.settings.into_iter().fold(builder, Builder::settings);
        builder = self.openhands.into_iter().fold(builder, Builder::openhands);
        builder = self.plugins.into_iter().fold(builder, Builder::plugin);
        for (event, groups) in self.hooks {
            builder = groups.into_iter().map(|group| group.build(&event)).fold(builder, Builder::callbacks);
        }
        if let Some(Function { index, .. }) = self.model {
            builder =
                builder.model(move |request: Request| async move { read(job::call(index, json!(request)).await?) });
        }
        if let Some(Function { index, .. }) = self.mcp_client {
            builder = builder.mcp_client(move |call: mcp::Call| job::call(index, json!(call)));
        }
        if let Some(Seconds(limit)) = self.time_limit {
            builder = builder.time_limit(limit);
        }
        if self.on_progress {
            builder = builder.observer(job::tell);
        }
        builder = builder.tools(self.tools).approved_only(self.approved_only).reload(self.reload);
        builder.strict(self.strict).desktop_defaults(self.desktop_defaults).build()
    }
}

impl Places {
    fn build(self) -> Environment {
        let start = if self.inherit { Environment::current_in } else { Environment::new };
        let mut environment = start(self.working_dir).with_vars(self.variables);
        environment = self.project.into_iter().fold(environment, Environment::with_project);
        environment = self.home.into_iter().fold(environment, Environment::with_home);
        self.managed_dir.into_iter().fold(environment, Environment::with_managed_dir)
    }
}

impl Group {
    fn build(self, event: &str) -> Callbacks {
        let mut group = Callbacks::on(event).matcher(&self.matcher.unwrap_or_default());
        group = self.timeout.map(|Seconds(timeout)| timeout).into_iter().fold(group, Callbacks::timeout);
        group = self.on_failure.into_iter().fold(group, Callbacks::on_failure);
        self.hooks.into_iter().fold(group, |group, Function { index, name }| {
            group.hook(&name, move |event, id, _| job::call(index, json!([json!(event).to_string(), id])))
        })
    }
}
