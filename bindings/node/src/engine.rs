//! The engine.

use std::sync::{Arc, OnceLock};

use napi_derive::napi;
use serde::Deserialize;
use serde_json::json;
use tenterhook::{Event, Unapproved};
use tenterhook_core::base::json;
use tokio::runtime::Handle;

use crate::job::{self, Job, Listener, Runtime};
use crate::options::Options;
use crate::session::Session;
use crate::{read, thrown};

#[napi]
pub struct Engine {
    runtime: Handle,
    loaded: Arc<OnceLock<tenterhook::Engine>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Choice {
    Approve(Unapproved),
    Ignore(Unapproved),
}

#[napi]
impl Engine {
    #[napi(constructor)]
    pub fn new(runtime: &Runtime) -> Self {
        Self { runtime: runtime.handle().clone(), loaded: Arc::default() }
    }

    #[napi]
    pub fn load(&self, options: String, discover: bool, listener: Listener) -> Job {
        let loaded = Arc::clone(&self.loaded);
        job::start_blocking(&self.runtime, listener, move || {
            let options: Options = read(json::parse(&options)?)?;
            let engine = loaded.get_or_init(|| options.build(discover));
            Ok(json!({"project": engine.environment().project().to_string_lossy()}))
        })
    }

    #[napi]
    pub fn run(&self, event: String, listener: Listener) -> napi::Result<Job> {
        let engine = self.engine()?.clone();
        Ok(job::start(&self.runtime, listener, async move { Ok(engine.run(&Event::from_json(event)?).await) }))
    }

    #[napi]
    pub fn warnings(&self) -> napi::Result<String> {
        Ok(json!(self.engine()?.current_warnings()).to_string())
    }

    #[napi]
    pub fn unapproved(&self, listener: Listener) -> napi::Result<Job> {
        let engine = self.engine()?.clone();
        Ok(job::start_blocking(&self.runtime, listener, move || Ok(serde_json::to_value(engine.unapproved())?)))
    }

    #[napi]
    pub fn decide(&self, choice: String, listener: Listener) -> napi::Result<Job> {
        let engine = self.engine()?.clone();
        Ok(job::start_blocking(&self.runtime, listener, move || match read(json::parse(&choice)?)? {
            Choice::Approve(file) => Ok(engine.approve(&file)?),
            Choice::Ignore(file) => Ok(engine.ignore(&file)?),
        }))
    }

    #[napi]
    pub fn resume(&self, saved: String) -> napi::Result<Session> {
        let engine = self.engine()?;
        let inner = engine.resume(&saved).map_err(thrown)?;
        Ok(Session { runtime: self.runtime.clone(), engine: engine.clone(), inner })
    }

    #[napi]
    pub fn session(&self, id: Option<String>) -> napi::Result<Session> {
        let engine = self.engine()?;
        let inner = id.map_or_else(|| engine.session(), |id| engine.session_with_id(&id));
        Ok(Session { runtime: self.runtime.clone(), engine: engine.clone(), inner })
    }

    fn engine(&self) -> napi::Result<&tenterhook::Engine> {
        self.loaded.get().ok_or_else(|| thrown("the engine is not loaded"))
    }
}
