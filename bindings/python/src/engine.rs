//! An engine, and what it is built from.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};
use tenterhook::model::Request;
use tenterhook::{Callbacks, OnFailure, Tools, mcp};
use tenterhook_core::config::grammar::Seconds;
use tenterhook_core::engine::openhands_sdk;

use crate::event::Event;
use crate::run::{self, Run};
use crate::runtime::Unforked;
use crate::session::Session;
use crate::{from_json, invalid, to_json};

#[pyclass(frozen)]
pub struct Environment(pub Arc<tenterhook::Environment>);

#[pymethods]
impl Environment {
    #[new]
    fn new(
        working_dir: PathBuf,
        project: Option<PathBuf>,
        home: Option<PathBuf>,
        managed_dir: Option<PathBuf>,
        variables: Vec<(OsString, OsString)>,
        inherit: bool,
    ) -> Self {
        use tenterhook::Environment;
        let mut environment =
            if inherit { Environment::current_in(working_dir) } else { Environment::new(working_dir) };
        environment = project.into_iter().fold(environment, Environment::with_project);
        environment = home.into_iter().fold(environment, Environment::with_home);
        environment = managed_dir.into_iter().fold(environment, Environment::with_managed_dir);
        Self(environment.with_vars(variables).into())
    }

    fn project(&self) -> PathBuf {
        self.0.project().to_owned()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    discover: bool,
    settings: Option<Value>,
    openhands: Option<Value>,
    callbacks: Vec<Group>,
    /// The model's place in Python's list of functions, and the client's.
    model: Option<usize>,
    mcp_client: Option<usize>,
    on_progress: bool,
    tools: Tools,
    strict: bool,
    reload: bool,
    approved_only: bool,
    desktop_defaults: bool,
    time_limit: Option<f64>,
}

#[derive(Deserialize)]
struct Group {
    event: String,
    matcher: Option<String>,
    timeout: Option<f64>,
    on_failure: Option<OnFailure>,
    /// Each one's name, and its place in Python's list of functions.
    functions: Vec<(String, usize)>,
}

fn seconds(seconds: Option<f64>, name: &str) -> PyResult<Option<Duration>> {
    let read =
        |seconds| Seconds::try_from(seconds).map_err(|cause| invalid(format!("`{name}`: {cause}, not {seconds}")));
    Ok(seconds.map(read).transpose()?.map(|seconds| seconds.0))
}

impl Group {
    fn callbacks(self) -> PyResult<Callbacks> {
        let mut group = Callbacks::on(&self.event).matcher(&self.matcher.unwrap_or_default());
        group = seconds(self.timeout, "timeout")?.into_iter().fold(group, Callbacks::timeout);
        group = self.on_failure.into_iter().fold(group, Callbacks::on_failure);
        for (name, function) in self.functions {
            group = group.hook(&name, move |event, _, _| async move { run::call(function, json!(event)).await });
        }
        Ok(group)
    }
}

#[pyclass(frozen)]
pub struct Engine(Unforked<tenterhook::Engine>);

#[pymethods]
impl Engine {
    #[new]
    fn new(
        py: Python,
        environment: &Environment,
        configs: Vec<PathBuf>,
        plugins: Vec<PathBuf>,
        options: &str,
    ) -> PyResult<Self> {
        use tenterhook::Builder;
        let options: Options = from_json(options)?;
        let mut builder = tenterhook::Engine::builder((*environment.0).clone());
        if options.discover {
            builder = builder.discover();
        }
        builder = configs.into_iter().fold(builder, Builder::config);
        builder = options.settings.into_iter().fold(builder, Builder::settings);
        builder = options.openhands.into_iter().fold(builder, Builder::openhands);
        builder = plugins.into_iter().fold(builder, Builder::plugin);
        for group in options.callbacks {
            builder = builder.callbacks(group.callbacks()?);
        }
        if let Some(function) = options.model {
            builder = builder.model(move |request: Request| async move {
                let mut argument = json!(request);
                argument["timeout"] = request.timeout.as_secs_f64().into();
                Ok(serde_json::from_value(run::call(function, argument).await?)?)
            });
        }
        if let Some(function) = options.mcp_client {
            builder = builder.mcp_client(move |call: mcp::Call| run::call(function, json!(call)));
        }
        if options.on_progress {
            builder = builder.observer(run::tell);
        }
        builder = seconds(options.time_limit, "time_limit")?.into_iter().fold(builder, Builder::time_limit);
        builder = builder.tools(options.tools).reload(options.reload).approved_only(options.approved_only);
        builder = builder.strict(options.strict).desktop_defaults(options.desktop_defaults);
        Ok(Self(Unforked::new(py.detach(|| builder.build()))))
    }

    fn warnings(&self) -> PyResult<String> {
        Ok(to_json(&self.0.get()?.current_warnings()))
    }

    fn unapproved(&self, py: Python) -> PyResult<String> {
        let engine = self.0.get()?;
        Ok(to_json(&py.detach(|| engine.unapproved())))
    }

    fn approve(&self, py: Python, file: &str) -> PyResult<()> {
        let (engine, file) = (self.0.get()?, from_json(file)?);
        Ok(py.detach(|| engine.approve(&file))?)
    }

    fn ignore(&self, py: Python, file: &str) -> PyResult<()> {
        let (engine, file) = (self.0.get()?, from_json(file)?);
        Ok(py.detach(|| engine.ignore(&file))?)
    }

    fn run(&self, py: Python, event: &Event) -> PyResult<Run> {
        let (engine, event) = (self.0.get()?.clone(), Arc::clone(&event.0));
        Run::new(py, self.0.get()?, async move { engine.run(&event).await })
    }

    fn session(&self, id: Option<&str>) -> PyResult<Session> {
        let engine = self.0.get()?;
        let session = id.map_or_else(|| engine.session(), |id| engine.session_with_id(id));
        Ok(Session(Unforked::new((engine.clone(), session))))
    }

    fn resume(&self, saved: &str) -> PyResult<Session> {
        let engine = self.0.get()?;
        Ok(Session(Unforked::new((engine.clone(), engine.resume(saved).map_err(invalid)?))))
    }

    fn openhands_can_be_woken(&self) -> PyResult<bool> {
        Ok(openhands_sdk::can_be_woken(self.0.get()?.hook_set()))
    }
}
