//! The engine.

use std::sync::{Arc, OnceLock};

use napi_derive::napi;
use serde_json::json;
use tenterhook::Event;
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
            Ok(json!({"project": engine.environment().project().to_string_lossy(), "warnings": engine.warnings()}))
        })
    }

    #[napi]
    pub fn run(&self, event: String, listener: Listener) -> napi::Result<Job> {
        let engine = self.engine()?.clone();
        Ok(job::start(&self.runtime, listener, async move { Ok(engine.run(&Event::from_json(event)?).await) }))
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
